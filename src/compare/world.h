// The inputs of one seed. Each word is made up when a build first reads it, and is then the same for both.
// So every buffer, array and heap is endless, and any index reaches something.
#pragma once

#include <cstdint>
#include <span>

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
  uint32_t tested = 0;  // A constant that the value is compared with.
};

class World {
 public:
  explicit World(uint32_t seed) : seed_(seed) {}

  uint32_t seed() const { return seed_; }
  uint64_t random(uint64_t about) const { return scramble(seed_, about); }

  uint32_t word(const Place& place, Wish wish);

  // A function from 0 to 1 that is smooth in its arguments, and another for each `identity`.
  // It stands for a filtered texture, or for what a ray meets.
  double field(uint64_t identity, std::span<const double> arguments) const;

 private:
  double make_real(uint64_t random) const;
  uint32_t make_count(uint64_t random) const;
  uint32_t make_bits(uint64_t random) const;
  uint32_t make_word(uint64_t random, Wish wish) const;
  // Which of `count` habits this seed has, in one matter.
  uint32_t mood(Use matter, uint32_t count) const;

  uint32_t seed_;
  PlaceMap<uint32_t> words_;
};

}  // namespace sheen::compare
