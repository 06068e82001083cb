// Calls what `sheen --target cpu` made of the two shaders beside this file.
#include <gtest/gtest.h>

#include <cmath>

#include "linked_exports.h"
#include "linked_kernel.h"

namespace sheen::testing {
namespace {

TEST(kernel, links_a_kernel) {
  linked_kernel_Constants constants{};
  constants.first = 1;
  constants.moved.z = 20;
  constants.last = 3;
  sheen_uint2 pairs[200]{};
  const sheen_descriptor views[] = {{}, {pairs, sizeof pairs}};
  linked_kernel_resources resources{};
  resources.Constants = {&constants, sizeof constants};
  resources.results = {views, sizeof views};
  linked_kernel_main(&resources, 2, 1, 1);
  EXPECT_EQ(pairs[0].x, 100);
  EXPECT_EQ(pairs[199].x, 101);
  EXPECT_EQ(pairs[150].y, 23);
}

TEST(kernel, links_exports) {
  int32_t counter = 1;
  linked_exports_Item item{{7}, 0, 0, {{1, 2}, {3, 4}}};
  for (int i = 0; i < 2; ++i)
    item = linked_exports_update(item, &counter, {{{1, 2, 3}, {4, 5, 6}}}, {{{10, 20}, {30, 40}, {50, 60}}});
  EXPECT_EQ(item.weight, 53);
  EXPECT_EQ(item.is_set, 0);
  EXPECT_EQ(item.pairs[1].x, 3);
  EXPECT_EQ(item.pairs[1].y, 7);
  EXPECT_EQ(counter, 23);  // Each call has its own statics.

  const float items[] = {1, 0, 0};
  float reversed[3]{};
  linked_exports_reverse(items, reversed);
  EXPECT_FLOAT_EQ(reversed[2], std::tan(1.0F));

  ::testing::internal::CaptureStdout();
  linked_exports_greet();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "\"-3%\"   2.5 %s\n");
}

}  // namespace
}  // namespace sheen::testing
