// Takes DXIL containers and their PDBs apart, and puts containers together. Any compiler's will do.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheen/export.h"

namespace sheen {

struct ContainerPart {
  std::string_view code;  // Four characters, such as "DXIL".
  std::string_view contents;
};

// Views of the container's own bytes, or nothing if it is damaged.
SHEEN_API std::optional<std::vector<ContainerPart>> container_parts(std::string_view container);
// Whether it was signed, and has not changed since.
SHEEN_API bool has_true_digest(std::string_view container);
// Keeps the order, but for private data, which goes last since it may have any size. Nothing is validated.
SHEEN_API std::string assemble_container(std::span<const ContainerPart> parts, bool is_signed);

struct PdbContents {
  std::string digest;  // The 16 bytes of the shader's hash.
  std::string container;
};

// Nothing if this is not a shader's PDB.
SHEEN_API std::optional<PdbContents> open_pdb(std::string_view pdb);

struct RecordedFile {
  std::string name;
  std::string text;
};

// Without its dash. The source's name, and an option's further values, have no name.
struct RecordedOption {
  std::string name;
  std::string value;
};

struct CompilerVersion {
  uint32_t major = 0;  // Of DXIL.
  uint32_t minor = 0;
  uint32_t flags = 0;
  uint32_t commit_count = 0;
  std::string commit;
  std::string name;
};

// Whatever was not recorded is empty.
struct DebugRecord {
  bool succeeded = false;
  std::string diagnostics;
  std::vector<RecordedFile> files;  // The main one first.
  std::vector<RecordedOption> options;
  std::string pdb_name;
  std::string hash;  // As CompileResult has it.
  std::optional<CompilerVersion> compiler;
  bool has_debug_module = false;
};

// Takes a PDB, a container, or a debug module alone.
SHEEN_API DebugRecord read_debug_record(std::string_view bytes);

}  // namespace sheen
