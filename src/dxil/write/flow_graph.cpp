// The builder is either inside a block, or at a set of edges that have nowhere to go yet. It makes a block only for an
// instruction, so edges pass straight through regions that end together.
#include "dxil/write/flow_graph.h"

#include <algorithm>

#include "base/small_vector.h"
#include "dxil/write/select.h"

namespace sheen::dxil {
namespace {

using ir::Op;
using ir::ValueId;

constexpr uint32_t kNever = UINT32_MAX;

class GraphBuilder {
 public:
  GraphBuilder(ir::Module& module, const ir::Code& code, Diagnostics& diagnostics)
      : module_(module), code_(code), diagnostics_(diagnostics) {}

  FlowGraph run() {
    graph_.replacements.resize(code_.size());
    current_ = graph_.blocks.add({});
    regions_.push_back({});
    for (const ValueId id : code_.ids()) {
      if (ir::info(code_[id].op).effect == ir::Effect::Control) {
        visit_control(id, code_[id]);
      } else if (code_[id].op != Op::Nop) {
        visit_instruction(id, code_[id]);
      }
    }
    loose_ = regions_[0].breaks;
    if (loose_) open_block();
    return std::move(graph_);
  }

 private:
  // The first is the function, which a `return` breaks from.
  struct Region {
    ValueId label;
    EdgeId breaks;
    BlockId block;  // A loop's header, or the block that an `if` or `switch` ends.
    EdgeId newest_arm;
    // Loops.
    EdgeId continues;
    EdgeId guards;
    uint32_t first_continue = kNever;
    bool is_left = false;
  };
  using Ids = SmallVector<ValueId>;

  bool is_reachable() const { return current_ || loose_; }
  bool is_loop(const Region& region) const { return region.label && code_[region.label].op == Op::Loop; }
  ValueId carried(EdgeId edge, uint32_t column) const { return graph_.values[graph_.edges[edge].values + column]; }

  void visit_instruction(ValueId id, const ir::Instruction& instruction) {
    if (!is_reachable()) return;
    Block& block = graph_.blocks[open_block()];
    if (block.last_span && graph_.spans[block.last_span].instructions.last == id.index) {
      ++graph_.spans[block.last_span].instructions.last;
    } else {
      const SpanId span = graph_.spans.add({{id.index, id.index + 1}});
      (block.last_span ? graph_.spans[block.last_span].next : block.first_span) = span;
      block.last_span = span;
    }
    if (instruction.op == Op::TargetConvergent || instruction.op == Op::TargetWrite) {
      const DxOpInfo& op = info(Call(module_, instruction).op);
      if (op.traits.has(DxTrait::Wave)) newest_wave_op_ = id.index;
      if (instruction.op == Op::TargetConvergent || op.memory == Memory::Barrier) newest_convergent_op_ = id.index;
    }
  }

  void visit_control(ValueId id, const ir::Instruction& instruction) {
    switch (instruction.op) {
      case Op::Block:
      case Op::If:
      case Op::Switch:
      case Op::Loop: return begin_region(id, instruction);
      case Op::Else:
      case Op::Case: return begin_arm(id);
      case Op::End: return end_region(id);
      case Op::Break:
      case Op::Continue: {
        size_t depth = regions_.size() - 1;
        while (regions_[depth].label != instruction[0]) --depth;
        return leave(id, depth, instruction.operands().subspan(1));
      }
      case Op::Return:
      case Op::Unreachable: return leave(id, 0, {});  // DXIL has no `unreachable`.
      default: return;
    }
  }

  Ids following(ValueId id, Op op) const {
    Ids ids;
    for (++id.index; id.index < code_.size() && (code_[id].op == op || code_[id].op == Op::Nop); ++id.index) {
      if (code_[id].op == op) ids.push_back(id);
    }
    return ids;
  }

  void begin_region(ValueId id, const ir::Instruction& instruction) {
    Region region{.label = id};
    if (is_reachable() && (!results_.empty() || instruction.op == Op::If || instruction.op == Op::Switch)) open_block();
    if (is_reachable() && instruction.op == Op::Loop) {
      const EdgeId entries = separate(take_edges(instruction.operands().subspan(1)), instruction.count - 1);
      region.block = current_ = graph_.blocks.add({.first_phi = static_cast<uint32_t>(graph_.phis.size())});
      connect(entries, current_);
      uint32_t column = 0;
      for (const ValueId parameter : following(id, Op::Parameter)) add_phi(parameter, code_[parameter].type, column++);
    } else if (is_reachable() && instruction.op != Op::Block) {
      region.block = std::exchange(current_, {});
      graph_.blocks[region.block].end = instruction.op == Op::If ? Block::End::Branch : Block::End::Switch;
      graph_.blocks[region.block].region = id;
    }
    regions_.push_back(region);
    if (instruction.op == Op::If) begin_arm({});
  }

