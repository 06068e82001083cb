// Outputs on which two runs disagree, and whether a freedom accounts for them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/machine.h"

namespace sheen::compare {

class Gap {
 public:
  Gap(const Place& place, const Datum* a, const Datum* b);

  const Place& place() const { return place_; }
  // None if that build did not write it.
  const std::optional<Datum>& of(size_t side) const { return data_[side]; }
  // Whether it is too small to need a cause.
  bool is_negligible() const;
  // From A to B. Threads run one at a time, so the values would never show the first.
  bool loses_atomicity() const;
  bool loses_finiteness() const;
  // Whether it is small enough for the values to count as agreeing, if rounding is its cause.
  bool is_slight() const;

  // Takes what one build gave under a variation. Says whether such moves are now as large as the gap.
  bool is_explained_by(size_t side, const Datum* varied, Freedom freedom);

 private:
  // Infinite between unequal integers. Unless `least_size` is zero, it is relative to the values or to that.
  static double distance(const Datum& a, uint32_t b, double least_size);

  Place place_;
  std::optional<Datum> data_[2];
  double spreads_[2] = {};
};

// Those that are not negligible, in the order of writing.
std::vector<Gap> find_gaps(const Run& a, const Run& b);

std::string datum_text(const std::optional<Datum>& datum);

}  // namespace sheen::compare
