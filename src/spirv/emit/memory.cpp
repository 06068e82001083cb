// Addresses, loads, stores, atomic operations and barriers.
#include "spirv/binary/enumerants.h"
#include "spirv/emit/function_writer.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using ir::ResourceKind;
using ir::Space;
using ir::TypeKind;
using ir::ValueId;
using spv::Capability;
using spv::StorageClass;
using Access = spv::MemoryAccessMask;
using Semantics = spv::MemorySemanticsMask;
using enum spv::Op;

// By Op, from AtomicAdd.
constexpr spv::Op kAtomics[] = {OpAtomicIAdd, OpAtomicAnd,  OpAtomicOr,   OpAtomicXor,      OpAtomicSMin,
                                OpAtomicSMax, OpAtomicUMin, OpAtomicUMax, OpAtomicExchange, OpAtomicCompareExchange};

constexpr bool is_hidden(Space space) { return space <= Space::MeshPayload || space == Space::Passed; }

// What an index into an array of descriptors needs if it is no constant, and besides that if lanes disagree on it.
struct Indexing {
  Capability dynamic;
  Capability non_uniform;
};

Indexing indexing_of(const ir::ResourceType& resource) {
  using enum spv::Capability;
  const bool is_writable = resource.access != ir::ResourceAccess::ReadOnly;
  switch (resource.kind) {
    case ResourceKind::ConstantBuffer: return {UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing};
    case ResourceKind::TypedBuffer:
      if (is_writable) return {StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing};
      return {UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing};
    case ResourceKind::SubpassInput:
    case ResourceKind::SubpassInputMS:
      return {InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing};
    case ResourceKind::AccelerationStructure: return {Shader, Shader};
    default:
      if (resource.kind > ResourceKind::ConstantBuffer && resource.kind < ResourceKind::TypedBuffer)
        return {StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing};
      if (is_writable) return {StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing};
      return {SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing};
  }
}

}  // namespace

// The global that a pointer or a handle comes from, if any.
ir::GlobalId FunctionWriter::root_of(ValueId id) const {
  while (ir::is_local(id) && code_[id].count != 0 && code_[id].op != Op::Dereference) id = code_[id][0];
  return module_.global_of(id);
}

FunctionWriter::Address FunctionWriter::address_of(ValueId pointer) {
  if (const ir::GlobalId global = module_.global_of(pointer)) {
    const Variable& variable = variables_.of(global);
    return {global, variable.id, variable.storage, variable.packing};
  }
  const Instruction it = definition(pointer);
  if (it.op == Op::Access) {
    Address address = address_of(it[0]);
    step_into(address, it);
    return address;
  }
  if (it.op == Op::RecordPointer)
    return {{}, records_pointer(it[0]), amdx::kPayloadStorage, Packing::Scalar, {any_sign(it[1])}};
  if (it.op == Op::Variable) return {.base = value(pointer)};
  if (it.op == Op::Dereference)
    return {.base = value(it[0]), .storage = StorageClass::PhysicalStorageBuffer, .packing = types_.device_packing()};
  const ir::GlobalId global = it.op == Op::Contents ? root_of(pointer) : ir::GlobalId{};
  if (!global) {
    context_.error("a resource must be known at compile time to be used in SPIR-V");
    return {};
  }
  Address address = descriptor_address(it[0], variables_.of(global).id);
  const bool is_array = module_.types[module_.types[it.type].element].kind == TypeKind::Array;
  if (is_array) address.indices.push_back(value(module_.u32(0)));
  return address;
}

