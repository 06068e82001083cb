// The calls that ten engines and tools make, in their order and with their flags.
#include "tests/dxcompiler/client.h"

namespace sheen::com::test {
namespace {

constexpr std::string_view kSpirvMagic = "\x03\x02\x23\x07";
const std::string kIncluder = "#include \"common.h\"\nfloat4 main() : SV_Target { return COLOR; }";
const std::string kWarned = "float4 main(float4 v : V) : SV_Target { float2 f = v; return f.xyxy; }";

class Users : public Client {
 protected:
  static void expect_version(IUnknown* object) {
    const Ref<IDxcVersionInfo> version = query<IDxcVersionInfo>(object);
    uint32_t major = 0;
    uint32_t minor = 0;
    ASSERT_TRUE(version);
    EXPECT_EQ(version->GetVersion(&major, &minor), kOk);
    EXPECT_EQ(std::pair(major, minor), std::pair(1U, 9U));
  }

  // Wipes the signature, and has the validator put it back.
  static void expect_signing_in_place(const Library& from, const Ref<IDxcBlob>& object) {
    CallersBlob wiped(bytes(object).replace(4, 16, 16, '\0'));
    const auto validator = from.create<IDxcValidator>(kValidatorClass);
    expect_version(validator.get());
    Ref<IDxcOperationResult> result;
    ASSERT_EQ(validator->Validate(&wiped, kValidateInPlace, result.put()), kOk);
    EXPECT_EQ(status(result), kOk) << errors(result);
    EXPECT_EQ(wiped.bytes, bytes(object));
    result = {};
    EXPECT_EQ(wiped.references, 0U);
  }

