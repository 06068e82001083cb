// Variables, buffers and varyings.
#include <algorithm>

#include "compare/machine.h"

namespace sheen::compare {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Space;
using ir::SystemValue;

constexpr bool is_in_cells(Space space) { return space <= Space::Constant; }
constexpr uint32_t bytes_in(Scalar scalar) { return ir::info(scalar).bits / 8; }

// From AtomicAdd to AtomicUMax.
constexpr Op kAtomicArithmetic[] = {Op::Add, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax};

}  // namespace

void Machine::access(Thread& thread, const Step& step) const {
  const bool is_heap = step.op == Op::HeapHandle;
  Place place = thread.place(step.operands[is_heap ? 1 : 0]);
  const uint32_t index = thread.word(step.operands[is_heap ? 0 : 1]);
  if (is_heap) {
    place.element = index;
  } else if (step.op == Op::RawPointer) {
    place.at[0] += index;
  } else {
    const Place stride = thread.place(step.operands[2]);
    place.element += index * stride.element;
    place.at[0] += index * stride.at[0];
    place.at[1] += index * stride.at[1];
  }
  thread.set(step.result, place);
}

// Null beyond the variable.
uint64_t* Machine::cells_at(Thread& thread, Space space, const Place& place, uint32_t count) {
  std::vector<uint64_t>& cells = space == Space::Workgroup  ? shared_
                                 : space == Space::Constant ? tables_
                                                            : thread.cells;
  const uint64_t end = uint64_t{place.at[0]} + count;
  return end <= place.element && place.owner + end <= cells.size() ? &cells[place.owner + place.at[0]] : nullptr;
}

uint32_t Machine::read_word(const Thread& thread, const Place& place, Wish wish) {
  if (const uint32_t* written = written_.find(place)) return *written;
  const uint32_t word = world_->word(place, wish);
  if (watched_ == thread.id)
    run_.inputs.set(place, {word, wish.use == Use::Real ? Scalar::F32 : Scalar::U32, wish.use == Use::Halves});
  return word;
}

// Each channel of a texel has a word, whatever its type, and a 64-bit one has the next too.
uint64_t Machine::read(const Thread& thread, Place place, Scalar scalar, Wish wish, bool is_texel) {
  if (wish.use == Use::None) return 0;
  const uint32_t shift = is_texel ? 0 : (place.at[0] & 2) * 8;
  if (!is_texel) place.at[0] &= ~3U;
  if (bytes_in(scalar) == 8) {
    const bool is_real = scalar == Scalar::F64;
    const uint64_t low = read_word(thread, place, is_real ? Wish{Use::Bits} : wish);
    is_texel ? ++place.at[3] : place.at[0] += 4;
    return low | uint64_t{read_word(thread, place, is_real ? Wish{Use::DoubleHigh} : wish)} << 32;
  }
  if (ir::info(scalar).is_float) wish.use = scalar == Scalar::F16 && !is_texel ? Use::Halves : Use::Real;
  if (scalar == Scalar::U16 && !is_texel) wish.use = std::max(wish.use, Use::Fields);
  const uint32_t word = read_word(thread, place, wish);
  if (scalar == Scalar::F16 && is_texel) return real_bits(scalar, read_number(Scalar::F32, word).real);
  return bytes_in(scalar) == 2 ? word >> shift & UINT16_MAX : word;
}

