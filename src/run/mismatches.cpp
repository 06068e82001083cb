#include "run/mismatches.h"

#include "base/numbers.h"
#include "dxil/layout.h"

namespace sheen::run {

void check_stride(const Resource& resource, uint32_t shader_stride, Diagnostics& diagnostics) {
  const Buffer& buffer = *resource.buffer;
  if (buffer.stride == 0 || buffer.stride == shader_stride) return;
  diagnostics.warning(Warning::Unnamed, buffer.loc, "'{}' has a Stride of {}, but the shader's elements take {} bytes",
                      buffer.name, buffer.stride, shader_stride);
}

void check_constant_rows(const Resource& resource, uint32_t shader_size, Diagnostics& diagnostics) {
  const Buffer& buffer = *resource.buffer;
  if (round_up(buffer.size(), dxil::kRowBytes) >= shader_size) return;
  diagnostics.warning(Warning::Unnamed, buffer.loc,
                      "'{}' has {} bytes, but the shader's constants take {} with their padding; the rest read as zero",
                      buffer.name, buffer.size(), shader_size);
}

void check_texels(const Resource& resource, bool shader_has_floats, std::string_view variable,
                  Diagnostics& diagnostics) {
  const Format& format = resource.buffer->format;
  const bool has_floats = format.number != Number::Unsigned && format.number != Number::Signed;
  if (format.number == Number::Hex || has_floats == shader_has_floats) return;
  diagnostics.fatal(resource.loc, "'{}' has the Format {}, but the shader's {} holds {}", resource.name, format.name,
                    variable, shader_has_floats ? "floats" : "integers");
}

}  // namespace sheen::run
