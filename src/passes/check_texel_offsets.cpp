#include "passes/passes.h"
#include "passes/report.h"

namespace sheen::passes {
namespace {

using namespace ir;

void check_offset(const Module& module, const Code& code, ValueId offset, Location at, Diagnostics& diagnostics) {
  const Instruction definition = module.definition(code, offset);
  if (definition.op == Op::Construct) {
    for (const ValueId part : definition.operands()) check_offset(module, code, part, at, diagnostics);
    return;
  }
  const std::optional<int64_t> texels = module.signed_value(offset);
  if (!texels) {
    report(module, at, diagnostics,
           "a texel offset must be a constant before Shader Model 6.7; a loop that it depends on needs [unroll]");
  } else if (*texels < -8 || *texels > 7) {
    report(module, at, diagnostics, "a texel offset must be from -8 to 7, but is {}", *texels);
  }
}

}  // namespace

void check_texel_offsets(const Module& module, Diagnostics& diagnostics) {
  constexpr uint32_t kOffset = SampleOperand::Offset;  // A `texel_load` has it in the same place.
  if (module.profile.minor >= 7) return;
  for (const Function& function : module.functions) {
    for (const Instruction& it : function.code.instructions) {
      if ((it.op == Op::Sample || it.op == Op::SampleExplicit || it.op == Op::TexelLoad) && it[kOffset]) {
        check_offset(module, function.code, it[kOffset], it.location, diagnostics);
      }
    }
  }
}

}  // namespace sheen::passes
