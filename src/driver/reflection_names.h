// The words for the enumerations of sheen/reflect.h.
#pragma once

#include <string_view>

namespace sheen::reflection {

inline constexpr std::string_view kFormatNames[] = {"dxil", "spirv", "opencl"};
inline constexpr std::string_view kTypeKindNames[] = {"scalar", "vector", "matrix", "struct", "object"};
inline constexpr std::string_view kResourceKindNames[] = {
    "constant_buffer",   "texture_buffer",         "sampler",          "comparison_sampler",
    "texture",           "feedback_texture",       "typed_buffer",     "raw_buffer",
    "structured_buffer", "acceleration_structure", "combined_sampler", "subpass_input",
    "push_constants",    "shader_record",          "resource_heap",    "sampler_heap"};
inline constexpr std::string_view kDimensionNames[] = {"",      "1d",          "1d_array", "2d",   "2d_array",
                                                       "2d_ms", "2d_ms_array", "3d",       "cube", "cube_array"};
inline constexpr std::string_view kNormalizationNames[] = {"", "snorm", "unorm"};
inline constexpr std::string_view kPrimitiveNames[] = {
    "", "point", "line", "triangle", "", "", "line_adjacency", "triangle_adjacency", "patch"};
inline constexpr std::string_view kDomainNames[] = {"", "isoline", "tri", "quad"};
inline constexpr std::string_view kPartitioningNames[] = {"", "integer", "pow2", "fractional_odd", "fractional_even"};
inline constexpr std::string_view kTessellatorOutputNames[] = {"", "point", "line", "triangle_cw", "triangle_ccw"};

}  // namespace sheen::reflection
