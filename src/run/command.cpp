#include "run/command.h"

#include <cmath>
#include <new>

#include "driver/arguments.h"
#include "driver/pass_table.h"
#include "driver/response_files.h"
#include "driver/words.h"
#include "instrument/log.h"
#include "run/device.h"
#include "run/file/read.h"
#include "run/png.h"
#include "run/report/reports.h"
#include "run/results.h"

namespace sheen::run {
namespace {

constexpr std::string_view kUsage = R"(Usage: sheen run PIPELINE.yaml SHADER... [OPTION]...

Runs a shader on the buffers that a pipeline file describes, and checks its Results.
A draw takes one SHADER for each stage, in the file's order, or one that has them all.
The exit status is 0 if every result holds, 1 if one does not, and 2 if nothing could be checked.

)";

struct Save {
  std::string buffer;
  std::string path;
};

struct Device {
  std::string_view name;
  decltype(prepare_on_cpu)* prepare;
  std::array<std::string_view, 2> flags;  // The compiler's.
};

constexpr Device kDevices[] = {{"cpu", prepare_on_cpu, {"--target", "cpu"}},
                               {"opencl", prepare_on_opencl, {"--target", "opencl"}},
                               {"vulkan", prepare_on_vulkan, {"-spirv", "-fspv-target-env=vulkan1.3"}}};

struct Request {
  bool wants_help = false;
  const Device* place = kDevices;
  bool has_timeout = false;
  DeviceOptions device;
  ReportOptions reports;
  std::vector<Save> saves;
  std::vector<std::string> paths;  // The pipeline's, and those of the shaders that come straight after it.
  std::vector<std::string> flags;  // The compiler's.
};

bool store_device(Request& request, const std::string& name) {
  request.place = std::ranges::find(kDevices, name, &Device::name);
  return request.place != std::end(kDevices);
}

bool store_save(Request& request, const std::string& text) {
  const size_t equal = text.find('=');
  request.saves.push_back({text.substr(0, equal), text.substr(equal + 1)});
  return equal != std::string::npos && equal + 1 < text.size();
}

bool store_timeout(Request& request, const std::string& text) {
  constexpr double kLongest = 1e9;
  const double seconds = real_value(kFloat32, parse_channel(kFloat32, text).value_or(0));
  if (!(seconds > 0)) return false;
  request.device.timeout = std::chrono::milliseconds(std::max(std::llround(std::min(seconds, kLongest) * 1000), 1LL));
  request.has_timeout = true;
  return true;
}

template <uint32_t DeviceOptions::*kField>
bool store_count(Request& request, const std::string& text) {
  request.device.*kField = static_cast<uint32_t>(parse_channel({"", Number::Unsigned, 2}, text).value_or(0));
  return request.device.*kField != 0;
}

std::optional<uint64_t> parse_word(std::string_view text) {
  return parse_channel({"", Number::Unsigned, sizeof(uint32_t)}, std::string(text));
}

// What is left out is zero.
bool store_trace(Request& request, const std::string& text) {
  std::string_view rest = text;
  for (uint32_t& coordinate : request.reports.trace.emplace()) {
    const std::optional<uint64_t> number = parse_word(driver::take_word(rest, ','));
    coordinate = static_cast<uint32_t>(number.value_or(0));
    if (!number || rest.empty()) return number.has_value();
  }
  return false;
}

bool store_trace_size(Request& request, const std::string& text) {
  const uint64_t bytes = parse_word(text).value_or(0);
  request.reports.trace_bytes = static_cast<uint32_t>(bytes - bytes % sizeof(uint32_t));
  return bytes >= instrument::kSmallestLog && bytes <= instrument::kLargestLog;
}

bool store_access(Request& request, const std::string& text) {
  request.reports.lists_accesses = true;
  return text.empty();
}

// A forgotten name must not take the next option for its own.
template <std::string ReportOptions::*kField>
bool store_path(Request& request, const std::string& text) {
  request.reports.*kField = text;
  return !text.empty() && !text.starts_with('-');
}

struct RunOption {
  std::string_view name;
  std::string_view value;  // None if it takes none.
  std::string_view help;
  bool (*store)(Request&, const std::string&);
};

constexpr RunOption kRunOptions[] = {
    {"--device", "NAME", "cpu (the default) or opencl, for HLSL or DXIL; or vulkan, for HLSL or SPIR-V", store_device},
    {"--save", "BUFFER=FILE", "Write a buffer afterwards: as an image if FILE ends in .png, else its bytes",
     store_save},
    {"--timeout", "SECONDS", "Stop a shader that runs for longer; 10 by default, or 60 with a report", store_timeout},
    {"--wave-size", "LANES", "4 to 128, if the shader and the device allow it", store_count<&DeviceOptions::wave_size>},
    {"--threads", "COUNT", "For the cpu device; one for each core by default",
     store_count<&DeviceOptions::thread_count>},
    {"--trace", "X,Y,Z", "Print the lines that one thread or pixel runs, and what they assign", store_trace},
    {"--trace-size", "BYTES", "The room for that, from 64 bytes to 1 GB; 1 MB by default", store_trace_size},
    {"--access", "", "Print which resources were read and written, and what was out of range", store_access},
    {"--profile", "FILE.html", "Write the source, with each line's runs and active lanes",
     store_path<&ReportOptions::profile_path>},
    {"--coverage", "FILE", "Write the counts of lines, branches and calls for lcov",
     store_path<&ReportOptions::coverage_path>},
    {"--overdraw", "FILE.png", "Write a heat map of how often a draw shaded each pixel",
     store_path<&ReportOptions::overdraw_path>},
};

std::string run_help() {
  std::string text(kUsage);
  for (const RunOption& option : kRunOptions) {
    text += format("  {:<22}{}\n", format("{} {}", option.name, option.value), option.help);
  }
  return text + "\nOther options go to the compiler. -T and -E are taken from the pipeline file unless given.\n";
}

Request parse_request(std::span<const std::string> arguments, Session& session) {
  Request request;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::string_view name = std::string_view(argument).substr(0, argument.find('='));
    const RunOption* option = std::ranges::find(kRunOptions, name, &RunOption::name);
    if (option != std::end(kRunOptions)) {
      const bool is_joined = name.size() < argument.size();
      const bool takes_next = !is_joined && !option->value.empty();
      if (takes_next && ++i == arguments.size()) session.diagnostics.fatal({}, "expected {} {}", name, option->value);
      const std::string value = is_joined ? argument.substr(name.size() + 1) : takes_next ? arguments[i] : "";
      if (!option->store(request, value)) {
        session.diagnostics.error({}, "{} cannot take '{}'", name, value);
        session.diagnostics.note({}, "{} {}: {}", name, option->value, option->help);
      }
    } else if (argument == "--help" || argument == "-help" || argument == "-h") {
      request.wants_help = true;
    } else {
      // dxc's options may begin with a slash, but no short one has a second slash or an extension.
      const bool is_option =
          argument.starts_with('-') || (argument.starts_with('/') && argument.find_first_of("/.", 1) == argument.npos);
      (is_option || !request.flags.empty() ? request.flags : request.paths).push_back(argument);
    }
  }
  if (request.reports.is_any_wanted() && !request.has_timeout) request.device.timeout = std::chrono::minutes(1);
  return request;
}

