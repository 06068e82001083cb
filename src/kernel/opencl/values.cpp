// Sends each operation to its writer, and builds vectors.
#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>

#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::opencl {

using ir::Op;
using enum spv::Op;

Word FunctionWriter::emit(spv::Op op, Operands type_and_operands) {
  const Word id = out.new_id();
  out.code.add_value(op, id, type_and_operands);
  return id;
}

Word FunctionWriter::apply(spv::Op op, TypeId result, Operands operands) {
  spirv::OperandList all{out.type_of(result)};
  all.append(operands);
  return emit(op, all);
}

// Values.

Word FunctionWriter::operator[](ValueId value) {
  if (!ir::is_local(value)) return value ? out.constant_of(value) : 0;
  if (first_parts_[value] == 0) return values_[value];
  return construct(type(value), std::span(parts_).subspan(first_parts_[value] - 1, module.types[type(value)].count));
}

Word FunctionWriter::define_parts(ValueId id, std::span<const Word> parts) {
  if (parts.size() == 1) return parts[0];
  if (out.program.lanes > 1) return construct(type(id), parts);
  first_parts_[id] = static_cast<uint32_t>(parts_.size() + 1);
  parts_.insert(parts_.end(), parts.begin(), parts.end());
  return 0;
}

// Intel's reader takes OpCompositeConstruct of constants only.
Word FunctionWriter::construct(TypeId type, std::span<const Word> parts) {
  Word vector = apply(OpCompositeInsert, type, {parts[0], out.zero(type), 0});
  if (static_cast<size_t>(std::ranges::count(parts, parts[0])) == parts.size()) {
    spirv::OperandList operands(2 + parts.size(), 0);
    operands[0] = operands[1] = vector;
    return apply(OpVectorShuffle, type, operands);
  }
  for (uint32_t i = 1; i < parts.size(); ++i) vector = apply(OpCompositeInsert, type, {parts[i], vector, i});
  return vector;
}

Word FunctionWriter::component(ValueId value, uint32_t index) {
  const Instruction definition = module.definition(source, value);
  const ir::Type whole = module.types[definition.type];
  if (whole.count == 1) return (*this)[value];
  if (!ir::is_local(value)) {
    return out.constant_of(definition.op == Op::Construct ? definition[index] : module.zero(whole.element));
  }
  if (first_parts_[value] != 0) return parts_[first_parts_[value] - 1 + index];
  return apply(OpCompositeExtract, whole.element, {values_[value], index});
}

Word FunctionWriter::component_at(ValueId value, Word index) {
  if (!value) return 0;
  const ir::Type whole = module.types[type(value)];
  return whole.count == 1 ? (*this)[value] : apply(OpVectorExtractDynamic, whole.element, {(*this)[value], index});
}

Word FunctionWriter::built_in(spv::BuiltIn which, uint32_t axis) {
  const TypeId sizes = module.types.vector(ir::Scalar::U64, 3);
  const Word all = apply(OpLoad, sizes, {out.built_in(which, sizes)});
  return apply(OpUConvert, ir::kU32, {apply(OpCompositeExtract, kAddress, {all, axis})});
}

// Each lane has its own bit, and the halves are joined until one word is left.
Word FunctionWriter::mask_bits(ValueId mask) {
  uint32_t count = module.types[type(mask)].count;
  const TypeId words = module.types.numeric(ir::Scalar::U32, count);
  ir::ValueList weights;
  for (uint32_t i = 0; i < count; ++i) weights.push_back(module.u32(1U << i));
  Word bits =
      apply(OpSelect, words, {(*this)[mask], out.constant_of(module.composite(words, weights)), out.zero(words)});
  for (count /= 2; count != 0; count /= 2) {
    const TypeId half = module.types.numeric(ir::Scalar::U32, count);
    const auto from = [&](uint32_t first) {
      if (count == 1) return apply(OpCompositeExtract, half, {bits, first});
      spirv::OperandList operands{bits, bits};
      for (uint32_t i = 0; i < count; ++i) operands.push_back(first + i);
      return apply(OpVectorShuffle, half, operands);
    };
    bits = apply(OpBitwiseOr, half, {from(0), from(count)});
  }
  return bits;
}

