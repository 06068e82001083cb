// A 128-bit hash that stands for its bytes, and is the same on every host. It is not made to resist forgery.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace sheen {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  auto operator<=>(const Digest&) const = default;  // NOLINT(modernize-use-nullptr): it sees the compiler's own 0.
  // The digest of a list that has `bytes` as one more item.
  Digest then(std::string_view bytes) const;
  std::string hex() const;
};

Digest digest_of(std::string_view bytes);

}  // namespace sheen
