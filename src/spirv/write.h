// The SPIR-V back end: from an IR module to a Vulkan shader that needs no further legalisation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/provenance.h"
#include "ir/module.h"

namespace sheen::spirv {

constexpr bool is_module(std::string_view bytes) { return bytes.starts_with("\x03\x02\x23\x07"); }

// Each allows all that those before it do.
enum class Environment : uint8_t { Vulkan10, Vulkan11, Vulkan11Spirv14, Universal15, Vulkan12, Vulkan13 };

struct EnvironmentInfo {
  std::string_view name;  // As -fspv-target-env spells it.
  std::string_view title;
  uint32_t minor_version;  // Of SPIR-V 1.
};

inline constexpr EnvironmentInfo kEnvironments[] = {
    {"vulkan1.0", "Vulkan 1.0", 0},
    {"vulkan1.1", "Vulkan 1.1", 3},
    {"vulkan1.1spirv1.4", "Vulkan 1.1 with SPIR-V 1.4", 4},
    {"universal1.5", "SPIR-V 1.5", 5},
    {"vulkan1.2", "Vulkan 1.2", 5},
    {"vulkan1.3", "Vulkan 1.3", 6},
};
constexpr const EnvironmentInfo& info(Environment environment) {
  return kEnvironments[static_cast<size_t>(environment)];
}

enum class Layout : uint8_t { Default, Gl, Dx, Scalar };  // -fvk-use-{gl,dx,scalar}-layout
enum class Denormals : uint8_t { Any, Preserve, FlushToZero };

struct Descriptor {
  uint32_t binding = 0;
  uint32_t set = 0;

  bool operator==(const Descriptor&) const = default;
};

// -fvk-{b,t,u,s}-shift. A later one overrides an earlier.
struct RegisterShift {
  char register_class = 0;
  int32_t amount = 0;
  std::optional<uint32_t> space;  // None for `all`.
};

// -fvk-bind-register. If there is any, every resource needs one.
struct RegisterBinding {
  char register_class = 0;
  uint32_t index = 0;
  uint32_t space = 0;
  Descriptor descriptor;
};

// -fspv-debug. Each of the first three implies those before it.
struct DebugOptions {
  bool has_files = false;
  bool has_lines = false;
  bool is_rich = false;          // Scopes, types and variables.
  bool is_non_semantic = false;  // Those in Vulkan's instruction set, rather than OpenCL's.
  bool has_source = false;
  bool has_tool = false;

  bool is_wanted() const { return has_files || has_tool; }
};

struct Options {
  Environment environment = Environment::Vulkan10;
  std::vector<std::string> extensions;  // -fspv-extension, as typed: `write` reports the unknown ones.
  Layout layout = Layout::Default;

  std::vector<RegisterShift> shifts;
  std::vector<RegisterBinding> register_bindings;
  std::optional<Descriptor> globals;        // -fvk-bind-globals
  std::optional<Descriptor> resource_heap;  // -fvk-bind-resource-heap
  std::optional<Descriptor> sampler_heap;   // -fvk-bind-sampler-heap
  std::optional<Descriptor> counter_heap;   // -fvk-bind-counter-heap
  uint32_t default_set = 0;                 // -auto-binding-space
  bool auto_shift_bindings = false;         // -fvk-auto-shift-bindings
  bool flatten_resource_arrays = false;     // -fspv-flatten-resource-arrays
  bool preserve_bindings = false;           // -fspv-preserve-bindings
  bool native_heaps = false;                // -fspv-use-descriptor-heap
  bool unknown_image_format = false;        // -fspv-use-unknown-image-format

  bool invert_y = false;                // -fvk-invert-y
  bool dx_position_w = false;           // -fvk-use-dx-position-w
  bool nonzero_base_instance = false;   // -fvk-support-nonzero-base-instance
  bool nonzero_base_vertex = false;     // -fvk-support-nonzero-base-vertex
  bool alphabetical_locations = false;  // -fvk-stage-io-order=alpha
  bool pack_locations = false;          // -pack-optimized
  bool preserve_interface = false;      // -fspv-preserve-interface

  std::string entry_point_name;          // -fspv-entrypoint-name
  bool reflect = false;                  // -fspv-reflect
  bool strict_capabilities = false;      // -fspv-strict-capabilities
  bool maximal_reconvergence = false;    // -fspv-enable-maximal-reconvergence
  bool vulkan_memory_model = false;      // -fspv-use-vulkan-memory-model
  bool finite_math_only = false;         // -ffinite-math-only
  bool ieee_strict = false;              // -Gis
  Denormals denormals = Denormals::Any;  // -denorm

  DebugOptions debug;
  const Provenance* provenance = nullptr;  // Debug information needs it.
};

// Needs a module with no form but VectorArithmetic. It rewrites the module's code as it goes.
// Gives nothing if it reported an error.
std::vector<uint32_t> write(ir::Module& module, const Options& options, Diagnostics& diagnostics);

}  // namespace sheen::spirv
