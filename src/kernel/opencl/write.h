// Kernel SPIR-V, which OpenCL and Level Zero take. docs/gpu-kernels.md explains it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernel/program.h"
#include "spirv/binary/words.h"

namespace sheen::kernel::opencl {

using spirv::Word;

class FunctionWriter;
class ModuleWriter;

// What another consumer of Kernel SPIR-V wants said otherwise. This one is plain OpenCL.
class Dialect {
 public:
  virtual ~Dialect() = default;

  // Is asked first about each instruction but those of control. Gives its id, zero if it is void, or nothing to leave
  // it to the writer.
  virtual std::optional<Word> write(FunctionWriter& /*function*/, const ir::Instruction& /*it*/) { return {}; }
  // Likewise, about each call to OpenCL.std whose operands all have the result's type.
  virtual std::optional<Word> call_library(FunctionWriter& /*function*/, Word /*number*/, ir::TypeId /*type*/,
                                           spirv::Operands /*operands*/) {
    return {};
  }
  virtual void add_function(ModuleWriter& /*out*/, Word /*function*/, bool /*is_kernel*/) {}
  // Otherwise vectors are OpenCL C's, with at most 16 components. It must declare what allows more.
  virtual bool has_any_vector_length() const { return false; }
};

// Takes an optimised module to the code of one work-item: a thread, or a packet of `simd` threads unless that is zero.
Program prepare(ir::Module& module, const kernel::Options& options, uint32_t simd, Diagnostics& diagnostics);

// In a work-group.
inline uint32_t work_items(const Program& program) { return program.packet_count(); }
// Whether work-items see one another's values.
inline bool uses_sub_groups(const Program& program) { return program.cooperating_lanes > 1 && program.lanes == 1; }

// Errors are fatal.
std::vector<Word> write(ir::Module& module, const Program& program, Dialect& dialect, Diagnostics& diagnostics);

}  // namespace sheen::kernel::opencl
