#include "instrument/invocation.h"

#include <algorithm>

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::Stage;
using ir::SystemValue;

bool is_patch_function(const ir::Module& module, const Root& root) {
  return module.entry_points[root.entry].patch_constant_function == root.function;
}

ir::GlobalId find_input(const ir::Module& module, const Root& root, SystemValue value, uint32_t components) {
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    const ir::Type type = module.types[global.type];
    if (global.space == ir::Space::Input && global.belongs_to(root.entry) && global.varying.system_value == value &&
        type.is_numeric() && type.count >= components &&
        (root.stage != Stage::Hull || global.varying.is_patch_constant == is_patch_function(module, root))) {
      return id;
    }
  }
  return {};
}

ir::GlobalId add_input(ir::Module& module, const Root& root, SystemValue value, uint32_t components) {
  const std::string_view name = ir::kSystemValueNames[static_cast<size_t>(value)];
  ir::Global input{.name = name,
                   .space = ir::Space::Input,
                   .type = value == SystemValue::Position ? module.types.vector(ir::Scalar::F32, 4)
                                                          : module.types.numeric(ir::Scalar::U32, components),
                   .varying = {.semantic = name,
                               .system_value = value,
                               .is_patch_constant = is_patch_function(module, root),
                               .is_implicit = true}};
  if (module.profile.stage == Stage::Library) input.entry = root.entry;
  return module.globals.add(input);
}

void append_input(ir::Builder& builder, const Root& root, SystemValue value, uint32_t components, ir::ValueList& id) {
  ir::Module& module = builder.module();
  ir::GlobalId input = find_input(module, root, value, components);
  if (!input) input = add_input(module, root, value, components);
  const bool is_float = ir::info(module.types[module.globals[input].type].scalar).is_float;
  for (uint32_t i = 0; i < components; ++i) {
    const ir::ValueId part = builder.load(builder.access(module.address(input), i));
    id.push_back(builder.convert(is_float ? Op::FToU : Op::UConvert, ir::Scalar::U32, part));
  }
}

// At most, since a matrix may lie either way.
uint32_t rows_taken(const ir::Types& types, ir::TypeId id) {
  const ir::Type type = types[id];
  if (type.kind == ir::TypeKind::Array) return type.count * rows_taken(types, type.element);
  return type.kind == ir::TypeKind::Matrix ? std::max(type.count, types.columns(id)) : 1;
}

// Inputs from HLSL are packed later, so any row that they might take counts as taken.
bool is_row_free(const ir::Module& module, const Root& root, uint32_t row) {
  constexpr uint32_t kRows = 32;
  uint32_t unpacked_rows = 0;
  for (const ir::Global& global : module.globals) {
    if (global.space != ir::Space::Input || !global.belongs_to(root.entry)) continue;
    const uint32_t rows =
        rows_taken(module.types, global.varying.is_per_vertex ? module.types[global.type].element : global.type);
    if (global.varying.row && row - *global.varying.row < rows) return false;
    if (!module.origin.validator_minor) unpacked_rows += rows;
  }
  return row >= unpacked_rows && row < kRows;
}

}  // namespace

std::vector<Root> roots_of(const ir::Module& module) {
  std::vector<Root> roots;
  for (uint32_t i = 0; i < module.entry_points.size(); ++i) {
    const ir::EntryPoint& entry = module.entry_points[i];
    for (const ir::FunctionId function : {entry.function, entry.patch_constant_function}) {
      if (function && std::ranges::count(roots, function, &Root::function) == 0) {
        roots.push_back({i, function, entry.stage});
      }
    }
  }
  return roots;
}

bool add_position(ir::Module& module, const Root& root, uint32_t row) {
  if (root.stage != Stage::Pixel || find_input(module, root, SystemValue::Position, 2)) return true;
  const bool is_free = is_row_free(module, root, row);
  const ir::GlobalId position = add_input(module, root, SystemValue::Position, 2);
  if (is_free) module.globals[position].varying.row = row;
  return is_free;
}

ir::ValueList invocation_id(ir::Builder& builder, const Root& root) {
  ir::Module& module = builder.module();
  ir::ValueList id;
  const auto append = [&](SystemValue value, uint32_t count = 1) { append_input(builder, root, value, count, id); };
  switch (root.stage) {
    case Stage::Pixel: append(SystemValue::Position, 2); break;
    case Stage::Vertex:
      append(SystemValue::VertexId);
      append(SystemValue::InstanceId);
      break;
    case Stage::Geometry:
      append(SystemValue::PrimitiveId);
      if (module.entry_points[root.entry].settings.instances > 1) append(SystemValue::GsInstanceId);
      break;
    case Stage::Hull:
      append(SystemValue::PrimitiveId);
      if (!is_patch_function(module, root)) append(SystemValue::OutputControlPointId);
      break;
    case Stage::Domain: append(SystemValue::PrimitiveId); break;
    case Stage::Compute:
    case Stage::Mesh:
    case Stage::Amplification: append(SystemValue::DispatchThreadId, 3); break;
    case Stage::Library:
    case Stage::Node: break;
    default:
      return builder.parts(builder.emit(Op::RayGet, module.types.vector(ir::Scalar::U32, 3),
                                        {module.u32(static_cast<uint32_t>(ir::RayValue::LaunchIndex))}));
  }
  return id;
}

ir::ValueId is_invocation(ir::Builder& builder, const Root& root, const InvocationId& wanted) {
  const ir::ValueList id = invocation_id(builder, root);
  ir::ValueId is_equal = builder.module().boolean(true);
  for (uint32_t i = 0; i < id.size(); ++i) {
    is_equal = builder.binary(Op::And, is_equal, builder.compare(Op::Eq, id[i], builder.module().u32(wanted[i])));
  }
  return is_equal;
}

}  // namespace sheen::instrument
