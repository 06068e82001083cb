// Writes one function, be it a thread's or a packet's.
#pragma once

#include <vector>

#include "kernel/opencl/module_writer.h"
#include "kernel/ops.h"

namespace sheen::kernel::opencl {

class FunctionWriter {
 public:
  using Instruction = ir::Instruction;
  using Operands = spirv::Operands;
  using TypeId = ir::TypeId;
  using ValueId = ir::ValueId;

  FunctionWriter(ModuleWriter& module_writer, ir::FunctionId id);

  // functions.cpp. Each writes the whole function.

  void write_kernel();
  void write_export(const ir::EntryPoint& entry);
  void write_routine();

  // values.cpp

  Word operator[](ValueId value);  // Zero for an absent one.
  TypeId type(ValueId value) const { return module.definition(source, value).type; }
  // The result's type is the first operand.
  Word emit(spv::Op op, Operands type_and_operands);
  Word apply(spv::Op op, TypeId result, Operands operands);
  Word construct(TypeId type, std::span<const Word> parts);
  // A scalar is all of its own components.
  Word component(ValueId value, uint32_t index);
  Word component_at(ValueId value, Word index);
  Word built_in(spv::BuiltIn which, uint32_t axis);
  Word mask_bits(ValueId mask);

  // control.cpp

  // Runs `body` if the condition holds. Gives what it gave, or else zero; nothing if the type is void.
  template <class Body>
  Word when(Word condition, TypeId result, Body body) {
    if (condition == out.constant_of(module.boolean(true))) return body();
    const Word before = block_;
    const Word after = open_arm(condition);
    return close_arm(result, body(), before, after);
  }
  // Runs `state = body(index, state)` at least once. Gives the last state, unless its type is void.
  template <class Body>
  Word repeat(uint32_t count, TypeId type, Word first, Body body) {
    const Turn turn = open_turn(type, first);
    return close_turn(turn, count, type, body(turn.index, turn.state));
  }

  // arithmetic.cpp

  Word compute(ir::Op op, TypeId result, TypeId operand, Operands operands);
  Word call_library(Word number, TypeId type, Operands operands);

  // memory.cpp

  Word variable(Word pointee);
  spv::StorageClass storage_of(ValueId address) const;
  // To `offset` bytes from an access's address. If each lane has an address, `lane` picks one.
  Word pointer(ValueId address, Word offset, TypeId pointee, Word lane = 0);

  // print.cpp

  void print(const Instruction& it);

  ModuleWriter& out;
  ir::Module& module;
  const ir::Code& source;

 private:
  // functions.cpp

  spirv::OperandList begin_function(TypeId result, Operands parameters, spv::FunctionControlMask control);
  void create_state();
  void end_function(bool is_kernel);
  Word arguments_type();

  // control.cpp

  // A block that jumps bring values to.
  struct Join {
    Word label = 0;
    std::vector<Word> blocks;
    std::vector<Word> values;  // For each block in turn.
  };
  struct Region {
    ValueId label;
    Join end;
    Join latch;                  // A loop's one way back to its start.
    Word next = 0;               // The loop's start, the `else`, or the default.
    uint32_t position;           // Where a `switch` goes, once its arms are known.
    std::vector<Word> operands;  // The switch's cases, or the ids that the latch defines.
  };
  struct Turn {
    Word start;
    Word latch;
    Word index;
    Word next_index;
    Word state;
    Word next_state;
  };

  void write_body();
  void write_control(ValueId id, const Instruction& it);
  void open_region(ValueId id, const Instruction& it);
  void open_loop(Region& region, const Instruction& it);
  void open_case(const Instruction& it);
  void close_region(ValueId id);
  void jump(const Instruction& it);
  void pretend_to_continue(Region& loop);
  void arrive(Join& join, std::span<const Word> values);
  void merge(const Join& join, ValueId first, std::span<const Word> ids);
  uint32_t count_following(ValueId id) const;
  void begin_block(Word label);
  Word open_arm(Word condition);
  Word close_arm(TypeId result, Word value, Word before, Word after);
  Turn open_turn(TypeId type, Word first);
  Word close_turn(const Turn& turn, uint32_t count, TypeId type, Word state);

  // values.cpp

  Word write_operation(ValueId id, const Instruction& it);
  Word write_own(ValueId id, const Instruction& it, KernelOp op);
  Word define_parts(ValueId id, std::span<const Word> parts);
  Word shuffle(const Instruction& it);
  Word call(const Instruction& it);

  // memory.cpp

  Word state_member(uint32_t index);
  Word own_variable(TypeId pointee);
  void clear(Word variable, TypeId pointee);
  Word access_own(const Instruction& it);
  Word move(Word place, TypeId type, Word value);
  Word access(ValueId id, const Instruction& it);
  Word transfer(const Instruction& it, KernelOp op);
  Word update(const Instruction& it, Word offset, TypeId scalar, Word lane);
  void barrier(const Instruction& it);

  // waves.cpp

  Word across_lanes(const Instruction& it);
  Word within_quads(const Instruction& it);
  Word in_sub_group(spv::Op op, TypeId result, Operands operands);
  Word exchange(spv::Op op, TypeId type, Word value, Word lane = 0);
  Word lane_index();
  Word ballot(Word truth);
  Word reduce(ir::Reduction reduction, spv::GroupOperation extent, TypeId type, Word value);
  template <class Body>
  Word for_each_class(TypeId result, std::span<const Word> keys, TypeId key_type, Body body);
  Word match(const Instruction& it);
  Word partitioned_prefix(const Instruction& it);

  ir::FunctionId id_;
  Table<ValueId, Word> values_;
  // A thread's vectors are lists of scalars, since they may have any length. This is one more than where each begins.
  Table<ValueId, uint32_t> first_parts_;
  std::vector<Word> parts_;
  std::vector<Region> regions_;
  Word block_ = 0;
  uint32_t variables_position_ = 0;
  Word arguments_ = 0;  // The address.
  Word state_ = 0;
};

}  // namespace sheen::kernel::opencl
