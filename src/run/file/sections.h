// The readers of a pipeline file's larger sections. Each may name what those above it have read.
#pragma once

#include "run/file/node.h"

namespace sheen::run::file {

// Before any of it is taken.
void check_filled_memory(std::span<const Node> buffers);
Buffer read_buffer(const Node& node);
void read_acceleration_structures(const Node& node, Pipeline& pipeline);
void read_descriptor_sets(const Node& root, Pipeline& pipeline);
void read_draw(const Node& root, Pipeline& pipeline);

}  // namespace sheen::run::file
