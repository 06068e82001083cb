// What a build tells its user. Both texts follow the order of the config, whatever the threads did.
#pragma once

#include <span>
#include <string>

#include "batch/workers.h"

namespace sheen::batch {

// Each error and warning once, and after it the permutations that have it.
std::string messages_text(std::span<const Job> jobs, const BuildResult& result, const Settings& settings);

std::string summary_text(std::span<const Job> jobs, const BuildResult& result, double seconds);

}  // namespace sheen::batch
