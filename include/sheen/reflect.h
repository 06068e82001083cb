// What an application needs to know of a compiled shader, in one form for DXIL and SPIR-V. See docs/reflection.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sheen/export.h"

namespace sheen {
namespace reflection {

enum class Format : uint8_t { Dxil, Spirv, OpenCl };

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

enum class Scalar : uint8_t {
  None,
  Bool,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Int64,
  Uint64,
  Float16,
  Float32,
  Float64,
  MinInt16,
  MinUint16,
  MinFloat16,
};

// As HLSL spells it.
constexpr std::string_view name_of(Scalar scalar) {
  constexpr std::string_view kNames[] = {"",       "bool",     "int16_t",   "uint16_t",  "int",
                                         "uint",   "int64_t",  "uint64_t",  "float16_t", "float",
                                         "double", "min16int", "min16uint", "min16float"};
  return kNames[static_cast<size_t>(scalar)];
}

// In a buffer.
constexpr uint32_t size_of(Scalar scalar) {
  constexpr uint32_t kSizes[] = {4, 4, 2, 2, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4};
  return kSizes[static_cast<size_t>(scalar)];
}

struct Member;

struct Type {
  enum class Kind : uint8_t { Scalar, Vector, Matrix, Struct, Object };

  Kind kind = Kind::Scalar;
  std::string name;  // Without its extents, as in `float4x3`.
  Scalar scalar = Scalar::None;
  uint32_t rows = 1;
  uint32_t columns = 1;
  bool is_row_major = false;
  std::vector<uint32_t> extents;  // Of an array, outermost first. Zero is unbounded.
  uint32_t stride = 0;            // Between the elements of the innermost array.
  uint32_t size = 0;              // In bytes, of the whole array, up to the end of its last value.
  std::vector<Member> members;
};

// Of a scalar, a vector or a matrix.
inline std::string numeric_name(const Type& type) {
  std::string name(name_of(type.scalar));
  if (type.kind == Type::Kind::Matrix) name += std::to_string(type.rows) + 'x';
  return type.kind == Type::Kind::Scalar ? name : name + std::to_string(type.columns);
}

struct BitField {
  std::string name;
  uint32_t first_bit = 0;
  uint32_t width = 0;
};

struct Member {
  std::string name;
  uint32_t offset = 0;
  Type type;
  bool is_used = true;  // Known only for a buffer's own members.
  std::vector<BitField> bit_fields;
};

enum class ResourceKind : uint8_t {
  ConstantBuffer,
  TextureBuffer,
  Sampler,
  ComparisonSampler,
  Texture,
  FeedbackTexture,
  TypedBuffer,
  RawBuffer,
  StructuredBuffer,
  AccelerationStructure,
  // These four are Vulkan's.
  CombinedSampler,
  SubpassInput,
  PushConstants,
  ShaderRecord,
  // A kernel's arguments.
  ResourceHeap,
  SamplerHeap,
};

enum class Dimension : uint8_t {
  None,
  D1,
  D1Array,
  D2,
  D2Array,
  D2Multisampled,
  D2MultisampledArray,
  D3,
  Cube,
  CubeArray
};
enum class Normalization : uint8_t { None, Snorm, Unorm };

struct Resource {
  std::string name;
  ResourceKind kind = ResourceKind::ConstantBuffer;
  Dimension dimension = Dimension::None;
  bool is_writable = false;
  bool has_counter = false;
  std::optional<uint32_t> space;  // Or Vulkan's set. A library may leave these two to its linker.
  std::optional<uint32_t> slot;   // The first register, or Vulkan's binding.
  uint32_t count = 1;             // Zero is unbounded.
  uint32_t rank = 0;              // How many extents its array has.
  uint32_t id = 0;                // DXIL's number within its class of register.

  Scalar scalar = Scalar::None;  // Of a texel.
  Normalization normalization = Normalization::None;
  uint32_t components = 0;
  uint32_t samples = 0;

