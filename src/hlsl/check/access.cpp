#include "hlsl/check/access.h"

#include <array>

#include "hlsl/check/builtins.h"
#include "hlsl/check/calls.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/suggest.h"
#include "hlsl/check/templates.h"
#include "hlsl/check/type_facts.h"

namespace sheen::hlsl {
namespace {

// The component that a letter names, plus four for the `rgba` set; -1 for any other letter.
int letter_index(char letter) {
  static constexpr auto kIndices = [] {
    std::array<int8_t, 256> indices{};
    indices.fill(-1);
    for (int8_t index = 0; const char known : std::string_view{"xyzwrgba"}) indices[known] = index++;
    return indices;
  }();
  return kIndices[static_cast<uint8_t>(letter)];
}

// These two give what is wrong with the text, or nothing.
std::string_view read_vector_swizzle(std::string_view text, SwizzleExpression& swizzle) {
  if (swizzle.base->type->count > ir::kLongestShortVector) return "a vector of more than four components has none";
  const int set = letter_index(text[0]) / 4;
  for (const char letter : text) {
    const int index = letter_index(letter);
    if (index < 0) return "its letters must be among 'xyzw' or 'rgba'";
    if (index / 4 != set) return "it mixes 'xyzw' with 'rgba'";
    if (static_cast<uint32_t>(index % 4) >= swizzle.base->type->count) return "it names a component beyond the last";
    if (swizzle.count == 4) return "it has more than four components";
    swizzle.components[swizzle.count++] = static_cast<uint8_t>(index % 4);
  }
  return {};
}

std::string_view read_matrix_swizzle(std::string_view text, SwizzleExpression& swizzle) {
  const std::string_view prefix = text.starts_with("_m") ? "_m" : "_";
  const char first = prefix.size() == 2 ? '0' : '1';
  for (; !text.empty(); text.remove_prefix(prefix.size() + 2)) {
    if (!text.starts_with(prefix) || text.size() < prefix.size() + 2)
      return "its parts must all be like '_m00' or all like '_11'";
    const auto row = static_cast<uint32_t>(text[prefix.size()] - first);
    const auto column = static_cast<uint32_t>(text[prefix.size() + 1] - first);
    if (row >= swizzle.base->type->rows || column >= swizzle.base->type->count)
      return "it names a component outside the matrix";
    if (swizzle.count == 4) return "it has more than four components";
    swizzle.components[swizzle.count++] = static_cast<uint8_t>(row * 4 + column);
  }
  return {};
}

Expression* check_swizzle(Context& context, Expression* base, std::string_view text, SourceLoc loc) {
  if (text.empty()) return context.error(loc, "expected a swizzle after '.'");
  auto* swizzle = context.expression<SwizzleExpression>(loc, base->type, base->category, base);
  const std::string_view fault =
      base->type->is(TypeKind::Matrix) ? read_matrix_swizzle(text, *swizzle) : read_vector_swizzle(text, *swizzle);
  if (!fault.empty()) return context.error(loc, "'{}' is not a swizzle of '{}': {}", text, describe(base->type), fault);
  uint32_t seen = 0;
  for (uint32_t i = 0; i < swizzle->count; ++i) {
    if (seen >> swizzle->components[i] & 1) swizzle->category = Category::Value;
    seen |= 1U << swizzle->components[i];
  }
  const ScalarKind kind = base->type->scalar;
  swizzle->type = swizzle->count == 1 ? context.types.scalar(kind) : context.types.vector(kind, swizzle->count);
  return swizzle;
}

Expression* field_of(Context& context, Expression* object, const VariableDeclaration& field, SourceLoc loc) {
  const Type* owner = field.scope->owner->type;
  if (object->type != owner) {
    if (!derives_from(object->type, owner)) {
      return context.error(loc, "'{}' is a field of '{}', not of '{}'", field.text(), describe(owner),
                           describe(object->type));
    }
    object = apply_conversion(context, object, owner);
  }
  return context.expression<MemberExpression>(loc, field.type, object->category, object, &field);
}

Expression* array_length(Context& context, const Type* array, SourceLoc loc) {
  if (context.options.version > 2016) return context.error(loc, "an array has a 'Length' only in HLSL 2016");
  return context.value<ConstantExpression>(loc, context.types.scalar(ScalarKind::Uint), Number{array->count});
}

const Type* part_type(Context& context, const Type* whole) {
  switch (whole->kind) {
    case TypeKind::Array: return whole->element;
    case TypeKind::Matrix: return context.types.vector(whole->scalar, whole->count);
    case TypeKind::Vector: return context.types.scalar(whole->scalar);
    default: return nullptr;
  }
}

// DXC lets a constant index past the end of a matrix, or of a field that is an array of one.
bool has_checked_bounds(const Context& context, const Expression* base) {
  const Type* whole = base->type;
  if (!whole->is(TypeKind::Array)) return whole->is(TypeKind::Vector) && !context.at.is_dead;
  const bool is_open = whole->count == 0 || (whole->count == 1 && base->kind == ExpressionKind::Member);
  return !is_open && !context.at.is_dead && context.options.version > 2016;
}

}  // namespace

Binding* look_up(Context& context, const Scope* qualifier, Identifier* name) {
  if (!name->builtins_checked) [[unlikely]]
    declare_builtins(context, name);
  return qualifier ? context.names.find_member(qualifier, name) : context.names.find(context.at.scope, name);
}

Expression* report_undeclared(Context& context, std::string_view what, const Identifier* name, SourceLoc loc) {
  const std::string reason = explain_missing_builtin(context, name);
  if (!reason.empty()) return context.error(loc, "{}", reason);
  return context.error(loc, "the {} '{}' has not been declared{}", what, name->text, suggest_name(context, what, name));
}

Expression* report_no_member(Context& context, std::string_view what, const Type* whole, const Identifier* name,
                             SourceLoc loc) {
  return context.error(loc, "'{}' has no {} named '{}'{}", describe(whole), what, name->text,
                       suggest_member(context, whole, name));
}

Expression* check_name(Context& context, const Declaration& declaration, SourceLoc loc) {
  if (const auto* constant = as<ConstantDeclaration>(&declaration)) {
    if (constant->least_minor > context.options.profile.minor)
      context.program.early_uses.push_back({loc, constant, constant->least_minor, context.at.function});
    return context.value<ConstantExpression>(loc, constant->type, Number{constant->value});
  }
  const auto* variable = as<VariableDeclaration>(&declaration);
  if (!variable) return context.error(loc, "'{}' is not a value", declaration.text());
  if (variable->storage == Storage::Field) {
    if (!context.at.function || !context.at.function->receiver) {
      return context.error(loc, "the field '{}' needs an object", variable->text());
    }
    return field_of(context, check_this(context, loc), *variable, loc);
  }
  const bool is_read_only =
      variable->modifiers.has(Modifier::Const) ||
      (variable->storage == Storage::Uniform && !(context.options.is_vulkan && variable->type->is(TypeKind::Object)));
  return context.expression<VariableExpression>(loc, variable->type,
                                                is_read_only ? Category::ReadOnly : Category::Writable, variable);
}

Expression* check_this(Context& context, SourceLoc loc) {
  const FunctionDeclaration* function = context.at.function;
  if (!function || !function->receiver) return context.error(loc, "'this' is only for methods that are not static");
  return context.lasting.make<Expression>(ExpressionKind::This, Category::Writable, loc, function->receiver->type);
}

Expression* check_member(Context& context, Expression* base, const Scope* qualifier, const Identifier* name,
                         SourceLoc loc) {
  if (base->type->is_numeric()) return check_swizzle(context, base, name->text, loc);
  if (base->type->is_error()) return base;
  base = open_contents(context, base);
  const Type* type = base->type;
  if (type->is(TypeKind::Object)) return object_member(context, base, name, loc);
  if (type->is(TypeKind::Array) && name->text == "Length") return array_length(context, type, loc);
  const Binding* found = nullptr;
  if (type->is(TypeKind::Struct))
    found = context.names.find_member(qualifier ? qualifier : type->structure().members, name);
  if (!found) return report_no_member(context, "member", type, name, loc);
  const auto* field = as<VariableDeclaration>(found->declaration);
  if (field && field->storage == Storage::Field) return field_of(context, base, *field, loc);
  return check_name(context, *found->declaration, loc);
}

Expression* check_index(Context& context, Expression* base, Expression* index, SourceLoc loc) {
  const Type* whole = base->type;
  if (whole->is_error() || index->type->is_error()) return context.invalid(loc);
  if (whole->is(TypeKind::Object)) return index_object(context, base, index, loc);
  if (whole->is(TypeKind::Struct)) return call_operator(context, "[]", base, {&index, 1}, loc);
  const Type* part = part_type(context, whole);
  if (!part) return context.error(loc, "'{}' cannot be indexed", describe(whole));
  if (index->type->kind > TypeKind::Enum || is_scoped_enum(index->type) || index->type->components() != 1) {
    return context.error(index->loc, "an index must be a scalar, not '{}'", describe(index->type));
  }
  const bool is_signed = info(index->type->scalar).is_signed();
  index = apply_conversion(context, index, context.types.scalar(is_signed ? ScalarKind::Int : ScalarKind::Uint));
  const std::optional<int64_t> known = has_checked_bounds(context, base) ? evaluate_integer(index) : std::nullopt;
  if (known && (*known < 0 || *known >= whole->count)) {
    return context.error(index->loc, "index {} is outside '{}'", *known, describe(whole));
  }
  return context.expression<IndexExpression>(loc, part, base->category, base, index);
}

}  // namespace sheen::hlsl
