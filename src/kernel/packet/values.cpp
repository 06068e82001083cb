#include <algorithm>
#include <bit>

#include "kernel/packet/packetizer.h"
#include "passes/passes.h"

namespace sheen::kernel {

using namespace ir;

namespace {

constexpr uint32_t kDeepestLane = 6;
// A packet of several registers hides their latency, but multiplies the time to compile. This bounds the product of
// registers and instructions.
constexpr uint32_t kWideBudget = 2000;
// Longer code has work enough to overlap, and would spill with two registers for each value.
constexpr uint32_t kLongestDoubled = 400;
constexpr uint32_t kLaneByLaneCost = 150;

uint32_t choose_lanes(const Module& module, const Program& program, uint32_t register_lanes) {
  const uint32_t whole_group = std::bit_ceil(program.thread_count());
  if (program.cooperating_lanes == program.wave_size) {
    return std::clamp(whole_group, kQuadSize, program.wave_size);
  }
  uint64_t cost = 0;
  bool has_barrier = false;
  bool has_loop = false;
  for (const Function& function : module.functions) {
    for (const Instruction& it : function.code.instructions) {
      if (info(it.op).effect != Effect::Control)
        cost += kernel_op(module, it) == KernelOp::Atomic ? kLaneByLaneCost : 1;
      has_barrier |= it.op == Op::Barrier;
      has_loop |= it.op == Op::Loop;
    }
  }
  const auto can_afford = [&](uint32_t lanes) { return cost * lanes / register_lanes <= kWideBudget; };
  // Barriers cost nothing if the group is one packet, and only a loop would keep its many idle lanes waiting.
  const uint32_t wanted = has_barrier && !has_loop && can_afford(whole_group) ? whole_group
                          : cost <= kLongestDoubled                           ? 2 * register_lanes
                                                                              : register_lanes;
  const uint32_t lanes = std::min(wanted, whole_group);
  return lanes > 1 || program.cooperating_lanes > 1 ? std::max(lanes, kQuadSize) : 1;
}

}  // namespace

void packetize(Module& module, Program& program, uint32_t register_lanes, Diagnostics& diagnostics) {
  packetize_as(module, program, choose_lanes(module, program, register_lanes), diagnostics);
}

void packetize_as(Module& module, Program& program, uint32_t lanes, Diagnostics& diagnostics) {
  program.lanes = lanes;
  module.forms.add(Form::VectorArithmetic);
  Frame frame(module, program, diagnostics);
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    if (function.code.size() == 0) continue;
    const bool is_called = std::ranges::count(module.entry_points, id, &EntryPoint::function) == 0;
    function.code = Packetizer(module, program, frame, function.code).run(is_called);
    passes::sweep(module, function);
  }
}

Packetizer::Packetizer(Module& module, const Program& program, Frame& frame, const Code& source)
    : module_(module),
      types_(module.types),
      program_(program),
      frame_(frame),
      source_(source),
      lanes_(program.lanes),
      uniformity_(module, source, lanes_),
      builder_(module, 2 * source.size()),
      copies_{module.undefined(kU32)},
      first_copies_(source.size()) {}

// Gives nothing if it has defined the copy itself, or if there is none.
ValueId Packetizer::copy_operation(ValueId id, const Instruction& it) {
  const auto defined = [&](Values copies) {
    define(id, copies);
    return ValueId{};
  };
  if (const std::optional<KernelOp> op = kernel_op(module_, it)) {
    switch (*op) {
      case KernelOp::Slot: {
        const ValueId first = widen(first_slot());
        return builder_.binary(Op::Add, first, lane_numbers());
      }
      case KernelOp::ReadConstant: return defined(access_memory(it, KernelOp::LoadConstant));
      case KernelOp::Read: return defined(access_memory(it, KernelOp::Load));
      case KernelOp::Write: return defined(access_memory(it, KernelOp::Store));
      case KernelOp::FirstActive: return first_active(copy_of(it[1]));
      case KernelOp::Atomic: return atomic(it);
      case KernelOp::Call: return emit(builder_, *op, kVoid, {it[1], mask_});
      case KernelOp::Print: {
        ValueList operands{mask_, wide(it[2]), it[3]};
        for (const ValueId argument : it.operands().subspan(4)) operands.push_back(wide(argument));
        return emit(builder_, *op, kVoid, operands);
      }
      default: return builder_.emit(it.op, it.type, it.operands());
    }
  }
  switch (it.op) {
    case Op::Construct: {
      ValueList parts;
      for (const ValueId part : it.operands()) parts.push_back(copy_of(part));
      return defined(parts);
    }
    case Op::Extract: {
      const ValueId part = components(it[0])[immediate(module_, it[1])];
      return uniformity_.is_uniform(id) ? part : widen(part);
    }
    case Op::Variable: return u32(frame_.reserve(types_[it.type].element, module_.source_loc(it.location)));
    case Op::Access: return {};
    case Op::Load:
    case Op::Store: return access_frame(it);
    case Op::Barrier: return builder_.emit(it.op, kVoid, it.operands());
    case Op::WaveLaneIndex: return lane_numbers();
    default: break;
  }
  if (has_trait(it.op, Trait::Convergent)) return defined(across_lanes(it));

  const bool is_uniform = uniformity_.is_uniform(id);
  ValueList operands;
  for (const ValueId operand : it.operands()) operands.push_back(is_uniform ? lane_of(operand, 0) : wide(operand));
  return builder_.emit(it.op, is_uniform ? it.type : wide_type(it.type), operands);
}

