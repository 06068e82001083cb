// A bitcode module that describes a shader, and whose functions have no code yet.
#pragma once

#include "dxil/bitcode/module.h"
#include "dxil/layout.h"
#include "dxil/library.h"
#include "dxil/shader.h"
#include "dxil/write.h"
#include "dxil/write/linkage.h"
#include "dxil/write/select.h"
#include "dxil/write/statistics.h"

namespace sheen::dxil {

// What the STAT part has, and the DXIL part leaves out.
struct Reflection {
  const UsedFields& used_fields;
  Statistics statistics;
  bool has_code = false;  // As the debug module does.
};

// What a program's code amounts to.
Reflection reflection_of(const bitcode::Module& program, const UsedFields& used_fields);

bitcode::Module describe(const ir::Module& module, const Shader& shader, const Options& options, Layouts& layouts,
                         const Reflection* reflection);

// Fills an empty module. Its first functions are those of `library.functions`, in order.
void describe_library(const ir::Module& module, const Library& library, const Options& options, Layouts& layouts,
                      const Reflection* reflection, Linkage& linkage, bitcode::Module& output);

}  // namespace sheen::dxil
