// The compiler has little of OpenCL.std for vectors, and leaves the rest undefined.
#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <numbers>

#include "kernel/intel/vectors.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::intel {
namespace {

struct Instruction {
  OpenCLLIB::Entrypoints function;
  std::string_view intrinsic;
  bool has_doubles = false;
  uint8_t overloads = 1;
};

// Each is one instruction, as exact as Direct3D asks.
constexpr Instruction kInstructions[] = {
    {OpenCLLIB::Fabs, "genx.absf", true},
    {OpenCLLIB::Fmin, "genx.fmin", true, 2},
    {OpenCLLIB::Fmax, "genx.fmax", true, 2},
    {OpenCLLIB::Fma, "fma", true},
    {OpenCLLIB::Floor, "genx.rndd"},
    {OpenCLLIB::Ceil, "genx.rndu"},
    {OpenCLLIB::Rint, "genx.rnde"},
    {OpenCLLIB::Trunc, "genx.rndz"},
    {OpenCLLIB::Sqrt, "genx.sqrt"},
    {OpenCLLIB::Rsqrt, "genx.rsqrt"},
    {OpenCLLIB::Exp2, "genx.exp"},
    {OpenCLLIB::Log2, "genx.log"},
    {OpenCLLIB::Sin, "genx.sin"},
    {OpenCLLIB::Cos, "genx.cos"},
};

class BitCounter {
 public:
  BitCounter(VectorDialect& dialect, FunctionWriter& function, ir::TypeId type)
      : dialect_(dialect), function_(function), type_(type), width_(info(function.module.types[type].scalar).bits) {}

  Word ones(Word x) {
    const Word low = in_word("genx.cbit", x, 2);
    return width_ <= kWidth ? low : binary(spv::Op::OpIAdd, low, in_word("genx.cbit", shifted(x, kWidth), 2));
  }

  Word trailing_zeros(Word x) {
    const Word below = binary(spv::Op::OpISub, x, function_.out.integer(type_, 1));
    return ones(binary(spv::Op::OpBitwiseAnd, below, inverse(x)));
  }

  Word leading_zeros(Word x) {
    if (width_ == kWidth) return in_word("genx.lzd", x, 1);
    for (uint32_t distance = 1; distance < width_; distance *= 2)
      x = binary(spv::Op::OpBitwiseOr, x, shifted(x, distance));
    return ones(inverse(x));
  }

 private:
  static constexpr uint32_t kWidth = 32;

  Word binary(spv::Op op, Word a, Word b) { return function_.apply(op, type_, {a, b}); }
  Word inverse(Word x) { return function_.apply(spv::Op::OpNot, type_, {x}); }
  Word shifted(Word x, uint32_t distance) {
    return binary(spv::Op::OpShiftRightLogical, x, function_.out.integer(type_, distance));
  }
  Word in_word(std::string_view name, Word x, size_t overloads) {
    const ir::TypeId words = function_.module.types.with_scalar(type_, ir::Scalar::U32);
    const Typed word{function_.compute(ir::Op::UConvert, words, type_, {x}), words};
    const Word count = dialect_.call(function_, {name, words, {word}, std::vector(overloads, words)});
    return function_.compute(ir::Op::UConvert, type_, words, {count});
  }

  VectorDialect& dialect_;
  FunctionWriter& function_;
  ir::TypeId type_;
  uint32_t width_;
};

// The functions that the compiler lacks even for scalars.
class Formulas {
 public:
  Formulas(FunctionWriter& function, ir::TypeId type) : function_(function), type_(type) {}

  Word sinh(Word x) {
    const Word half = half_exp(x);
    const Word size = compute(Op::FSub, {half, compute(Op::FDiv, {real(0.25), half})});
    return or_series(x, select(less(x, real(0)), compute(Op::FNeg, {size}), size), 1.0 / 6, 1.0 / 120);
  }

  Word cosh(Word x) {
    const Word half = half_exp(x);
    return compute(Op::FAdd, {half, compute(Op::FDiv, {real(0.25), half})});
  }

