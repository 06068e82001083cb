#include "driver/reflect.h"

#include "driver/guarded.h"
#include "dxil/reflect.h"
#include "kernel/intel/zebin.h"
#include "kernel/opencl/reflect.h"
#include "spirv/reflect.h"
#include "spirv/write.h"

namespace sheen {

reflection::Module driver::reflect_object(std::string_view bytes, Diagnostics& diagnostics) {
  if (kernel::intel::is_elf(bytes)) {
    bytes = kernel::intel::Zebin(bytes).spirv();
    if (!kernel::opencl::is_module(bytes)) diagnostics.fatal({}, "this ELF file is not a kernel for an Intel GPU");
  }
  if (kernel::opencl::is_module(bytes)) return kernel::opencl::reflect(bytes, diagnostics);
  return (spirv::is_module(bytes) ? spirv::reflect : dxil::reflect)(bytes, diagnostics);
}

ReflectResult reflect(std::string_view bytes) {
  return driver::guarded<ReflectResult>([&](ReflectResult& result, Diagnostics& diagnostics) {
    result.module = driver::reflect_object(bytes, diagnostics);
  });
}

}  // namespace sheen
