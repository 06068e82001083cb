// Expressions, by precedence climbing.
#include <array>
#include <limits>

#include "base/limits.h"
#include "hlsl/check/access.h"
#include "hlsl/check/calls.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/initializers.h"
#include "hlsl/check/operators.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/parse/literals.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

constexpr uint8_t kAssigns = 1;
constexpr uint8_t kLoosestBinary = 2;

struct Infix {
  BinaryOperator op = BinaryOperator::None;
  uint8_t precedence = 0;  // Zero for a token that is no operator.
};

constexpr auto kInfixes = [] {
  using enum BinaryOperator;
  struct Row {
    BinaryOperator op;
    uint8_t precedence;
    TokenKind token;
    TokenKind assigning = TokenKind::End;
  };
  constexpr Row kRows[] = {
      {None, kAssigns, TokenKind::Equal},
      {Or, kLoosestBinary, TokenKind::PipePipe},
      {And, 3, TokenKind::AmpAmp},
      {BitOr, 4, TokenKind::Pipe, TokenKind::PipeEqual},
      {BitXor, 5, TokenKind::Caret, TokenKind::CaretEqual},
      {BitAnd, 6, TokenKind::Amp, TokenKind::AmpEqual},
      {Equal, 7, TokenKind::EqualEqual},
      {NotEqual, 7, TokenKind::ExclaimEqual},
      {Less, 8, TokenKind::Less},
      {Greater, 8, TokenKind::Greater},
      {LessEqual, 8, TokenKind::LessEqual},
      {GreaterEqual, 8, TokenKind::GreaterEqual},
      {ShiftLeft, 9, TokenKind::LessLess, TokenKind::LessLessEqual},
      {ShiftRight, 9, TokenKind::GreaterGreater, TokenKind::GreaterGreaterEqual},
      {Add, 10, TokenKind::Plus, TokenKind::PlusEqual},
      {Subtract, 10, TokenKind::Minus, TokenKind::MinusEqual},
      {Multiply, 11, TokenKind::Star, TokenKind::StarEqual},
      {Divide, 11, TokenKind::Slash, TokenKind::SlashEqual},
      {Remainder, 11, TokenKind::Percent, TokenKind::PercentEqual},
  };
  std::array<Infix, std::size(kTokenSpellings)> table;
  for (const Row& row : kRows) {
    table[static_cast<size_t>(row.token)] = {row.op, row.precedence};
    if (row.assigning != TokenKind::End) table[static_cast<size_t>(row.assigning)] = {row.op, kAssigns};
  }
  return table;
}();

Infix infix_of(TokenKind kind) { return kInfixes[static_cast<size_t>(kind)]; }

}  // namespace

// A chain such as `a + b + c` nests to the left, where the parser's own depth does not count it.
void Parser::count_link(SourceLoc at) {
  if (++chained_ > limits::kExpressionDepth)
    context_.diagnostics.fatal(at, "an expression chains more than {} operators", limits::kExpressionDepth);
}

Expression* Parser::parse_expression() {
  const uint32_t beside = std::exchange(chained_, 0);
  Expression* left = parse_assignment();
  while (at(TokenKind::Comma)) {
    const SourceLoc comma = take();
    Expression* right = parse_assignment();
    count_link(comma);
    left = check_binary(context_, BinaryOperator::Comma, left, right, comma);
  }
  chained_ = std::max(chained_, beside);
  return left;
}

Expression* Parser::parse_assignment() {
  Expression* target = parse_conditional();
  const Infix infix = infix_of(kind());
  if (infix.precedence != kAssigns) return target;
  const auto level = descend();
  const SourceLoc op = take();
  return check_assign(context_, infix.op, target, parse_assignment(), op);
}

Expression* Parser::parse_conditional() {
  Expression* condition = parse_binary(kLoosestBinary);
  if (!at(TokenKind::Question)) return condition;
  const auto level = descend();
  const SourceLoc question = take();
  const bool was_dead = context_.at.is_dead;
  const std::optional<int64_t> known = evaluate_integer(condition);
  const Override dead{context_.at.is_dead, was_dead || known == 0};
  Expression* then = parse_expression();
  expect(TokenKind::Colon);
  context_.at.is_dead = was_dead || known.value_or(0) != 0;
  return check_conditional(context_, condition, then, parse_assignment(), question);
}

Expression* Parser::parse_binary(uint32_t least_precedence) {
  const uint32_t beside = std::exchange(chained_, 0);
  Expression* left = parse_unary();
  BinaryOperator top = BinaryOperator::None;
  for (;;) {
    const Infix infix = infix_of(kind());
    if (infix.precedence < least_precedence) break;
    if (nesting_.in_template_arguments && (at(TokenKind::Greater) || at(TokenKind::GreaterGreater))) break;
    const bool is_macros = is_from_macro();
    const SourceLoc op = take();
    Expression* right = parse_binary(infix.precedence + 1U);
    count_link(op);
    const OperatorNest nest{infix.op, std::exchange(top, infix.op), top_operator_, is_macros, op};
    if (may_mislead(nest)) warn_of_precedence(context_, nest, left, right);
    left = check_binary(context_, infix.op, left, right, op);
  }
  chained_ = std::max(chained_, beside);
  top_operator_ = top;
  return left;
}

