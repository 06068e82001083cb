#include "driver/binding_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "base/text.h"
#include "dxil/resources.h"

namespace sheen::driver {
namespace {

constexpr std::string_view kCellBlanks = " \t";
constexpr std::string_view kRowEnds = ";\r\n";
constexpr std::array<std::string_view, 3> kColumns = {"ResourceName", "Binding", "Space"};

using Row = std::vector<std::string_view>;

class TableReader {
 public:
  TableReader(std::string_view table, SourceLoc start, bool is_verbatim, Diagnostics& diagnostics)
      : table_(table), rest_(table), start_(start), is_verbatim_(is_verbatim), diagnostics_(diagnostics) {}

  void apply(ir::Module& module) {
    const Row headings = take_row();
    std::array<size_t, kColumns.size()> columns{};
    for (size_t i = 0; i < kColumns.size(); ++i) {
      const auto is_wanted = [&](std::string_view heading) { return equal_ignoring_case(heading, kColumns[i]); };
      if (std::ranges::count_if(headings, is_wanted) != 1) {
        fail(table_, "a binding table's first row must name the column '{}' once", kColumns[i]);
      }
      columns[i] = std::ranges::find_if(headings, is_wanted) - headings.begin();
    }
    std::vector<Row> rows;
    for (Row row = take_row(); !row.empty(); row = take_row()) {
      if (row.size() != headings.size()) fail(row[0], "this row has {} cells, not {}", row.size(), headings.size());
      rows.push_back(std::move(row));
    }
    // Backwards, so that the last row for a resource wins.
    for (size_t i = rows.size(); i-- > 0;) bind(module, rows[i][columns[0]], rows[i][columns[1]], rows[i][columns[2]]);
  }

 private:
  template <class... Arguments>
  [[noreturn]] void fail(std::string_view at, std::string_view pattern, const Arguments&... arguments) {
    const auto offset = static_cast<uint32_t>(is_verbatim_ ? at.data() - table_.data() : 0);
    diagnostics_.fatal({start_.offset + offset}, pattern, arguments...);
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  bool is_at_row_end() const { return rest_.empty() || kRowEnds.find(rest_[0]) != std::string_view::npos; }

  std::string_view take_cell() {
    const bool is_quoted = rest_.starts_with('"');
    rest_.remove_prefix(is_quoted ? 1 : 0);
    const std::string_view cell = rest_.substr(0, rest_.find_first_of(is_quoted ? "\"\r\n" : "\",;\r\n"));
    rest_.remove_prefix(cell.size());
    if (is_quoted != rest_.starts_with('"')) fail(cell, "this cell's quotes do not enclose it");
    rest_.remove_prefix(is_quoted ? 1 : 0);
    skip(kCellBlanks);
    if (!is_at_row_end() && rest_[0] != ',') fail(rest_, "expected ',' after the cell");
    rest_.remove_prefix(rest_.starts_with(',') ? 1 : 0);
    skip(kCellBlanks);
    return cell.substr(0, cell.find_last_not_of(kCellBlanks) + 1);
  }

  // Empty at the end of the table.
  Row take_row() {
    skip(" \t;\r\n");
    Row row;
    while (!is_at_row_end()) row.push_back(take_cell());
    return row;
  }

  uint32_t number(std::string_view text) {
    constexpr int kHexadecimal = 16;
    const bool is_hexadecimal = text.starts_with("0x");
    const char* const end = text.data() + text.size();
    uint32_t value = 0;
    const auto [stop, error] = is_hexadecimal ? std::from_chars(text.data() + 2, end, value, kHexadecimal)
                                              : std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end) fail(text, "'{}' is not an unsigned 32-bit number", text);
    return value;
  }

  void bind(ir::Module& module, std::string_view name, std::string_view place, std::string_view space_text) {
    const size_t resource_class = place.empty() ? std::string_view::npos : dxil::kRegisterLetters.find(place[0]);
    if (resource_class == std::string_view::npos) fail(place, "'{}' is not a register, as t3 or b0 is", place);
    const uint32_t index = number(place.substr(1));
    const uint32_t space = number(space_text);
    for (ir::Global& global : module.globals) {
      if (global.space != ir::Space::Resource || global.name != name || global.binding.register_index) continue;
      const ir::ResourceType& type = module.types.resource_of(module.types.innermost(global.type));
      if (static_cast<size_t>(dxil::class_of(type)) != resource_class) continue;
      global.binding.register_class = place[0];
      global.binding.register_index = index;
      global.binding.register_space = space;
    }
  }

  std::string_view table_;
  std::string_view rest_;
  SourceLoc start_;
  bool is_verbatim_;
  Diagnostics& diagnostics_;
};

}  // namespace

void apply_binding_table(std::string_view table, SourceLoc start, bool is_verbatim, ir::Module& module,
                         Diagnostics& diagnostics) {
  TableReader(table, start, is_verbatim, diagnostics).apply(module);
}

}  // namespace sheen::driver
