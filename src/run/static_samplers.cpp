#include "run/static_samplers.h"

#include <bit>

#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/root_signature/root_signature.h"

namespace sheen::run {
namespace {

// The words of a D3D12_STATIC_SAMPLER_DESC.
struct SamplerWord {
  enum : uint8_t { Filters, AddressU, Bias = 4, Function = 6, Border, MinLod, MaxLod, Register, Space, Count = 13 };
};

StaticSampler decode_sampler(const dxil::Input& bytes) {
  using kernel::library::Reduction;
  constexpr Address kModes[] = {Address::Wrap, Address::Mirror, Address::Clamp, Address::Border, Address::MirrorOnce};
  constexpr Reduction kReductions[] = {Reduction::Mean, Reduction::Mean, Reduction::Least, Reduction::Greatest};
  const auto word = [&](size_t index) { return bytes.word(4 * index); };
  const auto real = [&](size_t index) { return std::bit_cast<float>(word(index)); };
  const uint32_t filters = word(SamplerWord::Filters);
  kernel::library::Sampler state{.min_filter = Filter{filters >> 4 & 1},
                                 .mag_filter = Filter{filters >> 2 & 1},
                                 .mip_filter = Filter{filters & 1},
                                 .comparison = Comparison{std::max(word(SamplerWord::Function), 1U) - 1},
                                 .lod_bias = real(SamplerWord::Bias),
                                 .min_lod = real(SamplerWord::MinLod),
                                 .max_lod = real(SamplerWord::MaxLod),
                                 .reduction = kReductions[filters >> 7 & 3]};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t mode = word(SamplerWord::AddressU + axis);
    if (mode - 1 >= std::size(kModes)) bytes.fail(4 * (SamplerWord::AddressU + axis), "{} is no address mode", mode);
    state.address[axis] = kModes[mode - 1];
  }
  // Transparent black; opaque black and white; and those two as integers.
  const uint32_t border = word(SamplerWord::Border);
  const float one = border <= 2 ? 1 : std::bit_cast<float>(1U);
  if (border != 0) std::fill(state.border + (border % 2 == 0 ? 0 : 3), std::end(state.border), one);
  return {{word(SamplerWord::Register), word(SamplerWord::Space)}, state};
}

// The RTS0 part begins with its version, the parameters' count and offset, and the samplers' count and offset.
std::vector<StaticSampler> decode_samplers(const dxil::Input& part) {
  constexpr uint32_t kVersionWithFlags = 3;
  const size_t size = sizeof(uint32_t) * (SamplerWord::Count + (part.word(0) >= kVersionWithFlags ? 1 : 0));
  std::vector<StaticSampler> samplers;
  for (uint32_t i = 0; i < part.word(12); ++i) {
    samplers.push_back(decode_sampler(part.slice(part.word(16) + i * size, size, "a static sampler")));
  }
  return samplers;
}

}  // namespace

std::vector<StaticSampler> find_static_samplers(std::string_view file, const ir::EntryPoint& entry,
                                                Diagnostics& diagnostics) {
  if (dxil::is_container(file)) {
    const std::optional<dxil::Input> part = dxil::Container(file, diagnostics).find("RTS0");
    return part ? decode_samplers(*part) : std::vector<StaticSampler>{};
  }
  if (!entry.root_signature) return {};
  const auto signature = dxil::parse_root_signature(*entry.root_signature, entry.root_signature_loc, 1, diagnostics);
  if (!signature) return {};
  const std::vector<uint8_t> part = dxil::serialize(*signature);
  return decode_samplers({{reinterpret_cast<const char*>(part.data()), part.size()}, diagnostics});
}

}  // namespace sheen::run
