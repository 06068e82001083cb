// Intrinsics on the components and bits of numbers.
#include <algorithm>
#include <bit>
#include <cmath>

#include "hlsl/lower/intrinsics.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::Scalar;

// Op::Any or Op::All, of a scalar, vector or matrix of bools.
ValueId reduce_bools(ir::Builder& builder, Op op, ValueId bools) {
  const ir::TypeKind kind = builder.types()[builder.type_of(bools)].kind;
  if (kind == ir::TypeKind::Scalar) return bools;
  if (kind == ir::TypeKind::Vector) return builder.emit(op, ir::kBool, {bools});
  ValueId result;
  for (const ValueId row : builder.parts(bools)) {
    const ValueId next = reduce_bools(builder, op, row);
    result = result ? builder.binary(op == Op::Any ? Op::Or : Op::And, result, next) : next;
  }
  return result;
}

// Builds a value of the operands' shape from `each(Values)` of their matching scalars.
template <class Each>
ValueId by_scalars(const Invocation& call, std::initializer_list<ValueId> operands, Each each) {
  ir::Builder& builder = call.builder;
  return by_rows(call.function, operands, [&](Values rows) {
    ValueList results;
    for (uint32_t i = 0; i < builder.types()[builder.type_of(rows[0])].count; ++i) {
      ValueList scalars;
      for (const ValueId row : rows) scalars.push_back(builder.extract(row, i));
      results.push_back(each(Values{scalars}));
    }
    return builder.vector(results);
  });
}

}  // namespace

ValueId lower_add_uint64(const Invocation& call) {
  const uint32_t count = call.result()->count;
  if (count != 2 && count != 4) return call.error("'{}' takes two 'uint2' or two 'uint4' values");
  ir::Builder& builder = call.builder;
  ValueList words = builder.parts(builder.binary(Op::Add, call[0], call[1]));
  for (uint32_t low = 0; low < count; low += 2) {
    const ValueId carry = builder.compare(Op::ULt, words[low], builder.extract(call[0], low));
    words[low + 1] = builder.binary(Op::Add, words[low + 1], builder.convert(Op::UConvert, Scalar::U32, carry));
  }
  return builder.vector(words);
}

ValueId lower_any_or_all(const Invocation& call) {
  const ValueId bools = convert_components(call.function, call[0], call.type(0)->scalar, ScalarKind::Bool);
  return reduce_bools(call.builder, call.op(), bools);
}

ValueId lower_bitcast(const Invocation& call) {
  const TypeId result = call.result_type();
  if (call.builder.type_of(call[0]) == result) return call[0];
  return componentwise(call.function, Op::Bitcast, call.module.types[result].scalar, {call[0]});
}

void lower_clip(const Invocation& call) {
  const ValueId negative = componentwise(call.function, Op::FLt, Scalar::Bool, {call[0], call.real(call[0], 0)});
  call.builder.emit(Op::Discard, ir::kVoid, {reduce_bools(call.builder, Op::Any, negative)});
}

ValueId lower_color_to_bytes(const Invocation& call) {
  constexpr double kScale = 255.001953;  // A little over 255, so that truncation loses nothing.
  const ValueList rgba = call.builder.parts(call[0]);
  const ValueId bgra = call.vector({rgba[2], rgba[1], rgba[0], rgba[3]});
  return call.builder.convert(Op::FToS, Scalar::U32, call.apply(Op::FMul, {bgra, call.real(bgra, kScale)}));
}

// As with DXC, the mantissa keeps the sign on Vulkan, and loses it on Direct3D.
ValueId lower_frexp(const Invocation& call) {
  constexpr int64_t kSign = 0x80000000;
  constexpr int64_t kExponent = 0x7f800000;
  constexpr int64_t kFraction = 0x007fffff;
  constexpr int64_t kFractionBits = 23;
  constexpr int64_t kOneHalf = 0x3f000000;
  Function& function = call.function;
  const ValueId bits = componentwise(function, Op::Bitcast, Scalar::U32, {call[0]});
  const ValueId is_nonzero = componentwise(function, Op::FNe, Scalar::Bool, {call[0], call.real(call[0], 0)});
  const auto with = [&](Op op, ValueId value, int64_t constant) {
    return call.apply(op, {value, call.integer(bits, constant)});
  };
  const auto finish = [&](Op to_float, ValueId value) {
    value = componentwise(function, Op::Select, Scalar::U32, {is_nonzero, value, call.integer(bits, 0)});
    return componentwise(function, to_float, Scalar::F32, {value});
  };
  call.write(1,
             finish(Op::SToF, with(Op::SShr, with(Op::Sub, with(Op::And, bits, kExponent), kOneHalf), kFractionBits)));
  const int64_t kept = function.options.is_vulkan ? kSign | kFraction : kFraction;
  return finish(Op::Bitcast, with(Op::Or, with(Op::And, bits, kept), kOneHalf));
}

