// Work graphs, as SPV_AMDX_shader_enqueue has them. Each port is a type of payload array, and an input is a variable
// too.
#include <algorithm>

#include "spirv/binary/enumerants.h"
#include "spirv/emit/function_writer.h"

namespace sheen::spirv {

// A decoration's operands must be declared before its target.
Word VariableWriter::port_type(ir::GlobalId id) {
  if (variables_[id].descriptor_type != 0) return variables_[id].descriptor_type;
  const ir::Global& global = module_.globals[id];
  const ir::NodePort& port = global.port;
  const Word record = types_.of(global.type, Packing::Scalar);
  if (port.tracks_sharing && std::ranges::count(tracked_records_, record) == 0) {
    out_.decorate(record, amdx::kTrackFinishWriting);
    tracked_records_.push_back(record);
  }

  struct Fact {
    spv::Decoration decoration;
    Word value;
  };
  SmallVector<Fact, 4> facts;
  const ir::GlobalId owner = limit_owner(id);
  if (owner != id) {
    facts.push_back({amdx::kSharesLimitsWith, port_type(owner)});
  } else {
    facts.push_back({amdx::kMaxPayloads, out_.u32(std::max(port.max_records, 1U))});
  }
  if (port.is_output) facts.push_back({amdx::kNodeName, out_.constant_string(port.node)});
  if (port.node_index != 0) facts.push_back({amdx::kBaseIndex, out_.u32(port.node_index)});
  if (port.array_size != 0 && port.array_size != ir::NodePort::kUnbounded)
    facts.push_back({amdx::kArraySize, out_.u32(port.array_size)});

  const Word type = out_.distinct_type(amdx::kOpTypePayloadArray, {record});
  for (const auto& [decoration, value] : facts) out_.decorations.add(spv::Op::OpDecorateId, {type, decoration, value});
  if (port.is_sparse) out_.decorate(type, amdx::kSparseArray);
  return variables_[id].descriptor_type = type;
}

// The output that has the limit which this one shares. Outputs that name each other in a circle keep their own.
ir::GlobalId VariableWriter::limit_owner(ir::GlobalId id) const {
  SmallVector<ir::GlobalId> outputs;
  for (const ir::GlobalId other : context_.own_globals()) {
    if (module_.globals[other].port.is_output) outputs.push_back(other);
  }
  ir::GlobalId owner = id;
  for (uint32_t step = 0; step < outputs.size(); ++step) {
    const uint32_t next = module_.globals[owner].port.shares_limit_with.value_or(UINT32_MAX);
    if (next >= outputs.size()) return owner;
    owner = outputs[next];
  }
  return id;
}

// The graph is made of the ports, whether or not the code uses them.
void VariableWriter::declare_ports() {
  for (const ir::GlobalId id : context_.own_globals()) {
    const ir::Global& global = module_.globals[id];
    if (global.space != ir::Space::Record) continue;
    port_type(id);
    if (!global.port.is_output) of(id);
  }
}

Word FunctionWriter::records_pointer(ValueId records) {
  if (ir::is_local(records) && code_[records].op == ir::Op::AllocateRecords) return values_[records].status;
  const ir::GlobalId input = ir::port_numbered(module_, records, context_.entry_index, false);
  if (input) return variables_.of(input).id;
  context_.error(ir::kUnknownRecords);
  return out_.new_id();
}

Word FunctionWriter::output_named(ValueId port, bool as_type) {
  const ir::GlobalId output = ir::port_numbered(module_, port, context_.entry_index, true);
  if (output) return as_type ? variables_.port_type(output) : variables_.of(output).id;
  context_.error(ir::kUnknownOutput);
  return out_.new_id();
}

Word FunctionWriter::allocate_records(const Instruction& it) {
  const bool is_own = static_cast<ir::RecordScope>(immediate(it[3])) == ir::RecordScope::Thread;
  return compute(amdx::kOpAllocate,
                 {types_.pointer(amdx::kPayloadStorage, output_named(it[0], true)),
                  out_.u32(is_own ? spv::Scope::Invocation : spv::Scope::Workgroup), value(it[2]), value(it[1])});
}

void FunctionWriter::write_node_operation(ValueId id, const Instruction& it) {
  using ir::Op;
  switch (it.op) {
    case Op::AllocateRecords: values_[id].status = allocate_records(it); return define(id, out_.u32(0));
    case Op::CountOutputs: return add(amdx::kOpEnqueue, {allocate_records(it)});
    case Op::OutputExists:  // The extension asks for the type, but validators and DXC have a variable of it.
      return define(id, compute(amdx::kOpIsValid, {types_.of(it.type), output_named(it[0], false), value(it[1])}));
    case Op::RecordPointer: return defer(id);
    case Op::RecordCount: return define(id, compute(amdx::kOpLength, {types_.of(it.type), records_pointer(it[0])}));
    case Op::FinishSharing:
      return define(id, compute(amdx::kOpFinishWriting, {types_.of(it.type), records_pointer(it[0])}));
    case Op::CompleteRecords: return add(amdx::kOpEnqueue, {records_pointer(it[0])});
    default: return context_.error("Vulkan has no equivalent of Direct3D's barrier on records");
  }
}

}  // namespace sheen::spirv
