// Where Direct3D puts the parts of a declared type in a buffer.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.h"
#include "base/numbers.h"
#include "ir/module.h"

namespace sheen::dxil {

inline constexpr uint32_t kRowBytes = 16;

constexpr uint32_t bytes_of(ir::Scalar scalar) { return ir::info(scalar).bits / 8U; }

// A matrix as memory holds it: `count` vectors, which are its rows or its columns.
struct MatrixVectors {
  uint32_t count;
  uint32_t length;
};
MatrixVectors vectors_of(const ir::Types& types, ir::TypeId matrix);

enum class Packing : uint8_t {
  Rows,     // Constant and texture buffers: nothing straddles a 16-byte row that it could fit in.
  Natural,  // Structured buffers: each scalar is aligned to its size.
};

// Sizes stop growing at kHuge, which no resource may reach.
class Layout {
 public:
  static constexpr uint32_t kHuge = 1U << 30;

  Layout(const ir::Module& module, Packing packing);

  // With Packing::Rows, this leaves out the padding of the last row.
  uint32_t size(ir::TypeId type);
  uint32_t alignment(ir::TypeId type);
  // Between an array's elements, or a matrix's vectors.
  uint32_t stride(ir::TypeId type);
  std::span<const uint32_t> offsets(ir::TypeId struct_type) { return lay_out(struct_type).offsets; }
  // The first offset from `offset` at which the type may start.
  uint32_t place(ir::TypeId type, uint32_t offset, bool needs_new_row = false);

 private:
  struct Struct {
    bool is_known = false;
    bool is_block = false;
    uint32_t size = 0;
    uint32_t alignment = 1;
    std::span<const uint32_t> offsets;
  };

  Struct lay_out(ir::TypeId type);
  uint32_t lay_out_block(std::span<const ir::Field> fields, std::span<uint32_t> offsets);

  const ir::Types& types_;
  Packing packing_;
  bool has_native_16bit_;
  Arena arena_;
  Table<ir::TypeId, Struct> structs_;
};

struct Layouts {
  explicit Layouts(const ir::Module& module) : rows(module, Packing::Rows), natural(module, Packing::Natural) {}

  Layout rows;
  Layout natural;
};

}  // namespace sheen::dxil
