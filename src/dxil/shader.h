// All that a container says about a shader besides its code. The metadata and the parts each repeat most of it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/flags.h"
#include "dxil/nodes.h"
#include "dxil/resources.h"
#include "dxil/signature.h"
#include "ir/interface.h"

namespace sheen::dxil {

enum class ShaderFlag : uint8_t {
#define SHADER_FLAG(id, bit, feature) id = (bit),
#include "dxil/shader_flags.def"
#undef SHADER_FLAG
};
using ShaderFlags = Flags<ShaderFlag, uint64_t>;

// Of an entry point's properties, in metadata.
enum class EntryTag : uint8_t {
  Flags,
  Geometry,
  Domain,
  Hull,
  Threads,
  BindingSpace,
  PayloadSize,
  AttributeSize,
  Stage,
  Mesh,
  Amplification,
  WaveSize,
  RootSignature,
  WaveSizeRange = 23,
};

// Which components of one signature each component of another is computed from.
struct DependencyTable {
  uint32_t inputs = 0;
  uint32_t outputs = 0;
  std::vector<uint32_t> on_view;    // A mask of outputs.
  std::vector<uint32_t> on_inputs;  // One such mask for each input.

  uint32_t mask_words() const { return (outputs + 31) / 32; }
};

struct Dependencies {
  std::vector<DependencyTable> streams;  // From the inputs to the outputs. None in a compute shader.
  // From the inputs to the patch constants in a hull shader, and from those to the outputs in a domain shader.
  // A mesh shader has its primitives' outputs here.
  DependencyTable patch_constants;
};

struct Shader {
  std::string_view name;
  ir::Profile profile;
  ir::StageSettings settings;
  uint32_t validator_minor = 0;
  Signatures signatures;
  std::vector<Resource> resources;
  ShaderFlags flags;
  Dependencies dependencies;
  uint32_t ray_data_bytes = 0;  // Of a ray-tracing stage's payload or callable data.
  uint32_t attribute_bytes = 0;
  uint32_t group_shared_bytes = 0;
  uint32_t payload_bytes = 0;
  uint32_t entry_index = 0;
  std::vector<Port> ports;  // A node's.

  bool is(ir::Stage stage) const { return profile.stage == stage; }
  bool tessellates() const { return is(ir::Stage::Hull) || is(ir::Stage::Domain); }
  bool writes_third_signature() const { return is(ir::Stage::Hull) || is(ir::Stage::Mesh); }
  uint32_t stream_mask() const { return (1U << settings.stream_count) - 1; }

  // Direct3D's numbers, where the IR's differ.
  uint32_t input_primitive() const {
    constexpr uint32_t kPatchOfNone = 7;
    if (settings.input_control_points != 0) return kPatchOfNone + settings.input_control_points;
    const auto number = static_cast<uint32_t>(settings.input_primitive);
    return settings.input_primitive >= ir::Primitive::LineAdjacency ? number + 2 : number;
  }
  uint32_t mesh_topology() const {
    return settings.output_primitive < ir::Primitive::Line ? 0 : static_cast<uint32_t>(settings.output_primitive) - 1;
  }
  uint32_t output_topology() const { return 2 * static_cast<uint32_t>(settings.output_primitive) - 1; }
};

}  // namespace sheen::dxil
