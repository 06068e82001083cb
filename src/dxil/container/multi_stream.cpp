// A header names the block that lists the directory's blocks. The directory has the count of streams, their sizes, and
// then the blocks of each.
#include "dxil/container/multi_stream.h"

#include <cstring>

namespace sheen::dxil {
namespace {

size_t blocks_for(size_t bytes, size_t block_size) { return (bytes + block_size - 1) / block_size; }

std::optional<uint32_t> word_in(std::string_view bytes, size_t index) {
  if (index >= bytes.size() / sizeof(uint32_t)) return std::nullopt;
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
  return word;
}

// `list` has the numbers of the blocks, from its word `first` on.
std::optional<std::string> gather_blocks(std::string_view file, size_t block_size, std::string_view list, size_t first,
                                         size_t size) {
  if (size > file.size()) return std::nullopt;
  std::string bytes;
  while (bytes.size() < size) {
    const size_t start = word_in(list, first++).value_or(UINT32_MAX) * block_size;
    const size_t count = std::min(block_size, size - bytes.size());
    if (start > file.size() || count > file.size() - start) return std::nullopt;
    bytes += file.substr(start, count);
  }
  return bytes;
}

}  // namespace

Bytes join_streams(std::span<const Bytes> streams) {
  constexpr uint32_t kBlockSize = 512;
  constexpr uint32_t kReservedBlocks = 3;  // The header, and two maps of free blocks, of which there are none.
  Bytes file(size_t{kReservedBlocks} * kBlockSize);
  const auto add_blocks = [&](const Bytes& contents, Bytes& list) {
    const uint32_t first = count_of(file) / kBlockSize;
    append(file, contents);
    file.resize(blocks_for(file.size(), kBlockSize) * kBlockSize);
    for (uint32_t block = first; block < file.size() / kBlockSize; ++block) append_words(list, {block});
    return first;
  };
  Bytes directory;
  append_words(directory, {count_of(streams)});
  for (const Bytes& stream : streams) append_words(directory, {count_of(stream)});
  for (const Bytes& stream : streams) add_blocks(stream, directory);
  Bytes directory_blocks;
  add_blocks(directory, directory_blocks);
  Bytes unused;
  const uint32_t root = add_blocks(directory_blocks, unused);

  Bytes header;
  append(header, kMultiStreamMagic);
  append_words(header, {kBlockSize, 1, count_of(file) / kBlockSize, count_of(directory), 0, root});
  std::memcpy(file.data(), header.data(), header.size());
  return file;
}

std::optional<std::string> read_stream(std::string_view file, uint32_t index) {
  enum : uint8_t { kBlockSizeAt = 8, kDirectorySizeAt = 11, kRootAt = 13 };
  const size_t block_size = word_in(file, kBlockSizeAt).value_or(0);
  const size_t root = word_in(file, kRootAt).value_or(UINT32_MAX) * block_size;
  if (block_size == 0 || root > file.size()) return std::nullopt;
  const std::optional<std::string> directory =
      gather_blocks(file, block_size, file.substr(root), 0, word_in(file, kDirectorySizeAt).value_or(0));
  if (!directory) return std::nullopt;
  const size_t count = word_in(*directory, 0).value_or(0);
  if (index >= count) return std::nullopt;
  size_t first = 1 + count;
  for (uint32_t i = 0; i < index; ++i) first += blocks_for(word_in(*directory, 1 + i).value_or(0), block_size);
  return gather_blocks(file, block_size, *directory, first, word_in(*directory, 1 + index).value_or(UINT32_MAX));
}

}  // namespace sheen::dxil
