// Values. Each is in parentheses, unless it needs none before a `.` or a `[`.
#include <algorithm>

#include "base/format.h"
#include "base/override.h"
#include "tests/generate/programs/generator.h"

namespace sheen::generate {

// How a result's range follows from the widest of its operands'.
struct Growth {
  uint32_t degree = 1;  // Zero if it is any value that can be stored.
  uint32_t carry = 0;
  uint32_t shift = 0;  // Of the fraction.

  Range of(Range operand) const { return {operand.whole * degree + carry, operand.fraction * degree + shift}; }
};

// In a pattern, $T is the result's type, $k a literal from 1 to 7, $n one that can count a shift, and $m one of any
// 15 bits. $c is a condition, and $A and $I count a shift. The other holes are operands; see `operand_type`.
struct Generator::Form {
  std::string_view pattern;
  Scalars scalars;
  Growth growth = {};
  Shape widest = Shape::Matrix;
  Feature feature = Feature::Always;
};

namespace {

constexpr Scalars kBool{Scalar::Bool};
constexpr Scalars kUint{Scalar::U32};
constexpr Scalars kWords{Scalar::U32, Scalar::U64};
constexpr Scalars kReals{Scalar::F16, Scalar::F32};
constexpr Scalars kNumbers = kIntegers | kFloats;
constexpr Scalars kAnything = kNumbers | kBool;
constexpr Growth kAnyBits{0}, kSum{1, 1}, kProduct{2}, kWithLiteral{1, 3}, kOverLanes{1, 4}, kDot{2, 2};
constexpr uint32_t kDeepestExpression = 4;

Range widest_range(const std::vector<Fragment>& operands, Scalar scalar) {
  Range widest;
  for (const Fragment& operand : operands) {
    if (operand.type == nullptr || operand.type->scalar != scalar) continue;
    widest = {std::max(widest.whole, operand.range.whole), std::max(widest.fraction, operand.range.fraction)};
  }
  return widest;
}

bool overflows(Growth growth, Range operand, Scalar scalar) {
  const Range result = growth.of(operand);
  const uint32_t capacity = info(scalar).capacity;
  return capacity != 0 && !result.is_within(operand) && result.whole + result.fraction > capacity;
}

// Whether a cast keeps the first components of one numeric type as the other. DXC crashes on a part of a matrix that
// was cut to one row or column.
bool can_cut(const Type* from, const Type* to) {
  return (from->shape == to->shape || to->shape == Shape::Scalar) && from->rows >= to->rows &&
         from->count >= to->count && (to->shape != Shape::Matrix || (to->rows > 1 && to->count > 1));
}

// Whether a cast can take the first leaves of one as those of the other, and keep them in range.
bool can_recast(const Type* from, const Type* to) {
  const std::vector<Scalar> given = from->leaves();
  const std::vector<Scalar> wanted = to->leaves();
  const auto converts = [](Scalar a, Scalar b) { return a == b || (!kFloats.has(a) && !kFloats.has(b)); };
  const auto fails_in_dxc = [](const Type& it) { return it.has_bit_fields || it.shape == Shape::Matrix; };
  return !from->contains(fails_in_dxc) && !to->contains(fails_in_dxc) && given.size() >= wanted.size() &&
         std::equal(wanted.begin(), wanted.end(), given.begin(), converts);
}

}  // namespace

Fragment Generator::value(Fragment code, const Type* type, Range range) {
  code.role = Fragment::Role::Value;
  code.type = type;
  code.range = info(type->scalar).capacity != 0 ? range : Range{};
  return code;
}

Fragment Generator::literal(const Type* type) {
  const auto one = [&] { return literal_text(type->scalar, some_bits(type->scalar, random_)); };
  if (type->shape == Shape::Scalar) return value(format("({})", one()), type);
  if (random_.percent(30)) return value(format("(({}){})", type->name, one()), type);
  std::string components;
  for (uint32_t i = 0; i < type->rows * type->count; ++i) components += (i == 0 ? "" : ", ") + one();
  return value(format("{}({})", type->name, components), type);
}

// Each way keeps some of what told its values apart.
Fragment Generator::narrow(Fragment operand, Range range) {
  const Type* type = operand.type;
  if (operand.range.is_within(range)) return operand;
  spend(3 * static_cast<int>(type->rows * type->count));
  const uint64_t limit = uint64_t{1} << (range.whole + range.fraction);
  if (kSigned.has(type->scalar)) {
    const std::string how = random_.among(
        {format(" >> {}", operand.range.whole - range.whole), format(" % {}", limit - 1), format(" & {}", limit - 1)});
    return value({"(", std::move(operand), how, ")"}, type, range);
  }
  const std::string& integers = types_->with_scalar(type, Scalar::I32)->name;
  const uint32_t scale = 1U << range.fraction;
  const std::string wrap = random_.percent(30) ? format("% {}", limit) : format("& {}) - ({}", 2 * limit - 1, limit);
  return value({format("(({})((({})(", type->name, integers), std::move(operand),
                format(" * {}) {})) * {:.2f})", scale, wrap, 1.0 / scale)},
               type, range);
}

Fragment Generator::convert(Fragment operand, Scalar scalar) {
  const Scalar from = operand.type->scalar;
  if (from == scalar) return operand;
  const Type* type = types_->with_scalar(operand.type, scalar);
  const ScalarInfo& to = info(scalar);
  spend(static_cast<int>(type->rows * type->count));
  const auto cast = [&](const Fragment& code, Range range) {
    return value({"((", type->name, ")", code, ")"}, type, range);
  };
  if (from == Scalar::Bool) return cast(operand, {});
  if (scalar == Scalar::Bool && kIntegers.has(from) && random_.percent(70)) {
    return cast({"(", operand, format(" & {})", 1U << random_.below(4))}, {});
  }
  if (scalar == Scalar::Bool || (kIntegers.has(from) && kIntegers.has(scalar))) return cast(operand, to.stored);
  if (kUnsigned.has(from)) return cast({"(", operand, format(" % {})", (1U << to.small.whole) - 1)}, {to.small.whole});
  if (kSigned.has(from)) return cast(narrow(operand, {to.small.whole}), {to.small.whole});
  if (operand.range.whole + operand.range.fraction > info(Scalar::F16).capacity && to.bytes == 2) {
    operand = narrow(operand, info(Scalar::F16).small);
  }
  const Range range{operand.range.whole, kFloats.has(scalar) ? operand.range.fraction : 0};
  return cast(kUnsigned.has(scalar) ? Fragment{"abs(", operand, ")"} : operand, range);
}

// `operand` is numeric, and has the type's scalar.
Fragment Generator::reshape(Fragment operand, const Type* type) {
  const Type* from = operand.type;
  const Range range = operand.range;
  if (from == type) return operand;
  const uint32_t components = from->rows * from->count;
  const bool is_cut = can_cut(from, type);
  const bool is_refolded = from->shape != type->shape && components == type->rows * type->count;
  // In a template, DXC may refuse a scalar's swizzle.
  const bool must_cast = type->shape == Shape::Matrix || type == types_->vector(type->scalar, 1) ||
                         (is_in_template_ && from->shape == Shape::Scalar);
  if ((components == 1 || is_cut || is_refolded) && (must_cast || random_.percent(20))) {
    // Within a constructor it is no place, a part of which DXC might fail on.
    return value({is_cut ? type->name : "", "((", type->name, ")", operand, ")"}, type, range);
  }
  if (!must_cast) return value(swizzle(operand, type->count, Use::Read), type, range);
  return value({"((", type->name, ")", swizzle(operand, 1, Use::Read), ")"}, type, range);
}

Fragment Generator::read(const Type* type) {
  if (random_.percent(12)) return literal(type);
  std::vector<size_t> taken;
  if (random_.percent(50)) {
    if (const std::optional<Fragment> found = find_place(type, Use::Read, true, taken)) return value(*found, type);
  }
  Fragment found = source();
  if (!found.type->is_numeric() && type->scalar != Scalar::Bool && can_recast(found.type, type) &&
      random_.percent(15)) {
    return value({type->name, "((", type->name, ")", found, ")"}, type);
  }
  while (!found.type->is_numeric() || (found.type != type && random_.percent(25))) found = part(found, Use::Read);
  const Type* given = found.type;
  const bool fills = given->shape == Shape::Matrix && given->rows >= type->rows && given->count >= type->count;
  if (type->shape == Shape::Matrix && !fills && depth_ <= kDeepestExpression && random_.percent(70)) {
    return construct(type);
  }
  return convert(reshape(value(found, given), types_->with_scalar(type, given->scalar)), type->scalar);
}

Fragment Generator::construct(const Type* type) {
  Fragment code{type->name, "("};
  ++depth_;
  for (uint32_t left = type->rows * type->count; left > 0;) {
    const uint32_t count = type->shape == Shape::Matrix && random_.percent(70) ? std::min(left, type->count)
                                                                               : random_.between(1, std::min(left, 4U));
    code.add(expression(types_->line(type->scalar, count)));
    left -= count;
    code.add(left > 0 ? ", " : ")");
  }
  --depth_;
  const Range range = widest_range(code.parts, type->scalar);
  return value(std::move(code), type, range);
}

// What takes operands of other shapes: `mul` and its kin.
std::optional<Fragment> Generator::product(const Type* type) {
  const Scalar scalar = type->scalar;
  const auto small = [&](const Type* of) { return narrow(expression(of), info(scalar).small); };
  if (type->shape == Shape::Matrix && random_.percent(40)) {
    const Fragment operand = expression(types_->matrix(scalar, type->count, type->rows));
    return value({"transpose(", operand, ")"}, type, operand.range);
  }
  if (scalar == Scalar::Bool || scalar == Scalar::F64) return std::nullopt;
  const Range range = kDot.of(info(scalar).small);
  const uint32_t inner = random_.between(2, 4);
  const Type* line = types_->vector(scalar, inner);
  spend(static_cast<int>(2 * inner * type->rows * type->count));
  if (type->shape == Shape::Scalar) {
    if (scalar != Scalar::F32 || !has(Feature::Matrices) || inner == 4) {
      return value({random_.among({"dot(", "mul("}), small(line), ", ", small(line), ")"}, type, range);
    }
    return value({"determinant(", small(types_->matrix(scalar, inner, inner)), ")"}, type,
                 Growth{inner, 3}.of(info(scalar).small));
  }
  if (type->shape == Shape::Vector && type->count == 3 && kReals.has(scalar) && random_.percent(30)) {
    return value({"cross(", small(type), ", ", small(type), ")"}, type, range);
  }
  if (!has(Feature::Matrices)) return std::nullopt;
  const Type* right = types_->matrix(scalar, inner, type->count);
  if (type->shape == Shape::Vector && random_.percent(50)) {
    return value({"mul(", small(types_->matrix(scalar, type->count, inner)), ", ", small(line), ")"}, type, range);
  }
  const Type* left = type->shape == Shape::Vector ? line : types_->matrix(scalar, type->rows, inner);
  return value({"mul(", small(left), ", ", small(right), ")"}, type, range);
}

// `other` and `length` are the same for all of a form's holes.
const Type* Generator::operand_type(char hole, const Type* type, Scalar other, uint32_t length) {
  switch (hole) {
    case 'a': return type;
    case 's': return types_->scalar(type->scalar);
    case 'b': return types_->with_scalar(type, Scalar::Bool);
    case 'u': return uint_type();
    case 'i': return types_->with_scalar(type, some_scalar(kIntegers));
    case 'w': return types_->with_scalar(type, some_scalar({Scalar::U32, Scalar::I32}));
    case 'x': return types_->with_scalar(type, other);
    case 'v': return types_->vector(other, length);
    default: return nullptr;
  }
}

std::optional<Fragment> Generator::apply(const Form& form, const Type* type) {
  const Scalar scalar = type->scalar;
  if (!form.scalars.has(scalar) || type->shape > form.widest || !has(form.feature) ||
      (form.feature == Feature::Waves && !is_in_function_) || overflows(form.growth, info(scalar).small, scalar)) {
    return std::nullopt;
  }
  const Scalar other = some_scalar(kNumbers);
  const uint32_t length = random_.between(2, 4);
  Fragment code;
  std::string_view rest = form.pattern;
  for (size_t at = 0; (at = rest.find('$')) != rest.npos; rest.remove_prefix(at + 2)) {
    code.add(std::string(rest.substr(0, at)));
    switch (const char hole = rest[at + 1]) {
      case 'T': code.add(type->name); break;
      case 'k': code.add(std::to_string(random_.between(1, 7))); break;
      case 'n': code.add(std::to_string(random_.below(uint64_t{8} * info(scalar).bytes))); break;
      case 'm': code.add(std::to_string(some_bits(Scalar::U16, random_) >> 1)); break;
      case 'c': code.add({is_in_template_ ? "(bool)" : "", expression(bool_type())}); break;  // Or DXC may refuse it.
      case 'A':
      case 'I': {
        const Fragment count = expression(operand_type(hole == 'A' ? 'a' : 'i', type, other, length));
        // DXC does not wrap it in a static's initialiser.
        code.add(is_in_function_ ? count : Fragment{"(", count, " & 15)"});
        break;
      }
      default: code.add(expression(operand_type(hole, type, other, length)));
    }
  }
  code.add(std::string(rest));
  spend(static_cast<int>(type->rows * type->count) * (form.feature == Feature::Waves ? 8 : 1));
  if (form.growth.degree == 0) return value(std::move(code), type);
  if (overflows(form.growth, widest_range(code.parts, scalar), scalar)) {
    for (Fragment& operand : code.parts) {
      if (operand.type != nullptr && operand.type->scalar == scalar) operand = narrow(operand, info(scalar).small);
    }
  }
  const Range range = form.growth.of(widest_range(code.parts, scalar));
  return value(std::move(code), type, range);
}

// An array or a struct, from the leaves of something else. As an argument, it makes DXC crash or hang.
std::optional<Fragment> Generator::recast(const Type* type) {
  const Fragment found = source();
  if (found.type == type || found.type->leaves().size() == 1 || !can_recast(found.type, type)) return std::nullopt;
  return value({"((", type->name, ")", found, ")"}, type);
}

Fragment Generator::aggregate(const Type* type) {
  spend(static_cast<int>(type->leaves().size()));
  if (const Fragment found = source(); found.type == type) return value(found, type);
  std::vector<size_t> taken;
  if (const std::optional<Fragment> found = find_place(type, Use::Read, true, taken)) return value(*found, type);
  if (type->contains(&Type::has_bit_fields) || random_.percent(30)) {
    return value(format("(({})0)", type->name), type);
  }
  return value({"((", type->name, ")(", read(uint_type()), " & 7))"}, type);
}

Fragment Generator::expression(const Type* type) {
  using enum Feature;
  constexpr Shape kScalar = Shape::Scalar;
  constexpr Shape kVector = Shape::Vector;
  constexpr Shape kMatrix = Shape::Matrix;
  static constexpr Form kForms[] = {
#include "tests/generate/programs/forms.def"
  };
  const bool is_leaf = !has_fuel() || depth_ >= kDeepestExpression || random_.percent(15 + 20 * depth_);
  ++depth_;
  std::optional<Fragment> made;
  if (!type->is_numeric()) {
    made = depth_ > 2 * kDeepestExpression ? value(format("(({})0)", type->name), type) : aggregate(type);
  } else if (is_leaf) {
    made = depth_ > 2 * kDeepestExpression ? literal(type) : read(type);
  }
  while (!made) {
    switch (random_.below(type->shape == Shape::Scalar ? 60 : 36)) {
      case 0: made = convert(expression(types_->with_scalar(type, some_scalar())), type->scalar); break;
      case 1: made = reshape(expression(some_numeric(type->scalar)), type); break;
      case 2: made = type->shape == Shape::Scalar ? read(type) : construct(type); break;
      case 3: made = product(type); break;
      default: made = apply(random_.among(kForms), type);
    }
  }
  --depth_;
  return *made;
}

// For a place that converts what it is given, as an integer does.
Fragment Generator::storable(const Type* type) {
  if (!type->is_numeric()) return expression(type);
  if (kIntegers.has(type->scalar) && random_.percent(15)) {
    return expression(types_->with_scalar(type, some_scalar(kIntegers | Scalar::Bool)));
  }
  return narrow(expression(type), info(type->scalar).stored);
}

// What stands between the braces of a list.
Fragment Generator::initializer(const Type* type) {
  if (type->is_numeric()) return narrow(random_.percent(40) ? expression(type) : read(type), info(type->scalar).stored);
  Fragment items;
  ++depth_;
  const size_t count = type->shape == Shape::Array ? type->count : type->fields.size();
  for (size_t i = 0; i < count; ++i) {
    const Type* item = type->shape == Shape::Array ? type->element : type->fields[i].type;
    if (i != 0) items.add(", ");
    if (item->is_numeric() || random_.percent(50)) {
      items.add(initializer(item));
    } else {
      items.add(random_.percent(30) ? expression(item) : Fragment{"{", initializer(item), "}"});
    }
  }
  --depth_;
  return items;
}

// DXC misplaces the items of a list that sets bit-fields.
Fragment Generator::list(const Type* type) {
  return type->contains(&Type::has_bit_fields) ? expression(type) : Fragment{"{", initializer(type), "}"};
}

const Generator::Callee* Generator::some_callee(bool with_effects) {
  std::vector<const Callee*> fit;
  for (const Callee& callee : callees_) {
    if (callee.has_effects == with_effects && (function_.sees_globals || !callee.sees_globals) &&
        callee.cost * copies_ <= 2 * fuel_) {
      fit.push_back(&callee);
    }
  }
  return fit.empty() ? nullptr : random_.among(fit);
}

// An argument that is written and has no place yet is declared in `preparations`.
std::optional<Fragment> Generator::call(const Callee& callee, Fragment* preparations) {
  std::vector<size_t> taken;
  const auto written = [&](const Type* type) {
    if (std::optional<Fragment> found = find_place(type, Use::Argument, !callee.sees_globals, taken)) return *found;
    preparations->add(declaration(type));
    taken.push_back(scope_.size() - 1);
    return Fragment(scope_.back().text);
  };
  Fragment code;
  if (callee.receiver != nullptr) {
    const std::optional<Fragment> receiver =
        callee.has_effects ? written(callee.receiver) : find_place(callee.receiver, Use::Argument, true, taken);
    if (!receiver) return std::nullopt;
    code.add(*receiver);
  }
  std::string_view brackets = "()";
  if (callee.name.starts_with("operator")) {
    const std::string symbol = callee.name.substr(std::string_view("operator").size());
    if (symbol == "[]") brackets = "[]";
    if (symbol != "[]" && symbol != "()") code.add(format(" {} ", symbol));
  } else {
    code.add((callee.receiver != nullptr ? "." : "") + callee.name);
  }
  if (callee.takes_number) code.add(format("<{}>", random_.below(4)));
  code.add(std::string(1, brackets[0]));
  spend(callee.cost);
  ++depth_;
  std::vector<Fragment> arguments(callee.parameters.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto [type, direction] = callee.parameters[i];
    if (direction == Direction::In) continue;
    const bool converts =
        type->shape < Shape::Matrix && kIntegers.has(type->scalar) && !callee.takes_number && random_.percent(15);
    arguments[i] = written(converts ? types_->with_scalar(type, some_scalar(kIntegers)) : type);
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto [type, direction] = callee.parameters[i];
    // DXC does not copy an array or a struct that the call also writes.
    const Override hidden(hidden_, type->is_numeric() || !callee.has_effects ? hidden_ : taken);
    code.add({i == 0 ? "" : ", ",
              direction == Direction::In ? narrow(expression(type), info(type->scalar).stored) : arguments[i]});
  }
  --depth_;
  code.add(std::string(1, brackets[1]));
  if (callee.name.starts_with("operator")) code = {"(", code, ")"};
  code.type = callee.result;
  return code;
}

}  // namespace sheen::generate
