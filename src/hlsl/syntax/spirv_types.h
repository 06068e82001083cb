// The types that the templates of `vk` make, other than textures.
#pragma once

#include "hlsl/syntax/types.h"

namespace sheen::hlsl {

enum class SpirvForm : uint8_t {
  None,
  BufferPointer,  // <T, alignment = 0>, which are its `element` and its `count`
  Sized,          // <opcode, size, alignment, operands...>
  Opaque,         // <opcode, operands...>
  Numbered,       // <the number that a `vk::ext_type_def` gives it>
  ResultId,       // <T>, which is only another name for T
  // These two are operands of the others.
  Constant,  // <T, value>
  Literal,   // <a Constant>
};

// A type of kind Spirv.
struct SpirvType : Type {
  SpirvForm form = SpirvForm::None;
  std::string_view name;
  TemplateArguments arguments;
};

inline const SpirvType* as_spirv(const Type* type) {
  return type->is(TypeKind::Spirv) ? static_cast<const SpirvType*>(type) : nullptr;
}

inline bool is_spirv(const Type* type, SpirvForm form) { return as_spirv(type) && as_spirv(type)->form == form; }
inline bool is_buffer_pointer(const Type* type) { return is_spirv(type, SpirvForm::BufferPointer); }

struct SpirvExtent {
  uint32_t size = 0;
  uint32_t alignment = 1;
};

inline SpirvExtent extent_of(const SpirvType& type) {
  if (type.form == SpirvForm::BufferPointer) return {sizeof(uint64_t), sizeof(uint64_t)};
  if (type.form != SpirvForm::Sized) return {};
  const auto alignment = static_cast<uint32_t>(type.arguments[2].value);
  return {static_cast<uint32_t>(type.arguments[1].value), alignment == 0 ? 1 : alignment};
}

}  // namespace sheen::hlsl
