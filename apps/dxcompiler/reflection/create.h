#pragma once

#include <string_view>

#include "dxcompiler/abi/com.h"

namespace sheen::com {

// An ID3D12ShaderReflection or an ID3D12LibraryReflection of any DXIL that sheen::reflect takes. It may throw.
HResult create_reflection(std::string_view bytes, const Guid& id, void** object);

}  // namespace sheen::com
