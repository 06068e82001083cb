#include "hlsl/syntax/declarations.h"

#include "base/format.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl {

std::string qualified_name(const Declaration& declaration) {
  const Scope* outer = declaration.scope;
  while (outer && outer->kind == ScopeKind::TemplateArguments) outer = outer->parent;
  const auto* structure = as<StructDeclaration>(&declaration);
  std::string name{structure && !structure->spelling.empty() ? structure->spelling : declaration.text()};
  return outer && outer->owner && outer->owner->name ? format("{}::{}", qualified_name(*outer->owner), name) : name;
}

}  // namespace sheen::hlsl
