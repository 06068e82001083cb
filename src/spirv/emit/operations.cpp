// Arithmetic, and the other operations that touch no memory.
#include <iterator>

#include "ir/evaluate.h"
#include "spirv/emit/function_writer.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using ir::Scalar;
using ir::ValueId;
using enum spv::Op;

enum class Trait : uint8_t {
  AnyOperands,  // Of either sign.
  AnyResult,
  Shifts,
  Swaps,
  Contracts,  // A driver may fuse it, unless it is precise.
};

struct Operation {
  Opcode code;
  Flags<Trait, uint8_t> traits;
};

constexpr auto kOperations = [] {
  using enum Trait;
  std::array<Operation, std::size(ir::op_table::kRows)> table{};
#define OPERATION(op, instruction, ...) table[static_cast<size_t>(Op::op)] = {opcode(instruction), {__VA_ARGS__}};
#include "spirv/emit/operations.def"
#undef OPERATION
  return table;
}();
constexpr const Operation& operation_of(Op op) { return kOperations[static_cast<size_t>(op)]; }

Opcode logical(Op op) {
  switch (op) {
    case Op::And: return opcode(OpLogicalAnd);
    case Op::Or: return opcode(OpLogicalOr);
    case Op::Not: return opcode(OpLogicalNot);
    case Op::Eq: return opcode(OpLogicalEqual);
    case Op::Xor:
    case Op::Ne: return opcode(OpLogicalNotEqual);
    default: return operation_of(op).code;
  }
}

Opcode ignoring_nans(Op op) {
  switch (op) {
    case Op::FMin: return opcode(GLSLstd450FMin);
    case Op::FMax: return opcode(GLSLstd450FMax);
    case Op::FClamp:
    case Op::Saturate: return opcode(GLSLstd450FClamp);
    default: return operation_of(op).code;
  }
}

}  // namespace

void FunctionWriter::write_operation(ValueId id, const Instruction& it) {
  if (it.op >= Op::UConvert && it.op <= Op::UToF) return write_conversion(id, it);
  if (specialize(id, it)) return;
  const Sign wanted = values_[id].sign;
  if (const Word result = special_operation(it, wanted)) return finish_operation(id, it, result, wanted);
  if (operation_of(it.op).code) return write_simple(id, it);

  switch (it.op) {
    case Op::EmitVertex:
    case Op::EndPrimitive:
      if (context_.entry.settings.stream_count <= 1)
        return add(it.op == Op::EmitVertex ? OpEmitVertex : OpEndPrimitive, {});
      return add(it.op == Op::EmitVertex ? OpEmitStreamVertex : OpEndStreamPrimitive, {value(it[0])});
    case Op::Print: {
      constexpr Word kDebugPrintf = 1;
      OperandList operands{types_.of(ir::kVoid), out_.printf_instructions(), kDebugPrintf,
                           out_.string(module_.strings[immediate(it[0])])};
      for (const ValueId argument : it.operands().subspan(1)) operands.push_back(any_sign(argument));
      compute(OpExtInst, operands);
      return;
    }
    default:
      context_.error("'{}' is not supported yet in SPIR-V", ir::info(it.op).name);
      return define(id, out_.new_id());
  }
}

void FunctionWriter::write_simple(ValueId id, const Instruction& it) {
  const Operation& operation = operation_of(it.op);
  Opcode code = context_.options.finite_math_only ? ignoring_nans(it.op) : operation.code;
  if (shape_of(it[0]).scalar == Scalar::Bool) code = logical(it.op);

  OperandList operands;
  for (uint32_t i = 0; i < it.count; ++i) {
    const ValueId operand = it[operation.traits.has(Trait::Swaps) ? 1 - i : i];
    if (i == 1 && operation.traits.has(Trait::Shifts)) {
      operands.push_back(shift_count(operand));
    } else {
      operands.push_back(operation.traits.has(Trait::AnyOperands) ? any_sign(operand) : value(operand));
    }
  }
  if (it.op == Op::Saturate) {
    for (const double bound : {0.0, 1.0}) operands.push_back(value(module_.real(it.type, bound)));
  }
  const Sign sign = operation.traits.has(Trait::AnyResult) ? values_[id].sign : Sign::Unsigned;
  finish_operation(id, it, compute(code, types_.of(it.type, sign), operands), sign);
}

