// Reads a template's head, and saves the rest as tokens. See check/templates.h.
#include "hlsl/check/access.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

TemplateDeclaration* template_of(const Binding* binding, TemplateKind makes) {
  auto* generic = binding ? as<TemplateDeclaration>(binding->declaration) : nullptr;
  return generic && generic->makes == makes ? generic : nullptr;
}

bool have_same_signature(const TemplateDeclaration& a, const TemplateDeclaration& b) {
  if (a.parameters.size() != b.parameters.size()) return false;
  for (size_t i = 0; i < a.parameters.size(); ++i) {
    if ((a.parameters[i].value_type == nullptr) != (b.parameters[i].value_type == nullptr)) return false;
  }
  return are_same_patterns(a.pattern, b.pattern);
}

}  // namespace

void Parser::parse_template(Attributes attributes) {
  const SourceLoc start = take();
  if (context_.options.version < 2021) fail(start, "templates need HLSL 2021");
  // `template struct S<int>;` asks only for what a first use would do.
  if (!accept(TokenKind::Less)) return skip_construct();
  if (accept(TokenKind::Greater)) {
    return accept(Keyword::Struct) || accept(Keyword::Class) ? parse_struct_specialization()
                                                             : parse_function_specialization(attributes);
  }
  auto* generic = context_.declaration<TemplateDeclaration>(start, nullptr, nullptr);
  const Override placeholders{context_.at.scope,
                              context_.names.add_scope(ScopeKind::TemplateArguments, context_.at.scope)};
  generic->parameters = parse_template_parameters();
  if (accept(Keyword::Struct) || accept(Keyword::Class)) {
    parse_struct_template(*generic);
  } else if (accept(Keyword::Using)) {
    parse_alias_template(*generic);
  } else {
    parse_function_template(*generic);
  }
}

// parameter := ('typename' | 'class' | type) [identifier] ['=' argument]
std::span<TemplateParameter> Parser::parse_template_parameters() {
  const Override closes{nesting_.in_template_arguments, true};
  SmallVector<TemplateParameter, 4> parameters;
  do {
    if (at(Keyword::Template)) fail(loc(), "a template as a parameter is not supported yet");
    TemplateParameter parameter;
    const TokenKind after_name = cursor_.peek(2).kind;
    const bool is_qualified =
        next_is(TokenKind::Identifier) && (after_name == TokenKind::ColonColon || after_name == TokenKind::Less);
    if (is_qualified || (!accept(Keyword::Typename) && !accept(Keyword::Class)))
      parameter.value_type = parse_specifiers({}).type;
    if (at(TokenKind::Ellipsis)) fail(loc(), "HLSL has no variadic templates");
    parameter.loc = loc();
    if (at(TokenKind::Identifier)) parameter.name = expect_name("a parameter's name");
    if (accept(TokenKind::Equal)) {
      const size_t start = cursor_.mark();
      parse_template_argument();
      parameter.default_argument = cursor_.save(start, context_.arena);
    }
    bind_placeholder(context_, parameter, parameters.size());
    parameters.push_back(parameter);
  } while (accept(TokenKind::Comma));
  if (!cursor_.split_greater()) fail_expecting("',' or '>'");
  return context_.arena.copy(parameters);
}

TemplateDeclaration* Parser::expect_struct_template() {
  const SourceLoc start = loc();
  Identifier* name = expect_name("the struct's name");
  TemplateDeclaration* generic = template_of(look_up(context_, nullptr, name), TemplateKind::Struct);
  if (!generic) fail(start, format("'{}' is not a struct template", name->text));
  return generic;
}

void Parser::parse_struct_template(TemplateDeclaration& generic) {
  generic.makes = TemplateKind::Struct;
  generic.loc = loc();
  TemplateDeclaration* primary = next_is(TokenKind::Less) ? expect_struct_template() : nullptr;
  generic.name = primary ? primary->name : expect_name("the struct's name");
  if (primary) {
    const size_t start = cursor_.mark();
    generic.pattern = parse_template_arguments();
    generic.pattern_tokens = cursor_.save(start, context_.arena);
  }
  generic.is_defined = !at(TokenKind::Semicolon);
  if (generic.is_defined) {
    const size_t start = cursor_.mark();
    for (; !at(TokenKind::LeftBrace); cursor_.advance()) {
      if (at(TokenKind::End) || at(TokenKind::Semicolon)) fail_expecting("'{'");
    }
    skip_brackets();
    generic.tokens = cursor_.save(start, context_.arena);
  }
  expect(TokenKind::Semicolon);
  if (!primary) return declare_template(generic);
  generic.horizon = static_cast<uint32_t>(context_.program.functions.size());
  generic.next = std::exchange(primary->next, &generic);
}

void Parser::parse_alias_template(TemplateDeclaration& generic) {
  generic.makes = TemplateKind::Alias;
  generic.loc = loc();
  generic.name = expect_name("a name");
  expect(TokenKind::Equal);
  const size_t start = cursor_.mark();
  parse_type();
  generic.tokens = cursor_.save(start, context_.arena);
  generic.is_defined = true;
  expect(TokenKind::Semicolon);
  declare_template(generic);
}

