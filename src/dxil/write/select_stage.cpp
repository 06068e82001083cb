// Varyings, and the operations that belong to one stage.
#include <algorithm>

#include "dxil/counterparts.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {
namespace {

using ir::Scalar;
using ir::SystemValue;
using ir::ValueId;
using ir::ValueList;

Scalar carried_scalar(Scalar scalar) { return scalar == Scalar::Bool ? Scalar::U32 : ir::info(scalar).value; }

}  // namespace

const Element& Selector::element_of(ir::GlobalId global) const {
  const Signatures::Slot& slot = signatures_.slots.at(global);
  const Signature& signature = slot.is_patch_constant                              ? signatures_.patch_constant
                               : module_.globals[global].space == ir::Space::Input ? signatures_.input
                                                                                   : signatures_.output;
  return signature.elements[slot.element];
}

// The element, the row and the column.
ValueList Selector::varying_arguments(const Address& address) {
  const Signatures::Slot& slot = signatures_.slots.at(address.global);
  const uint32_t row = address.offset / kRowBytes;
  const ValueId column = u32(address.offset % kRowBytes / 4);
  if (slot.meaning == Meaning::Target) return {u32(slot.element + row), u32(0), column};
  return {u32(slot.element), plus(address.moved, row), column};
}

ValueId Selector::load_system_value(const Address& address, Scalar scalar) {
  const ir::Varying& varying = module_.globals[address.global].varying;
  if (varying.system_value == SystemValue::CullPrimitive) return module_.zero(ir::scalar_type(scalar));
  const DxOp op = std::ranges::find(kSystemValueReaders, varying.system_value, &SystemValueReader::value)->call;
  const bool has_components = info(op).signature.size() > 1;
  const bool is_pair = op == DxOp::DomainLocation && entry_.settings.domain == ir::Domain::Quad;
  const uint32_t components = !has_components ? 1 : is_pair ? 2 : 3;
  const uint32_t component = address.offset / 4;
  if (component >= components || address.moved) {
    return reject(ir::scalar_type(scalar), "'{}' has only {} component{}", varying.semantic, components,
                  components == 1 ? "" : "s");
  }
  const TypeId type = op == DxOp::DomainLocation ? ir::kF32 : ir::kU32;
  return convert(has_components ? call(op, type, {u32(component)}) : call(op, type, {}), scalar);
}

ValueId Selector::load_varying(const Address& address, Scalar scalar) {
  if (address.space == ir::Space::MeshOutput) {
    return reject(ir::scalar_type(ir::info(scalar).value), "in Direct3D, a mesh shader cannot read its outputs");
  }
  const Signatures::Slot& slot = signatures_.slots.at(address.global);
  if (slot.meaning == Meaning::Operation || slot.meaning == Meaning::UnpackedOperation) {
    return load_system_value(address, scalar);
  }
  ValueList arguments = varying_arguments(address);
  DxOp op = DxOp::LoadPatchConstant;
  if (!slot.is_patch_constant) {
    op = address.space == ir::Space::Input ? DxOp::LoadInput : DxOp::LoadOutputControlPoint;
    arguments.push_back(address.element ? address.element : undefined());
  }
  return convert(call(op, ir::scalar_type(carried_scalar(element_of(address.global).scalar)), arguments), scalar);
}

void Selector::store_varying(Address address, ValueId value) {
  if (module_.globals[address.global].varying.mesh_array == ir::MeshArray::Indices) return store_index(address, value);
  if (is_undefined(value)) return;
  const Signatures::Slot& slot = signatures_.slots.at(address.global);
  // Neither a column nor a render target can be picked by a value.
  const bool picks_target = slot.meaning == Meaning::Target && address.moved;
  if (picks_target || address.component) {
    const ValueId index = std::exchange(picks_target ? address.moved : address.component, {});
    const uint32_t choices =
        picks_target ? layouts_.rows.size(module_.globals[address.global].type) - address.offset : address.choices * 4;
    const uint32_t step = picks_target ? kRowBytes : 4;
    builder_.begin_switch(index, {});
    for (uint32_t i = 0; i * step < choices; ++i, address.offset += step) {
      builder_.begin_case(ValueList{u32(i)});
      store_varying(address, value);
    }
    builder_.end();
    return;
  }
  ValueList arguments = varying_arguments(address);
  arguments.push_back(convert(value, carried_scalar(element_of(address.global).scalar)));
  if (address.space == ir::Space::MeshOutput) {
    arguments.push_back(address.element);
    call(slot.is_patch_constant ? DxOp::StorePrimitiveOutput : DxOp::StoreVertexOutput, ir::kVoid, arguments);
  } else {
    call(slot.is_patch_constant ? DxOp::StorePatchConstant : DxOp::StoreOutput, ir::kVoid, arguments);
  }
}

