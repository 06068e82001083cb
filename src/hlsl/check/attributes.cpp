#include "hlsl/check/attributes.h"

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/nodes.h"

namespace sheen::hlsl {
namespace {

struct AttributeInfo {
  std::string_view name;
  AttributeSite site;
  std::string_view arguments;
  uint32_t required;
};

constexpr AttributeInfo kAttributes[] = {
#define ATTRIBUTE(id, name, site, arguments, required) {name, AttributeSite::site, arguments, required},
#include "hlsl/syntax/attributes.def"
#undef ATTRIBUTE
};
const AttributeInfo& info(AttributeKind kind) { return kAttributes[static_cast<size_t>(kind)]; }

// By AttributeSite.
constexpr std::string_view kSiteNames[] = {"a loop",
                                           "an 'if' or a 'switch'",
                                           "a function",
                                           "a variable",
                                           "a function, a parameter or a field",
                                           "the name of a struct",
                                           "a declaration"};

std::string suggest_attribute(std::string_view name) {
  Nearest nearest(name);
  for (const AttributeInfo& row : kAttributes) nearest.consider(row.name);
  return nearest.hint();
}

// DXC takes what is no unsigned integer as zero. For `unroll`, it takes any variable as its initialiser.
std::optional<Number> count_argument(Context& context, const Attribute& attribute, const Expression* argument) {
  const auto* name = attribute.kind == AttributeKind::Unroll ? as<VariableExpression>(argument) : nullptr;
  if (name) argument = name->variable->initializer;
  const std::optional<Number> number = argument ? evaluate(argument) : Number{};
  if (!number) return std::nullopt;
  const bool is_integer = argument && info(argument->type->scalar).is_integer();
  if (!is_integer || number->integer < 0) {
    context.warning(Warning::AttributeType, attribute.loc, "'{}' takes a constant that is an unsigned integer",
                    attribute_name(attribute.kind));
  }
  return is_integer ? number : Number{};
}

}  // namespace

std::optional<AttributeKind> find_attribute_kind(Context& context, std::string_view name, SourceLoc loc) {
  const bool is_vulkan = name.starts_with("vk::");
  if (is_vulkan && !context.options.is_vulkan) {
    if (!context.options.is_kernel)
      context.warning(Warning::IgnoredAttributes, loc, "'{}' is ignored without -spirv", name);
    return std::nullopt;
  }
  for (const AttributeInfo& row : kAttributes) {
    if (equal_ignoring_case(row.name, name)) return static_cast<AttributeKind>(&row - kAttributes);
  }
  context.warning(Warning::UnknownAttributes, loc, "the attribute '{}' is unknown, and is ignored{}", name,
                  suggest_attribute(name));
  return std::nullopt;
}

std::optional<Attribute> check_attribute(Context& context, AttributeKind kind, Expressions arguments, SourceLoc loc) {
  const AttributeInfo& row = info(kind);
  const bool is_hint = row.site == AttributeSite::Loop || row.site == AttributeSite::Selection;
  if (is_hint) arguments = arguments.first(std::min(arguments.size(), row.arguments.size()));
  const bool repeats = row.arguments.ends_with('*');
  if (repeats && arguments.size() < row.required) {
    context.error(loc, "too few arguments for '{}'", row.name);
    return std::nullopt;
  }
  if (arguments.size() < row.required || (!repeats && arguments.size() > row.arguments.size())) {
    const std::string least = row.required == row.arguments.size() ? "" : format("{} to ", row.required);
    context.error(loc, "'{}' takes {}{} arguments, not {}", row.name, least, row.arguments.size(), arguments.size());
    return std::nullopt;
  }
  Attribute attribute{kind, loc, static_cast<uint32_t>(arguments.size())};
  attribute.arguments = arguments;
  context.program.has_inline_spirv |= row.site == AttributeSite::Declaration;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Expression* argument = arguments[i];
    if (argument->type->is_error()) return std::nullopt;
    const char wanted = row.arguments[repeats ? std::min(i, row.arguments.size() - 2) : i];
    if (wanted == 'e') continue;
    const bool wants_text = wanted == 's';
    const auto* variable = as<VariableExpression>(argument);
    const auto* text = as<StringExpression>(variable ? variable->variable->initializer : argument);
    const bool wants_count = wanted == 'i' && !row.name.starts_with("vk::");
    const std::optional<Number> number =
        wants_count ? count_argument(context, attribute, argument) : evaluate(argument);
    if (wants_text ? !text : !number) {
      context.error(argument->loc, "argument {} of '{}' must be a constant {}", i + 1, row.name,
                    wants_text ? "string" : "number");
      return std::nullopt;
    }
    if (wants_text) {
      attribute.text = text->text;
    } else if (wants_count) {
      attribute.integers[i] = number->integer;
    } else if (i < std::size(attribute.integers)) {
      attribute.integers[i] = convert_number(*number, argument->type->scalar, ScalarKind::Int64).integer;
      attribute.real = convert_number(*number, argument->type->scalar, ScalarKind::Double).real;
    }
  }
  check_node_attribute(context, attribute, arguments);
  return check_attribute_values(context, attribute) ? std::optional{attribute} : std::nullopt;
}

void check_attribute_sites(Context& context, Attributes attributes, Flags<AttributeSite> sites) {
  for (const Attribute& attribute : attributes) {
    const AttributeInfo& row = info(attribute.kind);
    if (row.site == AttributeSite::Declaration && sites.has_any({AttributeSite::Function, AttributeSite::Variable}))
      continue;
    if (sites.has(row.site)) continue;
    const std::string message = format("'{}' belongs before {}", row.name, kSiteNames[static_cast<size_t>(row.site)]);
    if (row.name.starts_with("vk::") ||
        (row.site == AttributeSite::Function && attribute.kind != AttributeKind::NoInline)) {
      context.report(attribute.loc, message);
    } else {
      context.warning(Warning::AttributeStatement, attribute.loc, "{}, and is ignored", message);
    }
  }
}

}  // namespace sheen::hlsl
