// Constants, and LLVM's own arithmetic. An i16 has exactly 16 bits even where it stands for minimum precision, since
// LLVM has folded its constants and comparisons at that width.
#include <algorithm>

#include "base/half.h"
#include "dxil/read/lift/lifter.h"
#include "ir/verify/checks.h"

namespace sheen::dxil::lifting {
namespace {

using bitcode::BinaryCode;
using bitcode::CastCode;
using bitcode::Predicate;

struct BinaryOps {
  Op integers;
  Op floats = Op::Nop;
  Op bools = Op::Nop;
};
// By BinaryCode.
constexpr BinaryOps kBinaryOps[] = {
    {Op::Add, Op::FAdd, Op::Xor},
    {Op::Sub, Op::FSub, Op::Xor},
    {Op::Mul, Op::FMul, Op::And},
    {Op::UDiv},
    {Op::SDiv, Op::FDiv},
    {Op::URem},
    {Op::SRem, Op::FRem},
    {Op::Shl},
    {Op::UShr},
    {Op::SShr},
    {Op::And, Op::Nop, Op::And},
    {Op::Or, Op::Nop, Op::Or},
    {Op::Xor, Op::Nop, Op::Xor},
};

struct Comparison {
  Op op;
  bool swaps = false;
};
// From Predicate::Eq on.
constexpr Comparison kComparisons[] = {{Op::Eq},  {Op::Ne},        {Op::ULt, true}, {Op::ULe, true}, {Op::ULt},
                                       {Op::ULe}, {Op::SLt, true}, {Op::SLe, true}, {Op::SLt},       {Op::SLe}};

// What a scalar is when its bits are read.
Scalar exact_scalar(Scalar scalar) { return scalar == Scalar::MinF16 ? Scalar::F16 : scalar; }

Scalar integer_like(Scalar scalar) {
  return ir::info(scalar).bits == 16 ? Scalar::U16 : ir::info(scalar).bits == 32 ? Scalar::U32 : Scalar::U64;
}

}  // namespace

TypeId Lifter::scalar_type(bitcode::TypeId type) const {
  if (lane_) type = lane_type(type);
  const bool is_integer = program_[type].code == bitcode::TypeCode::Integer;
  const Scalar half = module_.has_native_16bit ? Scalar::F16 : Scalar::MinF16;
  switch (program_.width(type)) {
    case 1: return ir::kBool;
    case 8: return ir::kU32;  // Only a dx.op's constants have eight bits.
    case 16: return ir::scalar_type(is_integer ? Scalar::U16 : half);
    case 32: return is_integer ? ir::kU32 : ir::kF32;
    case 64: return ir::scalar_type(is_integer ? Scalar::U64 : Scalar::F64);
    default: refuse("a value that is not a scalar");
  }
}

Lifted Lifter::lifted(Form form, ir::Values parts, ValueId variable) { return {form, variable, arena_.copy(parts)}; }

ValueId Lifter::constant(bitcode::TypeId type, uint64_t bits) {
  const TypeId scalar = scalar_type(type);
  if (scalar != ir::scalar_type(Scalar::MinF16)) return module_.constant(scalar, bits);
  return module_.real(scalar, half_to_double(static_cast<uint16_t>(bits)));
}

Lifted Lifter::lookup(bitcode::Value value) {
  switch (value.kind()) {
    case bitcode::Value::Kind::Variable: return variable_address(value.index());
    case bitcode::Value::Kind::Constant: {
      const bitcode::Constant& source = program_.module.constants[value.index()];
      if (program_.pointee(source.type)) return constant_address(source);
      if (lanes_of(source.type) != 0) return constant_vector(value);
      const std::optional<uint64_t> bits = program_.bits(value);
      return plain(bits ? constant(source.type, *bits) : module_.undefined(scalar_type(source.type)));
    }
    case bitcode::Value::Kind::Local:
      if (const Lifted& vector = locals_[value.index()].lifted; lane_ && vector.form == Form::Vector) {
        if (*lane_ >= vector.parts.size()) fail("an operand has too few components");
        return {Form::Plain, {}, vector.parts.subspan(*lane_, 1)};
      }
      if (locals_[value.index()].lifted.form != Form::Missing) return locals_[value.index()].lifted;
      [[fallthrough]];
    default: fail("a value is used where it may not exist");
  }
}

ValueId Lifter::value_of(bitcode::Value value) {
  const Lifted found = lookup(value);
  if (found.form != Form::Plain) fail("an operand has the wrong type");
  return found.parts[0];
}

ValueId Lifter::value_of(bitcode::Value value, TypeId type) {
  const ValueId found = value_of(value);
  if (builder_.type_of(found) != type) fail("an operand has the wrong type");
  return found;
}

ValueId Lifter::make(Op op, TypeId type, ir::Values operands) {
  ValueList list(operands);
  const ir::Instruction candidate{.op = op, .type = type, .count = list.size(), .first = list.data()};
  const std::string fault = ir::verifier::check_types(module_, builder_.code(), candidate);
  if (!fault.empty()) fail("in '{}', {}", ir::info(op).name, fault);
  return builder_.emit(op, type, operands);
}

void Lifter::keep(ValueId value) {
  if (context_.purpose != LiftFor::Validator || !value || !ir::is_local(value)) return;
  // Only a query's own operations may take it.
  if (builder_.type_of(value) == types_.ray_query())
    value = make(Op::RayQueryGet, ir::kU32,
                 {value, u32(static_cast<uint32_t>(ir::RayProperty::Status)), module_.boolean(true)});
  builder_.emit(Op::TargetWrite, ir::kVoid, {u32(static_cast<uint32_t>(DxOp::Keep)), value});
}

ValueId Lifter::opaque(ValueId value) {
  const TypeId type = builder_.type_of(value);
  if (context_.purpose != LiftFor::Validator || types_[type].kind != ir::TypeKind::Scalar) return value;
  return builder_.emit(Op::TargetWrite, type, {u32(static_cast<uint32_t>(DxOp::Keep)), value});
}

// Between two integers or bools, or between two floats.
ValueId Lifter::resize(ValueId value, Scalar to, bool is_signed) {
  const TypeId type = ir::scalar_type(ir::info(to).value);
  if (builder_.type_of(value) == type) return value;
  if (to == Scalar::Bool) return make(Op::Ne, type, {value, module_.zero(builder_.type_of(value))});
  if (ir::info(to).is_float) return make(Op::FConvert, type, {value});
  if (!is_signed) return make(Op::UConvert, type, {value});
  if (builder_.type_of(value) == ir::kBool)
    return builder_.select(value, module_.integer(type, -1), module_.zero(type));
  return make(Op::SConvert, type, {value});
}

// Keeps the low bits.
ValueId Lifter::reinterpret(ValueId value, Scalar to) {
  if (builder_.type_of(value) == ir::scalar_type(to)) return value;
  if (builder_.type_of(value) == types_.ray_query()) refuse("a ray query that is no local variable");
  const Scalar from = exact_scalar(scalar_of(value));
  if (ir::info(from).is_float) value = make(Op::Bitcast, ir::scalar_type(integer_like(from)), {resize(value, from)});
  if (!ir::info(to).is_float) return resize(value, to);
  const Scalar exact = exact_scalar(to);
  return resize(make(Op::Bitcast, ir::scalar_type(exact), {resize(value, integer_like(exact))}), to);
}

void Lifter::lift_step() {
  if (step_->code == InstructionCode::Allocate) return;
  const bool passes_vectors_whole =
      step_->code == InstructionCode::Call &&
      !program_.module.functions[operand(kCalleeOperand).index()].name.starts_with("dx.op.");
  const uint32_t lanes = passes_vectors_whole ? 0 : step_lanes();
  const Lifted result = lanes != 0 ? lift_on_vectors(lanes) : lift_instruction();
  if (!step_->result) return;
  if (program_.width(result_type()) != 0) {
    const TypeId type = result.form == Form::Plain ? builder_.type_of(result.parts[0]) : ir::kVoid;
    if (type != scalar_type(result_type()) && type != types_.ray_query()) fail("a result has the wrong type");
  }
  if (!result.parts.empty()) keep(result.parts[0]);
  locals_[step_->result.index()].lifted = lifted(result.form, result.parts, result.variable);
}

Lifted Lifter::lift_instruction() {
  switch (step_->code) {
    case InstructionCode::Binary: return plain(lift_binary());
    case InstructionCode::Compare: return plain(lift_comparison());
    case InstructionCode::Cast:
      return program_.pointee(result_type()) ? cast_address(operand(0), result_type()) : plain(lift_cast());
    case InstructionCode::Select: return lift_select();
    case InstructionCode::ExtractValue: return plain(lift_field());
    case InstructionCode::Element: return element_address(operand(2), step_->operands.subspan(3));
    case InstructionCode::Load: return plain(lift_load());
    case InstructionCode::Store: lift_store(); return {};
    case InstructionCode::Atomic:
    case InstructionCode::CompareExchange: return lift_atomic();
    case InstructionCode::Call: return lift_call();
    default: refuse("an instruction on structs");
  }
}

ValueId Lifter::lift_binary() {
  const TypeId type = scalar_type(result_type());
  const bool is_float = ir::info(types_[type].scalar).is_float;
  const BinaryOps ops =
      operand(2).index() < std::size(kBinaryOps) ? kBinaryOps[operand(2).index()] : BinaryOps{Op::Nop};
  const Op op = is_float ? ops.floats : type == ir::kBool ? ops.bools : ops.integers;
  if (op == Op::Nop) fail("there is no such operation on its type");
  builder_.is_precise |= is_float && (step_->operands.size() < 4 || operand(3).index() == 0);
  return make(op, type, {value_of(operand(0)), value_of(operand(1))});
}

ValueId Lifter::lift_comparison() {
  ValueId left = value_of(operand(0));
  ValueId right = value_of(operand(1), builder_.type_of(left));
  const uint32_t predicate = operand(2).index();
  const uint32_t row = predicate - static_cast<uint32_t>(Predicate::Eq);
  if (row >= std::size(kComparisons)) {
    builder_.is_precise |= step_->operands.size() < 4 || operand(3).index() == 0;
    return compare_floats(predicate, left, right);
  }
  const Comparison comparison = kComparisons[row];
  if (comparison.swaps) std::swap(left, right);
  if (builder_.type_of(left) == ir::kBool && comparison.op >= Op::SLt) {
    left = resize(left, Scalar::U32, true);
    right = resize(right, Scalar::U32, true);
  }
  return make(comparison.op, ir::kBool, {left, right});
}

ValueId Lifter::compare_floats(uint32_t outcomes, ValueId left, ValueId right) {
  enum : uint8_t { kEqual = 1, kGreater = 2, kLess = 4, kUnordered = 8, kAll = 15 };
  const auto test = [&](Op op, ValueId a, ValueId b) { return make(op, ir::kBool, {a, b}); };
  if (outcomes > kAll) fail("there is no comparison {}", outcomes);
  if (outcomes == (kAll & ~kEqual)) return test(Op::FNe, left, right);
  if ((outcomes & kUnordered) != 0) {
    const ValueId opposite = compare_floats(outcomes ^ kAll, left, right);
    builder_.is_precise = true;  // Or it might become the ordered comparison.
    return builder_.unary(Op::Not, opposite);
  }
  if (outcomes <= kEqual) return outcomes == kEqual ? test(Op::FEq, left, right) : module_.boolean(false);
  const Op op = (outcomes & kEqual) != 0 ? Op::FLe : Op::FLt;
  const ValueId below = (outcomes & kLess) != 0 ? test(op, left, right) : module_.boolean(false);
  const ValueId above = (outcomes & kGreater) != 0 ? test(op, right, left) : module_.boolean(false);
  return builder_.binary(Op::Or, below, above);
}

ValueId Lifter::lift_cast() {
  const ValueId value = value_of(operand(0));
  const TypeId type = scalar_type(result_type());
  const Scalar to = types_[type].scalar;
  const auto low_bit = [&](ValueId integer) {
    const TypeId from = builder_.type_of(integer);
    if (types_[from].kind != ir::TypeKind::Scalar) fail("an operand has the wrong type");
    return resize(make(Op::And, from, {integer, module_.constant(from, 1)}), Scalar::Bool);
  };
  switch (static_cast<CastCode>(operand(2).index())) {
    case CastCode::Trunc: return type == ir::kBool ? low_bit(value) : resize(value, to);
    case CastCode::ZExt:
    case CastCode::FTrunc:
    case CastCode::FExt: return resize(value, to);
    case CastCode::SExt: return resize(value, to, true);
    case CastCode::FToU:
    case CastCode::FToS:
      if (type == ir::kBool) return low_bit(make(Op::FToS, ir::kU32, {value}));
      return make(operand(2) == CastCode::FToU ? Op::FToU : Op::FToS, type, {value});
    case CastCode::UToF: return make(Op::UToF, type, {value});
    case CastCode::SToF:
      return make(Op::SToF, type, {builder_.type_of(value) == ir::kBool ? resize(value, Scalar::U32, true) : value});
    case CastCode::Bitcast: return reinterpret(value, to);
    default: fail("DXIL has no cast {}", operand(2).index());
  }
}

Lifted Lifter::lift_select() {
  const ValueId condition = value_of(operand(2), ir::kBool);
  const Lifted then = lookup(operand(0));
  const Lifted otherwise = lookup(operand(1));
  if (then.form != otherwise.form || then.variable != otherwise.variable ||
      then.parts.size() != otherwise.parts.size()) {
    refuse("a choice between unlike values");
  }
  ValueList parts;
  for (size_t i = 0; i < then.parts.size(); ++i) {
    parts.push_back(make(Op::Select, builder_.type_of(then.parts[i]), {condition, then.parts[i], otherwise.parts[i]}));
  }
  return lifted(then.form, parts, then.variable);
}

ValueId Lifter::lift_field() {
  const Lifted whole = lookup(operand(0));
  if (whole.form != Form::Fields) fail("an operand has the wrong type");
  return operand(1).index() < whole.parts.size() ? whole.parts[operand(1).index()] : constant(result_type(), 0);
}

}  // namespace sheen::dxil::lifting
