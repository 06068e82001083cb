// Copies a loop's body again and again, until folding leaves no way to continue. If that does not happen soon enough,
// the builder takes the copies back.
#include <algorithm>
#include <vector>

#include "base/limits.h"
#include "base/override.h"
#include "ir/rewriter.h"
#include "passes/handles.h"
#include "passes/passes.h"
#include "passes/region_ends.h"

namespace sheen::passes {
namespace {

using namespace ir;

constexpr uint32_t kMostUndecidedIterations = 32;

struct Loop {
  ValueId next_iteration;       // While it is being unrolled: the block that a `continue` leaves.
  uint32_t size = 0;            // Roughly, in scalar instructions.
  bool is_required = false;     // A target needs a constant that it varies.
  bool may_be_counted = false;  // Some branch in it depends on nothing but constants and counters.
  bool indexes_array = false;   // By a counter, so that unrolling may free the array from memory.
};

// The `if` that ends a loop: one of its arms does nothing but break.
struct Test {
  ValueId branch;
  bool leaves_if = false;
  bool is_first = false;  // Rather than after the body.
};

// The operand that has to become a constant, if any does.
ValueId needed_constant(const Module& module, const Instruction& instruction) {
  const Type type = module.types[instruction.type];
  switch (instruction.op) {
    case Op::Sample:
    case Op::SampleExplicit: return instruction[SampleOperand::Offset];
    case Op::TexelLoad: return instruction[3];
    case Op::Extract:
      return is_local(instruction[1]) && holds_handle(module.types, instruction.type) ? instruction[1] : ValueId{};
    case Op::Access:
      return is_local(instruction[1]) && type.space == Space::Local && holds_handle(module.types, type.element)
                 ? instruction[1]
                 : ValueId{};
    default: return {};
  }
}

uint32_t size_of(const Module& module, const Instruction& instruction) {
  if (info(instruction.op).effect == Effect::Control) return instruction.op == Op::If ? 2 : 0;
  if (instruction.op == Op::Construct || instruction.op == Op::Extract || instruction.op == Op::Nop) return 0;
  const Type type = module.types[instruction.type];
  return (type.is_numeric() ? type.count : 1) * (has_trait(instruction.op, Trait::Expands) ? 3 : 1);
}

bool picks_from_local_array(const Module& module, const Code& code, const Instruction& instruction) {
  if (instruction.op != Op::Access && instruction.op != Op::Extract) return false;
  const Type whole = module.types[module.definition(code, instruction[0]).type];
  if (whole.kind != TypeKind::Pointer) return whole.kind == TypeKind::Array && is_local(instruction[0]);
  return whole.space == Space::Local;
}

std::vector<Loop> survey(const Module& module, const Code& code) {
  std::vector<Loop> loops(code.size());
  std::vector<uint8_t> may_fold(code.size());  // Once the loops around it are unrolled.
  const auto folds = [&](ValueId value) { return !is_local(value) || may_fold[value.index] != 0; };
  SmallVector<ValueId> open;
  uint32_t size = 0;
  for (const ValueId id : code.ids()) {
    const Instruction& instruction = code[id];
    if (instruction.op == Op::Loop) {
      open.push_back(id);
      loops[id.index] = {.size = size};
    } else if (instruction.op == Op::End && code[instruction[0]].op == Op::Loop) {
      open.pop_back();
      loops[instruction[0].index].size = size - loops[instruction[0].index].size + 1;
    } else if (!open.empty()) {
      size += size_of(module, instruction);
      const ValueId innermost = open.back();
      const bool is_known = instruction.op == Op::Parameter
                                ? folds(code[innermost][id.index - innermost.index])
                                : info(instruction.op).effect != Effect::Loads && instruction.op != Op::Variable &&
                                      std::ranges::all_of(instruction.operands(), folds);
      may_fold[id.index] = is_known ? 1 : 0;
      loops[innermost.index].may_be_counted |= is_known && instruction.op == Op::If;
      const ValueId needed = needed_constant(module, instruction);
      const bool indexes =
          picks_from_local_array(module, code, instruction) && is_local(instruction[1]) && folds(instruction[1]);
      if (!is_local(needed) && !indexes) continue;
      for (const ValueId loop : open) {
        loops[loop.index].is_required |= is_local(needed) && loop.index < needed.index;
        loops[loop.index].indexes_array |= indexes && loop.index < instruction[1].index;
      }
    }
  }
  return loops;
}

class Unroller {
 public:
  Unroller(Module& module, Code& source, const UnrollOptions& options)
      : module_(module),
        source_(source),
        options_(options),
        ends_(source),
        loops_(survey(module, source)),
        builder_(module, source.size() * 2),
        rewriter_(builder_, source) {}

