#include "driver/pipeline.h"

#include <algorithm>

#include "driver/pass_table.h"
#include "driver/words.h"
#include "ir/verify.h"

namespace sheen::driver {
namespace {

// Unrolling frees arrays from memory, which can give another loop its bound.
constexpr int kMostUnrollRounds = 8;
// Each round may free only the next link of a chain, so without an end a long one would take quadratic time.
constexpr int kMostFoldingRounds = 32;

class Pipeline {
 public:
  Pipeline(ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics)
      : module_(module), options_(options), diagnostics_(diagnostics) {}

  Progress run_all() {
    make_values();
    legalize();
    run_requests();
    if (options_.has_hardware_rays) run("check_ray_turns");
    if (is_kernel(options_.target) && changes("link_library")) inline_library();
    if (is_spirv()) {
      if (options_.is_optimizing && changes("thread_jumps")) {
        run("sweep");
        simplify();
      }
    } else {
      make_scalar();
      if (is_dxil()) finish_dxil();
    }
    return std::move(progress_);
  }

  bool execute(const PassRequest& request) {
    const PassInfo& pass = *request.pass;
    if (!check_stages(pass, module_, diagnostics_)) return false;
    assert(ir::find_form(module_, pass.refuses).empty());
    PassRun run{module_, options_, diagnostics_, request, progress_.report};
    module_.labour.instructions = 0;
    pass.run(run);
    module_.labour.instructions = 0;
    if (options_.observer != nullptr && !diagnostics_.has_errors()) options_.observer->after_pass(pass.name, module_);
    progress_.has_stopped = pass.name == options_.stop_after && ++runs_of_last_ == options_.stop_count;
    return run.has_changed;
  }

 private:
  // Legality depends on all of this, so -Od runs it too.
  void make_values() {
    // `check_ray_turns` must see every query in one function.
    if (is_kernel(options_.target) && !options_.has_hardware_rays) run("keep_calls");
    run("inline_calls");
    run("localize_globals");
    run("promote_variables");
    sweep_and_fold();
    unroll();
    run("split_aggregates");   // After unrolling, since an array that is still indexed goes to memory.
    run("propagate_precise");  // After splitting, so that it follows single fields.
    simplify();
    if (step([&] { return has_loop_to_unroll(); })) {
      unroll();
      simplify();
    }
  }

  void legalize() {
    if (is_dxil()) run("check_unrolling");
    run("legalize_evaluation");
    run("legalize_resources");
  }

  void run_requests() {
    const bool has_requests = step([&] { return !options_.requests.empty(); });
    for (const PassRequest& request : options_.requests) {
      if (is_over()) return;
      if (request.pass->group != PassGroup::Pipeline) module_.origin.dependencies = {};
      execute(request);
      ++progress_.requests_done;
    }
    progress_.has_stopped |= options_.stop_after == kAfterRequests;
    if (!has_requests) return;
    run("promote_variables");
    sweep_and_fold();
  }

  void inline_library() {
    run("inline_calls");
    run("promote_variables");
    sweep_and_fold();
    unroll();
    run("split_aggregates");
    simplify();
  }

  void make_scalar() {
    run("scalarize");
    run("sweep");
    run("flatten_memory");
    if (changes("promote_variables")) run("sweep");  // Fields and components that nothing indexes.
    simplify();
  }

  void finish_dxil() {
    run("check_texel_offsets");
    if (!options_.is_optimizing) return;
    run("check_wave_sensitivity");
    if (changes("thread_jumps")) run("sweep");  // Last, since `simplify_regions` would nest the exits again.
  }

  void unroll() {
    for (int round = 0; round < kMostUnrollRounds && changes("unroll_loops"); ++round) {
      const bool has_promoted = changes("promote_variables");
      sweep_and_fold();
      if (!has_promoted) break;
    }
  }

  void simplify() {
    run("simplify_regions");
    sweep_and_fold();
  }

  void sweep_and_fold() {
    for (int round = 0; changes("sweep") && round < kMostFoldingRounds; ++round) run("simplify_regions");
  }

  bool is_over() const { return progress_.has_stopped || diagnostics_.has_errors(); }

  // A step that was done before a pause gives what it gave then.
  template <class Act>
  bool step(Act act) {
    if (is_over()) return false;
    const size_t index = progress_.steps.size();
    const bool outcome = index < options_.steps_done.size() ? options_.steps_done[index] == '1' : act();
    progress_.steps += outcome ? '1' : '0';
    return outcome;
  }

  bool changes(std::string_view name) {
    return step([&] { return execute({find_pass(name)}); });
  }

  void run(std::string_view name) { changes(name); }

  bool has_loop_to_unroll() const {
    return std::ranges::any_of(module_.functions, [](const ir::Function& function) {
      return std::ranges::any_of(function.code.instructions,
                                 [](const ir::Instruction& it) { return it.flags.has(ir::InstructionFlag::Unroll); });
    });
  }

  bool is_dxil() const { return options_.target == Target::Dxil; }
  bool is_spirv() const { return options_.target == Target::Spirv; }

  ir::Module& module_;
  const PipelineOptions& options_;
  Diagnostics& diagnostics_;
  Progress progress_;
  uint32_t runs_of_last_ = 0;
};

}  // namespace

Progress optimize(ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics) {
  return Pipeline(module, options, diagnostics).run_all();
}

void run_listed_passes(std::string_view names, ir::Module& module, const PipelineOptions& options,
                       Diagnostics& diagnostics) {
  while (!names.empty() && !diagnostics.has_errors()) {
    const std::string_view name = take_word(names, ',');
    const PassInfo* pass = find_pass(name);
    if (pass == nullptr) return diagnostics.error({}, "there is no pass named '{}'{}", name, suggest_pass(name));
    if (const std::string_view form = ir::find_form(module, pass->refuses); !form.empty())
      return diagnostics.error({}, "the pass '{}' cannot run while the module has the form '{}'", name, form);
    Pipeline(module, options, diagnostics).execute({pass});
  }
}

void check_ready_to_write(const ir::Module& module, Target target, Diagnostics& diagnostics) {
  using enum ir::Form;
  Flags<ir::Form> refused{Calls, PreciseMarkers, AggregateValues, LooseHandles};
  if (module.profile.stage != ir::Stage::Library && !is_kernel(target)) refused.add(PrivateGlobals);
  if (target != Target::Spirv) refused.add(VectorArithmetic);
  if (const std::string_view form = ir::find_form(module, refused); !form.empty())
    diagnostics.error({}, "these passes leave the form '{}', which cannot be written; --emit-ir shows the module",
                      form);
}

}  // namespace sheen::driver
