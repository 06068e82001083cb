// Structs, classes, interfaces and enums.
#include "hlsl/check/access.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/payloads.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

// A variable or function of the same name may stand in front of it.
template <class Tag>
Tag* find_tag(const Binding* binding) {
  while (binding && binding->declaration->kind != Tag::kKind) binding = binding->overload;
  return binding ? as<Tag>(binding->declaration) : nullptr;
}

}  // namespace

// struct := ('struct' | 'class' | 'interface') [name] [definition]
const Type* Parser::parse_struct(Specifiers& specifiers) {
  const Keyword introducer = keyword();
  cursor_.advance();
  const Attributes attributes = parse_attributes();
  Name name{.loc = loc()};
  if (!at(TokenKind::LeftBrace) && !at(TokenKind::Colon)) name = parse_declarator_name();
  if (name.dependent_on) throw SyntaxError{};
  const bool is_final =
      cursor_.token().text() == "final" && (next_is(TokenKind::LeftBrace) || next_is(TokenKind::Colon));
  const bool is_definition = at(TokenKind::LeftBrace) || at(TokenKind::Colon) || is_final;
  if (name.type && !is_definition) return name.type;

  StructDeclaration* structure = nullptr;
  if (name.identifier) {
    const Binding* visible = look_up(context_, name.qualifier, name.identifier);
    const bool is_here = !name.qualifier && (is_definition || at(TokenKind::Semicolon));
    structure =
        find_tag<StructDeclaration>(is_here ? context_.names.find_own(context_.at.scope, name.identifier) : visible);
  }
  if (!structure || (is_definition && structure->is_complete)) {
    structure = add_struct(context_, name.identifier, name.loc);
    structure->is_class = introducer == Keyword::Class;
    bind_name(context_, *structure);
  }
  if (is_definition) {
    structure->is_interface = introducer == Keyword::Interface;
    apply_attributes(*structure, attributes);
    if (name.qualifier) structure->members->parent = scope_after(name);
    specifiers.defines_type = true;
    parse_struct_definition(*structure);
  }
  return structure->type;
}

// definition := ['final'] [':' type (',' type)*] '{' declaration* '}'
void Parser::parse_struct_definition(StructDeclaration& structure) {
  const auto level = descend();
  structure.is_final = cursor_.token().text() == "final";
  if (structure.is_final) cursor_.advance();
  VariableList fields;
  parse_bases(structure, fields);
  expect(TokenKind::LeftBrace);
  {
    const Override inside{context_.at.scope, structure.members};
    const Override unbuffered{context_.at.buffer, nullptr};
    const Override open{nesting_.open_structs, nesting_.open_structs + 1};
    if (structure.generic) context_.names.bind(structure.members, structure.name, &structure);
    while (!at_closing_brace())
      recovering([&] { parse_declaration(parse_attributes(), {Site::Field, nullptr, &fields}); });
  }
  complete_struct(context_, structure, fields);
  check_payload_fields(context_, structure);
  if (nesting_.open_structs == 0 && !nesting_.bodies_are_pending) parse_deferred_bodies();
  expect(TokenKind::RightBrace);
}

void Parser::parse_bases(StructDeclaration& structure, VariableList& fields) {
  for (bool more = accept(TokenKind::Colon); more; more = accept(TokenKind::Comma)) {
    const SourceLoc start = loc();
    const uint32_t dependent_names = context_.at.dependent_names;
    Specifiers unused;
    const Type* type = parse_type_name(unused);
    if (VariableDeclaration* base = add_base(context_, structure, type, start)) {
      fields.push_back(base);
      structure.members->used->is_dependent = context_.at.dependent_names != dependent_names;
    }
  }
}

// `struct { ... };` lends its members to the struct around it, as a base does.
void Parser::add_unnamed_member(const Specifiers& specifiers, VariableList& fields) {
  if (!specifiers.type->is(TypeKind::Struct) || specifiers.type->declaration->name) return;
  auto& owner = const_cast<StructDeclaration&>(cast<StructDeclaration>(*context_.at.scope->owner));
  if (VariableDeclaration* field = add_base(context_, owner, specifiers.type, specifiers.loc)) fields.push_back(field);
}

