// Where each block of a reducible function goes among nested regions.
//
// A block follows its dominator. If several blocks lead to it, it follows the end of a region that they break from.
// If it is outside a loop that its dominator is in, it follows the end of that loop, so that lanes which leave in
// different iterations rejoin first. Any other block is nested in the branch that leads to it.
#pragma once

#include <cstdint>
#include <vector>

#include "dxil/read/program.h"

namespace sheen::dxil::lifting {

using BlockId = Id<struct BasicBlock>;

struct Step {
  bitcode::InstructionCode code;
  bitcode::Operands operands;
  bitcode::Value result;
  uint32_t offset;  // In the input.
};

struct BasicBlock {
  uint32_t first = 0;  // Of its steps, which start with the phis.
  uint32_t phi_count = 0;
  uint32_t terminator = 0;
  std::vector<BlockId> successors;    // Each once.
  std::vector<BlockId> predecessors;  // Likewise, of those that are reachable.

  uint32_t rank = UINT32_MAX;  // In reverse postorder, if it is reachable.
  BlockId dominator;
  uint32_t tree_start = 0;  // It and what it dominates are numbered from here.
  uint32_t tree_size = 1;
  BlockId loop;        // The header of the innermost: its own id, if it is one.
  BlockId outer_loop;  // A header's.

  bool follows_region = false;
  BlockId left_loop;            // The outermost loop that it follows, if any.
  std::vector<BlockId> merges;  // The blocks that follow its branch, in order.
  std::vector<BlockId> exits;   // A header's: those that follow its loop.
};

class Structure {
 public:
  Structure(const Program& program, uint32_t function);

  const BasicBlock& operator[](BlockId block) const { return blocks_[block]; }
  uint32_t block_count() const { return blocks_.size(); }
  const std::vector<Step>& steps() const { return steps_; }
  // The reachable blocks, each after its dominator.
  const std::vector<BlockId>& order() const { return order_; }

  bool is_reachable(BlockId block) const { return blocks_[block].rank != UINT32_MAX; }
  bool leads_back(BlockId from, BlockId to) const { return blocks_[to].rank <= blocks_[from].rank; }
  bool dominates(BlockId above, BlockId below) const {
    return blocks_[below].tree_start - blocks_[above].tree_start < blocks_[above].tree_size;
  }
  bool is_in_loop(BlockId block, BlockId header) const;

 private:
  void split(const Program& program, uint32_t function);
  void rank_blocks();
  void find_dominators();
  void find_loop(BlockId header, const Input& input);
  void place(BlockId id);

  std::vector<Step> steps_;
  Table<BlockId, BasicBlock> blocks_;
  std::vector<BlockId> order_;
};

}  // namespace sheen::dxil::lifting
