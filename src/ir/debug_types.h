// What the back ends' debug information shares: how a variable's type is named and laid out, and which leaves show.
#pragma once

#include <string>
#include <vector>

#include "ir/debug.h"

namespace sheen::ir {

// As HLSL would spell a scalar, vector, matrix, struct or object. An object's arguments are left out.
std::string source_name(const Types& types, TypeId type);

// Variables have no memory, so their layout is made up: C's, in bits, with matrices by rows.
struct BitExtent {
  uint64_t size;
  uint32_t alignment;
};
struct BitRange {
  uint64_t offset;
  uint64_t size;
};

class BitLayout {
 public:
  explicit BitLayout(const Types& types) : types_(types) {}

  BitExtent extent(TypeId type);
  uint64_t offset(TypeId whole, uint32_t part);
  BitRange leaf(TypeId whole, uint32_t leaf);

 private:
  void list_leaves(TypeId type, uint64_t start, std::vector<BitRange>& leaves);

  const Types& types_;
  std::vector<BitExtent> extents_;             // By type; unknown while the alignment is zero.
  std::vector<std::vector<BitRange>> leaves_;  // By type, once one is asked for.
};

// A constant with more leaves is a table, which is not worth an instruction for each.
inline constexpr uint32_t kMostConstantLeaves = 256;

// Spares a back end saying that a leaf is unknown where a debugger has no value for it anyway.
class ShownLeaves {
 public:
  void show(VariableId variable, uint32_t leaf) { state(variable, leaf) = kShown; }
  // Returns whether that needs saying. `block` tells basic blocks apart.
  bool hide(VariableId variable, uint32_t leaf, uint32_t block);

 private:
  enum : uint8_t { kNeverShown, kShown, kHiddenInFirstBlock };

  uint32_t& state(VariableId variable, uint32_t leaf);

  std::vector<std::vector<uint32_t>> states_;
};

}  // namespace sheen::ir
