#include "dxil/write/check_nodes.h"

#include <algorithm>

#include "dxil/write/select.h"

namespace sheen::dxil {
namespace {

// The instructions that can run before `stop` first has.
std::vector<bool> reached_before(const SelectedFunction& node, ir::ValueId stop) {
  const FlowGraph& graph = node.graph;
  std::vector<bool> is_reached(node.function->code.size());
  std::vector<bool> is_seen(graph.blocks.size());
  SmallVector<BlockId> pending{BlockId{0}};
  while (!pending.empty()) {
    const Block& block = graph.blocks[pending.back()];
    pending.pop_back();
    bool has_stopped = false;
    graph.for_each_instruction(block, [&](ir::ValueId id) {
      is_reached[id.index] = !has_stopped;
      has_stopped |= id == stop;
    });
    for (EdgeId edge = block.first_out; edge && !has_stopped; edge = graph.edges[edge].next_out) {
      const BlockId next = graph.edges[edge].to;
      if (!is_seen[next.index]) pending.push_back(next);
      is_seen[next.index] = true;
    }
  }
  return is_reached;
}

}  // namespace

void check_completed_records(const ir::Module& module, const SelectedFunction& node, Diagnostics& diagnostics) {
  const ir::Code& code = node.function->code;
  for (const ir::ValueId id : code.ids()) {
    if (!is_call(code[id]) || Call(module, code[id]).op != DxOp::OutputComplete) continue;
    const ir::ValueId records = Call(module, code[id])[0];
    std::vector<bool> is_reached;
    for (ir::ValueId use{id.index + 1}; use.index < code.size(); ++use.index) {
      if (std::ranges::count(code[use].operands(), records) == 0) continue;
      if (is_reached.empty()) is_reached = reached_before(node, id);
      if (is_reached[use.index]) continue;
      diagnostics.error(module.source_loc(code[use].location), "these records cannot be used after 'OutputComplete'");
      return diagnostics.note(module.source_loc(code[id].location), "they are completed here");
    }
  }
}

}  // namespace sheen::dxil
