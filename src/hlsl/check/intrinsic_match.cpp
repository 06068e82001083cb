#include "hlsl/check/intrinsic_match.h"

#include <algorithm>

#include "hlsl/builtins/names.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"

namespace sheen::hlsl {

// What matching knows of an argument.
struct IntrinsicArgument {
  const Type* type = nullptr;
  // For an integer literal, the narrowest that holds it of Int (if it may be negative), Uint, Int64.
  ScalarKind holder = ScalarKind::LiteralInt;
  bool fits_int = true;

  bool operator==(const IntrinsicArgument&) const = default;
};

namespace {

using Kind = Pattern::Kind;
using Shape = Pattern::Shape;

using Arguments = std::span<const IntrinsicArgument>;

IntrinsicArgument summarize(const Expression* expression) {
  const Type* type = expression->type;
  if (!type->is_numeric() || type->scalar != ScalarKind::LiteralInt) return {type};
  const std::optional<int64_t> known = evaluate_integer(expression);
  if (!known) {
    const ScalarKind holder = natural_scalar(expression);
    return {type, holder, holder == ScalarKind::Int};
  }
  const int64_t value = *known;
  if (value < INT32_MIN || value > UINT32_MAX) return {type, ScalarKind::Int64, false};
  return {type, value < 0 ? ScalarKind::Int : ScalarKind::Uint, value <= INT32_MAX};
}

bool is_number(const Type* type) { return type->is_numeric() || type->is(TypeKind::Enum); }

ScalarKind scalar_of(const Type* type) {
  const bool is_packed = type->scalar == ScalarKind::PackedInt8 || type->scalar == ScalarKind::PackedUint8;
  return is_packed ? ScalarKind::Uint : type->scalar;
}

Shape shape_of(const Type* type) {
  if (type->is(TypeKind::Matrix)) return Shape::Matrix;
  return type->is(TypeKind::Vector) ? Shape::Vector : Shape::Scalar;
}

// Tries one row on one list of arguments.
class Matcher {
 public:
  Matcher(Context& context, const Intrinsic& row, const Type* receiver, const Type* given)
      : context_(context), types_(context.types), row_(row), receiver_(receiver), given_(given) {}

  const IntrinsicMatch* match(Arguments arguments) {
    PatternList patterns = parameters_of(row_, receiver_);
    if (!patterns.empty() && patterns.back().kind == Kind::Rest && arguments.size() > patterns.size()) {
      patterns.resize(arguments.size(), patterns.back());
    }
    if (arguments.size() > patterns.size()) return nullptr;
    if (arguments.size() < patterns.size() && !patterns[arguments.size()].is_optional) return nullptr;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (accept(patterns[i], arguments[i])) continue;
      refused_ = i;
      return nullptr;
    }

    const std::optional<ScalarKind> literal = settle_generic();
    const std::span<IntrinsicParameter> parameters = context_.lasting.make_array<IntrinsicParameter>(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      parameters[i] = {resolve(patterns[i], arguments[i].type), patterns[i].direction};
    }
    const Type* result = resolve(row_.result, arguments.empty() ? nullptr : arguments.back().type, true);
    // As in DXC, a vector or matrix of 32-bit halves comes back as floats, which overloads can tell.
    if (row_.result.kind == Kind::Generic && result->scalar == ScalarKind::Half && !result->is(TypeKind::Scalar)) {
      result = types_.with_scalar(result, ScalarKind::Float);
    }
    return context_.lasting.make<IntrinsicMatch>(IntrinsicSignature{&row_, result, parameters},
                                                 literal ? types_.with_scalar(result, *literal) : nullptr);
  }

  // After `match` has failed.
  std::string explain(Arguments arguments) {
    if (!refused_) return "";
    const PatternList patterns = parameters_of(row_, receiver_);
    const Type* type = arguments[*refused_].type;
    const std::string wanted = describe_wanted(patterns[std::min<size_t>(*refused_, patterns.size() - 1)], type);
    return format("argument {} is '{}', {}", *refused_ + 1, describe(type),
                  wanted.empty() ? "which it cannot take" : "where it takes " + wanted);
  }

 private:
  static constexpr uint32_t kUnbound = UINT32_MAX;

