#include "compare/interfaces.h"

#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "driver/reflection_names.h"

namespace sheen::compare {
namespace {

using reflection::Member;

struct Fact {
  std::string subject;
  std::string value;
  bool must_be_in_both = true;

  bool operator<(const Fact& other) const { return subject < other.subject; }
};
using Facts = std::vector<Fact>;

void add_members(const std::string& path, const std::vector<Member>& members, Facts& facts) {
  for (const Member& member : members) {
    const reflection::Type& type = member.type;
    std::string name = type.members.empty() ? numeric_name(type) : "a struct";
    if (type.kind == reflection::Type::Kind::Matrix && type.is_row_major) name.insert(0, "row_major ");
    for (const uint32_t extent : type.extents) name += format("[{}]", extent);
    const std::string inner = format("{}.{}", path, member.name);
    facts.push_back({format("'{}'", inner), format("{} at byte {}", name, member.offset), false});
    add_members(inner, type.members, facts);
  }
}

void add_varyings(std::string_view kind, const std::vector<reflection::Varying>& varyings, Facts& facts) {
  for (const reflection::Varying& it : varyings) {
    std::string value = format("{}{}", name_of(it.scalar), it.columns);
    if (it.indices.size() > 1) value += format("[{}]", it.indices.size());
    if (it.location) value += format(" at row {}, column {}", *it.location, it.first_column);
    std::string subject = format("the {} {}", kind, varying_key(it.semantic, it.indices.empty() ? 0 : it.indices[0]));
    if (it.stream != 0) subject += format(" of stream {}", it.stream);
    facts.push_back({subject, value});
  }
}

void add_globals(const ir::Module& module, Facts& facts) {
  for (const ir::Global& global : module.globals) {
    const ir::Varying& varying = global.varying;
    if (global.space == ir::Space::Input && varying.row && module.profile.stage == ir::Stage::Pixel) {
      facts.push_back({"the interpolation of " + varying_key(varying.semantic, varying.semantic_index),
                       format("mode {}", varying.interpolation.bits())});
    }
    if (global.space != ir::Space::Resource) continue;
    const ir::Binding& binding = global.binding;
    const ir::Type type = module.types[global.type];
    const ir::ResourceType resource = module.types.resource_of(module.types.innermost(global.type));
    std::string kind = format("a {}", info(resource.kind).source_name);
    if (type.kind == ir::TypeKind::Array) kind += type.count == 0 ? "[]" : format("[{}]", type.count);
    if (resource.kind == ir::ResourceKind::StructuredBuffer) {
      const ir::Type element = module.types[resource.element];
      kind += format(" of stride {}", element.count * info(module.types[element.element].scalar).bits / 8);
    }
    if (resource.access == ir::ResourceAccess::RasterizerOrdered) kind += ", rasterizer-ordered";
    if (binding.is_coherent) kind += ", globallycoherent";
    const std::string where = format("{}{} of space {}", binding.register_class, binding.register_index.value_or(0),
                                     binding.register_space.value_or(0));
    if (binding.register_index) facts.push_back({where, kind, false});
    facts.push_back({format("the resource '{}'", global.name), "at " + where, false});
  }
}

void add_entry_point(const reflection::EntryPoint& entry, Facts& facts) {
  const auto word = [&](std::string subject, auto value, const auto& names) {
    facts.push_back({std::move(subject), format("'{}'", names[static_cast<size_t>(value)])});
  };
  facts.push_back({"the stage", std::string(info(static_cast<ir::Stage>(entry.stage)).name)});
  facts.push_back({"the group", format("{} by {} by {}", entry.threads[0], entry.threads[1], entry.threads[2])});
  facts.push_back({"the depth test", entry.early_depth_stencil ? "early" : "late"});
  facts.push_back(
      {"the output limit", format("{} vertices and {} primitives", entry.max_vertices, entry.max_primitives)});
  facts.push_back({"the instance count", std::to_string(entry.instances)});
  facts.push_back(
      {"the patch", format("{} points in and {} out", entry.input_control_points, entry.output_control_points)});
  word("the input primitive", entry.input_primitive, reflection::kPrimitiveNames);
  word("the output primitive", entry.output_primitive, reflection::kPrimitiveNames);
  word("the domain", entry.domain, reflection::kDomainNames);
  word("the partitioning", entry.partitioning, reflection::kPartitioningNames);
  word("the tessellator's output", entry.tessellator_output, reflection::kTessellatorOutputNames);
  add_varyings("input", entry.inputs, facts);
  add_varyings("output", entry.outputs, facts);
  add_varyings("patch constant", entry.patch_constants, facts);
}

Facts facts_of(const Build& build) {
  Facts facts;
  for (const reflection::EntryPoint& entry : build.reflection.entry_points) {
    const size_t first = facts.size();
    add_entry_point(entry, facts);
    if (!build.reflection.is_library) {
      const std::array<uint32_t, 3>& lanes = build.module.entry_points[0].settings.wave_size;
      facts.push_back({"the wave size", format("({}, {}, {})", lanes[0], lanes[1], lanes[2])});
      continue;
    }
    for (Fact& fact : std::span(facts).subspan(first)) fact.subject += format(" of '{}'", entry.name);
  }
  add_globals(build.module, facts);
  for (const reflection::Resource& resource : build.reflection.resources) {
    add_members(resource.name, resource.members, facts);
    if (resource.scalar != reflection::Scalar::None)
      facts.push_back({format("the view '{}'", resource.name), format("of {}", name_of(resource.scalar)), false});
  }
  std::stable_sort(facts.begin(), facts.end());
  return facts;
}

}  // namespace

std::string varying_key(std::string_view semantic, uint32_t index) {
  std::string key(semantic);
  std::ranges::transform(key, key.begin(), to_lower);
  return key + std::to_string(index);
}

std::string interface_difference(const Build& a, const Build& b) {
  const ir::Stage stages[] = {a.module.profile.stage, b.module.profile.stage};
  if (stages[0] != stages[1])
    return format("the stage is {} in A, and {} in B", info(stages[0]).name, info(stages[1]).name);
  const Facts facts[] = {facts_of(a), facts_of(b)};
  for (const size_t side : {0, 1}) {
    for (const Fact& fact : facts[side]) {
      const auto others = std::equal_range(facts[1 - side].begin(), facts[1 - side].end(), fact);
      const bool is_missing = others.first == others.second;
      if (is_missing && !fact.must_be_in_both) continue;
      if (std::ranges::count(others.first, others.second, fact.value, &Fact::value) != 0) continue;
      const std::string other = is_missing ? "missing" : others.first->value;
      return format("{} is {} in {}, and {} in {}", fact.subject, fact.value, "AB"[side], other, "BA"[side]);
    }
  }
  if (a.module.profile.stage == ir::Stage::Library) return {};
  const std::optional<std::string_view>& signature = a.module.entry_points[0].root_signature;
  const std::optional<std::string_view>& other = b.module.entry_points[0].root_signature;
  return signature && other && signature != other ? "the root signatures differ" : "";
}

}  // namespace sheen::compare
