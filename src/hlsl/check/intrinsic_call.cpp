// Calls of intrinsics and of built-in methods: the rules that a signature cannot say, and the messages.
#include <algorithm>

#include "hlsl/builtins/names.h"
#include "hlsl/check/access.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/interface_types.h"
#include "hlsl/check/intrinsic_match.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {
namespace {

constexpr uint32_t kLeastMinorSamplingIntegers = 7;
constexpr uint32_t kLeastVersionWithTemplatedLoads = 2018;

Expression* report_mismatch(Context& context, const IntrinsicUse& use) {
  size_t least = SIZE_MAX;
  size_t most = 0;
  for (const Intrinsic& row : candidate_rows(use)) {
    if (!serves(row, use.receiver)) continue;
    const PatternList patterns = parameters_of(row, use.receiver ? use.receiver->type : nullptr);
    const auto is_required = [](const Pattern& pattern) { return !pattern.is_optional; };
    const bool is_open = !patterns.empty() && patterns.back().kind == Pattern::Kind::Rest;
    least = std::min<size_t>(least, std::count_if(patterns.begin(), patterns.end(), is_required));
    most = std::max<size_t>(most, is_open ? SIZE_MAX : patterns.size());
  }

  const std::string_view name = use.name->text;
  const size_t count = use.arguments.size();
  if (least > most) return report_no_member(context, "method", use.receiver->type, use.name, use.loc);
  if (count < least || count > most) {
    const size_t limit = count < least ? least : most;
    const std::string_view bound = least == most ? "" : count < least ? "at least " : "at most ";
    return context.error(use.loc, "'{}' takes {}{} argument{}, not {}", name, bound, limit, limit == 1 ? "" : "s",
                         count);
  }
  std::string list;
  for (const Expression* argument : use.arguments) list += (list.empty() ? "" : ", ") + describe(argument->type);
  const std::string owner = use.receiver ? describe(use.receiver->type) + "::" : "";
  Expression* result = context.error(use.loc, "no form of '{}{}' takes ({})", owner, name, list);
  std::string previous;
  for (const Intrinsic& row : candidate_rows(use)) {
    const std::string reason = serves(row, use.receiver) ? explain_refusal(context, row, use) : "";
    if (!reason.empty() && std::exchange(previous, reason) != reason) context.note({}, "{}", reason);
  }
  return result;
}

// What a raw buffer's Load or Store moves, if this is one that takes any type.
const Type* moved_type(const IntrinsicSignature& signature) {
  const Intrinsic& row = *signature.intrinsic;
  if (row.result.kind == Pattern::Kind::Given) return signature.result;
  return row.parameters.items[1].kind == Pattern::Kind::Given ? signature.parameters[1].type : nullptr;
}

// Each of these gives a message, or nothing if all is well.
std::string check_template_arguments(const Context& context, const IntrinsicUse& use, const IntrinsicMatch& match) {
  const std::string_view name = use.name->text;
  const Type* moved = moved_type(match);
  if (!moved) return use.template_arguments.empty() ? "" : format("'{}' takes no template arguments", name);

  const bool is_one_scalar = moved->is_numeric() && moved->components() == 1;
  if (context.options.version < kLeastVersionWithTemplatedLoads && !(is_one_scalar && use.template_arguments.empty())) {
    return format("'{}' of any type but 'uint' needs HLSL 2018 or later", name);
  }
  if (use.template_arguments.size() > 1 ||
      (!use.template_arguments.empty() && use.template_arguments[0].kind != TemplateArgument::Kind::Type)) {
    return format("'{}' takes one template argument, which is a type", name);
  }
  if (!is_complete(moved) || has_objects(moved) || has_spirv_types(moved) || moved->innermost()->is(TypeKind::String)) {
    return format("'{}' needs a complete type made of numbers, not '{}'", name, describe(moved));
  }
  return {};
}

std::string check_texel_type(const Context& context, const IntrinsicUse& use, const Intrinsic& row) {
  const Lowering lowering = row.action.lowering;
  if (lowering == Lowering::Gather && row.action.float_op == ir::Op::GatherRaw) {
    const Type* texel = use.receiver->type->element;
    if (info(texel->scalar).is_unsigned() && texel->count == 1) return {};
    return format("'{}' needs texels of one unsigned integer, not '{}'", row.name, describe(texel));
  }
  if (lowering != Lowering::Sample && lowering != Lowering::SampleLevelZero) return {};

  const Type* texel = use.receiver->type->element;
  const ScalarKindInfo& scalar = info(texel->scalar);
  if (scalar.is_float() && scalar.bits() <= 32) return {};
  const bool compares = row.result.kind != Pattern::Kind::Element;
  if (!scalar.is_integer() || compares) return format("'{}' cannot sample texels of '{}'", row.name, describe(texel));
  if (context.options.profile.minor >= kLeastMinorSamplingIntegers) return {};
  return format("'{}' needs Shader Model 6.7 to sample texels of '{}'", row.name, describe(texel));
}

// What a signature cannot say of a ray's flags and data. Returns false after an error.
bool check_ray_arguments(Context& context, const IntrinsicUse& use, const Intrinsic& row) {
  if (row.action.lowering == Lowering::TraceRayInline && (use.receiver->type->query_flags & kAllowMicromaps) == 0 &&
      (evaluate_integer(use.arguments[1]).value_or(0) & kForceTwoStates) != 0) {
    context.warning(Warning::RayQueryFlags, use.loc,
                    "RAY_FLAG_FORCE_OMM_2_STATE needs a query with RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS");
  }
  if (use.arguments.empty() || !use.arguments.back()->type->is(TypeKind::Struct) ||
      row.parameters.items[row.parameters.count - 1].kind != Pattern::Kind::AnyStruct)
    return true;
  const Expression* data = use.arguments.back();
  const std::string fault = refuse_in_interface(context.options, data->type, "what one shader hands to another");
  if (!fault.empty()) context.report(data->loc, fault);
  return fault.empty();
}

// `dx::HitObject::Name(...)` is a call on an object that is never read.
Expression* call_static_method(Context& context, IntrinsicUse use) {
  use.scope = nullptr;
  use.receiver =
      context.value<ConstructExpression>(use.loc, context.types.object(ObjectKind::HitObject), Expressions{});
  const IntrinsicMatch* match = find_match(context, use);
  if (match && !match->intrinsic->action.is_static)
    return context.error(use.loc, "the method '{}' needs an object", use.name->text);
  return call_intrinsic(context, use);
}

// Whether it is made of literals alone.
bool always_folds(const Expression* literal) {
  if (!literal->type->is_literal()) return false;
  if (const auto* unary = as<UnaryExpression>(literal)) return always_folds(unary->operand);
  if (const auto* binary = as<BinaryExpression>(literal))
    return always_folds(binary->left) && always_folds(binary->right);
  if (const auto* swizzle = as<SwizzleExpression>(literal)) return always_folds(swizzle->base);
  const auto* converted = as<ConvertExpression>(literal);
  if (!converted) return literal->kind == ExpressionKind::Constant;
  return converted->operand->type->scalar == ScalarKind::Double || always_folds(converted->operand);  // Widened below.
}

// Maths on constant literals is exact to 64 bits, as their arithmetic is. It always folds, so no double remains.
const IntrinsicSignature* widen_literals(Context& context, const IntrinsicMatch& match, Expressions arguments) {
  if (!match.literal_result || match.result->scalar != ScalarKind::Float ||
      !std::ranges::all_of(arguments, always_folds) ||
      ir::has_trait(match.intrinsic->action.float_op, ir::Trait::Convergent)) {
    return &match;
  }
  const auto widen = [&](const Type* type) {
    return type->scalar == ScalarKind::Float ? context.types.with_scalar(type, ScalarKind::Double) : type;
  };
  const std::span<IntrinsicParameter> parameters = context.arena.copy(match.parameters);
  for (IntrinsicParameter& parameter : parameters) parameter.type = widen(parameter.type);
  return context.arena.make<IntrinsicSignature>(match.intrinsic, widen(match.result), parameters);
}

}  // namespace

