// Declarations other than functions, structs and templates.
#include "hlsl/builtins/objects.h"
#include "hlsl/check/access.h"
#include "hlsl/check/attributes.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/placement.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {

// Up to a closing brace or the end of the source.
void Parser::parse_global_declarations() {
  const auto level = descend();
  while (!at_closing_brace()) parse_global_declaration();
}

void Parser::parse_global_declaration() {
  cursor_.discard_read();
  Attributes attributes;
  recovering([&] { attributes = parse_attributes(); });
  if (!at(Keyword::Namespace) && !at(Keyword::CBuffer) && !at(Keyword::TBuffer)) {
    recovering([&] { parse_declaration(attributes, {Site::Global}); });
    return;
  }
  // These hold declarations of their own, so their first tokens may be gone by the time that they fail.
  try {
    at(Keyword::Namespace) ? parse_namespace() : parse_buffer(attributes);
  } catch (const SyntaxError&) {
    skip_construct();
  }
}

void Parser::parse_declaration(Attributes attributes, const Declared& declared) {
  switch (keyword()) {
    case Keyword::Template: return parse_template(attributes);
    case Keyword::Using: return parse_using();
    case Keyword::StaticAssert: return parse_static_assert();
    case Keyword::Technique:
      context_.warning(Warning::EffectsSyntax, loc(), "a technique is obsolete, and is ignored");
      cursor_.advance();
      if (at_name()) cursor_.advance();
      skip_effect_annotations();
      if (!at(TokenKind::LeftBrace)) fail_expecting("'{'");
      return skip_brackets();
    default: break;
  }
  if (accept(TokenKind::Semicolon)) return;
  const Specifiers specifiers = parse_specifiers(attributes, /*allows_auto=*/declared.site != Site::Field);
  if (specifiers.is_typedef) {
    if (declared.site == Site::Field) context_.error(specifiers.loc, "a struct cannot hold a typedef; write 'using'");
    parse_typedef(specifiers);
  } else if (specifiers.is_effect_object) {
    skip_effect_objects();
  } else if (specifiers.defines_type && cursor_.token().flags.has(TokenFlag::StartsLine) && at_type()) {
    report_missing(TokenKind::Semicolon);
  } else if (accept(TokenKind::Semicolon)) {
    check_bare_type(specifiers, declared.site);
    if (declared.site == Site::Field && specifiers.defines_type) add_unnamed_member(specifiers, *declared.fields);
  } else {
    parse_declarators(specifiers, declared);
  }
}

// For a declaration that has a type and no name.
void Parser::check_bare_type(const Specifiers& specifiers, Site site) {
  const Type* type = specifiers.type;
  if (type->is(TypeKind::Struct) && !type->declaration->name && site == Site::Global) {
    context_.error(specifiers.loc, "this struct has no name, and declares no variable");
  } else if (type->is_numeric()) {
    context_.warning(Warning::MissingDeclarations, specifiers.loc, "this declares nothing");
  } else if (specifiers.modifiers.has_any({Modifier::Static, Modifier::Const}) && specifiers.defines_type) {
    context_.warning(Warning::MissingDeclarations, specifiers.loc,
                     "'static' and 'const' mean nothing without a variable");
  }
}

void Parser::parse_namespace() {
  cursor_.advance();
  const Override outside{context_.at.scope, context_.at.scope};
  const Override levels{depth_, depth_};  // Each name of `a::b` is one.
  do {
    const SourceLoc start = loc();
    Identifier* name = at(TokenKind::LeftBrace) ? nullptr : expect_name("a namespace's name");
    if (name) look_up(context_, nullptr, name);
    const Binding* old = name ? context_.names.find_own(context_.at.scope, name) : nullptr;
    auto* space = old ? as<NamespaceDeclaration>(old->declaration) : nullptr;
    if (!space) {
      space = context_.declaration<NamespaceDeclaration>(start, name, nullptr);
      space->members = context_.names.add_scope(ScopeKind::Namespace, context_.at.scope, space);
      bind_name(context_, *space);
      if (!name) context_.names.use_namespace(context_.at.scope, space->members);
    }
    context_.at.scope = space->members;
    if (at(TokenKind::ColonColon)) check_depth(++depth_);
  } while (accept(TokenKind::ColonColon));
  expect(TokenKind::LeftBrace);
  parse_global_declarations();
  expect(TokenKind::RightBrace);
}

