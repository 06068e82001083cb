// Finds the row of an intrinsic that takes some arguments, and works out its types.
#pragma once

#include <span>

#include "hlsl/builtins/intrinsics.h"
#include "hlsl/check/builtins.h"

namespace sheen::hlsl {

struct IntrinsicMatch : IntrinsicSignature {
  const Type* literal_result = nullptr;  // If literals alone decided the result's type: the type that it adapts as.
};

// The rows of the name that is called. A method's may be for other receivers.
std::span<const Intrinsic> candidate_rows(const IntrinsicUse& use);
bool serves(const Intrinsic& intrinsic, const Expression* receiver);

// Silent, and memoised: none if no row takes these arguments.
const IntrinsicMatch* find_match(Context& context, const IntrinsicUse& use);
// Why the row does not take these arguments; empty if their number is all that is wrong.
std::string explain_refusal(Context& context, const Intrinsic& row, const IntrinsicUse& use);

}  // namespace sheen::hlsl