  std::string describe_wanted(const Pattern& pattern, const Type* given) {
    if (pattern.is_numeric() && is_number(given) && accept_shape(pattern, given))
      return pattern.kind == Kind::Unsigned ? "a 'uint'" : "another type of number, and converts none";
    const bool is_open =
        pattern.shape == Shape::Any ? any_shape_ == Shape::Scalar : variable(pattern.columns) != nullptr;
    if (pattern.is_numeric() && is_open)
      return pattern.shape == Shape::Any ? "numbers" : pattern.shape == Shape::Matrix ? "a matrix" : "a vector";
    if (pattern.kind == Kind::AnyStruct) return "a struct";
    if (pattern.kind == Kind::Ray) return format("'{}'", kRayStructName);
    const Type* wanted = resolve(pattern, given);
    return wanted == concrete(given, ScalarKind::Int) ? "" : format("'{}'", describe(wanted));
  }

  bool accept(const Pattern& pattern, const IntrinsicArgument& argument) {
    const Type* type = argument.type;
    if (pattern.is_numeric()) return is_number(type) && accept_shape(pattern, type) && accept_scalar(pattern, argument);
    switch (pattern.kind) {
      case Kind::Element:
      case Kind::Given: return converts(context_, type, resolve(pattern, type)->plain);
      case Kind::Sampler:
      case Kind::ComparisonSampler:
      case Kind::Scene: return type->is(TypeKind::Object) && object_converts(type, resolve(pattern, type));
      case Kind::AnySampler:
        if (!sampler_) sampler_ = type;
        return is_object(type, ObjectFamily::Sampler) && type == sampler_;
      case Kind::PairedTexture:
        return type->is(TypeKind::Object) &&
               type->object == (receiver_shape().is_arrayed ? ObjectKind::Texture2DArray : ObjectKind::Texture2D);
      case Kind::WritableResource:
        return holds_records(type) || (is_resource(type) && info(type->object).is_writable());
      case Kind::Ray:
        return type->is(TypeKind::Struct) && !type->declaration->loc && type->declaration->text() == kRayStructName;
      case Kind::AnyStruct: return type->is(TypeKind::Struct);
      case Kind::Query: return is_object(type, ObjectFamily::RayQuery);
      case Kind::HitObject: return is_object(type, ObjectFamily::HitObject);
      case Kind::String: return type->is(TypeKind::String);
      case Kind::Rest: return is_number(type);
      default: return false;
    }
  }

  bool accept_shape(const Pattern& pattern, const Type* type) {
    const Shape shape = shape_of(type);
    if (shape == Shape::Scalar) return true;
    if (pattern.shape == Shape::Any && any_shape_ == Shape::Scalar) any_shape_ = shape;
    return shape == (pattern.shape == Shape::Any ? any_shape_ : pattern.shape) &&
           accept_extent(pattern.rows, type->rows) && accept_extent(pattern.columns, type->count);
  }

  // A longer argument is truncated.
  bool accept_extent(Extent extent, uint32_t size) {
    if (uint32_t* bound = variable(extent)) *bound = std::min(*bound, size);
    return size >= size_of(extent);
  }

  bool accept_scalar(const Pattern& pattern, const IntrinsicArgument& argument) {
    const ScalarKind kind = scalar_of(argument.type);
    if (pattern.kind == Kind::Unsigned) {
      return kind == ScalarKind::Uint || kind == ScalarKind::Uint64 || is_literal(kind);
    }
    if (pattern.kind != Kind::Generic) return true;
    const bool is_plain = !argument.type->is(TypeKind::Enum) && kind == argument.type->scalar;
    if (row_.generic.is_strict && !is_literal(kind) && !(is_plain && row_.generic.members.has(computed_as(kind))))
      return false;
    has_plain_generic_ |= is_plain;
    generic_ = generic_ ? common_scalar(*generic_, kind) : kind;
    if (kind == ScalarKind::LiteralInt) {
      literal_holders_.add(argument.holder);
      literals_fit_int_ = literals_fit_int_ && argument.fits_int;
    }
    return true;
  }

  // The type in which to compute on integer literals. Where the result does not show it, DXC prefers unsigned.
  ScalarKind literal_holder(bool decides_result) const {
    if (literal_holders_ == ScalarKind::Uint && !(decides_result && literals_fit_int_)) return ScalarKind::Uint;
    return literals_fit_int_ ? ScalarKind::Int : ScalarKind::Int64;
  }

