// Root signatures: their language, their rules, and the container's RTS0 part.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "ir/interface.h"
#include "ir/module.h"

namespace sheen::dxil {

// A clause of the language, such as `SRV(t0, space = 1)`. Its kind says which members count, and the numbers are
// Direct3D's.
struct RootClause {
  // The first five are the types of root parameter.
  enum class Kind : uint8_t { Table, Constants, Cbv, Srv, Uav, Range, StaticSampler };
  static constexpr uint32_t kUnbounded = UINT32_MAX;
  static constexpr uint32_t kAppend = UINT32_MAX;

  Kind kind = Kind::Table;
  std::string_view text;    // For messages.
  char register_class = 0;  // 'b', 't', 'u' or 's'.
  uint32_t first_register = 0;
  uint32_t register_count = 1;
  uint32_t space = 0;
  uint32_t visibility = 0;  // A range has its table's.
  uint32_t flags = 0;
  uint32_t offset = kAppend;
  uint32_t constant_count = 0;
  std::vector<RootClause> ranges;

  uint32_t filter = 0x55;  // Anisotropic.
  uint32_t address_u = 1;  // Wrap.
  uint32_t address_v = 1;
  uint32_t address_w = 1;
  float mip_lod_bias = 0;
  uint32_t max_anisotropy = 16;
  uint32_t comparison = 4;    // Less or equal.
  uint32_t border_color = 2;  // Opaque white.
  float min_lod = 0;
  float max_lod = std::numeric_limits<float>::max();
  uint32_t sampler_flags = 0;  // Version 1.2 has them, but the language does not.
};

struct RootSignature {
  uint32_t minor = 1;  // Version 1.0 to 1.2.
  uint32_t flags = 0;
  SourceLoc loc;
  std::vector<RootClause> parameters;
  std::vector<RootClause> static_samplers;
};

// Gives nothing after an error, which is reported at `loc`. The result refers to `text`. A local one is a library's,
// for its shader records.
std::optional<RootSignature> parse_root_signature(std::string_view text, SourceLoc loc, uint32_t minor,
                                                  Diagnostics& diagnostics, bool is_local = false);

// The contents of the RTS0 part.
std::vector<uint8_t> serialize(const RootSignature& signature);
RootSignature deserialize(const class Input& part);

// As `parse_root_signature`, but `stored` may also be the bytes that the IR holds for lifted DXIL.
std::optional<RootSignature> load_root_signature(std::string_view stored, SourceLoc loc, uint32_t minor,
                                                 Diagnostics& diagnostics, bool is_local = false);

// Appends a root descriptor that all stages see for each resource that instrumentation has added.
void add_tool_descriptors(RootSignature& signature, const ir::Module& module);

// The registers of a resource that a shader uses.
struct UsedRegisters {
  std::string_view name;
  SourceLoc loc;
  char register_class = 0;  // 'b', 't', 'u' or 's'.
  uint32_t space = 0;
  uint32_t first = 0;
  uint32_t count = 1;        // Or RootClause::kUnbounded.
  bool needs_table = false;  // A texture, a typed buffer or a buffer with a counter, which no root descriptor can be.
};

// Reports each resource that the signature does not bind for this stage.
void check_bindings(const RootSignature& signature, ir::Stage stage, std::span<const UsedRegisters> used,
                    Diagnostics& diagnostics);

}  // namespace sheen::dxil
