// Where the parts of a declared type lie in a buffer.
#pragma once

#include <cstdint>

#include "base/small_vector.h"
#include "ir/module.h"
#include "spirv/write.h"

namespace sheen::spirv {

// How a type is spelled in memory.
enum class Packing : uint8_t {
  Hidden,   // Only the shader sees it, so it has the value type.
  Varying,  // Keeps its signedness, but has no offsets.
  Std140,
  Std430,
  RelaxedStd140,  // A vector is aligned as its scalar is, unless it would straddle 16 bytes.
  RelaxedStd430,
  DxConstants,
  DxConstantRows,  // The same offsets, but a row-major matrix is an array of its rows.
  Scalar,
};
inline constexpr uint32_t kPackingCount = static_cast<uint32_t>(Packing::Scalar) + 1;
constexpr bool has_offsets(Packing packing) { return packing > Packing::Varying; }

// For the contents of a resource. Push constants are packed as a structured buffer is.
Packing packing_of(Layout layout, ir::ResourceKind kind);
// Likewise, but one in which Vulkan accepts the offsets of `contents`.
Packing packing_of(Layout layout, ir::ResourceKind kind, const ir::Types& types, ir::TypeId contents);

enum class MatrixForm : uint8_t {
  Matrix,  // SPIR-V's columns are HLSL's rows, however memory holds them.
  Vector,  // One row or one column.
  Rows,    // An array of them.
  Columns
};
MatrixForm matrix_form(const ir::Types& types, ir::TypeId matrix, Packing packing);

struct Extent {
  uint32_t alignment = 1;
  uint32_t size = 0;
  uint32_t stride = 0;  // Of an array's elements, or of a matrix's rows or columns.
};
Extent extent(const ir::Types& types, ir::TypeId type, Packing packing);

// Resources take no room, and are not members of a SPIR-V struct.
bool is_member(const ir::Types& types, const ir::Field& field);

struct Placement {
  uint32_t offset = 0;
  uint32_t size = 0;
};
using Placements = SmallVector<Placement, 32>;
// Fills in a placement for each field.
Extent place_fields(const ir::Types& types, ir::TypeId structure, Packing packing, Placements& placements);

}  // namespace sheen::spirv
