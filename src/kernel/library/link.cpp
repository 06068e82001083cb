#include "kernel/library/link.h"

#include <algorithm>

#include "ir/rewriter.h"
#include "ir/text/spelling.h"
#include "kernel/library/functions.h"
#include "kernel/library/routines.h"
#include "kernel/ops.h"
#include "kernel/raw_view.h"

namespace sheen::kernel::library {
namespace {

using namespace ir;

// These mirror constants of the HLSL.
enum class Element : uint8_t { Float, Integer, Wide };
constexpr uint32_t kCubeShape = 4;

bool is_query_operation(Op op) { return op >= Op::RayQueryAllocate && op <= Op::RayQueryGet; }
bool uses_sampler(Op op) { return (op >= Op::Sample && op <= Op::GatherRaw) || op == Op::LevelOfDetail; }

ResourceType resource_of(const Module& module, const Code& code, ValueId handle) {
  return module.types.resource_of(module.definition(code, handle).type);
}

// The function that does an instruction's work, if the library has one.
std::string function_for(const Module& module, const Code& code, const Instruction& it) {
  if (it.op == Op::RayQueryGet) return format("query_{}", text::kWords<RayProperty>[immediate(module, it[1])]);
  if (is_query_operation(it.op)) return std::string(info(it.op).name.substr(std::string_view("ray_").size()));
  if (it.op < Op::TexelPointer || it.op > Op::SamplePosition || it.op == Op::Residency || it.op == Op::IsResident ||
      !it[0]) {
    return {};
  }
  const ResourceType resource = resource_of(module, code, it[0]);
  if (resource.kind < ResourceKind::TypedBuffer || resource.kind > ResourceKind::TextureCubeArray) return {};
  switch (it.op) {
    case Op::TexelPointer: return "texel_offset";
    case Op::TexelLoad: return resource.access == ResourceAccess::ReadOnly ? "load_texel" : "load_writable_texel";
    case Op::TexelStore: return "store_texel";
    case Op::Sample:
    case Op::SampleExplicit: return "sample_level";
    case Op::GatherRaw: return "gather";
    case Op::Size: return "image_size";
    default: return std::string(info(it.op).name);
  }
}

// Inlined code sees how coordinates run across lanes, and what is uniform, so it is faster. But each copy takes long to
// compile, so a kernel that has many calls routines instead.
struct Census {
  static constexpr uint32_t kMostInlinedFilters = 3;
  static constexpr uint32_t kMostInlinedAccesses = 12;

  uint32_t filters = 0;
  uint32_t accesses = 0;

  static bool is_filter(Op op) { return uses_sampler(op) && op != Op::LevelOfDetail; }
  static bool is_access(Op op) { return op == Op::TexelLoad || op == Op::TexelStore; }
  void add(Op op) {
    if (is_filter(op)) ++filters;
    if (is_access(op)) ++accesses;
  }
  bool wants_routine(Op op) const {
    return is_filter(op) ? filters > kMostInlinedFilters : is_access(op) && accesses > kMostInlinedAccesses;
  }
};

class Linker {
 public:
  Linker(Module& module, const Functions& functions, const Census& census, Routines& routines, const Code& source)
      : module_(module),
        functions_(functions),
        census_(census),
        routines_(routines),
        source_(source),
        builder_(module, 2 * source.size()),
        copies_(builder_, source),
        scenes_(source.size()) {}

  Code run(TypeId result) {
    copies_.copy_all([&](ValueId id, const Instruction& it) {
      if (it.op == Op::Residency) return u32(1);
      const std::string name = function_for(module_, source_, it);
      if (name.empty()) return copies_.copy(id);
      if (is_query_operation(it.op)) return query(id, it, functions_[name]);
      return uses_sampler(it.op) ? sample(it, functions_[name]) : access(it, functions_[name]);
    });
    return builder_.finish(result);
  }

