// --profile and --coverage: from the counts of blocks to those of lines.
#include "run/report/profile.h"

#include "instrument/probes.h"
#include "run/report/report.h"

namespace sheen::run {
namespace {

class ProfileReport final : public Report {
 public:
  ProfileReport(std::string page_path, std::string coverage_path)
      : page_path_(std::move(page_path)), coverage_path_(std::move(coverage_path)) {}

  void after_lowering(const Subject& subject) override {
    std::vector<instrument::CountedFunction> functions =
        instrument::count_lines(subject.module, subject.sources, subject.buffer);
    Counted& stage = stages_.emplace_back(Counted{std::move(functions)});
    const auto keep = [&](SourceLoc loc) {
      stage.places[loc.offset] = {listing_.add(subject.sources, loc), subject.sources.position(loc).column};
    };
    for (const instrument::CountedFunction& function : stage.functions) {
      for (const instrument::CountedBranch& branch : function.branches) keep(branch.loc);
      for (const instrument::CountedBlock& block : function.blocks) {
        for (const instrument::CountedLine& line : block.lines) keep(line.loc);
      }
    }
  }

  std::string write(const Recording& recording, std::vector<OutputFile>& files, Diagnostics& /*diagnostics*/) override {
    Profile profile{listing_};
    for (const Counted& stage : stages_) {
      for (const instrument::CountedFunction& function : stage.functions) add(profile, stage, function, recording);
    }
    double work = 0;
    for (const auto& [line, counts] : profile.lines) work += counts.work;
    for (auto& [line, counts] : profile.lines) counts.work /= std::max(work, 1.0);

    if (!coverage_path_.empty()) files.push_back({coverage_path_, lcov_text(profile)});
    if (page_path_.empty())
      return format("{} of {} ran.\n", profile.lines_run(), counted(profile.lines.size(), "line"));
    files.push_back({page_path_, profile_page(profile)});
    return summary(profile);
  }

 private:
  // One stage.
  struct Counted {
    std::vector<instrument::CountedFunction> functions;
    std::map<uint32_t, std::pair<Line, uint32_t>> places;  // The line and column of each location.
  };

  // A function may have several copies, for several stages or template arguments. Their counts add up.
  static void add(Profile& profile, const Counted& stage, const instrument::CountedFunction& function,
                  const Recording& recording) {
    const auto runs_of = [&](uint32_t block) { return recording.count(function.blocks[block].runs); };
    std::map<Line, LineProfile> lines;
    for (const instrument::CountedBlock& block : function.blocks) {
      const uint64_t runs = recording.count(block.runs);
      const uint64_t lanes = recording.count(block.lanes);
      for (const instrument::CountedLine& part : block.lines) {
        LineProfile& line = lines[stage.places.at(part.loc.offset).first];
        if (runs > line.runs) line = {runs, lanes, line.work};
        line.work += static_cast<double>(std::max(runs, lanes)) * part.operations;
      }
    }
    for (const auto& [line, counts] : lines) {
      LineProfile& total = profile.lines[line];
      const bool has_lanes = (total.runs == 0 || total.lanes != 0) && (counts.runs == 0 || counts.lanes != 0);
      total = {total.runs + counts.runs, has_lanes ? total.lanes + counts.lanes : 0, total.work + counts.work};
    }
    profile.calls[{stage.places.at(function.loc.offset).first, function.name}] += runs_of(0);
    for (const instrument::CountedBranch& branch : function.branches) {
      std::vector<uint64_t>& arms = profile.branches[stage.places.at(branch.loc.offset)];
      arms.resize(std::max(arms.size(), branch.arms.size()));
      for (size_t i = 0; i < branch.arms.size(); ++i) arms[i] += runs_of(branch.arms[i]);
    }
  }

  std::string summary(const Profile& profile) const {
    constexpr size_t kShownLines = 5;
    std::vector<Cells> rows{{"work", "runs", "lanes"}};
    for (const Line line : profile.hottest_lines(kShownLines)) {
      const LineProfile& counts = profile.lines.at(line);
      const std::optional<double> share = counts.active_share();
      rows.push_back({percent_text(counts.work), count_text(counts.runs), share ? percent_text(*share) : "-",
                      listing_.place(line), listing_.excerpt(line)});
    }
    return "Hottest lines:\n" + table_text(rows, "rrrll");
  }

  std::string page_path_;
  std::string coverage_path_;
  Listing listing_;
  std::vector<Counted> stages_;
};

}  // namespace

std::vector<Line> Profile::hottest_lines(size_t most) const {
  std::vector<Line> hottest;
  for (const auto& [line, counts] : lines) {
    if (counts.work > 0) hottest.push_back(line);
  }
  std::ranges::stable_sort(hottest, std::greater{}, [&](Line line) { return lines.at(line).work; });
  hottest.resize(std::min(most, hottest.size()));
  return hottest;
}

size_t Profile::lines_run() const {
  return std::ranges::count_if(lines, [](const auto& line) { return line.second.runs != 0; });
}

std::unique_ptr<Report> make_profile_report(const std::string& page_path, const std::string& coverage_path) {
  return std::make_unique<ProfileReport>(page_path, coverage_path);
}

}  // namespace sheen::run
