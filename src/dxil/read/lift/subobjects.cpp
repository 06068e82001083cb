#include "dxil/read/lift/subobjects.h"

#include <algorithm>
#include <string>

#include "dxil/library.h"
#include "dxil/read/runtime_data.h"

namespace sheen::dxil::lifting {

void read_subobjects(const Input& runtime_data, ir::Module& module) {
  using enum ir::SubobjectKind;
  const RuntimeData data(runtime_data);
  const auto text = [&](uint32_t offset) { return module.arena.copy_text(data.text(offset)); };
  for (const Input& row : data.rows(RuntimeData::Section::Subobjects)) {
    const auto field = [&](size_t index) { return row.word(8 + 4 * index); };
    const auto* number = std::ranges::find(kSubobjectNumbers, row.word(0));
    if (number == std::end(kSubobjectNumbers)) row.fail(0, "there is no kind of subobject {}", row.word(0));
    ir::Subobject subobject{text(row.word(4)), static_cast<ir::SubobjectKind>(number - kSubobjectNumbers)};
    if (subobject.kind == GlobalRootSignature || subobject.kind == LocalRootSignature) {
      const Input blob = data.section(RuntimeData::Section::Blobs).slice(field(0), field(1), "a root signature");
      subobject.strings[0] = module.arena.copy_text(blob.bytes());
    } else if (subobject.kind == Association) {
      std::string exports;
      for (const uint32_t name : data.list(field(1)))
        exports.append(exports.empty() ? "" : ";").append(data.text(name));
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
