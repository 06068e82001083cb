// What all of the checker shares. Its parts are free functions that take this first.
#pragma once

#include <string>

#include "base/diagnostics.h"
#include "hlsl/check/names.h"
#include "hlsl/language.h"
#include "hlsl/syntax/tree.h"

namespace sheen::hlsl {

class Instantiator;

// As the source would spell it, for messages.
std::string describe(const Type* type);

struct Context {
  Context(const LanguageOptions& language, Identifiers& all_identifiers, Program& result, Diagnostics& reports)
      : options(language), identifiers(all_identifiers), program(result), diagnostics(reports) {}

  const LanguageOptions& options;
  Identifiers& identifiers;
  Program& program;
  Diagnostics& diagnostics;
  Arena& arena = program.arena;
  Arena& lasting = program.lasting;
  Types& types = program.types;
  HashIndex<const struct RememberedMatch*> intrinsic_matches;
  HashIndex<const Type*> spirv_types;
  Scope* vulkan = nullptr;      // The namespace `vk`, once something needs it.
  Scope* direct3d = nullptr;    // The namespace `dx`, once something needs it.
  Scope* hit_object = nullptr;  // What `dx::HitObject::` names. It is empty, since methods are rows.
  Names names{arena, lasting};
  std::vector<Identifier*> builtin_names;  // Those that have been looked up.
  Instantiator* instantiator = nullptr;
  HashIndex<struct TemplateInstance*> instances;
  std::vector<FunctionDeclaration*> wanted_bodies;  // Of templates: called, but not yet checked.
  uint32_t instance_count = 0;
  uint64_t repeated_tokens = 0;
  bool depends_on_stage = false;

  // The checker reads the stage only through these, so that all stages can share a header that has not asked.
  bool is_library() const { return options.profile.stage == ir::Stage::Library; }
  ir::Stage stage() {
    depends_on_stage = true;
    return options.profile.stage;
  }

  // Where the parser is. Instantiating a template saves and restores it.
  struct Position {
    Scope* scope = nullptr;
    FunctionDeclaration* function = nullptr;
    BufferDeclaration* buffer = nullptr;
    uint32_t horizon = UINT32_MAX;  // In a template: how many functions had been declared by its end.
    // While a template's signature is tried on some arguments, errors are only counted, here.
    uint32_t* failures = nullptr;
    uint32_t instantiation_depth = 0;
    bool is_dead = false;          // A constant condition rules this code out.
    bool is_trial = false;         // A template that nobody uses is being read over its placeholders.
    uint32_t dependent_names = 0;  // How many have been read that depend on the template's arguments.
  };
  Position at{names.global()};

  // Gives an expression of the error type.
  template <class... Arguments>
  Expression* error(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    report(loc, format(pattern, arguments...));
    return invalid(loc);
  }
  template <class... Arguments>
  void warning(Warning kind, SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    if (at.failures) return;
    diagnostics.warning(kind, loc, pattern, arguments...);
    note_instances();
  }
  template <class... Arguments>
  void note(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    if (!at.failures) diagnostics.note(loc, pattern, arguments...);
  }
  void report(SourceLoc loc, const std::string& message);
  // Templates and default arguments can make a short source long.
  void count_repeated(uint64_t tokens, SourceLoc loc);
  // In the body of a template, follows a diagnostic with the calls that led there.
  void note_instances() const;
  // For an expression whose fault was already reported.
  Expression* invalid(SourceLoc loc) {
    return lasting.make<Expression>(ExpressionKind::Error, Category::Value, loc, types.error());
  }

  // A node, from the fields that it adds to its family's.
  template <class Node, class... Fields>
  Node* expression(SourceLoc loc, const Type* type, Category category, Fields... fields) {
    return lasting.make<Node>(Expression{Node::kKind, category, loc, type->plain}, fields...);
  }
  template <class Node, class... Fields>
  Node* value(SourceLoc loc, const Type* type, Fields... fields) {
    return expression<Node>(loc, type, Category::Value, fields...);
  }
  template <class Node, class... Fields>
  Node* statement(SourceLoc loc, Fields... fields) {
    return lasting.make<Node>(Statement{Node::kKind, loc}, fields...);
  }
  // In the current scope, but not yet bound there.
  template <class Node>
  Node* declaration(SourceLoc loc, Identifier* name, const Type* type, bool is_lasting = false) {
    return (is_lasting ? lasting : arena).make<Node>(Declaration{Node::kKind, loc, name, at.scope, type});
  }
};

}  // namespace sheen::hlsl
