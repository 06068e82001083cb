// Regions become blocks and phis. A kernel's need no merge instructions.
#include <algorithm>

#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::opencl {

using ir::Op;
using enum spv::Op;

// Ends in an open block, to which each `return` has come.
void FunctionWriter::write_body() {
  for (const ValueId id : source.ids()) {
    if (source[id].op == Op::Variable) values_[id] = own_variable(module.types[source[id].type].element);
  }
  regions_.push_back({.end = {out.new_id()}});
  for (const ValueId id : source.ids()) {
    const Instruction& it = source[id];
    if (info(it.op).effect == ir::Effect::Control) {
      write_control(id, it);
    } else if (it.op != Op::Nop) {
      const std::optional<Word> spoken = out.dialect.write(*this, it);
      values_[id] = spoken ? *spoken : write_operation(id, it);
    }
  }
  begin_block(regions_[0].end.label);
}

void FunctionWriter::write_control(ValueId id, const Instruction& it) {
  if (has_trait(it.op, ir::Trait::Opens)) return open_region(id, it);
  switch (it.op) {
    case Op::Else: return begin_block(regions_.back().next);
    case Op::Case: return open_case(it);
    case Op::End: return close_region(id);
    case Op::Break:
    case Op::Continue: return jump(it);
    case Op::Return:
    case Op::Unreachable: return out.code.add(OpBranch, {regions_[0].end.label});  // Nothing traps.
    default: return;
  }
}

void FunctionWriter::begin_block(Word label) { out.code.add(OpLabel, {block_ = label}); }

// The parameters after a `loop`, or the results after an `end`.
uint32_t FunctionWriter::count_following(ValueId id) const {
  const Op op = source[id].op == Op::Loop ? Op::Parameter : Op::Result;
  uint32_t count = 0;
  while (source[ValueId{id.index + 1 + count}].op == op) ++count;
  return count;
}

// Regions.

void FunctionWriter::open_region(ValueId id, const Instruction& it) {
  Region& region = regions_.emplace_back(Region{.label = id, .end = {out.new_id()}});
  if (it.op == Op::Block) return;
  region.next = out.new_id();
  if (it.op == Op::Loop) return open_loop(region, it);
  if (it.op == Op::Switch) {
    region.operands = {(*this)[it[0]], region.next};
    region.position = out.code.end();
    return;
  }
  const Word then = out.new_id();
  out.code.add(OpBranchConditional, {(*this)[it[0]], then, region.next});
  begin_block(then);
}

void FunctionWriter::open_loop(Region& region, const Instruction& it) {
  std::vector<Word> firsts;
  for (const ValueId first : it.operands().subspan(1)) firsts.push_back((*this)[first]);
  const Word before = block_;
  region.latch.label = out.new_id();
  out.code.add(OpBranch, {region.next});
  begin_block(region.next);
  for (uint32_t i = 0; i < firsts.size(); ++i) {
    const ValueId parameter{region.label.index + 1 + i};
    const Word next = region.operands.emplace_back(out.new_id());
    values_[parameter] = apply(OpPhi, type(parameter), {firsts[i], before, next, region.latch.label});
  }
}

void FunctionWriter::open_case(const Instruction& it) {
  Region& region = regions_.back();
  begin_block(it.count == 0 ? region.next : out.new_id());
  for (const ValueId constant : it.operands()) {
    const uint64_t bits = module.bits(constant).value_or(0);
    region.operands.push_back(static_cast<Word>(bits));
    if (type(constant) == kAddress) region.operands.push_back(static_cast<Word>(bits >> 32));
    region.operands.push_back(block_);
  }
}

void FunctionWriter::close_region(ValueId id) {
  const Region& region = regions_.back();
  if (source[region.label].op == Op::Loop) {
    merge(region.latch, ValueId{region.label.index + 1}, region.operands);
    out.code.add(OpBranch, {region.next});
  } else if (source[region.label].op == Op::Switch) {
    spirv::OperandList operands;
    for (const Word operand : region.operands) operands.push_back(operand);
    const spirv::Body::Detour detour(out.code, region.position);
    out.code.add(OpSwitch, operands);
  }
  std::vector<Word> results(count_following(id));
  for (uint32_t i = 0; i < results.size(); ++i) values_[ValueId{id.index + 1 + i}] = results[i] = out.new_id();
  merge(region.end, ValueId{id.index + 1}, results);
  regions_.pop_back();
}