Expression* call_intrinsic(Context& context, const IntrinsicUse& use) {
  if (use.scope && use.scope == context.hit_object) return call_static_method(context, use);
  const IntrinsicMatch* match = find_match(context, use);
  if (!match) return report_mismatch(context, use);
  if (use.receiver || !use.template_arguments.empty()) {
    std::string fault = check_template_arguments(context, use, *match);
    if (fault.empty()) fault = check_texel_type(context, use, *match->intrinsic);
    if (!fault.empty()) return context.error(use.loc, "{}", fault);
  }

  if (!check_ray_arguments(context, use, *match->intrinsic)) return context.invalid(use.loc);
  const IntrinsicSignature* signature = widen_literals(context, *match, use.arguments);
  bool has_failed = false;
  for (size_t i = 0; i < use.arguments.size(); ++i) {
    const IntrinsicParameter& parameter = signature->parameters[i];
    Expression*& argument = use.arguments[i];
    if (argument->type == parameter.type && parameter.direction == Direction::In) continue;
    argument = pass_argument(context, argument, parameter.type, parameter.direction);
    has_failed = has_failed || argument->type->is_error();
  }
  if (has_failed) return context.invalid(use.loc);
  const Action& action = match->intrinsic->action;
  if (action.lowering == Lowering::Record)
    return get_record(context, use.receiver, use.arguments.empty() ? nullptr : use.arguments[0], use.loc);
  if (action.float_op == ir::Op::FinishSharing && !use.receiver->type->element->structure().tracks_sharing)
    return context.error(use.loc, "'{}' needs a record with [NodeTrackRWInputSharing]", use.name->text);

  Expression* call =
      context.value<IntrinsicCallExpression>(use.loc, signature->result, signature, use.receiver, use.arguments);
  return match->literal_result ? convert(context, call, match->literal_result) : call;
}

}  // namespace sheen::hlsl
