#include "driver/pass_table.h"

#include "driver/observing_passes.h"
#include "dxil/write.h"
#include "instrument/rewrites.h"
#include "kernel/calls.h"
#include "kernel/intel/ray_turns.h"
#include "kernel/library/link.h"
#include "passes/passes.h"

namespace sheen::driver {
namespace {

// In scalar instructions. Drivers go further, knowing their own hardware.
constexpr uint32_t kSmallLoopSize = 64;
constexpr uint32_t kSmallKernelLoopSize = 128;  // No driver follows.
constexpr uint32_t kArrayLoopSize = 128;
constexpr uint32_t kHintedSpirvLoopSize = 128;
constexpr uint32_t kSpeculationBudget = 8;

bool is_dxil(const PassRun& run) { return run.pipeline.target == Target::Dxil; }
bool is_spirv(const PassRun& run) { return run.pipeline.target == Target::Spirv; }
uint32_t if_optimizing(const PassRun& run, uint32_t amount) { return run.pipeline.is_optimizing ? amount : 0; }

template <auto kPass, class... Arguments>
void on_functions(PassRun& run, const Arguments&... arguments) {
  for (ir::Function& function : run.module.functions) {
    if (function.code.size() != 0) run.has_changed |= kPass(run.module, function, arguments...);
  }
}

template <auto kPass>
void on_module(PassRun& run) {
  kPass(run.module);
}

template <auto kPass>
void with_diagnostics(PassRun& run) {
  kPass(run.module, run.diagnostics);
}

void unroll_loops(PassRun& run) {
  const uint32_t small_loop = is_spirv(run) ? 0 : is_dxil(run) ? kSmallLoopSize : kSmallKernelLoopSize;
  on_functions<passes::unroll_loops>(
      run, passes::UnrollOptions{if_optimizing(run, small_loop), if_optimizing(run, kArrayLoopSize), !is_spirv(run),
                                 is_spirv(run) ? kHintedSpirvLoopSize : 0});
}

void scalarize(PassRun& run) {
  passes::scalarize(
      run.module, is_dxil(run) ? dxil::is_native : [](ir::Op) { return false; }, is_dxil(run));
}

void simplify_regions(PassRun& run) {
  for (ir::Function& function : run.module.functions) {
    if (function.code.size() != 0)
      passes::simplify_regions(run.module, function, if_optimizing(run, kSpeculationBudget));
  }
}

void propagate_precise(PassRun& run) {
  passes::propagate_precise(run.module);
  if (!run.pipeline.is_ieee_strict) return;
  for (ir::Function& function : run.module.functions) {
    for (ir::Instruction& it : function.code.instructions) {
      if (ir::info(it.op).effect != ir::Effect::Control) it.flags.add(ir::InstructionFlag::Precise);
    }
  }
}

void check_unrolling(PassRun& run) {
  passes::check_unrolling(run.module, run.pipeline.tolerates_failed_unroll ? Severity::Warning : Severity::Error,
                          run.diagnostics);
}

void constant_color(PassRun& run) {
  instrument::constant_color(
      run.module,
      {{run.real("constant-red"), run.real("constant-green"), run.real("constant-blue"), run.real("constant-alpha")},
       run.flag("mod-mode")},
      run.diagnostics);
}

using Kind = PassOption::Kind;
using ir::Form;
using ir::Stage;

constexpr Flags<Stage> kStagesWithOutputs{Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain};

constexpr PassInfo refusing(Flags<Form> forms, PassInfo pass) {
  pass.refuses = forms;
  return pass;
}

// clang-format off
constexpr PassOption kColorOptions[] = {
    {"constant-red", Kind::Real, "1", "The colour, which is truncated for an integer target"},
    {"constant-green", Kind::Real, "1"},
    {"constant-blue", Kind::Real, "1"},
    {"constant-alpha", Kind::Real, "1"},
    {"mod-mode", Kind::Flag, "0", "1 reads the colour from a constant buffer at b0 in the tools' space"},
};

constexpr std::string_view kPositionRowHelp = "The input row for SV_Position, if the shader lacks it";

constexpr PassOption kHitOptions[] = {
    {"rt-width", Kind::Count, "0", "The render target's width"},
    {"num-pixels", Kind::Count, "0", "Its width times its height"},
    {"add-pixel-cost", Kind::Flag, "0", "1 also sums a cost for each pixel"},
    {"force-early-z", Kind::Flag, "0", "1 counts only what passes the depth and stencil tests"},
    {"upstream-sv-position-row", Kind::Count, "0", kPositionRowHelp},
};

constexpr PassOption kStepOptions[] = {
    {"UAVSize", Kind::Count, "1048576", "The buffer's bytes, a power of two"},
    {"parameter0", Kind::Count, "0", "The invocation: a pixel, a thread, or a vertex and its instance"},
    {"parameter1", Kind::Count, "0"},
    {"parameter2", Kind::Count, "0"},
    {"FirstInstruction", Kind::Count, "0", "Only blocks that begin here or later are recorded"},
    {"LastInstruction", Kind::Count, "4294967295", "And only those that begin before this"},
    {"upstreamSVPositionRow", Kind::Count, "0", kPositionRowHelp},
};

constexpr PassOption kAccessOptions[] = {
    {"config", Kind::Text, "", "The table's layout, as in S0:1:8i8;U0:9:4i4;.256;512;1024"},
    {"checkForDynamicIndexing", Kind::Flag, "0", "1 only says whether any resource has a varying index"},
};

constexpr PassOption kPrintOptions[] = {{"UAVSize", Kind::Count, "1048576", "The buffer's bytes"}};

constexpr PassInfo kPasses[] = {
    {PassGroup::Rewriting, "constant_color", "Write one colour to SV_Target0", constant_color,
     "hlsl-dxil-constantColor", Stage::Pixel, kColorOptions},
    {PassGroup::Rewriting, "remove_discards", "Delete every discard and clip", on_module<instrument::remove_discards>,
     "hlsl-dxil-remove-discards", Stage::Pixel},
    {PassGroup::Rewriting, "reduce_msaa", "Load sample 0 of each read-only multisampled texture", on_module<instrument::reduce_msaa>,
     "hlsl-dxil-reduce-msaa-to-single"},
    {PassGroup::Rewriting, "force_early_z", "Test depth and stencil before the shader runs", on_module<instrument::force_early_z>,
     "hlsl-dxil-force-early-z", Stage::Pixel},
    {PassGroup::Rewriting, "eliminate_output_indexing", "Write outputs only by constant indices", on_module<instrument::eliminate_output_indexing>,
     "hlsl-dxil-eliminate-output-dynamic", kStagesWithOutputs},
    {PassGroup::Rewriting, "preserve_outputs", "Write all of each output that is written at all", on_module<instrument::preserve_outputs>,
     "hlsl-dxil-preserve-all-outputs", kStagesWithOutputs},
    {PassGroup::Rewriting, "expand_trigonometry", "Compute tan and the inverse and hyperbolic functions from simpler ones", on_module<instrument::expand_trigonometry>,
     "hlsl-dxil-expand-trig-intrinsics"},

    {PassGroup::Observing, "count_pixel_hits", "Count how often each pixel is shaded", observing::count_pixel_hits,
     "hlsl-dxil-add-pixel-hit-instrmentation", Stage::Pixel, kHitOptions},
    {PassGroup::Observing, "list_instructions", "Print the ordinal and source line of each instruction", observing::list_instructions,
     "dxil-annotate-with-virtual-regs"},
    {PassGroup::Observing, "trace_steps", "Record each value that one invocation computes", observing::trace_steps,
     "hlsl-dxil-debug-instrumentation", {}, kStepOptions},
    {PassGroup::Observing, "track_accesses", "Mark each resource that is read or written", observing::track_accesses,
     "hlsl-dxil-pix-shader-access-instrumentation", {}, kAccessOptions},
    {PassGroup::Observing, "buffer_printf", "Send printf to a buffer, and print its formats", observing::buffer_printf,
     "", {}, kPrintOptions},

    {PassGroup::Pipeline, "check_ray_turns", "Report ray queries that need the hardware's one stack at once", with_diagnostics<kernel::intel::check_ray_turns>},
    {PassGroup::Pipeline, "check_texel_offsets", "Report texel offsets that Direct3D cannot take", with_diagnostics<passes::check_texel_offsets>},
    {PassGroup::Pipeline, "check_unrolling", "Report each [unroll] loop that is still a loop", check_unrolling},
    {PassGroup::Pipeline, "check_wave_sensitivity", "Warn of derivatives that depend on wave operations", with_diagnostics<passes::check_wave_sensitivity>},
    refusing(Form::VectorArithmetic, {PassGroup::Pipeline, "flatten_memory", "Make each variable a scalar or a flat array",
     on_module<passes::flatten_memory>}),
    {PassGroup::Pipeline, "inline_calls", "Replace each call with its function's code", with_diagnostics<passes::inline_calls>},
    {PassGroup::Pipeline, "keep_calls", "Choose the functions that a kernel calls rather than inlines", on_module<kernel::keep_calls>},
    refusing(Form::Calls, {PassGroup::Pipeline, "legalize_evaluation", "Trace each evaluated attribute to its input",
     with_diagnostics<passes::legalize_evaluation>}),
    refusing(Form::Calls, {PassGroup::Pipeline, "legalize_resources", "Trace each handle to one resource",
     [](PassRun& run) { passes::legalize_resources(run.module, {run.pipeline.is_optimizing, is_dxil(run)}, run.diagnostics); }}),
    {PassGroup::Pipeline, "link_library", "Add the code that samples textures and traces rays in a kernel",
     [](PassRun& run) { run.has_changed = kernel::library::link(run.module, run.pipeline.has_hardware_rays, run.diagnostics); }},
    refusing(Form::Calls, {PassGroup::Pipeline, "localize_globals", "Make statics variables of the entry point",
     on_module<passes::localize_globals>}),
    {PassGroup::Pipeline, "promote_variables", "Turn variables into values", on_functions<passes::promote_variables>},
    refusing(Form::Calls, {PassGroup::Pipeline, "propagate_precise", "Mark all that a precise value depends on",
     propagate_precise}),
    refusing({Form::Calls, Form::AggregateValues}, {PassGroup::Pipeline, "scalarize", "Split vectors and matrices into scalars",
     scalarize}),
    {PassGroup::Pipeline, "simplify_regions", "Fold again, and turn cheap branches into selects", simplify_regions},
    refusing(Form::Calls, {PassGroup::Pipeline, "split_aggregates", "Split array and struct values into their parts",
     [](PassRun& run) { passes::split_aggregates(run.module, is_spirv(run)); }}),
    {PassGroup::Pipeline, "sweep", "Remove what nothing uses", on_functions<passes::sweep>},
    {PassGroup::Pipeline, "thread_jumps", "Let a break skip the tests whose outcome it decides",
     [](PassRun& run) { on_functions<passes::thread_jumps>(run, is_spirv(run)); }},
    {PassGroup::Pipeline, "unroll_loops", "Unroll the loops that ask for it, need it or are small", unroll_loops},
};
// clang-format on

}  // namespace

std::span<const PassInfo> pass_table() { return kPasses; }

}  // namespace sheen::driver
