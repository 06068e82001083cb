// The texels of textures and typed buffers.
#pragma once

#include "ir/module.h"
#include "spirv/binary/enumerants.h"
#include "spirv/context.h"

namespace sheen::spirv {

// What an element's components are read and written as: Vulkan has no bool or 16-bit texels.
ir::Scalar texel_scalar(ir::Scalar element);

struct ImageFormat {
  spv::ImageFormat format = spv::ImageFormat::Unknown;
  bool is_extended = false;
};

// The one that `[[vk::image_format]]` names, or else the one that the element's type suggests.
ImageFormat image_format(const Context& context, const ir::Global& image);

// Reports a format that does not suit the element.
void check_image_format(const Context& context, const ir::Global& image);
// Likewise for every image that is no array, even if it is never used.
void check_image_formats(Context& context);

}  // namespace sheen::spirv
