// The classes that DxcCreateInstance makes.
#pragma once

#include <span>

#include "dxcompiler/abi/com.h"

namespace sheen::com {

// Each makes an object, and gives its interface `id`. It may throw.
HResult create_compiler(const Guid& id, void** object);
HResult create_compiler_args(const Guid& id, void** object);
HResult create_container_builder(const Guid& id, void** object);
HResult create_container_reflection(const Guid& id, void** object);
HResult create_linker(const Guid& id, void** object);
HResult create_pdb_utils(const Guid& id, void** object);
HResult create_utils(const Guid& id, void** object);
HResult create_validator(const Guid& id, void** object);

struct ClassInfo {
  Guid id;
  HResult (*create)(const Guid& id, void** object);
};

// Each library has its own.
std::span<const ClassInfo> class_table();

}  // namespace sheen::com
