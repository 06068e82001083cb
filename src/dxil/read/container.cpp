#include "dxil/read/container.h"

#include <algorithm>

#include "dxil/container/digest.h"
#include "dxil/read.h"

namespace sheen::dxil {
namespace {

enum HeaderField : uint8_t { kDigestAt = 4, kVersionAt = 20, kSizeAt = 24, kPartCountAt = 28, kPartOffsetsAt = 32 };

}  // namespace

Container::Container(std::string_view bytes, Diagnostics& diagnostics) : whole_(bytes, diagnostics) {
  if (!is_container(bytes)) whole_.fail(0, "it does not start with 'DXBC'");
  const uint32_t size = whole_.word(kSizeAt);
  size_t size_of_parts = 0;
  for (size_t i = 0; i < whole_.word(kPartCountAt); ++i) {
    const size_t entry = kPartOffsetsAt + sizeof(uint32_t) * i;
    const size_t offset = whole_.word(entry);
    if (offset <= entry || offset >= size) whole_.fail(entry, "part {} cannot start at offset {}", i, offset);
    const std::string_view code = whole_.slice(offset, 4, "a part's name").bytes();
    const Input named = whole_.as_part(code);
    parts_.push_back({code, named.slice(offset + 8, named.word(offset + 4), "it")});
    size_of_parts += parts_.back().contents.size();
    if (size_of_parts > bytes.size()) whole_.fail(entry, "its parts overlap");
  }
  if (size > bytes.size()) whole_.fail(kSizeAt, "it should have {} bytes, but has {}", size, bytes.size());
  whole_ = whole_.slice(0, size, "it");
}

std::optional<Input> Container::find(std::string_view code) const {
  const auto part = std::ranges::find(parts_, code, &Part::code);
  return part == parts_.end() ? std::nullopt : std::optional(part->contents);
}

Input Container::program() const {
  for (const std::string_view code : {"ILDB", "DXIL"}) {
    if (const std::optional<Input> part = find(code)) return *part;
  }
  if (find("SHEX") || find("SHDR")) {
    whole_.diagnostics().fatal({}, "the container holds FXC's byte code, from before Shader Model 6, and no DXIL");
  }
  whole_.fail(kPartOffsetsAt, "it has no DXIL part");
}

std::optional<Program> Container::reflection() const {
  const std::optional<Input> part = find("STAT");
  return part ? std::optional(read_program(bitcode_of(*part))) : std::nullopt;
}

void Container::check_digest(Severity severity) const {
  const std::string_view signed_bytes = whole_.slice(kVersionAt, whole_.size() - kVersionAt, "the header").bytes();
  const std::string_view given = whole_.bytes().substr(kDigestAt, sizeof(Digest));
  // One byte, repeated, says that the container was never signed.
  if (given.find_first_not_of(given[0]) == std::string_view::npos) return;
  const Digest digest = container_digest({reinterpret_cast<const uint8_t*>(signed_bytes.data()), signed_bytes.size()});
  if (given == std::string_view(reinterpret_cast<const char*>(digest.data()), sizeof digest)) return;
  if (severity == Severity::Error) whole_.fail(kDigestAt, "its digest is not that of its contents");
  whole_.diagnostics().warning(Warning::Unnamed, {}, "the container has changed since it was signed");
}

Input bitcode_of(const Input& part) {
  enum : uint8_t { kMagicAt = 8, kOffsetAt = 16, kLengthAt = 20 };
  if (part.slice(kMagicAt, 4, "the program's header").bytes() != "DXIL") part.fail(kMagicAt, "expected 'DXIL'");
  return part.slice(size_t{kMagicAt} + part.word(kOffsetAt), part.word(kLengthAt), "the bitcode");
}

}  // namespace sheen::dxil
