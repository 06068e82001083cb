#include "hlsl/check/attributes.h"

#include <algorithm>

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

// DXC gives these a meaning, so to ignore them would be to compile another shader.
constexpr std::string_view kNotBuilt[] = {"clipplanes"};

}  // namespace

std::optional<AttributeKind> find_attribute_kind(Context& context, std::string_view name, SourceLoc loc) {
  const bool is_vulkan = name.starts_with("vk::");
  if (is_vulkan && !context.options.is_vulkan) return std::nullopt;
  for (const AttributeInfo& row : kAttributes) {
    if (equal_ignoring_case(row.name, name)) return static_cast<AttributeKind>(&row - kAttributes);
  }
  if (std::ranges::any_of(kNotBuilt, [&](std::string_view row) { return equal_ignoring_case(row, name); })) {
    context.error(loc, "the attribute '{}' is not supported yet", name);
  } else {
    context.warning(Warning::UnknownAttributes, loc, "the attribute '{}' is unknown, and is ignored", name);
  }
  return std::nullopt;
}

std::optional<Attribute> check_attribute(Context& context, AttributeKind kind, Expressions arguments, SourceLoc loc) {
  const AttributeInfo& row = info(kind);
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
    const bool wants_text = row.arguments[repeats ? std::min(i, row.arguments.size() - 2) : i] == 's';
    const auto* variable = as<VariableExpression>(argument);
    const auto* text = as<StringExpression>(variable ? variable->variable->initializer : argument);
    const std::optional<Number> number = evaluate(argument);
    if (wants_text ? !text : !number) {
      context.error(argument->loc, "argument {} of '{}' must be a constant {}", i + 1, row.name,
                    wants_text ? "string" : "number");
      return std::nullopt;
    }
    if (wants_text) {
      attribute.text = text->text;
    } else if (i < std::size(attribute.integers)) {
      attribute.integers[i] = convert_number(*number, argument->type->scalar, ScalarKind::Int64).integer;
      attribute.real = convert_number(*number, argument->type->scalar, ScalarKind::Double).real;
    }
  }
  check_node_attribute(context, attribute, arguments);
  return attribute;
}

void check_attribute_sites(Context& context, Attributes attributes, Flags<AttributeSite> sites) {
  for (const Attribute& attribute : attributes) {
    const AttributeInfo& row = info(attribute.kind);
    if (row.site == AttributeSite::Declaration && sites.has_any({AttributeSite::Function, AttributeSite::Variable}))
      continue;
    if (sites.has(row.site)) continue;
    const std::string message = format("'{}' belongs before {}", row.name, kSiteNames[static_cast<size_t>(row.site)]);
    if (row.name.starts_with("vk::")) {
      context.report(attribute.loc, message);
    } else {
      context.warning(Warning::AttributeStatement, attribute.loc, "{}, and is ignored", message);
    }
  }
}

}  // namespace sheen::hlsl
