#include "dxil/layout.h"

#include <algorithm>

namespace sheen::dxil {
namespace {

using ir::TypeKind;

uint32_t capped(uint64_t size) { return static_cast<uint32_t>(std::min<uint64_t>(size, Layout::kHuge)); }

}  // namespace

MatrixVectors vectors_of(const ir::Types& types, ir::TypeId matrix) {
  const uint32_t rows = types[matrix].count;
  const uint32_t columns = types.columns(matrix);
  return types[matrix].is_row_major ? MatrixVectors{rows, columns} : MatrixVectors{columns, rows};
}

Layout::Layout(const ir::Module& module, Packing packing)
    : types_(module.types),
      packing_(packing),
      has_native_16bit_(module.has_native_16bit),
      structs_(module.types.size()) {
  if (packing != Packing::Rows) return;
  for (const ir::Global& global : module.globals) {
    if (global.space != ir::Space::Resource || !global.binding.is_block) continue;
    structs_[types_.resource_of(types_.innermost(global.type)).element].is_block = true;
  }
}

uint32_t Layout::size(ir::TypeId id) {
  const ir::Type type = types_[id];
  switch (type.kind) {
    case TypeKind::Scalar:
    case TypeKind::Vector: return type.count * bytes_of(type.scalar);
    case TypeKind::Matrix: {
      const MatrixVectors vectors = vectors_of(types_, id);
      // In rows, DXC leaves room as if 16-bit components had 32.
      const uint32_t component = std::max(bytes_of(type.scalar), packing_ == Packing::Rows ? 4U : 0U);
      return (vectors.count - 1) * stride(id) + vectors.length * component;
    }
    case TypeKind::Array:
      return type.count == 0 ? 0 : capped(uint64_t{type.count - 1} * stride(id) + size(type.element));
    case TypeKind::Struct: return lay_out(id).size;
    default: return 0;
  }
}

uint32_t Layout::alignment(ir::TypeId id) {
  id = types_.innermost(id);
  switch (types_[id].kind) {
    case TypeKind::Scalar:
    case TypeKind::Vector:
    case TypeKind::Matrix: return bytes_of(types_[id].scalar);
    case TypeKind::Struct: return lay_out(id).alignment;
    default: return 1;
  }
}

uint32_t Layout::stride(ir::TypeId id) {
  const ir::Type type = types_[id];
  const uint32_t part =
      type.kind == TypeKind::Matrix ? vectors_of(types_, id).length * bytes_of(type.scalar) : size(type.element);
  return packing_ == Packing::Rows ? round_up(part, kRowBytes) : part;
}

uint32_t Layout::place(ir::TypeId id, uint32_t offset, bool needs_new_row) {
  if (packing_ == Packing::Rows) {
    const ir::Type type = types_[id];
    uint32_t bytes = size(id);
    if (type.kind == TypeKind::Matrix) {
      const MatrixVectors vectors = vectors_of(types_, id);
      needs_new_row |= vectors.count > 1;
      bytes = vectors.length * bytes_of(type.scalar);
    }
    needs_new_row |= type.kind == TypeKind::Array || type.kind == TypeKind::Struct;
    if (needs_new_row || round_up(offset % kRowBytes, alignment(id)) + bytes > kRowBytes) {
      return round_up(offset, kRowBytes);
    }
  }
  return round_up(offset, alignment(id));
}

Layout::Struct Layout::lay_out(ir::TypeId type) {
  if (type.index >= structs_.size()) structs_.resize(types_.size());
  Struct layout = structs_[type];
  if (layout.is_known) return layout;

  const std::span<const ir::Field> fields = types_.struct_of(type).fields;
  const std::span<uint32_t> offsets = arena_.make_array<uint32_t>(fields.size());
  if (layout.is_block) {
    layout.size = lay_out_block(fields, offsets);
  } else {
    for (size_t i = 0; i < fields.size(); ++i) {
      const ir::Field& field = fields[i];
      const uint32_t bytes = size(field.type);
      offsets[i] = field.is_base && bytes == 0 ? layout.size : place(field.type, layout.size);
      if (field.packed_offset && packing_ == Packing::Rows) offsets[i] = *field.packed_offset;
      layout.size = std::max(layout.size, capped(uint64_t{offsets[i]} + bytes));
      layout.alignment = std::max(layout.alignment, alignment(field.type));
    }
    if (packing_ == Packing::Natural) layout.size = round_up(layout.size, layout.alignment);
  }
  layout.offsets = offsets;
  layout.is_known = true;
  return structs_[type] = layout;
}

// Variables without a `packoffset` follow all those with one, and minimum precision never shares a row with full.
uint32_t Layout::lay_out_block(std::span<const ir::Field> fields, std::span<uint32_t> offsets) {
  uint32_t end = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].packed_offset) continue;
    offsets[i] = *fields[i].packed_offset;
    end = std::max(end, capped(uint64_t{offsets[i]} + size(fields[i].type)));
  }
  bool row_is_minimum = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].packed_offset) continue;
    const ir::TypeId type = fields[i].type;
    offsets[i] = end;
    if (size(type) == 0) continue;
    // DXC does not look at an array's precision, and takes a matrix of bools to have the minimum.
    const ir::Type shape = types_[type];
    const bool is_bool_matrix =
        shape.kind == TypeKind::Matrix && shape.scalar == ir::Scalar::Bool && !has_native_16bit_;
    const bool is_minimum =
        shape.kind == TypeKind::Array ? row_is_minimum : is_bool_matrix || ir::info(shape.scalar).is_minimum;
    offsets[i] = place(type, end, is_minimum != row_is_minimum);
    row_is_minimum = is_minimum;
    end = capped(uint64_t{offsets[i]} + size(type));
  }
  return end;
}

}  // namespace sheen::dxil
