// Results, include handlers, and what a compile leaves alone.
#include <malloc.h>

#include <cfenv>
#include <thread>

#include "tests/dxcompiler/client.h"
#include "tests/harness/small_stack.h"

namespace sheen::com::test {
namespace {

using Compiles = Client;

std::string_view wide_bytes(std::wstring_view text) {
  return {reinterpret_cast<const char*>(text.data()), text.size() * sizeof(wchar_t)};
}

TEST_F(Compiles, GiveEachOutputUnderItsName) {
  const Ref<IDxcResult> result =
      compile(kComputeShader, {L"-Tcs_6_0", L"-Zi", L"-Qstrip_rootsignature", L"-Fo", L"é.dxil", L"-Fe", L"log", L"-Fd",
                               L"a.pdb", L"-Fre", L"re", L"-Fsh", L"sh", L"-Frs", L"rs"});
  EXPECT_EQ(result->PrimaryOutput(), OutputKind::Object);
  Names names;
  for (const OutputKind kind : {OutputKind::Object, OutputKind::Errors, OutputKind::Pdb, OutputKind::ShaderHash,
                                OutputKind::Reflection, OutputKind::RootSignature})
    names.push_back(output_name(result, kind));
  EXPECT_EQ(names, (Names{L"é.dxil", L"log", L"a.pdb", L"sh", L"re", L"rs"}));
  EXPECT_EQ(result->GetOutputByIndex(2), OutputKind::Pdb);
  EXPECT_EQ(result->GetOutputByIndex(result->GetNumOutputs()), OutputKind::None);
  EXPECT_EQ(part_codes(output(result, OutputKind::RootSignature)), "RTS0");
  EXPECT_FALSE(contains(part_codes(primary(result)), "RTS0"));
  EXPECT_TRUE(contains(bytes(primary(result)), bytes(output(result, OutputKind::ShaderHash))));
  Ref<IDxcBlob> none;
  EXPECT_EQ(result->GetOutput(OutputKind::Hlsl, IDxcBlob::kId, none.put_void(), nullptr), kInvalidArgument);
  EXPECT_FALSE(is_true(result->HasOutput(static_cast<OutputKind>(99))));
}

TEST_F(Compiles, TellBadArgumentsFromBadSource) {
  const Ref<IDxcResult> arguments = compile(kPixelShader, {L"-Tps_6_0", L"-no-such-option"});
  EXPECT_EQ(status(arguments), kInvalidArgument);
  EXPECT_TRUE(contains(errors(arguments), "-no-such-option"));
  EXPECT_EQ(arguments->PrimaryOutput(), OutputKind::None);
  const Ref<IDxcResult> source = compile("?", {L"-Tps_6_0"});
  EXPECT_EQ(status(source), kFailed);
  EXPECT_EQ(output(source, OutputKind::Object)->GetBufferSize(), 0U);

  Ref<IDxcResult> result;
  const DxcBuffer text{"junk", 4};
  EXPECT_EQ(compiler->Compile(nullptr, nullptr, 0, nullptr, IDxcResult::kId, result.put_void()), kInvalidArgument);
  EXPECT_EQ(compiler->Compile(&text, nullptr, 1, nullptr, IDxcResult::kId, result.put_void()), kInvalidArgument);
  EXPECT_EQ(compiler->Compile(&text, nullptr, 0, nullptr, IDxcBlob::kId, result.put_void()), kInvalidArgument);
  EXPECT_TRUE(failed(compiler->Disassemble(&text, IDxcResult::kId, result.put_void())) || failed(status(result)));
}

TEST_F(Compiles, AskHandlersForTheSamePathsAsDxc) {
  CallersHandler handler({{L"./src/sub/a.h", "#include \"../b.h\"\n#include \"c.h\"\n"},
                          {L"./src/sub/../b.h", ""},
                          {L"./inc/c.h", "#pragma once\n"},
                          {L"/abs/d.h", ""}});
  const Ref<IDxcResult> result = compile("#include \"sub\\a.h\"\n#include <d.h>\n#include <c.h>\n",
                                         {L"-P", L"-Iinc", L"-I", L"/abs", L"src/main.hlsl"}, &handler);
  EXPECT_EQ(status(result), kOk) << errors(result);
  EXPECT_EQ(result->PrimaryOutput(), OutputKind::Hlsl);
  EXPECT_EQ(handler.asked, (Names{L"./src/sub/a.h", L"./src/sub/../b.h", L"./src/sub/c.h", L"./src/c.h", L"./inc/c.h",
                                  L"./inc/d.h", L"/abs/d.h"}));
  EXPECT_TRUE(contains(errors(compile("#include \"a.h\"", {L"-Tps_6_0"})), "'a.h' file not found"));
}

TEST_F(Compiles, GiveDependenciesAsTheirPrimaryOutput) {
  CallersHandler handler({{L"./a.h", std::string(kPixelShader)}});
  for (const WideText option : {L"-M", L"-MD"}) {
    const Ref<IDxcResult> result =
        compile("#include \"a.h\"", {L"-Tps_6_0", option, L"-Fo", L"out", L"main.hlsl"}, &handler);
    EXPECT_EQ(result->PrimaryOutput(), OutputKind::Text);
    EXPECT_TRUE(bytes(primary(result)).starts_with("out: "));
    EXPECT_TRUE(contains(bytes(primary(result)), "a.h"));
  }
}

TEST_F(Compiles, ReadNamedFilesThroughTheHandler) {
  const std::string odd("\xff\xfe\0", 3);
  CallersHandler handler({{L"notes.bin", odd}});
  const Ref<IDxcBlob> object = primary(compile(kPixelShader, {L"-Tps_6_0", L"-setprivate", L"notes.bin"}, &handler));
  const DxcBuffer container = buffer(object);
  void* data = nullptr;
  uint32_t size = 0;
  ASSERT_EQ(utils->GetDxilContainerPart(&container, four_cc("PRIV"), &data, &size), kOk);
  EXPECT_EQ(std::string(static_cast<char*>(data), size), odd);
  EXPECT_EQ(utils->GetDxilContainerPart(&container, four_cc("RTS0"), &data, &size), kMissingPart);
}

TEST_F(Compiles, TakeAndGiveWideText) {
  const std::wstring wide(kPixelShader.begin(), kPixelShader.end());
  const std::string expected = bytes(primary(compile(kPixelShader, {L"-Tps_6_0"})));
  EXPECT_EQ(bytes(primary(compile(wide_bytes(wide), {L"-Tps_6_0"}, nullptr, CodePage::Wide))), expected);
  EXPECT_EQ(bytes(primary(compile(wide_bytes(L"\xFEFF" + wide), {L"-Tps_6_0"}))), expected);
  const Ref<IDxcResult> result = compile(wide_bytes(L"#error wide"), {L"-Tps_6_0", L"-encoding", L"wide"});
  EXPECT_NE(
      std::wstring_view(output<IDxcBlobWide>(result, OutputKind::Errors)->GetStringPointer()).find(L"error: wide"),
      std::wstring_view::npos);
}

TEST_F(Compiles, OnlySheenTakesDeepSourceOnASmallStack) {
  std::string nest;
  for (int i = 0; i < 1000; ++i) nest += "if (o[0]++) ";
  CallersHandler handler({{L"./nest.h", nest}});
  const std::string start = "RWBuffer<int> o; void main() {\n#include \"nest.h\"\n";
  sheen::test::on_small_stack([&] {
    EXPECT_EQ(status(compile(start + "; }", {L"-Tps_6_0", L"-spirv"}, &handler)), kOk);
    EXPECT_TRUE(contains(errors(compile(start + "#include \"nest.h\"", {L"-Tps_6_0"}, &handler)), "nested more than"));
  });
}

TEST_F(Compiles, IgnoreTheCallersRounding) {
  constexpr std::string_view kThird = "float main() : SV_Target { float a = 1, b = 3; return a / b; }";
  const std::string expected = bytes(primary(compile(kThird, {L"-Tps_6_0"})));
  std::fesetround(FE_DOWNWARD);
  const Ref<IDxcResult> result = compile(kThird, {L"-Tps_6_0"});
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(bytes(primary(result)), expected);
}

TEST_F(Compiles, OnlySheenSharesOneCompilerAmongThreads) {
  const auto work = [&] {
    std::string all = bytes(primary(compile(kPixelShader, {L"-Tps_6_0", L"-spirv"})));
    const Ref<IDxcResult> result = compile(kComputeShader, {L"-Tcs_6_6", L"-Zi"});
    reflect(primary(result));
    return all + disassemble(primary(result)) + bytes(output(result, OutputKind::Pdb)) +
           errors(compile("?", {L"-Tps_6_0"}));
  };
  std::vector<std::string> results(4);
  std::vector<std::thread> threads;
  for (std::string& result : results) threads.emplace_back([&work, &result] { result = work() + work(); });
  for (std::thread& thread : threads) thread.join();
  for (const std::string& result : results) EXPECT_EQ(result, work() + work());
}

// Under AddressSanitizer, its own check for leaks stands in.
TEST_F(Compiles, OnlySheenKeepsNoMemory) {
  const auto in_use_after = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      reflect(primary(compile(kPixelShader, {L"-Tps_6_0", L"-Zi"})));
      compile("#include \"lost.h\"", {L"-Tps_6_0"});
    }
    return mallinfo2().uordblks;
  };
  constexpr size_t kCachedBlocks = 4096;
  const size_t before = in_use_after(20);
  EXPECT_LE(in_use_after(40), before + kCachedBlocks);
}

TEST_F(Compiles, OnlySheenRefusesTheClassesThatItLacks) {
  const auto create = reinterpret_cast<CreateInstance>(library.symbol("DxcCreateInstance"));
  void* object = &object;
  EXPECT_EQ(create(guid("d728db68-f903-4f80-94cd-dccf76ec7151"), IUnknown::kId, &object), kClassNotRegistered);
  EXPECT_EQ(object, nullptr);
  EXPECT_EQ(create(kCompilerClass, IDxcUtils::kId, &object), kNoInterface);
  EXPECT_EQ(create(kCompilerClass, IUnknown::kId, nullptr), kNullPointer);
  EXPECT_EQ(library.symbol("sheen_version"), nullptr);
}

}  // namespace
}  // namespace sheen::com::test