// Integer arithmetic on specialisation constants is done once, when the pipeline is made.
bool FunctionWriter::specialize(ValueId id, const Instruction& it) {
  const bool is_listed = (it.op >= Op::Add && it.op <= Op::UShr) || (it.op >= Op::Eq && it.op <= Op::ULe);
  if (!is_listed || it.count != 2 || module_.types[it.type].kind != ir::TypeKind::Scalar) return false;
  const auto is_specialized = [&](ValueId operand) { return ir::is_local(operand) && values_[operand].is_specialized; };
  const auto is_fixed = [&](ValueId operand) { return is_specialized(operand) || module_.bits(operand); };
  const Operation& operation = operation_of(it.op);
  if (!is_fixed(it[0]) || !is_fixed(it[1]) || (operation.traits.has(Trait::Shifts) && is_specialized(it[1])))
    return false;
  // A cast is no constant.
  const bool is_signed = sign_of(it[0]) == Sign::Signed || sign_of(it[1]) == Sign::Signed;
  if (is_signed && !operation.traits.has(Trait::AnyOperands)) return false;

  const Opcode code = shape_of(it[0]).scalar == Scalar::Bool ? logical(it.op) : operation.code;
  define(id, out_.declare(OpSpecConstantOp, {types_.of(it.type), code.bits, any_sign(it[0]), any_sign(it[1])}));
  return values_[id].is_specialized = true;
}

// Gives zero if the operation has no better form than its row's.
Word FunctionWriter::special_operation(const Instruction& it, Sign sign) {
  switch (it.op) {
    case Op::FMul:
      for (const uint32_t side : {1U, 0U}) {
        const ValueId scale = splatted(it[side]);
        if (scale) return compute(OpVectorTimesScalar, {types_.of(it.type), value(it[1 - side]), value(scale)});
      }
      return 0;
    case Op::Select: {
      const ValueId shared = context_.has(Environment::Vulkan11Spirv14) ? splatted(it[0]) : ValueId{};
      return compute(
          OpSelect, {types_.of(it.type, sign), value(shared ? shared : it[0]), value(it[1], sign), value(it[2], sign)});
    }
    case Op::SMad:
    case Op::UMad: {
      const Word type = types_.of(it.type, sign);
      return compute(OpIAdd, {type, compute(OpIMul, {type, any_sign(it[0]), any_sign(it[1])}), any_sign(it[2])});
    }
    default: return 0;
  }
}

// SPIR-V does not define a shift by the width or more.
Word FunctionWriter::shift_count(ValueId count) {
  const Instruction it = definition(resolve(count));
  if (ir::is_constant(resolve(count))) {
    const ValueId mask = module_.integer(it.type, ir::info(module_.types[it.type].scalar).bits - 1);
    return value(ir::evaluate(module_, Op::And, it.type, std::array{resolve(count), mask}));
  }
  const uint32_t width = ir::info(module_.types[it.type].scalar).bits;
  const bool is_bounded = (it.op == Op::And || it.op == Op::UMin) && ir::is_constant(it[1]) &&
                          module_.bits(ir::uniform_constant(module_, it[1])).value_or(width) < width;
  if (is_bounded) return any_sign(count);
  return compute(OpBitwiseAnd, {types_.of(it.type), any_sign(count), value(module_.integer(it.type, width - 1))});
}

void FunctionWriter::write_conversion(ValueId id, const Instruction& it) {
  const Scalar from = shape_of(it[0]).scalar;
  if (from == Scalar::Bool) {
    const Sign sign = values_[id].sign;
    const Word result =
        compute(OpSelect, {types_.of(it.type, sign), value(it[0]), value(module_.integer(it.type, 1), sign),
                           value(module_.zero(it.type), sign)});
    return finish_operation(id, it, result, sign);
  }
  // A minimum precision is a decoration, not a type.
  const bool is_free = it.op <= Op::FConvert && ir::info(from).bits == ir::info(module_.types[it.type].scalar).bits;
  return is_free ? alias(id, it[0]) : write_simple(id, it);
}

void FunctionWriter::write_target(ValueId id, const Instruction& it) {
  const Opcode code{immediate(it[0])};
  OperandList operands;
  for (const ValueId operand : it.operands().subspan(1)) operands.push_back(value(operand));
  if (code.bits == opcode(OpTraceNV).bits || code.bits == opcode(OpExecuteCallableNV).bits) {
    operands.back() = out_.u32(variables_.of(module_.global_of(it.operands().back())).location.value_or(0));
  }
  if (it.type == ir::kVoid) return add(static_cast<spv::Op>(code.bits), operands);
  if (code.bits == opcode(OpLoad).bits && context_.options.vulkan_memory_model)
    operands.push_back(spv::MemoryAccessMask::Volatile);
  finish_operation(id, it, compute(code, types_.of(it.type), operands), Sign::Unsigned);
}

void FunctionWriter::finish_operation(ValueId id, const Instruction& it, Word result, Sign sign) {
  relax(result, it.type);
  if (it.flags.has(ir::InstructionFlag::Precise) && operation_of(it.op).traits.has(Trait::Contracts)) {
    out_.decorate(result, spv::Decoration::NoContraction);
  }
  define(id, result, sign);
}

}  // namespace sheen::spirv
