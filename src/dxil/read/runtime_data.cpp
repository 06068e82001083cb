#include "dxil/read/runtime_data.h"

namespace sheen::dxil {

Input RuntimeData::section(Section type) const {
  for (size_t i = 0; i < part_.word(4); ++i) {
    const size_t start = part_.word(8 + 4 * i);
    if (part_.word(start) == static_cast<uint32_t>(type))
      return part_.slice(start + 8, part_.word(start + 4), "a section");
  }
  return part_.slice(0, 0, "a section");
}

std::vector<Input> RuntimeData::rows(Section table) const {
  const Input bytes = section(table);
  std::vector<Input> rows;
  for (size_t i = 0; bytes.size() != 0 && i < bytes.word(0); ++i) {
    if (bytes.word(4) == 0) bytes.fail(4, "a table's rows are empty");
    rows.push_back(bytes.slice(8 + i * bytes.word(4), bytes.word(4), "a row"));
  }
  return rows;
}

std::vector<uint32_t> RuntimeData::list(uint32_t index) const {
  const Input lists = section(Section::Lists);
  const size_t start = 4 * size_t{index};
  std::vector<uint32_t> items;
  for (size_t i = 1; index != UINT32_MAX && i <= lists.word(start); ++i) items.push_back(lists.word(start + 4 * i));
  return items;
}

}  // namespace sheen::dxil