 private:
  ValueId u32(uint32_t value) { return module_.u32(value); }
  ValueId view(ValueId old, ResourceAccess access = ResourceAccess::ReadOnly) {
    return raw_view(builder_, copies_[old], access);
  }
  ValueId or_zero(ValueId old, TypeId type) { return old ? copies_[old] : module_.zero(type); }
  ValueId call(FunctionId function, const ValueList& arguments) { return builder_.call(function, arguments); }
  // Of the function that does the instruction's main work.
  ValueId call(const Instruction& it, FunctionId function, const ValueList& arguments) {
    return census_.wants_routine(it.op) ? routines_.call(builder_, function, arguments) : call(function, arguments);
  }
  const ResourceKindInfo& kind_of(const Instruction& it) const {
    return info(resource_of(module_, source_, it[0]).kind);
  }

  // The first `count` parts, and zeros after them.
  ValueId padded(ValueList parts, uint32_t count, TypeId scalar, uint32_t size = 3) {
    while (parts.size() > count) parts.pop_back();
    while (parts.size() < size) parts.push_back(module_.zero(scalar));
    return builder_.vector(parts);
  }
  ValueList parts_of(ValueId old) { return old ? builder_.parts(copies_[old]) : ValueList{}; }

  // Texels.

  ValueId element_of(TypeId type) {
    const ScalarInfo& scalar = info(module_.types[type].scalar);
    return u32(static_cast<uint32_t>(scalar.bits == 64 ? Element::Wide
                                     : scalar.is_float ? Element::Float
                                                       : Element::Integer));
  }

  ValueId from_words(ValueId low, ValueId high, Scalar scalar) {
    if (info(scalar).bits == 64) {
      const ValueId bits = builder_.emit(Op::MakeDouble, scalar_type(Scalar::F64), {low, high});
      return builder_.convert(Op::Bitcast, scalar, bits);
    }
    if (scalar == Scalar::Bool) return builder_.compare(Op::Ne, low, u32(0));
    if (!info(scalar).is_float) return builder_.convert(Op::UConvert, scalar, low);
    return builder_.convert(Op::FConvert, scalar, builder_.convert(Op::Bitcast, Scalar::F32, low));
  }

  ValueId from_texel(ValueId texel, TypeId id) {
    const Type type = module_.types[id];
    const uint32_t width = info(type.scalar).bits == 64 ? 2 : 1;
    const auto word = [&](uint32_t i) { return i < 4 ? builder_.extract(texel, i) : u32(0); };
    ValueList channels;
    for (uint32_t i = 0; i < type.count; ++i)
      channels.push_back(from_words(word(i * width), word(i * width + 1), type.scalar));
    return builder_.vector(channels);
  }

  ValueId to_texel(ValueId value, bool is_signed) {
    ValueList words;
    for (const ValueId channel : builder_.parts(value)) {
      const ScalarInfo& scalar = info(module_.types[builder_.type_of(channel)].scalar);
      if (scalar.bits == 64) {
        const ValueId bits = builder_.convert(Op::Bitcast, Scalar::F64, channel);
        words.append(builder_.parts(builder_.emit(Op::SplitDouble, module_.types.vector(Scalar::U32, 2), {bits})));
      } else if (scalar.is_float) {
        words.push_back(
            builder_.convert(Op::Bitcast, Scalar::U32, builder_.convert(Op::FConvert, Scalar::F32, channel)));
      } else {
        words.push_back(builder_.convert(is_signed ? Op::SConvert : Op::UConvert, Scalar::U32, channel));
      }
    }
    return padded(words, 4, kU32, 4);
  }

  // The arguments that loads, stores and atomics share.
  ValueList locate(const Instruction& it, ValueId old_offset, TypeId texel) {
    const ResourceKindInfo& kind = kind_of(it);
    const ValueList coordinate = parts_of(it[1]);
    const ValueId position = builder_.binary(Op::Add, padded(coordinate, kind.dimensions, kU32),
                                             padded(parts_of(old_offset), kind.dimensions, kU32));
    const ValueId number = or_zero(it[2], kU32);
    return {view(it[0]),
            position,
            kind.is_arrayed ? coordinate.back() : u32(0),
            kind.is_multisampled ? u32(0) : number,
            kind.is_multisampled ? number : u32(0),
            element_of(texel)};
  }

