// One report: it instruments each stage, and afterwards reads what the stages recorded.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "instrument/inserter.h"
#include "run/report/listing.h"
#include "run/report/reports.h"

namespace sheen::run {

// A stage that is being compiled.
struct Subject {
  ir::Module& module;
  const SourceMap& sources;
  instrument::ToolBuffer& buffer;
};

// The buffer after the run, by byte offsets.
struct Recording {
  std::span<const uint32_t> words;

  std::span<const uint32_t> from(uint32_t offset) const { return words.subspan(offset / instrument::kWordBytes); }
  uint32_t word(uint32_t offset) const { return from(offset)[0]; }
  uint64_t count(uint32_t offset) const { return from(offset)[0] | uint64_t{from(offset)[1]} << 32; }
};

class Report {
 public:
  virtual ~Report() = default;

  // See driver::Probe.
  virtual void after_lowering(const Subject& /*subject*/) {}
  virtual void after_legalizing(const Subject& /*subject*/) {}
  // Gives the text to print.
  virtual std::string write(const Recording& recording, std::vector<OutputFile>& files, Diagnostics& diagnostics) = 0;
};

std::unique_ptr<Report> make_trace_report(const std::array<uint32_t, 3>& invocation, uint32_t log_bytes);
std::unique_ptr<Report> make_access_report(const Pipeline& pipeline);
// Either path may be empty.
std::unique_ptr<Report> make_profile_report(const std::string& page_path, const std::string& coverage_path);
std::unique_ptr<Report> make_overdraw_report(const Buffer& target, const std::string& path);

}  // namespace sheen::run
