#include "tests/generate/routes/dxc.h"

#include <dlfcn.h>

#include <memory>
#include <vector>

#include "base/format.h"
#include "tests/generate/routes/executors.h"

namespace sheen::generate {
namespace {

struct Release {
  void operator()(com::IUnknown* object) const { object->Release(); }
};
template <class Interface>
using Owned = std::unique_ptr<Interface, Release>;

void require_success(com::HResult result) {
  if (com::failed(result)) throw Fault(format("DXC's library failed with {:#x}", static_cast<uint32_t>(result)));
}

template <class Interface>
void create(com::CreateInstance create_instance, const com::Guid& class_id, Interface*& object) {
  require_success(create_instance(class_id, Interface::kId, reinterpret_cast<void**>(&object)));
}

std::string take_bytes(com::IDxcBlob* blob) {
  const Owned<com::IDxcBlob> owned(blob);
  return owned ? std::string(static_cast<const char*>(blob->GetBufferPointer()), blob->GetBufferSize()) : "";
}

void check_status(com::IDxcOperationResult& result, std::string_view prefix) {
  com::HResult status = com::kFailed;
  require_success(result.GetStatus(&status));
  if (!com::failed(status)) return;
  com::IDxcBlobEncoding* errors = nullptr;
  require_success(result.GetErrorBuffer(&errors));
  throw Fault(format("{}{}", prefix, take_bytes(errors).c_str()));
}

}  // namespace

Dxc::Dxc(const std::string& path) {
  // It has an LLVM of its own.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, "DxcCreateInstance") : nullptr;
  if (function == nullptr) throw Fault(dlerror());
  const auto create_instance = reinterpret_cast<com::CreateInstance>(function);
  create(create_instance, com::kCompilerClass, compiler_);
  create(create_instance, com::kValidatorClass, validator_);
  create(create_instance, com::kUtilsClass, utils_);
}

std::string Dxc::compile(std::string_view source, std::span<const std::string_view> options) const {
  std::vector<std::wstring> wide;
  std::vector<com::WideText> arguments;
  wide.reserve(options.size());
  for (const std::string_view option : options)
    arguments.push_back(wide.emplace_back(option.begin(), option.end()).c_str());
  const com::DxcBuffer text{source.data(), source.size(), com::CodePage::Utf8};
  com::IDxcResult* given = nullptr;
  require_success(compiler_->Compile(&text, arguments.data(), static_cast<uint32_t>(arguments.size()), nullptr,
                                     com::IDxcResult::kId, reinterpret_cast<void**>(&given)));
  const Owned<com::IDxcResult> result(given);
  check_status(*result, "");
  com::IDxcBlob* object = nullptr;
  require_success(result->GetResult(&object));
  return take_bytes(object);
}

void Dxc::validate(std::string_view container) const {
  com::IDxcBlobEncoding* made = nullptr;
  require_success(
      utils_->CreateBlob(container.data(), static_cast<uint32_t>(container.size()), com::CodePage::Unknown, &made));
  const Owned<com::IDxcBlob> blob(made);
  com::IDxcOperationResult* given = nullptr;
  require_success(validator_->Validate(blob.get(), 0, &given));
  check_status(*Owned<com::IDxcOperationResult>(given), "Microsoft's validator: ");
}

}  // namespace sheen::generate
