// The IR's componentwise operations in LLVM's, with Direct3D's results where LLVM's are undefined or trap.
#pragma once

#include <span>

#include "kernel/cpu/code_writer.h"
#include "kernel/cpu/sleef.h"

namespace sheen::kernel::cpu {

Value emit_arithmetic(CodeWriter& code, const MathsOptions& maths, const ir::Instruction& it, LLVMTypeRef type,
                      std::span<const Value> operands);

}  // namespace sheen::kernel::cpu
