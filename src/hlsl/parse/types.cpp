// Names, types and template arguments.
#include "hlsl/builtins/objects.h"
#include "hlsl/check/access.h"
#include "hlsl/check/conversions.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

bool names_type(const Declaration& declaration) {
  return declaration.kind == DeclarationKind::Struct || declaration.kind == DeclarationKind::Enum ||
         declaration.kind == DeclarationKind::Alias;
}

// The template that makes types under this name. Inside a struct template, its own name is also the instance.
Declaration* type_template(Declaration* declaration) {
  if (const auto* structure = as<StructDeclaration>(declaration)) return structure->generic;
  const auto* generic = as<TemplateDeclaration>(declaration);
  const bool makes_types = generic ? generic->makes == TemplateKind::Struct || generic->makes == TemplateKind::Alias
                                   : declaration->kind == DeclarationKind::BuiltinTemplate;
  return makes_types ? declaration : nullptr;
}

Scope* members_of(const Declaration* declaration) {
  if (const auto* space = as<NamespaceDeclaration>(declaration)) return space->members;
  if (const auto* structure = as<StructDeclaration>(declaration)) return structure->members;
  const auto* enumeration = as<EnumDeclaration>(declaration);
  return enumeration ? enumeration->members : nullptr;
}

}  // namespace

// name := ['::'] (part '::')* part;  part := ['template'] identifier ['<' arguments '>']
Parser::Name Parser::parse_name() {
  Name name;
  if (accept(TokenKind::ColonColon)) name.qualifier = context_.names.global();
  for (;;) {
    const bool is_marked_template = accept(Keyword::Template);
    name.loc = loc();
    name.identifier = at(Keyword::Operator) ? parse_operator_name() : expect_name("a name");
    if (!name.dependent_on) {
      resolve(name);
    } else if (is_marked_template && at(TokenKind::Less)) {
      parse_template_arguments();
    }
    if (!at(TokenKind::ColonColon) || !next_is(TokenKind::Identifier)) return name;
    Name inner{.dependent_on = name.dependent_on};
    if (name.type && name.type->is_error()) {
      inner.dependent_on = name.type;
    } else if (name.type && is_object(name.type, ObjectFamily::HitObject)) {
      inner.qualifier = context_.hit_object;
    } else if (name.found) {
      inner.qualifier = members_of(name.type ? name.type->declaration : name.found->declaration);
    }
    if (!inner.qualifier && !inner.dependent_on) {
      inner.dependent_on =
          context_.error(name.loc, "'{}' is not a namespace, a struct or an enum", name.identifier->text)->type;
    }
    cursor_.advance();
    name = inner;
  }
}

// Looks up the identifier that was just read, and takes its template arguments.
void Parser::resolve(Name& name) {
  name.found = look_up(context_, name.qualifier, name.identifier);
  Declaration* declaration = name.found ? name.found->declaration : nullptr;
  if (declaration && declaration->kind == DeclarationKind::Variable) return;
  Declaration* generic = declaration ? type_template(declaration) : nullptr;
  if (at(TokenKind::Less) && (generic || at_template_arguments(name.found)))
    name.template_arguments = parse_template_arguments();
  if (generic && (name.template_arguments || (generic == declaration && !nesting_.allows_bare_template))) {
    name.type = instantiate_type(context_, *generic, name.template_arguments.value_or(TemplateArguments{}), name.loc);
  } else if (declaration && names_type(*declaration)) {
    name.type = declaration->type;
  }
}

Identifier* Parser::parse_operator_name() {
  const SourceLoc start = take();
  if (context_.options.version < 2021) fail(start, "overloaded operators need HLSL 2021");
  const TokenKind op = kind();
  std::string text{spelling(op)};
  cursor_.advance();
  if (op == TokenKind::LeftParen || op == TokenKind::LeftBracket) {
    const TokenKind close = op == TokenKind::LeftParen ? TokenKind::RightParen : TokenKind::RightBracket;
    expect(close);
    text += spelling(close);
  } else if (op == TokenKind::Identifier) {
    fail(start, "a conversion cannot be overloaded");
  } else if (op < TokenKind::Tilde || op >= TokenKind::Equal || op == TokenKind::PlusPlus ||
             op == TokenKind::MinusMinus) {
    fail(start, format("'{}' cannot be overloaded", text));
  }
  return context_.identifiers.intern("operator" + text);
}

bool Parser::at_modifier() const {
  return is_modifier(keyword()) && (!is_free(keyword()) || next_is(TokenKind::Identifier));
}

bool Parser::at_type() {
  if (at(TokenKind::Identifier)) {
    switch (keyword()) {
      case Keyword::None: break;
      case Keyword::Auto:
      case Keyword::Class:
      case Keyword::Decltype:
      case Keyword::Enum:
      case Keyword::Interface:
      case Keyword::Struct:
      case Keyword::Typename:
      case Keyword::Void: return true;
      default: return at_modifier();
    }
    const Binding* found = look_up(context_, nullptr, cursor_.token().identifier);
    if (!found) return false;
    if (!next_is(TokenKind::ColonColon)) {
      if (!type_template(found->declaration)) return names_type(*found->declaration);
      if (!next_is(TokenKind::Less)) return true;
    }
  } else if (!at(TokenKind::ColonColon)) {
    return false;
  }
  const size_t start = cursor_.mark();
  const bool is_type = parse_name().type != nullptr;
  cursor_.rewind(start);
  return is_type;
}

