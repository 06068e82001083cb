// Componentwise operations, on scalars and vectors alike. Where SPIR-V leaves a result undefined, it is the CPU's.
#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <cmath>

#include "kernel/op_rows.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::opencl {
namespace {

using ir::Op;
using ir::Scalar;
using ir::TypeId;
using enum spv::Op;

constexpr Row<spv::Op> kLogical[] = {{Op::And, OpLogicalAnd},
                                     {Op::Or, OpLogicalOr},
                                     {Op::Xor, OpLogicalNotEqual},
                                     {Op::Eq, OpLogicalEqual},
                                     {Op::Ne, OpLogicalNotEqual}};
constexpr Row<spv::Op> kDirect[] = {
    {Op::Add, OpIAdd},
    {Op::Sub, OpISub},
    {Op::Mul, OpIMul},
    {Op::And, OpBitwiseAnd},
    {Op::Or, OpBitwiseOr},
    {Op::Xor, OpBitwiseXor},
    {Op::Not, OpNot},
    {Op::Eq, OpIEqual},
    {Op::Ne, OpINotEqual},
    {Op::SLt, OpSLessThan},
    {Op::SLe, OpSLessThanEqual},
    {Op::ULt, OpULessThan},
    {Op::ULe, OpULessThanEqual},
    {Op::Select, OpSelect},
    {Op::FAdd, OpFAdd},
    {Op::FSub, OpFSub},
    {Op::FMul, OpFMul},
    {Op::FDiv, OpFDiv},
    {Op::FNeg, OpFNegate},
    {Op::FEq, OpFOrdEqual},
    {Op::FNe, OpFUnordNotEqual},
    {Op::FLt, OpFOrdLessThan},
    {Op::FLe, OpFOrdLessThanEqual},
};
constexpr Row<spv::Op> kConversions[] = {{Op::UConvert, OpUConvert}, {Op::SConvert, OpSConvert},
                                         {Op::FConvert, OpFConvert}, {Op::UToF, OpConvertUToF},
                                         {Op::SToF, OpConvertSToF},  {Op::Bitcast, OpBitcast}};
constexpr Row<spv::Op> kShifts[] = {
    {Op::Shl, OpShiftLeftLogical}, {Op::SShr, OpShiftRightArithmetic}, {Op::UShr, OpShiftRightLogical}};
constexpr Row<spv::Op> kDivisions[] = {{Op::SDiv, OpSDiv}, {Op::UDiv, OpUDiv}, {Op::SRem, OpSRem}, {Op::URem, OpUMod}};
// The test under which the first operand wins.
constexpr Row<spv::Op> kExtremes[] = {
    {Op::SMin, OpSLessThan}, {Op::SMax, OpSGreaterThan}, {Op::UMin, OpULessThan}, {Op::UMax, OpUGreaterThan}};
constexpr Row<OpenCLLIB::Entrypoints> kFunctions[] = {
    {Op::FRem, OpenCLLIB::Fmod},   {Op::FAbs, OpenCLLIB::Fabs}, {Op::FMin, OpenCLLIB::Fmin},
    {Op::FMax, OpenCLLIB::Fmax},   {Op::FMad, OpenCLLIB::Fma},  {Op::Fma, OpenCLLIB::Fma},
    {Op::Floor, OpenCLLIB::Floor}, {Op::Ceil, OpenCLLIB::Ceil}, {Op::Round, OpenCLLIB::Rint},
    {Op::Trunc, OpenCLLIB::Trunc}, {Op::Sqrt, OpenCLLIB::Sqrt}, {Op::Rsqrt, OpenCLLIB::Rsqrt},
    {Op::Exp2, OpenCLLIB::Exp2},   {Op::Log2, OpenCLLIB::Log2}, {Op::Sin, OpenCLLIB::Sin},
    {Op::Cos, OpenCLLIB::Cos},     {Op::Tan, OpenCLLIB::Tan},   {Op::Asin, OpenCLLIB::Asin},
    {Op::Acos, OpenCLLIB::Acos},   {Op::Atan, OpenCLLIB::Atan}, {Op::Sinh, OpenCLLIB::Sinh},
    {Op::Cosh, OpenCLLIB::Cosh},   {Op::Tanh, OpenCLLIB::Tanh},
};

class Arithmetic {
 public:
  // `operand` is the type of the first.
  Arithmetic(FunctionWriter& function, TypeId result, TypeId operand)
      : function_(function),
        out_(function.out),
        types_(function.module.types),
        result_(result),
        operand_(operand),
        truths_(of(Scalar::Bool)) {}

