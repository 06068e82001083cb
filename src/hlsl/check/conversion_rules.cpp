// Which types convert to which, and at what cost. conversions.cpp builds the nodes.
#include <algorithm>

#include "hlsl/check/builtins.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {
namespace {

// Whether it takes on the other operand's type.
bool adapts(ScalarKind kind) { return kind == ScalarKind::Bool || is_literal(kind); }

ScalarKind common_float(ScalarKind a, ScalarKind b) {
  if (!info(a).is_float()) std::swap(a, b);
  if (adapts(b)) return a == ScalarKind::LiteralFloat && b == ScalarKind::Bool ? ScalarKind::Float : a;
  if (a == ScalarKind::LiteralFloat) return info(b).is_float() ? b : ScalarKind::Float;
  const ScalarKind wider = info(b).is_float() ? std::max(a, b) : a;
  return wider == ScalarKind::Half ? ScalarKind::Float : wider;
}

ScalarKind common_integer(ScalarKind a, ScalarKind b) {
  if (adapts(a) && adapts(b)) return ScalarKind::Int;
  const bool is_unsigned = info(a).is_unsigned() || info(b).is_unsigned();
  const uint32_t bits = std::max(precision_of(a), precision_of(b));
  if (bits == 64) return is_unsigned ? ScalarKind::Uint64 : ScalarKind::Int64;
  if (bits == 32) return is_unsigned ? ScalarKind::Uint : ScalarKind::Int;
  const auto allows_minimum = [](ScalarKind kind) { return adapts(kind) || info(kind).least_bits != 0; };
  if (allows_minimum(a) && allows_minimum(b)) return std::max(a, b);
  return is_unsigned ? ScalarKind::Uint16 : ScalarKind::Int16;
}

// A cost counts each kind of change in a field of its own, so that one graver change outweighs any number of milder
// ones. A scalar goes from the argument up to the common type of the two, and from there down to the parameter.
enum class Change : uint8_t {
  None,
  Splat,
  WidenDown,
  WidenUp,
  SignDown,
  SignUp,
  CastDown,
  CastUp,
  Truncate,
};

constexpr uint64_t cost_of(Change change) {
  return change == Change::None ? 0 : uint64_t{1} << (7 * (static_cast<uint32_t>(change) - 1));
}

bool is_packed(ScalarKind kind) { return kind == ScalarKind::PackedInt8 || kind == ScalarKind::PackedUint8; }

bool widens(ScalarKind from, ScalarKind to) {
  if (adapts(from) || adapts(to) || info(from).is_float() != info(to).is_float()) return false;
  if (info(from).is_float()) return from < to;
  if (is_packed(to) || (info(from).least_bits != 0 && info(from).is_signed() != info(to).is_signed())) return false;
  if (info(from).least_bits != 0 && to == ScalarKind::Int16) return false;
  return !is_packed(from) && precision_of(from) < precision_of(to);
}

// The change in the downward direction; the upward one follows it in the enumeration.
Change change_between(ScalarKind from, ScalarKind to) {
  if (from == to) return Change::None;
  if (widens(from, to)) return Change::WidenDown;
  const ScalarKindInfo& a = info(from);
  const ScalarKindInfo& b = info(to);
  const bool same_family = a.is_float() ? b.is_float() : a.is_integer() && b.is_integer();
  if (!same_family || a.least_bits != 0 || b.least_bits != 0 || is_packed(from) || is_packed(to))
    return Change::CastDown;
  if (is_literal(from) || is_literal(to)) return Change::None;
  return a.is_integer() && a.bits() == b.bits() ? Change::SignDown : Change::CastDown;
}

uint64_t numeric_cost(const Type* from, const Type* to) {
  const ScalarKind common =
      from->is(TypeKind::Enum) ? enum_meets(from, to->scalar) : common_scalar(from->scalar, to->scalar);
  const Change up = from->is(TypeKind::Enum) ? Change::CastDown : change_between(from->scalar, common);
  uint64_t cost = cost_of(up) * (cost_of(Change::WidenUp) / cost_of(Change::WidenDown));
  cost += cost_of(change_between(common, to->scalar));
  if (from->components() == to->components()) return cost;
  return cost + cost_of(from->components() < to->components() ? Change::Splat : Change::Truncate);
}

std::optional<uint64_t> conversion_cost(Context& context, const Type* from, const Type* to) {
  if (from == to) return 0;
  if (!converts(context, from, to)) return std::nullopt;
  if (from->kind <= TypeKind::Enum) return numeric_cost(from, to);
  return cost_of(derives_from(from, to) ? Change::Truncate : Change::CastUp);
}

bool is_aggregate(const Type* type) { return type->is(TypeKind::Array) || type->is(TypeKind::Struct); }

bool have_equal_leaves(const Type* a, const Type* b) {
  const uint64_t count = leaf_count(a);
  if (count != leaf_count(b)) return false;
  const uint64_t period = a->innermost()->is_numeric() && b->innermost()->is_numeric() ? 1 : count;
  for (uint64_t leaf = 0; leaf < period; ++leaf) {
    const Type* x = leaf_holder(a, leaf);
    const Type* y = leaf_holder(b, leaf);
    if (x != y && !(x->is_numeric() && y->is_numeric() && x->scalar == y->scalar)) return false;
  }
  return true;
}

bool aggregate_converts(const Context& context, const Type* from, const Type* to) {
  if (derives_from(from, to)) return true;
  if (!is_aggregate(from) || !is_aggregate(to)) return false;
  if (to->count == 0 || from->count == 0) return from->kind == to->kind && from->element == to->element;
  const bool names_struct = from->is(TypeKind::Struct) || to->is(TypeKind::Struct);
  const bool is_to_unnamed = to->is(TypeKind::Struct) && !to->declaration->name;
  if (context.options.version >= 2021 && names_struct && !is_to_unnamed) return false;
  return have_equal_leaves(from, to);
}

}  // namespace