// At a `<` after a function's name: whether it is a template's, or an intrinsic's that is given a type.
bool Parser::at_template_arguments(const Binding* found) {
  if (found) {
    while (found && found->declaration->kind != DeclarationKind::Template) found = found->overload;
    return found != nullptr;
  }
  const size_t start = cursor_.mark();
  cursor_.advance();
  const bool is_type = at_type() && !next_is(TokenKind::LeftParen);
  cursor_.rewind(start);
  return is_type;
}

TemplateArguments Parser::parse_template_arguments() {
  const auto level = descend();
  const Override closes{nesting_.in_template_arguments, true};
  expect(TokenKind::Less);
  SmallVector<TemplateArgument, 4> arguments;
  while (!cursor_.split_greater()) {
    if (!arguments.empty() && !accept(TokenKind::Comma)) fail_expecting("',' or '>'");
    arguments.push_back(parse_template_argument());
  }
  return context_.arena.copy(arguments);
}

TemplateArgument Parser::parse_template_argument() {
  if (at(Keyword::Decltype) || (at_type() && !next_is(TokenKind::LeftParen)))
    return {TemplateArgument::Kind::Type, parse_type()};
  return value_argument(context_, parse_conditional(), "a template's value argument");
}

Parser::Specifiers Parser::parse_specifiers(Attributes attributes, bool allows_auto) {
  Specifiers specifiers{loc(), attributes};
  for (;;) {
    if (at_modifier()) {
      specifiers.modifiers.add(modifier_of(keyword()));
      cursor_.advance();
    } else if (specifiers.type) {
      break;
    } else if (specifiers.modifiers.has(Modifier::Unsigned) && !at_type()) {
      specifiers.type = context_.types.scalar(ScalarKind::Int);
    } else {
      if (cursor_.token().flags.has(TokenFlag::PackRowMajor)) specifiers.packing = Orientation::RowMajor;
      if (cursor_.token().flags.has(TokenFlag::PackColumnMajor)) specifiers.packing = Orientation::ColumnMajor;
      specifiers.type = parse_type_name(specifiers);
    }
  }
  if (specifiers.is_auto && !allows_auto) fail(specifiers.loc, "only a variable with an initialiser can be 'auto'");
  if (at(TokenKind::Star) || at(TokenKind::Amp)) fail(loc(), "HLSL has no pointers or references");
  if (!specifiers.modifiers.empty())
    specifiers.type = modify_type(context_, specifiers.type, specifiers.modifiers, specifiers.loc);
  return specifiers;
}

const Type* Parser::parse_type_name(Specifiers& specifiers) {
  switch (keyword()) {
    case Keyword::Auto:
      note_202x(context_, take(), "'auto'");
      specifiers.is_auto = true;
      return context_.types.error();
    case Keyword::Void: cursor_.advance(); return context_.types.void_type();
    case Keyword::Class:
    case Keyword::Interface:
    case Keyword::Struct: return parse_struct(specifiers);
    case Keyword::Enum: return parse_enum(specifiers);
    case Keyword::Decltype: {
      cursor_.advance();
      const Override opens{nesting_.in_template_arguments, false};
      expect(TokenKind::LeftParen);
      const Type* type = settle(context_, parse_expression())->type;
      expect(TokenKind::RightParen);
      return type;
    }
    case Keyword::Typename: cursor_.advance(); break;
    default: break;
  }
  if (!at_name() && !at(TokenKind::ColonColon)) fail_expecting("a type");
  const Name name = parse_name();
  if (name.dependent_on) return context_.types.error();
  if (!name.type) {
    if (!name.found) return report_undeclared(context_, "type", name.identifier, name.loc)->type;
    return context_.error(name.loc, "'{}' is not a type", name.identifier->text)->type;
  }
  if (const auto* alias = as<AliasDeclaration>(name.found->declaration)) specifiers.modifiers.add(alias->modifiers);
  return name.type;
}

const Type* Parser::parse_dimensions(const Type* element) {
  if (!at(TokenKind::LeftBracket)) return element;
  const auto level = descend();
  const Override opens{nesting_.in_template_arguments, false};
  const SourceLoc start = take();
  const Expression* size = at(TokenKind::RightBracket) ? nullptr : parse_assignment();
  expect(TokenKind::RightBracket);
  return make_array(context_, parse_dimensions(element), size, start);
}

// The type of a variable whose name was just read.
const Type* Parser::parse_declared_type(const Specifiers& specifiers) {
  const Type* type = parse_dimensions(specifiers.type);
  if (specifiers.packing == Orientation::Default) return type;
  const Type* part = type->innermost();
  const bool is_open = part->is(TypeKind::Matrix) && part->orientation == Orientation::Default;
  return is_open ? context_.types.with_orientation(type, specifiers.packing) : type;
}

const Type* Parser::parse_type() { return parse_dimensions(parse_specifiers({}).type); }

}  // namespace sheen::hlsl
