#include "driver/pipeline.h"

#include <algorithm>

#include "dxil/write.h"
#include "kernel/calls.h"
#include "kernel/library/link.h"
#include "passes/passes.h"

namespace sheen::driver {
namespace {

// In scalar instructions. Drivers go further, knowing their own hardware.
constexpr uint32_t kSmallLoopSize = 64;
constexpr uint32_t kSmallKernelLoopSize = 128;  // No driver follows.
constexpr uint32_t kArrayLoopSize = 192;
constexpr uint32_t kSpeculationBudget = 8;
// Unrolling frees arrays from memory, which can give another loop its bound.
constexpr int kMostUnrollRounds = 8;

class Pipeline {
 public:
  Pipeline(ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics)
      : module_(module), options_(options), diagnostics_(diagnostics) {}

  void run_all() {
    make_values();
    legalize();
    if (options_.target == Target::Cpu && changes("link_library")) inline_library();
    if (is_spirv()) {
      if (options_.is_optimizing && changes("thread_jumps")) {
        run("sweep");
        simplify();
      }
    } else {
      make_scalar();
      if (is_dxil()) finish_dxil();
    }
  }

  // Returns false if no pass has that name. Nothing runs after an error.
  bool run(std::string_view name);

 private:
  struct Pass {
    std::string_view name;
    void (*run)(Pipeline& self);
  };
  static const Pass kPasses[];

  // Legality depends on all of this, so -Od runs it too.
  void make_values() {
    if (options_.target == Target::Cpu) run("keep_calls");
    run("inline_calls");
    run("localize_globals");
    run("promote_variables");
    sweep_and_fold();
    unroll();
    run("split_aggregates");   // After unrolling, since an array that is still indexed goes to memory.
    run("propagate_precise");  // After splitting, so that it follows single fields.
    simplify();
    if (has_loop_to_unroll()) {
      unroll();
      simplify();
    }
  }

  void legalize() {
    if (is_dxil()) run("check_unrolling");
    run("legalize_evaluation");
    run("legalize_resources");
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
    while (changes("sweep")) run("simplify_regions");
  }

  bool changes(std::string_view name) {
    has_changed_ = false;
    run(name);
    return has_changed_;
  }

  bool has_loop_to_unroll() const {
    return std::ranges::any_of(module_.functions, [](const ir::Function& function) {
      return std::ranges::any_of(function.code.instructions,
                                 [](const ir::Instruction& it) { return it.flags.has(ir::InstructionFlag::Unroll); });
    });
  }

  bool is_dxil() const { return options_.target == Target::Dxil; }
  bool is_spirv() const { return options_.target == Target::Spirv; }
  uint32_t if_optimizing(uint32_t amount) const { return options_.is_optimizing ? amount : 0; }

  template <class Run>
  void on_functions(Run run) {
    for (ir::Function& function : module_.functions) {
      if (function.code.size() != 0) has_changed_ |= run(function);
    }
  }

  void promote_variables() {
    on_functions([&](ir::Function& function) { return passes::promote_variables(module_, function); });
  }

  void sweep() {
    on_functions([&](ir::Function& function) { return passes::sweep(module_, function); });
  }

  void thread_jumps() {
    on_functions([&](ir::Function& function) { return passes::thread_jumps(module_, function, is_spirv()); });
  }

  void unroll_loops() {
    const uint32_t small_loop = is_spirv() ? 0 : is_dxil() ? kSmallLoopSize : kSmallKernelLoopSize;
    const passes::UnrollOptions unrolling{if_optimizing(small_loop), if_optimizing(kArrayLoopSize), !is_spirv()};
    on_functions([&](ir::Function& function) { return passes::unroll_loops(module_, function, unrolling); });
  }

  void scalarize() {
    passes::scalarize(
        module_, is_dxil() ? dxil::is_native : [](ir::Op) { return false; }, is_dxil());
  }

  void simplify_regions() {
    on_functions([&](ir::Function& function) {
      passes::simplify_regions(module_, function, if_optimizing(kSpeculationBudget));
      return true;
    });
  }

  void propagate_precise() {
    passes::propagate_precise(module_);
    if (!options_.is_ieee_strict) return;
    for (ir::Function& function : module_.functions) {
      for (ir::Instruction& it : function.code.instructions) {
        if (ir::info(it.op).effect != ir::Effect::Control) it.flags.add(ir::InstructionFlag::Precise);
      }
    }
  }

  void check_unrolling() {
    passes::check_unrolling(module_, options_.tolerates_failed_unroll ? Severity::Warning : Severity::Error,
                            diagnostics_);
  }

  ir::Module& module_;
  const PipelineOptions& options_;
  Diagnostics& diagnostics_;
  bool has_changed_ = false;
};

// clang-format off
constexpr Pipeline::Pass Pipeline::kPasses[] = {
    {"check_texel_offsets",    [](Pipeline& p) { passes::check_texel_offsets(p.module_, p.diagnostics_); }},
    {"check_unrolling",        [](Pipeline& p) { p.check_unrolling(); }},
    {"check_wave_sensitivity", [](Pipeline& p) { passes::check_wave_sensitivity(p.module_, p.diagnostics_); }},
    {"flatten_memory",         [](Pipeline& p) { passes::flatten_memory(p.module_); }},
    {"inline_calls",           [](Pipeline& p) { passes::inline_calls(p.module_, p.diagnostics_); }},
    {"keep_calls",             [](Pipeline& p) { kernel::keep_calls(p.module_); }},
    {"legalize_evaluation",    [](Pipeline& p) { passes::legalize_evaluation(p.module_, p.diagnostics_); }},
    {"legalize_resources",     [](Pipeline& p) { passes::legalize_resources(p.module_, p.diagnostics_); }},
    {"link_library",           [](Pipeline& p) { p.has_changed_ = kernel::library::link(p.module_, p.diagnostics_); }},
    {"localize_globals",       [](Pipeline& p) { passes::localize_globals(p.module_); }},
    {"promote_variables",      [](Pipeline& p) { p.promote_variables(); }},
    {"propagate_precise",      [](Pipeline& p) { p.propagate_precise(); }},
    {"scalarize",              [](Pipeline& p) { p.scalarize(); }},
    {"simplify_regions",       [](Pipeline& p) { p.simplify_regions(); }},
    {"split_aggregates",       [](Pipeline& p) { passes::split_aggregates(p.module_, p.is_spirv()); }},
    {"sweep",                  [](Pipeline& p) { p.sweep(); }},
    {"thread_jumps",           [](Pipeline& p) { p.thread_jumps(); }},
    {"unroll_loops",           [](Pipeline& p) { p.unroll_loops(); }},
};
// clang-format on

bool Pipeline::run(std::string_view name) {
  const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
  if (pass == std::end(kPasses)) return false;
  if (diagnostics_.has_errors()) return true;
  pass->run(*this);
  if (options_.observer != nullptr && !diagnostics_.has_errors()) options_.observer->after_pass(name, module_);
  return true;
}

}  // namespace

void optimize(ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics) {
  Pipeline(module, options, diagnostics).run_all();
}

bool run_pass(std::string_view name, ir::Module& module, const PipelineOptions& options, Diagnostics& diagnostics) {
  return Pipeline(module, options, diagnostics).run(name);
}

}  // namespace sheen::driver
