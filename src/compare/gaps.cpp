#include "compare/gaps.h"

#include <cmath>
#include <limits>

#include "base/format.h"

namespace sheen::compare {
namespace {

using ir::Scalar;

constexpr double kFar = std::numeric_limits<double>::infinity();
// Constants may be folded in another order, and no variation moves those.
constexpr double kFoldingOfFloats = 0x1p-19;
constexpr double kFoldingOfHalves = 0x1p-9;
// A few runs see only part of the range that rounding allows.
constexpr double kSpreadsAllowed = 4;
constexpr double kSlight = 1.0 / 32;
constexpr double kSmallValue = 1.0 / 32;  // Below it, what is slight is not relative.

double real_distance(Scalar scalar, uint32_t a_bits, uint32_t b_bits, double least_size) {
  const double a = read_number(scalar, a_bits).real;
  const double b = read_number(scalar, b_bits).real;
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  if (!std::isfinite(a - b)) return kFar;
  return std::fabs(a - b) / (least_size == 0 ? 1 : std::max({std::fabs(a), std::fabs(b), least_size}));
}

}  // namespace

Gap::Gap(const Place& place, const Datum* a, const Datum* b) : place_(place) {
  if (a != nullptr) data_[0] = *a;
  if (b != nullptr) data_[1] = *b;
  if (a == nullptr || b == nullptr) return;
  // One build may store as bits what the other stores as a float.
  for (const size_t side : {0, 1}) {
    Datum& own = *data_[side];
    const Datum& other = *data_[1 - side];
    if (!info(own.scalar).is_float && info(own.scalar).bits == info(other.scalar).bits) own.scalar = other.scalar;
    own.holds_halves |= other.holds_halves;
  }
}

double Gap::distance(const Datum& a, uint32_t b, double least_size) {
  if (a.bits == b) return 0;
  if (info(a.scalar).is_float) return real_distance(a.scalar, a.bits, b, least_size);
  if (!a.holds_halves) return kFar;
  return std::max(real_distance(Scalar::F16, a.bits, b, least_size),
                  real_distance(Scalar::F16, a.bits >> 16, b >> 16, least_size));
}

bool Gap::is_negligible() const {
  if (!data_[0] || !data_[1] || loses_atomicity()) return false;
  const Datum& a = *data_[0];
  const double folding = a.scalar == Scalar::F32 ? kFoldingOfFloats : kFoldingOfHalves;
  const bool is_precise = a.is_precise && data_[1]->is_precise;
  return distance(a, data_[1]->bits, std::numeric_limits<float>::min()) <= (is_precise ? 0 : folding);
}

bool Gap::loses_atomicity() const { return data_[0] && data_[1] && data_[0]->is_atomic && !data_[1]->is_atomic; }

bool Gap::loses_finiteness() const {
  const auto is_finite = [](const Datum& datum) { return std::isfinite(read_number(datum.scalar, datum.bits).real); };
  return data_[0] && data_[1] && is_finite(*data_[0]) && !is_finite(*data_[1]);
}

bool Gap::is_slight() const {
  return data_[0] && data_[1] && distance(*data_[0], data_[1]->bits, kSmallValue) <= kSlight;
}

bool Gap::is_explained_by(size_t side, const Datum* varied, Freedom freedom) {
  const std::optional<Datum>& own = data_[side];
  const std::optional<Datum>& other = data_[1 - side];
  if (own.has_value() != (varied != nullptr)) return true;
  if (!own || varied->bits == own->bits) return false;
  if (freedom == Freedom::NonFinite || freedom == Freedom::Undefined) return true;
  if (!other) return false;
  spreads_[side] = std::max(spreads_[side], distance(*own, varied->bits, 0));
  return distance(*own, other->bits, 0) <= kSpreadsAllowed * (spreads_[0] + spreads_[1]);
}

std::vector<Gap> find_gaps(const Run& a, const Run& b) {
  std::vector<Gap> gaps;
  for (const auto& entry : a.outputs.entries()) {
    const Gap gap(entry.place, &entry.row, b.outputs.find(entry.place));
    if (!gap.is_negligible()) gaps.push_back(gap);
  }
  for (const auto& entry : b.outputs.entries()) {
    if (a.outputs.find(entry.place) == nullptr) gaps.emplace_back(entry.place, nullptr, &entry.row);
  }
  return gaps;
}

std::string datum_text(const std::optional<Datum>& datum) {
  if (!datum) return "not written";
  const auto real = [](Scalar scalar, uint32_t bits) { return static_cast<float>(read_number(scalar, bits).real); };
  if (datum->scalar == Scalar::Bool) return datum->bits != 0 ? "true" : "false";
  if (info(datum->scalar).is_float) return format("{:#}", real(datum->scalar, datum->bits));
  if (datum->holds_halves)
    return format("halves ({}, {})", real(Scalar::F16, datum->bits), real(Scalar::F16, datum->bits >> 16));
  const auto integer = static_cast<int32_t>(datum->bits);
  return integer >= -UINT16_MAX && integer <= UINT16_MAX ? std::to_string(integer) : format("{:#010x}", datum->bits);
}

}  // namespace sheen::compare
