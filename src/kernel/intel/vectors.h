// A packet's code for Intel's vector compiler, in which a work-item is a whole hardware thread. Its parts are in
// vectors.cpp, vector_memory.cpp, vector_locks.cpp and vector_maths.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "kernel/opencl/write.h"

namespace sheen::kernel::intel {

using opencl::FunctionWriter;
using opencl::Word;

// As opencl::prepare does.
Program prepare_vectors(ir::Module& module, const kernel::Options& options, uint32_t lanes, Diagnostics& diagnostics);

struct Typed {
  Word id = 0;
  ir::TypeId type;  // None for a byte, which the IR lacks.
};

// A call to one of the compiler's intrinsics, which SPIR-V imports by its name in LLVM.
struct Intrinsic {
  std::string_view name;  // Without `llvm.`, and without the types that follow it.
  ir::TypeId result;
  std::vector<Typed> operands;
  std::vector<ir::TypeId> overloads;  // Those types.
  bool takes_bytes = false;           // Its last operand and overload, which are words here.
};

class VectorDialect : public opencl::Dialect {
 public:
  std::optional<Word> write(FunctionWriter& function, const ir::Instruction& it) override;
  std::optional<Word> call_library(FunctionWriter& function, Word number, ir::TypeId type,
                                   spirv::Operands operands) override;
  void add_function(opencl::ModuleWriter& out, Word function, bool is_kernel) override;
  bool has_any_vector_length() const override { return true; }

  // All that only this compiler understands goes through here, so that a test can put a model in its place.
  virtual Word call(FunctionWriter& function, const Intrinsic& intrinsic);

 private:
  std::optional<Word> access_memory(FunctionWriter& function, const ir::Instruction& it);
  Word permute(FunctionWriter& function, const ir::Instruction& it);
  void barrier(FunctionWriter& function, const ir::Instruction& it);
};

}  // namespace sheen::kernel::intel
