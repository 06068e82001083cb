// Lvalues: an expression evaluated up to, but not including, the read or the write.
#pragma once

#include <cstdint>
#include <optional>

#include "hlsl/lower/function.h"

namespace sheen::hlsl::lowering {

struct Place {
  enum class Kind : uint8_t {
    Value,      // `value` itself, which cannot be stored to.
    Pointer,    // What `value` points to.
    Texel,      // Of the handle `value`, at the coordinate `index` and maybe `level`.
    Part,       // Part `index` of `whole`, which has no address.
    Swizzle,    // `components` of `whole`, numbered as a SwizzleExpression's.
    BitField,   // `field` within the storage unit `whole`.
    Converted,  // `whole`, seen as `type`.
  };

  Kind kind = Kind::Value;
  uint8_t components[4] = {};
  Modifiers modifiers;         // Of the variable and the fields that lead here.
  const Type* type = nullptr;  // Plain.
  ValueId value;
  ValueId index;
  ValueId level;
  const Place* whole = nullptr;
  const VariableDeclaration* field = nullptr;
};

inline Place value_place(const Type* type, ValueId value) { return {.type = type, .value = value}; }
inline Place pointer_place(const Type* type, ValueId pointer) {
  return {.kind = Place::Kind::Pointer, .type = type, .value = pointer};
}

// Nothing unless the place is a Pointer.
inline std::optional<ir::Space> space_of(const Function& function, const Place& place) {
  if (place.kind != Place::Kind::Pointer) return std::nullopt;
  return function.module.types[function.builder.type_of(place.value)].space;
}

// Of any expression: one that is not an lvalue gives a Value.
Place place(Function& function, const Expression& expression);

ValueId load(Function& function, const Place& place);
// `value` has the place's type.
void store(Function& function, const Place& place, ValueId value);
// Converts from `type` first, as an `out` argument is copied back.
void store(Function& function, const Place& place, ValueId value, const Type* type);

// The value as a variable, field or result with these modifiers holds it: `precise`, or `globallycoherent`.
ValueId as_declared(Function& function, ValueId value, Modifiers modifiers);

// The place's address, as an atomic operation needs it: a `texel_pointer` for a texel. None if it has no address, as a
// bit-field, a converted place and one component of a wider texel have not. The caller checks the pointer's space.
ValueId atomic_pointer(Function& function, const Place& place);

}  // namespace sheen::hlsl::lowering
