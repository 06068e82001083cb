#include "base/spelling.h"

#include <algorithm>
#include <vector>

#include "base/format.h"
#include "base/text.h"

namespace sheen {
namespace {

constexpr size_t kEditCost = 8;  // A letter in the wrong case costs one.
constexpr size_t kLettersPerEdit = 3;
constexpr size_t kMostEdits = 4;
constexpr size_t kLongestWord = 128;

size_t substitution_cost(char a, char b) { return a == b ? 0 : to_lower(a) == to_lower(b) ? 1 : kEditCost; }

// An edit adds, drops or changes a letter, or swaps two neighbours. Right only up to kMostEdits, by which the lengths
// may differ, since it keeps that near the diagonal.
size_t edit_cost(std::string_view from, std::string_view to) {
  constexpr size_t kWidth = 2 * kMostEdits + 3;  // With a column at each side that is never written.
  constexpr size_t kFar = 1000;
  std::vector<size_t> costs((from.size() + 1) * kWidth, kFar);
  const auto cost = [&](size_t i, size_t j) -> size_t& { return costs[i * kWidth + j + kMostEdits + 1 - i]; };
  for (size_t i = 0; i <= from.size(); ++i) {
    for (size_t j = i - std::min(i, kMostEdits); j <= std::min(i + kMostEdits, to.size()); ++j) {
      cost(i, j) = i == 0 || j == 0 ? (i + j) * kEditCost
                                    : std::min(std::min(cost(i - 1, j), cost(i, j - 1)) + kEditCost,
                                               cost(i - 1, j - 1) + substitution_cost(from[i - 1], to[j - 1]));
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cost(i, j) = std::min(cost(i, j), cost(i - 2, j - 2) + kEditCost);
    }
  }
  return cost(from.size(), to.size());
}

}  // namespace

Nearest::Nearest(std::string_view typed)
    : typed_(typed), cost_((std::min(typed.size() / kLettersPerEdit, kMostEdits) + 1) * kEditCost - 1) {}

bool Nearest::would_take(std::string_view word) const {
  const size_t gap = std::max(word.size(), typed_.size()) - std::min(word.size(), typed_.size());
  if (gap * kEditCost > cost_ || word.size() > kLongestWord || word.empty() || word == typed_) return false;
  const size_t cost = edit_cost(typed_, word);
  // Ties go by the alphabet, so that the order of the words does not matter.
  return cost < cost_ || (cost == cost_ && (best_.empty() || word < best_));
}

void Nearest::consider(std::string_view word) {
  if (!would_take(word)) return;
  cost_ = edit_cost(typed_, word);
  best_ = word;
}

std::string Nearest::hint(std::string_view prefix, std::string_view suffix) const {
  return best_.empty() ? "" : format("; did you mean '{}{}{}'?", prefix, best_, suffix);
}

}  // namespace sheen
