#include "batch/plan.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "batch/config.h"
#include "batch/request.h"
#include "driver/words.h"

namespace sheen::batch {
namespace {

// With 32 bits, as ShaderMake has, two of 10,000 permutations would share a name once in a hundred builds.
std::string name_tag(Digest digest) { return format("_{:016X}", digest.low); }

// The source's path without its extension, and with nothing that could lead out of the output directory.
std::string stem_of(std::string_view source, bool keeps_directories) {
  std::string stem;
  while (!source.empty()) {
    const std::string_view part = driver::take_word(source, '/');
    if (source.empty()) {
      stem += part.substr(0, part.rfind('.'));
    } else if (keeps_directories && !part.empty() && part != "." && part != ".." && !part.ends_with(':')) {
      stem.append(part) += '/';
    }
  }
  return stem;
}

// As ShaderMake names it, but for the hash.
std::string name_of(std::string_view source, const Request& request) {
  std::string name = with_forward_slashes(request.subdirectory);
  if (!name.empty() && !name.ends_with('/')) name += '/';
  name += stem_of(source, name.empty());
  if (!request.entry_point.empty() && request.entry_point != "main") name += '_' + request.entry_point;
  name += request.suffix;
  if (request.defines.empty()) return name;
  std::vector<std::string> defines = request.defines;
  std::ranges::sort(defines);
  std::string joined;
  for (const std::string& define : defines) joined += define + ' ';
  return name + name_tag(digest_of(joined));
}

void pack(Job& job, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) job.packed_arguments.append(word) += '\0';
}

Job make_job(uint32_t line, Words words, const Request& request, bool is_spirv) {
  const std::string source = with_forward_slashes(words[0]);
  Job job{line,
          is_spirv,
          request.names_variable,
          source,
          request.profile,
          request.entry_point.empty() ? "main" : request.entry_point,
          request.defines,
          name_of(source, request)};
  if (leads_outside(job.name)) refuse(line, "the output '{}' would be outside the output directory", job.name);
  job.words = digest_of(source);
  for (const std::string& word : words.subspan(1)) job.words = job.words.then(word);
  if (job.profile.find('_') == std::string::npos) job.profile += '_' + request.shader_model;
  pack(job, {"-T", job.profile});
  if (!request.entry_point.empty()) pack(job, {"-E", request.entry_point});
  if (is_spirv) pack(job, {"-spirv"});
  for (const std::string& flag : is_spirv ? request.spirv_flags : request.dxil_flags) pack(job, {flag});
  pack(job, {source});
  return job;
}

// All but those that a label always has, each as its words after spaces.
std::vector<std::string> unlabelled_options(Words words, uint32_t line) {
  constexpr std::string_view kLabelled[] = {"-T", "-m", "-E", "-D", "-spirv"};
  std::vector<std::string> options;
  for (Words rest = words.subspan(words.empty() ? 0 : 1); !rest.empty();) {
    const Flag flag = take_flag(rest, line);
    if (std::ranges::count(kLabelled, flag.words[0]) != 0) continue;
    std::string& option = options.emplace_back();
    for (const std::string& word : flag.words) option += ' ' + word;
  }
  return options;
}

// The first permutation and the last differ in every set.
std::vector<std::string> options_outside_sets(const ConfigLine& line, uint64_t count) {
  std::vector<std::string> options = unlabelled_options(line.words_of(0), line.number);
  const std::vector<std::string> last = unlabelled_options(line.words_of(count - 1), line.number);
  std::erase_if(options, [&](const std::string& option) { return std::ranges::count(last, option) == 0; });
  return options;
}

// A line's jobs for one target stand together, since they have the most to share within a batch.
void add_jobs(const ConfigLine& line, const Request& common, const Settings& settings, std::vector<Job>& jobs) {
  const auto first = static_cast<ptrdiff_t>(jobs.size());
  const auto count = static_cast<uint64_t>(line.permutation_count());
  std::vector<std::string> fixed;
  for (uint64_t permutation = 0; permutation < count; ++permutation) {
    const std::vector<std::string> words = line.words_of(permutation);
    if (words.empty() || words[0].starts_with('-')) refuse(line.number, "a line starts with its source file");
    Request request = common;
    request.add(Words(words).subspan(1), line.number);
    if (request.profile.empty()) refuse(line.number, "'{}' has no profile; name one with -T, as in -T ps", words[0]);
    std::string choices;
    if (count > 1) {
      if (permutation == 0) fixed = options_outside_sets(line, count);
      for (const std::string& option : unlabelled_options(words, line.number))
        choices += std::ranges::count(fixed, option) == 0 ? option : "";
    }
    const auto add = [&](bool is_spirv) {
      jobs.emplace_back(make_job(line.number, words, request, is_spirv)).choices = choices;
    };
    if (settings.writes_dxil && !request.asks_for_spirv) add(false);
    if (settings.writes_spirv || request.asks_for_spirv) add(true);
  }
  std::stable_partition(jobs.begin() + first, jobs.end(), [](const Job& job) { return !job.is_spirv; });
}

// Some file systems ignore letter case.
Digest place_of(const Job& job) {
  std::string place = job.name + '.' + std::string(job.target());
  std::ranges::transform(place, place.begin(), to_lower);
  return digest_of(place);
}

// Drops a job that repeats another. Of jobs that differ but have one name, as under `-T {vs,ps}`, the first keeps it,
// so that adding a line leaves no old shader under a name that a program loads.
void separate_names(std::vector<Job>& jobs) {
  std::set<Digest> seen;
  std::erase_if(jobs,
                [&](const Job& job) { return !seen.insert(digest_of(job.name).then(job.packed_arguments)).second; });
  std::set<Digest> taken;
  for (Job& job : jobs) {
    while (!taken.insert(place_of(job)).second) job.name += name_tag(job.words);
  }
}

void add_outputs(Job& job, const Settings& settings) {
  const std::string path = job.name + (job.is_spirv ? ".spv" : ".dxil");
  if (settings.writes_binaries) pack(job, {"-Fo", path});
  if (!settings.writes_headers) return;
  pack(job, {"-Fh", path + ".h"});
  if (job.names_variable) return;
  std::string variable = format("g_{}_{}", job.name.substr(job.name.rfind('/') + 1), job.target());
  std::ranges::replace_if(
      variable, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  pack(job, {"-Vn", variable});
}

}  // namespace

std::vector<std::string_view> Job::arguments() const {
  std::vector<std::string_view> words;
  for (std::string_view rest = packed_arguments; !rest.empty();) words.push_back(driver::take_word(rest, '\0'));
  return words;
}

std::string Job::label() const {
  std::string text = format("{} -T {}", source, profile);
  if (entry_point != "main") text += " -E " + entry_point;
  for (const std::string& define : defines) text += " -D " + define;
  return text + choices + (is_spirv ? " -spirv" : "");
}

std::vector<Job> plan_jobs(std::string_view config_text, const Settings& given) {
  Settings settings = given;
  Request common;
  common.add(settings.flags, 0);
  settings.writes_spirv |= std::exchange(common.asks_for_spirv, false);
  settings.writes_dxil |= !settings.writes_spirv;
  const std::vector<ConfigLine> lines = read_config(config_text, std::exchange(common.defines, {}));

  double count = 0;
  for (const ConfigLine& line : lines) {
    count += line.permutation_count() * (settings.writes_dxil && settings.writes_spirv ? 2 : 1);
    if (count > kMostJobs)
      refuse(line.number, "this line brings the build to {:.12g} permutations; the limit is {}", count, kMostJobs);
  }
  std::vector<Job> jobs;
  jobs.reserve(static_cast<size_t>(count));
  for (const ConfigLine& line : lines) add_jobs(line, common, settings, jobs);
  separate_names(jobs);

  const auto start_of = [&, total = jobs.size()](uint64_t batch) {
    return jobs.begin() + static_cast<ptrdiff_t>(total * batch / settings.batch_count);
  };
  jobs.erase(start_of(settings.batch), jobs.end());
  jobs.erase(jobs.begin(), start_of(settings.batch - 1));
  for (Job& job : jobs) add_outputs(job, settings);
  return jobs;
}

}  // namespace sheen::batch
