#pragma once

#include "ir/types.h"

namespace sheen::passes {

inline bool is_handle(const ir::Type& type) {
  return type.kind == ir::TypeKind::Resource || type.kind == ir::TypeKind::RayQuery;
}

// Whether a type is a handle or a ray query, or has one among its parts.
inline bool holds_handle(const ir::Types& types, ir::TypeId id) {
  id = types.innermost(id);
  if (types[id].kind != ir::TypeKind::Struct) return is_handle(types[id]);
  for (const ir::Field& field : types.struct_of(id).fields) {
    if (holds_handle(types, field.type)) return true;
  }
  return false;
}

}  // namespace sheen::passes
