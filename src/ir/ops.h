// The operation table, and the enumerations that operations take as constant operands.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/flags.h"

namespace sheen::ir {

enum class Op : uint16_t {
#define OP(id, ...) id,
#include "ir/ops.def"
#undef OP
};

enum class Effect : uint8_t {
  Pure,       // Equal operands give an equal result, and an unused one can go.
  Loads,      // Pure if the first operand's memory is immutable, else Reads.
  Reads,      // Depends on state that changes, but an unused one can go.
  Allocates,  // Each is distinct, but an unused one can go.
  Writes,
  Control,
};

// How an operation's types relate. All but Custom and Atomic work on each component of a scalar or vector alone.
enum class Rule : uint8_t {
  Unary,     // T -> T
  Binary,    // T, T -> T
  Ternary,   // T, T, T -> T
  Compare,   // T, T -> bools
  Select,    // bools, T, T -> T
  Convert,   // T -> another scalar type
  Lanewise,  // T, operands that all components share -> T
  Atomic,    // pointer to T, T... -> T
  Custom,
};

enum class Trait : uint8_t {
  Opens,       // Begins a region.
  Terminates,  // Ends an arm.
  Commutes,
  Expands,     // `expand` can write it with other operations.
  Convergent,  // Never moves across a region's edge, an exit or a discard.
  Derivative,  // Needs the quad's other lanes.
  Wave,        // Depends on which lanes are active.
};

struct OpInfo {
  std::string_view name;
  Effect effect;
  Rule rule;
  Flags<Trait, uint8_t> traits;

  constexpr bool is_componentwise() const { return rule < Rule::Atomic; }
};

namespace op_table {
using enum Trait;
inline constexpr OpInfo kRows[] = {
#define OP(id, name, effect, rule, ...) {name, Effect::effect, Rule::rule, {__VA_ARGS__}},
#include "ir/ops.def"
#undef OP
};
}  // namespace op_table

constexpr const OpInfo& info(Op op) { return op_table::kRows[static_cast<size_t>(op)]; }
constexpr bool has_trait(Op op, Trait trait) { return info(op).traits.has(trait); }

constexpr bool is_node_operation(Op op) { return op >= Op::AllocateRecords && op <= Op::RecursionLevels; }

// The operands of `sample` and `sample_explicit`. Those after the coordinate may be absent.
struct SampleOperand {
  enum : uint8_t { Texture, Sampler, Coordinate, Offset, Reference, Bias, Level, Ddx, Ddy, Clamp, Count };
};

enum class BarrierFlag : uint8_t { SyncGroup, WorkgroupMemory, DeviceMemory, DeviceMemoryInGroup, RecordMemory };
using BarrierFlags = Flags<BarrierFlag>;

// Sum and Product serve floats too; SMin and SMax serve signed integers and floats.
enum class Reduction : uint8_t { Sum, Product, SMin, SMax, UMin, UMax, And, Or, Xor };

// What `ray_query_get` reads. Both transforms are f32 matrices of three rows and four columns.
enum class RayProperty : uint8_t {
  Flags,
  TMin,
  WorldOrigin,
  WorldDirection,
  Status,  // COMMITTED_STATUS or CANDIDATE_TYPE.
  T,
  InstanceIndex,
  InstanceId,
  HitGroupContribution,
  GeometryIndex,
  PrimitiveIndex,
  ObjectOrigin,
  ObjectDirection,
  ObjectToWorld,
  WorldToObject,
  Barycentrics,
  FrontFace,
  ProceduralNonOpaque,
};

// What `hit_object_get` reads, in DXIL's order. The transforms are as a query's.
enum class HitProperty : uint8_t {
  IsMiss,
  IsHit,
  IsNop,
  Flags,
  TMin,
  T,
  WorldOrigin,
  WorldDirection,
  ObjectOrigin,
  ObjectDirection,
  ObjectToWorld,
  WorldToObject,
  GeometryIndex,
  InstanceIndex,
  InstanceId,
  PrimitiveIndex,
  HitKind,
  Record,  // The index in the shader table.
};

// What `ray_get` reads in a ray-tracing stage. The transforms are as a query's.
enum class RayValue : uint8_t {
  LaunchIndex,
  LaunchSize,
  Flags,
  TMin,
  T,
  WorldOrigin,
  WorldDirection,
  ObjectOrigin,
  ObjectDirection,
  ObjectToWorld,
  WorldToObject,
  InstanceIndex,
  InstanceId,
  GeometryIndex,
  PrimitiveIndex,
  HitKind,
};

}  // namespace sheen::ir
