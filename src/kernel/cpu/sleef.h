// The maths that compiled and interpreted code must agree on, to the bit.
#pragma once

#include <memory>
#include <string>

#include "ir/module.h"
#include "kernel/cpu/machine.h"

namespace sheen::kernel::cpu {

struct MathsOptions {
  const IsaInfo& isa;
  bool is_ieee_strict;

  // Whether `fmad` rounds once.
  bool fuses(ir::Scalar scalar) const { return isa.has_fma && scalar != ir::Scalar::F16; }
};

// SLEEF's function for so many floats, or nothing if the operation is not one of its. All widths give the same results.
std::string sleef_symbol(ir::Op op, uint32_t lanes, const MathsOptions& maths);

// The library, which is loaded when it is first needed.
class Sleef {
 public:
  // The function for one float, or null if the operation has none.
  const void* find(ir::Op op, const MathsOptions& maths, Diagnostics& diagnostics);

 private:
  static void unload(void* library);

  Owned<void*, unload> library_;
};

}  // namespace sheen::kernel::cpu
