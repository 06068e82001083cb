#include "dxil/resources.h"

#include <algorithm>
#include <bit>

#include "base/taken_ranges.h"
#include "dxil/signature.h"

namespace sheen::dxil {
namespace {

using ir::ResourceKind;

constexpr KindInfo kKinds[] = {
    {ResourceKind::Sampler, 14, "SamplerState"},
    {ResourceKind::ComparisonSampler, 14, "SamplerComparisonState"},
    {ResourceKind::ConstantBuffer, 13, "ConstantBuffer"},
    {ResourceKind::TextureBuffer, 15, "TextureBuffer"},
    {ResourceKind::RawBuffer, 11, "ByteAddressBuffer"},
    {ResourceKind::StructuredBuffer, 12, "StructuredBuffer"},
    {ResourceKind::AppendBuffer, 12, "StructuredBuffer"},
    {ResourceKind::ConsumeBuffer, 12, "StructuredBuffer"},
    {ResourceKind::TypedBuffer, 10, "Buffer"},
    {ResourceKind::Texture1D, 1, "Texture1D"},
    {ResourceKind::Texture1DArray, 6, "Texture1DArray"},
    {ResourceKind::Texture2D, 2, "Texture2D"},
    {ResourceKind::Texture2DArray, 7, "Texture2DArray"},
    {ResourceKind::Texture2DMS, 3, "Texture2DMS"},
    {ResourceKind::Texture2DMSArray, 8, "Texture2DMSArray"},
    {ResourceKind::Texture3D, 4, "Texture3D"},
    {ResourceKind::TextureCube, 5, "TextureCube"},
    {ResourceKind::TextureCubeArray, 9, "TextureCubeArray"},
    {ResourceKind::FeedbackTexture2D, 17, "FeedbackTexture2D"},
    {ResourceKind::FeedbackTexture2DArray, 18, "FeedbackTexture2DArray"},
    {ResourceKind::SubpassInput, 0, "SubpassInput"},
    {ResourceKind::SubpassInputMS, 0, "SubpassInputMS"},
    {ResourceKind::AccelerationStructure, 16, "RaytracingAccelerationStructure"},
};
static_assert(std::size(kKinds) == std::size(ir::kResourceKinds));
static_assert(std::ranges::is_sorted(kKinds, {}, &KindInfo::kind));

Resource describe(const ir::Module& module, ir::GlobalId id, Flags<Use, uint8_t> uses) {
  const ir::Global& global = module.globals[id];
  uint64_t count = 1;
  ir::TypeId type = global.type;
  for (; module.types[type].kind == ir::TypeKind::Array; type = module.types[type].element) {
    const uint32_t extent = module.types[type].count;
    count = extent == 0 ? Resource::kUnbounded : std::min<uint64_t>(count * extent, Resource::kUnbounded);
  }
  const ir::ResourceType resource = module.types.resource_of(type);
  return {.global = id,
          .type = resource,
          .resource_class = class_of(resource),
          .space = global.binding.register_space.value_or(0),
          .first = global.binding.register_index.value_or(0),
          .count = static_cast<uint32_t>(count),
          .coherence = coherence_of(global.binding.is_coherent, global.binding.is_reorder_coherent),
          .has_counter = uses.has_any({Use::Increments, Use::Decrements}) || global.binding.has_counter,
          .has_64bit_atomics = uses.has(Use::Atomics64),
          .buffer_size = global.binding.buffer_size};
}

// Those that have registers.
std::vector<Resource> find_unused(const ir::Module& module, const Uses& uses, Diagnostics& diagnostics) {
  std::vector<Resource> unused;
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    if (global.space != ir::Space::Resource) continue;
    const Resource declared = describe(module, id, {});
    if (declared.count == Resource::kUnbounded) {
      diagnostics.error(global.loc, "'{}' is unbounded, which -flegacy-resource-reservation does not allow",
                        global.name);
    } else if (!uses.contains(id) && global.binding.register_index) {
      unused.push_back(declared);
    }
  }
  return unused;
}

bool shares_space(const Resource& a, const Resource& b) {
  return a.resource_class == b.resource_class && a.space == b.space;
}

class RegisterAllocator {
 public:
  RegisterAllocator(const ir::Module& module, Diagnostics& diagnostics) : module_(module), diagnostics_(diagnostics) {}

  void claim(const Resource& resource) {
    const ir::Global& global = module_.globals[resource.global];
    if (resource.last() < resource.first) {
      diagnostics_.error(global.loc, "the registers of '{}' run past the last one", global.name);
      return;
    }
    if (!space_of(resource).is_free(resource.first, extent_of(resource))) {
      const auto overlaps = [&](const Resource* old) {
        return shares_space(*old, resource) && old->first <= resource.last() && resource.first <= old->last();
      };
      const Resource* clash = *std::ranges::find_if(claimed_, overlaps);
      const char letter = kRegisterLetters[static_cast<size_t>(resource.resource_class)];
      diagnostics_.error(global.loc, "'{}' at register {}{} overlaps '{}' at {}{}, in space {}", global.name, letter,
                         resource.first, module_.globals[clash->global].name, letter, clash->first, resource.space);
    }
    claimed_.push_back(&resource);
    reserve(resource);
  }

  void reserve(const Resource& resource) { space_of(resource).take(resource.first, extent_of(resource)); }

