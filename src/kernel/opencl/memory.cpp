// Every access stands behind a branch on its guard, so none leaves its memory.
#include "dxil/layout.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::opencl {

using ir::Op;
using enum spv::Op;
using spv::StorageClass;

namespace {

constexpr uint32_t kLongestStoredArray = 16;  // A loop clears a longer one.

// From Op::AtomicAdd on.
constexpr spv::Op kAtomics[] = {OpAtomicIAdd, OpAtomicAnd,  OpAtomicOr,   OpAtomicXor,      OpAtomicSMin,
                                OpAtomicSMax, OpAtomicUMin, OpAtomicUMax, OpAtomicExchange, OpAtomicCompareExchange};

}  // namespace

// A work-item's own memory.

Word FunctionWriter::variable(Word pointee) {
  const spirv::Body::Detour detour(out.code, variables_position_);
  return emit(OpVariable, {out.pointer_to(StorageClass::Function, pointee), StorageClass::Function});
}

Word FunctionWriter::own_variable(TypeId pointee) {
  const Word made = variable(out.type_of(pointee));
  if (!module.types[pointee].is_numeric()) clear(made, pointee);
  return made;
}

Word FunctionWriter::state_member(uint32_t index) {
  const Word member = out.pointer_to(StorageClass::Function, out.type_of(out.state_members()[index]));
  return emit(OpInBoundsAccessChain, {member, state_, out.u32(index)});
}

void FunctionWriter::clear(Word variable, TypeId pointee) {
  const ir::Type array = module.types[pointee];
  if (array.is_numeric() || array.count <= kLongestStoredArray)
    return out.code.add(OpStore, {variable, out.zero(pointee)});
  repeat(array.count, ir::kVoid, 0, [&](Word index, Word /*state*/) {
    const Word element = out.pointer_to(StorageClass::Function, out.type_of(array.element));
    clear(emit(OpInBoundsAccessChain, {element, variable, index}), array.element);
    return Word{0};
  });
}

// A variable or a Private global, or an element of either.
Word FunctionWriter::access_own(const Instruction& it) {
  const bool is_element = ir::is_local(it[0]) && source[it[0]].op == Op::Access;
  const ValueId whole = is_element ? source[it[0]][0] : it[0];
  const Word base = ir::is_local(whole) ? values_[whole] : state_member(out.member_of(module.global_of(whole)));
  const auto reach = [&](Word place) {
    if (it.op == Op::Load) return apply(OpLoad, it.type, {place});
    out.code.add(OpStore, {place, (*this)[it[1]]});
    return Word{0};
  };
  if (!is_element) return reach(base);
  const ir::Type array = module.types[module.types[type(whole)].element];
  const ValueId index = source[it[0]][1];
  const Word is_within = ir::is_local(index) ? apply(OpULessThan, ir::kBool, {(*this)[index], out.u32(array.count)})
                                             : (*this)[module.boolean(immediate(module, index) < array.count)];
  return when(is_within, it.type, [&] {
    const Word element = out.pointer_to(StorageClass::Function, out.type_of(array.element));
    return reach(emit(OpAccessChain, {element, base, (*this)[index]}));
  });
}

// Memory that is reached by its bytes.

StorageClass FunctionWriter::storage_of(ValueId address) const {
  const std::optional<KernelOp> op = kernel_op(module, module.definition(source, address));
  if (op == KernelOp::Shared) return StorageClass::Workgroup;
  if (op == KernelOp::Tables) return StorageClass::UniformConstant;
  return op == KernelOp::Frame ? StorageClass::Function : StorageClass::CrossWorkgroup;
}

Word FunctionWriter::pointer(ValueId address, Word offset, TypeId pointee, Word lane) {
  const StorageClass storage = storage_of(address);
  const Word bytes = out.pointer_to(storage, out.byte_type());
  Word base = 0;
  switch (storage) {
    case StorageClass::Workgroup: base = out.shared_memory(); break;
    case StorageClass::UniformConstant: base = out.tables(); break;
    case StorageClass::Function: base = state_member(static_cast<uint32_t>(out.state_members().size() - 1)); break;
    default: base = component_at(address, lane); break;
  }
  base = emit(storage == StorageClass::CrossWorkgroup ? OpConvertUToPtr : OpBitcast, {bytes, base});
  return emit(OpBitcast,
              {out.pointer_to(storage, out.type_of(pointee)), emit(OpPtrAccessChain, {bytes, base, offset})});
}

// Stores the value, or loads if there is none. Direct3D aligns a double in a raw buffer to four bytes only.
Word FunctionWriter::move(Word place, TypeId type, Word value) {
  const uint32_t alignment = std::min<uint32_t>(dxil::bytes_of(module.types[type].scalar), sizeof(uint32_t));
  if (value == 0) return apply(OpLoad, type, {place, spv::MemoryAccessMask::Aligned, alignment});
  out.code.add(OpStore, {place, value, spv::MemoryAccessMask::Aligned, alignment});
  return 0;
}

