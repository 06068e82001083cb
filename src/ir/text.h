// The IR as text; docs/ir.md has the grammar. Parsing what was printed gives a module that compiles to the same bytes.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace sheen::ir {

struct PrintOptions {
  bool locations = false;
  // Names for a target's opcodes. Text that has them is for reading only.
  std::span<const std::string_view> target_ops;
};

std::string print(const Module& module, const PrintOptions& options = {});

// Pieces of what `print` writes, for messages.
std::string print_type(const Module& module, TypeId type);
std::string print_instruction(const Module& module, const Code& code, ValueId instruction);

// Fills an empty module, folding nothing. `start` is the location of the text's first byte, and whatever names no
// location of its own is located in the text. What parses may still fail `verify`.
bool parse(std::string_view text, SourceLoc start, Module& module, Diagnostics& diagnostics);

}  // namespace sheen::ir