uint32_t precision_of(ScalarKind kind) {
  if (adapts(kind)) return 0;
  return info(kind).least_bits != 0 ? info(kind).least_bits : info(kind).bits();
}

ScalarKind common_scalar(ScalarKind a, ScalarKind b) {
  if (a == b) return a;
  return info(a).is_float() || info(b).is_float() ? common_float(a, b) : common_integer(a, b);
}

ScalarKind enum_meets(const Type* enumeration, ScalarKind other) {
  // DXC would drop the top half.
  if (info(enumeration->scalar).bits() == 64) return common_scalar(enumeration->scalar, other);
  return other == ScalarKind::Bool ? ScalarKind::Int : common_scalar(ScalarKind::Bool, other);
}

bool shape_converts(const Type* from, const Type* to) {
  if (from->components() == 1 || to->components() == 1) return true;
  if (from->kind == to->kind) return to->rows <= from->rows && to->count <= from->count;
  const Type* matrix = from->is(TypeKind::Matrix) ? from : to;
  const bool is_line = matrix->rows == 1 || matrix->count == 1;
  return is_line ? to->components() <= from->components() : to->components() == from->components();
}

bool converts(Context& context, const Type* from, const Type* to) {
  from = from->plain;
  to = to->plain;
  if (from == to || from->is_error() || to->is_error()) return true;
  if (to->is_numeric()) {
    if (from->is(TypeKind::Enum)) return !is_scoped_enum(from);
    return from->is_numeric() && shape_converts(from, to);
  }
  if (!from->is(TypeKind::Object)) return aggregate_converts(context, from, to);
  if (to->is(TypeKind::Object)) return object_converts(from, to);
  const Type* contents = contents_of(from);
  return contents && contents->plain == to;
}

bool casts(Context& context, const Type* from, const Type* to) {
  if (to->is(TypeKind::Void) || converts(context, from, to)) return true;
  if (as_spirv(from) || as_spirv(to)) return spirv_casts(from, to);
  if (from->kind > TypeKind::Struct || to->kind > TypeKind::Struct || !is_complete(to)) return false;
  if (!is_aggregate(from) && !is_aggregate(to)) return shape_converts(from, to);
  if (!is_aggregate(from) && from->components() == 1) return !has_objects(to);
  const uint64_t count = leaf_count(to);
  if (count > leaf_count(from)) return false;
  if (!has_objects(from) && !has_objects(to)) return true;
  for (uint64_t leaf = 0; leaf < count; ++leaf) {
    const Type* x = leaf_holder(from, leaf);
    const Type* y = leaf_holder(to, leaf);
    if (x != y && (x->is(TypeKind::Object) || y->is(TypeKind::Object))) return false;
  }
  return true;
}

std::optional<uint64_t> argument_cost(Context& context, const Type* argument, const Type* parameter,
                                      Direction direction) {
  argument = argument->plain;
  parameter = parameter->plain;
  if (argument->is_error() || parameter->is_error()) return 0;
  const std::optional<uint64_t> in = direction == Direction::Out ? 0 : conversion_cost(context, argument, parameter);
  if (direction == Direction::In) return in;
  // A derived struct lends its base.
  const std::optional<uint64_t> out =
      derives_from(argument, parameter) ? cost_of(Change::Truncate) : conversion_cost(context, parameter, argument);
  return in && out ? std::optional{*in + *out} : std::nullopt;
}

}  // namespace sheen::hlsl
