#include "dxil/read/lift/subobjects.h"

#include <algorithm>
#include <string>

#include "dxil/library.h"

namespace sheen::dxil::lifting {
namespace {

enum RuntimeSection : uint8_t { kStringSection = 1, kListSection, kBlobSection = 5, kSubobjectSection };

// Empty if there is none.
Input find_section(const Input& part, RuntimeSection type) {
  for (size_t i = 0; i < part.word(4); ++i) {
    const size_t start = part.word(8 + 4 * i);
    if (part.word(start) == type) return part.slice(start + 8, part.word(start + 4), "a section");
  }
  return part.slice(0, 0, "a section");
}

}  // namespace

void read_subobjects(const Input& runtime_data, ir::Module& module) {
  using enum ir::SubobjectKind;
  const Input table = find_section(runtime_data, kSubobjectSection);
  const Input strings = find_section(runtime_data, kStringSection);
  const Input lists = find_section(runtime_data, kListSection);
  const auto text = [&](uint32_t offset) { return module.arena.copy_text(strings.text(offset)); };
  for (size_t i = 0; table.size() != 0 && i < table.word(0); ++i) {
    const Input row = table.slice(8 + i * table.word(4), table.word(4), "a subobject");
    const auto field = [&](size_t index) { return row.word(8 + 4 * index); };
    const auto* number = std::ranges::find(kSubobjectNumbers, row.word(0));
    if (number == std::end(kSubobjectNumbers)) row.fail(0, "there is no kind of subobject {}", row.word(0));
    ir::Subobject subobject{text(row.word(4)), static_cast<ir::SubobjectKind>(number - kSubobjectNumbers)};
    if (subobject.kind == GlobalRootSignature || subobject.kind == LocalRootSignature) {
      const Input blob = find_section(runtime_data, kBlobSection).slice(field(0), field(1), "a root signature");
      subobject.strings[0] = module.arena.copy_text(blob.bytes());
    } else if (subobject.kind == Association) {
      std::string exports;
      const size_t list = 4 * size_t{field(1)};
      for (size_t k = 1; field(1) != UINT32_MAX && k <= lists.word(list); ++k) {
        exports.append(k == 1 ? "" : ";").append(strings.text(lists.word(list + 4 * k)));
      }
      subobject.strings = {text(field(0)), module.arena.copy_text(exports)};
    } else if (subobject.kind == TriangleHitGroup) {
      if (field(0) != 0) subobject.kind = ProceduralHitGroup;
      subobject.strings = {text(field(1)), text(field(2)), text(field(3))};
    } else {
      subobject.numbers = {field(0), field(1)};
    }
    module.subobjects.push_back(subobject);
  }
}

}  // namespace sheen::dxil::lifting
