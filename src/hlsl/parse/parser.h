// A recursive-descent parser, which has the checker make each node as soon as its parts are read.
// Its methods are in the files that the headings name.
#pragma once

#include <optional>
#include <vector>

#include "base/override.h"
#include "base/small_vector.h"
#include "hlsl/check/context.h"
#include "hlsl/check/declare.h"
#include "hlsl/check/templates.h"
#include "hlsl/parse/cursor.h"
#include "hlsl/syntax/keywords.h"

namespace sheen::hlsl {

void declare_keywords(Identifiers& identifiers);

// prefix_cache.cpp copies it, its context and its program, so none of them may point into a container's own memory.
class Parser final : private Instantiator {
 public:
  Parser(Context& context, TokenSource& tokens);

  // One declaration at file scope. False at the end of the source.
  bool parse_next();
  void finish();

 private:
  // Already reported. It unwinds to the statement or declaration, which is then skipped.
  struct SyntaxError {};

  using StatementList = SmallVector<Statement*>;
  using ExpressionList = SmallVector<Expression*>;
  using VariableList = SmallVector<VariableDeclaration*>;

  // `a::b<c>::d`, resolved.
  struct Name {
    Identifier* identifier = nullptr;
    SourceLoc loc;
    Scope* qualifier = nullptr;
    Binding* found = nullptr;
    const Type* type = nullptr;          // If it names one.
    const Type* dependent_on = nullptr;  // A qualifier that is a pattern or an error, which hides the rest.
    std::optional<TemplateArguments> template_arguments;
    size_t arguments_mark = 0;  // Where those begin.
  };

  // All that stands before a declarator.
  struct Specifiers {
    SourceLoc loc;
    Attributes attributes;
    Modifiers modifiers;
    const Type* type = nullptr;
    Orientation packing = Orientation::Default;  // From `#pragma pack_matrix`.
    Modifiers implied;                           // Those of `modifiers` that only the type's name brought.
    const Identifier* narrow_name = nullptr;     // Of a minimum-precision type, which may stand for another.
    bool defines_type = false;
    bool is_dependent = false;  // On the arguments of the template around it.
    bool is_typedef = false;
    bool is_effect_object = false;  // Then `type` is the error type.
    bool is_auto = false;           // Then `type` is the error type, until an initialiser says more.
  };

  // Where a declaration stands, and what it adds to the construct around it.
  struct Declared {
    Site site;
    StatementList* statements = nullptr;
    VariableList* fields = nullptr;
  };

  // A method's body waits for the end of the outermost struct, since it may name any member.
  struct DeferredBody {
    FunctionDeclaration* function;
    Scope* scope;
    size_t mark;
  };

  // A member of a struct template that is defined outside it.
  struct MemberDefinition {
    const TemplateDeclaration* member;
    const TemplateDeclaration* source;  // That template, or one of its partial specialisations.
    bool is_struct;                     // Which an instance needs at once. The rest wait for the end of the source.
    size_t instances_seen = 0;          // Of `filled_instances_`.
  };

  // What a replay or a function's body starts afresh.
  struct Nesting {
    bool in_template_arguments = false;  // `>` closes them.
    bool bodies_are_pending = false;
    uint32_t open_structs = 0;
    bool declares_loop_counters = false;
    bool allows_bare_template = false;  // As `using` does.
    bool keeps_literal_type = false;    // `__decltype` does.
    bool can_break = false;
    bool* loop_has_continue = nullptr;
  };

  // A block's scope, for as long as it lives.
  class Block {
   public:
    explicit Block(Context& context);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

   private:
    Context& context_;
    Scope* scope_;
  };