Expression* Parser::parse_unary() {
  const auto level = descend();
  const auto prefix = [this](UnaryOperator op) {
    const SourceLoc start = take();
    return check_unary(context_, op, parse_unary(), start);
  };
  switch (kind()) {
    case TokenKind::Plus: return prefix(UnaryOperator::Plus);
    case TokenKind::Minus: return prefix(UnaryOperator::Negate);
    case TokenKind::Tilde: return prefix(UnaryOperator::Complement);
    case TokenKind::Exclaim: return prefix(UnaryOperator::Not);
    case TokenKind::PlusPlus:
    case TokenKind::MinusMinus: {
      const bool is_increment = at(TokenKind::PlusPlus);
      const SourceLoc start = take();
      return check_step(context_, is_increment, false, parse_unary(), start);
    }
    case TokenKind::LeftParen: return parse_parenthesized();
    case TokenKind::Identifier:
      // Half of all operands are a variable's bare name.
      if (const VariableDeclaration* variable = bare_variable())
        return parse_postfix(check_name(context_, *variable, take()));
      [[fallthrough]];
    default: return parse_postfix(parse_primary());
  }
}

// A cast, or an expression in brackets.
Expression* Parser::parse_parenthesized() {
  const SourceLoc start = take();
  if (at_type()) {
    const size_t inside = cursor_.mark();
    const Type* type = parse_type();
    if (accept(TokenKind::RightParen)) return cast_to(context_, parse_unary(), type, start);
    cursor_.rewind(inside);
  }
  Expression* inner = nullptr;
  {
    const Override opens{nesting_.in_template_arguments, false};
    inner = parse_expression();
  }
  expect(TokenKind::RightParen);
  return parse_postfix(inner);
}

Expression* Parser::parse_sizeof() {
  const SourceLoc start = take();
  const size_t operand = cursor_.mark();
  const Type* type = accept(TokenKind::LeftParen) && at_type() ? parse_type() : nullptr;
  if (!type || !accept(TokenKind::RightParen)) {
    cursor_.rewind(operand);
    type = parse_unary()->type;
  }
  if (type->is_error()) return context_.invalid(start);
  complete_instance(context_, type, start);
  if (!is_complete(type) || has_objects(type) || type->is_literal() || type->is(TypeKind::String)) {
    return context_.error(start, "'{}' has no size", describe(type));
  }
  // As in DXC, minimum precision counts 16 bits in a scalar, but 32 in a vector, a matrix or a struct.
  const Type* part = type->innermost();
  const uint64_t size = size_of(type) / (part->is(TypeKind::Scalar) && info(part->scalar).is_minimum() ? 2 : 1);
  return context_.value<ConstantExpression>(start, context_.types.scalar(ScalarKind::Uint),
                                            Number{static_cast<int64_t>(size)});
}

Expression* Parser::parse_postfix(Expression* operand) {
  for (;; count_link(loc())) {
    switch (kind()) {
      case TokenKind::Dot:
        cursor_.advance();
        operand = parse_member(operand);
        break;
      case TokenKind::LeftBracket: {
        const Override opens{nesting_.in_template_arguments, false};
        const SourceLoc start = take();
        operand = check_index(context_, operand, parse_expression(), start);
        expect(TokenKind::RightBracket);
        break;
      }
      case TokenKind::LeftParen: {
        const SourceLoc start = loc();
        const Expressions arguments = parse_arguments();
        if (!operand->type->is_error()) operand = call_operator(context_, "()", operand, arguments, start);
        break;
      }
      case TokenKind::PlusPlus:
      case TokenKind::MinusMinus: {
        const bool is_increment = at(TokenKind::PlusPlus);
        operand = check_step(context_, is_increment, true, operand, take());
        break;
      }
      default: return operand;
    }
  }
}

