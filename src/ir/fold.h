// What a builder tries before it appends an instruction.
#pragma once

#include "ir/builder.h"

namespace sheen::ir {

// Whether a choice may ignore it. An unset resource may not be ignored, since using one can be an error.
bool may_be_anything(const Builder& builder, ValueId value);

// Whether a part of what was loaded from here is best loaded again wherever it is needed.
constexpr bool is_cheap_to_read(Space space) { return is_immutable(space) && space <= Space::Uniform; }

// Whether the matrix operations take this type.
inline bool is_full_matrix(const Types& types, TypeId id) {
  const Type type = types[id];
  return type.kind == TypeKind::Matrix && info(type.scalar).is_float && type.count > 1 && types.columns(id) > 1;
}

// Each gives a simpler value that equals `candidate`, building it if need be, or else nothing.

// Constants, undefined values, composites and addresses; then `apply_rules`.
ValueId fold(Builder& builder, const Instruction& candidate);

// The algebra in rules.def.
ValueId apply_rules(Builder& builder, const Instruction& candidate);

}  // namespace sheen::ir
