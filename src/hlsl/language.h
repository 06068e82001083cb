// The options that change what source text means.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/interface.h"

namespace sheen::hlsl {

struct LanguageOptions {
  ir::Profile profile;
  std::string_view entry_point = "main";
  uint32_t version = 2021;                         // -HV; 202x is 2029.
  std::span<const std::string> exports;            // -exports
  std::span<const std::string> precise_semantics;  // -precise-output
  bool is_vulkan = false;                          // -spirv
  bool is_kernel = false;                          // --target cpu
  bool has_native_16bit = false;                   // -enable-16bit-types
  bool is_row_major = false;                       // -Zpr
  bool has_raw_rows = false;                       // -fspv-use-legacy-buffer-matrix-order
  bool is_universal_spirv = false;                 // Which lifts some of Vulkan's limits.
  bool is_ieee_strict = false;                     // -Gis: everything is precise.
  bool is_legacy_compatible = false;               // -Gec
  bool exports_shaders_only = false;               // -export-shaders-only
  bool exports_by_default = false;                 // -default-linkage external
  bool has_payload_qualifiers = false;             // -enable-payload-qualifiers
  bool keeps_unused_resources = false;             // -fspv-preserve-bindings
  bool has_debug_info = false;                     // -Zi
};

}  // namespace sheen::hlsl
