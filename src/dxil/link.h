// The linker. It gathers the libraries' functions into one module of bitcode, and lifts that, which inlines the calls
// between them. Errors are fatal.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"
#include "sheen/link.h"

namespace sheen::dxil {

struct LinkTarget {
  ir::Profile profile;
  std::string_view entry_point;          // Of a shader.
  std::span<const std::string> exports;  // Of a library, each as `-exports` has it. None stands for all.
  bool exports_shaders_only = false;
};

// Fills an empty module, which is then ready for `driver::optimize`.
void link(std::span<const LinkInput> libraries, const LinkTarget& target, ir::Module& module, SourceMap& sources,
          Arena& source_texts, Diagnostics& diagnostics);

// Lifting forgets the members of buffers. This gives them back to the reflection of what was linked and written.
std::string restore_reflection(std::string_view container, std::span<const LinkInput> libraries,
                               Diagnostics& diagnostics);

}  // namespace sheen::dxil
