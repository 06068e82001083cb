#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace sheen::dxil {

using Digest = std::array<uint32_t, 4>;

Digest md5(std::span<const uint8_t> bytes);

// What "signs" a container: MD5's rounds with another ending (hlsl-specs, INF-0004), which no library offers.
Digest container_digest(std::span<const uint8_t> bytes);

}  // namespace sheen::dxil