void Parser::parse_deferred_bodies() {
  const size_t end = cursor_.mark();
  for (const DeferredBody& body : std::exchange(deferred_, {})) {
    const Override inside{context_.at.scope, body.scope};
    cursor_.rewind(body.mark);
    parse_body(*body.function);
  }
  cursor_.rewind(end);
}

// enum := 'enum' ['class' | 'struct'] [name] [':' type] ['{' enumerators '}']
const Type* Parser::parse_enum(Specifiers& specifiers) {
  const SourceLoc start = take();
  if (context_.options.version < 2017) context_.error(start, "enums need HLSL 2017");
  const bool is_scoped = accept(Keyword::Class) || accept(Keyword::Struct);
  const SourceLoc name_loc = loc();
  Identifier* name = at(TokenKind::Identifier) ? expect_name("the enum's name") : nullptr;
  const bool has_base = accept(TokenKind::Colon);
  const SourceLoc base_loc = loc();
  const Type* base = has_base ? parse_type() : context_.types.scalar(ScalarKind::Int);
  if (!base->is(TypeKind::Scalar) || info(base->scalar).is_float()) {
    if (!base->is_error()) context_.error(base_loc, "an enum is based on an integer, not '{}'", describe(base));
    base = context_.types.scalar(ScalarKind::Int);
  }
  const bool is_definition = at(TokenKind::LeftBrace);
  EnumDeclaration* enumeration = nullptr;
  if (name) {
    enumeration = find_tag<EnumDeclaration>(is_definition ? context_.names.find_own(context_.at.scope, name)
                                                          : look_up(context_, nullptr, name));
  }
  if (!enumeration && !is_definition && !has_base && !is_scoped) {
    report_in_trial(name_loc, "this enum has not been defined");
    fail(name_loc, "this enum has not been defined");
  }
  if (!enumeration || (is_definition && enumeration->members)) {
    enumeration = context_.declaration<EnumDeclaration>(name_loc, name, nullptr);
    enumeration->type =
        context_.types.add({.kind = TypeKind::Enum, .scalar = base->scalar, .declaration = enumeration});
    enumeration->is_scoped = is_scoped;
    enumeration->is_stored_unsigned = !is_scoped && !has_base;
    bind_name(context_, *enumeration);
  }
  if (is_definition) {
    specifiers.defines_type = true;
    parse_enumerators(*enumeration);
  }
  return enumeration->type;
}

void Parser::parse_enumerators(EnumDeclaration& enumeration) {
  enumeration.members = context_.names.add_scope(ScopeKind::Enum, context_.at.scope, &enumeration);
  const Override inside{context_.at.scope, enumeration.members};
  ScalarKind base = enumeration.type->scalar;
  SmallVector<ConstantDeclaration*> enumerators;
  expect(TokenKind::LeftBrace);
  for (uint64_t next = 0; !at(TokenKind::RightBrace); ++next) {
    const SourceLoc start = loc();
    // Until the closing brace an enumerator is a plain integer, so that others can be computed from it.
    auto* enumerator =
        context_.declaration<ConstantDeclaration>(start, expect_name("an enumerator"), context_.types.scalar(base));
    if (accept(TokenKind::Equal))
      next = static_cast<uint64_t>(require_integer(context_, parse_conditional(), "an enumerator").value_or(0));
    if (static_cast<int64_t>(next) < 0) enumeration.is_stored_unsigned = false;
    if (enumeration.is_stored_unsigned && next > INT32_MAX) base = ScalarKind::Uint;
    enumerator->type = context_.types.scalar(base);
    enumerator->value = convert_number({static_cast<int64_t>(next)}, ScalarKind::Int64, base).integer;
    bind_name(context_, *enumerator);
    if (!enumeration.is_scoped) {
      enumerator->scope = enumeration.scope;
      bind_name(context_, *enumerator);
    }
    enumerators.push_back(enumerator);
    if (!accept(TokenKind::Comma)) break;
  }
  enumeration.enumerators = context_.arena.copy(enumerators);
  if (base != enumeration.type->scalar) {
    enumeration.type = context_.types.add({.kind = TypeKind::Enum, .scalar = base, .declaration = &enumeration});
  }
  for (ConstantDeclaration* enumerator : enumerators) {
    enumerator->type = enumeration.type;
    enumerator->value = convert_number({enumerator->value}, ScalarKind::Int64, base).integer;
  }
  expect(TokenKind::RightBrace);
}

}  // namespace sheen::hlsl
