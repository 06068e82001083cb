// The built-in names that are not functions: types, constants and heaps.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hlsl/builtins/objects.h"

namespace sheen::hlsl {

// The first part of a numeric type's name.
struct ScalarName {
  std::string_view name;
  ScalarKind kind;
  ScalarKind with_native_16bit = kind;  // Under -enable-16bit-types.
  uint16_t least_version = 0;           // Of HLSL.
};

struct NumericName {
  const ScalarName* scalar;
  uint32_t rows;     // Zero unless it is a matrix.
  uint32_t columns;  // Zero for a scalar.
};

// `float`, `float3` or `float3x4`.
std::optional<NumericName> find_numeric_name(std::string_view name);

struct BuiltinField {
  enum class Holds : uint8_t { Floats, Uint, String };

  std::string_view name;
  uint32_t floats = 0;
  Holds holds = Holds::Floats;
};

struct BuiltinName {
  enum class Kind : uint8_t {
    Object,
    Heap,
    Vector,
    Matrix,
    String,
    Struct,
    Subobject,  // A struct, whose value is its ir::SubobjectKind.
    FlagType,   // Another name for `uint`.
    Constant,   // A `uint`.
    Direct3DNamespace,
    VulkanNamespace,
    VulkanConstant,  // In that namespace.
    VulkanTemplate,  // Likewise. Its value is its SpirvForm.
    Obsolete,        // From before Shader Model 4.
  };

  std::string_view name;
  Kind kind;
  ObjectKind object{};  // Object, Heap.
  uint32_t value = 0;   // Constant, VulkanConstant, Subobject.
  std::span<const BuiltinField> fields;
  uint8_t least_minor = 0;  // Of Shader Model 6. A constant is usable before, with a warning.
};

const BuiltinName* find_builtin_name(std::string_view name);
std::span<const BuiltinName> all_builtin_names();
std::span<const ScalarName> all_scalar_names();

inline constexpr std::string_view kRayStructName = "RayDesc";

// The flags of `Barrier`.
inline constexpr uint32_t kUavMemory = 1;
inline constexpr uint32_t kGroupSharedMemory = 2;
inline constexpr uint32_t kNodeInputMemory = 4;
inline constexpr uint32_t kNodeOutputMemory = 8;
inline constexpr uint32_t kAllMemory = 15;
inline constexpr uint32_t kGroupSync = 1;
inline constexpr uint32_t kGroupScope = 2;
inline constexpr uint32_t kDeviceScope = 4;
inline constexpr uint32_t kReorderScope = 8;

// The ray flag and the ray query flag of opacity micromaps.
inline constexpr uint32_t kForceTwoStates = 0x400;
inline constexpr uint32_t kAllowMicromaps = 1;

}  // namespace sheen::hlsl
