// The resources that a shader uses, and their registers.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "dxil/layout.h"
#include "dxil/write.h"
#include "ir/entry_globals.h"

namespace sheen::dxil {

enum class ResourceClass : uint8_t { Srv, Uav, Cbv, Sampler };
inline constexpr std::string_view kRegisterLetters = "tubs";

// Of a struct's field, in `dx.typeAnnotations`.
enum class FieldTag : uint8_t {
  Matrix = 2,
  Offset = 3,
  Name = 6,
  ComponentType = 7,
  IsUsed = 9,
  BitFields = 11,
  BitWidth = 12,
  VectorSize = 13,
};

struct KindInfo {
  ir::ResourceKind kind;
  uint8_t number;
  std::string_view name;
};
const KindInfo& kind_info(ir::ResourceKind kind);

ResourceClass class_of(const ir::ResourceType& type);
constexpr bool is_structured(ir::ResourceKind kind) {
  return kind >= ir::ResourceKind::StructuredBuffer && kind <= ir::ResourceKind::ConsumeBuffer;
}
constexpr bool holds_rows(ir::ResourceKind kind) {
  return kind == ir::ResourceKind::ConstantBuffer || kind == ir::ResourceKind::TextureBuffer;
}
constexpr bool is_feedback(ir::ResourceKind kind) {
  return kind == ir::ResourceKind::FeedbackTexture2D || kind == ir::ResourceKind::FeedbackTexture2DArray;
}
constexpr bool holds_texels(ir::ResourceKind kind) { return ir::info(kind).dimensions != 0 && !is_feedback(kind); }

// The number in metadata of a texel's component type.
uint32_t texel_type(const ir::Types& types, const ir::ResourceType& type);

// `reordercoherent` and `globallycoherent`.
enum class Coherence : uint8_t { None, Reorder, Global };

constexpr Coherence coherence_of(bool is_global, bool is_reorder) {
  return is_global ? Coherence::Global : is_reorder ? Coherence::Reorder : Coherence::None;
}

struct Resource {
  static constexpr uint32_t kUnbounded = UINT32_MAX;
  static constexpr uint32_t kUnbound = UINT32_MAX;  // A space or register that a library leaves to its linker.

  ir::GlobalId global;
  ir::ResourceType type;
  ResourceClass resource_class = ResourceClass::Srv;
  uint32_t id = 0;  // Within its class.
  uint32_t space = 0;
  uint32_t first = 0;
  uint32_t count = 1;
  Coherence coherence = Coherence::None;
  bool has_counter = false;
  bool has_64bit_atomics = false;
  std::optional<uint32_t> buffer_size;  // If it is not that of its type.

  uint32_t last() const { return count == kUnbounded ? UINT32_MAX : first + count - 1; }
};

// What the code does with a resource global.
enum class Use : uint8_t { Any, Increments, Decrements, Atomics64 };
using Uses = ir::GlobalMap<Flags<Use, uint8_t>>;

// The used resources, by class and then by id, with DXC's choice of registers.
std::vector<Resource> bind_resources(const ir::Module& module, Uses uses, const Options& options,
                                     Diagnostics& diagnostics);

// The two words that `annotateHandle` takes.
std::array<uint32_t, 2> properties_of(const Resource& resource, const ir::Types& types, Layouts& layouts);

}  // namespace sheen::dxil
