// The IR's types, interned so that equal types have equal ids.
//
// A *declared* type says all that an application can see of memory: signedness, matrix orientation, vectors of one,
// a texel's normalization. Globals, struct fields, resource elements and pointees may have one. Values have *value*
// types, which drop those facts: integers are unsigned (operations carry the sign), matrices are lists of rows, and a
// vector of one is its scalar. A struct is its own value type, and its parts have the value types of its fields.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/hash_index.h"
#include "base/id.h"
#include "base/source.h"
#include "ir/inline_spirv.h"

namespace sheen::ir {

// Minimum-precision constants are held and folded in 32 bits; a back end may narrow them.
enum class Scalar : uint8_t { Bool, U16, U32, U64, MinU16, F16, F32, F64, MinF16, I16, I32, I64, MinI16 };

struct ScalarInfo {
  std::string_view name;
  uint8_t bits;  // In memory, and when folding.
  bool is_float;
  bool is_signed;
  bool is_minimum;
  Scalar value;
  std::string_view source_name;  // In HLSL.
};

inline constexpr ScalarInfo kScalars[] = {
    {"bool", 32, false, false, false, Scalar::Bool, "bool"},
    {"u16", 16, false, false, false, Scalar::U16, "uint16_t"},
    {"u32", 32, false, false, false, Scalar::U32, "uint"},
    {"u64", 64, false, false, false, Scalar::U64, "uint64_t"},
    {"minu16", 32, false, false, true, Scalar::MinU16, "min16uint"},
    {"f16", 16, true, false, false, Scalar::F16, "half"},
    {"f32", 32, true, false, false, Scalar::F32, "float"},
    {"f64", 64, true, false, false, Scalar::F64, "double"},
    {"minf16", 32, true, false, true, Scalar::MinF16, "min16float"},
    {"i16", 16, false, true, false, Scalar::U16, "int16_t"},
    {"i32", 32, false, true, false, Scalar::U32, "int"},
    {"i64", 64, false, true, false, Scalar::U64, "int64_t"},
    {"mini16", 32, false, true, true, Scalar::MinU16, "min16int"},
};
constexpr const ScalarInfo& info(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)]; }

// Where a pointer points.
enum class Space : uint8_t {
  Local,           // A `variable` instruction.
  Private,         // A global of one invocation: `static`.
  Workgroup,       // `groupshared`
  Constant,        // A global that is only its initialiser.
  MeshPayload,     // What a mesh shader is given by its amplification shader.
  Specialization,  // A constant, but a Vulkan pipeline may override it.
  Input,           // A varying.
  Output,          // A varying. Only a patch-constant function loads from one: the finished control points.
  MeshOutput,      // A varying whose outermost array is over a mesh's vertices or primitives.
  Resource,        // A global resource, or an array of them. Loading gives a handle.
  Uniform,         // The contents of a constant buffer or texture buffer.
  ReadOnlyBuffer,  // The contents of a structured or raw buffer.
  Buffer,          // Likewise, writable.
  Passed,          // A global that functions hand to each other: a payload, or an exported function's parameter.
  Record,          // A work graph's record. A global of this space is a node's port, and no code takes its address.
  Texel,           // One texel of a writable texture or typed buffer, for atomics.
};
// Whether two loads through one pointer always agree.
constexpr bool is_immutable(Space space) {
  return space >= Space::Constant && space <= Space::ReadOnlyBuffer && space != Space::MeshOutput;
}
constexpr bool is_output(Space space) { return space == Space::Output || space == Space::MeshOutput; }
constexpr bool is_varying(Space space) { return space == Space::Input || is_output(space); }

enum class ResourceKind : uint8_t {
#define RESOURCE_KIND(id, ...) id,
#include "ir/resource_kinds.def"
#undef RESOURCE_KIND
};

struct ResourceKindInfo {
  std::string_view name;
  std::string_view source_name;  // In HLSL, if it is only read.
  uint8_t dimensions;            // Of a coordinate, without the array layer. Zero unless it holds texels.
  bool is_arrayed;
  bool is_multisampled;
  bool is_cube;

  constexpr uint32_t coordinates() const { return dimensions + (is_arrayed ? 1 : 0); }
};

inline constexpr ResourceKindInfo kResourceKinds[] = {
#define RESOURCE_KIND(id, ...) {__VA_ARGS__},
#include "ir/resource_kinds.def"
#undef RESOURCE_KIND
};
constexpr const ResourceKindInfo& info(ResourceKind kind) { return kResourceKinds[static_cast<size_t>(kind)]; }

enum class ResourceAccess : uint8_t { ReadOnly, ReadWrite, RasterizerOrdered };
// `Half` marks texels that were declared `half` but have 32 bits. Vulkan gives those a 16-bit format.
enum class Normalization : uint8_t { None, Unorm, Snorm, Half };

struct ResourceType {
  ResourceKind kind = ResourceKind::Sampler;
  ResourceAccess access = ResourceAccess::ReadOnly;
  Normalization normalization = Normalization::None;
  uint32_t parameter = 0;  // A multisampled texture's declared sample count, or a feedback texture's kind.
  TypeId element;          // Declared. None for samplers, raw buffers, feedback textures and acceleration structures.

