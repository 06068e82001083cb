#include "hlsl/check/names.h"

namespace sheen::hlsl {
namespace {

bool hangs_on_identifiers(const Scope* scope) { return scope->kind <= ScopeKind::Block; }

uint64_t hash_of(const Scope* scope, const Identifier* name) {
  return hash_mix(hash_mix(0, reinterpret_cast<uintptr_t>(scope)), reinterpret_cast<uintptr_t>(name));
}

bool is_used_by(const Scope* scope, const Scope* user) {
  if (scope == user) return true;
  for (const UsedNamespace* used = user->used; used; used = used->next) {
    if (is_used_by(scope, used->scope)) return true;
  }
  return false;
}

}  // namespace

void Names::close_block(Scope* block) {
  while (Binding* binding = block->newest) {
    Binding** link = &binding->name->binding;
    while (*link != binding) link = &(*link)->shadowed;
    *link = binding->shadowed;
    block->newest = std::exchange(binding->older, std::exchange(spare_, binding));
  }
}

void Names::bind(Scope* scope, Identifier* name, Declaration* declaration) {
  if (Binding* old = find_own(scope, name)) {
    old->overload = arena_.make<Binding>(*old);
    old->declaration = declaration;
    return;
  }
  Binding* binding = spare_ ? std::exchange(spare_, spare_->older) : arena_.make<Binding>();
  *binding = {name, scope, declaration};
  if (!hangs_on_identifiers(scope)) return members_.insert(hash_of(scope, name), binding);
  if (scope->is_global()) {
    globals_.emplace_back(name, binding);
  } else {
    binding->older = std::exchange(scope->newest, binding);
  }
  binding->shadowed = std::exchange(name->binding, binding);
}

void Names::hang_globals(bool hang) const {
  for (const auto& [name, binding] : globals_) name->binding = hang ? binding : nullptr;
}

void Names::use_namespace(Scope* scope, Scope* used) {
  // Lookup follows these links, so they form no cycle.
  if (!is_used_by(scope, used)) scope->used = arena_.make<UsedNamespace>(used, scope->used, false);
}

bool Names::sees(const Scope* scope, const Scope* space, bool looks_outwards) {
  return is_used_by(space, scope) || (looks_outwards && scope->parent && sees(scope->parent, space, true));
}

Binding* Names::find_own(const Scope* scope, const Identifier* name) const {
  if (!hangs_on_identifiers(scope)) {
    return members_.find(hash_of(scope, name),
                         [&](const Binding* old) { return old->scope == scope && old->name == name; });
  }
  Binding* binding = name->binding;
  while (binding && binding->scope != scope) binding = binding->shadowed;
  return binding;
}

Binding* Names::find_member(const Scope* scope, const Identifier* name) const {
  if (Binding* own = find_own(scope, name)) return own;
  for (const UsedNamespace* used = scope->used; used; used = used->next) {
    if (Binding* inherited = find_member(used->scope, name)) return inherited;
  }
  return nullptr;
}

Binding* Names::find(const Scope* scope, const Identifier* name) const {
  // Most names have one binding at most, and then the blocks on the way need no search.
  if (Binding* only = name->binding; !only || !only->shadowed) {
    const Scope* home = only ? only->scope : nullptr;
    while (scope != home && scope->kind == ScopeKind::Block && !scope->used) scope = scope->parent;
    if (scope == home) return only;
  }
  for (; scope; scope = scope->parent) {
    if (Binding* own = find_own(scope, name)) return own;
    for (const UsedNamespace* used = scope->used; used; used = used->next) {
      if (Binding* found = used->is_dependent ? nullptr : find_member(used->scope, name)) return found;
    }
  }
  return nullptr;
}

}  // namespace sheen::hlsl