class Run {
 public:
  Run(Session& session, const Request& request)
      : session_(session), request_(request), pipeline_(read_pipeline(request.paths[0], session)) {}

  Verdict run(std::vector<OutputFile>& files, std::string& failures) {
    const std::vector<Shader> shaders = choose_shaders();
    for (const Save& save : request_.saves) buffer_to(save);
    std::optional<Reports> reports;
    if (request_.reports.is_any_wanted()) reports.emplace(request_.reports, pipeline_, shaders, session_);
    const std::unique_ptr<Job> job = request_.place->prepare(pipeline_, shaders, request_.device, session_);
    job->execute();
    job->read_back();
    for (const Save& save : request_.saves) files.push_back({save.path, contents_for(save)});
    if (reports) reports->write(files);
    return check_results(failures);
  }

 private:
  std::vector<Shader> choose_shaders() {
    const std::span<const std::string> paths = std::span(request_.paths).subspan(1);
    if (paths.size() > 1 && paths.size() != pipeline_.stages.size()) {
      session_.diagnostics.fatal({}, "the pipeline has {} stage(s), but {} shaders are named", pipeline_.stages.size(),
                                 paths.size());
    }
    std::vector<Shader> shaders;
    for (const Stage& stage : pipeline_.stages) {
      shaders.push_back(shader_for(stage, paths.empty() ? "" : paths[shaders.size() % paths.size()]));
    }
    return shaders;
  }

