// The memory that a texture's, typed buffer's, sampler's or scene's descriptor points to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/abi.h"

namespace sheen::kernel::library {

struct Blob {
  std::vector<uint32_t> words;
  std::string error;  // Why there are no words.

  Descriptor descriptor() { return {words.data(), static_cast<uint32_t>(words.size() * sizeof(uint32_t))}; }
};

}  // namespace sheen::kernel::library
