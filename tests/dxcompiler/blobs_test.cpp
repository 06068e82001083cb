// Blobs, streams, containers and PDBs.
#include <algorithm>
#include <cstdlib>

#include "tests/dxcompiler/client.h"

namespace sheen::com::test {
namespace {

using namespace std::string_literals;
using Blobs = Client;
using Containers = Client;
using Pdbs = Client;

class CountingHeap final : public Object<IMalloc> {
 public:
  void* COM_CALL Alloc(size_t size) override {
    ++blocks;
    return std::malloc(size);
  }
  void* COM_CALL Realloc(void* block, size_t size) override { return block ? std::realloc(block, size) : Alloc(size); }
  void COM_CALL Free(void* block) override {
    blocks -= block ? 1 : 0;
    std::free(block);
  }
  size_t COM_CALL GetSize(void* /*block*/) override { return SIZE_MAX; }
  int COM_CALL DidAlloc(void* /*block*/) override { return -1; }
  void COM_CALL HeapMinimize() override {}

  int blocks = 0;
};

TEST_F(Blobs, AreStringsOnlyWithATerminator) {
  EXPECT_EQ(bytes(copy("\xEF\xBB\xBFtext", CodePage::Utf8)), "text\0"s);
  EXPECT_EQ(query<IDxcBlobUtf8>(copy("text", CodePage::Utf8).get())->GetStringLength(), 4U);
  EXPECT_STREQ(query<IDxcBlobUtf8>(copy("", CodePage::Utf8).get())->GetStringPointer(), "");
  EXPECT_EQ(bytes(copy("\xEF\xBB\xBFtext")), "\xEF\xBB\xBFtext");

  const char text[] = "text";
  Ref<IDxcBlobEncoding> pinned;
  ASSERT_EQ(utils->CreateBlobFromPinned(text, 4, CodePage::Utf8, pinned.put()), kOk);
  EXPECT_EQ(pinned->GetBufferPointer(), text);
  EXPECT_FALSE(query<IDxcBlobUtf8>(pinned.get()));
  Bool is_known = false;
  CodePage encoding{};
  EXPECT_EQ(pinned->GetEncoding(&is_known, &encoding), kOk);
  EXPECT_TRUE(is_known && encoding == CodePage::Utf8);
}

TEST_F(Blobs, ConvertBothWays) {
  Ref<IDxcBlobWide> wide;
  Ref<IDxcBlobUtf8> utf8;
  ASSERT_EQ(utils->GetBlobAsWide(copy("é😀", CodePage::Utf8).get(), wide.put()), kOk);
  EXPECT_EQ(std::wstring(wide->GetStringPointer(), wide->GetStringLength()), L"é😀");
  ASSERT_EQ(utils->GetBlobAsUtf8(wide.get(), utf8.put()), kOk);
  EXPECT_EQ(bytes(utf8), "é😀\0"s);
}

TEST_F(Blobs, OnlySheenConvertsAnyUnicode) {
  Ref<IDxcBlobUtf8> utf8;
  ASSERT_EQ(utils->GetBlobAsUtf8(copy("\xFE\xFF\0a\0\r"s).get(), utf8.put()), kOk);
  EXPECT_STREQ(utf8->GetStringPointer(), "a\r");
  EXPECT_EQ(utils->GetBlobAsUtf8(copy("odd", CodePage::Utf16).get(), utf8.put()), kEncodingFailed);
  Ref<IDxcBlobWide> wide;
  ASSERT_EQ(utils->GetBlobAsWide(copy("caf\xE9").get(), wide.put()), kOk);
  EXPECT_STREQ(wide->GetStringPointer(), L"caf\xFFFD");
}

TEST_F(Blobs, KeepWhatTheyView) {
  CallersBlob whole("abcdef");
  Ref<IDxcBlob> part;
  EXPECT_EQ(utils->CreateBlobFromBlob(&whole, 4, 3, part.put()), kInvalidArgument);
  ASSERT_EQ(utils->CreateBlobFromBlob(&whole, 2, 3, part.put()), kOk);
  EXPECT_EQ(bytes(part), "cde");
  EXPECT_EQ(whole.references, 1U);
  part = {};
  EXPECT_EQ(whole.references, 0U);

  const Ref<CountingHeap> heap = make<CountingHeap>();
  Ref<IDxcUtils> second;
  ASSERT_EQ(reinterpret_cast<CreateInstance2>(library.symbol("DxcCreateInstance2"))(heap.get(), kUtilsClass,
                                                                                    IDxcUtils::kId, second.put_void()),
            kOk);
  Ref<IDxcBlobEncoding> moved;
  ASSERT_EQ(second->MoveToBlob(std::fill_n(static_cast<char*>(heap->Alloc(8)), 8, 'x') - 8, heap.get(), 8,
                               CodePage::Unknown, moved.put()),
            kOk);
  second = {};
  EXPECT_GT(heap->blocks, 0);
  moved = {};
  EXPECT_EQ(heap->blocks, 0);
}

TEST_F(Blobs, AreReadAsStreams) {
  Ref<IStream> stream;
  ASSERT_EQ(utils->CreateReadOnlyStreamFromBlob(copy("abcdef").get(), stream.put()), kOk);
  char text[8]{};
  ULong read = 0;
  uint64_t position = 0;
  StreamStatus about{};
  EXPECT_EQ(stream->Seek(2, SeekOrigin::Start, &position), kOk);
  EXPECT_EQ(stream->Read(text, sizeof text, &read), kFalse);
  EXPECT_EQ(std::string(text, read), "cdef");
  EXPECT_EQ(stream->Stat(&about, 1), kOk);
  EXPECT_EQ(about.size, 6U);
  EXPECT_NE(stream->Write(text, 1, &read), kOk);
}

TEST_F(Blobs, ComeFromTheDisk) {
  const std::string folder = SHEEN_SOURCE_DIR "/examples/engine/";
  const std::wstring path = std::wstring(folder.begin(), folder.end()) + L"forward.hlsl";
  Ref<IDxcBlobEncoding> source;
  EXPECT_EQ(utils->LoadFile(L"no such file", nullptr, source.put()), kFileNotFound);
  ASSERT_EQ(utils->LoadFile(path.c_str(), nullptr, source.put()), kOk);
  Ref<IDxcIncludeHandler> disk;
  ASSERT_EQ(utils->CreateDefaultIncludeHandler(disk.put()), kOk);
  const Arguments arguments{L"-Tps_6_6", L"-Epixel_main", path.c_str()};
  EXPECT_EQ(status(compile(bytes(source), arguments, disk.get())), kOk);
  EXPECT_EQ(status(compile(bytes(source), arguments)), kFailed);
}

TEST_F(Containers, AreTakenApart) {
  const auto parts = library.create<IDxcContainerReflection>(kContainerReflectionClass);
  uint32_t number = 0;
  EXPECT_EQ(parts->GetPartCount(&number), kInvalidState);
  const Ref<IDxcResult> result = compile(kPixelShader, {L"-Tps_6_0"});
  EXPECT_EQ(parts->Load(copy(bytes(primary(result)).substr(0, 100)).get()), kInvalidArgument);
  ASSERT_EQ(parts->Load(primary(result).get()), kOk);
  EXPECT_EQ(parts->GetPartKind(99, &number), kOutOfBounds);
  EXPECT_EQ(parts->FindFirstPartKind(four_cc("PRIV"), &number), kNotFound);
  ASSERT_EQ(parts->FindFirstPartKind(four_cc("HASH"), &number), kOk);
  Ref<IDxcBlob> hash;
  ASSERT_EQ(parts->GetPartContent(number, hash.put()), kOk);
  EXPECT_EQ(bytes(hash), bytes(output(result, OutputKind::ShaderHash)));
  Ref<ID3D12ShaderReflection> reflection;
  EXPECT_EQ(parts->GetPartReflection(number, ID3D12ShaderReflection::kId, reflection.put_void()), kNotImplemented);
}

TEST_F(Containers, TakeOnlyARootSignatureThatSuits) {
  const Ref<IDxcBlob> shader = primary(compile(kComputeShader, {L"-Tcs_6_0", L"-Qstrip_rootsignature"}));
  const auto with_signature = [&](const std::string& text) {
    constexpr size_t kOnlyPartAt = 44;
    const std::string signature = bytes(primary(compile("#define RS \"" + text + '"', {L"-Trootsig_1_1", L"-ERS"})));
    const auto builder = library.create<IDxcContainerBuilder>(kContainerBuilderClass);
    EXPECT_EQ(builder->Load(shader.get()), kOk);
    EXPECT_EQ(builder->RemovePart(four_cc("DXIL")), kInvalidArgument);
    EXPECT_EQ(builder->AddPart(four_cc("PRIV"), copy("odd").get()), kOk);
    EXPECT_EQ(builder->AddPart(four_cc("PRIV"), copy("odd").get()), kDuplicatePart);
    EXPECT_EQ(builder->AddPart(four_cc("RTS0"), copy(signature).get()), kInvalidArgument);
    EXPECT_EQ(builder->AddPart(four_cc("RTS0"), copy(signature.substr(kOnlyPartAt)).get()), kOk);
    Ref<IDxcOperationResult> result;
    EXPECT_EQ(builder->SerializeContainer(result.put()), kOk);
    return result;
  };
  EXPECT_TRUE(part_codes(primary(with_signature("UAV(u4, space = 2)"))).ends_with("DXIL RTS0 PRIV"));
  EXPECT_EQ(status(with_signature("UAV(u0)")), kIncorrectRootSignature);
}

TEST_F(Containers, AreNotSignedAfterTampering) {
  std::string changed = bytes(primary(compile(kPixelShader, {L"-Tps_6_0"})));
  changed[changed.find("TEXCOORD")] = 'X';
  const auto builder = library.create<IDxcContainerBuilder>(kContainerBuilderClass);
  Ref<IDxcOperationResult> result;
  ASSERT_EQ(builder->Load(copy(changed).get()), kOk);
  ASSERT_EQ(builder->SerializeContainer(result.put()), kOk);
  EXPECT_EQ(bytes(primary(result)).substr(4, 16), std::string(16, '\0'));
  ASSERT_EQ(library.create<IDxcValidator>(kValidatorClass)->Validate(copy(changed).get(), 0, result.put()), kOk);
  EXPECT_TRUE(failed(status(result)));
}

TEST_F(Pdbs, GiveBackWhatWasCompiled) {
  for (const Arguments& flags :
       {Arguments{L"-Zs"}, {L"-Zi"}, {L"-Zi", L"-Qsource_in_debug_module"}, {L"-Zi", L"-Qembed_debug"}}) {
    CallersHandler handler({{L"./dir/a.h", std::string(kPixelShader)}});
    Arguments arguments{L"-T", L"ps_6_1", L"-DA=1", L"-D", L"B", L"dir/main.hlsl"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Ref<IDxcResult> result = compile("#include \"a.h\"\n", arguments, &handler);
    const bool is_embedded = flags.back() == std::wstring_view(L"-Qembed_debug");
    const auto pdb = library.create<IDxcPdbUtils>(kPdbUtilsClass);
    ASSERT_EQ(pdb->Load(output(result, is_embedded ? OutputKind::Object : OutputKind::Pdb).get()), kOk);

    Names texts;
    BasicString text = nullptr;
    for (const auto get : {&IDxcPdbUtils::GetTargetProfile, &IDxcPdbUtils::GetEntryPoint,
                           &IDxcPdbUtils::GetMainFileName, &IDxcPdbUtils::GetName}) {
      EXPECT_EQ((pdb.get()->*get)(&text), kOk);
      texts.push_back(take(text));
    }
    for (uint32_t i = 0; pdb->GetDefine(i, &text) == kOk; ++i) texts.push_back(take(text));
    EXPECT_EQ(texts,
              (Names{L"ps_6_1", L"main", L"./dir/main.hlsl", output_name(result, OutputKind::Pdb), L"A=1", L"B"}));
    texts.clear();
    for (uint32_t i = 0; pdb->GetFlag(i, &text) == kOk; ++i) texts.push_back(take(text));
    EXPECT_EQ(std::ranges::count(texts, flags.back()), 1);
    EXPECT_EQ(std::ranges::count(texts, L"-T"), 0);

    const Ref<IDxcPdbUtils2> newer = query<IDxcPdbUtils2>(pdb.get());
    Ref<IDxcBlobWide> name;
    Ref<IDxcBlobEncoding> source;
    Ref<IDxcBlob> hash;
    ASSERT_EQ(newer->GetSourceName(1, name.put()), kOk);
    ASSERT_EQ(newer->GetSource(1, source.put()), kOk);
    ASSERT_EQ(newer->GetHash(hash.put()), kOk);
    EXPECT_STREQ(name->GetStringPointer(), L"./dir/a.h");
    EXPECT_EQ(bytes(source), std::string(kPixelShader) + '\0');
    EXPECT_EQ(bytes(hash), bytes(output(result, OutputKind::ShaderHash)));
    EXPECT_EQ(newer->GetSource(2, source.put()), kInvalidArgument);
    EXPECT_EQ(is_true(newer->IsFullPDB()), flags[0] == std::wstring_view(L"-Zi"));
    Ref<IDxcVersionInfo> version;
    EXPECT_EQ(newer->GetVersionInfo(version.put()), is_embedded ? kFailed : kOk);
  }
}

TEST_F(Pdbs, HoldAContainerAndItsHash) {
  const Ref<IDxcResult> result = compile(kPixelShader, {L"-Tps_6_0", L"-Zs"});
  Ref<IDxcBlob> hash;
  Ref<IDxcBlob> container;
  ASSERT_EQ(utils->GetPDBContents(output(result, OutputKind::Pdb).get(), hash.put(), container.put()), kOk);
  EXPECT_EQ(bytes(hash), bytes(output(result, OutputKind::ShaderHash)).substr(4));
  EXPECT_TRUE(contains(part_codes(container), "SRCI"));
  EXPECT_TRUE(failed(utils->GetPDBContents(primary(result).get(), hash.put(), container.put())));
  EXPECT_EQ(library.create<IDxcPdbUtils2>(kPdbUtilsClass)->Load(copy("no PDB at all, nor any shader").get()),
            kInvalidArgument);
}

}  // namespace
}  // namespace sheen::com::test
