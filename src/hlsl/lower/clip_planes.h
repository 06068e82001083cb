// `[clipplanes(a, b)]`: a vertex shader also outputs the distance of its position from each plane.
#pragma once

#include "hlsl/lower/function.h"
#include "hlsl/lower/varyings.h"

namespace sheen::hlsl::lowering {

// None unless the port has a four-component SV_Position. `value` is what the port outputs.
ValueId find_position(Function& function, const Port& port, ValueId value);
// Adds an SV_ClipDistance output for each plane, after all the others.
void store_clip_distances(Function& function, const FunctionDeclaration& entry, const Attribute& planes,
                          ValueId position);

}  // namespace sheen::hlsl::lowering
