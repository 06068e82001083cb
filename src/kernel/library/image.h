// Lays out textures, typed buffers and samplers for a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "kernel/library/blob.h"
#include "kernel/library/layout.h"

namespace sheen::kernel::library {

// Channels lie in the order red, green, blue, alpha, from a texel's lowest bit. A float has 10, 11, 16, 32 or 64 bits.
// 64-bit channels, of which there are one or two, are for the shader's 64-bit types and for no others.
struct Format {
  Encoding encoding = Encoding::Float;
  std::array<uint32_t, 4> bits{};  // Zero for a missing channel.

  static constexpr Format of(Encoding encoding, uint32_t channels, uint32_t bits) {
    Format format{encoding};
    for (uint32_t i = 0; i < channels && i < format.bits.size(); ++i) format.bits[i] = bits;
    return format;
  }
  constexpr uint32_t texel_size() const { return (bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
};

// A typed buffer has only a width.
struct Image {
  Format format;
  std::array<uint32_t, 3> extents{1, 1, 1};
  uint32_t layers = 1;  // Six for each cube: +x, -x, +y, -y, +z, -z.
  uint32_t mips = 1;
  uint32_t samples = 1;
  bool is_cube = false;
};

// `texels` has no padding. It holds each mip in turn; in a mip, each layer; in a layer, each sample or slice.
Blob lay_out(const Image& image, std::span<const uint8_t> texels);
// The texels as they are now, in the form that `lay_out` took.
std::vector<uint8_t> read_texels(const Image& image, const Blob& blob);

inline constexpr Sampler kPointSampler{.max_lod = std::numeric_limits<float>::max()};  // It clamps.
Blob lay_out(const Sampler& sampler);

}  // namespace sheen::kernel::library