  // The lowest gap that fits. An unbounded array fits only above everything.
  void allocate(Resource& resource) {
    const uint64_t first = space_of(resource).first_free(0, resource.count);
    if (first + (resource.count == Resource::kUnbounded ? 0 : resource.count - 1) > UINT32_MAX) {
      const ir::Global& global = module_.globals[resource.global];
      diagnostics_.error(global.loc, "no registers are left for '{}' in space {}", global.name, resource.space);
      return;
    }
    resource.first = static_cast<uint32_t>(first);
    reserve(resource);
  }

 private:
  static uint64_t extent_of(const Resource& resource) { return uint64_t{resource.last() - resource.first} + 1; }
  TakenRanges& space_of(const Resource& resource) { return spaces_[{resource.resource_class, resource.space}]; }

  const ir::Module& module_;
  Diagnostics& diagnostics_;
  std::vector<const Resource*> claimed_;
  std::map<std::pair<ResourceClass, uint32_t>, TakenRanges> spaces_;
};

}  // namespace

const KindInfo& kind_info(ResourceKind kind) { return kKinds[static_cast<size_t>(kind)]; }

ResourceClass class_of(const ir::ResourceType& type) {
  if (type.kind <= ResourceKind::ComparisonSampler) return ResourceClass::Sampler;
  if (type.kind == ResourceKind::ConstantBuffer) return ResourceClass::Cbv;
  return type.access != ir::ResourceAccess::ReadOnly || is_feedback(type.kind) ? ResourceClass::Uav
                                                                               : ResourceClass::Srv;
}

uint32_t texel_type(const ir::Types& types, const ir::ResourceType& type) {
  constexpr uint32_t kSnormHalf = 11;  // Then unorm, and the same two for floats.
  const ir::Scalar scalar = types[type.element].scalar;
  const ir::ScalarInfo& facts = ir::info(scalar);
  if (scalar == ir::Scalar::Bool || facts.bits == 64) return component_type(ir::Scalar::U32);
  if (type.normalization == ir::Normalization::None || !facts.is_float) return component_type(scalar);
  return kSnormHalf + (scalar == ir::Scalar::F32 ? 2 : 0) + (type.normalization == ir::Normalization::Unorm ? 1 : 0);
}

std::vector<Resource> bind_resources(const ir::Module& module, Uses uses, const Options& options,
                                     Diagnostics& diagnostics) {
  const std::vector<Resource> unused =
      options.reserve_unused_registers ? find_unused(module, uses, diagnostics) : std::vector<Resource>{};
  if (module.profile.stage != ir::Stage::Library) {
    for (const ir::GlobalId id : module.globals.ids()) {
      if (module.globals[id].binding.is_kept) uses[id].add(Use::Any);
    }
  }
  std::vector<Resource> resources;
  for (const auto& [id, use] : uses) resources.push_back(describe(module, id, use));
  std::ranges::stable_sort(resources, {}, &Resource::resource_class);

  RegisterAllocator allocator(module, diagnostics);
  for (size_t i = 0; i < resources.size(); ++i) {
    Resource& resource = resources[i];
    const bool follows = i > 0 && resources[i - 1].resource_class == resource.resource_class;
    resource.id = follows ? resources[i - 1].id + 1 : 0;
    if (module.globals[resource.global].binding.register_index) allocator.claim(resource);
  }
  for (const Resource& resource : unused) allocator.reserve(resource);
  for (Resource& resource : resources) {
    const ir::Binding& binding = module.globals[resource.global].binding;
    if (binding.register_index) continue;
    const bool stays_unbound = module.profile.stage == ir::Stage::Library && !options.auto_binding_space;
    resource.space =
        binding.register_space.value_or(stays_unbound ? Resource::kUnbound : options.auto_binding_space.value_or(0));
    if (stays_unbound) {
      resource.first = Resource::kUnbound;
    } else {
      allocator.allocate(resource);
    }
  }
  return resources;
}

std::array<uint32_t, 2> properties_of(const Resource& resource, const ir::Types& types, Layouts& layouts) {
  const ir::ResourceType& type = resource.type;
  const auto bit = [](bool is_set, uint32_t position) { return is_set ? 1U << position : 0U; };
  const bool is_uav = resource.resource_class == ResourceClass::Uav;
  uint32_t basic = kind_info(type.kind).number | bit(is_uav, 12) |
                   bit(type.access == ir::ResourceAccess::RasterizerOrdered, 13) |
                   bit(is_uav && resource.coherence == Coherence::Global, 14) |
                   bit(is_uav && resource.coherence == Coherence::Reorder, 16) |
                   bit(resource.has_counter || type.kind == ResourceKind::ComparisonSampler, 15);
  uint32_t detail = 0;
  if (is_structured(type.kind)) {
    basic |= static_cast<uint32_t>(std::countr_zero(layouts.natural.alignment(type.element))) << 8;
    detail = layouts.natural.size(type.element);
  } else if (holds_rows(type.kind)) {
    detail = resource.buffer_size.value_or(layouts.rows.size(type.element));
  } else if (is_feedback(type.kind)) {
    detail = type.parameter;
  } else if (holds_texels(type.kind)) {
    detail = texel_type(types, type) | types[type.element].count << 8 | (type.parameter & 0xff) << 16;
  }
  return {basic, detail};
}

}  // namespace sheen::dxil
