// The passes that take a lowered module to what a back end accepts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::dxil {
struct Options;
}  // namespace sheen::dxil

namespace sheen::driver {

enum class Target : uint8_t { Dxil, Spirv, Cpu, OpenCl, Intel };
inline constexpr std::string_view kTargetNames[] = {"dxil", "spirv", "cpu", "opencl", "intel"};
constexpr bool is_kernel(Target target) { return target >= Target::Cpu; }

// Tests verify and print the module here, and the benchmark reads its clock.
class PassObserver {
 public:
  virtual ~PassObserver() = default;
  virtual void after_pass(std::string_view name, ir::Module& module) = 0;
};

struct PassInfo;

// A pass that the user asks for.
struct PassRequest {
  const PassInfo* pass = nullptr;
  std::string spelling;             // As it was written, without its dash.
  std::vector<std::string> values;  // One for each of its options; none for all their defaults.
};

struct PipelineOptions {
  Target target = Target::Dxil;
  bool is_optimizing = true;  // Otherwise only what legality needs is run.
  // -Gis: everything is `precise`. The module must have had Form::PreciseMarkers since before it was lowered.
  bool is_ieee_strict = false;
  PassObserver* observer = nullptr;
  bool tolerates_failed_unroll = false;   // HLSL 2016 only warns.
  std::span<const PassRequest> requests;  // They run once the module is legal, and before it is made scalar.
  std::string_view stop_after;            // A pass's name, or kAfterRequests.
  uint32_t stop_count = 1;                // Which of its runs.
  std::string_view steps_done;            // Those of a pipeline that stopped, to resume it.
  // For the passes that report lines and registers.
  const SourceMap* sources = nullptr;
  const dxil::Options* dxil = nullptr;
  bool has_hardware_rays = false;  // A kernel's ray queries are then not the built-in library's.
};

inline constexpr std::string_view kAfterRequests = "requested";

struct Progress {
  // A digit for each pass that ran and each choice that was made. They alone decide what runs next.
  std::string steps;
  size_t requests_done = 0;
  bool has_stopped = false;
  std::string report;  // What the passes have to say.
};

// Stops at the first pass that reports an error.
Progress optimize(ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics);

// Runs these passes alone, each as `optimize` would. Commas part the names.
void run_listed_passes(std::string_view names, ir::Module& module, const PipelineOptions& options,
                       Diagnostics& diagnostics);
// After such a list: reports a form that the target's writer cannot take.
void check_ready_to_write(const ir::Module& module, Target target, Diagnostics& diagnostics);

}  // namespace sheen::driver
