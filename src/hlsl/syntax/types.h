// HLSL's types, interned so that equal types have equal addresses.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/hash_index.h"
#include "ir/types.h"

namespace sheen::hlsl {

struct Declaration;
struct EnumDeclaration;
struct StructDeclaration;
struct Type;
enum class ObjectKind : uint8_t;  // The rows of builtins/objects.def.

enum class ScalarKind : uint8_t {
  Bool,
  LiteralInt,
  Min12Int,
  Min16Int,
  Min16Uint,
  NativeMin12Int,  // Under -enable-16bit-types a minimum-precision type has 16 bits, but is still a type of its own.
  NativeMin16Int,
  NativeMin16Uint,
  Int16,
  Uint16,
  Int,
  Uint,
  Int64,
  Uint64,
  PackedInt8,
  PackedUint8,
  LiteralFloat,
  Min10Float,
  Min16Float,
  NativeMin10Float,
  NativeMin16Float,
  Float16,
  Half,  // What `half` names without -enable-16bit-types: 32 bits, but a type of its own.
  Float,
  Double,
};

struct ScalarKindInfo {
  std::string_view name;
  ir::Scalar declared;     // Literals are evaluated in this type, but never reach the IR.
  uint8_t least_bits = 0;  // What a minimum-precision name promises.

  constexpr bool is_float() const { return ir::info(declared).is_float; }
  constexpr bool is_integer() const { return !is_float() && declared != ir::Scalar::Bool; }
  constexpr bool is_signed() const { return ir::info(declared).is_signed; }
  constexpr bool is_unsigned() const { return is_integer() && !is_signed(); }
  constexpr bool is_minimum() const { return ir::info(declared).is_minimum; }
  constexpr uint32_t bits() const { return ir::info(declared).bits; }
};

inline constexpr ScalarKindInfo kScalarKinds[] = {
    {"bool", ir::Scalar::Bool},
    {"literal int", ir::Scalar::I64},
    {"min12int", ir::Scalar::MinI16, 12},
    {"min16int", ir::Scalar::MinI16, 16},
    {"min16uint", ir::Scalar::MinU16, 16},
    {"min12int", ir::Scalar::I16, 12},
    {"min16int", ir::Scalar::I16, 16},
    {"min16uint", ir::Scalar::U16, 16},
    {"int16_t", ir::Scalar::I16},
    {"uint16_t", ir::Scalar::U16},
    {"int", ir::Scalar::I32},
    {"uint", ir::Scalar::U32},
    {"int64_t", ir::Scalar::I64},
    {"uint64_t", ir::Scalar::U64},
    {"int8_t4_packed", ir::Scalar::U32},
    {"uint8_t4_packed", ir::Scalar::U32},
    {"literal float", ir::Scalar::F64},
    {"min10float", ir::Scalar::MinF16, 10},
    {"min16float", ir::Scalar::MinF16, 16},
    {"min10float", ir::Scalar::F16, 10},
    {"min16float", ir::Scalar::F16, 16},
    {"float16_t", ir::Scalar::F16},
    {"half", ir::Scalar::F32},
    {"float", ir::Scalar::F32},
    {"double", ir::Scalar::F64},
};
constexpr const ScalarKindInfo& info(ScalarKind kind) { return kScalarKinds[static_cast<size_t>(kind)]; }
constexpr bool is_literal(ScalarKind kind) {
  return kind == ScalarKind::LiteralInt || kind == ScalarKind::LiteralFloat;
}

// The kind that computes as this one does, from which only overloads and templates tell it.
constexpr ScalarKind computed_as(ScalarKind kind) {
  switch (kind) {
    case ScalarKind::Min12Int: return ScalarKind::Min16Int;
    case ScalarKind::NativeMin12Int:
    case ScalarKind::NativeMin16Int: return ScalarKind::Int16;
    case ScalarKind::NativeMin16Uint: return ScalarKind::Uint16;
    case ScalarKind::Min10Float: return ScalarKind::Min16Float;
    case ScalarKind::NativeMin10Float:
    case ScalarKind::NativeMin16Float: return ScalarKind::Float16;
    default: return kind;
  }
}

enum class TypeKind : uint8_t {
  Scalar,
  Vector,
  Matrix,
  Enum,
  Array,
  Struct,
  Object,  // A resource, patch, stream or other built-in class.
  Spirv,   // A buffer pointer, or a type of inline SPIR-V.
  String,
  Void,
  Error,      // Of what was already reported: whatever meets it stays silent.
  Dependent,  // A pattern over a template's parameters, used only to deduce them.
};

enum class Orientation : uint8_t { Default, RowMajor, ColumnMajor };

struct TemplateArgument {
  enum class Kind : uint8_t { Unknown, Type, Value, Template, Parameter };

