#include "kernel/print.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>

namespace sheen::kernel {
namespace {

constexpr std::string_view kIntegerLetters = "diuoxXc";
constexpr std::string_view kFloatLetters = "aAeEfFgG";

struct Conversion {
  std::string_view text;     // All of it.
  std::string_view options;  // The percent sign, flags, width and precision.
  uint32_t count = 1;
  char letter = 0;
};

Conversion read_conversion(std::string_view format) {
  const auto skip = [&](size_t from, std::string_view set) {
    return std::min(format.find_first_not_of(set, from), format.size());
  };
  const auto skip_number = [&](size_t from) { return std::min(skip(from, "0123456789"), from + 3); };
  size_t end = skip_number(skip(1, "-+ #0"));
  if (format.substr(end).starts_with('.')) end = skip_number(end + 1);
  Conversion conversion{.options = format.substr(0, end)};
  if (end + 1 < format.size() && format[end] == 'v' && format[end + 1] >= '2' && format[end + 1] <= '4') {
    conversion.count = static_cast<uint32_t>(format[end + 1] - '0');
    end += 2;
  }
  end = skip(end, "hl");
  if (end < format.size()) conversion.letter = format[end++];
  conversion.text = format.substr(0, end);
  return conversion;
}

template <class Value>
std::string print_as(const std::string& pattern, Value value) {
  std::array<char, 1400> text{};  // A double's 309 digits, and up to 999 more.
  std::snprintf(text.data(), text.size(), pattern.c_str(), value);
  return text.data();
}

std::string format_value(const Conversion& conversion, ir::Scalar scalar, uint64_t bits) {
  const std::string options(conversion.options);
  const int unused_bits = 64 - ir::info(scalar).bits;
  auto integer = static_cast<long long>(bits << unused_bits) >> unused_bits;
  auto real = static_cast<double>(integer);
  if (ir::info(scalar).is_float) {
    real = std::bit_cast<double>(bits);
    integer = std::fabs(real) < 0x1p63 ? static_cast<long long>(real) : 0;
    bits = static_cast<uint64_t>(integer);
  }
  if (kFloatLetters.find(conversion.letter) != std::string_view::npos) {
    return print_as(options + conversion.letter, real);
  }
  if (conversion.letter == 'c') return print_as(options + 'c', static_cast<int>(integer));
  if (conversion.letter == 'd' || conversion.letter == 'i') return print_as(options + "lld", integer);
  return print_as(options + "ll" + conversion.letter, static_cast<unsigned long long>(bits));
}

}  // namespace

std::string format_print(const PrintSite& site, std::span<const uint64_t> components) {
  std::string text;
  size_t next = 0;
  std::string_view rest = site.format;
  for (size_t percent = 0; (percent = rest.find('%')) != std::string_view::npos;) {
    text += rest.substr(0, percent);
    const Conversion conversion = read_conversion(rest.substr(percent));
    rest.remove_prefix(percent + conversion.text.size());
    const bool is_known = kIntegerLetters.find(conversion.letter) != std::string_view::npos ||
                          kFloatLetters.find(conversion.letter) != std::string_view::npos;
    if (!is_known || next + conversion.count > components.size()) {
      text += conversion.text == "%%" ? "%" : conversion.text;
      continue;
    }
    for (uint32_t i = 0; i < conversion.count; ++i, ++next) {
      text += (i == 0 ? "" : ", ") + format_value(conversion, site.components[next], components[next]);
    }
  }
  return text += rest;
}

}  // namespace sheen::kernel
