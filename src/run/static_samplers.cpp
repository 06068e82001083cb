#include "run/static_samplers.h"

#include <bit>

#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/root_signature/root_signature.h"

namespace sheen::run {
namespace {

StaticSampler convert_sampler(const dxil::RootClause& clause, Diagnostics& diagnostics) {
  using kernel::library::Reduction;
  constexpr Address kModes[] = {Address::Wrap, Address::Mirror, Address::Clamp, Address::Border, Address::MirrorOnce};
  constexpr Reduction kReductions[] = {Reduction::Mean, Reduction::Mean, Reduction::Least, Reduction::Greatest};
  const uint32_t filters = clause.filter;
  kernel::library::Sampler state{.min_filter = Filter{filters >> 4 & 1},
                                 .mag_filter = Filter{filters >> 2 & 1},
                                 .mip_filter = Filter{filters & 1},
                                 .comparison = Comparison{std::max(clause.comparison, 1U) - 1},
                                 .lod_bias = clause.mip_lod_bias,
                                 .min_lod = clause.min_lod,
                                 .max_lod = clause.max_lod,
                                 .reduction = kReductions[filters >> 7 & 3]};
  const uint32_t modes[] = {clause.address_u, clause.address_v, clause.address_w};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t mode = modes[axis];
    if (mode - 1 >= std::size(kModes)) diagnostics.fatal({}, "in the root signature, {} is no address mode", mode);
    state.address[axis] = kModes[mode - 1];
  }
  // Transparent black; opaque black and white; and those two as integers.
  const uint32_t border = clause.border_color;
  const float one = border <= 2 ? 1 : std::bit_cast<float>(1U);
  if (border != 0) std::fill(state.border + (border % 2 == 0 ? 0 : 3), std::end(state.border), one);
  return {{clause.first_register, clause.space}, state};
}

}  // namespace

std::vector<StaticSampler> find_static_samplers(std::string_view file, const ir::EntryPoint& entry,
                                                Diagnostics& diagnostics) {
  std::optional<dxil::RootSignature> signature;
  if (dxil::is_container(file)) {
    if (const auto part = dxil::Container(file, diagnostics).find("RTS0")) signature = dxil::deserialize(*part);
  } else if (entry.root_signature) {
    signature = dxil::load_root_signature(*entry.root_signature, entry.root_signature_loc, 1, diagnostics);
  }
  if (!signature) return {};
  std::vector<StaticSampler> samplers;
  for (const dxil::RootClause& clause : signature->static_samplers)
    samplers.push_back(convert_sampler(clause, diagnostics));
  return samplers;
}

}  // namespace sheen::run
