// Where a pipeline file and a shader disagree about a resource. Both devices ask, so that they judge alike.
#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "run/pipeline.h"

namespace sheen::run {

// Warns if the file gives the resource another stride than the shader does.
void check_stride(const Resource& resource, uint32_t shader_stride, Diagnostics& diagnostics);

// Warns if the shader's constant buffer has rows that the resource lacks.
void check_constant_rows(const Resource& resource, uint32_t shader_size, Diagnostics& diagnostics);

// No device converts between a texel's integers and floats, so that is fatal. A Hex format is bits, and serves both.
void check_texels(const Resource& resource, bool shader_has_floats, std::string_view variable,
                  Diagnostics& diagnostics);

}  // namespace sheen::run
