// Variables, and the ways to their parts.
#include <algorithm>

#include "base/format.h"
#include "tests/generate/programs/generator.h"

namespace sheen::generate {
namespace {

constexpr uint32_t kPlaceTries = 12;

Fragment place(Fragment code, const Type* type) {
  code.type = type;
  return code;
}

}  // namespace

Fragment Generator::index(uint32_t count, Use use) {
  std::vector<const Variable*> counters;
  for (const Variable& variable : scope_) {
    if (variable.bound != 0) counters.push_back(&variable);
  }
  if (!counters.empty() && random_.percent(35)) {
    const Variable& counter = random_.percent(60) ? *counters.back() : *random_.among(counters);
    return counter.bound <= count ? format("[{}]", counter.text) : format("[{} % {}]", counter.text, count);
  }
  if (use >= Use::Steady || !has_fuel() || depth_ > 3 || random_.percent(60))
    return format("[{}]", random_.below(count));
  spend(static_cast<int>(count));
  ++depth_;
  Fragment chosen{"[", expression(uint_type()), format(" % {}]", count)};
  --depth_;
  return chosen;
}

Fragment Generator::swizzle(const Fragment& whole, uint32_t count, Use use) {
  const Type* type = whole.type;
  const bool is_plain = random_.percent(70);
  std::string letters = ".";
  std::vector<uint32_t> chosen;
  while (chosen.size() < count) {
    const uint32_t component = random_.below(uint64_t{type->rows} * type->count);
    if (use != Use::Read && std::ranges::count(chosen, component) != 0) continue;
    chosen.push_back(component);
    const uint32_t row = component / type->count;
    const uint32_t column = component % type->count;
    if (type->shape != Shape::Matrix) {
      letters += (is_plain ? "xyzw" : "rgba")[component];
    } else {
      letters += is_plain ? format("_m{}{}", row, column) : format("_{}{}", row + 1, column + 1);
    }
  }
  Fragment chosen_place = place({whole, letters}, types_->line(type->scalar, count));
  chosen_place.is_swizzle = true;
  return chosen_place;
}

Fragment Generator::member(const Fragment& whole, Use use) {
  const Field* field = &random_.among(whole.type->fields);
  if (field->name.empty() && use != Use::Argument && random_.percent(30)) {
    return place({"((", field->type->name, ")", whole, ")"}, field->type);
  }
  while (field->name.empty()) field = &random_.among(field->type->fields);
  if (field->bit_width != 0 && use == Use::Argument) return whole;
  // A narrow bit-field would be promoted to an `int`, which can overflow.
  if (field->bit_width != 0 && use == Use::Read) {
    return place({"((", field->type->name, ")", whole, ".", field->name, ")"}, field->type);
  }
  return place({whole, ".", field->name}, field->type);
}

// It may be no smaller.
Fragment Generator::part(const Fragment& whole, Use use) {
  const Type* type = whole.type;
  switch (type->shape) {
    case Shape::Scalar: return whole;
    case Shape::Vector:
      // DXC loses a store to an element of a swizzle.
      if ((whole.is_swizzle && use != Use::Read) || random_.percent(70))
        return swizzle(whole, random_.between(1, type->count), use);
      return place({whole, index(type->count, use)}, types_->scalar(type->scalar));
    case Shape::Matrix:
      if (random_.percent(40)) return swizzle(whole, random_.between(1, type->count), use);
      return place({whole, index(type->rows, use)}, types_->vector(type->scalar, type->count));
    case Shape::Array: return place({whole, index(type->count, use)}, type->element);
    default: return member(whole, use);
  }
}

// The start of a part of the thread's record, by a cast, to be assigned to. DXC often fails on such a cast of a
// variable or a matrix, on one in a template, and on a part of one.
std::optional<Fragment> Generator::some_cut_place() {
  if (!record_ || !writes_globals() || is_in_template_) return std::nullopt;
  Fragment whole = place(record_->text, record_->type);
  const auto holds_scalars = [](const Type* it) {
    return it->element != nullptr && it->element->shape == Shape::Scalar;
  };
  while (!whole.type->is_numeric() && !holds_scalars(whole.type)) whole = part(whole, Use::Write);
  const Type* type = whole.type;
  const uint32_t count = random_.between(1, type->count);
  const Type* start =
      type->shape == Shape::Array ? types_->array(type->element, count) : types_->line(type->scalar, count);
  if (start == type || type->shape == Shape::Matrix) return std::nullopt;
  return place({"((", start->name, ")", whole, ")"}, start);
}

// Late ones are likelier, so that values form chains.
std::optional<size_t> Generator::some_variable(Use use) {
  std::vector<size_t> fit;
  for (size_t i = 0; i < scope_.size(); ++i) {
    const Storage storage = scope_[i].storage;
    if ((storage == Storage::Global && !function_.sees_globals) || std::ranges::count(hidden_, i) != 0) continue;
    if (use == Use::Read || storage == Storage::Local || (storage == Storage::Global && function_.has_effects)) {
      fit.push_back(i);
    }
  }
  if (fit.empty()) return std::nullopt;
  const size_t recent = random_.percent(40) ? std::min<size_t>(fit.size(), 4) : fit.size();
  return fit[fit.size() - 1 - random_.below(recent)];
}

std::optional<Fragment> Generator::some_place(Use use) {
  const std::optional<size_t> variable = some_variable(use);
  if (!variable) return std::nullopt;
  Fragment found = place(scope_[*variable].text, scope_[*variable].type);
  while (random_.percent(found.type->is_numeric() ? 45 : 85)) found = part(found, use);
  return found;
}

// In a variable that is not yet `taken`, since arguments that overlap are copied back in no set order.
std::optional<Fragment> Generator::find_place(const Type* type, Use use, bool may_be_global,
                                              std::vector<size_t>& taken) {
  for (uint32_t i = 0; i < kPlaceTries; ++i) {
    const std::optional<size_t> variable = some_variable(use);
    if (!variable) break;
    if (std::ranges::count(taken, *variable) != 0) continue;
    if (!may_be_global && scope_[*variable].storage == Storage::Global) continue;
    const auto could_lead = [&](const Type& it) {
      return type->is_numeric() ? it.is_numeric() && it.scalar == type->scalar : &it == type;
    };
    Fragment found = place(scope_[*variable].text, scope_[*variable].type);
    for (uint32_t steps = 0; steps < 4 && found.type != type && found.type->contains(could_lead); ++steps) {
      found = part(found, use);
    }
    if (found.type != type) continue;
    taken.push_back(*variable);
    return found;
  }
  return std::nullopt;
}

Fragment Generator::raw_access(const RawBuffer& buffer, bool is_store) {
  const auto [type, offset] = random_.among(buffer.parts);
  const bool is_words = type == types_->line(Scalar::U32, type->count) && random_.percent(70);
  const std::string suffix = !is_words         ? format("<{} >", type->name)
                             : type->count > 1 ? std::to_string(type->count)
                                               : "";
  const std::string start =
      format("{}.{}{}({} + {}", buffer.name, is_store ? "Store" : "Load", suffix, buffer.base, offset);
  spend(4 * static_cast<int>(type->leaves().size()));
  if (!is_store) return place(start + ")", type);
  // Without a template's argument, the value's own type would say how much is stored.
  const Fragment stored = storable(type);
  return {start, ", ", is_words && stored.type != type ? "(" + type->name + ")" : "", stored, ");\n"};
}

// Something to read, of any type. It is no Value, since its range is not yet known.
Fragment Generator::source() {
  if (has_fuel() && is_in_function_ && random_.percent(15)) {
    const Callee* callee = some_callee(/*with_effects=*/false);
    if (const std::optional<Fragment> result = callee != nullptr ? call(*callee, nullptr) : std::nullopt)
      return *result;
  }
  if (!raw_buffers_.empty() && has_fuel() && random_.percent(6)) {
    return raw_access(function_.sees_globals ? random_.among(raw_buffers_) : raw_buffers_[0], /*is_store=*/false);
  }
  const std::optional<size_t> variable = some_variable(Use::Read);
  return variable ? place(scope_[*variable].text, scope_[*variable].type) : literal(uint_type());
}

}  // namespace sheen::generate
