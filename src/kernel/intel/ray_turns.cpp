#include "kernel/intel/ray_turns.h"

#include <algorithm>
#include <vector>

namespace sheen::kernel::intel {
namespace {

using namespace ir;

class Turns {
 public:
  explicit Turns(const Code& code) : code_(code), starts_(code.size()), ends_(code.size()) {
    for (const ValueId id : code.ids()) {
      if (code[id].op == Op::RayQueryAllocate) queries_.push_back(id);
    }
  }

  void check(const Module& module, Diagnostics& diagnostics) {
    for (has_grown_ = queries_.size() > 1; std::exchange(has_grown_, false) && !victim_;) walk();
    if (!victim_) return;
    diagnostics.error(module.source_loc(code_[victim_].location),
                      "with --hardware-rays, a query cannot proceed again once another has, since they share a stack");
    diagnostics.note(module.source_loc(code_[taker_].location), "the other proceeds here");
  }

 private:
  // What may be so of a query, on some path.
  struct Turn {
    bool has_stack = false;
    ValueId taker;  // The `Proceed` that took it away.
  };
  using State = std::vector<Turn>;

  void merge(State& into, const State& from) {
    into.resize(queries_.size());
    for (size_t i = 0; i < from.size(); ++i) {
      has_grown_ |= (from[i].has_stack && !into[i].has_stack) || (from[i].taker && !into[i].taker);
      into[i] = {into[i].has_stack || from[i].has_stack, into[i].taker ? into[i].taker : from[i].taker};
    }
  }

  void walk() {
    State state(queries_.size());
    std::vector<ValueId> labels;
    const auto turn_of = [&](ValueId query) -> Turn& {
      return state[std::ranges::find(queries_, query) - queries_.begin()];
    };
    for (const ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      if (has_trait(it.op, Trait::Opens)) {
        labels.push_back(id);
        merge(starts_[id], state);
        state = starts_[id];
      }
      switch (it.op) {
        case Op::Else:
        case Op::Case: state = starts_[labels.back()]; break;
        case Op::Break: merge(ends_[it[0]], state); break;
        case Op::Continue: merge(starts_[it[0]], state); break;
        case Op::End:
          state = ends_[it[0]];
          state.resize(queries_.size());
          labels.pop_back();
          break;
        case Op::RayQueryAllocate: turn_of(id) = {}; break;
        case Op::RayQueryTrace:
        case Op::RayQueryAbort: turn_of(it[0]) = {}; break;
        case Op::RayQueryProceed:
          if (const ValueId taker = turn_of(it[0]).taker; taker && !victim_) victim_ = id, taker_ = taker;
          for (Turn& turn : state) turn = {false, turn.has_stack ? id : turn.taker};
          turn_of(it[0]) = {true};
          break;
        default: break;
      }
    }
  }

  const Code& code_;
  std::vector<ValueId> queries_;
  Table<ValueId, State> starts_;  // By label, as is the next.
  Table<ValueId, State> ends_;
  bool has_grown_ = false;
  ValueId victim_;
  ValueId taker_;
};

}  // namespace

void check_ray_turns(Module& module, Diagnostics& diagnostics) {
  for (const Function& function : module.functions) Turns(function.code).check(module, diagnostics);
}

}  // namespace sheen::kernel::intel
