// Payload qualifiers: whether a field's agree with each other, and whether ray-tracing shaders keep to them.
#pragma once

#include "hlsl/check/context.h"
#include "hlsl/syntax/tree.h"

namespace sheen::hlsl {

// In the order of ir::Field::payload_access, which has four bits for each.
inline constexpr std::string_view kPayloadStages[] = {"caller", "closesthit", "miss", "anyhit"};
enum PayloadAccess : uint8_t { kReadsPayload = 1, kWritesPayload = 2 };

// Whatever a stage writes needs a later reader, and whatever it reads an earlier writer.
void check_payload_qualifiers(Context& context, uint32_t qualifiers, SourceLoc loc);
// Each field of a `[raypayload]` needs qualifiers, unless its type has them.
void check_payload_fields(Context& context, const StructDeclaration& structure);
// Looks at a shader's own statements. Where a whole payload is copied or handed on, it assumes the best.
void check_payload_accesses(const FunctionDeclaration& function, Diagnostics& diagnostics);

}  // namespace sheen::hlsl
