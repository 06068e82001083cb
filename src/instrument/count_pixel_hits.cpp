#include "instrument/inserter.h"
#include "instrument/observers.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

class HitCounter final : public Inserter {
 public:
  HitCounter(ir::Module& module, const Root& root, const HitOptions& options)
      : Inserter(module, module.functions[root.function], options.buffer), root_(root), options_(options) {}

 private:
  void before(ValueId /*id*/, const ir::Instruction& it) override {
    if (it.op != Op::Return) return;
    const ir::ValueList position = invocation_id(builder_, root_);
    const ValueId pixel = builder_.binary(Op::Add, position[0], with(Op::Mul, position[1], options_.width));
    const ValueId hits = with(Op::Add, with(Op::Mul, pixel, kWordBytes), options_.offset);
    atomic(Op::AtomicAdd, hits, u32(1));
    if (!options_.adds_cost) return;
    const uint32_t plane = options_.pixels * kWordBytes;
    const ValueId cost = builder_.load(word_at(u32(options_.offset + 2 * plane)));
    atomic(Op::AtomicAdd, with(Op::Add, hits, plane), cost);
  }

  const Root& root_;
  const HitOptions& options_;
};

}  // namespace

void add_positions(ir::Module& module, uint32_t row, Diagnostics& diagnostics) {
  for (const Root& root : roots_of(module)) {
    if (add_position(module, root, row) || row == 0) continue;  // Zero is also what names no row.
    diagnostics.warning(Warning::Unnamed, module.entry_points[root.entry].loc,
                        "row {} of the inputs is not free, so SV_Position comes after the others", row);
  }
}

void count_pixel_hits(ir::Module& module, const HitOptions& options) {
  for (const Root& root : roots_of(module)) {
    if (root.stage == ir::Stage::Pixel) HitCounter(module, root, options).run();
  }
}

}  // namespace sheen::instrument
