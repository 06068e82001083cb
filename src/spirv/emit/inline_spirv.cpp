// The types and instructions that a shader spells out for itself, and buffer pointers.
#include <algorithm>
#include <bit>

#include "spirv/emit/function_writer.h"

namespace sheen::spirv {
namespace {

void append_literal(OperandList& operands, uint64_t bits, ir::Scalar scalar) {
  operands.push_back(static_cast<Word>(bits));
  if (ir::info(scalar).bits == 64) operands.push_back(static_cast<Word>(bits >> 32));
}

constexpr auto kOpCooperativeMatrixLength = static_cast<spv::Op>(4460);

constexpr uint32_t lowest_bit(uint32_t value) { return value & (~value + 1); }

}  // namespace

Word TypeWriter::inline_type(ir::TypeId id) {
  using Kind = ir::SpirvTypeOperand::Kind;
  const ir::SpirvType type = types_.spirv_of(id);
  if (type.is_buffer_pointer()) return buffer_pointer(id);
  const bool holds_itself = std::ranges::count(open_types_, id.index, &Known::key) != 0;
  if (type.opcode == 0 || holds_itself) {
    context_.error(holds_itself
                       ? "this SPIR-V type holds itself"
                       : "this is no SPIR-V type: a 'vk::ext_type' needs a call of its 'vk::ext_type_def', and "
                         "a 'vk::Literal' or a 'vk::integral_constant' is only an operand");
    return of(ir::kU32);
  }
  open_types_.push_back({id.index, 0});
  OperandList operands;
  for (const ir::SpirvTypeOperand& operand : type.operands) {
    const ir::Scalar scalar = types_[operand.type].scalar;
    if (operand.kind == Kind::Literal) {
      append_literal(operands, operand.bits, scalar);
    } else if (operand.kind == Kind::Constant) {
      const Sign sign = ir::info(scalar).is_signed ? Sign::Signed : Sign::Unsigned;
      operands.push_back(constant(module_.constant(operand.type, operand.bits), sign));
    } else {
      operands.push_back(type.is_hidden_pointer() ? of(types_.value_type(operand.type))
                                                  : of(operand.type, Packing::Varying));
    }
  }
  open_types_.pop_back();
  const auto op = static_cast<spv::Op>(type.opcode);
  if (!operands.empty()) out_.features.require_for_width(op, operands[0].bits);
  return out_.type(op, operands);
}

// A struct that points to itself meets its pointer again while that is open, which then gets its id ahead of time.
Word TypeWriter::buffer_pointer(ir::TypeId id) {
  constexpr auto kStorage = spv::StorageClass::PhysicalStorageBuffer;
  out_.features.require(spv::Capability::PhysicalStorageBufferAddresses);
  const ir::TypeId pointee = types_.spirv_of(id).operands[1].type;
  const auto open = std::ranges::find(open_types_, id.index, &Known::key);
  if (open != open_types_.end() && types_[pointee].kind == ir::TypeKind::Struct) {
    if (open->id == 0) open->id = out_.forward_pointer(kStorage);
    return open->id;
  }
  if (module_.has_native_16bit && holds_16_bits(pointee))
    out_.features.require(spv::Capability::StorageBuffer16BitAccess);
  open_types_.push_back({id.index, 0});
  const Word target = of(pointee, device_packing());
  const Word promised = open_types_.back().id;
  open_types_.pop_back();
  return out_.pointer_type(kStorage, target, promised);
}

Word TypeWriter::handle(ir::TypeId id) {
  const ir::ResourceKind kind = types_.resource_of(id).kind;
  if (kind <= ir::ResourceKind::ComparisonSampler) return out_.type(spv::Op::OpTypeSampler);
  if (kind == ir::ResourceKind::AccelerationStructure) {
    out_.features.require(ir::is_ray_stage(context_.entry.stage) ? out_.features.ray_tracing()
                                                                 : spv::Capability::RayQueryKHR);
    return out_.type(spv::Op::OpTypeAccelerationStructureKHR);
  }
  if (ir::info(kind).dimensions != 0) return image({.type = id});
  context_.error("a buffer must be known at compile time to be used in SPIR-V");
  return of(ir::kU32);
}

// SPIR-V has no constant for it.
Word FunctionWriter::null_pointer(TypeId type) {
  const Body::Detour detour(out_.code, first_position_);
  return compute(spv::Op::OpBitcast, {types_.of(type), value(module_.zero(module_.types.vector(ir::Scalar::U32, 2)))});
}

uint32_t FunctionWriter::device_alignment(ValueId pointer) const {
  const Instruction it = definition(pointer);
  if (it.op != ir::Op::Dereference && it.op != ir::Op::Access) return 0;
  uint32_t alignment = it.op == ir::Op::Access ? device_alignment(it[0]) : std::max(immediate(it[1]), 1U);
  if (alignment == 0) return 0;
  const ir::Types& types = module_.types;
  if (it.op == ir::Op::Access) {
    const TypeId whole = shape_of(it[0]).element;
    uint32_t offset = 1;
    if (types[whole].kind == ir::TypeKind::Struct) {
      Placements placements;
      place_fields(types, whole, types_.device_packing(), placements);
      offset = placements[immediate(it[1])].offset;
    } else if (types[whole].kind == ir::TypeKind::Array) {
      offset = extent(types, whole, types_.device_packing()).stride * (ir::is_local(it[1]) ? 1 : immediate(it[1]));
    }
    if (offset != 0) alignment = std::min(alignment, lowest_bit(offset));
  }
  // Vulkan asks that much of every access.
  return std::max(alignment, extent(types, types[it.type].element, Packing::Scalar).alignment);
}

Word FunctionWriter::inline_operand(ir::SpirvUse use, ValueId argument) {
  const ir::Type shape = shape_of(argument);
  if (use == ir::SpirvUse::Loaded) return compute(spv::Op::OpLoad, {types_.of(shape.element), value(argument)});
  const bool is_buffer = shape.kind == ir::TypeKind::Resource && root_of(argument) &&
                         variables_.of(root_of(argument)).storage != spv::StorageClass::UniformConstant;
  if (use != ir::SpirvUse::Descriptor && !is_buffer)
    return value(argument, use == ir::SpirvUse::Signed ? Sign::Signed : Sign::Unsigned);
  if (!root_of(argument)) {
    context_.error("only a global resource can be passed by reference");
    return value(argument);
  }
  const Variable& variable = variables_.of(root_of(argument));
  return access_chain(descriptor_address(argument, variable.id), variable.descriptor_type);
}

void FunctionWriter::write_inline(ValueId id, const Instruction& it) {
  auto op = static_cast<spv::Op>(immediate(it[ir::SpirvOperand::Opcode]));
  const bool is_mode = op == spv::Op::OpExecutionMode || op == spv::Op::OpExecutionModeId;
  OperandList operands;
  if (const ValueId set = it[ir::SpirvOperand::Set]) {
    operands.append({{out_.instructions(module_.strings[immediate(set)]), std::exchange(op, spv::Op::OpExtInst)}});
  }
  ValueId stored;
  for (uint32_t i = ir::SpirvOperand::FirstArgument; i + 1 < it.count; i += 2) {
    const auto use = static_cast<ir::SpirvUse>(immediate(it[i]));
    const ValueId argument = it[i + 1];
    if (use == ir::SpirvUse::Literal) {
      append_literal(operands, module_.bits(argument).value_or(0), shape_of(argument).scalar);
    } else if (use == ir::SpirvUse::Result) {
      stored = argument;
    } else if (op == kOpCooperativeMatrixLength) {
      operands.push_back(type_of(argument));  // HLSL cannot pass a type, so a value stands for it.
    } else if (is_mode && op != spv::Op::OpExtInst) {
      if (ir::is_local(argument) && !values_[argument].is_specialized)
        context_.error("the operands of an execution mode must be constants or specialization constants");
      operands.push_back(any_sign(argument));
    } else {
      operands.push_back(inline_operand(use, argument));
    }
  }
  if (is_mode && op != spv::Op::OpExtInst) return out_.add_execution_mode(op, function_, operands);
  if (it.type == ir::kVoid && !stored && op != spv::Op::OpExtInst) return add(op, operands);

  const Sign sign = immediate(it[ir::SpirvOperand::IsSigned]) != 0 ? Sign::Signed : Sign::Unsigned;
  OperandList typed{stored ? types_.of(shape_of(stored).element) : types_.of(it.type, sign)};
  typed.append(operands);
  const bool is_constant = op >= spv::Op::OpConstantTrue && op <= spv::Op::OpSpecConstantOp;
  const Word result = is_constant ? out_.declare(op, typed) : compute(op, typed);
  if (stored) return add(spv::Op::OpStore, {value(stored), result});
  define(id, result, sign);
}

}  // namespace sheen::spirv
