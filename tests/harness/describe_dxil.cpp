#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>

#include "base/format.h"
#include "tests/harness/describe.h"

namespace sheen::test {
namespace {

uint32_t word_at(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  bytes.substr(offset).copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

}  // namespace

std::string describe_dxil(std::string_view container) {
  constexpr size_t kSizeOffset = 24;
  constexpr size_t kPartCountOffset = 28;
  constexpr size_t kPartsOffset = 32;
  EXPECT_EQ(word_at(container, kSizeOffset), container.size());
  std::string text;
  for (size_t i = 0; i < word_at(container, kPartCountOffset); ++i) {
    text += format("part {}\n", container.substr(word_at(container, kPartsOffset + 4 * i), 4));
  }
  return text;
}

}  // namespace sheen::test
