#include "spirv/interface/layout.h"

#include <algorithm>
#include <optional>

#include "base/numbers.h"

namespace sheen::spirv {
namespace {

using ir::TypeId;
using ir::TypeKind;

constexpr uint32_t kRegister = 16;

constexpr bool is_dx_constants(Packing packing) {
  return packing == Packing::DxConstants || packing == Packing::DxConstantRows;
}

// Whether arrays, matrices and structs start on a register.
constexpr bool aligns_to_registers(Packing packing) {
  return packing == Packing::Std140 || packing == Packing::RelaxedStd140 || is_dx_constants(packing);
}

constexpr bool is_relaxed(Packing packing) {
  return packing == Packing::RelaxedStd140 || packing == Packing::RelaxedStd430 || is_dx_constants(packing);
}

uint32_t scalar_size(const ir::Type& type) { return ir::info(type.scalar).bits / 8U; }

Extent vector_extent(uint32_t scalar_size, uint32_t count, Packing packing) {
  const bool is_tight = packing == Packing::Scalar || is_dx_constants(packing);
  return {.alignment = is_tight ? scalar_size : scalar_size * (count == 3 ? 4 : count), .size = scalar_size * count};
}

Extent array_extent(Extent element, uint32_t count, Packing packing) {
  const uint32_t alignment = aligns_to_registers(packing) ? round_up(element.alignment, kRegister) : element.alignment;
  const uint32_t stride = round_up(std::max(element.size, 1U), alignment);
  const bool leaves_last_unpadded = is_dx_constants(packing) && count != 0 && element.size != 0;
  return {alignment, leaves_last_unpadded ? stride * (count - 1) + element.size : stride * count, stride};
}

Extent matrix_extent(const ir::Types& types, TypeId matrix, Packing packing) {
  const ir::Type type = types[matrix];
  const uint32_t columns = types.columns(matrix);
  if (matrix_form(types, matrix, packing) == MatrixForm::Vector) {
    return vector_extent(scalar_size(type), type.count * columns, packing);
  }
  const Extent line = vector_extent(scalar_size(type), type.is_row_major ? columns : type.count, packing);
  return array_extent(line, type.is_row_major ? type.count : columns, packing);
}

uint32_t next_offset(const ir::Types& types, TypeId field, Extent extent, uint32_t end, Packing packing) {
  const ir::Type type = types[field];
  const bool is_vector = type.kind == TypeKind::Vector ||
                         (type.kind == TypeKind::Matrix && matrix_form(types, field, packing) == MatrixForm::Vector);
  if (!is_vector || !is_relaxed(packing)) return round_up(end, extent.alignment);
  const uint32_t offset = round_up(end, scalar_size(type) <= 4 ? scalar_size(type) : extent.alignment);
  const bool straddles = offset % kRegister + extent.size > kRegister;
  return straddles ? round_up(offset, kRegister) : offset;
}

// The bytes that Vulkan reserves for a type in Direct3D's packing of constants: a row-major matrix has all of its last
// row's register. Nothing if a member lies in what another reserves.
std::optional<uint32_t> reserved_size(const ir::Types& types, TypeId id) {
  constexpr Packing kPacking = Packing::DxConstants;
  const ir::Type type = types[id];
  if (type.kind == TypeKind::Struct) {
    const std::span<const ir::Field> fields = types.struct_of(id).fields;
    Placements placements;
    uint32_t size = place_fields(types, id, kPacking, placements).size;
    for (uint32_t i = 0; i < fields.size(); ++i) {
      const std::optional<uint32_t> reserved = is_member(types, fields[i]) ? reserved_size(types, fields[i].type) : 0;
      if (!reserved) return std::nullopt;
      if (*reserved == placements[i].size) continue;
      const uint32_t used = placements[i].offset + placements[i].size;
      const uint32_t end = placements[i].offset + *reserved;
      if (std::ranges::any_of(placements, [&](Placement it) { return it.offset >= used && it.offset < end; }))
        return std::nullopt;
      size = std::max(size, end);
    }
    return size;
  }
  const Extent own = extent(types, id, kPacking);
  if (type.kind == TypeKind::Array && type.count != 0) {
    const std::optional<uint32_t> last = reserved_size(types, type.element);
    return last ? std::optional((type.count - 1) * own.stride + *last) : std::nullopt;
  }
  const bool has_whole_rows =
      type.kind == TypeKind::Matrix && type.is_row_major && matrix_form(types, id, kPacking) == MatrixForm::Matrix;
  return has_whole_rows ? type.count * own.stride : own.size;
}

}  // namespace

Packing packing_of(Layout layout, ir::ResourceKind kind) {
  const bool is_uniform = kind == ir::ResourceKind::ConstantBuffer;
  switch (layout) {
    case Layout::Default: return is_uniform ? Packing::RelaxedStd140 : Packing::RelaxedStd430;
    case Layout::Gl: return is_uniform ? Packing::Std140 : Packing::Std430;
    case Layout::Dx:
      return is_uniform || kind == ir::ResourceKind::TextureBuffer ? Packing::DxConstants : Packing::Scalar;
    default: return Packing::Scalar;
  }
}

Packing packing_of(Layout layout, ir::ResourceKind kind, const ir::Types& types, TypeId contents) {
  const Packing packing = packing_of(layout, kind);
  return packing == Packing::DxConstants && !reserved_size(types, contents) ? Packing::DxConstantRows : packing;
}

MatrixForm matrix_form(const ir::Types& types, TypeId matrix, Packing packing) {
  const ir::Type type = types[matrix];
  const uint32_t columns = types.columns(matrix);
  const MatrixForm array = type.is_row_major || !has_offsets(packing) ? MatrixForm::Rows : MatrixForm::Columns;
  const bool may_be_matrix =
      ir::info(type.scalar).is_float && !(type.is_row_major && packing == Packing::DxConstantRows);
  if (type.count > 1 && columns > 1) return may_be_matrix ? MatrixForm::Matrix : array;
  // In a constant buffer of Direct3D's, even a line of one component has a register to itself.
  const uint32_t lines = type.is_row_major ? type.count : columns;
  return is_dx_constants(packing) && lines > 1 ? array : MatrixForm::Vector;
}

Extent extent(const ir::Types& types, TypeId id, Packing packing) {
  const ir::Type type = types[id];
  switch (type.kind) {
    case TypeKind::Scalar:
    case TypeKind::Vector: return vector_extent(scalar_size(type), type.count, packing);
    case TypeKind::Matrix: return matrix_extent(types, id, packing);
    case TypeKind::Array: return array_extent(extent(types, type.element, packing), type.count, packing);
    case TypeKind::Spirv: return {types.spirv_of(id).alignment, types.spirv_of(id).size};
    case TypeKind::Struct: {
      Placements placements;
      return place_fields(types, id, packing, placements);
    }
    default: return {};
  }
}

bool is_member(const ir::Types& types, const ir::Field& field) {
  const TypeKind kind = types[types.innermost(field.type)].kind;
  return kind != TypeKind::Resource && kind != TypeKind::RayQuery;
}

Extent place_fields(const ir::Types& types, TypeId structure, Packing packing, Placements& placements) {
  const std::span<const ir::Field> fields = types.struct_of(structure).fields;
  placements.resize(fields.size());
  Extent whole;
  // Fields that name a register go first, and the others follow the last of them.
  for (const bool in_register : {true, false}) {
    uint32_t end = whole.size;
    for (uint32_t i = 0; i < fields.size(); ++i) {
      const ir::Field& field = fields[i];
      if (field.packed_offset.has_value() != in_register || !is_member(types, field)) continue;
      const Extent part = extent(types, field.type, packing);
      const uint32_t offset = field.vulkan_offset.value_or(
          field.packed_offset.value_or(next_offset(types, field.type, part, end, packing)));
      placements[i] = {offset, part.size};
      end = offset + part.size;
      whole.size = std::max(whole.size, end);
      whole.alignment = std::max(whole.alignment, part.alignment);
    }
  }
  if (aligns_to_registers(packing)) whole.alignment = round_up(whole.alignment, kRegister);
  if (!is_dx_constants(packing)) whole.size = round_up(whole.size, whole.alignment);
  return whole;
}

}  // namespace sheen::spirv
