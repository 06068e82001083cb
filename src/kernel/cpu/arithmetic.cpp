#include "kernel/cpu/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/small_vector.h"
#include "kernel/op_rows.h"

namespace sheen::kernel::cpu {
namespace {

using ir::Op;
using ir::Scalar;

constexpr Row<LLVMOpcode> kBinaries[] = {
    {Op::Add, LLVMAdd}, {Op::Sub, LLVMSub},   {Op::Mul, LLVMMul},   {Op::And, LLVMAnd},   {Op::Or, LLVMOr},
    {Op::Xor, LLVMXor}, {Op::FAdd, LLVMFAdd}, {Op::FSub, LLVMFSub}, {Op::FMul, LLVMFMul}, {Op::FDiv, LLVMFDiv},
};
constexpr Row<LLVMOpcode> kShifts[] = {{Op::Shl, LLVMShl}, {Op::SShr, LLVMAShr}, {Op::UShr, LLVMLShr}};
constexpr Row<LLVMOpcode> kDivisions[] = {
    {Op::SDiv, LLVMSDiv}, {Op::UDiv, LLVMUDiv}, {Op::SRem, LLVMSRem}, {Op::URem, LLVMURem}};
constexpr Row<LLVMOpcode> kCasts[] = {{Op::SToF, LLVMSIToFP}, {Op::UToF, LLVMUIToFP}, {Op::Bitcast, LLVMBitCast}};
constexpr Row<LLVMIntPredicate> kIntegerTests[] = {{Op::Eq, LLVMIntEQ},   {Op::Ne, LLVMIntNE},   {Op::SLt, LLVMIntSLT},
                                                   {Op::SLe, LLVMIntSLE}, {Op::ULt, LLVMIntULT}, {Op::ULe, LLVMIntULE}};
constexpr Row<LLVMRealPredicate> kFloatTests[] = {
    {Op::FEq, LLVMRealOEQ}, {Op::FNe, LLVMRealUNE}, {Op::FLt, LLVMRealOLT}, {Op::FLe, LLVMRealOLE}};
constexpr Row<std::string_view> kIntrinsics[] = {
    {Op::SMin, "llvm.smin"},       {Op::SMax, "llvm.smax"},
    {Op::UMin, "llvm.umin"},       {Op::UMax, "llvm.umax"},
    {Op::FAbs, "llvm.fabs"},       {Op::FMin, "llvm.minnum"},
    {Op::FMax, "llvm.maxnum"},     {Op::Fma, "llvm.fma"},
    {Op::Floor, "llvm.floor"},     {Op::Ceil, "llvm.ceil"},
    {Op::Round, "llvm.roundeven"}, {Op::Trunc, "llvm.trunc"},
    {Op::Sqrt, "llvm.sqrt"},       {Op::ReverseBits, "llvm.bitreverse"},
};

uint32_t bits_of(LLVMTypeRef integers) { return LLVMGetIntTypeWidth(CodeWriter::element_of(integers)); }

class Arithmetic {
 public:
  Arithmetic(CodeWriter& code, const MathsOptions& maths, LLVMTypeRef type, std::span<const Value> operands)
      : code_(code),
        maths_(maths),
        type_(type),
        a_(operands[0]),
        b_(operands.size() > 1 ? operands[1] : nullptr),
        c_(operands.size() > 2 ? operands[2] : nullptr) {}

  Value emit(Op op) {
    if (const auto* opcode = find(kBinaries, op)) return code_.binary(*opcode, a_, b_);
    if (const auto* opcode = find(kShifts, op))
      return code_.binary(*opcode, a_, code_.with(LLVMAnd, b_, bits_of(type_) - 1));
    if (const auto* opcode = find(kDivisions, op)) return divide(*opcode);
    if (const auto* opcode = find(kCasts, op)) return code_.cast(*opcode, a_, type_);
    if (const auto* test = find(kIntegerTests, op)) return code_.compare(*test, a_, b_);
    if (const auto* test = find(kFloatTests, op)) return code_.compare(*test, a_, b_);
    const uint32_t lanes = std::min(CodeWriter::count_of(a_), maths_.isa.lanes);
    if (const std::string symbol = sleef_symbol(op, lanes, maths_); !symbol.empty()) return sleef(symbol, lanes);
    if (const auto* name = find(kIntrinsics, op)) {
      return c_ != nullptr   ? code_.intrinsic(*name, {a_, b_, c_})
             : b_ != nullptr ? code_.intrinsic(*name, {a_, b_})
                             : code_.intrinsic(*name, {a_});
    }
    return emit_other(op);
  }

