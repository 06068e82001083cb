#include <algorithm>
#include <bit>
#include <cfloat>

#include "kernel/lower/maths.h"
#include "kernel/lower/memory.h"
#include "kernel/ops.h"
#include "kernel/program.h"
#include "passes/passes.h"

namespace sheen::kernel {
namespace {

using namespace ir;

constexpr uint32_t kDefaultWaveSize = 32;
constexpr uint32_t kLargestWaveSize = 128;
constexpr uint32_t kMostThreads = 1024;
constexpr uint32_t kMostSharedOnGpus = 32 << 10;

bool is_quad_operation(Op op) {
  return has_trait(op, Trait::Derivative) || (op >= Op::QuadReadLane && op <= Op::QuadAll);
}
bool is_wave_operation(Op op) {
  return op == Op::WaveLaneIndex || (has_trait(op, Trait::Wave) && !is_quad_operation(op));
}

template <class Test, class Field = Op>
bool uses(const Module& module, Test test, Field Instruction::*field = &Instruction::op) {
  return std::ranges::any_of(module.functions, [&](const Function& function) {
    return std::ranges::any_of(function.code.instructions, test, field);
  });
}

// Only a kernel can ask OpenCL for a group's memory, or for a size of sub-group.
void check_opencl_exports(const Module& module, Diagnostics& diagnostics) {
  for (const Function& function : module.functions) {
    for (const Instruction& it : function.code.instructions) {
      const SourceLoc loc = module.source_loc(it.location);
      if (is_wave_operation(it.op) || is_quad_operation(it.op) || it.op == Op::WaveLaneCount)
        diagnostics.fatal(loc, "an export cannot use waves or quads, since its caller chooses their size");
      if (it.count == 0 || !it[0]) continue;
      const Type type = module.types[module.definition(function.code, it[0]).type];
      if (type.kind == TypeKind::Pointer && type.space == Space::Workgroup)
        diagnostics.fatal(loc, "an export cannot use groupshared memory, which OpenCL gives only to kernels");
    }
  }
}

// What neither this step nor the built-in library has an answer to.
bool is_foreign(Op op) {
  return (op >= Op::TexelPointer && op <= Op::WriteFeedback) ||
         (op >= Op::Discard && op <= Op::EndPrimitive && !has_trait(op, Trait::Derivative)) ||
         (op >= Op::RayQueryAllocate && op <= Op::RayQueryGet);
}

struct Context {
  Module& module;
  Program& program;
  const Options& options;
  Diagnostics& diagnostics;
  GlobalStorage storage;
  bool has_square_quads;  // Four slots in a row are then two threads of one row, and the two below them.
};

class FunctionLowering {
 public:
  FunctionLowering(Context& context, const Code& source)
      : context_(context),
        module_(context.module),
        source_(source),
        builder_(module_, 2 * source.size()),
        rewriter_(builder_, source),
        memory_(context.storage, builder_, rewriter_, source),
        use_counts_(source.size()) {
    for (const Instruction& it : source.instructions) {
      for (const ValueId operand : it.operands()) {
        if (is_local(operand)) ++use_counts_[operand];
      }
    }
  }

  // A `return` becomes a `break`, which leaves the packetizer just one way for lanes to part.
  Code run() {
    const ValueId body = builder_.begin_block();
    for (const ValueId id : source_.ids()) {
      const Instruction& it = source_[id];
      if (it.op == Op::Return) {
        builder_.break_to(body);
      } else if (info(it.op).effect == Effect::Control) {
        rewriter_.copy(id);
      } else if (builder_.is_reachable() && it.op != Op::Nop) {
        rewriter_.adopt(it);
        rewriter_.set(id, lower(id, it));
      }
    }
    builder_.end();
    return builder_.finish(kVoid);
  }

 private:
  ValueId u32(uint32_t value) { return module_.u32(value); }
  ValueId with(Op op, ValueId value, uint32_t constant) { return builder_.binary(op, value, u32(constant)); }
  Space space_of(ValueId old_pointer) const {
    return module_.types[module_.definition(source_, old_pointer).type].space;
  }

