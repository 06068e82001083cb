// Precision flows backwards: to operands, to the values that regions carry, to the stores that a load may see, and to
// the conditions that decide any of those.
#include <algorithm>
#include <vector>

#include "base/small_vector.h"
#include "passes/data_flow.h"
#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

class Propagator {
 public:
  Propagator(const Module& module, Code& code)
      : module_(module),
        code_(code),
        transfers_(find_transfers(code)),
        is_marked_(code.size()),
        is_read_(code.size() + module.constant_count()) {}

  void run() {
    // A loop, or a store that comes after a load, takes another round.
    while (sweep_backwards()) {
    }
    flag_and_drop_markers();
  }

 private:
  // A marked label is a region whose choices matter.
  void mark(ValueId value) {
    if (!is_local(value) || is_marked_[value.index]) return;
    is_marked_[value.index] = true;
    changed_ = true;
  }
  void mark_regions_from(ValueId outermost) {
    for (const ValueId label : open_labels_) {
      if (label.index >= outermost.index) mark(label);
    }
  }

  size_t memory_of(ValueId pointer) const {
    const ValueId root = root_of(code_, pointer);
    return is_local(root) ? root.index : code_.size() + (root.index - kConstantBit);
  }
  bool is_precise_store(const Instruction& store) const {
    const GlobalId global = module_.global_of(root_of(code_, store[0]));
    return is_read_[memory_of(store[0])] || (global && module_.globals[global].varying.is_precise);
  }

  // Gives whether anything changed.
  bool sweep_backwards() {
    changed_ = false;
    auto transfer = transfers_.rbegin();
    for (ValueId id{code_.size()}; id.index-- > 0;) {
      const Instruction& it = code_[id];
      for (; transfer != transfers_.rend() && transfer->by == id; ++transfer) {
        if (!is_marked_[transfer->to.index]) continue;
        mark(it[transfer->operand]);
        mark(it.op == Op::Loop ? id : it[0]);
      }
      if (info(it.op).effect == Effect::Control) {
        visit_control(id, it);
      } else {
        visit_operation(id, it);
      }
    }
    return changed_;
  }

  void visit_control(ValueId id, const Instruction& it) {
    if (it.op == Op::End) {
      open_labels_.push_back(it[0]);
    } else if (it.op == Op::Break || it.op == Op::Continue) {
      if (is_marked_[it[0].index]) mark_regions_from(it[0]);
    } else if (has_trait(it.op, Trait::Opens)) {
      open_labels_.pop_back();
      if (is_marked_[id.index] && (it.op == Op::If || it.op == Op::Switch)) mark(it[0]);
    }
  }

  void visit_operation(ValueId id, const Instruction& it) {
    if (it.op == Op::Precise || (it.op == Op::Store && is_precise_store(it))) mark(id);
    if (!is_marked_[id.index]) return;
    for (const ValueId operand : it.operands()) mark(operand);
    if (it.op == Op::Store) mark_regions_from(ValueId{0});
    if (it.op == Op::Load && !is_read_[memory_of(it[0])]) {
      is_read_[memory_of(it[0])] = true;
      changed_ = true;
    }
  }

  bool computes_with_floats(const Instruction& it) const {
    const auto is_float = [&](TypeId type) { return info(module_.types[type].scalar).is_float; };
    if (info(it.op).effect == Effect::Control || (it.op >= Op::Construct && it.op <= Op::Store)) return false;
    return is_float(it.type) || (it.count != 0 && it[0] && is_float(module_.definition(code_, it[0]).type));
  }

  void flag_and_drop_markers() {
    std::vector<ValueId> marked_operands(code_.size());  // By marker.
    for (const ValueId id : code_.ids()) {
      Instruction& it = code_[id];
      for (ValueId& operand : it.operands()) {
        if (is_local(operand) && marked_operands[operand.index]) operand = marked_operands[operand.index];
      }
      if (it.op == Op::Precise) {
        marked_operands[id.index] = it[0];
        it = {};
      } else if (is_marked_[id.index] && computes_with_floats(it)) {
        it.flags.add(InstructionFlag::Precise);
      }
    }
    for (Note& note : code_.notes) {
      if (is_local(note.value) && marked_operands[note.value.index]) note.value = marked_operands[note.value.index];
    }
    if (!code_.notes.empty()) settle_notes(module_, code_);
  }

  const Module& module_;
  Code& code_;
  std::vector<Transfer> transfers_;
  std::vector<bool> is_marked_;
  std::vector<bool> is_read_;  // By `memory_of`: whether a marked load reads it.
  SmallVector<ValueId> open_labels_;
  bool changed_ = false;
};

}  // namespace

void propagate_precise(Module& module) {
  const auto is_precise = [](const Global& global) { return global.varying.is_precise; };
  if (!module.forms.has(Form::PreciseMarkers) && std::ranges::none_of(module.globals, is_precise)) return;
  for (Function& function : module.functions) Propagator(module, function.code).run();
  module.forms.remove(Form::PreciseMarkers);
}

}  // namespace sheen::passes
