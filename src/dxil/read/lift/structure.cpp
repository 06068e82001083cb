#include "dxil/read/lift/structure.h"

#include <algorithm>

namespace sheen::dxil::lifting {

Structure::Structure(const Program& program, uint32_t function) {
  split(program, function);
  rank_blocks();
  find_dominators();
  for (size_t i = order_.size(); i-- > 0;) find_loop(order_[i], program.input);
  for (size_t i = 1; i < order_.size(); ++i) place(order_[i]);
}

void Structure::split(const Program& program, uint32_t function) {
  const bitcode::Body& body = program.module.functions[function].body;
  const bitcode::Operand* operands = body.operands.data();
  uint32_t next_value = body.parameter_count;
  BasicBlock block;
  for (const bitcode::Instruction& instruction : body.instructions) {
    const auto index = static_cast<uint32_t>(steps_.size());
    const Step& step = steps_.emplace_back(
        Step{instruction.code,
             {operands, instruction.operand_count},
             instruction.gives_value ? bitcode::Value{bitcode::Value::Kind::Local, next_value++} : bitcode::Value{},
             program.instruction_offsets[function][index]});
    operands += instruction.operand_count;
    if (step.code == bitcode::InstructionCode::Phi && block.first + block.phi_count++ != index) {
      program.input.fail(step.offset, "a phi is not at the start of its block");
    }
    if (!ends_block(step.code)) continue;
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const BlockId target{step.operands[i].index()};
      if (shape_of(step.code).letter(i) != 'b' || std::ranges::count(block.successors, target) != 0) continue;
      if (target.index == 0) program.input.fail(step.offset, "a branch leads to its function's start");
      block.successors.push_back(target);
    }
    block.terminator = index;
    blocks_.add(std::exchange(block, {.first = index + 1}));
  }
}

void Structure::rank_blocks() {
  struct Visit {
    BlockId block;
    size_t left;  // The last successor goes first, so that the order tends to be the source's.
  };
  std::vector<Visit> path{{BlockId{0}, blocks_[BlockId{0}].successors.size()}};
  while (!path.empty()) {
    const BlockId from = path.back().block;
    if (path.back().left == 0) {
      order_.push_back(from);
      path.pop_back();
      continue;
    }
    const BlockId to = blocks_[from].successors[--path.back().left];
    if (blocks_[to].predecessors.empty()) path.push_back({to, blocks_[to].successors.size()});
    blocks_[to].predecessors.push_back(from);
  }
  std::ranges::reverse(order_);
  for (uint32_t i = 0; i < order_.size(); ++i) blocks_[order_[i]].rank = i;
}

// Edges back change nothing in a reducible graph, so one pass is enough.
void Structure::find_dominators() {
  for (const BlockId id : order_) {
    BlockId& common = blocks_[id].dominator;
    for (BlockId other : blocks_[id].predecessors) {
      if (leads_back(other, id)) continue;
      if (!common) common = other;
      while (common != other) {
        BlockId& later = blocks_[common].rank > blocks_[other].rank ? common : other;
        later = blocks_[later].dominator;
      }
    }
  }
  for (size_t i = order_.size() - 1; i > 0; --i) {
    BasicBlock& block = blocks_[order_[i]];
    block.tree_start = blocks_[block.dominator].tree_size;
    blocks_[block.dominator].tree_size += block.tree_size;
  }
  for (size_t i = 1; i < order_.size(); ++i) {
    blocks_[order_[i]].tree_start += blocks_[blocks_[order_[i]].dominator].tree_start;
  }
}

// The loops inside it are known already, and each is crossed at its header.
void Structure::find_loop(BlockId header, const Input& input) {
  std::vector<BlockId> pending;
  for (const BlockId from : blocks_[header].predecessors) {
    if (!leads_back(from, header)) continue;
    if (!dominates(header, from)) input.fail(steps_[blocks_[from].terminator].offset, "a loop has two entrances");
    pending.push_back(from);
    blocks_[header].loop = header;
  }
  while (!pending.empty()) {
    BlockId id = pending.back();
    pending.pop_back();
    if (blocks_[id].loop) id = blocks_[id].loop;
    while (blocks_[id].outer_loop) id = blocks_[id].outer_loop;
    if (id == header) continue;
    (blocks_[id].loop ? blocks_[id].outer_loop : blocks_[id].loop) = header;
    pending.insert(pending.end(), blocks_[id].predecessors.begin(), blocks_[id].predecessors.end());
  }
}

bool Structure::is_in_loop(BlockId block, BlockId header) const {
  BlockId loop = blocks_[block].loop;
  while (loop && loop != header) loop = blocks_[loop].outer_loop;
  return static_cast<bool>(loop);
}

void Structure::place(BlockId id) {
  BasicBlock& block = blocks_[id];
  for (BlockId loop = blocks_[block.dominator].loop; loop && !is_in_loop(id, loop); loop = blocks_[loop].outer_loop) {
    block.left_loop = loop;
  }
  const auto ways_in = std::ranges::count_if(block.predecessors, [&](BlockId from) { return !leads_back(from, id); });
  block.follows_region = block.left_loop || ways_in > 1;
  if (block.follows_region) {
    (block.left_loop ? blocks_[block.left_loop].exits : blocks_[block.dominator].merges).push_back(id);
  }
}

}  // namespace sheen::dxil::lifting
