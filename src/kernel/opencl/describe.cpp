#include <numeric>

#include "dxil/layout.h"
#include "dxil/reflect/kinds.h"
#include "dxil/resources.h"
#include "kernel/opencl/reflect.h"
#include "kernel/opencl/write.h"

namespace sheen::kernel::opencl {
namespace {

using Kind = reflection::Type::Kind;

constexpr uint32_t kMostMembers = 1U << 20;  // Nested structs can have exponentially many.

reflection::Scalar reflected(ir::Scalar scalar) {
  using enum reflection::Scalar;
  // By ir::Scalar.
  constexpr reflection::Scalar kScalars[] = {Bool,    Uint16,     Uint32, Uint64, MinUint16, Float16, Float32,
                                             Float64, MinFloat16, Int16,  Int32,  Int64,     MinInt16};
  static_assert(std::size(kScalars) == std::size(ir::kScalars));
  return kScalars[static_cast<size_t>(scalar)];
}

class Describer {
 public:
  explicit Describer(const ir::Module& module) : module_(module), types_(module.types), layouts_(module) {}

  reflection::Resource describe(const Binding& binding) {
    reflection::Resource resource{.name = std::string(binding.name), .count = binding.count, .size = binding.size};
    if (!binding.global) {
      const bool has_samplers = binding.kind == BindingKind::SamplerHeap;
      resource.kind = has_samplers ? reflection::ResourceKind::SamplerHeap : reflection::ResourceKind::ResourceHeap;
      return resource;
    }
    const ir::ResourceType& type = binding.resource;
    const dxil::ReflectedKind kind = dxil::reflected_kind(type.kind);
    resource.kind = kind.kind;
    resource.dimension = kind.dimension;
    resource.is_writable = type.access != ir::ResourceAccess::ReadOnly;
    resource.has_counter = binding.uses_counter;
    const ir::Binding& declared = module_.globals[binding.global].binding;
    resource.slot = declared.register_index;
    if (resource.slot) resource.space = declared.register_space.value_or(0);
    if (dxil::holds_texels(type.kind)) {
      resource.scalar = reflected(types_[type.element].scalar);
      resource.components = types_[type.element].count;
    } else if (dxil::is_structured(type.kind)) {
      resource.element = describe(type.element, layouts_.natural);
    } else if (dxil::holds_rows(type.kind)) {
      resource.members = describe(type.element, layouts_.rows).members;
    }
    return resource;
  }

 private:
  reflection::Type describe(ir::TypeId id, dxil::Layout& layout) {
    reflection::Type type{.size = layout.size(id)};
    for (; types_[id].kind == ir::TypeKind::Array; id = types_[id].element) {
      type.extents.push_back(types_[id].count);
      type.stride = layout.stride(id);
    }
    const ir::Type it = types_[id];
    if (it.kind == ir::TypeKind::Struct) {
      type.kind = Kind::Struct;
      type.name = types_.struct_of(id).name;
      add_members(id, layout, type.members);
    } else if (it.kind == ir::TypeKind::Matrix || it.is_numeric()) {
      const bool is_matrix = it.kind == ir::TypeKind::Matrix;
      type.kind = is_matrix ? Kind::Matrix : it.kind == ir::TypeKind::Vector ? Kind::Vector : Kind::Scalar;
      type.scalar = reflected(it.scalar);
      type.rows = is_matrix ? it.count : 1;
      type.columns = is_matrix ? types_.columns(id) : it.count;
      type.is_row_major = it.is_row_major;
      type.name = reflection::numeric_name(type);
    } else {
      type.kind = Kind::Object;
    }
    return type;
  }

  void add_members(ir::TypeId id, dxil::Layout& layout, std::vector<reflection::Member>& members) {
    for (uint32_t i = 0; i < types_[id].count && member_count_++ < kMostMembers; ++i) {
      const ir::Field& field = types_.struct_of(id).fields[i];
      reflection::Member member{std::string(field.name), layout.offsets(id)[i], describe(field.type, layout)};
      for (const ir::BitField& bits : field.bit_fields) {
        member.bit_fields.push_back({std::string(bits.name), bits.first_bit, bits.width});
      }
      if (member.type.kind != Kind::Object) members.push_back(std::move(member));
    }
  }

  const ir::Module& module_;
  const ir::Types& types_;
  dxil::Layouts layouts_;
  uint32_t member_count_ = 0;
};

}  // namespace

reflection::Module describe(const ir::Module& module, const Program& program) {
  reflection::Module description{.is_library = module.profile.stage == ir::Stage::Library};
  Describer describer(module);
  for (const Binding& binding : program.bindings) {
    const auto offset = static_cast<uint32_t>(description.resources.size() * sizeof(Descriptor));
    description.resources.emplace_back(describer.describe(binding)).argument_offset = offset;
  }
  for (const ir::EntryPoint& source : module.entry_points) {
    reflection::EntryPoint& entry = description.entry_points.emplace_back();
    entry.name = entry.symbol = source.name;
    entry.resources.resize(program.bindings.size());
    std::iota(entry.resources.begin(), entry.resources.end(), 0);
    entry.flushes_denormals = program.flushes_denormals;
    if (program.cooperating_lanes == program.wave_size) entry.wave_size = program.wave_size;
    if (description.is_library) continue;
    entry.stage = reflection::Stage::Compute;
    entry.threads = program.threads;
    entry.work_items = work_items(program);
    entry.shared_size = program.shared_size;
  }
  return description;
}

}  // namespace sheen::kernel::opencl
