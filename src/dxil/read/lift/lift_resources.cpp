// Handles, and the buffers that are not typed.
#include <algorithm>
#include <bit>

#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

using ir::ResourceKind;

constexpr uint32_t kValueFields = 4;  // A load's status follows them.

}  // namespace

uint32_t Lifter::struct_field(bitcode::Value constant, uint32_t index) const {
  const std::optional<uint64_t> bits = program_.bits(constant, index);
  if (!bits) fail("an operand should be a constant struct");
  return static_cast<uint32_t>(*bits);
}

ValueId Lifter::non_uniform_if(ValueId flag, ValueId index) {
  return module_.bits(flag) == 1 && ir::is_local(index) ? builder_.unary(Op::NonUniform, index) : index;
}

Lifted Lifter::resource_element(const Lifted& start, bitcode::TypeId type, bitcode::Operands indices) {
  ValueId position = u32(0);
  for (size_t i = 1; i < indices.size(); ++i, type = program_.part(type, 0)) {
    if (program_[type].code != bitcode::TypeCode::Array) refuse("a pointer into a resource");
    const ValueId skipped = builder_.binary(Op::Mul, position, u32(program_.part_count(type)));
    position = builder_.binary(Op::Add, skipped, resize(value_of(indices[i]), Scalar::U32));
  }
  for (; program_[type].code == bitcode::TypeCode::Array; type = program_.part(type, 0)) {
    position = builder_.binary(Op::Mul, position, u32(program_.part_count(type)));
  }
  const bool is_non_uniform = step_states_[step_ - structure_.steps().data()].is_non_uniform;
  position = non_uniform_if(module_.boolean(is_non_uniform), builder_.binary(Op::Add, start.parts[0], position));
  return lifted(Form::Resource, ValueList{position}, start.variable);
}

Lifted Lifter::lift_handle(const DxCall& call) {
  enum : uint8_t { kFirstRegister, kLastRegister, kSpace, kClass };
  if (call.op == DxOp::AnnotateHandle) return plain(call[0] ? call[0] : annotate(call));
  if (call.op == DxOp::CreateHandleFromHeap) return lifted(Form::HeapSlot, ValueList{non_uniform_if(call[2], call[0])});

  const auto is_meant = [&](const Interface::BoundResource& resource) {
    const DeclaredResource& it = resource.declared;
    const auto resource_class = static_cast<uint32_t>(it.shape.resource_class);
    if (call.op == DxOp::CreateHandle) return resource_class == immediate(call[0]) && it.id == immediate(call[1]);
    const auto field = [&](uint32_t index) { return struct_field(call.records[0], index); };
    return resource_class == field(kClass) && it.space == field(kSpace) && it.first == field(kFirstRegister);
  };
  const auto resource = std::ranges::find_if(context_.interface.resources(), is_meant);
  if (resource == context_.interface.resources().end()) fail("a handle names no declared resource");
  ValueId address = module_.address(resource->global);
  if (resource->declared.count != 1) {
    const uint32_t last = call.arguments.size() - 1;
    const ValueId index = builder_.binary(Op::Sub, call[last - 1], u32(resource->declared.first));
    address = builder_.access(address, non_uniform_if(call[last], index));
  }
  return plain(builder_.load(address));
}

ValueId Lifter::annotate(const DxCall& call) {
  const std::optional<ResourceShape> shape =
      shape_from_properties(struct_field(call.records[1], 0), struct_field(call.records[1], 1));
  const TypeId type = shape ? context_.interface.handle_type(*shape) : TypeId{};
  if (!shape || !type) fail("a handle's properties describe no resource");
  ir::ResourceType resource = types_.resource_of(type);
  ir::InstructionFlags flags;
  if (shape->is_coherent) flags.add(ir::InstructionFlag::Coherent);
  if (shape->is_reorder_coherent) flags.add(ir::InstructionFlag::ReorderCoherent);
  if (resource.normalization == ir::Normalization::Unorm) flags.add(ir::InstructionFlag::Unorm);
  if (resource.normalization == ir::Normalization::Snorm) flags.add(ir::InstructionFlag::Snorm);
  return builder_.emit(Op::HeapHandle, types_.value_type(type), lookup(call.records[0]).parts, flags);
}

Lifted Lifter::lift_buffer(const DxCall& call) {
  const auto is_of = [&](ResourceKind kind) { return resource_of(call[0]).kind == kind; };
  switch (call.op) {
    case DxOp::CBufferLoadLegacy: return load_row(call);
    case DxOp::BufferLoad:
      if (is_of(ResourceKind::TextureBuffer)) return load_row(call);
      if (is_of(ResourceKind::TypedBuffer)) return load_texel(call);
      [[fallthrough]];
    case DxOp::RawBufferLoad: {
      const uint32_t count = std::max<uint32_t>(std::bit_width(call.fields_read % (1U << kValueFields)), 1);
      const TypeId type = types_.numeric(stored_scalar(call.type), count);
      return loaded_fields(call, builder_.load(buffer_address(call[0], call[1], call[2], 0, type)));
    }
    case DxOp::BufferStore:
    case DxOp::RawBufferStore: is_of(ResourceKind::TypedBuffer) ? store_texel(call) : store_to_buffer(call); return {};
    case DxOp::BufferUpdateCounter:
      if (!is_of(ResourceKind::StructuredBuffer)) fail("only a structured buffer has a counter");
      return plain(make(immediate(call[1]) == 1 ? Op::IncrementCounter : Op::DecrementCounter, ir::kU32, {call[0]}));
    case DxOp::CheckAccessFullyMapped: return plain(make(Op::IsResident, ir::kBool, call.arguments));
    case DxOp::AtomicBinOp:
    case DxOp::AtomicCompareExchange: return plain(lift_resource_atomic(call));
    default: return lift_texture(call);
  }
}

