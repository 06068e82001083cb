// An access is as cheap as the shape of its offset allows: one scalar, whole vectors, or a gather.
#include <algorithm>

#include "dxil/layout.h"
#include "kernel/packet/packetizer.h"

namespace sheen::kernel {

using namespace ir;

namespace {

constexpr uint64_t kMostFrameBytes = 1U << 28;  // Of all of a group's packets.
// Neighbouring lanes this many components apart, or fewer, are read as whole vectors and then sorted.
constexpr uint32_t kLongestStep = 8;
constexpr uint32_t kLongestSortedRun = 16;
// A lane's index into an array this short is compared with each element's, since gathers and scatters are slower.
constexpr uint32_t kShortArray = 8;

// Nothing if a wave's operands cannot be combined into one.
std::optional<Op> combining_op(Op atomic) {
  switch (atomic) {
    case Op::AtomicAdd: return Op::Add;
    case Op::AtomicAnd: return Op::And;
    case Op::AtomicOr: return Op::Or;
    case Op::AtomicXor: return Op::Xor;
    case Op::AtomicSMin: return Op::SMin;
    case Op::AtomicSMax: return Op::SMax;
    case Op::AtomicUMin: return Op::UMin;
    case Op::AtomicUMax: return Op::UMax;
    default: return std::nullopt;
  }
}

}  // namespace

uint32_t Frame::reserve(TypeId type, SourceLoc loc) {
  const Types& types = module_.types;
  const uint32_t row = program_.lanes * dxil::bytes_of(types[types.innermost(type)].scalar);
  const uint32_t offset = dxil::round_up(program_.frame_size, std::min(row, kMemoryAlignment));
  const uint64_t end = offset + uint64_t{row} * types[type].count;
  if (end * program_.packet_count() > kMostFrameBytes) {
    diagnostics_.fatal(loc, "a group's threads need more than {} MB for their arrays", kMostFrameBytes >> 20);
  }
  program_.frame_size = static_cast<uint32_t>(end);
  return offset;
}

uint32_t Frame::offset_of(GlobalId global) {
  std::optional<uint32_t>& offset = globals_[global];
  if (!offset) offset = reserve(module_.globals[global].type, module_.globals[global].loc);
  return *offset;
}

// Buffers, tables and the group's memory.

bool Packetizer::has_uniform_place(const Instruction& it) const {
  return std::ranges::all_of(it.operands().subspan(MemoryOperand::Address, 3),
                             [&](ValueId operand) { return uniformity_.is_uniform(operand); });
}

ValueList Packetizer::access_memory(const Instruction& it, KernelOp op) {
  const bool writes = op == KernelOp::Store;
  const Type type = types_[writes ? module_.definition(source_, it[MemoryOperand::Written]).type : it.type];
  const Access access{it,
                      scalar_type(type.scalar),
                      dxil::bytes_of(type.scalar),
                      type.count,
                      writes ? components(it[MemoryOperand::Written]) : ValueList{},
                      op};
  if (!uniformity_.is_uniform(it[MemoryOperand::Address]) || !uniformity_.is_uniform(it[MemoryOperand::Limit])) {
    return access_scattered(access);
  }
  if (has_uniform_place(it)) return access_one_place(access);
  const Shape shape = uniformity_.shape(it[MemoryOperand::Offset]);
  const uint32_t step = shape.stride / access.bytes;
  if (shape.run < kQuadSize || shape.stride % access.bytes != 0 || step < access.count || step > kLongestStep) {
    return access_scattered(access);
  }
  return access_runs(access, step == 1 ? shape.run : std::min(shape.run, kLongestSortedRun), step);
}

// Whether the components at these offsets end within the limit.
ValueId Packetizer::fits(const Access& access, ValueId offsets) {
  const ValueId limit = copy_of(access.source[MemoryOperand::Limit]);
  if (!limit) return spread(module_.boolean(true), count_of(offsets));
  const ValueId slack = like(limit, access.bytes - 1);
  const ValueId starts = builder_.binary(Op::Sub, builder_.binary(Op::UMax, limit, slack), slack);
  return builder_.compare(Op::ULt, offsets, spread(starts, count_of(offsets)));
}

ValueId Packetizer::transfer(const Access& access, ValueId offset, ValueId mask, ValueId value) {
  const ValueId address = copy_of(access.source[MemoryOperand::Address]);
  if (value) return emit(builder_, access.op, kVoid, {address, offset, mask, value});
  return emit(builder_, access.op, types_.numeric(types_[access.scalar].scalar, count_of(mask)),
              {address, offset, mask});
}

ValueList Packetizer::access_one_place(const Access& access) {
  ValueList results;
  for (uint32_t i = 0; i < access.count; ++i) {
    const ValueId offset =
        builder_.binary(Op::Add, copy_of(access.source[MemoryOperand::Offset]), u32(i * access.bytes));
    const ValueId mask = both(copy_of(access.source[MemoryOperand::Mask]), fits(access, offset));
    results.push_back(
        transfer(access, offset, mask, access.values.empty() ? ValueId{} : first_active(access.values[i])));
  }
  return results;
}

ValueList Packetizer::access_runs(const Access& access, uint32_t run, uint32_t step) {
  std::vector<ValueList> pieces(access.count);
  for (uint32_t first = 0; first < lanes_; first += run) {
    const ValueList read = access_run(access, first, run, step);
    for (uint32_t i = 0; i < read.size(); ++i) pieces[i].push_back(read[i]);
  }
  ValueList results;
  for (uint32_t i = 0; i < access.count && access.values.empty(); ++i) results.push_back(concatenate(pieces[i]));
  return results;
}

// The run's lanes cover `step` vectors of memory. Item `n` of those is component `n % step` of lane `n / step`.
ValueList Packetizer::access_run(const Access& access, uint32_t first, uint32_t run, uint32_t step) {
  const bool writes = !access.values.empty();
  const ValueId guard = wide(access.source[MemoryOperand::Mask]);
  const ValueId lanes = slice(writes ? both(mask_, guard) : guard, first, run);
  const ValueId start = lane_of(access.source[MemoryOperand::Offset], first);
  ValueList vectors;
  for (uint32_t base = 0; base < step * run; base += run) {
    const ValueId distances = constants(kU32, run, [&](uint32_t i) { return (base + i) * access.bytes; });
    ValueId mask = shuffle_by(lanes, {}, run, [&](uint32_t i) { return (base + i) / step; });
    mask = both(mask, constants(kBool, run, [&](uint32_t i) { return (base + i) % step < access.count; }));
    mask = both(mask, fits(access, builder_.binary(Op::Add, spread(start, run), distances)));

    ValueId value;
    for (uint32_t component = 0; component < access.values.size(); ++component) {
      const ValueId next = slice(widen(access.values[component]), first, run);
      value = component == 0 ? shuffle_by(next, {}, run, [&](uint32_t i) { return (base + i) / step; })
                             : shuffle_by(value, next, run, [&](uint32_t i) {
                                 return (base + i) % step == component ? run + (base + i) / step : i;
                               });
    }
    vectors.push_back(transfer(access, builder_.binary(Op::Add, start, u32(base * access.bytes)), mask, value));
  }

  ValueList results;
  for (uint32_t component = 0; component < access.count && !writes; ++component) {
    ValueId sorted = shuffle_by(vectors[0], {}, run, [&](uint32_t i) { return (i * step + component) % run; });
    for (uint32_t next = 1; next < step; ++next) {
      sorted = shuffle_by(sorted, vectors[next], run, [&](uint32_t i) {
        const uint32_t item = i * step + component;
        return item / run == next ? run + item % run : i;
      });
    }
    results.push_back(sorted);
  }
  return results;
}

ValueList Packetizer::access_scattered(const Access& access) {
  const ValueId address = copy_of(access.source[MemoryOperand::Address]);
  const ValueId guard = both(mask_, wide(access.source[MemoryOperand::Mask]));
  ValueList results;
  for (uint32_t i = 0; i < access.count; ++i) {
    const ValueId offsets =
        builder_.binary(Op::Add, wide(access.source[MemoryOperand::Offset]), widen(u32(i * access.bytes)));
    const ValueId mask = both(guard, fits(access, offsets));
    results.push_back(
        access.values.empty()
            ? emit(builder_, KernelOp::Gather, wide_type(access.scalar), {address, offsets, mask})
            : emit(builder_, KernelOp::Scatter, kVoid, {address, offsets, mask, widen(access.values[i])}));
  }
  return results;
}

// Lanes that all update one place combine their operands, and one atomic serves them.
ValueId Packetizer::atomic(const Instruction& it) {
  const auto operand = [&](uint32_t i) { return copy_of(it[i]); };
  const auto apply = [&](ValueId offset, ValueId mask, ValueId value, ValueId expected) {
    return emit(builder_, KernelOp::Atomic, builder_.type_of(value),
                {operand(MemoryOperand::Address), offset, mask, value, expected, it[MemoryOperand::Operation],
                 it[MemoryOperand::IsPrivate]});
  };
  const ValueId values = wide(it[MemoryOperand::Value]);
  const std::optional<Op> op = combining_op(static_cast<Op>(immediate(module_, it[MemoryOperand::Operation])));
  if (!op || lanes_ == 1 || !has_uniform_place(it)) {
    const ValueId offsets = wide(it[MemoryOperand::Offset]);
    const ValueId mask = both(mask_, wide(it[MemoryOperand::Mask]));
    return apply(offsets, mask, values, wide(it[MemoryOperand::Expected]));
  }
  const ValueId guard = operand(MemoryOperand::Mask);
  const ValueId old = widen(apply(operand(MemoryOperand::Offset), guard, reduce(*op, mask_, values), {}));
  return builder_.select(guard, builder_.binary(*op, old, prefix(*op, mask_, values)), like(values, 0));
}

// A thread's own arrays and statics.

ValueId Packetizer::access_frame(const Instruction& it) {
  const bool is_element = is_local(it[0]) && source_[it[0]].op == Op::Access;
  const ValueId variable = is_element ? source_[it[0]][0] : it[0];
  const ValueId index = is_element ? copy_of(source_[it[0]][1]) : u32(0);
  const TypeId declared = types_[module_.definition(source_, variable).type].element;
  const uint32_t length = types_[declared].count;
  const TypeId type = wide_type(types_.value_type(types_.innermost(declared)));
  const uint32_t bytes = dxil::bytes_of(types_[type].scalar);
  const uint32_t start =
      is_local(variable) ? immediate(module_, copy_of(variable)) : frame_.offset_of(module_.global_of(variable));

  const ValueId frame = emit(builder_, KernelOp::Frame, kAddress);
  const ValueId value = it.op == Op::Store ? wide(it[1]) : ValueId{};
  const auto access_row = [&](ValueId offset, ValueId mask) {
    return value ? emit(builder_, KernelOp::Store, kVoid, {frame, offset, both(mask_, mask), value})
                 : emit(builder_, KernelOp::Load, type, {frame, offset, mask});
  };
  const ValueId is_within = widen(builder_.compare(Op::ULt, index, like(index, length)));
  const ValueId row = builder_.binary(Op::Add, builder_.binary(Op::Mul, index, like(index, int64_t{lanes_} * bytes)),
                                      like(index, start));
  if (count_of(index) == 1) return access_row(row, is_within);

  if (length <= kShortArray) {
    ValueId result = module_.zero(type);
    for (uint32_t i = 0; i < length; ++i) {
      const ValueId is_chosen = builder_.compare(Op::Eq, index, like(index, i));
      const ValueId read =
          access_row(u32(start + i * lanes_ * bytes), value ? is_chosen : widen(module_.boolean(true)));
      if (!value) result = builder_.select(is_chosen, read, result);
    }
    return result;
  }
  const ValueId offsets = builder_.binary(Op::Add, row, constants(kU32, lanes_, [&](uint32_t i) { return i * bytes; }));
  const ValueId mask = both(mask_, is_within);
  return value ? emit(builder_, KernelOp::Scatter, kVoid, {frame, offsets, mask, value})
               : emit(builder_, KernelOp::Gather, type, {frame, offsets, mask});
}

}  // namespace sheen::kernel
