// What `sheen reflect` says of a kernel. Its code has only bytes and addresses, so the module carries a description.
#pragma once

#include <string_view>

#include "kernel/program.h"
#include "sheen/reflect.h"

namespace sheen::spirv {
class ModuleBuilder;
}  // namespace sheen::spirv

namespace sheen::kernel::opencl {

reflection::Module describe(const ir::Module& module, const Program& program);

// Adds it to the module's strings.
void record(reflection::Module description, spirv::ModuleBuilder& out);

// Whether it is SPIR-V with the Kernel capability.
bool is_module(std::string_view bytes);

// Reads what `record` wrote. Errors are fatal.
reflection::Module reflect(std::string_view bytes, Diagnostics& diagnostics);

}  // namespace sheen::kernel::opencl
