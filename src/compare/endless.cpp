// Running out of steps proves nothing. But a loop whose every turn must go the same way, as when its counter stands
// still, is sure to be endless once it turns at all.
#include <algorithm>

#include "compare/program.h"
#include "passes/region_ends.h"

namespace sheen::compare {
namespace {

using namespace ir;

class LoopStudy {
 public:
  LoopStudy(const Program& program, ValueId loop, ValueId end)
      : module_(*program.module),
        code_(*program.code),
        loop_(loop),
        body_{loop.index + 1, end.index},
        facts_(end.index - loop.index) {}

  bool always_goes_one_way() {
    find_varying_values();
    facts(loop_).steers = true;
    while (find_steering_regions()) continue;
    for (const ValueId id : body_) {
      const Instruction& it = code_[id];
      if (it.op == Op::Discard) return false;  // A device may end the thread there.
      if ((it.op == Op::If || it.op == Op::Switch) && facts(id).steers && varies(it[0])) return false;
    }
    return true;
  }

  bool turns_at(ValueId id) const { return code_[id].op == Op::Continue && code_[id][0] == loop_; }

 private:
  struct Facts {
    bool varies = false;  // A value, from turn to turn.
    bool steers = false;  // A region: it has a say in whether the loop goes on.
  };

  bool is_inside(ValueId id) const { return is_local(id) && id.index >= loop_.index; }
  Facts& facts(ValueId id) { return facts_[id.index - loop_.index]; }
  bool varies(ValueId id) { return is_inside(id) && facts(id).varies; }

  void find_varying_values() {
    const uint32_t carried = code_[loop_].count;
    for (const ValueId id : body_) {
      for (uint32_t i = 1; turns_at(id) && i < carried; ++i)
        facts(ValueId{loop_.index + i}).varies |= code_[id][i] != ValueId{loop_.index + i};
    }
    for (const ValueId id : IdRange<ValueId>{loop_.index + carried, body_.last}) {
      const Instruction& it = code_[id];
      facts(id).varies = module_.effect(code_, it) != Effect::Pure || has_trait(it.op, Trait::Convergent) ||
                         std::ranges::any_of(it.operands(), [&](ValueId operand) { return varies(operand); });
    }
  }

  // Those that hold a jump out of the turn, or to another such region. Returns whether it found a new one.
  bool find_steering_regions() {
    bool has_found = false;
    SmallVector<ValueId> open;
    for (const ValueId id : body_) {
      const Instruction& it = code_[id];
      if (has_trait(it.op, Trait::Opens)) open.push_back(id);
      if (it.op == Op::End) open.pop_back();
      const bool jumps = it.op == Op::Break || it.op == Op::Continue;
      if (it.op != Op::Return && !(jumps && (!is_inside(it[0]) || facts(it[0]).steers))) continue;
      for (const ValueId region : open) has_found |= !std::exchange(facts(region).steers, true);
    }
    return has_found;
  }

  const Module& module_;
  const Code& code_;
  ValueId loop_;
  IdRange<ValueId> body_;
  std::vector<Facts> facts_;
};

}  // namespace

void find_endless_loops(Program& program) {
  const passes::RegionEnds ends(*program.code);
  for (const ValueId loop : program.code->ids()) {
    if ((*program.code)[loop].op != Op::Loop) continue;
    LoopStudy study(program, loop, ends[loop]);
    if (!study.always_goes_one_way()) continue;
    program.has_endless_loop = true;
    for (const ValueId id : IdRange<ValueId>{loop.index, ends[loop].index})
      program.steps[id.index].never_ends |= study.turns_at(id);
  }
}

}  // namespace sheen::compare
