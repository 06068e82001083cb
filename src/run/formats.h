// The formats of a pipeline's buffers, and their numbers as text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sheen::run {

enum class Number : uint8_t { Hex, Unsigned, Signed, Float, Unorm, Srgb };

struct Format {
  std::string_view name;
  Number number = Number::Hex;
  uint32_t size = 1;  // Of one channel, in bytes.

  bool operator==(const Format&) const = default;
};

inline constexpr Format kUnorm8{"UNorm8", Number::Unorm, 1};
inline constexpr Format kFloat32{"Float32", Number::Float, 4};
inline constexpr Format kDepth32{"Depth32", Number::Float, 4};

inline constexpr Format kFormats[] = {
    {"Hex8", Number::Hex, 1},        {"Hex16", Number::Hex, 2},
    {"Hex32", Number::Hex, 4},       {"Hex64", Number::Hex, 8},
    {"UInt8", Number::Unsigned, 1},  {"UInt16", Number::Unsigned, 2},
    {"UInt32", Number::Unsigned, 4}, {"UInt64", Number::Unsigned, 8},
    {"Int8", Number::Signed, 1},     {"Int16", Number::Signed, 2},
    {"Int32", Number::Signed, 4},    {"Int64", Number::Signed, 8},
    {"Float16", Number::Float, 2},   kFloat32,
    {"Float64", Number::Float, 8},   kDepth32,
    {"Bool", Number::Unsigned, 4},   kUnorm8,
    {"UNorm16", Number::Unorm, 2},   {"SRGB8", Number::Srgb, 1},
};

// A whole number gives a half's bits, and not its value.
bool gives_bits(const Format& format, const std::string& text);
// The bits of one channel, or nothing if `text` is no number or does not fit.
std::optional<uint64_t> parse_channel(const Format& format, const std::string& text);
std::string channel_text(const Format& format, uint64_t bits);

// Of a Float format.
double real_value(const Format& format, uint64_t bits);
uint64_t real_bits(const Format& format, double value);

}  // namespace sheen::run
