// "Did you mean": the known word that is nearest to a mistyped one.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sheen {

class Nearest {
 public:
  explicit Nearest(std::string_view typed);

  // Whether `consider` would take the word: a cheap test to make before a dear one.
  bool would_take(std::string_view word) const;
  void consider(std::string_view word);

  // Empty if nothing was near.
  const std::string& word() const { return best_; }
  // The end of a message: "; did you mean 'word'?", or nothing.
  std::string hint(std::string_view prefix = {}, std::string_view suffix = {}) const;

 private:
  std::string_view typed_;
  std::string best_;
  size_t cost_;  // Of the best word, or the most that one may have.
};

}  // namespace sheen
