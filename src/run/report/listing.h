// The source lines that a report speaks of, kept after the compile has ended, and the tables that reports print.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace sheen::run {

// Numbered as in messages, so `#line` applies. Line zero is nowhere.
struct Line {
  uint32_t file = 0;
  uint32_t number = 0;

  bool operator==(const Line&) const = default;
  bool operator<(const Line& other) const { return file != other.file ? file < other.file : number < other.number; }
};

class Listing {
 public:
  struct File {
    std::string name;
    std::map<uint32_t, std::string> lines;  // All of them, unless `#line` has renumbered some.
  };

  Line add(const SourceMap& sources, SourceLoc loc);

  const std::vector<File>& files() const { return files_; }
  std::string place(Line line) const;
  // Without its indentation, and fit for a terminal.
  std::string excerpt(Line line) const;

 private:
  std::vector<File> files_;
  std::vector<std::map<uint32_t, std::string>> named_lines_;  // For each file, those that were added.
};

// `alignment` has 'l' or 'r' for each column. A cell that is far wider than usual does not widen its column.
using Cells = std::vector<std::string>;
std::string table_text(const std::vector<Cells>& rows, std::string_view alignment);

// As 1,234,567.
std::string count_text(uint64_t count);
// As "1 read" or "2 reads".
std::string counted(uint64_t count, std::string_view noun);
// It is 0% or 100% only if that is exact.
std::string percent_text(double share);

}  // namespace sheen::run
