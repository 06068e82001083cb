// The formulas are those that DXC uses for DXIL, so that a shader rounds alike under either compiler.
#include "ir/expand.h"

#include <numbers>

namespace sheen::ir {
namespace {

class Expander {
 public:
  explicit Expander(Builder& builder) : builder_(builder), module_(builder.module()) {}

  ValueId componentwise(Op op, Values operands) {
    const ValueId x = operands[0];
    const ValueId y = operands.size() > 1 ? operands[1] : ValueId{};
    const ValueId z = operands.size() > 2 ? operands[2] : ValueId{};
    switch (op) {
      case Op::SAbs: return binary(Op::SMax, x, binary(Op::Sub, like(x, 0), x));
      case Op::SSign: return sign(Op::SLt, x, scalar_of(x));
      case Op::FSign: return builder_.convert(Op::SToF, scalar_of(x), sign(Op::FLt, x, Scalar::U32));
      case Op::SClamp: return binary(Op::SMin, binary(Op::SMax, x, y), z);
      case Op::UClamp: return binary(Op::UMin, binary(Op::UMax, x, y), z);
      case Op::FClamp: return binary(Op::FMin, binary(Op::FMax, x, y), z);
      case Op::Lerp: return add(x, multiply(z, subtract(y, x)));
      case Op::Step: return builder_.select(builder_.compare(Op::FLt, y, x), like(x, 0), like(x, 1));
      case Op::SmoothStep: return smooth_step(x, y, z);
      case Op::Fmod: return fmod(x, y);
      case Op::Pow: return y == like(y, 2) ? multiply(x, x) : unary(Op::Exp2, multiply(unary(Op::Log2, x), y));
      case Op::Exp: return unary(Op::Exp2, multiply(x, like(x, std::numbers::log2e)));
      case Op::Log: return multiply(unary(Op::Log2, x), like(x, std::numbers::ln2));
      case Op::Atan2: return atan2(x, y);
      case Op::Fwidth: {
        const ValueId across = unary(Op::FAbs, unary(Op::Ddx, x));
        return add(across, unary(Op::FAbs, unary(Op::Ddy, x)));
      }
      case Op::Msad: return msad(x, y, z);
      default: return dot4_add(x, y, z, op == Op::Dot4AddS8);
    }
  }

  ValueId custom(Op op, TypeId type, Values operands) {
    const ValueId x = operands[0];
    const ValueId y = operands.size() > 1 ? operands[1] : ValueId{};
    switch (op) {
      case Op::Any: return reduce(Op::Or, builder_.parts(x));
      case Op::All: return reduce(Op::And, builder_.parts(x));
      case Op::Length: return unary(Op::Sqrt, dot(x, x));
      case Op::Normalize: return scale(x, unary(Op::Rsqrt, dot(x, x)));
      case Op::Cross: return cross(x, y);
      case Op::Reflect: {
        const ValueId along = dot(x, y);
        return subtract(x, scale(y, multiply(along, like(along, 2))));
      }
      case Op::Refract: return refract(x, y, operands[2]);
      case Op::MatrixTimesVector: return weighted_sum(columns(x), y);
      case Op::VectorTimesMatrix: return weighted_sum(builder_.parts(y), x);
      case Op::MatrixTimesMatrix: {
        const ValueList right = builder_.parts(y);
        ValueList rows = builder_.parts(x);
        for (ValueId& row : rows) row = weighted_sum(right, row);
        return builder_.construct(type, rows);
      }
      case Op::Transpose: return builder_.construct(type, columns(x));
      case Op::Determinant: {
        const ValueList rows = builder_.parts(x);
        return determinant(rows, (1U << rows.size()) - 1);
      }
      case Op::Dot2AddHalf: {
        const ValueId left = builder_.convert(Op::FConvert, Scalar::F32, x);
        return add(operands[2], dot(left, builder_.convert(Op::FConvert, Scalar::F32, y)));
      }
      case Op::UnpackS8:
      case Op::UnpackU8: return builder_.emit(Op::UConvert, type, {builder_.vector(bytes(x, op == Op::UnpackS8))});
      case Op::PackClampS8: return pack(clamp(x, -128, 127));
      case Op::PackClampU8: return pack(clamp(x, 0, 255));
      default: return pack(x);
    }
  }

