// Counts the threads and the waves that enter each block of the source.
#include <algorithm>

#include "instrument/probes.h"
#include "instrument/source_view.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

class LineCounter final : public Inserter {
 public:
  LineCounter(ir::Module& module, ir::Function& function, const SourceMap& sources, ToolBuffer& buffer,
              CountedFunction& counted)
      : Inserter(module, function, buffer.global),
        sources_(sources),
        buffer_(buffer),
        counted_(counted),
        locations_(written_locations(module, function)),
        branch_entered_(code_.size()) {
    find_branches();
  }

 private:
  using BranchId = Id<CountedBranch>;

  void find_branches() {
    SmallVector<BranchId> open;
    BranchId entered;
    for (const ValueId id : code_.ids()) {
      const ir::Instruction& it = code_[id];
      if (it.op == Op::Nop) continue;
      branch_entered_[id] = std::exchange(entered, {});
      if (ir::has_trait(it.op, ir::Trait::Opens)) open.push_back({});
      if ((it.op == Op::If || it.op == Op::Switch) && function_at(module_, it.location) != nullptr) {
        open.back() = {static_cast<uint32_t>(counted_.branches.size())};
        counted_.branches.push_back({module_.source_loc(it.location)});
      }
      if (it.op == Op::If || it.op == Op::Else || it.op == Op::Case) entered = open.back();
      if (it.op == Op::End) open.pop_back();
    }
  }

  void at_block(IdRange<ValueId> ids) override {
    CountedBlock block;
    if (counted_.blocks.empty()) add_line(block, counted_.loc, 0);
    for (const ValueId id : ids) {
      for (const ir::Note& note : ir::notes_before(code_, id)) {
        if (function_at(module_, note.location) != nullptr) add_line(block, module_.source_loc(note.location), 0);
      }
      if (locations_[id]) add_line(block, locations_[id], is_operation(code_[id]) ? 1 : 0);
    }
    const BranchId branch = branch_entered_[ValueId{ids.first}];
    if (block.lines.empty() && !branch) return;
    if (branch) counted_.branches[branch.index].arms.push_back(static_cast<uint32_t>(counted_.blocks.size()));
    block.runs = buffer_.allocate(kCountBytes);
    block.lanes = buffer_.allocate(kCountBytes);
    count(block);
    counted_.blocks.push_back(std::move(block));
  }

  void add_line(CountedBlock& block, SourceLoc loc, uint32_t operations) const {
    if (block.lines.empty() || !is_same_line(sources_, block.lines.back().loc, loc)) block.lines.push_back({loc});
    block.lines.back().operations += operations;
  }

  // Rather than something that only names or moves a value, which costs nothing once it is optimised.
  bool is_operation(const ir::Instruction& it) const {
    if (it.op == Op::Load || it.op == Op::Store) {
      const ir::Space space = old_type(it[0]).space;
      return space != ir::Space::Local && space != ir::Space::Private && space != ir::Space::Resource;
    }
    return it.op != Op::Construct && it.op != Op::Extract && it.op != Op::Precise && it.op != Op::Bitcast &&
           types_[it.type].kind != ir::TypeKind::Pointer && ir::info(it.op).effect != ir::Effect::Control;
  }

  // One lane speaks for its wave. It must not be a helper, whose writes are dropped.
  void count(const CountedBlock& block) {
    const ir::Stage stage = module_.profile.stage;
    if (stage != ir::Stage::Pixel && stage != ir::Stage::Compute) return add_to_count(u32(block.runs), u32(1));
    ValueId is_live = module_.boolean(true);
    if (stage == ir::Stage::Pixel)
      is_live = builder_.unary(Op::Not, builder_.emit(Op::IsHelperLane, ir::kBool, ir::Values{}));
    const ValueId live = builder_.emit(Op::WaveCountBits, ir::kU32, {is_live});
    const ValueId earlier = builder_.emit(Op::WavePrefixCountBits, ir::kU32, {is_live});
    builder_.begin_if(builder_.binary(Op::And, is_live, builder_.compare(Op::Eq, earlier, u32(0))));
    add_to_count(u32(block.runs), live);
    add_to_count(u32(block.lanes), builder_.emit(Op::WaveLaneCount, ir::kU32, ir::Values{}));
    builder_.end();
  }

  const SourceMap& sources_;
  ToolBuffer& buffer_;
  CountedFunction& counted_;
  Table<ValueId, SourceLoc> locations_;
  Table<ValueId, BranchId> branch_entered_;  // At the first instruction of each arm.
};

}  // namespace

std::vector<CountedFunction> count_lines(ir::Module& module, const SourceMap& sources, ToolBuffer& buffer) {
  std::vector<CountedFunction> functions;
  for (ir::Function& function : module.functions) {
    const auto& instructions = function.code.instructions;
    const auto is_in_source = [&](const ir::Instruction& it) { return function_at(module, it.location) != nullptr; };
    const auto first = std::ranges::find_if(instructions, is_in_source);
    if (first == instructions.end()) continue;
    const ir::DebugScope& scope = *function_at(module, first->location);
    functions.push_back({std::string(scope.name), scope.loc});
    LineCounter(module, function, sources, buffer, functions.back()).run();
  }
  return functions;
}

}  // namespace sheen::instrument
