// Writes one function of a packet's code as LLVM's. Its parts are in emit_control.cpp and emit_operations.cpp.
#pragma once

#include <array>
#include <vector>

#include "base/numbers.h"
#include "kernel/cpu/arithmetic.h"
#include "kernel/ops.h"
#include "kernel/packet/schedule.h"

namespace sheen::kernel::cpu {

// What all of a module's functions share.
struct Unit {
  const ir::Module& module;
  const Program& program;
  CodeWriter& code;
  MathsOptions maths;
  Value tables;
  uint32_t frame_size;
  uint32_t arrays_size;  // The part of a frame that the shader can see, which comes first.
  bool has_phases;       // Otherwise the packets take turns with one frame.
  Table<ir::FunctionId, Value> functions;
  std::vector<Value> constants;  // Those made so far, by their ids.
};

// What a function knows without being told. One that is called takes these, and then its mask.
struct Implicit {
  enum : uint8_t { Launch, Scratch, Frame, Group, FirstSlot, GroupX, GroupY, GroupZ, Count };
};

// The scratch memory holds the group's own, a spare word, and the frames.
inline uint32_t spare_word(const Program& program) { return round_up(program.shared_size, kMemoryAlignment); }
inline uint32_t first_frame(const Program& program) { return spare_word(program) + kMemoryAlignment; }

LLVMTypeRef entry_type(const CodeWriter& code);
LLVMTypeRef callee_type(const CodeWriter& code, uint32_t lanes);

class Emitter {
 public:
  Emitter(Unit& unit, const ir::Code& source, Table<ir::ValueId, Timing> timings);

  // As an Entry.
  void emit_entry(Value function);
  void emit_callee(Value function);

 private:
  using Instruction = ir::Instruction;
  using ValueId = ir::ValueId;

  // emit_control.cpp

  struct Target {
    Block block = nullptr;
    std::vector<Value> phis;
  };
  struct Region {
    ValueId label;
    Target end;
    Target start;              // A loop's.
    Block last_arm = nullptr;  // The `else`, or the default.
    Value choice = nullptr;    // The `switch`.
  };
  // The variables and blocks of the loop over a group's packets.
  struct Rounds {
    Value resume_points = nullptr;  // For each packet: zero at first, and then the barrier that it last reached.
    Value resume_point = nullptr;   // This packet's.
    Value has_waiting = nullptr;
    Value resume = nullptr;  // The `switch` on it.
    uint32_t barriers = 0;
  };

  void load_launch();
  void clear(Value memory, uint32_t size);
  void emit_packets();
  void emit_body();
  void emit_control(ValueId id, const Instruction& it);
  void open_region(ValueId id, const Instruction& it);
  void go_to(Target& target, ir::Values values, bool polls);
  void arrive(const Target& target, ValueId first);
  void end_phase();
  Value may_go_on();

  // emit_operations.cpp

  Value operator[](ValueId value);
  Value constant(ValueId value);
  void define(ValueId id, Value value);
  Value slot_of(ValueId id) { return code_.offset(implicit_[Implicit::Frame], code_.u32(*timings_[id].slot)); }
  LLVMTypeRef type_of(ir::TypeId type) const;
  Value launch_field(size_t offset, LLVMTypeRef type);

  Value emit_operation(ValueId id, const Instruction& it);
  Value emit_own(ValueId id, const Instruction& it, KernelOp op);
  Value variable(LLVMTypeRef type);
  Value construct(const Instruction& it);
  Value permute(Value vector, Value indices);
  Value call(const Instruction& it);
  Value pointers(const Instruction& it);
  Value load(const Instruction& it, bool is_constant);
  Value store(const Instruction& it);
  Value private_atomic(const Instruction& it);
  Value atomic(ValueId id, const Instruction& it);
  Value update(const Instruction& it, Value pointer, Value value, Value expected);
  void print(const Instruction& it);

  Value spill(Value vector);
  Value lane_of(Value spilled, Value lane);
  template <class Body>
  void for_active_lanes(Value mask, Body body);

  Unit& unit_;
  const ir::Module& module_;
  const Program& program_;
  CodeWriter& code_;
  const ir::Code& source_;
  Table<ValueId, Timing> timings_;
  Table<ValueId, Value> values_;

  std::array<Value, Implicit::Count> implicit_{};
  Value mask_ = nullptr;          // A callee's parameter.
  Value stop_ = nullptr;          // Launch::stop
  Value discard_ = nullptr;       // Where a scalar goes that must not be stored.
  std::array<Block, 2> early_{};  // By Rate: where what a packet need not compute is computed.
  Block done_ = nullptr;          // Where a packet goes at its end.
  Block yield_ = nullptr;         // And at a barrier.
  Block exit_ = nullptr;
  Rounds rounds_;
  std::vector<Region> regions_;
  uint32_t phase_ = 0;
};

}  // namespace sheen::kernel::cpu
