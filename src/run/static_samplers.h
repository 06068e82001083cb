// The samplers that a root signature defines.
#pragma once

#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/module.h"
#include "run/pipeline.h"

namespace sheen::run {

struct StaticSampler {
  Slot slot;
  kernel::library::Sampler state;
};

// From `file` if that is a DXIL container, and otherwise from the entry point. Anisotropic filters become linear.
std::vector<StaticSampler> find_static_samplers(std::string_view file, const ir::EntryPoint& entry,
                                                Diagnostics& diagnostics);

}  // namespace sheen::run