  // parser.cpp
  TokenKind kind() const { return cursor_.kind(); }
  SourceLoc loc() const { return cursor_.token().loc; }
  Keyword keyword() const {
    return kind() == TokenKind::Identifier ? cursor_.token().identifier->keyword : Keyword::None;
  }
  bool at(TokenKind wanted) const { return kind() == wanted; }
  bool at(Keyword wanted) const { return keyword() == wanted; }
  bool at_name() const { return at(TokenKind::Identifier) && is_free(keyword()); }
  bool is_from_macro() const { return cursor_.token().flags.has(TokenFlag::FromMacro); }
  bool at_closing_brace() const { return at(TokenKind::RightBrace) || at(TokenKind::End); }
  bool next_is(TokenKind wanted) const { return cursor_.peek(1).kind == wanted; }
  bool next_is(Keyword wanted) const {
    return next_is(TokenKind::Identifier) && cursor_.peek(1).identifier->keyword == wanted;
  }
  template <class Wanted>
  bool accept(Wanted wanted) {
    if (!at(wanted)) return false;
    cursor_.advance();
    return true;
  }
  SourceLoc take() {
    const SourceLoc taken = loc();
    cursor_.advance();
    return taken;
  }
  void expect(TokenKind wanted) {
    if (!accept(wanted)) report_missing(wanted);
  }
  Identifier* expect_name(std::string_view what);
  void report_missing(TokenKind wanted);
  [[noreturn]] void fail(SourceLoc at, const std::string& message);
  [[noreturn]] void fail_expecting(std::string_view what);
  void check_depth(uint32_t depth) const;
  // Counts one more level of recursion, for as long as the result lives.
  Override<uint32_t> descend();
  void skip_brackets();
  void skip_construct();
  void skip_list_item();
  template <class Parse>
  void recovering(Parse parse) {
    const size_t start = cursor_.mark();
    try {
      parse();
    } catch (const SyntaxError&) {
      cursor_.rewind(start);
      skip_construct();
    }
  }

  // types.cpp
  Name parse_name();
  const VariableDeclaration* bare_variable();
  void resolve(Name& name);
  Identifier* parse_operator_name();
  bool at_modifier() const;
  bool at_type();
  bool at_template_arguments(const Binding* found);
  Scope* parse_qualifier();
  TemplateArguments parse_template_arguments(const Declaration* generic = nullptr);
  TemplateArgument parse_template_argument(TemplateArgument::Kind wanted);
  const Type* parse_decltype(Specifiers& specifiers);
  Specifiers parse_specifiers(Attributes attributes, bool allows_auto = false);
  const Type* parse_type_name(Specifiers& specifiers);
  const Type* parse_dimensions(const Type* element);
  const Type* parse_declared_type(const Specifiers& specifiers);
  const Type* parse_type();

  // annotations.cpp
  Attributes parse_attributes();
  std::optional<Attribute> parse_attribute();
  const Annotations* parse_annotations(Attributes attributes, const Expression** bit_width = nullptr);
  void parse_register(Annotations& annotations);
  void parse_payload_access(Annotations& annotations);
  void parse_packoffset(Annotations& annotations);

  // effects.cpp
  static bool is_effect_object(const Identifier* name);
  void skip_effect_annotations();
  void skip_effect_syntax();
  void skip_effect_objects();

  // expressions.cpp
  void count_link(SourceLoc at);
  Expression* parse_expression();
  Expression* parse_assignment();
  Expression* parse_conditional();
  Expression* parse_binary(uint32_t least_precedence);
  Expression* parse_unary();
  Expression* parse_parenthesized();
  Expression* parse_sizeof();
  Expression* parse_postfix(Expression* operand);
  Expression* parse_member(Expression* object);
  Expression* parse_primary();
  Expression* parse_number();
  Expression* parse_named();
  Expressions parse_arguments();
  Expression* parse_initializer(const Type* type);
  Expression* parse_deduced_initializer(VariableDeclaration& variable);
  void parse_list_items(ExpressionList& items);

  // statements.cpp
  Statement* block_of(const StatementList& statements, SourceLoc at);
  Statement* parse_braces();
  Statement* parse_substatement();
  void parse_statement(StatementList& statements);
  void parse_simple_statement(Attributes attributes, StatementList& statements);
  bool at_local_declaration();
  Statement* parse_keyword_statement(Attributes attributes);
  Expression* parse_discarded();
  Expression* parse_condition();
  Expression* parse_test(StatementList& setup);
  bool at_empty_body() const;
  Statement* parse_if(Attributes attributes);
  void parse_loop_test(LoopStatement& loop, std::string_view word);
  void parse_loop_body(LoopStatement& loop);
  Statement* parse_for(Attributes attributes);
  Statement* parse_while(Attributes attributes);
  Statement* parse_do(Attributes attributes);
  Statement* parse_switch(Attributes attributes);
  struct OpenSwitch;
  bool at_block_with_labels();
  void parse_switch_item(OpenSwitch& open);
  void parse_label(OpenSwitch& open);
  Statement* parse_jump();
  Statement* parse_return();

