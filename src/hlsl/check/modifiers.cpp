// Where each modifier may stand, and what some of them do to a type.
#include <bit>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/declare.h"
#include "hlsl/syntax/keywords.h"

namespace sheen::hlsl {
namespace {

using enum Modifier;

constexpr Modifiers kSmooth{Linear, Centroid, Center, NoPerspective, Sample};
constexpr Modifiers kInterpolation = kSmooth | NoInterpolation;
constexpr Modifiers kTopologies{Point, Line, Triangle, LineAdj, TriangleAdj};
constexpr Modifiers kMeshRoles{Indices, Vertices, Primitives, Payload};
constexpr Modifiers kAnywhere{Const, Precise, GloballyCoherent, ReorderCoherent, RowMajor, ColumnMajor,
                              Unorm, Snorm,   Unsigned};

struct SiteInfo {
  std::string_view name;
  Modifiers allowed;
};

// By Site.
constexpr SiteInfo kSites[] = {
    {"a local variable", kAnywhere | Modifiers{Static, Volatile}},
    {"a parameter",
     kAnywhere | kInterpolation | kTopologies | kMeshRoles | Modifiers{In, Out, InOut, Uniform, GroupShared}},
    {"a field", kAnywhere | kInterpolation | Static},
    {"a global variable", kAnywhere | Modifiers{Static, Extern, Uniform, Shared, GroupShared}},
    {"a function", kAnywhere | kInterpolation | Modifiers{Static, Extern, Inline, Export}},
    {"a method", kAnywhere | Modifiers{Static, Inline}},
    {"a typedef", kAnywhere | Volatile},
};

// No declaration has one modifier of the first set and another of the second.
constexpr std::pair<Modifiers, Modifiers> kConflicts[] = {
    {Static, {Extern, Uniform, Shared, Export}},
    {GroupShared, {Extern, In, Out, InOut}},
    {NoInterpolation, kSmooth},
    {Uniform, kInterpolation | kTopologies | Modifiers{Out, InOut}},
    {kTopologies, kTopologies | kInterpolation},
    {kMeshRoles, kMeshRoles},
    {InOut, {In, Out}},
    {RowMajor, ColumnMajor},
    {Unorm, Snorm},
};

Modifier first_of(Modifiers modifiers) { return static_cast<Modifier>(std::countr_zero(modifiers.bits())); }

std::optional<ScalarKind> unsigned_of(ScalarKind kind) {
  switch (kind) {
    case ScalarKind::Min16Int: return ScalarKind::Min16Uint;
    case ScalarKind::NativeMin16Int: return ScalarKind::NativeMin16Uint;
    case ScalarKind::Int16: return ScalarKind::Uint16;
    case ScalarKind::Int: return ScalarKind::Uint;
    case ScalarKind::Int64: return ScalarKind::Uint64;
    default: return info(kind).is_unsigned() ? std::optional{kind} : std::nullopt;
  }
}

// A mesh's arrays and a stream are written, and a payload is read, and each must say so.
void check_direction(Context& context, Modifiers modifiers, const Type* type, SourceLoc loc) {
  const bool is_in = modifiers.has_any({In, InOut});
  const bool is_out = modifiers.has_any({Out, InOut});
  if (modifiers.has_any(kMeshRoles) && !(modifiers.has(Payload) ? is_in : is_out)) {
    context.error(loc, "a parameter that is '{}' must also be '{}'", info(first_of(modifiers & kMeshRoles)).spelling,
                  modifiers.has(Payload) ? "in" : "out");
  } else if (is_object(type->innermost(), ObjectFamily::Stream) && !(is_in && is_out)) {
    context.error(loc, "a parameter that is a stream must be 'inout'");
  }
}

}  // namespace

void report_repeated(Context& context, Modifier modifier, SourceLoc loc) {
  constexpr std::string_view kMessage = "'{}' is written twice";
  if (Modifiers{In, Out, InOut}.has(modifier)) {
    context.error(loc, kMessage, info(modifier).spelling);
  } else if (Modifiers{Const, Static, Extern, Volatile, Inline}.has(modifier)) {
    context.warning(Warning::DuplicateSpecifier, loc, kMessage, info(modifier).spelling);
  } else if ((kInterpolation | kTopologies | kMeshRoles | Modifiers{RowMajor, ColumnMajor}).has(modifier)) {
    context.warning(Warning::IgnoredAttributes, loc, kMessage, info(modifier).spelling);
  }
}

void note_202x(Context& context, SourceLoc loc, std::string_view feature) {
  if (context.options.version <= 2021) context.warning(Warning::Hlsl202x, loc, "{} is part of HLSL 202x", feature);
}

void check_modifiers(Context& context, Site site, Modifiers modifiers, const Type* type, SourceLoc loc) {
  if (site == Site::Parameter) check_direction(context, modifiers, type, loc);
  if (modifiers.empty()) return;
  const SiteInfo& place = kSites[static_cast<size_t>(site)];
  Modifiers misplaced = modifiers;
  misplaced.remove(place.allowed);
  if (site == Site::Field && modifiers.has(Const) && !modifiers.has(Static)) misplaced.add(Const);
  if (site == Site::Parameter && modifiers.has(GroupShared) && context.options.version <= 2021)
    context.warning(Warning::GroupShared202x, loc, "a groupshared parameter is part of HLSL 202x");
  if (modifiers.has(Extern) && type->is(TypeKind::String)) context.error(loc, "a string cannot be 'extern'");
  if (std::popcount((modifiers & Modifiers{Center, Centroid, Sample}).bits()) > 1) {
    context.warning(Warning::SpecifierOverride, loc, "'{}' overrides '{}'",
                    modifiers.has(Sample) ? "sample" : "centroid", modifiers.has(Center) ? "center" : "centroid");
  }
  if (!misplaced.empty()) context.error(loc, "{} cannot be '{}'", place.name, info(first_of(misplaced)).spelling);
  for (const auto& [these, those] : kConflicts) {
    if (!modifiers.has_any(these)) continue;
    const Modifier one = first_of(modifiers & these);
    Modifiers others = modifiers & those;
    others.remove(one);
    if (!others.empty()) {
      context.error(loc, "'{}' and '{}' cannot stand together", info(one).spelling, info(first_of(others)).spelling);
    }
  }
  const Type* part = type->innermost();
  const bool is_uav = part->is(TypeKind::Object) && is_resource(part) && register_letter(part) == 'u';
  if (modifiers.has(ReorderCoherent) && !is_uav && !part->is_error()) {
    context.error(loc, "only a writable resource can be 'reordercoherent', not '{}'", describe(type));
  } else if (modifiers.has(ReorderCoherent) && modifiers.has(GloballyCoherent)) {
    context.warning(Warning::IgnoredAttributes, loc, "'globallycoherent' implies 'reordercoherent'");
  }
  if (modifiers.has(GloballyCoherent) && !is_uav &&
      !(part->is(TypeKind::Object) && part->object == ObjectKind::RWDispatchNodeInputRecord) && !part->is_error()) {
    context.error(loc, "only a writable resource can be 'globallycoherent', not '{}'", describe(type));
  }
}

const Type* modify_type(Context& context, const Type* type, Modifiers modifiers, SourceLoc loc) {
  const Type* part = type->innermost();
  if (!modifiers.has_any({Unsigned, RowMajor, ColumnMajor, Unorm, Snorm}) || part->is_error()) return type;
  const auto reject = [&](Modifiers wrong) {
    return context.error(loc, "'{}' cannot be '{}'", describe(type), info(first_of(modifiers & wrong)).spelling)->type;
  };
  if (modifiers.has(Unsigned)) {
    const std::optional<ScalarKind> kind = type->is_numeric() ? unsigned_of(type->scalar) : std::nullopt;
    if (!kind) return reject(Unsigned);
    type = context.types.with_scalar(type, *kind);
  }
  if (modifiers.has_any({RowMajor, ColumnMajor})) {
    if (!part->is(TypeKind::Matrix)) return reject({RowMajor, ColumnMajor});
    type = context.types.with_orientation(type,
                                          modifiers.has(RowMajor) ? Orientation::RowMajor : Orientation::ColumnMajor);
  }
  if (modifiers.has_any({Unorm, Snorm})) {
    if (!part->is_numeric() || !info(part->scalar).is_float()) return reject({Unorm, Snorm});
    type = context.types.with_normalization(type,
                                            modifiers.has(Unorm) ? ir::Normalization::Unorm : ir::Normalization::Snorm);
  }
  return type;
}

}  // namespace sheen::hlsl
