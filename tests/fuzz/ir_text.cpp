// An input is a line of options, then IR. What the verifier accepts must survive printing, the passes and the back
// ends.
#include "driver/words.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/fuzz/targets.h"

namespace sheen::fuzz {
namespace {

Seeds ir_seeds(const Sample& sample) {
  if (sample.name.ends_with(".ir")) return {'\n' + sample.text};
  if (!sample.name.ends_with(".hlsl")) return {};
  Seeds seeds;
  const std::string_view target = sample.options.find("-spirv") != std::string::npos ? "-spirv" : "";
  for (const std::string_view point : {"lower", "final"}) {
    const std::string options = format("{} --stop-after={} -Fo saved.ir", sample.options, point);
    const CompileResult result = compile_checked(options, sample.name, sample.text);
    if (const OutputFile* saved = result.find(FileRole::Object))
      seeds.push_back(format("{}\n{}", target, saved->bytes));
  }
  return seeds;
}

void run_ir(std::string_view input) {
  const std::string_view options = driver::take_word(input, '\n');
  Diagnostics diagnostics;
  ir::Module module;
  if (!ir::parse(input, {}, module, diagnostics) || !ir::verify(module).empty()) return;
  const std::string printed = ir::print(module, {.locations = true});
  ir::Module again;
  require(ir::parse(printed, {}, again, diagnostics), "printed IR can be read", diagnostics.render({}));
  compile_to_both(options, "main.ir", input);
}

}  // namespace

const Target kIrText{"ir_text", ir_seeds, mutate_text, run_ir};

}  // namespace sheen::fuzz
