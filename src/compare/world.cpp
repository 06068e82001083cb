#include "compare/world.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sheen::compare {
namespace {

// One number of a seed. It has a habit in each matter, since a shader often needs many values to be alike.
class Maker {
 public:
  explicit Maker(uint32_t number) : number_(number) {}

  uint32_t word(uint64_t random, Wish wish) const {
    const uint64_t other = scramble(random, 1);
    if (wish.tested != 0 && other % 8 < (habit(Use::None, 3) == 0 ? 7 : 1)) {
      if (wish.use == Use::Real) return real_bits(ir::Scalar::F32, wish.tested * (1 + fraction_of(random)));
      if (wish.use <= Use::Fields) return wish.modes > 1 ? one_of(wish, random) : static_cast<uint32_t>(wish.tested);
    }
    switch (wish.use) {
      case Use::Real: return real_bits(ir::Scalar::F32, real(random));
      case Use::DoubleHigh: return real_bits(ir::Scalar::F64, real(random)) >> 32;
      case Use::Halves: return real_bits(ir::Scalar::F16, real(random)) | real_bits(ir::Scalar::F16, real(other)) << 16;
      case Use::Bits: return bits(random);
      case Use::Fields: return habit(Use::Fields, 8) == 0 ? bits(random) : count(random) | count(other) << 16;
      default: return count(random);
    }
  }

 private:
  static uint32_t one_of(Wish wish, uint64_t random) {
    // One choice more than there are modes, for a tested value that is not small.
    for (uint64_t skipped = random % (std::popcount(wish.modes) + 1); skipped != 0; --skipped)
      wish.modes &= wish.modes - 1;
    return wish.modes != 0 ? std::countr_zero(wish.modes) : wish.tested;
  }

  // Near where a sign or a narrower type makes a difference, or anywhere.
  static uint32_t huge(uint64_t random) {
    constexpr uint32_t kEdges[] = {0U - 4, 1U << 16, 1U << 31};
    const size_t edge = random % (std::size(kEdges) + 1);
    const auto word = static_cast<uint32_t>(random >> 32);
    return edge == std::size(kEdges) ? word : kEdges[edge] + word % 8 - 4;
  }

  uint32_t habit(Use matter, uint32_t count) const { return scramble(number_, static_cast<uint64_t>(matter)) % count; }

  double real(uint64_t random) const {
    const double fraction = fraction_of(random);
    if (is_extreme(number_) && random % 2 == 0) return std::floor(fraction * 12) / 4 - 1;
    switch (habit(Use::Real, 8)) {
      case 0: return 2 * fraction - 1;
      case 1: return random % 4 == 0 ? -fraction : 2 * fraction;
      case 2: return std::exp2(14 * fraction - 7);
      case 3: return random % 4 == 0 ? static_cast<double>(random >> 2 & 1) : fraction;
      case 4: return random % 2 == 0 ? fraction : 16 * fraction;
      case 5: return fraction * fraction * fraction;
      default: return fraction;
    }
  }

  uint32_t count(uint64_t random) const {
    constexpr uint32_t kLimits[] = {1, 2, 3, 4, 4, 8, 8, 40};
    constexpr uint32_t kOneZeroIn[] = {2, 4, 8, 64};
    if (is_extreme(number_) && (random >> 16) % (2 << habit(Use::Halves, 2)) == 0) return huge(scramble(random, 2));
    if ((random >> 32) % kOneZeroIn[habit(Use::Any, std::size(kOneZeroIn))] == 0) return 0;
    return 1 + random % kLimits[habit(Use::Count, std::size(kLimits))];
  }

  uint32_t bits(uint64_t random) const {
    const uint64_t other = scramble(random, 0);
    switch (habit(Use::Bits, 5)) {
      case 0: return random & other & other >> 32;
      case 1: return random | other;
      case 2: return count(random);
      default: return random;
    }
  }

  uint32_t number_;
};

}  // namespace

std::string seed_text(const Seed& seed) {
  std::string text;
  for (const uint32_t number : seed) text += (text.empty() ? "" : ".") + std::to_string(number);
  return text;
}

uint32_t World::maker_of(uint64_t about) const {
  for (size_t i = seed_.size() - 1; i > 0; --i) {
    if (scramble(about, seed_[i]) % (4U << seed_[i] / 2 % 3) == 0) return seed_[i];
  }
  return seed_[0];
}

uint32_t World::word(const Place& place, Wish wish) {
  return words_.intern(place, [&] { return Maker(maker_of(place.hash())).word(random(place.hash()), wish); });
}

double World::field(uint64_t identity, std::span<const double> arguments) const {
  const uint64_t own = random(identity);
  double phase = 7 * fraction_of(own);
  for (size_t i = 0; i < arguments.size(); ++i) {
    // Far from the origin it flattens, so that it magnifies no rounding.
    if (arguments[i] != 0 && std::isfinite(arguments[i]))
      phase += std::asinh(arguments[i]) * (1 + 3 * fraction_of(scramble(own, i)));
  }
  return 0.5 + 0.49 * std::sin(phase);
}

double World::varied_field(uint64_t identity, std::span<const double> arguments) const {
  const double value = field(identity, arguments);
  switch (random(identity) % 16) {
    case 0:
    case 1: return std::clamp(2 * value - 0.5, 0.0, 1.0);
    case 2: return 2 * value - 1;
    case 3: return 16 * value;
    case 4: return value / 64;
    default: return value;
  }
}

}  // namespace sheen::compare
