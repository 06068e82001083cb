#include "hlsl/lower/mesh.h"

#include "hlsl/lower/intrinsics.h"
#include "hlsl/lower/varyings.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::MeshArray;

constexpr uint32_t kLongestDirect3dMeshArray = 256;

// By MeshArray, which a payload is none of.
constexpr std::string_view kMeshRoleNames[] = {"payload", "vertices", "primitives", "indices"};
std::string_view role_name(MeshArray array) { return kMeshRoleNames[static_cast<size_t>(array)]; }

MeshArray mesh_array_of(const VariableDeclaration& parameter) {
  if (parameter.modifiers.has(Modifier::Vertices)) return MeshArray::Vertices;
  if (parameter.modifiers.has(Modifier::Primitives)) return MeshArray::Primitives;
  return parameter.modifiers.has(Modifier::Indices) ? MeshArray::Indices : MeshArray::None;
}

bool is_callable(const Invocation& call, ir::Stage stage, std::string_view complaint) {
  if (!call.builder.is_reachable()) return false;
  if (call.function.shader.stage == stage) return true;
  call.error(complaint);
  return false;
}

void check_payload(Diagnostics& diagnostics, SourceLoc loc, const Type* type) {
  if (!type->is(TypeKind::Struct) || type->structure().has_objects) {
    diagnostics.fatal(loc, "a payload must be a struct that holds no objects");
  }
}

}  // namespace

bool has_mesh_role(const VariableDeclaration& parameter) {
  return parameter.modifiers.has(Modifier::Payload) || mesh_array_of(parameter) != MeshArray::None;
}

void MeshParameters::declare(const VariableDeclaration& parameter) {
  Diagnostics& diagnostics = shader_.diagnostics;
  const MeshArray array = mesh_array_of(parameter);
  const bool is_payload = array == MeshArray::None;
  if (shader_.stage != ir::Stage::Mesh) {
    diagnostics.fatal(parameter.loc, "only a mesh shader has a '{}' parameter", role_name(array));
  }
  if (direction_of(parameter) != (is_payload ? Direction::In : Direction::Out)) {
    diagnostics.fatal(parameter.loc, "a '{}' parameter must be '{}'", role_name(array), is_payload ? "in" : "out");
  }
  if (is_payload ? static_cast<bool>(payload_) : port(array).type != nullptr) {
    diagnostics.fatal(parameter.loc, "a mesh shader has only one '{}' parameter", role_name(array));
  }
  if (is_payload) return declare_payload(parameter);

  check_array(parameter, array);
  const uint32_t count = parameter.type->count;
  (array == MeshArray::Vertices ? settings_.max_vertices : settings_.max_primitives) = count;
  ports_[static_cast<size_t>(array)] = declare_port(shader_, {.function = entry_,
                                                              .parameter = &parameter,
                                                              .type = parameter.type->element,
                                                              .space = ir::Space::MeshOutput,
                                                              .vertices = count,
                                                              .mesh_array = array});
}

void MeshParameters::declare_payload(const VariableDeclaration& parameter) {
  check_payload(shader_.diagnostics, parameter.loc, parameter.type);
  payload_ = shader_.module.globals.add({.name = shader_.module.arena.copy_text(parameter.text()),
                                         .space = ir::Space::MeshPayload,
                                         .type = shader_.types.value(parameter.type),
                                         .loc = parameter.loc});
}

void MeshParameters::check_array(const VariableDeclaration& parameter, MeshArray array) const {
  Diagnostics& diagnostics = shader_.diagnostics;
  const bool is_vulkan = shader_.options.is_vulkan;
  const uint32_t count = parameter.type->count;
  if (!parameter.type->is(TypeKind::Array) || count == 0) {
    diagnostics.fatal(parameter.loc, "a '{}' parameter must be an array with a size", role_name(array));
  }
  if (!is_vulkan && count > kLongestDirect3dMeshArray) {
    diagnostics.fatal(parameter.loc, "a '{}' array has at most {} elements", role_name(array),
                      kLongestDirect3dMeshArray);
  }
  if (array != MeshArray::Vertices && settings_.max_primitives != 0 && settings_.max_primitives != count) {
    diagnostics.fatal(is_vulkan ? entry_.loc : parameter.loc,
                      "the 'indices' and 'primitives' arrays must have one size, not {} and {}",
                      settings_.max_primitives, count);
  }
  if (array == MeshArray::Indices) check_indices(parameter);
}

void MeshParameters::check_indices(const VariableDeclaration& parameter) const {
  constexpr std::string_view kIndexTypes[] = {"", "uint", "uint2", "uint3"};
  auto corners = static_cast<uint32_t>(settings_.output_primitive);
  if (corners == 0) corners = parameter.type->element->count == 2 ? 2 : 3;
  if (shader_.types.declared(parameter.type->element) != shader_.module.types.numeric(ir::Scalar::U32, corners)) {
    shader_.diagnostics.fatal(parameter.loc, "for this output topology, 'indices' must be an array of {}",
                              kIndexTypes[corners]);
  }
}

void MeshParameters::check_complete() const {
  if (shader_.stage != ir::Stage::Mesh || !shader_.options.is_vulkan) return;
  for (const MeshArray array : {MeshArray::Vertices, MeshArray::Indices}) {
    if (port(array).type) continue;
    shader_.diagnostics.fatal(entry_.loc, "for Vulkan, a mesh shader needs an 'out {}' parameter", role_name(array));
  }
}

Place MeshParameters::argument(Function& function, const VariableDeclaration& parameter) const {
  const MeshArray array = mesh_array_of(parameter);
  return pointer_place(parameter.type->plain, array == MeshArray::None ? function.module.address(payload_)
                                                                       : port_address(function, port(array)));
}

void lower_set_mesh_counts(const Invocation& call) {
  if (!is_callable(call, ir::Stage::Mesh, "only a mesh shader can call '{}'")) return;
  call.builder.emit(Op::SetMeshCounts, ir::kVoid, call.values());
}

// A groupshared payload is passed in place, as all the threads may have written it. Any other is copied.
void lower_dispatch_mesh(const Invocation& call) {
  if (!is_callable(call, ir::Stage::Amplification, "only an amplification shader can call '{}'")) return;
  const Place& payload = call.destination(3);
  check_payload(call.function.diagnostics, call.expression.loc, payload.type);
  ValueId pointer = payload.value;
  const std::optional<ir::Space> space = space_of(call.function, payload);
  if (space != ir::Space::Workgroup && (space != ir::Space::Local || call.builder[pointer].op != Op::Variable)) {
    pointer = call.builder.variable(call.function.types.value(payload.type));
    call.builder.store(pointer, load(call.function, payload));
  }
  call.builder.emit(Op::DispatchMesh, ir::kVoid, {call[0], call[1], call[2], pointer});
}

}  // namespace sheen::hlsl::lowering
