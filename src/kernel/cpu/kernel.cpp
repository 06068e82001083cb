#include "kernel/cpu/kernel.h"

namespace sheen::kernel::cpu {

std::unique_ptr<Kernel> Kernel::compile(ir::Module& /*module*/, const Options& /*options*/, Diagnostics& diagnostics) {
  diagnostics.error({}, "the CPU back end is not built yet");
  return nullptr;
}

}  // namespace sheen::kernel::cpu