  Word tanh(Word x) {
    const Word power = compute(Op::Exp2, {compute(Op::FMul, {x, real(2 * std::numbers::log2e)})});
    const Word rest = compute(Op::FDiv, {real(2), compute(Op::FAdd, {power, real(1)})});
    return or_series(x, compute(Op::FSub, {real(1), rest}), -1.0 / 3, 2.0 / 15);
  }

  // Exact while the quotient is.
  Word remainder(Word x, Word y) {
    const Word size = compute(Op::FAbs, {x});
    const Word unit = compute(Op::FAbs, {y});
    const Word times = compute(Op::Trunc, {compute(Op::FDiv, {size, unit})});
    Word rest = compute(Op::Fma, {compute(Op::FNeg, {times}), unit, size});
    rest = select(less(rest, real(0)), compute(Op::FAdd, {rest, unit}), rest);  // The quotient was rounded up, or down.
    rest = select(less(rest, unit), rest, compute(Op::FSub, {rest, unit}));
    return select(less(size, unit), x, select(less(x, real(0)), compute(Op::FNeg, {rest}), rest));
  }

 private:
  using Op = ir::Op;

  Word real(double value) { return function_.out.real(type_, value); }
  Word compute(Op op, spirv::Operands operands) { return function_.compute(op, type_, type_, operands); }
  Word select(Word truth, Word a, Word b) { return function_.apply(spv::Op::OpSelect, type_, {truth, a, b}); }
  Word less(Word a, Word b) {
    return function_.compute(Op::FLt, function_.module.types.with_scalar(type_, ir::Scalar::Bool), type_, {a, b});
  }

  // Half of e to the magnitude, which overflows no sooner than the result.
  Word half_exp(Word x) {
    return compute(Op::Exp2, {compute(Op::Fma, {compute(Op::FAbs, {x}), real(std::numbers::log2e), real(-1)})});
  }

  // Near zero a difference of exponentials loses its digits, so an odd function's first three terms serve.
  Word or_series(Word x, Word elsewhere, double third, double fifth) {
    const Word square = compute(Op::FMul, {x, x});
    const Word factor = compute(Op::Fma, {compute(Op::Fma, {square, real(fifth), real(third)}), square, real(1)});
    return select(less(square, real(1.0 / 64)), compute(Op::FMul, {x, factor}), elsewhere);
  }

  FunctionWriter& function_;
  ir::TypeId type_;
};

}  // namespace

std::optional<Word> VectorDialect::call_library(FunctionWriter& function, Word number, ir::TypeId type,
                                                spirv::Operands operands) {
  const Word x = operands[0].bits;
  switch (number) {
    case OpenCLLIB::Popcount: return BitCounter(*this, function, type).ones(x);
    case OpenCLLIB::Ctz: return BitCounter(*this, function, type).trailing_zeros(x);
    case OpenCLLIB::Clz: return BitCounter(*this, function, type).leading_zeros(x);
    case OpenCLLIB::Sinh: return Formulas(function, type).sinh(x);
    case OpenCLLIB::Cosh: return Formulas(function, type).cosh(x);
    case OpenCLLIB::Tanh: return Formulas(function, type).tanh(x);
    case OpenCLLIB::Fmod: return Formulas(function, type).remainder(x, operands[1].bits);
    default: break;
  }

  const ir::Type shape = function.module.types[type];
  const auto* row = std::ranges::find(kInstructions, number, &Instruction::function);
  if (row != std::end(kInstructions) && (row->has_doubles || shape.scalar != ir::Scalar::F64)) {
    Intrinsic intrinsic{row->intrinsic, type, {}, std::vector(row->overloads, type)};
    for (const spirv::Operand operand : operands) intrinsic.operands.push_back({operand.bits, type});
    return call(function, intrinsic);
  }
  if (shape.count == 1) return std::nullopt;
  return function.repeat(shape.count, type, function.out.zero(type), [&](Word lane, Word results) {
    spirv::OperandList scalars;
    for (const spirv::Operand operand : operands)
      scalars.push_back(function.apply(spv::Op::OpVectorExtractDynamic, shape.element, {operand, lane}));
    const Word result = function.call_library(number, shape.element, scalars);
    return function.apply(spv::Op::OpVectorInsertDynamic, type, {results, result, lane});
  });
}

}  // namespace sheen::kernel::intel
