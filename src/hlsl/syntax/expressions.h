// Checked expressions. Conversions are explicit, overloads are resolved, and no literal type is left in a finished
// tree. Reading an lvalue has no node of its own.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "hlsl/syntax/declarations.h"

namespace sheen::hlsl {

struct Intrinsic;  // A row of the tables in builtins/.

enum class ExpressionKind : uint8_t {
  Error,
  Constant,
  String,
  Variable,
  This,
  Member,
  Swizzle,
  Index,
  Contents,
  ResourceIndex,
  HeapIndex,
  Unary,
  Step,
  Binary,
  Assign,
  Conditional,
  Convert,
  Construct,
  Call,
  IntrinsicCall,
};

enum class Category : uint8_t { Value, ReadOnly, Writable };  // The last two are lvalues.

struct Expression {
  ExpressionKind kind = ExpressionKind::Error;
  Category category = Category::Value;
  SourceLoc loc;
  const Type* type = nullptr;  // Plain.
};
using Expressions = std::span<Expression*>;

// A scalar's value: `real` for a float type, else `integer`, wrapped to the type's width and extended by its sign.
union Number {
  int64_t integer;
  double real;
};

// Of a scalar or enum type.
struct ConstantExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Constant;
  Number value;
  bool is_as_written = false;  // A number of the source, perhaps negated, and not yet converted.
};

struct StringExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::String;
  std::string_view text;
};

struct VariableExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Variable;
  const VariableDeclaration* variable;
};

// A field, or the part of a struct that is its base class.
struct MemberExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Member;
  Expression* base;
  const VariableDeclaration* field;
};

// Of a scalar, vector or matrix. A matrix's components are numbered row * 4 + column.
struct SwizzleExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Swizzle;
  Expression* base;
  uint8_t count;
  uint8_t components[4];
};

// Of an array, a patch, a vector or a matrix. The index is an `int` or a `uint`.
struct IndexExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Index;
  Expression* base;
  Expression* index;
};

// What a ConstantBuffer<T> or TextureBuffer<T> holds, or what a buffer pointer points to.
struct ContentsExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Contents;
  Expression* buffer;
};

// `resource[index]`, `texture.mips[level][index]` or `texture.sample[level][index]`.
struct ResourceIndexExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::ResourceIndex;
  Expression* resource;
  Expression* index;
  Expression* level;  // Or none.
};

// `ResourceDescriptorHeap[index]` or the sampler heap's. Converting it gives this node the resource's type.
struct HeapIndexExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::HeapIndex;
  Expression* index;
};

enum class UnaryOperator : uint8_t { Plus, Negate, Complement, Not };

// The operand has the result's type.
struct UnaryExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Unary;
  UnaryOperator op;
  Expression* operand;
};

// `++` and `--`.
struct StepExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Step;
  bool is_increment;
  bool is_postfix;
  Expression* target;
};

enum class BinaryOperator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  And,  // On bools. From HLSL 2021 they are scalars, and it short-circuits.
  Or,
  Comma,
  None,  // Plain assignment.
};

// But for a comma, both operands have one numeric type; a shift's count too.
struct BinaryExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Binary;
  BinaryOperator op;
  Expression* left;
  Expression* right;
};

// For `a op= b`, the target's value converts to the type of `value`, and the result converts back.
// For `a = b`, `value` has the target's type.
struct AssignExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Assign;
  BinaryOperator op;
  Expression* target;
  Expression* value;
};

// The condition is a bool, or before HLSL 2021 bools of the result's shape. Only from 2021 does it short-circuit.
struct ConditionalExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Conditional;
  Expression* condition;
  Expression* then;
  Expression* otherwise;
};

// To void, it drops the value. From one component, it fills every scalar of the result. From matrix to smaller matrix,
// it keeps the top left. Otherwise the result's scalars are the operand's first ones, in order (a matrix's by rows).
// It is an lvalue only if the operand is, and then a store converts back into those first scalars.
struct ConvertExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Convert;
  Expression* operand;
};

// `float4(a, b)`, or a braced list. The arguments' scalars and objects, in order, convert to the result's: there are
// as many.
struct ConstructExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Construct;
  Expressions arguments;
};

// Defaults are filled in. An `in` argument has its parameter's type. An `out` or `inout` one is an lvalue of its own
// type, and converts as it is copied in and out.
struct CallExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::Call;
  const FunctionDeclaration* function;
  Expression* receiver;  // Of the function's receiver type, and maybe not an lvalue; or none.
  Expressions arguments;
};

struct IntrinsicParameter {
  const Type* type;
  Direction direction;
};

// An intrinsic's row, with its types worked out for one list of argument types.
struct IntrinsicSignature {
  const Intrinsic* intrinsic;
  const Type* result;
  std::span<const IntrinsicParameter> parameters;
};

// Arguments are as a call's.
struct IntrinsicCallExpression : Expression {
  static constexpr ExpressionKind kKind = ExpressionKind::IntrinsicCall;
  const IntrinsicSignature* signature;
  Expression* receiver;  // The object, for a method.
  Expressions arguments;
};

}  // namespace sheen::hlsl
