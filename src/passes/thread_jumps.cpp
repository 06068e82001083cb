// Sends a break straight to where it is bound to end up. A function that returns whether it succeeded, or a `&&`, gives
//
//     block { if (c) break block(false); A; break block(true) } -> ok;  if (ok) { B }
//
// in which every value that A hands to B has to be merged with the failing path's. That path can skip both regions.
#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/region_ends.h"

namespace sheen::passes {
namespace {

using namespace ir;

class Threader {
 public:
  Threader(Module& module, const Code& source, bool is_structured)
      : module_(module), source_(source), is_structured_(is_structured), ends_(source), facts_(source.size()) {}

  // Returns whether there is anything to do.
  bool survey() {
    SmallVector<ValueId> open;
    for (const ValueId id : source_.ids()) {
      const Instruction& instruction = source_[id];
      for (const ValueId operand : instruction.operands()) {
        if (is_local(operand)) facts_[operand].last_use = id.index;
      }
      if (has_trait(instruction.op, Trait::Opens)) open.push_back(id);
      if (instruction.op == Op::End) open.pop_back();
      if (instruction.op != Op::Break) continue;
      for (const ValueId* inner = open.end(); inner != open.begin() && inner[-1].index >= instruction[0].index;
           --inner) {
        facts_[instruction[0]].rejoins_loop |= source_[inner[-1]].op == Op::Loop;
      }
    }
    bool has_shortcut = false;
    for (const Instruction& instruction : source_.instructions) {
      if (instruction.op == Op::End) has_shortcut |= find_shortcut(instruction[0]);
    }
    return has_shortcut;
  }

  Code run(TypeId result) {
    Builder builder(module_, source_.size());
    Rewriter rewriter(builder, source_);
    for (const ValueId id : source_.ids()) {
      const Instruction& instruction = source_[id];
      rewriter.copy_notes(id);
      rewriter.adopt(instruction);
      if (instruction.op == Op::Break) {
        if (builder.is_reachable()) jump(builder, rewriter, instruction, id);
      } else if (instruction.op == Op::End && facts_[instruction[0]].wrapper) {
        builder.break_to(facts_[instruction[0]].wrapper, builder.end());
        rewriter.set_following(id, builder.end());
      } else {
        if (has_trait(instruction.op, Trait::Opens)) wrap_test_of(builder, id);
        rewriter.copy(id);
      }
    }
    return builder.finish(result);
  }

 private:
  struct Facts {
    uint32_t last_use = 0;
    // The rest are of a region.
    bool rejoins_loop = false;  // Lanes that left a loop at different times must wait for each other at its end.
    bool is_inverted = false;
    ValueId condition;  // If any, a break takes the shortcut only when it makes this result false (true, if inverted).
    ValueId shortcut;   // The break that a break to this region leads to.
    ValueId test;       // The `if` that the shortcut ends, when it does not leave it for a region further out.
    ValueId wrapper;    // Of such an `if`: a new block around it and the region before it.
  };

  bool find_shortcut(ValueId label) {
    Facts& region = facts_[label];
    if (region.rejoins_loop) return false;
    ValueId next{ends_[label].index + 1};
    uint32_t last_use = 0;
    for (; source_[next].op == Op::Result; ++next.index) last_use = std::max(last_use, facts_[next].last_use);
    if (source_[next].op == Op::Break && !is_structured_) return static_cast<bool>(region.shortcut = next);
    if (is_structured_ && source_[label].op != Op::Block) return false;

    const bool is_negated = source_[next].op == Op::Not && facts_[next].last_use == next.index + 1;
    const ValueId test{next.index + (is_negated ? 1 : 0)};
    if (source_[test].op != Op::If || (is_negated && source_[test][0] != next)) return false;
    const ValueId condition = source_[next][0];
    if (condition.index <= ends_[label].index || condition.index >= next.index) return false;

    const bool else_is_empty = source_[ValueId{ends_[test].index - 2}].op == Op::Else;
    for (const bool takes_then : {true, false}) {
      const ValueId exit{takes_then ? test.index + 1 : ends_[test].index - 1};
      if (source_[exit].op != Op::Break || !(takes_then || else_is_empty)) continue;
      const bool ends_test = source_[exit][0] == test;
      if (ends_test && last_use > ends_[test].index) continue;
      region.is_inverted = takes_then != is_negated;
      region.condition = condition;
      region.shortcut = exit;
      region.test = ends_test ? test : ValueId{};
      if (!ends_test) break;
    }
    return static_cast<bool>(region.shortcut);
  }

  // In `a && b && c` each test is the next one's region, and the wrapper of the last is the outermost.
  void wrap_test_of(Builder& builder, ValueId label) {
    SmallVector<ValueId> tests;
    for (ValueId test = facts_[label].test; test && !facts_[test].wrapper; test = facts_[test].test)
      tests.push_back(test);
    for (; !tests.empty(); tests.pop_back()) facts_[tests.back()].wrapper = builder.begin_block();
  }

  void jump(Builder& builder, Rewriter& rewriter, Instruction exit, ValueId from) {
    ValueList operands = rewriter.operands(exit);
    while (const ValueId shortcut = facts_[exit[0]].shortcut) {
      const Facts& region = facts_[exit[0]];
      const ValueId end = ends_[exit[0]];
      if (region.condition && builder.known_truth(operands[region.condition.index - end.index]) != region.is_inverted)
        break;
      rewriter.set_following(end, Values(operands).subspan(1));
      exit = source_[shortcut];
      operands = rewriter.operands(exit);
    }
    builder.break_to(from.index < exit[0].index ? facts_[exit[0]].wrapper : operands[0], Values(operands).subspan(1));
  }

  Module& module_;
  const Code& source_;
  const bool is_structured_;
  const RegionEnds ends_;
  Table<ValueId, Facts> facts_;
};

}  // namespace

bool thread_jumps(Module& module, Function& function, bool is_structured) {
  Threader threader(module, function.code, is_structured);
  if (!threader.survey()) return false;
  function.code = threader.run(function.result);
  return true;
}

}  // namespace sheen::passes