// Begins the block, and defines the ids with the types of the values from `first` on.
void FunctionWriter::merge(const Join& join, ValueId first, std::span<const Word> ids) {
  begin_block(join.label);
  for (uint32_t i = 0; i < ids.size(); ++i) {
    spirv::OperandList operands{out.type_of(type(ValueId{first.index + i}))};
    for (size_t k = 0; k < join.blocks.size(); ++k) {
      operands.push_back(join.values[k * ids.size() + i]);
      operands.push_back(join.blocks[k]);
    }
    out.code.add_value(join.blocks.empty() ? OpUndef : OpPhi, ids[i], operands);
  }
}

// Jumps.

void FunctionWriter::arrive(Join& join, std::span<const Word> values) {
  join.blocks.push_back(block_);
  join.values.insert(join.values.end(), values.begin(), values.end());
}

void FunctionWriter::jump(const Instruction& it) {
  const auto target = std::ranges::find(regions_.rbegin(), regions_.rend(), it[0], &Region::label);
  const auto left = it.op == Op::Break ? target + 1 : target;
  for (auto region = regions_.rbegin(); region != left && uses_sub_groups(out.program); ++region) {
    if (source[region->label].op == Op::Loop) pretend_to_continue(*region);
  }
  SmallVector<Word> values;
  for (const ValueId value : it.operands().subspan(1)) values.push_back((*this)[value]);
  Join& join = it.op == Op::Break ? target->end : target->latch;
  arrive(join, values);
  out.code.add(OpBranch, {join.label});
}

// Code that leads only out of a loop is no part of it to the next compiler, which would have the lanes of all turns
// wait and run it together. A way back that is never taken, though no compiler can tell, keeps it inside.
void FunctionWriter::pretend_to_continue(Region& loop) {
  bool has_wave_operation = false;
  for (ValueId id = loop.label; source[id].op != Op::End || source[id][0] != loop.label; ++id.index) {
    has_wave_operation |= info(source[id].op).traits.has_any({ir::Trait::Wave, ir::Trait::Derivative});
  }
  if (!has_wave_operation) return;
  const Word count = in_sub_group(OpGroupNonUniformBallotBitCount, ir::kU32,
                                  {spv::GroupOperation::Reduce, ballot(out.constant_of(module.boolean(true)))});
  const Word is_nobody = apply(OpIEqual, ir::kBool, {count, out.u32(0)});
  SmallVector<Word> parameters;
  for (uint32_t i = 0; i < loop.operands.size(); ++i) parameters.push_back(values_[ValueId{loop.label.index + 1 + i}]);
  arrive(loop.latch, parameters);
  const Word onward = out.new_id();
  out.code.add(OpBranchConditional, {is_nobody, loop.latch.label, onward});
  begin_block(onward);
}

// The writer's own branches and loops.

Word FunctionWriter::open_arm(Word condition) {
  const Word arm = out.new_id();
  const Word after = out.new_id();
  out.code.add(OpBranchConditional, {condition, arm, after});
  begin_block(arm);
  return after;
}

Word FunctionWriter::close_arm(TypeId result, Word value, Word before, Word after) {
  const Word last = block_;
  out.code.add(OpBranch, {after});
  begin_block(after);
  return result == ir::kVoid ? 0 : apply(OpPhi, result, {value, last, out.zero(result), before});
}

FunctionWriter::Turn FunctionWriter::open_turn(TypeId type, Word first) {
  Turn turn{.start = out.new_id(), .latch = out.new_id(), .next_index = out.new_id(), .next_state = out.new_id()};
  const Word before = block_;
  out.code.add(OpBranch, {turn.start});
  begin_block(turn.start);
  turn.index = apply(OpPhi, ir::kU32, {out.u32(0), before, turn.next_index, turn.latch});
  if (type != ir::kVoid) turn.state = apply(OpPhi, type, {first, before, turn.next_state, turn.latch});
  return turn;
}

Word FunctionWriter::close_turn(const Turn& turn, uint32_t count, TypeId type, Word state) {
  const Word last = block_;
  out.code.add(OpBranch, {turn.latch});
  begin_block(turn.latch);
  if (type != ir::kVoid) out.code.add_value(OpPhi, turn.next_state, {out.type_of(type), state, last});
  out.code.add_value(OpIAdd, turn.next_index, {out.type_of(ir::kU32), turn.index, out.u32(1)});
  const Word after = out.new_id();
  out.code.add(OpBranchConditional,
               {apply(OpULessThan, ir::kBool, {turn.next_index, out.u32(count)}), turn.start, after});
  begin_block(after);
  return type == ir::kVoid ? 0 : turn.next_state;
}

}  // namespace sheen::kernel::opencl
