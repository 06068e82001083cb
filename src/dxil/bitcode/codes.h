// The numbers of LLVM 3.7 bitcode, as far as DXIL uses them.
#pragma once

#include <cstdint>

namespace sheen::dxil::bitcode {

enum class BlockCode : uint8_t {
  Module = 8,
  AttributeLists = 9,
  AttributeGroups = 10,
  Constants = 11,
  Function = 12,
  Symbols = 14,
  Metadata = 15,
  Attachments = 16,
  Types = 17,
};

enum class ModuleCode : uint8_t { Version = 1, Triple = 2, DataLayout = 3, Variable = 7, Function = 8 };

// Each comment lists a record's operands.
enum class TypeCode : uint8_t {
  Count = 1,
  Void = 2,
  Float = 3,
  Double = 4,
  Integer = 7,  // width
  Pointer = 8,  // pointee, address space
  Half = 10,
  Array = 11,            // count, element
  Vector = 12,           // count, element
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
  InBoundsElement = 20,  // pointee type, then a type and a value for the pointer and for each index
  Data = 22,             // the bits of each element
};

enum class InstructionCode : uint8_t {
  BlockCount = 1,
  Binary = 2,            // left, right, BinaryCode, flags?
  Cast = 3,              // value, type, CastCode
  Return = 10,           // value?
  Branch = 11,           // block, (block if false, condition)?
  Switch = 12,           // type, selector, default block, (constant, block)...
  Phi = 16,              // type, (value, block)...
  Allocate = 19,         // type, the count's type, count, alignment and kExplicitAllocatedType
  Load = 20,             // pointer, type, alignment, is volatile
  ExtractValue = 26,     // aggregate, index
  Compare = 28,          // left, right, Predicate, flags?
  Select = 29,           // then, else, condition
  Call = 34,             // attributes, kExplicitCalleeType, type, callee, arguments...
  Atomic = 38,           // pointer, value, AtomicCode, is volatile, ordering, scope
  Element = 43,          // is in bounds, pointee type, pointer, indices...
  Store = 44,            // pointer, value, alignment, is volatile
  CompareExchange = 46,  // pointer, expected, value, is volatile, ordering, scope, ordering on failure, is weak
};

enum class MetadataCode : uint8_t {
  String = 1,
  Value = 2,
  Node = 3,
  Name = 4,
  DistinctNode = 5,
  Kind = 6,
  NamedNode = 10,
  Attachment = 11,
};

// Floats use the signed forms.
enum class BinaryCode : uint8_t { Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor };
enum class CastCode : uint8_t { Trunc, ZExt, SExt, FToU, FToS, UToF, SToF, FTrunc, FExt, Bitcast = 11 };
enum class AtomicCode : uint8_t { Exchange, Add, Sub, And, Nand, Or, Xor, SMax, SMin, UMax, UMin };
enum class Predicate : uint8_t {
  FEq = 1,
  FLt = 4,
  FLe = 5,
  FUnorderedOrNe = 14,
  Eq = 32,
  Ne = 33,
  ULt = 36,
  ULe = 37,
  SLt = 40,
  SLe = 41,
};
enum class Linkage : uint8_t { External = 0, Internal = 3 };
enum class Attribute : uint8_t { Text = 0, NoDuplicate = 12, NoUnwind = 18, ReadNone = 20, ReadOnly = 21 };

inline constexpr uint32_t kFastMath = 31;
inline constexpr uint32_t kExplicitAllocatedType = 1 << 6;
inline constexpr uint32_t kExplicitCalleeType = 1 << 15;
inline constexpr uint32_t kSequentiallyConsistent = 6;
inline constexpr uint32_t kCrossThread = 1;

}  // namespace sheen::dxil::bitcode
