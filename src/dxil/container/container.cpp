#include "dxil/container/container.h"

#include <cstring>

#include "dxil/container/digest.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kNoFeature = 64;

struct Feature {
  ShaderFlag flag;
  uint32_t bit;
};
constexpr Feature kFeatures[] = {
#define SHADER_FLAG(id, bit, feature) {ShaderFlag::id, feature},
#include "dxil/shader_flags.def"
#undef SHADER_FLAG
};

}  // namespace

Bytes assemble(std::span<const Part> parts, bool is_signed) {
  constexpr uint32_t kHeaderBytes = 32;
  constexpr uint32_t kPartHeaderBytes = 8;
  constexpr uint32_t kVersion = 1;
  constexpr std::string_view kMagic = "DXBC";

  std::vector<uint32_t> offsets;
  uint32_t size = kHeaderBytes + kWordBytes * count_of(parts);
  for (const Part& part : parts) {
    offsets.push_back(size);
    size += kPartHeaderBytes + count_of(part.contents);
  }
  Bytes bytes;
  bytes.reserve(size);
  append(bytes, kMagic);
  append(bytes, Digest{});
  append_words(bytes, {kVersion, size, count_of(parts)});
  append(bytes, offsets);
  for (const Part& part : parts) {
    append(bytes, part.code);
    append_words(bytes, {count_of(part.contents)});
    append(bytes, part.contents);
  }
  if (!is_signed) return bytes;
  const Digest digest = container_digest(std::span(bytes).subspan(kMagic.size() + sizeof(Digest)));
  std::memcpy(&bytes[kMagic.size()], digest.data(), sizeof(Digest));
  return bytes;
}

uint64_t features_of(ShaderFlags flags) {
  constexpr uint64_t kMinimumPrecision = 1 << 4;
  constexpr uint64_t kNativeLowPrecision = 1 << 18;
  uint64_t features = 0;
  for (const Feature& feature : kFeatures) {
    if (feature.bit != kNoFeature && flags.has(feature.flag)) features |= uint64_t{1} << feature.bit;
  }
  if (flags.has(ShaderFlag::LowPrecision)) {
    features |= flags.has(ShaderFlag::Native16Bit) ? kNativeLowPrecision : kMinimumPrecision;
  }
  return features;
}

Bytes features_part(ShaderFlags flags) {
  const uint64_t features = features_of(flags);
  Bytes bytes;
  append(bytes, std::span(&features, 1));
  return bytes;
}

// The version of DXC whose libraries these link with, no flags, no commit count, and two strings.
Bytes version_part() {
  constexpr std::string_view kCommitAndName{"\0Sheen\0", 7};
  Bytes bytes;
  append_words(bytes, {1 | kNewestValidatorMinor << 16, 0, 0, count_of(kCommitAndName)});
  append(bytes, kCommitAndName);
  pad_to_word(bytes);
  return bytes;
}

Bytes hash_part(std::span<const uint32_t> bitcode) {
  Bytes bytes;
  append_words(bytes, {0});  // Of the bitcode, not the source.
  append(bytes, md5({reinterpret_cast<const uint8_t*>(bitcode.data()), bitcode.size_bytes()}));
  return bytes;
}

Bytes program_part(ir::Profile profile, std::span<const uint32_t> bitcode) {
  constexpr uint32_t kHeaderWords = 6;
  constexpr uint32_t kBitcodeOffset = 16;  // From the magic.
  Bytes bytes;
  bytes.reserve((kHeaderWords + bitcode.size()) * kWordBytes);
  append_words(bytes, {static_cast<uint32_t>(profile.stage) << 16 | 6 << 4 | written_minor(profile),
                       kHeaderWords + count_of(bitcode)});
  append(bytes, std::string_view("DXIL"));
  append_words(bytes, {1 << 8 | profile.minor, kBitcodeOffset, count_of(bitcode) * kWordBytes});
  append(bytes, bitcode);
  return bytes;
}

}  // namespace sheen::dxil
