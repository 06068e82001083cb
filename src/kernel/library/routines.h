// Library functions that are compiled once and called, for a kernel that would otherwise inline them many times.
#pragma once

#include <cfloat>
#include <vector>

#include "ir/builder.h"

namespace sheen::kernel::library {

inline constexpr float kNoLevelClamp = -FLT_MAX;

class Routines {
 public:
  explicit Routines(ir::Module& module) : module_(module), first_(module.functions.size()) {}

  // Calls that agree in their constant switches, such as a texture's shape, share a routine that is specialised by
  // them. The other arguments cross in Private globals, as in kernel/calls.h.
  ir::ValueId call(ir::Builder& builder, ir::FunctionId function, ir::Values arguments);
  // Adds the routines to the module, which must have gained no function meanwhile.
  void finish();

 private:
  struct Routine {
    ir::FunctionId function;
    ir::ValueList constants;  // None for an argument that crosses.
    ir::ValueList mailboxes;  // None for a constant.
    ir::ValueId reply;
  };

  bool specialises(ir::ValueId argument) const;
  bool is_handle(ir::TypeId type) const { return module_.types[type].kind == ir::TypeKind::Resource; }
  ir::ValueId add_mailbox(ir::TypeId type);
  ir::Code write(const Routine& routine);

  ir::Module& module_;
  uint32_t first_;
  std::vector<Routine> routines_;
};

}  // namespace sheen::kernel::library