void Machine::write(const Thread& thread, Place place, uint64_t bits, const Datum& kind, bool is_texel) {
  if (thread.is_helper) return;
  Datum datum = kind;
  datum.bits = static_cast<uint32_t>(bits);
  datum.thread = thread.id;
  if (bytes_in(kind.scalar) == 8) {
    datum.scalar = Scalar::U32;
    write(thread, place, datum.bits, datum, is_texel);
    is_texel ? ++place.at[3] : place.at[0] += 4;
    return write(thread, place, bits >> 32, datum, is_texel);
  }
  const bool is_half_word = bytes_in(kind.scalar) == 2 && !is_texel;
  if (!is_texel) place.at[0] &= is_half_word ? ~1U : ~3U;
  run_.outputs.set(place, datum);
  uint32_t word = datum.bits;
  if (is_half_word) {
    const uint32_t shift = (place.at[0] & 2) * 8;
    place.at[0] &= ~3U;
    word = (read_word(thread, place, {Use::Halves}) & ~(uint32_t{UINT16_MAX} << shift)) | word << shift;
  } else if (kind.scalar == Scalar::F16) {
    word = real_bits(Scalar::F32, read_number(Scalar::F16, bits).real);
  }
  written_.set(place, word);
}

// A value is precise if the step that made it was.
Datum Machine::kind_of(const Step& step, const Operand& value, uint32_t component) const {
  const ir::Code& code = *program_.code;
  ir::ValueId source = code[ir::ValueId{step.position}].operands().back();
  if (is_local(source) && code[source].op == Op::Construct) source = code[source][component];
  const bool is_cast_float = is_local(source) && code[source].op == Op::Bitcast && value.scalar == Scalar::U32;
  if (is_cast_float) source = code[source][0];
  return {.scalar = is_cast_float ? Scalar::F32 : value.scalar,
          .holds_halves = program_.holds_halves[value.first + component],
          .is_precise = is_local(source) && code[source].flags.has(ir::InstructionFlag::Precise)};
}

void Machine::load(Thread& thread, const Step& step) {
  const Operand& result = step.result;
  Place place = thread.place(step.operands[0]);
  if (step.space == Space::Resource) return thread.set(result, place);
  if (is_in_cells(step.space)) {
    const uint64_t* cells = cells_at(thread, step.space, place, result.count);
    for (uint32_t i = 0; i < result.count; ++i) {
      const bool is_set = cells != nullptr && cells[i] != kUnset;
      thread.at(result, i) = is_set ? cells[i] : undefined_bits(result.scalar, variation_, place.hash());
    }
  } else if (step.space == Space::Input) {
    thread[result] = read_input(thread, step, place);
  } else {
    for (uint32_t i = 0; i < result.count; ++i, place.at[0] += bytes_in(result.scalar))
      thread.at(result, i) = read(thread, place, result.scalar, program_.wishes[result.first + i], false);
  }
}

void Machine::store(Thread& thread, const Step& step) {
  const Operand& value = step.operands[1];
  Place place = thread.place(step.operands[0]);
  if (is_in_cells(step.space)) {
    if (uint64_t* cells = cells_at(thread, step.space, place, value.count)) {
      std::copy_n(&thread[value], value.count, cells);
    } else if (variation_.freedom == Freedom::Undefined) {  // It might land anywhere.
      std::ranges::fill(step.space == Space::Workgroup ? shared_ : thread.cells, kUnset);
    }
  } else if (step.space == Space::Output) {
    Datum datum = kind_of(step, value, 0);
    datum.bits = thread.word(value);
    datum.thread = place.element = thread.id;
    thread.varyings.set(place, datum);
  } else {
    for (uint32_t i = 0; i < value.count; ++i, place.at[0] += bytes_in(value.scalar))
      write(thread, place, thread.at(value, i), kind_of(step, value, i), false);
  }
}

