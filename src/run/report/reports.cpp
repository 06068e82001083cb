#include "run/report/reports.h"

#include "run/report/report.h"
#include "spirv/write.h"

namespace sheen::run {
namespace {

constexpr std::string_view kBufferName = "sheen.reports";
constexpr Slot kReportRegister{1, instrument::kToolsSpace};  // The passes on the command line have the first.

// In a set of its own. A heap may be in that set too, since no file names a heap's, but has a low binding.
Slot free_vulkan_slot(const Pipeline& pipeline) {
  constexpr uint32_t kBinding = 63;
  Slot slot{kBinding, 1};
  for (const Resource& resource : pipeline.resources) {
    if (resource.vulkan) slot.space = std::max(slot.space, resource.vulkan->space + 1);
  }
  return slot;
}

}  // namespace

Reports::Reports(const ReportOptions& options, Pipeline& pipeline, std::span<const Shader> shaders, Session& session)
    : session_(session),
      buffer_{{std::string(kBufferName)}, kFormats[0], 1, 0, {}, {Bytes(instrument::kWordBytes)}, {0}},
      vulkan_slot_(free_vulkan_slot(pipeline)) {
  check_request(options, pipeline, shaders);
  if (options.trace) reports_.push_back(make_trace_report(*options.trace, options.trace_bytes));
  if (options.lists_accesses) reports_.push_back(make_access_report(pipeline));
  if (!options.profile_path.empty() || !options.coverage_path.empty()) {
    reports_.push_back(make_profile_report(options.profile_path, options.coverage_path));
  }
  if (pipeline.draw && !options.overdraw_path.empty()) {
    reports_.push_back(make_overdraw_report(*pipeline.draw->render_target, options.overdraw_path));
  }
  pipeline.resources.push_back({{std::string(kBufferName)},
                                {"RWByteAddressBuffer", ir::ResourceKind::RawBuffer, true},
                                &buffer_,
                                nullptr,
                                nullptr,
                                kReportRegister,
                                vulkan_slot_});
  session.probe = this;
}

Reports::~Reports() { session_.probe = nullptr; }

void Reports::check_request(const ReportOptions& options, const Pipeline& pipeline, std::span<const Shader> shaders) {
  Diagnostics& diagnostics = session_.diagnostics;
  const bool has_pixels = std::ranges::count(pipeline.stages, ir::Stage::Pixel, &Stage::stage) != 0;
  if (!options.overdraw_path.empty() && !has_pixels)
    diagnostics.fatal({}, "--overdraw needs a draw with a pixel shader");
  if (options.trace && pipeline.draw && (!has_pixels || (*options.trace)[2] != 0)) {
    diagnostics.fatal({}, "in a draw, --trace X,Y follows a pixel, so it needs a pixel shader and takes no Z");
  }
  if (!options.coverage_path.empty()) option_needing_source_ = "--coverage";
  if (!options.profile_path.empty()) option_needing_source_ = "--profile";
  if (options.trace) option_needing_source_ = "--trace";

  const bool sees_every_stage =
      options.lists_accesses || !options.profile_path.empty() || !options.coverage_path.empty();
  for (size_t i = 0; i < shaders.size(); ++i) {
    const bool is_seen = sees_every_stage || !pipeline.draw || pipeline.stages[i].stage == ir::Stage::Pixel;
    if (is_seen && spirv::is_module(session_.read(shaders[i].path))) {
      diagnostics.fatal({}, "'{}' is SPIR-V, which cannot be instrumented; a report needs its HLSL", shaders[i].path);
    }
  }
}

template <class Step>
void Reports::instrument_with(ir::Module& module, const SourceMap& sources, Step step) {
  instrument::ToolBuffer room{global_, static_cast<uint32_t>(buffer_.size())};
  for (const std::unique_ptr<Report>& report : reports_) ((*report).*step)({module, sources, room});
  buffer_.elements[0].resize(room.size);
}

void Reports::after_lowering(ir::Module& module, const SourceMap& sources, Diagnostics& diagnostics) {
  const bool has_source = !module.debug_scopes.empty() && !module.origin.validator_minor;
  if (!option_needing_source_.empty() && !has_source) {
    diagnostics.fatal({}, "{} speaks of source lines, so it needs the shader's HLSL", option_needing_source_);
  }
  global_ =
      module.globals.add({.name = kBufferName,
                          .space = ir::Space::Resource,
                          .type = module.types.resource({ir::ResourceKind::RawBuffer, ir::ResourceAccess::ReadWrite}),
                          .binding = {.register_class = 'u',
                                      .register_index = kReportRegister.index,
                                      .register_space = kReportRegister.space,
                                      .vulkan_binding = vulkan_slot_.index,
                                      .vulkan_set = vulkan_slot_.space}});
  instrument_with(module, sources, &Report::after_lowering);
}

void Reports::after_legalizing(ir::Module& module, const SourceMap& sources) {
  instrument_with(module, sources, &Report::after_legalizing);
}

void Reports::write(std::vector<OutputFile>& files) {
  std::vector<uint32_t> words(buffer_.size() / instrument::kWordBytes);
  std::memcpy(words.data(), buffer_.elements[0].data(), buffer_.size());
  for (const std::unique_ptr<Report>& report : reports_) {
    const std::string text = report->write({words}, files, session_.diagnostics);
    if (!text.empty()) session_.output.append(session_.output.empty() ? "" : "\n").append(text);
  }
}

}  // namespace sheen::run
