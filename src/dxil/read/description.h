// What a module's metadata says about its shader, in DXIL's own numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "dxil/read/program.h"
#include "dxil/shader.h"

namespace sheen::dxil {

// A view of metadata. Asking for what it does not hold is a fatal error, but null has no children and no tags.
class Node {
 public:
  // One of the nodes of that name, or null.
  Node(const Program& program, std::string_view name, size_t index = 0);

  explicit operator bool() const { return static_cast<bool>(id_); }
  bitcode::MetadataId id() const { return id_; }
  size_t size() const { return id_ ? metadata().children.size() : 0; }
  Node operator[](size_t index) const;
  // In a list of tags and values: the value of `tag`, or null.
  Node tagged(uint32_t tag) const;
  Node tagged(FieldTag tag) const { return tagged(static_cast<uint32_t>(tag)); }
  Node tagged(EntryTag tag) const { return tagged(static_cast<uint32_t>(tag)); }

  bitcode::Value value() const;
  uint64_t wide_number() const;
  uint32_t number() const { return static_cast<uint32_t>(wide_number()); }
  uint32_t number_or_zero() const { return id_ ? number() : 0; }
  uint32_t number_up_to(uint32_t most, uint32_t least = 0) const;
  std::string_view text() const;
  std::vector<uint32_t> elements() const;  // Of a constant array.

  [[noreturn]] void fail(std::string_view expected) const;
  uint32_t offset() const { return offset_; }

 private:
  const bitcode::Metadata& metadata() const { return program_->module.metadata[id_]; }
  void move_to(bitcode::MetadataId id);

  const Program* program_;
  bitcode::MetadataId id_;
  uint32_t offset_ = 0;  // For null, its parent's.
};

// What a handle refers to: from metadata, or from the properties that `annotateHandle` takes.
struct ResourceShape {
  ResourceClass resource_class = ResourceClass::Srv;
  ir::ResourceKind kind = ir::ResourceKind::Sampler;
  bool is_ordered = false;
  bool is_coherent = false;
  bool is_reorder_coherent = false;
  bool has_counter = false;
  uint32_t size = 0;  // Of a constant buffer, or of a structured buffer's element.
  uint32_t component_type = 0;
  uint32_t components = 0;
  uint32_t parameter = 0;  // As in ir::ResourceType.
};

// Nothing if the kind is unknown.
std::optional<ResourceShape> shape_from_properties(uint32_t basic, uint32_t detail);

struct DeclaredResource {
  ResourceShape shape;
  std::string_view name;
  bitcode::TypeId type;  // The struct that stands for its HLSL type, if any.
  uint32_t id = 0;
  uint32_t space = 0;
  uint32_t first = 0;
  uint32_t count = 0;
  bitcode::Value symbol;         // In a library, its variable.
  bool has_wide_texels = false;  // Each component has 64 bits, and takes two of the format's.
  uint32_t rank = 0;             // How many extents its array has.
};

// By class, and then as declared.
std::vector<DeclaredResource> declared_resources(const Program& program);

struct DeclaredElement {
  std::string_view name;
  uint32_t component_type = 0;
  ir::SystemValue system_value = ir::SystemValue::None;
  InterpolationMode interpolation = InterpolationMode::Undefined;
  std::vector<uint32_t> indices;
  uint32_t rows = 0;
  uint32_t columns = 0;
  uint32_t stream = 0;
  uint32_t indexed = 0;  // The columns that are reached with a varying row.
  uint32_t used = 0;
  uint32_t start_row = 0;  // Element::kNoRow if it is not packed.
  uint32_t start_column = 0;
};

enum SignatureKind : uint8_t { kInputSignature, kOutputSignature, kPatchConstantSignature, kSignatureKinds };
enum EntryField : uint8_t { kEntryFunction, kEntryName, kEntrySignatures, kEntryResources, kEntryProperties };

std::vector<DeclaredElement> declared_elements(const Program& program, SignatureKind kind, size_t entry = 0);

ir::Profile declared_profile(const Program& program);
ShaderFlags declared_flags(const Program& program, size_t entry = 0);

}  // namespace sheen::dxil
