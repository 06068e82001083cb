#include "hlsl/parse/literals.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "hlsl/check/access.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/declare.h"

namespace sheen::hlsl {
namespace {

bool has_literal_types(const LanguageOptions& options) { return options.version <= 2021; }

char lower(char letter) { return static_cast<char>(letter | 0x20); }

Expression* constant(Context& context, SourceLoc loc, ScalarKind kind, Number value, ScalarKind from) {
  return context.value<ConstantExpression>(loc, context.types.scalar(kind), convert_number(value, from, kind));
}

// The letter that `f16`, `f32` or `f64` means, or zero.
char read_sized_suffix(Context& context, std::string_view suffix, SourceLoc loc) {
  if (suffix.empty() || lower(suffix[0]) != 'f') return '\0';
  const std::string_view bits = suffix.substr(1);
  const char letter = bits == "16" ? 'h' : bits == "32" ? 'f' : bits == "64" ? 'l' : '\0';
  if (letter != '\0') note_202x(context, loc, "a suffix that gives a size");
  if (letter == 'h' && !context.options.has_native_16bit) context.error(loc, "'f16' needs -enable-16bit-types");
  return letter;
}

Expression* read_real(Context& context, std::string_view text, SourceLoc loc) {
  const char* end = text.data() + text.size();
  double value = 0;
  const bool is_hex = text.size() > 1 && lower(text[1]) == 'x';
  auto [stop, fault] = is_hex ? std::from_chars(text.data() + 2, end, value, std::chars_format::hex)
                              : std::from_chars(text.data(), end, value);
  constexpr std::string_view kInfinity = "#INF";
  const bool names_infinity = std::string_view(stop, end).starts_with(kInfinity);
  if (names_infinity) stop += kInfinity.size();
  if (names_infinity || (fault == std::errc::result_out_of_range && text.find('-') == std::string_view::npos)) {
    value = std::numeric_limits<double>::infinity();
  }
  ScalarKind kind = has_literal_types(context.options) ? ScalarKind::LiteralFloat : ScalarKind::Float;
  const char suffix = end - stop == 1 ? lower(*stop) : read_sized_suffix(context, {stop, end}, loc);
  if (suffix == 'f') {
    kind = ScalarKind::Float;
  } else if (suffix == 'l') {
    kind = ScalarKind::Double;
  } else if (suffix == 'h' && context.options.has_native_16bit) {
    kind = ScalarKind::Float16;
  } else if (suffix == 'h') {
    kind = has_literal_types(context.options) ? ScalarKind::Float : ScalarKind::Half;
  } else if (stop != end) {
    return context.error(loc, "'{}' is not a number", text);
  }
  return constant(context, loc, kind, {.real = value}, ScalarKind::Double);
}

ScalarKind integer_kind(const LanguageOptions& options, uint64_t value, bool is_decimal, bool is_unsigned, int64_t ls) {
  bool is_wide = ls == 2;
  if (has_literal_types(options)) {
    if (!is_unsigned && ls == 0) return ScalarKind::LiteralInt;
    is_unsigned |= !is_wide && !is_decimal;
  } else {
    is_wide = ls != 0 || value > (is_unsigned || !is_decimal ? UINT32_MAX : INT32_MAX);
    is_unsigned |= value > (is_wide ? uint64_t{INT64_MAX} : uint64_t{INT32_MAX});
  }
  if (is_wide) return is_unsigned ? ScalarKind::Uint64 : ScalarKind::Int64;
  return is_unsigned ? ScalarKind::Uint : ScalarKind::Int;
}

Expression* read_integer(Context& context, std::string_view text, int base, SourceLoc loc) {
  const char* end = text.data() + text.size();
  uint64_t value = 0;
  const auto [stop, fault] = std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
  if (fault == std::errc::result_out_of_range) return context.error(loc, "'{}' does not fit in 64 bits", text);
  const auto us = std::count_if(stop, end, [](char letter) { return lower(letter) == 'u'; });
  const auto ls = std::count_if(stop, end, [](char letter) { return lower(letter) == 'l'; });
  if (fault != std::errc{} || us > 1 || ls > 2 || us + ls != end - stop)
    return context.error(loc, "'{}' is not a number", text);
  const ScalarKind kind = integer_kind(context.options, value, base == 10, us != 0, ls);
  return constant(context, loc, kind, {.integer = static_cast<int64_t>(value)}, ScalarKind::Uint64);
}

Expression* read_scalar(Context& context, std::string_view text, SourceLoc loc) {
  if (text.size() > 1 && text[0] == '0') {
    if (lower(text[1]) == 'x') {
      const bool has_power = text.find_first_of("pP") != std::string_view::npos;
      return has_power ? read_real(context, text, loc) : read_integer(context, text, 16, loc);
    }
    if (lower(text[1]) == 'b') return read_integer(context, text, 2, loc);
  }
  if (std::ranges::any_of(text, [](char letter) { return letter == '.' || lower(letter) == 'e'; }))
    return read_real(context, text, loc);
  return read_integer(context, text, text[0] == '0' ? 8 : 10, loc);
}

// The length of the text before its first `.x` or `.r`.
size_t before_swizzle(std::string_view text) {
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '.' && (text[i + 1] == 'x' || text[i + 1] == 'r')) return i;
  }
  return text.size();
}

// Takes the escape at the front of `text`, whose backslash is gone.
char read_escape(std::string_view& text) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  const char first = text[0];
  const bool is_hex = first == 'x';
  const std::string_view digits = is_hex ? text.substr(1, 2) : text.substr(0, 3);
  unsigned code = 0;
  const auto [stop, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  text.remove_prefix(fault == std::errc{} ? static_cast<size_t>(stop - text.data()) : 1);
  if (fault == std::errc{}) return static_cast<char>(code);
  const size_t control = kLetters.find(first);
  return control == std::string_view::npos ? first : kControls[control];
}

}  // namespace

Expression* read_number(Context& context, const Token& token) {
  std::string_view text = token.text();
  if (text.size() == 1) {  // Half of all numbers.
    const ScalarKind kind = integer_kind(context.options, 0, true, false, 0);
    return context.value<ConstantExpression>(token.loc, context.types.scalar(kind), Number{text[0] - '0'});
  }
  size_t length = before_swizzle(text);
  Expression* value = read_scalar(context, text.substr(0, length), token.loc);
  while (length < text.size()) {
    text.remove_prefix(length + 1);
    length = std::min(text.find('.'), text.size());
    value = check_member(context, value, nullptr, context.identifiers.intern(text.substr(0, length)), token.loc);
  }
  return value;
}

Expression* read_character(Context& context, const Token& token) {
  const std::string text = read_string(token);
  if (text.size() != 1) return context.error(token.loc, "a character literal holds one character");
  return constant(context, token.loc, ScalarKind::Int, {.integer = static_cast<unsigned char>(text[0])},
                  ScalarKind::Int);
}

std::string read_string(const Token& token) {
  std::string_view text = token.text().substr(1, token.length - 2U);
  std::string value;
  while (!text.empty()) {
    const char first = text[0];
    text.remove_prefix(1);
    value += first == '\\' && !text.empty() ? read_escape(text) : first;
  }
  return value;
}

}  // namespace sheen::hlsl
