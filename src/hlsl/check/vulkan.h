// The rules of the namespace `vk`: buffer pointers, inline SPIR-V and the intrinsics that only Vulkan has.
#pragma once

#include "hlsl/check/calls.h"
#include "hlsl/check/context.h"
#include "hlsl/syntax/spirv_types.h"

namespace sheen::hlsl {

const Type* instantiate_spirv_type(Context& context, SpirvForm form, std::string_view name, TemplateArguments arguments,
                                   SourceLoc loc);
std::string describe_spirv_type(const SpirvType& type);
bool has_spirv_types(const Type* type);  // At any depth.
// Whether a cast may convert between two different types, of which one is of kind Spirv.
bool spirv_casts(const Type* from, const Type* to);

// A function of `vk`, or a method of a buffer pointer. None if the call is of anything else.
Expression* call_vulkan_intrinsic(Context& context, const Callee& callee, Expressions arguments);

// A `nointerpolation` parameter stands for an input's vertices, so its argument must be one too.
void check_vertex_argument(Context& context, const VariableDeclaration& parameter, const Expression* argument);

// Whether a global names a storage class that no application fills, and so behaves as a static.
bool is_shaders_own(const VariableDeclaration& variable);
void check_vulkan_variable(Context& context, const VariableDeclaration& variable, const Expression* initializer);

}  // namespace sheen::hlsl
