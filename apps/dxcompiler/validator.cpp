#include "dxcompiler/classes.h"
#include "dxcompiler/result.h"
#include "dxcompiler/version.h"
#include "sheen/validate.h"

namespace sheen::com {
namespace {

class Validator final : public Versioned<IDxcValidator2> {
 public:
  HResult COM_CALL Validate(IDxcBlob* shader, uint32_t flags, IDxcOperationResult** result) override {
    const bool are_flags_sound = flags <= kValidateModuleOnly;  // It goes with neither of the others.
    if (!result) return kInvalidArgument;
    return guarded(result, [&] {
      if (!shader || !are_flags_sound) return kInvalidArgument;
      if (flags == kValidateModuleOnly) {
        return give(result, make<Result>(kNotImplemented, OutputKind::None,
                                         "error: Sheen validates a container, but not a module alone\n"));
      }
      const bool is_whole = (flags & kValidateRootSignatureOnly) == 0;
      ValidateResult checked = validate(bytes_of(shader), is_whole ? Validation::Whole : Validation::RootSignature);
      const HResult refusal = is_whole ? kVerificationFailed : kIncorrectRootSignature;
      Ref<Result> made =
          make<Result>(checked.succeeded ? kOk : refusal, OutputKind::Object, std::move(checked.diagnostics));
      if (checked.succeeded && (flags & kValidateInPlace) != 0) {
        checked.container.copy(static_cast<char*>(shader->GetBufferPointer()), shader->GetBufferSize());
        made->set(OutputKind::Object, Ref(shader));
      } else if (checked.succeeded) {
        made->set(OutputKind::Object, owning_blob(std::move(checked.container)));
      }
      return give(result, std::move(made));
    });
  }

  // The debug module would only add lines to the messages.
  HResult COM_CALL ValidateWithDebug(IDxcBlob* shader, uint32_t flags, const DxcBuffer* /*debug_bitcode*/,
                                     IDxcOperationResult** result) override {
    return Validate(shader, flags, result);
  }
};

}  // namespace

HResult create_validator(const Guid& id, void** object) { return make<Validator>()->QueryInterface(id, object); }

}  // namespace sheen::com
