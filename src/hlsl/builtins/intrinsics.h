// The rows of the tables of intrinsic functions and methods: what each takes and gives, and how it becomes IR.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "base/flags.h"
#include "base/small_vector.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/syntax/declarations.h"
#include "ir/ops.h"

namespace sheen::hlsl {

// The scalar types that a row's T may be. T is the common type of the arguments that mention it.
struct ScalarSet {
  Flags<ScalarKind> members;
  ScalarKind fallback = ScalarKind::Float;  // What any other type converts to.
  bool is_strict = false;                   // No other type converts.
};

// How many rows or columns a pattern has.
enum class Extent : uint8_t {
  One = 1,
  Two,
  Three,
  Four,
  R,  // Each of these three is the least that any argument has in its places.
  C,
  K,
  Dimensions,   // The receiver's, without the array layer.
  Coordinates,  // With it.
  CoordinatesAndMip,
};

// What a method's parameter means. Most are operands of `sample`.
enum class Role : uint8_t {
  Texture = ir::SampleOperand::Texture,
  Sampler = ir::SampleOperand::Sampler,  // The methods of a texture with its own lack it.
  Coordinate = ir::SampleOperand::Coordinate,
  Offset = ir::SampleOperand::Offset,  // A cube's methods lack it.
  Reference = ir::SampleOperand::Reference,
  Bias = ir::SampleOperand::Bias,
  Level = ir::SampleOperand::Level,  // A mip level, or a sample's index.
  Ddx = ir::SampleOperand::Ddx,
  Ddy = ir::SampleOperand::Ddy,
  Clamp = ir::SampleOperand::Clamp,
  Status = ir::SampleOperand::Count,
  Size,  // It stands for one parameter for each of the receiver's extents.
  None,
};

// The types that a parameter takes, or the type of a result.
struct Pattern {
  enum class Kind : uint8_t {
    Fixed,          // Numbers of the type `scalar`.
    Unsigned,       // A `uint`, and nothing that only converts to one.
    Generic,        // Numbers of the type T.
    Follower,       // Likewise, but the argument has no say in what T is.
    ElementScalar,  // Numbers of the scalar type of the receiver's element.
    Element,        // The receiver's element.
    Given,          // The template argument; without one, the argument's type, or `uint`.
    Void,
    Sampler,
    ComparisonSampler,
    AnySampler,
    PairedTexture,     // A texture of the receiver's shape.
    WritableResource,  // Or records.
    ThreadRecords,     // Of the receiver's element, as are the next.
    GroupRecords,
    Scene,
    Ray,
    Query,
    HitObject,
    AnyStruct,
    String,
    Rest,  // Any number of numbers.
  };
  // A scalar argument fills any of them. The patterns of one row that take any shape take the same one.
  enum class Shape : uint8_t { Scalar, Vector, Matrix, Any };

  Kind kind = Kind::Void;
  ScalarKind scalar = ScalarKind::Uint;
  Shape shape = Shape::Scalar;
  Extent rows = Extent::One;
  Extent columns = Extent::One;
  Direction direction = Direction::In;
  Role role = Role::None;
  bool is_optional = false;  // Then so are all that follow.

  constexpr bool is_numeric() const { return kind <= Kind::ElementScalar; }
};

struct Patterns {
  constexpr Patterns(std::initializer_list<Pattern> list) {
    for (const Pattern& pattern : list) items[count++] = pattern;
  }

  Pattern items[8];
  uint8_t count = 0;
};

// Which code in lower/ makes the IR.
enum class Lowering : uint8_t {
  // These take the row's operation, and where they say so its constant.
  Each,        // On each row of the arguments. `nop` gives the first unchanged.
  EachWith,    // Likewise, with the constant as the second operand.
  Reduce,      // Likewise, the constant being a signed Reduction.
  Whole,       // Once, on the arguments.
  OnReceiver,  // Once, on the receiver (absent for a function) and the arguments.
  Geometric,   // On vectors, though the arguments may be scalars.
  AnyOrAll,
  Atomic,
  Barrier,  // The constant is the BarrierFlags.