  // Without a `path`, the shader is among the flags.
  Shader shader_for(const Stage& stage, const std::string& path) {
    const auto profile = [&](uint32_t minor) { return format("{}_6_{}", ir::info(stage.stage).prefix, minor); };
    std::vector<std::string> arguments{"-T", profile(driver::kNewestShaderModel), "-E", stage.name};
    arguments.insert(arguments.end(), request_.place->flags.begin(), request_.place->flags.end());
    for (const std::string& flag : request_.flags) {
      if (!is_for_other_stages(flag, stage)) arguments.push_back(flag);
    }
    arguments.push_back(path);

    Diagnostics diagnostics;
    const driver::Options options = driver::parse_arguments(arguments, session_.files, diagnostics);
    session_.absorb({.succeeded = !diagnostics.has_errors(),
                     .diagnostics = diagnostics.has_errors() ? diagnostics.render(session_.sources) : ""});
    if (options.action != driver::Action::Compile || options.stop_after || !options.object_path.empty() ||
        !options.header_path.empty()) {
      session_.diagnostics.fatal({}, "'run' writes none of the compiler's outputs; --save writes a buffer");
    }
    if (!pipeline_.draw) {
      if (options.profile->stage != stage.stage) {
        session_.diagnostics.fatal(stage.loc, "this is a compute shader, but -T names a {} shader",
                                   ir::info(options.profile->stage).name);
      }
      return {options.input, options.entry_point, arguments};
    }
    // The stages of a draw share -T's shader model, and nothing else of it.
    arguments.insert(arguments.end(), {"-T", profile(options.profile->minor), "-E", stage.name});
    return {options.input, stage.name, arguments};
  }

  // A pass that fits no stage at all is left for the compiler to report.
  bool is_for_other_stages(std::string_view flag, const Stage& stage) const {
    const driver::PassInfo* pass =
        flag.starts_with('-') ? driver::find_pass(flag.substr(1, flag.find(',') - 1)) : nullptr;
    const auto fits = [&](const Stage& it) { return pass->stages.has(it.stage); };
    return pass != nullptr && !fits(stage) && std::ranges::any_of(pipeline_.stages, fits);
  }

  const Buffer& buffer_to(const Save& save) {
    const auto buffer = std::ranges::find(pipeline_.buffers, save.buffer, &Buffer::name);
    if (buffer == pipeline_.buffers.end()) {
      session_.diagnostics.fatal({}, "--save names '{}', but the pipeline has no such buffer", save.buffer);
    }
    return *buffer;
  }

  std::string contents_for(const Save& save) {
    const Buffer& buffer = buffer_to(save);
    if (has_png_name(save.path)) return encode_png(buffer, session_.diagnostics);
    std::string bytes;
    for (const Bytes& element : buffer.elements) bytes.append(element.begin(), element.end());
    return bytes;
  }

  Verdict check_results(std::string& failures) {
    Verdict verdict = Verdict::Holds;
    for (const Result& result : pipeline_.results) {
      Diagnostics diagnostics;  // Its own, since there is no limit to these errors.
      if (!check_result(result, diagnostics)) verdict = Verdict::DoesNotHold;
      failures += diagnostics.render(session_.sources);
    }
    return verdict;
  }

  Session& session_;
  const Request& request_;
  Pipeline pipeline_;
};

}  // namespace

Outcome run_command(std::span<const std::string_view> arguments, FileSource& files) {
  Session session(files);
  Outcome outcome;
  std::string failures;
  try {
    const Request request = parse_request(
        driver::expand_response_files(arguments, files, session.paths_read, session.diagnostics), session);
    if (request.wants_help) return {Verdict::Holds, {.succeeded = true, .text = run_help()}};
    if (request.paths.empty()) {
      session.diagnostics.error({}, "expected a pipeline file first; 'sheen run --help' explains");
    }
    if (!session.diagnostics.has_errors()) outcome.verdict = Run(session, request).run(outcome.result.files, failures);
  } catch (const CompileAborted&) {
    outcome.result.files.clear();
  } catch (const std::bad_alloc&) {
    outcome.result.files.clear();
    failures = "error: out of memory\n";
  }
  outcome.result.succeeded = outcome.verdict == Verdict::Holds;
  outcome.result.text = std::move(session.output);
  outcome.result.diagnostics = session.compiler_messages + session.diagnostics.render(session.sources) + failures;
  outcome.result.dependencies = std::move(session.paths_read);
  return outcome;
}

}  // namespace sheen::run
