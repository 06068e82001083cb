#include "dxil/write.h"

namespace sheen::dxil {

bool is_native(ir::Op op) { return op >= ir::Op::Msad && op <= ir::Op::PackClampU8; }

std::vector<uint8_t> write(ir::Module& module, const Options& /*options*/, Diagnostics& diagnostics) {
  diagnostics.error(module.entry_points.front().loc, "writing DXIL is not supported yet");
  return {};
}

}  // namespace sheen::dxil
