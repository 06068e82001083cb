#include "dxil/read/recorded_source.h"

// Of this library, only the decoder of zlib's format.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_ZLIB
#define STBI_SUPPORT_ZLIB
#define STBI_NO_FAILURE_STRINGS
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#include <stb/stb_image.h>

#include <algorithm>

#include "dxil/read/description.h"
#include "dxil/read/program.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kHighHalf = 16;

// Records that lie end to end, each beginning with its whole size.
std::vector<Input> sized_records(const Input& input, size_t offset, uint32_t count) {
  std::vector<Input> records;
  for (; records.size() < count; offset += records.back().size()) {
    if (input.word(offset) < sizeof(uint32_t)) input.fail(offset, "a record is too short");
    records.push_back(input.slice(offset, input.word(offset), "a record"));
  }
  return records;
}

std::string inflated(const Input& packed, uint32_t size) {
  constexpr size_t kBestRatio = 1032;  // Of the format.
  if (size / kBestRatio > packed.size() || std::max<size_t>(size, packed.size()) > INT32_MAX)
    packed.fail(0, "it cannot unpack to {} bytes", size);
  std::string bytes(size, 0);
  const int length = static_cast<int>(size);
  if (stbi_zlib_decode_buffer(bytes.data(), length, packed.bytes().data(), static_cast<int>(packed.size())) != length)
    packed.fail(0, "the source text does not unpack");
  return bytes;
}

void read_file_names(const Input& section, std::vector<RecordedFile>& files) {
  enum : uint8_t { kCountAt = 4, kEntriesAt = 10, kNameAt = 16 };
  const std::vector<Input> entries = sized_records(section, kEntriesAt, section.word(kCountAt));
  files.resize(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) files[i].name = entries[i].text(kNameAt);
}

void read_file_texts(const Input& section, std::vector<RecordedFile>& files) {
  enum : uint8_t { kPackingAt = 4, kSizeAt = 8, kUnpackedSizeAt = 12, kCountAt = 16, kEntriesAt = 20 };
  enum : uint8_t { kTextSizeAt = 8, kTextAt = 12 };
  Input stored = section.slice(kEntriesAt, section.word(kSizeAt), "the source text");
  std::string unpacked;
  if (section.word(kPackingAt) >> kHighHalf != 0) {
    unpacked = inflated(stored, section.word(kUnpackedSizeAt));
    stored = Input(unpacked, section.diagnostics()).as_part("SRCI");
  }
  const std::vector<Input> entries = sized_records(stored, 0, section.word(kCountAt));
  files.resize(entries.size());
  for (size_t i = 0; i < entries.size(); ++i)
    files[i].text = entries[i].slice(kTextAt, std::max(entries[i].word(kTextSizeAt), 1U) - 1, "a file").bytes();
}

void read_given_options(const Input& section, std::vector<GivenOption>& options) {
  enum : uint8_t { kCountAt = 8, kPairsAt = 12 };
  for (size_t offset = kPairsAt; options.size() < section.word(kCountAt);) {
    const std::string_view name = section.text(offset);
    const std::string_view value = section.text(offset + name.size() + 1);
    offset += name.size() + value.size() + 2;
    options.push_back({std::string(name), std::string(value)});
  }
}

}  // namespace

RecordedSource source_in_part(const Input& source_info) {
  enum : uint8_t { kKindAt = 4, kHeaderBytes = 8 };
  enum : uint8_t { kTexts, kNames, kOptions };
  RecordedSource source;
  for (const Input& whole : sized_records(source_info, kHeaderBytes, source_info.word(kKindAt) >> kHighHalf)) {
    const uint32_t kind = whole.word(kKindAt) >> kHighHalf;
    const Input section = whole.slice(kHeaderBytes, whole.size() - kHeaderBytes, "a section");
    if (kind == kTexts) read_file_texts(section, source.files);
    if (kind == kNames) read_file_names(section, source.files);
    if (kind == kOptions) read_given_options(section, source.options);
  }
  return source;
}

RecordedSource source_in_module(const Input& bitcode) {
  const Program program = read_program(bitcode);
  RecordedSource source;
  for (size_t i = 0; const Node file{program, "dx.source.contents", i}; ++i) {
    if (!file[0].text().empty()) source.files.push_back({std::string(file[0].text()), std::string(file[1].text())});
  }
  const Node arguments(program, "dx.source.args");
  for (size_t i = 0; i < arguments.size(); ++i) source.arguments.emplace_back(arguments[i].text());
  return source;
}

CompilerVersion read_version_part(const Input& part) {
  enum : uint8_t { kFlagsAt = 4, kCommitCountAt = 8, kTextSizeAt = 12, kTextAt = 16 };
  const std::string texts = std::string(part.slice(kTextAt, part.word(kTextSizeAt), "the names").bytes()) + '\0';
  const size_t split = texts.find('\0');
  return {part.word(0) & UINT16_MAX, part.word(0) >> kHighHalf, part.word(kFlagsAt),
          part.word(kCommitCountAt), texts.substr(0, split),    texts.c_str() + split + 1};
}

}  // namespace sheen::dxil
