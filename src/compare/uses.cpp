// What a plausible value is depends on what the code does with it: DXIL reads a float, a count and flags alike.
#include <algorithm>
#include <cmath>

#include "compare/program.h"

namespace sheen::compare {
namespace {

using namespace ir;

constexpr int32_t kLarge = 50;  // Beyond most coordinates, yet a loop can count to it.
constexpr int32_t kLargestTested = 1024;

uint64_t mode_bit(uint32_t value) { return value != 0 && value < 64 ? uint64_t{1} << value : 0; }

// A threshold that made-up floats would seldom pass unless they were wished to. Zero for any other.
int32_t beyond_usual(float threshold) {
  constexpr float kUsual = 16;
  constexpr float kFarthest = 0x1p20F;
  const bool is_beyond = (threshold >= kUsual || threshold <= -2) && std::fabs(threshold) < kFarthest;
  return is_beyond ? static_cast<int32_t>(threshold) : 0;
}

class UseTracer {
 public:
  explicit UseTracer(Program& program) : program_(program), constants_(program.register_count) {
    program.wishes.resize(program.register_count);
    for (const Preset& preset : program.presets) constants_[preset.index] = static_cast<uint32_t>(preset.bits);
  }

  void run() {
    do {
      has_changed_ = false;
      std::for_each(program_.steps.rbegin(), program_.steps.rend(), [this](const Step& step) { visit(step); });
    } while (has_changed_);
    for (Step& step : program_.steps) {
      if (!is_needed(step)) step = {};
    }
  }

 private:
  Wish wish_for(const Operand& value) const {
    const auto wishes = std::span(program_.wishes).subspan(value.first, value.count);
    return wishes.empty() ? Wish{} : *std::ranges::max_element(wishes, {}, &Wish::use);
  }

  bool is_needed(const Step& step) const {
    return info(step.op).effect >= Effect::Writes || wish_for(step.result).use != Use::None;
  }

  void raise(uint32_t index, Wish wish) {
    Wish& old = program_.wishes[index];
    has_changed_ |= wish.use > old.use;
    old = {std::max(old.use, wish.use), old.tested != 0 ? old.tested : wish.tested, old.modes | wish.modes};
  }

  void raise(const Operand& value, Wish wish) {
    for (uint32_t i = 0; i < value.count; ++i) raise(value.first + i, wish);
  }

  // Of an operand, given that of the result.
  Wish operand_wish(const Step& step, uint32_t which) const {
    const Wish result = wish_for(step.result);
    const uint32_t other = step.operands.size() == 2 ? constants_[step.operands[1 - which].first] : 0;
    const auto constant = static_cast<int32_t>(other);
    const float real = step.operands[which].scalar == Scalar::F32 ? std::bit_cast<float>(other) : 0;
    const Use packed = result.use == Use::Count ? Use::Fields : std::max(result.use, Use::Bits);
    switch (step.op) {
      case Op::Bitcast:
        if (step.result.scalar == Scalar::F16) return {Use::Halves};
        return {step.result.scalar == Scalar::F32 ? Use::Real : result.use, result.tested, result.modes};
      case Op::FLt:
      case Op::FLe: return {Use::Any, other != 0 ? beyond_usual(real) : which == 0 ? -kLarge : kLarge};
      case Op::FMin:
      case Op::FMax: return {Use::Count, beyond_usual(real)};
      case Op::FAdd: return {Use::Count, beyond_usual(-real)};
      case Op::FSub: return {Use::Count, beyond_usual(real)};
      case Op::F16ToF32: return {Use::Halves};
      case Op::MakeDouble: return {which == 0 ? Use::Bits : Use::DoubleHigh};
      case Op::Select: return which == 0 ? Wish{Use::Any} : result;
      case Op::And: return {std::popcount(other) < 8 && result.use < Use::Halves ? Use::Bits : packed};
      case Op::UShr:
      case Op::SShr: return {which == 0 && other >= 8 ? packed : std::max(result.use, Use::Count)};
      case Op::Eq:
      case Op::Ne: return {Use::Any, constant, mode_bit(other)};
      case Op::SLt:
      case Op::SLe:
      case Op::ULt:
      case Op::ULe:
        if (step.op == Op::SLt && which == 0 && other == 0) return {Use::Count, -1};
        if (other == 0) return {Use::Count, which == 0 ? 0 : kLarge};
        return {Use::Count, constant >= -1 && constant <= kLargestTested ? constant : 0,
                mode_bit(other - 1) | mode_bit(other) | mode_bit(other + 1)};
      case Op::FirstBitLow:
      case Op::UFirstBitHigh:
      case Op::CountBits: return {Use::Bits};
      case Op::FConvert:
      case Op::UConvert:
      case Op::SConvert:
      case Op::NonUniform:
      case Op::Or:
      case Op::Xor:
      case Op::Not: return result;
      case Op::WaveReadFirst:
      case Op::WaveReadLane:
      case Op::WaveReduce: return which == 0 ? result : Wish{Use::Count};
      case Op::UToF:
      case Op::SToF:
      case Op::Store:
      case Op::TexelStore: return {Use::Any};
      default: return {Use::Count};
    }
  }

