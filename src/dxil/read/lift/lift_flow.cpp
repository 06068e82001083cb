// Blocks become regions, as structure.h places them, and phis become what breaks and continues carry.
#include <algorithm>

#include "base/override.h"
#include "dxil/bitcode/dwarf.h"
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

constexpr uint32_t kDeepestRegions = 1000;
constexpr uint32_t kAllFields = UINT8_MAX;

}  // namespace

Lifter::Lifter(Context& context, ir::Builder& builder, ir::FunctionId entry, uint32_t function)
    : context_(context),
      program_(context.program),
      module_(context.module),
      types_(module_.types),
      entry_(entry),
      body_(program_.module.functions[function].body),
      structure_(program_, function),
      builder_(builder),
      locals_(body_.value_count),
      step_states_(body_.instructions.size()),
      blocks_(structure_.block_count()),
      addresses_(program_.module.variables.size()),
      leaves_(program_.module.types.size()),
      step_(structure_.steps().data()) {}

ir::Code Lifter::lift(Context& context, ir::FunctionId entry) {
  const uint32_t function = context.interface.routine(entry).function;
  const size_t size = context.program.module.functions[function].body.instructions.size();
  ir::Builder builder(context.module, 2 * static_cast<uint32_t>(size));
  Lifter lifter(context, builder, entry, function);
  lifter.declare_statics();
  lifter.run_constructors();
  lifter.receive_parameters();
  lifter.lift_body();
  return builder.finish(ir::kVoid);
}

void Lifter::lift_body() {
  find_uses();
  read_attachments();
  declare_shared_memory();
  declare_variables();
  lift_tree({BlockId{0}});
}

void Lifter::find_uses() {
  const auto for_each_step = [&](auto act) {
    for (const BlockId block : structure_.order()) {
      for (uint32_t i = structure_[block].first; i <= structure_[block].terminator; ++i) {
        step_ = &structure_.steps()[i];
        act(block);
      }
    }
  };
  for_each_step([&](BlockId block) {
    if (step_->result) locals_[step_->result.index()].block = block;
  });
  for_each_step([&](BlockId block) {
    const bool takes_field = step_->code == InstructionCode::ExtractValue && operand(1).index() < 8;
    for (size_t i = 0; i < step_->operands.size(); ++i) {
      if (operand(i).kind() != bitcode::Value::Kind::Local) continue;
      const BlockId user = step_->code == InstructionCode::Phi ? BlockId{operand(i + 1).index()} : block;
      if (structure_.is_reachable(user))
        note_use(operand(i), user, takes_field ? 1U << operand(1).index() : kAllFields);
    }
  });
}

void Lifter::note_use(bitcode::Value value, BlockId block, uint32_t fields) {
  Local& local = locals_[value.index()];
  if (!local.block || !structure_.dominates(local.block, block)) fail("a value is used where it may not exist");
  const BlockId loop = structure_[local.block].loop;
  if (loop && !structure_.is_in_loop(block, loop) && !std::exchange(local.leaves_loop, true)) {
    blocks_[local.block].leavers.push_back(value.index());
  }
  local.fields_read |= fields;
}

void Lifter::read_attachments() {
  enum : uint8_t { kBranch = 1, kFlatten };
  for (const bitcode::DebugLocation& location : body_.locations)
    step_states_[location.instruction].location = &location;
  std::vector<BlockId> ended(body_.instructions.size());
  for (const BlockId block : structure_.order()) ended[structure_[block].terminator] = block;

  const bitcode::Module& source = program_.module;
  for (const bitcode::Attachment& attachment : body_.attachments) {
    const std::string_view kind = source.metadata_kinds[attachment.kind];
    step_states_[attachment.instruction].is_precise |= kind == "dx.precise";
    step_states_[attachment.instruction].is_non_uniform |= kind == "dx.nonuniform";
    if (kind == bitcode::dwarf::kLayoutKind) step_states_[attachment.instruction].layout = attachment.node;
    const BlockId block = ended[attachment.instruction];
    const std::span<const bitcode::MetadataId> fields = source.metadata[attachment.node].children;
    if (!block || fields.empty() || !fields.back()) continue;
    const bitcode::Metadata& hint = source.metadata[fields.back()];
    if (kind == "dx.controlflow.hints") {
      if (program_.bits(hint.value) == kBranch) blocks_[block].branch_hints.add(ir::InstructionFlag::Branch);
      if (program_.bits(hint.value) == kFlatten) blocks_[block].branch_hints.add(ir::InstructionFlag::Flatten);
    } else if (kind == "llvm.loop" && !hint.children.empty() && hint.children[0] && structure_[block].loop &&
               source.metadata[hint.children[0]].text == "llvm.loop.unroll.disable") {
      blocks_[structure_[block].loop].loop_hints.add(ir::InstructionFlag::DontUnroll);
    }
  }
}