// A thread's.
Word FunctionWriter::access(ValueId id, const Instruction& it) {
  const ValueId written = it.type == ir::kVoid ? it[MemoryOperand::Written] : ValueId{};
  const ir::Type whole = module.types[written ? type(written) : it.type];
  const TypeId scalar = ir::scalar_type(whole.scalar);
  const uint32_t bytes = dxil::bytes_of(whole.scalar);
  const Word first = (*this)[it[MemoryOperand::Offset]];
  const Word limit = (*this)[it[MemoryOperand::Limit]];
  // Unless the offset is known to be small, a sum might wrap round, so it is taken from the limit instead.
  const std::optional<uint64_t> known = module.bits(it[MemoryOperand::Offset]);
  const bool is_small = known && *known <= Descriptor::kMaxSize;
  const uint32_t start = is_small ? static_cast<uint32_t>(*known) : 0;
  const Word room = limit == 0 || is_small
                        ? limit
                        : apply(OpISub, ir::kU32, {limit, compute(Op::UMin, ir::kU32, ir::kU32, {first, limit})});
  SmallVector<Word> parts;
  for (uint32_t i = 0; i < whole.count; ++i) {
    Word guard = (*this)[it[MemoryOperand::Mask]];
    if (limit != 0) {
      const Word fits = apply(OpULessThanEqual, ir::kBool, {out.u32(start + (i + 1) * bytes), room});
      guard = it[MemoryOperand::Mask] == module.boolean(true) ? fits : apply(OpLogicalAnd, ir::kBool, {guard, fits});
    }
    parts.push_back(when(guard, written ? ir::kVoid : scalar, [&] {
      const Word offset = i == 0 ? first : apply(OpIAdd, ir::kU32, {first, out.u32(i * bytes)});
      const Word place = pointer(it[MemoryOperand::Address], offset, scalar);
      return move(place, scalar, written ? component(written, i) : 0);
    }));
  }
  return written ? 0 : define_parts(id, parts);
}

// A packet's access, or any atomic. OpenCL has no masks, so unless it is a whole vector it goes lane by lane.
Word FunctionWriter::transfer(const Instruction& it, KernelOp op) {
  const ValueId address = it[MemoryOperand::Address];
  const ValueId offsets = it[MemoryOperand::Offset];
  const ValueId mask = it[MemoryOperand::Mask];
  const ValueId written = it.type == ir::kVoid ? it[MemoryOperand::Value] : ValueId{};
  const TypeId whole = written ? type(written) : it.type;
  const ir::Type shape = module.types[whole];
  const bool is_consecutive = op == KernelOp::LoadConstant || op == KernelOp::Load || op == KernelOp::Store;
  if (is_consecutive && mask == module.integer(type(mask), 1)) {
    const Word place = pointer(address, (*this)[offsets], whole);
    return move(place, whole, (*this)[written]);
  }

  const TypeId scalar = ir::scalar_type(shape.scalar);
  const auto one_lane = [&](Word lane) {
    return when(component_at(mask, lane), written ? ir::kVoid : scalar, [&] {
      Word offset = component_at(offsets, lane);
      if (is_consecutive && lane != 0) {
        offset =
            apply(OpIAdd, ir::kU32, {offset, apply(OpIMul, ir::kU32, {lane, out.u32(dxil::bytes_of(shape.scalar))})});
      }
      if (op == KernelOp::Atomic) return update(it, offset, scalar, lane);
      const Word place = pointer(address, offset, scalar, lane);
      return move(place, scalar, component_at(written, lane));
    });
  };
  if (shape.count == 1) return one_lane(0);
  return repeat(shape.count, it.type, written ? 0 : out.zero(it.type), [&](Word lane, Word results) {
    const Word result = one_lane(lane);
    return written ? 0 : apply(OpVectorInsertDynamic, it.type, {results, result, lane});
  });
}

// Direct3D's atomics order no other access. Floats go by their bits.
Word FunctionWriter::update(const Instruction& it, Word offset, TypeId scalar, Word lane) {
  const ir::ScalarInfo& row = info(module.types[scalar].scalar);
  const TypeId integer = row.bits == 64 ? kAddress : ir::kU32;
  if (integer == kAddress) out.require(spv::Capability::Int64Atomics);
  const auto bits = [&](uint32_t operand) {
    const Word value = component_at(it[operand], lane);
    return row.is_float ? apply(OpBitcast, integer, {value}) : value;
  };
  const ValueId address = it[MemoryOperand::Address];
  const spv::Scope scope = storage_of(address) == StorageClass::Workgroup ? spv::Scope::Workgroup : spv::Scope::Device;
  const Word relaxed = out.u32(spv::MemorySemanticsMask::MaskNone);
  const bool compares = static_cast<bool>(it[MemoryOperand::Expected]);
  spirv::OperandList operands{pointer(address, offset, integer, lane), out.u32(scope), relaxed};
  if (compares) operands.push_back(relaxed);
  operands.push_back(bits(MemoryOperand::Value));
  if (compares) operands.push_back(bits(MemoryOperand::Expected));
  const uint32_t index = immediate(module, it[MemoryOperand::Operation]) - static_cast<uint32_t>(Op::AtomicAdd);
  const Word old = apply(kAtomics[index], integer, operands);
  return row.is_float ? apply(OpBitcast, scalar, {old}) : old;
}

void FunctionWriter::barrier(const Instruction& it) {
  using Semantics = spv::MemorySemanticsMask;
  using enum ir::BarrierFlag;
  const auto has = [&](ir::BarrierFlag flag) {
    return (immediate(module, it[0]) & ir::BarrierFlags(flag).bits()) != 0;
  };
  const bool orders_buffers = has(DeviceMemory) || has(DeviceMemoryInGroup);
  Semantics semantics = Semantics::SequentiallyConsistent;
  if (orders_buffers) semantics = semantics | Semantics::CrossWorkgroupMemory;
  if (has(WorkgroupMemory) || !orders_buffers) semantics = semantics | Semantics::WorkgroupMemory;
  const Word group = out.u32(spv::Scope::Workgroup);
  const Word scope = has(DeviceMemory) ? out.u32(spv::Scope::Device) : group;
  if (has(SyncGroup) && work_items(out.program) > 1) {
    out.code.add(OpControlBarrier, {group, scope, out.u32(semantics)});
  } else {
    out.code.add(OpMemoryBarrier, {scope, out.u32(semantics)});
  }
}

}  // namespace sheen::kernel::opencl
