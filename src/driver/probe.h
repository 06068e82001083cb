// How a caller instruments a module on its way through a compile.
#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::driver {

class Probe {
 public:
  virtual ~Probe() = default;

  // A module from HLSL has its debug information.
  virtual void after_lowering(ir::Module& module, const SourceMap& sources, Diagnostics& diagnostics) = 0;
  // The module is as the passes of docs/passes.md are given it.
  virtual void after_legalizing(ir::Module& module, const SourceMap& sources) = 0;
};

}  // namespace sheen::driver
