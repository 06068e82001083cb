// A whole shader: types, constants, globals, functions and entry points.
#pragma once

#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/hash_index.h"
#include "base/id.h"
#include "ir/code.h"
#include "ir/debug.h"
#include "ir/interface.h"
#include "ir/origin.h"
#include "ir/types.h"

namespace sheen::ir {

using GlobalId = Id<struct Global>;
using FunctionId = Id<struct Function>;

// Globals are never removed or reordered: a back end looks at which ones the code uses.
struct Global {
  std::string_view name;
  Space space = Space::Private;
  TypeId type;  // Declared.
  SourceLoc loc;
  ValueId initializer;              // A constant: Constant and Specialization globals have one, and no others.
  uint32_t specialization_id = 0;   // Specialization.
  Varying varying;                  // Input, Output, MeshOutput.
  Binding binding;                  // Resource.
  Passing passing = Passing::None;  // Passed.
  NodePort port;                    // Record.
  bool is_persistent = false;       // Private: it starts as zero, and keeps its value from one entry point to the next.
  // A varying, MeshPayload, Record, Passed: the index of the library's entry point that receives it. A Passed global
  // without one is handed on by whoever uses it.
  std::optional<uint32_t> entry;

  std::string_view symbol;  // Resource: the name by which it links in a DXIL library, if that is not `name`.

  std::optional<uint32_t> storage_class;  // SPIR-V's, if the source names it. It is then Passed, but has no passing.
  SpirvDecorations decorations;

  bool belongs_to(uint32_t index) const { return entry.value_or(index) == index; }
  bool is_varying_of(uint32_t index) const { return is_varying(space) && belongs_to(index); }
};

// Its parameters are its first instructions; `out`, `inout` and `this` are pointers. A dead function has no code.
struct Function {
  std::string_view name;
  TypeId result = kVoid;
  SourceLoc loc;
  bool is_noinline = false;
  Code code;
};

// Its functions take and return nothing: they load and store varyings, and Passed globals.
struct EntryPoint {
  std::string_view name;
  Stage stage = Stage::Pixel;
  SourceLoc loc;
  FunctionId function;
  FunctionId patch_constant_function;
  StageSettings settings;
  std::optional<std::string_view> root_signature;  // Its source text or, if it was lifted, the bytes of an RTS0 part.
  SourceLoc root_signature_loc;
  // In a DXIL library, the names by which its functions link.
  std::string_view symbol;
  std::string_view patch_constant_symbol;
  bool is_internal = false;  // Only the library's own functions call it.
};

// Has either a call or, with debug information, the scope that `original` lies in.
struct InlinedLocation {
  Location original;
  Location call;
  ScopeId scope;
};

// What a module may still contain. Passes remove forms, and the verifier holds them to it.
enum class Form : uint8_t {
  Calls,
  PreciseMarkers,   // While this holds, builders make exact rewrites only.
  PrivateGlobals,   // Uses of them.
  AggregateValues,  // Arrays, structs, and matrices that the matrix operations do not take.
  LooseHandles,     // Handles and ray queries in variables or carried by regions, and evaluation of plain values.
  VectorArithmetic  // Componentwise operations on vectors, and all matrix values.
};

// What builders have done to a module. base/limits.h bounds both.
struct Labour {
  uint64_t steps = 0;         // One for each instruction that was asked for, and one more if it was not folded away.
  uint64_t instructions = 0;  // In the code that the current pass has finished.
};

// A builder has passed a limit. To a caller without the source, that is running out of memory.
struct TooLarge : std::bad_alloc {
  TooLarge(SourceLoc at, std::string why) : loc(at), message(std::move(why)) {}

  SourceLoc loc;
  std::string message;
};

class Module {
 public:
  Module();

