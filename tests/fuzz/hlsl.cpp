// An input is a line of options, then a source file.
#include "driver/words.h"
#include "tests/fuzz/targets.h"

namespace sheen::fuzz {
namespace {

Seeds hlsl_seeds(const Sample& sample) {
  return sample.name.ends_with(".hlsl") ? Seeds{sample.options + '\n' + sample.text} : Seeds{};
}

void run_hlsl(std::string_view input) {
  const std::string_view options = driver::take_word(input, '\n');
  compile_to_both(options, "main.hlsl", input);
}

}  // namespace

const Target kHlsl{"hlsl", hlsl_seeds, mutate_text, run_hlsl};

}  // namespace sheen::fuzz
