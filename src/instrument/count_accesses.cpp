// Counts the accesses of each resource, and checks each index against what it indexes.
#include <algorithm>

#include "base/format.h"
#include "instrument/probes.h"
#include "instrument/source_view.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

// The words for an index and its limit.
struct Axis {
  std::string_view index;
  std::string_view limit;
};
constexpr Axis kElementAxis{"index", "length"};
constexpr Axis kTexelAxes[] = {{"x", "width"}, {"y", "height"}, {"z", "depth"}};

// For a container that has lost its names.
std::string register_name(const ir::Binding& binding) {
  return format("{}{}, space{}", binding.register_class, binding.register_index.value_or(0),
                binding.register_space.value_or(0));
}

struct AccessCounting {
  uint32_t descriptors;
  ToolBuffer& buffer;
  AccessCounts counts;  // A resource for each global, and then the two heaps.
};

class AccessCounter final : public Inserter {
 public:
  AccessCounter(ir::Module& module, ir::Function& function, AccessCounting& counting)
      : Inserter(module, function, counting.buffer.global), counting_(counting), names_(named_places(module, code_)) {}

 private:
  void before(ValueId /*id*/, const ir::Instruction& it) override {
    site_.loc = module_.source_loc(it.location);
    const SmallVector<ResourceUse, 4> uses = resource_uses(module_, code_, it);
    for (const ResourceUse& use : uses) count(use, it);
    if (!uses.empty() || !follows_pointer(it.op) || old_type(it[0]).space == ir::Space::Resource) return;
    ValueId root = it[0];
    while (ir::is_local(root) && code_[root].op == Op::Access) root = code_[root][0];
    if (const ir::GlobalId global = module_.global_of(root)) {
      site_.name = module_.globals[global].name;
    } else if (ir::is_local(root) && code_[root].op == Op::Variable) {
      site_.name = names_[root] ? module_.debug_variables[names_[root]].name : "";
    } else {
      return;
    }
    site_.kind = it.op == Op::Load ? AccessKind::Read : AccessKind::Write;
    check_pointer(it[0]);
  }

  void count(const ResourceUse& use, const ir::Instruction& it) {
    const HandleSource& source = use.source;
    const CountedResource& resource = resource_of(source);
    site_.name = resource.name;
    site_.kind = use.kind;
    const ValueId element = element_index(builder_, copies_, code_, source);
    const bool is_bounded = source.global && types_[module_.globals[source.global].type].count != 0;
    const ValueId is_inside = builder_.compare(Op::ULt, element, u32(resource.elements));
    check({"descriptor", is_bounded ? "array's length" : ""}, is_inside, element, u32(resource.elements));
    builder_.begin_if(is_inside);
    const ValueId row = with(Op::Mul, element, kAccessKinds * kCountBytes);
    add_to_count(with(Op::Add, row, resource.counts + static_cast<uint32_t>(use.kind) * kCountBytes), u32(1));
    if (follows_pointer(it.op)) check_pointer(it[0]);
    if (it.op == Op::TexelLoad || it.op == Op::TexelStore) check_texel(it);
    builder_.end();
  }

  const CountedResource& resource_of(const HandleSource& source) {
    constexpr uint64_t kMostElements = 1 << 21;
    std::vector<CountedResource>& resources = counting_.counts.resources;
    CountedResource& resource =
        resources[source.global ? source.global.index : resources.size() - (source.is_sampler() ? 1 : 2)];
    if (resource.elements != 0) return resource;
    uint64_t elements = source.global ? 1 : 0;
    if (source.global) {
      ir::Type type = types_[module_.globals[source.global].type];
      for (; type.kind == ir::TypeKind::Array; type = types_[type.element]) {
        elements = std::min(elements * type.count, kMostElements);
      }
    } else {
      resource = {std::string(heap_name(source.is_sampler())), true};
    }
    resource.elements =
        static_cast<uint32_t>(elements != 0 ? elements : std::min<uint64_t>(counting_.descriptors, kMostElements));
    resource.counts = counting_.buffer.allocate(resource.elements * kAccessKinds * kCountBytes);
    return resource;
  }

  ValueId size_of(ValueId old_handle, uint32_t extents = 1, ValueId mip = {}) {
    return builder_.emit(Op::Size, types_.numeric(ir::Scalar::U32, extents), {copies_[old_handle], mip});
  }

  void check_pointer(ValueId pointer) {
    if (!ir::is_local(pointer)) return;
    const ir::Instruction& it = code_[pointer];
    if (it.op == Op::TexelPointer) return check_texel(it);
    if (it.op != Op::Access && it.op != Op::RawPointer) return;
    if (old_type(it[0]).kind == ir::TypeKind::Resource) return check_bytes(it);
    check_pointer(it[0]);
    if (it.op != Op::Access) return;
    const uint32_t length = types_[old_type(it[0]).element].count;
    if (length != 0) return check_below(kElementAxis, copies_[it[1]], u32(length));
    const bool is_buffer = ir::is_local(it[0]) && code_[it[0]].op == Op::Contents;
    if (is_buffer) check_below(kElementAxis, copies_[it[1]], size_of(code_[it[0]][0]));
  }

