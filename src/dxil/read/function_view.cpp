#include "dxil/read/function_view.h"

#include <algorithm>

namespace sheen::dxil {

FunctionView::FunctionView(const Program& program, uint32_t index)
    : program(program),
      function(program.module.functions[index]),
      structure(program, index),
      definitions_(function.body.value_count) {
  for (const Step& step : structure.steps()) {
    if (step.result) definitions_[step.result.index()] = &step;
  }
}

std::optional<uint64_t> FunctionView::opcode_of(const Step* step) const {
  if (step == nullptr || step->code != bitcode::InstructionCode::Call || step->operands.size() < kFirstArgument)
    return std::nullopt;
  const bool is_operation =
      program.module.functions[step->operands[kFirstArgument - 2].index()].name.starts_with("dx.op.");
  return is_operation ? program.bits(step->operands[kFirstArgument - 1]) : std::nullopt;
}

bool FunctionView::calls(const Step* step, DxOp op) const {
  return opcode_of(step) == static_cast<uint64_t>(op) && arguments_of(*step).size() + 1 == info(op).signature.size();
}

// What a value was loaded from, through any casts and indices.
bitcode::Value FunctionView::root_of(bitcode::Value value) const {
  using enum bitcode::InstructionCode;
  for (uint32_t depth = 0; depth < kDeepestNesting; ++depth) {
    const Step* step = definition(value);
    if (step != nullptr && (step->code == Load || step->code == Cast || step->code == Element)) {
      value = step->operands[step->code == Element ? 2 : 0];
    } else if (value.kind() == bitcode::Value::Kind::Constant &&
               program.module.constants[value.index()].operands.size() > 2) {
      value = program.module.constants[value.index()].operands[2];
    } else {
      break;
    }
  }
  return value;
}

const DeclaredResource* FunctionView::resource_of(bitcode::Value handle,
                                                  std::span<const DeclaredResource> resources) const {
  const Step* maker = definition(handle);
  if (calls(maker, DxOp::AnnotateHandle)) maker = definition(arguments_of(*maker)[0]);
  const auto is_meant = [&](const DeclaredResource& it) {
    const auto its_class = static_cast<uint64_t>(it.shape.resource_class);
    if (calls(maker, DxOp::CreateHandleForLib)) return it.symbol == root_of(arguments_of(*maker)[0]);
    if (calls(maker, DxOp::CreateHandle))
      return program.bits(arguments_of(*maker)[0]) == its_class && program.bits(arguments_of(*maker)[1]) == it.id;
    if (!calls(maker, DxOp::CreateHandleFromBinding)) return false;
    const auto field = [&](uint32_t index) { return program.bits(arguments_of(*maker)[0], index); };
    const uint32_t last = it.count == Resource::kUnbounded ? UINT32_MAX : it.first + it.count - 1;
    return field(0) == it.first && field(1) == last && field(2) == it.space && field(3) == its_class;
  };
  const auto found = std::ranges::find_if(resources, is_meant);
  return found == resources.end() ? nullptr : &*found;
}

}  // namespace sheen::dxil
