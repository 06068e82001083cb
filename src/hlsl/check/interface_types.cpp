#include "hlsl/check/interface_types.h"

#include <algorithm>
#include <vector>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/context.h"

namespace sheen::hlsl {
namespace {

const Type* find_misfit(const Type* type, bool counts_long_vectors, std::vector<bool>& is_struct_seen) {
  type = type->innermost();
  if (type->is(TypeKind::Vector)) return counts_long_vectors && type->count > ir::kLongestShortVector ? type : nullptr;
  if (!type->is(TypeKind::Struct)) return is_object(type, ObjectFamily::HitObject) ? type : nullptr;
  const uint32_t index = type->structure().index;
  is_struct_seen.resize(std::max<size_t>(is_struct_seen.size(), index + 1));
  if (is_struct_seen[index]) return nullptr;
  is_struct_seen[index] = true;
  for (const VariableDeclaration* field : type->structure().fields) {
    if (const Type* misfit = find_misfit(field->type, counts_long_vectors, is_struct_seen)) return misfit;
  }
  return nullptr;
}

std::string refuse_misfit(const Type* type, bool counts_long_vectors, std::string_view place) {
  std::vector<bool> is_struct_seen;
  const Type* misfit = find_misfit(type, counts_long_vectors, is_struct_seen);
  if (!misfit) return {};
  return format("{} cannot be or hold '{}'{}", place, describe(misfit),
                misfit->is(TypeKind::Vector) ? ", which has more than four components" : "");
}

}  // namespace

std::string refuse_hit_objects(const LanguageOptions& options, const Type* type, std::string_view place) {
  return options.profile.minor < kLeastMinorWithReordering ? "" : refuse_misfit(type, false, place);
}

std::string refuse_in_interface(const LanguageOptions& options, const Type* type, std::string_view place) {
  return options.profile.minor < kLeastMinorWithLongVectors ? "" : refuse_misfit(type, true, place);
}

}  // namespace sheen::hlsl
