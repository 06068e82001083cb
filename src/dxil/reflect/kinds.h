#pragma once

#include <iterator>

#include "ir/types.h"
#include "sheen/reflect.h"

namespace sheen::dxil {

struct ReflectedKind {
  reflection::ResourceKind kind;
  reflection::Dimension dimension = reflection::Dimension::None;
};

inline ReflectedKind reflected_kind(ir::ResourceKind kind) {
  using enum reflection::ResourceKind;
  using enum reflection::Dimension;
  // By ir::ResourceKind.
  constexpr ReflectedKind kKinds[] = {{Sampler},
                                      {ComparisonSampler},
                                      {ConstantBuffer},
                                      {TextureBuffer},
                                      {RawBuffer},
                                      {StructuredBuffer},
                                      {StructuredBuffer},
                                      {StructuredBuffer},
                                      {TypedBuffer},
                                      {Texture, D1},
                                      {Texture, D1Array},
                                      {Texture, D2},
                                      {Texture, D2Array},
                                      {Texture, D2Multisampled},
                                      {Texture, D2MultisampledArray},
                                      {Texture, D3},
                                      {Texture, Cube},
                                      {Texture, CubeArray},
                                      {FeedbackTexture, D2},
                                      {FeedbackTexture, D2Array},
                                      {SubpassInput},
                                      {SubpassInput},
                                      {AccelerationStructure}};
  static_assert(std::size(kKinds) == std::size(ir::kResourceKinds));
  return kKinds[static_cast<size_t>(kind)];
}

}  // namespace sheen::dxil
