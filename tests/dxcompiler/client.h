// The libraries as a user's program sees them. SHEEN_TEST_LIBRARY names another to stand for both, such as Microsoft's,
// which should pass all but the tests named `OnlySheen`.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "dxcompiler/abi/d3d12_shader.h"
#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/object.h"

namespace sheen::com::test {

using Arguments = std::vector<WideText>;
using Names = std::vector<std::wstring>;

enum class Which : uint8_t { Compiler, Dxil };

class Library {
 public:
  explicit Library(Which which = Which::Compiler);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  void* symbol(const char* name) const;

  template <class Interface>
  Ref<Interface> create(const Guid& class_id) const {
    Ref<Interface> object;
    EXPECT_EQ(
        reinterpret_cast<CreateInstance>(symbol("DxcCreateInstance"))(class_id, Interface::kId, object.put_void()),
        kOk);
    return object;
  }

 private:
  void* handle_;
};

// It lives on the stack, and counts its references.
class CallersBlob final : public IDxcBlob {
 public:
  explicit CallersBlob(std::string text = {}) : bytes(std::move(text)) {}

  HResult COM_CALL QueryInterface(const Guid& id, void** object) override {
    *object = id == IDxcBlob::kId || id == IUnknown::kId ? this : nullptr;
    return *object ? (AddRef(), kOk) : kNoInterface;
  }
  ULong COM_CALL AddRef() override { return ++references; }
  ULong COM_CALL Release() override { return --references; }
  void* COM_CALL GetBufferPointer() override { return bytes.data(); }
  size_t COM_CALL GetBufferSize() override { return bytes.size(); }

  std::string bytes;
  ULong references = 0;
};

// As careless as users' are: it has no count, and says that it has every interface.
class CallersHandler final : public IDxcIncludeHandler {
 public:
  explicit CallersHandler(const std::map<std::wstring, std::string>& files);
  ~CallersHandler();  // Checks that every blob was released.

  HResult COM_CALL QueryInterface(const Guid& /*id*/, void** /*object*/) override {
    ADD_FAILURE() << "the handler was queried";
    return kOk;
  }
  ULong COM_CALL AddRef() override { return 0; }
  ULong COM_CALL Release() override { return 0; }
  HResult COM_CALL LoadSource(WideText path, IDxcBlob** source) override;

  Names asked;  // With forward slashes.
  Names loaded;

 private:
  std::map<std::wstring, CallersBlob> files_;
};

inline uint32_t count(const Arguments& arguments) { return static_cast<uint32_t>(arguments.size()); }
std::string bytes(const Ref<IDxcBlob>& blob);
inline DxcBuffer buffer(const Ref<IDxcBlob>& blob) { return {blob->GetBufferPointer(), blob->GetBufferSize()}; }
HResult status(const Ref<IDxcOperationResult>& result);
std::string errors(const Ref<IDxcOperationResult>& result);  // Read as a C string.
// Fails the test unless the operation succeeded.
Ref<IDxcBlob> primary(const Ref<IDxcOperationResult>& result);
std::wstring output_name(const Ref<IDxcResult>& result, OutputKind kind);
// Frees it as a caller would.
std::wstring take(BasicString text);
void free_task_memory(void* block);

template <class Interface = IDxcBlob>
Ref<Interface> output(const Ref<IDxcResult>& result, OutputKind kind) {
  Ref<Interface> object;
  EXPECT_EQ(result->GetOutput(kind, Interface::kId, object.put_void(), nullptr), kOk);
  return object;
}

// Microsoft's library sets only the low byte.
inline bool is_true(int returned) { return static_cast<uint8_t>(returned) != 0; }
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline constexpr std::string_view kPixelShader = R"(
float4 tint; float unused; float3x4 bones[2];
Texture2D image : register(t3, space1);
SamplerState filter : register(s2);
float4 main(float2 uv : TEXCOORD0) : SV_Target { return image.Sample(filter, uv) * tint + bones[1][0]; }
)";

inline constexpr std::string_view kComputeShader = R"hlsl(
RWStructuredBuffer<uint> counts : register(u4, space2);
[RootSignature("UAV(u4, space = 2)")]
[numthreads(8, 4, 2)] void main(uint i : SV_GroupIndex) { counts[i] = i; }
)hlsl";

class Client : public testing::Test {
 protected:
  Ref<IDxcResult> compile(std::string_view source, const Arguments& arguments, IDxcIncludeHandler* handler = nullptr,
                          CodePage encoding = CodePage::Unknown) const;
  // Through the old interface.
  Ref<IDxcOperationResult> compile_old(std::string_view source, WideText profile, const Arguments& arguments,
                                       IDxcIncludeHandler* handler = nullptr,
                                       const std::vector<DxcDefine>& defines = {}) const;
  Ref<IDxcBlobEncoding> copy(std::string_view data, CodePage encoding = CodePage::Unknown) const;
  std::string disassemble(const Ref<IDxcBlob>& object) const;
  std::string part_codes(const Ref<IDxcBlob>& container) const;
  Ref<ID3D12ShaderReflection> reflect(const Ref<IDxcBlob>& data) const;
  // Through IDxcContainerReflection.
  void reflect_program(const Ref<IDxcBlob>& container, const Guid& id, void** reflection) const;

  Library library;
  Ref<IDxcUtils> utils = library.create<IDxcUtils>(kUtilsClass);
  Ref<IDxcCompiler3> compiler = library.create<IDxcCompiler3>(kCompilerClass);
};

}  // namespace sheen::com::test
