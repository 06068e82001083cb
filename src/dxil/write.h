// The DXIL back end: from a finished module to a signed container.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "dxil/pdb.h"
#include "ir/module.h"

namespace sheen::dxil {

inline constexpr uint32_t kNewestValidatorMinor = 9;

enum class Denormals : uint8_t { Any, Preserve, FlushToZero };
enum class FlowControl : uint8_t { Default, Avoid, Prefer };

struct Options {
  uint32_t validator_minor = kNewestValidatorMinor;  // -validator-version 1.x
  uint32_t root_signature_minor = 1;                 // -force-rootsig-ver rootsig_1_x
  std::optional<uint32_t> auto_binding_space;        // -auto-binding-space
  Denormals denormals = Denormals::Any;              // -denorm
  FlowControl flow_control = FlowControl::Default;   // -Gfa, -Gfp
  bool is_for_validator = true;                      // Not -validator-version 0.0, which nothing signs.
  bool optimize = true;                              // Not -Od.
  bool all_resources_bound = false;                  // -all-resources-bound
  bool resources_may_alias = false;                  // -res-may-alias
  bool pack_optimized = false;                       // -pack-optimized
  bool reserve_unused_registers = false;             // -flegacy-resource-reservation
  bool strip_reflection = false;                     // -Qstrip_reflect
  bool keeps_names_in_program = false;               // -Qkeep_reflect_in_dxil
  bool strip_root_signature = false;                 // -Qstrip_rootsignature
  DebugOptions debug;
  const Provenance* provenance = nullptr;  // Debug information needs it.
};

// Whether DXIL has an operation that `passes::scalarize` would otherwise expand.
bool is_native(ir::Op op);

// The container for the module's one entry point or for its library, or nothing after an error. The module has been
// through `split_aggregates`, `scalarize` and `flatten_memory`, and is left holding DXIL's own operations.
std::vector<uint8_t> write(ir::Module& module, const Options& options, Diagnostics& diagnostics);

}  // namespace sheen::dxil
