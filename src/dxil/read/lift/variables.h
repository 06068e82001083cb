// Turns a debug module's variables into the IR's. What is malformed or unknown is left out, as it cannot change a
// result.
#pragma once

#include <optional>
#include <vector>

#include "dxil/read/lift/locations.h"

namespace sheen::dxil::lifting {

class Variables {
 public:
  Variables(const Program& program, ir::Module& module, Locations& locations);

  // A note of the leaves that an intrinsic's variable and expression name. It has no value or location yet.
  std::optional<ir::Note> piece(bitcode::MetadataId variable, bitcode::MetadataId expression);
  // Spreads a note of one leaf over the others that a `dx.dbg.varlayout` node lists.
  bool spread(ir::Note& note, bitcode::MetadataId variable, bitcode::MetadataId layout);

 private:
  struct Shape {
    ir::TypeId type;  // None if it is not understood.
    uint64_t bits = 0;
    std::vector<uint64_t> leaves;  // Where each begins, in bits.
    bool is_seen = false;
  };

  uint64_t number(bitcode::MetadataId node, size_t field) const;
  std::span<const bitcode::MetadataId> list(bitcode::MetadataId node, size_t field) const;
  const Shape& shape(bitcode::MetadataId type, uint32_t depth = 0);
  Shape scalar_shape(bitcode::MetadataId type) const;
  Shape array_shape(bitcode::MetadataId type, uint32_t depth);
  Shape struct_shape(bitcode::MetadataId type, uint32_t depth);
  ir::TypeId numeric_type(bitcode::MetadataId type, std::span<const ir::Field> fields);
  ir::VariableId declare(bitcode::MetadataId variable, ir::TypeId type);

  const Program& program_;
  ir::Module& module_;
  Locations& locations_;
  Table<bitcode::MetadataId, Shape> shapes_;
  Table<bitcode::MetadataId, ir::VariableId> variables_;
};

}  // namespace sheen::dxil::lifting