  std::string disassemble_old(const Ref<IDxcBlob>& object) const {
    Ref<IDxcBlobEncoding> listing;
    EXPECT_EQ(library.create<IDxcCompiler>(kCompilerClass)->Disassemble(object.get(), listing.put()), kOk);
    return bytes(listing);
  }
};

TEST_F(Users, WickedEngine) {
  expect_version(compiler.get());
  Ref<IDxcIncludeHandler> disk;
  ASSERT_EQ(utils->CreateDefaultIncludeHandler(disk.put()), kOk);
  CallersHandler handler({{L"/engine/shaders/common.h", "#define SIGNATURE \"RootFlags(0)\"\n#define COLOR SHADE\n"}});
  const Arguments common{
      L"-T", L"ps_6_6", L"-E", L"main", L"-D", L"SHADE=1", L"-I", L"/engine/shaders/", L"-Wno-conversion"};
  const auto with = [&](const Arguments& more) {
    Arguments all = common;
    all.insert(all.end(), more.begin(), more.end());
    return compile(kIncluder, all, &handler, CodePage::Utf8);
  };

  const Ref<IDxcResult> dxil =
      with({L"-rootsig-define", L"SIGNATURE", L"-Qstrip_reflect", L"-Od", L"-Zi", L"-Qembed_debug", L"sky.hlsl"});
  EXPECT_EQ(output<IDxcBlobUtf8>(dxil, OutputKind::Errors)->GetStringLength(), 0U);
  EXPECT_EQ(part_codes(output(dxil, OutputKind::Object)), "SFI0 ISG1 OSG1 PSV0 RTS0 ILDB ILDN HASH DXIL");
  EXPECT_EQ(handler.loaded, Names{L"/engine/shaders/common.h"});

  EXPECT_TRUE(bytes(primary(with({L"-spirv", L"-fspv-target-env=vulkan1.3", L"-fvk-use-dx-layout",
                                  L"-fvk-use-dx-position-w", L"-fvk-t-shift", L"1000", L"0", L"sky.hlsl"})))
                  .starts_with(kSpirvMagic));
  EXPECT_TRUE(bytes(primary(with({L"-Vd", L"sky.hlsl"}))).starts_with("DXBC"));
}

TEST_F(Users, Bgfx) {
  const Ref<IDxcResult> first = compile(kPixelShader, {L"-E", L"main", L"-T", L"ps_6_0", L"-O3", L"-WX", L"-Gfp"});
  EXPECT_TRUE(contains(disassemble(primary(first)), "define void @main()"));
  EXPECT_FALSE(is_true(first->HasOutput(OutputKind::Disassembly)));
  const Ref<IDxcResult> second = compile(kPixelShader, {L"-E", L"main", L"-T", L"ps_6_0", L"-Zs", L"-Qstrip_debug",
                                                        L"-Qstrip_priv", L"-Qstrip_reflect", L"-Qstrip_rootsignature"});
  EXPECT_FALSE(contains(part_codes(primary(second)), "STAT"));

  const Ref<ID3D12ShaderReflection> reflection = reflect(output(second, OutputKind::Reflection));
  ID3D12ShaderReflectionConstantBuffer* uniforms = reflection->GetConstantBufferByIndex(0);
  constexpr uint32_t kUsed = 2;
  ShaderVariableDesc variable{};
  ASSERT_EQ(uniforms->GetVariableByIndex(1)->GetDesc(&variable), kOk);
  EXPECT_STREQ(variable.name, "unused");
  EXPECT_EQ(variable.flags & kUsed, 0U);
  ASSERT_EQ(uniforms->GetVariableByIndex(2)->GetDesc(&variable), kOk);
  EXPECT_EQ(std::tuple(variable.start_offset, variable.size, variable.flags & kUsed), std::tuple(32U, 124U, kUsed));
  ShaderTypeDesc type{};
  ASSERT_EQ(uniforms->GetVariableByIndex(2)->GetType()->GetDesc(&type), kOk);
  EXPECT_EQ(std::tuple(type.rows, type.columns, type.elements), std::tuple(3U, 4U, 2U));
}

TEST_F(Users, Diligent) {
  // Its search for the newest model counts the source's terminator.
  const std::string probe = std::string("float4 main() : SV_Target { return 0; }") + '\0';
  int minor = 1;
  while (minor < 20 && status(compile_old(probe, (L"ps_6_" + std::to_wstring(minor)).c_str(), {})) == kOk) ++minor;
  EXPECT_GE(minor, 10);
  EXPECT_LE(minor, 11);

  CallersHandler handler({{L"./common.h", "cbuffer Look { float4 look; }\n#define COLOR look * SCALE * ON\n"}});
  const std::vector<DxcDefine> defines{{L"SCALE", L"2"}, {L"ON", nullptr}};
  const Ref<IDxcBlob> object = primary(compile_old(kIncluder, L"ps_6_5", {L"-Zpr", L"-O3"}, &handler, defines));
  expect_signing_in_place(library, object);
  Ref<ID3D12ShaderReflection> shader;
  reflect_program(object, ID3D12ShaderReflection::kId, shader.put_void());
  InputBindDesc binding{};
  EXPECT_EQ(shader->GetResourceBindingDescByName("Look", &binding), kOk);
  EXPECT_TRUE(
      bytes(primary(compile_old(kIncluder, L"ps_6_5", {L"-spirv", L"-fspv-reflect", L"-fspv-target-env=vulkan1.2"},
                                &handler, defines)))
          .starts_with(kSpirvMagic));

  Ref<ID3D12LibraryReflection> functions;
  reflect_program(primary(compile_old("[shader(\"raygeneration\")] void main() {}", L"lib_6_3", {})),
                  ID3D12LibraryReflection::kId, functions.put_void());
  LibraryDesc description{};
  EXPECT_EQ(functions->GetDesc(&description), kOk);
  EXPECT_EQ(description.functions, 1U);

  Ref<IDxcBlobEncoding> messages;
  Ref<IDxcBlobEncoding> utf8;
  ASSERT_EQ(compile_old("float4 main() : SV_Target { return lost; }", L"ps_6_0", {})->GetErrorBuffer(messages.put()),
            kOk);
  ASSERT_EQ(library.create<IDxcLibrary>(kUtilsClass)->GetBlobAsUtf8(messages.get(), utf8.put()), kOk);
  EXPECT_TRUE(contains(bytes(utf8), "'lost'"));
}

// It is C, and knows methods by their slots.
TEST_F(Users, SdlShadercross) {
  const auto slot = [](void* object, size_t index) { return (*static_cast<void***>(object))[index]; };
  using Compile = HResult (*)(void*, const DxcBuffer*, const WideText*, uint32_t, void*, const Guid*, void**);
  using GetOutput = HResult (*)(void*, uint32_t, const Guid*, void**, void**);
  Ref<IDxcIncludeHandler> disk;
  ASSERT_EQ(utils->CreateDefaultIncludeHandler(disk.put()), kOk);
  const DxcBuffer source{kPixelShader.data(), kPixelShader.size() + 1};
  const Arguments arguments{L"-E",
                            L"main",
                            L"-T",
                            L"ps_6_0",
                            L"-spirv",
                            L"-fspv-flatten-resource-arrays",
                            L"-fspv-preserve-bindings",
                            L"-fspv-preserve-interface",
                            L"-fspv-debug=vulkan-with-source",
                            L"blit",
                            L"-Dname=1"};
  Ref<IDxcResult> result;
  ASSERT_EQ(
      reinterpret_cast<Compile>(slot(compiler.get(), 3))(compiler.get(), &source, arguments.data(), count(arguments),
                                                         disk.get(), &IDxcResult::kId, result.put_void()),
      kOk);
  EXPECT_EQ(status(result), kOk) << errors(result);
  Ref<IDxcBlob> object;
  ASSERT_EQ(
      reinterpret_cast<GetOutput>(slot(result.get(), 7))(result.get(), 1, &IDxcBlob::kId, object.put_void(), nullptr),
      kOk);
  EXPECT_TRUE(bytes(object).starts_with(kSpirvMagic));
}

TEST_F(Users, Dawn) {
  const Library dxil(Which::Dxil);
  EXPECT_TRUE(library.create<IDxcLibrary>(kUtilsClass));
  expect_version(library.create<IDxcValidator>(kValidatorClass).get());
  const auto with = [&](WideText first, WideText last) {
    return primary(compile(kPixelShader, {L"-T", L"ps_6_2", L"-E", L"main", L"-HV 2021", L"", L"-opt-disable",
                                          L"structurize-loop-exits-for-unroll", first, L"/Gis", L"/Zpr",
                                          L"/res_may_alias", L"/enable-16bit-types", last}));
  };
  EXPECT_EQ(bytes(with(L"/O0", L"/O3")), bytes(with(L"/O3", L"/O3")));
  EXPECT_NE(bytes(with(L"/O3", L"/Od")), bytes(with(L"/O3", L"/O3")));
  EXPECT_TRUE(contains(disassemble(with(L"/Zi", L"/Qembed_debug")), "!DICompileUnit"));

  const Ref<IDxcResult> refused = compile("void main() { lost(); }", {L"-T", L"vs_6_0"});
  EXPECT_EQ(status(refused), kFailed);
  EXPECT_TRUE(errors(refused).starts_with("hlsl.hlsl:1:15: error: ")) << errors(refused);
}

// Any text among the errors is a failure to it.
TEST_F(Users, Wgpu) {
  expect_version(compiler.get());
  const Ref<IDxcResult> result = compile(kWarned,
                                         {L"./my label", L"-E", L"main", L"-T", L"ps_6_2", L"-HV", L"2018",
                                          L"-no-warnings", L"-Ges", L"-Zi", L"-Od", L"-enable-16bit-types"},
                                         nullptr, CodePage::Utf8);
  EXPECT_EQ(output<IDxcBlobUtf8>(result, OutputKind::Errors)->GetStringLength(), 0U);
  EXPECT_EQ(part_codes(output(result, OutputKind::Object)), "SFI0 ISG1 OSG1 PSV0 STAT ILDN HASH DXIL");
}

TEST_F(Users, Hassle) {
  const auto old = library.create<IDxcCompiler2>(kCompilerClass);
  CallersHandler handler({{L"./common.h", "#define COLOR float4(RED, 0, 0, 1)\n"}});
  const DxcDefine define{L"RED", L"0.5"};
  Ref<IDxcOperationResult> result;
  ASSERT_EQ(
      old->Preprocess(copy(kIncluder, CodePage::Utf8).get(), L"a.hlsl", nullptr, 0, &define, 1, &handler, result.put()),
      kOk);
  EXPECT_TRUE(contains(bytes(primary(result)), "return float4(0.5, 0, 0, 1);"));

  const WideText debug = L"-Zi";
  wchar_t* pdb_name = nullptr;
  Ref<IDxcBlob> pdb;
  ASSERT_EQ(old->CompileWithDebug(copy(kComputeShader, CodePage::Utf8).get(), L"a.hlsl", L"main", L"cs_6_5", &debug, 1,
                                  nullptr, 0, nullptr, result.put(), &pdb_name, pdb.put()),
            kOk);
  const Ref<IDxcBlob> object = primary(result);
  EXPECT_EQ(std::wstring_view(pdb_name).substr(32), L".pdb");
  free_task_memory(pdb_name);
  EXPECT_TRUE(contains(part_codes(pdb), "ILDB"));
  EXPECT_FALSE(contains(part_codes(object), "ILDB"));
  EXPECT_TRUE(contains(part_codes(primary(compile_old(kComputeShader, L"cs_6_5", {debug}))), "ILDB"));

  EXPECT_TRUE(contains(disassemble_old(object), "NumThreads=(8,4,2)"));
  expect_signing_in_place(Library(Which::Dxil), object);
  Ref<ID3D12ShaderReflection> reflection;
  reflect_program(object, ID3D12ShaderReflection::kId, reflection.put_void());
  uint32_t size[3]{};
  reflection->GetThreadGroupSize(&size[0], &size[1], &size[2]);
  EXPECT_EQ(std::tuple(size[0], size[1], size[2]), std::tuple(8U, 4U, 2U));
}

TEST_F(Users, FidelityFx) {
  CallersHandler handler({{L"./passes/ffx.h", "RWBuffer<uint> sums[3] : register(u4, space2);\n"}});
  const auto permutation = [&](WideText value) {
    const Arguments flags{L"-Zs", L"-Wno-for-redefinition", L"-Wno-ambig-lit-shift"};
    const DxcDefine define{L"STEP", value};
    Ref<IDxcCompilerArgs> built;
    EXPECT_EQ(utils->BuildArguments(L"passes/sum.hlsl", L"CS", L"cs_6_6", flags.data(), count(flags), &define, 1,
                                    built.put()),
              kOk);
    return compile("#include \"ffx.h\"\n[numthreads(1, 1, 1)] void CS() { sums[1][0] = STEP; }",
                   {built->GetArguments(), built->GetArguments() + built->GetCount()}, &handler, CodePage::Utf8);
  };
  const Ref<IDxcResult> result = permutation(L"1");
  InputBindDesc binding{};
  ASSERT_EQ(reflect(primary(result))->GetResourceBindingDesc(0, &binding), kOk);
  EXPECT_EQ(std::tuple(binding.bind_point, binding.bind_count, binding.space), std::tuple(4U, 3U, 2U));
  EXPECT_TRUE(is_true(result->HasOutput(OutputKind::Reflection)));
  EXPECT_EQ(part_codes(output(result, OutputKind::Pdb)).find("ILDB"), std::string::npos);
  const std::string hash = bytes(output(result, OutputKind::ShaderHash));
  EXPECT_EQ(hash.size(), 20U);
  EXPECT_EQ(hash, bytes(output(permutation(L"1"), OutputKind::ShaderHash)));
  EXPECT_NE(hash, bytes(output(permutation(L"2"), OutputKind::ShaderHash)));
}

TEST_F(Users, Flax) {
  const auto builder = library.create<IDxcContainerBuilder>(kContainerBuilderClass);
  EXPECT_TRUE(library.create<IDxcLibrary>(kUtilsClass));
  expect_version(compiler.get());
  CallersHandler handler({});
  const Ref<IDxcResult> result =
      compile(kPixelShader, {L"-T", L"ps_6_0", L"-E", L"main", L"-D", L"DIRECTX", L"Material", L"-O3", L"-WX", L"-Zi"},
              &handler);
  const Ref<IDxcBlob> object = primary(result);
  EXPECT_TRUE(output_name(result, OutputKind::Pdb).ends_with(L".pdb"));
  EXPECT_TRUE(contains(disassemble(object), "@dx.op.sample.f32"));

  Ref<ID3D12ShaderReflection> reflection;
  reflect_program(object, ID3D12ShaderReflection::kId, reflection.put_void());
  ShaderDesc shader{};
  SignatureParameterDesc input{};
  ASSERT_EQ(reflection->GetDesc(&shader), kOk);
  ASSERT_EQ(reflection->GetInputParameterDesc(0, &input), kOk);
  EXPECT_GT(shader.counts.all, 10U);
  EXPECT_EQ(input.read_write_mask, 3);

  ASSERT_EQ(builder->Load(object.get()), kOk);
  EXPECT_EQ(builder->RemovePart(four_cc("ILDB")), kMissingPart);
  EXPECT_EQ(builder->RemovePart(four_cc("STAT")), kOk);
  Ref<IDxcOperationResult> stripped;
  ASSERT_EQ(builder->SerializeContainer(stripped.put()), kOk);
  EXPECT_EQ(part_codes(primary(stripped)), "SFI0 ISG1 OSG1 PSV0 ILDN HASH DXIL");
  expect_signing_in_place(library, primary(stripped));
}

TEST_F(Users, Slang) {
  const Library dxil(Which::Dxil);
  uint32_t commits = 0;
  char* commit = nullptr;
  ASSERT_EQ(query<IDxcVersionInfo2>(compiler.get())->GetCommitInfo(&commits, &commit), kOk);
  EXPECT_STRNE(commit, "");
  free_task_memory(commit);
  EXPECT_TRUE(errors(compile_old("#line 7 \"a.slang\"\n" + kWarned, L"ps_6_0", {})).starts_with("a.slang:7:"));

  CallersHandler handler({{L"/modules/twice.h", "float twice(float x);\n"}});
  const Ref<IDxcBlob> callee =
      primary(compile_old("export float twice(float x) { return 2 * x; }", L"lib_6_3", {L"-no-warnings"}));
  const Ref<IDxcBlob> caller = primary(compile_old(
      "#include \"/modules/twice.h\"\n[shader(\"pixel\")] float4 main(float x : X) : SV_Target { return twice(x); }",
      L"lib_6_3", {L"-O1", L"-Zpr"}, &handler));
  const auto linker = library.create<IDxcLinker>(kLinkerClass);
  EXPECT_EQ(linker->RegisterLibrary(L"callee", callee.get()), kOk);
  EXPECT_EQ(linker->RegisterLibrary(L"caller", caller.get()), kOk);
  EXPECT_EQ(linker->RegisterLibrary(L"caller", caller.get()), kInvalidArgument);
  const Arguments names{L"caller", L"callee"};
  Ref<IDxcOperationResult> linked;
  ASSERT_EQ(linker->Link(L"main", L"ps_6_3", names.data(), count(names), nullptr, 0, linked.put()), kOk);
  const std::string listing = disassemble_old(primary(linked));
  EXPECT_TRUE(contains(listing, "@dx.op.storeOutput.f32"));
  EXPECT_FALSE(contains(listing, "twice"));
  ASSERT_EQ(linker->Link(L"main", L"ps_6_3", names.data(), 1, nullptr, 0, linked.put()), kOk);
  EXPECT_TRUE(failed(status(linked)));
}

}  // namespace
}  // namespace sheen::com::test
