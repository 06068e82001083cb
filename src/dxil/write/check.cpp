#include "dxil/write/check.h"

#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "dxil/ops.h"
#include "dxil/packing.h"

namespace sheen::dxil {
namespace {

using ir::Stage;
using ir::SystemValue;

class StageChecker {
 public:
  StageChecker(const Shader& shader, SourceLoc entry, Diagnostics& diagnostics)
      : shader_(shader), settings_(shader.settings), entry_(entry), diagnostics_(diagnostics) {}

  void run() {
    require(shader_.validator_minor >= shader_.profile.minor, "validator 1.{} does not know shader model 6.{}",
            shader_.validator_minor, shader_.profile.minor);
    if (settings_.wave_size[0] != 0) check_wave_sizes();
    switch (shader_.profile.stage) {
      case Stage::Node: require(shader_.profile.minor >= 8, "a node shader needs shader model 6.8"); [[fallthrough]];
      case Stage::Compute: return check_threads(1024, 64);
      case Stage::Mesh:
      case Stage::Amplification: return check_threads(128, 128);
      case Stage::Geometry: return check_geometry();
      case Stage::Hull: check_hull(); [[fallthrough]];
      case Stage::Domain: return check_patch();
      case Stage::Pixel: return check_pixel();
      default: return;
    }
  }

 private:
  template <class... Arguments>
  void require(bool holds, std::string_view pattern, const Arguments&... arguments) {
    if (!holds) diagnostics_.error(entry_, pattern, arguments...);
  }
  void require_range(std::string_view what, uint64_t value, uint32_t least, uint32_t most) {
    require(value >= least && value <= most, "{} must be from {} to {}, not {}", what, least, most, value);
  }

  // Source is told at its attribute. IR text and lifted containers come only this way.
  void check_wave_sizes() {
    const auto& [least, most, preferred] = settings_.wave_size;
    const uint32_t least_minor = most != 0 ? 8 : 6;
    require(shader_.is(Stage::Compute) || shader_.is(Stage::Node), "only a compute or node shader has a wave size");
    require(shader_.profile.minor >= least_minor, "this wave size needs shader model 6.{}", least_minor);
    for (const uint32_t size : settings_.wave_size) {
      require(size == 0 || (std::has_single_bit(size) && size >= 4 && size <= 128), "{} is not a wave size", size);
    }
    require((most == 0 || most > least) && (preferred == 0 || (preferred >= least && preferred <= most)),
            "wave sizes must be the least, the most, and then one between them");
  }

  void check_threads(uint32_t most, uint32_t most_in_z) {
    const auto& [x, y, z] = settings_.threads;
    const uint32_t errors = diagnostics_.error_count();
    require_range("the number of threads in x", x, 1, most);
    require_range("the number of threads in y", y, 1, most);
    require_range("the number of threads in z", z, 1, most_in_z);
    if (diagnostics_.error_count() == errors)
      require_range("the number of threads in a group", uint64_t{x} * y * z, 1, most);
  }

  void check_geometry() {
    constexpr uint32_t kMostComponents = 1024;
    require_range("maxvertexcount", settings_.max_vertices, 0, 1024);
    require_range("the number of instances", settings_.instances, 1, 32);
    require(settings_.output_primitive != ir::Primitive::None, "a geometry shader needs an output stream");
    require(settings_.stream_count <= 1 || settings_.output_primitive == ir::Primitive::Point,
            "with several output streams, each must be a PointStream");
    uint64_t components = 0;
    for (const Element& element : shader_.signatures.output.elements)
      components += uint64_t{element.rows} * element.columns;
    require(components * settings_.max_vertices <= kMostComponents,
            "{} vertices of {} components are more than the {} components that a geometry shader may emit",
            settings_.max_vertices, components, kMostComponents);
  }

  void check_hull() {
    using enum ir::TessellatorOutput;
    const ir::TessellatorOutput output = settings_.tessellator_output;
    require_range("outputcontrolpoints", settings_.output_control_points, 1, ir::kMostControlPoints);
    require(settings_.partitioning != ir::Partitioning::None, "a hull shader needs a partitioning attribute");
    require(output != None, "a hull shader needs an outputtopology attribute");
    require(output <= Point || (output == Line) == (settings_.domain == ir::Domain::Isoline),
            "the output topology does not suit the domain: only isolines make lines, and they make no triangles");
    require(settings_.max_tess_factor >= 1 && settings_.max_tess_factor <= 64, "maxtessfactor must be from 1 to 64");
  }

  void check_patch() {
    require_range("the number of input control points", settings_.input_control_points, 0, ir::kMostControlPoints);
    require(settings_.domain != ir::Domain::None, "a {} shader needs a domain attribute",
            ir::info(shader_.profile.stage).name);
    if (settings_.domain == ir::Domain::None) return;
    const auto inside = static_cast<uint32_t>(settings_.domain) - 1;
    check_factors(SystemValue::TessFactor, inside + 2);
    check_factors(SystemValue::InsideTessFactor, inside);
  }

  void check_factors(SystemValue value, uint32_t count) {
    const std::string_view name = ir::kSystemValueNames[static_cast<size_t>(value)];
    const Element* factors = shader_.signatures.patch_constant.find(value);
    if (factors == nullptr) {
      require(count == 0 || !shader_.is(Stage::Hull), "the patch-constant function must give {}", name);
    } else if (factors->rows != count || factors->columns != 1) {
      diagnostics_.error(factors->loc, "in this domain '{}' is an array of {} floats", name, count);
    }
  }