  ValueId lower(ValueId id, const Instruction& it) {
    if ((it.op == Op::Access || it.op == Op::Load) && space_of(it[0]) == Space::Input) {
      return it.op == Op::Load ? load_input(it) : ValueId{};
    }
    if (const std::optional<ValueId> lowered = memory_.lower(id, it)) return *lowered;
    switch (it.op) {
      case Op::NonUniform: return rewriter_[it[0]];
      case Op::Select: return builder_.select(rewriter_[it[0]], rewriter_[it[1]], rewriter_[it[2]]);  // Handles too.
      case Op::Residency: return u32(1);
      case Op::IsResident: return builder_.compare(Op::Ne, rewriter_[it[0]], u32(0));
      case Op::IsHelperLane: return module_.boolean(false);
      case Op::WaveLaneCount: return u32(context_.program.wave_size);
      case Op::Print: return print(it);
      case Op::FAdd:
      case Op::FSub:
        if (const ValueId fused = fuse(it)) return fused;
        break;
      case Op::FDot: return dot(it);
      case Op::MakeDouble: return make_double(it);
      case Op::SplitDouble: return split_double(it);
      default: break;
    }
    if (is_foreign(it.op)) {
      context_.diagnostics.fatal(module_.source_loc(it.location), "a kernel cannot run the operation '{}'",
                                 info(it.op).name);
    }
    const bool is_float_arithmetic =
        (it.op >= Op::FAdd && it.op <= Op::FLe && it.op != Op::FNeg && it.op != Op::FAbs) || it.op == Op::FConvert;
    return is_float_arithmetic ? compute(it.op, it.type, rewriter_.operands(it)) : rewriter_.copy(id);
  }

  // System values.

  ValueId load_input(const Instruction& load) {
    const bool is_component = is_local(load[0]);
    const Global& input = module_.globals[module_.global_of(is_component ? source_[load[0]][0] : load[0])];
    const ValueId axis = is_component ? rewriter_[source_[load[0]][1]] : u32(0);
    ValueId value = system_value(input, 2);
    for (const uint32_t i : {1, 0}) {
      const ValueId candidate = system_value(input, i);
      value = builder_.select(builder_.compare(Op::Eq, axis, u32(i)), candidate, value);
    }
    return builder_.emit(info(module_.types[load.type].scalar).is_float ? Op::UToF : Op::UConvert, load.type, {value});
  }

  ValueId system_value(const Global& input, uint32_t axis) {
    const ValueId group = emit(builder_, KernelOp::GroupId, kU32, {u32(axis)});
    switch (input.varying.system_value) {
      case SystemValue::GroupId: return group;
      case SystemValue::GroupIndex: return group_index();
      case SystemValue::GroupThreadId: return thread_id(axis);
      case SystemValue::DispatchThreadId: {
        const ValueId first = with(Op::Mul, group, context_.program.threads[axis]);
        return builder_.binary(Op::Add, first, thread_id(axis));
      }
      default: context_.diagnostics.fatal(input.loc, "a kernel has no input '{}'", input.name);
    }
  }

  // One digit of a number whose digits have these ranges, the least significant first.
  ValueId digit(ValueId number, const std::array<uint32_t, 3>& ranges, uint32_t place) {
    bool is_highest = true;
    for (uint32_t i = 0; i < ranges.size(); ++i) {
      if (i < place) number = with(Op::UDiv, number, ranges[i]);
      if (i > place) is_highest &= ranges[i] == 1;
    }
    return ranges[place] == 1 ? u32(0) : is_highest ? number : with(Op::URem, number, ranges[place]);
  }

  ValueId thread_id(uint32_t axis) {
    const std::array<uint32_t, 3>& threads = context_.program.threads;
    const ValueId slot = emit(builder_, KernelOp::Slot, kU32);
    if (!context_.has_square_quads) return digit(slot, threads, axis);
    const ValueId quad = digit(with(Op::UDiv, slot, kQuadSize), {threads[0] / 2, threads[1] / 2, threads[2]}, axis);
    if (axis == 2) return quad;
    const ValueId corner = with(Op::Mul, quad, 2);
    return builder_.binary(Op::Add, corner, with(Op::And, with(Op::UShr, slot, axis), 1));
  }

  ValueId group_index() {
    if (!context_.has_square_quads) return emit(builder_, KernelOp::Slot, kU32);
    ValueId index = thread_id(2);
    for (const uint32_t axis : {1, 0}) {
      index = with(Op::Mul, index, context_.program.threads[axis]);
      index = builder_.binary(Op::Add, index, thread_id(axis));
    }
    return index;
  }

  // Arithmetic.

