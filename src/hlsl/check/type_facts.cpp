#include "hlsl/check/type_facts.h"

#include <algorithm>

#include "base/numbers.h"

namespace sheen::hlsl {
namespace {

uint64_t alignment_of(const Type* type) {
  type = type->innermost();
  if (const SpirvType* spirv = as_spirv(type)) return extent_of(*spirv).alignment;
  if (!type->is(TypeKind::Struct)) return type->kind <= TypeKind::Enum ? info(type->scalar).bits() / 8 : 1;
  uint64_t alignment = 1;
  for (const VariableDeclaration* field : type->structure().fields) {
    alignment = std::max(alignment, alignment_of(field->type));
  }
  return alignment;
}

}  // namespace

bool has_objects(const Type* type) {
  type = type->innermost();
  return type->is(TypeKind::Object) || (type->is(TypeKind::Struct) && type->structure().has_objects);
}

bool is_complete(const Type* type) {
  if (type->is(TypeKind::Array)) return type->count != 0 && is_complete(type->element);
  return type->is(TypeKind::Struct) ? type->structure().is_complete : !type->is(TypeKind::Void);
}

uint64_t leaf_count(const Type* type) {
  switch (type->kind) {
    case TypeKind::Vector:
    case TypeKind::Matrix: return type->components();
    case TypeKind::Array: return type->count * leaf_count(type->element);
    case TypeKind::Struct: return type->structure().leaf_count;
    case TypeKind::Void: return 0;
    default: return 1;
  }
}

Bulk bulk_of(const Type* type) {
  if (type->is(TypeKind::Struct)) return type->structure().bulk;
  if (!type->element) return {.values = type->is_numeric() ? type->components() : 1};
  const Bulk inner = bulk_of(type->element);
  return {inner.depth + 1, inner.fields, type->is(TypeKind::Array) ? std::max(type->count, 1U) * inner.values : 1};
}

const Type* leaf_holder(const Type* type, uint64_t leaf) {
  if (type->is(TypeKind::Array)) {
    return leaf_holder(type->element, leaf % std::max<uint64_t>(leaf_count(type->element), 1));
  }
  if (!type->is(TypeKind::Struct)) return type->plain;
  for (const VariableDeclaration* field : type->structure().fields) {
    const uint64_t count = leaf_count(field->type);
    if (leaf < count) return leaf_holder(field->type, leaf);
    leaf -= count;
  }
  return type;
}

uint64_t size_of(const Type* type) {
  if (const SpirvType* spirv = as_spirv(type)) return extent_of(*spirv).size;
  if (type->kind <= TypeKind::Enum) return type->components() * alignment_of(type);
  if (type->is(TypeKind::Array)) return type->count * size_of(type->element);
  if (!type->is(TypeKind::Struct)) return 0;
  uint64_t size = 0;
  for (const VariableDeclaration* field : type->structure().fields) {
    if (field->first_bit == 0) size = round_up(size, alignment_of(field->type)) + size_of(field->type);
  }
  return round_up(size, alignment_of(type));
}

bool derives_from(const Type* derived, const Type* base) {
  return derived->is(TypeKind::Struct) &&
         std::ranges::any_of(derived->structure().fields, [&](const VariableDeclaration* field) {
           return field->is_base && (field->type == base || derives_from(field->type, base));
         });
}

}  // namespace sheen::hlsl
