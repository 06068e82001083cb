// Tests the functions of lighting.hlsl without a GPU.
#include "lighting.h"

#include <gtest/gtest.h>

namespace {

TEST(lighting, fades_to_nothing_at_its_range) {
  const lighting_resources none{};
  EXPECT_FLOAT_EQ(lighting_attenuate(&none, 1, 2), 0.25F);
  EXPECT_FLOAT_EQ(lighting_attenuate(&none, 3, 2), 0);
}

TEST(lighting, adds_up_the_lights_in_range) {
  const lighting_Light lights[] = {{{0, 0, 1}, 2}, {{0, 3, 4}, 10}, {{9, 0, 0}, 1}};
  const lighting_resources resources{.lights = {lights, sizeof lights}};
  uint32_t in_range = 0;
  EXPECT_FLOAT_EQ(lighting_illuminate(&resources, {0, 0, 0}, &in_range), 0.5F);
  EXPECT_EQ(in_range, 2);
}

}  // namespace
