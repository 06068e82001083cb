// For `promote_variables`: turns each note of a source variable's home into notes of the values that are stored there.
#pragma once

#include <vector>

#include "ir/rewriter.h"
#include "passes/variable_parts.h"

namespace sheen::passes {

class PromotedNotes {
 public:
  // `values` and `addresses` are those of the slots and the parts, as the pass goes on.
  PromotedNotes(ir::Builder& builder, ir::Rewriter& rewriter, const ir::Code& source, const VariableParts& parts,
                const std::vector<ir::ValueId>& values, const Table<PartId, ir::ValueId>& addresses);

  void copy_before(ir::ValueId instruction);
  // No value if it is no longer known.
  void assign(uint32_t slot, ir::ValueId value);

 private:
  void move_in(const ir::Note& home);
  void describe_part(const ir::Note& home, PartId id, uint32_t first_leaf);
  void describe_slot(const ir::Note& home, uint32_t slot, ir::ValueId value);

  ir::Builder& builder_;
  ir::Rewriter& rewriter_;
  const ir::Code& source_;
  const VariableParts& parts_;
  const std::vector<ir::ValueId>& values_;
  const Table<PartId, ir::ValueId>& addresses_;
  std::vector<uint32_t> first_leaves_;  // By slot, within its variable.
  // By a variable's root part: what lives in it, as notes of the whole variable. An `inout` parameter is a second one.
  Table<PartId, std::vector<ir::Note>> homes_;
};

}  // namespace sheen::passes
