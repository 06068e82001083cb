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

// An edit adds, drops or changes a letter, or swaps two neighbours.
size_t edit_cost(std::string_view from, std::string_view to) {
  const size_t width = to.size() + 1;
  std::vector<size_t> costs((from.size() + 1) * width);
  const auto cost = [&](size_t i, size_t j) -> size_t& { return costs[i * width + j]; };
  for (size_t j = 0; j <= to.size(); ++j) cost(0, j) = j * kEditCost;
  for (size_t i = 1; i <= from.size(); ++i) {
    cost(i, 0) = i * kEditCost;
    for (size_t j = 1; j <= to.size(); ++j) {
      cost(i, j) = std::min(std::min(cost(i - 1, j), cost(i, j - 1)) + kEditCost,
                            cost(i - 1, j - 1) + substitution_cost(from[i - 1], to[j - 1]));
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cost(i, j) = std::min(cost(i, j), cost(i - 2, j - 2) + kEditCost);
    }
  }
  return costs.back();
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
