// What names stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/flags.h"
#include "base/source.h"
#include "hlsl/preprocess/token.h"
#include "hlsl/syntax/spirv_types.h"
#include "hlsl/syntax/types.h"
#include "ir/interface.h"

namespace sheen::hlsl {

struct Expression;
struct Scope;
struct Statement;

// Tree nodes are plain structs. Each family has a `kind`, and each member of it a matching `kKind`.
template <class Node, class Family>
Node* as(Family* node) {
  return node && node->kind == Node::kKind ? static_cast<Node*>(node) : nullptr;
}
template <class Node, class Family>
const Node* as(const Family* node) {
  return node && node->kind == Node::kKind ? static_cast<const Node*>(node) : nullptr;
}
template <class Node, class Family>
const Node& cast(const Family& node) {
  return static_cast<const Node&>(node);
}

enum class AttributeKind : uint8_t {
#define ATTRIBUTE(id, ...) id,
#include "hlsl/syntax/attributes.def"
#undef ATTRIBUTE
};

enum class AttributeSite : uint8_t { Loop, Selection, Function, Variable, Varying, Struct, Declaration };

inline constexpr std::string_view kAttributeNames[] = {
#define ATTRIBUTE(id, name, ...) name,
#include "hlsl/syntax/attributes.def"
#undef ATTRIBUTE
};
constexpr std::string_view attribute_name(AttributeKind kind) { return kAttributeNames[static_cast<size_t>(kind)]; }

// Already checked against its row. Only a Vulkan compile keeps those of `vk::`.
struct Attribute {
  AttributeKind kind;
  SourceLoc loc;
  uint32_t count = 0;  // Of arguments.
  int64_t integers[3] = {};
  double real = 0;
  std::string_view text;
  std::span<Expression* const> arguments;
};
using Attributes = std::span<const Attribute>;

inline const Attribute* find_attribute(Attributes attributes, AttributeKind kind) {
  for (const Attribute& attribute : attributes) {
    if (attribute.kind == kind) return &attribute;
  }
  return nullptr;
}

enum class Modifier : uint8_t {
#define MODIFIER(id, ...) id,
#include "hlsl/syntax/keywords.def"
};
using Modifiers = Flags<Modifier, uint64_t>;

// `register(t3, space1)`; one for another profile was dropped.
struct Register {
  char letter = 0;  // In lower case. Zero for a space alone.
  std::optional<uint32_t> index;
  std::optional<uint32_t> space;
  SourceLoc loc;
  bool has_profile = false;
  const Register* other = nullptr;  // Of another letter: a struct of resources may name one of each.
};

// What few declarations have: attributes before them, and the parts after a colon.
struct Annotations {
  Attributes attributes;
  std::string_view semantic;  // With its digits.
  SourceLoc semantic_loc;
  std::optional<Register> binding;
  std::optional<uint32_t> packed_offset;   // In bytes.
  std::optional<uint32_t> payload_access;  // As in ir::Field.
};
inline constexpr Annotations kNoAnnotations;

enum class DeclarationKind : uint8_t {
  Variable,
  Function,
  Struct,
  Enum,
  Constant,
  Alias,
  Namespace,
  Buffer,
  Template,
  BuiltinTemplate,
};

struct Declaration {
  DeclarationKind kind;
  SourceLoc loc;
  Identifier* name = nullptr;  // None for an unnamed struct, parameter or base class.
  Scope* scope = nullptr;      // Where it was declared.
  const Type* type = nullptr;  // As declared, not plain. A function's is its result.

  std::string_view text() const { return name ? name->text : std::string_view{}; }
};

enum class Storage : uint8_t {
  Local,
  Parameter,
  Field,
  Static,  // At file scope, in a function or in a struct.
  GroupShared,
  Uniform,  // Supplied by the application: a resource, or a member of a cbuffer or of $Globals.
};

struct BufferDeclaration;

struct VariableDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Variable;
  Storage storage = Storage::Local;
  bool is_base = false;             // Field: a base class.
  bool is_loop_counter = false;     // Local: before HLSL 2021 it outlives its `for`, and may be declared again.
  bool initializer_writes = false;  // Static: it calls or assigns.
  uint8_t first_bit = 0;            // Field: where a bit-field lies in its storage unit.
  uint8_t bit_width = 0;            // Field: zero unless it is a bit-field.
  // Dense. Local, Parameter: within the function. Field: its storage unit's, which bit-fields share.
  // Otherwise within Program::globals.
  uint32_t index = 0;
  Modifiers modifiers;
  const Annotations* annotations = &kNoAnnotations;
  Expression* initializer = nullptr;          // Of the plain type. A parameter's is its default.
  const BufferDeclaration* buffer = nullptr;  // The cbuffer or tbuffer around a Uniform.
};

