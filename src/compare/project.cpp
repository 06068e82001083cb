#include "compare/project.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>

#include "batch/config.h"
#include "batch/plan.h"
#include "batch/project_files.h"
#include "driver/response_files.h"
#include "os/os.h"
#include "os/process.h"

namespace sheen::compare {
namespace {

namespace fs = std::filesystem;

std::string first_error(std::string_view messages) {
  const size_t start = messages.rfind('\n', messages.find("error")) + 1;
  return std::string(messages.substr(start, messages.find('\n', start) - start));
}

class Migration {
 public:
  Migration(const std::string& compiler, const batch::Settings& settings, const Effort& effort,
            Diagnostics& diagnostics)
      : compiler_(compiler), settings_(settings), effort_(effort) {
    std::error_code error;
    if (compiler.find('/') != std::string::npos) compiler_ = fs::absolute(compiler, error);
    if (scratch_.error()) diagnostics.fatal({}, "cannot make the directory '{}'", scratch_.path());
  }

  std::vector<Judgement> run(const std::vector<batch::Job>& jobs) const {
    std::vector<Judgement> judgements(jobs.size());
    std::atomic<size_t> next = 0;
    const auto work = [&](unsigned worker) {
      batch::ProjectFiles files(settings_.root());
      for (size_t i = next++; i < jobs.size(); i = next++)
        judgements[i] = judge_job(jobs[i], files, format("{}/{}", scratch_.path(), worker));
    };
    std::vector<std::thread> workers;
    for (unsigned i = 0; i < settings_.threads; ++i) workers.emplace_back(work, i);
    for (std::thread& worker : workers) worker.join();
    return judgements;
  }

 private:
  // Gives why it failed, or nothing.
  std::string run_other(std::span<const std::string_view> arguments, const std::string& stem, File& object) const {
    std::vector<std::string> words{compiler_};
    words.insert(words.end(), arguments.begin(), arguments.end());
    words.insert(words.end(), {"-Fo", stem + ".dxil"});
    os::remove_file(words.back());
    const os::Exit exit = os::run({words, settings_.root() + '.', stem});
    if (exit.error) return format("cannot start '{}': {}", compiler_, exit.error.message());
    DiskFiles disk;
    if (exit.succeeded() && !disk.read(words.back(), object)) return {};
    File messages;
    disk.read(stem, messages);
    return "the other compiler fails: " + first_error(messages.bytes);
  }

  // Neither compiler writes into the project.
  static std::vector<std::string_view> without_outputs(const std::vector<std::string_view>& arguments) {
    std::vector<std::string_view> kept;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string_view word = arguments[i];
      const bool names_output =
          word.size() >= 3 && (word.starts_with("-F") || word.starts_with("/F") || word.starts_with("-MF"));
      if (!names_output) kept.push_back(word);
      if (names_output && (word.size() == 3 || word == "-Fre" || word == "-Frs" || word == "-Fsh")) ++i;
    }
    return kept;
  }

  Judgement judge_job(const batch::Job& job, batch::ProjectFiles& files, const std::string& stem) const {
    const std::vector<std::string_view> arguments = without_outputs(job.arguments());
    File theirs;
    if (std::string failure = run_other(arguments, stem, theirs); !failure.empty()) return {Verdict::Error, failure};
    files.begin_job();
    const CompileResult ours = compile(arguments, files);
    if (!ours.succeeded) return {Verdict::Error, "Sheen fails: " + first_error(ours.diagnostics)};
    Diagnostics diagnostics;
    try {
      Build a(theirs.bytes, diagnostics);
      Build b(ours.object, diagnostics);
      if (!diagnostics.has_errors()) return judge(a, b, effort_);
    } catch (const CompileAborted&) {
      // The reason is among the diagnostics.
    } catch (const std::bad_alloc&) {
      return {Verdict::Error, "out of memory"};
    }
    return {Verdict::Error, diagnostics.list().back().message};
  }

  std::string compiler_;
  const batch::Settings& settings_;
  const Effort& effort_;
  os::ScratchDirectory scratch_;
};

Outcome report(const std::string& config, const std::vector<batch::Job>& jobs,
               const std::vector<Judgement>& judgements) {
  Outcome outcome{Verdict::Same};
  std::string summary;
  for (const Verdict verdict : {Verdict::Same, Verdict::Inconclusive, Verdict::Error, Verdict::Different}) {
    const std::string_view name = kVerdictNames[static_cast<size_t>(verdict)];
    size_t count = 0;
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (judgements[i].verdict != verdict) continue;
      ++count;
      outcome.verdict = verdict;
      outcome.result.text += format("{}:{}: {}\n  {}: {}\n{}", config, jobs[i].line, jobs[i].label(), name,
                                    judgements[i].reason, judgements[i].details);
    }
    summary += format("{} {} {}", summary.empty() ? "" : ",", count, name);
  }
  outcome.result.text +=
      format("\nA is the other compiler's, and B is Sheen's. Of {} shader(s):{}\n", jobs.size(), summary);
  return outcome;
}

}  // namespace

Outcome compare_project(const std::string& compiler, std::span<const std::string> arguments, const Effort& effort,
                        Diagnostics& diagnostics) {
  std::vector<std::string_view> words{"-o", "."};  // A build needs one, but nothing is written there.
  words.insert(words.end(), arguments.begin(), arguments.end());
  batch::Settings settings;
  std::vector<batch::Job> jobs;
  try {
    settings = batch::parse_settings(words);
    DiskFiles disk;
    jobs = batch::plan_jobs(driver::read_text_file(settings.config, "config", disk, diagnostics), settings);
  } catch (const batch::BuildError& error) {
    diagnostics.fatal({}, "{}{}", error.line == 0 ? "" : format("{}:{}: ", settings.config, error.line), error.message);
  }
  const size_t skipped = std::erase_if(jobs, [](const batch::Job& job) { return job.is_spirv; });
  if (jobs.empty()) diagnostics.fatal({}, "'{}' builds no DXIL", settings.config);
  Outcome outcome = report(settings.config, jobs, Migration(compiler, settings, effort, diagnostics).run(jobs));
  if (skipped != 0) outcome.result.text += format("{} other(s) build SPIR-V, and were not compared.\n", skipped);
  return outcome;
}

}  // namespace sheen::compare
