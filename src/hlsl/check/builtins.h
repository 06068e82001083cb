// All that the checker asks of the tables in builtins/. No argument here has the error type.
#pragma once

#include <string>

#include "hlsl/check/context.h"

namespace sheen::hlsl {

// Binds the name, in the global scope and in `vk`, to whatever type, template, constant, struct, heap or namespace is
// built in under it. It is called once for a name, before its first lookup, so nothing is made at start-up.
void declare_builtins(Context& context, Identifier* name);
// For a name that was not found: why not, as a whole message, if HLSL has it under other options. Otherwise empty.
std::string explain_missing_builtin(const Context& context, const Identifier* name);

// `vector<T, n>`, `matrix<T, r, c>` or an object, with defaults filled in and the arguments checked.
const Type* instantiate_builtin(Context& context, const BuiltinTemplateDeclaration& generic,
                                TemplateArguments arguments, SourceLoc loc);
std::string describe_object(const Type* object);

// Whether an intrinsic function has this name. `scope` is the one that qualified it, or none.
bool is_intrinsic(Context& context, const Scope* scope, const Identifier* name);

struct IntrinsicUse {
  const Scope* scope;
  const Identifier* name;
  SourceLoc loc;
  Expression* receiver;  // An object, for a method.
  TemplateArguments template_arguments;
  Expressions arguments;  // In the arena already.
};

// Silent, and memoised: none if no row takes these arguments.
const IntrinsicSignature* match_intrinsic(Context& context, const IntrinsicUse& use);
// Matches, converts the arguments, and reports what is wrong.
Expression* call_intrinsic(Context& context, const IntrinsicUse& use);

// `object[index]`: a resource, a patch, a heap, or what `.mips` and `.sample` gave.
Expression* index_object(Context& context, Expression* object, Expression* index, SourceLoc loc);
// `records.Get(index)`; the index may be none.
Expression* get_record(Context& context, Expression* records, Expression* index, SourceLoc loc);
// `object.name` without a call, unless the object has contents.
Expression* object_member(Context& context, Expression* object, const Identifier* name, SourceLoc loc);
// The T of a ConstantBuffer<T> or TextureBuffer<T>; none for any other type.
const Type* contents_of(const Type* type);
// Whether one object type implicitly converts to another, as a heap's element does to a resource.
bool object_converts(const Type* from, const Type* to);
// Whether it is bound by the application: false for a patch, a stream or a ray query.
bool is_resource(const Type* object);
// 'b', 't', 'u' or 's'.
char register_letter(const Type* resource);

}  // namespace sheen::hlsl