  // Makes T a member of its set. Gives T's literal type, if the result is to keep it.
  std::optional<ScalarKind> settle_generic() {
    if (!generic_) return std::nullopt;
    const ScalarSet& set = row_.generic;
    const ScalarKind deduced = *generic_;
    const bool decides_result = row_.result.kind == Kind::Generic;
    if (deduced == ScalarKind::LiteralFloat) generic_ = ScalarKind::Float;
    if (deduced == ScalarKind::LiteralInt) generic_ = literal_holder(decides_result);
    // As in DXC, enums and packed bytes are in no set.
    if (!set.members.has(computed_as(*generic_)) || !has_plain_generic_) generic_ = set.fallback;
    const bool stays_literal = is_literal(deduced) && info(deduced).is_float() == info(*generic_).is_float();
    return decides_result && stays_literal ? std::optional{deduced} : std::nullopt;
  }

  const Type* resolve(const Pattern& pattern, const Type* argument, bool is_result = false) {
    switch (pattern.kind) {
      case Kind::Fixed:
      case Kind::Unsigned: return numbers(pattern, pattern.scalar);
      case Kind::Generic:
      case Kind::Follower: return numbers(pattern, generic_.value_or(row_.generic.fallback));
      case Kind::ElementScalar: return numbers(pattern, receiver_->element->scalar);
      case Kind::Element: return receiver_->element->plain;
      case Kind::Given:
        if (given_) return is_result ? given_->plain : given_;
        return is_result ? types_.scalar(ScalarKind::Uint) : concrete(argument, ScalarKind::Uint);
      case Kind::ThreadRecords: return types_.object(ObjectKind::ThreadNodeOutputRecords, receiver_->element);
      case Kind::GroupRecords: return types_.object(ObjectKind::GroupNodeOutputRecords, receiver_->element);
      case Kind::Void: return types_.void_type();
      case Kind::HitObject: return types_.object(ObjectKind::HitObject);
      case Kind::Sampler: return types_.object(ObjectKind::SamplerState);
      case Kind::ComparisonSampler: return types_.object(ObjectKind::SamplerComparisonState);
      case Kind::Scene: return types_.object(ObjectKind::RaytracingAccelerationStructure);
      default: return concrete(argument, ScalarKind::Int);
    }
  }

  // The type of an argument that is passed as it is.
  const Type* concrete(const Type* type, ScalarKind integer) {
    if (const Type* contents = contents_of(type)) return contents->plain;
    if (!type->is_literal()) return type;
    return types_.with_scalar(type, info(type->scalar).is_float() ? ScalarKind::Float : integer);
  }

  const Type* numbers(const Pattern& pattern, ScalarKind kind) {
    const Shape shape = pattern.shape == Shape::Any ? any_shape_ : pattern.shape;
    const uint32_t columns = size_of(pattern.columns);
    if (shape == Shape::Matrix) return types_.matrix(kind, size_of(pattern.rows), columns);
    const bool is_lone = columns == 1 && !variable(pattern.columns);  // A 1D coordinate, say.
    return shape == Shape::Scalar || is_lone ? types_.scalar(kind) : types_.vector(kind, columns);
  }

  uint32_t* variable(Extent extent) {
    if (extent < Extent::R || extent > Extent::K) return nullptr;
    return &variables_[static_cast<size_t>(extent) - static_cast<size_t>(Extent::R)];
  }

  uint32_t size_of(Extent extent) {
    if (const uint32_t* bound = variable(extent)) return *bound == kUnbound ? 1 : *bound;
    switch (extent) {
      case Extent::Dimensions: return receiver_shape().dimensions;
      case Extent::Coordinates: return receiver_shape().coordinates();
      case Extent::CoordinatesAndMip: return receiver_shape().coordinates() + 1;
      default: return static_cast<uint32_t>(extent);
    }
  }

  const ir::ResourceKindInfo& receiver_shape() const { return info(receiver_->object).shape(); }

  Context& context_;
  Types& types_;
  const Intrinsic& row_;
  const Type* receiver_;
  const Type* given_;

