// Where a shader's debug information goes: into its container, or into a PDB file beside it.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "base/provenance.h"

namespace sheen::dxil {

struct DebugOptions {
  bool has_module = false;       // -Zi
  bool has_only_source = false;  // -Zs
  bool is_embedded = false;      // -Qembed_debug
  bool keeps_source = false;     // -Qsource_in_debug_module
  bool hashes_source = false;    // -Zss
  bool hashes_binary = false;    // -Zsb
  bool has_private_pdb = false;  // -Qpdb_in_private
  std::string path;              // -Fd: a file, or with a closing slash a directory.

  bool has_pdb() const { return has_module || has_only_source; }
  bool has_name() const { return has_pdb() || hashes_binary; }
  bool has_source_in_module() const { return is_embedded || keeps_source; }
};

struct DebugFiles {
  std::string container;
  std::string pdb;       // Empty unless there is one.
  std::string pdb_name;  // As the container records it.
  std::string pdb_path;  // Empty without -Fd.
};

// Shares out the parts of what `write` gave. A PDB of only the source takes a copy of the reflection.
DebugFiles separate_debug_files(std::string_view container, const DebugOptions& options, const Provenance& provenance,
                                Diagnostics& diagnostics);

bool is_pdb(std::string_view bytes);
// The container inside, for `Container` to read. A damaged file is a fatal error.
std::string container_of_pdb(std::string_view pdb, Diagnostics& diagnostics);
// The sixteen bytes that tie it to its shader.
std::string digest_of_pdb(std::string_view pdb, Diagnostics& diagnostics);

}  // namespace sheen::dxil
