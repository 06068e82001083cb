#include "hlsl/check/suggest.h"

#include <algorithm>

#include "base/limits.h"
#include "base/spelling.h"
#include "hlsl/builtins/intrinsics.h"
#include "hlsl/builtins/names.h"
#include "hlsl/check/templates.h"
#include "hlsl/syntax/keywords.h"

namespace sheen::hlsl {
namespace {

// GLSL's words, and HLSL's. A type's digits carry over.
constexpr std::pair<std::string_view, std::string_view> kGlslWords[] = {
    {"barrier", "GroupMemoryBarrierWithGroupSync"},
    {"bvec", "bool"},
    {"dFdx", "ddx"},
    {"dFdy", "ddy"},
    {"dvec", "double"},
    {"floatBitsToInt", "asint"},
    {"floatBitsToUint", "asuint"},
    {"fract", "frac"},
    {"intBitsToFloat", "asfloat"},
    {"inversesqrt", "rsqrt"},
    {"ivec", "int"},
    {"mix", "lerp"},
    {"uintBitsToFloat", "asfloat"},
    {"uvec", "uint"},
    {"vec", "float"},
};

// The `3` of `float3`, or the `3x4` of `float3x4`.
std::string_view extents_of(std::string_view name) {
  const std::string_view end = name.substr(name.find_last_not_of("1234x") + 1);
  return end.substr(std::min(end.find_first_not_of('x'), end.size()));
}

std::string from_glsl(std::string_view name) {
  const std::string_view extents = extents_of(name);
  name.remove_suffix(extents.size());
  if (name == "mat" && extents.size() == 1) return format("float{0}x{0}", extents);
  const auto* found = std::ranges::find(kGlslWords, name, &std::pair<std::string_view, std::string_view>::first);
  return found == std::end(kGlslWords) ? "" : format("{}{}", found->second, extents);
}

bool is_kind_of_name(const Declaration& declaration, std::string_view what) {
  const bool is_value = declaration.kind == DeclarationKind::Variable || declaration.kind == DeclarationKind::Constant;
  if (what == "name") return is_value;
  return !is_value && (what == "function" || !is_function(declaration));  // A type's name may be called.
}

template <class Fits>
void consider_identifiers(const Context& context, Nearest& nearest, Fits fits) {
  if (context.identifiers.all().size() * (context.diagnostics.error_count() + 1) > limits::kNamesForHints) return;
  for (const Identifier* name : context.identifiers.all()) {
    if (fits(name)) nearest.consider(name->text);
  }
}

}  // namespace

std::string suggest_name(const Context& context, std::string_view what, const Identifier* typed) {
  if (context.at.failures) return "";
  if (const std::string own = from_glsl(typed->text); !own.empty()) return format("; HLSL calls it '{}'", own);
  Nearest nearest(typed->text);
  consider_identifiers(context, nearest, [&](const Identifier* name) {
    const Binding* found = context.names.find(context.at.scope, name);
    if (found) return is_kind_of_name(*found->declaration, what);
    return name->macro != nullptr || (name->keyword != Keyword::None && name->keyword != Keyword::Reserved);
  });
  for (const BuiltinName& builtin : all_builtin_names()) {
    const bool is_value = builtin.kind == BuiltinName::Kind::Constant || builtin.kind == BuiltinName::Kind::Heap;
    if (is_value == (what == "name")) nearest.consider(builtin.name);
  }
  if (what == "name") return nearest.hint();
  for (const ScalarName& scalar : all_scalar_names())
    nearest.consider(format("{}{}", scalar.name, extents_of(typed->text)));
  if (what == "function") {
    for (const Intrinsic& row : all_functions()) nearest.consider(row.name);
  }
  return nearest.hint();
}

std::string suggest_member(const Context& context, const Type* whole, const Identifier* typed) {
  if (context.at.failures) return "";
  Nearest nearest(typed->text);
  if (whole->is(TypeKind::Struct)) {
    consider_identifiers(context, nearest, [&](const Identifier* name) {
      return context.names.find_member(whole->structure().members, name) != nullptr;
    });
  } else if (whole->is(TypeKind::Object)) {
    for (const Intrinsic& row : all_methods()) {
      if (row.receivers.has(whole->object)) nearest.consider(row.name);
    }
  }
  return nearest.hint();
}

}  // namespace sheen::hlsl
