#include "hlsl/preprocess/condition.h"

#include <charconv>

#include "base/limits.h"

namespace sheen::hlsl {
namespace {

struct Value {
  uint64_t bits = 0;
  bool is_unsigned = false;

  int64_t as_signed() const { return static_cast<int64_t>(bits); }
};

Value truth(bool holds) { return {holds ? 1U : 0U}; }

// Zero for a token that is no binary operator.
int precedence(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case Star:
    case Slash:
    case Percent: return 12;
    case Plus:
    case Minus: return 11;
    case LessLess:
    case GreaterGreater: return 10;
    case Less:
    case Greater:
    case LessEqual:
    case GreaterEqual: return 9;
    case EqualEqual:
    case ExclaimEqual: return 8;
    case Amp: return 7;
    case Caret: return 6;
    case Pipe: return 5;
    case AmpAmp: return 4;
    case PipePipe: return 3;
    case Question: return 2;
    case Comma: return 1;
    default: return 0;
  }
}

Value shift(Value value, uint64_t count, bool to_left) {
  constexpr uint64_t kLargestCount = 63;
  if (to_left) return {count > kLargestCount ? 0 : value.bits << count, value.is_unsigned};
  if (count > kLargestCount) count = kLargestCount;
  return {value.is_unsigned ? value.bits >> count : static_cast<uint64_t>(value.as_signed() >> count),
          value.is_unsigned};
}

uint64_t quotient(Value left, Value right, bool is_unsigned) {
  if (right.bits == 0) return 0;
  if (is_unsigned) return left.bits / right.bits;
  return right.as_signed() == -1 ? 0 - left.bits : static_cast<uint64_t>(left.as_signed() / right.as_signed());
}

Value apply(TokenKind op, Value left, Value right) {
  using enum TokenKind;
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  const auto less = [&](Value a, Value b) { return is_unsigned ? a.bits < b.bits : a.as_signed() < b.as_signed(); };
  switch (op) {
    case Star: return {left.bits * right.bits, is_unsigned};
    case Slash: return {quotient(left, right, is_unsigned), is_unsigned};
    case Percent: return {left.bits - quotient(left, right, is_unsigned) * right.bits, is_unsigned};
    case Plus: return {left.bits + right.bits, is_unsigned};
    case Minus: return {left.bits - right.bits, is_unsigned};
    case LessLess:
    case GreaterGreater: return shift(left, right.bits, op == LessLess);
    case Less: return truth(less(left, right));
    case Greater: return truth(less(right, left));
    case LessEqual: return truth(!less(right, left));
    case GreaterEqual: return truth(!less(left, right));
    case EqualEqual: return truth(left.bits == right.bits);
    case ExclaimEqual: return truth(left.bits != right.bits);
    case Amp: return {left.bits & right.bits, is_unsigned};
    case Caret: return {left.bits ^ right.bits, is_unsigned};
    case Pipe: return {left.bits | right.bits, is_unsigned};
    case AmpAmp: return truth(left.bits && right.bits);
    case PipePipe: return truth(left.bits || right.bits);
    default: return right;
  }
}

// `is_live` is false in an operand whose value cannot matter, where dividing by zero is no error.
class Evaluator {
 public:
  explicit Evaluator(const ConditionContext& context) : context_(context) { advance(); }

  bool evaluate() {
    const Value value = binary(1, true);
    if (token_.kind != TokenKind::End) fail(token_.loc, format("expected an operator before '{}'", token_.text()));
    return !has_failed_ && value.bits != 0;
  }

 private:
  void advance() {
    if (!has_failed_) token_ = context_.expander.next();
  }
  // Only the first error is reported: every token after it is End.
  Value fail(SourceLoc loc, std::string_view message) {
    if (!std::exchange(has_failed_, true)) context_.diagnostics.error(loc, "{}", message);
    token_ = {};
    return {};
  }
  void expect(TokenKind kind) {
    if (token_.kind != kind) fail(token_.loc, format("expected '{}' in the condition", spelling(kind)));
    advance();
  }

  Value binary(int least_precedence, bool is_live) {
    Value left = unary(is_live);
    while (precedence(token_.kind) >= least_precedence) {
      const Token op = token_;
      advance();
      if (op.kind == TokenKind::Question) {
        left = choice(left.bits != 0, is_live);
        continue;
      }
      const bool is_decided = op.kind == (left.bits ? TokenKind::PipePipe : TokenKind::AmpAmp);
      const Value right = binary(precedence(op.kind) + 1, is_live && !is_decided);
      const bool divides = op.kind == TokenKind::Slash || op.kind == TokenKind::Percent;
      if (divides && is_live && right.bits == 0) return fail(op.loc, "division by zero in the condition");
      left = apply(op.kind, left, right);
    }
    return left;
  }

  Value choice(bool takes_first, bool is_live) {
    ++depth_;
    const Value first = binary(1, is_live && takes_first);
    expect(TokenKind::Colon);
    const Value second = binary(precedence(TokenKind::Question), is_live && !takes_first);
    --depth_;
    return {takes_first ? first.bits : second.bits, first.is_unsigned || second.is_unsigned};
  }

  Value unary(bool is_live) {
    if (depth_ > limits::kConditionDepth) return fail(token_.loc, "the condition is nested too deeply");
    const Token first = token_;
    if (first.kind == TokenKind::Identifier) return name();
    advance();
    ++depth_;
    const Value value = after(first, is_live);
    --depth_;
    return value;
  }

