// A region whose lanes agree stays as it is. Otherwise its arms run one after another under masks, and a jump only
// leaves its lanes and their values at its target. The packet then skips ahead to the nearest place where lanes wait.
#include <algorithm>

#include "ir/rewriter.h"
#include "kernel/packet/packetizer.h"

namespace sheen::kernel {

using namespace ir;

namespace {

// An arm this cheap runs even if no lane wants it, since the branch round it would cost more.
constexpr uint32_t kCheapArm = 16;

ValueId after(ValueId id) { return ValueId{id.index + 1}; }

}  // namespace

Code Packetizer::run(bool is_called) {
  mask_ = widen(module_.boolean(true));
  if (is_called) {
    mask_ = builder_.parameter(builder_.type_of(mask_));
  } else if (program_.thread_count() % lanes_ != 0) {
    mask_ = builder_.compare(Op::ULt, lane_numbers(),
                             widen(builder_.binary(Op::Sub, u32(program_.thread_count()), first_slot())));
  }
  for (const ValueId id : source_.ids()) {
    const Instruction& it = source_[id];
    builder_.location = it.location;
    builder_.is_precise = it.flags.has(InstructionFlag::Precise);
    if (info(it.op).effect == Effect::Control) {
      copy_control(id, it);
    } else if (builder_.is_reachable()) {
      if (const ValueId copy = copy_operation(id, it)) define(id, {&copy, 1});
    }
  }
  return builder_.finish(kVoid);
}

void Packetizer::copy_control(ValueId id, const Instruction& it) {
  if (has_trait(it.op, Trait::Opens)) return open_region(id, it);
  switch (it.op) {
    case Op::Else:
    case Op::Case: return open_arm(id, it);
    case Op::End: return close_region();
    case Op::Break:
    case Op::Continue: return jump(it);
    case Op::Return:
    case Op::Unreachable: return skip();
    default: return;
  }
}

// Regions.

void Packetizer::open_region(ValueId id, const Instruction& it) {
  const RegionFlow& flow = uniformity_.flow(id);
  Region& region = regions_.emplace_back(Region{id, mask_});
  if (flow.end.waits) wait_at(region.end, uniformity_.results(id), flow.loses_lanes);
  ValueId label;
  if (flow.diverges) {
    if (it.op == Op::If) open_arm(id, it);
  } else if (it.op == Op::Loop) {
    open_loop(region, it);
  } else if (it.op == Op::Block) {
    label = builder_.begin_block();
  } else if (it.op == Op::If) {
    label = builder_.begin_if(copy_of(it[0]));
  } else {
    label = builder_.begin_switch(copy_of(it[0]), all_cases(source_, id));
  }
  if (!region.end.label) region.end.label = label;
}

bool Packetizer::carries_mask(ValueId loop) const {
  const RegionFlow& flow = uniformity_.flow(loop);
  return flow.loses_lanes || flow.end.waits;
}

void Packetizer::open_loop(Region& region, const Instruction& it) {
  const ValueId first = after(region.source);
  ValueList parameters = carried(first, it.operands().subspan(1));
  if (carries_mask(region.source)) parameters.push_back(mask_);
  const ValueId label = builder_.begin_loop(parameters);
  if (carries_mask(region.source)) mask_ = parameters.back();
  define_carried(first, parameters);
  define(region.source, {&label, 1});
  if (!region.end.label) region.end.label = label;
  region.latch.label = label;
  if (uniformity_.flow(region.source).latch.waits) wait_at(region.latch, first, carries_mask(region.source));
}

void Packetizer::open_arm(ValueId id, const Instruction& it) {
  Region& region = regions_.back();
  if (!uniformity_.flow(region.source).diverges) {
    mask_ = region.entry_mask;
    return it.op == Op::Else ? builder_.begin_else() : builder_.begin_case(it.operands());
  }
  close_arm(region);
  if (builder_.is_reachable()) mask_ = both(region.entry_mask, arm_condition(region.source, it));
  waiting_.push_back(builder_.begin_block());
  region.is_in_arm = true;
  if (!is_cheap_arm(id)) skip_if_empty(mask_);
}

ValueId Packetizer::arm_condition(ValueId label, const Instruction& arm) {
  const ValueId selector = wide(source_[label][0]);
  if (arm.op != Op::Case) return arm.op == Op::If ? selector : builder_.unary(Op::Not, selector);
  ValueId matches = widen(module_.boolean(false));
  for (const ValueId constant : arm.count == 0 ? all_cases(source_, label) : ValueList(arm.operands())) {
    matches = builder_.binary(Op::Or, matches, builder_.compare(Op::Eq, selector, widen(constant)));
  }
  return arm.count == 0 ? builder_.unary(Op::Not, matches) : matches;
}

bool Packetizer::is_cheap_arm(ValueId arm) const {
  for (ValueId id = after(arm); id.index <= arm.index + kCheapArm; id = after(id)) {
    const Instruction& it = source_[id];
    if (has_trait(it.op, Trait::Terminates)) return true;
    if (info(it.op).effect != Effect::Pure || has_trait(it.op, Trait::Convergent)) return false;
    const bool is_slow = it.op == Op::TargetPure || (it.op >= Op::SDiv && it.op <= Op::URem) || it.op == Op::FDiv ||
                         it.op == Op::FRem || (it.op >= Op::Sqrt && it.op <= Op::Tanh);
    if (is_slow) return false;
  }
  return false;
}

void Packetizer::close_arm(Region& region) {
  if (!std::exchange(region.is_in_arm, false)) return;
  waiting_.pop_back();
  builder_.end();
}

void Packetizer::close_loop(Region& region) {
  if (!uniformity_.flow(region.source).latch.waits) return;
  const ValueList parameters = gather_waiting(region.latch);
  builder_.continue_to(copy_of(region.source), parameters);
}

void Packetizer::close_region() {
  Region& region = regions_.back();
  const RegionFlow& flow = uniformity_.flow(region.source);
  ValueList results;
  if (flow.diverges) {
    close_arm(region);
  } else {
    close_loop(region);
    results = builder_.end();
  }
  if (flow.end.waits) results = gather_waiting(region.end);
  mask_ = flow.loses_lanes && flow.end.jumps != 0 && builder_.is_reachable() ? results.back() : region.entry_mask;
  define_carried(uniformity_.results(region.source), results);
  regions_.pop_back();
}

// Jumps.

// The copies of what a jump brings to the parameters or results from `first` on.
ValueList Packetizer::carried(ValueId first, Values values) {
  ValueList copies;
  if (!builder_.is_reachable()) return copies;
  for (const ValueId value : values) {
    copies.push_back(uniformity_.is_uniform(first) ? copy_of(value) : wide(value));
    first = after(first);
  }
  return copies;
}

void Packetizer::define_carried(ValueId first, Values values) {
  const Op op = source_[first].op;
  for (uint32_t i = 0; i < values.size() && (op == Op::Parameter || op == Op::Result) && source_[first].op == op; ++i) {
    define(first, values.subspan(i, 1));
    first = after(first);
  }
}

void Packetizer::wait_at(Landing& landing, ValueId first, bool needs_mask) {
  for (ValueId id = first; source_[id].op == Op::Parameter || source_[id].op == Op::Result; id = after(id)) {
    const TypeId type = source_[id].type;
    landing.values.push_back(builder_.variable(uniformity_.is_uniform(id) ? type : wide_type(type)));
  }
  if (needs_mask) {
    landing.mask = builder_.variable(wide_type(kBool));
    if (builder_.is_reachable()) builder_.store(landing.mask, widen(module_.boolean(false)));
  }
  landing.label = builder_.begin_block();
  waiting_.push_back(landing.label);
}

// Gives the values, then the mask if there is one.
ValueList Packetizer::gather_waiting(const Landing& landing) {
  waiting_.pop_back();
  builder_.end();
  ValueList values;
  if (!builder_.is_reachable()) return values;
  const ValueId mask = landing.mask ? builder_.load(landing.mask) : ValueId{};
  if (mask) skip_if_empty(mask);
  for (const ValueId variable : landing.values) values.push_back(builder_.load(variable));
  if (mask) values.push_back(mask);
  return values;
}

void Packetizer::jump(const Instruction& it) {
  if (!builder_.is_reachable()) return;
  const bool is_break = it.op == Op::Break;
  const Region& region = *std::ranges::find(regions_.rbegin(), regions_.rend(), it[0], &Region::source);
  const RegionFlow& flow = uniformity_.flow(it[0]);
  const Landing& landing = is_break ? region.end : region.latch;
  const Join& join = is_break ? flow.end : flow.latch;
  ValueList values = carried(is_break ? uniformity_.results(it[0]) : after(it[0]), it.operands().subspan(1));
  if (!join.waits) {
    if (is_break ? flow.loses_lanes : carries_mask(it[0])) values.push_back(mask_);
    return is_break ? builder_.break_to(landing.label, values) : builder_.continue_to(landing.label, values);
  }
  for (uint32_t i = 0; i < values.size(); ++i) {
    const ValueId variable = landing.values[i];
    builder_.store(variable, join.blends() ? builder_.select(mask_, values[i], builder_.load(variable)) : values[i]);
  }
  if (landing.mask) builder_.store(landing.mask, builder_.binary(Op::Or, builder_.load(landing.mask), mask_));
  skip();
}

void Packetizer::skip_if_empty(ValueId mask) {
  if (!builder_.is_reachable()) return;
  builder_.begin_if(any(mask));
  builder_.begin_else();
  skip();
  builder_.end();
}

void Packetizer::skip() { waiting_.empty() ? builder_.return_value() : builder_.break_to(waiting_.back()); }

}  // namespace sheen::kernel
