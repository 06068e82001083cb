// What the DXIL container that a module was lifted from says beyond its code, so that writing one again loses nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace sheen::ir {

struct Origin {
  std::optional<uint32_t> validator_minor;  // None unless the module was lifted.
  bool is_unvalidated = false;              // Its version is 0.0.
  bool is_unoptimized = false;
  bool all_resources_bound = false;
  bool resources_may_alias = false;
  bool preserves_denormals = false;
  bool flushes_denormals = false;
  bool has_debug_module = false;
  // The words of `dx.viewIdState`, which may name more than the code needs. A pass that changes the code clears them.
  std::span<const uint32_t> dependencies;
  // The contents of two parts, if the container had them.
  std::string_view reflection;
  std::string_view private_data;
};

}  // namespace sheen::ir