ValueId lower_is_normal(const Invocation& call) {
  Function& function = call.function;
  const ScalarKind kind = call.type(0)->scalar;
  const bool is_half = computed_as(kind) == ScalarKind::Float16;
  const ValueId number = is_half ? call[0] : convert_components(function, call[0], kind, ScalarKind::Float);
  const ValueId least = call.real(number, is_half ? 0x1p-14 : 0x1p-126);
  return call.apply(Op::And, {componentwise(function, Op::FLe, Scalar::Bool, {least, call.apply(Op::FAbs, {number})}),
                              componentwise(function, Op::IsFinite, Scalar::Bool, {number})});
}

ValueId lower_make_double(const Invocation& call) {
  return by_scalars(call, {call[0], call[1]}, [&](Values halves) {
    return call.builder.emit(Op::MakeDouble, ir::scalar_type(Scalar::F64), halves);
  });
}

void lower_split_double(const Invocation& call) {
  const TypeId halves = call.module.types.vector(Scalar::U32, 2);
  for (uint32_t half = 0; half < 2; ++half) {
    call.write(1 + half, by_scalars(call, {call[0]}, [&](Values number) {
                 return call.builder.extract(call.builder.emit(Op::SplitDouble, halves, number), half);
               }));
  }
}

ValueId lower_modf(const Invocation& call) {
  const ValueId whole = call.apply(Op::Trunc, {call[0]});
  call.write(1, whole);
  return call.apply(Op::FSub, {call[0], whole});
}

// Component i compares the reference with the source's four bytes from byte i on.
ValueId lower_msad4(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const ValueList source = builder.parts(call[1]);
  ValueList sums;
  for (uint32_t i = 0; i < 4; ++i) {
    ValueId window = builder.binary(Op::UShr, source[0], call.module.u32(8 * i));
    if (i != 0)
      window = builder.binary(Op::Or, window, builder.binary(Op::Shl, source[1], call.module.u32(32 - 8 * i)));
    sums.push_back(builder.ternary(Op::Msad, call[0], window, builder.extract(call[2], i)));
  }
  return builder.vector(sums);
}

// For Direct3D, HLSL 2016 multiplies out a whole exponent where that is no dearer, and so allows a negative base.
ValueId lower_power(const Invocation& call) {
  const auto general = [&] { return call.apply(Op::Pow, {call[0], call[1]}); };
  if (call.function.options.version > 2016 || call.function.options.is_vulkan) return general();
  Leaves exponents;
  flatten(call.function, call[1], call.type(1), exponents);
  const std::optional<double> exponent = call.module.real_value(exponents[0].value);
  if (!exponent || std::trunc(*exponent) != *exponent || std::fabs(*exponent) > INT32_MAX ||
      std::ranges::count(exponents, exponents[0].value, &Leaf::value) != exponents.size()) {
    return general();
  }
  const auto count = static_cast<uint32_t>(std::fabs(*exponent));
  const uint32_t most_products = exponents.size() * (*exponent < 0 ? 1 : 2) + 1;
  if (static_cast<uint32_t>(std::bit_width(count) + std::popcount(count)) > most_products + 2) return general();

  const ValueId one = call.real(call[0], 1);
  ValueId product = one;
  for (uint32_t bit = std::bit_floor(count); bit != 0; bit >>= 1) {
    product = call.apply(Op::FMul, {product, product});
    if ((count & bit) != 0) product = call.apply(Op::FMul, {product, call[0]});
  }
  return *exponent < 0 ? call.apply(Op::FDiv, {one, product}) : product;
}

ValueId lower_sign(const Invocation& call) {
  Function& function = call.function;
  const ScalarKind kind = call.type(0)->scalar;
  if (info(kind).is_unsigned()) {
    const ValueId is_nonzero = convert_components(function, call[0], kind, ScalarKind::Bool);
    return convert_components(function, is_nonzero, ScalarKind::Bool, ScalarKind::Int);
  }
  const ValueId sign = call.apply(info(kind).is_float() ? Op::FSign : Op::SSign, {call[0]});
  return convert_components(function, sign, kind, ScalarKind::Int);
}

void lower_sincos(const Invocation& call) {
  call.write(1, call.apply(Op::Sin, {call[0]}));
  call.write(2, call.apply(Op::Cos, {call[0]}));
}

}  // namespace sheen::hlsl::lowering
