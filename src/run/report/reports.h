// What `sheen run` can tell of a run, beyond its results. docs/debugging.md shows each report.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/probe.h"
#include "run/device.h"

namespace sheen::run {

struct ReportOptions {
  std::optional<std::array<uint32_t, 3>> trace;
  uint32_t trace_bytes = 1 << 20;
  bool lists_accesses = false;
  std::string profile_path;
  std::string coverage_path;
  std::string overdraw_path;

  bool is_any_wanted() const {
    return trace || lists_accesses || !profile_path.empty() || !coverage_path.empty() || !overdraw_path.empty();
  }
};

class Report;

// Instruments the shaders that the session compiles, and binds one more buffer for them to write. Errors are fatal.
class Reports final : public driver::Probe {
 public:
  Reports(const ReportOptions& options, Pipeline& pipeline, std::span<const Shader> shaders, Session& session);
  Reports(const Reports&) = delete;
  ~Reports() override;

  void after_lowering(ir::Module& module, const SourceMap& sources, Diagnostics& diagnostics) override;
  void after_legalizing(ir::Module& module, const SourceMap& sources) override;

  // Once the job has been read back. Text goes to the session's output.
  void write(std::vector<OutputFile>& files);

 private:
  void check_request(const ReportOptions& options, const Pipeline& pipeline, std::span<const Shader> shaders);
  template <class Step>
  void instrument_with(ir::Module& module, const SourceMap& sources, Step step);

  Session& session_;
  std::string_view option_needing_source_;
  Buffer buffer_;
  Slot vulkan_slot_;
  ir::GlobalId global_;  // In the module that is being compiled.
  std::vector<std::unique_ptr<Report>> reports_;
};

}  // namespace sheen::run
