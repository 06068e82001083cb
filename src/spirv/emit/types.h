// Declares the IR's types and constants, each on first use.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "ir/module.h"
#include "spirv/binary/assembler.h"
#include "spirv/interface/layout.h"

namespace sheen::spirv {

// Which of SPIR-V's two integer types holds a value. The IR's integers have no sign, and are unsigned by default.
enum class Sign : uint8_t { Unsigned, Signed };

class TypeWriter {
 public:
  TypeWriter(const Context& context, Assembler& out);

  Word of(ir::TypeId type, Packing packing = Packing::Hidden) {
    const std::vector<Word>& known = known_[static_cast<size_t>(packing)];
    return type.index < known.size() && known[type.index] != 0 ? known[type.index] : declare(type, packing);
  }
  Word of(ir::TypeId value_type, Sign sign);
  Word pointer(spv::StorageClass storage, Word pointee) {
    return out_.type(spv::Op::OpTypePointer, {storage, pointee});
  }

  // Of what a buffer pointer points to.
  Packing device_packing() const { return packing_of(context_.options.layout, ir::ResourceKind::StructuredBuffer); }

  // The struct that a buffer's variable points to.
  Word block(ir::TypeId resource, Packing packing, spv::StorageClass storage, std::string_view name);
  Word counter_block(spv::StorageClass storage);
  Word image(const ir::Global& global);
  // What a sparse read gives: a status, then the texels.
  Word sparse_result(Word texels);
  // Where a field is among the members of a struct that has been declared.
  uint32_t member_index(ir::TypeId structure, uint32_t field) const;

  Word constant(ir::ValueId value, Sign sign = Sign::Unsigned);
  Word specialization_constant(const ir::Global& global);

 private:
  struct Known {
    uint32_t key;
    Word id;
  };

  Word declare(ir::TypeId id, Packing packing);
  Word make(ir::TypeId id, Packing packing);
  Word scalar(ir::Scalar scalar, Packing packing);
  Word vector(Word scalar, uint32_t count);
  Word matrix(ir::TypeId id, Packing packing);
  Word array(Word element, uint32_t count, ir::TypeId id, Packing packing);
  Word structure(ir::TypeId id, Packing packing, std::string_view name);
  void decorate_member(Word structure, uint32_t member, ir::TypeId type, Packing packing);
  void check_overlaps(ir::TypeId structure, const Placements& placements) const;
  void decorate_block(Word block, uint32_t members, spv::StorageClass storage, bool is_uniform, bool is_writable);
  bool holds_16_bits(ir::TypeId id) const;
  Word make_constant(ir::ValueId value, Sign sign);
  OperandList scalar_constant(ir::ValueId value, Word type, Sign sign) const;

  // inline_spirv.cpp
  Word inline_type(ir::TypeId id);
  Word buffer_pointer(ir::TypeId id);
  Word handle(ir::TypeId id);

  const Context& context_;
  ir::Module& module_;
  ir::Types& types_;
  Assembler& out_;
  std::array<std::vector<Word>, kPackingCount> known_;  // By TypeId.
  std::array<std::vector<Word>, 2> constants_;          // By Sign, then by the constant's row.
  std::vector<Known> blocks_;
  std::vector<Known> sparse_results_;
  std::vector<Known> open_types_;  // Of inline SPIR-V: their operands are being declared.
  std::vector<ir::TypeId> structs_with_resources_;
  Word counter_block_ = 0;
};

}  // namespace sheen::spirv
