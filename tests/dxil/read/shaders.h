// Containers for the reader's tests, which our own writer makes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dxil/bitcode/module.h"
#include "sheen/compile.h"

namespace sheen::test {

// Runs the compiler on one file, named `input`.
CompileResult compile_input(std::string_view bytes, std::vector<std::string_view> arguments);
// Fails the test if it does not compile.
std::string container_of(std::string_view source, std::vector<std::string_view> arguments);
// The IR that a container lifts into, or the diagnostics.
std::string lifted_text(std::string_view container);

// The module of a container's DXIL part, and a container of that part alone.
dxil::bitcode::Module module_of(std::string_view container);
std::string container_of(const dxil::bitcode::Module& module);

}  // namespace sheen::test