  ValueId access(const Instruction& it, FunctionId function) {
    const ResourceType resource = resource_of(module_, source_, it[0]);
    switch (it.op) {
      case Op::TexelPointer: {
        const TypeId texel = module_.types[it.type].element;
        const ValueId offset = call(function, locate(it, {}, texel));
        return builder_.emit(Op::RawPointer, module_.types.pointer(Space::Buffer, texel),
                             {view(it[0], ResourceAccess::ReadWrite), offset});
      }
      case Op::TexelLoad: {
        ValueList arguments = locate(it, it[3], it.type);
        if (resource.access != ResourceAccess::ReadOnly) arguments.push_back(view(it[0], ResourceAccess::ReadWrite));
        return from_texel(call(it, function, arguments), it.type);
      }
      case Op::TexelStore: {
        ValueList arguments = locate(it, {}, builder_.type_of(copies_[it[3]]));
        arguments.push_back(view(it[0], ResourceAccess::ReadWrite));
        arguments.push_back(to_texel(copies_[it[3]], info(module_.types[resource.element].scalar).is_signed));
        return call(it, function, arguments);
      }
      case Op::Size: return size(it, function);
      case Op::SamplePosition: return call(function, {view(it[0]), copies_[it[1]]});
      default: return call(function, {view(it[0])});
    }
  }

  ValueId size(const Instruction& it, FunctionId function) {
    const ResourceKindInfo& kind = kind_of(it);
    const ValueId all = call(function, {view(it[0]), or_zero(it[1], kU32), module_.boolean(kind.is_cube)});
    const uint32_t count = module_.types[it.type].count;
    ValueList sizes;
    for (uint32_t i = 0; i < count; ++i)
      sizes.push_back(builder_.extract(all, kind.is_arrayed && i + 1 == count ? 3 : i));
    return builder_.vector(sizes);
  }

  // Samples.

  ValueId shape_of(const Instruction& it) { return u32(kind_of(it).is_cube ? kCubeShape : kind_of(it).dimensions); }
  ValueId spatial(const Instruction& it, uint32_t operand, TypeId scalar = kF32) {
    return padded(parts_of(it[operand]), kind_of(it).dimensions, scalar);
  }

  // Before the sampler's bias and clamps.
  ValueId level_of(const Instruction& it) {
    const bool is_explicit = it.op == Op::SampleExplicit;
    if (is_explicit && !it[SampleOperand::Ddx]) return or_zero(it[SampleOperand::Level], kF32);
    const auto gradient = [&](uint32_t operand, Op derivative) {
      if (is_explicit) return spatial(it, operand);
      ValueList parts = parts_of(it[SampleOperand::Coordinate]);
      for (ValueId& part : parts) part = builder_.unary(derivative, part);
      return padded(parts, kind_of(it).dimensions, kF32);
    };
    return call(functions_["gradient_level"],
                {view(it[0]), spatial(it, SampleOperand::Coordinate), shape_of(it),
                 gradient(SampleOperand::Ddx, Op::DdxCoarse), gradient(SampleOperand::Ddy, Op::DdyCoarse)});
  }

  ValueId sample(const Instruction& it, FunctionId function) {
    ValueList arguments{view(it[SampleOperand::Texture]), view(it[SampleOperand::Sampler])};
    if (it.op == Op::LevelOfDetail) return call(function, {arguments[0], arguments[1], level_of(it), it[3]});
    const ValueId reference = it.op == Op::GatherRaw ? ValueId{} : it[SampleOperand::Reference];
    const ValueId layer = kind_of(it).is_arrayed ? parts_of(it[SampleOperand::Coordinate]).back() : module_.zero(kF32);
    arguments.append(
        {{spatial(it, SampleOperand::Coordinate), layer, spatial(it, SampleOperand::Offset, kU32), shape_of(it),
          element_of(it.type), module_.boolean(static_cast<bool>(reference)), or_zero(reference, kF32)}});
    if (it.op == Op::Gather || it.op == Op::GatherRaw) return gather(it, function, arguments);

    ValueId level = level_of(it);
    if (const ValueId bias = it[SampleOperand::Bias]) level = builder_.binary(Op::FAdd, level, copies_[bias]);
    const ValueId clamp = it[SampleOperand::Clamp];
    arguments.append({{level, clamp ? copies_[clamp] : module_.real(kF32, kNoLevelClamp)}});
    return from_texel(call(it, function, arguments), it.type);
  }