  void begin_arm(ValueId arm) {
    Region& region = regions_.back();
    if (!region.block) return;
    loose_ = graph_.edges.add({.from = region.block, .arm = arm});
    (region.newest_arm ? graph_.edges[region.newest_arm].next_out : graph_.blocks[region.block].first_out) = loose_;
    region.newest_arm = loose_;
  }

  void end_region(ValueId id) {
    const Region region = regions_.back();
    regions_.pop_back();
    if (is_loop(region) && region.block) end_loop(region);
    loose_ = region.breaks;
    results_ = following(id, Op::Result);
    if (!loose_ || graph_.edges[loose_].next_in) return;
    for (uint32_t i = 0; i < results_.size(); ++i) graph_.replacements[results_[i]] = carried(loose_, i);
    results_.clear();
  }

  void end_loop(const Region& loop) {
    if (!loop.is_left) diagnostics_.error(module_.source_loc(code_[loop.label].location), "this loop never ends");
    const uint32_t count = code_[loop.label].count - 1;
    EdgeId continues = loop.continues;
    // A driver may read two edges back as two loops, and lanes would then not rejoin at each iteration.
    if (continues && graph_.edges[continues].next_in && newest_convergent_op_ > loop.label.index) {
      loose_ = continues;
      for (uint32_t i = 0; i < count; ++i) results_.push_back(graph_.replacements.add({}));
      const Ids merged = results_;
      open_block(loop.block);
      continues = take_edges(merged);
    }
    continues = separate(continues, count);
    for (EdgeId edge = continues; edge; edge = graph_.edges[edge].next_in) {
      graph_.blocks[graph_.edges[edge].from].loop = loop.label;
    }
    connect(continues, loop.block);
    connect(loop.guards, loop.block);
  }

  void leave(ValueId id, size_t depth, ir::Values values) {
    if (!is_reachable()) return;
    const bool continues = code_[id].op == Op::Continue;
    const size_t outermost_left = continues ? depth + 1 : depth;
    for (size_t i = outermost_left; i < regions_.size(); ++i) regions_[i].is_left = true;
    guard_wave_ops(outermost_left);
    Region& target = regions_[depth];
    if (continues) target.first_continue = std::min(target.first_continue, id.index);
    EdgeId& list = continues ? target.continues : target.breaks;
    list = join(take_edges(values), list);
  }

  // Blocks that lead only out of a loop are not part of it, so a driver would run them once for the lanes of all its
  // iterations. That changes what their wave operations give.
  void guard_wave_ops(size_t outermost_left) {
    uint32_t diverged = kNever;
    for (size_t i = regions_.size() - 1; i >= std::max<size_t>(outermost_left, 1); --i) {
      Region& region = regions_[i];
      if (!is_loop(region)) {
        if (region.block) diverged = region.label.index;
        continue;
      }
      if (newest_wave_op_ <= std::min(diverged, region.first_continue)) return;
      const BlockId block = open_block();
      const EdgeId back = graph_.edges.add({.from = block, .values = static_cast<uint32_t>(graph_.values.size())});
      for (const ValueId parameter : following(region.label, Op::Parameter)) {
        graph_.values.push_back(module_.undefined(code_[parameter].type));
      }
      region.guards = join(back, region.guards);
      loose_ = graph_.edges.add({.from = block, .next_out = back});
      graph_.blocks[block].end = Block::End::GuardedBreak;
      graph_.blocks[block].first_out = loose_;
      graph_.has_guarded_break = true;
      current_ = {};
      return;
    }
  }

