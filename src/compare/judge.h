// Whether two builds of a shader do the same. docs/reliability.md explains the method.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/module.h"
#include "sheen/reflect.h"

namespace sheen::compare {

// The exit status.
enum class Verdict : uint8_t { Same, Different, Error, Inconclusive };
inline constexpr std::string_view kVerdictNames[] = {"same", "different", "error", "inconclusive"};

struct Build {
  // Errors are fatal.
  Build(std::string_view container, Diagnostics& diagnostics);

  ir::Module module;
  reflection::Module reflection;
};

struct Effort {
  std::vector<uint32_t> only_seed;  // Or empty.
  uint32_t seeds = 1000;
  uint64_t steps = 20'000'000;  // For each build. No seed is begun after them.
};

struct Judgement {
  Verdict verdict = Verdict::Error;
  std::string reason;   // One line.
  std::string details;  // Whole lines.
};

Judgement judge(Build& a, Build& b, const Effort& effort);

}  // namespace sheen::compare
