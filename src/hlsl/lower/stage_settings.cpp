#include "hlsl/lower/stage_settings.h"

#include <algorithm>

#include "base/text.h"
#include "hlsl/lower/nodes.h"
#include "hlsl/lower/varyings.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::Stage;
using Stages = Flags<Stage>;

// What an attribute causes on a stage that has no use for it. A library is not a DXIL shader.
enum class Misplaced : uint8_t { Error, ErrorInDxil, ErrorInDxilShader, WarningInDxilShader, Nothing };

struct StageAttribute {
  AttributeKind kind;
  Stages allowed;
  Stages required;
  Misplaced misplaced = Misplaced::Error;
};

constexpr Stages kGroupStages{Stage::Compute, Stage::Mesh, Stage::Amplification};
constexpr Stages kDrawStages{Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel};

constexpr StageAttribute kStageAttributes[] = {
    {AttributeKind::RootSignature, kDrawStages | kGroupStages | Stage::Node, {}, Misplaced::ErrorInDxil},
    {AttributeKind::NumThreads, kGroupStages | Stage::Node, kGroupStages, Misplaced::ErrorInDxilShader},
    {AttributeKind::WaveSize, {Stage::Compute, Stage::Node}, {}},
    {AttributeKind::EarlyDepthStencil, Stage::Pixel, {}, Misplaced::ErrorInDxil},
    {AttributeKind::WaveOpsIncludeHelperLanes, Stage::Pixel, {}, Misplaced::Nothing},
    {AttributeKind::ClipPlanes, Stage::Vertex, {}, Misplaced::ErrorInDxil},
    {AttributeKind::MaxVertexCount, Stage::Geometry, Stage::Geometry, Misplaced::ErrorInDxil},
    {AttributeKind::Instance, Stage::Geometry, {}, Misplaced::ErrorInDxil},
    {AttributeKind::Domain, {Stage::Hull, Stage::Domain}, Stage::Domain, Misplaced::ErrorInDxil},
    {AttributeKind::Partitioning, Stage::Hull, {}, Misplaced::WarningInDxilShader},
    {AttributeKind::OutputTopology,
     {Stage::Hull, Stage::Mesh},
     {Stage::Hull, Stage::Mesh},
     Misplaced::WarningInDxilShader},
    {AttributeKind::OutputControlPoints, Stage::Hull, Stage::Hull, Misplaced::ErrorInDxilShader},
    {AttributeKind::PatchConstantFunc, Stage::Hull, Stage::Hull, Misplaced::ErrorInDxil},
    {AttributeKind::MaxTessFactor, Stage::Hull, {}, Misplaced::ErrorInDxilShader},
    {AttributeKind::NodeLaunch, Stage::Node, {}},
    {AttributeKind::NodeIsProgramEntry, Stage::Node, {}},
    {AttributeKind::NodeId, Stage::Node, {}},
    {AttributeKind::NodeRootTableIndex, Stage::Node, {}},
    {AttributeKind::NodeShareInputOf, Stage::Node, {}},
    {AttributeKind::NodeDispatchGrid, Stage::Node, {}},
    {AttributeKind::NodeMaxDispatchGrid, Stage::Node, {}},
    {AttributeKind::NodeMaxRecursionDepth, Stage::Node, {}},
};

void report_misplaced(Shader& shader, const Attribute& attribute, Misplaced misplaced) {
  const Misplaced mildest = shader.options.is_vulkan                         ? Misplaced::Error
                            : shader.options.profile.stage == Stage::Library ? Misplaced::ErrorInDxil
                                                                             : Misplaced::WarningInDxilShader;
  if (misplaced > mildest) return;
  const std::string_view stage = ir::info(shader.stage).name;
  const std::string_view name = attribute_name(attribute.kind);
  misplaced == Misplaced::WarningInDxilShader
      ? shader.diagnostics.warning(Warning::Remark, attribute.loc, "a {} shader ignores attribute '{}'", stage, name)
      : shader.diagnostics.error(attribute.loc, "a {} shader cannot have attribute '{}'", stage, name);
}

bool gives_tess_factors(const FunctionDeclaration& function) {
  return has_system_value(*function.annotations, function.type, ir::SystemValue::TessFactor) ||
         std::ranges::any_of(function.parameters, [](const VariableDeclaration* parameter) {
           return direction_of(*parameter) != Direction::In &&
                  has_system_value(*parameter->annotations, parameter->type, ir::SystemValue::TessFactor);
         });
}

std::array<uint32_t, 3> read_integers(const Attribute& attribute) {
  std::array<uint32_t, 3> integers{};
  for (uint32_t i = 0; i < attribute.count; ++i) integers[i] = static_cast<uint32_t>(attribute.integers[i]);
  return integers;
}

void read_wave_size(Shader& shader, const Attribute& attribute, ir::StageSettings& settings) {
  const uint32_t least_minor = attribute.count > 1 ? 8 : 6;
  if (shader.options.profile.minor < least_minor) {
    shader.diagnostics.error(attribute.loc, "attribute 'WaveSize'{} needs Shader Model 6.{}",
                             attribute.count > 1 ? " with a range" : "", least_minor);
  }
  settings.wave_size = read_integers(attribute);
  if (settings.wave_size[0] == settings.wave_size[1]) settings.wave_size = {settings.wave_size[0], 0, 0};
}

