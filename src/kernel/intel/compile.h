// Native binaries for Intel's GPUs. docs/gpu-kernels.md explains them.
#pragma once

#include "kernel/abi.h"
#include "kernel/intel/ocloc.h"
#include "kernel/opencl/options.h"

namespace sheen::kernel::intel {

// Writes an optimised module as Kernel SPIR-V, and has ocloc finish it. Errors are fatal.
Binary compile(ir::Module& module, const kernel::Options& options, const opencl::Options& gpu, bool wants_assembly,
               Diagnostics& diagnostics);

}  // namespace sheen::kernel::intel
