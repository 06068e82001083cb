#include "batch/report.h"

#include <algorithm>
#include <map>

#include "base/format.h"
#include "base/path.h"
#include "driver/words.h"

namespace sheen::batch {
namespace {

constexpr size_t kMostNamedForError = 10;
constexpr size_t kMostNamed = 3;
constexpr size_t kMostSummaryRows = 5;

using JobNumbers = std::vector<size_t>;

// An error or a warning, with its includers, excerpts and notes.
struct Message {
  std::string_view text;
  std::string_view headline;  // What makes two the same, though different sources led to them.
  JobNumbers jobs;
};

bool is_caret_line(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line == "^" || (line.starts_with('\x1b') && line.find("m^\x1b") != line.npos);
}

std::vector<Message> split_messages(std::string_view text) {
  std::vector<Message> messages;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = driver::take_word(rest, '\n');
    const bool is_excerpt = is_caret_line(rest.substr(0, rest.find('\n')));
    const bool is_headline = !is_excerpt && std::min(line.find("error:"), line.find("warning:")) < line.find("note:");
    const bool opens = is_headline || (!is_excerpt && line.starts_with("In file included from "));
    if (messages.empty() || (opens && !messages.back().headline.empty())) messages.push_back({line.substr(0, 0)});
    Message& message = messages.back();
    message.text = {message.text.data(), rest.data()};
    if (is_headline) message.headline = line;
  }
  return messages;
}

// Sources in other directories reach one header by other paths, as `sub/../common.h`.
std::string key_of(const Message& message) {
  std::string_view line = message.headline;
  if (line.empty()) return std::string(message.text);
  while (line.starts_with('\x1b')) driver::take_word(line, 'm');
  const size_t place_size = std::min(line.find("error:"), line.find("warning:"));
  return tidy(line.substr(0, place_size), true).append(line.substr(std::min(place_size, line.size())));
}

std::string counted(size_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string job_list(std::span<const Job> jobs, const JobNumbers& numbers, size_t most, const std::string& config) {
  std::string text;
  for (size_t i = 0; i < std::min(numbers.size(), most); ++i) {
    const Job& job = jobs[numbers[i]];
    text += format("{}:{}: note: in {}\n", config, job.line, job.label());
  }
  if (numbers.size() > most) text += format("{}: note: and in {} more\n", config, numbers.size() - most);
  return text;
}

std::string slowest_text(std::span<const Job> jobs, std::span<const Outcome> outcomes) {
  JobNumbers compiled;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (outcomes[i].succeeded && !outcomes[i].was_cached) compiled.push_back(i);
  }
  std::ranges::stable_sort(compiled, std::greater{}, [&](size_t i) { return outcomes[i].seconds; });
  compiled.resize(std::min(compiled.size(), kMostSummaryRows));
  std::string text = compiled.empty() ? "" : "Slowest:\n";
  for (const size_t i : compiled) text += format("{:9.1f} ms  {}\n", outcomes[i].seconds * 1000, jobs[i].label());
  return text;
}

std::string identical_text(std::span<const Job> jobs, std::span<const Outcome> outcomes) {
  std::map<Digest, JobNumbers> by_object;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (outcomes[i].succeeded) by_object[outcomes[i].object].push_back(i);
  }
  std::vector<JobNumbers> groups;
  size_t repeats = 0;
  for (auto& [object, group] : by_object) {
    repeats += group.size() - 1;
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  if (groups.empty()) return {};
  std::ranges::sort(groups, [](const JobNumbers& a, const JobNumbers& b) {
    return a.size() != b.size() ? a.size() > b.size() : a[0] < b[0];
  });
  std::string text = format("Identical: {} came out as another did\n", counted(repeats, "permutation"));
  for (const JobNumbers& group : std::span(groups).first(std::min(groups.size(), kMostSummaryRows))) {
    text += format("{:9} x   {}\n", group.size(), jobs[group[0]].label());
    for (size_t i = 1; i < std::min(group.size(), kMostNamed); ++i)
      text += format("{:14}{}\n", "", jobs[group[i]].label());
    if (group.size() > kMostNamed) text += format("{:14}and {} more\n", "", group.size() - kMostNamed);
  }
  if (groups.size() > kMostSummaryRows)
    text +=
        format("  and {}; the manifest has each digest\n", counted(groups.size() - kMostSummaryRows, "smaller group"));
  return text;
}

}  // namespace

std::string messages_text(std::span<const Job> jobs, const BuildResult& result, const Settings& settings) {
  std::vector<Message> messages;
  std::map<std::string, size_t> by_key;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (!result.outcomes[i].messages) continue;
    for (const Message& message : split_messages(*result.outcomes[i].messages)) {
      const auto [known, is_new] = by_key.try_emplace(key_of(message), messages.size());
      JobNumbers& numbers = (is_new ? messages.emplace_back(message) : messages[known->second]).jobs;
      if (numbers.empty() || numbers.back() != i) numbers.push_back(i);
    }
  }
  std::string text = result.cache_problem.empty() ? "" : format("warning: {}\n", result.cache_problem);
  for (const Message& message : messages) {
    const bool is_error = message.headline.find("error:") < message.headline.find("warning:");
    text.append(message.text).append(message.text.ends_with('\n') ? "" : "\n");
    text += job_list(jobs, message.jobs, is_error ? kMostNamedForError : kMostNamed, settings.config);
  }
  return text;
}

std::string summary_text(std::span<const Job> jobs, const BuildResult& result, double seconds) {
  const size_t built = std::ranges::count(result.outcomes, true, &Outcome::succeeded);
  const size_t cached = std::ranges::count(result.outcomes, true, &Outcome::was_cached);
  std::string text = slowest_text(jobs, result.outcomes) + identical_text(jobs, result.outcomes);
  if (result.savings.tokens != 0 || result.savings.objects != 0) {
    text += format("Shared: the checking of {}, and the writing of {}\n", counted(result.savings.tokens, "token"),
                   counted(result.savings.objects, "object"));
  }
  return text + format("{} in {:.2f} s: {} compiled, {} from the cache, {} failed\n",
                       counted(jobs.size(), "permutation"), seconds, built - cached, cached, jobs.size() - built);
}

}  // namespace sheen::batch
