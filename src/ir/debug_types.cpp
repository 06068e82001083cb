#include "ir/debug_types.h"

#include <algorithm>

#include "base/format.h"

namespace sheen::ir {
namespace {

uint64_t align_bits(uint64_t bits, uint32_t alignment) { return (bits + alignment - 1) / alignment * alignment; }

}  // namespace

std::string source_name(const Types& types, TypeId type) {
  const Type shape = types[type];
  const std::string_view scalar = info(shape.scalar).source_name;
  switch (shape.kind) {
    case TypeKind::Scalar: return std::string(scalar);
    case TypeKind::Vector: return format("{}{}", scalar, shape.count);
    case TypeKind::Matrix: return format("{}{}x{}", scalar, shape.count, types.columns(type));
    case TypeKind::Struct: return std::string(types.struct_of(type).name);
    case TypeKind::RayQuery: return "RayQuery";
    case TypeKind::Resource: {
      constexpr std::string_view kPrefixes[] = {"", "RW", "RasterizerOrdered"};
      const ResourceType resource = types.resource_of(type);
      const bool is_queue = resource.kind == ResourceKind::AppendBuffer || resource.kind == ResourceKind::ConsumeBuffer;
      return format("{}{}", is_queue ? "" : kPrefixes[static_cast<size_t>(resource.access)],
                    info(resource.kind).source_name);
    }
    default: return "object";
  }
}

BitExtent BitLayout::extent(TypeId type) {
  constexpr uint32_t kWord = 32;
  if (type.index >= extents_.size()) extents_.resize(types_.size());
  if (extents_[type.index].alignment != 0) return extents_[type.index];
  const Type shape = types_[type];
  BitExtent found{kWord, kWord};
  if (shape.kind == TypeKind::Scalar) {
    const uint32_t bits = info(shape.scalar).is_minimum ? kWord / 2 : info(shape.scalar).bits;
    found = {bits, bits};
  } else if (shape.kind == TypeKind::Struct) {
    found.alignment = 8;
    for (const Field& field : types_.struct_of(type).fields)
      found.alignment = std::max(found.alignment, extent(field.type).alignment);
    found.size = align_bits(offset(type, shape.count), found.alignment);
  } else if (shape.is_aggregate() || shape.kind == TypeKind::Vector) {
    found = {offset(type, shape.count), extent(shape.element).alignment};
  }
  return extents_[type.index] = found;
}

// One past the last part gives the end of that.
uint64_t BitLayout::offset(TypeId whole, uint32_t part) {
  if (types_[whole].kind != TypeKind::Struct) return part * extent(types_[whole].element).size;
  uint64_t bits = 0;
  for (const Field& field : types_.struct_of(whole).fields) {
    const BitExtent next = extent(field.type);
    bits = align_bits(bits, next.alignment);
    if (part-- == 0) break;
    bits += next.size;
  }
  return bits;
}

BitRange BitLayout::leaf(TypeId whole, uint32_t leaf) {
  if (whole.index >= leaves_.size()) leaves_.resize(types_.size());
  if (leaves_[whole.index].empty()) list_leaves(whole, 0, leaves_[whole.index]);
  return leaves_[whole.index][leaf];
}

void BitLayout::list_leaves(TypeId type, uint64_t start, std::vector<BitRange>& leaves) {
  const Type shape = types_[type];
  if (!shape.is_aggregate() && shape.kind != TypeKind::Vector) return leaves.push_back({start, extent(type).size});
  if (extent(type).size == 0) return;
  for (uint32_t i = 0; i < shape.count; ++i) list_leaves(types_.part(type, i), start + offset(type, i), leaves);
}

bool ShownLeaves::hide(VariableId variable, uint32_t leaf, uint32_t block) {
  uint32_t& now = state(variable, leaf);
  return now != kNeverShown && std::exchange(now, kHiddenInFirstBlock + block) != kHiddenInFirstBlock + block;
}

uint32_t& ShownLeaves::state(VariableId variable, uint32_t leaf) {
  if (variable.index >= states_.size()) states_.resize(variable.index + 1);
  std::vector<uint32_t>& leaves = states_[variable.index];
  if (leaf >= leaves.size()) leaves.resize(leaf + 1);
  return leaves[leaf];
}

}  // namespace sheen::ir