  bool has_candidate() const {
    for (const ValueId id : source_.ids()) {
      if (source_[id].op == Op::Loop && budget(id) != 0) return true;
    }
    return false;
  }

  std::optional<Code> run(TypeId result) {
    copy(source_.ids());
    return unrolled_ != 0 ? std::optional(builder_.finish(result)) : std::nullopt;
  }

 private:
  // The most that unrolling may make of a loop, in scalar instructions. Zero if it is to stay a loop.
  uint32_t budget(ValueId loop) const {
    const Loop& facts = loops_[loop.index];
    const InstructionFlags flags = source_[loop].flags;
    if (flags.has(InstructionFlag::Oversized)) return 0;
    if (facts.is_required) return UINT32_MAX;
    if (flags.has(InstructionFlag::Unroll)) {
      const bool is_limited = options_.hinted_loop_size != 0 && !facts.indexes_array;
      return is_limited ? std::max(options_.hinted_loop_size, facts.size) : UINT32_MAX;
    }
    if (!facts.may_be_counted || flags.has(InstructionFlag::DontUnroll)) return 0;
    const uint32_t size = facts.indexes_array ? options_.array_loop_size : options_.small_loop_size;
    return facts.size <= size ? size : 0;
  }

  // Returns how many exits from `loop` were folded away.
  uint32_t copy(IdRange<ValueId> range, ValueId loop = {}, Test forced = {}) {
    uint32_t dead_exits = 0;
    for (ValueId id{range.first}; id.index < range.last; ++id.index) {
      const Instruction& instruction = source_[id];
      rewriter_.copy_notes(id);
      const bool jumps = instruction.op == Op::Break || instruction.op == Op::Continue;
      if (jumps && !builder_.is_reachable()) {
        dead_exits += loop && instruction[0].index + (instruction.op == Op::Continue ? 1 : 0) <= loop.index ? 1 : 0;
      } else if (instruction.op == Op::Continue && loops_[instruction[0].index].next_iteration) {
        rewriter_.adopt(instruction);
        builder_.break_to(loops_[instruction[0].index].next_iteration,
                          Values(rewriter_.operands(instruction)).subspan(1));
      } else if (id == forced.branch) {
        rewriter_.set(id, builder_.begin_if(module_.boolean(forced.leaves_if)));
      } else if (instruction.op == Op::Loop && builder_.is_reachable() && try_unroll(id)) {
        id = ends_[id];
      } else {
        rewriter_.copy(id);
      }
    }
    return dead_exits;
  }

