#include "kernel/library/image.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/format.h"
#include "base/half.h"

namespace sheen::kernel::library {
namespace {

static_assert(sizeof(ImageHeader) == kTablesOffset && kTablesOffset + sizeof(ImageTables) <= kPlanesOffset);

constexpr uint32_t kFaces = 6;
constexpr uint32_t kHalfBits = 16;
constexpr uint32_t kPlaneAlignment = 64;

// Direct3D's standard patterns for 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel.
constexpr int8_t kSamplePositions[][2] = {
    {0, 0},  {4, 4},   {-4, -4}, {-2, -6}, {6, -2}, {-6, 2},  {2, 6},  {1, -3}, {-1, 3},  {5, 1}, {-3, -5},
    {-5, 5}, {-7, -1}, {3, 7},   {7, -7},  {1, 1},  {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3},
    {3, -5}, {-2, 6},  {0, -7},  {-4, -6}, {-6, 4}, {-8, 0},  {7, -4}, {6, 7},  {-7, -8},
};

// Channels.

constexpr uint32_t low_bits(uint32_t count) { return static_cast<uint32_t>((uint64_t{1} << count) - 1); }
int32_t sign_extended(uint32_t field, uint32_t bits) {
  return static_cast<int32_t>(field << (32 - bits)) >> (32 - bits);
}
uint32_t word_of(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }
// The floats of 10 and 11 bits are halves without the sign and the lowest bits.
uint32_t dropped_bits(uint32_t bits) { return bits == kHalfBits ? 0 : kHalfBits - 1 - bits; }

struct Channel {
  Encoding encoding;
  uint32_t bits;

  uint32_t largest() const {
    return low_bits(encoding == Encoding::SInt || encoding == Encoding::Snorm ? bits - 1 : bits);
  }

  uint32_t limit() const {
    if (bits == 0 || bits >= 32) return 0;
    return encoding == Encoding::Float ? low_bits(bits) << dropped_bits(bits) : largest();
  }

  uint32_t decode(uint32_t field) const {
    const double fraction = static_cast<double>(field) / largest();
    switch (encoding) {
      case Encoding::Float: return word_of(half_to_double(static_cast<uint16_t>(field << dropped_bits(bits))));
      case Encoding::UInt: return field;
      case Encoding::SInt: return sign_extended(field, bits);
      case Encoding::Unorm: return word_of(fraction);
      case Encoding::Snorm: return word_of(std::max(static_cast<double>(sign_extended(field, bits)) / largest(), -1.0));
      case Encoding::Srgb:
        return word_of(fraction <= 0.04045 ? fraction / 12.92 : std::pow((fraction + 0.055) / 1.055, 2.4));
    }
    return 0;
  }

  uint32_t encode(uint32_t word) const {
    double value = std::bit_cast<float>(word);
    if (encoding == Encoding::UInt || encoding == Encoding::SInt) return word;
    if (encoding == Encoding::Float) return half_from_double(value) >> dropped_bits(bits);
    if (encoding == Encoding::Srgb)
      value = value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
    return static_cast<uint32_t>(std::lround(value * largest()));
  }
};

Channel channel_of(const Format& format, uint32_t index) {
  const bool is_linear_alpha = format.encoding == Encoding::Srgb && index == 3;
  return {is_linear_alpha ? Encoding::Unorm : format.encoding, format.bits[index]};
}

uint32_t channel_count(const Format& format) { return std::ranges::find(format.bits, 0) - format.bits.begin(); }

bool is_valid(const Format& format) {
  const uint32_t count = channel_count(format);
  uint32_t total = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t bits = format.bits[i];
    const bool is_whole = (bits == 32 || bits == 64) && format.encoding <= Encoding::SInt;
    const bool is_narrow =
        format.encoding == Encoding::Float ? bits == 10 || bits == 11 || bits == 16 : bits >= 2 && bits <= 16;
    if (is_whole ? bits != format.bits[0] : !is_narrow || format.bits[0] >= 32) return false;
    total += bits;
  }
  return total != 0 && total <= 128 && total == 8 * format.texel_size();
}

// Places.

struct Texel {
  int32_t x;
  int32_t y;
  uint32_t slice;
};

// The axes of a face's direction, columns and rows, from one; negative if they run backwards.
constexpr int32_t kFaceAxes[kFaces][3] = {{1, -3, -2}, {-1, 3, -2}, {2, 1, 3}, {-2, 1, -3}, {3, 1, -2}, {-3, -1, -2}};

// The texel of another face that lies one step beyond an edge.
Texel across_edge(Texel texel, int32_t size) {
  std::array<int32_t, 3> point{};  // In half texels from the cube's centre.
  const std::array<int32_t, 3> local{size - 1, 2 * texel.x + 1 - size, 2 * texel.y + 1 - size};
  for (uint32_t i = 0; i < 3; ++i) {
    const int32_t axis = kFaceAxes[texel.slice % kFaces][i];
    point[std::abs(axis) - 1] = axis < 0 ? -local[i] : local[i];
  }
  const auto along = [&](int32_t axis) { return axis < 0 ? -point[-axis - 1] : point[axis - 1]; };
  uint32_t face = 0;
  while (along(kFaceAxes[face][0]) <= size) ++face;
  return {(along(kFaceAxes[face][1]) + size - 1) / 2, (along(kFaceAxes[face][2]) + size - 1) / 2,
          texel.slice - texel.slice % kFaces + face};
}

class ImageLayout {
 public:
  explicit ImageLayout(const Image& image) : image_(image), apron_(image.is_cube ? 1 : 0) {
    const Format& format = image.format;
    const bool is_integer = format.encoding == Encoding::UInt || format.encoding == Encoding::SInt;
    header_ = {.extents = {image.extents[0], image.extents[1], image.extents[2]},
               .layers = image.layers,
               .mips = image.mips,
               .samples = image.samples,
               .apron = apron_,
               .channels = channel_count(format),
               .one = is_integer ? 1 : word_of(1),
               .encoding = format.encoding};
    header_.is_wide = format.bits[0] == 64;
    header_.is_packed = format.encoding == Encoding::Unorm && format.bits == Format::of({}, header_.channels, 8).bits;
    for (uint32_t i = 0; i < header_.channels; ++i) header_.limits[i] = channel_of(format, i).limit();
    for (uint32_t i = 0; i < image.samples; ++i) {
      for (const uint32_t axis : {0, 1}) {
        tables_.sample_positions[i][axis] = static_cast<float>(kSamplePositions[image.samples - 1 + i][axis]) / 16;
      }
    }
    uint32_t held = 0;
    for (uint32_t mip = 0; mip < image.mips; ++mip) {
      tables_.first_texels[mip] = held + apron_ * (padded(mip, 0) + 1);
      held += padded(mip, 0) * padded(mip, 1) * slices(mip);
      texel_count_ += extent(mip, 0) * extent(mip, 1) * slices(mip);
    }
    header_.plane_size = (held * item_size() + kPlaneAlignment - 1) / kPlaneAlignment * kPlaneAlignment;
  }

