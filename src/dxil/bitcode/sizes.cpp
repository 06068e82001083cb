#include "dxil/bitcode/sizes.h"

#include <algorithm>

#include "base/numbers.h"

namespace sheen::dxil::bitcode {

Sizes::Extent Sizes::operator[](TypeId id) {
  if (extents_[id].alignment == 0) extents_[id] = measure(module_.types[id]);
  return extents_[id];
}

Sizes::Extent Sizes::measure(const Type& type) {
  const auto scalar = [&](uint32_t width) {
    const uint32_t bytes = std::max(width / 8, has_native_16bit_ && width > 1 ? 1U : 4U);
    return Extent{bytes, bytes};
  };
  switch (type.code) {
    case TypeCode::Integer: return scalar(type.operands[0].index());
    case TypeCode::Half: return scalar(16);
    case TypeCode::Double: return scalar(64);
    case TypeCode::Array:
    case TypeCode::Vector: {
      const Extent element = (*this)[{type.operands[1].index()}];
      return {element.size * type.operands[0].index(), element.alignment};
    }
    case TypeCode::AnonymousStruct:
    case TypeCode::NamedStruct: {
      Extent whole{0, 1};
      for (const Operand part : type.operands.subspan(1)) {
        const Extent field = (*this)[{part.index()}];
        whole = {round_up(whole.size, field.alignment) + field.size, std::max(whole.alignment, field.alignment)};
      }
      return {round_up(whole.size, whole.alignment), whole.alignment};
    }
    default: return scalar(32);
  }
}

}  // namespace sheen::dxil::bitcode
