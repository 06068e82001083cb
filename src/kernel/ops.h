// The table of the kernel back end's own operations.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/builder.h"

namespace sheen::kernel {

enum class KernelOp : uint8_t {
#define KERNEL_OP(id, ...) id,
#include "kernel/ops.def"
#undef KERNEL_OP
};

// Which code may hold an operation: that before `lower`, one thread's, a packet's, or either of the last two.
enum class Level : uint8_t { Source, Thread, Packet, Any };

struct KernelOpInfo {
  std::string_view name;
  ir::Op carrier;
  Level level;
};

inline constexpr KernelOpInfo kKernelOps[] = {
#define KERNEL_OP(id, name, carrier, level) {name, ir::Op::carrier, Level::level},
#include "kernel/ops.def"
#undef KERNEL_OP
};
constexpr const KernelOpInfo& info(KernelOp op) { return kKernelOps[static_cast<size_t>(op)]; }

// The places of a memory operation's operands, after the opcode.
struct MemoryOperand {
  enum : uint8_t { Address = 1, Offset, Mask, Limit = 4, Extent, Written, Value = 4, Expected, Operation, IsPrivate };
};

inline uint32_t immediate(const ir::Module& module, ir::ValueId constant) {
  return static_cast<uint32_t>(module.bits(constant).value_or(0));
}

inline std::optional<KernelOp> kernel_op(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.op < ir::Op::TargetPure) return std::nullopt;
  return static_cast<KernelOp>(immediate(module, instruction[0]));
}

ir::ValueId emit(ir::Builder& builder, KernelOp op, ir::TypeId type, ir::Values operands);
inline ir::ValueId emit(ir::Builder& builder, KernelOp op, ir::TypeId type,
                        std::initializer_list<ir::ValueId> operands = {}) {
  return emit(builder, op, type, ir::Values{operands.begin(), operands.size()});
}

// On a packet's `if`, which has no use for the source's hints.
inline constexpr ir::InstructionFlag kMostlyTrue = ir::InstructionFlag::Branch;

inline constexpr ir::TypeId kAddress = ir::scalar_type(ir::Scalar::U64);

}  // namespace sheen::kernel
