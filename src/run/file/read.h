#pragma once

#include <string>

#include "run/pipeline.h"
#include "run/session.h"

namespace sheen::run {

// Errors are fatal. The files that the pipeline names are found from its own folder.
Pipeline read_pipeline(const std::string& path, Session& session);

}  // namespace sheen::run
