// A module's bindings, buffers, variables and types, as Direct3D's reflection shows them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dxcompiler/abi/d3d12_shader.h"
#include "sheen/reflect.h"

namespace sheen::com {

// A buffer or a variable that does not exist is an object whose methods fail.
class ReflectedResources {
 public:
  // They must outlive this.
  explicit ReflectedResources(const std::vector<reflection::Resource>& resources);
  ~ReflectedResources();

  // By resource.
  const std::vector<InputBindDesc>& bindings() const { return bindings_; }
  // Past the last, if there is none.
  uint32_t find_binding(const char* name) const;

  uint32_t buffer_count() const;
  std::optional<uint32_t> buffer_of(uint32_t resource) const;
  ID3D12ShaderReflectionConstantBuffer* buffer(uint32_t index);
  ID3D12ShaderReflectionConstantBuffer* find_buffer(const char* name);
  ID3D12ShaderReflectionVariable* find_variable(const char* name);

 private:
  struct Buffers;

  std::vector<InputBindDesc> bindings_;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace sheen::com
