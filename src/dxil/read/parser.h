// The state of reading one module's records. Its methods are in parse_module.cpp and parse_function.cpp.
#pragma once

#include <vector>

#include "base/small_vector.h"
#include "dxil/read/bitstream.h"
#include "dxil/read/program.h"

namespace sheen::dxil::bitcode {

class Parser {
 public:
  explicit Parser(Program& program) : program_(program), module_(program.module), stream_(program.input) {}

  void run();

 private:
  using OperandList = SmallVector<Operand, 32>;

  struct AttributeGroup {
    uint64_t id;
    std::vector<FunctionAttribute> attributes;
  };
  struct PendingInitializer {
    size_t variable;
    uint64_t number;
  };

  // parse_module.cpp
  Operand literal(uint64_t number) const;
  uint32_t alignment_at(size_t field) const;
  TypeId type_numbered(uint64_t number) const;
  TypeId type_at(size_t field) const { return type_numbered(stream_.field(field)); }
  Value value_numbered(uint64_t number) const;
  uint32_t attributes_at(size_t field) const;
  std::string_view text(size_t first, size_t end = SIZE_MAX);
  void read_module_record();
  void read_module_block();
  void read_attribute_groups();
  void read_attribute_lists();
  void read_types();
  TypeId read_type(std::string_view name);
  void read_constants();
  Constant read_constant(TypeId type);
  void check_constant(const Constant& constant) const;
  uint32_t constant_depth(Value value, uint32_t level);
  void read_metadata();
  Metadata read_metadata_node();
  MetadataId metadata_numbered(uint64_t number) const;
  void check_metadata() const;
  void read_symbols();

  // parse_function.cpp
  void read_function();
  void read_function_block();
  void read_location();
  void read_instruction();
  OperandList read_operands(InstructionCode code);
  Operand read_argument(const OperandList& call, uint64_t number) const;
  Value local_numbered(uint64_t number) const;
  TypeId result_type(InstructionCode code, Operands operands);
  TypeId element_pointer(Operands operands);
  void read_local_metadata();
  void read_local_names();
  void read_attachments();
  void check_body() const;

  Program& program_;
  Module& module_;
  BitstreamReader stream_;
  std::vector<TypeId> types_;  // By their numbers in the file.
  Table<TypeId, uint32_t> type_depths_;
  std::vector<Value> values_;  // Likewise.
  std::vector<uint8_t> constant_depths_;
  std::vector<AttributeGroup> groups_;
  std::vector<PendingInitializer> initializers_;
  std::vector<uint32_t> definitions_;  // The functions that have bodies, in order.
  size_t next_definition_ = 0;

  // Of the current function.
  Body body_;
  Program::Offsets offsets_;
  SmallVector<TypeId> operand_types_;  // Of the current instruction, where its record says.
};

// The sign is in the low bit.
constexpr uint64_t unrotate_sign(uint64_t field) {
  if (field == 1) return uint64_t{1} << 63;
  return (field & 1) != 0 ? 0 - (field >> 1) : field >> 1;
}

}  // namespace sheen::dxil::bitcode
