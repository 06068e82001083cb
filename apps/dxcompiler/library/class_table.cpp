#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/classes.h"

namespace sheen::com {

std::span<const ClassInfo> class_table() { return {}; }

}  // namespace sheen::com
