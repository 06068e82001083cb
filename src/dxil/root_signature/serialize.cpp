// RTS0 is all 32-bit words: a header, a row for each parameter, each parameter's details, then the static samplers.
#include <bit>
#include <cstring>
#include <initializer_list>

#include "dxil/root_signature/root_signature.h"

namespace sheen::dxil {

std::vector<uint8_t> serialize(const RootSignature& signature) {
  constexpr uint32_t kHeaderBytes = 24;
  constexpr size_t kSamplersOffsetWord = 4;
  constexpr std::string_view kRangeTypes = "tubs";
  const bool has_flags = signature.minor >= 1;
  std::vector<uint32_t> words;
  const auto put = [&](std::initializer_list<uint32_t> more) { words.insert(words.end(), more); };
  const auto next_offset = [&] { return static_cast<uint32_t>(words.size() * 4); };
  const auto count = [](const std::vector<RootClause>& clauses) { return static_cast<uint32_t>(clauses.size()); };

  put({signature.minor + 1, count(signature.parameters), kHeaderBytes, count(signature.static_samplers), 0,
       signature.flags});
  size_t row = words.size();
  words.resize(row + 3 * signature.parameters.size());
  for (const RootClause& parameter : signature.parameters) {
    for (const uint32_t word : {static_cast<uint32_t>(parameter.kind), parameter.visibility, next_offset()}) {
      words[row++] = word;
    }
    if (parameter.kind == RootClause::Kind::Table) {
      put({count(parameter.ranges), next_offset() + 8});
    } else if (parameter.kind == RootClause::Kind::Constants) {
      put({parameter.first_register, parameter.space, parameter.constant_count});
    } else {
      put({parameter.first_register, parameter.space});
      if (has_flags) put({parameter.flags});
    }
    for (const RootClause& range : parameter.ranges) {
      const auto type = static_cast<uint32_t>(kRangeTypes.find(range.register_class));
      put({type, range.register_count, range.first_register, range.space});
      if (has_flags) put({range.flags});
      put({range.offset});
    }
  }

  words[kSamplersOffsetWord] = next_offset();
  for (const RootClause& sampler : signature.static_samplers) {
    put({sampler.filter, sampler.address_u, sampler.address_v, sampler.address_w,
         std::bit_cast<uint32_t>(sampler.mip_lod_bias), sampler.max_anisotropy, sampler.comparison,
         sampler.border_color, std::bit_cast<uint32_t>(sampler.min_lod), std::bit_cast<uint32_t>(sampler.max_lod),
         sampler.first_register, sampler.space, sampler.visibility});
    if (signature.minor >= 2) put({sampler.sampler_flags});
  }

  static_assert(std::endian::native == std::endian::little);
  std::vector<uint8_t> bytes(next_offset());
  std::memcpy(bytes.data(), words.data(), bytes.size());
  return bytes;
}

}  // namespace sheen::dxil
