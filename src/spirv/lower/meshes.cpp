// The operations and payloads of mesh and amplification shaders, for either extension.
#include <algorithm>

#include "spirv/interface/layout.h"
#include "spirv/lower/lowering.h"

namespace sheen::spirv {
namespace {

// How many variables NVIDIA's extension makes of a payload's first fields.
uint32_t payload_variables_before(const ir::Types& types, ir::TypeId structure, uint32_t fields) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < fields; ++i) {
    const ir::TypeId part = types.part(structure, i);
    count += types[part].kind == ir::TypeKind::Struct ? payload_variables_before(types, part, types[part].count) : 1;
  }
  return count;
}

bool holds_bools_or_halves(const ir::Types& types, ir::TypeId id) {
  id = types.innermost(id);
  const ir::Type type = types[id];
  if (type.kind != ir::TypeKind::Struct) return type.scalar == ir::Scalar::Bool || ir::info(type.scalar).bits == 16;
  return std::ranges::any_of(types.struct_of(id).fields,
                             [&](const ir::Field& field) { return holds_bools_or_halves(types, field.type); });
}

}  // namespace

void Lowering::declare_payload() {
  for (const ir::GlobalId id : context_.own_globals()) {
    if (module_.globals[id].space == ir::Space::MeshPayload) return add_payload(id);
  }
}

void Lowering::add_payload(ir::GlobalId global) {
  if (features_.has_nv_meshes()) return add_payload_fields(module_.globals[global].type, 0);
  lowered_.payload.push_back({global});
}

void Lowering::add_payload_fields(TypeId structure, uint32_t offset) {
  Placements placements;
  place_fields(types_, structure, packing_of(context_.options.layout, ir::ResourceKind::StructuredBuffer), placements);
  for (uint32_t i = 0; i < placements.size(); ++i) {
    const ir::Field field = types_.struct_of(structure).fields[i];
    if (types_[field.type].kind == ir::TypeKind::Struct) {
      add_payload_fields(field.type, offset + placements[i].offset);
    } else {
      if (holds_bools_or_halves(types_, field.type)) {
        context_.diagnostics.error(field.loc, "bools and 16-bit types in a payload need SPV_EXT_mesh_shader");
      }
      const ir::GlobalId global = module_.globals.add(
          {.name = field.name, .space = ir::Space::MeshPayload, .type = field.type, .loc = field.loc});
      lowered_.payload.push_back({global, offset + placements[i].offset});
    }
  }
}

ir::ValueId Lowering::load_payload(const Instruction& it) {
  if (!features_.has_nv_meshes()) return keep(it);
  const Path path = path_of(it[0]);
  uint32_t variable = 0;
  uint32_t depth = 0;
  for (TypeId type = shape_of(path.root).element; types_[type].kind == ir::TypeKind::Struct; ++depth) {
    variable += payload_variables_before(types_, type, immediate(path.indices[depth]));
    type = types_.part(type, immediate(path.indices[depth]));
  }
  ValueId pointer = module_.address(lowered_.payload[variable].global);
  for (; depth < path.indices.size(); ++depth) pointer = builder_.access(pointer, path.indices[depth]);
  return builder_.load(pointer);
}

void Lowering::copy_payload(ValueId pointer, uint32_t& next_field) {
  const ir::Type type = types_[shape_of(pointer).element];
  if (type.kind != ir::TypeKind::Struct) {
    return builder_.store(module_.address(lowered_.payload[next_field++].global), builder_.load(pointer));
  }
  for (uint32_t i = 0; i < type.count; ++i) copy_payload(builder_.access(pointer, i), next_field);
}

void Lowering::dispatch_mesh(const Instruction& it) {
  const ir::GlobalId payload = module_.global_of(it[3]);
  if (!payload) return context_.error("for Vulkan, the payload of DispatchMesh must be a whole groupshared variable");
  if (dispatched_payload_ && dispatched_payload_ != payload) {
    return context_.error("for Vulkan, every call of DispatchMesh must have the same payload");
  }
  if (!dispatched_payload_) add_payload(dispatched_payload_ = payload);
  const ir::BarrierFlags barrier{ir::BarrierFlag::WorkgroupMemory, ir::BarrierFlag::SyncGroup};
  builder_.emit(ir::Op::Barrier, ir::kVoid, {module_.u32(barrier.bits())});

  if (!features_.has_nv_meshes()) {
    keep(it);
    return builder_.unreachable();
  }
  uint32_t next_field = 0;
  copy_payload(it[3], next_field);
  builder_.store(module_.address(varyings_.builtin_output(spv::BuiltIn::TaskCountNV)),
                 builder_.binary(ir::Op::Mul, it[0], builder_.binary(ir::Op::Mul, it[1], it[2])));
}

void Lowering::set_mesh_counts(const Instruction& it) {
  if (features_.has_nv_meshes()) {
    builder_.store(module_.address(varyings_.builtin_output(spv::BuiltIn::PrimitiveCountNV)), it[1]);
  } else {
    target(ir::Op::TargetWrite, opcode(spv::Op::OpSetMeshOutputsEXT), ir::kVoid, {it[0], it[1]});
  }
}

}  // namespace sheen::spirv
