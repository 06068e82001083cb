#include "hlsl/lower/stage_settings.h"

#include <algorithm>

#include "base/text.h"
#include "hlsl/lower/nodes.h"
#include "hlsl/lower/varyings.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::Stage;
using Stages = Flags<Stage>;

struct StageAttribute {
  AttributeKind kind;
  Stages allowed;
  Stages required;
  bool is_harmless_elsewhere = false;
};

constexpr Stages kGroupStages{Stage::Compute, Stage::Mesh, Stage::Amplification};

constexpr StageAttribute kStageAttributes[] = {
    {AttributeKind::NumThreads, kGroupStages | Stage::Node, kGroupStages},
    {AttributeKind::WaveSize, {Stage::Compute, Stage::Node}, {}},
    {AttributeKind::EarlyDepthStencil, Stage::Pixel, {}},
    {AttributeKind::WaveOpsIncludeHelperLanes, Stage::Pixel, {}, true},
    {AttributeKind::MaxVertexCount, Stage::Geometry, Stage::Geometry},
    {AttributeKind::Instance, Stage::Geometry, {}},
    {AttributeKind::Domain, {Stage::Hull, Stage::Domain}, Stage::Domain},
    {AttributeKind::Partitioning, Stage::Hull, {}, true},
    {AttributeKind::OutputTopology, {Stage::Hull, Stage::Mesh}, {Stage::Hull, Stage::Mesh}, true},
    {AttributeKind::OutputControlPoints, Stage::Hull, Stage::Hull},
    {AttributeKind::PatchConstantFunc, Stage::Hull, Stage::Hull},
    {AttributeKind::MaxTessFactor, Stage::Hull, {}},
    {AttributeKind::NodeLaunch, Stage::Node, {}},
    {AttributeKind::NodeIsProgramEntry, Stage::Node, {}},
    {AttributeKind::NodeId, Stage::Node, {}},
    {AttributeKind::NodeRootTableIndex, Stage::Node, {}},
    {AttributeKind::NodeShareInputOf, Stage::Node, {}},
    {AttributeKind::NodeDispatchGrid, Stage::Node, {}},
    {AttributeKind::NodeMaxDispatchGrid, Stage::Node, {}},
    {AttributeKind::NodeMaxRecursionDepth, Stage::Node, {}},
};

// In the order of their enumerators, after `None`.
constexpr std::string_view kDomains[] = {"isoline", "tri", "quad"};
constexpr std::string_view kPartitionings[] = {"integer", "pow2", "fractional_odd", "fractional_even"};
constexpr std::string_view kTopologies[] = {"point", "line", "triangle_cw", "triangle_ccw"};
constexpr std::string_view kMeshTopologies[] = {"point", "line", "triangle"};

template <class Enum>
void read_choice(Diagnostics& diagnostics, const Attribute& attribute, std::span<const std::string_view> names,
                 Enum& choice) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (equal_ignoring_case(attribute.text, names[i])) choice = static_cast<Enum>(i + 1);
  }
  if (choice != Enum::None) return;
  std::string listed;
  for (const std::string_view name : names) listed += format("{}\"{}\"", listed.empty() ? "" : ", ", name);
  diagnostics.error(attribute.loc, "attribute '{}' takes one of {}", attribute_name(attribute.kind), listed);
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
  const auto [least, most, preferred] = settings.wave_size;
  const auto is_size = [](int64_t size) { return size >= 4 && size <= 128 && (size & (size - 1)) == 0; };
  if (!std::all_of(attribute.integers, attribute.integers + attribute.count, is_size)) {
    shader.diagnostics.error(attribute.loc, "a wave size must be a power of two from 4 to 128");
  } else if (attribute.count > 1 &&
             (most < least || (attribute.count > 2 && (preferred < least || preferred > most)))) {
    shader.diagnostics.error(attribute.loc, "wave sizes must be the least, the most, and then one between them");
  }
  if (least == most) settings.wave_size = {least, 0, 0};
}

// For Direct3D, DXC also takes a hull shader's topologies, and leaves the mesh without one.
void read_mesh_topology(Shader& shader, const Attribute& attribute, ir::StageSettings& settings) {
  const auto is_named = [&](std::string_view name) { return equal_ignoring_case(attribute.text, name); };
  if (!shader.options.is_vulkan && !is_named("line") && std::ranges::any_of(kTopologies, is_named)) return;
  read_choice(shader.diagnostics, attribute, kMeshTopologies, settings.output_primitive);
}

void read(Shader& shader, const Attribute& attribute, ir::StageSettings& settings) {
  Diagnostics& diagnostics = shader.diagnostics;
  const auto number = static_cast<uint32_t>(attribute.integers[0]);
  switch (attribute.kind) {
    case AttributeKind::NumThreads: settings.threads = read_integers(attribute); break;
    case AttributeKind::WaveSize: read_wave_size(shader, attribute, settings); break;
    case AttributeKind::EarlyDepthStencil: settings.early_depth_stencil = true; break;
    case AttributeKind::WaveOpsIncludeHelperLanes: settings.wave_ops_include_helper_lanes = true; break;
    case AttributeKind::MaxVertexCount: settings.max_vertices = number; break;
    case AttributeKind::Instance: settings.instances = number; break;
    case AttributeKind::Domain: read_choice(diagnostics, attribute, kDomains, settings.domain); break;
    case AttributeKind::Partitioning: read_choice(diagnostics, attribute, kPartitionings, settings.partitioning); break;
    case AttributeKind::OutputTopology:
      if (shader.stage == Stage::Mesh) {
        read_mesh_topology(shader, attribute, settings);
      } else {
        read_choice(diagnostics, attribute, kTopologies, settings.tessellator_output);
      }
      break;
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
    if (attribute.kind == AttributeKind::Shader && !equal_ignoring_case(attribute.text, stage_name)) {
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
        diagnostics.error(entry.loc, "a {} shader needs the attribute '{}'", stage_name, name);
    } else if (row.allowed.has(stage)) {
      read(shader, *attribute, settings);
    } else if (row.is_harmless_elsewhere ||
               (shader.options.is_vulkan && row.kind != AttributeKind::WaveSize && row.allowed != Stage::Node)) {
      diagnostics.warning(Warning::IgnoredAttributes, attribute->loc, "a {} shader ignores attribute '{}'", stage_name,
                          name);
    } else {
      diagnostics.error(attribute->loc, "a {} shader cannot have attribute '{}'", stage_name, name);
    }
  }
  if (stage == Stage::Pixel) read_fragment_tests(shader, entry, settings);
  return settings;
}

}  // namespace sheen::hlsl::lowering