  bool operator==(const ResourceType&) const = default;
};

struct BitField {
  std::string_view name;
  Scalar scalar;
  uint32_t first_bit;
  uint32_t width;
};

struct Field {
  std::string_view name;
  TypeId type;  // Declared. A resource takes no room in any layout.
  SourceLoc loc;
  bool is_base = false;                   // A base class: these come first.
  std::optional<uint32_t> packed_offset;  // In bytes, from `packoffset` or `register(c#)`.
  std::optional<uint32_t> vulkan_offset;  // From `[[vk::offset]]`.
  std::optional<uint32_t>
      payload_access;  // Four bits each for the caller, closesthit, miss and anyhit: 1 reads, 2 writes.
  SpirvDecorations decorations;
  std::span<const BitField> bit_fields;  // If any, the field is their storage unit.
  bool is_dispatch_grid = false;
};

// Names and spans live in the module's arena.
struct StructType {
  std::string_view name;
  std::span<const Field> fields;
};

inline constexpr uint32_t kLongestShortVector = 4;

enum class TypeKind : uint8_t {
  Void,
  Scalar,
  Vector,
  Matrix,
  Array,
  Struct,
  Pointer,
  Resource,
  RayQuery,
  Spirv,
  HitObject
};

struct Type {
  TypeKind kind = TypeKind::Void;
  Scalar scalar = Scalar::Bool;  // Scalar, Vector, Matrix.
  Space space = Space::Local;    // Pointer.
  bool is_row_major = false;     // Matrix: whether memory holds a row's components together.
  uint32_t count = 0;            // Parts: 1 for a scalar; components, rows, elements (0: unbounded) or fields.
  TypeId element;                // A vector's scalar, a matrix's row (a scalar if one column), an element, a pointee.
  uint32_t detail = 0;           // Struct, Resource, Spirv: an index that is private to Types.
  TypeId value;                  // The value type.

  bool is_numeric() const { return kind == TypeKind::Scalar || kind == TypeKind::Vector; }
  bool is_long_vector() const { return kind == TypeKind::Vector && count > kLongestShortVector; }
  bool is_aggregate() const { return kind == TypeKind::Matrix || kind == TypeKind::Array || kind == TypeKind::Struct; }
};

constexpr TypeId scalar_type(Scalar scalar) { return TypeId{1 + static_cast<uint32_t>(scalar)}; }
inline constexpr TypeId kVoid{0};
inline constexpr TypeId kBool = scalar_type(Scalar::Bool);
inline constexpr TypeId kU32 = scalar_type(Scalar::U32);
inline constexpr TypeId kF32 = scalar_type(Scalar::F32);

class Types {
 public:
  Types();

  // By value, since making a type moves the others.
  Type operator[](TypeId id) const { return types_[id]; }
  uint32_t size() const { return types_.size(); }
  const StructType& struct_of(TypeId id) const { return structs_[types_[id].detail]; }
  ResourceType resource_of(TypeId id) const { return resources_[types_[id].detail]; }
  // An undefined one, if the type is of another kind.
  SpirvType spirv_of(TypeId id) const {
    return types_[id].kind == TypeKind::Spirv ? spirv_[types_[id].detail] : SpirvType{};
  }
  bool has_spirv() const { return !spirv_.empty(); }

  // The scalar itself when `count` is one.
  TypeId numeric(Scalar scalar, uint32_t count);
  TypeId vector(Scalar scalar, uint32_t count);
  TypeId matrix(Scalar scalar, uint32_t rows, uint32_t columns, bool is_row_major = false);
  TypeId array(TypeId element, uint32_t count);
  TypeId pointer(Space space, TypeId pointee);
  TypeId resource(const ResourceType& resource);
  TypeId ray_query();
  TypeId hit_object();
  // Structs are nominal: each call makes a new type.
  TypeId add_struct(const StructType& type);
  // So are inline SPIR-V's types, which are defined later, because a struct may hold a pointer to itself.
  TypeId add_spirv();
  void define_spirv(TypeId id, const SpirvType& type) { spirv_[types_[id].detail] = type; }

  TypeId value_type(TypeId id) const { return types_[id].value; }
  uint32_t columns(TypeId matrix) const { return types_[types_[matrix].element].count; }
  // The declared type of a component, row, element or field. Only a struct reads `index`.
  TypeId part(TypeId id, uint32_t index) const;
  // A scalar, vector or matrix of the same shape as `shape`.
  TypeId with_scalar(TypeId shape, Scalar scalar);
  // `id` without the arrays around it.
  TypeId innermost(TypeId id) const;

 private:
  TypeId intern(const Type& type);

  Table<TypeId, Type> types_;
  HashIndex<TypeId> index_;
  std::vector<StructType> structs_;
  std::vector<ResourceType> resources_;
  std::vector<SpirvType> spirv_;
};

}  // namespace sheen::ir
