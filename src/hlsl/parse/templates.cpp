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
    if (a.parameters[i].takes != b.parameters[i].takes) return false;
  }
  return are_same_patterns(a.pattern, b.pattern);
}

}  // namespace

void Parser::parse_template(Attributes attributes) {
  const SourceLoc start = take();
  // A built-in one has no location.
  if (context_.options.version < 2021 && start) fail(start, "templates need HLSL 2021");
  // `template struct S<int>;` asks only for what a first use would do.
  if (!accept(TokenKind::Less)) return skip_construct();
  if (accept(TokenKind::Greater)) {
    const auto level = descend();
    if (at(Keyword::Template)) return parse_template(attributes);
    return accept(Keyword::Struct) || accept(Keyword::Class) ? parse_struct_specialization()
                                                             : parse_function_specialization(attributes);
  }
  auto* generic = context_.declaration<TemplateDeclaration>(start, nullptr, nullptr);
  const Override placeholders{context_.at.scope,
                              context_.names.add_scope(ScopeKind::TemplateArguments, context_.at.scope)};
  generic->placeholders = context_.at.scope;
  generic->parameters = parse_template_parameters();
  if (at(Keyword::Struct) || at(Keyword::Class)) {
    parse_struct_template(*generic);
  } else if (accept(Keyword::Using)) {
    parse_alias_template(*generic);
  } else {
    parse_function_template(*generic);
  }
}

std::span<TemplateParameter> Parser::parse_template_parameters() {
  const auto level = descend();
  const Override closes{nesting_.in_template_arguments, true};
  SmallVector<TemplateParameter, 4> parameters;
  do {
    const TemplateParameter parameter = parse_template_parameter();
    bind_placeholder(context_, parameter, parameters.size());
    parameters.push_back(parameter);
  } while (accept(TokenKind::Comma));
  if (!cursor_.split_greater()) fail_expecting("',' or '>'");
  return context_.arena.copy(parameters);
}

// parameter := (['template' '<' parameters '>'] ('typename' | 'class') | type) [identifier] ['=' argument]
TemplateParameter Parser::parse_template_parameter() {
  TemplateParameter parameter;
  if (accept(Keyword::Template)) {
    const Override own{context_.at.scope, context_.names.add_scope(ScopeKind::TemplateArguments, context_.at.scope)};
    expect(TokenKind::Less);
    parse_template_parameters();
    if (!at(Keyword::Class) && !at(Keyword::Typename)) fail_expecting("'class'");
    parameter.takes = TemplateArgument::Kind::Template;
  }
  const TokenKind after_name = cursor_.peek(2).kind;
  const bool is_qualified =
      next_is(TokenKind::ColonColon) ||
      (next_is(TokenKind::Identifier) && (after_name == TokenKind::ColonColon || after_name == TokenKind::Less));
  if (is_qualified || (!accept(Keyword::Typename) && !accept(Keyword::Class))) {
    const size_t start = cursor_.mark();
    const Type* type = parameter.value_type = parse_specifiers({}).type;
    parameter.takes = TemplateArgument::Kind::Value;
    if (type->is_error()) {
      parameter.value_type_tokens = cursor_.save(start, context_.lasting);
    } else if ((!type->is(TypeKind::Scalar) && !type->is(TypeKind::Enum)) || info(type->scalar).is_float()) {
      context_.error(loc(), "a template's value parameter must be an integer, not '{}'", describe(type));
    }
  }
  if (at(TokenKind::Ellipsis)) fail(loc(), "HLSL has no variadic templates");
  parameter.loc = loc();
  if (at(TokenKind::Identifier)) parameter.name = expect_name("a parameter's name");
  if (accept(TokenKind::Equal)) {
    const size_t start = cursor_.mark();
    parse_template_argument(parameter.takes);
    parameter.default_argument = cursor_.save(start, context_.lasting);
  }
  return parameter;
}

TemplateDeclaration* Parser::expect_struct_template(const Scope* qualifier) {
  const SourceLoc start = loc();
  Identifier* name = expect_name("the struct's name");
  const Binding* found = look_up(context_, qualifier, name);
  TemplateDeclaration* generic = template_of(found, TemplateKind::Struct);
  if (!generic) fail(start, format("'{}' is not a struct template", name->text));
  return generic;
}

// It replaces its own forward declaration.
void Parser::add_partial(TemplateDeclaration& primary, TemplateDeclaration& partial) {
  partial.horizon = static_cast<uint32_t>(context_.program.functions.size());
  for (TemplateDeclaration** link = &primary.next; *link; link = &(*link)->next) {
    if ((*link)->is_defined || !have_same_signature(**link, partial)) continue;
    *link = (*link)->next;
    break;
  }
  partial.next = std::exchange(primary.next, &partial);
}

