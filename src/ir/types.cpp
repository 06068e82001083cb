#include "ir/types.h"

#include <iterator>

namespace sheen::ir {
namespace {

// Void, the scalars and the short vectors have fixed ids, in that order, and are not in the hash index.
constexpr auto kScalarCount = static_cast<uint32_t>(std::size(kScalars));

constexpr TypeId short_vector(Scalar scalar, uint32_t count) {
  return TypeId{scalar_type(scalar).index + count * kScalarCount};
}

}  // namespace

Types::Types() {
  types_.reserve(256);
  types_.add({.value = kVoid});
  for (uint32_t count = 0; count <= kLongestShortVector; ++count) {
    for (uint32_t i = 0; i < kScalarCount; ++i) {
      const auto scalar = static_cast<Scalar>(i);
      types_.add({.kind = count == 0 ? TypeKind::Scalar : TypeKind::Vector,
                  .scalar = scalar,
                  .count = count == 0 ? 1 : count,
                  .element = scalar_type(scalar),
                  .value = count <= 1 ? scalar_type(info(scalar).value) : short_vector(info(scalar).value, count)});
    }
  }
}

TypeId Types::numeric(Scalar scalar, uint32_t count) {
  return count == 1 ? scalar_type(scalar) : vector(scalar, count);
}

TypeId Types::vector(Scalar scalar, uint32_t count) {
  assert(count != 0);
  if (count <= kLongestShortVector) return short_vector(scalar, count);
  const Scalar value = info(scalar).value;
  return intern({.kind = TypeKind::Vector,
                 .scalar = scalar,
                 .count = count,
                 .element = scalar_type(scalar),
                 .value = value == scalar ? TypeId{} : vector(value, count)});
}

TypeId Types::matrix(Scalar scalar, uint32_t rows, uint32_t columns, bool is_row_major) {
  const Scalar value = info(scalar).value;
  return intern({.kind = TypeKind::Matrix,
                 .scalar = scalar,
                 .is_row_major = is_row_major,
                 .count = rows,
                 .element = numeric(scalar, columns),
                 .value = value == scalar && !is_row_major ? TypeId{} : matrix(value, rows, columns)});
}

TypeId Types::array(TypeId element, uint32_t count) {
  const TypeId value = value_type(element);
  return intern({.kind = TypeKind::Array,
                 .count = count,
                 .element = element,
                 .value = value == element ? TypeId{} : array(value, count)});
}

TypeId Types::pointer(Space space, TypeId pointee) {
  return intern({.kind = TypeKind::Pointer, .space = space, .element = pointee});
}

TypeId Types::resource(const ResourceType& resource) {
  const auto facts = static_cast<uint64_t>(resource.kind) << 16 | static_cast<uint64_t>(resource.access) << 8 |
                     static_cast<uint64_t>(resource.normalization);
  return index_.intern(
      hash_mix(hash_mix(facts, resource.parameter), resource.element.index),
      [&](TypeId old) { return types_[old].kind == TypeKind::Resource && resource_of(old) == resource; },
      [&] {
        ResourceType plain = resource;
        plain.normalization = Normalization::None;
        const TypeId value = plain == resource ? TypeId{size()} : this->resource(plain);
        const auto detail = static_cast<uint32_t>(resources_.size());
        resources_.push_back(resource);
        return types_.add({.kind = TypeKind::Resource, .detail = detail, .value = value});
      });
}

TypeId Types::ray_query() { return intern({.kind = TypeKind::RayQuery}); }

TypeId Types::hit_object() { return intern({.kind = TypeKind::HitObject}); }

TypeId Types::add_struct(const StructType& type) {
  const auto detail = static_cast<uint32_t>(structs_.size());
  const auto count = static_cast<uint32_t>(type.fields.size());
  structs_.push_back(type);
  return types_.add({.kind = TypeKind::Struct, .count = count, .detail = detail, .value = TypeId{size()}});
}

TypeId Types::add_spirv() {
  const auto detail = static_cast<uint32_t>(spirv_.size());
  spirv_.emplace_back();
  // Its scalar says only that it is no bool.
  return types_.add({.kind = TypeKind::Spirv, .scalar = Scalar::U32, .detail = detail, .value = TypeId{size()}});
}

TypeId Types::part(TypeId id, uint32_t index) const {
  const Type& type = types_[id];
  return type.kind == TypeKind::Struct ? structs_[type.detail].fields[index].type : type.element;
}

TypeId Types::with_scalar(TypeId shape, Scalar scalar) {
  const Type type = types_[shape];
  if (type.kind == TypeKind::Matrix) return matrix(scalar, type.count, columns(shape), type.is_row_major);
  return type.kind == TypeKind::Vector ? vector(scalar, type.count) : scalar_type(scalar);
}

TypeId Types::innermost(TypeId id) const {
  while (types_[id].kind == TypeKind::Array) id = types_[id].element;
  return id;
}

// A type that comes without a value type is its own.
TypeId Types::intern(const Type& type) {
  const auto facts = static_cast<uint64_t>(type.kind) << 16 | static_cast<uint64_t>(type.space) << 8 |
                     static_cast<uint64_t>(type.is_row_major);
  const auto matches = [&](TypeId id) {
    const Type& old = types_[id];
    return old.kind == type.kind && old.element == type.element && old.count == type.count && old.space == type.space &&
           old.is_row_major == type.is_row_major;
  };
  return index_.intern(hash_mix(hash_mix(facts << 32, type.count), type.element.index), matches, [&] {
    const TypeId id = types_.add(type);
    if (!type.value) types_[id].value = id;
    return id;
  });
}

}  // namespace sheen::ir
