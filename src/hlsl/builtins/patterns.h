// The words in which functions.cpp and methods.cpp write signatures.
#pragma once

#include "hlsl/builtins/intrinsics.h"

namespace sheen::hlsl::scalar_sets {
using enum ScalarKind;
inline constexpr ScalarSet kNone;
inline constexpr ScalarSet kFloat{{Float, Half}};
inline constexpr ScalarSet kReals{{Float, Half, Float16, Min16Float}};
inline constexpr ScalarSet kAllReals{kReals.members | Double};
inline constexpr ScalarSet kPackable{{Int, Uint, Int16, Uint16}, Int};
inline constexpr ScalarSet kIntegers{kPackable.members | Int64 | Uint64, Int};
inline constexpr ScalarSet kNumbers{kAllReals.members | kIntegers.members | Min16Int | Min16Uint};
inline constexpr ScalarSet kAnything{kNumbers.members | Bool};
inline constexpr ScalarSet k32BitIntegers{{Int, Uint}, Int};
inline constexpr ScalarSet k64BitIntegers{{Int64, Uint64}, Int64};
// Strict ones.
inline constexpr ScalarSet kDouble{Double, Double, true};
inline constexpr ScalarSet kOnlyFloat{Float, Float, true};
inline constexpr ScalarSet kUnsigned{{Uint, Uint64}, Uint, true};
inline constexpr ScalarSet kClampable{{Int, Int16}, Int, true};
inline constexpr ScalarSet k16Bits{{Float16, Int16, Uint16}, Float16, true};
inline constexpr ScalarSet k32Bits{{Float, Half, Int, Uint}, Float, true};
inline constexpr ScalarSet kAtomics{{Int, Uint, Int64, Uint64}, Uint, true};
inline constexpr ScalarSet kExchangeable{kAtomics.members | Float, Uint, true};
}  // namespace sheen::hlsl::scalar_sets

namespace sheen::hlsl::patterns {

using ir::Op;
using Kind = Pattern::Kind;

constexpr Pattern fixed(ScalarKind scalar) { return {Kind::Fixed, scalar}; }

constexpr Pattern shaped(Pattern pattern, Pattern::Shape shape, Extent rows, Extent columns) {
  pattern.shape = shape;
  pattern.rows = rows;
  pattern.columns = columns;
  return pattern;
}
constexpr Pattern vector(Pattern scalar, Extent count) {
  return shaped(scalar, Pattern::Shape::Vector, Extent::One, count);
}
constexpr Pattern vector(Pattern scalar, int count) { return vector(scalar, static_cast<Extent>(count)); }
constexpr Pattern matrix(Pattern scalar, Extent rows, Extent columns) {
  return shaped(scalar, Pattern::Shape::Matrix, rows, columns);
}
constexpr Pattern any_shape(Pattern scalar) { return shaped(scalar, Pattern::Shape::Any, Extent::R, Extent::C); }

constexpr Pattern out(Pattern pattern) {
  pattern.direction = Direction::Out;
  return pattern;
}
constexpr Pattern inout(Pattern pattern) {
  pattern.direction = Direction::InOut;
  return pattern;
}
constexpr Pattern maybe(Pattern pattern) {
  pattern.is_optional = true;
  return pattern;
}
constexpr Pattern serving(Role role, Pattern pattern) {
  pattern.role = role;
  return pattern;
}

constexpr Action atomic(Op op) { return {Lowering::Atomic, op}; }
constexpr Action atomic(Op for_signed, Op for_unsigned) {
  return {Lowering::Atomic, Op::Nop, for_signed, for_unsigned};
}
constexpr Action ray_value(ir::RayValue value) { return Action(Lowering::RayValue).with(value); }
inline constexpr Action kCompareExchange = atomic(Op::AtomicCompareExchange);

// NOLINTBEGIN(readability-identifier-naming): the tables should read as HLSL does.
inline constexpr Pattern Void{Kind::Void};
inline constexpr Pattern Bool = fixed(ScalarKind::Bool);
inline constexpr Pattern Int = fixed(ScalarKind::Int);
inline constexpr Pattern Uint = fixed(ScalarKind::Uint);
inline constexpr Pattern Float = fixed(ScalarKind::Float);
inline constexpr Pattern OnlyUint{Kind::Unsigned};
inline constexpr Pattern Int2 = vector(Int, 2);
inline constexpr Pattern Uint2 = vector(Uint, 2);
inline constexpr Pattern Uint3 = vector(Uint, 3);
inline constexpr Pattern Uint4 = vector(Uint, 4);
inline constexpr Pattern Float2 = vector(Float, 2);
inline constexpr Pattern Float3 = vector(Float, 3);
inline constexpr Pattern Float4 = vector(Float, 4);
inline constexpr Pattern Float3x4 = matrix(Float, Extent::Three, Extent::Four);
inline constexpr Pattern Float4x3 = matrix(Float, Extent::Four, Extent::Three);
inline constexpr Pattern T{Kind::Generic};
inline constexpr Pattern AsT{Kind::Follower};
inline constexpr Pattern AnySampler{Kind::AnySampler};
inline constexpr Pattern Scene{Kind::Scene};
inline constexpr Pattern Ray{Kind::Ray};
inline constexpr Pattern Hit{Kind::HitObject};
inline constexpr Pattern AnyStruct{Kind::AnyStruct};
// NOLINTEND(readability-identifier-naming)

}  // namespace sheen::hlsl::patterns
