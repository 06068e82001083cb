// The SPIR-V that a shader spells out for itself. The IR carries it to the SPIR-V writer without interpreting it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/id.h"

namespace sheen::ir {

using TypeId = Id<struct Type>;

// The few of SPIR-V's numbers that the front end needs too.
namespace spirv_number {
inline constexpr uint32_t kOpExecutionMode = 16;
inline constexpr uint32_t kOpTypePointer = 32;
inline constexpr uint32_t kOpConvertPtrToU = 117;
inline constexpr uint32_t kOpConvertUToPtr = 120;
inline constexpr uint32_t kOpBitcast = 124;
inline constexpr uint32_t kOpExecutionModeId = 331;
inline constexpr uint32_t kOpReadClock = 5056;
inline constexpr uint32_t kBuiltInDecoration = 11;
inline constexpr uint32_t kUniformConstantClass = 0;
inline constexpr uint32_t kOutputClass = 3;
inline constexpr uint32_t kWorkgroupClass = 4;
inline constexpr uint32_t kPrivateClass = 6;
inline constexpr uint32_t kFunctionClass = 7;
inline constexpr uint32_t kPhysicalBufferClass = 5349;
}  // namespace spirv_number

struct SpirvTypeOperand {
  enum class Kind : uint8_t { Type, Constant, Literal };

  Kind kind = Kind::Type;
  TypeId type;  // Declared: the operand itself, or the scalar that `bits` is.
  uint64_t bits = 0;
};

struct SpirvType {
  uint32_t opcode = 0;  // Zero until it is defined.
  uint32_t size = 0;    // In a buffer.
  uint32_t alignment = 1;
  std::span<const SpirvTypeOperand> operands;

  // Nothing unless it is a pointer.
  std::optional<uint32_t> storage_class() const {
    if (opcode != spirv_number::kOpTypePointer || operands.size() != 2) return std::nullopt;
    return static_cast<uint32_t>(operands[0].bits);
  }
  bool is_buffer_pointer() const { return storage_class() == spirv_number::kPhysicalBufferClass; }
  // Into memory whose integers have no sign, since only the shader sees it.
  bool is_hidden_pointer() const {
    return storage_class() == spirv_number::kWorkgroupClass || storage_class() == spirv_number::kPrivateClass;
  }
};

struct SpirvDecoration {
  uint32_t kind = 0;
  std::span<const uint32_t> numbers;
  bool are_ids = false;                     // Each number stands for a constant.
  std::optional<std::string_view> strings;  // With a zero byte between each two.
};

using SpirvDecorations = std::span<const SpirvDecoration>;

// The operands of `spirv` and `spirv_pure`. Each argument is two: a constant SpirvUse, then its value.
struct SpirvOperand {
  enum : uint8_t { Opcode, Set, IsSigned, FirstArgument };
};

enum class SpirvUse : uint8_t {
  Plain,
  Signed,
  Literal,     // A constant scalar, written as its words.
  Descriptor,  // A handle, of which the instruction takes the address.
  // Arrays and structs stay in memory, so these two are pointers.
  Loaded,
  Result,
};

}  // namespace sheen::ir
