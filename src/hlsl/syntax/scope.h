// Scopes, and the names that they bind.
#pragma once

#include <cstdint>

#include "hlsl/syntax/declarations.h"

namespace sheen::hlsl {

enum class ScopeKind : uint8_t { Global, Block, Namespace, Struct, Enum, TemplateArguments };

struct UsedNamespace {
  Scope* scope;
  UsedNamespace* next;
  bool is_dependent;  // A base class that a template's arguments chose, which an unqualified name does not reach.
};

struct Scope {
  ScopeKind kind;
  Scope* parent = nullptr;
  const Declaration* owner = nullptr;  // The namespace, struct or enum.
  UsedNamespace* used = nullptr;       // From `using namespace`, or a struct's bases.
  Binding* newest = nullptr;           // A block's bindings, which end with it.

  bool is_global() const { return kind == ScopeKind::Global; }
};

struct Binding {
  Identifier* name;
  Scope* scope;
  Declaration* declaration;
  Binding* overload = nullptr;  // An earlier declaration of this name and scope.
  Binding* shadowed = nullptr;  // The next of the name's global and block bindings.
  Binding* older = nullptr;     // The next of a block's bindings.
};

}  // namespace sheen::hlsl