ValueId Selector::select_evaluation(const Instruction& instruction) {
  const Address address = address_of(instruction[0]);
  const ir::Varying& varying = module_.globals[address.global].varying;
  if (signatures_.slots.at(address.global).meaning == Meaning::Operation || varying.is_per_vertex) {
    return reject(instruction.type, "'{}' cannot be evaluated", varying.semantic);
  }
  const Element& element = element_of(address.global);
  const bool is_flat = element.interpolation <= InterpolationMode::Constant;
  if (is_flat != (instruction.op == Op::AttributeAtVertex)) {
    return reject(instruction.type,
                  is_flat ? "'{}' is not interpolated, and so cannot be evaluated"
                          : "GetAttributeAtVertex needs '{}' to be nointerpolation",
                  element.name);
  }
  if (element.system_value == SystemValue::Position) return reject(instruction.type, "SV_Position cannot be evaluated");

  return load_components(address, [&](const Address& at, Scalar scalar) {
    ValueList arguments = varying_arguments(at);
    const TypeId type = ir::scalar_type(carried_scalar(scalar));
    if (instruction.op == Op::EvaluateCentroid) return call(DxOp::EvalCentroid, type, arguments);
    const ValueId where = copies_[instruction[1]];
    if (instruction.op != Op::AttributeAtVertex) {
      arguments.append(builder_.parts(where));
      return call(instruction.op == Op::EvaluateSample ? DxOp::EvalSampleIndex : DxOp::EvalSnapped, type, arguments);
    }
    const auto at_vertex = [&](ValueId vertex) {
      return call(DxOp::AttributeAtVertex, type, {arguments[0], arguments[1], arguments[2], vertex});
    };
    if (ir::is_constant(where)) return convert(at_vertex(u32(constant(where))), scalar);
    return convert(pick(ValueList{at_vertex(u32(0)), at_vertex(u32(1)), at_vertex(u32(2))}, where), scalar);
  });
}

ValueId Selector::select_stage(const Instruction& instruction) {
  const auto derivative = [&](DxOp op) {
    const ValueId value = copies_[instruction[0]];
    return ir::is_constant(value) ? module_.zero(instruction.type) : call_overloaded(op, {value});
  };
  switch (instruction.op) {
    case Op::Discard: {
      const ValueId condition = copies_[instruction[0]];
      if (helper_variable_) {
        builder_.store(helper_variable_, builder_.binary(Op::Or, builder_.load(helper_variable_), condition));
      }
      return call(DxOp::Discard, ir::kVoid, {condition});
    }
    case Op::IsHelperLane: {
      if (helper_variable_) return builder_.load(helper_variable_);
      if (model_ < info(DxOp::IsHelperLane).least_model && entry_.stage != ir::Stage::Library)
        return module_.boolean(false);
      return call(DxOp::IsHelperLane, ir::kBool, {});
    }
    case Op::Ddx:
    case Op::DdxCoarse: return derivative(DxOp::DdxCoarse);
    case Op::Ddy:
    case Op::DdyCoarse: return derivative(DxOp::DdyCoarse);
    case Op::DdxFine: return derivative(DxOp::DdxFine);
    case Op::DdyFine: return derivative(DxOp::DdyFine);
    case Op::EmitVertex: return call(DxOp::EmitStream, ir::kVoid, {instruction[0]});
    case Op::EndPrimitive: return call(DxOp::CutStream, ir::kVoid, {instruction[0]});
    case Op::SetMeshCounts: return call(DxOp::SetMeshOutputCounts, ir::kVoid, copies_.operands(instruction));
    case Op::DispatchMesh:
      return call(
          DxOp::DispatchMesh, ir::kVoid,
          {copies_[instruction[0]], copies_[instruction[1]], copies_[instruction[2]], payload_pointer(instruction[3])});
    case Op::ScopedBarrier: {
      const ValueList arguments = copies_.operands(instruction);
      return call(builder_.type_of(arguments[0]) == ir::kU32 ? DxOp::BarrierByType : DxOp::BarrierByHandle, ir::kVoid,
                  arguments);
    }
    case Op::Print: return reject(ir::kVoid, "DXIL has no printf; -buffer_printf sends it to a buffer");
    default: return select_evaluation(instruction);
  }
}

void Selector::select_barrier(ir::BarrierFlags flags) {
  enum : uint8_t { kSync = 1, kDevice = 2, kDeviceInGroup = 4, kGroupShared = 8 };
  uint32_t mode = flags.has(ir::BarrierFlag::DeviceMemory)          ? kDevice
                  : flags.has(ir::BarrierFlag::DeviceMemoryInGroup) ? kDeviceInGroup
                                                                    : 0;
  // Every barrier must fence some memory.
  if (flags.has(ir::BarrierFlag::WorkgroupMemory) || mode == 0) mode |= kGroupShared;
  if (flags.has(ir::BarrierFlag::SyncGroup)) mode |= kSync;
  if (mode != kDevice && entry_.stage != ir::Stage::Library && !ir::has_thread_groups(entry_.stage)) {
    reject(ir::kVoid, "a {} shader has no thread group, so its only barrier is DeviceMemoryBarrier",
           ir::info(entry_.stage).name);
  }
  if (mode != kDevice && entry_.settings.node.launch == ir::Launch::Thread)
    reject(ir::kVoid, "a thread node has no thread group, so its only barrier is DeviceMemoryBarrier");
  call(DxOp::Barrier, ir::kVoid, {u32(mode)});
}

}  // namespace sheen::dxil
