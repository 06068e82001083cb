// Statements.
#include <algorithm>

#include "hlsl/check/access.h"
#include "hlsl/check/attributes.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/operators.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

std::optional<int64_t> require_case(Context& context, Expression* label, const Type* enumeration) {
  return require_integer(context, enumeration ? convert(context, label, enumeration) : label, "a case");
}

Expression* check_selector(Context& context, Expression* selector) {
  selector = settle(context, selector);
  const Type* type = selector->type;
  if (type->is_error()) return selector;
  if (type->kind > TypeKind::Enum || type->components() != 1) {
    return context.error(selector->loc, "a 'switch' needs an integer, not '{}'", describe(type));
  }
  const ScalarKind kind =
      info(type->scalar).is_float() ? ScalarKind::Int : common_scalar(type->scalar, ScalarKind::Int);
  return apply_conversion(context, selector, context.types.scalar(kind));
}

}  // namespace

Statement* Parser::block_of(const StatementList& statements, SourceLoc at) {
  return statements.size() == 1 ? statements[0]
                                : context_.statement<BlockStatement>(at, context_.lasting.copy(statements));
}

// The caller opens the scope, since a function's parameters share it.
Statement* Parser::parse_braces() {
  const SourceLoc start = loc();
  expect(TokenKind::LeftBrace);
  StatementList statements;
  while (!at_closing_brace()) recovering([&] { parse_statement(statements); });
  expect(TokenKind::RightBrace);
  return context_.statement<BlockStatement>(start, context_.lasting.copy(statements));
}

Statement* Parser::parse_substatement() {
  const Block block{context_};
  if (at(TokenKind::LeftBrace)) return parse_braces();
  const SourceLoc start = loc();
  StatementList statements;
  parse_statement(statements);
  return block_of(statements, start);
}

void Parser::parse_statement(StatementList& statements) {
  const auto level = descend();
  const Attributes attributes = parse_attributes();
  if (Statement* statement = parse_keyword_statement(attributes)) {
    statements.push_back(statement);
  } else if (at(TokenKind::LeftBrace)) {
    check_attribute_sites(context_, attributes, {});
    statements.push_back(parse_substatement());
  } else {
    parse_simple_statement(attributes, statements);
  }
}

// A declaration, an expression or nothing, with its semicolon.
void Parser::parse_simple_statement(Attributes attributes, StatementList& statements) {
  if (at_local_declaration()) return parse_declaration(attributes, {Site::Local, &statements});
  if (accept(TokenKind::Semicolon)) return;
  check_attribute_sites(context_, attributes, {});
  const SourceLoc start = loc();
  statements.push_back(context_.statement<ExpressionStatement>(start, parse_discarded()));
  expect(TokenKind::Semicolon);
}

bool Parser::at_local_declaration() {
  if (at(Keyword::Typedef) || at(Keyword::Using) || at(Keyword::StaticAssert)) return true;
  // Two names in a row are a declaration, even if the first is no type.
  if (at_name() && next_is(TokenKind::Identifier)) return true;
  if (!at_type()) return false;
  if (!at_name() && !at(TokenKind::ColonColon)) return !next_is(TokenKind::LeftParen) || at(Keyword::Decltype);
  // `T(` begins a constructor, unless the brackets hold only a new name.
  const size_t start = cursor_.mark();
  parse_name();
  bool declares = !accept(TokenKind::LeftParen);
  if (!declares && at_name() && next_is(TokenKind::RightParen)) {
    const TokenKind after = cursor_.peek(2).kind;
    declares = after == TokenKind::Equal || !look_up(context_, nullptr, cursor_.token().identifier);
  }
  cursor_.rewind(start);
  return declares;
}

