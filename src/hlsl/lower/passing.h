// What separately compiled functions hand to each other, as Passed globals: payloads, attributes and arguments.
#pragma once

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

// Whether a function may be declared here and defined in another library.
inline bool links_later(const LanguageOptions& options) {
  return options.profile.stage == ir::Stage::Library && !options.is_vulkan && !options.is_kernel;
}

bool has_linkable_signature(const LanguageOptions& options, const FunctionDeclaration& function);

// Adds the entry point of a ray-tracing stage or an exported function. Its globals are `this`, its result and its
// parameters, as far as it has them. For a kernel, an export is a compute shader of one thread, and a call buffer holds
// them.
void lower_passing_entry(Shader& shader, const Root& root);

// The address of what `TraceRay`, `CallShader` or `ReportHit` hands over. All calls with one type share it.
ValueId outgoing_data(Function& function, const Type* type, ir::Passing passing);

// Takes the operands that a `call` would, and gives its result.
ValueId call_external(Function& function, const FunctionDeclaration& callee, Values operands);

}  // namespace sheen::hlsl::lowering
