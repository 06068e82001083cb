#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/classes.h"

namespace sheen::com {

std::span<const ClassInfo> class_table() {
  static constexpr ClassInfo kClasses[] = {
      {kCompilerClass, create_compiler},
      {kCompilerArgsClass, create_compiler_args},
      {kContainerBuilderClass, create_container_builder},
      {kContainerReflectionClass, create_container_reflection},
      {kLinkerClass, create_linker},
      {kPdbUtilsClass, create_pdb_utils},
      {kUtilsClass, create_utils},
      {kValidatorClass, create_validator},
  };
  return kClasses;
}

}  // namespace sheen::com
