// Appends instructions to new code, folding them and reusing equal values as it goes.
//
// Any call may give a constant or an older value rather than a new instruction. After a terminator nothing is
// reachable until the next arm: instructions are then dropped, and their values are undefined.
#pragma once

#include <initializer_list>
#include <memory>

#include "base/small_vector.h"
#include "ir/module.h"

namespace sheen::ir {

using ValueList = SmallVector<ValueId>;

class Builder {
 public:
  explicit Builder(Module& module);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  // Ends the code, with a `return` (of an undefined `result`, unless void) if its end is reachable.
  Code finish(TypeId result);

  Module& module() const { return module_; }
  Types& types() const { return module_.types; }
  const Code& code() const { return code_; }
  Instruction operator[](ValueId value) const { return module_.definition(code_, value); }
  TypeId type_of(ValueId value) const { return (*this)[value].type; }
  bool is_reachable() const { return is_reachable_; }

  // New instructions take these.
  Location location;
  bool is_precise = false;

  // Any operation but a region's.
  ValueId emit(Op op, TypeId type, Values operands, InstructionFlags flags = {});
  ValueId emit(Op op, TypeId type, std::initializer_list<ValueId> operands) {
    return emit(op, type, Values{operands.begin(), operands.size()});
  }

  // These work out the type.
  ValueId unary(Op op, ValueId a) { return emit(op, type_of(a), {a}); }
  ValueId binary(Op op, ValueId a, ValueId b) { return emit(op, type_of(a), {a, b}); }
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

 private:
  struct State;

  Module& module_;
  Code code_;
  bool is_reachable_ = true;
  std::unique_ptr<State> state_;
};

}  // namespace sheen::ir
