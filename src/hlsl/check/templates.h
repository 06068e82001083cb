// Templates are kept as tokens, and parsed again for each list of arguments. A function's parameters and a partial
// specialisation's arguments are also parsed once over placeholders, which gives the patterns that deduction matches.
#pragma once

#include <span>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

struct TemplateParameter {
  Identifier* name = nullptr;
  SourceLoc loc;
  TemplateArgument::Kind takes = TemplateArgument::Kind::Type;
  const Type* value_type = nullptr;
  const Token* value_type_tokens = nullptr;  // If that depends on earlier parameters.
  const Token* default_argument = nullptr;
};

enum class TemplateKind : uint8_t { Function, Struct, Alias, Variable, Member, Parameter };

struct TemplateInstance {
  TemplateDeclaration* generic;
  TemplateArguments arguments;
  Declaration* declaration;  // None if the arguments gave a function no valid signature.
  TemplateInstance* older;
  bool is_explicit = false;                     // A struct that the source specialises.
  const TemplateDeclaration* source = nullptr;  // What a struct's members came from, once that has begun.
  TemplateArguments source_arguments;
};

struct TemplateDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Template;
  TemplateKind makes = TemplateKind::Function;
  bool is_defined = false;
  bool is_used = false;
  bool is_class = false;
  Attributes attributes;          // Of a struct.
  Scope* placeholders = nullptr;  // Binds the parameters to their stand-ins.
  uint32_t horizon = UINT32_MAX;
  std::span<TemplateParameter> parameters;
  const Token* tokens = nullptr;          // What follows `template<...>`; for a struct or alias, what follows its name.
  TemplateArguments pattern;              // A function's parameter types, or a partial specialisation's arguments.
  const Token* pattern_tokens = nullptr;  // A partial specialisation's `<...>`.
  TemplateInstance* newest_instance = nullptr;
  // The list of a struct's or a variable's partial specialisations.
  TemplateDeclaration* next = nullptr;
};

// A function or a function template.
inline bool is_function(const Declaration& declaration) {
  const auto* generic = as<TemplateDeclaration>(&declaration);
  return generic ? generic->makes == TemplateKind::Function : declaration.kind == DeclarationKind::Function;
}

// A type of kind Dependent: one parameter, or something made of them.
struct TypePattern : Type {
  enum class Form : uint8_t { Parameter, Array, Instance };

  Form form = Form::Parameter;  // For a Parameter, `count` is its index. An Instance's `declaration` is its template.
  TemplateArguments arguments;  // For an Array, the element and the size.
};

// The body of a function in a template, which is checked only if it is called.
struct PendingBody {
  const Token* tokens;
  Scope* scope;
  uint32_t horizon;
  uint32_t depth = 0;
};

// How the checker calls the parser back. Each runs with the template's arguments in scope.
class Instantiator {
 public:
  virtual void replay_struct(const Token* tokens, StructDeclaration& instance) = 0;
  // Gives a struct that was just replayed what is defined outside its template.
  virtual void add_outer_members(const TemplateInstance& instance) = 0;
  virtual const Type* replay_type(const Token* tokens) = 0;
  virtual TemplateArgument replay_argument(const Token* tokens, TemplateArgument::Kind wanted) = 0;
  virtual TemplateArguments replay_arguments(const Token* tokens, const Declaration& generic) = 0;
  // A function's signature, or a variable; it is bound to no name.
  virtual Declaration* replay_declaration(const Token* tokens) = 0;
  virtual void declare_standard_names() = 0;

 protected:
  ~Instantiator() = default;
};

const Type* make_pattern(Context& context, TypePattern::Form form, const Declaration* generic,
                         TemplateArguments arguments);
// A constant integer, or what stands for it in a pattern. Anything else is an error that begins with `what`.
TemplateArgument value_argument(Context& context, const Expression* expression, std::string_view what);
bool is_dependent(TemplateArguments arguments);
bool are_same_patterns(TemplateArguments a, TemplateArguments b);
// Whether `wider` matches whatever `narrower` does.
bool covers(Context& context, const TemplateDeclaration& wider, const TemplateDeclaration& narrower);
TemplateArgument template_argument(Context& context, Declaration& generic);

// Binds a parameter in the current scope to a stand-in for any argument.
void bind_placeholder(Context& context, const TemplateParameter& parameter, uint32_t index);
// A scope inside the template's own, with its parameters bound.
Scope* bind_arguments(Context& context, const TemplateDeclaration& generic, TemplateArguments arguments);
// Fills in what `pattern` says of the template's parameters. False if `given` does not have its form.
bool match_pattern(Context& context, TemplateArguments pattern, TemplateArguments given,
                   std::span<TemplateArgument> deduced);

// The type that `generic<arguments>` names, be it built in, a struct or an alias. A struct has no members until they
// are needed.
const Type* instantiate_type(Context& context, Declaration& generic, TemplateArguments arguments, SourceLoc loc);
// Gives a struct, or an array's, its members, if it is an instance that lacks them and its template is defined.
void complete_instance(Context& context, const Type* type, SourceLoc loc);
void complete_instances(Context& context, TemplateArguments arguments, SourceLoc loc);
const Declaration* instantiate_variable(Context& context, TemplateDeclaration& generic, TemplateArguments arguments,
                                        SourceLoc loc);
// The struct that an explicit specialisation is about to define; none after an error.
StructDeclaration* specialize_struct(Context& context, TemplateDeclaration& generic, TemplateArguments arguments,
                                     SourceLoc loc);
// The type that a literal has as a template's argument.
const Type* without_literals(Context& context, const Type* type);
// Silent: none if the arguments do not fit.
FunctionDeclaration* deduce_function(Context& context, TemplateDeclaration& generic, TemplateArguments written,
                                     std::span<const Type* const> argument_types, SourceLoc loc);
// Gives the instances that were made from a prototype the template's new body.
void define_instances(Context& context, TemplateDeclaration& generic);
// Queues the function's pending body, if it has one.
void want_body(Context& context, FunctionDeclaration& function, SourceLoc loc);

}  // namespace sheen::hlsl
