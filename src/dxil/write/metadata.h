// A bitcode module that describes a shader, and whose functions have no code yet.
#pragma once

#include "dxil/bitcode/module.h"
#include "dxil/layout.h"
#include "dxil/shader.h"
#include "dxil/write.h"
#include "dxil/write/select.h"

namespace sheen::dxil {

// What the STAT part has, and the DXIL part leaves out.
struct Reflection {
  const UsedFields& used_fields;
  uint32_t instructions;
  uint32_t branches;
};

bitcode::Module describe(const ir::Module& module, const Shader& shader, const Options& options, Layouts& layouts,
                         const Reflection* reflection);

}  // namespace sheen::dxil
