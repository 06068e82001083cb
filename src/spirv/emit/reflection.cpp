#include "spirv/emit/reflection.h"

#include <iterator>

#include "base/format.h"

namespace sheen::spirv {
namespace {

using ir::ResourceKind;
using ir::TypeKind;

// By ResourceKind.
constexpr std::string_view kClassNames[] = {"",
                                            "",
                                            "ConstantBuffer",
                                            "TextureBuffer",
                                            "ByteAddressBuffer",
                                            "StructuredBuffer",
                                            "AppendStructuredBuffer",
                                            "ConsumeStructuredBuffer",
                                            "Buffer",
                                            "Texture1D",
                                            "Texture1DArray",
                                            "Texture2D",
                                            "Texture2DArray",
                                            "Texture2DMS",
                                            "Texture2DMSArray",
                                            "Texture3D",
                                            "TextureCube",
                                            "TextureCubeArray",
                                            "FeedbackTexture2D",
                                            "FeedbackTexture2DArray",
                                            "SubpassInput",
                                            "SubpassInputMS",
                                            "RaytracingAccelerationStructure"};
static_assert(std::size(kClassNames) == std::size(ir::kResourceKinds));

// By Scalar.
constexpr std::string_view kScalarNames[] = {"bool", "uint16_t", "uint",    "uint64_t",   "min16uint",
                                             "half", "float",    "double",  "min16float", "int16_t",
                                             "int",  "int64_t",  "min16int"};
static_assert(std::size(kScalarNames) == std::size(ir::kScalars));

std::string class_name(const ir::ResourceType& resource) {
  constexpr std::string_view kPrefixes[] = {"", "RW", "RasterizerOrdered"};
  const bool is_queue = resource.kind == ResourceKind::AppendBuffer || resource.kind == ResourceKind::ConsumeBuffer;
  return format("{}{}", is_queue ? "" : kPrefixes[static_cast<size_t>(resource.access)],
                kClassNames[static_cast<size_t>(resource.kind)]);
}

// As HLSL spells it, or as a disassembler does.
std::string element_name(const ir::Types& types, ir::TypeId id, bool as_hlsl) {
  const ir::Type type = types[id];
  const std::string_view scalar = kScalarNames[static_cast<size_t>(type.scalar)];
  switch (type.kind) {
    case TypeKind::Struct: return std::string(types.struct_of(id).name);
    case TypeKind::Array: return as_hlsl ? format("{}[{}]", element_name(types, type.element, true), type.count) : "";
    case TypeKind::Vector: return format(as_hlsl ? "{0}{1}" : "v{1}{0}", scalar, type.count);
    case TypeKind::Matrix:
      return format(as_hlsl ? "{0}{1}x{2}" : "mat{1}v{2}{0}", scalar, type.count, types.columns(id));
    default: return std::string(scalar);
  }
}

}  // namespace

std::string block_name(const ir::Types& types, const ir::Global& buffer) {
  if (buffer.binding.is_block) return format("type.{}", buffer.name);
  const ir::ResourceType resource = types.resource_of(types.innermost(buffer.type));
  const std::string kind = buffer.binding.is_push_constant ? "PushConstant" : class_name(resource);
  return resource.element ? format("type.{}.{}", kind, element_name(types, resource.element, false)) : "type." + kind;
}

std::string user_type(const ir::Types& types, const ir::Global& global) {
  const ir::ResourceType resource = types.resource_of(types.innermost(global.type));
  if (global.binding.is_push_constant) return {};
  if (global.binding.is_block) return resource.kind == ResourceKind::ConstantBuffer ? "cbuffer" : "tbuffer";
  std::string name = class_name(resource);
  for (char& letter : name) letter |= 'a' - 'A';
  if (!resource.element) return name;
  const std::string element = element_name(types, resource.element, true);
  return resource.parameter != 0 ? format("{}:<{},{}>", name, element, resource.parameter)
                                 : format("{}:<{}>", name, element);
}

}  // namespace sheen::spirv