Statement* Parser::parse_keyword_statement(Attributes attributes) {
  switch (keyword()) {
    case Keyword::If: return parse_if(attributes);
    case Keyword::For: return parse_for(attributes);
    case Keyword::While: return parse_while(attributes);
    case Keyword::Do: return parse_do(attributes);
    case Keyword::Switch: return parse_switch(attributes);
    case Keyword::Break:
    case Keyword::Continue:
    case Keyword::Discard:
    case Keyword::Return:
      check_attribute_sites(context_, attributes, {});
      return at(Keyword::Return) ? parse_return() : parse_jump();
    case Keyword::Case:
    case Keyword::Default: fail(loc(), "a case label must stand in a 'switch', and not within an 'if' or a loop there");
    default: return nullptr;
  }
}

// An expression that is there for its effect.
Expression* Parser::parse_discarded() {
  const bool is_macros = is_from_macro();
  Expression* expression = settle(context_, parse_expression());
  if (expression->kind != ExpressionKind::Assign && !is_macros) warn_if_unused(context_, expression);
  return expression;
}

Expression* Parser::parse_condition() {
  const bool has_bracket = at(TokenKind::LeftParen);
  Expression* condition = parse_expression();
  if (!has_bracket) warn_if_assigns(context_, condition);
  return condition;
}

// A semicolon on the line of the bracket before it.
bool Parser::at_empty_body() const {
  return at(TokenKind::Semicolon) && !cursor_.token().flags.has_any({TokenFlag::StartsLine, TokenFlag::FromMacro});
}

// An expression, or a variable's declaration, which goes to `setup`.
Expression* Parser::parse_test(StatementList& setup) {
  if (!at_type()) return parse_condition();
  const size_t start = cursor_.mark();
  const Specifiers specifiers = parse_specifiers({}, /*allows_auto=*/true);
  if (!at_name()) {
    cursor_.rewind(start);
    return parse_expression();
  }
  VariableDeclaration* variable = parse_variable(specifiers, parse_declarator_name(), Site::Local);
  if (!variable->initializer) return context_.error(variable->loc, "a variable in a condition needs an initialiser");
  setup.push_back(context_.statement<VariableStatement>(variable->loc, variable));
  return context_.expression<VariableExpression>(variable->loc, variable->type, Category::ReadOnly, variable);
}

Statement* Parser::parse_if(Attributes attributes) {
  check_attribute_sites(context_, attributes, AttributeSite::Selection);
  const SourceLoc start = take();
  const Block block{context_};
  StatementList statements;
  expect(TokenKind::LeftParen);
  Expression* condition = check_condition(context_, parse_test(statements), "if");
  expect(TokenKind::RightParen);
  const std::optional<int64_t> known = evaluate_integer(condition);
  const auto parse_arm = [&](int64_t skipped_by) {
    const Override dead{context_.at.is_dead, context_.at.is_dead || known == skipped_by};
    return parse_substatement();
  };
  if (at_empty_body() && !next_is(Keyword::Else))
    context_.warning(Warning::EmptyBody, loc(), "this ';' is the whole body of the 'if'");
  const bool nests_if = at(Keyword::If);
  Statement* then = parse_arm(0);
  if (const auto* inner = as<IfStatement>(then); nests_if && inner && inner->otherwise && !at(Keyword::Else))
    context_.warning(Warning::DanglingElse, inner->otherwise->loc,
                     "this 'else' belongs to the inner 'if'; braces would show it");
  Statement* otherwise = accept(Keyword::Else) ? parse_arm(1) : nullptr;
  statements.push_back(context_.statement<IfStatement>(start, attributes, condition, then, otherwise));
  if (!attributes.empty()) check_statement_attributes(context_, attributes, *statements.back());
  return block_of(statements, start);
}

void Parser::parse_loop_test(LoopStatement& loop, std::string_view word) {
  StatementList setup;
  loop.condition = check_condition(context_, parse_test(setup), word);
  if (!setup.empty()) loop.setup = setup[0];
}

void Parser::parse_loop_body(LoopStatement& loop) {
  check_attribute_sites(context_, loop.attributes, AttributeSite::Loop);
  check_statement_attributes(context_, loop.attributes, loop);
  if (at_empty_body() && loop.tests_first && next_is(TokenKind::LeftBrace))
    context_.warning(Warning::EmptyBody, loc(), "this ';' is the whole body of the loop");
  const Override breaks{nesting_.can_break, true};
  const Override continues{nesting_.loop_has_continue, &loop.has_continue};
  loop.body = parse_substatement();
}

