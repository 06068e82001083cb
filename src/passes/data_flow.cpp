#include "passes/data_flow.h"

namespace sheen::passes {

using namespace ir;

std::vector<Transfer> find_transfers(const Code& code) {
  std::vector<ValueId> ends(code.size());  // By label.
  for (const ValueId id : code.ids()) {
    if (code[id].op == Op::End) ends[code[id][0].index] = id;
  }
  std::vector<Transfer> transfers;
  for (const ValueId id : code.ids()) {
    const Instruction& it = code[id];
    if (it.op != Op::Loop && it.op != Op::Break && it.op != Op::Continue) continue;
    ValueId to = it.op == Op::Loop ? id : it.op == Op::Break ? ends[it[0].index] : it[0];
    for (uint32_t operand = 1; operand < it.count; ++operand) {
      do {
        ++to.index;
      } while (code[to].op == Op::Nop);
      transfers.push_back({id, operand, to});
    }
  }
  return transfers;
}

}  // namespace sheen::passes
