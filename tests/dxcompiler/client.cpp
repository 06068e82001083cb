#include "tests/dxcompiler/client.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace sheen::com::test {

Library::Library(Which which) {
  const char* other = std::getenv("SHEEN_TEST_LIBRARY");
  handle_ = dlopen(other ? other : which == Which::Dxil ? SHEEN_DXIL : SHEEN_DXCOMPILER, RTLD_NOW);
  if (!handle_) throw std::runtime_error(dlerror());
}

Library::~Library() { dlclose(handle_); }

void* Library::symbol(const char* name) const { return dlsym(handle_, name); }

CallersHandler::CallersHandler(const std::map<std::wstring, std::string>& files) {
  for (const auto& [path, text] : files) files_[path].bytes = text;
}

CallersHandler::~CallersHandler() {
  for (const auto& [path, blob] : files_) EXPECT_EQ(blob.references, 0U);
}

HResult CallersHandler::LoadSource(WideText path, IDxcBlob** source) {
  std::ranges::replace(asked.emplace_back(path), L'\\', L'/');
  const auto found = files_.find(asked.back());
  if (found == files_.end()) return kFailed;
  loaded.push_back(found->first);
  return found->second.QueryInterface(IDxcBlob::kId, reinterpret_cast<void**>(source));
}

std::string bytes(const Ref<IDxcBlob>& blob) {
  if (!blob || blob->GetBufferSize() == 0) return {};
  return {static_cast<const char*>(blob->GetBufferPointer()), blob->GetBufferSize()};
}

HResult status(const Ref<IDxcOperationResult>& result) {
  HResult value = kFalse;
  EXPECT_EQ(result->GetStatus(&value), kOk);
  return value;
}

std::string errors(const Ref<IDxcOperationResult>& result) {
  Ref<IDxcBlobEncoding> blob;
  EXPECT_EQ(result->GetErrorBuffer(blob.put()), kOk);
  return blob && blob->GetBufferSize() != 0 ? static_cast<const char*>(blob->GetBufferPointer()) : "";
}

Ref<IDxcBlob> primary(const Ref<IDxcOperationResult>& result) {
  Ref<IDxcBlob> blob;
  if (status(result) != kOk || result->GetResult(blob.put()) != kOk || !blob) throw std::runtime_error(errors(result));
  return blob;
}

std::wstring output_name(const Ref<IDxcResult>& result, OutputKind kind) {
  Ref<IDxcBlob> blob;
  Ref<IDxcBlobWide> name;
  EXPECT_EQ(result->GetOutput(kind, IDxcBlob::kId, blob.put_void(), name.put()), kOk);
  return name ? name->GetStringPointer() : L"";
}

std::wstring take(BasicString text) {
  if (!text) return {};
  uint32_t size = 0;
  char* block = reinterpret_cast<char*>(text) - sizeof size;
  std::memcpy(&size, block, sizeof size);
  std::wstring copy(text, size / sizeof(wchar_t));
  std::free(block);
  return copy;
}

void free_task_memory(void* block) { std::free(block); }

Ref<IDxcResult> Client::compile(std::string_view source, const Arguments& arguments, IDxcIncludeHandler* handler,
                                CodePage encoding) const {
  const DxcBuffer text{source.data(), source.size(), encoding};
  Ref<IDxcResult> result;
  EXPECT_EQ(compiler->Compile(&text, arguments.data(), count(arguments), handler, IDxcResult::kId, result.put_void()),
            kOk);
  return result;
}

Ref<IDxcOperationResult> Client::compile_old(std::string_view source, WideText profile, const Arguments& arguments,
                                             IDxcIncludeHandler* handler, const std::vector<DxcDefine>& defines) const {
  Ref<IDxcBlobEncoding> pinned;
  EXPECT_EQ(library.create<IDxcLibrary>(kUtilsClass)
                ->CreateBlobWithEncodingFromPinned(source.data(), static_cast<uint32_t>(source.size()), CodePage::Utf8,
                                                   pinned.put()),
            kOk);
  Ref<IDxcOperationResult> result;
  EXPECT_EQ(library.create<IDxcCompiler>(kCompilerClass)
                ->Compile(pinned.get(), L"", L"main", profile, arguments.data(), count(arguments), defines.data(),
                          static_cast<uint32_t>(defines.size()), handler, result.put()),
            kOk);
  return result;
}

Ref<IDxcBlobEncoding> Client::copy(std::string_view data, CodePage encoding) const {
  Ref<IDxcBlobEncoding> blob;
  EXPECT_EQ(utils->CreateBlob(data.data(), static_cast<uint32_t>(data.size()), encoding, blob.put()), kOk);
  return blob;
}

std::string Client::disassemble(const Ref<IDxcBlob>& object) const {
  const DxcBuffer data = buffer(object);
  Ref<IDxcResult> result;
  EXPECT_EQ(compiler->Disassemble(&data, IDxcResult::kId, result.put_void()), kOk);
  primary(result);
  return output<IDxcBlobUtf8>(result, OutputKind::Disassembly)->GetStringPointer();
}

std::string Client::part_codes(const Ref<IDxcBlob>& container) const {
  const auto reflection = library.create<IDxcContainerReflection>(kContainerReflectionClass);
  uint32_t parts = 0;
  EXPECT_EQ(reflection->Load(container.get()), kOk);
  EXPECT_EQ(reflection->GetPartCount(&parts), kOk);
  std::string codes;
  for (uint32_t i = 0, code = 0; i < parts; ++i) {
    EXPECT_EQ(reflection->GetPartKind(i, &code), kOk);
    codes.append(i == 0 ? "" : " ").append(reinterpret_cast<const char*>(&code), sizeof code);
  }
  return codes;
}

Ref<ID3D12ShaderReflection> Client::reflect(const Ref<IDxcBlob>& data) const {
  const DxcBuffer view = buffer(data);
  Ref<ID3D12ShaderReflection> reflection;
  if (utils->CreateReflection(&view, ID3D12ShaderReflection::kId, reflection.put_void()) != kOk)
    throw std::runtime_error("no reflection");
  return reflection;
}

void Client::reflect_program(const Ref<IDxcBlob>& container, const Guid& id, void** reflection) const {
  const auto parts = library.create<IDxcContainerReflection>(kContainerReflectionClass);
  uint32_t index = 0;
  if (parts->Load(container.get()) != kOk || parts->FindFirstPartKind(four_cc("DXIL"), &index) != kOk ||
      parts->GetPartReflection(index, id, reflection) != kOk) {
    throw std::runtime_error("no reflection");
  }
}

}  // namespace sheen::com::test
