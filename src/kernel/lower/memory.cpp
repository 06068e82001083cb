#include "kernel/lower/memory.h"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "base/limits.h"
#include "base/numbers.h"
#include "kernel/ops.h"

namespace sheen::kernel {

using namespace ir;

namespace {

constexpr uint32_t kDescriptorSize = sizeof(Descriptor);
constexpr uint32_t kDeepestBound = 5;

}  // namespace

bool is_in_frame(const Module& module, const Program& program, GlobalId id) {
  if (program.platform != Platform::OpenCl || !id || module.globals[id].space != Space::Resource) return false;
  const Global& global = module.globals[id];
  return global.name.starts_with('$') && !global.binding.is_block && module.profile.stage == Stage::Library &&
         std::ranges::count(module.entry_points, global.name.substr(1), &EntryPoint::name) != 0;
}

GlobalStorage::GlobalStorage(const Module& module, Program& program, Diagnostics& diagnostics)
    : layouts(module), module_(module), program_(program), diagnostics_(diagnostics), offsets_(module.globals.size()) {
  program.tables.resize(kDescriptorSize);
  for (uint32_t i = 0; i < program.bindings.size(); ++i) {
    if (const GlobalId global = program.bindings[i].global) offsets_[global] = i * kDescriptorSize;
  }
  for (const GlobalId id : module.globals.ids()) {
    if (!is_in_frame(module, program, id)) continue;
    const uint32_t size = layouts.natural.size(module.types.resource_of(module.globals[id].type).element);
    if (size > limits::kKernelMemory)
      diagnostics.fatal(module.globals[id].loc, "the parameters are too large for a kernel");
    program.frame_size = std::max(program.frame_size, size);
  }
}

uint32_t GlobalStorage::offset_of(BindingKind heap) const {
  const auto found = std::ranges::find(program_.bindings, heap, &Binding::kind);
  return static_cast<uint32_t>(found - program_.bindings.begin()) * kDescriptorSize;
}

// The CPU's packets shrink to fit a small group, but OpenCL's are whole waves.
uint32_t GlobalStorage::slot_count() const {
  const uint32_t least = program_.platform == Platform::Cpu ? kQuadSize : program_.wave_size;
  return std::max(std::bit_ceil(program_.thread_count()), least);
}

uint32_t GlobalStorage::reserve(const Global& global, uint32_t& size) {
  const uint32_t bytes = layouts.natural.size(global.type);
  const uint32_t offset = round_up(size, bytes < kMemoryAlignment ? sizeof(uint64_t) : kMemoryAlignment);
  size = offset + bytes;
  if (size > limits::kKernelMemory) diagnostics_.fatal(global.loc, "'{}' is too large for a kernel", global.name);
  return offset;
}

uint32_t GlobalStorage::offset_of(GlobalId id) {
  std::optional<uint32_t>& offset = offsets_[id];
  if (offset) return *offset;
  const Global& global = module_.globals[id];
  if (global.space == Space::Workgroup) {
    declared_shared_size += layouts.natural.size(global.type);
    return *(offset = reserve(global, program_.shared_size));
  }

  auto size = static_cast<uint32_t>(program_.tables.size());
  offset = reserve(global, size);
  program_.tables.resize(size);
  const Instruction& initializer = module_.constant_definition(global.initializer);
  const uint32_t bytes = layouts.natural.size(module_.types.innermost(global.type));
  uint8_t* next = program_.tables.data() + *offset;
  for (const ValueId item :
       initializer.op == Op::Construct ? Values(initializer.operands()) : Values(&global.initializer, 1)) {
    const uint64_t bits = module_.bits(item).value_or(0);
    for (uint32_t i = 0; i < bytes; ++i) *next++ = static_cast<uint8_t>(bits >> (8 * i));
  }
  return *offset;
}

MemoryLowering::MemoryLowering(GlobalStorage& storage, Builder& builder, const Rewriter& copies, const Code& source)
    : storage_(storage),
      builder_(builder),
      module_(builder.module()),
      types_(module_.types),
      copies_(copies),
      source_(source),
      places_(source.size()) {}

std::optional<ValueId> MemoryLowering::lower(ValueId id, const Instruction& it) {
  const bool follows_pointer =
      it.op == Op::Access || it.op == Op::Load || it.op == Op::Store || info(it.op).rule == Rule::Atomic;
  if (follows_pointer && !is_lowered(it[0])) return std::nullopt;
  if (info(it.op).rule == Rule::Atomic) {
    return atomic(place_of(it[0]), it.op, copies_[it[it.count - 1]], it.count == 3 ? copies_[it[1]] : ValueId{});
  }
  if (kernel_op(module_, it) == KernelOp::RawView) return copies_[it[1]];
  switch (it.op) {
    case Op::Access: places_[id] = step(place_of(it[0]), copies_[it[1]]); return ValueId{};
    case Op::Contents: places_[id] = view(copies_[it[0]], it.type); return ValueId{};
    case Op::RawPointer:
      if (types_[module_.definition(source_, it[0]).type].kind == TypeKind::Pointer) {
        places_[id] = look_into(place_of(it[0]), copies_[it[1]], types_[it.type].element);
        return ValueId{};
      }
      places_[id] = at_byte(view(copies_[it[0]], it.type), copies_[it[1]]);
      return ValueId{};
    case Op::Load: return load(place_of(it[0]), it.type);
    case Op::Store: store(place_of(it[0]), copies_[it[1]]); return ValueId{};
    case Op::HeapHandle: return heap_handle(it);
    case Op::Size: return builder_.binary(Op::UDiv, size_of(copies_[it[0]]), module_.u32(stride_of(it[0])));
    case Op::Stride: return module_.u32(stride_of(it[0]));
    case Op::IncrementCounter:
    case Op::DecrementCounter: return count(it);
    default: return std::nullopt;
  }
}

// Places.

bool MemoryLowering::is_lowered(ValueId old_pointer) const {
  const Space space = types_[module_.definition(source_, old_pointer).type].space;
  return space == Space::Workgroup || space == Space::Constant || space == Space::Specialization ||
         (space >= Space::Resource && space <= Space::Buffer);
}

MemoryLowering::Place MemoryLowering::place_of(ValueId old_pointer) {
  if (is_local(old_pointer)) return places_[old_pointer];
  const GlobalId id = module_.global_of(old_pointer);
  const Global& global = module_.globals[id];
  if (is_in_frame(module_, storage_.program(), id)) {
    return {global.space, global.type, emit(builder_, KernelOp::Frame, kAddress)};
  }
  const uint32_t offset = storage_.offset_of(id);
  if (global.space != Space::Resource) {
    const KernelOp base = global.space == Space::Workgroup ? KernelOp::Shared : KernelOp::Tables;
    return {global.space,
            global.type,
            emit(builder_, base, kAddress),
            module_.u32(offset),
            module_.boolean(true),
            {},
            module_.u32(offset + storage_.layouts.natural.size(global.type))};
  }
  if (types_[global.type].kind != TypeKind::Array) return {global.space, global.type, argument(offset)};
  return view(argument(offset), types_.pointer(Space::Resource, global.type));
}

MemoryLowering::Place MemoryLowering::view(ValueId handle, TypeId pointer_type) {
  const Type pointer = types_[pointer_type];
  const bool is_frame = kernel_op(module_, builder_[handle]) == KernelOp::Frame;
  const ValueId address = is_frame ? handle : field(handle, offsetof(Descriptor, data), kAddress);
  const ValueId size = is_frame ? module_.u32(storage_.program().frame_size) : size_of(handle);
  return {pointer.space, pointer.element, address, module_.u32(0), module_.boolean(true), size, size};
}

MemoryLowering::Place MemoryLowering::step(Place place, ValueId index) {
  const Type type = types_[place.type];
  dxil::Layout& layout = place.space == Space::Uniform ? storage_.layouts.rows : storage_.layouts.natural;
  const ValueId count = module_.u32(type.count);
  if (type.kind == TypeKind::Struct) {
    const uint32_t offset = layout.offsets(place.type)[immediate(module_, index)];
    place.offset = builder_.binary(Op::Add, place.offset, module_.u32(offset));
  } else if (type.kind == TypeKind::Array) {
    const uint32_t stride = place.space == Space::Resource ? descriptor_count(type.element) * kDescriptorSize
                                                           : std::max(layout.stride(place.type), 1U);
    if (stride >= dxil::Layout::kHuge) {
      place.guard = module_.boolean(false);  // Its layout is not known, and no buffer could hold two.
    } else if (place.space == Space::Uniform || place.space == Space::Resource) {
      // What is bound sets the limit, and a constant buffer's array may be overrun. But no offset may wrap round.
      const uint32_t reach = Descriptor::kMaxSize / std::max(stride, 1U);
      const bool is_bounded = place.space == Space::Resource && type.count != 0;
      advance(place, index, stride, module_.u32(is_bounded ? std::min(type.count, reach) : reach));
    } else if (place.limit) {
      advance(place, index, stride, builder_.binary(Op::UDiv, std::exchange(place.limit, {}), module_.u32(stride)));
    } else {
      advance(place, index, stride, count);
    }
  } else if (type.is_row_major) {
    advance(place, index, layout.stride(place.type), count);
  } else {
    advance(place, index, place.pitch != 0 ? place.pitch : dxil::bytes_of(type.scalar), count);
    place.pitch = type.kind == TypeKind::Matrix ? layout.stride(place.type) : 0;
  }
  place.type = types_.part(place.type, immediate(module_, index));
  return place;
}

// Direct3D ignores the bits of a raw buffer's offset that would misalign it. An offset beyond every buffer stays
// beyond, so that no later component wraps round to the start.
MemoryLowering::Place MemoryLowering::at_byte(Place place, ValueId offset) {
  const uint32_t alignment = std::min<uint32_t>(storage_.layouts.natural.alignment(place.type), sizeof(uint32_t));
  place.offset = is_multiple(offset, alignment) ? offset : builder_.binary(Op::And, offset, module_.u32(0 - alignment));
  if (storage_.layouts.natural.size(place.type) > alignment && most(offset) > Descriptor::kMaxSize)
    place.guard = builder_.compare(Op::ULe, offset, module_.u32(Descriptor::kMaxSize));
  return place;
}

// Of a power of two, as far as is plain.
bool MemoryLowering::is_multiple(ValueId value, uint32_t factor, uint32_t depth) const {
  if (const std::optional<uint64_t> known = module_.bits(value)) return *known % factor == 0;
  if (depth == kDeepestBound) return false;
  const Instruction it = builder_[value];
  const auto holds = [&](uint32_t i) { return is_multiple(it[i], factor, depth + 1); };
  switch (it.op) {
    case Op::Add:
    case Op::Sub: return holds(0) && holds(1);
    case Op::Mul: return holds(0) || holds(1);
    case Op::Shl: return (1U << immediate(module_, it[1]) % 32) % factor == 0 || holds(0);
    default: return false;
  }
}

// What is found must lie inside the place, and be aligned, since a misaligned atomic may trap.
MemoryLowering::Place MemoryLowering::look_into(Place place, ValueId offset, TypeId type) {
  const uint32_t room = storage_.layouts.natural.size(place.type);
  const uint32_t size = storage_.layouts.natural.size(type);
  const ValueId aligned = builder_.binary(Op::And, offset, module_.u32(0 - dxil::bytes_of(types_[type].scalar)));
  advance(place, aligned, 1, module_.u32(size <= room ? room - size + 1 : 0));
  place.type = type;
  return place;
}

void MemoryLowering::advance(Place& place, ValueId index, uint32_t stride, ValueId count) {
  if (most(index) >= module_.bits(count).value_or(0)) {
    place.guard = builder_.binary(Op::And, place.guard, builder_.compare(Op::ULt, index, count));
  }
  place.offset = builder_.binary(Op::Add, place.offset, builder_.binary(Op::Mul, index, module_.u32(stride)));
}

// The most that an index can be, in any lane, active or not.
uint64_t MemoryLowering::most(ValueId index, uint32_t depth) const {
  if (const std::optional<uint64_t> known = module_.bits(index)) return *known;
  const Instruction it = builder_[index];
  if (kernel_op(module_, it) == KernelOp::Slot) return storage_.slot_count() - 1;
  if (it.count != 2 || info(it.op).rule != Rule::Binary || depth == kDeepestBound) return UINT32_MAX;
  const uint64_t a = most(it[0], depth + 1);
  const uint64_t b = most(it[1], depth + 1);
  const bool is_fixed = is_constant(it[1]) && b != 0;
  switch (it.op) {
    case Op::Add: return std::min<uint64_t>(a + b, UINT32_MAX);
    case Op::Mul: return std::min<uint64_t>(a * b, UINT32_MAX);
    case Op::Shl: return is_fixed ? std::min<uint64_t>(a << b % 32, UINT32_MAX) : UINT32_MAX;
    case Op::UShr: return is_fixed ? a >> b % 32 : a;
    case Op::UDiv: return is_fixed ? a / b : UINT32_MAX;
    case Op::URem: return is_fixed ? b - 1 : UINT32_MAX;
    case Op::And:
    case Op::UMin: return std::min(a, b);
    default: return UINT32_MAX;
  }
}

uint32_t MemoryLowering::descriptor_count(TypeId type) const {
  if (types_[type].kind != TypeKind::Array) return 1;
  const uint64_t count = uint64_t{types_[type].count} * descriptor_count(types_[type].element);
  return static_cast<uint32_t>(std::min<uint64_t>(count, Descriptor::kMaxSize / kDescriptorSize));
}

// Descriptors.

ValueId MemoryLowering::field(ValueId handle, size_t offset, TypeId type) {
  const Instruction it = builder_[handle];
  const bool is_argument = kernel_op(module_, it.op == Op::Add ? builder_[it[0]] : it) == KernelOp::Arguments;
  const bool is_safe = is_argument || storage_.program().platform == Platform::Cpu;
  const ValueId guard = is_safe ? module_.boolean(true) : builder_.compare(Op::Ne, handle, module_.zero(kAddress));
  return emit(builder_, KernelOp::ReadConstant, type,
              {handle, module_.u32(static_cast<uint32_t>(offset)), guard, ValueId{},
               module_.u32(is_safe ? kDescriptorSize : 0)});
}

ValueId MemoryLowering::size_of(ValueId handle) {
  return builder_.binary(Op::UMin, field(handle, offsetof(Descriptor, size), kU32), module_.u32(Descriptor::kMaxSize));
}

ValueId MemoryLowering::argument(uint32_t offset) {
  return builder_.binary(Op::Add, emit(builder_, KernelOp::Arguments, kAddress), module_.constant(kAddress, offset));
}

// Beyond the end of an array there is the null descriptor. OpenCL's tables are in another address space, so there it
// is the address zero, which nothing reads.
ValueId MemoryLowering::handle_at(const Place& place) {
  if (!place.limit) return place.address;
  const ValueId is_bound = builder_.binary(Op::And, place.guard, builder_.compare(Op::ULt, place.offset, place.limit));
  const ValueId null = storage_.program().platform == Platform::Cpu ? emit(builder_, KernelOp::Tables, kAddress)
                                                                    : module_.zero(kAddress);
  const ValueId offset = builder_.convert(Op::UConvert, Scalar::U64, place.offset);
  return builder_.select(is_bound, builder_.binary(Op::Add, place.address, offset), null);
}

ValueId MemoryLowering::heap_handle(const Instruction& it) {
  const ValueId heap = argument(storage_.offset_of(heap_of(types_, it.type)));
  return handle_at(step(view(heap, types_.pointer(Space::Resource, types_.array(it.type, 0))), copies_[it[0]]));
}

uint32_t MemoryLowering::stride_of(ValueId old_handle) {
  const TypeId element = types_.resource_of(module_.definition(source_, old_handle).type).element;
  return element ? storage_.layouts.natural.size(element) : 1;
}

// Accesses.

ValueId MemoryLowering::load(const Place& place, TypeId id) {
  if (place.space == Space::Resource) return handle_at(place);
  const Type type = types_[id];
  if (place.pitch != 0 && type.count > 1) {
    ValueList components;
    for (uint32_t i = 0; i < type.count; ++i) components.push_back(load(step(place, module_.u32(i)), type.element));
    return builder_.vector(components);
  }
  if (type.scalar == Scalar::Bool) {
    ValueList components = builder_.parts(load(place, types_.with_scalar(id, Scalar::U32)));
    for (ValueId& component : components) component = builder_.compare(Op::Ne, component, module_.u32(0));
    return builder_.vector(components);
  }
  const KernelOp op = is_immutable(place.space) ? KernelOp::ReadConstant : KernelOp::Read;
  return emit(builder_, op, id, {place.address, place.offset, place.guard, place.limit, place.extent});
}

void MemoryLowering::store(const Place& place, ValueId value) {
  const Type type = types_[builder_.type_of(value)];
  if (place.pitch != 0 && type.count > 1) {
    for (uint32_t i = 0; i < type.count; ++i) {
      const Place component = step(place, module_.u32(i));
      store(component, builder_.extract(value, i));
    }
    return;
  }
  if (type.scalar == Scalar::Bool) {
    ValueList components = builder_.parts(value);
    for (ValueId& component : components) component = builder_.convert(Op::UConvert, Scalar::U32, component);
    value = builder_.vector(components);
  }
  emit(builder_, KernelOp::Write, kVoid, {place.address, place.offset, place.guard, place.limit, place.extent, value});
}

ValueId MemoryLowering::atomic(Place place, Op op, ValueId value, ValueId expected) {
  const TypeId type = builder_.type_of(value);
  if (place.limit) {
    // A raw buffer's. Direct3D ignores an offset's low bits, and a misaligned atomic may trap.
    const ValueId high_bits = module_.u32(0 - dxil::bytes_of(types_[type].scalar));
    place.offset = builder_.binary(Op::And, place.offset, high_bits);
    const ValueId fits = builder_.compare(Op::ULt, place.offset, builder_.binary(Op::And, place.limit, high_bits));
    place.guard = builder_.binary(Op::And, place.guard, fits);
  }
  return emit(builder_, KernelOp::Atomic, type,
              {place.address, place.offset, place.guard, value, expected, module_.u32(static_cast<uint32_t>(op)),
               module_.boolean(place.space == Space::Workgroup)});
}

ValueId MemoryLowering::count(const Instruction& it) {
  const ValueId counter = field(copies_[it[0]], offsetof(Descriptor, counter), kAddress);
  const ValueId exists = builder_.compare(Op::Ne, counter, module_.zero(kAddress));
  const ValueId change = module_.integer(kU32, it.op == Op::IncrementCounter ? 1 : -1);
  const ValueId old = atomic({Space::Buffer, kU32, counter, module_.u32(0), exists}, Op::AtomicAdd, change, {});
  return it.op == Op::IncrementCounter ? old : builder_.binary(Op::Add, old, change);
}

}  // namespace sheen::kernel
