#include "run/formats.h"

#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "base/format.h"
#include "base/half.h"
#include "base/text.h"

namespace sheen::run {
namespace {

uint64_t all_bits(const Format& format) { return UINT64_MAX >> (64 - 8 * format.size); }

std::optional<uint64_t> parse_integer(const Format& format, const std::string& text) {
  const bool is_negative = text.starts_with('-');
  const char* digits = text.c_str() + (is_negative || text.starts_with('+') ? 1 : 0);
  if (*digits < '0' || *digits > '9') return {};
  char* end = nullptr;
  errno = 0;
  const uint64_t magnitude = std::strtoull(digits, &end, 0);
  if (*end != 0 || errno != 0) return {};

  const bool is_signed = format.number == Number::Signed;
  const uint64_t most_signed = all_bits(format) >> 1;
  if (is_negative) {
    return magnitude <= (is_signed ? most_signed + 1 : 0) ? std::optional(-magnitude & all_bits(format)) : std::nullopt;
  }
  const bool is_hex = to_lower(digits[1]) == 'x';
  return magnitude <= (is_signed && !is_hex ? most_signed : all_bits(format)) ? std::optional(magnitude) : std::nullopt;
}

std::optional<uint64_t> parse_real(const Format& format, std::string text) {
  // YAML's own spellings are `.inf` and `.nan`.
  const size_t dot = text.find_first_not_of("+-");
  if (dot != std::string::npos && text[dot] == '.' && text.find_first_of("iInN") == dot + 1) text.erase(dot, 1);
  char* end = nullptr;
  const double value = format.size == 4 ? std::strtof(text.c_str(), &end) : std::strtod(text.c_str(), &end);
  if (text.empty() || *end != 0) return {};
  const uint64_t bits = real_bits(format, value);
  const bool overflows = std::isinf(real_value(format, bits)) && text.find_first_of("iI") == std::string::npos;
  return overflows ? std::nullopt : std::optional(bits);
}

}  // namespace

bool gives_bits(const Format& format, const std::string& text) {
  return format.number == Number::Float && format.size == 2 &&
         text.find_first_not_of("0123456789abcdefABCDEFxX") == std::string::npos &&
         (text.find_first_of("eE") == std::string::npos || text.find_first_of("xX") == 1);
}

std::optional<uint64_t> parse_channel(const Format& format, const std::string& text) {
  if (format.name == "Bool" && (text == "true" || text == "false")) return text == "true" ? 1 : 0;
  if (format.number != Number::Float) return parse_integer(format, text);
  return gives_bits(format, text) ? parse_integer(format, text) : parse_real(format, text);
}

std::string channel_text(const Format& format, uint64_t bits) {
  const uint32_t digits = 2 * format.size;
  const uint32_t spare_bits = 64 - 8 * format.size;
  switch (format.number) {
    case Number::Hex: return sheen::format("0x{:0{}x}", bits, digits);
    case Number::Signed: return sheen::format("{}", static_cast<int64_t>(bits << spare_bits) >> spare_bits);
    case Number::Float: {
      const double value = real_value(format, bits);
      return format.size == 8 ? sheen::format("{} (0x{:0{}x})", value, bits, digits)
                              : sheen::format("{} (0x{:0{}x})", static_cast<float>(value), bits, digits);
    }
    default: return sheen::format("{}", bits);
  }
}

double real_value(const Format& format, uint64_t bits) {
  if (format.size == 2) return half_to_double(static_cast<uint16_t>(bits));
  return format.size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t real_bits(const Format& format, double value) {
  if (format.size == 2) return half_from_double(value);
  return format.size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

}  // namespace sheen::run
