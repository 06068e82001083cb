// What the options of one permutation ask for: ShaderMake's own few, and any of dxc's.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sheen::batch {

using Words = std::span<const std::string>;

struct Flag {
  std::vector<std::string> words;  // The option and its values. One that a build reads has its short name, apart.
  std::string_view name;           // In the compiler's table, unless the build reads it.
  bool suits_dxil = true;
  bool suits_spirv = true;
};

// Removes one option from the front of `rest`.
Flag take_flag(Words& rest, uint32_t line);

struct Request {
  std::string profile;  // Or only its stage.
  std::string shader_model = "6_5";
  std::string entry_point;
  std::string subdirectory;
  std::string suffix;
  std::vector<std::string> defines;
  bool names_variable = false;
  bool asks_for_spirv = false;
  std::vector<std::string> dxil_flags;
  std::vector<std::string> spirv_flags;

  // Later options outrank earlier ones.
  void add(Words words, uint32_t line);
};

}  // namespace sheen::batch