// Or a variable template, or a member of a struct template: they begin alike.
void Parser::parse_function_template(TemplateDeclaration& generic) {
  const size_t start = cursor_.mark();
  const bool has_own_parameters = accept(Keyword::Template);
  if (has_own_parameters) {
    expect(TokenKind::Less);
    parse_template_parameters();
  }
  const Specifiers specifiers = parse_specifiers(parse_attributes());
  const Name name = parse_declarator_name();
  if (has_own_parameters && !name.dependent_on) fail(name.loc, "only a member of a struct template has two heads");
  generic.name = name.identifier;
  generic.loc = name.loc;
  if (name.template_arguments) fail(name.loc, "only a struct template can be partly specialised");
  if (name.dependent_on || !at(TokenKind::LeftParen)) {
    generic.makes = name.dependent_on ? TemplateKind::Member : TemplateKind::Variable;
    generic.is_defined = true;
    skip_construct();
    accept(TokenKind::Semicolon);
  } else {
    const Override inside{context_.at.scope, scope_after(name)};
    if (name.qualifier) generic.scope = name.qualifier;
    SmallVector<TemplateArgument, 8> pattern;
    for (const VariableDeclaration* parameter : parse_signature(specifiers, name)->parameters) {
      pattern.push_back({TemplateArgument::Kind::Type, parameter->type});
    }
    generic.pattern = context_.arena.copy(pattern);
    generic.is_defined = at(TokenKind::LeftBrace);
    generic.is_defined ? skip_brackets() : expect(TokenKind::Semicolon);
  }
  generic.tokens = cursor_.save(start, context_.arena);
  if (!name.dependent_on) return declare_template(generic);
  if (const auto* owner = as<TemplateDeclaration>(name.dependent_on->declaration)) {
    if (owner->parameters.size() != generic.parameters.size())
      fail(name.loc, format("'{}' has other template parameters", owner->text()));
    member_definitions_.push_back({&generic, owner});
  }
}

// Binds it, or completes the declaration that came before it.
void Parser::declare_template(TemplateDeclaration& generic) {
  generic.horizon = static_cast<uint32_t>(context_.program.functions.size());
  for (const Binding* binding = context_.names.find_own(generic.scope, generic.name); binding;
       binding = binding->overload) {
    TemplateDeclaration* old = template_of(binding, generic.makes);
    // Two definitions that look alike may differ in a result that only some arguments allow.
    if (!old || !have_same_signature(*old, generic) || (old->is_defined && generic.is_defined)) continue;
    if (!generic.is_defined) return;
    for (size_t i = 0; i < generic.parameters.size(); ++i) {
      if (!generic.parameters[i].default_argument)
        generic.parameters[i].default_argument = old->parameters[i].default_argument;
    }
    generic.newest_instance = old->newest_instance;
    generic.next = old->next;
    *old = generic;
    if (generic.makes == TemplateKind::Function) define_instances(context_, *old);
    return;
  }
  bind_name(context_, generic);
}

// After `template<> struct`.
void Parser::parse_struct_specialization() {
  const SourceLoc start = loc();
  TemplateDeclaration* generic = expect_struct_template();
  StructDeclaration* structure = specialize_struct(context_, *generic, parse_template_arguments(), start);
  if (!structure) throw SyntaxError{};
  if (structure->is_complete) fail(start, format("'{}' has already been used or defined", describe(structure->type)));
  if (!at(TokenKind::Semicolon)) parse_struct_definition(*structure);
  expect(TokenKind::Semicolon);
}

// After `template<>`: of a function template, or of a method of a struct template.
void Parser::parse_function_specialization(Attributes attributes) {
  const Specifiers specifiers = parse_specifiers(attributes.empty() ? parse_attributes() : attributes);
  const Name name = parse_declarator_name();
  if (name.dependent_on) throw SyntaxError{};
  const Override inside{context_.at.scope, scope_after(name)};
  FunctionDeclaration* written = parse_signature(specifiers, name);
  SmallVector<const Type*> types;
  for (const VariableDeclaration* parameter : written->parameters) types.push_back(parameter->type->plain);
  for (const Binding* binding = look_up(context_, name.qualifier, name.identifier); binding;
       binding = binding->overload) {
    FunctionDeclaration* function = name.qualifier ? as<FunctionDeclaration>(binding->declaration) : nullptr;
    if (TemplateDeclaration* generic = template_of(binding, TemplateKind::Function)) {
      function =
          deduce_function(context_, *generic, name.template_arguments.value_or(TemplateArguments{}), types, name.loc);
    }
    if (!function || !have_same_parameters(*function, *written) || function->type->plain != written->type->plain)
      continue;
    function->pending = nullptr;
    return at(TokenKind::LeftBrace) ? parse_definition(*function, *written) : expect(TokenKind::Semicolon);
  }
  fail(name.loc, format("no template '{}' has this signature", name.identifier->text));
}

}  // namespace sheen::hlsl
