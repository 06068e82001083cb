// What an operation gives back: a status, and at most one output of each kind.
#pragma once

#include <array>

#include "dxcompiler/blob.h"
#include "sheen/compile.h"

namespace sheen::com {

class Result final : public Object<IDxcResult> {
 public:
  // Each has messages, if only empty ones.
  Result(HResult status, OutputKind primary, std::string messages);
  explicit Result(CompileResult compiled);

  void set(OutputKind kind, Ref<IDxcBlob> blob, std::string_view name = {});

  HResult COM_CALL GetStatus(HResult* status) override;
  HResult COM_CALL GetResult(IDxcBlob** primary) override;
  HResult COM_CALL GetErrorBuffer(IDxcBlobEncoding** errors) override;
  int COM_CALL HasOutput(OutputKind kind) override;
  HResult COM_CALL GetOutput(OutputKind kind, const Guid& id, void** object, IDxcBlobWide** name) override;
  uint32_t GetNumOutputs() override;
  OutputKind GetOutputByIndex(uint32_t index) override;
  OutputKind PrimaryOutput() override { return primary_; }

 private:
  struct Output {
    Ref<IDxcBlob> blob;
    Ref<IDxcBlobWide> name;
  };

  Output& output(OutputKind kind) { return outputs_[static_cast<size_t>(kind)]; }

  HResult status_;
  OutputKind primary_ = OutputKind::None;
  std::array<Output, static_cast<size_t>(OutputKind::TimeTrace) + 1> outputs_;
};

}  // namespace sheen::com
