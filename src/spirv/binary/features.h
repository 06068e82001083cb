// The capabilities and extensions that a module needs, held to what the options permit.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/flags.h"
#include "spirv/binary/words.h"
#include "spirv/context.h"

namespace sheen::spirv {

enum class Extension : uint8_t {
#define EXTENSION(id, ...) id,
#include "spirv/binary/extensions.def"
#undef EXTENSION
};

class Features {
 public:
  explicit Features(const Context& context);

  // Whether -fspv-extension names it, and whether it may be used.
  bool is_listed(Extension extension) const { return listed_.has(extension); }
  bool is_permitted(Extension extension) const { return context_.options.extensions.empty() || is_listed(extension); }

  // NVIDIA's older extension serves those who ask for it.
  bool has_nv_meshes() const;  // Also before SPIR-V 1.4.
  bool has_nv_rays() const { return is_listed(Extension::NvRayTracing); }
  spv::Capability ray_tracing() const {
    return has_nv_rays() ? spv::Capability::RayTracingNV : spv::Capability::RayTracingKHR;
  }

  // These report what is not permitted. `purpose` says to the user what needs the extension.
  void require(Extension extension, std::string_view purpose);
  void require(spv::Capability capability);
  // Reports likewise, but adds nothing to the module.
  void check(spv::Capability capability) const;
  // What the instruction needs, whatever its operands.
  void require_for(spv::Op op);
  // For a type's instruction, whose first operand is its width if it is a number.
  void require_for_width(spv::Op op, Word bits);
  bool has(spv::Capability capability) const;

  void write(Words& out) const;

 private:
  void add_requested();
  bool is_built_in(Extension extension) const;
  void check(Extension extension, std::string_view purpose) const;
  Extension provider(Extension extension) const;

  const Context& context_;
  Flags<Extension, uint64_t> listed_;
  Flags<Extension, uint64_t> extensions_;
  SmallVector<spv::Capability, 32> capabilities_;
  SmallVector<std::string_view, 2> other_extensions_;  // That the source names.
};

}  // namespace sheen::spirv
