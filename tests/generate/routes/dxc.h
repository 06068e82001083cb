// Microsoft's compiler and validator, in this process.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "apps/dxcompiler/abi/dxc.h"

namespace sheen::generate {

// Each throws a Fault if it fails.
class Dxc {
 public:
  // `path` names libdxcompiler.so, which then stays loaded.
  explicit Dxc(const std::string& path);

  std::string compile(std::string_view source, std::span<const std::string_view> options) const;
  void validate(std::string_view container) const;

 private:
  com::IDxcCompiler3* compiler_ = nullptr;
  com::IDxcValidator* validator_ = nullptr;
  com::IDxcUtils* utils_ = nullptr;
};

}  // namespace sheen::generate
