// Long vectors and hit objects have no place in a signature, a constant buffer or a payload.
#pragma once

#include <string>
#include <string_view>

#include "hlsl/language.h"
#include "hlsl/syntax/types.h"

namespace sheen::hlsl {

inline constexpr uint32_t kLeastMinorWithLongVectors = 9;
inline constexpr uint32_t kLeastMinorWithReordering = 9;

// Each gives a message if the type is or holds such a thing, and otherwise nothing. `place` is as in "a payload".
std::string refuse_hit_objects(const LanguageOptions& options, const Type* type, std::string_view place);
std::string refuse_in_interface(const LanguageOptions& options, const Type* type, std::string_view place);

}  // namespace sheen::hlsl
