// The most that Sheen takes of each thing that could run away. docs/reliability.md lists them for users.
// Each is low enough for its error to come within two seconds and a gigabyte. No header includes this one.
#pragma once

#include <cstdint>

namespace sheen::limits {

// The preprocessor.
inline constexpr uint32_t kSourceBytes = 1 << 26;  // A file counts each time that it is entered.
inline constexpr uint32_t kTokens = 1 << 22;       // That reach the parser.
inline constexpr uint32_t kTokenBytes = UINT16_MAX;
inline constexpr uint32_t kDirectiveTokens = 1 << 21;
inline constexpr uint32_t kIncludeDepth = 200;
inline constexpr uint32_t kIncludes = 1 << 18;
inline constexpr uint32_t kConditionDepth = 256;
inline constexpr uint32_t kMacroParameters = 1024;
inline constexpr uint32_t kMacroArgumentDepth = 256;
inline constexpr uint32_t kTokensOfOneMacroUse = 1 << 22;
inline constexpr uint32_t kTokensOfAllMacroUses = 1 << 24;

// The language.
inline constexpr uint32_t kNesting = 1024;
inline constexpr uint32_t kExpressionDepth = 5120;  // Alone, and summed along a path of calls.
inline constexpr uint32_t kTemplateDepth = 256;
inline constexpr uint32_t kTemplateInstances = 1 << 16;
inline constexpr uint32_t kRepeatedTokens = 1 << 21;  // By templates and default arguments.
inline constexpr uint32_t kOverloads = 2048;
inline constexpr uint32_t kTypeDepth = 1024;
inline constexpr uint32_t kFields = 1 << 16;          // Of one struct, at any depth.
inline constexpr uint32_t kValues = 1 << 26;          // Of one type. With a 16-byte row for each, offsets still fit.
inline constexpr uint32_t kExpandedValues = 1 << 20;  // Of a type that is taken apart, as a cast does.
inline constexpr uint32_t kResources = 1 << 15;       // That are declared. An array is one, unless it is of structs.

// The code.
inline constexpr uint32_t kCallDepth = 1024;
inline constexpr uint32_t kRegionDepth = 4096;
inline constexpr uint32_t kUnrolledCopies = 1 << 21;  // Of instructions in one nest, counting those that fold away.
inline constexpr uint32_t kInstructions = 1 << 21;    // That one pass leaves, in all functions.
inline constexpr uint32_t kBuilderSteps = 1 << 24;    // Of all passes together. See ir::Labour.

// Messages.
inline constexpr uint32_t kErrors = 50;
inline constexpr uint32_t kWarnings = 10'000;
inline constexpr uint32_t kNamesForHints = 1 << 17;  // That all the errors search for a likelier spelling.

// A dispatch, in bytes.
inline constexpr uint32_t kKernelMemory = 1 << 28;  // Each of a group's memory, its threads' arrays, and the tables.
inline constexpr uint32_t kBufferBytes = 1 << 30;   // With all its elements.
inline constexpr uint64_t kFilledBytes = uint64_t{1} << 33;  // In all the buffers that have no data or file.

}  // namespace sheen::limits
