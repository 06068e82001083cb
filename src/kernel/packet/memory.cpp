// An access is as cheap as the shape of its offset allows: one scalar, whole vectors, or a gather.
#include <algorithm>

#include "base/limits.h"
#include "base/numbers.h"
#include "dxil/layout.h"
#include "kernel/packet/packetizer.h"

namespace sheen::kernel {

using namespace ir;

namespace {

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
  const uint32_t offset = round_up(program_.frame_size, std::min(row, kMemoryAlignment));
  const uint64_t end = offset + uint64_t{row} * types[type].count;
  if (end * program_.packet_count() > limits::kKernelMemory) {
    diagnostics_.fatal(loc, "a group's threads need more than {} MB for their arrays", limits::kKernelMemory >> 20);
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
  if (!uniformity_.is_uniform(it[MemoryOperand::Address]) || !uniformity_.is_uniform(it[MemoryOperand::Extent])) {
    return access_scattered(access);
  }
  if (has_uniform_place(it)) return access_one_place(access);
  const Shape shape = uniformity_.shape(it[MemoryOperand::Offset]);
  const uint32_t step = shape.stride / access.bytes;
  if (shape.run < kQuadSize || shape.stride % access.bytes != 0 || step < access.count || step > kLongestStep) {
    const bool reads_rows = program_.platform == Platform::Cpu && !writes && access.count > 1 &&
                            access.count <= kQuadSize && access.bytes == sizeof(uint32_t);
    return reads_rows ? read_rows(access) : access_scattered(access);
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

ValueList Packetizer::access_runs(const Access& access, uint32_t length, uint32_t step) {
  std::vector<ValueList> pieces(access.count);
  for (uint32_t first = 0; first < lanes_; first += length) {
    const Run run{first, length, step, lane_of(access.source[MemoryOperand::Offset], first)};
    if (!access.values.empty()) {
      write_run(access, run);
      continue;
    }
    const ValueList vectors = read_run(access, run);
    for (uint32_t i = 0; i < access.count; ++i) pieces[i].push_back(pick_component(vectors, run, i));
  }
  ValueList results;
  if (!access.values.empty()) return results;
  const ValueId guard = wide(access.source[MemoryOperand::Mask]);
  for (const ValueList& piece : pieces) {
    results.push_back(builder_.select(guard, concatenate(piece), module_.zero(wide_type(access.scalar))));
  }
  return results;
}

// Moves a run's vectors, of which `values` has those to write. Masks are slow, so they serve only where it is not safe
// to move everything.
ValueList Packetizer::transfer_run(const Access& access, const Run& run, ValueId lanes, ValueId is_safe,
                                   Values values) {
  const auto move_all = [&](bool is_masked) {
    ValueList vectors;
    for (uint32_t base = 0; base < run.step * run.length; base += run.length) {
      ValueId mask = spread(module_.boolean(true), run.length);
      if (is_masked) {
        const ValueId distances = constants(kU32, run.length, [&](uint32_t i) { return (base + i) * access.bytes; });
        mask = shuffle_by(lanes, {}, run.length, [&](uint32_t i) { return (base + i) / run.step; });
        mask =
            both(mask, constants(kBool, run.length, [&](uint32_t i) { return (base + i) % run.step < access.count; }));
        mask = both(mask, fits(access, builder_.binary(Op::Add, spread(run.start, run.length), distances)));
      }
      const ValueId offset = builder_.binary(Op::Add, run.start, u32(base * access.bytes));
      const ValueId moved = transfer(access, offset, mask, values.empty() ? ValueId{} : values[base / run.length]);
      if (values.empty()) vectors.push_back(moved);
    }
    return vectors;
  };
  if (const std::optional<bool> truth = builder_.known_truth(is_safe)) return move_all(!*truth);
  const ValueId choice = builder_.begin_if(is_safe, kMostlyTrue);
  builder_.break_to(choice, move_all(false));
  builder_.begin_else();
  builder_.break_to(choice, move_all(true));
  return builder_.end();
}

ValueId Packetizer::ends_within(const Access& access, const Run& run, ValueId bound) {
  const ValueId slack = u32(run.length * run.step * access.bytes - 1);
  return builder_.compare(Op::ULt, run.start, builder_.binary(Op::Sub, builder_.binary(Op::UMax, bound, slack), slack));
}

ValueList Packetizer::read_run(const Access& access, const Run& run) {
  const ValueId guard = access.source[MemoryOperand::Mask];
  const bool is_all_wanted =
      guard == module_.boolean(true) && !access.source[MemoryOperand::Limit] && run.step == access.count;
  const ValueId is_safe =
      is_all_wanted ? guard : ends_within(access, run, copy_of(access.source[MemoryOperand::Extent]));
  return transfer_run(access, run, slice(wide(guard), run.first, run.length), is_safe, {});
}

ValueId Packetizer::pick_component(Values vectors, const Run& run, uint32_t component) {
  const auto item = [&](uint32_t lane) { return lane * run.step + component; };
  ValueId picked = shuffle_by(vectors[0], {}, run.length, [&](uint32_t i) { return item(i) % run.length; });
  for (uint32_t next = 1; next < run.step; ++next) {
    picked = shuffle_by(picked, vectors[next], run.length, [&](uint32_t i) {
      return item(i) / run.length == next ? run.length + item(i) % run.length : i;
    });
  }
  return picked;
}

void Packetizer::write_run(const Access& access, const Run& run) {
  ValueList vectors;
  for (uint32_t base = 0; base < run.step * run.length; base += run.length) {
    const auto lane = [&](uint32_t i) { return (base + i) / run.step; };
    ValueId mixed = shuffle_by(slice(widen(access.values[0]), run.first, run.length), {}, run.length, lane);
    for (uint32_t next = 1; next < access.count; ++next) {
      mixed = shuffle_by(mixed, slice(widen(access.values[next]), run.first, run.length), run.length,
                         [&](uint32_t i) { return (base + i) % run.step == next ? run.length + lane(i) : i; });
    }
    vectors.push_back(mixed);
  }
  const ValueId lanes = slice(both(mask_, wide(access.source[MemoryOperand::Mask])), run.first, run.length);
  ValueId is_safe = both(all(lanes), module_.boolean(run.step == access.count));
  if (const ValueId limit = copy_of(access.source[MemoryOperand::Limit]))
    is_safe = both(is_safe, ends_within(access, run, limit));
  transfer_run(access, run, lanes, is_safe, vectors);
}

// On a CPU, a gather costs as much for each component as this does for all four.
ValueList Packetizer::read_rows(const Access& access) {
  const Run rows{0, std::min(lanes_, kLongestSortedRun), kQuadSize};
  const ValueId guard = both(mask_, wide(access.source[MemoryOperand::Mask]));
  const ValueId offsets = builder_.select(guard, wide(access.source[MemoryOperand::Offset]), widen(u32(0)));
  const ValueId slack = u32(rows.step * access.bytes - 1);
  const ValueId extent = copy_of(access.source[MemoryOperand::Extent]);
  const ValueId starts = widen(builder_.binary(Op::Sub, builder_.binary(Op::UMax, extent, slack), slack));
  const ValueId choice = builder_.begin_if(all(builder_.compare(Op::ULt, offsets, starts)), kMostlyTrue);

  std::vector<ValueList> pieces(access.count);
  for (uint32_t lane = 0; lane < lanes_ && builder_.is_reachable();) {
    ValueList vectors;
    while (vectors.size() < rows.step) {
      ValueList read;
      while (read.size() < rows.length / rows.step) {
        read.push_back(
            transfer(access, builder_.extract(offsets, lane++), spread(module_.boolean(true), rows.step), {}));
      }
      vectors.push_back(concatenate(read));
    }
    for (uint32_t i = 0; i < access.count; ++i) pieces[i].push_back(pick_component(vectors, rows, i));
  }
  ValueList results;
  for (uint32_t i = 0; i < access.count && builder_.is_reachable(); ++i) {
    results.push_back(builder_.select(guard, concatenate(pieces[i]), module_.zero(wide_type(access.scalar))));
  }
  builder_.break_to(choice, results);
  builder_.begin_else();
  if (builder_.is_reachable()) builder_.break_to(choice, access_scattered(access));
  return builder_.end();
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
  const ValueId everyone = widen(module_.boolean(true));
  const ValueId row_size = like(index, int64_t{lanes_} * bytes);
  // No other packet sees the frame, so a blend does the work of a slow masked store.
  const auto access_row = [&](ValueId offset, ValueId chosen, ValueId otherwise) {
    const ValueId old = emit(builder_, KernelOp::Load, type, {frame, offset, everyone});
    if (!value) return builder_.select(chosen, old, otherwise);
    return emit(builder_, KernelOp::Store, kVoid,
                {frame, offset, everyone, builder_.select(both(mask_, chosen), value, old)});
  };
  const ValueId is_within = widen(builder_.compare(Op::ULt, index, like(index, length)));
  const ValueId clamped = count_of(index) == 1 ? builder_.binary(Op::UMin, index, u32(length - 1)) : index;
  const ValueId row = builder_.binary(Op::Add, builder_.binary(Op::Mul, clamped, row_size), like(index, start));
  ValueId result = module_.zero(type);
  if (count_of(index) == 1) return access_row(row, is_within, result);

  if (length <= kShortArray) {
    for (uint32_t i = 0; i < length; ++i) {
      result = access_row(u32(start + i * lanes_ * bytes), builder_.compare(Op::Eq, index, like(index, i)), result);
    }
    return result;
  }
  const ValueId offsets = builder_.binary(Op::Add, row, constants(kU32, lanes_, [&](uint32_t i) { return i * bytes; }));
  const ValueId mask = both(mask_, is_within);
  return value ? emit(builder_, KernelOp::Scatter, kVoid, {frame, offsets, mask, value})
               : emit(builder_, KernelOp::Gather, type, {frame, offsets, mask});
}

}  // namespace sheen::kernel
