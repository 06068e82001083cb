// `dx::HitObject`, and `dx::MaybeReorderThread`.
#include "hlsl/lower/intrinsics.h"
#include "hlsl/lower/passing.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

// Reports why not.
bool allows_hit_objects(const Invocation& call) {
  using enum ir::Stage;
  const ir::Stage stage = call.function.shader.stage;
  const bool reorders = call.action().float_op == Op::ReorderThread;
  if (call.function.options.is_vulkan || call.function.options.is_kernel) {
    call.error("'{}' is for DXIL only");
  } else if (stage == RayGeneration || (!reorders && (stage == ClosestHit || stage == Miss))) {
    return true;
  } else if (stage == Library && !reorders && !call.action().is_static) {
    return true;
  } else {
    call.error("'{}' is for {} shaders, and this is reached from {}",
               reorders ? "raygeneration" : "raygeneration, closesthit and miss",
               stage == Library ? "an exported function" : format("a {} shader", ir::info(stage).name));
  }
  return false;
}

ValueId lower_reorder(const Invocation& call) {
  ValueList operands(call.values());
  if (call.size() == 1) operands.resize(3, call.module.u32(0));
  if (call.size() == 2)
    operands = {call.builder.emit(Op::HitObjectNop, call.module.types.hit_object(), Values{}), call[0], call[1]};
  return call.builder.emit(Op::ReorderThread, ir::kVoid, operands);
}

}  // namespace

ValueId lower_hit_object(const Invocation& call) {
  if (!allows_hit_objects(call)) return call.module.undefined(call.result_type());
  ir::Builder& builder = call.builder;
  const Op op = call.action().float_op;
  if (op == Op::ReorderThread) return lower_reorder(call);
  if (op == Op::HitObjectGet) return read_ray(call, op, {call.receiver, call.module.u32(call.action().constant)});

  ValueList operands;
  if (!call.action().is_static) operands.push_back(call.receiver);
  const bool takes_payload = op == Op::HitObjectTrace || op == Op::HitObjectInvoke;
  ValueId data;
  for (uint32_t i = 0; i < call.size(); ++i) {
    const Pattern& pattern = call.row.parameters.items[i];
    if (pattern.kind == Pattern::Kind::AnyStruct) {
      data = outgoing_data(call.function, call.type(i), takes_payload ? ir::Passing::Payload : ir::Passing::Attributes);
      if (pattern.direction != Direction::Out)
        builder.store(data, call[i] ? call[i] : load(call.function, call.destination(i)));
      operands.push_back(data);
    } else if (pattern.kind == Pattern::Kind::Ray) {
      operands.append(builder.parts(call[i]));
    } else {
      operands.push_back(call[i]);
    }
  }
  if (op == Op::HitObjectWithRecord) {
    const ValueId changed = builder.emit(op, builder.type_of(call.receiver), operands);
    if (call.receiver_place) store(call.function, *call.receiver_place, changed);
    return {};
  }
  const ValueId result = builder.emit(op, call.result_type(), operands);
  if (data && !call[call.size() - 1]) call.write(call.size() - 1, builder.load(data));
  return result;
}

}  // namespace sheen::hlsl::lowering
