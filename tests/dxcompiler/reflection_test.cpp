// The corners of Direct3D's reflection. Microsoft's library gives the same.
#include "tests/dxcompiler/client.h"

namespace sheen::com::test {
namespace {

class Reflected : public Client {};

TEST_F(Reflected, StructsKeepDxcsOddities) {
  const Ref<ID3D12ShaderReflection> shader = reflect(primary(compile(R"(
    struct strip { uint id; uint low : 3; uint high : 9; row_major float2x3 frame[2]; };
    StructuredBuffer<strip> strips[2];
    float main() : SV_Target { return strips[1][0].frame[1][0][0]; })",
                                                                     {L"-T", L"ps_6_0"})));
  ID3D12ShaderReflectionType* type =
      shader->GetConstantBufferByName("strips[0]")->GetVariableByName("$Element")->GetType();
  ShaderTypeDesc desc{};
  ASSERT_EQ(type->GetDesc(&desc), kOk);
  EXPECT_STREQ(desc.name, "ip");
  EXPECT_EQ(desc.columns, 14U);
  type->GetMemberTypeByName("id")->GetDesc(&desc);
  EXPECT_STREQ(desc.name, "dword");
  type->GetMemberTypeByIndex(1)->GetMemberTypeByIndex(1)->GetDesc(&desc);
  EXPECT_EQ(std::tuple(desc.variable_class, desc.offset, desc.columns), std::tuple(VariableClass::BitField, 3U, 9U));
  type->GetMemberTypeByName("frame")->GetDesc(&desc);
  EXPECT_EQ(std::tuple(desc.variable_class, desc.offset, desc.elements), std::tuple(VariableClass::MatrixRows, 8U, 2U));
}

TEST_F(Reflected, WhatIsMissingFailsWithoutACrash) {
  const Ref<ID3D12ShaderReflection> shader = reflect(primary(compile(kPixelShader, {L"-T", L"ps_6_0"})));
  ShaderTypeDesc type{};
  EXPECT_EQ(shader->GetConstantBufferByIndex(9)->GetVariableByName("tint")->GetType()->GetMemberTypeByIndex(0)->GetDesc(
                &type),
            kFailed);
  InputBindDesc binding{};
  EXPECT_EQ(shader->GetResourceBindingDescByName("absent", &binding), kNotFound);
  EXPECT_EQ(shader->GetResourceBindingDesc(3, &binding), kInvalidArgument);
}

}  // namespace
}  // namespace sheen::com::test