  ValueId flush(ValueId value, bool trusts_mode = true) {
    const bool is_needed =
        context_.options.denormals != Denormals::Preserve && !(context_.program.flushes_denormals && trusts_mode);
    if (!is_needed || builder_.type_of(value) != kF32) return value;
    const ValueId is_tiny = builder_.compare(Op::FLt, builder_.unary(Op::FAbs, value), module_.real(kF32, FLT_MIN));
    const ValueId sign = with(Op::And, builder_.emit(Op::Bitcast, kU32, {value}), 1U << 31);
    return builder_.select(is_tiny, builder_.emit(Op::Bitcast, kF32, {sign}), value);
  }

  ValueId compute(Op op, TypeId type, ValueList operands) {
    const Options& options = context_.options;
    if (context_.program.platform == Platform::Cpu && !options.is_ieee_strict &&
        options.denormals != Denormals::Preserve) {
      if (const ValueId result = approximate(builder_, op, operands[0])) return flush(result);
    }
    // An OpenCL runtime's functions may work on the bits, which no mode touches.
    const bool trusts_mode = context_.program.platform == Platform::Cpu || op < Op::Rsqrt || op > Op::Tanh;
    for (ValueId& operand : operands) operand = flush(operand, trusts_mode);
    return flush(builder_.emit(op, type, operands), trusts_mode);
  }

  // It is decided here, so that it does not depend on how the code is run.
  ValueId fuse(const Instruction& sum) {
    for (const uint32_t side : {0, 1}) {
      if (!is_local(sum[side]) || use_counts_[sum[side]] != 1) continue;
      const Instruction& product = source_[sum[side]];
      if (product.op != Op::FMul || builder_.is_precise || product.flags.has(InstructionFlag::Precise)) continue;
      ValueList operands{rewriter_[product[0]], rewriter_[product[1]], rewriter_[sum[1 - side]]};
      ValueId& subtracted = operands[side == 0 ? 2 : 1];
      if (sum.op == Op::FSub) subtracted = builder_.unary(Op::FNeg, subtracted);
      return compute(Op::FMad, sum.type, operands);
    }
    return {};
  }

  ValueId dot(const Instruction& it) {
    const ValueList left = builder_.parts(rewriter_[it[0]]);
    const ValueList right = builder_.parts(rewriter_[it[1]]);
    ValueId sum = compute(Op::FMul, it.type, {left[0], right[0]});
    for (uint32_t i = 1; i < left.size(); ++i) {
      sum = builder_.is_precise ? compute(Op::FAdd, it.type, {sum, compute(Op::FMul, it.type, {left[i], right[i]})})
                                : compute(Op::FMad, it.type, {left[i], right[i], sum});
    }
    return sum;
  }

  ValueId make_double(const Instruction& it) {
    const ValueId low = builder_.convert(Op::UConvert, Scalar::U64, rewriter_[it[0]]);
    const ValueId high = builder_.convert(Op::UConvert, Scalar::U64, rewriter_[it[1]]);
    const ValueId bits = builder_.binary(Op::Or, low, builder_.binary(Op::Shl, high, module_.constant(kAddress, 32)));
    return builder_.emit(Op::Bitcast, it.type, {bits});
  }

  ValueId split_double(const Instruction& it) {
    const ValueId bits = builder_.convert(Op::Bitcast, Scalar::U64, rewriter_[it[0]]);
    const ValueId high = builder_.binary(Op::UShr, bits, module_.constant(kAddress, 32));
    return builder_.vector(ValueList{builder_.convert(Op::UConvert, Scalar::U32, bits),
                                     builder_.convert(Op::UConvert, Scalar::U32, high)});
  }

  ValueId printed_bits(ValueId component, Scalar scalar) {
    if (!info(scalar).is_float) return component;
    const bool is_double = scalar == Scalar::F64 || context_.program.platform == Platform::Cpu;
    return builder_.convert(Op::Bitcast, is_double ? Scalar::U64 : Scalar::U32,
                            builder_.convert(Op::FConvert, is_double ? Scalar::F64 : Scalar::F32, component));
  }

  ValueId print(const Instruction& it) {
    std::vector<PrintSite>& sites = context_.program.prints;
    ValueList operands{module_.boolean(true), group_index(), u32(static_cast<uint32_t>(sites.size()))};
    PrintSite& site = sites.emplace_back(PrintSite{module_.strings[immediate(module_, it[0])]});
    for (const ValueId argument : it.operands().subspan(1)) {
      if (!module_.types[builder_.type_of(rewriter_[argument])].is_numeric()) {
        context_.diagnostics.fatal(module_.source_loc(it.location), "printf takes scalars and vectors only");
      }
      for (const ValueId component : builder_.parts(rewriter_[argument])) {
        const Scalar scalar = module_.types[builder_.type_of(component)].scalar;
        site.components.push_back(scalar);
        operands.push_back(builder_.convert(Op::UConvert, Scalar::U64, printed_bits(component, scalar)));
      }
    }
    const auto is_copy = [&](const PrintSite& old) { return old.format.data() == site.format.data(); };
    const uint32_t wanted = components_wanted(site.format);
    if (wanted != site.components.size() && std::ranges::count_if(sites, is_copy) == 1) {
      context_.diagnostics.warning(Warning::Unnamed, module_.source_loc(it.location),
                                   "the format takes {} number(s), but printf is given {}", wanted,
                                   site.components.size());
    }
    return emit(builder_, KernelOp::Print, kVoid, operands);
  }

