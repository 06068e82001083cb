// What is fuzzed. A finding ends the process: a sanitizer's report, a failed assertion or a failed `require`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/fuzz/mutations.h"
#include "tests/fuzz/samples.h"

namespace sheen::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  Seeds (*seeds)(const Sample& sample);
  // May borrow from `other`, which is another input.
  void (*mutate)(std::string& input, std::string_view other, Random& random);
  void (*run)(std::string_view input);
};

extern const Target kHlsl, kIrText, kContainer, kRootSignature, kConfig;
inline constexpr const Target* kTargets[] = {&kHlsl, &kIrText, &kContainer, &kRootSignature, &kConfig};

void require(bool holds, std::string_view promise, std::string_view evidence = "");

// Takes options as one line, and reads only `source` and the samples' includes. Every pass must leave valid IR.
CompileResult compile_checked(std::string_view options, std::string_view name, std::string_view source);
// Then, if that made DXIL, also to SPIR-V.
void compile_to_both(std::string_view options, std::string_view name, std::string_view source);

}  // namespace sheen::fuzz
