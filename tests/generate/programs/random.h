// Choices that depend on the seed alone, unlike those of the standard distributions.
//
// C++ leaves open the order of a call's arguments and of most operators' operands. So an expression makes at most one
// choice, unless it is a list in braces, which is evaluated from left to right.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace sheen::generate {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }
  uint32_t below(uint64_t limit) { return static_cast<uint32_t>(bits() % limit); }
  uint32_t between(uint32_t least, uint32_t most) { return least + below(most - least + 1); }
  bool percent(uint32_t chance) { return below(100) < chance; }

  template <class List>
  const auto& among(const List& list) {
    return std::begin(list)[below(std::size(list))];
  }
  template <class Item>
  Item among(std::initializer_list<Item> list) {
    return list.begin()[below(list.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace sheen::generate