// Where a handle's descriptor is in `base`, which is its global's variable or that of the counters beside it.
FunctionWriter::Address FunctionWriter::descriptor_address(ValueId handle, Word base) {
  const ir::GlobalId global = root_of(handle);
  const Variable& variable = variables_.of(global);
  Address address{global, base, variable.storage, variable.packing};
  address.is_non_uniform = is_non_uniform(handle);
  const Indexing indexing = indexing_of(resource_of(handle));
  const bool is_strict = context_.options.strict_capabilities;
  if (is_strict && address.is_non_uniform) out_.features.require(indexing.non_uniform);

  // The dimensions of an array of descriptors are laid end to end.
  uint32_t constant = 0;
  Word sum = 0;
  const Word u32 = types_.of(ir::kU32);
  for (Instruction step = definition(code_[handle][0]); step.op == Op::Access; step = definition(step[0])) {
    const uint32_t stride = resource_count(module_.types, module_.types[step.type].element);
    if (!ir::is_local(step[1])) {
      constant += immediate(step[1]) * stride;
      continue;
    }
    if (is_strict && !values_[step[1]].is_specialized) out_.features.require(indexing.dynamic);
    const Word term = stride == 1 ? any_sign(step[1]) : compute(OpIMul, {u32, any_sign(step[1]), out_.u32(stride)});
    sum = sum == 0 ? term : compute(OpIAdd, {u32, sum, term});
  }
  if (sum != 0 && constant != 0) sum = compute(OpIAdd, {u32, sum, out_.u32(constant)});
  if (module_.types[module_.globals[global].type].kind == TypeKind::Array)
    address.indices.push_back(sum != 0 ? sum : out_.u32(constant));
  return address;
}

void FunctionWriter::step_into(Address& address, const Instruction& access) {
  const TypeId whole = shape_of(access[0]).element;
  const ir::Type type = module_.types[whole];
  if (type.kind == TypeKind::Struct) {
    address.indices.push_back(value(module_.u32(types_.member_index(whole, immediate(access[1])))));
  } else if (type.kind == TypeKind::Matrix) {
    address.awaits_column = matrix_form(module_.types, whole, address.packing) == MatrixForm::Columns;
    address.has_row = type.count > 1;
    if (address.has_row) address.indices.push_back(any_sign(access[1]));
  } else {
    address.indices.push_back(any_sign(access[1]));
    if (address.awaits_column && address.has_row)
      std::swap(address.indices.back(), address.indices[address.indices.size() - 2]);
  }
}

Word FunctionWriter::access_chain(const Address& address, Word pointee) {
  if (address.indices.empty()) return address.base;
  const Word heap_array =
      address.global && context_.options.native_heaps ? variables_.of(address.global).heap_array : 0;
  OperandList operands =
      heap_array != 0 ? OperandList{out_.type(kOpTypeUntypedPointer, {address.storage}), heap_array, address.base}
                      : OperandList{types_.pointer(address.storage, pointee), address.base};
  operands.append(address.indices);
  const Word chain = compute(heap_array != 0 ? kOpUntypedAccessChain : OpAccessChain, operands);
  if (address.is_non_uniform) mark_non_uniform(chain);
  return chain;
}

Word FunctionWriter::pointer(ValueId id) {
  const Instruction& it = code_[id];
  if (it.op == Op::TexelPointer) return texel_pointer(it);
  const Address address = address_of(id);
  return access_chain(address, types_.of(module_.types[it.type].element, address.packing));
}

Word FunctionWriter::load_handle(ValueId handle) {
  const Variable& variable = variables_.of(root_of(handle));
  const Word chain = access_chain(descriptor_address(handle, variable.id), variable.descriptor_type);
  const Word loaded = compute(OpLoad, {variable.descriptor_type, chain});
  if (is_non_uniform(handle)) {
    mark_non_uniform(loaded);
    out_.features.require(indexing_of(resource_of(handle)).non_uniform);
  }
  return loaded;
}

Word FunctionWriter::buffer_length(ValueId handle) {
  const Variable& variable = variables_.of(root_of(handle));
  const Word u32 = types_.of(ir::kU32);
  const Word length =
      compute(OpArrayLength, {u32, access_chain(descriptor_address(handle, variable.id), variable.descriptor_type), 0});
  return resource_of(handle).kind == ResourceKind::RawBuffer ? compute(OpIMul, {u32, length, out_.u32(4)}) : length;
}

void FunctionWriter::mark_non_uniform(Word id) {
  out_.features.require(Capability::ShaderNonUniform);
  out_.decorate(id, spv::Decoration::NonUniform);
}

