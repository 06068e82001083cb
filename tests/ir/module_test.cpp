#include "ir/module.h"

#include <gtest/gtest.h>

#include <array>

namespace sheen::ir {
namespace {

TEST(Types, ValueTypesDropWhatOnlyMemoryShows) {
  Types types;
  EXPECT_EQ(types.value_type(types.vector(Scalar::I32, 1)), kU32);
  EXPECT_EQ(types.value_type(types.vector(Scalar::MinI16, 9)), types.vector(Scalar::MinU16, 9));
  EXPECT_EQ(types.value_type(types.array(types.matrix(Scalar::I64, 2, 3, true), 5)),
            types.array(types.matrix(Scalar::U64, 2, 3), 5));
  const TypeId pointer = types.pointer(Space::Uniform, scalar_type(Scalar::I32));
  EXPECT_EQ(types.value_type(pointer), pointer);
  EXPECT_NE(types.add_struct({}), types.add_struct({}));
}

TEST(Constants, EqualValuesHaveEqualIds) {
  Module module;
  EXPECT_EQ(module.constant(scalar_type(Scalar::I32), 0x100000007), module.u32(7));
  EXPECT_EQ(module.integer(kU32, -1), module.u32(UINT32_MAX));
  EXPECT_NE(module.real(kF32, -0.0), module.zero(kF32));
  const TypeId pair = module.types.array(kF32, 2);
  EXPECT_EQ(module.composite(pair, std::array{module.zero(kF32), module.zero(kF32)}), module.zero(pair));
}

TEST(Constants, RoundOnceAndWrap) {
  Module module;
  EXPECT_EQ(module.signed_value(module.integer(scalar_type(Scalar::U16), 0x18000)), -32768);
  EXPECT_EQ(module.real_value(module.real(scalar_type(Scalar::F16), 2049.0001)), 2050.0);
  // As a double this is a tie, which would then round down.
  EXPECT_EQ(module.real_value(module.integer(kF32, (int64_t{1} << 60) + (int64_t{1} << 36) + 1)), 0x1p60 + 0x1p37);
  EXPECT_EQ(module.bits(module.undefined(kU32)), std::nullopt);
}

}  // namespace
}  // namespace sheen::ir
