#include "dxil/packing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "base/small_vector.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kColumns = 4;
constexpr uint32_t kClipRows = 2;  // For all clip and cull distances together.

// Along a row, ranks never fall.
enum class Rank : uint8_t { Free, Arbitrary, System, Generated };

Rank rank_of(const Element& element) {
  if (element.meaning == Meaning::Arbitrary) return Rank::Arbitrary;
  return element.meaning == Meaning::Generated ? Rank::Generated : Rank::System;
}

// Which neighbouring rows an element of several rows ties one of them to.
uint32_t ties_of(const Element& element, uint32_t row) {
  return (row > 0 ? 1U : 0U) | (row + 1 < element.rows ? 2U : 0U);
}

bool forbids_ties(const Element& element) {
  return element.meaning == Meaning::System || element.meaning == Meaning::Generated;
}

struct Row {
  std::array<Rank, kColumns> ranks{};
  InterpolationMode interpolation = InterpolationMode::Undefined;
  uint32_t bits = 0;
  uint32_t ties = 0;
  bool ties_are_final = false;

  bool accepts(const Element& element, uint32_t new_ties, uint32_t column) const {
    if (ties != 0 && forbids_ties(element)) return false;
    if (ties_are_final && (new_ties & ~ties) != 0) return false;
    if (element.meaning == Meaning::TessFactor && (ties & ~new_ties) != 0) return false;
    if (interpolation != InterpolationMode::Undefined && interpolation != element.interpolation) return false;
    if (bits != 0 && bits != ir::info(element.scalar).bits) return false;
    for (uint32_t i = 0; i < kColumns; ++i) {
      if (ranks[i] == Rank::Free) continue;
      const bool is_in_order =
          i < column ? ranks[i] <= rank_of(element) : i >= column + element.columns && ranks[i] >= rank_of(element);
      if (!is_in_order) return false;
    }
    return true;
  }
};

class Grid {
 public:
  // Gives the element the first place that takes it, within the rows [first_row, end_row).
  bool find(Element& element, uint32_t first_row, uint32_t end_row, uint32_t first_column = 0) const {
    element.start_row = Element::kNoRow;
    end_row = std::min(end_row, kSignatureRows);
    for (uint32_t row = first_row; row < end_row && element.rows <= end_row - row; ++row) {
      for (uint32_t column = first_column; column + element.columns <= kColumns; ++column) {
        if (!fits(element, row, column)) continue;
        element.start_row = row;
        element.start_column = column;
        return true;
      }
    }
    return false;
  }

  void occupy(const Element& element) {
    for (uint32_t i = 0; i < element.rows; ++i) {
      Row& row = rows_[element.start_row + i];
      std::fill_n(row.ranks.begin() + element.start_column, element.columns, rank_of(element));
      row.interpolation = element.interpolation;
      row.bits = ir::info(element.scalar).bits;
      row.ties |= ties_of(element, i);
      row.ties_are_final |= forbids_ties(element) || element.meaning == Meaning::TessFactor;
    }
  }

  bool pack(Element& element, uint32_t first_row = 0, uint32_t end_row = kSignatureRows) {
    // Arrays of tess factors keep to the last column, to leave the others whole.
    const bool keeps_right = element.meaning == Meaning::TessFactor && element.rows > 1;
    if (!find(element, first_row, end_row, keeps_right ? kColumns - 1 : 0)) return false;
    occupy(element);
    return true;
  }

  bool fits(const Element& element, uint32_t row, uint32_t column) const {
    for (uint32_t i = 0; i < element.rows; ++i) {
      if (!rows_[row + i].accepts(element, ties_of(element, i), column)) return false;
    }
    return true;
  }

 private:
  std::array<Row, kSignatureRows> rows_;
};

// Prefix-stable packing keeps whole rows for distances, since more of them may follow.
class ReservedClipRows {
 public:
  void pack(Element& element, Grid& grid) {
    if (!own_.find(element, 0, kClipRows)) return;
    const Element in_own_rows = element;
    element.start_row = Element::kNoRow;
    if (in_own_rows.start_row + element.rows > count_ && !reserve(element, grid)) return;
    if (element.rows > 1 && rows_[1] != rows_[0] + 1) return;
    own_.occupy(in_own_rows);
    element.start_row = rows_[in_own_rows.start_row];
  }

 private:
  bool reserve(const Element& element, Grid& grid) {
    Element whole = element;
    whole.columns = kColumns;
    whole.rows = count_ == 0 ? element.rows : 1;
    const bool must_follow = count_ != 0 && element.rows > 1;
    if (!grid.pack(whole, must_follow ? rows_[0] + 1 : 0)) return false;
    for (uint32_t i = 0; i < whole.rows; ++i) rows_[count_++] = whole.start_row + i;
    return true;
  }

