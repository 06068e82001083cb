// Names, types and template arguments.
#include "hlsl/builtins/objects.h"
#include "hlsl/check/access.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/constants.h"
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
  const bool makes_types = generic ? generic->makes == TemplateKind::Struct || generic->makes == TemplateKind::Alias ||
                                         generic->makes == TemplateKind::Parameter
                                   : declaration->kind == DeclarationKind::BuiltinTemplate;
  return makes_types ? declaration : nullptr;
}

void imply(Modifiers& all, Modifiers& implied, Modifiers added) {
  implied = added;
  implied.remove(all);
  all.add(added);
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
    if (name.type) complete_instance(context_, name.type, name.loc);
    if (context_.at.is_trial && name.type && name.type->is(TypeKind::Struct) && name.type->structure().generic)
      name.type = context_.types.error();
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

// The variable that the identifier here names, unless what follows is part of the name.
const VariableDeclaration* Parser::bare_variable() {
  if (keyword() != Keyword::None || next_is(TokenKind::ColonColon)) return nullptr;
  const Binding* found = look_up(context_, nullptr, cursor_.token().identifier);
  return found ? as<VariableDeclaration>(found->declaration) : nullptr;
}

// The namespaces and plain structs before a name that is being declared; none if there are none.
Scope* Parser::parse_qualifier() {
  Scope* qualifier = accept(TokenKind::ColonColon) ? context_.names.global() : nullptr;
  while (at_name() && next_is(TokenKind::ColonColon)) {
    const Binding* found = look_up(context_, qualifier, cursor_.token().identifier);
    qualifier = found ? members_of(found->declaration) : nullptr;
    if (!qualifier) fail_expecting("a namespace or a struct");
    cursor_.advance();
    cursor_.advance();
  }
  return qualifier;
}

// Looks up the identifier that was just read, and takes its template arguments.
void Parser::resolve(Name& name) {
  name.found = look_up(context_, name.qualifier, name.identifier);
  Declaration* declaration = name.found ? name.found->declaration : nullptr;
  if (declaration && declaration->kind == DeclarationKind::Variable) return;
  Declaration* generic = declaration ? type_template(declaration) : nullptr;
  const auto* alias = as<AliasDeclaration>(declaration);
  if (declaration && (name.found->scope->kind == ScopeKind::TemplateArguments || (alias && alias->is_dependent)))
    ++context_.at.dependent_names;
  // A function may yet be found through its arguments.
  if (!declaration && context_.at.is_trial && !name.qualifier && !at(TokenKind::LeftParen) && !at(TokenKind::Less) &&
      explain_missing_builtin(context_, name.identifier).empty()) {
    report_in_trial(name.loc, format("the name '{}' has not been declared", name.identifier->text));
  }
  if (at(TokenKind::Less) && (generic || at_template_arguments(name.found))) {
    name.arguments_mark = cursor_.mark();
    name.template_arguments = parse_template_arguments(generic ? generic : declaration);
  }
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
  } else if ((op < TokenKind::Tilde && op != TokenKind::Comma) || op >= TokenKind::Equal || op == TokenKind::PlusPlus ||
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
      case Keyword::Typedef:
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

TemplateArguments Parser::parse_template_arguments(const Declaration* generic) {
  const auto level = descend();
  const auto* user = as<TemplateDeclaration>(generic);
  const Override closes{nesting_.in_template_arguments, true};
  const Override names_type{nesting_.allows_bare_template, false};
  const Override literals{nesting_.keeps_literal_type, user && user->makes == TemplateKind::Struct};
  expect(TokenKind::Less);
  SmallVector<TemplateArgument, 4> arguments;
  for (;;) {
    if (at(TokenKind::GreaterGreater) && context_.options.version <= 2021)
      context_.error(loc(), "write '> >' here: '>>' closes two lists only from HLSL 202x");
    if (cursor_.split_greater()) return context_.arena.copy(arguments);
    if (!arguments.empty() && !accept(TokenKind::Comma)) fail_expecting("',' or '>'");
    const bool is_known = user && arguments.size() < user->parameters.size();
    arguments.push_back(
        parse_template_argument(is_known ? user->parameters[arguments.size()].takes : TemplateArgument::Kind::Unknown));
  }
}

TemplateArgument Parser::parse_template_argument(TemplateArgument::Kind wanted) {
  if (wanted == TemplateArgument::Kind::Template) {
    const Override names_template{nesting_.allows_bare_template, true};
    const Name name = parse_name();
    if (name.dependent_on) return {};
    Declaration* generic = name.found && !name.template_arguments ? type_template(name.found->declaration) : nullptr;
    if (!generic) fail(name.loc, format("'{}' is not a template of types", name.identifier->text));
    return template_argument(context_, *generic);
  }
  const size_t start = cursor_.mark();
  if (at_type()) {
    const Specifiers specifiers = parse_specifiers({});
    if (!at(TokenKind::LeftParen))
      return {TemplateArgument::Kind::Type, parse_dimensions(specifiers.type), 0,
              specifiers.modifiers.has(Modifier::Const), specifiers.modifiers.has(Modifier::Volatile)};
    cursor_.rewind(start);
  }
  const Override settles{nesting_.keeps_literal_type, false};
  const Expression* value = parse_conditional();
  if (reads_vectors(value)) value = context_.error(value->loc, "a template's value argument cannot come from a vector");
  return value_argument(context_, value, "a template's value argument");
}

Parser::Specifiers Parser::parse_specifiers(Attributes attributes, bool allows_auto) {
  Specifiers specifiers{loc(), attributes};
  for (Modifiers written;;) {
    if (accept(Keyword::Typedef)) {
      specifiers.is_typedef = true;
    } else if (at_modifier()) {
      if (written.has(modifier_of(keyword()))) report_repeated(context_, modifier_of(keyword()), loc());
      written.add(modifier_of(keyword()));
      specifiers.modifiers.add(modifier_of(keyword()));
      cursor_.advance();
    } else if (specifiers.type) {
      break;
    } else if (specifiers.modifiers.has(Modifier::Unsigned) && !at_type()) {
      specifiers.type = context_.types.scalar(ScalarKind::Int);
    } else {
      const uint32_t dependent_names = context_.at.dependent_names;
      specifiers.type = parse_type_name(specifiers);
      if (cursor_.previous().flags.has(TokenFlag::PackRowMajor)) specifiers.packing = Orientation::RowMajor;
      if (cursor_.previous().flags.has(TokenFlag::PackColumnMajor)) specifiers.packing = Orientation::ColumnMajor;
      specifiers.is_dependent = context_.at.dependent_names != dependent_names;
      if (specifiers.is_dependent) specifiers.packing = Orientation::Default;
    }
  }
  if (specifiers.is_auto && !allows_auto) fail(specifiers.loc, "only a variable with an initialiser can be 'auto'");
  if (specifiers.is_effect_object && !allows_auto)
    fail(specifiers.loc, "an effect object can only be a variable, and is ignored there");
  if (at(TokenKind::Star) || at(TokenKind::Amp)) fail(loc(), "HLSL has no pointers or references");
  if (!specifiers.modifiers.empty())
    specifiers.type = modify_type(context_, specifiers.type, specifiers.modifiers, specifiers.loc);
  return specifiers;
}

const Type* Parser::parse_decltype(Specifiers& specifiers) {
  cursor_.advance();
  const bool keeps_literal_type = nesting_.keeps_literal_type;
  const Override settles{nesting_.keeps_literal_type, false};
  const Override opens{nesting_.in_template_arguments, false};
  expect(TokenKind::LeftParen);
  Expression* operand = parse_expression();
  expect(TokenKind::RightParen);
  if (keeps_literal_type && operand->type->is_literal()) return operand->type;
  if (operand->kind == ExpressionKind::Variable && operand->category == Category::ReadOnly)
    imply(specifiers.modifiers, specifiers.implied, Modifier::Const);
  return settle(context_, operand)->type;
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
    case Keyword::Decltype: return parse_decltype(specifiers);
    case Keyword::Typename: cursor_.advance(); break;
    default: break;
  }
  if (!at_name() && !at(TokenKind::ColonColon)) fail_expecting("a type");
  const Name name = parse_name();
  if (name.dependent_on) return context_.types.error();
  if (!name.type) {
    specifiers.is_effect_object = !name.found && is_effect_object(name.identifier);
    if (specifiers.is_effect_object) return context_.types.error();
    if (!name.found) return report_undeclared(context_, "type", name.identifier, name.loc)->type;
    return context_.error(name.loc, "'{}' is not a type", name.identifier->text)->type;
  }
  if (const auto* alias = as<AliasDeclaration>(name.found->declaration)) {
    imply(specifiers.modifiers, specifiers.implied, alias->modifiers);
    if (!alias->attributes.empty()) {
      SmallVector<Attribute, 4> attributes{specifiers.attributes};
      attributes.append(alias->attributes);
      specifiers.attributes = context_.arena.copy(attributes);
    }
  }
  if (name.identifier->text.starts_with("min1") && !specifiers.modifiers.has(Modifier::Unsigned))
    specifiers.narrow_name = name.identifier;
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

// The type of a variable or an alias, which keeps the `pack_matrix` that was in force here.
const Type* Parser::parse_declared_type(const Specifiers& specifiers) {
  const Type* type = parse_dimensions(specifiers.type);
  if (specifiers.packing == Orientation::Default) return type;
  const Type* part = type->innermost();
  const bool is_open = part->is(TypeKind::Matrix) && part->orientation == Orientation::Default;
  return is_open ? context_.types.with_orientation(type, specifiers.packing) : type;
}

const Type* Parser::parse_type() { return parse_dimensions(parse_specifiers({}).type); }

}  // namespace sheen::hlsl