// using := 'using' ('namespace' name | identifier '=' type | name) ';'
void Parser::parse_using() {
  cursor_.advance();
  if (at_name() && (next_is(TokenKind::Equal) || next_is(TokenKind::LeftBracket))) {
    const SourceLoc start = loc();
    Identifier* name = expect_name("a name");
    const Attributes attributes = parse_attributes();
    expect(TokenKind::Equal);
    const Specifiers specifiers = parse_specifiers(attributes);
    declare_alias(specifiers, name, start, parse_declared_type(specifiers));
    return expect(TokenKind::Semicolon);
  }
  const bool is_directive = accept(Keyword::Namespace);
  if (!is_directive) accept(Keyword::Typename);
  const Override names_template{nesting_.allows_bare_template, true};
  const Name name = parse_name();
  const auto* space = name.found ? as<NamespaceDeclaration>(name.found->declaration) : nullptr;
  if (!name.found || is_directive != (space != nullptr)) {
    context_.error(name.loc, is_directive ? "'{}' is not a namespace" : "'{}' has not been declared",
                   name.identifier->text);
  } else if (is_directive) {
    context_.names.use_namespace(context_.at.scope, space->members);
  } else {
    SmallVector<Declaration*> declarations;
    for (const Binding* found = name.found; found; found = found->overload) declarations.push_back(found->declaration);
    for (; !declarations.empty(); declarations.pop_back())
      context_.names.bind(context_.at.scope, name.identifier, declarations.back());
  }
  expect(TokenKind::Semicolon);
}

void Parser::declare_alias(const Specifiers& specifiers, Identifier* name, SourceLoc at, const Type* type) {
  auto* alias = context_.declaration<AliasDeclaration>(at, name, type);
  alias->attributes = specifiers.attributes;
  alias->modifiers = specifiers.modifiers & Modifiers{Modifier::Const, Modifier::Precise, Modifier::GloballyCoherent,
                                                      Modifier::ReorderCoherent};
  alias->is_dependent = specifiers.is_dependent;
  bind_name(context_, *alias);
}

void Parser::parse_typedef(const Specifiers& specifiers) {
  check_modifiers(context_, Site::Typedef, specifiers.modifiers, specifiers.type, specifiers.loc);
  do {
    const SourceLoc start = loc();
    Identifier* name = expect_name("a name for the type");
    const Type* type = parse_declared_type(specifiers);
    declare_alias(specifiers, name, start, type);
    // `typedef struct {...} Name;` names the struct.
    if (specifiers.defines_type && type->declaration && !type->declaration->name) {
      const_cast<Declaration*>(type->declaration)->name = name;
    }
  } while (accept(TokenKind::Comma));
  expect(TokenKind::Semicolon);
}

void Parser::parse_static_assert() {
  const SourceLoc start = take();
  const Expressions arguments = parse_arguments();
  const auto* message = arguments.size() == 2 ? as<StringExpression>(arguments[1]) : nullptr;
  if (arguments.size() != 1 && !message) {
    context_.error(start, "'_Static_assert' takes a condition and a string");
  } else if (require_integer(context_, arguments[0], "an assertion") == 0) {
    context_.error(start, "the assertion fails{}{}", message ? ": " : "", message ? message->text : "");
  }
  expect(TokenKind::Semicolon);
}

void Parser::parse_buffer(Attributes attributes) {
  const bool is_texture_buffer = at(Keyword::TBuffer);
  cursor_.advance();
  const SourceLoc start = loc();
  auto* buffer = context_.declaration<BufferDeclaration>(start, expect_name("the buffer's name"), nullptr);
  buffer->index = static_cast<uint32_t>(context_.program.globals.size());
  buffer->is_texture_buffer = is_texture_buffer;
  buffer->annotations = parse_annotations(attributes);
  check_attribute_sites(context_, attributes, AttributeSite::Variable);
  const std::optional<Register>& binding = buffer->annotations->binding;
  const char letter = is_texture_buffer ? 't' : 'b';
  if (binding && binding->letter != 0 && binding->letter != letter) {
    context_.error(binding->loc, "'{}' needs a '{}' register, not '{}'", buffer->text(), letter, binding->letter);
  }
  if (binding && binding->has_profile) context_.error(binding->loc, "the register of a buffer cannot name a profile");
  context_.program.globals.push_back(buffer);
  const Override inside{context_.at.buffer, buffer};
  expect(TokenKind::LeftBrace);
  parse_global_declarations();
  check_buffer_offsets(context_, *buffer);
  expect(TokenKind::RightBrace);
}

// A new name is not looked up, but a qualified one must already exist.
Parser::Name Parser::parse_declarator_name() {
  if (accept(TokenKind::LeftParen)) {
    const auto level = descend();
    Name inner = parse_declarator_name();
    expect(TokenKind::RightParen);
    return inner;
  }
  if (at(TokenKind::ColonColon) || next_is(TokenKind::ColonColon)) return parse_name();
  Name name{.loc = loc()};
  if (at_name() && next_is(TokenKind::Less)) {
    const Binding* found = look_up(context_, nullptr, cursor_.token().identifier);
    const auto* instance = found ? as<StructDeclaration>(found->declaration) : nullptr;  // From inside itself.
    if (instance ? instance->generic != nullptr : found && found->declaration->kind == DeclarationKind::Template)
      return parse_name();
  }
  name.identifier = at(Keyword::Operator) ? parse_operator_name() : expect_name("a name");
  return name;
}

