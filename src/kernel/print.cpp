#include "kernel/print.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>

namespace sheen::kernel {
namespace {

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

std::string_view c_type_of(char letter) {
  const auto is_among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
  if (is_among("di")) return kSignedPrint;
  if (is_among("uoxX")) return kUnsignedPrint;
  if (is_among("aAeEfFgG")) return kRealPrint;
  return letter == 'c' ? kCharacterPrint : "";
}

// `%s` and `%p` are not printed, but the values after them keep their places.
uint32_t components_of(const Conversion& conversion) {
  if (!c_type_of(conversion.letter).empty()) return conversion.count;
  return conversion.letter == 's' || conversion.letter == 'p' ? 1 : 0;
}

template <class Value>
std::string print_as(const std::string& pattern, Value value) {
  std::array<char, 1400> text{};  // A double's 309 digits, and up to 999 more.
  std::snprintf(text.data(), text.size(), pattern.c_str(), value);
  return text.data();
}

std::string format_value(const PrintPiece& piece, ir::Scalar scalar, uint64_t bits) {
  const int unused_bits = 64 - ir::info(scalar).bits;
  auto integer = static_cast<long long>(bits << unused_bits) >> unused_bits;
  auto real = static_cast<double>(integer);
  if (ir::info(scalar).is_float) {
    real = std::bit_cast<double>(bits);
    integer = std::fabs(real) < 0x1p63 ? static_cast<long long>(real) : 0;
    bits = static_cast<uint64_t>(integer);
  }
  if (piece.c_type == kRealPrint) return print_as(piece.pattern, real);
  if (piece.c_type == kCharacterPrint) return print_as(piece.pattern, static_cast<int>(integer));
  if (piece.c_type == kSignedPrint) return print_as(piece.pattern, integer);
  return print_as(piece.pattern, static_cast<unsigned long long>(bits));
}

}  // namespace

std::vector<PrintPiece> split_print(const PrintSite& site) {
  std::vector<PrintPiece> pieces;
  uint32_t next = 0;
  for (std::string_view rest = site.format; !rest.empty();) {
    if (const size_t plain = std::min(rest.find('%'), rest.size()); plain != 0) {
      pieces.push_back({std::string(rest.substr(0, plain))});
      rest.remove_prefix(plain);
      continue;
    }
    const Conversion conversion = read_conversion(rest);
    const std::string_view c_type = c_type_of(conversion.letter);
    if (c_type.empty() || next + conversion.count > site.components.size()) {
      pieces.push_back({"%%"});
      if (c_type.empty()) next += components_of(conversion);
      rest.remove_prefix(conversion.text == "%%" ? 2 : 1);
      continue;
    }
    rest.remove_prefix(conversion.text.size());
    const std::string pattern =
        std::string(conversion.options) + (c_type.ends_with("long") ? "ll" : "") + conversion.letter;
    for (uint32_t i = 0; i < conversion.count; ++i) pieces.push_back({(i == 0 ? "" : ", ") + pattern, c_type, next++});
  }
  return pieces;
}

uint32_t components_wanted(std::string_view format) {
  uint32_t count = 0;
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at)) {
    const Conversion conversion = read_conversion(format.substr(at));
    count += components_of(conversion);
    at += conversion.text == "%%" ? 2 : 1;
  }
  return count;
}

std::string format_print(const PrintSite& site, std::span<const uint64_t> components) {
  std::string text;
  for (const PrintPiece& piece : split_print(site)) {
    if (!piece.c_type.empty()) {
      text += format_value(piece, site.components[piece.component], components[piece.component]);
    } else {
      text += piece.pattern == "%%" ? "%" : piece.pattern;
    }
  }
  return text;
}

}  // namespace sheen::kernel
