#include "driver/observing_passes.h"

#include "dxil/resources.h"
#include "instrument/inserter.h"
#include "instrument/observers.h"
#include "instrument/rewrites.h"

namespace sheen::driver::observing {
namespace {

// Those that the DXIL writer will choose. It also reports what is wrong with them.
Table<ir::GlobalId, instrument::Register> find_registers(const ir::Module& module, const dxil::Options& options) {
  dxil::Uses uses;
  for (const ir::Function& function : module.functions) {
    for (const ir::Instruction& it : function.code.instructions) {
      const ir::GlobalId global = it.count != 0 ? module.global_of(it[0]) : ir::GlobalId{};
      if (global && module.globals[global].space == ir::Space::Resource) uses[global].add(dxil::Use::Any);
    }
  }
  Diagnostics unheard;
  Table<ir::GlobalId, instrument::Register> registers(module.globals.size());
  for (const dxil::Resource& resource : dxil::bind_resources(module, uses, options, unheard)) {
    registers[resource.global] = {resource.id, resource.space, resource.first};
  }
  return registers;
}

}  // namespace

void count_pixel_hits(PassRun& run) {
  if (run.flag("force-early-z")) instrument::force_early_z(run.module);
  instrument::add_positions(run.module, run.count("upstream-sv-position-row"), run.diagnostics);
  instrument::count_pixel_hits(run.module, {.buffer = instrument::tools_uav(run.module),
                                            .width = run.count("rt-width"),
                                            .pixels = run.count("num-pixels"),
                                            .adds_cost = run.flag("add-pixel-cost")});
}

void list_instructions(PassRun& run) { run.report += instrument::list_instructions(run.module, run.pipeline.sources); }

void trace_steps(PassRun& run) {
  instrument::add_positions(run.module, run.count("upstreamSVPositionRow"), run.diagnostics);
  const instrument::StepOptions options{run.count("UAVSize"),
                                        {run.count("parameter0"), run.count("parameter1"), run.count("parameter2")},
                                        run.count("FirstInstruction"),
                                        run.count("LastInstruction")};
  run.report += instrument::trace_steps(run.module, options, run.diagnostics);
}

void track_accesses(PassRun& run) {
  if (run.flag("checkForDynamicIndexing")) {
    run.report += instrument::find_dynamic_indexing(run.module);
    return;
  }
  const dxil::Options defaults;
  const auto registers = find_registers(run.module, run.pipeline.dxil != nullptr ? *run.pipeline.dxil : defaults);
  run.report += instrument::track_accesses(run.module, run.text("config"), registers, run.diagnostics);
}

void buffer_printf(PassRun& run) {
  run.report += instrument::buffer_printf(run.module, run.count("UAVSize"), run.diagnostics);
}

}  // namespace sheen::driver::observing
