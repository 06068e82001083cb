// The builder's control flow.
#include <algorithm>

#include "base/limits.h"
#include "ir/builder.h"
#include "ir/fold.h"

namespace sheen::ir {
namespace {

// Older facts are ignored, so that a long run of early exits stays linear.
constexpr uint32_t kMostFacts = 24;
// How much more `[flatten]` may speculate.
constexpr uint32_t kFlattenFactor = 8;

// Whether an address is a constant place in a constant buffer that was in use before `label`, and so is surely bound.
bool is_safe_to_read(const Module& module, const Code& code, ValueId pointer, ValueId label) {
  while (is_local(pointer) && code[pointer].op == Op::Access && is_constant(code[pointer][1]))
    pointer = code[pointer][0];
  return pointer.index < label.index && code[pointer].op == Op::Contents &&
         module.types[code[pointer].type].space == Space::Uniform;
}

// Nothing, if it may not run on the lanes that do not enter the `if` at `label`.
std::optional<uint32_t> speculation_cost(const Module& module, const Code& code, ValueId id, ValueId label) {
  const Instruction& instruction = code[id];
  if (instruction.op == Op::Access && is_safe_to_read(module, code, id, label)) return 0;
  if (instruction.op == Op::Load && is_safe_to_read(module, code, instruction[0], label)) return 2;
  constexpr uint32_t kSlow = 4;
  const OpInfo& op = info(instruction.op);
  if (instruction.op == Op::Nop || instruction.op == Op::Construct) return 0;
  if (instruction.op == Op::Extract && is_constant(instruction[1])) return 0;
  if (instruction.op == Op::FDot) return kSlow;
  const bool is_division = instruction.op >= Op::SDiv && instruction.op <= Op::URem;
  if (!op.is_componentwise() || op.effect != Effect::Pure || op.traits.has(Trait::Convergent) || is_division) {
    return std::nullopt;
  }
  const bool is_slow = op.traits.has(Trait::Expands) || (instruction.op >= Op::Sqrt && instruction.op <= Op::Tanh);
  return module.types[instruction.type].count * (is_slow ? kSlow : 1);
}

}  // namespace

std::optional<bool> Builder::known_truth(ValueId condition) const {
  if (is_constant(condition)) {
    const Op op = module_.constant_definition(condition).op;
    return op == Op::Construct ? std::nullopt : std::optional(module_.bits(condition) == 1);
  }
  for (uint32_t i = facts_.size(); i > 0 && i + kMostFacts > facts_.size(); --i) {
    if (facts_[i - 1].condition == condition) return facts_[i - 1].truth;
  }
  return std::nullopt;
}

void Builder::learn(ValueId condition, bool truth) {
  if (!is_local(condition)) return;
  facts_.push_back({condition, truth});
  const Instruction& definition = code_[condition];
  if (definition.op == Op::Not) facts_.push_back({definition[0], !truth});
  if (definition.op == (truth ? Op::And : Op::Or)) {
    for (const ValueId operand : definition.operands()) facts_.push_back({operand, truth});
  }
}

ValueId Builder::begin(Op op, Op built_as, Values operands, InstructionFlags hints) {
  if (regions_.size() == limits::kRegionDepth)
    refuse("branches, loops and inlined calls are nested more than {} deep", limits::kRegionDepth);
  const ValueId label = is_reachable_ ? append(built_as, kVoid, operands, hints) : ValueId{};
  regions_.push_back({.op = op, .label = label, .arm = label, .outer_facts = facts_.size()});
  return label ? label : module_.undefined(kVoid);
}

ValueId Builder::begin_block() { return begin(Op::Block, Op::Block, {}, {}); }

ValueId Builder::begin_if(ValueId condition, InstructionFlags hints) {
  const std::optional<bool> truth = is_reachable_ ? known_truth(condition) : false;
  if (!truth) {
    const ValueId label = begin(Op::If, Op::If, {&condition, 1}, hints);
    learn(condition, true);
    return label;
  }
  const ValueId label = begin(Op::If, Op::Block, {}, {});
  regions_.back().choice = module_.boolean(*truth);
  is_reachable_ = *truth;
  return label;
}

void Builder::begin_else() {
  Region& region = regions_.back();
  assert(region.op == Op::If && !region.has_last_arm);
  region.has_last_arm = true;
  begin_arm(Op::Else, {}, region.choice == module_.boolean(false));
  if (region.label && !region.choice) learn(code_[region.label][0], false);
}

ValueId Builder::begin_switch(ValueId selector, Values all_cases, InstructionFlags hints) {
  const bool is_known = is_constant(selector);
  const ValueId label = is_known ? begin(Op::Switch, Op::Block, {}, {})  //
                                 : begin(Op::Switch, Op::Switch, {&selector, 1}, hints);
  if (is_known)
    regions_.back().choice = std::ranges::count(all_cases, selector) != 0 ? selector : module_.undefined(kVoid);
  is_reachable_ = false;
  return label;
}

void Builder::begin_case(Values constants) {
  Region& region = regions_.back();
  assert(region.op == Op::Switch);
  region.has_last_arm |= constants.empty();
  begin_arm(Op::Case, constants,
            constants.empty() ? region.choice == module_.undefined(kVoid)
                              : std::ranges::count(constants, region.choice) != 0);
}

void Builder::begin_arm(Op op, Values operands, bool is_chosen) {
  close_arm();
  Region& region = regions_.back();
  if (!region.label) return;
  is_reachable_ = !region.choice || is_chosen;
  if (region.choice) return;
  leave_arm(region);
  region.arm = append(op, kVoid, operands);
}

void Builder::close_arm() {
  const Region& region = regions_.back();
  if (region.op == Op::Loop) {
    continue_to(region.label);
  } else {
    break_to(region.label);
  }
}

void Builder::leave_arm(const Region& region) {
  numbering_.forget_from(region.arm);
  facts_.resize(region.outer_facts);
}

ValueId Builder::begin_loop(std::span<ValueId> carried, InstructionFlags hints, ValueId unroll_limit) {
  ValueList operands{unroll_limit};
  operands.append(carried);
  const ValueId label = begin(Op::Loop, Op::Loop, operands, hints);
  if (!is_reachable_) return label;
  forget_memory();
  for (ValueId& value : carried) value = append(Op::Parameter, type_of(value), {});
  return label;
}

Builder::Region& Builder::region_of(ValueId label) {
  Region* region = regions_.end() - 1;
  while (region->label != label) {
    assert(region != regions_.begin());
    --region;
  }
  return *region;
}

void Builder::terminate(Op op, ValueId label, Values values) {
  spend(values.size() / 2);
  ValueList operands;
  if (label) operands.push_back(label);
  operands.append(values);
  append(op, kVoid, operands);
  is_reachable_ = false;
}

void Builder::break_to(ValueId label, Values results) {
  if (!is_reachable_) return;
  Region& region = region_of(label);
  breaks_.push_back({ValueId{code_.size()}, region.newest_break});
  region.newest_break = breaks_.size();
  terminate(Op::Break, label, results);
}

void Builder::continue_to(ValueId label, Values parameters) {
  if (!is_reachable_) return;
  region_of(label).is_continued = true;
  terminate(Op::Continue, label, parameters);
}

void Builder::return_value(ValueId value) {
  if (is_reachable_) terminate(Op::Return, {}, {&value, value ? 1U : 0U});
}

void Builder::unreachable() {
  if (is_reachable_) terminate(Op::Unreachable, {}, {});
}

ValueList Builder::end() {
  if (!regions_.back().has_last_arm) {
    if (regions_.back().op == Op::If) begin_else();
    if (regions_.back().op == Op::Switch) begin_case({});
  }
  close_arm();
  const Region region = regions_.back();
  regions_.pop_back();
  if (!region.label) return {};

  Breaks breaks;  // The newest first.
  for (uint32_t i = region.newest_break; i != 0; i = breaks_[i - 1].older) breaks.push_back(breaks_[i - 1].instruction);
  Instruction& opening = code_[region.label];
  if (opening.op == Op::Loop && !region.is_continued && opening.count == 1) {
    opening = {.op = Op::Block, .location = opening.location};
  }
  const bool only_leaves_at_end = breaks.empty() || (breaks.size() == 1 && breaks[0].index + 1 == code_.size());
  if (opening.op == Op::Block && only_leaves_at_end) return dissolve(region, breaks);

  leave_arm(region);
  if (opening.op == Op::If) {
    if (can_flatten(region, breaks)) return flatten(region, breaks);
    // When one arm always leaves, what follows belongs to the other.
    const ValueId condition = code_[region.label][0];
    if (!breaks.empty() && breaks[0].index < region.arm.index) learn(condition, true);
    if (!breaks.empty() && breaks.back().index > region.arm.index) learn(condition, false);
  }
  append(Op::End, kVoid, {&region.label, 1});
  is_reachable_ = true;
  if (!breaks.empty()) return merge_results(region, breaks);
  unreachable();
  return {};
}

void Builder::abandon(ValueId label) {
  while (regions_.back().label != label) regions_.pop_back();
  facts_.resize(regions_.back().outer_facts);
  regions_.pop_back();
  for (Region& region : regions_) {
    while (region.newest_break != 0 && breaks_[region.newest_break - 1].instruction.index > label.index) {
      region.newest_break = breaks_[region.newest_break - 1].older;
    }
  }
  for (uint32_t& position : last_writes_) position = std::min(position, label.index);
  numbering_.forget_from(label);
  code_.instructions.resize(label.index);
  drop_notes_inside(label);
  is_reachable_ = true;
}

void Builder::drop_trailing_nops() {
  uint32_t size = code_.size();
  while (size != 0 && code_[ValueId{size - 1}].op == Op::Nop) --size;
  code_.instructions.resize(size);
  for (auto note = code_.notes.rbegin(); note != code_.notes.rend() && note->before.index > size; ++note)
    note->before.index = size;
}

void Builder::drop_notes_inside(ValueId label) {
  while (!code_.notes.empty() && code_.notes.back().before.index > label.index) code_.notes.pop_back();
}

// The block's instructions join the arm around it.
ValueList Builder::dissolve(const Region& region, const Breaks& breaks) {
  code_[region.label] = {};
  ValueList results;
  if (breaks.empty()) return results;
  results.append(code_[breaks[0]].operands().subspan(1));
  code_[breaks[0]] = {};
  drop_trailing_nops();
  is_reachable_ = true;
  return results;
}

bool Builder::can_flatten(const Region& region, const Breaks& breaks) const {
  if (breaks.size() != 2) return false;
  const InstructionFlags hints = code_[region.label].flags;
  const Instruction& then = code_[breaks[1]];
  const Instruction& otherwise = code_[breaks[0]];
  for (uint32_t i = 1; i < then.count; ++i) {
    const bool is_selectable = types()[type_of(then[i])].is_numeric() && !hints.has(InstructionFlag::Branch);
    if (then[i] != otherwise[i] && !is_selectable) return false;
  }
  const uint32_t budget = speculation_budget * (hints.has(InstructionFlag::Flatten) ? kFlattenFactor : 1);
  uint32_t cost = 0;
  for (const ValueId id : IdRange<ValueId>{region.label.index + 1, breaks[0].index}) {
    if (id == breaks[1] || id == region.arm) continue;
    const std::optional<uint32_t> added = speculation_cost(module_, code_, id, region.label);
    if (!added || (cost += *added) > budget) return false;
  }
  return true;
}

// Both arms join the arm around them.
ValueList Builder::flatten(const Region& region, const Breaks& breaks) {
  const ValueId condition = code_[region.label][0];
  const Instruction then = code_[breaks[1]];
  const Instruction otherwise = code_[breaks[0]];
  for (const ValueId bracket : {region.label, breaks[1], region.arm, breaks[0]}) code_[bracket] = {};
  drop_notes_inside(region.label);  // Neither arm's assignments are sure to happen.
  drop_trailing_nops();
  is_reachable_ = true;
  ValueList results;
  for (uint32_t i = 1; i < then.count; ++i) {
    results.push_back(then[i] == otherwise[i] ? then[i] : select(condition, then[i], otherwise[i]));
  }
  return results;
}

// A result on which all the breaks agree is not carried at all.
ValueList Builder::merge_results(const Region& region, const Breaks& breaks) {
  const uint32_t count = code_[breaks[0]].count;
  ValueList results;
  uint32_t kept = 1;
  for (uint32_t i = 1; i < count; ++i) {
    ValueId agreed = code_[breaks[0]][i];
    for (const ValueId exit : breaks) {
      const ValueId value = code_[exit][i];
      if (value == agreed || may_be_anything(*this, value)) continue;
      agreed = may_be_anything(*this, agreed) ? value : ValueId{};
      if (!agreed) break;
    }
    if (agreed && (is_constant(agreed) || agreed.index < region.label.index)) {
      results.push_back(agreed);
      continue;
    }
    results.push_back(append(Op::Result, type_of(code_[breaks[0]][i]), {}));
    for (const ValueId exit : breaks) code_[exit].operands()[kept] = code_[exit][i];
    ++kept;
  }
  for (const ValueId exit : breaks) code_[exit].count = kept;
  return results;
}

}  // namespace sheen::ir