  uint32_t size = 0;            // Of a buffer of members, or between a structured buffer's elements.
  std::vector<Member> members;  // Of a constant or texture buffer, push constants or a shader record.
  std::optional<Type> element;  // Of a structured buffer.

  std::optional<uint32_t> argument_offset;  // Of its descriptor, in a kernel's argument block.
};

// An input or output of a stage. An array or a matrix has a row for each of its vectors.
struct Varying {
  std::string semantic;           // Without its index. SPIR-V may not record it.
  std::vector<uint32_t> indices;  // The semantic's, by row.
  std::string system_value;       // As in `SV_Position`, or empty.
  Scalar scalar = Scalar::None;
  uint32_t columns = 1;
  std::optional<uint32_t> location;  // The first row of the signature, or Vulkan's location.
  uint32_t first_column = 0;
  uint32_t used_columns = 0;  // A mask of its own columns.
  uint32_t stream = 0;
};

// These four are numbered as in Direct3D.
enum class Primitive : uint8_t { None, Point, Line, Triangle, LineAdjacency = 6, TriangleAdjacency, Patch };
enum class Domain : uint8_t { None, Isoline, Triangle, Quad };
enum class Partitioning : uint8_t { None, Integer, Pow2, FractionalOdd, FractionalEven };
enum class TessellatorOutput : uint8_t { None, Point, Line, TriangleClockwise, TriangleCounterclockwise };

struct EntryPoint {
  std::string name;
  std::string symbol;  // In a DXIL library, it may be mangled.
  Stage stage = Stage::Library;
  std::vector<Varying> inputs;
  std::vector<Varying> outputs;
  std::vector<Varying> patch_constants;  // Or a mesh shader's outputs for each primitive.
  std::vector<uint32_t> resources;       // Those that it uses, within Module::resources.
  uint64_t features = 0;                 // DXIL's optional features: D3D_SHADER_FEATURE_*.

  std::array<uint32_t, 3> threads{};
  bool early_depth_stencil = false;
  Primitive input_primitive = Primitive::None;
  Primitive output_primitive = Primitive::None;
  uint32_t max_vertices = 0;
  uint32_t max_primitives = 0;
  uint32_t instances = 0;
  uint32_t input_control_points = 0;
  uint32_t output_control_points = 0;
  Domain domain = Domain::None;
  Partitioning partitioning = Partitioning::None;
  TessellatorOutput tessellator_output = TessellatorOutput::None;

  // An OpenCL kernel's.
  uint32_t work_items = 0;  // In a work-group, all along x.
  uint32_t wave_size = 0;   // Zero unless its threads see one another's values.
  uint32_t shared_size = 0;
  bool flushes_denormals = false;  // It is meant to be built with -cl-denorms-are-zero.
};

struct SpecializationConstant {
  std::string name;
  uint32_t id = 0;
  Scalar scalar = Scalar::None;
  uint64_t default_bits = 0;
};

// A count of one kind of instruction, under DXIL's name for it.
struct Statistic {
  std::string name;
  uint32_t count = 0;
};

struct Module {
  Format format = Format::Dxil;
  std::array<uint32_t, 2> version{};  // Of the Shader Model, or of SPIR-V.
  bool is_library = false;            // Of DXIL.
  std::string creator;
  std::vector<EntryPoint> entry_points;
  std::vector<Resource> resources;  // In DXIL: constant buffers, samplers, read-only ones and then writable ones.
  std::vector<SpecializationConstant> specialization_constants;
  std::vector<Statistic> statistics;
};

// What `sheen reflect` prints.
SHEEN_API std::string to_json(const Module& module);

}  // namespace reflection

struct ReflectResult {
  bool succeeded = false;
  std::string diagnostics;
  reflection::Module module;
};

// Takes a SPIR-V module, a DXIL container, a PDB, or DXIL's reflection alone: a STAT part with or without its header,
// and perhaps an RDAT part after it.
SHEEN_API ReflectResult reflect(std::string_view bytes);

}  // namespace sheen
