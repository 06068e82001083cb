// The table of built-in classes: resources, patches, streams and ray queries.
#pragma once

#include <cstdint>
#include <string_view>

#include "hlsl/syntax/types.h"
#include "ir/nodes.h"
#include "ir/types.h"

namespace sheen::hlsl {

enum class ObjectKind : uint8_t {
#define RESOURCE(name, ...) name,
#define COMBINED(name, ...) name,
#define NODE(name, ...) name,
#define OBJECT(id, ...) id,
#include "hlsl/builtins/objects.def"
};

// Resources come first.
enum class ObjectFamily : uint8_t {
  Sampler,
  Block,  // ConstantBuffer<T> and TextureBuffer<T>.
  RawBuffer,
  StructuredBuffer,
  QueueBuffer,  // Append and consume buffers.
  Texels,       // Textures and typed buffers.
  Feedback,
  Subpass,  // Vulkan only.
  Scene,    // An acceleration structure.
  NodeInput,
  NodeOutput,
  NodeOutputArray,
  OutputRecords,
  Patch,
  Stream,
  RayQuery,
  HitObject,
  Heap,
  HeapElement,  // What indexing a heap gives, until it converts to a resource.
  Levels,       // What `.mips` and `.sample` give, and their first index.
};

// The template's parameters. The type argument is the Type's `element`, and the value argument its `count`.
enum class ObjectParameters : uint8_t {
  None,
  Element,          // <T>
  Record,           // <a struct of numbers>
  ElementAndCount,  // <T, control points>
  Texel,            // <T>, or <T = float4> if it is read-only
  TexelAndSamples,  // <T, samples = 0>
  FeedbackKind,     // <SAMPLER_FEEDBACK_*>
  RayFlags,         // <RAY_FLAG_*, RAYQUERY_FLAG_* = 0>
};

struct ObjectInfo {
  std::string_view name;
  ObjectFamily family;
  ObjectParameters parameters;
  ir::ResourceKind resource = ir::ResourceKind::Sampler;  // These two mean something only for a resource.
  ir::ResourceAccess access = ir::ResourceAccess::ReadOnly;
  bool has_own_sampler = false;
  ir::RecordScope scope = ir::RecordScope::None;  // None unless it holds records.

  constexpr bool is_resource() const { return family <= ObjectFamily::Scene; }
  constexpr bool is_writable() const { return access != ir::ResourceAccess::ReadOnly; }
  constexpr bool is_texture() const {
    return family == ObjectFamily::Texels && resource != ir::ResourceKind::TypedBuffer;
  }
  constexpr bool has_mips() const { return is_texture() && !is_writable() && !shape().is_multisampled; }
  // How many numbers give its size: a cube's faces have two.
  constexpr uint32_t extents() const { return shape().coordinates() - (shape().is_cube ? 1 : 0); }
  constexpr bool is_nameable() const { return family < ObjectFamily::Heap; }
  constexpr const ir::ResourceKindInfo& shape() const { return ir::info(resource); }
};

inline constexpr ObjectInfo kObjects[] = {
#define RESOURCE(name, family, kind, access, parameters) \
  {#name, ObjectFamily::family, ObjectParameters::parameters, ir::ResourceKind::kind, ir::ResourceAccess::access},
#define COMBINED(name, kind, parameters) \
  {"vk::" #name, ObjectFamily::Texels, ObjectParameters::parameters, ir::ResourceKind::kind, {}, true},
#define NODE(name, family, sharers, writes, parameters)                                          \
  {#name, ObjectFamily::family,    ObjectParameters::parameters, {}, ir::ResourceAccess::writes, \
   false, ir::RecordScope::sharers},
#define OBJECT(id, name, family, parameters) {name, ObjectFamily::family, ObjectParameters::parameters},
#include "hlsl/builtins/objects.def"
};
constexpr const ObjectInfo& info(ObjectKind kind) { return kObjects[static_cast<size_t>(kind)]; }

inline bool is_object(const Type* type, ObjectFamily family) {
  return type->is(TypeKind::Object) && info(type->object).family == family;
}

inline bool is_node_output(const Type* type) {
  return is_object(type, ObjectFamily::NodeOutput) || is_object(type, ObjectFamily::NodeOutputArray);
}
inline bool is_node_object(const Type* type) {
  return is_node_output(type) || is_object(type, ObjectFamily::NodeInput) ||
         is_object(type, ObjectFamily::OutputRecords);
}
inline bool holds_records(const Type* type) {
  return type->is(TypeKind::Object) && info(type->object).scope != ir::RecordScope::None;
}

}  // namespace sheen::hlsl
