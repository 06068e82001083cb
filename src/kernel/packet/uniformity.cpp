// Starts from the hope that nothing varies, and passes over the code until no more hopes are lost.
#include "kernel/packet/uniformity.h"

#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "kernel/ops.h"

namespace sheen::kernel {

using namespace ir;

namespace {

constexpr uint32_t kBits = 32;

uint32_t zeros_of(uint32_t value) { return static_cast<uint32_t>(std::countr_zero(value)); }

Shape with_run(Shape shape, uint32_t run) {
  if (run >= shape.run) return shape;
  return {run, run == 1 ? 0 : shape.stride, std::min(shape.zeros, zeros_of(run * shape.stride))};
}

Shape meet(Shape a, Shape b) {
  const uint32_t run = a.stride == b.stride ? std::min(a.run, b.run) : 1;
  a = with_run(a, run);
  a.zeros = std::min(a.zeros, with_run(b, run).zeros);
  return a;
}

Shape sum(Shape a, Shape b, bool subtracts) {
  a = with_run(a, b.run);
  b = with_run(b, a.run);
  return {a.run, subtracts ? a.stride - b.stride : a.stride + b.stride, std::min(a.zeros, b.zeros)};
}

Shape scaled(Shape a, uint32_t factor) {
  return {a.run, a.stride * factor, std::min(a.zeros + zeros_of(factor), kBits)};
}

// The runs of a count that lie between one multiple of `divisor` and the next.
uint32_t run_within(Shape count, uint32_t divisor) {
  return 1U << std::min({zeros_of(count.run), count.zeros, zeros_of(divisor)});
}

Shape quotient(Shape count, uint32_t divisor) { return {run_within(count, divisor)}; }

Shape remainder(Shape count, uint32_t divisor) {
  count = with_run(count, run_within(count, divisor));
  count.zeros = std::min(count.zeros, zeros_of(divisor));
  return count;
}

}  // namespace

Uniformity::Uniformity(const Module& module, const Code& code, uint32_t lanes)
    : module_(module),
      code_(code),
      lanes_(lanes),
      shapes_(code.size(), Shape{.run = 0}),
      flows_(code.size()),
      results_(code.size()) {
  survey();
  do {
    has_changed_ = false;
    propagate();
  } while (has_changed_);
}

Shape Uniformity::shape(ValueId value) const {
  if (is_local(value)) return shapes_[value].run == 0 ? Shape{lanes_} : shapes_[value];
  return {lanes_, 0, value ? zeros_of(static_cast<uint32_t>(module_.bits(value).value_or(1))) : 0};
}

void Uniformity::survey() {
  SmallVector<ValueId> loops;
  for (const ValueId id : code_.ids()) {
    const Instruction& it = code_[id];
    if (it.op == Op::Loop) loops.push_back(id);
    if (it.op == Op::End) {
      results_[it[0]] = ValueId{id.index + 1};
      if (code_[it[0]].op == Op::Loop) loops.pop_back();
    } else if (it.op == Op::Break || it.op == Op::Continue) {
      Join& join = it.op == Op::Break ? flows_[it[0]].end : flows_[it[0]].latch;
      ++join.jumps;
      join.is_in_loop |= !loops.empty() && loops.back().index >= it[0].index + (it.op == Op::Continue ? 1 : 0);
    }
  }
}

void Uniformity::propagate() {
  SmallVector<ValueId> open;
  for (const ValueId id : code_.ids()) {
    const Instruction& it = code_[id];
    if (has_trait(it.op, Trait::Opens)) open.push_back(id);
    switch (it.op) {
      case Op::If:
      case Op::Switch:
        if (!is_uniform(it[0])) raise(flows_[id].diverges);
        break;
      case Op::Loop: arrive(ValueId{id.index + 1}, it.operands().subspan(1), false); break;
      case Op::End: open.pop_back(); break;
      case Op::Break:
      case Op::Continue: visit_jump(it, open); break;
      default:
        if (info(it.op).effect != Effect::Control) shapes_[id] = lanes_ == 1 ? Shape{} : compute(it);
    }
  }
}

// All of a packet can take a jump together, unless other lanes are waiting somewhere on its way.
void Uniformity::visit_jump(const Instruction& jump, Values open_regions) {
  RegionFlow& target = flows_[jump[0]];
  const bool is_break = jump.op == Op::Break;
  const Values passed(std::find(open_regions.rbegin(), open_regions.rend(), jump[0]).base(), open_regions.end());
  const bool passes_lanes = std::ranges::any_of(passed, [&](ValueId label) {
    const RegionFlow& flow = flows_[label];
    return flow.diverges || flow.end.waits || flow.latch.waits;
  });
  Join& join = is_break ? target.end : target.latch;
  if (passes_lanes || target.diverges || (is_break && target.latch.waits)) raise(join.waits);
  if (passes_lanes) {
    for (const ValueId label : passed) raise(flows_[label].loses_lanes);
  }
  arrive(is_break ? results_[jump[0]] : ValueId{jump[0].index + 1}, jump.operands().subspan(1), join.blends());
}

void Uniformity::arrive(ValueId first, Values values, bool blends) {
  for (const ValueId value : values) {
    Shape& known = shapes_[ValueId{first.index++}];
    const Shape met = blends ? Shape{} : known.run == 0 ? shape(value) : meet(known, shape(value));
    has_changed_ |= std::exchange(known, met) != met;
  }
}

void Uniformity::raise(bool& flag) { has_changed_ |= !std::exchange(flag, true); }

// Equal operands give equal results.
Shape Uniformity::from_operands(const Instruction& it) const {
  uint32_t run = lanes_;
  for (const ValueId operand : it.operands()) run = std::min(run, shape(operand).stride == 0 ? shape(operand).run : 1);
  return {run};
}

Shape Uniformity::compute(const Instruction& it) const {
  const std::optional<KernelOp> own = kernel_op(module_, it);
  if (own == KernelOp::Slot || it.op == Op::WaveLaneIndex) return {lanes_, 1, zeros_of(lanes_)};
  if (own == KernelOp::Atomic) return {};
  if (own == KernelOp::FirstActive) return {lanes_};
  if (own == KernelOp::Read || own == KernelOp::ReadConstant) {
    // An inactive lane may read nothing, so runs are lost.
    return from_operands(it).run == lanes_ ? Shape{lanes_} : Shape{};
  }
  switch (it.op) {
    case Op::WaveAny:
    case Op::WaveAll:
    case Op::WaveAllEqual:
    case Op::WaveBallot:
    case Op::WaveCountBits:
    case Op::WaveReadFirst:
    case Op::WaveReduce: return {lanes_};
    case Op::WaveReadLane: return is_uniform(it[0]) || is_uniform(it[1]) ? Shape{lanes_} : Shape{};
    case Op::Load: return {};  // Of a thread's own memory.
    default: break;
  }
  if (has_trait(it.op, Trait::Convergent)) return {};
  return it.type == kU32 && info(it.op).is_componentwise() ? compute_integer(it) : from_operands(it);
}

Shape Uniformity::compute_integer(const Instruction& it) const {
  const Shape a = shape(it[0]);
  if (it.op == Op::Add || it.op == Op::Sub) return sum(a, shape(it[1]), it.op == Op::Sub);
  if (it.op == Op::Select && is_uniform(it[0])) return meet(shape(it[1]), shape(it[2]));
  const std::optional<uint64_t> bits = it.count > 1 ? module_.bits(it[1]) : std::nullopt;
  if (!bits) return from_operands(it);
  const auto constant = static_cast<uint32_t>(*bits);
  const uint32_t power = 1U << (constant % kBits);
  switch (it.op) {
    case Op::Mul: return scaled(a, constant);
    case Op::Shl: return scaled(a, power);
    case Op::SMad:
    case Op::UMad: return sum(scaled(a, constant), shape(it[2]), false);
    default: break;
  }
  // Aligning an offset moves all of a run alike, if its stride is aligned.
  if (it.op == Op::And && std::has_single_bit(0 - constant) && a.run > 1 && (a.stride & ~constant) == 0) return a;
  if (a.stride == 1 && constant != 0) {
    if (it.op == Op::UDiv) return quotient(a, constant);
    if (it.op == Op::UShr || it.op == Op::SShr) return quotient(a, power);
    if (it.op == Op::URem) return remainder(a, constant);
    if (it.op == Op::And && std::has_single_bit(constant + 1)) return remainder(a, constant + 1);
  }
  return from_operands(it);
}

}  // namespace sheen::kernel
