// The verifier's checks of one instruction. Each gives what is wrong, or nothing, and relies on those before it.
#pragma once

#include <string>

#include "ir/module.h"

namespace sheen::ir::verifier {

// For an instruction whose operands are in scope, and whose effect is not Control.
std::string check_types(const Module& module, const Code& code, const Instruction& instruction);

std::string check_forms(const Module& module, const Code& code, const Instruction& instruction);

}  // namespace sheen::ir::verifier
