// Root signatures in containers of their own, and containers that no validator reads.
#include <gtest/gtest.h>

#include "dxil/read.h"
#include "sheen/compile.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::test {
namespace {

class RootSignatures : public testing::Test, protected ScratchFolder {
 protected:
  static CompileResult run(std::initializer_list<std::string_view> arguments) {
    DiskFiles disk;
    return compile({arguments.begin(), arguments.size()}, disk);
  }

  std::string signature(std::string_view macro, std::string_view profile = "rootsig_1_1") const {
    return run({"-T", profile, "-E", macro, source}).object;
  }

  std::string source = write("shader.hlsl", R"hlsl(
    #define TABLE "DescriptorTable(SRV(t0, numDescriptors = 4)), StaticSampler(s0)"
    #define ROOT "SRV(t2), StaticSampler(s0)"
    Texture2D image : register(t2);
    SamplerState smooth : register(s0);
    float4 main(float2 uv : UV) : SV_Target { return image.Sample(smooth, uv); }
  )hlsl");
};

TEST_F(RootSignatures, alone_equals_extracted) {
  const CompileResult shader = run({"-T", "ps_6_0", "-rootsig-define", "TABLE", "-Frs", "out", source});
  ASSERT_EQ(shader.files.size(), 1U) << shader.diagnostics;
  EXPECT_EQ(shader.files[0].bytes, signature("TABLE"));
  EXPECT_EQ(run({"-dumpbin", "-extractrootsignature", write("a.dxil", shader.object)}).object, signature("TABLE"));
  EXPECT_NE(signature("TABLE", "rootsig_1_0"), signature("TABLE"));
}

TEST_F(RootSignatures, setting_and_stripping_undo_each_other) {
  const std::string plain = run({"-T", "ps_6_0", source}).object;
  const CompileResult set =
      run({"-dumpbin", write("a.dxil", plain), "-setrootsignature", write("table", signature("TABLE", "rootsig_1_0"))});
  ASSERT_TRUE(set.succeeded) << set.diagnostics;
  EXPECT_NE(set.object, plain);
  EXPECT_EQ(run({"-dumpbin", write("b.dxil", set.object), "-Qstrip_rootsignature"}).object, plain);
}

TEST_F(RootSignatures, one_that_does_not_suit_is_refused) {
  const std::string shader = write("a.dxil", run({"-T", "ps_6_0", source}).object);
  const std::string root = write("root", signature("ROOT"));
  for (const std::string_view option : {"-verifyrootsignature", "-setrootsignature"}) {
    const CompileResult result = run({"-dumpbin", shader, option, root});
    EXPECT_FALSE(result.succeeded);
    EXPECT_NE(result.diagnostics.find("'t2' needs a descriptor table"), std::string::npos) << result.diagnostics;
  }
  EXPECT_TRUE(run({"-dumpbin", shader, "-verifyrootsignature", write("table", signature("TABLE"))}).succeeded);
}

TEST_F(RootSignatures, what_no_validator_reads_is_not_signed) {
  EXPECT_TRUE(dxil::is_signed(run({"-T", "lib_6_3", source}).object));
  EXPECT_FALSE(dxil::is_signed(run({"-T", "lib_6_x", source}).object));
  EXPECT_FALSE(dxil::is_signed(run({"-T", "lib_6_1", "-Vd", source}).object));
  EXPECT_FALSE(dxil::is_signed(run({"-T", "ps_6_0", "-Vd", "-validator-version", "0.0", source}).object));
  EXPECT_FALSE(run({"-T", "lib_6_1", source}).succeeded);
}

}  // namespace
}  // namespace sheen::test
