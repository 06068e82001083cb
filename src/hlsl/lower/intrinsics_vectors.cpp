// Intrinsics on whole vectors and matrices. A vector of one is a scalar here, and so is the row of a one-column matrix.
#include "hlsl/lower/intrinsics.h"

namespace sheen::hlsl::lowering {
namespace {

ir::Type shape_of(const ir::Builder& builder, ValueId value) { return builder.types()[builder.type_of(value)]; }

// Whether the IR's matrix operations take it.
bool is_proper_matrix(const ir::Builder& builder, ValueId value) {
  const ir::Type shape = shape_of(builder, value);
  return shape.kind == ir::TypeKind::Matrix && ir::info(shape.scalar).is_float && shape.count > 1 &&
         builder.types()[shape.element].count > 1;
}

// Sums of products, in one scalar type.
class Products {
 public:
  explicit Products(const Invocation& call) : builder_(call.builder), kind_(call.type(0)->scalar) {}

  Op multiply() const { return info(kind_).is_float() ? Op::FMul : Op::Mul; }

  ValueId dot(ValueId a, ValueId b) const {
    const ir::Type shape = shape_of(builder_, a);
    // DXIL has no dot product of doubles.
    if (info(kind_).is_float() && kind_ != ScalarKind::Double && shape.count > 1) {
      return builder_.emit(Op::FDot, shape.element, {a, b});
    }
    return weighted_sum(a, b);
  }

  // The sum of the parts of `terms`, a vector's components or a matrix's rows, each times a component of `weights`.
  ValueId weighted_sum(ValueId weights, ValueId terms) const {
    const Op add_product = info(kind_).is_float() ? Op::FMad : info(kind_).is_signed() ? Op::SMad : Op::UMad;
    ValueId sum;
    for (uint32_t i = 0; i < shape_of(builder_, weights).count; ++i) {
      const ValueId term = builder_.extract(terms, i);
      const ValueId weight = builder_.splat(builder_.extract(weights, i), shape_of(builder_, term).count);
      sum = sum ? builder_.ternary(add_product, weight, term, sum) : builder_.binary(multiply(), weight, term);
    }
    return sum;
  }

 private:
  ir::Builder& builder_;
  ScalarKind kind_;
};

}  // namespace

ValueId lower_dot(const Invocation& call) { return Products(call).dot(call[0], call[1]); }

ValueId length_of(const Invocation& call, ValueId vector) {
  if (call.type(0)->count == 1) return call.builder.unary(Op::FAbs, vector);
  return call.builder.emit(Op::Length, call.result_type(), {vector});
}

ValueId lower_geometric(const Invocation& call) {
  if (call.result()->count > 1) return call.builder.emit(call.op(), call.result_type(), call.values());
  // A second component of zero changes none of these.
  ValueList operands(call.values());
  for (uint32_t i = 0; i < call.size(); ++i) {
    if (call.type(i)->is(TypeKind::Vector)) operands[i] = call.vector({call[i], call.real(call[i], 0)});
  }
  return call.builder.extract(call.builder.emit(call.op(), call.builder.type_of(operands[0]), operands), 0);
}

ValueId lower_face_forward(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const ValueId cosine = Products(call).dot(call[1], call[2]);
  const ValueId is_facing = builder.compare(Op::FLt, cosine, call.real(cosine, 0));
  return builder.select(is_facing, call[0], builder.unary(Op::FNeg, call[0]));
}

ValueId lower_dst(const Invocation& call) {
  const ValueList a = call.builder.parts(call[0]);
  const ValueList b = call.builder.parts(call[1]);
  const ValueId one = info(call.result()->scalar).is_float() ? call.real(a[0], 1) : call.integer(a[0], 1);
  return call.vector({one, call.builder.binary(Products(call).multiply(), a[1], b[1]), a[2], b[3]});
}

// Ambient, diffuse and specular light, and one.
ValueId lower_lit(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const ValueId zero = call.real(call[0], 0);
  const ValueId one = call.real(call[0], 1);
  const ValueId is_unlit = builder.compare(Op::FLt, call[0], zero);
  const ValueId is_dull = builder.binary(Op::Or, is_unlit, builder.compare(Op::FLt, call[1], zero));
  return call.vector({one, builder.select(is_unlit, zero, call[0]),
                      builder.select(is_dull, zero, builder.binary(Op::Pow, call[1], call[2])), one});
}

ValueId lower_determinant(const Invocation& call) {
  if (call.type(0)->rows == 1) return call.builder.extract(call[0], 0);
  return call.builder.emit(Op::Determinant, call.result_type(), {call[0]});
}

ValueId transpose(ir::Builder& builder, ValueId matrix) {
  const ir::Type shape = shape_of(builder, matrix);
  const uint32_t column_count = builder.types()[shape.element].count;
  const TypeId type = builder.types().matrix(shape.scalar, column_count, shape.count);
  if (is_proper_matrix(builder, matrix)) return builder.emit(Op::Transpose, type, {matrix});

  const ValueList rows = builder.parts(matrix);
  ValueList columns;
  for (uint32_t column = 0; column < column_count; ++column) {
    ValueList components;
    for (const ValueId row : rows) components.push_back(builder.extract(row, column));
    columns.push_back(builder.vector(components));
  }
  return builder.construct(type, columns);
}

ValueId lower_mul(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const Products products(call);
  const Type* left = call.type(0);
  const Type* right = call.type(1);
  if (left->is(TypeKind::Scalar) || right->is(TypeKind::Scalar)) {
    return call.apply(products.multiply(), {convert(call.function, call[0], left, call.result()),
                                            convert(call.function, call[1], right, call.result())});
  }
  if (left->is(TypeKind::Vector) && right->is(TypeKind::Vector)) return products.dot(call[0], call[1]);

  const TypeId type = call.result_type();
  if (left->is(TypeKind::Vector)) {
    if (is_proper_matrix(builder, call[1])) return builder.emit(Op::VectorTimesMatrix, type, call.values());
    return products.weighted_sum(call[0], call[1]);
  }
  const bool gives_matrix = right->is(TypeKind::Matrix);
  if (is_proper_matrix(builder, call[0]) && (!gives_matrix || is_proper_matrix(builder, call[1]))) {
    return builder.emit(gives_matrix ? Op::MatrixTimesMatrix : Op::MatrixTimesVector, type, call.values());
  }
  ValueList parts = builder.parts(call[0]);
  for (ValueId& part : parts) part = products.weighted_sum(part, call[1]);
  return gives_matrix ? builder.construct(type, parts) : builder.vector(parts);
}

}  // namespace sheen::hlsl::lowering