  Context& context_;
  Module& module_;
  const Code& source_;
  Builder builder_;
  Rewriter rewriter_;
  MemoryLowering memory_;
  Table<ValueId, uint32_t> use_counts_;
};

}  // namespace

bool has_cooperating_threads(const Module& module) {
  return uses(module, is_wave_operation) || uses(module, is_quad_operation);
}

uint32_t choose_wave_size(const EntryPoint& entry, uint32_t asked, Diagnostics& diagnostics) {
  const StageSettings& settings = entry.settings;
  const uint32_t least = settings.wave_size[0] != 0 ? settings.wave_size[0] : kQuadSize;
  const uint32_t most = settings.wave_size[0] != 0 ? std::max(least, settings.wave_size[1]) : kLargestWaveSize;
  if (asked == 0) return settings.wave_size[2] != 0 ? settings.wave_size[2] : std::clamp(kDefaultWaveSize, least, most);
  if (!std::has_single_bit(asked) || asked < kQuadSize || asked > kLargestWaveSize) {
    diagnostics.fatal({}, "the wave size must be a power of two from {} to {}, not {}", kQuadSize, kLargestWaveSize,
                      asked);
  } else if (asked < least || asked > most) {
    diagnostics.fatal(entry.loc, "the shader's [WaveSize] does not allow waves of {} lanes", asked);
  }
  return asked;
}

Program lower(Module& module, const Options& options, Diagnostics& diagnostics, Platform platform) {
  Program program{.platform = platform, .bindings = assign_bindings(module)};
  std::erase_if(program.bindings, [&](const Binding& binding) { return is_in_frame(module, program, binding.global); });
  std::erase_if(module.entry_points, [](const EntryPoint& entry) { return entry.stage == Stage::Library; });
  if (module.entry_points.empty() || module.entry_points[0].stage != Stage::Compute) {
    diagnostics.fatal({}, "only a compute shader can be a kernel");
  }
  const EntryPoint& entry = module.entry_points[0];  // If there are more, they are exports and all alike.
  program.threads = entry.settings.threads;
  const bool fits = std::ranges::all_of(program.threads, [](uint32_t n) { return n != 0 && n <= kMostThreads; });
  if (!fits || program.thread_count() > kMostThreads) {
    diagnostics.fatal(entry.loc, "a group must have from 1 to {} threads", kMostThreads);
  }
  program.wave_size = choose_wave_size(entry, options.wave_size, diagnostics);

  const auto is_double = [&](TypeId type) { return module.types[type].scalar == Scalar::F64; };
  program.flushes_denormals = options.denormals != Denormals::Preserve && !uses(module, is_double, &Instruction::type);
  if (platform == Platform::OpenCl && options.denormals == Denormals::Flush) {
    program.flushes_denormals = false;  // There the mode is only a hint.
  }

  if (platform == Platform::OpenCl && module.profile.stage == Stage::Library) check_opencl_exports(module, diagnostics);
  const bool uses_quads = uses(module, is_quad_operation);
  program.cooperating_lanes = uses(module, is_wave_operation) ? program.wave_size : uses_quads ? kQuadSize : 1;
  const bool has_square_quads = uses_quads && program.threads[0] % 2 == 0 && program.threads[1] % 2 == 0;
  Context context{module, program, options, diagnostics, {module, program, diagnostics}, has_square_quads};
  for (Function& function : module.functions) {
    if (function.code.size() == 0) continue;
    function.code = FunctionLowering(context, function.code).run();
    passes::sweep(module, function);
  }
  if (context.storage.declared_shared_size > kMostSharedOnGpus) {
    diagnostics.warning(Warning::Unnamed, entry.loc,
                        "the shader has {} bytes of groupshared memory, but Direct3D allows {}",
                        context.storage.declared_shared_size, kMostSharedOnGpus);
  }
  return program;
}

}  // namespace sheen::kernel
