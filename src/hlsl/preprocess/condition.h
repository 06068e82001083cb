// The expression of an `#if` or `#elif`.
#pragma once

#include "hlsl/preprocess/expander.h"
#include "hlsl/preprocess/source_files.h"

namespace sheen::hlsl {

struct ConditionContext {
  Expander& expander;
  Diagnostics& diagnostics;
  SourceFiles& files;
  SourceFiles::Includers includers;
};

// `end` is the end of the line. An expression with an error is false.
bool evaluate_condition(Tokens line, SourceLoc end, const ConditionContext& context);

// The file that `"name"` or `< name >` names. Gives nothing for any other tokens.
std::optional<IncludeName> include_name(Tokens tokens);

}  // namespace sheen::hlsl
