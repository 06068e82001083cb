#include "compare/numbers.h"

#include <bit>
#include <cmath>

#include "base/half.h"

namespace sheen::compare {
namespace {

using ir::Op;
using ir::Scalar;

// Minimum precision is held in 32 bits, but a compiler may fold it in 16.
constexpr Scalar least_precision(Scalar scalar) { return scalar == Scalar::MinF16 ? Scalar::F16 : scalar; }

// Equal values move alike, so that what is uniform stays so.
double noise_for(double value, const Variation& variation) {
  return 2 * fraction_of(scramble(std::bit_cast<uint64_t>(value), variation.salt)) - 1;
}

double nudged(double value, Scalar scalar, const Variation& variation) {
  constexpr double kLeastNormalHalf = 0x1p-14;
  const double two_units = scalar == Scalar::F16 ? 0x1p-9 : scalar == Scalar::F32 ? 0x1p-22 : 0x1p-51;
  const double size = std::fmax(std::fabs(value), scalar == Scalar::F16 ? kLeastNormalHalf : 0);
  return value + noise_for(value, variation) * two_units * size;
}

double vary(double exact, Scalar scalar, const Variation& variation) {
  if (variation.freedom != Freedom::Rounding && variation.freedom != Freedom::NonFinite) return exact;
  const double noise = noise_for(exact, variation);
  const double nearest = read_number(scalar, real_bits(scalar, exact)).real;
  if (variation.freedom == Freedom::NonFinite) return std::isfinite(nearest) ? exact : 4 * noise;
  if (exact == 0) return std::copysign(0.0, noise);
  return nearest == exact && scalar != Scalar::F64 ? exact : nudged(exact, scalar, variation);
}

}  // namespace

ir::Number read_number(Scalar scalar, uint64_t bits) {
  switch (scalar) {
    case Scalar::F16: return {bits, 0, half_to_double(static_cast<uint16_t>(bits))};
    case Scalar::MinF16:
    case Scalar::F32: return {bits, 0, std::bit_cast<float>(static_cast<uint32_t>(bits))};
    case Scalar::F64: return {bits, 0, std::bit_cast<double>(bits)};
    default: {
      const int spare = 64 - ir::info(scalar).bits;
      return {bits, static_cast<int64_t>(bits << spare) >> spare, 0};
    }
  }
}

uint64_t real_bits(Scalar scalar, double value) {
  if (std::isnan(value)) value = std::fabs(value);
  if (scalar == Scalar::F16) return half_from_double(value);
  return scalar == Scalar::F64 ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
}

uint64_t wrapped(Scalar scalar, uint64_t bits) {
  return scalar == Scalar::Bool ? bits & 1 : bits & UINT64_MAX >> (64 - ir::info(scalar).bits);
}

uint64_t undefined_bits(Scalar scalar, const Variation& variation, uint64_t which) {
  const bool varies = variation.freedom == Freedom::Undefined;
  if (!varies && variation.is_undefined_zero) return 0;
  const uint64_t random = varies ? scramble(variation.salt, which) : scramble(0, 0);
  return ir::info(scalar).is_float ? real_bits(scalar, 8 * fraction_of(random) - 4) : wrapped(scalar, 1 + random % 15);
}

// Whole numbers and short fractions were written so. A longer one that a half holds exactly was a half.
uint64_t refolded(Scalar scalar, uint64_t bits, const Variation& variation) {
  constexpr int kShortFractionBits = 6;
  const double value = read_number(scalar, bits).real;
  int exponent = 0;
  const double leading = std::ldexp(std::frexp(value, &exponent), kShortFractionBits);
  if (!std::isfinite(value) || value == std::trunc(value) || leading == std::trunc(leading)) return bits;
  const bool is_half = half_to_double(half_from_double(value)) == value;
  return real_bits(scalar, nudged(value, is_half ? Scalar::F16 : least_precision(scalar), variation));
}

uint64_t calculate(Op op, Scalar result, const ir::Numbers& operands, const Variation& variation) {
  if (op == Op::F32ToF16) return real_bits(Scalar::F16, vary(operands[0].real, Scalar::F16, variation));
  if (op == Op::NonUniform) return operands[0].bits;
  const bool divides_by_zero = op >= Op::SDiv && op <= Op::URem && operands[1].bits == 0;
  const int width = ir::info(result).bits;
  const bool overflows = (op == Op::FToU || op == Op::FToS) && width == 16 &&
                         std::fabs(operands[0].real) >= (op == Op::FToU ? 0x1p16 : 0x1p15);
  if ((divides_by_zero || overflows) && variation.freedom == Freedom::Undefined)
    return undefined_bits(result, variation, 0);
  if (!ir::info(result).is_float || op == Op::Select || op == Op::Bitcast)
    return wrapped(result, ir::bit_result(op, width, operands).value_or(0));
  return real_bits(result, vary(ir::real_result(op, width, operands).value_or(0), least_precision(result), variation));
}

bool can_calculate(Op op) { return op == Op::NonUniform || ir::bit_result(op, 32, {}) || ir::real_result(op, 32, {}); }

}  // namespace sheen::compare
