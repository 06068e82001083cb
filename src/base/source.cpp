#include "base/source.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

namespace sheen {

SourceLoc SourceMap::add_file(std::string_view name, std::string_view text, SourceLoc included_from) {
  constexpr uint32_t kSpacing = 1 << 18;
  constexpr uint32_t kLastSpaced = 1 << 29;  // The rest is for the text itself.
  if (spaces_files_ && next_offset_ < kLastSpaced) next_offset_ = (next_offset_ + kSpacing) & ~(kSpacing - 1);
  const SourceLoc start{next_offset_};
  files_.push_back({name, text, start.offset, included_from});
  next_offset_ += static_cast<uint32_t>(text.size()) + 1;  // The end of a file has a location too.
  return start;
}

void SourceMap::renumber(SourceLoc directive, uint32_t line, std::string_view file) {
  File& renumbered = files_[file_index(directive)];
  renumbered.renumberings.push_back({line_index(renumbered, directive) + 1, line, file});
}

std::vector<SourceLoc> SourceMap::macros_used_at(SourceLoc use) const {
  constexpr size_t kMostMacrosTold = 4;
  const auto place = [](const MacroUse& known) { return known.use.offset; };
  if (!use) return {};
  if (std::exchange(sorted_macro_uses_, macro_uses_.size()) != macro_uses_.size() &&
      !std::ranges::is_sorted(macro_uses_, {}, place)) {
    std::stable_sort(macro_uses_.begin(), macro_uses_.end(),
                     [&](const MacroUse& a, const MacroUse& b) { return place(a) < place(b); });
  }
  const auto first = std::ranges::lower_bound(macro_uses_, use.offset, {}, place);
  const auto last = std::ranges::upper_bound(macro_uses_, use.offset, {}, place);
  std::vector<SourceLoc> definitions;
  for (const MacroUse& known : std::span(first, last)) {
    if (known.definition && std::ranges::find(definitions, known.definition) == definitions.end())
      definitions.push_back(known.definition);
    if (definitions.size() == kMostMacrosTold) break;
  }
  return definitions;
}

SourcePosition SourceMap::position(SourceLoc loc) const {
  if (!loc || files_.empty()) return {};
  const File& file = files_[file_index(loc)];
  const uint32_t line = line_index(file, loc);
  const uint32_t start = file.line_starts[line];
  const size_t end = line + 1 < file.line_starts.size() ? file.line_starts[line + 1] - 1 : file.text.size();
  const std::string_view text = file.text.substr(start, end - start);
  SourcePosition position{file.name, line + 1, loc.offset - file.start - start + 1,
                          text.substr(0, text.find_last_not_of('\r') + 1)};
  const auto after = std::ranges::upper_bound(file.renumberings, line, {}, &Renumbering::first_line);
  if (after != file.renumberings.begin()) {
    position.file = after[-1].shown_file;
    position.line = after[-1].shown_line + (line - after[-1].first_line);
  }
  return position;
}

SourceLoc SourceMap::included_from(SourceLoc loc) const {
  return loc && !files_.empty() ? files_[file_index(loc)].included_from : SourceLoc{};
}

std::vector<SourceText> SourceMap::texts() const {
  std::vector<SourceText> texts;
  std::unordered_set<std::string_view> names;
  for (const File& file : files_) {
    if (names.insert(file.name).second) texts.push_back({file.name, file.text});
  }
  return texts;
}

size_t SourceMap::file_index(SourceLoc loc) const {
  return std::ranges::upper_bound(files_, loc.offset, {}, &File::start) - files_.begin() - 1;
}

uint32_t SourceMap::line_index(const File& file, SourceLoc loc) {
  std::vector<uint32_t>& starts = file.line_starts;
  if (starts.empty()) {
    starts.push_back(0);
    for (size_t at = file.text.find('\n'); at != std::string_view::npos; at = file.text.find('\n', at + 1)) {
      starts.push_back(static_cast<uint32_t>(at + 1));
    }
  }
  return static_cast<uint32_t>(std::ranges::upper_bound(starts, loc.offset - file.start) - starts.begin() - 1);
}

}  // namespace sheen