  size_t texel_bytes() const { return size_t{texel_count_} * image_.format.texel_size(); }

  std::vector<uint32_t> write(const uint8_t* texels) const {
    std::vector<uint32_t> words((kPlanesOffset + plane_count() * header_.plane_size) / sizeof(uint32_t));
    std::memcpy(words.data(), &header_, sizeof header_);
    std::memcpy(&words[kTablesOffset / sizeof(uint32_t)], &tables_, sizeof tables_);
    for_each_texel([&](size_t offset, uint32_t index) { unpack(texels + offset, words.data(), index); });
    for (uint32_t mip = 0; mip < image_.mips && image_.is_cube; ++mip) {
      for (uint32_t face = 0; face < image_.layers; ++face) fill_apron(words.data(), mip, face);
    }
    return words;
  }

  std::vector<uint8_t> read(const uint32_t* words) const {
    std::vector<uint8_t> texels(texel_bytes());
    for_each_texel([&](size_t offset, uint32_t index) { pack(words, index, &texels[offset]); });
    return texels;
  }

 private:
  uint32_t extent(uint32_t mip, uint32_t axis) const {
    return std::max(image_.extents[axis] >> mip, mip == 0 ? 0U : 1U);
  }
  uint32_t padded(uint32_t mip, uint32_t axis) const { return extent(mip, axis) + 2 * apron_; }
  uint32_t slices(uint32_t mip) const { return extent(mip, 2) * image_.layers * image_.samples; }
  uint32_t item_size() const { return std::max(image_.format.bits[0], 32U) / 8; }
  uint32_t plane_count() const { return header_.is_packed != 0 ? 1 : header_.channels; }
  uint32_t index_of(uint32_t mip, Texel texel) const {
    return tables_.first_texels[mip] + (texel.slice * padded(mip, 1) + texel.y) * padded(mip, 0) + texel.x;
  }
  uint32_t word_at(uint32_t plane, uint32_t index) const {
    return (kPlanesOffset + plane * header_.plane_size + index * item_size()) / sizeof(uint32_t);
  }

  template <class Visit>
  void for_each_texel(Visit visit) const {
    size_t offset = 0;
    for (uint32_t mip = 0; mip < image_.mips; ++mip) {
      const uint32_t height = extent(mip, 1);
      for (uint32_t row = 0; row < slices(mip) * height; ++row) {
        const uint32_t first = index_of(mip, {0, static_cast<int32_t>(row % height), row / height});
        for (uint32_t x = 0; x < extent(mip, 0); ++x, offset += image_.format.texel_size()) visit(offset, first + x);
      }
    }
  }

  void unpack(const uint8_t* texel, uint32_t* words, uint32_t index) const {
    const Format& format = image_.format;
    if (format.bits[0] >= 32) {
      for (size_t i = 0; i < header_.channels; ++i)
        std::memcpy(&words[word_at(i, index)], texel + i * item_size(), item_size());
      return;
    }
    uint64_t fields = 0;
    std::memcpy(&fields, texel, format.texel_size());
    if (header_.is_packed != 0) {
      words[word_at(0, index)] = static_cast<uint32_t>(fields) | (header_.channels < 4 ? 0xff000000 : 0);
      return;
    }
    for (uint32_t i = 0; i < header_.channels; fields >>= format.bits[i++]) {
      words[word_at(i, index)] = channel_of(format, i).decode(fields & low_bits(format.bits[i]));
    }
  }

