// The text of a shader's `printf`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/types.h"

namespace sheen::kernel {

// One call. A kernel passes each component of its arguments in 64 bits: an integer's are zero-extended, and a float
// is a double. For OpenCL a half or a float is a float.
struct PrintSite {
  std::string_view format;
  std::vector<ir::Scalar> components;
};

inline constexpr std::string_view kSignedPrint = "long long";
inline constexpr std::string_view kUnsignedPrint = "unsigned long long";
inline constexpr std::string_view kRealPrint = "double";
inline constexpr std::string_view kCharacterPrint = "int";

// A part of the format, as C's `printf` takes it.
struct PrintPiece {
  std::string pattern;
  std::string_view c_type;  // Of its one conversion, or empty if it has none.
  uint32_t component = 0;
};
std::vector<PrintPiece> split_print(const PrintSite& site);

// How many components the format's conversions take.
uint32_t components_wanted(std::string_view format);

// As C does, but for `%v3f` and its kin, which print a vector. A value of the wrong kind is converted, and a
// conversion that is unknown or lacks its value is printed as it stands.
std::string format_print(const PrintSite& site, std::span<const uint64_t> components);

}  // namespace sheen::kernel