// The copies.

void Packetizer::define(ValueId old, Values components) {
  first_copies_[old] = static_cast<uint32_t>(copies_.size());
  copies_.insert(copies_.end(), components.begin(), components.end());
}

ValueId Packetizer::copy_of(ValueId old) const { return is_local(old) ? copies_[first_copies_[old]] : old; }

ValueList Packetizer::components(ValueId old) {
  if (!is_local(old)) return builder_.parts(old);
  return ValueList(Values(copies_).subspan(first_copies_[old], types_[source_[old].type].count));
}

// One lane's value. An index is computed again from scalars, which is quicker than taking it out of a vector.
ValueId Packetizer::lane_of(ValueId old, uint32_t lane, uint32_t depth) {
  if (!is_local(old)) return old;
  const Instruction& it = source_[old];
  if (it.op == Op::WaveLaneIndex) return u32(lane);
  if (kernel_op(module_, it) == KernelOp::Slot) return builder_.binary(Op::Add, first_slot(), u32(lane));
  const bool is_index = it.op >= Op::Add && it.op <= Op::UMad && uniformity_.shape(old).run > 1;
  if (uniformity_.is_uniform(old) || !is_index || depth == kDeepestLane) return builder_.extract(copy_of(old), lane);
  ValueList operands;
  for (const ValueId operand : it.operands()) operands.push_back(lane_of(operand, lane, depth + 1));
  return builder_.emit(it.op, it.type, operands);
}

ValueId Packetizer::first_slot() {
  return program_.packet_count() == 1 ? u32(0) : emit(builder_, KernelOp::FirstSlot, kU32);
}

ValueId Packetizer::first_lane() {
  if (is_local(mask_)) return emit(builder_, KernelOp::FirstLane, kU32, {mask_});
  const ValueList lanes = builder_.parts(mask_);
  return u32(static_cast<uint32_t>(std::ranges::find(lanes, module_.boolean(true)) - lanes.begin()) % lanes_);
}

ValueId Packetizer::first_active(ValueId copy) {
  return count_of(copy) == 1 ? copy : builder_.extract(copy, first_lane());
}

// Vectors.

ValueId Packetizer::spread(ValueId value, uint32_t count) {
  return value && count_of(value) == 1 ? builder_.splat(value, count) : value;
}

ValueId Packetizer::any(ValueId mask) { return count_of(mask) == 1 ? mask : builder_.emit(Op::Any, kBool, {mask}); }

ValueId Packetizer::all(ValueId mask) { return builder_.emit(Op::All, kBool, {mask}); }

ValueId Packetizer::lane_numbers() {
  return constants(kU32, lanes_, [](uint32_t i) { return i; });
}

ValueId Packetizer::shuffle(ValueId first, ValueId second, std::span<const uint32_t> indices) {
  const Type type = types_[builder_.type_of(first)];
  const auto count = static_cast<uint32_t>(indices.size());
  bool is_identity = count == type.count;
  for (uint32_t i = 0; i < count; ++i) is_identity &= indices[i] == i;
  if (is_identity) return first;

  const bool is_built = builder_[first].op == Op::Construct && !second;  // A constant, or a splat.
  if (is_built || count == 1) {
    ValueList parts;
    for (const uint32_t i : indices) parts.push_back(builder_.extract(i < type.count ? first : second, i % type.count));
    return builder_.vector(parts);
  }
  return emit(builder_, KernelOp::Shuffle, types_.vector(type.scalar, count),
              {first, second, constants(kU32, count, [&](uint32_t i) { return indices[i]; })});
}

ValueId Packetizer::slice(ValueId value, uint32_t first, uint32_t count) {
  return shuffle_by(value, {}, count, [&](uint32_t i) { return first + i; });
}

// There is a power of two of them, all of one length.
ValueId Packetizer::concatenate(ValueList pieces) {
  for (uint32_t count = pieces.size() / 2; count != 0; count /= 2) {
    for (size_t i = 0; i < count; ++i) {
      pieces[i] =
          shuffle_by(pieces[2 * i], pieces[2 * i + 1], 2 * count_of(pieces[2 * i]), [](uint32_t j) { return j; });
    }
  }
  return pieces[0];
}

}  // namespace sheen::kernel