  Word compute(Op op, spirv::Operands operands) {
    const bool is_logical = operand_ == truths_;
    const Word a = operands[0].bits;
    const Word b = operands.size() > 1 ? operands[1].bits : 0;
    // Intel's reader gives up on OpLogicalNot, without a word.
    if (op == Op::Not && is_logical) return binary(OpLogicalNotEqual, a, number(1));
    if (const auto* code = find(kLogical, op); code && is_logical) return function_.apply(*code, result_, operands);
    if (const auto* code = find(kDirect, op)) return function_.apply(*code, result_, operands);
    if (const auto* code = find(kConversions, op))
      return is_logical ? from_truth(op, a) : convert(*code, a, operand_, result_);
    if (const auto* code = find(kShifts, op))
      return binary(*code, a, binary(OpBitwiseAnd, b, number(bits_of(result_) - 1)));
    if (const auto* code = find(kDivisions, op)) return divide(*code, a, b);
    if (const auto* code = find(kExtremes, op)) return select(test(*code, a, b), a, b);
    if (op == Op::FMad && is_half(result_)) return binary(OpFAdd, binary(OpFMul, a, b), operands[2].bits);
    if (const auto* name = find(kFunctions, op)) return call(*name, operands);
    switch (op) {
      case Op::SMad:
      case Op::UMad: return binary(OpIAdd, binary(OpIMul, a, b), operands[2].bits);
      case Op::ReverseBits: return reverse_bits(a);
      case Op::CountBits: return count(OpenCLLIB::Popcount, a);
      case Op::FirstBitLow: return select(test(OpIEqual, a, out_.zero(operand_)), number(-1), count(OpenCLLIB::Ctz, a));
      case Op::UFirstBitHigh: return highest_bit(a);
      case Op::SFirstBitHigh: {
        const Word signs =
            function_.apply(OpShiftRightArithmetic, operand_, {a, out_.integer(operand_, bits_of(operand_) - 1)});
        return highest_bit(function_.apply(OpBitwiseXor, operand_, {a, signs}));
      }
      case Op::Saturate: {
        const Word positive = at_least(a, 0, result_);
        return select(test(OpFOrdLessThan, positive, out_.real(result_, 1)), positive, out_.real(result_, 1));
      }
      case Op::Frac: return binary(OpFSub, a, call(OpenCLLIB::Floor, {a}));
      case Op::IsNan: return test(OpFUnordNotEqual, a, a);
      case Op::IsInf:
      case Op::IsFinite:
        return test(op == Op::IsInf ? OpFOrdEqual : OpFOrdLessThan, call(OpenCLLIB::Fabs, {a}),
                    out_.real(operand_, INFINITY));
      case Op::FToS:
      case Op::FToU: return to_integer(a, op == Op::FToS);
      case Op::F32ToF16: {
        const Word half = convert(OpFConvert, a, operand_, of(Scalar::F16));
        return function_.apply(OpUConvert, result_, {function_.apply(OpBitcast, of(Scalar::U16), {half})});
      }
      default: {
        assert(op == Op::F16ToF32);
        const Word bits = convert(OpUConvert, a, operand_, of(Scalar::U16));
        return convert(OpFConvert, function_.apply(OpBitcast, of(Scalar::F16), {bits}), of(Scalar::F16), result_);
      }
    }
  }

 private:
  TypeId of(Scalar scalar) const { return types_.with_scalar(result_, scalar); }
  int bits_of(TypeId type) const { return info(types_[type].scalar).bits; }
  bool is_half(TypeId type) const { return types_[type].scalar == Scalar::F16; }
  Word number(int64_t value) { return out_.integer(result_, value); }
  Word binary(spv::Op op, Word a, Word b) { return function_.apply(op, result_, {a, b}); }
  Word test(spv::Op op, Word a, Word b) { return function_.apply(op, truths_, {a, b}); }
  Word select(Word truth, Word a, Word b) { return function_.apply(OpSelect, result_, {truth, a, b}); }

  Word convert(spv::Op op, Word value, TypeId from, TypeId to) {
    if (out_.type_of(from) == out_.type_of(to)) return value;
    const bool is_missing = op != OpBitcast && (is_half(from) || is_half(to)) && !out_.dialect.has_any_vector_length();
    if (!is_missing || types_[to].count == 1) return function_.apply(op, to, {value});
    // A runtime converts vectors in its library, which may have nothing for halves.
    SmallVector<Word, 16> parts;
    for (uint32_t i = 0; i < types_[to].count; ++i) {
      const Word part = function_.apply(OpCompositeExtract, types_[from].element, {value, i});
      parts.push_back(function_.apply(op, types_[to].element, {part}));
    }
    return function_.construct(to, parts);
  }