void Machine::run_atomic(Thread& thread, const Step& step) {
  const Scalar scalar = step.result.scalar;
  const Place place = thread.place(step.operands[0]);
  const bool is_texel = step.space == Space::Texel;
  uint64_t* cell = is_in_cells(step.space) ? cells_at(thread, step.space, place, 1) : nullptr;
  uint64_t old = undefined_bits(scalar, variation_, place.hash());
  if (cell != nullptr && *cell != kUnset) old = *cell;
  if (!is_in_cells(step.space)) old = read(thread, place, scalar, {Use::Count}, is_texel);

  uint64_t next = thread[step.operands.back()];
  if (step.op == Op::AtomicCompareExchange && old != thread[step.operands[1]]) next = old;
  if (step.op < Op::AtomicExchange)
    next =
        combine(kAtomicArithmetic[static_cast<size_t>(step.op) - static_cast<size_t>(Op::AtomicAdd)], step, old, next);
  if (cell != nullptr) *cell = next;
  if (!is_in_cells(step.space)) write(thread, place, next, {.scalar = scalar, .is_atomic = true}, is_texel);
  thread[step.result] = old;
}

void Machine::count(Thread& thread, const Step& step) {
  Place place = thread.place(step.operands[0]);
  ++place.owner;
  const uint32_t old = read_word(thread, place, {Use::Count});
  const bool increments = step.op == Op::IncrementCounter;
  write(thread, place, increments ? old + 1 : old - 1, {}, false);
  thread[step.result] = increments ? old : old - 1;
}

std::optional<uint32_t> Machine::system_integer(const Thread& thread, SystemValue value, uint32_t column) const {
  if (value == SystemValue::VertexId) return launch_->vertex(thread.id);
  if (value < SystemValue::DispatchThreadId || program_.entry().stage != ir::Stage::Compute) return std::nullopt;
  const std::array<uint32_t, 3>& size = program_.entry().settings.threads;
  const std::array<uint32_t, 3> id = launch_->group_thread_id(thread.id, size);
  const uint32_t axis = column % 3;
  switch (value) {
    case SystemValue::GroupId: return launch_->group[axis];
    case SystemValue::GroupThreadId: return id[axis];
    case SystemValue::GroupIndex: return (id[2] * size[1] + id[1]) * size[0] + id[0];
    default: return launch_->group[axis] * size[axis] + id[axis];
  }
}

// Each quad is of its own triangle, over which a float slopes gently.
uint64_t Machine::read_input(Thread& thread, const Step& step, Place place) {
  const ir::Global* global = place.owner < program_.varyings.size() ? program_.varyings[place.owner] : nullptr;
  if (global == nullptr) return 0;
  const ir::Varying& varying = global->varying;
  if (const std::optional<uint32_t> known = system_integer(thread, varying.system_value, place.at[1])) return *known;
  const bool is_pixel = program_.entry().stage == ir::Stage::Pixel;
  const Scalar scalar = step.result.scalar;
  place.element = is_pixel ? thread.id / kQuadLanes : thread.id;
  if (step.op == Op::AttributeAtVertex) place.at[2] = thread.word(step.operands[1]);
  if (!ir::info(scalar).is_float) {
    const bool is_bool = varying.system_value == SystemValue::IsFrontFace;
    const uint32_t word = read_word(thread, place, is_bool ? Wish{Use::Bits} : program_.wishes[step.result.first]);
    return wrapped(is_bool ? Scalar::Bool : scalar, word);
  }
  double value =
      read_number(Scalar::F32, world_->word(place, {Use::Real, program_.wishes[step.result.first].tested})).real;
  if (is_pixel && !varying.interpolation.has(ir::Interpolation::NoInterpolation)) {
    SmallVector<double, 64> where{static_cast<double>(thread.id % 2), static_cast<double>(thread.id / 2 % 2),
                                  static_cast<double>(step.op) - static_cast<double>(Op::Load)};
    append_arguments(thread, step.operands.subspan(1), where);
    value += world_->field(place.hash(), where) / 16;
  }
  if (is_pixel && varying.system_value == SystemValue::Position && place.at[1] < 2)
    value = launch_->pixel(thread.id)[place.at[1]] + 0.5;
  const uint64_t bits = real_bits(scalar, value);
  if (watched_ == thread.id) run_.inputs.set(place, {static_cast<uint32_t>(bits), scalar});
  return bits;
}

}  // namespace sheen::compare
