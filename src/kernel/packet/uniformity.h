// How values differ between the lanes of a packet, and where lanes part and meet.
#pragma once

#include <cstdint>

#include "ir/module.h"

namespace sheen::kernel {

// The lanes fall into runs of equal length. Within a run, each lane's value is its neighbour's plus the stride.
// That holds for inactive lanes too.
struct Shape {
  uint32_t run = 1;     // A power of two. One says nothing.
  uint32_t stride = 0;  // Modulo 2^32, and zero unless the value is a u32.
  uint32_t zeros = 0;   // How many low bits are known to be zero at the start of each run.

  bool operator==(const Shape&) const = default;
};

// A place that jumps go to: a region's end, or a loop's next iteration.
struct Join {
  uint32_t jumps = 0;
  bool waits = false;       // Lanes arrive at different times, and wait for the rest.
  bool is_in_loop = false;  // A jump to it lies in a loop, and so may run many times before the lanes go on.

  // Whether each lane's values must be kept apart from those that other lanes bring.
  bool blends() const { return waits && (jumps > 1 || is_in_loop); }
};

struct RegionFlow {
  bool diverges = false;     // Lanes take different arms.
  bool loses_lanes = false;  // Some may leave for an outer region while others stay.
  Join end;
  Join latch;
};

class Uniformity {
 public:
  Uniformity(const ir::Module& module, const ir::Code& code, uint32_t lanes);

  Shape shape(ir::ValueId value) const;
  // An absent operand is uniform.
  bool is_uniform(ir::ValueId value) const {
    const Shape found = shape(value);
    return found.run == lanes_ && found.stride == 0;
  }
  const RegionFlow& flow(ir::ValueId label) const { return flows_[label]; }
  // The first of a region's results; they are consecutive.
  ir::ValueId results(ir::ValueId label) const { return results_[label]; }

 private:
  void survey();
  void propagate();
  void visit_jump(const ir::Instruction& jump, ir::Values open_regions);
  void arrive(ir::ValueId first, ir::Values values, bool blends);
  void raise(bool& flag);
  Shape compute(const ir::Instruction& it) const;
  Shape compute_integer(const ir::Instruction& it) const;
  Shape from_operands(const ir::Instruction& it) const;

  const ir::Module& module_;
  const ir::Code& code_;
  uint32_t lanes_;
  Table<ir::ValueId, Shape> shapes_;  // A run of zero: nothing has arrived yet.
  Table<ir::ValueId, RegionFlow> flows_;
  Table<ir::ValueId, ir::ValueId> results_;
  bool has_changed_ = false;
};

}  // namespace sheen::kernel
