// The source and the options that debug information keeps.
#pragma once

#include <string>
#include <vector>

#include "base/provenance.h"
#include "dxil/read/input.h"
#include "sheen/container.h"

namespace sheen::dxil {

struct RecordedSource {
  std::vector<RecordedFile> files;     // The main one first.
  std::vector<GivenOption> options;    // A SRCI part has these,
  std::vector<std::string> arguments;  // and a module has these.
};

RecordedSource source_in_part(const Input& source_info);
RecordedSource source_in_module(const Input& bitcode);
CompilerVersion read_version_part(const Input& part);

}  // namespace sheen::dxil
