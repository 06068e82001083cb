#include "dxil/root_signature/rules.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sheen::dxil {
namespace {

using Kind = RootClause::Kind;

constexpr uint32_t kFirstReservedSpace = 0xfffffff0;
constexpr uint64_t kPastEnd = uint64_t{1} << 32;

uint64_t end_register(const RootClause& clause) {
  if (clause.register_count == RootClause::kUnbounded) return kPastEnd;
  return uint64_t{clause.first_register} + clause.register_count;
}

// The clauses that bind registers.
std::vector<const RootClause*> binders(const RootSignature& signature) {
  std::vector<const RootClause*> clauses;
  for (const RootClause& parameter : signature.parameters) {
    if (parameter.kind != Kind::Table) clauses.push_back(&parameter);
    for (const RootClause& range : parameter.ranges) clauses.push_back(&range);
  }
  for (const RootClause& sampler : signature.static_samplers) clauses.push_back(&sampler);
  return clauses;
}

bool overlap(const RootClause& a, const RootClause& b) {
  return a.register_class == b.register_class && a.space == b.space && a.first_register < end_register(b) &&
         b.first_register < end_register(a) &&
         (a.visibility == b.visibility || a.visibility == kVisibleToAll || b.visibility == kVisibleToAll);
}

// Nothing, if the clause is sound.
std::string_view fault_of(const RootClause& clause) {
  const uint32_t data = clause.flags & DescriptorFlag::AnyData;
  if (clause.register_count == 0) return "has no descriptors";
  if (end_register(clause) > kPastEnd) return "runs past the last register";
  if (clause.space >= kFirstReservedSpace) return "uses a space that is reserved for the system";
  if (clause.register_class == 's' && data != 0) return "has a DATA flag, but a sampler points to no data";
  if (std::popcount(data) > 1) return "has more than one DATA flag";
  if (data == DescriptorFlag::DataStatic && (clause.flags & DescriptorFlag::DescriptorsVolatile) != 0) {
    return "combines DATA_STATIC with DESCRIPTORS_VOLATILE";
  }
  if (std::isnan(clause.min_lod) || std::isnan(clause.max_lod)) return "has a level of detail that is no number";
  if (std::isnan(clause.mip_lod_bias) || clause.mip_lod_bias < -16.0F || clause.mip_lod_bias > 15.99F)
    return "needs a mipLODBias from -16 to 15.99";
  if (clause.max_anisotropy > 16) return "needs a maxAnisotropy of at most 16";
  const bool compares = (clause.filter & 0x180) == 0x80;
  return compares && clause.comparison == 0 ? "has a comparison filter, but no comparisonFunc" : "";
}

}  // namespace

bool check_rules(const RootSignature& signature, Diagnostics& diagnostics) {
  const auto fail = [&](const RootClause& clause, std::string_view fault) {
    diagnostics.error(signature.loc, "in the root signature, '{}' {}", clause.text, fault);
    return false;
  };
  for (const RootClause& table : signature.parameters) {
    if (table.kind == Kind::Table && table.ranges.empty()) return fail(table, "has no ranges");
    uint64_t next_offset = 0;
    for (const RootClause& range : table.ranges) {
      if ((range.register_class == 's') != (table.ranges[0].register_class == 's')) {
        return fail(range, "mixes samplers and other resources in one table");
      }
      const uint64_t offset = range.offset == RootClause::kAppend ? next_offset : range.offset;
      if (offset >= kPastEnd) return fail(range, "follows an unbounded range, so it needs an offset");
      next_offset = range.register_count == RootClause::kUnbounded ? kPastEnd : offset + range.register_count;
      if (next_offset > kPastEnd) return fail(range, "runs past the end of its table");
    }
  }
  const std::vector<const RootClause*> clauses = binders(signature);
  if (clauses.size() > kMostRootClauses) {
    diagnostics.error(signature.loc, "the root signature binds {} ranges of registers; the limit is {}", clauses.size(),
                      kMostRootClauses);
    return false;
  }
  for (size_t i = 0; i < clauses.size(); ++i) {
    if (const std::string_view fault = fault_of(*clauses[i]); !fault.empty()) return fail(*clauses[i], fault);
    for (size_t j = 0; j < i; ++j) {
      if (overlap(*clauses[i], *clauses[j])) return fail(*clauses[i], format("overlaps '{}'", clauses[j]->text));
    }
  }
  return true;
}

void check_bindings(const RootSignature& signature, ir::Stage stage, std::span<const UsedRegisters> used,
                    Diagnostics& diagnostics) {
  const auto* const row = std::ranges::find(kStageAccess, stage, &StageAccess::stage);
  const StageAccess access = row != std::end(kStageAccess) ? *row : StageAccess{stage, "", kVisibleToAll, 0};
  const std::vector<const RootClause*> clauses = binders(signature);
  for (const UsedRegisters& resource : used) {
    // Of an unbounded array, only the first element must be bound.
    const uint64_t end = uint64_t{resource.first} + (resource.count == RootClause::kUnbounded ? 1 : resource.count);
    const auto binder = std::ranges::find_if(clauses, [&](const RootClause* clause) {
      return clause->register_class == resource.register_class && clause->space == resource.space &&
             clause->first_register <= resource.first && end <= end_register(*clause) &&
             (clause->visibility == kVisibleToAll || clause->visibility == access.visibility);
    });
    const std::string_view stage_name = ir::info(stage).name;
    if ((signature.flags & access.deny_flag) != 0) {
      diagnostics.error(resource.loc, "'{}' is used, but the root signature denies the {} shader all access",
                        resource.name, stage_name);
    } else if (binder == clauses.end()) {
      diagnostics.error(resource.loc, "the root signature does not fully bind '{}' ({}{}, space{}) for the {} shader",
                        resource.name, resource.register_class, resource.first, resource.space, stage_name);
    } else if (resource.needs_table && ((*binder)->kind == Kind::Srv || (*binder)->kind == Kind::Uav)) {
      diagnostics.error(resource.loc,
                        "'{}' needs a descriptor table: the root descriptor '{}' can only be a raw or structured "
                        "buffer without a counter",
                        resource.name, (*binder)->text);
    } else {
      continue;
    }
    diagnostics.note(signature.loc, "the root signature is here");
  }
}

}  // namespace sheen::dxil
