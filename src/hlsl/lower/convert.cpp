#include "hlsl/lower/convert.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/place.h"

namespace sheen::hlsl::lowering {
namespace {

bool has_components(const Type* type) { return type->kind <= TypeKind::Enum; }
bool has_elements(const Type* type) { return type->is(TypeKind::Array) || is_object(type, ObjectFamily::Patch); }

// Minimum precision is held in 32 bits, but may have only 16.
uint32_t least_bits(const ScalarKindInfo& kind) { return kind.is_minimum() ? 16 : kind.bits(); }

Op conversion(const ScalarKindInfo& from, const ScalarKindInfo& to) {
  if (from.is_float() && to.is_float()) return Op::FConvert;
  if (from.is_float()) return to.is_signed() ? Op::FToS : Op::FToU;
  if (to.is_float()) return from.is_signed() ? Op::SToF : Op::UToF;
  return from.is_signed() && least_bits(to) > least_bits(from) ? Op::SConvert : Op::UConvert;
}

ScalarKind unit_scalar(const VariableDeclaration& bit_field) {
  return bit_field.type->scalar == ScalarKind::Bool ? ScalarKind::Uint : bit_field.type->scalar;
}

class Rebuilder {
 public:
  Rebuilder(Function& function, std::span<const Leaf> leaves) : function_(function), leaves_(leaves) {}

  ValueId build(const Type* type) {
    ir::Builder& builder = function_.builder;
    if (type->is(TypeKind::Struct)) return build_struct(type);
    if (type->is(TypeKind::Matrix)) {
      return builder.construct(function_.types.value(type), repeat(type->rows, [&] { return build_row(type); }));
    }
    if (has_components(type)) return build_row(type);
    if (has_elements(type)) {
      return builder.construct(function_.types.value(type), repeat(type->count, [&] { return build(type->element); }));
    }
    const Leaf leaf = take();
    return leaf.is_object ? leaf.value : function_.module.undefined(function_.types.value(type));
  }

 private:
  bool is_filling() const { return leaves_.size() == 1; }
  Leaf take() { return next_ < leaves_.size() ? leaves_[is_filling() ? 0 : next_++] : Leaf{}; }

  template <class Build>
  ValueList repeat(uint32_t count, Build build_one) {
    ValueList parts;
    for (uint32_t i = 0; i < count; ++i) parts.push_back(is_filling() && i > 0 ? parts[0] : build_one());
    return parts;
  }

  ValueId build_row(const Type* type) {
    return function_.builder.vector(repeat(type->count, [&] {
      const Leaf leaf = take();
      if (!leaf.value || leaf.is_object)
        return function_.module.undefined(ir::scalar_type(info(type->scalar).declared));
      return convert_components(function_, leaf.value, leaf.scalar, type->scalar);
    }));
  }

  ValueId build_struct(const Type* type) {
    const TypeId result = function_.types.value(type);
    ValueList units;
    for (const VariableDeclaration* field : type->structure().fields) {
      if (field->bit_width == 0) {
        units.push_back(as_declared(function_, build(field->type), field->modifiers));
        continue;
      }
      if (is_filling()) {
        const Type unit{.kind = TypeKind::Scalar, .scalar = unit_scalar(*field)};
        if (field->index == units.size()) units.push_back(build_row(&unit));
        continue;
      }
      if (field->index == units.size()) {
        units.push_back(function_.module.zero(function_.module.types.part(result, field->index)));
      }
      units.back() = write_bit_field(function_, units.back(), *field, build(field->type));
    }
    return function_.builder.construct(result, units);
  }

