#include <algorithm>

#include "dxcompiler/classes.h"
#include "dxcompiler/result.h"
#include "sheen/container.h"
#include "sheen/validate.h"

namespace sheen::com {
namespace {

// The parts that a shader runs as well without, so that its signature still holds. Empty for any other.
std::string_view optional_part(uint32_t code) {
  constexpr std::string_view kCodes[] = {"ILDB", "ILDN", "PRIV", "RTS0", "STAT"};
  const std::string_view* found = std::ranges::find(kCodes, code, four_cc);
  return found == std::end(kCodes) ? "" : *found;
}

class ContainerBuilder final : public Object<IDxcContainerBuilder> {
 public:
  HResult COM_CALL Load(IDxcBlob* container) override {
    if (!container || is_loaded_) return kInvalidArgument;
    return guarded([&] {
      const std::optional<std::vector<ContainerPart>> parts = container_parts(bytes_of(container));
      if (!parts) return kInvalidArgument;
      is_loaded_ = true;
      is_signed_ = has_true_digest(bytes_of(container));
      owners_.emplace_back(container);
      for (const ContainerPart& part : *parts) {
        if (const HResult status = add(part); failed(status)) return status;
      }
      return kOk;
    });
  }

  HResult COM_CALL AddPart(uint32_t code, IDxcBlob* contents) override {
    // A root signature must first be taken out of its own container.
    if (!contents || optional_part(code).empty() || bytes_of(contents).starts_with("DXBC")) return kInvalidArgument;
    return guarded([&] {
      owners_.emplace_back(contents);
      has_new_root_signature_ |= code == four_cc("RTS0");
      return add({optional_part(code), bytes_of(contents)});
    });
  }

  HResult COM_CALL RemovePart(uint32_t code) override {
    const std::string_view name = optional_part(code);
    if (name.empty()) return kInvalidArgument;
    return std::erase_if(parts_, [&](const ContainerPart& part) { return part.code == name; }) ? kOk : kMissingPart;
  }

  HResult COM_CALL SerializeContainer(IDxcOperationResult** result) override {
    if (!result) return kInvalidArgument;
    return guarded(result, [&] {
      ValidateResult checked{.succeeded = true};
      if (has_new_root_signature_) checked = validate(assemble_container(parts_, false), Validation::RootSignature);
      Ref<Result> made = make<Result>(checked.succeeded ? kOk : kIncorrectRootSignature, OutputKind::Object,
                                      std::move(checked.diagnostics));
      made->set(OutputKind::Object, owning_blob(assemble_container(parts_, is_signed_ && checked.succeeded)));
      return give(result, std::move(made));
    });
  }

 private:
  HResult add(const ContainerPart& part) {
    if (std::ranges::count(parts_, part.code, &ContainerPart::code) != 0) return kDuplicatePart;
    parts_.push_back(part);
    return kOk;
  }

  std::vector<ContainerPart> parts_;
  std::vector<Ref<IDxcBlob>> owners_;
  bool is_loaded_ = false;
  bool is_signed_ = false;
  bool has_new_root_signature_ = false;
};

}  // namespace

HResult create_container_builder(const Guid& id, void** object) {
  return make<ContainerBuilder>()->QueryInterface(id, object);
}

}  // namespace sheen::com