  std::optional<ScalarKind> generic_;
  Flags<ScalarKind> literal_holders_;
  bool literals_fit_int_ = true;
  bool has_plain_generic_ = false;
  Shape any_shape_ = Shape::Scalar;
  uint32_t variables_[3] = {kUnbound, kUnbound, kUnbound};
  const Type* sampler_ = nullptr;
  std::optional<size_t> refused_;  // The argument that did not fit.
};

// With the orientation that its declaration gave it.
const Type* declared_type(const Expression* expression) {
  if (const auto* variable = as<VariableExpression>(expression)) return variable->variable->type;
  if (const auto* member = as<MemberExpression>(expression)) return member->field->type;
  const auto* element = as<IndexExpression>(expression);
  return element && element->base->type->is(TypeKind::Array) ? declared_type(element->base)->element : expression->type;
}

// The template argument or, for a matrix that a raw buffer stores, what stands in for it.
const Type* given_type(const IntrinsicUse& use) {
  if (!use.template_arguments.empty()) {
    const TemplateArgument& first = use.template_arguments[0];
    return first.kind == TemplateArgument::Kind::Type ? first.type : nullptr;
  }
  const bool stores_matrix = use.receiver && use.arguments.size() == 2 && !use.arguments[1]->type->is_literal() &&
                             use.arguments[1]->type->innermost()->is(TypeKind::Matrix);
  return stores_matrix ? declared_type(use.arguments[1]) : nullptr;
}

uint64_t hash_pointer(uint64_t hash, const void* pointer) {
  return hash_mix(hash, reinterpret_cast<uintptr_t>(pointer));
}

}  // namespace

struct RememberedMatch {
  const Identifier* name;
  const Type* receiver;
  const Type* given;
  Arguments arguments;
  const IntrinsicMatch* match;
};

std::span<const Intrinsic> candidate_rows(const IntrinsicUse& use) {
  return use.receiver ? find_methods(use.name->text) : find_functions(use.name->text);
}

bool serves(const Intrinsic& intrinsic, const Expression* receiver) {
  return !receiver || intrinsic.receivers.has(receiver->type->object);
}

const IntrinsicMatch* find_match(Context& context, const IntrinsicUse& use) {
  const Type* receiver = use.receiver ? use.receiver->type : nullptr;
  const Type* given = given_type(use);
  SmallVector<IntrinsicArgument, 8> arguments;
  uint64_t hash = hash_pointer(hash_pointer(0, use.name), receiver);
  for (const Expression* argument : use.arguments) {
    arguments.push_back(summarize(argument));
    hash = hash_pointer(hash, argument->type);
  }

  const auto is_same = [&](const RememberedMatch* old) {
    return old->name == use.name && old->receiver == receiver && old->given == given &&
           std::equal(arguments.begin(), arguments.end(), old->arguments.begin(), old->arguments.end());
  };
  const auto try_rows = [&] {
    const IntrinsicMatch* match = nullptr;
    for (const Intrinsic& row : candidate_rows(use)) {
      if (!match && serves(row, use.receiver)) match = Matcher(context, row, receiver, given).match(arguments);
    }
    return context.lasting.make<RememberedMatch>(use.name, receiver, given, context.lasting.copy(arguments), match);
  };
  return context.intrinsic_matches.intern(hash, is_same, try_rows)->match;
}

std::string explain_refusal(Context& context, const Intrinsic& row, const IntrinsicUse& use) {
  SmallVector<IntrinsicArgument, 8> arguments;
  for (const Expression* argument : use.arguments) arguments.push_back(summarize(argument));
  Matcher matcher(context, row, use.receiver ? use.receiver->type : nullptr, given_type(use));
  matcher.match(arguments);
  return matcher.explain(arguments);
}

const IntrinsicSignature* match_intrinsic(Context& context, const IntrinsicUse& use) {
  return find_match(context, use);
}

bool is_intrinsic(Context& context, const Scope* scope, const Identifier* name) {
  if (scope && scope == context.hit_object) return !find_methods(name->text).empty();
  if (name->text == "MaybeReorderThread")
    return context.direct3d && Names::sees(scope ? scope : context.at.scope, context.direct3d, !scope);
  return (!scope || scope == context.names.global()) && !find_functions(name->text).empty();
}

}  // namespace sheen::hlsl
