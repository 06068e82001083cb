// The table of dx.op operations.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/flags.h"

namespace sheen::dxil {

enum class DxOp : uint16_t {
#define DX_OP(id, opcode, ...) id = (opcode),
#include "dxil/ops.def"
#undef DX_OP
};

// What a function's attributes say that it does to memory.
enum class Memory : uint8_t { None, Reads, Writes, Barrier };

enum class DxTrait : uint8_t {
  Wave,
  Derivative,
  Samples,  // Takes a texture, a sampler, four coordinates and three offsets.
  Clamps,   // Its last operand clamps the level of detail.
};

struct DxOpInfo {
  DxOp op;
  std::string_view name;
  std::string_view class_name;
  std::string_view signature;
  std::string_view overloads;
  Memory memory;
  uint8_t least_model;
  std::string_view stages;
  Flags<DxTrait, uint8_t> traits;
};

namespace op_table {
using enum DxTrait;
inline constexpr DxOpInfo kRows[] = {
#define DX_OP(id, opcode, class_name, signature, overloads, memory, model, stages, ...) \
  {DxOp::id, #id, class_name, signature, overloads, Memory::memory, model, stages, {__VA_ARGS__}},
#include "dxil/ops.def"
#undef DX_OP
};
inline constexpr size_t kRowCount = std::size(kRows);

inline constexpr auto kRowOfOpcode = [] {
  std::array<uint16_t, static_cast<size_t>(kRows[kRowCount - 1].op) + 1> rows{};
  for (size_t row = 0; row < kRowCount; ++row) rows[static_cast<size_t>(kRows[row].op)] = static_cast<uint16_t>(row);
  return rows;
}();
}  // namespace op_table

constexpr size_t row_of(DxOp op) { return op_table::kRowOfOpcode[static_cast<size_t>(op)]; }
constexpr bool is_known_opcode(uint64_t opcode) {
  if (opcode >= op_table::kRowOfOpcode.size()) return false;
  const DxOpInfo& row = op_table::kRows[op_table::kRowOfOpcode[opcode]];
  return static_cast<uint64_t>(row.op) == opcode && !row.class_name.empty();
}
constexpr const DxOpInfo& info(DxOp op) { return op_table::kRows[row_of(op)]; }

// By ir::Stage. `l` is an exported function; G, I, A, C, M and K trace rays.
inline constexpr std::string_view kStageLetters = "pvghdclGIACMKman";

// A bit for each stage that may use the operation. Whatever has thread groups may do what a compute shader does, and an
// exported function what pixel and compute shaders share.
constexpr uint32_t stage_mask(const DxOpInfo& op) {
  const auto mask_of = [](std::string_view letters) {
    uint32_t mask = 0;
    for (const char letter : letters) mask |= 1U << kStageLetters.find(letter);
    return mask;
  };
  uint32_t mask = mask_of(op.stages.empty() ? kStageLetters : op.stages);
  if ((mask & mask_of("c")) != 0) mask |= mask_of((mask & mask_of("p")) != 0 ? "manl" : "man");
  return mask;
}

}  // namespace sheen::dxil