Lifted Lifter::load_row(const DxCall& call) {
  const ir::ResourceType buffer = resource_of(call[0]);
  if (buffer.kind != ResourceKind::ConstantBuffer && buffer.kind != ResourceKind::TextureBuffer) {
    fail("only a constant buffer has rows");
  }
  const ValueId contents = make(Op::Contents, types_.pointer(ir::Space::Uniform, buffer.element), {call[0]});
  const ValueId row = builder_.access(builder_.access(contents, 0), call[1]);
  const auto word = [&](uint32_t index) { return builder_.load(builder_.access(row, index)); };
  const Scalar stored = stored_scalar(call.type);
  ValueList fields;
  for (uint32_t byte = 0; byte < kRowBytes; byte += bytes_of(stored)) {
    if (stored == Scalar::F64) {  // Without 64-bit integers, which would be another feature.
      fields.push_back(make(Op::MakeDouble, call.type, {word(byte / 4), word(byte / 4 + 1)}));
      continue;
    }
    ValueId bits = builder_.binary(Op::UShr, word(byte / 4), u32(byte % 4 * 8));
    if (bytes_of(stored) == 8) {
      const ValueId high = resize(word(byte / 4 + 1), Scalar::U64);
      const ValueId shifted = builder_.binary(Op::Shl, high, module_.constant(builder_.type_of(high), 32));
      bits = builder_.binary(Op::Or, resize(bits, Scalar::U64), shifted);
    }
    fields.push_back(resize(reinterpret(bits, stored), types_[call.type].scalar));
  }
  return lifted(Form::Fields, fields);
}

// Minimum precision takes 32 bits in a buffer.
Scalar Lifter::stored_scalar(TypeId type) const {
  const Scalar scalar = types_[type].scalar;
  if (scalar == Scalar::MinF16) return Scalar::F32;
  return scalar == Scalar::Bool || (scalar == Scalar::U16 && !module_.has_native_16bit) ? Scalar::U32 : scalar;
}

// A structured buffer takes an element and an offset, and a raw one only an offset.
ValueId Lifter::buffer_address(ValueId handle, ValueId first, ValueId second, uint32_t further, TypeId type) {
  const ir::ResourceType buffer = resource_of(handle);
  const ir::Space space = buffer.access == ir::ResourceAccess::ReadOnly ? ir::Space::ReadOnlyBuffer : ir::Space::Buffer;
  ValueId base = handle;
  ValueId offset = first;
  if (is_structured(buffer.kind)) {
    base = builder_.access(make(Op::Contents, types_.pointer(space, types_.array(buffer.element, 0)), {handle}), first);
    offset = is_undefined(second) ? u32(0) : second;
  }
  return make(Op::RawPointer, types_.pointer(space, type), {base, builder_.binary(Op::Add, offset, u32(further))});
}

Lifted Lifter::loaded_fields(const DxCall& call, ValueId loaded) {
  ValueList fields = builder_.parts(loaded);
  for (ValueId& field : fields) field = resize(field, types_[call.type].scalar);
  fields.resize(kValueFields, module_.zero(call.type));
  const bool reads_status = call.fields_read >> kValueFields != 0;
  fields.push_back(reads_status ? make(Op::Residency, ir::kU32, {loaded}) : u32(0));
  return lifted(Form::Fields, fields);
}

void Lifter::store_to_buffer(const DxCall& call) {
  enum : uint8_t { kFirstValue = 3, kMask = 7 };
  const uint32_t mask = immediate(call[kMask], (1U << kValueFields) - 1);
  const Scalar stored = stored_scalar(builder_.type_of(call[kFirstValue]));
  for (uint32_t next = 0; next < kValueFields; ++next) {
    const uint32_t start = next * bytes_of(stored);
    ValueList run;
    for (; (mask >> next & 1) != 0; ++next) run.push_back(resize(call[kFirstValue + next], stored));
    if (run.empty()) continue;
    const ValueId values = builder_.vector(run);
    make(Op::Store, ir::kVoid, {buffer_address(call[0], call[1], call[2], start, builder_.type_of(values)), values});
  }
}

ValueId Lifter::lift_resource_atomic(const DxCall& call) {
  constexpr uint32_t kLastKind = static_cast<uint32_t>(Op::AtomicExchange) - static_cast<uint32_t>(Op::AtomicAdd);
  const bool compares = call.op == DxOp::AtomicCompareExchange;
  const uint32_t first = compares ? 1 : 2;
  const ir::ResourceType resource = resource_of(call[0]);
  if (resource.access == ir::ResourceAccess::ReadOnly || call.type == ir::kBool ||
      bytes_of(stored_scalar(call.type)) < 4) {
    fail("an atomic operation needs whole words of a writable resource");
  }
  ValueList operands{holds_texels(resource.kind) ? make(Op::TexelPointer, types_.pointer(ir::Space::Texel, call.type),
                                                        {call[0], coordinate(call, first), {}})
                                                 : buffer_address(call[0], call[first], call[first + 1], 0, call.type)};
  operands.append(ir::Values(call.arguments).subspan(first + 3));
  if (compares) return make(Op::AtomicCompareExchange, call.type, operands);
  return make(static_cast<Op>(static_cast<uint32_t>(Op::AtomicAdd) + immediate(call[1], kLastKind)), call.type,
              operands);
}

}  // namespace sheen::dxil::lifting
