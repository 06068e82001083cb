// The signatures of an entry point: which row and columns carry each varying.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/entry_globals.h"

namespace sheen::dxil {

inline constexpr uint32_t kSignatureRows = 32;
inline constexpr uint32_t kStreams = 4;

// The letters of semantics.def.
enum class Meaning : char {
  NotAllowed = '-',
  Arbitrary = 'A',
  System = 'S',
  Generated = 'G',
  ClipCull = 'C',
  TessFactor = 'F',
  Target = 'T',
  Unpacked = 'U',
  Operation = 'O',
  UnpackedOperation = 'B',
};

// The types that a system value may have in a signature.
enum class Demand : uint8_t { Anything, Float, Floats, Float3, Float4, Uint, Uint32, Boolean };

struct SemanticInfo {
  ir::SystemValue value;
  uint8_t metadata_number;
  uint8_t part_number;
  uint8_t least_model;
  Demand demand;
  std::string_view meanings;
};
const SemanticInfo& info(ir::SystemValue value);

enum class InterpolationMode : uint8_t {
  Undefined,
  Constant,
  Linear,
  Centroid,
  NoPerspective,
  NoPerspectiveCentroid,
  Sample,
  NoPerspectiveSample,
};

// A scalar type's number in metadata.
uint32_t component_type(ir::Scalar scalar);

struct Element {
  static constexpr uint32_t kNoRow = UINT32_MAX;

  std::string_view name;
  SourceLoc loc;
  ir::SystemValue system_value = ir::SystemValue::None;  // None where its meaning is arbitrary.
  Meaning meaning = Meaning::Arbitrary;
  ir::Scalar scalar = ir::Scalar::F32;
  InterpolationMode interpolation = InterpolationMode::Undefined;
  uint32_t first_index = 0;
  std::span<const uint32_t> indices;  // Semantic indices by row, unless they are consecutive.
  uint32_t stream = 0;
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t start_row = kNoRow;
  uint32_t start_column = 0;
  // Masks of its own columns: those that the code reads or writes, and those that it does with a varying row.
  uint32_t used = 0;
  uint32_t indexed = 0;

  uint32_t index(uint32_t row) const { return indices.empty() ? first_index + row : indices[row]; }
  bool is_packed() const { return start_row != kNoRow; }
  uint32_t all_columns() const { return (1U << columns) - 1; }
};

struct Signature {
  std::vector<Element> elements;

  const Element* find(ir::SystemValue value) const;
  bool has(ir::SystemValue value) const { return find(value) != nullptr; }
  // One past the last component in use, counting four to a row.
  uint32_t components(uint32_t stream = 0) const;
  uint32_t rows(uint32_t stream = 0) const { return (components(stream) + 3) / 4; }
};

struct Signatures {
  // Where a varying global went. Each row of an array of targets is an element of its own.
  struct Slot {
    Meaning meaning = Meaning::NotAllowed;
    bool is_patch_constant = false;
    uint32_t element = 0;
  };

  Signature input;
  Signature output;
  Signature patch_constant;  // Or a mesh shader's outputs for each primitive.
  ir::GlobalMap<Slot> slots;
  ir::GlobalId mesh_payload;  // What a mesh shader receives, if anything.

  bool writes_depth() const;
  bool runs_per_sample() const;
};

// Checks the varyings against their stage, and packs them as DXC does. `globals` are the entry point's own.
Signatures make_signatures(const ir::Module& module, uint32_t entry, std::span<const ir::GlobalId> globals,
                           uint32_t validator_minor, bool pack_optimized, Diagnostics& diagnostics);

}  // namespace sheen::dxil
