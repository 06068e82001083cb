// The passes that take a lowered module to what a back end accepts.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::driver {

enum class Target : uint8_t { Dxil, Spirv, Cpu };

// Tests verify and print the module here, and the benchmark reads its clock.
class PassObserver {
 public:
  virtual ~PassObserver() = default;
  virtual void after_pass(std::string_view name, ir::Module& module) = 0;
};

struct PipelineOptions {
  Target target = Target::Dxil;
  bool is_optimizing = true;  // Otherwise only what legality needs is run.
  // -Gis: everything is `precise`. The module must have had Form::PreciseMarkers since before it was lowered.
  bool is_ieee_strict = false;
  PassObserver* observer = nullptr;
  bool tolerates_failed_unroll = false;  // HLSL 2016 only warns.
};

// Stops at the first pass that reports an error.
void optimize(ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics);

// Runs one pass alone, as `optimize` would. Returns false if there is none of that name.
bool run_pass(std::string_view name, ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics);

}  // namespace sheen::driver