  void check_pixel() {
    const Signatures& signatures = shader_.signatures;
    const Element* position = signatures.input.find(SystemValue::Position);
    const bool is_conservative = signatures.writes_depth() && !signatures.output.has(SystemValue::Depth);
    if (is_conservative && position != nullptr && !signatures.runs_per_sample() &&
        position->interpolation == InterpolationMode::NoPerspective) {
      diagnostics_.error(position->loc, "with conservative depth output, SV_Position must be centroid or sample");
    }
  }

  const Shader& shader_;
  const ir::StageSettings& settings_;
  SourceLoc entry_;
  Diagnostics& diagnostics_;
};

// Only `packoffset` can misplace a variable.
void check_packed_offsets(const ir::Types& types, ir::TypeId block, Layout& layout, Diagnostics& diagnostics) {
  SmallVector<const ir::Field*> placed;
  for (const ir::Field& field : types.struct_of(block).fields) {
    if (!field.packed_offset || layout.size(field.type) == 0) continue;
    placed.push_back(&field);
    if (layout.place(field.type, *field.packed_offset) != *field.packed_offset) {
      diagnostics.error(field.loc, "'{}' cannot start at byte {} of a row", field.name,
                        *field.packed_offset % kRowBytes);
    }
  }
  std::ranges::stable_sort(placed, {}, [](const ir::Field* field) { return field->packed_offset; });
  for (uint32_t i = 1; i < placed.size(); ++i) {
    const ir::Field& before = *placed[i - 1];
    if (before.packed_offset.value_or(0) + layout.size(before.type) > placed[i]->packed_offset) {
      diagnostics.error(placed[i]->loc, "'{}' overlaps '{}' in their buffer", placed[i]->name, before.name);
    }
  }
}

}  // namespace

void check_stage(const Shader& shader, SourceLoc entry, Diagnostics& diagnostics) {
  StageChecker(shader, entry, diagnostics).run();
}

void check_outputs(const Shader& shader, SourceLoc entry, Diagnostics& diagnostics) {
  const Signatures& signatures = shader.signatures;
  for (const Element& element : (shader.is(Stage::Hull) ? signatures.patch_constant : signatures.output).elements) {
    if (element.system_value == SystemValue::None || element.used == element.all_columns()) continue;
    if (element.system_value != SystemValue::Target) {
      diagnostics.error(entry, "not every component of '{}' is written", element.name);
    } else if (element.used != 0) {
      diagnostics.warning(Warning::Late, entry, "not every component of 'SV_Target{}' is written", element.first_index);
    }
  }
  if (shader.is(Stage::Pixel) && shader.flags.has(ShaderFlag::ViewId) && !has_room_for_view_id(signatures.input)) {
    diagnostics.error(entry, "the inputs leave no room for SV_ViewID");
  }
}

void check_resources(const ir::Module& module, const Shader& shader, Layouts& layouts, Diagnostics& diagnostics) {
  constexpr uint32_t kMostConstantBytes = 65536;
  constexpr uint32_t kLongestStride = 2048;
  for (const Resource& resource : shader.resources) {
    const ir::Global& global = module.globals[resource.global];
    const ir::ResourceType& type = resource.type;
    const auto require = [&](bool holds, std::string_view pattern, uint32_t size = 0, uint32_t limit = 0) {
      if (!holds) diagnostics.error(global.loc, pattern, global.name, size, limit);
    };
    require(kind_info(type.kind).number != 0, "'{}' is a subpass input, which needs -spirv");
    require(
        type.access != ir::ResourceAccess::RasterizerOrdered || shader.is(Stage::Pixel) || shader.is(Stage::Library),
        "'{}' is rasterizer-ordered, which only a pixel shader allows");
    require(!resource.has_counter || resource.coherence != Coherence::Global,
            "'{}' has a counter, and so cannot be globallycoherent");
    require(!resource.has_counter || resource.coherence != Coherence::Reorder,
            "'{}' has a counter, and so cannot be reordercoherent");
    require(resource.coherence != Coherence::Reorder || shader.profile.minor >= info(DxOp::ReorderThread).least_model,
            "'{}' is reordercoherent, which needs shader model 6.9");
    if (is_structured(type.kind)) {
      const uint32_t stride = layouts.natural.size(type.element);
      require(stride <= kLongestStride, "an element of '{}' has {} bytes, and the limit is {}", stride, kLongestStride);
    } else if (holds_texels(type.kind)) {
      const ir::Type texel = module.types[type.element];
      require(texel.count * bytes_of(texel.scalar) <= kRowBytes,
              "a texel of '{}' is larger than four 32-bit components");
    } else if (holds_rows(type.kind)) {
      const uint32_t size = layouts.rows.size(type.element);
      const uint32_t limit = type.kind == ir::ResourceKind::ConstantBuffer ? kMostConstantBytes : Layout::kHuge - 1;
      require(size <= limit, "'{}' has {} bytes, and the limit is {}", size, limit);
      check_packed_offsets(module.types, type.element, layouts.rows, diagnostics);
    }
  }
}

}  // namespace sheen::dxil
