// Calls of dx.ops: their arguments, and those that do arithmetic, cross lanes or trace rays.
#include <algorithm>
#include <cfloat>

#include "dxil/counterparts.h"
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

const Counterpart* counterpart_of(DxOp op) {
  for (const std::span<const Counterpart> table : {std::span<const Counterpart>(kArithmeticCalls), {kOtherCalls}}) {
    const auto found = std::ranges::find(table, op, &Counterpart::call);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

bool is_within(DxOp op, DxOp first, DxOp last) { return row_of(op) >= row_of(first) && row_of(op) <= row_of(last); }

}  // namespace

Lifted Lifter::lift_call() {
  const uint32_t callee = operand(kCalleeOperand).index();
  if (program_.module.functions[callee].body.block_count != 0) {
    return inline_call(callee, step_->operands.subspan(kCalleeOperand + 1));
  }
  const std::string_view name = program_.module.functions[callee].name;
  if (name.starts_with("llvm.dbg.")) lift_note(name == "llvm.dbg.declare");
  if (name.starts_with("llvm.lifetime.") || name.starts_with("llvm.dbg.")) return {};
  if (!name.starts_with("dx.op.")) return call_external(name, step_->operands.subspan(kCalleeOperand + 1));
  const DxCall call = read_call();

  if (const Counterpart* same = counterpart_of(call.op)) {
    if (call.op == DxOp::QuadSwap) immediate(call[1], 2);
    if (call.field_count == 0) return plain(make(same->op, call.type, call.arguments));
    return fields_of(make(same->op, types_.vector(Scalar::U32, call.field_count), call.arguments));
  }
  switch (call.op) {
    case DxOp::Barrier:
    case DxOp::BarrierByType:
    case DxOp::BarrierByHandle: lift_barrier(call); return {};
    case DxOp::EmitThenCutStream:
      make(Op::EmitVertex, ir::kVoid, call.arguments);
      return plain(make(Op::EndPrimitive, ir::kVoid, call.arguments));
    default: break;
  }
  if (call.op == DxOp::AllocateRayQuery2) return plain(make(Op::RayQueryAllocate, types_.ray_query(), call.arguments));
  if (is_within(call.op, DxOp::LoadInput, DxOp::StartInstanceLocation)) return plain(lift_varying(call));
  if (is_within(call.op, DxOp::SetMeshOutputCounts, DxOp::DispatchMesh)) return lift_mesh(call);
  if (is_within(call.op, DxOp::TraceRay, DxOp::HitKind)) return plain(lift_ray_stage(call));
  if (is_within(call.op, DxOp::CreateHandle, DxOp::CreateHandleFromHeap)) return lift_handle(call);
  if (is_within(call.op, DxOp::CBufferLoadLegacy, DxOp::AtomicCompareExchange)) return lift_buffer(call);
  if (is_within(call.op, DxOp::Sample, DxOp::WriteFeedbackGrad)) return lift_texture(call);
  if (is_within(call.op, DxOp::AllocateRayQuery, DxOp::CommittedContribution)) return plain(lift_ray_query(call));
  return info(call.op).traits.has(DxTrait::Wave) ? plain(lift_wave(call)) : lift_arithmetic(call);
}

DxCall Lifter::read_call() {
  const bitcode::Operands records = step_->operands.subspan(kCalleeOperand + 1);
  const std::optional<uint64_t> opcode = records.empty() ? std::nullopt : program_.bits(records[0]);
  if (!opcode) fail("a dx.op has no opcode");
  if (!is_known_opcode(*opcode)) refuse(format("dx.op {}", *opcode));
  if (info(static_cast<DxOp>(*opcode)).signature.find('O') != std::string_view::npos) refuse("a hit object");
  DxCall call{static_cast<DxOp>(*opcode), records.subspan(1), {}, ir::kVoid};
  const std::string_view signature = info(call.op).signature;
  const bool has_fields = signature[0] == 'R' || signature[0] == 'S';
  if (step_->result && has_fields) call.field_count = program_.part_count(result_type());
  if (records.size() != signature.size() || (signature[0] == 'v') == static_cast<bool>(step_->result) ||
      has_fields != (call.field_count > 1 && call.field_count <= 8)) {
    fail("a call does not match the operation {}", info(call.op).name);
  }
  if (step_->result && signature[0] != 'H' && signature[0] != 'U') {
    call.type = scalar_type(has_fields ? program_.part(result_type(), 0) : result_type());
    call.fields_read = locals_[step_->result.index()].fields_read;
  }
  TypeId overload = signature[0] == 'o' ? call.type : TypeId{};
  for (const char letter : signature.substr(1)) {
    const ValueId argument = read_argument(call, letter, overload);
    call.arguments.push_back(argument && may_fold(call, letter) ? opaque(argument) : argument);
  }
  return call;
}

// Whether folding might make a constant of the next argument, or of the call itself.
bool Lifter::may_fold(const DxCall& call, char letter) const {
  const bool is_arithmetic = is_within(call.op, DxOp::FAbs, DxOp::Pack4x8) || call.op == DxOp::Discard;
  return letter != 'c' && (is_arithmetic || call.records[call.arguments.size()].kind() == bitcode::Value::Kind::Local);
}

ValueId Lifter::read_argument(const DxCall& call, char letter, TypeId& overload) {
  const bitcode::Value record = call.records[call.arguments.size()];
  if (call.arguments.empty() && is_within(call.op, DxOp::RayQueryTrace, DxOp::CommittedContribution)) {
    if (builder_.type_of(value_of(record)) != types_.ray_query()) refuse("a ray query that is no local variable");
    return value_of(record);
  }
  switch (letter) {
    case 'B':
    case 'P':
    case 'U': return {};
    case 'S':
    case 'H': {
      if (call.op == DxOp::AnnotateHandle && lookup(record).form == Form::HeapSlot) return {};
      const ValueId handle = value_of(record);
      if (types_[builder_.type_of(handle)].kind != ir::TypeKind::Resource) fail("an operand should be a handle");
      return handle;
    }
    case 'b': return value_of(record, ir::kBool);
    case 'f': return value_of(record, ir::kF32);
    case 'h': return value_of(record, ir::scalar_type(module_.has_native_16bit ? Scalar::F16 : Scalar::MinF16));
    case 'o':
      if (!overload) overload = builder_.type_of(value_of(record));
      if (types_[overload].kind != ir::TypeKind::Scalar) fail("an operand has the wrong type");
      return value_of(record, overload);
    default: return value_of(record, ir::kU32);
  }
}

uint32_t Lifter::immediate(ValueId value, uint32_t most) const {
  const std::optional<uint64_t> bits = module_.bits(value);
  if (!bits || *bits > most) fail("an operand should be a constant from 0 to {}", most);
  return static_cast<uint32_t>(*bits);
}

ValueId Lifter::vector_of(const DxCall& call, uint32_t first, uint32_t count) {
  return builder_.vector({&call.arguments[first], count});
}

Lifted Lifter::lift_arithmetic(const DxCall& call) {
  const Scalar scalar = call.arguments.empty() ? Scalar::U32 : scalar_of(call[0]);
  const ValueId none = u32(UINT32_MAX);
  switch (call.op) {
    case DxOp::UFirstBitHigh:
    case DxOp::SFirstBitHigh: {
      const Op op = call.op == DxOp::UFirstBitHigh ? Op::UFirstBitHigh : Op::SFirstBitHigh;
      const ValueId from_bottom = make(op, ir::kU32, call.arguments);
      const ValueId from_top = builder_.binary(Op::Sub, u32(ir::info(scalar).bits - 1U), from_bottom);
      return plain(builder_.select(builder_.compare(Op::Eq, from_bottom, none), none, from_top));
    }
    case DxOp::IsNormal: {
      const ValueId is_finite = make(Op::IsFinite, ir::kBool, call.arguments);
      const ValueId least = module_.real(ir::scalar_type(scalar), scalar == Scalar::F32 ? FLT_MIN : 0x1p-14);
      return plain(
          builder_.binary(Op::And, is_finite, builder_.compare(Op::FLe, least, builder_.unary(Op::FAbs, call[0]))));
    }
    case DxOp::Dot2:
    case DxOp::Dot3:
    case DxOp::Dot4: {
      const uint32_t count = call.arguments.size() / 2;
      return plain(make(Op::FDot, call.type, {vector_of(call, 0, count), vector_of(call, count, count)}));
    }
    case DxOp::Dot2AddHalf:
      return plain(make(Op::Dot2AddHalf, call.type, {vector_of(call, 1, 2), vector_of(call, 3, 2), call[0]}));
    case DxOp::Dot4AddS8: return plain(make(Op::Dot4AddS8, call.type, {call[1], call[2], call[0]}));
    case DxOp::Dot4AddU8: return plain(make(Op::Dot4AddU8, call.type, {call[1], call[2], call[0]}));
    case DxOp::Unpack4x8:
      return fields_of(make(immediate(call[0], 1) == 1 ? Op::UnpackS8 : Op::UnpackU8,
                            types_.vector(types_[call.type].scalar, 4), {call[1]}));
    case DxOp::Pack4x8: {
      constexpr Op kModes[] = {Op::Pack8, Op::PackClampU8, Op::PackClampS8};
      return plain(make(kModes[immediate(call[0], 2)], call.type, {vector_of(call, 1, 4)}));
    }
    case DxOp::AddWithCarry: {
      const ValueId sum = make(Op::Add, ir::kU32, call.arguments);
      return lifted(Form::Fields, ValueList{sum, builder_.compare(Op::ULt, sum, call[0])});
    }
    case DxOp::SExtractBits:
    case DxOp::UExtractBits:
    case DxOp::InsertBits: return plain(lift_bit_field(call));
    default: refuse(format("the operation {}", info(call.op).name));
  }
}

// Shifts take their counts modulo 32, as these operations take their width and offset.
ValueId Lifter::lift_bit_field(const DxCall& call) {
  const auto with = [&](Op op, ValueId a, ValueId b) { return make(op, ir::kU32, {a, b}); };
  const ValueId ones = with(Op::Sub, with(Op::Shl, u32(1), call[0]), u32(1));
  if (call.op == DxOp::UExtractBits) return with(Op::And, with(Op::UShr, call[2], call[1]), ones);
  if (call.op == DxOp::SExtractBits) {
    const ValueId spare = with(Op::Sub, u32(0), call[0]);
    return with(Op::SShr, with(Op::Shl, with(Op::And, with(Op::SShr, call[2], call[1]), ones), spare), spare);
  }
  const ValueId changes = with(Op::Xor, with(Op::Shl, call[2], call[1]), call[3]);
  return with(Op::Xor, call[3], with(Op::And, changes, with(Op::Shl, ones, call[1])));
}

ValueId Lifter::lift_wave(const DxCall& call) {
  const auto reduction = [&](auto matches) {
    const ReductionCodes* codes = std::ranges::find_if(kReductions, matches);
    const bool is_float = ir::info(types_[call.type].scalar).is_float;
    if (codes == std::end(kReductions) || (codes->is_bitwise && is_float)) fail("there is no such reduction");
    return u32(static_cast<uint32_t>(codes - kReductions));
  };
  switch (call.op) {
    case DxOp::QuadVote: return make(immediate(call[1], 1) == 1 ? Op::QuadAll : Op::QuadAny, call.type, {call[0]});
    case DxOp::WaveMultiPrefixCountBits:
      return make(Op::WaveMultiPrefixCountBits, call.type, {call[0], vector_of(call, 1, 4)});
    case DxOp::WaveMultiPrefixOp: {
      const ValueId kind =
          reduction([&](const ReductionCodes& it) { return it.multi_prefix_code == immediate(call[5]); });
      return make(Op::WaveMultiPrefix, call.type, {call[0], kind, vector_of(call, 1, 4)});
    }
    default: {
      const bool is_bitwise = call.op == DxOp::WaveActiveBit;
      const uint32_t code = immediate(call[1]);
      const bool orders = !is_bitwise && code > kReductions[static_cast<size_t>(ir::Reduction::Product)].code;
      const bool is_unsigned = orders && immediate(call[2]) == 1 && !ir::info(scalar_of(call[0])).is_float;
      const ValueId kind = reduction([&](const ReductionCodes& it) {
        return it.code == code && it.is_bitwise == is_bitwise && it.is_unsigned == is_unsigned;
      });
      return make(call.op == DxOp::WavePrefixOp ? Op::WavePrefix : Op::WaveReduce, call.type, {call[0], kind});
    }
  }
}

ValueId Lifter::lift_ray_query(const DxCall& call) {
  if (call.op == DxOp::AllocateRayQuery) return make(Op::RayQueryAllocate, types_.ray_query(), call.arguments);
  if (call.op == DxOp::RayQueryTrace) {
    if (resource_of(call[1]).kind != ir::ResourceKind::AccelerationStructure) fail("a ray needs a scene");
    return make(Op::RayQueryTrace, ir::kVoid,
                {call[0], call[1], call[2], call[3], vector_of(call, 4, 3), call[7], vector_of(call, 8, 3), call[11]});
  }
  const RayReaders* readers = std::ranges::find_if(
      kRayReaders, [&](const RayReaders& it) { return it.candidate == call.op || it.committed == call.op; });
  const auto property = static_cast<ir::RayProperty>(readers - kRayReaders);
  const char letter = info(call.op).overloads[0];
  TypeId type = letter == 'f' ? ir::kF32 : letter == 'b' ? ir::kBool : ir::kU32;
  if (call.arguments.size() == 2) type = types_.vector(Scalar::F32, property == ir::RayProperty::Barycentrics ? 2 : 3);
  if (call.arguments.size() == 3) type = types_.matrix(Scalar::F32, 3, 4);
  ValueId value = make(Op::RayQueryGet, type,
                       {call[0], u32(static_cast<uint32_t>(property)), module_.boolean(readers->candidate != call.op)});
  for (uint32_t i = 1; i < call.arguments.size(); ++i) value = builder_.extract(value, call[i]);
  return value;
}

void Lifter::lift_barrier(const DxCall& call) {
  using enum ir::BarrierFlag;
  if (call.op != DxOp::Barrier && context_.purpose != LiftFor::AnyTarget) {
    immediate(call[1]);
    if (call.op == DxOp::BarrierByType) immediate(call[0]);
    make(Op::ScopedBarrier, ir::kVoid, call.arguments);
    return;
  }
  ir::BarrierFlags flags;
  const auto add_if = [&](uint32_t bits, ir::BarrierFlag flag) {
    if (bits != 0) flags.add(flag);
  };
  if (call.op == DxOp::Barrier) {
    enum : uint8_t { kSync = 1, kDevice = 2, kDeviceInGroup = 4, kGroupShared = 8 };
    const uint32_t mode = immediate(call[0]);
    add_if(mode & kSync, SyncGroup);
    add_if(mode & kDevice, DeviceMemory);
    add_if(mode & kDeviceInGroup, DeviceMemoryInGroup);
    add_if(mode & kGroupShared, WorkgroupMemory);
  } else {
    enum : uint8_t { kResources = 1, kGroupShared = 2 };
    enum : uint8_t { kSync = 1, kDeviceScope = 4 };
    const uint32_t memory = call.op == DxOp::BarrierByType ? immediate(call[0]) : uint32_t{kResources};
    const uint32_t meaning = immediate(call[1]);
    add_if(meaning & kSync, SyncGroup);
    add_if(memory & kResources, (meaning & kDeviceScope) != 0 ? DeviceMemory : DeviceMemoryInGroup);
    add_if(memory & kGroupShared, WorkgroupMemory);
  }
  make(Op::Barrier, ir::kVoid, {u32(flags.bits())});
}

}  // namespace sheen::dxil::lifting
