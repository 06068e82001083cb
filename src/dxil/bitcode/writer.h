#pragma once

#include <cstdint>
#include <vector>

#include "dxil/bitcode/module.h"

namespace sheen::dxil::bitcode {

std::vector<uint32_t> write(const Module& module);

}  // namespace sheen::dxil::bitcode
