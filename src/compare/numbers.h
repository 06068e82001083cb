// Arithmetic on one component, as one device that keeps the rules might do it.
#pragma once

#include <cstdint>

#include "base/hash_index.h"
#include "ir/arithmetic.h"
#include "ir/types.h"

namespace sheen::compare {

// What a compiler or a device may choose.
enum class Freedom : uint8_t {
  None,
  Rounding,   // The last bits of each inexact result that is not `precise`.
  NonFinite,  // What follows from a NaN or an infinity that is not `precise`.
  Undefined,  // Unset values, and those from beyond an array, an idle lane, a zero divisor or a narrowed float.
  Order,      // In which threads run.
};

// A run takes one freedom, and `salt` decides how.
struct Variation {
  Freedom freedom = Freedom::None;
  uint64_t salt = 0;
  bool is_undefined_zero = true;  // Under the other freedoms. Zero would hide a lost initialiser.
};

constexpr uint64_t scramble(uint64_t a, uint64_t b) { return hash_mix(hash_mix(hash_mix(0x5eed, a), b), 1); }
// From 0 up to 1.
constexpr double fraction_of(uint64_t random) { return static_cast<double>(random >> 11) * 0x1p-53; }

ir::Number read_number(ir::Scalar scalar, uint64_t bits);
uint64_t real_bits(ir::Scalar scalar, double value);
uint64_t wrapped(ir::Scalar scalar, uint64_t bits);

uint64_t undefined_bits(ir::Scalar scalar, const Variation& variation, uint64_t which);

// A constant as another compiler might have folded it.
uint64_t refolded(ir::Scalar scalar, uint64_t bits, const Variation& variation);

// `variation` is none for a precise operation.
uint64_t calculate(ir::Op op, ir::Scalar result, const ir::Numbers& operands, const Variation& variation);
bool can_calculate(ir::Op op);

}  // namespace sheen::compare
