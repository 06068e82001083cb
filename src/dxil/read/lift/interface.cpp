#include "dxil/read/lift/interface.h"

#include <algorithm>
#include <bit>

namespace sheen::dxil::lifting {
namespace {

using ir::Interpolation;
using ir::ResourceKind;
using ir::Stage;

constexpr uint32_t kMostRows = 4096;
constexpr uint32_t kFirstNormalizedType = 11;  // Snorm and unorm, for halves and then for floats.

// By InterpolationMode.
constexpr Flags<Interpolation, uint8_t> kModifiers[] = {
    {},
    {Interpolation::NoInterpolation},
    {},
    {Interpolation::Centroid},
    {Interpolation::NoPerspective},
    {Interpolation::NoPerspective, Interpolation::Centroid},
    {Interpolation::Sample},
    {Interpolation::NoPerspective, Interpolation::Sample},
};

template <class Enum>
Enum choice(const Node& node, Enum last) {
  return static_cast<Enum>(node.number_up_to(static_cast<uint32_t>(last), 1));
}

}  // namespace

Interface::Interface(const Program& program, const Program& reflection, LiftFor purpose, ir::Module& module)
    : program_(program), module_(module), types_(module.types), memory_types_(program.module.types.size()) {
  module.profile = declared_profile(program);
  module.has_native_16bit = declared_flags(program).has(ShaderFlag::Native16Bit);
  if (module.profile.stage != Stage::Library) add_entry_point(0, module.profile.stage);

  std::vector<DeclaredResource> resources = declared_resources(program);
  const std::vector<DeclaredResource> named = declared_resources(reflection);
  for (size_t i = 0; i < resources.size(); ++i) {
    // Other targets see the words. To DXIL, a second component would be one more feature.
    if (resources[i].has_wide_texels && purpose == LiftFor::AnyTarget) resources[i].shape.components *= 2;
    add_resource(resources[i], (named.size() == resources.size() ? named : resources)[i].name);
  }
  if (module.profile.stage == Stage::Library) add_library();
}

void Interface::add_entry_point(size_t node, Stage stage) {
  const Node fields(program_, "dx.entryPoints", node);
  ir::EntryPoint& entry = module_.entry_points.emplace_back();
  varyings_.emplace_back();
  input_vertices_ = 0;
  entry.name = module_.arena.copy_text(fields[kEntryName].text());
  entry.stage = stage;
  entry.function = add_function(fields[kEntryFunction]);
  entry.settings.early_depth_stencil = declared_flags(program_, node).has(ShaderFlag::EarlyDepthStencil);
  read_settings(fields[kEntryProperties], entry);
  for (const SignatureKind kind : {kInputSignature, kOutputSignature, kPatchConstantSignature}) {
    for (const DeclaredElement& element : declared_elements(program_, kind, node)) add_varying(kind, element);
  }
}

std::optional<uint32_t> Interface::owner(uint32_t entry) const {
  return module_.profile.stage == Stage::Library ? std::optional(entry) : std::nullopt;
}

ir::FunctionId Interface::add_function(const Node& function) {
  if (!function) program_.input.refuse(function.offset(), "an entry point without a function");
  const uint32_t index = function.value().index();
  const bool is_function = function.value().kind() == bitcode::Value::Kind::Function;
  const bitcode::Body* body = is_function ? &program_.module.functions[index].body : nullptr;
  const uint32_t most_parameters = ir::is_ray_stage(module_.entry_points.back().stage) ? 2 : 0;
  if (body == nullptr || body->block_count == 0 || body->parameter_count > most_parameters)
    function.fail("an entry point's function");
  return add_function(index);
}

ir::FunctionId Interface::add_function(uint32_t index) {
  add_parameters(routines_.emplace_back(Routine{index, newest_entry()}));
  return module_.functions.add({.name = module_.arena.copy_text(program_.module.functions[index].name)});
}

void Interface::read_mesh_settings(const Node& fields, ir::StageSettings& settings) {
  constexpr uint32_t kMostOutputs = 256;
  constexpr uint32_t kMostPayloadBytes = 16384;
  settings.max_vertices = fields[1].number_up_to(kMostOutputs);
  settings.max_primitives = fields[2].number_up_to(kMostOutputs);
  const uint32_t topology = fields[3].number_up_to(2);  // Zero if the shader names none.
  const uint32_t corners = topology == 0 ? 3 : topology + 1;
  if (topology != 0) settings.output_primitive = static_cast<ir::Primitive>(corners);
  varyings_.back().payload_bytes = fields[4].number_up_to(kMostPayloadBytes);
  varyings_.back().indices = module_.globals.add(
      {.name = "indices",
       .space = ir::Space::MeshOutput,
       .type = types_.array(types_.vector(ir::Scalar::U32, corners), std::max(settings.max_primitives, 1U)),
       .varying = {.is_per_vertex = true, .mesh_array = ir::MeshArray::Indices},
       .entry = owner(newest_entry())});
}

void Interface::read_settings(const Node& properties, ir::EntryPoint& entry) {
  enum : uint8_t { kGeometry = 1, kDomain, kHull, kThreads, kMesh = 9, kAmplification, kWaveSize, kWaveSizeRange = 23 };
  ir::StageSettings& settings = entry.settings;
  if (entry.stage == Stage::Geometry) read_geometry_settings(properties.tagged(kGeometry), settings);
  if (entry.stage == Stage::Domain) {
    const Node fields = properties.tagged(kDomain);
    settings.domain = choice(fields[0], ir::Domain::Quad);
    input_vertices_ = settings.input_control_points = fields[1].number_up_to(ir::kMostControlPoints);
  }
  if (entry.stage == Stage::Hull) {
    const Node fields = properties.tagged(kHull);
    entry.patch_constant_function = add_function(fields[0]);
    input_vertices_ = settings.input_control_points = fields[1].number_up_to(ir::kMostControlPoints);
    settings.output_control_points = fields[2].number_up_to(ir::kMostControlPoints);
    settings.domain = choice(fields[3], ir::Domain::Quad);
    settings.partitioning = choice(fields[4], ir::Partitioning::FractionalEven);
    settings.tessellator_output = choice(fields[5], ir::TessellatorOutput::TriangleCounterclockwise);
    settings.max_tess_factor = std::bit_cast<float>(fields[6].number());
  }
  if (!ir::has_thread_groups(entry.stage)) return;
  if (entry.stage == Stage::Mesh) read_mesh_settings(properties.tagged(kMesh), settings);
  const Node threads = entry.stage == Stage::Compute
                           ? properties.tagged(kThreads)
                           : properties.tagged(entry.stage == Stage::Mesh ? kMesh : kAmplification)[0];
  const Node lanes = properties.tagged(properties.tagged(kWaveSize) ? kWaveSize : kWaveSizeRange);
  for (size_t i = 0; i < 3; ++i) {
    settings.threads[i] = threads[i].number();
    if (i >= lanes.size() || lanes[i].number() == 0) continue;
    settings.wave_size[i] = lanes[i].number_up_to(128, 4);
    if (!std::has_single_bit(settings.wave_size[i])) lanes[i].fail("a wave size");
  }
}

void Interface::read_geometry_settings(const Node& fields, ir::StageSettings& settings) {
  constexpr uint32_t kPatchOfNone = 7;
  constexpr uint32_t kVertices[] = {0, 1, 2, 3, 0, 0, 4, 6};  // By Direct3D's number. A shader without inputs has 0.
  const uint32_t primitive = fields[0].number_up_to(kPatchOfNone + ir::kMostControlPoints);
  if (primitive > kPatchOfNone) {
    input_vertices_ = settings.input_control_points = primitive - kPatchOfNone;
  } else {
    input_vertices_ = kVertices[primitive];
    if (input_vertices_ == 0 && primitive != 0) fields[0].fail("a primitive");
    settings.input_primitive = static_cast<ir::Primitive>(primitive > 3 ? primitive - 2 : primitive);
  }
  settings.max_vertices = fields[1].number();
  settings.stream_count = std::bit_width(fields[2].number_up_to((1U << kStreams) - 1));
  settings.output_primitive = static_cast<ir::Primitive>((fields[3].number_up_to(5) + 1) / 2);
  settings.instances = fields[4].number();
}

std::optional<ir::Scalar> Interface::scalar_numbered(uint32_t number) const {
  if (number >= kFirstNormalizedType && number < kFirstNormalizedType + 4) {
    number = component_type(number < kFirstNormalizedType + 2 ? ir::Scalar::F16 : ir::Scalar::F32);
  }
  for (size_t i = 0; i < std::size(ir::kScalars); ++i) {
    const bool exists = module_.has_native_16bit ? !ir::kScalars[i].is_minimum : ir::kScalars[i].bits != 16;
    if (exists && component_type(static_cast<ir::Scalar>(i)) == number) return static_cast<ir::Scalar>(i);
  }
  return std::nullopt;
}

void Interface::add_varying(SignatureKind kind, const DeclaredElement& element) {
  const Stage stage = module_.entry_points.back().stage;
  const ir::StageSettings& settings = module_.entry_points.back().settings;
  const bool is_input = kind == kInputSignature || (kind == kPatchConstantSignature && stage == Stage::Domain);
  ir::Global global{.name = module_.arena.copy_text(element.name),
                    .space = is_input ? ir::Space::Input : ir::Space::Output};
  // DXC gives a varying that is snorm or unorm no type.
  global.type = types_.numeric(scalar_numbered(element.component_type).value_or(ir::Scalar::F32), element.columns);
  if (element.rows > 1) global.type = types_.array(global.type, element.rows);

  uint32_t vertices = 0;
  if (kind == kInputSignature && element.system_value != ir::SystemValue::PrimitiveId) vertices = input_vertices_;
  if (kind == kOutputSignature) vertices = settings.output_control_points;
  ir::MeshArray mesh_array = ir::MeshArray::None;
  if (stage == Stage::Mesh && !is_input) {
    global.space = ir::Space::MeshOutput;
    mesh_array = kind == kOutputSignature ? ir::MeshArray::Vertices : ir::MeshArray::Primitives;
    vertices = std::max(kind == kOutputSignature ? settings.max_vertices : settings.max_primitives, 1U);
  }
  if (vertices != 0) global.type = types_.array(global.type, vertices);

  global.varying = {.semantic = global.name,
                    .semantic_index = element.indices[0],
                    .system_value = element.system_value,
                    .interpolation = kModifiers[static_cast<size_t>(element.interpolation)],
                    .is_per_vertex = vertices != 0,
                    .is_patch_constant = kind == kPatchConstantSignature && stage != Stage::Mesh,
                    .mesh_array = mesh_array,
                    .stream = element.stream,
                    .column = element.start_column,
                    .used_columns = element.used & ((1U << element.columns) - 1)};
  if (element.start_row != Element::kNoRow) global.varying.row = element.start_row;
  global.entry = owner(newest_entry());
  const auto has_gap = [](uint32_t index, uint32_t next) { return next != index + 1; };
  if (std::ranges::adjacent_find(element.indices, has_gap) != element.indices.end()) {
    global.varying.semantic_indices = module_.arena.copy(element.indices);
  }
  varyings_.back().signatures[kind].push_back(module_.globals.add(global));
}

ir::GlobalId Interface::varying(ir::FunctionId user, SignatureKind kind, uint32_t element) const {
  const std::vector<ir::GlobalId>& signature = varyings_[routine(user).entry].signatures[kind];
  return element < signature.size() ? signature[element] : ir::GlobalId{};
}

ir::GlobalId Interface::system_value(ir::SystemValue value, ir::FunctionId reader) {
  const uint32_t index = routine(reader).entry;
  const ir::EntryPoint& entry = module_.entry_points[index];
  const bool is_patch_constant = reader == entry.patch_constant_function;
  for (const ir::GlobalId id : module_.globals.ids()) {
    const ir::Global& old = module_.globals[id];
    const bool is_same = old.varying.system_value == value && old.varying.is_patch_constant == is_patch_constant;
    if (is_same && old.belongs_to(index) && old.space == ir::Space::Input && types_[old.type].is_numeric()) return id;
  }
  ir::TypeId type = ir::kU32;
  if (value == ir::SystemValue::DomainLocation) {
    type = types_.vector(ir::Scalar::F32, entry.settings.domain == ir::Domain::Quad ? 2 : 3);
  } else if (value >= ir::SystemValue::DispatchThreadId && value != ir::SystemValue::GroupIndex) {
    type = types_.vector(ir::Scalar::U32, 3);
  }
  const std::string_view name = ir::kSystemValueNames[static_cast<size_t>(value)];
  return module_.globals.add(
      {.name = name,
       .space = ir::Space::Input,
       .type = type,
       .varying = {.semantic = name, .system_value = value, .is_patch_constant = is_patch_constant},
       .entry = owner(index)});
}

// The code knows a constant buffer only as rows of words.
ir::TypeId Interface::rows_type(uint32_t count) {
  const ir::TypeId rows = types_.array(types_.vector(ir::Scalar::U32, 4), count);
  for (const ir::TypeId old : rows_types_) {
    if (types_.part(old, 0) == rows) return old;
  }
  const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(1);
  fields[0] = {"rows", rows};
  return rows_types_.emplace_back(types_.add_struct({"Rows", fields}));
}

ir::TypeId Interface::handle_type(const ResourceShape& shape) {
  ir::ResourceType type{.kind = shape.kind, .parameter = shape.parameter};
  if (shape.resource_class == ResourceClass::Uav && !is_feedback(shape.kind)) {
    type.access = shape.is_ordered ? ir::ResourceAccess::RasterizerOrdered : ir::ResourceAccess::ReadWrite;
  }
  if (shape.kind == ResourceKind::ConstantBuffer || shape.kind == ResourceKind::TextureBuffer) {
    if (shape.size > kMostRows * kRowBytes) return {};
    type.element = rows_type(shape.size == 0 ? kMostRows : round_up(shape.size, kRowBytes) / kRowBytes);
  } else if (is_structured(shape.kind)) {
    const ir::Scalar unit = shape.size % 4 == 0 ? ir::Scalar::U32 : ir::Scalar::U16;
    if (shape.size == 0 || shape.size % 2 != 0 || shape.size >= Layout::kHuge) return {};
    type.element = types_.array(ir::scalar_type(unit), shape.size / bytes_of(unit));
  } else if (holds_texels(shape.kind)) {
    const std::optional<ir::Scalar> scalar = scalar_numbered(shape.component_type);
    if (!scalar) return {};
    type.element = types_.numeric(*scalar, std::clamp(shape.components, 1U, 4U));
    if (shape.component_type >= kFirstNormalizedType) {
      type.normalization = shape.component_type % 2 == 0 ? ir::Normalization::Unorm : ir::Normalization::Snorm;
    }
  }
  return types_.resource(type);
}

void Interface::add_resource(const DeclaredResource& resource, std::string_view name) {
  const char letter = kRegisterLetters[static_cast<size_t>(resource.shape.resource_class)];
  ir::TypeId type = handle_type(resource.shape);
  if (!type) Node(program_, "dx.resources").fail(format("a size or format for {}{}", letter, resource.first));
  if (resource.count != 1) type = types_.array(type, resource.count == Resource::kUnbounded ? 0 : resource.count);
  const ir::GlobalId global = module_.globals.add(
      {.name = module_.arena.copy_text(name.empty() ? format("{}{}", letter, resource.first) : name),
       .space = ir::Space::Resource,
       .type = type,
       .binding = {.register_class = letter,
                   .is_coherent = resource.shape.is_coherent,
                   .is_reorder_coherent = resource.shape.is_reorder_coherent,
                   .is_kept = true,
                   .has_counter = resource.shape.has_counter}});
  ir::Binding& binding = module_.globals[global].binding;
  const bool is_library = module_.profile.stage == Stage::Library;
  if (is_library && resource.symbol.kind() == bitcode::Value::Kind::Variable)
    module_.globals[global].symbol = module_.arena.copy_text(program_.module.variables[resource.symbol.index()].name);
  if (!is_library || resource.first != Resource::kUnbound) binding.register_index = resource.first;
  if (!is_library || resource.space != Resource::kUnbound) binding.register_space = resource.space;
  if (resource.shape.kind == ResourceKind::ConstantBuffer) binding.buffer_size = resource.shape.size;
  resources_.push_back({resource, global});
}

}  // namespace sheen::dxil::lifting