  Function& function_;
  std::span<const Leaf> leaves_;
  size_t next_ = 0;
};

// The first `count` components of a scalar or vector.
ValueId truncate(ir::Builder& builder, ValueId row, uint32_t count) {
  if (builder.types()[builder.type_of(row)].count == count) return row;
  ValueList kept;
  for (uint32_t i = 0; i < count; ++i) kept.push_back(builder.extract(row, i));
  return builder.vector(kept);
}

// Changes the shape first, so that only what is kept is converted, and as whole rows.
ValueId convert_numeric(Function& function, ValueId value, const Type* from, const Type* to) {
  ir::Builder& builder = function.builder;
  const bool from_matrix = from->is(TypeKind::Matrix);
  const bool to_matrix = to->is(TypeKind::Matrix);
  if (!from_matrix && !to_matrix && to->count <= from->count) {
    value = truncate(builder, value, to->count);
  } else if (!from_matrix && !to_matrix && from->count == 1) {
    return builder.splat(convert_components(function, value, from->scalar, to->scalar), to->count);
  } else if (!from_matrix || !to_matrix || to->rows > from->rows || to->count > from->count) {
    return {};
  } else if (to->components() != from->components()) {
    ValueList rows;
    for (uint32_t row = 0; row < to->rows; ++row)
      rows.push_back(truncate(builder, builder.extract(value, row), to->count));
    const ir::Scalar scalar = builder.types()[builder.type_of(value)].scalar;
    value = builder.construct(builder.types().matrix(scalar, to->rows, to->count), rows);
  }
  return convert_components(function, value, from->scalar, to->scalar);
}

// Nothing if there is none. A storage unit of bit-fields counts as one scalar.
Leaf first_scalar(Function& function, ValueId value, const Type* type) {
  ir::Builder& builder = function.builder;
  if (has_components(type)) return {builder.extract(builder.extract(value, 0), 0), type->scalar};
  if (has_elements(type)) return first_scalar(function, builder.extract(value, 0), type->element);
  if (!type->is(TypeKind::Struct)) return {};
  for (const VariableDeclaration* field : type->structure().fields) {
    const ValueId unit = builder.extract(value, field->index);
    const Leaf leaf =
        field->bit_width == 0 ? first_scalar(function, unit, field->type) : Leaf{unit, unit_scalar(*field)};
    if (leaf.value) return leaf;
  }
  return {};
}

// As a cast to numbers sees a struct: the bit-fields that share a storage unit are one scalar.
void flatten_units(Function& function, ValueId value, const Type* type, Leaves& leaves) {
  if (!type->is(TypeKind::Struct)) return flatten(function, value, type, leaves);
  for (const VariableDeclaration* field : storage_units(type->structure())) {
    const ValueId unit = function.builder.extract(value, field->index);
    field->bit_width == 0 ? flatten_units(function, unit, field->type, leaves)
                          : leaves.push_back({unit, unit_scalar(*field)});
  }
}

uint64_t low_bits(uint32_t width) { return UINT64_MAX >> (64 - width); }

}  // namespace

ValueId heap_element(Function& function, ValueId index, const Type* type) {
  if (!info(type->object).is_resource()) return index;
  const ir::Normalization normalization = function.types.normalization(type);
  ir::InstructionFlags flags;
  if (normalization == ir::Normalization::Unorm) flags.add(ir::InstructionFlag::Unorm);
  if (normalization == ir::Normalization::Snorm) flags.add(ir::InstructionFlag::Snorm);
  if (normalization == ir::Normalization::Half) flags.add(ir::InstructionFlag::Half);
  return function.builder.emit(Op::HeapHandle, function.types.value(type), {&index, 1}, flags);
}

ValueId convert(Function& function, ValueId value, const Type* from, const Type* to) {
  if (from->plain == to->plain) return value;
  if (to->is(TypeKind::Void)) return {};
  if (is_buffer_pointer(to) || (is_buffer_pointer(from) && has_components(to)))
    return convert_buffer_pointer(function, value, from, to);
  if (from->is(TypeKind::Object) && to->is(TypeKind::Object)) {
    return is_object(from, ObjectFamily::HeapElement) ? heap_element(function, value, to) : value;
  }
  if (is_object(from, ObjectFamily::HeapElement)) {
    return function.builder.emit(Op::HeapHandle, function.types.value(to), {value});
  }
  // An argument keeps its size, or its lack of one.
  if (from->is(TypeKind::Array) && to->is(TypeKind::Array) && (from->count == 0 || to->count == 0)) return value;
  if (has_components(from) && has_components(to)) {
    if (const ValueId converted = convert_numeric(function, value, from, to)) return converted;
  }
  if (function.module.bits(value) == 0) return function.module.zero(function.types.value(to));
  Leaves leaves;
  if (has_components(to) && to->components() == 1) {
    leaves.push_back(first_scalar(function, value, from));
  } else {
    if (has_components(to)) flatten_units(function, value, from, leaves);
    if (!has_components(to) || leaves.size() < to->components()) {
      leaves.clear();
      flatten(function, value, from, leaves);
    }
  }
  return rebuild(function, to, leaves);
}

ValueId convert_components(Function& function, ValueId value, ScalarKind from, ScalarKind to) {
  const ir::Scalar target = ir::info(info(to).declared).value;
  if (ir::info(info(from).declared).value == target) return value;
  if (to != ScalarKind::Bool) return componentwise(function, conversion(info(from), info(to)), target, {value});
  const ValueId zero = function.module.zero(function.builder.type_of(value));
  return componentwise(function, info(from).is_float() ? Op::FNe : Op::Ne, target, {value, zero});
}

void flatten(Function& function, ValueId value, const Type* type, Leaves& leaves) {
  ir::Builder& builder = function.builder;
  if (has_components(type)) {
    for (uint32_t i = 0; i < type->rows; ++i) {
      const ValueId row = type->is(TypeKind::Matrix) ? builder.extract(value, i) : value;
      for (uint32_t j = 0; j < type->count; ++j) leaves.push_back({builder.extract(row, j), type->scalar});
    }
  } else if (has_elements(type)) {
    require_expandable(function.diagnostics, function.loc(), type);
    for (uint32_t i = 0; i < type->count; ++i) flatten(function, builder.extract(value, i), type->element, leaves);
  } else if (type->is(TypeKind::Struct)) {
    for (const VariableDeclaration* field : type->structure().fields) {
      const ValueId unit = builder.extract(value, field->index);
      if (field->bit_width == 0) {
        flatten(function, unit, field->type, leaves);
      } else {
        leaves.push_back({read_bit_field(function, unit, *field), field->type->scalar});
      }
    }
  } else {
    leaves.push_back({.value = value, .is_object = true});
  }
}

ValueId rebuild(Function& function, const Type* type, std::span<const Leaf> leaves) {
  if (!has_components(type)) require_expandable(function.diagnostics, function.loc(), type);
  return Rebuilder(function, leaves).build(type);
}

ValueId read_bit_field(Function& function, ValueId unit, const VariableDeclaration& field) {
  ir::Builder& builder = function.builder;
  const TypeId type = builder.type_of(unit);
  const auto with = [&](Op op, ValueId value, uint64_t constant) {
    return builder.binary(op, value, function.module.constant(type, constant));
  };
  const ScalarKindInfo& kind = info(field.type->scalar);
  const uint32_t bits = ir::info(builder.types()[type].scalar).bits;
  const uint32_t above = bits - field.first_bit - field.bit_width;
  if (kind.is_signed() && !is_unsigned_enum(field.type)) {
    return builder.convert(Op::SConvert, kind.declared,
                           with(Op::SShr, with(Op::Shl, unit, above), bits - field.bit_width));
  }
  ValueId value = with(Op::UShr, unit, field.first_bit);
  if (above != 0) value = with(Op::And, value, low_bits(field.bit_width));
  if (field.type->scalar == ScalarKind::Bool) return builder.compare(Op::Ne, value, function.module.zero(type));
  return builder.convert(Op::UConvert, kind.declared, value);
}

ValueId write_bit_field(Function& function, ValueId unit, const VariableDeclaration& field, ValueId value) {
  ir::Builder& builder = function.builder;
  const TypeId type = builder.type_of(unit);
  const auto with = [&](Op op, ValueId operand, uint64_t constant) {
    return builder.binary(op, operand, function.module.constant(type, constant));
  };
  const uint64_t mask = low_bits(field.bit_width);
  value = builder.convert(Op::UConvert, builder.types()[type].scalar, value);
  const ValueId placed = with(Op::Shl, with(Op::And, value, mask), field.first_bit);
  return builder.binary(Op::Or, with(Op::And, unit, ~(mask << field.first_bit)), placed);
}

ValueId componentwise(Function& function, Op op, ir::Scalar scalar, Values operands) {
  ir::Builder& builder = function.builder;
  return by_rows(function, operands, [&](Values row) {
    return builder.emit(op, builder.types().with_scalar(builder.type_of(row[0]), ir::info(scalar).value), row);
  });
}

}  // namespace sheen::hlsl::lowering
