#include "hlsl/syntax/types.h"

namespace sheen::hlsl {

Types::Types(Arena& arena)
    : arena_(arena), error_(add({TypeKind::Error})), void_(add({TypeKind::Void})), string_(add({TypeKind::String})) {
  for (size_t kind = 0; kind < kKinds; ++kind) scalars_[kind] = add({TypeKind::Scalar, static_cast<ScalarKind>(kind)});
}

const Type* Types::vector(ScalarKind kind, uint32_t count) {
  const Type type{.kind = TypeKind::Vector, .scalar = kind, .count = count};
  if (count > 4) return intern(type);
  const Type*& known = short_vectors_[static_cast<size_t>(kind)][count - 1];
  if (!known) known = add(type);
  return known;
}

const Type* Types::matrix(ScalarKind kind, uint32_t rows, uint32_t columns) {
  return intern({.kind = TypeKind::Matrix, .scalar = kind, .rows = static_cast<uint8_t>(rows), .count = columns});
}

const Type* Types::array(const Type* element, uint32_t count) {
  const Type* plain = element->plain == element ? nullptr : array(element->plain, count);
  return intern({.kind = TypeKind::Array, .count = count, .element = element, .plain = plain});
}

const Type* Types::object(ObjectKind kind, const Type* element, uint32_t value) {
  return intern({.kind = TypeKind::Object, .object = kind, .count = value, .element = element});
}

const Type* Types::with_scalar(const Type* shape, ScalarKind kind) {
  if (shape->is(TypeKind::Vector)) return vector(kind, shape->count);
  return shape->is(TypeKind::Matrix) ? matrix(kind, shape->rows, shape->count) : scalar(kind);
}

const Type* Types::with_orientation(const Type* matrix, Orientation orientation) {
  if (matrix->is(TypeKind::Array)) return array(with_orientation(matrix->element, orientation), matrix->count);
  Type oriented = *matrix;
  oriented.orientation = orientation;
  return intern(oriented);
}

const Type* Types::with_normalization(const Type* numeric, ir::Normalization normalization) {
  if (numeric->is(TypeKind::Array)) return array(with_normalization(numeric->element, normalization), numeric->count);
  Type normalized = *numeric;
  normalized.normalization = normalization;
  return intern(normalized);
}

const Type* Types::add(const Type& type) {
  Type* added = arena_.make<Type>(type);
  if (!added->plain) added->plain = added;
  return added;
}

const Type* Types::intern(const Type& type) {
  const auto small_fields = [](const Type& of) {
    return static_cast<uint64_t>(of.kind) | static_cast<uint64_t>(of.scalar) << 4 | uint64_t{of.rows} << 10 |
           static_cast<uint64_t>(of.orientation) << 14 | static_cast<uint64_t>(of.normalization) << 16 |
           static_cast<uint64_t>(of.object) << 18 | uint64_t{of.query_flags} << 26 | uint64_t{of.count} << 32;
  };
  const uint64_t key = small_fields(type);
  return index_.intern(
      hash_mix(hash_mix(0, key), reinterpret_cast<uintptr_t>(type.element)),
      [&](const Type* old) { return small_fields(*old) == key && old->element == type.element; },
      [&] { return add(type); });
}

}  // namespace sheen::hlsl
