// The `dxil` library, which validates and signs. Some engines will not start without it.
#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/classes.h"

namespace sheen::com {

std::span<const ClassInfo> class_table() {
  static constexpr ClassInfo kClasses[] = {
      {kContainerBuilderClass, create_container_builder},
      {kValidatorClass, create_validator},
  };
  return kClasses;
}

}  // namespace sheen::com