 private:
  LLVMTypeRef of(Scalar scalar) const { return code_.type(scalar, CodeWriter::count_of(a_)); }
  Value resize_float(Value value, LLVMTypeRef to) { return LLVMBuildFPCast(code_, value, to, ""); }
  static Value like(Value model, double value) { return CodeWriter::real(LLVMTypeOf(model), value); }
  Value flag(bool truth) const { return CodeWriter::integer(code_.integer_type(1), truth ? 1 : 0); }
  // A NaN gives the bound.
  Value at_least(Value x, double low) {
    return code_.select(code_.compare(LLVMRealOGT, x, like(x, low)), x, like(x, low));
  }
  Value at_most(Value x, double high) {
    return code_.select(code_.compare(LLVMRealOLT, x, like(x, high)), x, like(x, high));
  }

  Value emit_other(Op op) {
    switch (op) {
      case Op::Not: return LLVMBuildNot(code_, a_, "");
      case Op::SMad:
      case Op::UMad: return code_.binary(LLVMAdd, code_.binary(LLVMMul, a_, b_), c_);
      case Op::CountBits: return code_.resize(code_.intrinsic("llvm.ctpop", {a_}), type_);
      case Op::FirstBitLow: {
        Value position = code_.resize(code_.intrinsic("llvm.cttz", {a_, flag(false)}), type_);
        return code_.select(code_.is_zero(a_), LLVMConstAllOnes(type_), position);
      }
      case Op::UFirstBitHigh: return highest_bit(a_);
      case Op::SFirstBitHigh:
        return highest_bit(code_.binary(LLVMXor, a_, code_.with(LLVMAShr, a_, bits_of(LLVMTypeOf(a_)) - 1)));
      case Op::Select: return code_.select(a_, b_, c_);
      case Op::FMad:
        if (maths_.fuses(type_ == of(Scalar::F16) ? Scalar::F16 : Scalar::F32))
          return code_.intrinsic("llvm.fma", {a_, b_, c_});
        return code_.binary(LLVMFAdd, code_.binary(LLVMFMul, a_, b_), c_);
      case Op::FNeg: return LLVMBuildFNeg(code_, a_, "");
      case Op::Saturate: return at_most(at_least(a_, 0), 1);
      case Op::Frac: return code_.binary(LLVMFSub, a_, code_.intrinsic("llvm.floor", {a_}));
      case Op::Rsqrt: return code_.binary(LLVMFDiv, like(a_, 1), code_.intrinsic("llvm.sqrt", {a_}));
      case Op::IsNan: return code_.compare(LLVMRealUNO, a_, a_);
      case Op::IsInf:
      case Op::IsFinite:
        return code_.compare(op == Op::IsInf ? LLVMRealOEQ : LLVMRealOLT, code_.intrinsic("llvm.fabs", {a_}),
                             like(a_, INFINITY));
      case Op::UConvert: return code_.resize(a_, type_);
      case Op::SConvert: return LLVMBuildIntCast2(code_, a_, type_, 1, "");
      case Op::FToS:
      case Op::FToU: return to_integer(op == Op::FToS);
      case Op::F32ToF16:
        return code_.resize(code_.cast(LLVMBitCast, resize_float(a_, of(Scalar::F16)), of(Scalar::U16)), type_);
      case Op::F16ToF32:
        return resize_float(code_.cast(LLVMBitCast, code_.resize(a_, of(Scalar::U16)), of(Scalar::F16)), type_);
      default: assert(op == Op::FConvert); return resize_float(a_, type_);
    }
  }

  Value highest_bit(Value x) {
    Value above = code_.resize(code_.intrinsic("llvm.ctlz", {x, flag(false)}), type_);
    return code_.binary(LLVMSub, CodeWriter::integer(type_, bits_of(LLVMTypeOf(x)) - 1), above);
  }

