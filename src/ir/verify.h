#pragma once

#include <string>

#include "ir/module.h"

namespace sheen::ir {

// Checks structure, scopes, types and the module's forms. Gives the first fault, or nothing.
std::string verify(const Module& module);
// Also that it is whole, as a back end needs: it has its profile's entry point, and entry points keep apart.
std::string verify_shader(const Module& module);
// The name of one of these forms that some instruction has, or nothing.
std::string_view find_form(const Module& module, Flags<Form> forms);

}  // namespace sheen::ir
