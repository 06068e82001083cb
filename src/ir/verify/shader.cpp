// What a back end needs of a module beyond what any pass does.
#include <utility>
#include <vector>

#include "base/format.h"
#include "ir/verify.h"

namespace sheen::ir {
namespace {

// Of the entry point's functions, and all that they call.
std::string check_reach(const Module& module, uint32_t index) {
  const EntryPoint& entry = module.entry_points[index];
  std::vector<bool> is_seen(module.functions.size());
  for (std::vector<FunctionId> pending{entry.function, entry.patch_constant_function}; !pending.empty();) {
    const FunctionId id = pending.back();
    pending.pop_back();
    if (!id || is_seen[id.index]) continue;
    is_seen[id.index] = true;
    for (const Instruction& it : module.functions[id].code.instructions) {
      if (it.op >= Op::TargetPure) return format("only a back end makes '{}'", info(it.op).name);
      if (it.op == Op::Call) pending.push_back({static_cast<uint32_t>(module.bits(it[0]).value_or(0))});
      for (const ValueId operand : it.operands()) {
        const GlobalId global = module.global_of(operand);
        if (global && !module.globals[global].belongs_to(index))
          return format("it uses '{}', which is another's", module.globals[global].name);
      }
    }
  }
  return {};
}

}  // namespace

std::string verify_shader(const Module& module) {
  if (std::string fault = verify(module); !fault.empty()) return fault;
  const Stage stage = module.profile.stage;
  if (stage != Stage::Library && (module.entry_points.size() != 1 || module.entry_points[0].stage != stage))
    return format("its profile needs one entry point, of the stage '{}'", info(stage).name);
  Table<FunctionId, uint8_t> is_taken(module.functions.size());
  for (uint32_t i = 0; i < module.entry_points.size(); ++i) {
    const EntryPoint& entry = module.entry_points[i];
    std::string fault = check_reach(module, i);
    for (const FunctionId id : {entry.function, entry.patch_constant_function}) {
      if (id && std::exchange(is_taken[id], 1) != 0) fault = "it needs functions of its own";
    }
    if (!fault.empty()) return format("entry point '{}': {}", entry.name, fault);
  }
  return {};
}

}  // namespace sheen::ir
