#include "ir/evaluate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/half.h"
#include "base/small_vector.h"
#include "ir/arithmetic.h"

namespace sheen::ir {
namespace {

constexpr uint64_t kAllOnes = UINT64_MAX;

uint64_t first_bit_high(uint64_t bits) { return static_cast<uint64_t>(63 - std::countl_zero(bits)); }

// Out-of-range values saturate and a NaN gives zero, as in Direct3D.
uint64_t to_unsigned(double value, int width) {
  if (!(value > 0)) return 0;
  return value < std::ldexp(1.0, width) ? static_cast<uint64_t>(value) : kAllOnes;
}

uint64_t to_signed(double value, int width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  if (std::isnan(value)) return 0;
  if (std::fabs(value) >= std::ldexp(1.0, width - 1)) return value < 0 ? sign : sign - 1;
  return static_cast<uint64_t>(static_cast<int64_t>(value));
}

uint64_t reverse_bits(uint64_t bits, int width) {
  uint64_t reversed = 0;
  for (int i = 0; i < width; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

Number component(const Module& module, ValueId constant, uint32_t index) {
  const Instruction& definition = module.constant_definition(constant);
  if (definition.op == Op::Construct) constant = definition[index];
  return {module.bits(constant).value_or(0), module.signed_value(constant).value_or(0),
          module.real_value(constant).value_or(0)};
}

}  // namespace

std::optional<uint64_t> bit_result(Op op, int width, const Numbers& numbers) {
  const auto& [a, b, c] = numbers;
  const uint64_t shift = b.bits & static_cast<uint64_t>(width - 1);
  switch (op) {
    case Op::Add: return a.bits + b.bits;
    case Op::Sub: return a.bits - b.bits;
    case Op::Mul: return a.bits * b.bits;
    case Op::UDiv: return b.bits == 0 ? kAllOnes : a.bits / b.bits;
    case Op::URem: return b.bits == 0 ? kAllOnes : a.bits % b.bits;
    case Op::SDiv:
      if (b.integer == -1) return 0 - a.bits;
      return b.bits == 0 ? kAllOnes : static_cast<uint64_t>(a.integer / b.integer);
    case Op::SRem:
      if (b.integer == -1) return 0;
      return b.bits == 0 ? kAllOnes : static_cast<uint64_t>(a.integer % b.integer);
    case Op::And: return a.bits & b.bits;
    case Op::Or: return a.bits | b.bits;
    case Op::Xor: return a.bits ^ b.bits;
    case Op::Not: return ~a.bits;
    case Op::Shl: return a.bits << shift;
    case Op::SShr: return static_cast<uint64_t>(a.integer >> shift);
    case Op::UShr: return a.bits >> shift;
    case Op::SMin: return a.integer < b.integer ? a.bits : b.bits;
    case Op::SMax: return a.integer > b.integer ? a.bits : b.bits;
    case Op::UMin: return std::min(a.bits, b.bits);
    case Op::UMax: return std::max(a.bits, b.bits);
    case Op::SMad:
    case Op::UMad: return a.bits * b.bits + c.bits;
    case Op::ReverseBits: return reverse_bits(a.bits, width);
    case Op::CountBits: return std::popcount(a.bits);
    case Op::FirstBitLow: return a.bits == 0 ? kAllOnes : static_cast<uint64_t>(std::countr_zero(a.bits));
    case Op::UFirstBitHigh: return first_bit_high(a.bits);
    case Op::SFirstBitHigh: return first_bit_high(static_cast<uint64_t>(a.integer < 0 ? ~a.integer : a.integer));
    case Op::Eq: return a.bits == b.bits;
    case Op::Ne: return a.bits != b.bits;
    case Op::SLt: return a.integer < b.integer;
    case Op::SLe: return a.integer <= b.integer;
    case Op::ULt: return a.bits < b.bits;
    case Op::ULe: return a.bits <= b.bits;
    case Op::Select: return a.bits != 0 ? b.bits : c.bits;
    case Op::FEq: return a.real == b.real;
    case Op::FNe: return a.real != b.real;
    case Op::FLt: return a.real < b.real;
    case Op::FLe: return a.real <= b.real;
    case Op::IsNan: return std::isnan(a.real);
    case Op::IsInf: return std::isinf(a.real);
    case Op::IsFinite: return std::isfinite(a.real);
    case Op::UConvert:
    case Op::Bitcast: return a.bits;
    case Op::SConvert: return static_cast<uint64_t>(a.integer);
    case Op::FToS: return to_signed(a.real, width);
    case Op::FToU: return to_unsigned(a.real, width);
    case Op::F32ToF16:  // Devices differ in how this rounds.
      if (half_to_double(half_from_double(a.real)) != a.real) return std::nullopt;
      return half_from_double(a.real);
    default: return std::nullopt;
  }
}

std::optional<double> real_result(Op op, int width, const Numbers& numbers) {
  const double a = numbers[0].real;
  const double b = numbers[1].real;
  const double c = numbers[2].real;
  switch (op) {
    case Op::FAdd: return a + b;
    case Op::FSub: return a - b;
    case Op::FMul: return a * b;
    case Op::FDiv: return a / b;
    case Op::FRem: return std::fmod(a, b);
    case Op::FNeg: return -a;
    case Op::FAbs: return std::fabs(a);
    case Op::FMin: return std::fmin(a, b);
    case Op::FMax: return std::fmax(a, b);
    case Op::FMad:
    case Op::Fma: return std::fma(a, b, c);
    case Op::Saturate: return a > 0 ? std::min(a, 1.0) : 0.0;
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::nearbyint(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Frac: return a - std::floor(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Rsqrt: return 1 / std::sqrt(a);
    case Op::Exp2: return std::exp2(a);
    case Op::Log2: return std::log2(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Pow: return std::pow(a, b);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::FConvert: return a;
    case Op::F16ToF32: return half_to_double(static_cast<uint16_t>(numbers[0].bits));
    // Going through a double would round a large integer twice.
    case Op::SToF:
      return width == 32 ? static_cast<float>(numbers[0].integer) : static_cast<double>(numbers[0].integer);
    case Op::UToF: return width == 32 ? static_cast<float>(numbers[0].bits) : static_cast<double>(numbers[0].bits);
    default: return std::nullopt;
  }
}

ValueId evaluate(Module& module, Op op, TypeId type, Values constants) {
  if (info(op).rule > Rule::Convert) return {};
  const Type shape = module.types[type];
  const TypeId scalar = scalar_type(shape.scalar);
  const int width = info(shape.scalar).bits;
  SmallVector<ValueId, 4> results;
  for (uint32_t i = 0; i < shape.count; ++i) {
    Numbers numbers;
    for (size_t j = 0; j < constants.size(); ++j) numbers[j] = component(module, constants[j], i);
    if (const std::optional<uint64_t> bits = bit_result(op, width, numbers)) {
      results.push_back(module.constant(scalar, *bits));
    } else if (const std::optional<double> real = real_result(op, width, numbers)) {
      // Hosts differ in the sign of the NaNs that they make.
      results.push_back(module.real(scalar, std::isnan(*real) ? std::fabs(*real) : *real));
    } else {
      return {};
    }
  }
  return module.composite(type, results);
}

ValueId uniform_constant(const Module& module, ValueId value) {
  if (!is_constant(value)) return {};
  const Instruction& definition = module.constant_definition(value);
  if (definition.op != Op::Construct) return definition.op == Op::Constant ? value : ValueId{};
  const bool is_uniform = std::ranges::count(definition.operands(), definition[0]) == definition.count;
  return is_uniform ? uniform_constant(module, definition[0]) : ValueId{};
}

bool is_moderate(Scalar scalar, double value) {
  const double limit = info(scalar).bits == 16 || info(scalar).is_minimum ? 0x1p14 : 0x1p126;
  return std::fabs(value) <= limit && std::fabs(value) >= 1 / limit;
}

}  // namespace sheen::ir
