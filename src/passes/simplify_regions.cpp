// Inlining and unrolling leave early exits:
//
//     block { A; if (c) { B; break block }; C }    becomes    A; if (c) { B } else { C }
//
// which can become selects, keeps A's values visible afterwards, and is a form that SPIR-V has. The `if` *absorbs* the
// rest of the arm that it is in: that code is copied to the `if`'s break, and the `if` stands in for the block.
#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/region_ends.h"

namespace sheen::passes {
namespace {

using namespace ir;

// SPIR-V allows about a thousand levels of nesting, and drivers dislike far fewer.
constexpr uint32_t kDeepestAbsorption = 48;

class Simplifier {
 public:
  Simplifier(Module& module, const Code& source, uint32_t speculation_budget)
      : source_(source),
        ends_(source),
        regions_(source.size()),
        builder_(module, source.size()),
        rewriter_(builder_, source) {
    builder_.speculation_budget = speculation_budget;
    survey();
  }

  Code run(TypeId result) {
    copy_arm(ValueId{0}, {});
    return builder_.finish(result);
  }

 private:
  struct Region {
    ValueId first_break;
    uint32_t innermost_target = 0;    // One more than the position of the nearest outer region that it breaks to.
    bool has_one_tail_break = false;  // Its only break ends one of its own arms.
    bool is_absorbing = false;
  };

  void survey() {
    SmallVector<ValueId> open;
    for (const ValueId id : source_.ids()) {
      const Instruction& instruction = source_[id];
      if (has_trait(instruction.op, Trait::Opens)) open.push_back(id);
      if (instruction.op == Op::End) open.pop_back();
      if (instruction.op != Op::Break) continue;
      Region& target = regions_[instruction[0]];
      target.has_one_tail_break = !target.first_break && open.back() == instruction[0];
      if (!target.first_break) target.first_break = id;
      for (const ValueId* inner = open.end() - 1; *inner != instruction[0]; --inner) {
        regions_[*inner].innermost_target = std::max(regions_[*inner].innermost_target, instruction[0].index + 1);
      }
    }
  }

  ValueId after(ValueId label) const {
    ValueId id{ends_[label].index + 1};
    while (source_[id].op == Op::Result || source_[id].op == Op::Nop) ++id.index;
    return id;
  }

  // Whether nothing happens between the end of a region and the end of `owner`.
  bool leads_straight_to(ValueId label, ValueId owner) const {
    const Instruction& next = source_[after(label)];
    if (next.op != Op::Break) return next.op == Op::Unreachable;
    return next[0] == owner || (regions_[next[0]].is_absorbing && leads_straight_to(next[0], owner));
  }

  bool can_absorb(ValueId label, ValueId owner) const {
    if (!owner || regions_[label].innermost_target <= owner.index) return false;
    const bool is_one_way = source_[label].op == Op::If && regions_[label].has_one_tail_break;
    return (is_one_way && depth_ < kDeepestAbsorption) || leads_straight_to(label, owner);
  }

  // Copies from `id` to the arm's terminator. Breaks to `owner`, if there is one, go to the end of this arm's region.
  void copy_arm(ValueId id, ValueId owner) {
    while (!has_trait(source_[id].op, Trait::Terminates)) {
      if (has_trait(source_[id].op, Trait::Opens) && can_absorb(id, owner)) return absorb(id, owner);
      id = copy_item(id);
    }
    rewriter_.copy_notes(id);
    const Instruction& exit = source_[id];
    if (exit.op == Op::Break && regions_[exit[0]].is_absorbing) {
      rewriter_.set_following(ends_[exit[0]], Values(rewriter_.operands(exit)).subspan(1));
      copy_arm(after(exit[0]), owner && owner.index < exit[0].index ? owner : ValueId{});
    } else {
      rewriter_.copy(id);
    }
  }

  // An instruction or a whole region. Gives the position after it.
  ValueId copy_item(ValueId id) {
    const Op op = source_[id].op;
    rewriter_.copy_notes(id);
    if (!has_trait(op, Trait::Opens)) {
      rewriter_.copy(id);
      return ValueId{id.index + 1};
    }
    ValueId start{id.index + 1};
    if (op == Op::Block && regions_[id].first_break) {
      // What comes before the first way out need not be inside.
      while (last_of(start).index < regions_[id].first_break.index) start = copy_item(start);
    }
    rewriter_.copy(id);
    copy_arms(id, start, op == Op::Loop ? ValueId{} : id);
    rewriter_.copy(ends_[id]);
    return ValueId{ends_[id].index + 1};
  }

  ValueId last_of(ValueId item) const { return has_trait(source_[item].op, Trait::Opens) ? ends_[item] : item; }

  void copy_arms(ValueId label, ValueId start, ValueId owner) {
    for (ValueId id = start; id != ends_[label]; ++id.index) {
      if (source_[id].op == Op::Else || source_[id].op == Op::Case) {
        rewriter_.copy(id);
      } else if (source_[id].op != Op::Nop) {
        copy_arm(id, owner);
        while (!has_trait(source_[id].op, Trait::Terminates)) id.index = last_of(id).index + 1;
      }
    }
  }

  void absorb(ValueId label, ValueId owner) {
    rewriter_.copy_notes(label);
    const ValueId owners_copy = rewriter_[owner];
    rewriter_.set(owner, rewriter_.copy(label));
    regions_[label].is_absorbing = true;
    ++depth_;
    copy_arms(label, ValueId{label.index + 1}, source_[label].op == Op::Loop ? ValueId{} : owner);
    --depth_;
    regions_[label].is_absorbing = false;
    rewriter_.set(owner, owners_copy);
    builder_.break_to(owners_copy, builder_.end());
  }

  const Code& source_;
  const RegionEnds ends_;
  Table<ValueId, Region> regions_;
  Builder builder_;
  Rewriter rewriter_;
  uint32_t depth_ = 0;
};

}  // namespace

void simplify_regions(Module& module, Function& function, uint32_t speculation_budget) {
  function.code = Simplifier(module, function.code, speculation_budget).run(function.result);
}

}  // namespace sheen::passes
