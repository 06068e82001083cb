#include "kernel/ops.h"

#include "ir/text.h"
#include "kernel/program.h"
#include "kernel/raw_view.h"

namespace sheen::kernel {

ir::ValueId emit(ir::Builder& builder, KernelOp op, ir::TypeId type, ir::Values operands) {
  ir::ValueList all{builder.module().u32(static_cast<uint32_t>(op))};
  all.append(operands);
  return builder.emit(info(op).carrier, type, all);
}

std::string print_code(const ir::Module& module) {
  SmallVector<std::string_view, std::size(kKernelOps)> names;
  for (const KernelOpInfo& op : kKernelOps) names.push_back(op.name);
  return ir::print(module, {.target_ops = names});
}

ir::ValueId raw_view(ir::Builder& builder, ir::ValueId handle, ir::ResourceAccess access) {
  return emit(builder, KernelOp::RawView, builder.types().resource({ir::ResourceKind::RawBuffer, access}), {handle});
}

}  // namespace sheen::kernel
