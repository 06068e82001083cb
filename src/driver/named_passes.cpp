#include "driver/named_passes.h"

#include <algorithm>
#include <type_traits>

#include "driver/words.h"
#include "dxil/write.h"
#include "passes/passes.h"

namespace sheen::driver {
namespace {

// Calls a pass with what it takes: the module, each live function if it wants one, and perhaps the diagnostics.
template <auto kPass>
void run(ir::Module& module, Diagnostics& diagnostics) {
  using Pass = decltype(kPass);
  if constexpr (std::is_invocable_v<Pass, ir::Module&>) {
    kPass(module);
  } else if constexpr (std::is_invocable_v<Pass, ir::Module&, Diagnostics&>) {
    kPass(module, diagnostics);
  } else {
    for (ir::Function& function : module.functions) {
      if (function.code.size() == 0) continue;
      if constexpr (std::is_invocable_v<Pass, ir::Module&, ir::Function&>) {
        kPass(module, function);
      } else {
        kPass(module, function, diagnostics);
      }
    }
  }
}

void scalarize_for_dxil(ir::Module& module) { passes::scalarize(module, dxil::is_native); }

struct NamedPass {
  std::string_view name;
  void (*run)(ir::Module&, Diagnostics&);
};

constexpr NamedPass kPasses[] = {
    {"check_texel_offsets", run<passes::check_texel_offsets>},
    {"check_wave_sensitivity", run<passes::check_wave_sensitivity>},
    {"flatten_memory", run<passes::flatten_memory>},
    {"inline_calls", run<passes::inline_calls>},
    {"legalize_evaluation", run<passes::legalize_evaluation>},
    {"legalize_resources", run<passes::legalize_resources>},
    {"localize_globals", run<passes::localize_globals>},
    {"promote_variables", run<passes::promote_variables>},
    {"propagate_precise", run<passes::propagate_precise>},
    {"scalarize", run<scalarize_for_dxil>},
    {"split_aggregates", run<passes::split_aggregates>},
    {"sweep", run<passes::sweep>},
};

}  // namespace

void run_named_passes(std::string_view names, ir::Module& module, PassObserver& observer, Diagnostics& diagnostics) {
  while (!names.empty() && !diagnostics.has_errors()) {
    const std::string_view name = take_word(names, ',');
    const auto* pass = std::ranges::find(kPasses, name, &NamedPass::name);
    if (pass == std::end(kPasses)) return diagnostics.error({}, "there is no pass named '{}'", name);
    pass->run(module, diagnostics);
    observer.after_pass(name, module);
  }
}

}  // namespace sheen::driver
