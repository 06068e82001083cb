// The passes that change which pixels are kept.
#include "instrument/rewrites.h"
#include "instrument/tools.h"

namespace sheen::instrument {

void remove_discards(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    rewrite_function(module, function,
                     [](ir::Builder&, ir::Rewriter& copies, ir::ValueId id, const ir::Instruction& it) {
                       return it.op == ir::Op::Discard ? ir::ValueId{} : copies.copy(id);
                     });
  }
}

void force_early_z(ir::Module& module) {
  for (ir::EntryPoint& entry : module.entry_points) {
    if (entry.stage == ir::Stage::Pixel) entry.settings.early_depth_stencil = true;
  }
}

}  // namespace sheen::instrument
