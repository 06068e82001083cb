// Checks and signs a DXIL container from any compiler. docs/validation.md lists the rules.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sheen/export.h"

namespace sheen {

enum class Validation : uint8_t {
  Whole,
  RootSignature,  // Against the bindings that the container declares. It signs only a root signature that is alone.
};

struct ValidateResult {
  bool succeeded = false;
  std::string diagnostics;  // The rule that it breaks, or what could not be checked.
  std::string container;    // After success, the same bytes but for the digest.
};

SHEEN_API ValidateResult validate(std::string_view container, Validation what = Validation::Whole);

}  // namespace sheen
