#include "instrument/accesses.h"

#include "instrument/tools.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

bool makes_pointer(Op op) {
  return op == Op::Access || op == Op::Contents || op == Op::RawPointer || op == Op::TexelPointer;
}

bool leaves_contents_alone(Op op) {
  return makes_pointer(op) || op == Op::Size || op == Op::MipCount || op == Op::SampleCount || op == Op::Stride ||
         op == Op::ScopedBarrier;
}

AccessKind kind_of(const ir::Instruction& it, uint32_t operand) {
  if (it.op == Op::IncrementCounter || it.op == Op::DecrementCounter) return AccessKind::Counter;
  const bool writes = it.op == Op::TexelStore || (it.op == Op::WriteFeedback && operand + 1 == it.count) ||
                      (follows_pointer(it.op) && it.op != Op::Load);
  return writes ? AccessKind::Write : AccessKind::Read;
}

}  // namespace

SmallVector<ResourceUse, 4> resource_uses(const ir::Module& module, const ir::Code& code, const ir::Instruction& it) {
  SmallVector<ResourceUse, 4> uses;
  if (leaves_contents_alone(it.op) || ir::info(it.op).effect == ir::Effect::Control) return uses;
  for (uint32_t i = 0; i < it.count; ++i) {
    ValueId handle = it[i];
    while (follows_pointer(it.op) && ir::is_local(handle) && makes_pointer(code[handle].op)) handle = code[handle][0];
    if (!ir::is_local(handle) || module.types[code[handle].type].kind != ir::TypeKind::Resource) continue;
    HandleSource source{handle, module.types.resource_of(code[handle].type)};
    if (code[handle].op == Op::Load) source.global = path_of(module, code, code[handle][0]).global;
    const bool is_the_shaders = source.global ? module.globals[source.global].binding.register_space != kToolsSpace
                                              : code[handle].op == Op::HeapHandle;
    if (is_the_shaders) uses.push_back({source, kind_of(it, i)});
  }
  return uses;
}

ValueId element_index(ir::Builder& builder, const ir::Rewriter& copies, const ir::Code& code,
                      const HandleSource& source) {
  ir::Module& module = builder.module();
  const auto plain = [&](ValueId old) {
    const ir::Instruction index = builder[copies[old]];
    if (index.op == Op::Undefined) return module.u32(0);
    return index.op == Op::NonUniform ? index[0] : copies[old];
  };
  const ValueId operand = code[source.handle][0];
  if (!source.global) return plain(operand);
  ValueId flat = module.u32(0);
  ir::TypeId type = module.globals[source.global].type;
  for (const ValueId index : path_of(module, code, operand).indices) {
    flat = builder.binary(Op::Add, builder.binary(Op::Mul, flat, module.u32(module.types[type].count)), plain(index));
    type = module.types[type].element;
  }
  return flat;
}

}  // namespace sheen::instrument
