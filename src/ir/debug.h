// What a debugger needs of the source: its scopes and variables, and notes of where their values are.
//
// A note is not an instruction. It lies beside the code, so no pass can count it, match it or keep a value for it.
// Values are divided into *leaves*: their scalars and handles in order, a matrix's row by row.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/small_vector.h"
#include "ir/code.h"

namespace sheen::ir {

class Module;
struct Function;

// A function, or a block of one.
struct DebugScope {
  std::string_view name;
  ScopeId parent;  // None for a function. It comes before its children.
  TypeId result = kVoid;
  SourceLoc loc;
};

// A local, a parameter or a static. What the application binds, and groupshared memory, are plain globals.
struct DebugVariable {
  std::string_view name;
  TypeId type;             // Declared.
  ScopeId scope;           // None for a static.
  uint32_t parameter = 0;  // Counted from one.
  SourceLoc loc;
};

// A variable with more is not followed.
inline constexpr uint32_t kMostDebugLeaves = 1 << 16;

// Gives up counting somewhere above kMostDebugLeaves.
uint32_t leaf_count(const Types& types, TypeId type);
uint32_t leaves_before(const Types& types, TypeId whole, uint32_t part);
// The part of a composite that holds `leaf`, which is then counted from that part's first.
uint32_t enter_part(const Types& types, TypeId whole, uint32_t& leaf);
// Of a constant of any type. None if it is undefined.
ValueId constant_leaf(Module& module, ValueId constant, uint32_t leaf);

// The variable's leaf that is the `index`th of those that a note speaks of.
uint32_t noted_leaf(const Note& note, uint32_t index);
// What a note says of the leaves [offset, offset + count) of its value, as a note of `value`, which begins with them.
// Its count is zero if it says nothing of them. The note must have no strides.
Note narrow(const Note& note, uint32_t offset, uint32_t count, ValueId value);
// Whether the note says where its variable lives from now on, rather than what it holds.
bool is_home(const Module& module, const Code& code, const Note& note);
// Those that come just before an instruction.
std::span<const Note> notes_before(const Code& code, ValueId instruction);

// Puts right what a change of the code has done to its notes: each gets a proper place, and forgets a value that is
// not in scope there. Those of a variable whose value is never known go.
void settle_notes(const Module& module, Code& code);
// Describes the first fault, if there is one.
std::string check_notes(const Module& module, const Code& code);

// One function on the stack of calls that were inlined.
struct SourceFrame {
  SourceLoc loc;
  ScopeId scope;

  bool operator==(const SourceFrame&) const = default;
};
using SourceFrames = SmallVector<SourceFrame, 8>;

// The source function that an entry point's code stands for. One is added if the module names none.
ScopeId root_scope(Module& module, const Function& function);
ScopeId function_of(const Module& module, ScopeId scope);
// The innermost first, and `root` last. The code that lowering puts around an entry point counts as part of it.
SourceFrames frames_of(const Module& module, Location location, ScopeId root);
// `location`, or the call that leads to it, in the same inlined copy of a function as `other`. Nothing if it is
// outside.
std::optional<Location> in_frame_of(const Module& module, Location location, Location other);

}  // namespace sheen::ir
