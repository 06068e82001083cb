// Changes that keep enough of an input's form to get past the first checks, which libFuzzer's own seldom do.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace sheen::fuzz {

// Gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  // Zero if `limit` is.
  uint32_t below(size_t limit) { return limit == 0 ? 0 : static_cast<uint32_t>(engine_() % limit); }
  template <class Items>
  auto& pick(Items&& items) {
    return items[below(std::size(items))];
  }
  // Near `old`, or small, or at an edge.
  uint32_t number(uint32_t old);

 private:
  std::mt19937 engine_;
};

// By tokens and lines.
void mutate_text(std::string& text, std::string_view other, Random& random);
// By bits and words.
void mutate_bytes(std::string& bytes, Random& random);
// One part of a container or one record of its bitcode. The result is whole and unsigned, so no digest refuses it.
void mutate_container(std::string& container, std::string_view other, Random& random);

}  // namespace sheen::fuzz