Statement* Parser::parse_for(Attributes attributes) {
  auto* loop = context_.statement<LoopStatement>(take(), attributes, true);
  std::optional<Block> block;
  if (context_.options.version >= 2021) block.emplace(context_);
  StatementList statements;
  expect(TokenKind::LeftParen);
  {
    const Override leaks{nesting_.declares_loop_counters, !block};
    parse_simple_statement({}, statements);
  }
  if (!at(TokenKind::Semicolon)) parse_loop_test(*loop, "for");
  expect(TokenKind::Semicolon);
  if (!at(TokenKind::RightParen)) loop->step = parse_discarded();
  expect(TokenKind::RightParen);
  parse_loop_body(*loop);
  statements.push_back(loop);
  return block_of(statements, loop->loc);
}

Statement* Parser::parse_while(Attributes attributes) {
  auto* loop = context_.statement<LoopStatement>(take(), attributes, true);
  const Block block{context_};
  expect(TokenKind::LeftParen);
  parse_loop_test(*loop, "while");
  expect(TokenKind::RightParen);
  parse_loop_body(*loop);
  return loop;
}

Statement* Parser::parse_do(Attributes attributes) {
  auto* loop = context_.statement<LoopStatement>(take(), attributes, false);
  parse_loop_body(*loop);
  if (!accept(Keyword::While)) fail_expecting("'while'");
  expect(TokenKind::LeftParen);
  loop->condition = check_condition(context_, parse_condition(), "while");
  expect(TokenKind::RightParen);
  expect(TokenKind::Semicolon);
  return loop;
}

struct Parser::OpenSwitch {
  const Type* selector;
  const Type* enumeration;  // If the selector was one, its labels must be too.
  SmallVector<SwitchSection, 8> sections;
  SmallVector<int64_t> values;  // These three are the last section's.
  bool is_default = false;
  StatementList statements;
  std::vector<int64_t> seen;  // Sorted.
  bool has_default = false;
  const VariableDeclaration* initialized = nullptr;  // One in scope, which a later label would jump over.

  void end_section(Arena& arena) {
    sections.push_back({arena.copy(values), std::exchange(is_default, false), arena.copy(statements)});
    values.clear();
    statements.clear();
  }
};

Statement* Parser::parse_switch(Attributes attributes) {
  check_attribute_sites(context_, attributes, AttributeSite::Selection);
  const SourceLoc start = take();
  const Block block{context_};
  const Override breaks{nesting_.can_break, true};
  StatementList statements;
  expect(TokenKind::LeftParen);
  Expression* selector = parse_test(statements);
  const Type* enumeration = selector->type->is(TypeKind::Enum) ? selector->type : nullptr;
  selector = check_selector(context_, selector);
  expect(TokenKind::RightParen);

  OpenSwitch open{selector->type, enumeration};
  if (accept(TokenKind::LeftBrace)) {
    while (!at_closing_brace()) recovering([&] { parse_switch_item(open); });
    expect(TokenKind::RightBrace);
  } else {
    parse_switch_item(open);
  }
  if (!open.statements.empty() || !open.values.empty() || open.is_default) open.end_section(context_.lasting);
  auto* choice = context_.statement<SwitchStatement>(start, attributes, selector, context_.lasting.copy(open.sections));
  check_statement_attributes(context_, attributes, *choice);
  warn_of_missed_cases(context_, *choice);
  statements.push_back(choice);
  return block_of(statements, start);
}

// Whether a block begins here that has labels of the switch around it.
bool Parser::at_block_with_labels() {
  if (!at(TokenKind::LeftBrace)) return false;
  const size_t start = cursor_.mark();
  int depth = 0;
  do {
    if (accept(Keyword::Switch) && at(TokenKind::LeftParen)) {
      skip_brackets();
      skip_construct();
    } else {
      depth += (at(TokenKind::LeftBrace) ? 1 : 0) - (at(TokenKind::RightBrace) ? 1 : 0);
      cursor_.advance();
    }
  } while (depth > 0 && !at(TokenKind::End) && !at(Keyword::Case) && !at(Keyword::Default));
  const bool has_labels = depth > 0 && (at(Keyword::Case) || at(Keyword::Default));
  cursor_.rewind(start);
  return has_labels;
}

