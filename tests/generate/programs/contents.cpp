#include "tests/generate/programs/contents.h"

#include <algorithm>

namespace sheen::generate {
namespace {

constexpr uint32_t kRowBytes = 16;

uint32_t alignment_of(const Type* type) {
  uint32_t alignment = 1;
  for (const Scalar leaf : type->leaves()) alignment = std::max(alignment, info(leaf).bytes);
  return alignment;
}

}  // namespace

void Contents::align(uint32_t alignment) { bytes_.resize((bytes_.size() + alignment - 1) / alignment * alignment); }

void Contents::begin_row() {
  if (packing_ == Packing::Rows) align(kRowBytes);
}

void Contents::append_line(Scalar scalar, uint32_t count) {
  const uint32_t size = info(scalar).bytes;
  if (bytes_.size() % kRowBytes + size_t{size} * count > kRowBytes) begin_row();
  for (uint32_t i = 0; i < count; ++i) {
    const uint64_t bits = some_bits(scalar, random_);
    for (uint32_t byte = 0; byte < size; ++byte) bytes_.push_back(static_cast<uint8_t>(bits >> 8 * byte));
  }
}

void Contents::append(const Type* type, bool is_row_major) {
  align(alignment_of(type));
  if (type->shape != Shape::Matrix && type->shape != Shape::Array) {
    parts_.push_back({type, static_cast<uint32_t>(bytes_.size())});
  }
  switch (type->shape) {
    case Shape::Scalar:
    case Shape::Vector: return append_line(type->scalar, type->count);
    case Shape::Matrix: {
      const uint32_t lines = is_row_major ? type->rows : type->count;
      for (uint32_t i = 0; i < lines; ++i) {
        if (lines > 1) begin_row();
        append_line(type->scalar, type->rows * type->count / lines);
      }
      return;
    }
    case Shape::Array:
      for (uint32_t i = 0; i < type->count; ++i) {
        begin_row();
        append(type->element, is_row_major);
      }
      return;
    case Shape::Struct:
      begin_row();
      for (const Field& field : type->fields) {
        if (!field.shares_unit) append(field.type, field.is_row_major);
      }
      if (packing_ == Packing::Natural) align(alignment_of(type));
  }
}

}  // namespace sheen::generate
