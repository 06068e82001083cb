#include "spirv/interface/varyings.h"

#include <algorithm>

namespace sheen::spirv {
namespace {

using ir::GlobalId;
using ir::Interpolation;
using ir::Space;
using ir::Stage;
using ir::TypeId;
using ir::TypeKind;

// Vulkan's interfaces have no bools.
TypeId without_bools(ir::Types& types, TypeId id) {
  const ir::Type type = types[id];
  if (type.kind == TypeKind::Array) return types.array(without_bools(types, type.element), type.count);
  return type.scalar == ir::Scalar::Bool ? types.with_scalar(id, ir::Scalar::U32) : id;
}

TypeId for_each_vertex(ir::Types& types, const ir::Global& varying, TypeId type) {
  return varying.varying.is_per_vertex ? types.array(type, types[varying.type].count) : type;
}

bool reads_vertex_attributes(const Context& context) {
  if (context.entry.stage != Stage::Pixel) return false;
  const auto& code = context.module.functions[context.entry.function].code.instructions;
  return std::any_of(code.begin(), code.end(), [](const auto& each) { return each.op == ir::Op::AttributeAtVertex; });
}

void check_builtin_type(const Context& context, const ir::Global& varying, const BuiltInRow& row) {
  const ir::Types& types = context.module.types;
  const TypeId type = vertex_type(types, varying);
  const ir::Type innermost = types[types.innermost(type)];
  const ir::ScalarInfo& scalar = ir::info(innermost.scalar);
  const uint32_t count = scalar_count(types, type);
  const std::string semantic = semantic_of(varying.varying);
  if (row.builtin == spv::BuiltIn::Position && context.entry.stage == Stage::Vertex) {
    const bool is_float4 = innermost.kind == TypeKind::Vector && count == 4 && scalar.is_float && scalar.bits == 32;
    if (!is_float4) context.error("{} must be a vector of four 32-bit floats", semantic);
  } else if (innermost.kind == TypeKind::Spirv) {
    context.error("{} must hold numbers", semantic);
  } else if (innermost.kind == TypeKind::Matrix && types.columns(innermost.value) != count &&
             innermost.count != count) {
    context.error("{} cannot be a matrix", semantic);
  } else if (row.builtin == spv::BuiltIn::FullyCoveredEXT && type != ir::kU32) {
    context.error("{} must be a uint", semantic);
  } else if (row.builtin == spv::BuiltIn::BaryCoordKHR &&
             varying.varying.interpolation.has(Interpolation::NoInterpolation)) {
    context.error("{} cannot be nointerpolation", semantic);
  } else if (row.builtin == spv::BuiltIn::BaryCoordKHR && varying.varying.semantic_index > 1) {
    context.error("the index of {} must be 0 or 1", varying.varying.semantic);
  } else if (row.count == 0 && !scalar.is_float) {
    context.error("{} must hold floats", semantic);
  } else if (row.count != 0 && count > row.count) {
    context.error("{} has {} components, but Vulkan gives it {}", semantic, count, row.count);
  }
}

}  // namespace

std::string semantic_of(const ir::Varying& varying) {
  return varying.semantic_index == 0 && !varying.shows_index_zero
             ? std::string(varying.semantic)
             : format("{}{}", varying.semantic, varying.semantic_index);
}

TypeId vertex_type(const ir::Types& types, const ir::Global& varying) {
  return varying.varying.is_per_vertex ? types[varying.type].element : varying.type;
}

uint32_t scalar_count(const ir::Types& types, TypeId id) {
  const ir::Type type = types[id];
  if (type.kind == TypeKind::Spirv) return 1;
  return type.is_numeric() ? type.count : type.count * scalar_count(types, type.element);
}

Varyings::Varyings(Context& context, const Features& features)
    : context_(context), module_(context.module), features_(features) {
  const bool reads_vertices = reads_vertex_attributes(context);
  for (const GlobalId id : context.own_globals()) {
    const ir::Global& global = module_.globals[id];
    if (!ir::is_varying(global.space)) continue;
    context.point_to(global.loc);
    if (!global.decorations.empty() && add_inline(id)) continue;
    if (const BuiltInRow* row = find_builtin(context, features, global)) {
      add_builtin(id, *row);
    } else if (can_have_location(global)) {
      add_located(id, reads_vertices);
    } else if (global.varying.vulkan_builtin.empty()) {
      context.error("semantic '{}' is not allowed on this {} of a {} shader", semantic_of(global.varying),
                    global.space == Space::Input ? "input" : "output", ir::info(context.entry.stage).name);
    }
  }
  place_distances();
  assign_locations(context, Space::Input, variables_);
  assign_locations(context, context.entry.stage == Stage::Mesh ? Space::MeshOutput : Space::Output, variables_);
}

bool Varyings::can_have_location(const ir::Global& global) const {
  if (!ir::is_mesh_pipeline(context_.entry.stage)) return true;
  return global.space == Space::MeshOutput && global.varying.system_value == ir::SystemValue::None;
}

bool Varyings::declares(ir::SystemValue value) const {
  return std::ranges::any_of(variables_, [&](const StageVariable& variable) {
    return variable.source && module_.globals[variable.source].varying.system_value == value;
  });
}

GlobalId Varyings::builtin_input(spv::BuiltIn builtin, TypeId type, spv::Capability capability) {
  if (const std::optional<uint32_t> found = find(builtin, Space::Input)) return variables_[*found].global;
  features_.check(capability);
  StageVariable variable{.builtin = builtin, .capability = capability};
  if (context_.entry.stage == Stage::Pixel) variable.qualifiers = Qualifier::Flat;
  if (is_volatile(builtin, context_.entry.stage)) variable.qualifiers.add(Qualifier::Volatile);
  return variables_[add(variable, Space::Input, type)].global;
}

GlobalId Varyings::builtin_output(spv::BuiltIn builtin) {
  const std::optional<uint32_t> found = find(builtin, Space::Output);
  return variables_[found ? *found : add({.builtin = builtin}, Space::Output, ir::kU32)].global;
}

Flags<Qualifier, uint8_t> Varyings::qualifiers_of(const ir::Global& global) const {
  const Stage stage = context_.entry.stage;
  const ir::Varying& varying = global.varying;
  const bool is_input = global.space == Space::Input;
  if (stage == (is_input ? Stage::Domain : Stage::Hull) && !varying.is_per_vertex &&
      varying.system_value != ir::SystemValue::DomainLocation) {
    return Qualifier::Patch;
  }
  if (varying.mesh_array == ir::MeshArray::Primitives) return Qualifier::PerPrimitive;
  if (stage != (is_input ? Stage::Pixel : Stage::Vertex) && global.space != Space::MeshOutput) return {};

  const ir::Type element = module_.types[module_.types.innermost(global.type)];
  const ir::ScalarInfo& scalar = ir::info(element.kind == TypeKind::Spirv ? ir::Scalar::F32 : element.scalar);
  const auto& modes = varying.interpolation;
  // Only an input must be flat. DXC marks some outputs too, which those who translate the module to GLSL rely on.
  const bool is_marked_output = !varying.is_parameter && module_.types[global.type].kind != TypeKind::Array;
  if (is_input ? !scalar.is_float || scalar.bits == 64 : !scalar.is_float && is_marked_output) {
    if (modes.has_any(
            {Interpolation::Linear, Interpolation::Centroid, Interpolation::NoPerspective, Interpolation::Sample})) {
      context_.error("'{}' cannot be interpolated, because of its type", semantic_of(varying));
    }
    return Qualifier::Flat;
  }
  Flags<Qualifier, uint8_t> qualifiers;

  if (modes.has(Interpolation::NoInterpolation)) qualifiers.add(Qualifier::Flat);
  if (modes.has(Interpolation::NoPerspective)) qualifiers.add(Qualifier::NoPerspective);
  if (modes.has(Interpolation::Sample)) {
    qualifiers.add(Qualifier::Sample);
  } else if (modes.has(Interpolation::Centroid)) {
    qualifiers.add(Qualifier::Centroid);
  }
  return qualifiers;
}

void Varyings::add_located(GlobalId id, bool reads_vertices) {
  const ir::Global global = module_.globals[id];
  const bool is_input = global.space == Space::Input;
  for (uint32_t i = 0; i < variables_.size(); ++i) {
    const ir::Global& old = module_.globals[variables_[i].source];
    const bool is_same = old.space == global.space && old.varying.semantic == global.varying.semantic &&
                         old.varying.semantic_index == global.varying.semantic_index && !variables_[i].builtin &&
                         old.varying.stream == global.varying.stream &&
                         old.varying.is_per_vertex == global.varying.is_per_vertex;
    if (!is_same) continue;
    // A hull shader's two functions read one patch.
    if (!is_input || old.varying.is_patch_constant == global.varying.is_patch_constant || old.type != global.type) {
      context_.error("{} semantic '{}' is used more than once", is_input ? "input" : "output",
                     semantic_of(global.varying));
    }
    places_[id].variable = i;
    return;
  }

  StageVariable variable{.global = id, .source = id, .qualifiers = qualifiers_of(global)};
  TypeId type = without_bools(module_.types, global.type);
  if (reads_vertices && is_input && global.varying.interpolation.has(Interpolation::NoInterpolation)) {
    variable.qualifiers.add(Qualifier::PerVertex);
    variable.capability = spv::Capability::FragmentBarycentricKHR;
    type = module_.types.array(type, 3);
  }
  const uint32_t index = add(variable, global.space, type);
  places_[id].variable = index;
}

void Varyings::add_builtin(GlobalId id, const BuiltInRow& row) {
  const ir::Global global = module_.globals[id];
  check_builtin_type(context_, global, row);
  if (row.builtin == spv::BuiltIn::ViewportMaskNV && !features_.has_nv_meshes()) {
    return context_.error("ViewportMaskNV needs SPV_NV_mesh_shader");
  }
  if (row.builtin == spv::BuiltIn::CullPrimitiveEXT && features_.has_nv_meshes()) {
    return context_.error("SV_CullPrimitive needs SPV_EXT_mesh_shader, and so SPIR-V 1.4");
  }
  StageVariable variable{.source = id, .builtin = row.builtin, .capability = capability_of(context_, row)};
  features_.check(variable.capability);
  if (row.count == 0) {
    distances_.push_back(id);
  } else {
    variable.qualifiers = qualifiers_of(global);
  }
  if (row.builtin == spv::BuiltIn::HelperInvocation) variable.qualifiers.add(Qualifier::Volatile);
  if (row.builtin == spv::BuiltIn::BaryCoordKHR && variable.qualifiers.has(Qualifier::NoPerspective)) {
    variable.builtin = spv::BuiltIn::BaryCoordNoPerspKHR;
    variable.qualifiers.remove(Qualifier::NoPerspective);
  }

  std::optional<uint32_t> index = find(*variable.builtin, global.space);
  if (index && row.builtin == spv::BuiltIn::BaryCoordKHR)
    context_.error("of two SV_Barycentrics, one must be noperspective and the other not");
  if (!index) {
    ir::Types& types = module_.types;
    const TypeId type =
        row.is_array ? types.array(ir::scalar_type(row.scalar), row.count) : types.numeric(row.scalar, row.count);
    const bool is_flat = row.builtin == spv::BuiltIn::PrimitiveIndicesNV;
    index =
        add(variable, global.space,
            is_flat ? types.array(ir::kU32, scalar_count(types, global.type)) : for_each_vertex(types, global, type));
  }
  places_[id].variable = *index;
}

// False unless a decoration places it.
bool Varyings::add_inline(GlobalId id) {
  const ir::Global global = module_.globals[id];
  const auto number_of = [&](spv::Decoration kind) {
    const auto found = std::ranges::find(global.decorations, Operand(kind).bits, &ir::SpirvDecoration::kind);
    return found == global.decorations.end() || found->numbers.empty() ? std::nullopt
                                                                       : std::optional{found->numbers[0]};
  };
  const std::optional<uint32_t> builtin = number_of(spv::Decoration::BuiltIn);
  if (!builtin && !number_of(spv::Decoration::Location)) return false;
  StageVariable variable{.global = id, .source = id, .qualifiers = qualifiers_of(global), .is_inline = true};
  if (builtin) {
    variable.builtin = static_cast<spv::BuiltIn>(*builtin);
    if (const std::optional<uint32_t> old = find(*variable.builtin, global.space)) {
      places_[id].variable = *old;
      return true;
    }
    variable.capability = capability_of(context_, *variable.builtin, global.space);
    // DXC marks neither of these as flat.
    const ir::Type type = module_.types[global.type];
    if (global.varying.is_implicit && (*variable.builtin == spv::BuiltIn::SampleMask ||
                                       (type.scalar == ir::Scalar::Bool && module_.profile.stage == Stage::Library)))
      variable.qualifiers = {};
    if (is_volatile(*variable.builtin, context_.entry.stage)) variable.qualifiers.add(Qualifier::Volatile);
  }
  const uint32_t index = add(variable, global.space, builtin ? global.type : without_bools(module_.types, global.type));
  places_[id].variable = index;
  return true;
}

// All clip distances share one array, in the order of their semantics; likewise cull distances.
void Varyings::place_distances() {
  if (distances_.empty()) return;
  const auto semantic_index = [&](GlobalId id) { return module_.globals[id].varying.semantic_index; };
  std::ranges::stable_sort(distances_, {}, semantic_index);
  for (uint32_t index = 0; index < variables_.size(); ++index) {
    uint32_t length = 0;
    GlobalId previous;
    for (const GlobalId id : distances_) {
      if (places_[id].variable != index) continue;
      const bool repeats = previous && semantic_index(previous) == semantic_index(id);
      places_[id].first_scalar = repeats ? places_[previous].first_scalar : length;
      const uint32_t count = scalar_count(module_.types, vertex_type(module_.types, module_.globals[id]));
      length = std::max(length, places_[id].first_scalar + count);
      previous = id;
    }
    if (!previous) continue;
    const TypeId array = module_.types.array(ir::kF32, length);
    module_.globals[variables_[index].global].type = for_each_vertex(module_.types, module_.globals[previous], array);
  }
}

uint32_t Varyings::add(StageVariable variable, Space space, TypeId type) {
  const auto index = static_cast<uint32_t>(variables_.size());
  if (!variable.global || module_.globals[variable.global].type != type) {
    const SourceLoc loc = module_.source_loc(context_.location);
    variable.global = module_.globals.add({.space = space, .type = type, .loc = loc, .entry = context_.entry_index});
    places_[variable.global].variable = index;
  }
  variables_.push_back(variable);
  return index;
}

std::optional<uint32_t> Varyings::find(spv::BuiltIn builtin, Space space) const {
  for (uint32_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i].builtin == builtin && module_.globals[variables_[i].global].space == space) return i;
  }
  return std::nullopt;
}

}  // namespace sheen::spirv
