#include "base/half.h"

#include <gtest/gtest.h>

#include <cmath>

namespace sheen {
namespace {

constexpr uint16_t kInfinity = 0x7c00;

TEST(Half, KnownValues) {
  EXPECT_EQ(half_to_double(0x3c00), 1.0);
  EXPECT_EQ(half_to_double(0xfbff), -65504.0);
  EXPECT_EQ(half_to_double(0x0001), 0x1p-24);
  EXPECT_EQ(half_from_double(-0.0), 0x8000);
  EXPECT_EQ(half_from_double(1e-300), 0);
  EXPECT_EQ(half_from_double(1e300), kInfinity);
  EXPECT_EQ(half_from_double(-HUGE_VAL), 0xfc00);
  EXPECT_TRUE(std::isnan(half_to_double(half_from_double(NAN))));
}

TEST(Half, EveryGapRoundsToNearestWithTiesToEven) {
  for (uint16_t below = 0; below < kInfinity; ++below) {
    const auto above = static_cast<uint16_t>(below + 1);
    const double middle = (half_to_double(below) + (above == kInfinity ? 65536 : half_to_double(above))) / 2;
    ASSERT_EQ(half_from_double(half_to_double(below)), below);
    ASSERT_EQ(half_from_double(std::nextafter(middle, 0)), below);
    ASSERT_EQ(half_from_double(middle), below % 2 == 0 ? below : above);
    ASSERT_EQ(half_from_double(std::nextafter(middle, HUGE_VAL)), above);
  }
}

}  // namespace
}  // namespace sheen