void Lifter::visit(uint32_t step) {
  step_ = &structure_.steps()[step];
  builder_.is_precise = step_states_[step].is_precise;
  if (step_states_[step].location != nullptr) builder_.location = context_.locations.of(*step_states_[step].location);
}

// Every path through it ends with a terminator.
void Lifter::lift_tree(Arrival arrival) {
  const Override deeper(depth_, depth_ + 1);
  if (depth_ > kDeepestRegions) refuse(format("branches or calls nested over {} deep", kDeepestRegions));
  while (arrival.block && builder_.is_reachable()) {
    bind_leavers(arrival, bind_phis(arrival));
    arrival = structure_[arrival.block].loop == arrival.block ? lift_loop(arrival) : lift_block(arrival);
  }
}

Lifter::Arrival Lifter::lift_loop(Arrival arrival) {
  const std::vector<BlockId>& exits = structure_[arrival.block].exits;
  BlockState& header = blocks_[arrival.block];
  open_blocks(exits);
  arrival.values.resize(bind_phis(arrival));
  header.loop_label = builder_.begin_loop(arrival.values, header.loop_hints);
  if (!exits.empty()) blocks_[exits[0]].exit_label = header.loop_label;
  bind_phis(arrival);
  lift_tree(lift_block(arrival));
  return close_regions(exits);
}

Lifter::Arrival Lifter::lift_block(const Arrival& arrival) {
  const BasicBlock& block = structure_[arrival.block];
  for (uint32_t i = block.first + block.phi_count; i < block.terminator; ++i) {
    visit(i);
    lift_step();
    if (!builder_.is_reachable()) return {};  // A call that never ends.
  }
  visit(block.terminator);
  if (block.successors.size() == 1) return follow(arrival.block, block.successors[0]);
  if (step_->code == InstructionCode::Branch) return lift_branch(arrival.block);
  if (step_->code == InstructionCode::Switch) return lift_switch(arrival.block);
  lift_return();
  return {};
}

Lifter::Arrival Lifter::lift_branch(BlockId id) {
  const BasicBlock& block = structure_[id];
  const ValueId condition = opaque(value_of(operand(2), ir::kBool));
  const BlockId then = block.successors[0];
  const BlockId otherwise = block.successors[1];
  open_blocks(block.merges);
  const ValueId label = builder_.begin_if(condition, blocks_[id].branch_hints);
  if (!block.merges.empty()) {
    blocks_[block.merges[0]].exit_label = label;
    lift_tree(follow(id, then));
    builder_.begin_else();
    lift_tree(follow(id, otherwise));
    return close_regions(block.merges);
  }
  // The arms never meet, so the larger can follow the `if`. A run of early exits then stays flat.
  const auto size = [&](BlockId arm) {
    return structure_[arm].follows_region || structure_.leads_back(id, arm) ? 0 : structure_[arm].tree_size;
  };
  const bool nests_else = size(otherwise) < size(then);
  if (nests_else) builder_.begin_else();
  lift_tree(follow(id, nests_else ? otherwise : then));
  builder_.end();
  return follow(id, nests_else ? then : otherwise);
}

Lifter::Arrival Lifter::lift_switch(BlockId id) {
  const BasicBlock& block = structure_[id];
  const bitcode::Operands fields = step_->operands;
  const TypeId type = scalar_type(as_type(fields[0]));
  if (ir::info(types_[type].scalar).is_float) fail("a switch needs an integer");
  const Scalar selector = type == ir::scalar_type(Scalar::U64) ? Scalar::U64 : Scalar::U32;
  ValueList constants;
  for (size_t i = 3; i < fields.size(); i += 2) {
    if (!program_.bits(fields[i])) fail("a case needs a constant");
    constants.push_back(resize(value_of(fields[i], type), selector));
  }
  // The first successor is the default, whose own cases need no mention.
  const auto cases_of = [&](auto leads_there) {
    ValueList cases;
    for (uint32_t i = 0; i < constants.size(); ++i) {
      if (leads_there(BlockId{fields[4 + 2 * i].index()})) cases.push_back(constants[i]);
    }
    return cases;
  };
  const BlockId otherwise = block.successors[0];
  const ValueId chosen = opaque(resize(value_of(fields[1], type), selector));
  open_blocks(block.merges);
  const ValueId label =
      builder_.begin_switch(chosen, cases_of([&](BlockId to) { return to != otherwise; }), blocks_[id].branch_hints);
  if (!block.merges.empty()) blocks_[block.merges[0]].exit_label = label;
  for (const BlockId target : std::span(block.successors).subspan(1)) {
    builder_.begin_case(cases_of([&](BlockId to) { return to == target; }));
    lift_tree(follow(id, target));
  }
  builder_.begin_case({});
  lift_tree(follow(id, otherwise));
  return close_regions(block.merges);
}

