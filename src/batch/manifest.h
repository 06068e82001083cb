// The JSON file that says which outputs are whose. docs/building-shaders.md has its fields.
#pragma once

#include <span>
#include <string>

#include "batch/workers.h"

namespace sheen::batch {

void write_manifest(std::span<const Job> jobs, std::span<const Outcome> outcomes, const Settings& settings);

// Copies the outputs of batches into one directory, with the manifest that one build of them all would have had.
void gather_batches(const Settings& settings);

}  // namespace sheen::batch