  ValueId gather(const Instruction& it, FunctionId function, ValueList arguments) {
    const Scalar scalar = module_.types[it.type].scalar;
    const uint32_t channel = it.op == Op::Gather ? immediate(module_, it[it.count - 1]) : 0;
    const bool is_wide = info(scalar).bits == 64;
    arguments.push_back(u32(is_wide ? 2 * channel % 4 : channel));
    const ValueId low = call(it, function, arguments);
    arguments.back() = u32(2 * channel % 4 + 1);
    const ValueId high = is_wide ? call(it, function, arguments) : low;
    ValueList corners;
    for (uint32_t i = 0; i < 4; ++i)
      corners.push_back(from_words(builder_.extract(low, i), builder_.extract(high, i), scalar));
    return builder_.vector(corners);
  }

  // A query becomes two variables: the library's state, and the scene's handle, which is null until it is traced.
  ValueId query(ValueId id, const Instruction& it, FunctionId function) {
    if (it.op == Op::RayQueryAllocate) {
      const TypeId pointer = module_.functions[function].code[ValueId{0}].type;
      const ValueId state = builder_.variable(module_.types[pointer].element);
      const ValueId null = raw_view(builder_, emit(builder_, KernelOp::Tables, kAddress), ResourceAccess::ReadOnly);
      scenes_[id] = builder_.variable(builder_.type_of(null));
      builder_.store(scenes_[id], null);
      call(function, {state, it[0]});
      return state;
    }
    ValueList arguments = copies_.operands(it);
    const ValueId scene = scenes_[it[0]];
    if (it.op == Op::RayQueryTrace) builder_.store(scene, arguments[1] = view(it[1]));
    if (it.op == Op::RayQueryProceed) arguments.push_back(builder_.load(scene));
    if (it.op == Op::RayQueryGet) arguments[1] = builder_.load(scene);
    return call(function, arguments);
  }

  Module& module_;
  const Functions& functions_;
  const Census& census_;
  Routines& routines_;
  const Code& source_;
  Builder builder_;
  Rewriter copies_;
  Table<ValueId, ValueId> scenes_;  // By each query's allocation.
};

void add_once(std::vector<std::string>& list, std::string_view item) {
  if (std::ranges::find(list, item) == list.end()) list.emplace_back(item);
}

}  // namespace

bool link(Module& module, bool has_hardware_rays, Diagnostics& diagnostics) {
  const std::string_view rays = has_hardware_rays ? "ray_units.hlsl" : "rays.hlsl";
  std::vector<std::string> names;
  std::vector<std::string> files;
  Census census;
  for (const Function& function : module.functions) {
    for (const Instruction& it : function.code.instructions) {
      const std::string name = function_for(module, function.code, it);
      if (name.empty()) continue;
      add_once(names, name);
      census.add(it.op);
      if (uses_sampler(it.op)) add_once(names, "gradient_level");
      add_once(files, is_query_operation(it.op) ? rays : uses_sampler(it.op) ? "sampling.hlsl" : "images.hlsl");
    }
  }
  if (names.empty()) return false;

  const IdRange<FunctionId> own = module.functions.ids();
  const Functions functions(module, std::move(names), files, diagnostics);
  for (const Form form : {Form::Calls, Form::AggregateValues, Form::LooseHandles}) module.forms.add(form);
  Routines routines(module);
  for (const FunctionId id : own) {
    Function& function = module.functions[id];
    if (function.code.size() != 0)
      function.code = Linker(module, functions, census, routines, function.code).run(function.result);
  }
  routines.finish();
  return true;
}

}  // namespace sheen::kernel::library
