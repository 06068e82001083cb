#include "dxil/container/digest.h"

#include <gtest/gtest.h>

#include <bit>
#include <string>

#include "base/format.h"

namespace sheen::dxil {
namespace {

std::span<const uint8_t> bytes_of(const std::string& text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

std::string hex(const Digest& digest) {
  std::string text;
  for (const uint8_t byte : std::bit_cast<std::array<uint8_t, sizeof(Digest)>>(digest)) text += format("{:02x}", byte);
  return text;
}

// The lengths are those on each side of where an ending needs a block of its own. The values are md5sum's.
TEST(Digest, IsMd5) {
  EXPECT_EQ(hex(md5(bytes_of(""))), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(hex(md5(bytes_of(std::string(55, 'a')))), "ef1772b6dff9a122358552954ad0df65");
  EXPECT_EQ(hex(md5(bytes_of(std::string(56, 'a')))), "3b0c8ac703f828b04c6c197006d17218");
  EXPECT_EQ(hex(md5(bytes_of(std::string(200, 'a')))), "887f30b43b2867f4a9accceee7d16e6c");
}

// The values come from a separate implementation of INF-0004.
TEST(Digest, HasTheContainersEnding) {
  EXPECT_EQ(hex(container_digest(bytes_of(std::string(116, 'a')))), "908e8014d76adb3c47ec49c190675ec6");
  EXPECT_EQ(hex(container_digest(bytes_of(std::string(120, 'a')))), "8494475beb358bdc4982d3ffa10571e0");
}

}  // namespace
}  // namespace sheen::dxil
