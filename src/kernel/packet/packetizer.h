// Copies one thread's code as a packet's. Its parts are in control.cpp, values.cpp, memory.cpp and waves.cpp.
#pragma once

#include <vector>

#include "kernel/ops.h"
#include "kernel/packet/uniformity.h"
#include "kernel/program.h"

namespace sheen::kernel {

// A packet's own memory, which holds arrays and statics with each element's lanes side by side. Nothing recurses, so
// every variable has one place.
class Frame {
 public:
  Frame(const ir::Module& module, Program& program, Diagnostics& diagnostics)
      : module_(module), program_(program), diagnostics_(diagnostics), globals_(module.globals.size()) {}

  uint32_t reserve(ir::TypeId type, SourceLoc loc);
  uint32_t offset_of(ir::GlobalId global);

 private:
  const ir::Module& module_;
  Program& program_;
  Diagnostics& diagnostics_;
  Table<ir::GlobalId, std::optional<uint32_t>> globals_;
};

class Packetizer {
 public:
  Packetizer(ir::Module& module, const Program& program, Frame& frame, const ir::Code& source);

  ir::Code run(bool is_called);

 private:
  using ValueId = ir::ValueId;
  using ValueList = ir::ValueList;
  using Instruction = ir::Instruction;
  using TypeId = ir::TypeId;
  using Op = ir::Op;

  // control.cpp

  // Where a Join's jumps go. If lanes wait there, they leave their mask and values in variables.
  struct Landing {
    ValueId label;
    ValueId mask;
    ValueList values;
  };
  struct Region {
    ValueId source;
    ValueId entry_mask;
    Landing end;
    Landing latch;
    bool is_in_arm = false;  // Of a region that diverges.
  };

  void copy_control(ValueId id, const Instruction& it);
  void open_region(ValueId id, const Instruction& it);
  void open_loop(Region& region, const Instruction& it);
  void open_arm(ValueId id, const Instruction& it);
  void close_arm(Region& region);
  void close_loop(Region& region);
  void close_region();
  void jump(const Instruction& it);
  void wait_at(Landing& landing, ValueId first, bool needs_mask);
  ValueList gather_waiting(const Landing& landing);
  void skip_if_empty(ValueId mask);
  void skip();
  ValueId arm_condition(ValueId label, const Instruction& arm);
  bool is_cheap_arm(ValueId arm) const;
  bool carries_mask(ValueId loop) const;
  ValueList carried(ValueId first, ir::Values values);
  void define_carried(ValueId first, ir::Values values);

  // values.cpp

  ValueId copy_operation(ValueId id, const Instruction& it);
  void define(ValueId old, ir::Values components);
  ValueList components(ValueId old);
  ValueId copy_of(ValueId old) const;
  ValueId wide(ValueId old) { return widen(copy_of(old)); }
  ValueId lane_of(ValueId old, uint32_t lane, uint32_t depth = 0);
  ValueId widen(ValueId value) { return spread(value, lanes_); }
  ValueId spread(ValueId value, uint32_t count);
  TypeId wide_type(TypeId scalar) { return types_.numeric(types_[scalar].scalar, lanes_); }
  uint32_t count_of(ValueId value) const { return types_[builder_.type_of(value)].count; }
  ValueId u32(uint32_t value) { return module_.u32(value); }
  ValueId like(ValueId model, int64_t value) { return module_.integer(builder_.type_of(model), value); }
  ValueId both(ValueId a, ValueId b) { return builder_.binary(Op::And, a, b); }
  ValueId any(ValueId mask);
  ValueId all(ValueId mask);
  ValueId lane_numbers();
  ValueId shuffle(ValueId first, ValueId second, std::span<const uint32_t> indices);
  ValueId slice(ValueId value, uint32_t first, uint32_t count);
  ValueId concatenate(ValueList pieces);
  ValueId first_slot();
  ValueId first_lane();
  ValueId first_active(ValueId copy);

  // A constant vector, and a shuffle, whose component `i` is `pick(i)`.
  template <class Pick>
  ValueId constants(TypeId scalar, uint32_t count, Pick pick) {
    ValueList items;
    for (uint32_t i = 0; i < count; ++i) items.push_back(module_.constant(scalar, pick(i)));
    return builder_.vector(items);
  }
  template <class Pick>
  ValueId shuffle_by(ValueId first, ValueId second, uint32_t count, Pick pick) {
    SmallVector<uint32_t, 64> indices;
    for (uint32_t i = 0; i < count; ++i) indices.push_back(pick(i));
    return shuffle(first, second, indices);
  }

  // memory.cpp

  // A `read`, `read_constant` or `write`.
  struct Access {
    const Instruction& source;
    TypeId scalar;
    uint32_t bytes;  // Of the scalar.
    uint32_t count;
    ValueList values;  // Those to write, if it writes.
    KernelOp op;       // Load, LoadConstant or Store.
  };
  // Lanes whose places are `step` components apart. They cover `step` vectors of memory, in which item `n` is
  // component `n % step` of lane `n / step`.
  struct Run {
    uint32_t first;
    uint32_t length;
    uint32_t step;
    ValueId start;  // The first lane's offset.
  };

  ValueList access_memory(const Instruction& it, KernelOp op);
  bool has_uniform_place(const Instruction& it) const;
  ValueId fits(const Access& access, ValueId offsets);
  ValueId transfer(const Access& access, ValueId offset, ValueId mask, ValueId value);
  ValueList access_one_place(const Access& access);
  ValueList access_runs(const Access& access, uint32_t length, uint32_t step);
  ValueList transfer_run(const Access& access, const Run& run, ValueId lanes, ValueId is_safe, ir::Values values);
  ValueId ends_within(const Access& access, const Run& run, ValueId bound);
  ValueList read_run(const Access& access, const Run& run);
  ValueId pick_component(ir::Values vectors, const Run& run, uint32_t component);
  void write_run(const Access& access, const Run& run);
  ValueList read_rows(const Access& access);
  ValueList access_scattered(const Access& access);
  ValueId access_frame(const Instruction& it);
  ValueId atomic(const Instruction& it);

  // waves.cpp

  ValueList across_lanes(const Instruction& it);
  ValueId within_quads(const Instruction& it);
  ValueId identity(Op op, TypeId scalar);
  ValueId or_identity(Op op, ValueId mask, ValueId values);
  ValueId reduce(Op op, ValueId mask, ValueId values);
  ValueId prefix(Op op, ValueId mask, ValueId values);
  ValueId count_lanes(ValueId mask);
  ValueList ballot(ValueId mask);
  ValueList match(ValueId values);
  ValueId partitioned_prefix(Op op, ValueId values, ValueId old_partition);
  template <class Step>
  ValueList for_each_lane(ValueList state, Step step);

  ir::Module& module_;
  ir::Types& types_;
  const Program& program_;
  Frame& frame_;
  const ir::Code& source_;
  uint32_t lanes_;
  Uniformity uniformity_;
  ir::Builder builder_;

  ValueId mask_;  // The active lanes. Outside a cheap arm there is at least one.
  std::vector<Region> regions_;
  SmallVector<ValueId> waiting_;  // The labels to break to when no lane is left, the nearest last.

  // A scalar's copy is a scalar if it is uniform, and else a vector. A vector's components are copied one by one.
  std::vector<ValueId> copies_;
  Table<ValueId, uint32_t> first_copies_;
};

}  // namespace sheen::kernel