Sign FunctionWriter::memory_sign(ValueId pointer) const {
  const ir::Type type = shape_of(pointer);
  if (type.space == Space::Texel) return texel_sign(code_[pointer][0]);
  // An export's parameters are seen by whoever links to it.
  const bool is_seen = type.space == Space::Passed ? module_.globals[root_of(pointer)].passing >= ir::Passing::In
                                                   : !is_hidden(type.space);
  return is_seen && ir::info(module_.types[type.element].scalar).is_signed ? Sign::Signed : Sign::Unsigned;
}

bool FunctionWriter::holds_bools_as_words(ValueId pointer) const {
  const ir::Type type = shape_of(pointer);
  return type.space >= Space::Uniform && !is_hidden(type.space) &&
         module_.types[type.element].scalar == ir::Scalar::Bool;
}

// The Vulkan memory model has no Device scope by default, and QueueFamily means what that meant before it.
Word FunctionWriter::device_scope() {
  return out_.u32(context_.options.vulkan_memory_model ? spv::Scope::QueueFamily : spv::Scope::Device);
}

void FunctionWriter::append_access(OperandList& operands, ValueId pointer, Access direction) {
  const Space space = shape_of(pointer).space;
  const bool is_explicit = context_.options.vulkan_memory_model;
  if (const uint32_t alignment = space == Space::Buffer && module_.types.has_spirv() ? device_alignment(pointer) : 0) {
    return operands.append({{is_explicit ? Access::Aligned | Access::NonPrivatePointer : Access::Aligned, alignment}});
  }
  // In the Vulkan memory model, each access says what a decoration otherwise would.
  if (!is_explicit) return;
  if (space == Space::Workgroup || (space == Space::Buffer && module_.globals[root_of(pointer)].binding.is_coherent)) {
    operands.push_back(direction | Access::NonPrivatePointer);
    operands.push_back(space == Space::Buffer ? device_scope() : out_.u32(spv::Scope::Workgroup));
  } else if (space == Space::Buffer) {
    operands.push_back(Access::NonPrivatePointer);  // So that barriers order it.
  }
}

// Whether it points to what is a matrix as a value, but not in its buffer.
bool FunctionWriter::is_array_of_rows(ValueId pointer) {
  const ir::Type type = shape_of(pointer);
  if (type.space != Space::Uniform || module_.types[type.element].kind != TypeKind::Matrix) return false;
  const ir::GlobalId buffer = root_of(pointer);
  return buffer && matrix_form(module_.types, type.element, variables_.of(buffer).packing) == MatrixForm::Rows;
}

Word FunctionWriter::matrix_of_rows(TypeId type, Word array) {
  const ir::Type matrix = module_.types[type];
  OperandList rows{types_.of(type)};
  for (uint32_t i = 0; i < matrix.count; ++i)
    rows.push_back(compute(OpCompositeExtract, {types_.of(matrix.element), array, i}));
  return compute(OpCompositeConstruct, rows);
}

void FunctionWriter::write_load(ValueId id, const Instruction& it) {
  const Space space = shape_of(it[0]).space;
  if (space == Space::Resource) return defer(id);
  const Sign sign = memory_sign(it[0]);
  if (space == Space::Specialization) {
    values_[id].is_specialized = true;
    return define(id, value(it[0]), sign);
  }

  const bool is_word = holds_bools_as_words(it[0]);
  const TypeId stored = is_word ? module_.types.with_scalar(it.type, ir::Scalar::U32) : it.type;
  const bool is_rows = is_array_of_rows(it[0]);
  OperandList operands{is_rows ? types_.of(shape_of(it[0]).element, Packing::DxConstantRows) : types_.of(stored, sign),
                       value(it[0])};
  append_access(operands, it[0], Access::MakePointerVisible);
  Word loaded = compute(OpLoad, operands);
  if (is_rows) loaded = matrix_of_rows(it.type, loaded);
  if (is_word) loaded = compute(OpINotEqual, {types_.of(it.type), loaded, value(module_.zero(stored))});
  finish_operation(id, it, loaded, sign);
}