  // Maths.
  AddUint64,
  Bitcast,
  Clip,
  ColorToBytes,
  Degrees,
  Determinant,
  Distance,
  Dot,
  Dst,
  FaceForward,
  Frexp,
  IsNormal,
  Ldexp,
  Length,
  Lit,
  Log10,
  MakeDouble,
  Modf,
  Msad4,
  Mul,
  Power,
  Radians,
  Reciprocal,
  Sign,
  SinCos,
  SplitDouble,
  Transpose,

  // Other functions.
  DispatchMesh,
  IsolineFactors,
  Print,
  ScopedBarrier,
  SelectObject,
  SetMeshCounts,
  TessellationFactors,  // The constant is an EdgeSummary.
  WaveMatch,

  // Ray-tracing stages.
  EndShader,
  HitObject,  // The constant is an ir::HitProperty, if the operation takes one.

  HandOver,  // The last argument goes to another shader.
  RayValue,  // The constant is the ir::RayValue.

  // Work graphs.
  OnNodeOutput,  // The constant is the ir::RecordScope.
  Record,        // The checker makes it an index.
  // Methods.
  Append,
  BufferSize,
  Consume,
  EmitVertex,
  Feedback,
  Gather,         // The constant is the channel.
  LevelOfDetail,  // The constant says whether it is clamped.
  RawLoad,
  RawStore,
  RayProperty,  // The constant is the ir::RayProperty.
  RestartStrip,
  Sample,
  SampleLevelZero,
  StructuredLoad,
  TexelLoad,
  TextureSize,
  TraceRayInline,

  // Calls are checked, but may not be reached.
  Never,
};

// How a patch's edge factors give its inside factors.
enum class EdgeSummary : uint8_t { Average, Least, Greatest };

struct Action {
  constexpr Action(Lowering how, ir::Op for_float, ir::Op for_signed, ir::Op for_unsigned)
      : lowering(how), float_op(for_float), signed_op(for_signed), unsigned_op(for_unsigned) {}
  // NOLINTNEXTLINE(google-explicit-constructor): most rows need no more than this.
  constexpr Action(Lowering how, ir::Op op = ir::Op::Nop) : Action(how, op, op, op) {}

  template <class Constant>
  constexpr Action with(Constant value) const {
    Action action = *this;
    action.constant = static_cast<uint8_t>(value);
    return action;
  }
  constexpr ir::Op op_for(ScalarKind kind) const {
    if (info(kind).is_float()) return float_op;
    return info(kind).is_signed() ? signed_op : unsigned_op;
  }

  Lowering lowering;
  uint8_t constant = 0;
  bool is_committed = false;  // A ray query's property is of the committed hit, not the candidate.
  bool is_static = false;     // A method that needs no object.
  ir::Op float_op;
  ir::Op signed_op;
  ir::Op unsigned_op;
};

using ObjectSet = Flags<ObjectKind, __uint128_t>;
static_assert(std::size(kObjects) <= 128);

struct Intrinsic {
  std::string_view name;
  ObjectSet receivers;  // Empty for a function.
  Pattern result;
  Patterns parameters;
  Action action;
  uint8_t least_minor = 0;  // Of Shader Model 6. It binds DXIL only.
  ScalarSet generic;
};

// The rows of a name, in the order in which they are tried.
std::span<const Intrinsic> find_functions(std::string_view name);
std::span<const Intrinsic> find_methods(std::string_view name);
std::span<const Intrinsic> all_functions();
std::span<const Intrinsic> all_methods();

// The row's parameters as this receiver has them. `receiver` is none for a function.
using PatternList = SmallVector<Pattern, 8>;
PatternList parameters_of(const Intrinsic& intrinsic, const Type* receiver);

}  // namespace sheen::hlsl
