// Calls the DLLs by slot number, as C does and so as every compiler for Windows agrees. It runs among the files of
// `run`.
#include <windows.h>
// After windows.h.
#include <d3d12shader.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

#define REQUIRE(condition) ((condition) ? void() : fail(#condition))

void fail(const char* condition) {
  std::printf("not so: %s\n", condition);
  std::exit(EXIT_FAILURE);
}

GUID guid(const wchar_t* text) {
  GUID id{};
  REQUIRE(SUCCEEDED(IIDFromString(text, &id)));
  return id;
}

template <class Result = HRESULT, class... Arguments>
Result call(void* object, size_t slot, Arguments... arguments) {
  using Method = Result(WINAPI*)(void*, Arguments...);
  return (*static_cast<Method**>(object))[slot](object, arguments...);
}

void release(void* object) { call<ULONG>(object, 2); }

void* create(HMODULE library, const wchar_t* class_name, const wchar_t* interface_name) {
  using Create = HRESULT(WINAPI*)(const GUID&, const GUID&, void**);
  void* entry = reinterpret_cast<void*>(GetProcAddress(library, "DxcCreateInstance"));
  void* object = nullptr;
  REQUIRE(entry && reinterpret_cast<Create>(entry)(guid(class_name), guid(interface_name), &object) == S_OK);
  return object;
}

struct Buffer {
  const void* data;
  SIZE_T size;
  UINT code_page;
};

// Passes each request on, having checked that it came on the thread's own stack.
struct IncludeHandler : IUnknown {
  HRESULT WINAPI QueryInterface(const GUID& /*id*/, void** /*object*/) override { return E_NOINTERFACE; }
  ULONG WINAPI AddRef() override { return 1; }
  ULONG WINAPI Release() override { return 1; }
  virtual HRESULT WINAPI LoadSource(const wchar_t* path, void** blob) {
    const char here = 0;
    REQUIRE(reinterpret_cast<uintptr_t>(this) - reinterpret_cast<uintptr_t>(&here) < kStackSize);
    return call(from_disk, 3, path, blob);
  }

  static constexpr size_t kStackSize = 256 << 10;
  void* from_disk = nullptr;
};

struct Library {
  Library() { REQUIRE(call(utils, 9, &handler.from_disk) == S_OK); }
  ~Library() {
    for (void* object : {handler.from_disk, utils, compiler}) release(object);
    REQUIRE(FreeLibrary(module));
  }

  // Gives the object, or else the errors.
  std::string compile(const std::string& source, const wchar_t* profile) {
    const Buffer buffer{source.data(), source.size(), CP_UTF8};
    const wchar_t* arguments[] = {L"-T", profile, L"-I", L"тени 影 🌓", L"ñ.hlsl"};
    const GUID id = guid(L"{58346CDA-DDE7-4497-9461-6F87AF5E0659}");
    void* result = nullptr;
    void* blob = nullptr;
    HRESULT status = E_FAIL;
    REQUIRE(call(compiler, 3, &buffer, &arguments[0], UINT32{5}, &handler, &id, &result) == S_OK);
    REQUIRE(call(result, 3, &status) == S_OK && call(result, SUCCEEDED(status) ? 4 : 5, &blob) == S_OK);
    std::string bytes(call<char*>(blob, 3), call<SIZE_T>(blob, 4));
    release(blob);
    release(result);
    return bytes;
  }

  HMODULE module = LoadLibraryW(L"dxcompiler.dll");
  void* compiler = create(module, L"{73E22D93-E6CE-47F3-B5BF-F0664F39C1B0}", L"{228B4687-5A6A-4730-900C-9702B2203F54}");
  void* utils = create(module, L"{6245D6AF-66E0-48FD-80B4-4D271796748C}", L"{4605C4CB-2019-492A-ADA4-65F20BB7D67F}");
  IncludeHandler handler;
};

void compiles_wide_includes(Library& library) {
  const std::string object = library.compile("#include <é.hlsli>", L"cs_6_0");
  std::FILE* file = std::fopen("client.dxil", "wb");
  REQUIRE(file && std::fwrite(object.data(), object.size(), 1, file) == 1 && std::fclose(file) == 0);
  REQUIRE(library.compile("#include <missing>", L"cs_6_0").find("ñ.hlsl:1:10: error") != std::string::npos);
}

void reflects_through_windows_header(Library& library) {
  const std::string object =
      library.compile("Texture2D t : register(t7); float4 main() : SV_Target { return t[uint2(0, 0)]; }", L"ps_6_0");
  const Buffer buffer{object.data(), object.size(), 0};
  const GUID id = guid(L"{5A58797D-A72C-478D-8BA2-EFC6B0EFE88E}");
  ID3D12ShaderReflection* reflection = nullptr;
  D3D12_SHADER_DESC shader{};
  D3D12_SHADER_INPUT_BIND_DESC binding{};
  REQUIRE(call(library.utils, 13, &buffer, &id, &reflection) == S_OK);
  REQUIRE(reflection->GetDesc(&shader) == S_OK && shader.BoundResources == 1 && shader.OutputParameters == 1);
  REQUIRE(reflection->GetResourceBindingDescByName("t", &binding) == S_OK && binding.BindPoint == 7);
  reflection->Release();
}

void gives_strings_that_com_frees(Library& library) {
  const GUID id = guid(L"{FB6904C4-42F0-4B62-9C46-983AF7DA7C83}");
  void* version = nullptr;
  UINT32 commits = 0;
  char* hash = nullptr;
  IMalloc* allocator = nullptr;
  REQUIRE(call(library.compiler, 0, &id, &version) == S_OK && call(version, 5, &commits, &hash) == S_OK);
  REQUIRE(CoGetMalloc(MEMCTX_TASK, &allocator) == S_OK && allocator->DidAlloc(hash) == 1);
  CoTaskMemFree(hash);
  release(version);
}

DWORD WINAPI on_small_stack(void* is_fiber) {
  if (is_fiber) ConvertThreadToFiber(nullptr);  // As in a job system.
  Library library;
  compiles_wide_includes(library);
  std::string deep = "float main(float x : X) : SV_Target { return x";
  for (int i = 0; i < 4000; ++i) deep += "+x";
  REQUIRE(library.compile(deep + "; }", L"ps_6_0").starts_with("DXBC"));
  reflects_through_windows_header(library);
  gives_strings_that_com_frees(library);
  REQUIRE((IsThreadAFiber() != 0) == (is_fiber != nullptr));
  return 0;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  release(create(LoadLibraryW(L"dxil.dll"), L"{8CA3E215-F728-4CF3-8CDD-88AF917587A1}",
                 L"{A6E82BD2-1FD7-4826-9811-2857E797F49A}"));
  for (void* is_fiber : {static_cast<void*>(nullptr), static_cast<void*>(argv)}) {
    const HANDLE thread = CreateThread(nullptr, IncludeHandler::kStackSize, on_small_stack, is_fiber,
                                       STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    DWORD status = 1;
    REQUIRE(WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && GetExitCodeThread(thread, &status) &&
            status == 0);
    REQUIRE(GetModuleHandleW(L"dxcompiler.dll") == nullptr);
  }
}