  // Gives the edges that lead here, each carrying its own version of `values`. Nothing is reachable afterwards.
  EdgeId take_edges(ir::Values values) {
    if (current_) {
      loose_ = graph_.edges.add({.from = current_});
      graph_.blocks[current_].end = Block::End::Jump;
      graph_.blocks[std::exchange(current_, {})].first_out = loose_;
    }
    for (EdgeId edge = loose_; edge; edge = graph_.edges[edge].next_in) {
      const auto start = static_cast<uint32_t>(graph_.values.size());
      for (const ValueId value : values) {
        const ValueId* result = std::ranges::lower_bound(results_, value.index, {}, &ValueId::index);
        const bool is_result = result != results_.end() && *result == value;
        graph_.values.push_back(is_result ? carried(edge, static_cast<uint32_t>(result - results_.begin()))
                                          : graph_.resolve(value));
      }
      graph_.edges[edge].values = start;
    }
    results_.clear();
    return std::exchange(loose_, {});
  }

  EdgeId join(EdgeId first, EdgeId second) {
    if (!first) return second;
    EdgeId last = first;
    while (graph_.edges[last].next_in) last = graph_.edges[last].next_in;
    graph_.edges[last].next_in = second;
    return first;
  }

  void connect(EdgeId edges, BlockId to) {
    for (EdgeId edge = edges; edge; edge = graph_.edges[edge].next_in) graph_.edges[edge].to = to;
    graph_.blocks[to].first_in = join(edges, graph_.blocks[to].first_in);
  }

  // A phi cannot tell apart two edges from one block, so where their values differ one gets a block of its own.
  EdgeId separate(EdgeId edges, uint32_t count) {
    if (count == 0) return edges;
    first_edge_from_.resize(graph_.blocks.size());
    for (EdgeId edge = edges; edge; edge = graph_.edges[edge].next_in) first_edge_from_[graph_.edges[edge].from] = {};
    EdgeId separated;
    while (edges) {
      EdgeId edge = std::exchange(edges, std::exchange(graph_.edges[edges].next_in, {}));
      EdgeId& first = first_edge_from_[graph_.edges[edge].from];
      if (!first) first = edge;
      const auto values_of = [&](EdgeId of) {
        return std::span(graph_.values).subspan(graph_.edges[of].values, count);
      };
      if (!std::ranges::equal(values_of(edge), values_of(first))) {
        const BlockId detour = graph_.blocks.add({.end = Block::End::Jump});
        connect(edge, detour);
        edge = graph_.edges.add({.from = detour, .values = graph_.edges[edge].values});
        graph_.blocks[detour].first_out = edge;
      }
      graph_.edges[edge].next_in = std::exchange(separated, edge);
    }
    return separated;
  }

  void add_phi(ValueId id, ir::TypeId type, uint32_t column) {
    graph_.phis.push_back({id, type, column});
    ++graph_.blocks[current_].phi_count;
  }

  // Gives the block that the next instruction belongs in. If it is a loop's latch, its phis match the header's.
  BlockId open_block(BlockId header = {}) {
    if (current_) return current_;
    const Edge only = graph_.edges[loose_];
    if (!only.next_in && graph_.blocks[only.from].end == Block::End::Jump) {
      loose_ = {};
      graph_.blocks[only.from].end = Block::End::Return;
      graph_.blocks[only.from].first_out = {};
      return current_ = only.from;
    }
    const EdgeId edges = separate(std::exchange(loose_, {}), results_.size());
    current_ = graph_.blocks.add({.first_phi = static_cast<uint32_t>(graph_.phis.size())});
    connect(edges, current_);
    for (uint32_t i = 0; i < results_.size(); ++i) {
      EdgeId dissenter = edges;
      while (dissenter && carried(dissenter, i) == carried(edges, i)) dissenter = graph_.edges[dissenter].next_in;
      if (dissenter) {
        add_phi(results_[i], header ? graph_.phis[graph_.blocks[header].first_phi + i].type : code_[results_[i]].type,
                i);
      } else {
        graph_.replacements[results_[i]] = carried(edges, i);
      }
    }
    results_.clear();
    return current_;
  }

  ir::Module& module_;
  const ir::Code& code_;
  Diagnostics& diagnostics_;
  FlowGraph graph_;
  std::vector<Region> regions_;
  BlockId current_;
  EdgeId loose_;  // If there is no current block, the edges that lead here.
  Ids results_;   // What those carry, if there are several.
  Table<BlockId, EdgeId> first_edge_from_;
  uint32_t newest_wave_op_ = 0;
  uint32_t newest_convergent_op_ = 0;
};

}  // namespace

FlowGraph make_flow_graph(ir::Module& module, const ir::Code& code, Diagnostics& diagnostics) {
  return GraphBuilder(module, code, diagnostics).run();
}

}  // namespace sheen::dxil
