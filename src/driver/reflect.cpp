#include "sheen/reflect.h"

#include "driver/guarded.h"
#include "dxil/reflect.h"
#include "spirv/reflect.h"
#include "spirv/write.h"

namespace sheen {

ReflectResult reflect(std::string_view bytes) {
  return driver::guarded<ReflectResult>([&](ReflectResult& result, Diagnostics& diagnostics) {
    result.module = (spirv::is_module(bytes) ? spirv::reflect : dxil::reflect)(bytes, diagnostics);
  });
}

}  // namespace sheen
