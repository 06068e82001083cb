// Long vectors, through the DXIL writer and reader.
#include <gtest/gtest.h>

#include "tests/dxil/read/shaders.h"
#include "tests/kernel/shader.h"

namespace sheen::test {
namespace {

TEST(LongVectors, KeepTheirValuesInAContainer) {
  const std::string container = container_of(R"(
    RWByteAddressBuffer data;
    typedef vector<uint, 6> Six;
    groupshared Six shared_values[2];
    [numthreads(1, 1, 1)] void main() {
      Six a = data.Load<Six>(0);
      shared_values[a[0]] = a * a + a[5];
      GroupMemoryBarrierWithGroupSync();
      Six b = max(shared_values[1], 12);
      b[a[2]] = all(a < b);
      data.Store(0, b);
    })",
                                             {"-T", "cs_6_9"});
  testing::Words data{1, 2, 3, 4, 5, 6};
  testing::Shader(container).run({testing::view(data)});
  EXPECT_EQ(data, (testing::Words{12, 12, 15, 1, 31, 42}));
}

}  // namespace
}  // namespace sheen::test
