// The inputs of one seed. Each word is made up when a build first reads it, and is then the same for both.
// So every buffer, array and heap is endless, and any index reaches something.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compare/numbers.h"
#include "compare/place.h"

namespace sheen::compare {

// What the code goes on to do with a value. A later one outranks an earlier.
enum class Use : uint8_t {
  None,
  Any,
  Count,   // Or an index.
  Bits,    // Flags, or packed fractions.
  Fields,  // Packed counts.
  Halves,
  DoubleHigh,
  Real,
};

struct Wish {
  Use use = Use::None;
  int32_t tested = 0;  // Unless zero, a value that would decide a comparison.
  uint64_t modes = 0;  // A bit for each small integer that would decide one, since a mode is tested for many.
};

// The first number makes every input, and each later one remakes some. It is written as in `7.12.40`.
using Seed = std::vector<uint32_t>;
std::string seed_text(const Seed& seed);
// Such a number makes what real inputs seldom hold, but a compiler must get right: huge integers, and ties.
constexpr bool is_extreme(uint32_t number) { return number % 8 == 6; }

class World {
 public:
  explicit World(Seed seed) : seed_(std::move(seed)) {}

  const Seed& seed() const { return seed_; }
  uint64_t random(uint64_t about) const { return scramble(maker_of(about), about); }

  uint32_t word(const Place& place, Wish wish);
  // That word is then not made up.
  void give(const Place& place, uint32_t word) { words_.set(place, word); }

  // A function from 0 to 1 that is smooth in its arguments, and another for each `identity`.
  // It stands for a filtered texture, or for what a ray meets.
  double field(uint64_t identity, std::span<const double> arguments) const;
  // Likewise, but some are flat at 0 or 1, and some go beyond them.
  double varied_field(uint64_t identity, std::span<const double> arguments) const;

 private:
  uint32_t maker_of(uint64_t about) const;

  Seed seed_;
  PlaceMap<uint32_t> words_;
};

}  // namespace sheen::compare
