// Texels, and what only a device computes: filtering, sizes and rays. Those are made-up functions of all their
// operands.
#include <algorithm>

#include "compare/machine.h"

namespace sheen::compare {
namespace {

using ir::Op;
using ir::RayProperty;
using ir::Scalar;

constexpr uint32_t kChannels = 4;
constexpr uint32_t kMostCandidates = 3;

}  // namespace

// Four for each operand. What is absent counts as zero, as it mostly does in Direct3D.
void Machine::append_arguments(Thread& thread, std::span<const Operand> operands,
                               SmallVector<double, 64>& arguments) const {
  for (const Operand& value : operands) {
    for (uint32_t i = 0; i < kChannels; ++i) {
      const ir::Number number = i < value.count ? thread.number(value, i) : ir::Number{};
      arguments.push_back(ir::info(value.scalar).is_float ? number.real : static_cast<double>(number.integer));
    }
  }
}

void Machine::set_from_field(Thread& thread, const Operand& result, uint64_t identity,
                             std::span<const double> arguments) {
  for (uint32_t i = 0; i < result.count; ++i) {
    if (program_.wishes[result.first + i].use == Use::None) continue;
    const uint64_t own = scramble(identity, i);
    thread.at(result, i) = ir::info(result.scalar).is_float
                               ? real_bits(result.scalar, world_->varied_field(own, arguments))
                               : wrapped(result.scalar, static_cast<uint64_t>(world_->field(own, arguments) * 8));
  }
}

void Machine::sample(Thread& thread, const Step& step, std::span<const double> gradients) {
  const bool gives_feedback = step.op == Op::WriteFeedback;
  const std::span<const Operand> operands = step.operands.first(step.operands.size() - (gives_feedback ? 1 : 0));
  SmallVector<double, 64> arguments;
  append_arguments(thread, operands.subspan(2), arguments);
  arguments.append(gradients);
  auto kind = static_cast<uint64_t>(step.op);
  if (operands.size() > ir::SampleOperand::Reference)
    kind = scramble(kind, operands[ir::SampleOperand::Reference].count);
  const uint64_t identity =
      scramble(scramble(thread.place(operands[0]).hash(), thread.place(operands[1]).hash()), kind);
  if (!gives_feedback) return set_from_field(thread, step.result, identity, arguments);
  Place place = thread.place(step.operands.back());
  place.at[0] = thread.id;
  write(thread, place, real_bits(Scalar::F32, world_->field(identity, arguments)), {.scalar = Scalar::F32}, true);
}

void Machine::measure(Thread& thread, const Step& step) const {
  const Operand& handle = step.operands[0];
  const uint64_t identity = handle.count == 0 ? 0 : thread.place(handle).hash();
  for (uint32_t i = 0; i < step.result.count; ++i) {
    const uint64_t random = world_->random(scramble(scramble(identity, static_cast<uint64_t>(step.op)), i));
    thread.at(step.result, i) = step.op == Op::Size
                                    ? std::max<uint64_t>((4 + random % 12 * 4) >> thread.word(step.operands[1]) % 32, 1)
                                    : uint64_t{1} << random % 3;
  }
}

bool Machine::run_texture(Thread& thread, const Step& step) {
  const std::span<const Operand> operands = step.operands;
  const auto texel = [&] {
    Place place = thread.place(operands[0]);
    for (uint32_t i = 0; i < 3; ++i)
      place.at[i] = thread.word(operands[1], i) + (step.op == Op::TexelLoad ? thread.word(operands[3], i) : 0);
    place.at[3] = thread.word(operands[2]) * kChannels;
    return place;
  };
  const auto each_channel = [&](const Operand& value, auto act) {
    const uint32_t words = ir::info(value.scalar).bits == 64 ? 2 : 1;
    Place place = texel();
    for (uint32_t i = 0; i < std::min(value.count, kChannels / words); ++i, place.at[3] += words) act(place, i);
  };
  switch (step.op) {
    case Op::TexelPointer: thread.set(step.result, texel()); break;
    case Op::TexelLoad:
      each_channel(step.result, [&](const Place& place, uint32_t i) {
        thread.at(step.result, i) =
            read(thread, place, step.result.scalar, program_.wishes[step.result.first + i], true);
      });
      break;
    case Op::TexelStore:
      each_channel(operands[3], [&](const Place& place, uint32_t i) {
        write(thread, place, thread.at(operands[3], i), kind_of(step, operands[3], i), true);
      });
      break;
    case Op::SampleExplicit:
    case Op::Gather:
    case Op::GatherRaw:
    case Op::WriteFeedback: sample(thread, step); break;
    case Op::Size:
    case Op::MipCount:
    case Op::SampleCount: measure(thread, step); break;
    case Op::SamplePosition: {
      const double index = thread.word(operands[1]);
      set_from_field(thread, step.result, operands[0].count == 0 ? 0 : thread.place(operands[0]).hash(), {&index, 1});
      break;
    }
    case Op::Residency: thread[step.result] = world_->random(thread.id) % 2; break;
    case Op::IsResident: thread[step.result] = thread[operands[0]] != 0 ? 1 : 0; break;
    default: return false;
  }
  return true;
}

// A ray meets a few candidates, and then perhaps an opaque triangle.
void Machine::run_query(Thread& thread, const Step& step) {
  if (step.op == Op::RayQueryAllocate) {
    thread[step.result] = thread.queries.size();
    return thread.queries.push_back({.identity = thread[step.operands[0]]});
  }
  Query& query = thread.queries[thread[step.operands[0]] % thread.queries.size()];
  const auto field = [&](uint64_t about) { return world_->field(scramble(query.identity, about), query.ray); };
  switch (step.op) {
    case Op::RayQueryTrace: {
      SmallVector<double, 64> ray;
      append_arguments(thread, step.operands.subspan(2), ray);
      ray.push_back(static_cast<double>(thread.place(step.operands[1]).hash() % 1024));
      query = {.identity = query.identity, .ray = SmallVector<double>(ray)};
      return;
    }
    case Op::RayQueryProceed:
      thread[step.result] = query.candidates + 1 < field(0) * (kMostCandidates + 1) ? 1 : 0;
      query.candidates += thread.word(step.result);
      return;
    case Op::RayQueryAbort: query.candidates += kMostCandidates; return;
    case Op::RayQueryCommitProcedural: query.ray.push_back(thread.number(step.operands[1]).real); [[fallthrough]];
    case Op::RayQueryCommitTriangle:
      query.committed = query.candidates;
      query.is_procedural = step.op == Op::RayQueryCommitProcedural;
      return;
    default: break;
  }
  const auto property = static_cast<RayProperty>(thread[step.operands[1]]);
  const bool is_committed = thread[step.operands[2]] != 0;
  const uint64_t hit = scramble(is_committed ? query.committed : query.candidates, static_cast<uint64_t>(property));
  if (property != RayProperty::Status)
    return set_from_field(thread, step.result, scramble(query.identity, hit), query.ray);
  const bool is_triangle = field(hit) < 0.7;
  thread[step.result] = !is_committed ? !is_triangle : query.is_procedural ? 2 : query.committed != 0 || is_triangle;
}

}  // namespace sheen::compare