  Grid own_;
  std::array<uint32_t, kClipRows> rows_{};
  uint32_t count_ = 0;
};

bool pack_all(Grid& grid, std::span<Element* const> elements, uint32_t first_row, uint32_t end_row) {
  bool all_fit = true;
  for (Element* element : elements) all_fit &= grid.pack(*element, first_row, end_row);
  return all_fit;
}

void pack_distances_optimized(Grid& grid, std::span<Element* const> distances) {
  if (std::ranges::any_of(distances, [](const Element* element) { return element->rows > 1; })) {
    for (uint32_t row = 0; row + kClipRows <= kSignatureRows; ++row) {
      Grid attempt = grid;
      if (!pack_all(attempt, distances, row, row + kClipRows)) continue;
      grid = attempt;
      return;
    }
    return;
  }
  // Share them out between two rows, then move each row's share as one.
  Grid own;
  pack_all(own, distances, 0, kClipRows);
  std::array<SmallVector<Element*>, kClipRows> shares;
  for (Element* element : distances) {
    if (element->is_packed()) shares[element->start_row].push_back(element);
  }
  for (const SmallVector<Element*>& share : shares) {
    if (share.empty()) continue;
    Element whole = *share[0];
    whole.columns = share.back()->start_column + share.back()->columns;
    grid.pack(whole);
    for (Element* element : share) {
      element->start_row = whole.start_row;
      element->start_column += whole.start_column;
    }
  }
}

enum class Turn : uint8_t { WholeRows, TessFactorArrays, Arbitrary, System, Distances, Generated };

Turn turn_of(const Element& element) {
  switch (element.meaning) {
    case Meaning::ClipCull: return Turn::Distances;
    case Meaning::Generated: return Turn::Generated;
    case Meaning::TessFactor: return element.rows > 1 ? Turn::TessFactorArrays : Turn::System;
    case Meaning::Arbitrary: return element.columns == kColumns ? Turn::WholeRows : Turn::Arbitrary;
    default: return element.columns == kColumns ? Turn::WholeRows : Turn::System;
  }
}

}  // namespace

void pack_one_to_a_row(std::span<Element* const> elements) {
  uint32_t row = 0;
  for (Element* element : elements) {
    if (row + element->rows > kSignatureRows) return;
    element->start_row = std::exchange(row, row + element->rows);
  }
}

void pack_prefix_stable(std::span<Element* const> elements) {
  Grid grid;
  ReservedClipRows clip_rows;
  for (Element* element : elements) {
    if (element->meaning == Meaning::ClipCull) {
      clip_rows.pack(*element, grid);
    } else {
      grid.pack(*element);
    }
  }
}

void pack_optimized(std::span<Element* const> elements) {
  SmallVector<Element*> sorted(elements);
  std::ranges::stable_sort(sorted, [](const Element* a, const Element* b) {
    return std::tuple(turn_of(*a), a->interpolation, b->rows, b->columns) <
           std::tuple(turn_of(*b), b->interpolation, a->rows, a->columns);
  });
  const auto turn = [](const Element* element) { return turn_of(*element); };
  Element** const distances = std::ranges::lower_bound(sorted, Turn::Distances, {}, turn);
  Element** const generated = std::ranges::lower_bound(sorted, Turn::Generated, {}, turn);
  Grid grid;
  pack_all(grid, {sorted.begin(), distances}, 0, kSignatureRows);
  pack_distances_optimized(grid, {distances, generated});
  pack_all(grid, {generated, sorted.end()}, 0, kSignatureRows);
}

const Element* find_misplaced(const Signature& signature, uint32_t stream) {
  Grid grid;
  uint32_t clip_rows = 0;
  for (const Element& element : signature.elements) {
    if (element.stream != stream || !element.is_packed()) continue;
    if (element.meaning == Meaning::ClipCull)
      clip_rows |= ((1U << std::min(element.rows, kClipRows + 1)) - 1) << element.start_row;
    const bool is_allowed = element.meaning == Meaning::Target ? element.start_column == 0 : needs_row(element);
    if (!is_allowed || std::popcount(clip_rows) > int{kClipRows} ||
        !grid.fits(element, element.start_row, element.start_column))
      return &element;
    grid.occupy(element);
  }
  return nullptr;
}

bool has_room_for_view_id(const Signature& signature) {
  Grid grid;
  for (const Element& element : signature.elements) {
    if (element.is_packed()) grid.occupy(element);
  }
  Element view{.meaning = Meaning::Generated, .interpolation = InterpolationMode::Constant};
  return grid.pack(view);
}

}  // namespace sheen::dxil
