// A function's regions as basic blocks, with no block or phi that could be left out.
#pragma once

#include <cstdint>
#include <vector>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::dxil {

using BlockId = Id<struct Block>;
using EdgeId = Id<struct Edge>;
using SpanId = Id<struct Span>;

// Instructions that follow each other in the IR too.
struct Span {
  IdRange<ir::ValueId> instructions;
  SpanId next;
};

struct Edge {
  BlockId from;
  BlockId to;
  ir::ValueId arm;      // Out of a switch: the `case`, which stands for one edge to each of its constants.
  uint32_t values = 0;  // Where the values for the phis start in FlowGraph::values.
  EdgeId next_out;
  EdgeId next_in;
};

struct Phi {
  ir::ValueId id;  // A result, a parameter, or an id past the end of the code.
  ir::TypeId type;
  uint32_t column;  // Among each edge's values.
};

struct Block {
  enum class End : uint8_t {
    Return,
    Jump,
    Branch,
    Switch,
    // Takes its first edge, out of a loop. A second edge back keeps the block, and its wave operations, in the loop.
    GuardedBreak,
  };

  End end = End::Return;
  ir::ValueId region;  // The `if` or `switch` that ends it.
  ir::ValueId loop;    // The loop that it branches back to the start of.
  SpanId first_span;
  SpanId last_span;
  EdgeId first_out;
  EdgeId first_in;
  uint32_t first_phi = 0;
  uint32_t phi_count = 0;
};

// Every block comes after those that dominate it.
struct FlowGraph {
  Table<BlockId, Block> blocks;
  Table<EdgeId, Edge> edges;
  Table<SpanId, Span> spans;
  std::vector<Phi> phis;
  std::vector<ir::ValueId> values;
  Table<ir::ValueId, ir::ValueId> replacements;  // For results that need no phi. It has a row for every id.
  bool has_guarded_break = false;

  ir::ValueId resolve(ir::ValueId value) const {
    return ir::is_local(value) && replacements[value] ? replacements[value] : value;
  }

  template <class Visit>
  void for_each_instruction(const Block& block, Visit visit) const {
    for (SpanId span = block.first_span; span; span = spans[span].next) {
      for (const ir::ValueId id : spans[span].instructions) visit(id);
    }
  }
};

// Reports a loop that nothing leaves.
FlowGraph make_flow_graph(ir::Module& module, const ir::Code& code, Diagnostics& diagnostics);

}  // namespace sheen::dxil
