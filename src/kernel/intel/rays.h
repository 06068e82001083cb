#pragma once

#include "kernel/opencl/write.h"

namespace sheen::kernel::intel {

// Calls the built-ins of cl_intel_rt_production that kernel/library/ray_units.hlsl declares.
class RayDialect final : public opencl::Dialect {
 public:
  std::optional<opencl::Word> write(opencl::FunctionWriter& function, const ir::Instruction& it) override;
  void add_function(opencl::ModuleWriter& out, opencl::Word function, bool is_kernel) override;

  bool has_traced() const { return has_traced_; }

 private:
  opencl::Word query_ = 0;  // The variable that holds the one query whose turn it is.
  bool has_traced_ = false;
};

}  // namespace sheen::kernel::intel
