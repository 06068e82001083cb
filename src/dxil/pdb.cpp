#include "dxil/pdb.h"

#include <algorithm>

#include "base/format.h"
#include "dxil/container/container.h"
#include "dxil/container/debug_parts.h"
#include "dxil/container/digest.h"
#include "dxil/container/multi_stream.h"
#include "dxil/read.h"
#include "dxil/read/container.h"

namespace sheen::dxil {
namespace {

// The first five streams of any PDB have fixed meanings, and only the second, which identifies it, is filled.
enum PdbStream : uint8_t { kIdentityStream = 1, kContainerStream = 5 };

Bytes copy_of(std::string_view text) { return {text.begin(), text.end()}; }
std::string as_text(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

Bytes wrap_in_pdb(Bytes container, const Digest& identity) {
  constexpr uint32_t kVersion = 20000404;
  std::vector<Bytes> streams(kContainerStream + 1);
  append_words(streams[kIdentityStream], {kVersion, 0, 1});  // No time stamp, and written once.
  append(streams[kIdentityStream], identity);
  append_words(streams[kIdentityStream], {0, 0, 1, 0, 0, 0, 0});  // An empty table of named streams.
  streams[kContainerStream] = std::move(container);
  return join_streams(streams);
}

std::string name_of_hash(const Digest& digest) {
  std::string name;
  Bytes bytes;
  append(bytes, digest);
  for (const uint8_t byte : bytes) name += format("{:02x}", byte);
  return name + ".pdb";
}

std::string required_stream(std::string_view pdb, PdbStream index, Diagnostics& diagnostics) {
  std::optional<std::string> stream = is_pdb(pdb) ? read_stream(pdb, index) : std::nullopt;
  if (!stream) diagnostics.fatal({}, "the PDB is damaged, or is not a shader's");
  return std::move(*stream);
}

}  // namespace

DebugFiles separate_debug_files(std::string_view container, const DebugOptions& options, const Provenance& provenance,
                                Diagnostics& diagnostics) {
  const Container whole(container, diagnostics);
  const Bytes sources = source_info_part(provenance);
  Bytes hashed = copy_of(bitcode_of(options.hashes_source ? whole.program() : *whole.find("DXIL")).bytes());
  if (options.hashes_source) append(hashed, sources);
  const Digest digest = md5(hashed);
  Bytes hash;
  append_words(hash, {options.hashes_source ? 1U : 0U});
  append(hash, digest);

  DebugFiles files;
  const bool names_file = !options.path.empty() && !options.path.ends_with('/') && !options.path.ends_with('\\');
  files.pdb_name = names_file ? options.path : name_of_hash(digest);
  if (!options.path.empty()) files.pdb_path = names_file ? options.path : options.path + files.pdb_name;

  std::vector<Part> parts;
  std::vector<Part> pdb_parts{{"ILDN", debug_name_part(files.pdb_name)}};
  if (whole.find("HASH")) pdb_parts.push_back({"HASH", hash});
  const std::vector<Part> identity = pdb_parts;
  if (!options.keeps_source) pdb_parts.push_back({"SRCI", sources});
  if (const std::optional<Input> reflection = whole.find("STAT"); reflection && options.has_only_source)
    pdb_parts.push_back({"STAT", copy_of(reflection->bytes())});
  pdb_parts.push_back({"VERS", version_part()});
  for (const Container::Part& part : whole.parts()) {
    if (part.code == "ILDB") pdb_parts.push_back({part.code, copy_of(part.contents.bytes())});
    if (part.code == "DXIL") parts.insert(parts.end(), identity.begin(), identity.end());
    const bool is_left_out = part.code == "HASH" || (part.code == "ILDB" && !options.is_embedded);
    if (!is_left_out) parts.push_back({part.code, copy_of(part.contents.bytes())});
  }
  if (options.has_pdb()) files.pdb = as_text(wrap_in_pdb(assemble(pdb_parts), digest));
  if (options.has_pdb() && options.has_private_pdb) parts.push_back({"PRIV", copy_of(files.pdb)});
  files.container = as_text(assemble(parts, is_signed(container)));
  return files;
}

bool is_pdb(std::string_view bytes) { return bytes.starts_with(kMultiStreamMagic); }

std::string container_of_pdb(std::string_view pdb, Diagnostics& diagnostics) {
  return required_stream(pdb, kContainerStream, diagnostics);
}

std::string digest_of_pdb(std::string_view pdb, Diagnostics& diagnostics) {
  constexpr size_t kDigestAt = 12;
  const std::string identity = required_stream(pdb, kIdentityStream, diagnostics);
  return std::string(Input(identity, diagnostics).slice(kDigestAt, sizeof(Digest), "the PDB's identity").bytes());
}

}  // namespace sheen::dxil
