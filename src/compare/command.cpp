#include "compare/command.h"

#include <algorithm>
#include <charconv>
#include <new>
#include <optional>

#include "compare/project.h"
#include "driver/response_files.h"
#include "driver/words.h"
#include "dxil/read.h"

namespace sheen::compare {
namespace {

constexpr std::string_view kUsage = R"(Usage: sheen compare A B [OPTION]...
       sheen compare --against DXC CONFIG [OPTION]...

Checks that two builds of a shader have one interface, and give the same results on made-up inputs.
Each is a DXIL container from any compiler, or HLSL for Sheen to compile.
--against does so for each permutation of a config for sheen build, as the program DXC and Sheen compile it.
The exit status is 0 if they are the same, 1 if they differ, 2 after an error, and 3 if nothing could be concluded.

  --seeds COUNT         Try at most this many sets of inputs; 1000 by default
  --seed SEED           Try only this one, and show all that the differing thread read
  --steps THOUSANDS     Begin no seed after each build has run this many instructions; 20000 by default
  --a FLAGS, --b FLAGS  Compiler options for one side, as one argument

Other options go to the compiler, for both sides.
)";

struct Request {
  bool wants_help = false;
  std::optional<std::string> other_compiler;
  Effort effort;
  std::vector<std::string> paths;
  std::vector<std::string> flags;
  std::vector<std::string> side_flags[2];
};

uint32_t whole_number(std::string_view option, std::string_view text, uint32_t least, Diagnostics& diagnostics) {
  uint32_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size() || number < least)
    diagnostics.fatal({}, "{} takes a whole number from {} up, not '{}'", option, least, text);
  return number;
}

Request parse_request(std::span<const std::string> arguments, Diagnostics& diagnostics) {
  Request request;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::string name = argument.substr(0, argument.find('='));
    const auto value = [&] {
      if (name.size() < argument.size()) return argument.substr(name.size() + 1);
      if (++i == arguments.size()) diagnostics.fatal({}, "{} needs a value", name);
      return arguments[i];
    };
    if (name == "--seeds") {
      request.effort.seeds = whole_number(name, value(), 1, diagnostics);
    } else if (name == "--seed") {
      const std::string text = value();
      std::string_view rest = text;
      request.effort.only_seed.clear();
      do {
        request.effort.only_seed.push_back(whole_number(name, driver::take_word(rest, '.'), 0, diagnostics));
      } while (!rest.empty());
    } else if (name == "--against") {
      request.other_compiler = value();
    } else if (name == "--steps") {
      request.effort.steps = whole_number(name, value(), 1, diagnostics) * uint64_t{1000};
    } else if (name == "--a" || name == "--b") {
      request.side_flags[name == "--a" ? 0 : 1] = driver::split_arguments(value());
    } else if (argument == "--help" || argument == "-help" || argument == "-h") {
      request.wants_help = true;
    } else {
      const bool is_path = request.flags.empty() && request.paths.size() < 2 && !argument.starts_with('-');
      (is_path ? request.paths : request.flags).push_back(argument);
    }
  }
  return request;
}

class Command {
 public:
  explicit Command(FileSource& files) : files_(files) {}

  Outcome run(std::span<const std::string_view> arguments) {
    try {
      request_ = parse_request(
          driver::expand_response_files(arguments, files_, outcome_.result.dependencies, diagnostics_), diagnostics_);
      if (request_.wants_help) return {Verdict::Same, {.succeeded = true, .text = std::string(kUsage)}};
      request_.other_compiler ? compare_config() : compare_pair();
    } catch (const CompileAborted&) {
      // The reason is among the diagnostics.
    } catch (const std::bad_alloc&) {
      diagnostics_.error({}, "out of memory");
    }
    outcome_.result.diagnostics += diagnostics_.render(SourceMap{});
    return std::move(outcome_);
  }

 private:
  void compare_config() {
    if (request_.paths.size() != 1 || !request_.side_flags[0].empty() || !request_.side_flags[1].empty())
      diagnostics_.fatal({}, "expected one config, as in: sheen compare --against dxc shaders.cfg");
    request_.flags.push_back(request_.paths[0]);
    outcome_ = compare_project(*request_.other_compiler, request_.flags, request_.effort, diagnostics_);
  }

  void compare_pair() {
    if (request_.paths.size() != 2)
      diagnostics_.fatal({}, "expected two shaders first; 'sheen compare --help' explains");
    const std::string containers[] = {container_of(0), container_of(1)};
    if (!has_compiled_ && !request_.flags.empty())
      diagnostics_.fatal({}, "both shaders are compiled already, so '{}' has no use", request_.flags[0]);
    std::optional<Build> builds[2];
    for (const size_t side : {0, 1}) {
      try {
        builds[side].emplace(containers[side], diagnostics_);
      } catch (const CompileAborted&) {
        diagnostics_.note({}, "in '{}'", request_.paths[side]);
      }
    }
    if (!builds[0] || !builds[1] || diagnostics_.has_errors()) return;
    const Judgement judgement = judge(*builds[0], *builds[1], request_.effort);
    outcome_.verdict = judgement.verdict;
    outcome_.result.text = format("{}: {}\n{}", kVerdictNames[static_cast<size_t>(judgement.verdict)], judgement.reason,
                                  judgement.details);
  }

  std::string container_of(size_t side) {
    const std::string& path = request_.paths[side];
    const std::vector<std::string>& own_flags = request_.side_flags[side];
    File file;
    if (const std::error_code error = files_.read(path, file))
      diagnostics_.fatal({}, "cannot read '{}': {}", path, error.message());
    if (dxil::is_container(file.bytes) && own_flags.empty()) return std::move(file.bytes);

    has_compiled_ = true;
    std::vector<std::string_view> arguments(request_.flags.begin(), request_.flags.end());
    arguments.insert(arguments.end(), own_flags.begin(), own_flags.end());
    arguments.push_back(path);
    CompileResult result = compile(arguments, files_);
    if (!result.succeeded) {
      outcome_.result.diagnostics = std::move(result.diagnostics);
      throw CompileAborted{};
    }
    if (!dxil::is_container(result.object)) diagnostics_.fatal({}, "these options make no DXIL of '{}'", path);
    return std::move(result.object);
  }

  FileSource& files_;
  Diagnostics diagnostics_;
  Request request_;
  bool has_compiled_ = false;
  Outcome outcome_;
};

}  // namespace

Outcome compare_command(std::span<const std::string_view> arguments, FileSource& files) {
  return Command(files).run(arguments);
}

}  // namespace sheen::compare