  void wish_for_cases(const Step& choice) {
    for (uint32_t arm = choice.target; arm != 0; arm = program_.steps[arm].target) {
      for (const Operand& label : program_.steps[arm].operands) {
        const uint32_t value = constants_[label.first];
        raise(choice.operands[0], {Use::Count, static_cast<int32_t>(value), mode_bit(value)});
      }
    }
  }

  void visit(const Step& step) {
    if (!is_needed(step)) return;
    if (step.op == Op::Construct || step.op == Op::Break || step.op == Op::Continue || step.op == Op::Loop) {
      uint32_t next = step.result.first;
      for (const Operand& part : step.operands) {
        for (uint32_t i = 0; i < part.count; ++i) raise(part.first + i, program_.wishes[next++]);
      }
      return;
    }
    if (step.op == Op::Extract && step.result.count == 1 && is_preset(step.operands[1])) {
      const Operand& whole = step.operands[0];
      return raise(whole.first + constants_[step.operands[1].first] % whole.count, wish_for(step.result));
    }
    if (step.op == Op::Switch) wish_for_cases(step);
    for (uint32_t i = 0; i < step.operands.size(); ++i) raise(step.operands[i], operand_wish(step, i));
  }

  // Presets follow the instructions' registers.
  bool is_preset(const Operand& value) const { return value.first >= program_.presets.front().index; }

  Program& program_;
  std::vector<uint32_t> constants_;  // By register; zero for the others.
  bool has_changed_ = false;
};

void find_precise_constants(Program& program) {
  std::vector<bool> is_precise(program.register_count);
  for (const Step& step : program.steps) {
    for (const Operand& value : step.operands) {
      if (step.is_precise) std::fill_n(is_precise.begin() + value.first, value.count, true);
    }
  }
  for (Preset& preset : program.presets) preset.is_precise = is_precise[preset.index];
}

void find_packed_halves(Program& program) {
  std::vector<bool>& halves = program.holds_halves;
  halves.resize(program.register_count);
  const auto holds = [&](const Operand& value) { return value.count == 1 && halves[value.first]; };
  for (const Step& step : program.steps) {
    if (step.op == Op::Construct || step.op == Op::Break) {
      uint32_t next = step.result.first;
      for (const Operand& part : step.operands) {
        if (holds(part)) halves[next] = true;
        next += part.count;
      }
    } else if (step.op == Op::F32ToF16 || (step.op == Op::Bitcast && step.operands[0].scalar == Scalar::F16)) {
      halves[step.result.first] = true;
    } else if (step.op == Op::Shl || step.op == Op::And || step.op == Op::UConvert) {
      halves[step.result.first] = holds(step.operands[0]);
    } else if (step.op == Op::Or || step.op == Op::Add || step.op == Op::Select) {
      halves[step.result.first] = std::ranges::all_of(step.operands.last(2), holds);
    }
  }
}

}  // namespace

void trace_uses(Program& program) {
  UseTracer(program).run();
  find_precise_constants(program);
  find_packed_halves(program);
}

}  // namespace sheen::compare
