#include "dxcompiler/result.h"

#include <algorithm>

#include "dxcompiler/text.h"

namespace sheen::com {

Result::Result(HResult status, OutputKind primary, std::string messages) : status_(status), primary_(primary) {
  set(OutputKind::Errors, utf8_blob(std::move(messages)));
}

Result::Result(CompileResult compiled)
    : status_(compiled.succeeded           ? kOk
              : compiled.has_bad_arguments ? kInvalidArgument
                                           : kFailed) {
  const auto name_of = [&](FileRole role) -> std::string_view {
    const OutputFile* file = compiled.find(role);
    return file ? std::string_view(file->path) : std::string_view{};
  };
  const auto text_blob = [&](std::string_view bytes) -> Ref<IDxcBlob> {
    std::string text = to_utf8(bytes, CodePage::Unknown).value_or("");
    if (compiled.asks_for_wide_text) return wide_blob(text);
    return utf8_blob(std::move(text));
  };
  const auto set_bytes = [&](OutputKind kind, std::string& bytes, std::string_view name) {
    if (!bytes.empty()) set(kind, owning_blob(std::move(bytes)), name);
  };

  set(OutputKind::Errors, text_blob(compiled.diagnostics), name_of(FileRole::Diagnostics));
  if (compiled.has_bad_arguments) return;

  // DXC's command line writes the primary output to the file that -P or -MF names.
  if (const OutputFile* source = compiled.find(FileRole::Preprocessed)) {
    set(primary_ = OutputKind::Hlsl, text_blob(source->bytes), source->path);
  } else if (const OutputFile* rule = compiled.find(FileRole::Dependencies)) {
    set(primary_ = OutputKind::Text, text_blob(rule->bytes), rule->path);
  } else if (compiled.succeeded && compiled.object.empty()) {
    set(primary_ = OutputKind::Text, text_blob(std::exchange(compiled.text, {})));
  } else {
    set(primary_ = OutputKind::Object, owning_blob({}));  // After a failure it stays empty.
  }
  if (!compiled.text.empty()) set(OutputKind::Remarks, text_blob(compiled.text));
  set_bytes(OutputKind::Object, compiled.object, name_of(FileRole::Object));
  set_bytes(OutputKind::Pdb, compiled.pdb.bytes, compiled.pdb.path);
  set_bytes(OutputKind::ShaderHash, compiled.hash, name_of(FileRole::Hash));
  set_bytes(OutputKind::Reflection, compiled.reflection, name_of(FileRole::Reflection));
  set_bytes(OutputKind::RootSignature, compiled.root_signature, name_of(FileRole::RootSignature));
}

void Result::set(OutputKind kind, Ref<IDxcBlob> blob, std::string_view name) {
  output(kind) = {std::move(blob), name.empty() ? Ref<IDxcBlobWide>{} : wide_blob(name)};
}

HResult Result::GetStatus(HResult* status) { return status ? give(status, status_) : kInvalidArgument; }

HResult Result::GetResult(IDxcBlob** primary) { return give(primary, output(primary_).blob); }

HResult Result::GetErrorBuffer(IDxcBlobEncoding** errors) {
  return give(errors, query<IDxcBlobEncoding>(output(OutputKind::Errors).blob.get()));
}

int Result::HasOutput(OutputKind kind) { return static_cast<size_t>(kind) < outputs_.size() && output(kind).blob; }

HResult Result::GetOutput(OutputKind kind, const Guid& id, void** object, IDxcBlobWide** name) {
  if (object) *object = nullptr;
  if (name) *name = nullptr;
  if (!object || !HasOutput(kind)) return kInvalidArgument;
  const HResult status = output(kind).blob->QueryInterface(id, object);
  return failed(status) || !name ? status : give(name, output(kind).name);
}

uint32_t Result::GetNumOutputs() {
  return static_cast<uint32_t>(std::ranges::count_if(outputs_, [](const Output& one) { return one.blob.get(); }));
}

OutputKind Result::GetOutputByIndex(uint32_t index) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].blob && index-- == 0) return static_cast<OutputKind>(i);
  }
  return OutputKind::None;
}

}  // namespace sheen::com
