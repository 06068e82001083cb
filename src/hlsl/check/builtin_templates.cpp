// The arguments of `vector`, `matrix` and the built-in classes.
#include "hlsl/builtins/names.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/interface_types.h"
#include "hlsl/check/nodes.h"
#include "hlsl/check/type_facts.h"

namespace sheen::hlsl {
namespace {

constexpr int64_t kMostComponents = 4;
constexpr uint32_t kMostTexelBits = 128;
constexpr int64_t kMostLongComponents = 1024;
constexpr int64_t kMostQueryFlags = 63;

// One instantiation. After its first error it reports no more, and its result is the error type.
class Instantiation {
 public:
  Instantiation(Context& context, const BuiltinTemplateDeclaration& generic, TemplateArguments arguments, SourceLoc loc)
      : context_(context), generic_(generic), arguments_(arguments), loc_(loc) {}

  const Type* run() {
    const Type* type = generic_.makes == TypeKind::Object ? object() : numeric();
    if (next_ < arguments_.size()) fail("too many template arguments for '{}'", generic_.text());
    return has_failed_ ? context_.types.error() : type;
  }

 private:
  template <class... Arguments>
  void fail(std::string_view pattern, const Arguments&... arguments) {
    if (!std::exchange(has_failed_, true)) context_.report(loc_, format(pattern, arguments...));
  }

  const TemplateArgument* take(TemplateArgument::Kind kind, bool has_default) {
    if (next_ == arguments_.size()) {
      if (!has_default) fail("too few template arguments for '{}'", generic_.text());
      return nullptr;
    }
    const TemplateArgument& argument = arguments_[next_++];
    if (argument.type && argument.type->is_error()) has_failed_ = true;
    if (argument.kind == kind) return &argument;
    fail("template argument {} of '{}' must be {}", next_, generic_.text(),
         kind == TemplateArgument::Kind::Type ? "a type" : "an integer constant");
    return nullptr;
  }

  const Type* take_type(const Type* fallback = nullptr) {
    if (const TemplateArgument* argument = take(TemplateArgument::Kind::Type, fallback)) return argument->type;
    return fallback ? fallback : context_.types.error();
  }

  uint32_t take_value(std::string_view what, int64_t least, int64_t most, std::optional<int64_t> fallback = {}) {
    const TemplateArgument* argument = take(TemplateArgument::Kind::Value, fallback.has_value());
    const int64_t value = argument ? argument->value : fallback.value_or(least);
    if (value >= least && value <= most) return static_cast<uint32_t>(value);
    fail("{} must be from {} to {}, not {}", what, least, most, value);
    return static_cast<uint32_t>(least);
  }

  const Type* numeric() {
    Types& types = context_.types;
    const Type* component = take_type(types.scalar(ScalarKind::Float));
    if (!component->is(TypeKind::Scalar)) {
      fail("the components of a {} must be scalars, not '{}'", generic_.text(), describe(component));
    }
    const Type* type = nullptr;
    if (generic_.makes == TypeKind::Vector) {
      const bool may_be_long =
          context_.options.profile.minor >= kLeastMinorWithLongVectors && !context_.options.is_vulkan;
      const uint32_t count =
          take_value("a vector's size", 1, may_be_long ? kMostLongComponents : kMostComponents, kMostComponents);
      type = types.vector(component->scalar, count);
    } else {
      const uint32_t rows = take_value("a matrix's row count", 1, kMostComponents, kMostComponents);
      const uint32_t columns = take_value("a matrix's column count", 1, kMostComponents, kMostComponents);
      type = types.matrix(component->scalar, rows, columns);
    }
    if (component->normalization == ir::Normalization::None) return type;
    return types.with_normalization(type, component->normalization);
  }

  const Type* texel(const Type* fallback) {
    const Type* type = take_type(fallback);
    if (!type->is(TypeKind::Scalar) && !type->is(TypeKind::Vector) && !type->is(TypeKind::Enum)) {
      fail("the elements of '{}' must be scalars or vectors, not '{}'", generic_.text(), describe(type));
    } else if (type->count > kMostComponents || type->count * info(type->scalar).bits() > kMostTexelBits) {
      fail("the elements of '{}' must fit in four 32-bit values, and '{}' does not", generic_.text(), describe(type));
    }
    return type;
  }

