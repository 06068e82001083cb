// Chooses the cheapest SPIR-V construct for each of the IR's regions.
//
// SPIR-V can leave only the innermost selection, the innermost switch and the innermost loop, but the IR can leave any
// region. A switch with one case makes any region leavable; most need less.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/code.h"

namespace sheen::spirv {

enum class Shape : uint8_t {
  Native,      // A selection, a switch or a loop. An `if` is left only from the ends of its own arms.
  Wrapped,     // A `block` or an `if` inside a switch with one case.
  Inline,      // Has no merge block: the code after it is written where it is left.
  Continuing,  // A `block` in a loop, after which comes the loop's continue construct.
};

struct Region {
  ir::ValueId label;
  ir::ValueId end;
  Shape shape = Shape::Native;
  // A `block` may lend its label to the one region inside it that leaves it. That region is then Inline, and its
  // construct's merge block is the block's.
  ir::ValueId lender;
  ir::ValueId continuing;  // A loop's block of that shape.
  uint32_t breaks = 0;
  uint32_t own_breaks = 0;  // Those that end one of its own arms.
};

class Regions {
 public:
  explicit Regions(const ir::Code& code);

  Region& operator[](ir::ValueId label) { return regions_[links_[label.index].region]; }
  // From an `if` to its `else`, or from a `switch` or `case` to the next `case`; at last, to the `end`.
  ir::ValueId next_arm(ir::ValueId arm) const { return links_[arm.index].next_arm; }
  // The first instruction from `at` on that is not a `nop`.
  ir::ValueId skip_nops(ir::ValueId at) const;
  // The first instruction after a region and its results.
  ir::ValueId after(const Region& region) const;

 private:
  struct Link {
    uint32_t region = 0;
    ir::ValueId next_arm;
  };
  struct Open;

  void count_exit(std::vector<Open>& stack, const ir::Instruction& exit);
  void choose_shape(const Open& open, const Open* parent);
  bool can_lend(const Open& block, const Region& child) const;
  bool is_continue_construct(ir::ValueId first, ir::ValueId loop) const;

  const ir::Code& code_;
  std::vector<Link> links_;  // By instruction.
  std::vector<Region> regions_;
  std::vector<uint32_t> depths_;  // By region.
};

}  // namespace sheen::spirv
