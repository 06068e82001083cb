// Helper lanes take no part in wave operations, so whatever depends on one is unspecified in them, and so is its
// derivative. A value depends on its operands, and on the branches that decide whether it is computed or carried.
#include <algorithm>
#include <vector>

#include "base/small_vector.h"
#include "passes/data_flow.h"
#include "passes/passes.h"
#include "passes/report.h"

namespace sheen::passes {
namespace {

using namespace ir;

// Helper lanes do take part in quad operations.
bool is_source(const Instruction& it) {
  return has_trait(it.op, Trait::Wave) && (it.op < Op::QuadReadLane || it.op > Op::QuadAll);
}

class Analysis {
 public:
  explicit Analysis(const Code& code) : code_(code), transfers_(find_transfers(code)), is_sensitive_(code.size()) {
    // What goes round a loop takes another round.
    do {
      changed_ = false;
      sweep_forwards();
    } while (changed_);
  }

  bool is_sensitive(ValueId value) const { return is_local(value) && is_sensitive_[value.index]; }

 private:
  struct Region {
    ValueId label;
    bool is_divergent;        // Whether reaching this point of it is sensitive.
    bool has_divergent_exit;  // Whether reaching its end is.
  };

  void taint(ValueId value) {
    changed_ |= !is_sensitive_[value.index];
    is_sensitive_[value.index] = true;
  }

  void sweep_forwards() {
    regions_ = {Region{}};
    auto transfer = transfers_.begin();
    for (const ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      const bool is_divergent = regions_.back().is_divergent;
      for (; transfer != transfers_.end() && transfer->by == id; ++transfer) {
        if (is_divergent || is_sensitive(it[transfer->operand])) taint(transfer->to);
      }
      if (info(it.op).effect == Effect::Control) {
        visit_control(id, it);
      } else if (is_divergent || is_source(it) ||
                 std::ranges::any_of(it.operands(), [&](ValueId operand) { return is_sensitive(operand); })) {
        taint(id);
      }
    }
  }

  // A sensitive label is a loop whose number of rounds is.
  void visit_control(ValueId id, const Instruction& it) {
    const Region current = regions_.back();
    if (has_trait(it.op, Trait::Opens)) {
      const bool decides = is_sensitive(it.op == Op::If || it.op == Op::Switch ? it[0] : id);
      regions_.push_back({id, current.is_divergent || decides, false});
    } else if (it.op == Op::End) {
      regions_.pop_back();
      regions_.back().is_divergent |= current.has_divergent_exit;
    } else if (has_trait(it.op, Trait::Terminates) && it.op != Op::Unreachable && current.is_divergent) {
      const ValueId target = it.op == Op::Return ? ValueId{} : it[0];
      for (Region* region = &regions_.back(); region->label; --region) {
        if (code_[region->label].op == Op::Loop && (it.op != Op::Continue || region->label != target)) {
          taint(region->label);
        }
        if (region->label == target) break;
        region->has_divergent_exit = true;
      }
    }
  }

  const Code& code_;
  std::vector<Transfer> transfers_;
  std::vector<bool> is_sensitive_;
  SmallVector<Region> regions_;
  bool changed_ = false;
};

}  // namespace

void check_wave_sensitivity(const Module& module, Diagnostics& diagnostics) {
  for (const EntryPoint& entry : module.entry_points) {
    const Code& code = module.functions[entry.function].code;
    const bool has_helper_lanes = entry.stage == Stage::Pixel && !entry.settings.wave_ops_include_helper_lanes;
    if (!has_helper_lanes || std::ranges::none_of(code.instructions, is_source)) continue;
    const Analysis analysis(code);
    // Packing scalars into a vector computes nothing, wherever it is done.
    const auto is_sensitive_input = [&](ValueId operand) {
      const bool is_packed = is_local(operand) && code[operand].op == Op::Construct;
      return std::ranges::any_of(is_packed ? Values(code[operand].operands()) : Values(&operand, 1),
                                 [&](ValueId part) { return analysis.is_sensitive(part); });
    };
    for (const Instruction& it : code.instructions) {
      if (!has_trait(it.op, Trait::Derivative)) continue;
      const bool samples = it.op == Op::Sample || it.op == Op::LevelOfDetail;
      if (!is_sensitive_input(it[samples ? SampleOperand::Coordinate : 0])) continue;
      diagnostics.warning(Warning::Late, module.source_loc(it.location),
                          "this derivative depends on a wave operation, whose result is unspecified in helper lanes");
      note_calls(module, it.location, diagnostics);
    }
  }
}

}  // namespace sheen::passes
