// --trace: one invocation's lines, with what each assigned.
#include <bit>
#include <cmath>

#include "instrument/log.h"
#include "instrument/probes.h"
#include "run/report/report.h"

namespace sheen::run {
namespace {

// Floats have the fewest digits that tell them from their neighbours.
std::string number_text(ir::Scalar scalar, uint64_t bits) {
  const ir::ScalarInfo& facts = ir::info(scalar);
  const auto real = std::bit_cast<double>(bits);
  if (scalar == ir::Scalar::Bool) return bits != 0 ? "true" : "false";
  if (facts.is_float && std::isnan(real)) return "NaN";
  if (facts.is_float) return facts.bits == 64 ? format("{}", real) : format("{}", static_cast<float>(real));
  if (!facts.is_signed) return std::to_string(bits);
  return std::to_string(facts.bits == 64 ? static_cast<int64_t>(bits) : static_cast<int32_t>(bits));
}

class TraceReport final : public Report {
 public:
  TraceReport(const std::array<uint32_t, 3>& invocation, uint32_t log_bytes)
      : invocation_(invocation), log_bytes_(log_bytes) {}

  void after_lowering(const Subject& subject) override {
    const ir::Stage stage = subject.module.profile.stage;
    if (stage != ir::Stage::Compute && stage != ir::Stage::Pixel) return;
    name_ = stage == ir::Stage::Pixel ? format("pixel {},{}", invocation_[0], invocation_[1])
                                      : format("thread {},{},{}", invocation_[0], invocation_[1], invocation_[2]);
    trace_ = instrument::trace_source(subject.module, subject.sources, invocation_, log_bytes_, subject.buffer);
    for (const instrument::SourceStep& step : trace_.steps) lines_.push_back(listing_.add(subject.sources, step.loc));
  }

  std::string write(const Recording& recording, std::vector<OutputFile>& /*files*/, Diagnostics& diagnostics) override {
    const instrument::Log log =
        instrument::read_log(recording.from(trace_.log).first(log_bytes_ / instrument::kWordBytes), trace_.records);
    if (log.is_damaged) diagnostics.fatal({}, "the trace is damaged; the shader may have written out of range");
    std::map<uint64_t, Path> paths;
    for (const instrument::LogRecord& record : log.records) follow(paths[record.values[0]], record);
    if (paths.empty() && !log.is_truncated) {
      diagnostics.warning(Warning::Unnamed, {}, "the shader did not run for {}, so there is no trace", name_);
    }
    std::string text;
    for (const auto& [number, path] : paths) {
      text += paths.size() == 1 ? format("Trace of {}:\n", name_)
                                : format("Trace of {}, fragment {} of {}:\n", name_, number, paths.size());
      text += table_text(path.rows, "lll");
    }
    if (!log.is_truncated) return text;
    diagnostics.warning(Warning::Unnamed, {}, "the trace filled its {} bytes; --trace-size BYTES allows more",
                        log_bytes_);
    return text + "The trace is truncated here.\n";
  }

 private:
  struct Path {
    std::vector<Cells> rows;
    std::vector<ir::FunctionId> calls;
    bool has_met_nan = false;
    // Of the last row.
    Line line;
    size_t depth = 0;
    std::optional<uint32_t> last_assignment;
  };

  // Steps on one line share a row, until a loop comes round to the same assignment.
  void follow(Path& path, const instrument::LogRecord& record) const {
    const instrument::SourceStep& step = trace_.steps[record.site];
    const Line line = lines_[record.site];
    // Nothing recurses, so a function that is among the calls has been returned to.
    path.calls.erase(std::ranges::find(path.calls, step.function), path.calls.end());
    if (line.number == 0) return path.calls.clear();
    const size_t depth = path.calls.size();
    path.calls.push_back(step.function);
    const bool repeats = !step.text.empty() && path.last_assignment >= record.site;
    if (line != path.line || depth != path.depth || repeats) {
      std::string bars;
      for (size_t i = 0; i < depth; ++i) bars += "| ";
      path.rows.push_back({listing_.place(line), bars + listing_.excerpt(line), ""});
      path.line = line;
      path.depth = depth;
      path.last_assignment.reset();
    }
    if (step.text.empty()) return;
    std::string& values = path.rows.back().back();
    values.append(values.empty() ? "" : "; ").append(fill(path, record));
    path.last_assignment = record.site;
  }

  std::string fill(Path& path, const instrument::LogRecord& record) const {
    std::string text;
    bool has_nan = false;
    size_t next = 1;
    for (const char c : trace_.steps[record.site].text) {
      if (c != instrument::kHole) {
        text += c;
        continue;
      }
      const std::string number = number_text(trace_.records[record.site][next], record.values[next]);
      has_nan |= number == "NaN";
      text += number;
      ++next;
    }
    return has_nan && !std::exchange(path.has_met_nan, true) ? text + "  <-- first NaN" : text;
  }

  std::array<uint32_t, 3> invocation_;
  uint32_t log_bytes_;
  std::string name_;
  instrument::SourceTrace trace_;
  Listing listing_;
  std::vector<Line> lines_;  // For each step.
};

}  // namespace

std::unique_ptr<Report> make_trace_report(const std::array<uint32_t, 3>& invocation, uint32_t log_bytes) {
  return std::make_unique<TraceReport>(invocation, log_bytes);
}

}  // namespace sheen::run