  void check_bytes(const ir::Instruction& pointer) {
    const ir::Type held = types_[types_[pointer.type].element];
    const ValueId bytes = u32(held.count * ir::info(held.scalar).bits / 8);
    const ValueId offset = copies_[pointer[1]];
    const ValueId size = size_of(pointer[0]);
    const ValueId has_room = builder_.compare(Op::ULe, bytes, builder_.binary(Op::Sub, size, offset));
    check({"offset", "size"}, builder_.binary(Op::And, builder_.compare(Op::ULt, offset, size), has_room), offset,
          size);
  }

  void check_texel(const ir::Instruction& it) {
    const ir::ResourceType type = types_.resource_of(module_.definition(code_, it[0]).type);
    const ir::ResourceKindInfo& kind = ir::info(type.kind);
    if (!it[1]) return;
    const ValueId handle = copies_[it[0]];
    ValueId mip;
    if (it[2] && kind.is_multisampled) {
      check_below({"sample", "sample count"}, copies_[it[2]], builder_.emit(Op::SampleCount, ir::kU32, {handle}));
    } else if (it[2]) {
      mip = copies_[it[2]];
      if (mip != u32(0)) {
        const ValueId mips = builder_.emit(Op::MipCount, ir::kU32, {handle});
        check_below({"mip", "mip count"}, mip, mips);
        mip = builder_.select(builder_.compare(Op::ULt, mip, mips), mip, u32(0));
      }
    }
    const ValueId size = size_of(it[0], kind.coordinates(), mip);
    const ValueId offset = it.op == Op::TexelLoad ? copies_[it[3]] : ValueId{};
    for (uint32_t i = 0; i < kind.coordinates(); ++i) {
      const bool is_layer = i == kind.dimensions;
      ValueId coordinate = builder_.extract(copies_[it[1]], i);
      if (offset && !is_layer) coordinate = builder_.binary(Op::Add, coordinate, builder_.extract(offset, i));
      const Axis axis = is_layer                                     ? Axis{"layer", "layer count"}
                        : type.kind == ir::ResourceKind::TypedBuffer ? kElementAxis
                                                                     : kTexelAxes[i];
      check_below(axis, coordinate, builder_.extract(size, i));
    }
  }

  void check_below(Axis axis, ValueId index, ValueId limit) {
    check(axis, builder_.compare(Op::ULt, index, limit), index, limit);
  }

  void check(Axis axis, ValueId holds, ValueId index, ValueId limit) {
    if (builder_.known_truth(holds) == true || builder_[index].op == Op::Undefined) return;
    site_.index_word = axis.index;
    site_.limit_word = axis.limit;
    site_.offset = counting_.buffer.allocate(RangeCheck::kBytes);
    counting_.counts.checks.push_back(site_);
    builder_.begin_if(builder_.unary(Op::Not, holds));
    add_to_count(u32(site_.offset + RangeCheck::kFailures), u32(1));
    const ValueId biased = with(Op::Xor, index, RangeCheck::kBias);
    atomic(Op::AtomicUMax, u32(site_.offset + RangeCheck::kGreatest), biased);
    atomic(Op::AtomicUMax, u32(site_.offset + RangeCheck::kLeast), builder_.unary(Op::Not, biased));
    atomic(Op::AtomicUMax, u32(site_.offset + RangeCheck::kLimit), limit);
    builder_.end();
  }

  AccessCounting& counting_;
  Table<ValueId, ir::VariableId> names_;
  RangeCheck site_{};  // The access that is being checked.
};

}  // namespace

AccessCounts count_accesses(ir::Module& module, uint32_t descriptors, ToolBuffer& buffer) {
  AccessCounting counting{std::max(descriptors, 1U), buffer};
  std::vector<CountedResource>& resources = counting.counts.resources;
  for (const ir::Global& global : module.globals) {
    const bool is_listed = global.space == ir::Space::Resource && global.binding.register_space != kToolsSpace;
    resources.push_back(
        {std::string(is_listed ? global.name : ""), module.types[global.type].kind == ir::TypeKind::Array});
    if (is_listed && global.name.empty()) resources.back().name = register_name(global.binding);
  }
  resources.resize(resources.size() + 2);
  for (ir::Function& function : module.functions) AccessCounter(module, function, counting).run();
  std::erase_if(resources, [](const CountedResource& it) { return it.name.empty(); });
  return std::move(counting.counts);
}

}  // namespace sheen::instrument