// A statement with its labels. A block that has labels adds its statements to the switch's own.
void Parser::parse_switch_item(OpenSwitch& open) {
  const auto level = descend();
  while (at(Keyword::Case) || at(Keyword::Default)) parse_label(open);
  if (at_block_with_labels()) {
    const Block block{context_};
    const Override outer{open.initialized, open.initialized};
    cursor_.advance();
    while (!at_closing_brace()) recovering([&] { parse_switch_item(open); });
    return expect(TokenKind::RightBrace);
  }
  if (at(TokenKind::RightBrace)) return context_.report(cursor_.previous_loc(), "a label needs a statement after it");
  const uint32_t first = open.statements.size();
  parse_statement(open.statements);
  for (uint32_t i = first; i < open.statements.size(); ++i) {
    const auto* declared = as<VariableStatement>(open.statements[i]);
    if (declared && declared->variable->initializer && declared->variable->storage == Storage::Local)
      open.initialized = declared->variable;
  }
}

void Parser::parse_label(OpenSwitch& open) {
  if (!open.statements.empty()) open.end_section(context_.lasting);
  const bool is_default = at(Keyword::Default);
  const SourceLoc label = take();
  if (const VariableDeclaration* skipped = std::exchange(open.initialized, nullptr))
    context_.error(label, "this label jumps over the initialiser of '{}'; put braces around that", skipped->text());
  if (is_default) {
    if (std::exchange(open.has_default, true)) context_.error(label, "this 'switch' already has a 'default'");
    open.is_default = true;
  } else if (const std::optional<int64_t> written = require_case(context_, parse_conditional(), open.enumeration)) {
    const int64_t value = open.selector->is_error()
                              ? *written
                              : convert_number({*written}, ScalarKind::Int64, open.selector->scalar).integer;
    const auto place = std::ranges::lower_bound(open.seen, value);
    if (place != open.seen.end() && *place == value)
      context_.error(label, "this 'switch' already has a case {}", value);
    open.seen.insert(place, value);
    open.values.push_back(value);
  }
  expect(TokenKind::Colon);
}

Statement* Parser::parse_jump() {
  const Keyword word = keyword();
  Statement jump{StatementKind::Discard, take()};
  if (word == Keyword::Break) {
    jump.kind = StatementKind::Break;
    if (!nesting_.can_break) context_.error(jump.loc, "'break' is outside any loop or 'switch'");
  } else if (word == Keyword::Continue) {
    jump.kind = StatementKind::Continue;
    if (nesting_.loop_has_continue) {
      *nesting_.loop_has_continue = true;
    } else {
      context_.error(jump.loc, "'continue' is outside any loop");
    }
  }
  expect(TokenKind::Semicolon);
  return context_.lasting.make<Statement>(jump);
}

Statement* Parser::parse_return() {
  const SourceLoc start = take();
  const FunctionDeclaration& function = *context_.at.function;
  Expression* value = at(TokenKind::Semicolon) ? nullptr : parse_expression();
  if (value) {
    const bool is_extra = function.type->is(TypeKind::Void) && !converts(context_, value->type, function.type);
    if (!function.type->is(TypeKind::Void)) warn_if_comma(context_, value);
    value = is_extra ? context_.error(start, "'{}' returns nothing", function.text())
                     : convert(context_, value, function.type);
  } else if (!function.type->is(TypeKind::Void) && !function.type->is_error()) {
    context_.error(start, "'{}' must return a '{}'", function.text(), describe(function.type));
  }
  expect(TokenKind::Semicolon);
  return context_.statement<ReturnStatement>(start, value);
}

}  // namespace sheen::hlsl
