// A module under construction: its ids, and its sections, which can grow in any order.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "base/hash_index.h"
#include "base/id.h"
#include "spirv/binary/body.h"
#include "spirv/binary/words.h"

namespace sheen::spirv {

inline constexpr std::string_view kTooLong = "a constant, name or switch is too long for a SPIR-V instruction";

class ModuleBuilder {
 public:
  ModuleBuilder();

  Word new_id() { return next_id_++; }

  // Equal requests give one id.
  Word type(spv::Op op, Operands operands = {});
  Word array_type(Word element, Word length, uint32_t stride);  // No length if unbounded, and no stride if opaque.
  Word constant(spv::Op op, Operands type_and_operands);
  Word u32(Operand value);
  // `promised` is zero, or what `forward_pointer` gave.
  Word pointer_type(spv::StorageClass storage, Word pointee, Word promised);
  // Each gives a new id.
  Word forward_pointer(spv::StorageClass storage);
  Word struct_type(Operands members);
  Word distinct_type(spv::Op op, Operands operands);
  Word constant_string(std::string_view text);
  Word declare(spv::Op op, Operands type_and_operands) { return declare(op, type_and_operands, new_id()); }
  Word string(std::string_view text);
  // With an id that was taken earlier.
  Word declare(spv::Op op, Operands type_and_operands, Word id);

  // Does nothing if `id` is set.
  Word import(Word& id, std::string_view set);
  // A second that is the same as the first is dropped.
  void add_execution_mode(spv::Op op, Word function, Operands mode_and_operands);

  void name(Word id, std::string_view text);
  void name_member(Word id, uint32_t member, std::string_view text);
  void decorate(Word id, spv::Decoration decoration) { decorations.add(spv::Op::OpDecorate, {id, decoration}); }
  void decorate(Word id, spv::Decoration decoration, Operand value);
  void decorate_member(Word id, uint32_t member, spv::Decoration decoration);
  void decorate_member(Word id, uint32_t member, spv::Decoration decoration, Operand value);

  // `requirements` are the capabilities and extensions. Gives nothing if an instruction was too long to encode.
  std::vector<Word> finish(uint32_t minor_version, const Words& requirements, spv::AddressingModel addressing,
                           spv::MemoryModel model);

  Words entry_points;
  Words execution_modes;
  Words sources;
  Words processes;
  Words decorations;
  Body code;

 private:
  struct Interned {
    uint32_t position;  // In `declarations_`.
    uint32_t stride;
  };
  using InternedId = Id<Interned>;

  Word intern(spv::Op op, Operands operands, bool has_type, uint32_t stride, Word promised = 0);

  Word next_id_ = 1;
  Word u32_type_ = 0;
  std::map<Word, size_t> first_modes_;  // By function: where in `execution_modes` its own start.
  Words imports_;
  Words strings_;
  Words names_;
  Words declarations_;
  Table<InternedId, Interned> interned_;
  HashIndex<InternedId> index_;
};

}  // namespace sheen::spirv
