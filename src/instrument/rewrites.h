// Passes that change what a shader does. docs/passes.md has their contracts, and what form of module they are given.
#pragma once

#include <array>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::instrument {

struct ColorOptions {
  std::array<float, 4> color{1, 1, 1, 1};
  bool reads_buffer = false;  // Takes the colour from a new constant buffer instead.
};

// Replaces what is written to SV_Target0.
void constant_color(ir::Module& module, const ColorOptions& options, Diagnostics& diagnostics);

void remove_discards(ir::Module& module);

// Loads from read-only multisampled textures take sample 0.
void reduce_msaa(ir::Module& module);

void force_early_z(ir::Module& module);

// These two collect outputs in variables, which start as zeros, and write them whole at each return or emitted vertex.
// The first does so for those that are written by a varying index, and the second for all that are written.
void eliminate_output_indexing(ir::Module& module);
void preserve_outputs(ir::Module& module);

// Leaves no trigonometric or hyperbolic operation but `sin` and `cos`.
void expand_trigonometry(ir::Module& module);

}  // namespace sheen::instrument