enum class Direction : uint8_t { In, Out, InOut };

inline Direction direction_of(const VariableDeclaration& parameter) {
  if (parameter.modifiers.has(Modifier::InOut)) return Direction::InOut;
  if (!parameter.modifiers.has(Modifier::Out)) return Direction::In;
  return parameter.modifiers.has(Modifier::In) ? Direction::InOut : Direction::Out;
}

// A prototype and its definition are one declaration, with the definition's parameters.
struct FunctionDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Function;
  uint32_t index = 0;        // Within Program::functions.
  uint32_t local_count = 0;  // Parameters and locals.
  SourceLoc first_call;
  bool is_specialized = false;  // By `template<>`, which outranks its template's definition.
  const FunctionDeclaration* first_caller = nullptr;
  Modifiers modifiers;
  const Annotations* annotations = &kNoAnnotations;
  std::span<VariableDeclaration*> parameters;
  const StructDeclaration* receiver = nullptr;  // The type of `this`, if it has one.
  Statement* body = nullptr;                    // None if it was never defined.
  struct PendingBody* pending = nullptr;        // The checker's: a template's body that waits for a first call.
  TemplateArguments template_arguments;
};

// How much there is of a type, by the measures that base/limits.h bounds.
struct Bulk {
  uint32_t depth = 0;
  uint32_t fields = 0;  // At any depth, counting an array's element once.
  uint64_t values = 1;  // Scalars, objects and empty structs.
};

struct StructDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Struct;
  uint32_t index = 0;  // Dense, below Program::struct_count.
  bool is_complete = false;
  bool is_class = false;  // Only its mangled name shows it.
  bool is_interface = false;
  bool is_final = false;
  bool is_payload = false;      // `[raypayload]`
  bool tracks_sharing = false;  // `[NodeTrackRWInputSharing]`
  std::optional<ir::SubobjectKind> subobject;
  bool has_objects = false;  // At any depth.
  uint64_t leaf_count = 0;   // Of scalars and objects, at any depth.
  Bulk bulk;
  std::span<VariableDeclaration*> fields;  // Base classes first.
  Scope* members = nullptr;
  struct TemplateDeclaration* generic = nullptr;  // What it is an instance of.
  std::string_view spelling;                      // An instance's name, with its arguments.
  TemplateArguments template_arguments;
};

inline const StructDeclaration& Type::structure() const { return cast<StructDeclaration>(*declaration); }
inline bool is_subobject(const Type* type) { return type->is(TypeKind::Struct) && type->structure().subobject; }

struct EnumDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Enum;
  bool is_scoped = false;
  bool is_stored_unsigned = false;  // In bit-fields and in reflection it is a `uint`, though it computes as `int`.
  std::span<struct ConstantDeclaration*> enumerators;
  Scope* members = nullptr;
};

inline bool is_scoped_enum(const Type* type) {
  return type->is(TypeKind::Enum) && cast<EnumDeclaration>(*type->declaration).is_scoped;
}
inline bool is_unsigned_enum(const Type* type) {
  return type->is(TypeKind::Enum) && cast<EnumDeclaration>(*type->declaration).is_stored_unsigned;
}

// An enumerator, a template's value parameter or a built-in constant.
struct ConstantDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Constant;
  int64_t value = 0;
  uint8_t least_minor = 0;  // Of Shader Model 6.
};

// A typedef, a template's type parameter or a built-in type's name.
struct AliasDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Alias;
  Modifiers modifiers;
  Attributes attributes;      // What is declared with it has them too.
  bool is_dependent = false;  // On the parameters of the template around it.
};

struct NamespaceDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Namespace;
  Scope* members = nullptr;
};

// A cbuffer or tbuffer. Its members follow it in Program::globals.
struct BufferDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::Buffer;
  uint32_t index = 0;  // Within Program::globals.
  bool is_texture_buffer = false;
  const Annotations* annotations = &kNoAnnotations;
};

// `vector`, `matrix`, or an object that takes arguments.
struct BuiltinTemplateDeclaration : Declaration {
  static constexpr DeclarationKind kKind = DeclarationKind::BuiltinTemplate;
  TypeKind makes = TypeKind::Object;
  ObjectKind object{};
  SpirvForm spirv = SpirvForm::None;
};

// With the namespaces and structs around it: `outer::Inner<float>`.
std::string qualified_name(const Declaration& declaration);

}  // namespace sheen::hlsl
