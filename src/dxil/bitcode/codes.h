// The numbers of LLVM 3.7 bitcode, as far as DXIL uses them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sheen::dxil::bitcode {

enum class BlockCode : uint8_t {
  Information = 0,
  Module = 8,
  AttributeLists = 9,
  AttributeGroups = 10,
  Constants = 11,
  Function = 12,
  Symbols = 14,
  Metadata = 15,
  Attachments = 16,
  Types = 17,
  UseLists = 18,
};

enum class ModuleCode : uint8_t { Version = 1, Triple = 2, DataLayout = 3, Variable = 7, Function = 8 };

enum class SymbolCode : uint8_t { Value = 1, Block };

// Each comment lists a record's operands.
enum class TypeCode : uint8_t {
  Count = 1,
  Void = 2,
  Float = 3,
  Double = 4,
  Label = 5,
  Opaque = 6,
  Integer = 7,  // width
  Pointer = 8,  // pointee, address space
  Half = 10,
  Array = 11,   // count, element
  Vector = 12,  // count, element
  Metadata = 16,
  AnonymousStruct = 18,  // is packed, fields...
  StructName = 19,
  NamedStruct = 20,  // is packed, fields...
  Function = 21,     // is variadic, result, parameters...
};

enum class ConstantCode : uint8_t {
  SetType = 1,
  Null = 2,
  Undefined = 3,
  Integer = 4,
  Float = 6,
  Aggregate = 7,         // values...
  String = 8,            // bytes
  TerminatedString = 9,  // bytes, without the final zero
  Cast = 11,             // CastCode, type, value
  Element = 12,          // pointee type, then a type and a value for the pointer and for each index
  InBoundsElement = 20,  // likewise
  Data = 22,             // the bits of each element
};

enum class InstructionCode : uint8_t {
  BlockCount = 1,
  Binary = 2,          // left, right, BinaryCode, flags?
  Cast = 3,            // value, type, CastCode
  ExtractElement = 6,  // vector, index
  InsertElement = 7,   // vector, value, index
  Shuffle = 8,         // two vectors, a mask
  Return = 10,         // value?
  Branch = 11,         // block, (block if false, condition)?
  Switch = 12,         // type, selector, default block, (constant, block)...
  Unreachable = 15,
  Phi = 16,           // type, (value, block)...
  Allocate = 19,      // type, the count's type, count, alignment and kExplicitAllocatedType
  Load = 20,          // pointer, type, alignment, is volatile
  ExtractValue = 26,  // aggregate, index
  InsertValue = 27,   // aggregate, value, index
  Compare = 28,       // left, right, Predicate, flags?
  Select = 29,        // then, else, condition
  SameLocation = 33,
  Call = 34,             // attributes, kExplicitCalleeType, type, callee, arguments...
  Location = 35,         // line, column, scope, inlined at
  Atomic = 38,           // pointer, value, AtomicCode, is volatile, ordering, scope
  Element = 43,          // is in bounds, pointee type, pointer, indices...
  Store = 44,            // pointer, value, alignment, is volatile
  CompareExchange = 46,  // pointer, expected, value, is volatile, ordering, scope, ordering on failure, is weak
};

// Where a record holds values: `head`, and then any number of `tail`.
//   V  a value, with its type if it comes later   v  a value   a  a value by its number   s  a phi's value
//   t  a type   b  a block   n  a number
struct RecordShape {
  uint8_t least;  // Of operands.
  std::string_view head;
  std::string_view tail;

  // Zero if there can be no such operand.
  constexpr char letter(size_t operand) const {
    if (operand < head.size()) return head[operand];
    return tail.empty() ? '\0' : tail[(operand - head.size()) % tail.size()];
  }
};

constexpr RecordShape shape_of(InstructionCode code) {
  using enum InstructionCode;
  switch (code) {
    case Binary:
    case Compare: return {3, "Vvnn"};
    case Cast: return {3, "Vtn"};
    case ExtractElement: return {2, "VV"};
    case InsertElement:
    case Shuffle:
    case Select: return {3, "VvV"};
    case Return: return {0, "V"};
    case Branch: return {1, "bbv"};
    case Switch: return {3, "tvb", "ab"};
    case Phi: return {1, "t", "sb"};
    case Allocate: return {4, "ttan"};
    case Load: return {4, "Vtnn"};
    case ExtractValue: return {2, "V", "n"};
    case InsertValue: return {3, "VV", "n"};
    case Call: return {4, "nntV", "v"};
    case Atomic: return {6, "Vvnnnn"};
    case Element: return {3, "nt", "V"};
    case Store: return {4, "VVnn"};
    case CompareExchange: return {8, "VVvnnnnn"};
    default: return {0};
  }
}
constexpr bool ends_block(InstructionCode code) {
  return code >= InstructionCode::Return && code <= InstructionCode::Unreachable;
}

// Location, and all from GenericDebug on, are debug information.
enum class MetadataCode : uint8_t {
  String = 1,
  Value = 2,
  Node = 3,
  Name = 4,
  DistinctNode = 5,
  Kind = 6,
  Location = 7,
  NamedNode = 10,
  Attachment = 11,
  GenericDebug = 12,
  Subrange,
  Enumerator,
  BasicType,
  File,
  DerivedType,
  CompositeType,
  SubroutineType,
  CompileUnit,
  Subprogram,
  LexicalBlock,
  LexicalBlockFile,
  Namespace,
  TemplateType,
  TemplateValue,
  GlobalVariable,
  LocalVariable,
  Expression,
  ImportedEntity = 31,
};

// Floats use the signed forms.
enum class BinaryCode : uint8_t { Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor };
enum class CastCode : uint8_t { Trunc, ZExt, SExt, FToU, FToS, UToF, SToF, FTrunc, FExt, Bitcast = 11, AddressSpace };
enum class AtomicCode : uint8_t { Exchange, Add, Sub, And, Nand, Or, Xor, SMax, SMin, UMax, UMin };
// That of floats is a set: 1 if equal, 2 if greater, 4 if less, 8 if unordered.
enum class Predicate : uint8_t {
  FEq = 1,
  FLt = 4,
  FLe = 5,
  FUnorderedOrNe = 14,
  Eq = 32,
  Ne = 33,
  UGt = 34,
  UGe = 35,
  ULt = 36,
  ULe = 37,
  SGt = 38,
  SGe = 39,
  SLt = 40,
  SLe = 41,
};
enum class Linkage : uint8_t { External = 0, Internal = 3 };
enum class AttributeForm : uint8_t { Flag, Number, Key = 3, KeyAndValue };
enum class Attribute : uint8_t {
  Text = 0,
  NoDuplicate = 12,
  NoInline = 14,
  NoUnwind = 18,
  ReadNone = 20,
  ReadOnly = 21
};

inline constexpr uint32_t kMagic = 0xdec04342;
inline constexpr uint32_t kFastMath = 31;
inline constexpr uint32_t kExplicitAllocatedType = 1 << 6;
inline constexpr uint32_t kExplicitCalleeType = 1 << 15;
inline constexpr uint32_t kSequentiallyConsistent = 6;
inline constexpr uint32_t kCrossThread = 1;

}  // namespace sheen::dxil::bitcode
