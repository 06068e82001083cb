#include "spirv/interface/images.h"

#include <algorithm>
#include <iterator>

namespace sheen::spirv {
namespace {

using enum ir::Scalar;

struct FormatRow {
  std::string_view name;
  ImageFormat format;
  ir::Scalar scalar;
  uint32_t count = 0;  // If the format is the default for so many of the scalar.
};

constexpr bool kExtended = true;

namespace format_table {
using enum spv::ImageFormat;
// clang-format off
constexpr FormatRow kFormats[] = {
    {"rgba32f",     {Rgba32f},                 F32, 4},    {"rg32f",       {Rg32f, kExtended},        F32, 2},    {"r32f",      {R32f},                F32, 1},
    {"rgba16f",     {Rgba16f},                 MinF16, 4}, {"rg16f",       {Rg16f, kExtended},        MinF16, 2}, {"r16f",      {R16f, kExtended},     MinF16, 1},
    {"rgba16",      {Rgba16, kExtended},       F32},       {"rg16",        {Rg16, kExtended},         F32},       {"r16",       {R16, kExtended},      F32},
    {"rgba8",       {Rgba8},                   F32},       {"rg8",         {Rg8, kExtended},          F32},       {"r8",        {R8, kExtended},       F32},
    {"rgba16snorm", {Rgba16Snorm, kExtended},  F32},       {"rg16snorm",   {Rg16Snorm, kExtended},    F32},       {"r16snorm",  {R16Snorm, kExtended}, F32},
    {"rgba8snorm",  {Rgba8Snorm},              F32},       {"rg8snorm",    {Rg8Snorm, kExtended},     F32},       {"r8snorm",   {R8Snorm, kExtended},  F32},
    {"rgb10a2",     {Rgb10A2, kExtended},      F32},       {"r11g11b10f",  {R11fG11fB10f, kExtended}, F32},
    {"rgba32i",     {Rgba32i},                 I32, 4},    {"rg32i",       {Rg32i, kExtended},        I32, 2},    {"r32i",      {R32i},                I32, 1},
    {"rgba16i",     {Rgba16i},                 MinI16, 4}, {"rg16i",       {Rg16i, kExtended},        MinI16, 2}, {"r16i",      {R16i, kExtended},     MinI16, 1},
    {"rgba8i",      {Rgba8i},                  I32},       {"rg8i",        {Rg8i, kExtended},         I32},       {"r8i",       {R8i, kExtended},      I32},
    {"rgba32ui",    {Rgba32ui},                U32, 4},    {"rg32ui",      {Rg32ui, kExtended},       U32, 2},    {"r32ui",     {R32ui},               U32, 1},
    {"rgba16ui",    {Rgba16ui},                MinU16, 4}, {"rg16ui",      {Rg16ui, kExtended},       MinU16, 2}, {"r16ui",     {R16ui, kExtended},    MinU16, 1},
    {"rgba8ui",     {Rgba8ui},                 U32},       {"rg8ui",       {Rg8ui, kExtended},        U32},       {"r8ui",      {R8ui, kExtended},     U32},
    {"rgb10a2ui",   {Rgb10a2ui, kExtended},    U32},       {"r64i",        {R64i},                    I64, 1},    {"r64ui",     {R64ui},               U64, 1},
};
// clang-format on
}  // namespace format_table
using format_table::kFormats;

const FormatRow* find_format(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &FormatRow::name);
  return found == std::end(kFormats) ? nullptr : found;
}

ir::ResourceType resource_of(const ir::Types& types, const ir::Global& global) {
  return types.resource_of(types.innermost(global.type));
}

bool have_one_texel_type(ir::Scalar a, ir::Scalar b) {
  const ir::ScalarInfo& left = ir::info(texel_scalar(a));
  const ir::ScalarInfo& right = ir::info(texel_scalar(b));
  return left.bits == right.bits && left.is_float == right.is_float && left.is_signed == right.is_signed;
}

}  // namespace

ir::Scalar texel_scalar(ir::Scalar element) {
  switch (element) {
    case Bool:
    case U16: return U32;
    case I16: return I32;
    case F16: return F32;
    default: return element;
  }
}

ImageFormat image_format(const Context& context, const ir::Global& image) {
  if (!image.binding.image_format.empty()) {
    const FormatRow* row = find_format(image.binding.image_format);
    return row == nullptr ? ImageFormat{} : row->format;
  }
  const ir::ResourceType resource = resource_of(context.module.types, image);
  const bool is_sampled =
      resource.access == ir::ResourceAccess::ReadOnly && resource.kind != ir::ResourceKind::TypedBuffer;
  if (is_sampled || context.options.unknown_image_format) return {};
  const ir::Type element = context.module.types[resource.element];
  const ir::Scalar scalar = resource.normalization == ir::Normalization::Half ? MinF16 : element.scalar;
  for (const FormatRow& row : kFormats) {
    if (row.scalar == scalar && row.count == element.count) return row.format;
  }
  return {};
}

void check_image_format(const Context& context, const ir::Global& global) {
  const ir::Types& types = context.module.types;
  const std::string_view name = global.binding.image_format;
  if (name.empty() || name == "unknown") return;
  const FormatRow* row = find_format(name);
  const ir::TypeId element = resource_of(types, global).element;
  if (row == nullptr) {
    context.error("unknown image format '{}'", name);
  } else if (!element || !have_one_texel_type(row->scalar, types[element].scalar)) {
    context.error("the image format '{}' does not suit the elements of '{}'", name, global.name);
  }
}

void check_image_formats(Context& context) {
  for (const ir::Global& global : context.module.globals) {
    if (context.module.types[global.type].kind == ir::TypeKind::Array) continue;
    context.point_to(global.loc);
    check_image_format(context, global);
  }
}

}  // namespace sheen::spirv
