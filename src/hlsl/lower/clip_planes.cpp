#include "hlsl/lower/clip_planes.h"

#include "hlsl/lower/convert.h"

namespace sheen::hlsl::lowering {
namespace {

// Passes the leaves of `type`. `value` is none inside an array, where no position can be.
ValueId position_among(Function& function, const Type* type, ValueId value, const PortLeaf*& next) {
  if (!type->innermost()->is(TypeKind::Struct)) {
    const bool is_position =
        function.module.globals[(next++)->global].varying.system_value == ir::SystemValue::Position;
    if (!is_position || !value || !type->is(TypeKind::Vector) || type->count != 4) return {};
    return convert_components(function, value, type->scalar, ScalarKind::Float);
  }
  if (type->is(TypeKind::Array)) return position_among(function, type->element, {}, next);
  for (const VariableDeclaration* field : storage_units(type->structure())) {
    const ValueId part = value ? function.builder.extract(value, field->index) : value;
    if (const ValueId found = position_among(function, field->type, part, next)) return found;
  }
  return {};
}

}  // namespace

ValueId find_position(Function& function, const Port& port, ValueId value) {
  const PortLeaf* next = port.leaves.data();
  return port.leaves.empty() ? ValueId{} : position_among(function, port.type, value, next);
}

void store_clip_distances(Function& function, const FunctionDeclaration& entry, const Attribute& planes,
                          ValueId position) {
  constexpr ir::SystemValue kDistance = ir::SystemValue::ClipDistance;
  if (!position)
    return function.diagnostics.error(entry.loc, "'clipplanes' needs an SV_Position output of four components");
  for (uint32_t i = 0; i < planes.arguments.size(); ++i) {
    const ir::GlobalId output =
        function.module.globals.add({.name = "clip_distance",
                                     .space = ir::Space::Output,
                                     .type = ir::kF32,
                                     .loc = planes.loc,
                                     .varying = {.semantic = ir::kSystemValueNames[static_cast<size_t>(kDistance)],
                                                 .semantic_index = i,
                                                 .system_value = kDistance}});
    const ValueId distance =
        function.builder.emit(Op::FDot, ir::kF32, {position, value(function, *planes.arguments[i])});
    function.builder.store(function.module.address(output), distance);
  }
}

}  // namespace sheen::hlsl::lowering
