// The LLVM type of each scalar. Minimum precision has that of 16 bits.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/format.h"
#include "ir/types.h"

namespace sheen::dxil {

struct Overload {
  char letter;  // As in ops.def.
  std::string_view suffix;
  uint32_t bits;
};

inline constexpr Overload kOverloads[] = {{'b', "i1", 1},   {'w', "i16", 16}, {'i', "i32", 32}, {'l', "i64", 64},
                                          {'h', "f16", 16}, {'f', "f32", 32}, {'d', "f64", 64}};

constexpr size_t overload_index(ir::Scalar scalar) {
  const ir::ScalarInfo& facts = ir::info(scalar);
  if (scalar == ir::Scalar::Bool) return 0;
  return (facts.is_float ? 4 : 1) + (facts.is_minimum ? 0 : facts.bits / 32U);
}
constexpr const Overload& overload_of(ir::Scalar scalar) { return kOverloads[overload_index(scalar)]; }

inline std::string vector_suffix(const ir::Type& vector) {
  return format("v{}{}", vector.count, overload_of(vector.scalar).suffix);
}

}  // namespace sheen::dxil
