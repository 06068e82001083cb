// From tokens to IR.
#pragma once

#include "base/diagnostics.h"
#include "hlsl/language.h"
#include "hlsl/preprocess/preprocessor.h"
#include "hlsl/syntax/tree.h"
#include "ir/module.h"

namespace sheen::hlsl {

// Parses and checks all the source. Nothing may be lowered if that reported an error.
void parse(Preprocessor& preprocessor, Identifiers& identifiers, const LanguageOptions& options, Program& program,
           Diagnostics& diagnostics);

// Fills an empty module with the entry points and what they reach. The module keeps no pointer into the program.
void lower(const Program& program, const LanguageOptions& options, ir::Module& module, Diagnostics& diagnostics);

// Likewise with these global functions, and no entry point. They become the module's first functions. One that
// they call and that is only declared has no code.
void lower_functions(const Program& program, const LanguageOptions& options, std::span<const std::string> names,
                     ir::Module& module, Diagnostics& diagnostics);

}  // namespace sheen::hlsl
