// What a paused compile needs besides its module. It stands in comments above the module's text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheen/file_source.h"

namespace sheen::driver {

struct Checkpoint {
  std::vector<std::string> arguments;  // Those that shape the output.
  std::vector<std::string> passes;     // Those that were asked for, and have not run.
  std::string target;
  std::string steps;  // See Progress.
  // The module's locations are offsets into these files, of which the first is the main one.
  std::vector<std::string> sources;
  std::string digest;
  std::string seal;  // Of the module, and of the steps that made it.
};

std::string checkpoint_text(Checkpoint checkpoint, std::string_view module_text);

// Has no target if the text has no checkpoint. Has no steps if it was edited, since later passes rely on their work.
Checkpoint parse_checkpoint(std::string_view text);

// Changes when any of the files does.
std::string digest_of_files(std::span<const std::string> paths, FileSource& files);

}  // namespace sheen::driver
