#include "dxcompiler/version.h"

#include "dxil/write.h"
#include "sheen/sheen.h"

namespace sheen::com {

CompilerVersion own_version() {
  const std::string release = sheen_version();
  return {.major = 1, .minor = dxil::kNewestValidatorMinor, .commit = "sheen-" + release, .name = "Sheen " + release};
}

}  // namespace sheen::com