  bool try_unroll(ValueId loop) {
    const uint32_t most = budget(loop);
    if (most == 0) return false;
    const Instruction& instruction = source_[loop];
    const uint64_t limit = options_.obeys_limits ? module_.bits(instruction[0]).value_or(0) : 0;
    const Test test = limit != 0 ? find_test(loop) : Test{};
    // A loop that decides no exit seldom ends, but `i < (n & 3)` does, and in Direct3D giving up is an error.
    const bool must_end = options_.obeys_limits && instruction.flags.has(InstructionFlag::Unroll);
    const uint32_t patience = must_end && !is_doubtful_ ? kMostUndecidedIterations : 0;
    const Override outer_doubt(is_doubtful_, is_doubtful_);
    const uint32_t unrolled_before = unrolled_;
    const uint64_t size_before = size_;
    if (depth_ == 0) copies_ = 0;
    const Override outer_depth(depth_, depth_ + 1);

    rewriter_.adopt(instruction);
    const ValueId exit = builder_.begin_block();
    rewriter_.set(loop, exit);
    ValueList carried(Values(rewriter_.operands(instruction)).subspan(1));
    for (uint32_t count = 1; size_ - size_before <= most && copies_ < limits::kUnrolledCopies; ++count) {
      copies_ += ends_[loop].index - loop.index;
      builder_.spend(ends_[loop].index - loop.index);
      rewriter_.set_following(loop, carried);
      loops_[loop.index].next_iteration = builder_.begin_block();
      const bool is_last = test.branch && count == limit + (test.is_first ? 1 : 0);
      const uint32_t dead_exits = copy({loop.index + 1, ends_[loop].index}, loop, is_last ? test : Test{});
      carried = builder_.end();
      loops_[loop.index].next_iteration = {};
      if (!builder_.is_reachable()) {
        rewriter_.set_following(ends_[loop], builder_.end());
        ++unrolled_;
        if (count > 1) size_ -= loops_[loop.index].size;  // A loop around it counts one body itself.
        return true;
      }
      if (test.branch ? is_last : dead_exits == 0 && count > patience) break;
      is_doubtful_ |= dead_exits == 0;
      size_ += loops_[loop.index].size;
    }
    if (copies_ >= limits::kUnrolledCopies) source_[loop].flags.add(InstructionFlag::Oversized);
    builder_.abandon(exit);
    unrolled_ = unrolled_before;
    size_ = size_before;
    return false;
  }

  Test find_test(ValueId loop) const {
    const auto leaves = [&](uint32_t position) {
      const Instruction& instruction = source_[ValueId{position}];
      return instruction.op == Op::Break && instruction[0] == loop;
    };
    Test test;
    for (ValueId id{loop.index + 1}; id != ends_[loop]; ++id.index) {
      if (!has_trait(source_[id].op, Trait::Opens)) continue;
      const uint32_t end = ends_[id].index;
      const bool else_leaves = leaves(end - 1) && source_[ValueId{end - 2}].op == Op::Else;
      if (source_[id].op == Op::If && (else_leaves || leaves(id.index + 1))) {
        const bool is_at_end = source_[ValueId{end + 1}].op == Op::Continue;
        if (!test.branch) test = {id, !else_leaves, !is_at_end};
      }
      id.index = end;
    }
    return test;
  }

  Module& module_;
  Code& source_;
  const UnrollOptions& options_;
  const RegionEnds ends_;
  std::vector<Loop> loops_;  // By position.
  Builder builder_;
  Rewriter rewriter_;
  uint32_t unrolled_ = 0;
  uint32_t depth_ = 0;  // Of the loops that are being unrolled.
  uint32_t copies_ = 0;
  uint64_t size_ = 0;         // Of the bodies that have been made.
  bool is_doubtful_ = false;  // Inside an attempt that will probably fail, where patience would multiply.
};

}  // namespace

bool unroll_loops(Module& module, Function& function, const UnrollOptions& options) {
  if (std::ranges::none_of(function.code.instructions, [](const Instruction& it) { return it.op == Op::Loop; })) {
    return false;
  }
  Unroller unroller(module, function.code, options);
  std::optional<Code> code = unroller.has_candidate() ? unroller.run(function.result) : std::nullopt;
  if (code) function.code = std::move(*code);
  return code.has_value();
}

void check_unrolling(const Module& module, Severity severity, Diagnostics& diagnostics) {
  constexpr std::string_view kUnbounded =
      "could not unroll this loop, because its bound is not known at compile time; give one with [unroll(n)]";
  constexpr std::string_view kOversized = "could not unroll this loop, because that makes over {} instructions";
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function.code.instructions) {
      if (instruction.op != Op::Loop || !instruction.flags.has(InstructionFlag::Unroll) || instruction[0]) continue;
      const SourceLoc loc = module.source_loc(instruction.location);
      const bool is_oversized = instruction.flags.has(InstructionFlag::Oversized);
      const std::string_view message = is_oversized ? kOversized : kUnbounded;
      if (severity == Severity::Error) {
        diagnostics.error(loc, message, limits::kUnrolledCopies);
      } else {
        diagnostics.warning(Warning::Late, loc, message, limits::kUnrolledCopies);
      }
      if (is_oversized) return;  // The loops inside it would only say the same.
    }
  }
}

}  // namespace sheen::passes
