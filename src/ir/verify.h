#pragma once

#include <string>

#include "ir/module.h"

namespace sheen::ir {

// Checks structure, scopes, types and the module's forms. Gives the first fault, or nothing.
std::string verify(const Module& module);

}  // namespace sheen::ir
