// An LLVM 3.7 module as the records that its bitcode holds. Only values are symbolic: a file numbers them in one
// sequence, which would shift whenever a constant or a declaration was added.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/arena.h"
#include "base/hash_index.h"
#include "base/id.h"
#include "dxil/bitcode/codes.h"

namespace sheen::dxil::bitcode {

using TypeId = Id<struct Type>;
using MetadataId = Id<struct Metadata>;

// One field of a record: a value, or a small number that stands for itself.
class Operand {
 public:
  // Values are in the order of their numbering. A Local counts the function's parameters, and then its
  // instructions that give a value. Metadata is a call's argument.
  enum class Kind : uint8_t { Variable, Function, Constant, Local, Literal, Metadata, None };

  static constexpr uint32_t kIndexBits = 29;

  constexpr Operand() = default;
  constexpr Operand(Kind kind, uint32_t index) : bits_(static_cast<uint32_t>(kind) << kIndexBits | index) {}
  // NOLINTBEGIN(google-explicit-constructor): a record is written as a plain list.
  constexpr Operand(uint32_t number) : Operand(Kind::Literal, number) {}
  constexpr Operand(TypeId type) : Operand(type.index) {}
  template <class Code>
  requires std::is_enum_v<Code>
  constexpr Operand(Code code) : Operand(static_cast<uint32_t>(code)) {}
  // NOLINTEND(google-explicit-constructor)

  constexpr Kind kind() const { return static_cast<Kind>(bits_ >> kIndexBits); }
  constexpr uint32_t index() const { return bits_ & ((1U << kIndexBits) - 1); }
  constexpr uint32_t bits() const { return bits_; }
  constexpr explicit operator bool() const { return kind() != Kind::None; }
  constexpr bool operator==(const Operand&) const = default;

 private:
  uint32_t bits_ = static_cast<uint32_t>(Kind::None) << kIndexBits;
};
using Value = Operand;
using Operands = std::span<const Operand>;

struct Type {
  TypeCode code;
  std::string_view name;  // NamedStruct, Opaque.
  Operands operands;
};

struct Constant {
  TypeId type;
  ConstantCode code;
  uint64_t bits = 0;               // Integer (sign-extended), Float.
  Operands operands;               // Aggregate, Cast, Element, InBoundsElement.
  std::span<const uint64_t> data;  // Data, and strings.
};

struct Variable {
  std::string_view name;
  TypeId type;  // Of its contents.
  uint32_t address_space = 0;
  bool is_constant = false;
  Linkage linkage = Linkage::Internal;
  uint32_t alignment = 0;  // In bytes.
  Value initializer;
  bool has_unnamed_address = false;
};

struct FunctionAttribute {
  static constexpr uint32_t kWholeFunction = UINT32_MAX;

  Attribute kind = Attribute::Text;
  std::string_view key;  // Text.
  std::string_view value;
  uint64_t number = 0;               // Of the few kinds that take one.
  uint32_t target = kWholeFunction;  // Or zero for the result, or one more than a parameter's index.

  bool operator==(const FunctionAttribute&) const = default;
};

struct Instruction {
  InstructionCode code;
  bool gives_value;
  uint32_t operand_count;
};

struct Attachment {
  uint32_t instruction;
  uint32_t kind;
  MetadataId node;
};

struct DebugLocation {
  uint32_t instruction;
  uint32_t line;
  uint32_t column;
  MetadataId scope;
  MetadataId inlined_at;
};

struct LocalName {
  bool is_block;
  uint32_t index;  // Of the block or the Local.
  std::string_view text;
};

// Each terminator ends a block. Without `value_types`, only a phi may use a value that comes later.
struct Body {
  uint32_t parameter_count = 0;
  uint32_t block_count = 0;
  uint32_t value_count = 0;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;  // Of all the instructions, end to end.
  std::vector<Attachment> attachments;
  std::vector<DebugLocation> locations;  // In order.
  std::vector<LocalName> names;
  std::vector<TypeId> value_types;    // By Local.
  std::vector<Value> local_metadata;  // Locals as metadata, which are numbered after the module's.

  Value add(InstructionCode code, bool gives_value, Operands fields) {
    instructions.push_back({code, gives_value, static_cast<uint32_t>(fields.size())});
    operands.insert(operands.end(), fields.begin(), fields.end());
    return gives_value ? Value{Value::Kind::Local, value_count++} : Value{};
  }
};

struct Function {
  std::string_view name;
  TypeId type;
  uint32_t attributes = 0;  // One more than an index into Module::attribute_lists, or zero.
  Body body;                // Empty in a declaration.
  Linkage linkage = Linkage::External;
  uint32_t alignment = 0;
};

struct Metadata {
  MetadataCode code;
  TypeId type;  // Value.
  Value value;
  std::string_view text;                 // String.
  std::span<const MetadataId> children;  // Node, DistinctNode. An absent one is null.
  std::span<const uint64_t> fields;      // Debug information. One that names metadata is one more than its id.
};

struct NamedMetadata {
  std::string_view name;
  std::span<const MetadataId> nodes;
};

// The functions that make things intern them, except named structs and metadata. Names must outlive the module.
class Module {
 public:
  TypeId type(TypeCode code, Operands operands);
  TypeId type(TypeCode code, std::initializer_list<Operand> operands = {}) {
    return type(code, Operands{operands.begin(), operands.size()});
  }
  TypeId integer_type(uint32_t width) { return type(TypeCode::Integer, {width}); }
  TypeId pointer_type(TypeId pointee, uint32_t space = 0) { return type(TypeCode::Pointer, {pointee, space}); }
  TypeId array_type(TypeId element, uint32_t count) { return type(TypeCode::Array, {count, element}); }
  // A name that is taken gets a number, since Microsoft's reader merges structs that look alike.
  TypeId struct_type(std::string_view name, std::span<const TypeId> fields);
  TypeId function_type(TypeId result, std::span<const TypeId> parameters);

  // An integer or a float, from its bits.
  Value scalar(TypeId type, uint64_t bits);
  Value i32(uint32_t value);
  Value null(TypeId type) { return constant({type, ConstantCode::Null}); }
  Value undefined(TypeId type) { return constant({type, ConstantCode::Undefined}); }
  Value constant(const Constant& constant);

  Value add_variable(const Variable& variable);
  Value add_function(std::string_view name, TypeId type, std::span<const FunctionAttribute> attributes);

  MetadataId string(std::string_view text) { return metadata.add({.code = MetadataCode::String, .text = text}); }
  MetadataId value(Value constant_or_function);
  MetadataId node(std::span<const MetadataId> children);
  MetadataId node(std::initializer_list<MetadataId> children) { return node({children.begin(), children.size()}); }
  // A distinct node whose first child is itself.
  MetadataId self_node(std::initializer_list<MetadataId> others);
  void name_metadata(std::string_view name, std::initializer_list<MetadataId> nodes);
  uint32_t metadata_kind(std::string_view name);

  Arena arena;
  std::string_view triple;
  std::string_view data_layout;
  Table<TypeId, Type> types;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Constant> constants;
  std::vector<std::span<const FunctionAttribute>> attribute_lists;
  Table<MetadataId, Metadata> metadata;
  std::vector<NamedMetadata> named_metadata;
  std::vector<std::string_view> metadata_kinds;

 private:
  HashIndex<TypeId> type_index_;
  HashIndex<TypeId> struct_names_;
  HashIndex<Value> constant_index_;
  std::vector<MetadataId> constant_metadata_;
  TypeId i32_;
  std::array<Value, 32> small_i32s_;  // Most of metadata.
};

}  // namespace sheen::dxil::bitcode