  const Type* element(ObjectFamily family) {
    const Type* type = take_type();
    const bool is_block = family == ObjectFamily::Block;
    const bool may_be_unfinished = family == ObjectFamily::StructuredBuffer || family == ObjectFamily::QueueBuffer;
    if (type->is_error()) return type;
    if (is_block && !type->is(TypeKind::Struct)) {
      fail("'{}' must hold a struct, not '{}'", generic_.text(), describe(type));
    } else if (!is_complete(type) && !(may_be_unfinished && type->is(TypeKind::Struct))) {
      fail("'{}' cannot hold the incomplete type '{}'", generic_.text(), describe(type));
    } else if (type->innermost()->is(TypeKind::String) || (!is_block && has_objects(type))) {
      fail("'{}' cannot hold '{}', which is or has an object", generic_.text(), describe(type));
    } else if (!may_be_unfinished) {
      const std::string fault =
          refuse_in_interface(context_.options, type, format("the element of '{}'", generic_.text()));
      if (!fault.empty()) fail("{}", fault);
    }
    return type;
  }

  const Type* ray_query() {
    const uint32_t ray_flags = take_value("ray flags", 0, UINT32_MAX);
    const uint32_t query_flags = take_value("ray query flags", 0, kMostQueryFlags, 0);
    if ((ray_flags & kForceTwoStates) != 0 && (query_flags & kAllowMicromaps) == 0) {
      context_.warning(Warning::RayQueryFlags, loc_,
                       "RAY_FLAG_FORCE_OMM_2_STATE needs RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS");
    }
    return context_.types.ray_query(generic_.object, ray_flags, static_cast<uint8_t>(query_flags));
  }

  const Type* object() {
    const ObjectInfo& row = info(generic_.object);
    const Type* type = nullptr;
    uint32_t value = 0;
    switch (row.parameters) {
      case ObjectParameters::None: break;
      case ObjectParameters::Element: type = element(row.family); break;
      case ObjectParameters::Record:
        type = take_type();
        if (const std::string fault = type->is_error() ? "" : explain_bad_record(context_.options, type);
            !fault.empty())
          fail("{}", fault);
        break;
      case ObjectParameters::ElementAndCount:
        type = element(row.family);
        value = take_value("a patch's count of control points", 0, ir::kMostControlPoints);
        break;
      case ObjectParameters::Texel:
        type = texel(row.is_writable() ? nullptr : context_.types.vector(ScalarKind::Float, 4));
        break;
      case ObjectParameters::TexelAndSamples:
        type = texel(nullptr);
        value = take_value("a sample count", -1, UINT32_MAX, 0);
        break;
      case ObjectParameters::FeedbackKind: value = take_value("the kind of feedback", 0, 1); break;
      case ObjectParameters::RayFlags: return ray_query();
    }
    return context_.types.object(generic_.object, type, value);
  }

  Context& context_;
  const BuiltinTemplateDeclaration& generic_;
  TemplateArguments arguments_;
  SourceLoc loc_;
  size_t next_ = 0;
  bool has_failed_ = false;
};

}  // namespace

const Type* instantiate_builtin(Context& context, const BuiltinTemplateDeclaration& generic,
                                TemplateArguments arguments, SourceLoc loc) {
  return Instantiation(context, generic, arguments, loc).run();
}

std::string describe_object(const Type* object) {
  const ObjectInfo& row = info(object->object);
  if (row.parameters == ObjectParameters::None) return std::string(row.name);
  if (object->query_flags != 0) return format("{}<{}, {}>", row.name, object->count, uint32_t{object->query_flags});
  if (!object->element) return format("{}<{}>", row.name, object->count);
  if (object->count == 0) return format("{}<{}>", row.name, describe(object->element));
  return format("{}<{}, {}>", row.name, describe(object->element), object->count);
}

}  // namespace sheen::hlsl
