#include "compare/world.h"

#include <cmath>

namespace sheen::compare {

uint32_t World::word(const Place& place, Wish wish) {
  return words_.intern(place, [&] { return make_word(random(place.hash()), wish); });
}

double World::field(uint64_t identity, std::span<const double> arguments) const {
  const uint64_t own = random(identity);
  double phase = 7 * fraction_of(own);
  for (size_t i = 0; i < arguments.size(); ++i) {
    // Far from the origin it flattens, so that it magnifies no rounding.
    const double argument = std::isfinite(arguments[i]) ? std::asinh(arguments[i]) : 0;
    if (argument != 0) phase += argument * (1 + 3 * fraction_of(scramble(own, i)));
  }
  return 0.5 + 0.49 * std::sin(phase);
}

uint32_t World::mood(Use matter, uint32_t count) const { return random(static_cast<uint64_t>(matter)) % count; }

double World::make_real(uint64_t random) const {
  const double fraction = fraction_of(random);
  switch (mood(Use::Real, 8)) {
    case 0: return 2 * fraction - 1;
    case 1: return random % 4 == 0 ? -fraction : 2 * fraction;
    case 2: return std::exp2(10 * fraction - 5);
    case 3: return random % 4 == 0 ? static_cast<double>(random >> 2 & 1) : fraction;
    case 4: return random % 2 == 0 ? fraction : 16 * fraction;
    case 5: return fraction * fraction * fraction;
    default: return fraction;
  }
}

uint32_t World::make_count(uint64_t random) const {
  constexpr uint32_t kLimits[] = {1, 2, 3, 4, 4, 8, 8, 40};
  constexpr uint32_t kOneZeroIn[] = {2, 4, 8, 64};
  if ((random >> 32) % kOneZeroIn[mood(Use::Any, std::size(kOneZeroIn))] == 0) return 0;
  return 1 + random % kLimits[mood(Use::Count, std::size(kLimits))];
}

uint32_t World::make_bits(uint64_t random) const {
  const uint64_t other = scramble(random, 0);
  switch (mood(Use::Bits, 4)) {
    case 0: return random & other & other >> 32;
    case 1: return random | other;
    default: return random;
  }
}

uint32_t World::make_word(uint64_t random, Wish wish) const {
  const uint64_t other = scramble(random, 1);
  if (wish.use <= Use::Fields && wish.tested != 0 && other % 5 == 0) return wish.tested;
  switch (wish.use) {
    case Use::Real: return real_bits(ir::Scalar::F32, make_real(random));
    case Use::DoubleHigh: return real_bits(ir::Scalar::F64, make_real(random)) >> 32;
    case Use::Halves:
      return real_bits(ir::Scalar::F16, make_real(random)) | real_bits(ir::Scalar::F16, make_real(other)) << 16;
    case Use::Bits: return make_bits(random);
    case Use::Fields:
      return mood(Use::Fields, 8) == 0 ? make_bits(random) : make_count(random) | make_count(other) << 16;
    default: return make_count(random);
  }
}

}  // namespace sheen::compare