  // declarations.cpp
  void parse_global_declarations();
  void parse_global_declaration();
  void parse_declaration(Attributes attributes, const Declared& declared);
  void parse_namespace();
  void parse_using();
  void parse_typedef(const Specifiers& specifiers);
  void declare_alias(const Specifiers& specifiers, Identifier* name, SourceLoc at, const Type* type);
  void parse_static_assert();
  void parse_buffer(Attributes attributes);
  Name parse_declarator_name();
  void parse_declarators(const Specifiers& specifiers, const Declared& declared);
  VariableDeclaration* parse_variable(const Specifiers& specifiers, const Name& name, Site site, bool is_bound = true);
  void check_bare_type(const Specifiers& specifiers, Site site);
  void parse_member_definition(const Specifiers& specifiers, const Name& name);

  // functions.cpp
  Scope* scope_after(const Name& name) const;
  FunctionDeclaration* parse_signature(const Specifiers& specifiers, const Name& name);
  VariableDeclaration* parse_parameter();
  void parse_default_argument(VariableDeclaration& parameter);
  bool parse_function(const Specifiers& specifiers, const Name& name);
  void parse_definition(FunctionDeclaration& function, FunctionDeclaration& definition);
  void parse_body(FunctionDeclaration& function);

  // structs.cpp
  const Type* parse_struct(Specifiers& specifiers);
  void parse_struct_definition(StructDeclaration& structure);
  void parse_bases(StructDeclaration& structure, VariableList& fields);
  void add_unnamed_member(const Specifiers& specifiers, VariableList& fields);
  void parse_deferred_bodies();
  const Type* parse_enum(Specifiers& specifiers);
  void parse_enumerators(EnumDeclaration& enumeration);

  // templates.cpp
  void parse_template(Attributes attributes);
  std::span<TemplateParameter> parse_template_parameters();
  TemplateParameter parse_template_parameter();
  TemplateDeclaration* expect_struct_template(const Scope* qualifier);
  void add_partial(TemplateDeclaration& primary, TemplateDeclaration& partial);
  void add_member_definition(const TemplateDeclaration& member, const TemplateDeclaration& owner,
                             TemplateArguments owner_pattern, bool is_struct);
  void parse_struct_template(TemplateDeclaration& generic);
  void parse_alias_template(TemplateDeclaration& generic);
  void parse_function_template(TemplateDeclaration& generic);
  void declare_template(TemplateDeclaration& generic);
  void parse_struct_specialization();
  void parse_function_specialization(Attributes attributes);

  // replay.cpp
  void parse_wanted_bodies();
  bool replay_member_definitions(bool only_structs);
  void try_unused_templates();
  void report_in_trial(SourceLoc at, const std::string& message);
  template <class Parse>
  void replay(const Token* tokens, Parse parse);
  void replay_struct(const Token* tokens, StructDeclaration& instance) override;
  void add_outer_members(const TemplateInstance& instance) override;
  const Type* replay_type(const Token* tokens) override;
  TemplateArgument replay_argument(const Token* tokens, TemplateArgument::Kind wanted) override;
  TemplateArguments replay_arguments(const Token* tokens, const Declaration& generic) override;
  void declare_standard_names() override;
  Declaration* replay_declaration(const Token* tokens) override;

  Context& context_;
  Cursor cursor_;
  Nesting nesting_;
  uint32_t depth_ = 0;
  uint32_t chained_ = 0;  // The most operators above one operand, in the expression so far.
  BinaryOperator top_operator_ = BinaryOperator::None;  // Of what `parse_binary` last gave, unless it is in brackets.
  std::vector<DeferredBody> deferred_;
  std::vector<MemberDefinition> member_definitions_;
  std::vector<const TemplateInstance*> filled_instances_;      // Of structs that have their members.
  std::vector<const TemplateDeclaration*> defined_templates_;  // Of functions and structs, and outside any other.
};

}  // namespace sheen::hlsl
