// HLSL's types, from a module's structs and what `dx.typeAnnotations` says of their fields.
#pragma once

#include <optional>
#include <vector>

#include "dxil/bitcode/sizes.h"
#include "dxil/read/description.h"
#include "sheen/reflect.h"

namespace sheen::dxil {

class Annotations {
 public:
  explicit Annotations(const Program& program);

  // Of a struct: its size, and then each field's tags.
  const std::optional<Node>& of(bitcode::TypeId type) const { return nodes_[type]; }
  // None if the struct has no annotation.
  std::vector<reflection::Member> members(bitcode::TypeId type, Packing packing);
  // From its number in metadata.
  reflection::Scalar scalar(uint32_t number) const;
  static reflection::Normalization normalization(uint32_t number);

 private:
  reflection::Type field_type(bitcode::TypeId id, const Node& tags, Packing packing);
  bool spells_shape(bitcode::TypeId id, uint32_t scalars, uint32_t most_levels) const;
  void describe_struct(bitcode::TypeId id, Packing packing, reflection::Type& type);

  const Program& program_;
  bitcode::Sizes sizes_;
  Table<bitcode::TypeId, std::optional<Node>> nodes_;
  uint32_t member_count_ = 0;
};

}  // namespace sheen::dxil
