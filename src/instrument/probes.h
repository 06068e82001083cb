// The passes behind the reports of `sheen run`. Each takes room in a buffer, and says what it will leave there.
// Offsets are in bytes, and counts have 64 bits.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "instrument/accesses.h"
#include "instrument/inserter.h"
#include "instrument/invocation.h"

namespace sheen::instrument {

// The first two take a module with debug information as it was lowered, so what they record is the source's meaning,
// whatever the optimiser then does.

inline constexpr char kHole = '\0';

// A stretch of one line.
struct SourceStep {
  SourceLoc loc;  // None before a call from the code around an entry point.
  ir::FunctionId function;
  std::string text;  // What it assigned, with a kHole for each number.
};

// A record of the log has the number of its invocation, and then its step's numbers.
struct SourceTrace {
  uint32_t log = 0;
  std::vector<SourceStep> steps;
  std::vector<std::vector<ir::Scalar>> records;
};
SourceTrace trace_source(ir::Module& module, const SourceMap& sources, const InvocationId& invocation,
                         uint32_t log_bytes, ToolBuffer& buffer);

struct CountedLine {
  SourceLoc loc;
  uint32_t operations = 0;
};

struct CountedBlock {
  uint32_t runs = 0;   // The offset of a count of the threads that entered.
  uint32_t lanes = 0;  // Likewise, of all the lanes of their waves. It stays zero in a stage that may have no waves.
  std::vector<CountedLine> lines;
};

struct CountedBranch {
  SourceLoc loc;
  std::vector<uint32_t> arms;  // Their first blocks.
};

struct CountedFunction {
  std::string name;
  SourceLoc loc;
  std::vector<CountedBlock> blocks;  // The first is its entry.
  std::vector<CountedBranch> branches;
};
std::vector<CountedFunction> count_lines(ir::Module& module, const SourceMap& sources, ToolBuffer& buffer);

// This one takes a module that has been through `legalize_resources`.

struct CountedResource {
  std::string name;
  bool is_indexed = false;
  uint32_t elements = 0;  // None if no code uses it.
  uint32_t counts = 0;    // The offset of one for each element and AccessKind.
};

struct RangeCheck {
  // Its fields' offsets. The greatest and the complement of the least are biased, so that they order as signed.
  enum : uint8_t { kFailures = 0, kGreatest = 8, kLeast = 12, kLimit = 16, kBytes = 20 };
  static constexpr uint32_t kBias = 1U << 31;

  SourceLoc loc;
  std::string name;
  AccessKind kind;
  std::string_view index_word;
  std::string_view limit_word;  // None if the limit is only that of the bound descriptors.
  uint32_t offset = 0;
};

struct AccessCounts {
  std::vector<CountedResource> resources;
  std::vector<RangeCheck> checks;
};
// Nothing is bound at or beyond `descriptors` in a heap or an unbounded array.
AccessCounts count_accesses(ir::Module& module, uint32_t descriptors, ToolBuffer& buffer);

}  // namespace sheen::instrument
