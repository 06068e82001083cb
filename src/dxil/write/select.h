// Instruction selection: rewrites a function so that each instruction is one of LLVM's or a call of a dx.op.
//
// What is left of the IR's own operations is scalar arithmetic, regions, and access to variables and to groupshared
// and constant arrays. A dx.op is a Target operation whose first operand is its DxOp.
#pragma once

#include <vector>

#include "base/diagnostics.h"
#include "dxil/layout.h"
#include "dxil/ops.h"
#include "dxil/signature.h"
#include "ir/module.h"

namespace sheen::dxil {

// For each `cbuffer` and `tbuffer`, which variables are read.
using UsedFields = Table<ir::GlobalId, std::vector<bool>>;

// All the entry points of a module share `result_structs`, which starts empty.
void select_instructions(ir::Module& module, const ir::EntryPoint& entry, const Signatures& signatures,
                         Layouts& layouts, UsedFields& used_fields, std::vector<ir::TypeId>& result_structs,
                         Diagnostics& diagnostics);

constexpr bool is_call(const ir::Instruction& instruction) { return instruction.op >= ir::Op::TargetPure; }

// A view of a selected dx.op.
class Call {
 public:
  Call(const ir::Module& module, const ir::Instruction& instruction)
      : op(static_cast<DxOp>(module.bits(instruction[0]).value_or(0))),
        arguments(instruction.operands().subspan(1)),
        module_(module) {}

  ir::ValueId operator[](size_t i) const { return arguments[i]; }
  uint32_t constant(size_t i) const { return static_cast<uint32_t>(module_.bits(arguments[i]).value_or(0)); }

  DxOp op;
  std::span<ir::ValueId> arguments;

 private:
  const ir::Module& module_;
};

}  // namespace sheen::dxil
