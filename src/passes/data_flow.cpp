#include "passes/data_flow.h"

#include "passes/region_ends.h"

namespace sheen::passes {

using namespace ir;

std::vector<Transfer> find_transfers(const Code& code) {
  const RegionEnds ends(code);
  std::vector<Transfer> transfers;
  for (const ValueId id : code.ids()) {
    const Instruction& it = code[id];
    if (it.op != Op::Loop && it.op != Op::Break && it.op != Op::Continue) continue;
    const ValueId target = it.op == Op::Loop ? id : it.op == Op::Break ? ends[it[0]] : it[0];
    for (uint32_t i = 1; i < it.count; ++i) transfers.push_back({id, i, ValueId{target.index + i}});
  }
  return transfers;
}

}  // namespace sheen::passes
