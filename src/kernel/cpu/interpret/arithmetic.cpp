// Each operation gives the bits that cpu/arithmetic.cpp's code does, so that no result shows which of the two ran.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/half.h"
#include "kernel/cpu/interpret/step.h"

namespace sheen::kernel::cpu {
namespace {

using ir::Op;
using ir::Scalar;

using Truth = uint32_t;
Truth truth(bool holds) { return holds ? UINT32_MAX : 0; }

template <class Function, class Result, class... Operand, size_t... kPlace>
void for_components(uint32_t count, std::byte* __restrict result, const Step& step, const std::byte* cells,
                    std::index_sequence<kPlace...> /*places*/) {
  const std::byte* const operands[] = {cells + step.operands[kPlace]...};
  for (size_t i = 0; i < count; ++i)
    set_component(result, i, static_cast<Result>(Function{}(component<Operand>(operands[kPlace], i)...)));
}

template <class Result, class... Operand, class Function>
Action* each(Function /*function*/) {
  return [](const Step& step, Packet& packet) {
    for_components<Function, Result, Operand...>(step.count, packet.cells + step.result, step, packet.cells,
                                                 std::index_sequence_for<Operand...>{});
    return &step + 1;
  };
}

template <class U>
uint32_t highest_set_bit(U bits) {
  return static_cast<uint32_t>(std::numeric_limits<U>::digits - 1 - std::countl_zero(bits));
}

template <class U>
U reversed_bits(U bits) {
  uint64_t reversed = 0;
  for (int i = 0; i < std::numeric_limits<U>::digits; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return static_cast<U>(reversed);
}

template <class U>
Action* integer_action(Op op) {
  using S = std::make_signed_t<U>;
  using Wrapping = std::common_type_t<U, uint32_t>;  // A short would be multiplied as a signed int.
  constexpr U kLastBit = std::numeric_limits<U>::digits - 1;
  switch (op) {
    case Op::Add: return each<U, U, U>([](U a, U b) { return a + b; });
    case Op::Sub: return each<U, U, U>([](U a, U b) { return a - b; });
    case Op::Mul: return each<U, U, U>([](Wrapping a, U b) { return a * b; });
    case Op::SMad:
    case Op::UMad: return each<U, U, U, U>([](Wrapping a, U b, U c) { return a * b + c; });
    case Op::UDiv: return each<U, U, U>([](U a, U b) { return b == 0 ? ~Wrapping{0} : a / b; });
    case Op::URem: return each<U, U, U>([](U a, U b) { return b == 0 ? ~Wrapping{0} : a % b; });
    case Op::SDiv:
      return each<U, S, S>([](S a, S b) { return b == -1 ? 0 - static_cast<Wrapping>(a) : b == 0 ? -1 : a / b; });
    case Op::SRem: return each<U, S, S>([](S a, S b) { return b == -1 ? 0 : b == 0 ? -1 : a % b; });
    case Op::And: return each<U, U, U>([](U a, U b) { return a & b; });
    case Op::Or: return each<U, U, U>([](U a, U b) { return a | b; });
    case Op::Xor: return each<U, U, U>([](U a, U b) { return a ^ b; });
    case Op::Not: return each<U, U>([](U a) { return ~a; });
    case Op::Shl: return each<U, U, U>([](Wrapping a, U b) { return a << (b & kLastBit); });
    case Op::SShr: return each<U, S, U>([](S a, U b) { return a >> (b & kLastBit); });
    case Op::UShr: return each<U, U, U>([](U a, U b) { return a >> (b & kLastBit); });
    case Op::SMin: return each<U, S, S>([](S a, S b) { return std::min(a, b); });
    case Op::SMax: return each<U, S, S>([](S a, S b) { return std::max(a, b); });
    case Op::UMin: return each<U, U, U>([](U a, U b) { return std::min(a, b); });
    case Op::UMax: return each<U, U, U>([](U a, U b) { return std::max(a, b); });
    case Op::ReverseBits: return each<U, U>([](U a) { return reversed_bits(a); });
    case Op::CountBits: return each<uint32_t, U>([](U a) { return std::popcount(a); });
    case Op::FirstBitLow: return each<uint32_t, U>([](U a) { return a == 0 ? -1 : std::countr_zero(a); });
    case Op::UFirstBitHigh: return each<uint32_t, U>([](U a) { return highest_set_bit(a); });
    case Op::SFirstBitHigh:
      return each<uint32_t, S>([](S a) { return highest_set_bit(static_cast<U>(a < 0 ? ~a : a)); });
    case Op::Eq: return each<Truth, U, U>([](U a, U b) { return truth(a == b); });
    case Op::Ne: return each<Truth, U, U>([](U a, U b) { return truth(a != b); });
    case Op::SLt: return each<Truth, S, S>([](S a, S b) { return truth(a < b); });
    case Op::SLe: return each<Truth, S, S>([](S a, S b) { return truth(a <= b); });
    case Op::ULt: return each<Truth, U, U>([](U a, U b) { return truth(a < b); });
    case Op::ULe: return each<Truth, U, U>([](U a, U b) { return truth(a <= b); });
    case Op::Select: return each<U, int32_t, U, U>([](S chosen, U a, U b) { return (a & chosen) | (b & ~chosen); });
    default: return nullptr;
  }
}

template <class F>
Action* float_action(Op op) {
  switch (op) {
    case Op::FAdd: return each<F, F, F>([](F a, F b) { return a + b; });
    case Op::FSub: return each<F, F, F>([](F a, F b) { return a - b; });
    case Op::FMul: return each<F, F, F>([](F a, F b) { return a * b; });
    case Op::FDiv: return each<F, F, F>([](F a, F b) { return a / b; });
    case Op::Fma: return each<F, F, F, F>([](F a, F b, F c) { return std::fma(a, b, c); });
    case Op::FNeg: return each<F, F>([](F a) { return -a; });
    case Op::FAbs: return each<F, F>([](F a) { return std::abs(a); });
    case Op::FMin: return each<F, F, F>([](F a, F b) { return b < a || std::isnan(a) ? b : a; });
    case Op::FMax: return each<F, F, F>([](F a, F b) { return b > a || std::isnan(a) ? b : a; });
    case Op::Saturate: return each<F, F>([](F a) { return a > 0 ? std::min<F>(a, 1) : 0; });
    case Op::Floor: return each<F, F>([](F a) { return std::floor(a); });
    case Op::Ceil: return each<F, F>([](F a) { return std::ceil(a); });
    case Op::Round: return each<F, F>([](F a) { return std::nearbyint(a); });
    case Op::Trunc: return each<F, F>([](F a) { return std::trunc(a); });
    case Op::Sqrt: return each<F, F>([](F a) { return std::sqrt(a); });
    case Op::FEq: return each<Truth, F, F>([](F a, F b) { return truth(a == b); });
    case Op::FNe: return each<Truth, F, F>([](F a, F b) { return truth(a != b); });
    case Op::FLt: return each<Truth, F, F>([](F a, F b) { return truth(a < b); });
    case Op::FLe: return each<Truth, F, F>([](F a, F b) { return truth(a <= b); });
    case Op::IsNan: return each<Truth, F>([](F a) { return truth(std::isnan(a)); });
    case Op::IsInf: return each<Truth, F>([](F a) { return truth(std::isinf(a)); });
    case Op::IsFinite: return each<Truth, F>([](F a) { return truth(std::isfinite(a)); });
    default: return nullptr;
  }
}

// Conversions.

template <class To, class From>
Action* cast_action() {
  return each<To, From>([](From a) { return a; });
}

template <class I, class F>
Action* saturating_action() {
  return each<I, F>([](F a) {
    using Limits = std::numeric_limits<I>;
    if (std::isnan(a)) return I{0};
    if (a >= static_cast<F>(Limits::max())) return Limits::max();
    return a <= static_cast<F>(Limits::min()) ? Limits::min() : static_cast<I>(a);
  });
}

template <class F>
Action* float_conversion(Op op, Scalar other) {
  return by_width(other, [op]<class U>(U) -> Action* {
    using S = std::make_signed_t<U>;
    switch (op) {
      case Op::FToS: return saturating_action<S, F>();
      case Op::FToU: return saturating_action<U, F>();
      case Op::SToF: return cast_action<F, S>();
      case Op::UToF: return cast_action<F, U>();
      default: break;
    }
    if constexpr (sizeof(U) == sizeof(uint16_t)) {
      return each<U, F>([](F a) { return half_from_double(a); });
    } else {
      return cast_action<std::conditional_t<sizeof(U) == sizeof(float), float, double>, F>();
    }
  });
}

Action* resizing_action(bool is_signed, Scalar from, Scalar to) {
  return by_width(from, [&]<class From>(From) {
    return by_width(to, [&]<class To>(To) {
      return is_signed ? cast_action<To, std::make_signed_t<From>>() : cast_action<To, From>();
    });
  });
}

}  // namespace

Action* arithmetic_action(Op op, Scalar from, Scalar to) {
  const auto is_double = [](Scalar scalar) { return scalar == Scalar::F64; };
  switch (op) {
    case Op::UConvert:
    case Op::SConvert:
    case Op::Bitcast: return resizing_action(op == Op::SConvert, from, to);
    case Op::SToF:
    case Op::UToF: return is_double(to) ? float_conversion<double>(op, from) : float_conversion<float>(op, from);
    case Op::FConvert:
      if (from == Scalar::F16) return each<float, uint16_t>([](uint16_t a) { return half_to_double(a); });
      [[fallthrough]];
    case Op::FToS:
    case Op::FToU: return is_double(from) ? float_conversion<double>(op, to) : float_conversion<float>(op, to);
    default: break;
  }
  if (op == Op::Select || !ir::info(from).is_float)
    return by_width(from, [op]<class U>(U) { return integer_action<U>(op); });
  return is_double(from) ? float_action<double>(op) : float_action<float>(op);
}

Action* function_action(uint32_t arity) {
  Action* unary = [](const Step& step, Packet& packet) {
    const auto function = component<float (*)(float)>(packet.cells + step.operands[1]);
    for (uint32_t i = 0; i < step.count; ++i)
      set_component(packet.cells + step.result, i, function(component<float>(packet.cells + step.operands[0], i)));
    return &step + 1;
  };
  Action* binary = [](const Step& step, Packet& packet) {
    const auto function = component<float (*)(float, float)>(packet.cells + step.operands[2]);
    for (uint32_t i = 0; i < step.count; ++i) {
      const auto operand = [&](size_t place) { return component<float>(packet.cells + step.operands[place], i); };
      set_component(packet.cells + step.result, i, function(operand(0), operand(1)));
    }
    return &step + 1;
  };
  return arity == 1 ? unary : binary;
}

}  // namespace sheen::kernel::cpu
