// A module that was read from bitcode. Every record has the operands of its code, every id in one names something
// (but for those in debug information), and types and constants nest no deeper than kDeepestNesting.
// Whether an instruction's operands have the right types is for its user to check.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dxil/bitcode/module.h"
#include "dxil/read/input.h"

namespace sheen::dxil {

inline constexpr uint32_t kDeepestNesting = 200;

struct Program {
  // Where records start in the input, for messages.
  using Offsets = std::vector<uint32_t>;

  Input input;
  bitcode::Module module;
  std::vector<bitcode::TypeId> variable_pointers;
  std::vector<bitcode::TypeId> function_pointers;
  Offsets metadata_offsets;
  std::vector<Offsets> instruction_offsets;  // By function.

  const bitcode::Type& operator[](bitcode::TypeId type) const { return module.types[type]; }
  bitcode::TypeId type_of(bitcode::Value value, const bitcode::Body& body = {}) const;
  // The elements or fields of a vector, array or struct: zero for any other type.
  uint32_t part_count(bitcode::TypeId type) const;
  bitcode::TypeId part(bitcode::TypeId type, uint32_t index) const;
  // None unless it is a pointer.
  bitcode::TypeId pointee(bitcode::TypeId type) const;
  // Of an integer or a float; zero for any other type.
  uint32_t width(bitcode::TypeId type) const;

  // Those of a constant integer or float, zero-extended.
  std::optional<uint64_t> bits(bitcode::Value value) const;
  // Those of one part of a constant aggregate.
  std::optional<uint64_t> bits(bitcode::Value aggregate, uint32_t index) const;
  // What a field of debug information names, if anything.
  bitcode::MetadataId debug_field(bitcode::MetadataId node, size_t field) const;
  std::string_view debug_text(bitcode::MetadataId node, size_t field) const;
};

Program read_program(const Input& bitcode);

// A type among a record's operands.
constexpr bitcode::TypeId as_type(bitcode::Operand operand) { return {operand.index()}; }

}  // namespace sheen::dxil
