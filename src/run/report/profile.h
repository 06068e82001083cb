// How often each line ran, and the forms in which that is shown.
#pragma once

#include <optional>
#include <string>

#include "run/report/listing.h"

namespace sheen::run {

struct LineProfile {
  uint64_t runs = 0;   // Of its busiest part, summed over threads.
  uint64_t lanes = 0;  // Of the waves that ran that part. Zero if they were not counted.
  double work = 0;     // Its share of all the operations that waves ran.

  std::optional<double> active_share() const {
    return lanes == 0 ? std::nullopt : std::optional(static_cast<double>(runs) / static_cast<double>(lanes));
  }
};

struct Profile {
  const Listing& listing;
  std::map<Line, LineProfile> lines;
  std::map<std::pair<Line, std::string>, uint64_t> calls;
  std::map<std::pair<Line, uint32_t>, std::vector<uint64_t>> branches;  // By line and column, the runs of each arm.

  // The most work first.
  std::vector<Line> hottest_lines(size_t most) const;
  size_t lines_run() const;
};

// A page that needs no other file, and runs no script.
std::string profile_page(const Profile& profile);
std::string lcov_text(const Profile& profile);

}  // namespace sheen::run
