// Questions about whole types.
#pragma once

#include <cstdint>

#include "hlsl/syntax/declarations.h"

namespace sheen::hlsl {

// Whether it is or holds an object.
bool has_objects(const Type* type);
// False for void, an unfinished struct, an unbounded array, and arrays of those.
bool is_complete(const Type* type);
// How many scalars and objects it holds.
uint64_t leaf_count(const Type* type);
Bulk bulk_of(const Type* type);
// The numeric, enum or object type that holds the leaf at that position.
const Type* leaf_holder(const Type* type, uint64_t leaf);
// What `sizeof` gives: the size in a structured buffer.
uint64_t size_of(const Type* type);
bool derives_from(const Type* derived, const Type* base);

}  // namespace sheen::hlsl
