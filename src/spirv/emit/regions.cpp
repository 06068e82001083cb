#include "spirv/emit/regions.h"

namespace sheen::spirv {

using ir::Op;
using ir::ValueId;

// A region whose `end` is yet to come.
struct Regions::Open {
  ValueId label;
  ValueId arm;
  uint32_t continues = 0;
  // Of the breaks that are not its own:
  ValueId child;              // The region, directly inside, that the last one came from.
  bool has_one_child = true;  // Whether all came from there.
  bool are_shallow = true;    // Whether each ends an arm of that region.
};

Regions::Regions(const ir::Code& code) : code_(code), links_(code.size()) {
  std::vector<Open> stack;
  for (const ValueId id : code.ids()) {
    const ir::Instruction& it = code[id];
    if (ir::has_trait(it.op, ir::Trait::Opens)) {
      links_[id.index].region = static_cast<uint32_t>(regions_.size());
      regions_.push_back({.label = id});
      depths_.push_back(static_cast<uint32_t>(stack.size()));
      stack.push_back({.label = id, .arm = id});
    } else if (it.op == Op::Else || it.op == Op::Case || it.op == Op::End) {
      links_[std::exchange(stack.back().arm, id).index].next_arm = id;
      if (it.op != Op::End) continue;
      (*this)[it[0]].end = id;
      choose_shape(stack.back(), stack.size() > 1 ? &stack[stack.size() - 2] : nullptr);
      stack.pop_back();
    } else if (it.op == Op::Break || it.op == Op::Continue) {
      count_exit(stack, it);
    }
  }
}

ValueId Regions::skip_nops(ValueId at) const {
  while (code_[at].op == Op::Nop) ++at.index;
  return at;
}

ValueId Regions::after(const Region& region) const {
  ValueId at{region.end.index + 1};
  while (code_[at].op == Op::Nop || code_[at].op == Op::Result) ++at.index;
  return at;
}

void Regions::count_exit(std::vector<Open>& stack, const ir::Instruction& exit) {
  const uint32_t depth = depths_[links_[exit[0].index].region];
  Open& open = stack[depth];
  if (exit.op == Op::Continue) {
    ++open.continues;
    return;
  }
  Region& region = (*this)[exit[0]];
  ++region.breaks;
  if (depth + 1 == stack.size()) {
    ++region.own_breaks;
    return;
  }
  const ValueId child = stack[depth + 1].label;
  open.has_one_child &= !open.child || open.child == child;
  open.are_shallow &= depth + 2 == stack.size();
  open.child = child;
}

void Regions::choose_shape(const Open& open, const Open* parent) {
  Region& region = (*this)[open.label];
  const Op op = code_[open.label].op;
  if (op == Op::Switch || op == Op::Loop) return;
  if (region.breaks == region.own_breaks) {
    region.shape = op == Op::Block ? Shape::Inline : Shape::Native;
  } else if (op == Op::Block && parent != nullptr && parent->continues == 0 &&
             is_continue_construct(after(region), parent->label)) {
    region.shape = Shape::Continuing;
    (*this)[parent->label].continuing = open.label;
  } else if (Region& child = (*this)[open.child]; op == Op::Block && can_lend(open, child)) {
    child.lender = open.label;
    child.shape = Shape::Inline;
  } else {
    region.shape = Shape::Wrapped;
  }
}

bool Regions::can_lend(const Open& block, const Region& child) const {
  const Op op = code_[child.label].op;
  if (!block.has_one_child || op == Op::Block || child.shape != Shape::Native) return false;
  // What follows the child moves to where it is left, so it must be wanted once or be nothing but a jump.
  const bool is_last = ir::has_trait(code_[after(child)].op, ir::Trait::Terminates);
  return op == Op::If ? block.are_shallow && (is_last || child.breaks <= 1) : is_last;
}

bool Regions::is_continue_construct(ValueId first, ValueId loop) const {
  ValueId at = first;
  while (ir::info(code_[at].op).effect != ir::Effect::Control && code_[at].op != Op::Discard) ++at.index;
  return code_[at].op == Op::Continue && code_[at][0] == loop;
}

}  // namespace sheen::spirv
