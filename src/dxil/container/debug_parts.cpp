#include "dxil/container/debug_parts.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kHalfWordBits = 16;

void append_terminated(Bytes& bytes, std::string_view text) {
  append(bytes, text);
  bytes.push_back(0);
}

// SRCI nests records that begin with their whole size, and are padded to words.
void append_sized(Bytes& bytes, std::initializer_list<uint32_t> header, Bytes contents) {
  pad_to_word(contents);
  append_words(bytes, {count_of(contents) + (count_of(header) + 1) * uint32_t{sizeof(uint32_t)}});
  append_words(bytes, header);
  append(bytes, contents);
}

Bytes terminated(std::string_view text) {
  Bytes bytes;
  append_terminated(bytes, text);
  return bytes;
}

Bytes source_names(const Provenance& provenance) {
  Bytes entries;
  for (const SourceText& file : provenance.files)
    append_sized(entries, {0, count_of(file.name) + 1, count_of(file.text) + 1}, terminated(file.name));
  Bytes bytes;
  append_words(bytes, {0, count_of(provenance.files)});
  append_bytes(bytes, {count_of(entries), count_of(entries) >> 8});
  append(bytes, entries);
  return bytes;
}

// Not compressed, which the format allows.
Bytes source_contents(const Provenance& provenance) {
  Bytes entries;
  for (const SourceText& file : provenance.files)
    append_sized(entries, {0, count_of(file.text) + 1}, terminated(file.text));
  const uint32_t size = count_of(entries);
  Bytes bytes;
  append_sized(bytes, {0, size, size, count_of(provenance.files)}, std::move(entries));
  return bytes;
}

Bytes source_arguments(const Provenance& provenance) {
  std::vector<GivenOption> options = provenance.options;
  options.push_back({"", std::string(provenance.files[0].name)});
  Bytes pairs;
  for (const GivenOption& option : options) {
    append_terminated(pairs, option.name);
    append_terminated(pairs, option.value);
  }
  Bytes bytes;
  append_words(bytes, {0, count_of(pairs), count_of(options)});
  append(bytes, pairs);
  return bytes;
}

}  // namespace

Bytes debug_name_part(std::string_view name) {
  Bytes bytes;
  append_words(bytes, {count_of(name) << kHalfWordBits});  // After 16 bits of flags.
  append_terminated(bytes, name);
  pad_to_word(bytes);
  return bytes;
}

Bytes source_info_part(const Provenance& provenance) {
  enum : uint8_t { kContents, kNames, kArguments, kSectionCount };
  Bytes sections;
  append_sized(sections, {kNames << kHalfWordBits}, source_names(provenance));
  append_sized(sections, {kContents << kHalfWordBits}, source_contents(provenance));
  append_sized(sections, {kArguments << kHalfWordBits}, source_arguments(provenance));
  Bytes bytes;
  append_sized(bytes, {kSectionCount << kHalfWordBits}, std::move(sections));
  return bytes;
}

}  // namespace sheen::dxil