 private:
  // C++ leaves the order of arguments open, so no call here has two arguments that both build something.
  ValueId unary(Op op, ValueId a) { return builder_.unary(op, a); }
  ValueId binary(Op op, ValueId a, ValueId b) { return builder_.binary(op, a, b); }
  ValueId add(ValueId a, ValueId b) { return binary(Op::FAdd, a, b); }
  ValueId subtract(ValueId a, ValueId b) { return binary(Op::FSub, a, b); }
  ValueId multiply(ValueId a, ValueId b) { return binary(Op::FMul, a, b); }
  ValueId like(ValueId model, double value) { return module_.real(builder_.type_of(model), value); }
  Scalar scalar_of(ValueId value) const { return module_.types[builder_.type_of(value)].scalar; }
  ValueId widen(ValueId scalar, ValueId model) {
    return builder_.splat(scalar, module_.types[builder_.type_of(model)].count);
  }
  ValueId scale(ValueId vector, ValueId factor) { return multiply(vector, widen(factor, vector)); }
  ValueId dot(ValueId a, ValueId b) { return builder_.emit(Op::FDot, scalar_type(scalar_of(a)), {a, b}); }

  ValueId reduce(Op op, Values values) {
    ValueId total = values[0];
    for (const ValueId value : values.subspan(1)) total = binary(op, total, value);
    return total;
  }

  ValueId sign(Op less, ValueId x, Scalar result) {
    const ValueId positive = builder_.convert(Op::UConvert, result, builder_.compare(less, like(x, 0), x));
    return binary(Op::Sub, positive, builder_.convert(Op::UConvert, result, builder_.compare(less, x, like(x, 0))));
  }

  ValueId smooth_step(ValueId low, ValueId high, ValueId x) {
    const ValueId range = subtract(high, low);
    const ValueId t = unary(Op::Saturate, binary(Op::FDiv, subtract(x, low), range));
    return multiply(t, multiply(t, subtract(like(t, 3), multiply(t, like(t, 2)))));
  }

  ValueId fmod(ValueId x, ValueId y) {
    const ValueId quotient = binary(Op::FDiv, x, y);
    const ValueId is_positive = builder_.compare(Op::FLe, like(x, 0), quotient);
    const ValueId fraction = unary(Op::Frac, unary(Op::FAbs, quotient));
    return multiply(builder_.select(is_positive, fraction, unary(Op::FNeg, fraction)), y);
  }

  // `atan` covers the right half-plane. The left is half a turn from it, and the axis between is a special case.
  ValueId atan2(ValueId y, ValueId x) {
    constexpr double kPi = std::numbers::pi;
    const ValueId angle = unary(Op::Atan, binary(Op::FDiv, y, x));
    const ValueId is_below = builder_.compare(Op::FLt, y, like(y, 0));
    const ValueId turned = add(angle, builder_.select(is_below, like(y, -kPi), like(y, kPi)));
    const ValueId off_axis = builder_.select(builder_.compare(Op::FLt, x, like(x, 0)), turned, angle);
    const ValueId on_axis = builder_.select(is_below, like(y, -kPi / 2), like(y, kPi / 2));
    return builder_.select(builder_.compare(Op::FEq, x, like(x, 0)), on_axis, off_axis);
  }

  ValueId cross(ValueId a, ValueId b) {
    const ValueList left = builder_.parts(a);
    const ValueList right = builder_.parts(b);
    ValueList result;
    for (uint32_t i = 0; i < 3; ++i) {
      const ValueId forward = multiply(left[(i + 1) % 3], right[(i + 2) % 3]);
      result.push_back(subtract(forward, multiply(left[(i + 2) % 3], right[(i + 1) % 3])));
    }
    return builder_.vector(result);
  }