void Parser::parse_declarators(const Specifiers& specifiers, const Declared& declared) {
  do {
    const bool is_padding = declared.site == Site::Field && at(TokenKind::Colon);
    const Name name = is_padding ? Name{.loc = loc()} : parse_declarator_name();
    if (name.dependent_on) throw SyntaxError{};
    if (specifiers.is_auto && (name.qualifier || at(TokenKind::LeftParen) || at(TokenKind::LeftBracket))) {
      fail(name.loc, "only a variable with an initialiser can be 'auto'");
    }
    if (at(TokenKind::LeftParen)) {
      if (parse_function(specifiers, name)) return;
    } else if (name.qualifier) {
      parse_member_definition(specifiers, name);
    } else {
      VariableDeclaration* variable = parse_variable(specifiers, name, declared.site);
      if (variable->storage == Storage::Uniform && context_.options.is_legacy_compatible)
        shadow_uniform(context_, *variable);
      if (variable->storage == Storage::Field) declared.fields->push_back(variable);
      if (declared.site == Site::Local)
        declared.statements->push_back(context_.statement<VariableStatement>(name.loc, variable));
    }
  } while (accept(TokenKind::Comma));
  expect(TokenKind::Semicolon);
}

VariableDeclaration* Parser::parse_variable(const Specifiers& specifiers, const Name& name, Site site, bool is_bound) {
  // A parameter or a static may yet be given its initialiser.
  const bool is_lasting = site == Site::Local || (site == Site::Field && !specifiers.modifiers.has(Modifier::Static));
  auto* variable =
      context_.declaration<VariableDeclaration>(name.loc, name.identifier, parse_declared_type(specifiers), is_lasting);
  variable->modifiers = specifiers.modifiers;
  if (site == Site::Field && !specifiers.modifiers.has(Modifier::Static))
    variable->modifiers.remove(specifiers.implied & Modifier::Const);
  variable->is_loop_counter = nesting_.declares_loop_counters;
  const Expression* bit_width = nullptr;
  variable->annotations = parse_annotations(specifiers.attributes, site == Site::Field ? &bit_width : nullptr);
  if (!specifiers.attributes.empty()) {
    Flags<AttributeSite> sites = AttributeSite::Variable;
    if (site != Site::Global) sites.add(AttributeSite::Varying);
    check_attribute_sites(context_, specifiers.attributes, sites);
  }
  if (site != Site::Parameter) skip_effect_syntax();
  Expression* initializer = specifiers.is_auto ? parse_deduced_initializer(*variable) : nullptr;
  place_variable(context_, *variable, site);
  if (specifiers.narrow_name) warn_of_promotion(context_, specifiers.narrow_name->text, variable->type, specifiers.loc);
  if (bit_width) set_bit_width(context_, *variable, bit_width);
  if (is_bound) bind_name(context_, *variable);
  if (site == Site::Parameter && accept(TokenKind::Equal)) {
    parse_default_argument(*variable);
    return variable;
  }
  if (!initializer && accept(TokenKind::Equal)) initializer = parse_initializer(variable->type);
  if (initializer && site == Site::Field && variable->storage == Storage::Static &&
      (!variable->modifiers.has(Modifier::Const) || variable->type->is(TypeKind::Array))) {
    context_.error(name.loc, "a static member that is an array or is not 'const' is initialised outside its struct");
  }
  initialize_variable(context_, *variable, initializer);
  return variable;
}

// Gives an `auto` variable its type. Its name is not yet bound, so the initialiser cannot use it.
Expression* Parser::parse_deduced_initializer(VariableDeclaration& variable) {
  if (!accept(TokenKind::Equal) || at(TokenKind::LeftBrace)) {
    fail(variable.loc, format("'{}' is 'auto', so it needs one expression as its initialiser", variable.text()));
  }
  Expression* value = settle(context_, parse_assignment());
  const Type* type = value->type->plain;
  if (type->is(TypeKind::String) || (type->is(TypeKind::Object) && !info(type->object).is_nameable())) {
    return context_.error(variable.loc, "'auto' cannot stand for '{}'", describe(type));
  }
  variable.type = modify_type(context_, type, variable.modifiers, variable.loc);
  return value;
}

// `const float Struct::member = 1;`
void Parser::parse_member_definition(const Specifiers& specifiers, const Name& name) {
  const Override inside{context_.at.scope, scope_after(name)};
  const Type* type = parse_declared_type(specifiers);
  auto* variable = name.found ? as<VariableDeclaration>(name.found->declaration) : nullptr;
  if (!variable || variable->storage != Storage::Static)
    fail(name.loc, format("'{}' is not a static member", name.identifier->text));
  if (type->innermost()->plain != variable->type->innermost()->plain) {
    context_.error(name.loc, "'{}' was declared as '{}'", variable->text(), describe(variable->type));
  }
  if (!accept(TokenKind::Equal)) return;
  // A specialisation outranks its template's definition.
  if (variable->initializer && nesting_.bodies_are_pending) return skip_list_item();
  if (variable->initializer) context_.error(name.loc, "'{}' already has an initialiser", variable->text());
  initialize_variable(context_, *variable, parse_initializer(variable->type));
}

}  // namespace sheen::hlsl