void FunctionWriter::write_store(const Instruction& it) {
  if (shape_of(it[1]).kind == TypeKind::Spirv && definition(it[1]).op == Op::Undefined) return;
  OperandList operands{value(it[0]), value(it[1], memory_sign(it[0]))};
  if (holds_bools_as_words(it[0])) {
    const TypeId words = module_.types.with_scalar(definition(it[1]).type, ir::Scalar::U32);
    operands[1] = compute(
        OpSelect, {types_.of(words), operands[1], value(module_.integer(words, 1)), value(module_.zero(words))});
  }
  append_access(operands, it[0], Access::MakePointerAvailable);
  add(OpStore, operands);
}

void FunctionWriter::write_atomic(ValueId id, const Instruction& it) {
  const ir::ScalarInfo& scalar = ir::info(module_.types[it.type].scalar);
  const Space space = shape_of(it[0]).space;
  if (scalar.is_float && it.op == Op::AtomicCompareExchange) {
    context_.error("Vulkan can compare and exchange a float only in a byte-address buffer");
  }
  if (space == Space::Record) context_.error("SPIR-V has no atomic operations on a node's records");
  if (scalar.bits == 64) out_.features.require(Capability::Int64Atomics);
  const Sign sign = memory_sign(it[0]);
  const Word scope = space == Space::Workgroup ? out_.u32(spv::Scope::Workgroup) : device_scope();
  const Word relaxed = out_.u32(Semantics::MaskNone);
  OperandList operands{types_.of(it.type, sign), value(it[0]), scope, relaxed};
  if (it.op == Op::AtomicCompareExchange) {
    operands.push_back(relaxed);
    operands.push_back(value(it[2], sign));
  }
  operands.push_back(value(it[1], sign));
  define(id, compute(kAtomics[static_cast<size_t>(it.op) - static_cast<size_t>(Op::AtomicAdd)], operands), sign);
}

void FunctionWriter::write_counter(ValueId id, const Instruction& it) {
  const Word type = types_.of(ir::kU32, Sign::Signed);
  Address address = descriptor_address(it[0], variables_.counter_of(root_of(it[0])));
  address.indices.push_back(out_.u32(0));
  const Word one = value(module_.u32(1), Sign::Signed);
  const bool adds = it.op == Op::IncrementCounter;
  const Word old = compute(adds ? OpAtomicIAdd : OpAtomicISub,
                           {type, access_chain(address, type), device_scope(), out_.u32(0), one});
  define(id, adds ? old : compute(OpISub, {type, old, one}), Sign::Signed);
}

void FunctionWriter::write_barrier(const Instruction& it) {
  const auto has = [&](ir::BarrierFlag flag) { return (immediate(it[0]) & ir::BarrierFlags(flag).bits()) != 0; };
  Semantics semantics = has(ir::BarrierFlag::WorkgroupMemory) ? Semantics::WorkgroupMemory : Semantics::MaskNone;
  if (has(ir::BarrierFlag::DeviceMemory) || has(ir::BarrierFlag::DeviceMemoryInGroup)) {
    semantics = semantics | Semantics::UniformMemory | Semantics::ImageMemory;
  }
  if (has(ir::BarrierFlag::RecordMemory)) semantics = semantics | Semantics::OutputMemory;
  const bool has_group = ir::has_thread_groups(context_.entry.stage);
  const bool is_control = has(ir::BarrierFlag::SyncGroup) && has_group;
  if (semantics == Semantics::MaskNone && !is_control) return;
  if (semantics != Semantics::MaskNone) {
    semantics = semantics | Semantics::AcquireRelease;
    if (context_.options.vulkan_memory_model) semantics = semantics | Semantics::MakeAvailable | Semantics::MakeVisible;
  }
  OperandList operands;
  const auto group = [&] { return out_.u32(spv::Scope::Workgroup); };
  if (is_control) operands.push_back(group());
  operands.push_back(has(ir::BarrierFlag::DeviceMemory) || !has_group ? device_scope() : group());
  operands.push_back(out_.u32(semantics));
  add(is_control ? OpControlBarrier : OpMemoryBarrier, operands);
}

}  // namespace sheen::spirv
