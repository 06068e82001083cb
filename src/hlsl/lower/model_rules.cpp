#include "hlsl/lower/model_rules.h"

#include "hlsl/check/interface_types.h"

namespace sheen::hlsl::lowering {

void check_interface_types(Shader& shader, const FunctionDeclaration& function) {
  const auto check = [&](const Declaration& declaration, std::string_view place) {
    const std::string fault = refuse_in_interface(shader.options, declaration.type, place);
    if (!fault.empty()) shader.diagnostics.fatal(declaration.loc, "{}", fault);
  };
  for (const VariableDeclaration* parameter : function.parameters) check(*parameter, "a shader's parameter");
  check(function, "a shader's result");
}

void check_early_uses(Shader& shader) {
  for (const EarlyUse& use : shader.program.early_uses) {
    if (use.function && !shader.usage[*use.function].is_reached) continue;
    shader.diagnostics.warning(Warning::AvailabilityConstant, use.loc, "'{}' is part of Shader Model 6.{}",
                               use.constant->text(), use.least_minor);
  }
}

}  // namespace sheen::hlsl::lowering