  Kind kind = Kind::Unknown;
  const Type* type = nullptr;  // The argument, the type of its value, or one whose declaration is the template.
  int64_t value = 0;           // In a pattern, the index of the value or template parameter that it is.
  bool is_const = false;
  bool is_volatile = false;

  bool operator==(const TemplateArgument&) const = default;
};
using TemplateArguments = std::span<const TemplateArgument>;

struct Type {
  TypeKind kind = TypeKind::Error;
  ScalarKind scalar = ScalarKind::Bool;  // Scalar, Vector, Matrix, Enum.
  uint8_t rows = 1;                      // Matrix.
  Orientation orientation = Orientation::Default;
  ir::Normalization normalization = ir::Normalization::None;
  ObjectKind object{};
  uint8_t query_flags = 0;  // A ray query's second argument, which is below 64.
  // Components of a vector, columns of a matrix, elements of an array (0: unbounded), or an object's value argument.
  uint32_t count = 1;
  const Type* element = nullptr;             // Of an array, or an object's type argument.
  const Declaration* declaration = nullptr;  // Struct, Enum.
  // Without orientation and normalization, which say how memory holds a value. Expressions have plain types.
  const Type* plain = nullptr;

  bool is(TypeKind wanted) const { return kind == wanted; }
  bool is_numeric() const { return kind <= TypeKind::Matrix; }
  bool is_error() const { return kind >= TypeKind::Error; }
  bool is_literal() const { return is_numeric() && hlsl::is_literal(scalar); }
  uint32_t components() const { return rows * count; }  // Of a numeric type or an enum.
  const StructDeclaration& structure() const;
  const Type* innermost() const { return kind == TypeKind::Array ? element->innermost() : this; }
};

class Types {
 public:
  explicit Types(Arena& arena);

  const Type* error() const { return error_; }
  const Type* void_type() const { return void_; }
  const Type* string() const { return string_; }
  const Type* scalar(ScalarKind kind) const { return scalars_[static_cast<size_t>(kind)]; }
  const Type* vector(ScalarKind kind, uint32_t count);
  const Type* matrix(ScalarKind kind, uint32_t rows, uint32_t columns);
  const Type* array(const Type* element, uint32_t count);
  const Type* object(ObjectKind kind, const Type* element = nullptr, uint32_t value = 0);
  const Type* ray_query(ObjectKind kind, uint32_t ray_flags, uint8_t query_flags) {
    return intern({.kind = TypeKind::Object, .object = kind, .query_flags = query_flags, .count = ray_flags});
  }
  // A plain scalar, vector or matrix of the same shape.
  const Type* with_scalar(const Type* shape, ScalarKind kind);
  // These two look through arrays.
  const Type* with_orientation(const Type* matrix, Orientation orientation);
  const Type* with_normalization(const Type* numeric, ir::Normalization normalization);
  // A new type, equal to no other.
  const Type* add(const Type& type);

 private:
  static constexpr size_t kKinds = std::size(kScalarKinds);

  const Type* intern(const Type& type);

  Arena& arena_;
  HashIndex<const Type*> index_;
  const Type* error_;
  const Type* void_;
  const Type* string_;
  const Type* scalars_[kKinds];
  const Type* short_vectors_[kKinds][4] = {};
};

}  // namespace sheen::hlsl
