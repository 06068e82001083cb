// Reads what serialize.cpp writes.
#include <bit>
#include <utility>

#include "dxil/read/input.h"
#include "dxil/root_signature/rules.h"

namespace sheen::dxil {
namespace {

class WordReader {
 public:
  WordReader(const Input& part, size_t offset) : part_(part), offset_(offset) {}
  uint32_t next() { return part_.word(std::exchange(offset_, offset_ + 4)); }
  template <class Exists>
  uint32_t next_if(Exists exists, std::string_view what) {
    if (!exists(part_.word(offset_))) part_.fail(offset_, "there is no {} {}", what, part_.word(offset_));
    return next();
  }
  // An enumerator, which is below `limit`.
  uint32_t next_below(uint32_t limit, std::string_view what, uint32_t least = 0) {
    return next_if([&](uint32_t word) { return word >= least && word < limit; }, what);
  }
  uint32_t next_flags(uint32_t known) {
    return next_if([&](uint32_t word) { return (word & ~known) == 0; }, "set of flags");
  }

 private:
  const Input& part_;
  size_t offset_;
};

void read_ranges(const Input& part, WordReader details, bool has_flags, RootClause& table) {
  const uint32_t count = details.next();
  WordReader words(part, details.next());
  for (uint32_t i = 0; i < count; ++i) {
    RootClause range{.kind = RootClause::Kind::Range, .text = "a range", .visibility = table.visibility};
    range.register_class = "tubs"[words.next_below(4, "type of range")];
    range.register_count = words.next();
    range.first_register = words.next();
    range.space = words.next();
    if (has_flags)
      range.flags = words.next_flags(DescriptorFlag::AnyData | DescriptorFlag::DescriptorsVolatile |
                                     DescriptorFlag::KeepsBoundsChecks);
    range.offset = words.next();
    table.ranges.push_back(range);
  }
}

RootClause read_parameter(const Input& part, WordReader& row, bool has_flags) {
  constexpr std::string_view kNames[] = {"DescriptorTable", "RootConstants", "CBV", "SRV", "UAV"};
  const uint32_t type = row.next_below(std::size(kNames), "type of parameter");
  RootClause clause{
      .kind = static_cast<RootClause::Kind>(type), .text = kNames[type], .visibility = row.next_below(8, "visibility")};
  WordReader details(part, row.next());
  if (clause.kind == RootClause::Kind::Table) {
    read_ranges(part, details, has_flags, clause);
    return clause;
  }
  clause.register_class = " bbtu"[type];
  clause.first_register = details.next();
  clause.space = details.next();
  if (clause.kind == RootClause::Kind::Constants) {
    clause.constant_count = details.next();
  } else if (has_flags) {
    clause.flags = details.next_flags(DescriptorFlag::AnyData);
  }
  return clause;
}

RootClause read_static_sampler(WordReader& words) {
  RootClause sampler{.kind = RootClause::Kind::StaticSampler, .text = "StaticSampler", .register_class = 's'};
  constexpr uint32_t kReduction = 0x180;
  constexpr uint32_t kLinear = 0x15;  // A bit each for minifying, magnifying and mip levels.
  sampler.filter = words.next_if(
      [&](uint32_t word) {
        return (word & ~kReduction & ~kLinear) == 0 || (word & ~kReduction) == RootClause{}.filter;
      },
      "filter");
  for (uint32_t* field : {&sampler.address_u, &sampler.address_v, &sampler.address_w})
    *field = words.next_below(6, "address mode", 1);
  sampler.mip_lod_bias = std::bit_cast<float>(words.next());
  sampler.max_anisotropy = words.next();
  sampler.comparison = words.next_below(9, "comparison");
  sampler.border_color = words.next_below(5, "border color");
  for (float* field : {&sampler.min_lod, &sampler.max_lod}) *field = std::bit_cast<float>(words.next());
  sampler.first_register = words.next();
  sampler.space = words.next();
  sampler.visibility = words.next_below(8, "visibility");
  return sampler;
}

}  // namespace

RootSignature deserialize(const Input& part) {
  WordReader header(part, 0);
  RootSignature signature{.minor = header.next() - 1};
  if (signature.minor > 2) part.refuse(0, "a root signature of a version other than 1.0 to 1.2");
  const uint32_t parameter_count = header.next();
  WordReader parameters(part, header.next());
  const uint32_t sampler_count = header.next();
  WordReader samplers(part, header.next());
  constexpr uint32_t kRootFlags = 0x80000fff;
  signature.flags = header.next_flags(kRootFlags);
  size_t range_count = 0;  // Tables may share their rows, so the part's size is no bound.
  for (uint32_t i = 0; i < parameter_count; ++i) {
    signature.parameters.push_back(read_parameter(part, parameters, signature.minor >= 1));
    range_count += signature.parameters.back().ranges.size();
    if (range_count > kMostRootClauses) part.fail(0, "its tables have more than {} ranges", kMostRootClauses);
  }
  for (uint32_t i = 0; i < sampler_count; ++i) {
    signature.static_samplers.push_back(read_static_sampler(samplers));
    if (signature.minor >= 2) signature.static_samplers.back().sampler_flags = samplers.next();
  }
  return signature;
}

}  // namespace sheen::dxil