// The first target will follow the caller's own region, which is the innermost.
void Lifter::open_blocks(const std::vector<BlockId>& targets) {
  for (size_t i = targets.size(); i > 1; --i) blocks_[targets[i - 1]].exit_label = builder_.begin_block();
}

Lifter::Arrival Lifter::close_regions(const std::vector<BlockId>& targets) {
  Arrival next{targets.empty() ? BlockId{} : targets[0], builder_.end()};
  for (size_t i = 1; i < targets.size(); ++i) {
    lift_tree(next);
    next = {targets[i], builder_.end()};
  }
  return next;
}

// Gives the target, if it is to be lifted right here.
Lifter::Arrival Lifter::follow(BlockId from, BlockId to) {
  if (!builder_.is_reachable()) return {};
  const BasicBlock& target = structure_[to];
  Arrival arrival{to};
  for (uint32_t i = 0; i < target.phi_count; ++i)
    append_incoming(arrival.values, structure_.steps()[target.first + i], from);
  if (structure_.leads_back(from, to)) {
    builder_.continue_to(blocks_[to].loop_label, arrival.values);
    return {};
  }
  if (!target.follows_region) return arrival;
  for (const uint32_t local : leavers(to)) arrival.values.append(locals_[local].lifted.parts);
  builder_.break_to(blocks_[to].exit_label, arrival.values);
  return {};
}

// The first edge to a phi settles its form.
void Lifter::append_incoming(ValueList& values, const Step& phi, BlockId from) {
  step_ = &phi;
  size_t position = 1;
  while (position < phi.operands.size() && operand(position + 1).index() != from.index) position += 2;
  if (position == phi.operands.size()) fail("a phi has no value for one of its edges");
  const Lifted incoming = lookup(operand(position));
  Local& local = locals_[phi.result.index()];
  if (local.lifted.form == Form::Missing) {
    local.lifted = lifted(incoming.form, incoming.parts, incoming.variable);
    for (ValueId& part : local.lifted.parts) part = module_.undefined(builder_.type_of(part));
    local.blanks = arena_.copy(local.lifted.parts);
  }
  if (incoming.form == Form::Plain && is_undefined(incoming.parts[0])) return values.append(local.blanks);
  const auto type_of = [&](ValueId value) { return builder_.type_of(value); };
  if (incoming.form != local.lifted.form || incoming.variable != local.lifted.variable ||
      !std::ranges::equal(incoming.parts, local.blanks, {}, type_of, type_of)) {
    refuse("a choice between unlike values");
  }
  values.append(incoming.parts);
}

// A value is visible only in its region, so those that the block may use from inside a loop are carried to it.
SmallVector<uint32_t> Lifter::leavers(BlockId block) const {
  SmallVector<uint32_t> locals;
  const BlockId loop = structure_[block].left_loop;
  while (loop && block != loop) {
    block = structure_[block].dominator;
    for (const uint32_t local : blocks_[block].leavers) locals.push_back(local);
  }
  return locals;
}

// Gives how many values they took.
uint32_t Lifter::bind_phis(const Arrival& arrival) {
  const BasicBlock& block = structure_[arrival.block];
  uint32_t next = 0;
  for (uint32_t i = 0; i < block.phi_count; ++i) {
    for (ValueId& part : locals_[structure_.steps()[block.first + i].result.index()].lifted.parts) {
      part = arrival.values[next++];
    }
  }
  return next;
}

void Lifter::bind_leavers(const Arrival& arrival, uint32_t first) {
  for (const uint32_t local : leavers(arrival.block)) {
    for (ValueId& part : locals_[local].lifted.parts) part = arrival.values[first++];
  }
}

}  // namespace sheen::dxil::lifting
