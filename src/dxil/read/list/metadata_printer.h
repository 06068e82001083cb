// Numbers metadata in the order that it is mentioned, and spells it.
#pragma once

#include <string>
#include <vector>

#include "dxil/read/list/speller.h"

namespace sheen::dxil::lister {

class MetadataPrinter {
 public:
  MetadataPrinter(const Program& program, Speller& speller);

  std::string mention(bitcode::MetadataId id);
  std::string mention(const bitcode::DebugLocation& location);
  // The comment on a call of `llvm.dbg.value` or `llvm.dbg.declare`.
  std::string describe_variable(bitcode::MetadataId variable, bitcode::MetadataId expression);
  // The named nodes, and all that have been mentioned.
  std::string definitions();

 private:
  // A node, or else an instruction's location.
  struct Slot {
    bitcode::MetadataId node;
    bitcode::DebugLocation location;
  };
  using SlotId = Id<Slot>;

  void merge_equal_nodes();
  SlotId number(bitcode::MetadataId root);
  std::string spell(const Slot& slot);
  std::string spell_debug_node(bitcode::MetadataId id);
  std::string spell_field(bitcode::MetadataId id, char kind, size_t field, bool is_always_shown);

  const Program& program_;
  const Table<bitcode::MetadataId, bitcode::Metadata>& nodes_;
  Speller& speller_;
  Table<bitcode::MetadataId, bitcode::MetadataId> merged_;  // The first that is equal to each.
  Table<bitcode::MetadataId, SlotId> numbers_;
  Table<SlotId, Slot> slots_;
  HashIndex<SlotId> locations_;
};

}  // namespace sheen::dxil::lister
