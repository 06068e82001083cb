#include "kernel/lower/maths.h"

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <span>

#include "base/override.h"

namespace sheen::kernel {
namespace {

using namespace ir;

// Minimax fits, the lowest power first. Each one's error is under 2^-23 of the function's value.
// 2^f, from 0 to 1.
constexpr double kExp2[] = {1, 0.693151312, 0.24016445, 0.0557999146, 0.00901702878, 0.00186713065};
// log2(1 + t) / t, where 1 + t is within a factor of root two of one.
constexpr double kLog2[] = {1.442695,   -0.721347199, 0.48091028,   -0.360716258, 0.287939083,
                            -0.2386758, 0.215212492,  -0.208933076, 0.129262727};
// sin(r) / r in powers of r^2, within a quarter turn of zero.
constexpr double kSine[] = {1, -0.166666593, 0.008333058, -0.000198089602, 2.60428483e-06};
// These add up to pi, and the first three are so short that their multiples are exact without a fused multiply.
constexpr double kPiParts[] = {3.140625, 0.0009670257568359375, 6.2771141529083251953e-7, 1.2154201256553420762e-10};

constexpr uint32_t kFractionBits = 23;
// Adding this to a small whole number leaves the number in the sum's low bits.
constexpr double kLowBits = 0x1.8p23;

class Approximation {
 public:
  explicit Approximation(Builder& builder) : builder_(builder), module_(builder.module()) {}

  ValueId exp2(ValueId x) {
    constexpr double kBias = FLT_MAX_EXP - 1;
    x = clamp(x, -kBias, kBias + 1);
    const ValueId whole = builder_.unary(Op::Floor, x);
    const ValueId power = as_float(with(Op::Shl, as_bits(add(whole, kLowBits + kBias)), kFractionBits));
    return builder_.binary(Op::FMul, power, polynomial(kExp2, builder_.binary(Op::FSub, x, whole)));
  }

  ValueId log2(ValueId x) {
    constexpr auto kLeast = std::bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2);
    const ValueId moved = with(Op::Sub, as_bits(x), kLeast);
    const ValueId exponent = builder_.emit(Op::SToF, kF32, {with(Op::SShr, moved, kFractionBits)});
    const ValueId t = add(as_float(with(Op::Add, with(Op::And, moved, (1U << kFractionBits) - 1), kLeast)), -1);
    ValueId result = builder_.ternary(Op::FMad, polynomial(kLog2, t), t, exponent);
    result = builder_.select(less(x, real(INFINITY)), result, x);
    result = builder_.select(less(x, real(FLT_MIN)), real(-INFINITY), result);
    return builder_.select(builder_.compare(Op::FLe, x, real(-FLT_MIN)), real(NAN), result);
  }

  // The sine of `x` plus some half turns.
  ValueId sine(ValueId x, double phase) {
    const ValueId shifted = builder_.ternary(Op::FMad, x, real(std::numbers::inv_pi), real(phase));
    const ValueId half_turns = builder_.unary(Op::Round, shifted);
    const ValueId removed = phase == 0 ? half_turns : add(half_turns, -phase);
    for (const double part : kPiParts) x = builder_.ternary(Op::FMad, removed, real(-part), x);
    const ValueId result = builder_.binary(Op::FMul, polynomial(kSine, builder_.binary(Op::FMul, x, x)), x);
    const ValueId sign = with(Op::Shl, as_bits(add(half_turns, kLowBits)), 31);
    return as_float(builder_.binary(Op::Xor, as_bits(clamp(result, -1, 1)), sign));
  }

 private:
  ValueId real(double value) { return module_.real(kF32, value); }
  ValueId add(ValueId x, double constant) { return builder_.binary(Op::FAdd, x, real(constant)); }
  ValueId with(Op op, ValueId bits, uint32_t constant) { return builder_.binary(op, bits, module_.u32(constant)); }
  ValueId as_bits(ValueId x) { return builder_.emit(Op::Bitcast, kU32, {x}); }
  ValueId as_float(ValueId bits) { return builder_.emit(Op::Bitcast, kF32, {bits}); }
  ValueId less(ValueId a, ValueId b) { return builder_.compare(Op::FLt, a, b); }

  // A NaN stays.
  ValueId clamp(ValueId x, double low, double high) {
    x = builder_.select(less(x, real(low)), real(low), x);
    return builder_.select(less(real(high), x), real(high), x);
  }

  // Pairs of terms make a polynomial in x squared, which keeps the chain of dependent steps short. The first term is
  // added last, since it decides the rounding.
  ValueId polynomial(std::span<const double> coefficients, ValueId x) {
    ValueList terms;
    for (const double coefficient : coefficients.subspan(1)) terms.push_back(real(coefficient));
    for (ValueId power = x; terms.size() > 1; power = builder_.binary(Op::FMul, power, power)) {
      for (uint32_t i = 0; i < terms.size(); i += 2) {
        terms[i / 2] = i + 1 == terms.size() ? terms[i] : builder_.ternary(Op::FMad, terms[i + 1], power, terms[i]);
      }
      terms.resize((terms.size() + 1) / 2);
    }
    return builder_.ternary(Op::FMad, terms[0], x, real(coefficients[0]));
  }

  Builder& builder_;
  Module& module_;
};

}  // namespace

ValueId approximate(Builder& builder, Op op, ValueId x) {
  if (builder.type_of(x) != kF32) return {};
  const Override exactly(builder.is_precise, true);
  switch (op) {
    case Op::Exp2: return Approximation(builder).exp2(x);
    case Op::Log2: return Approximation(builder).log2(x);
    case Op::Sin: return Approximation(builder).sine(x, 0);
    case Op::Cos: return Approximation(builder).sine(x, 0.5);
    default: return {};
  }
}

}  // namespace sheen::kernel
