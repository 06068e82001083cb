// The rules on bitcode that lifting would hide, or that no module of the IR can break.
#pragma once

#include <optional>
#include <vector>

#include "dxil/read/function_view.h"

namespace sheen::dxil::validation {

using lifting::Step;

// One function that has code, and the instruction at hand.
struct Site : FunctionView {
  Site(const Program& program, uint32_t index) : FunctionView(program, index), profile(declared_profile(program)) {}

  bitcode::TypeCode code_of(bitcode::TypeId type) const { return program[type].code; }
  bool is_undefined(bitcode::Value value) const;
  bool is_library() const { return profile.stage == ir::Stage::Library; }
  [[noreturn]] void fail(std::string_view rule) const;
  void require(bool holds, std::string_view rule) const {
    if (!holds) fail(rule);
  }

  ir::Profile profile;
  const Step* step = nullptr;
};

// What a module declares, which its operations must suit.
struct Declared {
  std::vector<DeclaredResource> resources;
  std::array<std::vector<DeclaredElement>, kSignatureKinds> signatures;  // Of the function's entry point, if any.
};

void check_module(const Program& program);                                              // module.cpp
void check_function(const Program& program, uint32_t index, const Declared& declared);  // instructions.cpp
void check_operation(const Site& site, const Declared& declared);                       // operations.cpp

// The shader flags that follow from the types of values. Even code that folds away counts, so the writer cannot tell
// them.
inline constexpr ShaderFlags kFlagsOfTypes{ShaderFlag::Doubles, ShaderFlag::DoubleExtensions, ShaderFlag::Int64,
                                           ShaderFlag::LowPrecision};
ShaderFlags flags_of_types(const Program& program, uint32_t function);

}  // namespace sheen::dxil::validation