  ValueId refract(ValueId incident, ValueId normal, ValueId ratio) {
    const ValueId cosine = dot(incident, normal);
    const ValueId sine_squared = subtract(like(ratio, 1), multiply(cosine, cosine));
    const ValueId k = subtract(like(ratio, 1), multiply(sine_squared, multiply(ratio, ratio)));
    const ValueId root = unary(Op::Sqrt, k);
    const ValueId bend = scale(normal, add(multiply(ratio, cosine), root));
    const ValueId refracted = subtract(scale(incident, ratio), bend);
    return builder_.select(builder_.compare(Op::FLe, like(k, 0), k), refracted, like(incident, 0));
  }

  ValueList columns(ValueId matrix) {
    const ValueList rows = builder_.parts(matrix);
    ValueList result;
    for (uint32_t i = 0; i < module_.types.columns(builder_.type_of(matrix)); ++i) {
      ValueList column = rows;
      for (ValueId& item : column) item = builder_.extract(item, i);
      result.push_back(builder_.vector(column));
    }
    return result;
  }

  ValueId weighted_sum(Values vectors, ValueId weights) {
    ValueId sum = scale(vectors[0], builder_.extract(weights, 0));
    for (uint32_t i = 1; i < vectors.size(); ++i) {
      sum = builder_.ternary(Op::FMad, vectors[i], widen(builder_.extract(weights, i), sum), sum);
    }
    return sum;
  }

  // By minors along the first row, over the columns in a mask. Numbering shares the minors that recur.
  ValueId determinant(Values rows, uint32_t column_mask) {
    ValueId sum;
    bool adds = true;
    for (uint32_t column = 0; column_mask >> column != 0; ++column) {
      if ((column_mask >> column & 1) == 0) continue;
      const ValueId item = builder_.extract(rows[0], column);
      if (rows.size() == 1) return item;
      const ValueId term = multiply(item, determinant(rows.subspan(1), column_mask ^ 1U << column));
      sum = sum ? binary(adds ? Op::FAdd : Op::FSub, sum, term) : term;
      adds = !adds;
    }
    return sum;
  }

  ValueList bytes(ValueId word, bool is_signed) {
    ValueList result;
    for (int shift = 0; shift < 32; shift += 8) {
      result.push_back(is_signed ? binary(Op::SShr, binary(Op::Shl, word, like(word, 24 - shift)), like(word, 24))
                                 : binary(Op::And, binary(Op::UShr, word, like(word, shift)), like(word, 255)));
    }
    return result;
  }

  ValueId dot4_add(ValueId a, ValueId b, ValueId sum, bool is_signed) {
    const ValueList left = bytes(a, is_signed);
    const ValueList right = bytes(b, is_signed);
    for (uint32_t i = 0; i < 4; ++i) sum = binary(Op::Add, sum, binary(Op::Mul, left[i], right[i]));
    return sum;
  }

  // A zero byte of the reference is masked out.
  ValueId msad(ValueId reference, ValueId source, ValueId sum) {
    const ValueList wanted = bytes(reference, false);
    const ValueList found = bytes(source, false);
    for (uint32_t i = 0; i < 4; ++i) {
      const ValueId distance = componentwise(Op::SAbs, ValueList{binary(Op::Sub, wanted[i], found[i])});
      const ValueId is_masked = builder_.compare(Op::Eq, wanted[i], like(sum, 0));
      sum = binary(Op::Add, sum, builder_.select(is_masked, like(sum, 0), distance));
    }
    return sum;
  }

  ValueId clamp(ValueId x, int low, int high) {
    return componentwise(Op::SClamp, ValueList{x, like(x, low), like(x, high)});
  }

  ValueId pack(ValueId vector) {
    ValueList fields = builder_.parts(builder_.convert(Op::UConvert, Scalar::U32, vector));
    for (uint32_t i = 0; i < 4; ++i) {
      fields[i] = binary(Op::Shl, binary(Op::And, fields[i], module_.u32(255)), module_.u32(8 * i));
    }
    return reduce(Op::Or, fields);
  }

  Builder& builder_;
  Module& module_;
};

}  // namespace

ValueId expand(Builder& builder, Op op, TypeId type, Values operands) {
  assert(has_trait(op, Trait::Expands));
  Expander expander(builder);
  return info(op).is_componentwise() ? expander.componentwise(op, operands) : expander.custom(op, type, operands);
}

}  // namespace sheen::ir
