#include "tests/generate/programs/types.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/format.h"
#include "base/half.h"

namespace sheen::generate {
namespace {

// By Scalar. A double is kept as short as a float, since most intrinsics take it as one.
// clang-format off
constexpr ScalarInfo kScalarInfos[] = {
    {"bool",     4, {},      {},      0},
    {"uint16_t", 2, {},      {},      0},
    {"uint",     4, {},      {},      0},
    {"uint64_t", 8, {},      {},      0},
    {"int16_t",  2, {15, 0}, {6, 0},  14},
    {"int",      4, {31, 0}, {14, 0}, 30},
    {"int64_t",  8, {63, 0}, {30, 0}, 62},
    {"half",     2, {3, 1},  {3, 1},  10},
    {"float",    4, {5, 2},  {5, 2},  24},
    {"double",   8, {5, 2},  {5, 2},  24},
};
// clang-format on

uint64_t some_float_bits(Scalar scalar, Random& random) {
  const Range range = info(scalar).stored;
  const uint32_t steps = 1U << (range.whole + range.fraction);
  const double value = random.percent(25) ? random.among({0.0, 1.0, -1.0, 2.0, 0.5})
                                          : (1.0 * random.below(2 * steps) - steps) / (1U << range.fraction);
  if (scalar == Scalar::F16) return half_from_double(value);
  return scalar == Scalar::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

std::string with_extent(std::string name, std::string_view text) {
  return name.insert(std::min(name.find('['), name.size()), text);
}

}  // namespace

const ScalarInfo& info(Scalar scalar) { return kScalarInfos[static_cast<size_t>(scalar)]; }

uint64_t some_bits(Scalar scalar, Random& random) {
  if (scalar == Scalar::Bool) return random.below(2);
  if (kFloats.has(scalar)) return some_float_bits(scalar, random);
  const uint32_t width = 8 * info(scalar).bytes;
  const uint64_t all = UINT64_MAX >> (64 - width);
  switch (random.below(8)) {
    case 0: return random.among({uint64_t{0}, uint64_t{1}, all, all / 2, all / 2 + 1});
    case 1: return uint64_t{1} << random.below(width);
    case 2: return all >> random.below(width);
    case 3: return all - random.below(16);
    case 4:
    case 5: return random.below(16);
    default: return random.bits() & all;
  }
}

std::string literal_text(Scalar scalar, uint64_t bits) {
  switch (scalar) {
    case Scalar::Bool: return bits != 0 ? "true" : "false";
    case Scalar::U16: return format("uint16_t({})", bits);
    case Scalar::U32: return format("{}u", bits);
    case Scalar::U64: return format("{}ull", bits);
    case Scalar::I16: return format("int16_t({})", static_cast<int16_t>(bits));
    case Scalar::I32: return format("int({})", static_cast<int32_t>(bits));
    case Scalar::I64: return format("int64_t({:#x}ull)", bits);
    case Scalar::F16: return format("{:.2f}h", half_to_double(static_cast<uint16_t>(bits)));
    case Scalar::F32: return format("{:.2f}f", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    default: return format("{:.2f}L", std::bit_cast<double>(bits));
  }
}

bool Type::contains(const std::function<bool(const Type&)>& test) const {
  return test(*this) || (element != nullptr && element->contains(test)) ||
         std::ranges::any_of(fields, [&](const Field& field) { return field.type->contains(test); });
}

std::vector<Scalar> Type::leaves() const {
  std::vector<Scalar> all(is_numeric() ? rows * count : 0, scalar);
  const auto append = [&](const Type* part) { std::ranges::copy(part->leaves(), std::back_inserter(all)); };
  for (uint32_t i = 0; element != nullptr && i < count; ++i) append(element);
  for (const Field& field : fields) append(field.type);
  return all;
}

std::string Type::declare(std::string_view variable) const { return with_extent(name, format(" {}", variable)); }

const Type* Types::array(const Type* element, uint32_t count) {
  return intern({.name = with_extent(element->name, format("[{}]", count)),
                 .shape = Shape::Array,
                 .count = count,
                 .element = element});
}

const Type* Types::intern(Type type) {
  const auto found = std::ranges::find(types_, type.name, &Type::name);
  return found != types_.end() ? &*found : &types_.emplace_back(std::move(type));
}

const Type* Types::numeric(Scalar scalar, Shape shape, uint32_t rows, uint32_t count) {
  std::string name(info(scalar).name);
  if (shape == Shape::Matrix) name += format("{}x", rows);
  if (shape != Shape::Scalar) name += std::to_string(count);
  return intern({.name = std::move(name), .shape = shape, .scalar = scalar, .rows = rows, .count = count});
}

}  // namespace sheen::generate
