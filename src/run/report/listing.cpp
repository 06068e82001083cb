#include "run/report/listing.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/lines.h"

namespace sheen::run {
namespace {

size_t shown_width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

Line Listing::add(const SourceMap& sources, SourceLoc loc) {
  if (!loc) return {};
  const SourcePosition position = sources.position(loc);
  const auto index = static_cast<uint32_t>(std::ranges::find(files_, position.file, &File::name) - files_.begin());
  if (index == files_.size()) {
    files_.push_back({std::string(position.file)});
    named_lines_.emplace_back();
    for (const SourceText& source : sources.texts()) {
      if (source.name != position.file) continue;
      uint32_t number = 0;
      for (const std::string_view line : lines_of(source.text)) files_.back().lines.emplace(++number, line);
    }
  }
  named_lines_[index].emplace(position.line, position.line_text);
  std::map<uint32_t, std::string>& lines = files_[index].lines;
  if (lines[position.line] != named_lines_[index][position.line]) lines = named_lines_[index];
  return {index, position.line};
}

std::string Listing::place(Line line) const {
  return line.number == 0 ? "" : format("{}:{}", files_[line.file].name, line.number);
}

std::string Listing::excerpt(Line line) const {
  if (line.number == 0) return "";
  std::string text = files_[line.file].lines.at(line.number);
  std::ranges::replace_if(
      text, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::string table_text(const std::vector<Cells>& rows, std::string_view alignment) {
  constexpr size_t kWidestColumn = 72;
  std::vector<size_t> widths(alignment.size());
  for (const Cells& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (shown_width(row[i]) <= kWidestColumn) widths[i] = std::max(widths[i], shown_width(row[i]));
    }
  }
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], shown_width(row[i])), ' ');
      line.append("  ").append(alignment[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string count_text(uint64_t count) {
  return count < 1000 ? std::to_string(count) : format("{},{:03}", count_text(count / 1000), count % 1000);
}

std::string counted(uint64_t count, std::string_view noun) {
  return format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string percent_text(double share) {
  if (share > 0 && share < 0.005) return "<1%";
  return format("{}%", std::min(std::lround(share * 100), share < 1 ? 99L : 100L));
}

}  // namespace sheen::run