  void pack(const uint32_t* words, uint32_t index, uint8_t* texel) const {
    const Format& format = image_.format;
    if (format.bits[0] >= 32) {
      for (size_t i = 0; i < header_.channels; ++i)
        std::memcpy(texel + i * item_size(), &words[word_at(i, index)], item_size());
      return;
    }
    uint64_t fields = header_.is_packed != 0 ? words[word_at(0, index)] : 0;
    for (uint32_t i = header_.channels; header_.is_packed == 0 && i-- > 0;) {
      fields = fields << format.bits[i] |
               (channel_of(format, i).encode(words[word_at(i, index)]) & low_bits(format.bits[i]));
    }
    std::memcpy(texel, &fields, format.texel_size());
  }

  uint32_t mean(const std::array<uint32_t, 3>& items) const {
    if (header_.is_packed == 0) {
      double sum = 0;
      for (const uint32_t item : items) sum += std::bit_cast<float>(item);
      return header_.one == 1 ? items[0] : word_of(sum / 3);
    }
    uint32_t packed = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
      uint32_t sum = 1;
      for (const uint32_t item : items) sum += item >> shift & 0xff;
      packed |= sum / 3 << shift;
    }
    return packed;
  }

  // Only three texels meet at a corner, and their mean stands for the fourth.
  void fill_apron(uint32_t* words, uint32_t mip, uint32_t face) const {
    const auto size = static_cast<int32_t>(extent(mip, 0));
    for (uint32_t plane = 0; plane < plane_count(); ++plane) {
      const auto at = [&](Texel texel) -> uint32_t& { return words[word_at(plane, index_of(mip, texel))]; };
      for (int32_t i = 0; i < size; ++i) {
        for (const Texel texel : {Texel{i, -1, face}, {i, size, face}, {-1, i, face}, {size, i, face}}) {
          at(texel) = at(across_edge(texel, size));
        }
      }
      for (const Texel corner : {Texel{-1, -1, face}, {-1, size, face}, {size, -1, face}, {size, size, face}}) {
        const int32_t x = std::clamp(corner.x, 0, size - 1);
        const int32_t y = std::clamp(corner.y, 0, size - 1);
        at(corner) = mean({at({x, y, face}), at({corner.x, y, face}), at({x, corner.y, face})});
      }
    }
  }

  const Image& image_;
  uint32_t apron_;
  ImageHeader header_{};
  ImageTables tables_{};
  uint32_t texel_count_ = 0;
};

std::string find_fault(const Image& image) {
  const auto [width, height, depth] = image.extents;
  if (!is_valid(image.format)) return "there is no such format";
  if (height == 0 || depth == 0 || image.layers == 0) return "a texture's height, depth and layers cannot be zero";
  const uint32_t most_mips = std::clamp<uint32_t>(std::bit_width(std::max({width, height, depth})), 1, kMostMips);
  if (image.mips == 0 || image.mips > most_mips)
    return format("a texture of this size has from 1 to {} mips", most_mips);
  if (!std::has_single_bit(image.samples) || image.samples > kMostSamples)
    return "a texel has 1, 2, 4, 8 or 16 samples";
  if (image.is_cube && (width != height || depth != 1 || image.samples != 1 || image.layers % kFaces != 0)) {
    return "a cube is six square layers";
  }
  const double apron = image.is_cube ? 2 : 0;
  double texels = 0;
  for (uint32_t mip = 0; mip < image.mips; ++mip) {
    texels += (std::max(width >> mip, 1U) + apron) * (std::max(height >> mip, 1U) + apron) * std::max(depth >> mip, 1U);
  }
  const double texel_size = std::max(image.format.texel_size(), 4 * channel_count(image.format));
  const bool fits = texels * image.layers * image.samples * texel_size <= Descriptor::kMaxSize - 2 * kPlanesOffset;
  return fits ? "" : "at four bytes a channel, the texels need more than 2 GB";
}

}  // namespace

Blob lay_out(const Image& image, std::span<const uint8_t> texels) {
  if (std::string fault = find_fault(image); !fault.empty()) return {.error = std::move(fault)};
  const ImageLayout layout(image);
  if (texels.size() != layout.texel_bytes()) {
    return {.error = format("the texels need {} bytes, but there are {}", layout.texel_bytes(), texels.size())};
  }
  return {layout.write(texels.data())};
}

std::vector<uint8_t> read_texels(const Image& image, const Blob& blob) {
  return ImageLayout(image).read(blob.words.data());
}

Blob lay_out(const Sampler& sampler) {
  const auto words = std::bit_cast<std::array<uint32_t, sizeof(Sampler) / sizeof(uint32_t)>>(sampler);
  return {{words.begin(), words.end()}};
}

}  // namespace sheen::kernel::library