  Word from_truth(Op op, Word truth) {
    const int one = op == Op::SConvert || op == Op::SToF ? -1 : 1;
    return select(truth, info(types_[result_].scalar).is_float ? out_.real(result_, one) : number(one),
                  out_.zero(result_));
  }

  // Few runtimes have these for halves.
  Word call(OpenCLLIB::Entrypoints name, spirv::Operands operands) {
    const TypeId wide = is_half(operand_) ? of(Scalar::F32) : operand_;
    spirv::OperandList widened;
    for (const spirv::Operand operand : operands) widened.push_back(convert(OpFConvert, operand.bits, operand_, wide));
    return convert(OpFConvert, function_.call_library(name, wide, widened), wide, operand_);
  }

  Word count(OpenCLLIB::Entrypoints name, Word x) {
    return convert(OpUConvert, function_.call_library(name, operand_, {x}), operand_, result_);
  }

  Word highest_bit(Word x) { return binary(OpISub, number(bits_of(operand_) - 1), count(OpenCLLIB::Clz, x)); }

  // OpBitReverse is for shaders. Neighbouring bits change places, then pairs, and so on.
  Word reverse_bits(Word x) {
    for (int width = 1; width < bits_of(result_); width *= 2) {
      const Word lows = number(static_cast<int64_t>(UINT64_MAX / ((uint64_t{1} << width) + 1)));
      const Word down = binary(OpBitwiseAnd, binary(OpShiftRightLogical, x, number(width)), lows);
      x = binary(OpBitwiseOr, down, binary(OpShiftLeftLogical, binary(OpBitwiseAnd, x, lows), number(width)));
    }
    return x;
  }

  // Dividing by zero gives all ones, and the least integer over -1 wraps round.
  Word divide(spv::Op op, Word a, Word b) {
    const bool is_signed = op == OpSDiv || op == OpSRem;
    const Word by_zero = test(OpIEqual, b, number(0));
    const Word negates = is_signed ? test(OpIEqual, b, number(-1)) : 0;
    Word result = binary(op, a, select(is_signed ? test(OpLogicalOr, by_zero, negates) : by_zero, number(1), b));
    if (op == OpSDiv) result = select(negates, binary(OpISub, number(0), a), result);
    return select(by_zero, number(-1), result);
  }

  // A NaN gives the bound.
  Word at_least(Word x, double low, TypeId type) {
    const Word bound = out_.real(type, low);
    return function_.apply(OpSelect, type, {test(OpFOrdGreaterThan, x, bound), x, bound});
  }

  // Saturates, and a NaN gives zero.
  Word to_integer(Word x, bool is_signed) {
    const TypeId real = is_half(operand_) ? of(Scalar::F32) : operand_;
    x = convert(OpFConvert, x, operand_, real);
    const int bits = bits_of(result_) - (is_signed ? 1 : 0);
    const double limit = std::ldexp(1.0, bits);
    Word result = function_.apply(is_signed ? OpConvertFToS : OpConvertFToU, result_,
                                  {at_least(x, is_signed ? -limit : 0, real)});
    const Word largest = number(static_cast<int64_t>(UINT64_MAX >> (64 - bits)));
    result = select(test(OpFOrdGreaterThanEqual, x, out_.real(real, limit)), largest, result);
    return is_signed ? select(test(OpFUnordNotEqual, x, x), number(0), result) : result;
  }

  FunctionWriter& function_;
  ModuleWriter& out_;
  ir::Types& types_;
  TypeId result_;
  TypeId operand_;
  TypeId truths_;
};

}  // namespace

Word FunctionWriter::compute(ir::Op op, TypeId result, TypeId operand, Operands operands) {
  return Arithmetic(*this, result, operand).compute(op, operands);
}

Word FunctionWriter::call_library(Word number, TypeId type, Operands operands) {
  if (const std::optional<Word> spoken = out.dialect.call_library(*this, number, type, operands)) return *spoken;
  spirv::OperandList all{out.library(), number};
  all.append(operands);
  return apply(spv::Op::OpExtInst, type, all);
}

}  // namespace sheen::kernel::opencl
