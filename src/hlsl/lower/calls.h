// Calls of the program's own functions, and the other side of them.
#pragma once

#include <span>

#include "hlsl/lower/place.h"

namespace sheen::hlsl::lowering {

// The arguments' indices, in the order in which DXC evaluates them. For SPIR-V that is from the left. For DXIL it is
// first those that it takes the address of, from the left, and then the others from the right.
template <class HasAddress>
SmallVector<uint32_t> evaluation_order(const Function& function, size_t count, HasAddress has_address) {
  SmallVector<uint32_t> order;
  const auto is_early = [&](uint32_t i) { return function.options.is_vulkan || has_address(i); };
  for (uint32_t i = 0; i < count; ++i) {
    if (is_early(i)) order.push_back(i);
  }
  for (auto i = static_cast<uint32_t>(count); i-- > 0;) {
    if (!is_early(i)) order.push_back(i);
  }
  return order;
}

ValueId call(Function& function, const CallExpression& expression);
// Of a function that is not a method. An `in` argument has its parameter's type.
ValueId call(Function& function, const FunctionDeclaration& callee, std::span<const Place> arguments);

// Counts a function that is no method as called, by a caller outside the source.
ir::FunctionId request(Shader& shader, const FunctionDeclaration& declaration);

// Gives a body to each function that has been called, and to those that they call.
void lower_called_functions(Shader& shader);

}  // namespace sheen::hlsl::lowering
