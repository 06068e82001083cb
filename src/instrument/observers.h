// Passes that record what a shader does in the tools' buffer, and change nothing else. docs/passes.md has their
// contracts. Those that give text give what a host needs to read the buffer.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "instrument/invocation.h"
#include "ir/module.h"

namespace sheen::instrument {

// Gives each pixel shader that lacks SV_Position that input, at `row` of its signature.
void add_positions(ir::Module& module, uint32_t row, Diagnostics& diagnostics);

struct HitOptions {
  ir::GlobalId buffer;
  uint32_t offset = 0;
  uint32_t width = 0;
  uint32_t pixels = 0;
  bool adds_cost = false;
};
void count_pixel_hits(ir::Module& module, const HitOptions& options);

// An instruction's ordinal is its place among those of all the functions. This gives that of a function's first.
uint32_t first_ordinal(const ir::Module& module, ir::FunctionId function);
std::string list_instructions(const ir::Module& module, const SourceMap* sources);

struct StepOptions {
  uint32_t buffer_bytes = 0;
  InvocationId invocation{};
  uint32_t first_ordinal = 0;
  uint32_t end_ordinal = UINT32_MAX;
};
std::string trace_steps(ir::Module& module, const StepOptions& options, Diagnostics& diagnostics);

// Where Direct3D binds a resource global.
struct Register {
  uint32_t id = 0;
  uint32_t space = 0;
  uint32_t first = 0;
};
std::string track_accesses(ir::Module& module, std::string_view config, const Table<ir::GlobalId, Register>& registers,
                           Diagnostics& diagnostics);
std::string find_dynamic_indexing(const ir::Module& module);

// One line of the text that `buffer_printf` gives.
struct PrintFormat {
  std::string text;
  std::vector<ir::Scalar> scalars;
};
std::string buffer_printf(ir::Module& module, uint32_t buffer_bytes, Diagnostics& diagnostics);
// Ignores other lines, and gives nothing if one of its own is damaged.
std::optional<std::vector<PrintFormat>> parse_print_formats(std::string_view text);

}  // namespace sheen::instrument
