// RUN: -T cs_6_2 -spirv -fspv-target-env=vulkan1.3 --emit-ir=final
// The tests' validator is older than the extension, so this stops at the IR.
#include <vk/khr/cooperative_matrix.h>

using A = vk::khr::CooperativeMatrixA<int, vk::ScopeSubgroup, 16, 8>;
using B = vk::khr::CooperativeMatrixB<int, vk::ScopeSubgroup, 8, 16>;
using Sum = vk::khr::CooperativeMatrixAccumulator<int, vk::ScopeSubgroup, 16, 16>;
RWStructuredBuffer<int> data;
groupshared int tile[128];

[numthreads(32, 1, 1)] void main() {
  A a = A::Load<vk::CooperativeMatrixLayoutRowMajorKHR>(data, 0, 8);
  B b = B::Load<vk::CooperativeMatrixLayoutColumnMajorKHR>(vk::GetGroupSharedAddress(tile[0]), 8);
  Sum sum = vk::khr::cooperativeMatrixSaturatingMultiplyAdd(a.negate(), b * 2, Sum::Splat(1));
  sum.Set(sum.Get(0), Sum::GetLength() - 1);
  (sum / sum).cast<float>().Store<vk::CooperativeMatrixLayoutRowMajorKHR>(data, 256, 16);
}
