// A command line, from the pieces in which callers give it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/object.h"

namespace sheen::com {

// Any of them may be null.
struct ArgumentPieces {
  WideText source_name = nullptr;
  WideText entry_point = nullptr;
  WideText profile = nullptr;
  const WideText* arguments = nullptr;
  uint32_t argument_count = 0;
  const DxcDefine* defines = nullptr;
  uint32_t define_count = 0;

  bool lacks_an_array() const { return (argument_count != 0 && !arguments) || (define_count != 0 && !defines); }
};

// The entry point and the profile replace those among the arguments.
std::vector<std::string> join_arguments(const ArgumentPieces& pieces);

inline std::vector<std::string_view> views_of(std::span<const std::string> words) {
  return {words.begin(), words.end()};
}

Ref<IDxcCompilerArgs> argument_list(std::span<const std::string> words);

}  // namespace sheen::com
