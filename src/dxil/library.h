// All that a container says about a library besides its code.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "dxil/shader.h"

namespace sheen::dxil {

// In RDAT, by ir::SubobjectKind.
inline constexpr uint32_t kSubobjectNumbers[] = {0, 1, 2, 8, 9, 10, 12, 11, 11};

constexpr std::string_view unmangled(std::string_view symbol) {
  return symbol.starts_with("\1?") ? symbol.substr(2, symbol.find('@') - 2) : symbol;
}

// A function that has code, and what it asks of whatever runs it. Validators work this out again.
struct LibraryFunction {
  std::string_view symbol;
  ir::Stage stage = ir::Stage::Library;  // Unless it is a shader's entry.
  ir::StageSettings settings;
  std::vector<ir::GlobalId> parameters;
  uint32_t ray_data_bytes = 0;
  uint32_t attribute_bytes = 0;
  bool is_noinline = false;
  bool is_internal = false;

  std::vector<ir::GlobalId> resources;
  std::vector<std::string_view> external_calls;  // In order of first use.
  std::vector<uint32_t> callees;                 // Those of Library::functions that it reaches.
  ShaderFlags flags;
  bool takes_derivatives = false;
  bool needs_group = false;
  uint32_t stages = 0;  // As `stage_mask` gives them.
  uint32_t least_minor = 0;
  std::optional<uint32_t> shader;  // Within Library::shaders.
};

struct LibraryShader {
  Shader shader;
  uint32_t function = 0;
  std::optional<uint32_t> patch_constant_function;
  std::vector<uint8_t> root_signature;
};

struct Library {
  Shader whole;  // Has the resources and the flags of all the functions.
  std::vector<LibraryFunction> functions;
  std::vector<LibraryShader> shaders;
  std::vector<std::vector<uint8_t>> root_signatures;  // By subobject. Empty for other kinds.
};

}  // namespace sheen::dxil