  // Saturates, and a NaN gives zero. LLVM's own intrinsics for that take a vector apart.
  Value to_integer(bool is_signed) {
    const bool is_half = LLVMTypeOf(a_) == of(Scalar::F16);
    Value x = is_half ? resize_float(a_, of(Scalar::F32)) : a_;
    const uint32_t bits = bits_of(type_) - (is_signed ? 1 : 0);
    const double limit = std::ldexp(1.0, static_cast<int>(bits));
    Value converted = code_.cast(is_signed ? LLVMFPToSI : LLVMFPToUI, at_least(x, is_signed ? -limit : 0), type_);
    Value largest = CodeWriter::integer(type_, UINT64_MAX >> (64 - bits));
    converted = code_.select(code_.compare(LLVMRealOGE, x, like(x, limit)), largest, converted);
    return is_signed ? code_.select(code_.compare(LLVMRealUNO, x, x), LLVMConstNull(type_), converted) : converted;
  }

  // Dividing by zero gives all ones, and the least integer over -1 wraps round.
  Value divide(LLVMOpcode op) {
    const bool is_signed = op == LLVMSDiv || op == LLVMSRem;
    Value by_zero = code_.is_zero(b_);
    Value negates = code_.compare(LLVMIntEQ, b_, LLVMConstAllOnes(type_));
    Value is_unsafe = is_signed ? code_.binary(LLVMOr, by_zero, negates) : by_zero;
    Value divisor = code_.select(is_unsafe, CodeWriter::integer(type_, 1), b_);
    Value result = nullptr;
    if (CodeWriter::count_of(a_) == 1 || bits_of(type_) > 32 || LLVMIsConstant(divisor) != 0) {
      result = code_.binary(op, a_, divisor);
    } else {
      // Vectors have no integer division, and a double's is exact enough.
      const auto widened = [&](Value x) { return code_.cast(is_signed ? LLVMSIToFP : LLVMUIToFP, x, of(Scalar::F64)); };
      Value dividend = widened(a_);
      result =
          code_.cast(is_signed ? LLVMFPToSI : LLVMFPToUI, code_.binary(LLVMFDiv, dividend, widened(divisor)), type_);
      if (op == LLVMSRem || op == LLVMURem) result = code_.binary(LLVMSub, a_, code_.binary(LLVMMul, result, divisor));
    }
    if (op == LLVMSDiv) result = code_.select(negates, LLVMBuildNeg(code_, a_, ""), result);
    return code_.select(by_zero, LLVMConstAllOnes(type_), result);
  }

  // HLSL has these functions for halves and floats only.
  Value sleef(const std::string& symbol, uint32_t lanes) {
    Value function = LLVMGetNamedFunction(code_.module(), symbol.c_str());
    if (function == nullptr) {
      LLVMTypeRef floats = code_.type(Scalar::F32, lanes);
      LLVMTypeRef parameters[] = {floats, floats};
      function = LLVMAddFunction(code_.module(), symbol.c_str(),
                                 LLVMFunctionType(floats, parameters, b_ != nullptr ? 2 : 1, 0));
      for (const char* attribute : {"nounwind", "memory", "willreturn"}) code_.add_attribute(function, attribute);
    }
    Value x = resize_float(a_, of(Scalar::F32));
    return resize_float(call_in_halves(function, lanes, x, b_ != nullptr ? resize_float(b_, of(Scalar::F32)) : nullptr),
                        type_);
  }

  Value call_in_halves(Value function, uint32_t lanes, Value x, Value y) {
    const uint32_t count = CodeWriter::count_of(x);
    if (count == lanes) return y != nullptr ? code_.call(function, {x, y}) : code_.call(function, {x});
    const auto half = [&](uint32_t first) {
      Value part = code_.slice(x, nullptr, first, count / 2);
      return call_in_halves(function, lanes, part, y != nullptr ? code_.slice(y, nullptr, first, count / 2) : nullptr);
    };
    Value low = half(0);
    return code_.slice(low, half(count / 2), 0, count);
  }

  CodeWriter& code_;
  const MathsOptions& maths_;
  LLVMTypeRef type_;
  Value a_;
  Value b_;
  Value c_;
};

}  // namespace

Value emit_arithmetic(CodeWriter& code, const MathsOptions& maths, const ir::Instruction& it, LLVMTypeRef type,
                      std::span<const Value> operands) {
  return Arithmetic(code, maths, type, operands).emit(it.op);
}

}  // namespace sheen::kernel::cpu