  // Constants are interned: equal constants have equal ids.
  ValueId constant(TypeId scalar, uint64_t bits);  // Extra high bits are dropped.
  ValueId u32(uint32_t value) {
    return value < kSmallConstants ? ValueId{kConstantBit | value} : constant(kU32, value);
  }
  ValueId boolean(bool value) { return constant(kBool, value ? 1 : 0); }
  // A scalar, or a vector or matrix of it, rounded or wrapped to `type`.
  ValueId integer(TypeId type, int64_t value);
  ValueId real(TypeId type, double value);
  ValueId composite(TypeId type, Values constants);
  ValueId zero(TypeId type);  // A `zero` only for an array or struct.
  ValueId undefined(TypeId type);
  ValueId address(GlobalId global);

  const Instruction& constant_definition(ValueId value) const {
    return constants_[ValueId{value.index - kConstantBit}];
  }
  uint32_t constant_count() const { return constants_.size(); }
  // These three give nothing unless `value` is a scalar `constant`.
  std::optional<uint64_t> bits(ValueId value) const;
  std::optional<int64_t> signed_value(ValueId value) const;
  std::optional<double> real_value(ValueId value) const;
  // None unless `value` is a `global`.
  GlobalId global_of(ValueId value) const;

  // What defines `value`, be it a constant or an instruction of `code`.
  Instruction definition(const Code& code, ValueId value) const {
    return is_local(value) ? code[value] : constant_definition(value);
  }
  // The operation's effect, with Loads resolved to Pure or Reads.
  Effect effect(const Code& code, const Instruction& instruction) const;

  // Where the instruction was written, inside whatever was inlined.
  SourceLoc source_loc(Location location) const;
  Location inlined_at(Location original, Location call) { return add_location({original, call}); }
  Location in_scope(SourceLoc loc, ScopeId scope) { return add_location({{loc.offset}, {}, scope}); }
  const InlinedLocation& inlined_location(Location location) const {
    return inlined_locations[location.bits - Location::kInlinedBit];
  }
  // The call that the instruction was inlined at, if any.
  std::optional<Location> call_of(Location location) const;

  Profile profile;
  bool has_native_16bit = false;  // -enable-16bit-types
  Flags<Form> forms{Form::Calls, Form::PrivateGlobals, Form::AggregateValues, Form::LooseHandles,
                    Form::VectorArithmetic};

  Origin origin;
  Labour labour;
  Arena arena;  // Holds every name and span.
  Types types;
  Table<GlobalId, Global> globals;
  Table<FunctionId, Function> functions;
  std::vector<EntryPoint> entry_points;
  std::vector<Subobject> subobjects;
  std::vector<std::string_view> strings;
  // Those of SPIR-V that the source asks for.
  std::vector<uint32_t> capabilities;
  std::vector<std::string_view> extensions;
  std::vector<InlinedLocation> inlined_locations;
  Table<ScopeId, DebugScope> debug_scopes;
  Table<VariableId, DebugVariable> debug_variables;

 private:
  static constexpr uint32_t kSmallConstants = 32;

  ValueId intern(Op op, TypeId type, uint64_t bits, Values parts);
  Location add_location(const InlinedLocation& row);

  Code constants_;
  std::vector<uint64_t> constant_bits_;
  HashIndex<ValueId> constant_index_;
};

// The input or output of an entry point whose index a value is. None if it is not, and back ends then say why.
inline GlobalId port_numbered(const Module& module, ValueId number, uint32_t entry, bool is_output) {
  const uint64_t index = module.bits(number).value_or(UINT64_MAX);
  if (index >= module.globals.size()) return {};
  const GlobalId id{static_cast<uint32_t>(index)};
  const Global& global = module.globals[id];
  return global.space == Space::Record && global.entry == entry && global.port.is_output == is_output ? id : GlobalId{};
}
inline constexpr std::string_view kUnknownOutput = "this must be one of the node's outputs, known at compile time";
inline constexpr std::string_view kUnknownRecords =
    "these records must be the node's input or come from one call on an output, known at compile time";

}  // namespace sheen::ir
