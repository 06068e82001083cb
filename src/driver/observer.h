// What --verify-ir, --reparse-ir, --print-after, --time-passes and a Probe do between one phase and the next.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/diagnostics.h"
#include "driver/options.h"
#include "driver/probe.h"
#include "sheen/compile.h"

namespace sheen::driver {

inline constexpr std::string_view kInvalidIr = "the IR is invalid after";  // The fuzzers look for it.

class Observer final : public PassObserver {
 public:
  Observer(const Options& options, CompileResult& result, Diagnostics& diagnostics, const SourceMap& sources,
           Probe* probe);

  // Adds the time since the last call to the phase.
  void after_phase(std::string_view name);
  void after_pass(std::string_view name, ir::Module& module) override;

  std::string time_report() const;

 private:
  const Options& options_;
  CompileResult& result_;
  Diagnostics& diagnostics_;
  const SourceMap& sources_;
  Probe* probe_;
  uint64_t phase_start_ = 0;
};

}  // namespace sheen::driver
