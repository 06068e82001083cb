// Source text, and positions in it. Line numbers are computed only when somebody asks.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sheen {

// An offset into all the files of a compile, laid end to end. Zero is nowhere.
struct SourceLoc {
  uint32_t offset = 0;

  explicit operator bool() const { return offset != 0; }
  bool operator==(const SourceLoc&) const = default;
};

struct SourcePosition {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string_view line_text;
};

struct SourceText {
  std::string_view name;
  std::string_view text;
};

class SourceMap {
 public:
  // Returns the location of the first byte. Both views must outlive the map.
  SourceLoc add_file(std::string_view name, std::string_view text, SourceLoc included_from = {});
  // Leaves gaps between the files to come, so that the locations in one do not depend on the sizes of others.
  void space_files() { spaces_files_ = true; }
  // As `#line` asks: the line after the one at `directive` is `line` of `file`.
  void renumber(SourceLoc directive, uint32_t line, std::string_view file);

  // Tokens from a macro's body have the location of its use, and so do those of the macros that the body uses.
  void add_macro_use(SourceLoc use, SourceLoc definition) { macro_uses_.push_back({use, definition}); }
  // The definitions of the first few, outermost first.
  std::vector<SourceLoc> macros_used_at(SourceLoc use) const;

  SourcePosition position(SourceLoc loc) const;
  SourceLoc included_from(SourceLoc loc) const;
  // Each file once, in the order of their first reading.
  std::vector<SourceText> texts() const;

 private:
  struct Renumbering {
    uint32_t first_line;
    uint32_t shown_line;
    std::string_view shown_file;
  };
  struct MacroUse {
    SourceLoc use;
    SourceLoc definition;
  };
  struct File {
    std::string_view name;
    std::string_view text;
    uint32_t start;
    SourceLoc included_from;
    std::vector<Renumbering> renumberings;
    mutable std::vector<uint32_t> line_starts;
  };

  size_t file_index(SourceLoc loc) const;
  static uint32_t line_index(const File& file, SourceLoc loc);

  std::vector<File> files_;
  mutable std::vector<MacroUse> macro_uses_;
  mutable size_t sorted_macro_uses_ = 0;  // They are sorted by place when somebody asks.
  uint32_t next_offset_ = 1;
  bool spaces_files_ = false;
};

}  // namespace sheen
