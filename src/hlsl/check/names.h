// The symbol table. Global and block bindings hang on their identifiers, so most lookups hash nothing.
#pragma once

#include <vector>

#include "base/arena.h"
#include "base/hash_index.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl {

class Names {
 public:
  Names(Arena& arena, Arena& lasting)
      : arena_(arena), lasting_(lasting), global_(add_scope(ScopeKind::Global, nullptr)) {}

  Scope* global() const { return global_; }
  Scope* add_scope(ScopeKind kind, Scope* parent, const Declaration* owner = nullptr) {
    return (kind == ScopeKind::Block ? lasting_ : arena_).make<Scope>(kind, parent, owner);
  }
  void close_block(Scope* block);

  // What the scope already bound to the name goes behind it, on the list of overloads.
  void bind(Scope* scope, Identifier* name, Declaration* declaration);
  // Makes the names of a namespace, or of a base class, visible in the scope.
  void use_namespace(Scope* scope, Scope* used);

  // Whether a lookup in the scope reaches the members of a namespace.
  static bool sees(const Scope* scope, const Scope* space, bool looks_outwards);

  // What the scope itself declares.
  Binding* find_own(const Scope* scope, const Identifier* name) const;
  // That, or what its base classes and used namespaces do.
  Binding* find_member(const Scope* scope, const Identifier* name) const;
  // From the scope outwards.
  Binding* find(const Scope* scope, const Identifier* name) const;

  // Takes the global bindings off their identifiers, which outlast a program, or puts them back. No block is open.
  void hang_globals(bool hang) const;

 private:
  Arena& arena_;
  Arena& lasting_;
  Scope* global_;
  Binding* spare_ = nullptr;  // Those of closed blocks, linked by `older`.
  HashIndex<Binding*> members_;
  std::vector<std::pair<Identifier*, Binding*>> globals_;
};

}  // namespace sheen::hlsl
