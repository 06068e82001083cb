#include "instrument/rewrites.h"

namespace sheen::instrument {

void reduce_msaa(ir::Module& module) {
  constexpr size_t kSampleOperand = 2;
  for (ir::Function& function : module.functions) {
    for (const ir::Instruction& it : function.code.instructions) {
      if (it.op != ir::Op::TexelLoad) continue;
      const ir::ResourceType texture = module.types.resource_of(module.definition(function.code, it[0]).type);
      if (ir::info(texture.kind).is_multisampled && texture.access == ir::ResourceAccess::ReadOnly) {
        it.operands()[kSampleOperand] = module.u32(0);
      }
    }
  }
}

}  // namespace sheen::instrument
