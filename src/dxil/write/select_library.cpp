// The intrinsics of ray-tracing stages, and the memory that a library's functions pass to each other.
#include "dxil/counterparts.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {

using ir::ValueId;

bool Selector::is_passed_access(const Instruction& instruction) const {
  return instruction.op >= Op::Access && instruction.op <= Op::AtomicCompareExchange &&
         types_[module_.definition(source_, instruction[0]).type].space == ir::Space::Passed;
}

ValueId Selector::select_passed_access(const Instruction& instruction) {
  if (instruction.op == Op::Access) return {};
  const ValueId pointer = passed_element(instruction[0]);
  if (instruction.op == Op::Load) return convert(builder_.load(pointer), types_[instruction.type].scalar);
  if (instruction.op != Op::Store)
    return reject(instruction.type, "an atomic operation needs groupshared memory or a writable resource");
  const ValueId stored = copies_[instruction[1]];
  if (!is_undefined(stored))
    builder_.store(pointer, scalar_of(stored) == Scalar::Bool ? convert(stored, Scalar::U32) : stored);
  return {};
}

// A matrix's LLVM type has its rows, but holds its components in the order of its orientation.
ValueId Selector::passed_element(ValueId old_pointer) {
  ValueList indices;
  for (; ir::is_local(old_pointer); old_pointer = source_[old_pointer][0])
    indices.push_back(copies_[source_[old_pointer][1]]);
  const auto next = [&] {
    const ValueId index = indices.back();
    indices.pop_back();
    return index;
  };
  ValueList path{old_pointer};
  TypeId id = module_.globals[module_.global_of(old_pointer)].type;
  while (types_[id].kind != ir::TypeKind::Scalar && !(indices.empty() && is_long(id))) {
    const ir::Type type = types_[id];
    const ValueId index = indices.empty() ? u32(0) : next();
    if (type.kind != ir::TypeKind::Matrix) {
      path.push_back(index);
      id = types_.part(id, constant(index));
      continue;
    }
    const ValueId column = indices.empty() ? u32(0) : next();
    const ValueId columns = u32(types_.columns(id));
    const ValueId skipped = type.is_row_major ? builder_.binary(Op::Mul, index, columns)
                                              : builder_.binary(Op::Mul, column, u32(type.count));
    const ValueId position = builder_.binary(Op::Add, skipped, type.is_row_major ? column : index);
    path.append(
        ValueList{u32(0), builder_.binary(Op::UDiv, position, columns), builder_.binary(Op::URem, position, columns)});
    id = ir::scalar_type(type.scalar);
  }
  return call(
      DxOp::PassedElement,
      types_.pointer(ir::Space::Passed, types_[id].scalar == Scalar::Bool ? types_.with_scalar(id, Scalar::U32) : id),
      path);
}

ValueId Selector::select_ray_stage(ValueId old, const Instruction& instruction) {
  ValueList arguments = scalar_operands(instruction);
  switch (instruction.op) {
    case Op::TraceRay: return call(DxOp::TraceRay, instruction.type, arguments);
    case Op::CallShader: return call(DxOp::CallShader, instruction.type, arguments);
    case Op::ReportHit: return call(DxOp::ReportHit, instruction.type, arguments);
    case Op::IgnoreHit: return call(DxOp::IgnoreHit, instruction.type, arguments);
    case Op::AcceptHit: return call(DxOp::AcceptHit, instruction.type, arguments);
    case Op::RayGet:
      arguments.clear();
      return read_scalars(kRayValueReaders[constant(instruction[0])], instruction.type, arguments);
    default: return copies_.copy(old);
  }
}

}  // namespace sheen::dxil
