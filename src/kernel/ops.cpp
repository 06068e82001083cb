#include "kernel/ops.h"

#include "kernel/raw_view.h"

namespace sheen::kernel {

ir::ValueId emit(ir::Builder& builder, KernelOp op, ir::TypeId type, ir::Values operands) {
  ir::ValueList all{builder.module().u32(static_cast<uint32_t>(op))};
  all.append(operands);
  return builder.emit(info(op).carrier, type, all);
}

ir::ValueId raw_view(ir::Builder& builder, ir::ValueId handle, ir::ResourceAccess access) {
  return emit(builder, KernelOp::RawView, builder.types().resource({ir::ResourceKind::RawBuffer, access}), {handle});
}

}  // namespace sheen::kernel