  // The operand that begins with `first`, which has been passed.
  Value after(const Token& first, bool is_live) {
    switch (first.kind) {
      case TokenKind::Number: return number(first);
      case TokenKind::Character: return character(first);
      case TokenKind::Plus: return unary(is_live);
      case TokenKind::Minus: return apply(TokenKind::Minus, {}, unary(is_live));
      case TokenKind::Tilde: return apply(TokenKind::Caret, {UINT64_MAX}, unary(is_live));
      case TokenKind::Exclaim: return truth(unary(is_live).bits == 0);
      case TokenKind::LeftParen: {
        const Value value = binary(1, is_live);
        expect(TokenKind::RightParen);
        return value;
      }
      default: return fail(first.loc, "expected a value in the condition");
    }
  }

  Value name() {
    const Token word = token_;
    if (word.text() == "defined") return defined();
    advance();
    const Macro* macro = word.identifier->macro;
    if (macro && macro->kind == MacroKind::HasInclude) return has_include(word.loc);
    if (token_.kind == TokenKind::LeftParen) {
      return fail(word.loc, format("'{}' is not a macro that takes arguments", word.text()));
    }
    return truth(word.text() == "true");
  }

  Value defined() {
    Token operand = context_.expander.next_unexpanded();
    const bool has_parentheses = operand.kind == TokenKind::LeftParen;
    if (has_parentheses) operand = context_.expander.next_unexpanded();
    if (operand.kind != TokenKind::Identifier) return fail(operand.loc, "expected a macro's name after 'defined'");
    advance();
    if (has_parentheses) expect(TokenKind::RightParen);
    return truth(operand.identifier->macro != nullptr);
  }

  Value has_include(SourceLoc loc) {
    const std::optional<IncludeName> name = include_name(parenthesized());
    if (!name) return fail(loc, "expected \"FILE\" or <FILE> in '__has_include'");
    return truth(context_.files.find_include(*name, context_.includers) != nullptr);
  }

  TokenList parenthesized() {
    TokenList tokens;
    expect(TokenKind::LeftParen);
    for (; token_.kind != TokenKind::RightParen && token_.kind != TokenKind::End; advance()) tokens.push_back(token_);
    expect(TokenKind::RightParen);
    return tokens;
  }

  Value number(const Token& token) {
    std::string_view digits = token.text();
    const size_t suffix = digits.find_last_not_of("uUlL") + 1;
    const bool is_unsigned = digits.find_first_of("uU", suffix) != std::string_view::npos;
    digits = digits.substr(0, suffix);
    int base = digits[0] == '0' ? 8 : 10;
    if (base == 8 && digits.size() > 2 && ((digits[1] | ' ') == 'x' || (digits[1] | ' ') == 'b')) {
      base = (digits[1] | ' ') == 'x' ? 16 : 2;
      digits.remove_prefix(2);
    }
    uint64_t bits = 0;
    const char* end = digits.data() + digits.size();
    const std::from_chars_result result = std::from_chars(digits.data(), end, bits, base);
    if (result.ec != std::errc{} || result.ptr != end) {
      return fail(token.loc, format("'{}' is not an integer of up to 64 bits, as a condition needs", token.text()));
    }
    return {bits, is_unsigned || bits > INT64_MAX};
  }

  Value character(const Token& token) {
    constexpr std::string_view kEscapes = "abfnrtv\\'\"?";
    constexpr std::string_view kEscaped = "\a\b\f\n\r\t\v\\'\"?";
    const std::string_view text = token.text().substr(1, token.length - 2);
    if (text.size() == 1) return {static_cast<uint8_t>(text[0])};
    if (text.size() >= 2 && text[0] == '\\') {
      const size_t simple = kEscapes.find(text[1]);
      if (text.size() == 2 && simple != std::string_view::npos) return {static_cast<uint8_t>(kEscaped[simple])};
      const bool is_hex = text[1] == 'x';
      const char* end = text.data() + text.size();
      uint8_t code = 0;
      const std::from_chars_result result = std::from_chars(text.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 8);
      if (result.ec == std::errc{} && result.ptr == end) return {code};
    }
    return fail(token.loc, "expected one character between the quotes");
  }

  const ConditionContext& context_;
  Token token_;
  uint32_t depth_ = 0;
  bool has_failed_ = false;
};

}  // namespace

bool evaluate_condition(Tokens line, SourceLoc end, const ConditionContext& context) {
  context.expander.begin_list(line, end);
  const bool holds = Evaluator(context).evaluate();
  context.expander.end_list();
  return holds;
}

std::optional<IncludeName> include_name(Tokens tokens) {
  const bool is_one_token = tokens.size() == 1 && tokens[0].kind == TokenKind::String;
  const bool is_bracketed =
      tokens.size() > 2 && tokens.front().kind == TokenKind::Less && tokens.back().kind == TokenKind::Greater;
  if (!is_one_token && !is_bracketed) return std::nullopt;
  const std::string text = spell(tokens);
  if (text.size() == 2) return std::nullopt;
  return IncludeName{text.substr(1, text.size() - 2), text[0] == '<', tokens[0].loc};
}

}  // namespace sheen::hlsl
