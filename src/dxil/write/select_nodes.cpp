// Work graphs: the handles of a node's ports and records. In the IR they are words, which only calls take and give.
#include <algorithm>
#include <utility>

#include "dxil/nodes.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {

using ir::ValueId;

// Null, after an error, unless the value is the number of a port of this node.
const ir::Global* Selector::port_named(ValueId number, bool is_output) {
  const ir::GlobalId id = ir::port_numbered(module_, number, entry_index(), is_output);
  if (id) return &module_.globals[id];
  reject(ir::kVoid, is_output ? ir::kUnknownOutput : ir::kUnknownRecords);
  return nullptr;
}

ValueId Selector::annotate_node(DxOp op, ValueId handle, uint32_t flags, uint32_t bytes) {
  const ValueId facts = module_.composite(types_.numeric(Scalar::U32, 2), ValueList{u32(flags), u32(bytes)});
  return call(op, ir::kU32, {handle, facts});
}

// Of the output that an operation's first two operands name.
ValueId Selector::output_handle(const Instruction& instruction) {
  const ir::Global* output = port_named(copies_[instruction[0]], true);
  if (output == nullptr) return undefined();
  const Port port = describe_port(module_, *output, layouts_.natural);
  const auto annotated = [&](ValueId handle) {
    return annotate_node(DxOp::AnnotateNodeHandle, handle, port.flags, port.record_bytes);
  };
  const auto number = static_cast<uint32_t>(
      std::count_if(&std::as_const(module_).globals[ir::GlobalId{0}], output,
                    [&](const ir::Global& global) { return global.port.is_output && global.entry == output->entry; }));
  const ValueId whole = annotated(call(DxOp::CreateNodeOutputHandle, ir::kU32, {u32(number)}));
  return port.declared.is_array ? annotated(call(DxOp::IndexNodeHandle, ir::kU32, {whole, copies_[instruction[1]]}))
                                : whole;
}

ValueId Selector::records_handle(ValueId old) {
  if (ir::is_local(old) && source_[old].op == Op::AllocateRecords) return ValueId{details_[old]};
  const ir::Global* input = port_named(old, false);
  if (input == nullptr) return undefined();
  const Port port = describe_port(module_, *input, layouts_.natural);
  return annotate_node(DxOp::AnnotateRecordHandle, call(DxOp::CreateInputRecordHandle, ir::kU32, {u32(0)}), port.flags,
                       port.record_bytes);
}

// The handle is kept aside, so that it cannot reach a variable or a region's result.
ValueId Selector::select_allocation(ValueId old, const Instruction& instruction) {
  details_[old] = undefined().index;
  const ir::Global* output = port_named(copies_[instruction[0]], true);
  if (output == nullptr) return undefined();
  const auto scope = static_cast<ir::RecordScope>(constant(instruction[3]));
  const Port port = describe_port(module_, *output, layouts_.natural);
  const ValueId records =
      call(DxOp::AllocateOutputRecords, ir::kU32,
           {output_handle(instruction), copies_[instruction[2]], module_.boolean(scope == ir::RecordScope::Thread)});
  details_[old] = annotate_node(DxOp::AnnotateRecordHandle, records, port.record_flags(scope), port.record_bytes).index;
  return undefined();
}

ValueId Selector::select_node(ValueId old, const Instruction& instruction) {
  const TypeId type = instruction.type;
  switch (instruction.op) {
    case Op::AllocateRecords: return select_allocation(old, instruction);
    case Op::CountOutputs:
      return call(DxOp::IncrementOutputCount, type,
                  {output_handle(instruction), copies_[instruction[2]],
                   module_.boolean(static_cast<ir::RecordScope>(constant(instruction[3])) == ir::RecordScope::Thread)});
    case Op::OutputExists: return call(DxOp::NodeOutputIsValid, type, {output_handle(instruction)});
    case Op::RecordPointer:
      return call(DxOp::GetRecordPointer, types_.pointer(ir::Space::Record, stored_type(types_[type].element)),
                  {records_handle(instruction[0]), copies_[instruction[1]]});
    case Op::RecordCount: return call(DxOp::GetInputRecordCount, type, {records_handle(instruction[0])});
    case Op::FinishSharing: return call(DxOp::FinishedCrossGroupSharing, type, {records_handle(instruction[0])});
    case Op::CompleteRecords: return call(DxOp::OutputComplete, type, {records_handle(instruction[0])});
    case Op::RecordBarrier: return call(DxOp::BarrierByRecord, type, {records_handle(instruction[0]), instruction[1]});
    default: return call(DxOp::RemainingRecursionLevels, type, {});
  }
}

}  // namespace sheen::dxil