// Operations.

Word FunctionWriter::write_operation(ValueId id, const Instruction& it) {
  if (const std::optional<KernelOp> own = kernel_op(module, it)) return write_own(id, it, *own);
  switch (it.op) {
    case Op::Construct: {
      SmallVector<Word, 32> parts;
      for (const ValueId part : it.operands()) parts.push_back((*this)[part]);
      return define_parts(id, parts);
    }
    case Op::Extract:
      return ir::is_local(it[1]) ? component_at(it[0], (*this)[it[1]]) : component(it[0], immediate(module, it[1]));
    case Op::Any: return apply(OpAny, it.type, {(*this)[it[0]]});
    case Op::All: return apply(OpAll, it.type, {(*this)[it[0]]});
    case Op::Variable: {
      // A first value keeps it from being carried round the loops outside it.
      const TypeId pointee = module.types[it.type].element;
      if (module.types[pointee].is_numeric()) clear(values_[id], pointee);
      return values_[id];
    }
    case Op::Access: return 0;
    case Op::Load:
    case Op::Store: return access_own(it);
    case Op::Barrier: barrier(it); return 0;
    case Op::WaveLaneIndex: return lane_index();
    default: break;
  }
  if (has_trait(it.op, ir::Trait::Convergent)) return across_lanes(it);
  spirv::OperandList operands;
  for (const ValueId operand : it.operands()) operands.push_back((*this)[operand]);
  return compute(it.op, it.type, type(it[0]), operands);
}

Word FunctionWriter::write_own(ValueId id, const Instruction& it, KernelOp op) {
  switch (op) {
    case KernelOp::Arguments: return arguments_;
    case KernelOp::GroupId: return built_in(spv::BuiltIn::WorkgroupId, immediate(module, it[1]));
    case KernelOp::Slot:
      return work_items(out.program) == 1 ? out.u32(0) : built_in(spv::BuiltIn::LocalInvocationId, 0);
    case KernelOp::FirstSlot:
      return apply(OpIMul, ir::kU32, {built_in(spv::BuiltIn::LocalInvocationId, 0), out.u32(out.program.lanes)});
    case KernelOp::FirstActive: return (*this)[it[1]];  // A thread may count as running alone.
    case KernelOp::Call: return call(it);
    case KernelOp::Print: print(it); return 0;
    case KernelOp::ReadConstant:
    case KernelOp::Read:
    case KernelOp::Write: return access(id, it);
    case KernelOp::LoadConstant:
    case KernelOp::Load:
    case KernelOp::Store:
    case KernelOp::Gather:
    case KernelOp::Scatter:
    case KernelOp::Atomic: return transfer(it, op);
    case KernelOp::Shuffle: return shuffle(it);
    case KernelOp::Permute: {
      SmallVector<Word, 32> parts;
      for (uint32_t i = 0; i < out.program.lanes; ++i) parts.push_back(component_at(it[1], component(it[2], i)));
      return construct(it.type, parts);
    }
    case KernelOp::MaskBits: return mask_bits(it[1]);
    case KernelOp::FirstLane: return call_library(OpenCLLIB::Ctz, ir::kU32, {mask_bits(it[1])});
    default: return 0;  // The address of memory in another space, which only `pointer` looks at.
  }
}

Word FunctionWriter::shuffle(const Instruction& it) {
  spirv::OperandList operands{(*this)[it[1]], (*this)[it[2] ? it[2] : it[1]]};
  for (const ValueId index : module.constant_definition(it[3]).operands()) operands.push_back(immediate(module, index));
  return apply(OpVectorShuffle, it.type, operands);
}

Word FunctionWriter::call(const Instruction& it) {
  spirv::OperandList operands{out.function(ir::FunctionId{immediate(module, it[1])}), arguments_};
  if (state_ != 0) operands.push_back(state_);
  if (out.program.lanes > 1) operands.push_back((*this)[it[2]]);
  return apply(OpFunctionCall, ir::kVoid, operands);
}

}  // namespace sheen::kernel::opencl
