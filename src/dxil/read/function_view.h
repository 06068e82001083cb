// One function's instructions, with what defines each value, for those who read code without lifting it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dxil/ops.h"
#include "dxil/read/description.h"
#include "dxil/read/lift/structure.h"

namespace sheen::dxil {

class FunctionView {
 public:
  using Step = lifting::Step;

  FunctionView(const Program& program, uint32_t index);
  FunctionView(const FunctionView&) = delete;
  FunctionView& operator=(const FunctionView&) = delete;

  bitcode::TypeId type_of(bitcode::Value value) const { return program.type_of(value, function.body); }
  // Null unless an instruction gives the value.
  const Step* definition(bitcode::Value value) const {
    return value.kind() == bitcode::Value::Kind::Local ? definitions_[value.index()] : nullptr;
  }
  // None unless it calls a dx.op.
  std::optional<uint64_t> opcode_of(const Step* step) const;
  // Whether it calls this one, with as many arguments as that takes.
  bool calls(const Step* step, DxOp op) const;
  static bitcode::Operands arguments_of(const Step& call) { return call.operands.subspan(kFirstArgument); }
  // Null unless the handle leads to one of them.
  const DeclaredResource* resource_of(bitcode::Value handle, std::span<const DeclaredResource> resources) const;

  const Program& program;
  const bitcode::Function& function;
  const lifting::Structure structure;

 private:
  static constexpr size_t kFirstArgument = 5;  // After the opcode.

  bitcode::Value root_of(bitcode::Value value) const;

  std::vector<const Step*> definitions_;
};

}  // namespace sheen::dxil
