// The tracefile that lcov's geninfo(1) describes.
#include <algorithm>

#include "base/format.h"
#include "run/report/profile.h"

namespace sheen::run {
namespace {

// How many there are, and how many of them ran.
struct Tally {
  size_t found = 0;
  size_t hit = 0;

  void add(uint64_t runs) {
    ++found;
    hit += runs != 0 ? 1 : 0;
  }
  std::string text(std::string_view tag) const { return format("{0}F:{1}\n{0}H:{2}\n", tag, found, hit); }
};

// The format has no escapes, and a name that broke its line would make records of its own.
std::string on_one_line(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return c == '\n' || c == '\r' || c == '\0'; }, '?');
  return name;
}

std::string function_records(const Profile& profile, uint32_t file) {
  std::string places;
  std::string counts;
  Tally tally;
  std::map<std::string, uint32_t> overloads;
  for (const auto& [function, calls] : profile.calls) {
    if (function.first.file != file) continue;
    const uint32_t overload = ++overloads[function.second];  // A name must be unique in its file.
    const std::string name = on_one_line(overload == 1 ? function.second : format("{}#{}", function.second, overload));
    places += format("FN:{},{}\n", function.first.number, name);
    counts += format("FNDA:{},{}\n", calls, name);
    tally.add(calls);
  }
  return places + counts + tally.text("FN");
}

std::string branch_records(const Profile& profile, uint32_t file) {
  std::string text;
  Tally tally;
  std::map<uint32_t, uint32_t> branches_in_line;
  for (const auto& [place, arms] : profile.branches) {
    if (place.first.file != file) continue;
    const uint32_t branch = branches_in_line[place.first.number]++;
    const bool was_reached = std::ranges::any_of(arms, [](uint64_t runs) { return runs != 0; });
    for (size_t i = 0; i < arms.size(); ++i) {
      text += format("BRDA:{},{},{},{}\n", place.first.number, branch, i, was_reached ? std::to_string(arms[i]) : "-");
      tally.add(arms[i]);
    }
  }
  return text + tally.text("BR");
}

std::string line_records(const Profile& profile, uint32_t file) {
  std::string text;
  Tally tally;
  for (const auto& [line, counts] : profile.lines) {
    if (line.file != file) continue;
    text += format("DA:{},{}\n", line.number, counts.runs);
    tally.add(counts.runs);
  }
  return text + tally.text("L");
}

}  // namespace

std::string lcov_text(const Profile& profile) {
  std::string text;
  for (uint32_t file = 0; file < profile.listing.files().size(); ++file) {
    text += format("TN:\nSF:{}\n{}{}{}end_of_record\n", on_one_line(profile.listing.files()[file].name),
                   function_records(profile, file), branch_records(profile, file), line_records(profile, file));
  }
  return text;
}

}  // namespace sheen::run
