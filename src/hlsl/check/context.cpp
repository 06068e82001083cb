#include "hlsl/check/context.h"

#include <algorithm>

#include "base/limits.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {

std::string describe(const Type* type) {
  const std::string_view scalar = info(type->scalar).name;
  switch (type->kind) {
    case TypeKind::Scalar: return std::string{scalar};
    case TypeKind::Vector:
      return format(type->count > 4 || type->is_literal() ? "vector<{}, {}>" : "{}{}", scalar, type->count);
    case TypeKind::Matrix: return format("{}{}x{}", scalar, uint32_t{type->rows}, type->count);
    case TypeKind::Enum:
    case TypeKind::Struct: return type->declaration->name ? qualified_name(*type->declaration) : "(unnamed)";
    case TypeKind::Array: {
      std::string text = describe(type->innermost());
      for (; type->is(TypeKind::Array); type = type->element) text += type->count ? format("[{}]", type->count) : "[]";
      return text;
    }
    case TypeKind::Object: return describe_object(type);
    case TypeKind::Spirv: return describe_spirv_type(*as_spirv(type));
    case TypeKind::String: return "string";
    case TypeKind::Void: return "void";
    case TypeKind::Error:
    case TypeKind::Dependent: break;
  }
  return "?";
}

void Context::report(SourceLoc loc, const std::string& message) {  // NOLINT(readability-make-member-function-const)
  if (at.failures) {
    ++*at.failures;
  } else {
    diagnostics.error(loc, "{}", message);
    note_instances();
  }
}

void Context::count_repeated(uint64_t tokens, SourceLoc loc) {
  if ((repeated_tokens += tokens) > limits::kRepeatedTokens)
    diagnostics.fatal(loc, "templates and default arguments expand to more than {} tokens", limits::kRepeatedTokens);
}

void Context::note_instances() const {
  constexpr uint32_t kMostShown = 8;
  const FunctionDeclaration* function = at.function;
  for (uint32_t level = 0; level < std::min(at.instantiation_depth, kMostShown) && function; ++level) {
    std::string arguments;
    for (const TemplateArgument& argument : function->template_arguments) {
      arguments += arguments.empty() ? "<" : ", ";
      arguments +=
          argument.kind == TemplateArgument::Kind::Type ? describe(argument.type) : std::to_string(argument.value);
    }
    diagnostics.note(function->first_call, "in '{}{}{}', which is called here", qualified_name(*function), arguments,
                     arguments.empty() ? "" : ">");
    function = function->first_caller;
  }
}

}  // namespace sheen::hlsl
