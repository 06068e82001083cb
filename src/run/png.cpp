#include "run/png.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cmath>
#include <memory>

namespace sheen::run {
namespace {

constexpr uint32_t kRgba = 4;
constexpr uint32_t kWhite16 = 0xffff;
constexpr uint32_t kWhite8 = 0xff;
constexpr uint64_t kMostPixels = 1 << 26;

// Floats and normalised formats span black to white. Integers take the file's own numbers.
uint64_t channel_from_png(const Format& format, uint16_t sample, bool is_16bit) {
  if (format.number == Number::Float) return real_bits(format, static_cast<double>(sample) / kWhite16);
  const bool keeps_16_bits = format.size > 1 && (is_16bit || format.number == Number::Unorm);
  return keeps_16_bits ? sample : sample >> 8;
}

uint8_t channel_to_png(const Format& format, uint64_t bits) {
  if (format.number == Number::Float) {
    const double value = real_value(format, bits);
    return static_cast<uint8_t>(std::lround(value > 0 ? std::min(value, 1.0) * kWhite8 : 0));
  }
  if (format.number == Number::Signed && bits >> (8 * format.size - 1) != 0) return 0;
  if (format.number == Number::Unorm) bits >>= 8 * (format.size - 1);
  return static_cast<uint8_t>(std::min<uint64_t>(bits, kWhite8));
}

}  // namespace

Bytes decode_png(std::string_view png, const Buffer& buffer, Extent& size, SourceLoc loc, Diagnostics& diagnostics) {
  const auto* data = reinterpret_cast<const stbi_uc*>(png.data());
  const auto length = static_cast<int>(png.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(data, length, &width, &height, &channels) != 0 &&
      static_cast<uint64_t>(width) * height > kMostPixels) {
    diagnostics.fatal(loc, "the image is too large, at {} by {}", width, height);
  }
  const std::unique_ptr<uint16_t, void (*)(void*)> samples(
      stbi_load_16_from_memory(data, length, &width, &height, &channels, kRgba), stbi_image_free);
  if (!samples) diagnostics.fatal(loc, "the PNG file is damaged");

  size = {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  const bool is_16bit = stbi_is_16_bit_from_memory(data, length) != 0;
  Bytes bytes;
  for (size_t pixel = 0; pixel < size.texel_count(); ++pixel) {
    for (size_t channel = 0; channel < buffer.channels; ++channel) {
      const uint16_t sample = samples.get()[pixel * kRgba + channel];
      append_channel(bytes, buffer.format, channel_from_png(buffer.format, sample, is_16bit));
    }
  }
  return bytes;
}

std::string encode_png(const Buffer& buffer, Diagnostics& diagnostics) {
  const Extent size = buffer.extent.value_or(Extent{static_cast<uint32_t>(buffer.size() / buffer.texel_size())}).mip(0);
  const uint64_t count = size.texel_count();
  if (buffer.size() < buffer.texel_size() || count * buffer.elements.size() > kMostPixels) {
    diagnostics.fatal(buffer.loc, "'{}' is too {} to save as a PNG file", buffer.name, count > 1 ? "large" : "small");
  }
  // Two channels are red and green, where PNG's two would be grey and alpha.
  const uint32_t channels = buffer.channels == 2 ? 3 : buffer.channels;
  Bytes pixels;
  for (const Bytes& element : buffer.elements) {
    for (size_t i = 0; i < count * buffer.channels; ++i) {
      pixels.push_back(channel_to_png(buffer.format, channel_at(element, buffer.format, i)));
      if (buffer.channels == 2 && i % 2 == 1) pixels.push_back(0);
    }
  }
  std::string png;
  const auto append = [](void* out, void* data, int length) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), length);
  };
  const auto rows = static_cast<int>(pixels.size() / channels / size.width);
  if (stbi_write_png_to_func(append, &png, static_cast<int>(size.width), rows, static_cast<int>(channels),
                             pixels.data(), 0) == 0) {
    diagnostics.fatal(buffer.loc, "cannot make a PNG file of '{}'", buffer.name);
  }
  return png;
}

}  // namespace sheen::run
