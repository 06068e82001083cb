// Inputs, outputs and system values.
#include <algorithm>

#include "dxil/counterparts.h"
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {

// The call's first arguments are an element, a row and a column.
ValueId Lifter::varying_address(const DxCall& call, SignatureKind kind, ValueId vertex) {
  const ir::GlobalId global = context_.interface.varying(entry_, kind, immediate(call[0]));
  if (!global) fail("a signature has no element {}", immediate(call[0]));
  ValueId address = module_.address(global);
  if (module_.globals[global].varying.is_per_vertex) {
    if (!vertex) fail("an operation names no vertex");
    if (call.op == DxOp::LoadInput && module_.bits(vertex) >= types_[module_.globals[global].type].count)
      fail("there is no such vertex");
    address = builder_.access(address, vertex);
  } else if (call.op == DxOp::LoadInput && !is_undefined(vertex)) {
    fail("this input has no vertices");
  }
  const bool has_rows = types_[types_[builder_.type_of(address)].element].kind == ir::TypeKind::Array;
  return builder_.access(has_rows ? builder_.access(address, call[1]) : address, call[2]);
}

ValueId Lifter::read_system_value(ir::SystemValue value, ValueId component) {
  return builder_.load(builder_.access(module_.address(context_.interface.system_value(value, entry_)), component));
}

ValueId Lifter::lift_varying(const DxCall& call) {
  const auto result = [&](ValueId value) { return resize(value, types_[call.type].scalar); };
  const auto load = [&](SignatureKind kind, ValueId vertex) {
    return result(builder_.load(varying_address(call, kind, vertex)));
  };
  const auto store = [&](SignatureKind kind, ValueId vertex) {
    const ValueId address = varying_address(call, kind, vertex);
    return make(Op::Store, ir::kVoid,
                {address, resize(call[3], slot_of(address), ir::info(slot_of(address)).is_signed)});
  };
  const auto evaluate = [&](Op op, ValueId where) {
    ValueList operands{varying_address(call, kInputSignature, {})};
    if (where) operands.push_back(where);
    return result(make(op, ir::scalar_type(ir::info(slot_of(operands[0])).value), operands));
  };
  switch (call.op) {
    case DxOp::LoadInput: return load(kInputSignature, call[3]);
    case DxOp::LoadOutputControlPoint: return load(kOutputSignature, call[3]);
    case DxOp::LoadPatchConstant: return load(kPatchConstantSignature, {});
    case DxOp::StorePatchConstant: return store(kPatchConstantSignature, {});
    case DxOp::StoreOutput: {
      const bool is_hull = module_.entry_points[context_.interface.routine(entry_).entry].stage == ir::Stage::Hull;
      return store(kOutputSignature,
                   is_hull ? read_system_value(ir::SystemValue::OutputControlPointId, u32(0)) : ValueId{});
    }
    case DxOp::StoreVertexOutput: return store(kOutputSignature, call[4]);
    case DxOp::StorePrimitiveOutput: return store(kPatchConstantSignature, call[4]);
    case DxOp::EvalCentroid: return evaluate(Op::EvaluateCentroid, {});
    case DxOp::EvalSampleIndex: return evaluate(Op::EvaluateSample, call[3]);
    case DxOp::EvalSnapped: return evaluate(Op::EvaluateSnapped, vector_of(call, 3, 2));
    case DxOp::AttributeAtVertex: return evaluate(Op::AttributeAtVertex, call[3]);
    default:
      return result(read_system_value(std::ranges::find(kSystemValueReaders, call.op, &SystemValueReader::call)->value,
                                      call.arguments.empty() ? u32(0) : call[0]));
  }
}

}  // namespace sheen::dxil::lifting