// After the dot: a field, a swizzle or a method call.
Expression* Parser::parse_member(Expression* object) {
  const bool is_marked_template = accept(Keyword::Template);
  Callee callee{nullptr, loc()};
  if (next_is(TokenKind::ColonColon) && object->type->is(TypeKind::Struct)) {
    const Name name = parse_name();
    if (name.dependent_on) throw SyntaxError{};
    callee = {name.identifier, name.loc, name.qualifier, name.found, nullptr, name.template_arguments};
  } else {
    callee.name = at(Keyword::Operator) ? parse_operator_name() : expect_name("a member's name");
  }
  const bool may_call = at(TokenKind::LeftParen) || (at(TokenKind::Less) && !object->type->is_numeric());
  if (!may_call) return check_member(context_, object, callee.qualifier, callee.name, callee.loc);

  callee.receiver = open_contents(context_, object);
  const Type* type = callee.receiver->type;
  if (type->is(TypeKind::Struct) && !callee.qualifier)
    callee.overloads = context_.names.find_member(type->structure().members, callee.name);
  if (at(TokenKind::Less) && (is_marked_template || at_template_arguments(callee.overloads)))
    callee.template_arguments = parse_template_arguments(callee.overloads ? callee.overloads->declaration : nullptr);
  const bool is_field = callee.overloads && callee.overloads->declaration->kind == DeclarationKind::Variable;
  if (is_field || !at(TokenKind::LeftParen))
    return check_member(context_, object, callee.qualifier, callee.name, callee.loc);
  return check_call(context_, callee, parse_arguments());
}

Expression* Parser::parse_primary() {
  const SourceLoc start = loc();
  switch (kind()) {
    case TokenKind::Number: return parse_number();
    case TokenKind::Character: {
      Expression* value = read_character(context_, cursor_.token());
      cursor_.advance();
      return value;
    }
    case TokenKind::String: {
      std::string text;
      for (; at(TokenKind::String); cursor_.advance()) text += read_string(cursor_.token());
      return context_.value<StringExpression>(start, context_.types.string(), context_.lasting.copy_text(text));
    }
    case TokenKind::ColonColon: return parse_named();
    default: break;
  }
  if (at_name() || at(Keyword::Operator)) return parse_named();
  if (at(Keyword::True) || at(Keyword::False)) {
    const Number truth{at(Keyword::True) ? 1 : 0};
    return context_.value<ConstantExpression>(take(), context_.types.scalar(ScalarKind::Bool), truth);
  }
  if (at(Keyword::This)) return check_this(context_, take());
  if (at(Keyword::Sizeof)) return parse_sizeof();
  if (!at_type()) fail_expecting("an expression");
  const Type* type = parse_specifiers({}).type;
  return check_constructor(context_, type, parse_arguments(), start);
}

Expression* Parser::parse_number() {
  Expression* value = read_number(context_, cursor_.token());
  if (auto* constant = as<ConstantExpression>(value)) constant->is_as_written = true;
  cursor_.advance();
  return value;
}

// A variable, a constant, a call or a constructor.
Expression* Parser::parse_named() {
  const Name name = parse_name();
  if (name.dependent_on) return context_.invalid(name.loc);
  if (name.type) {
    if (!at(TokenKind::LeftParen))
      fail(name.loc, format("'{}' is a type, where a value is needed", name.identifier->text));
    return check_constructor(context_, name.type, parse_arguments(), name.loc);
  }
  Declaration* declaration = name.found ? name.found->declaration : nullptr;
  if (auto* generic = as<TemplateDeclaration>(declaration); generic && generic->makes == TemplateKind::Variable) {
    const Declaration* instance =
        instantiate_variable(context_, *generic, name.template_arguments.value_or(TemplateArguments{}), name.loc);
    return instance ? check_name(context_, *instance, name.loc) : context_.invalid(name.loc);
  }
  const bool is_variable = declaration && declaration->kind == DeclarationKind::Variable;
  if (at(TokenKind::LeftParen) && !is_variable) {
    const Callee callee{name.identifier, name.loc, name.qualifier, name.found, nullptr, name.template_arguments};
    return check_call(context_, callee, parse_arguments());
  }
  if (!declaration) return report_undeclared(context_, "name", name.identifier, name.loc);
  return check_name(context_, *declaration, name.loc);
}

Expressions Parser::parse_arguments() {
  const Override opens{nesting_.in_template_arguments, false};
  expect(TokenKind::LeftParen);
  ExpressionList arguments;
  for (bool more = !at(TokenKind::RightParen); more; more = accept(TokenKind::Comma))
    arguments.push_back(parse_assignment());
  expect(TokenKind::RightParen);
  return context_.lasting.copy(arguments);
}

Expression* Parser::parse_initializer(const Type* type) {
  if (!at(TokenKind::LeftBrace)) return parse_assignment();
  const SourceLoc start = loc();
  ExpressionList items;
  parse_list_items(items);
  return check_list(context_, type, context_.lasting.copy(items), start);
}

// Inner braces mean nothing in HLSL.
void Parser::parse_list_items(ExpressionList& items) {
  const auto level = descend();
  expect(TokenKind::LeftBrace);
  while (!at(TokenKind::RightBrace)) {
    if (at(TokenKind::LeftBrace)) {
      parse_list_items(items);
    } else {
      items.push_back(parse_assignment());
    }
    if (!accept(TokenKind::Comma)) break;
  }
  expect(TokenKind::RightBrace);
}

}  // namespace sheen::hlsl
