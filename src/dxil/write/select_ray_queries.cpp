#include "dxil/counterparts.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {

using ir::ValueId;

ValueId Selector::select_ray_property(const Instruction& instruction) {
  const RayReaders& readers = kRayReaders[constant(instruction[1])];
  const DxOp op = constant(instruction[2]) != 0 ? readers.committed : readers.candidate;
  ValueList arguments{copies_[instruction[0]]};
  return read_scalars(op, instruction.type, arguments);
}

// One call for each scalar, with an index for each level of the type.
ValueId Selector::read_scalars(DxOp op, TypeId type, ValueList& arguments) {
  if (types_[type].kind == ir::TypeKind::Scalar) return call(op, type, arguments);
  ValueList parts;
  for (uint32_t i = 0; i < types_[type].count; ++i) {
    arguments.push_back(u32(i));
    parts.push_back(read_scalars(op, types_[type].element, arguments));
    arguments.pop_back();
  }
  return builder_.construct(type, parts);
}

ir::ValueList Selector::scalar_operands(const Instruction& instruction) {
  ValueList arguments;
  for (const ValueId operand : copies_.operands(instruction)) {
    if (types_[builder_.type_of(operand)].kind == ir::TypeKind::Vector) {
      arguments.append(builder_.parts(operand));
    } else {
      arguments.push_back(operand);
    }
  }
  return arguments;
}

ValueId Selector::select_ray_query(const Instruction& instruction) {
  if (instruction.op == Op::RayQueryGet) return select_ray_property(instruction);
  const ValueList arguments = scalar_operands(instruction);
  switch (instruction.op) {
    case Op::RayQueryAllocate:
      return call(arguments.size() == 1 ? DxOp::AllocateRayQuery : DxOp::AllocateRayQuery2, instruction.type,
                  arguments);
    case Op::RayQueryTrace: return call(DxOp::RayQueryTrace, instruction.type, arguments);
    case Op::RayQueryProceed: return call(DxOp::RayQueryProceed, instruction.type, arguments);
    case Op::RayQueryAbort: return call(DxOp::RayQueryAbort, instruction.type, arguments);
    case Op::RayQueryCommitTriangle: return call(DxOp::RayQueryCommitTriangle, instruction.type, arguments);
    default: return call(DxOp::RayQueryCommitProcedural, instruction.type, arguments);
  }
}

}  // namespace sheen::dxil
