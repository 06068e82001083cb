// What the parser and the checks share.
#pragma once

#include "dxil/root_signature/root_signature.h"

namespace sheen::dxil {

// The flags of a root descriptor or a range.
// Of those that bind registers, each of which is compared with every other.
inline constexpr uint32_t kMostRootClauses = 8192;

struct DescriptorFlag {
  enum : uint32_t {
    DescriptorsVolatile = 0x1,
    DataVolatile = 0x2,
    DataStaticWhileSet = 0x4,
    DataStatic = 0x8,
    KeepsBoundsChecks = 0x10000,
    AnyData = DataVolatile | DataStaticWhileSet | DataStatic,
  };
};

struct StageAccess {
  ir::Stage stage;
  std::string_view name;  // As in SHADER_VISIBILITY_PIXEL and DENY_PIXEL_SHADER_ROOT_ACCESS.
  uint32_t visibility;
  uint32_t deny_flag;
};

inline constexpr uint32_t kVisibleToAll = 0;
inline constexpr StageAccess kStageAccess[] = {
    {ir::Stage::Vertex, "VERTEX", 1, 0x2}, {ir::Stage::Hull, "HULL", 2, 0x4},
    {ir::Stage::Domain, "DOMAIN", 3, 0x8}, {ir::Stage::Geometry, "GEOMETRY", 4, 0x10},
    {ir::Stage::Pixel, "PIXEL", 5, 0x20},  {ir::Stage::Amplification, "AMPLIFICATION", 6, 0x100},
    {ir::Stage::Mesh, "MESH", 7, 0x200},
};

// Reports the first rule of Direct3D's that the signature breaks.
bool check_rules(const RootSignature& signature, Diagnostics& diagnostics);

}  // namespace sheen::dxil
