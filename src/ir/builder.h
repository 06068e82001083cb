// Appends instructions to new code, folding them and reusing equal values as it goes.
//
// Any call may give a constant or an older value rather than a new instruction. After a terminator nothing is
// reachable until the next arm: instructions are then dropped, and their values are undefined.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>

#include "base/small_vector.h"
#include "ir/module.h"
#include "ir/numbering.h"

namespace sheen::ir {

using ValueList = SmallVector<ValueId>;

class Builder {
 public:
  explicit Builder(Module& module, uint32_t expected_size = 64);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder() = default;

  // Ends the code, with a `return` (of an undefined `result`, unless void) if its end is reachable.
  Code finish(TypeId result);

  Module& module() const { return module_; }
  Types& types() const { return module_.types; }
  const Code& code() const { return code_; }
  Instruction operator[](ValueId value) const { return module_.definition(code_, value); }
  TypeId type_of(ValueId value) const { return (*this)[value].type; }
  bool is_reachable() const { return is_reachable_; }
  bool allows_inexact() const { return !is_precise && !module_.forms.has(Form::PreciseMarkers); }
  bool is_in_current_arm(ValueId value) const { return regions_.empty() || value.index > regions_.back().arm.index; }
  // Whether loading again would give the same value.
  bool is_still_current(ValueId load) const;
  // A condition's value, if it is constant or the branches that lead here have tested it.
  std::optional<bool> known_truth(ValueId condition) const;

  // New instructions take these.
  Location location;
  bool is_precise = false;
  // An `if` becomes selects when its arms are arithmetic on at most this many components.
  uint32_t speculation_budget = 0;

  // Counts work that makes no instruction, such as passing over dead code. Any call that builds may throw TooLarge.
  void spend(uint64_t steps);

  // Any operation but a region's.
  ValueId emit(Op op, TypeId type, Values operands, InstructionFlags flags = {});
  ValueId emit(Op op, TypeId type, std::initializer_list<ValueId> operands) {
    return emit(op, type, Values{operands.begin(), operands.size()});
  }
  ValueId emit_pair(Op op, TypeId type, ValueId a, ValueId b, InstructionFlags flags = {});

  // These work out the type.
  ValueId unary(Op op, ValueId a) { return emit(op, type_of(a), {a}); }
  ValueId binary(Op op, ValueId a, ValueId b) { return emit_pair(op, type_of(a), a, b); }
  ValueId ternary(Op op, ValueId a, ValueId b, ValueId c) { return emit(op, type_of(a), {a, b, c}); }
  ValueId compare(Op op, ValueId a, ValueId b);
  ValueId convert(Op op, Scalar to, ValueId a);
  ValueId select(ValueId condition, ValueId then, ValueId otherwise);  // Widens a scalar condition.
  ValueId construct(TypeId type, Values parts) { return emit(Op::Construct, type, parts); }
  ValueId vector(Values scalars);  // The scalar itself, if there is one.
  ValueId splat(ValueId scalar, uint32_t count);
  // Part 0 of a scalar is the scalar, and likewise for a pointer to a scalar or to a vector of one.
  ValueId extract(ValueId composite, ValueId index);
  ValueId extract(ValueId composite, uint32_t index) { return extract(composite, module_.u32(index)); }
  ValueList parts(ValueId composite);
  ValueId access(ValueId pointer, ValueId index);
  ValueId access(ValueId pointer, uint32_t index) { return access(pointer, module_.u32(index)); }
  ValueId variable(TypeId type);
  ValueId load(ValueId pointer);
  void store(ValueId pointer, ValueId value) { emit(Op::Store, kVoid, {pointer, value}); }
  ValueId call(FunctionId function, Values arguments);
  ValueId parameter(TypeId type);  // Of the function.
  // Adds debug information here, unless it speaks of no leaves.
  void note(Note note);

  // Regions. Each `begin` gives a label. An arm whose end is reachable gets a `break` (in a loop, a `continue`) that
  // carries nothing; a missing `else` or default is added. A region that decides nothing may be dissolved.
  ValueId begin_block();
  ValueId begin_if(ValueId condition, InstructionFlags hints = {});
  void begin_else();
  // `all_cases` lists the constants of every case to come, so that a constant selector can pick its arm.
  ValueId begin_switch(ValueId selector, Values all_cases, InstructionFlags hints = {});
  void begin_case(Values constants);
  // Replaces each of `carried`, the first values, with its parameter.
  ValueId begin_loop(std::span<ValueId> carried = {}, InstructionFlags hints = {}, ValueId unroll_limit = {});
  void break_to(ValueId label, Values results = {});
  void continue_to(ValueId label, Values parameters = {});
  void return_value(ValueId value = {});
  void unreachable();
  // Gives what the breaks carried: nothing if none was reachable, and then what follows is not reachable either.
  ValueList end();
  // Takes back an open region that was begun where code was reachable, and all that has been built since.
  void abandon(ValueId label);

 private:
  struct Region {
    Op op;                      // As the caller began it. An `if` or `switch` whose arm is known is built as a `block`.
    ValueId label;              // None if the region is unreachable.
    ValueId arm;                // The instruction that began the current arm.
    ValueId choice;             // What picks the known arm: a constant, or an undefined value for the default.
    bool has_last_arm = false;  // The `else` or the default.
    bool is_continued = false;
    uint32_t newest_break = 0;  // One more than its index in `breaks_`.
    uint32_t outer_facts = 0;
  };
  struct Break {
    ValueId instruction;
    uint32_t older;
  };
  struct Fact {
    ValueId condition;
    bool truth;
  };
  using Breaks = SmallVector<ValueId>;

  [[noreturn]] void refuse(std::string_view pattern, uint32_t limit) const;
  ValueId append(Op op, TypeId type, Values operands, InstructionFlags flags = {});
  ValueId emit_write(const Instruction& write);
  // Most instructions have two operands, and a known count spares a loop at each step.
  template <size_t kCount>
  ValueId emit_counted(Op op, TypeId type, std::span<const ValueId, kCount> operands, InstructionFlags flags);
  template <size_t kCount>
  ValueId number(Op op, TypeId type, std::span<const ValueId, kCount> operands, InstructionFlags flags,
                 uint32_t oldest_valid);
  template <size_t kCount>
  ValueId append_counted(Op op, TypeId type, std::span<const ValueId, kCount> operands, InstructionFlags flags);
  uint32_t oldest_current(const Instruction& read) const;
  void forget_memory();

  ValueId begin(Op op, Op built_as, Values operands, InstructionFlags hints);
  Region& region_of(ValueId label);
  void terminate(Op op, ValueId label, Values values);
  void close_arm();
  void begin_arm(Op op, Values operands, bool is_chosen);
  void leave_arm(const Region& region);
  void learn(ValueId condition, bool truth);
  void drop_trailing_nops();
  void drop_notes_inside(ValueId label);
  ValueList dissolve(const Region& region, const Breaks& breaks);
  bool can_flatten(const Region& region, const Breaks& breaks) const;
  ValueList flatten(const Region& region, const Breaks& breaks);
  ValueList merge_results(const Region& region, const Breaks& breaks);

  Module& module_;
  Code code_;
  bool is_reachable_ = true;
  Numbering numbering_;
  // For each space, the last instruction that may have changed it.
  std::array<uint32_t, static_cast<size_t>(Space::Texel) + 1> last_writes_{};
  SmallVector<Region> regions_;
  SmallVector<Break, 32> breaks_;
  SmallVector<Fact, 32> facts_;
};

}  // namespace sheen::ir
