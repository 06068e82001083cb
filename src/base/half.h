// IEEE 754 half precision, in integer arithmetic so that every host agrees.
#pragma once

#include <bit>
#include <cstdint>

namespace sheen {

// Rounds once, to nearest with ties to even. A NaN becomes a quiet one.
constexpr uint16_t half_from_double(double value) {
  constexpr uint64_t kInfinity = 0x7c00;
  constexpr uint64_t kLeadingOne = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t sign = (bits >> 63) << 15;
  const int exponent = static_cast<int>((bits >> 52) & 0x7ff) - 1023;
  const uint64_t fraction = bits & (kLeadingOne - 1);
  if (exponent == 1024 && fraction != 0) return static_cast<uint16_t>(sign | kInfinity | 0x200 | (fraction >> 42));
  if (exponent > 15) return static_cast<uint16_t>(sign | kInfinity);
  if (exponent < -25) return static_cast<uint16_t>(sign);

  const bool is_subnormal = exponent < -14;
  const int dropped = is_subnormal ? 28 - exponent : 42;
  const uint64_t significand = kLeadingOne | fraction;
  const uint64_t just_under_half = (uint64_t{1} << (dropped - 1)) - 1;
  const uint64_t rounded = (significand + just_under_half + ((significand >> dropped) & 1)) >> dropped;
  // The leading one adds to the exponent, and so does a carry out of the fraction.
  return static_cast<uint16_t>(sign | ((is_subnormal ? 0 : static_cast<uint64_t>(exponent + 14) << 10) + rounded));
}

// Exact.
constexpr double half_to_double(uint16_t half) {
  const uint64_t sign = static_cast<uint64_t>(half >> 15) << 63;
  const uint64_t exponent = (half >> 10) & 0x1f;
  const uint64_t fraction = half & 0x3ff;
  const uint64_t magnitude = exponent == 0    ? std::bit_cast<uint64_t>(static_cast<double>(fraction) * 0x1p-24)
                             : exponent == 31 ? (uint64_t{0x7ff} << 52) | (fraction << 42)
                                              : ((exponent + 1023 - 15) << 52) | (fraction << 42);
  return std::bit_cast<double>(sign | magnitude);
}

}  // namespace sheen
