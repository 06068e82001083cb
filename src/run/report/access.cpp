// --access: what was read and written, and what was out of range.
#include <tuple>

#include "instrument/probes.h"
#include "run/report/report.h"

namespace sheen::run {
namespace {

using instrument::kAccessKinds;
using instrument::RangeCheck;

// By AccessKind.
constexpr std::string_view kAccessNouns[] = {"read", "write", "counter update"};

// On Vulkan, the resources at one binding fill its array in turn.
uint32_t descriptor_reach(const Pipeline& pipeline) {
  uint64_t reach = 0;
  uint64_t total = 0;
  for (const Resource& resource : pipeline.resources) {
    const uint32_t first = std::max(resource.heap_index.value_or(0), resource.directx.value_or(Slot{}).index);
    total += resource.count();
    reach = std::max({reach, total, uint64_t{first} + resource.count()});
  }
  return static_cast<uint32_t>(std::min<uint64_t>(reach, UINT32_MAX));
}

class AccessReport final : public Report {
 public:
  explicit AccessReport(uint32_t descriptors) : descriptors_(descriptors) {}

  void after_legalizing(const Subject& subject) override {
    const instrument::AccessCounts counts = instrument::count_accesses(subject.module, descriptors_, subject.buffer);
    resources_.insert(resources_.end(), counts.resources.begin(), counts.resources.end());
    for (const RangeCheck& check : counts.checks) checks_.emplace_back(listing_.add(subject.sources, check.loc), check);
  }

  std::string write(const Recording& recording, std::vector<OutputFile>& /*files*/,
                    Diagnostics& /*diagnostics*/) override {
    return resources_text(recording) + faults_text(recording);
  }

 private:
  using Totals = std::map<uint32_t, std::array<uint64_t, kAccessKinds>>;  // By element.

  struct Fault {
    uint64_t count = 0;
    int32_t least = INT32_MAX;
    int32_t greatest = INT32_MIN;
    uint32_t limit = 0;
    const RangeCheck* check = nullptr;
  };

  // Stages share a resource by its name.
  Totals totals_of(const std::string& name, const Recording& recording) const {
    Totals totals;
    for (const instrument::CountedResource& resource : resources_) {
      for (uint32_t i = 0; resource.name == name && i < resource.elements * kAccessKinds; ++i) {
        const uint64_t count = recording.count(resource.counts + i * instrument::kCountBytes);
        if (count != 0) totals[i / kAccessKinds][i % kAccessKinds] += count;
      }
    }
    return totals;
  }

  std::string resources_text(const Recording& recording) const {
    std::vector<Cells> rows{{"resource", "reads", "writes", "counter"}};
    std::string idle;
    for (const instrument::CountedResource& resource : resources_) {
      if (&*std::ranges::find(resources_, resource.name, &instrument::CountedResource::name) != &resource) continue;
      const Totals totals = totals_of(resource.name, recording);
      if (totals.empty()) idle.append(idle.empty() ? "" : ", ").append(resource.name);
      for (const auto& [element, counts] : totals) {
        rows.push_back({resource.is_indexed ? format("{}[{}]", resource.name, element) : resource.name});
        for (const uint64_t count : counts) rows.back().push_back(count == 0 ? "-" : count_text(count));
      }
    }
    return (rows.size() == 1 ? "No resource was accessed.\n" : "Accesses:\n" + table_text(rows, "lrrr")) +
           (idle.empty() ? "" : format("Not accessed: {}\n", idle));
  }

  std::string faults_text(const Recording& recording) const {
    // Inlining and unrolling make copies of one access.
    std::map<std::tuple<Line, std::string, instrument::AccessKind, std::string_view>, Fault> faults;
    for (const auto& [line, check] : checks_) {
      const uint64_t count = recording.count(check.offset + RangeCheck::kFailures);
      if (count == 0) continue;
      Fault& fault = faults[{line, check.name, check.kind, check.index_word}];
      const auto least = static_cast<int32_t>(~recording.word(check.offset + RangeCheck::kLeast) ^ RangeCheck::kBias);
      const auto most = static_cast<int32_t>(recording.word(check.offset + RangeCheck::kGreatest) ^ RangeCheck::kBias);
      fault = {fault.count + count, std::min(fault.least, least), std::max(fault.greatest, most),
               std::max(fault.limit, recording.word(check.offset + RangeCheck::kLimit)), &check};
    }
    std::string text = faults.empty() ? "Nothing was out of range.\n" : "Out of range:\n";
    for (const auto& [key, fault] : faults) {
      const Line line = std::get<Line>(key);
      text += line.number == 0
                  ? format("  {}\n", fault_text(fault))
                  : format("  {}: {}\n    {}\n", listing_.place(line), fault_text(fault), listing_.excerpt(line));
    }
    return text;
  }

  static std::string fault_text(const Fault& fault) {
    const RangeCheck& check = *fault.check;
    const bool is_on_both_sides = fault.least < 0 && fault.greatest >= 0;
    const std::string indices = fault.least == fault.greatest
                                    ? std::to_string(fault.least)
                                    : format("{} {} {}", fault.least, is_on_both_sides ? "and" : "to", fault.greatest);
    return format(
        "{} of {} at {} {}{}, but {}", counted(fault.count, kAccessNouns[static_cast<size_t>(check.kind)]),
        check.name.empty() ? "a temporary" : check.name, check.index_word, is_on_both_sides ? "as far as " : "",
        indices,
        check.limit_word.empty() ? "nothing is bound there" : format("the {} is {}", check.limit_word, fault.limit));
  }

  uint32_t descriptors_;
  Listing listing_;
  std::vector<instrument::CountedResource> resources_;
  std::vector<std::pair<Line, RangeCheck>> checks_;
};

}  // namespace

std::unique_ptr<Report> make_access_report(const Pipeline& pipeline) {
  return std::make_unique<AccessReport>(descriptor_reach(pipeline));
}

}  // namespace sheen::run