// For Direct3D, DXC lets a mesh shader name a hull shader's topology, and leaves it without one.
void read_topology(Shader& shader, const Attribute& attribute, ir::StageSettings& settings) {
  const auto output = static_cast<ir::TessellatorOutput>(attribute.integers[0]);
  const bool is_triangle = attribute.text == "triangle";
  if (shader.stage != Stage::Mesh) {
    if (is_triangle)
      shader.diagnostics.error(attribute.loc, "a hull shader's triangles are \"triangle_cw\" or \"triangle_ccw\"");
    if (!is_triangle) settings.tessellator_output = output;
  } else if (is_triangle || output == ir::TessellatorOutput::Line) {
    settings.output_primitive = is_triangle ? ir::Primitive::Triangle : ir::Primitive::Line;
  } else if (shader.options.is_vulkan && output == ir::TessellatorOutput::Point) {
    settings.output_primitive = ir::Primitive::Point;
  } else if (shader.options.is_vulkan) {
    shader.diagnostics.error(attribute.loc, "a mesh shader's topology is \"point\", \"line\" or \"triangle\"");
  }
}

void read(Shader& shader, const Attribute& attribute, ir::StageSettings& settings) {
  const auto number = static_cast<uint32_t>(attribute.integers[0]);
  switch (attribute.kind) {
    case AttributeKind::NumThreads: settings.threads = read_integers(attribute); break;
    case AttributeKind::WaveSize: read_wave_size(shader, attribute, settings); break;
    case AttributeKind::EarlyDepthStencil: settings.early_depth_stencil = true; break;
    case AttributeKind::WaveOpsIncludeHelperLanes: settings.wave_ops_include_helper_lanes = true; break;
    case AttributeKind::MaxVertexCount: settings.max_vertices = number; break;
    case AttributeKind::Instance: settings.instances = number; break;
    case AttributeKind::Domain: settings.domain = static_cast<ir::Domain>(number); break;
    case AttributeKind::Partitioning: settings.partitioning = static_cast<ir::Partitioning>(number); break;
    case AttributeKind::OutputTopology: read_topology(shader, attribute, settings); break;
    case AttributeKind::OutputControlPoints: settings.output_control_points = number; break;
    case AttributeKind::MaxTessFactor: settings.max_tess_factor = static_cast<float>(attribute.real); break;
    default: break;
  }
}

void read_fragment_tests(Shader& shader, const FunctionDeclaration& entry, ir::StageSettings& settings) {
  using enum ir::FragmentTest;
  constexpr Flags<ir::FragmentTest> kFaces[] = {{StencilUnchangedFront, StencilGreaterFront, StencilLessFront},
                                                {StencilUnchangedBack, StencilGreaterBack, StencilLessBack}};
  for (const Attribute& attribute : entry.annotations->attributes) {
    if (attribute.kind < AttributeKind::VkPostDepthCoverage || attribute.kind > AttributeKind::VkStencilLessBack)
      continue;
    const auto test = static_cast<ir::FragmentTest>(static_cast<int>(attribute.kind) -
                                                    static_cast<int>(AttributeKind::VkPostDepthCoverage));
    for (const Flags<ir::FragmentTest> face : kFaces) {
      if (!face.has(test) || !settings.fragment_tests.has_any(face)) continue;
      shader.diagnostics.error(attribute.loc, "a face can have only one 'vk::stencil_ref' attribute");
    }
    settings.fragment_tests.add(test);
  }
}

}  // namespace

ir::StageSettings read_stage_attributes(Shader& shader, const FunctionDeclaration& entry) {
  Diagnostics& diagnostics = shader.diagnostics;
  const Stage stage = shader.stage;
  const std::string_view stage_name = ir::info(stage).name;
  for (const Attribute& attribute : entry.annotations->attributes) {
    if (attribute.kind == AttributeKind::Shader && attribute.text != stage_name) {
      diagnostics.error(attribute.loc, "'{}' is declared as a {} shader, but the target is a {} shader", entry.text(),
                        attribute.text, stage_name);
    }
    const Attribute& first = *find_attribute(entry.annotations->attributes, attribute.kind);
    if (attribute.kind == AttributeKind::WaveSize && read_integers(first) != read_integers(attribute)) {
      diagnostics.error(first.loc, "'{}' has two different wave sizes", entry.text());
    }
  }

  ir::StageSettings settings;
  if (stage == Stage::Hull) settings.input_control_points = 1;  // Unless it takes a patch.
  if (stage == Stage::Node) settings = {.threads{1, 1, 1}, .node = read_node_settings(shader, entry)};
  for (const StageAttribute& row : kStageAttributes) {
    const Attribute* attribute = find_attribute(entry.annotations->attributes, row.kind);
    const std::string_view name = attribute_name(row.kind);
    if (!attribute) {
      if (row.required.has(stage))
        diagnostics.error(entry.loc, "a {} shader needs a valid '{}' attribute", stage_name, name);
    } else if (row.allowed.has(stage)) {
      read(shader, *attribute, settings);
    } else {
      report_misplaced(shader, *attribute, row.misplaced);
    }
  }
  if (stage == Stage::Pixel) read_fragment_tests(shader, entry, settings);
  return settings;
}

bool is_named(const FunctionDeclaration& function, std::string_view name) {
  return function.text() == name && function.scope->is_global() && function.template_arguments.empty();
}

// Of several overloads, DXC takes the last that could be one.
const FunctionDeclaration* find_patch_constant_function(const Program& program, const FunctionDeclaration& entry) {
  const Attribute* attribute = find_attribute(entry.annotations->attributes, AttributeKind::PatchConstantFunc);
  const FunctionDeclaration* found = nullptr;
  for (const FunctionDeclaration* function : program.functions) {
    if (attribute && function->body && is_named(*function, attribute->text) && gives_tess_factors(*function))
      found = function;
  }
  return found;
}

}  // namespace sheen::hlsl::lowering
