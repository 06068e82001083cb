#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/format.h"

namespace sheen {

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Digest Digest::then(std::string_view bytes) const {
  const Digest pair[] = {*this, digest_of(bytes)};
  return digest_of({reinterpret_cast<const char*>(pair), sizeof(pair)});
}

std::string Digest::hex() const { return format("{:016x}{:016x}", high, low); }

}  // namespace sheen