void Parser::parse_struct_template(TemplateDeclaration& generic) {
  const size_t head = cursor_.mark();
  generic.makes = TemplateKind::Struct;
  generic.is_class = at(Keyword::Class);
  cursor_.advance();
  generic.attributes = parse_attributes();
  Scope* qualifier = parse_qualifier();
  if (qualifier) generic.placeholders->parent = generic.scope = qualifier;
  generic.loc = loc();
  TemplateDeclaration* primary = next_is(TokenKind::Less) ? expect_struct_template(qualifier) : nullptr;
  generic.name = primary ? primary->name : expect_name("the struct's name");
  if (primary) {
    const size_t start = cursor_.mark();
    generic.pattern = parse_template_arguments(primary);
    generic.pattern_tokens = cursor_.save(start, context_.lasting);
  }
  if (primary && at(TokenKind::ColonColon)) {
    generic.makes = TemplateKind::Member;
    skip_construct();
    expect(TokenKind::Semicolon);
    generic.tokens = cursor_.save(head, context_.lasting);
    return add_member_definition(generic, *primary, generic.pattern, /*is_struct=*/true);
  }
  generic.is_defined = !at(TokenKind::Semicolon);
  if (generic.is_defined) {
    const size_t start = cursor_.mark();
    for (; !at(TokenKind::LeftBrace); cursor_.advance()) {
      if (at(TokenKind::End) || at(TokenKind::Semicolon)) fail_expecting("'{'");
    }
    skip_brackets();
    generic.tokens = cursor_.save(start, context_.lasting);
  }
  expect(TokenKind::Semicolon);
  primary ? add_partial(*primary, generic) : declare_template(generic);
}

void Parser::parse_alias_template(TemplateDeclaration& generic) {
  generic.makes = TemplateKind::Alias;
  generic.loc = loc();
  generic.name = expect_name("a name");
  expect(TokenKind::Equal);
  const size_t start = cursor_.mark();
  parse_type();
  generic.tokens = cursor_.save(start, context_.lasting);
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
  TemplateDeclaration* primary = name.template_arguments ? template_of(name.found, TemplateKind::Variable) : nullptr;
  if (name.template_arguments && !primary) fail(name.loc, "a function template cannot be partly specialised");
  if (primary) {
    generic.pattern = *name.template_arguments;
    generic.pattern_tokens = cursor_.save(name.arguments_mark, context_.lasting);
  }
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
  generic.tokens = cursor_.save(start, context_.lasting);
  if (primary) return add_partial(*primary, generic);
  if (!name.dependent_on) return declare_template(generic);
  if (const auto* owner = as<TemplateDeclaration>(name.dependent_on->declaration))
    add_member_definition(generic, *owner, static_cast<const TypePattern*>(name.dependent_on)->arguments,
                          /*is_struct=*/false);
}

void Parser::add_member_definition(const TemplateDeclaration& member, const TemplateDeclaration& owner,
                                   TemplateArguments owner_pattern, bool is_struct) {
  const TemplateDeclaration* source = &owner;
  for (const TemplateDeclaration* partial = owner.next; partial; partial = partial->next) {
    if (are_same_patterns(partial->pattern, owner_pattern)) source = partial;
  }
  if (source->parameters.size() != member.parameters.size())
    return context_.report(member.loc, format("'{}' has other template parameters", owner.text()));
  member_definitions_.push_back({&member, source, is_struct});
  if (is_struct) replay_member_definitions(/*only_structs=*/true);
}

// Binds it, or completes the declaration that came before it.
void Parser::declare_template(TemplateDeclaration& generic) {
  generic.horizon = static_cast<uint32_t>(context_.program.functions.size());
  const bool has_body = generic.is_defined && generic.makes <= TemplateKind::Struct && !nesting_.bodies_are_pending &&
                        !context_.at.function;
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
    generic.type = old->type;
    generic.is_used = old->is_used;
    *old = generic;
    if (has_body) defined_templates_.push_back(old);
    if (generic.makes == TemplateKind::Function) define_instances(context_, *old);
    return;
  }
  bind_name(context_, generic);
  if (has_body) defined_templates_.push_back(&generic);
}

// After `template<> struct`.
void Parser::parse_struct_specialization() {
  const Attributes attributes = parse_attributes();
  const SourceLoc start = loc();
  TemplateDeclaration* generic = expect_struct_template(parse_qualifier());
  StructDeclaration* structure = specialize_struct(context_, *generic, parse_template_arguments(generic), start);
  if (!structure) throw SyntaxError{};
  if (structure->is_complete) fail(start, format("'{}' has already been used or defined", describe(structure->type)));
  apply_attributes(*structure, attributes);
  if (!at(TokenKind::Semicolon)) parse_struct_definition(*structure);
  expect(TokenKind::Semicolon);
}

// After `template<>`: of a function or variable template, or of a member of a struct template.
void Parser::parse_function_specialization(Attributes attributes) {
  const size_t start = cursor_.mark();
  const Specifiers specifiers = parse_specifiers(attributes.empty() ? parse_attributes() : attributes);
  const Name name = parse_declarator_name();
  if (name.dependent_on) throw SyntaxError{};
  if (!at(TokenKind::LeftParen) && name.template_arguments) {
    // A variable's is a partial specialisation that has no parameters.
    cursor_.rewind(start);
    return parse_function_template(*context_.declaration<TemplateDeclaration>(name.loc, nullptr, nullptr));
  }
  if (!at(TokenKind::LeftParen)) {
    parse_member_definition(specifiers, name);
    return expect(TokenKind::Semicolon);
  }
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
    function->is_specialized = true;
    return at(TokenKind::LeftBrace) ? parse_definition(*function, *written) : expect(TokenKind::Semicolon);
  }
  fail(name.loc, format("no template '{}' has this signature", name.identifier->text));
}

}  // namespace sheen::hlsl
