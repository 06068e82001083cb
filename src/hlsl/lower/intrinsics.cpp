// Picks the lowering of an intrinsic, and has those that are little more than one operation.
#include "hlsl/lower/intrinsics.h"

#include <numbers>

#include "hlsl/lower/calls.h"
#include "hlsl/lower/nodes.h"
#include "hlsl/lower/passing.h"

namespace sheen::hlsl::lowering {

Invocation::Invocation(Function& caller, const IntrinsicCallExpression& call)
    : function(caller),
      builder(caller.builder),
      module(caller.module),
      expression(call),
      row(*call.signature->intrinsic),
      receiver_place(row.action.float_op == Op::HitObjectWithRecord && call.receiver->category != Category::Value
                         ? caller.arena.make<Place>(place(caller, *call.receiver))
                         : nullptr) {
  if (call.receiver) receiver = receiver_place ? load(caller, *receiver_place) : value(caller, *call.receiver);
  const auto is_place = [&](uint32_t i) {
    const auto& parameter = call.signature->parameters[i];
    const bool is_payload = row.action.lowering == Lowering::DispatchMesh && parameter.type->is(TypeKind::Struct);
    return parameter.direction != Direction::In || is_payload;
  };
  values_.resize(call.arguments.size());
  places_.resize(call.arguments.size());
  for (const uint32_t i : evaluation_order(caller, call.arguments.size(), is_place)) {
    const Expression& argument = *call.arguments[i];
    if (is_place(i)) {
      places_[i] = caller.arena.make<Place>(place(caller, argument));
    } else if (!argument.type->is(TypeKind::String)) {
      values_[i] = value(caller, argument);
    }
  }
  caller.locate(call.loc);
}

ValueId Invocation::apply(Op op, std::initializer_list<ValueId> operands) const {
  return by_rows(function, operands, [&](Values rows) { return builder.emit(op, builder.type_of(rows[0]), rows); });
}

// The IR has a ray's transforms with three rows only.
ValueId read_ray(const Invocation& call, Op op, std::initializer_list<ValueId> operands) {
  const bool is_transposed = call.result()->rows == 4;
  const TypeId type = is_transposed ? call.module.types.matrix(ir::Scalar::F32, 3, 4) : call.result_type();
  const ValueId property = call.builder.emit(op, type, operands);
  return is_transposed ? transpose(call.builder, property) : property;
}

namespace {

// `constant`, if there is one, follows the first argument.
ValueId lower_each(const Invocation& call, ValueId constant = {}) {
  const Op op = call.op();
  if (op == Op::Nop) return call[0];
  ValueList operands{call[0]};
  if (constant) operands.push_back(constant);
  operands.append(call.values().subspan(1));
  const TypeId result = call.result_type();
  const TypeId row = call.result()->is(TypeKind::Matrix) ? call.module.types[result].element : result;
  return by_rows(call.function, operands, [&](Values rows) { return call.builder.emit(op, row, rows); });
}

ValueId lower_reduce(const Invocation& call) {
  auto reduction = static_cast<ir::Reduction>(call.action().constant);
  if (info(call.type(0)->scalar).is_unsigned()) {
    if (reduction == ir::Reduction::SMin) reduction = ir::Reduction::UMin;
    if (reduction == ir::Reduction::SMax) reduction = ir::Reduction::UMax;
  }
  return lower_each(call, call.module.u32(static_cast<uint32_t>(reduction)));
}

ValueId lower_on_receiver(const Invocation& call) {
  ValueList operands{call.receiver};
  operands.append(call.values());
  return call.builder.emit(call.action().float_op, call.result_type(), operands);
}

ValueId scaled(const Invocation& call, ValueId value, double factor) {
  return call.apply(Op::FMul, {value, call.real(value, factor)});
}

// The lanes that match in every component.
ValueId lower_wave_match(const Invocation& call) {
  Leaves leaves;
  flatten(call.function, call[0], call.type(0), leaves);
  ValueId lanes;
  for (const Leaf& leaf : leaves) {
    const ValueId matching = call.builder.emit(Op::WaveMatch, call.result_type(), {leaf.value});
    lanes = lanes ? call.builder.binary(Op::And, lanes, matching) : matching;
  }
  return lanes;
}

ValueId lower_select_object(const Invocation& call) {
  return call.builder.emit(Op::Select, call.result_type(), call.values());
}

ValueId lower_print(const Invocation& call) {
  const StringExpression* text = string_of(call.expression.arguments[0]);
  if (!text) return call.error("the format of '{}' must be a string literal");
  ValueList operands{call.module.u32(static_cast<uint32_t>(call.module.strings.size()))};
  operands.append(call.values().subspan(1));
  call.module.strings.push_back(call.module.arena.copy_text(text->text));
  return call.builder.emit(Op::Print, ir::kVoid, operands);
}

void lower_trace_ray_inline(const Invocation& call) {
  ValueList operands{call.receiver, call[0], call[1], call[2]};
  operands.append(call.builder.parts(call[3]));
  call.builder.emit(Op::RayQueryTrace, ir::kVoid, operands);
}

ValueId lower_ray_property(const Invocation& call) {
  return read_ray(
      call, Op::RayQueryGet,
      {call.receiver, call.module.u32(call.action().constant), call.module.boolean(call.action().is_committed)});
}

ValueId lower_hand_over(const Invocation& call) {
  const Op op = call.action().float_op;
  const uint32_t last = call.size() - 1;
  const ir::Passing passing = op == Op::TraceRay     ? ir::Passing::Payload
                              : op == Op::CallShader ? ir::Passing::CallableData
                                                     : ir::Passing::Attributes;
  const ValueId data = outgoing_data(call.function, call.type(last), passing);
  const bool comes_back = passing != ir::Passing::Attributes;
  call.builder.store(data, comes_back ? load(call.function, call.destination(last)) : call[last]);
  ValueList operands;
  for (uint32_t i = 0; i < last; ++i) {
    call.type(i)->is(TypeKind::Struct) ? operands.append(call.builder.parts(call[i])) : operands.push_back(call[i]);
  }
  operands.push_back(data);
  const ValueId result = call.builder.emit(op, call.result_type(), operands);
  if (comes_back) call.write(last, call.builder.load(data));
  return result;
}

ValueId dispatch(const Invocation& call) {
  using std::numbers::pi;
  Function& function = call.function;
  const Action& action = call.action();
  switch (action.lowering) {
    case Lowering::Each: return lower_each(call);
    case Lowering::EachWith: return lower_each(call, call.module.u32(action.constant));
    case Lowering::Reduce: return lower_reduce(call);
    case Lowering::Whole: return call.builder.emit(call.op(), call.result_type(), call.values());
    case Lowering::OnReceiver: return lower_on_receiver(call);
    case Lowering::Geometric: return lower_geometric(call);
    case Lowering::AnyOrAll: return lower_any_or_all(call);
    case Lowering::Atomic: lower_atomic(call); break;
    case Lowering::Barrier: return call.builder.emit(Op::Barrier, ir::kVoid, {call.module.u32(action.constant)});

    case Lowering::AddUint64: return lower_add_uint64(call);
    case Lowering::Bitcast: return lower_bitcast(call);
    case Lowering::Clip: lower_clip(call); break;
    case Lowering::ColorToBytes: return lower_color_to_bytes(call);
    case Lowering::Degrees: return scaled(call, call[0], 180 / pi);
    case Lowering::Determinant: return lower_determinant(call);
    case Lowering::Distance: return length_of(call, call.apply(Op::FSub, {call[0], call[1]}));
    case Lowering::Dot: return lower_dot(call);
    case Lowering::Dst: return lower_dst(call);
    case Lowering::FaceForward: return lower_face_forward(call);
    case Lowering::Frexp: return lower_frexp(call);
    case Lowering::IsNormal: return lower_is_normal(call);
    case Lowering::Ldexp: return call.apply(Op::FMul, {call[0], call.apply(Op::Exp2, {call[1]})});
    case Lowering::Length: return length_of(call, call[0]);
    case Lowering::Lit: return lower_lit(call);
    case Lowering::Log10: return scaled(call, call.apply(Op::Log2, {call[0]}), std::numbers::ln2 / std::numbers::ln10);
    case Lowering::MakeDouble: return lower_make_double(call);
    case Lowering::Modf: return lower_modf(call);
    case Lowering::Msad4: return lower_msad4(call);
    case Lowering::Mul: return lower_mul(call);
    case Lowering::Power: return lower_power(call);
    case Lowering::Radians: return scaled(call, call[0], pi / 180);
    case Lowering::Reciprocal: return call.apply(Op::FDiv, {call.real(call[0], 1), call[0]});
    case Lowering::Sign: return lower_sign(call);
    case Lowering::SinCos: lower_sincos(call); break;
    case Lowering::SplitDouble: lower_split_double(call); break;
    case Lowering::Transpose: return transpose(call.builder, call[0]);

    case Lowering::DispatchMesh: lower_dispatch_mesh(call); break;
    case Lowering::IsolineFactors: lower_isoline_factors(call); break;
    case Lowering::Print: return lower_print(call);
    case Lowering::ScopedBarrier: lower_scoped_barrier(call); break;
    case Lowering::SelectObject: return lower_select_object(call);
    case Lowering::SetMeshCounts: lower_set_mesh_counts(call); break;
    case Lowering::TessellationFactors: lower_tessellation_factors(call); break;
    case Lowering::WaveMatch: return lower_wave_match(call);

    case Lowering::EndShader:
      call.builder.emit(action.float_op, ir::kVoid, Values{});
      call.builder.unreachable();
      break;
    case Lowering::HitObject: return lower_hit_object(call);
    case Lowering::HandOver: return lower_hand_over(call);
    case Lowering::RayValue: return read_ray(call, Op::RayGet, {call.module.u32(action.constant)});

    case Lowering::OnNodeOutput: return lower_on_node_output(call);
    case Lowering::Record: break;

    case Lowering::Append: lower_append(call); break;
    case Lowering::BufferSize: lower_buffer_size(call); break;
    case Lowering::Consume: return lower_consume(call);
    case Lowering::EmitVertex:
      append_to_stream(function, call.expression.receiver->type, call.receiver, call[0]);
      break;
    case Lowering::Feedback: lower_feedback(call); break;
    case Lowering::Gather: return lower_gather(call);
    case Lowering::LevelOfDetail: return lower_level_of_detail(call);
    case Lowering::RawLoad: return lower_raw_load(call);
    case Lowering::RawStore: lower_raw_store(call); break;
    case Lowering::RayProperty: return lower_ray_property(call);
    case Lowering::RestartStrip: restart_strip(function, call.expression.receiver->type, call.receiver); break;
    case Lowering::Sample:
    case Lowering::SampleLevelZero: return lower_sample(call);
    case Lowering::StructuredLoad: return lower_structured_load(call);
    case Lowering::TexelLoad: return lower_texel_load(call);
    case Lowering::TextureSize: lower_texture_size(call); break;
    case Lowering::TraceRayInline: lower_trace_ray_inline(call); break;

    case Lowering::Never: return call.error("'{}' is not in Shader Model 6");
  }
  return {};
}

bool is_16_bit(const Type* type) { return type->is_numeric() && info(type->scalar).bits() == 16; }

}  // namespace

ValueId lower_intrinsic(Function& function, const IntrinsicCallExpression& call) {
  const Invocation invocation(function, call);
  const LanguageOptions& options = function.options;
  const uint32_t least_minor = invocation.row.least_minor;
  if (least_minor > options.profile.minor && !options.is_vulkan && function.builder.is_reachable()) {
    return invocation.error("'{}' needs Shader Model 6.{} here", least_minor);
  }
  if (!options.has_native_16bit &&
      (is_16_bit(invocation.result()) || (invocation.size() != 0 && is_16_bit(invocation.type(0))))) {
    return invocation.error("'{}' needs -enable-16bit-types");
  }
  if (options.is_vulkan && invocation.row.name.starts_with("firstbit") &&
      info(invocation.type(0)->scalar).bits() != 32) {
    return invocation.error("for Vulkan, '{}' takes only 32-bit integers");
  }
  const ValueId result = dispatch(invocation);
  return invocation.result()->is(TypeKind::Void) ? ValueId{} : result;
}

}  // namespace sheen::hlsl::lowering
