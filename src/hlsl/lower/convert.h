// Conversions, and taking values apart and putting them together.
#pragma once

#include "base/small_vector.h"
#include "hlsl/lower/function.h"

namespace sheen::hlsl::lowering {

// As a ConvertExpression does. To numbers, or from a single scalar, bit-fields convert as the storage unit that packs
// them.
ValueId convert(Function& function, ValueId value, const Type* from, const Type* to);
// What a heap holds at `index`, as `type`. Until that is a resource's, the value is the index.
ValueId heap_element(Function& function, ValueId index, const Type* type);
// Each component of a scalar, vector or matrix.
ValueId convert_components(Function& function, ValueId value, ScalarKind from, ScalarKind to);

// A scalar or an object.
struct Leaf {
  ValueId value;
  ScalarKind scalar = ScalarKind::Bool;
  bool is_object = false;
};
using Leaves = SmallVector<Leaf>;

// Appends the value's leaves in order: a matrix's by rows, and each bit-field as one.
void flatten(Function& function, ValueId value, const Type* type, Leaves& leaves);
// Makes a value from the first leaves, each converted to its place's type. A single leaf fills every unit.
ValueId rebuild(Function& function, const Type* type, std::span<const Leaf> leaves);

// A bit-field's value from its storage unit's, and the unit's with the field replaced.
ValueId read_bit_field(Function& function, ValueId unit, const VariableDeclaration& field);
ValueId write_bit_field(Function& function, ValueId unit, const VariableDeclaration& field, ValueId value);

// Calls `each(Values)` on scalar or vector operands or, if the first is a matrix, on each row of those that are, and
// then makes a matrix of the results.
template <class Each>
ValueId by_rows(Function& function, Values operands, Each each) {
  ir::Builder& builder = function.builder;
  ir::Types& types = builder.types();
  const ir::Type shape = types[builder.type_of(operands[0])];
  if (shape.kind != ir::TypeKind::Matrix) return each(operands);

  ValueList rows;
  for (uint32_t row = 0; row < shape.count; ++row) {
    ValueList parts;
    for (const ValueId operand : operands) {
      const bool is_matrix = operand && types[builder.type_of(operand)].kind == ir::TypeKind::Matrix;
      parts.push_back(is_matrix ? builder.extract(operand, row) : operand);
    }
    rows.push_back(each(Values{parts}));
  }
  const ir::Type row = types[builder.type_of(rows[0])];
  return builder.construct(types.matrix(row.scalar, shape.count, row.count), rows);
}
template <class Each>
ValueId by_rows(Function& function, std::initializer_list<ValueId> operands, Each each) {
  return by_rows(function, Values{operands.begin(), operands.size()}, each);
}

// A componentwise operation on scalars, vectors or matrices. The result has the first operand's shape, and `scalar`.
ValueId componentwise(Function& function, Op op, ir::Scalar scalar, Values operands);
inline ValueId componentwise(Function& function, Op op, ir::Scalar scalar, std::initializer_list<ValueId> operands) {
  return componentwise(function, op, scalar, Values{operands.begin(), operands.size()});
}

}  // namespace sheen::hlsl::lowering
