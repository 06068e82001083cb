// The target-neutral passes, each in the file of its name. driver/pipeline.cpp puts them in order.
#pragma once

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::passes {

// Removes Form::Calls, and the code of every function that is then not an entry point's. Recursion is an error.
void inline_calls(ir::Module& module, Diagnostics& diagnostics);

// Removes Form::PrivateGlobals: they become variables of the functions that use them. Needs no calls.
// Those that a `noinline` entry point (a kernel's routine) uses stay, and then so does the form.
void localize_globals(ir::Module& module);

// Turns variables into values, part by part. Only arrays that are indexed by a varying index stay in memory.
bool promote_variables(ir::Module& module, ir::Function& function);

struct UnrollOptions {
  uint32_t small_loop_size = 0;  // A loop without a hint is unrolled if it becomes no bigger than this.
  uint32_t array_loop_size = 0;  // Likewise, if its counter indexes a local array.
  bool obeys_limits = false;     // Whether `[unroll(n)]` ends a loop after n iterations, as it does in Direct3D.
  // A bigger `[unroll]` loop that indexes no local array keeps its hint, for the driver. Zero is no limit.
  uint32_t hinted_loop_size = 0;
};
// Unrolls loops that ask for it, and those whose counter picks a resource or a texel offset.
bool unroll_loops(ir::Module& module, ir::Function& function, const UnrollOptions& options);

// Reports each `[unroll]` loop that is still a loop.
void check_unrolling(const ir::Module& module, Severity severity, Diagnostics& diagnostics);

// Folds again, turns early exits into `else` arms, and turns cheap `if`s into selects.
void simplify_regions(ir::Module& module, ir::Function& function, uint32_t speculation_budget);

// Lets a break skip the regions that it is bound to leave, and the tests whose outcome it decides. A structured target
// pays for each region that a break leaves, so there it is done only from blocks, whose breaks pay already.
// Needs swept code.
bool thread_jumps(ir::Module& module, ir::Function& function, bool is_structured);

// Removes unused values, components, results, parameters and regions, and stores that nothing can read.
// Returns whether it also found a parameter or result that never varies, after which more may fold.
bool sweep(ir::Module& module, ir::Function& function);

// Removes Form::PreciseMarkers: what a marker or a precise output depends on gets InstructionFlag::Precise.
// Needs no calls.
void propagate_precise(ir::Module& module);

// Removes Form::AggregateValues, by splitting loads, stores and carried values into their parts.
// Memory keeps its aggregate types, and a Constant global its aggregate initialiser.
// With `keeps_matrices`, those that the matrix operations take are loaded, stored and carried whole.
void split_aggregates(ir::Module& module, bool keeps_matrices);

// Removes Form::VectorArithmetic, and expands each operation with the Expands trait unless `is_native` keeps it.
// Vectors remain only as a `construct` that another operation takes, or a result that only `extract`s read; regions
// carry scalars, and so do evaluations, and loads and stores outside structured and raw buffers. The only matrices are
// a ray query's transforms. Needs no aggregate values.
// With `keeps_long_vectors`, a vector of more than four components stays one value, and is loaded and stored whole.
void scalarize(ir::Module& module, bool (*is_native)(ir::Op), bool keeps_long_vectors);

// Leaves each Local, Workgroup and Constant variable one scalar or one flat array of scalars, reached by at most one
// `access`; bools become u32s. A split global is left unused, and its parts are new globals. What holds a
// payload stays whole, and a long vector that is loaded or stored whole counts as a scalar. Needs no vector arithmetic.
void flatten_memory(ir::Module& module);

struct ResourceRules {
  bool blames_choice = true;   // Or else, as DXC does at -Od, the use.
  bool rejects_unset = false;  // A local resource that some path to its use leaves unset.
};
// Removes Form::LooseHandles. Makes each use of a handle trace to one global, heap or ray query, by turning a choice
// among an array's elements into a choice of index; a choice between globals is an error. Needs swept code without
// calls, after `legalize_evaluation`.
void legalize_resources(ir::Module& module, const ResourceRules& rules, Diagnostics& diagnostics);

// Points each evaluation at the input that its operand was loaded from; a computed operand is an error.
void legalize_evaluation(ir::Module& module, Diagnostics& diagnostics);

// Reports texel offsets that are not constants from -8 to 7, which Direct3D needs before Shader Model 6.7.
void check_texel_offsets(const ir::Module& module, Diagnostics& diagnostics);

// Warns of a pixel shader's derivatives that depend on wave operations.
void check_wave_sensitivity(const ir::Module& module, Diagnostics& diagnostics);

}  // namespace sheen::passes
