// What an application sees of a shader: its stage, settings, varyings and bindings, as the source declared them.
// Back ends assign the registers, rows and locations.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/flags.h"
#include "base/source.h"
#include "ir/nodes.h"

namespace sheen::ir {

// Numbered as in DXIL. An entry point of the stage Library is an exported function.
enum class Stage : uint8_t {
  Pixel,
  Vertex,
  Geometry,
  Hull,
  Domain,
  Compute,
  Library,
  RayGeneration,
  Intersection,
  AnyHit,
  ClosestHit,
  Miss,
  Callable,
  Mesh,
  Amplification,
  Node,
};
constexpr bool is_ray_stage(Stage stage) { return stage >= Stage::RayGeneration && stage <= Stage::Callable; }

struct StageInfo {
  std::string_view prefix;  // Of a profile. A stage that only libraries hold has none.
  std::string_view name;    // As `[shader("...")]` spells it.
};

inline constexpr StageInfo kStages[] = {
    {"ps", "pixel"},      {"vs", "vertex"},  {"gs", "geometry"},      {"hs", "hull"},
    {"ds", "domain"},     {"cs", "compute"}, {"lib", "library"},      {"", "raygeneration"},
    {"", "intersection"}, {"", "anyhit"},    {"", "closesthit"},      {"", "miss"},
    {"", "callable"},     {"ms", "mesh"},    {"as", "amplification"}, {"", "node"},
};
constexpr const StageInfo& info(Stage stage) { return kStages[static_cast<size_t>(stage)]; }

constexpr bool is_mesh_pipeline(Stage stage) { return stage == Stage::Mesh || stage == Stage::Amplification; }
constexpr bool has_thread_groups(Stage stage) {
  return stage == Stage::Compute || stage == Stage::Node || is_mesh_pipeline(stage);
}

struct Profile {
  Stage stage = Stage::Pixel;
  uint32_t minor = 0;       // Of Shader Model 6.
  bool is_offline = false;  // lib_6_x: the newest model, for a library that must be linked before it can run.
};

enum class SystemValue : uint8_t {
  None,
#define SYSTEM_VALUE(id, name) id,
#include "ir/system_values.def"
#undef SYSTEM_VALUE
};

inline constexpr std::string_view kSystemValueNames[] = {
    "",
#define SYSTEM_VALUE(id, name) name,
#include "ir/system_values.def"
#undef SYSTEM_VALUE
};

enum class Interpolation : uint8_t { Linear, Centroid, NoInterpolation, NoPerspective, Sample };

// Which of a mesh shader's arrays an output is in.
enum class MeshArray : uint8_t { None, Vertices, Primitives, Indices };

// One leaf of an entry point's parameters or result: a scalar, vector or matrix, or arrays of one.
// Varyings are in declaration order among the globals, and stay there when unused.
struct Varying {
  std::string_view semantic;  // As written, without its trailing digits.
  uint32_t semantic_index = 0;
  std::span<const uint32_t> semantic_indices;  // One for each row, unless they are consecutive.
  SystemValue system_value = SystemValue::None;
  Flags<Interpolation, uint8_t> interpolation;  // As written.
  bool is_per_vertex = false;      // The global's outermost array is over vertices, control points or primitives.
  bool is_patch_constant = false;  // A patch-constant function's own input or output, or a domain shader's input.
  bool is_implicit = false;        // Not in the source: a hull shader needs its control point's index anyway.
  bool is_precise = false;
  MeshArray mesh_array = MeshArray::None;
  uint32_t stream = 0;
  // Lifted DXIL's place in its signature, and the mask of columns that it says are used.
  std::optional<uint32_t> row;
  uint32_t column = 0;
  uint32_t used_columns = 0;
  std::optional<uint32_t> vulkan_location;
  std::optional<uint32_t> vulkan_component;
  std::optional<uint32_t> vulkan_index;
  std::string_view vulkan_builtin;
  bool is_parameter = false;      // Rather than a field or the result. Set only for Vulkan's outputs.
  bool shows_index_zero = false;  // `TEXCOORD0` rather than `TEXCOORD`, which only Vulkan's reflection tells apart.
};

struct Binding {
  char register_class = 0;  // 'b', 't', 'u' or 's', if a register was named.
  std::optional<uint32_t> register_index;
  std::optional<uint32_t> register_space;
  bool is_block = false;      // A `cbuffer`, a `tbuffer` or `$Globals`, whose fields were declared as globals.
  bool is_in_struct = false;  // A field of a global struct.
  bool is_coherent = false;
  bool is_reorder_coherent = false;
  bool is_push_constant = false;
  bool is_shader_record = false;
  bool is_combined_sampler = false;
  bool has_own_sampler = false;  // It is combined with no other global, and serves as its own sampler operand.
  std::optional<uint32_t> vulkan_binding;
  std::optional<uint32_t> vulkan_set;
  std::optional<uint32_t> vulkan_counter_binding;
  std::optional<uint32_t> input_attachment;
  std::string_view image_format;
  bool is_tool = false;  // Instrumentation added it, so a root signature gains a root descriptor for it.
  // Of lifted DXIL, which declares these whatever its code does.
  bool is_kept = false;
  bool has_counter = false;
  std::optional<uint32_t> buffer_size;  // A constant buffer's, in bytes.
};

// How a global of the space Passed travels between separately compiled functions.
enum class Passing : uint8_t {
  None,
  Payload,
  CallableData,
  Attributes,  // Of a hit.
  In,          // These three are the parameters and the result of an exported or external function.
  InOut,
  Result,
};

enum class SubobjectKind : uint8_t {
  StateObjectConfig,
  GlobalRootSignature,
  LocalRootSignature,
  Association,
  ShaderConfig,
  PipelineConfig,
  PipelineConfig1,
  TriangleHitGroup,
  ProceduralHitGroup,
};

// A part of a Direct3D state object that a library declares. Its strings and numbers are in the order of its fields.
struct Subobject {
  std::string_view name;
  SubobjectKind kind = SubobjectKind::StateObjectConfig;
  SourceLoc loc;
  std::array<std::string_view, 3> strings{};
  std::array<uint32_t, 3> numbers{};
};

enum class Primitive : uint8_t { None, Point, Line, Triangle, LineAdjacency, TriangleAdjacency };
enum class Domain : uint8_t { None, Isoline, Triangle, Quad };
inline constexpr uint32_t kMostControlPoints = 32;
enum class Partitioning : uint8_t { None, Integer, Pow2, FractionalOdd, FractionalEven };
enum class TessellatorOutput : uint8_t { None, Point, Line, TriangleClockwise, TriangleCounterclockwise };

// What a pixel shader's `vk::` attributes say of its depth and stencil tests.
enum class FragmentTest : uint8_t {
  PostDepthCoverage,
  EarlyAndLate,
  DepthUnchanged,
  StencilUnchangedFront,
  StencilGreaterFront,
  StencilLessFront,
  StencilUnchangedBack,
  StencilGreaterBack,
  StencilLessBack,
};

struct StageSettings {
  // Compute, mesh, amplification and node.
  std::array<uint32_t, 3> threads{};
  std::array<uint32_t, 3> wave_size{};  // Least, most and preferred; zero where not given.
  // Pixel.
  bool early_depth_stencil = false;
  bool wave_ops_include_helper_lanes = false;
  Flags<FragmentTest> fragment_tests;
  // Geometry.
  Primitive input_primitive = Primitive::None;
  uint32_t stream_count = 0;
  uint32_t instances = 1;
  // Geometry and mesh.
  Primitive output_primitive = Primitive::None;
  uint32_t max_vertices = 0;
  // Mesh.
  uint32_t max_primitives = 0;
  // Hull and domain.
  Domain domain = Domain::None;
  Partitioning partitioning = Partitioning::None;
  TessellatorOutput tessellator_output = TessellatorOutput::None;
  uint32_t input_control_points = 0;
  uint32_t output_control_points = 0;
  float max_tess_factor = 64;
  NodeSettings node;
};

}  // namespace sheen::ir
