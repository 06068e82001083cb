#include "dxil/write/selector.h"

namespace sheen::dxil {
namespace {

using ir::Space;
using ir::TypeKind;
using ir::ValueId;

bool has_rows(Space space) { return is_varying(space) || space == Space::Uniform; }

// The rows of a varying, or the resources in an array.
uint32_t count_leaves(const ir::Types& types, ir::TypeId id) {
  const ir::Type type = types[id];
  if (type.kind == TypeKind::Array) return type.count * count_leaves(types, type.element);
  return type.kind == TypeKind::Matrix ? vectors_of(types, id).count : 1;
}

}  // namespace

bool Selector::is_symbolic(ValueId old_pointer) const {
  return types_[module_.definition(source_, old_pointer).type].space >= Space::Input;
}

Address Selector::address_of(ValueId old_pointer) const {
  if (ir::is_local(old_pointer)) return addresses_[details_[old_pointer]];
  const ir::GlobalId id = module_.global_of(old_pointer);
  const ir::Global& global = module_.globals[id];
  return {.space = global.space, .type = global.type, .global = id, .awaits_element = global.varying.is_per_vertex};
}

ValueId Selector::select_address(ValueId old, const Instruction& instruction) {
  const ir::Type pointer = types_[instruction.type];
  Address address{.space = pointer.space, .type = pointer.element};
  if (instruction.op == Op::Access) {
    address = address_of(instruction[0]);
    address.is_non_uniform |= is_non_uniform(instruction[1]);
    step_into(address, copies_[instruction[1]]);
  } else if (types_[module_.definition(source_, instruction[0]).type].kind == TypeKind::Pointer) {
    address = address_of(instruction[0]);
    address.type = pointer.element;
  } else {
    address.handle = copies_[instruction[0]];
  }
  if (instruction.op == Op::Contents) {
    address.awaits_element = pointer.space != Space::Uniform;
    const Instruction handle = builder_[address.handle];
    const ir::GlobalId global = is_call(handle) ? module_.global_of(handle[1]) : ir::GlobalId{};
    if (global && module_.globals[global].binding.is_block) address.global = global;
  } else if (instruction.op == Op::RawPointer) {
    advance(address, copies_[instruction[1]], 1);
  } else if (instruction.op == Op::TexelPointer) {
    if (instruction[2]) reject(ir::kVoid, "DXIL has no atomic operations on multisampled textures");
    address.element = copies_[instruction[1]];
  }
  details_[old] = static_cast<uint32_t>(addresses_.size());
  addresses_.push_back(address);
  return {};
}

void Selector::step_into(Address& address, ValueId index) {
  const ir::Type type = types_[address.type];
  const uint32_t component_bytes = is_varying(address.space) ? 4 : bytes_of(type.scalar);
  if (std::exchange(address.awaits_element, false)) {
    address.element = index;
  } else if (type.kind == TypeKind::Struct) {
    Layout& layout = address.space == Space::Uniform ? layouts_.rows : layouts_.natural;
    address.offset += layout.offsets(address.type)[constant(index)];
    if (const ir::GlobalId block = std::exchange(address.global, {})) {
      used_fields_[block].resize(type.count);
      used_fields_[block][constant(index)] = true;
    }
  } else if (type.kind == TypeKind::Array || type.is_row_major) {
    advance(address, index, stride_of(address));
  } else if (type.kind == TypeKind::Matrix) {
    address.pitch = stride_of(address);
    if (ir::is_constant(index)) {
      address.column_start = constant(index) * component_bytes;
      address.column_length = type.count;
    }
    step_to_component(address, index, type.count, component_bytes);
  } else if (address.pitch != 0) {
    advance(address, index, address.pitch);
  } else {
    if (ir::is_constant(index) && constant(index) >= type.count) {
      reject(ir::kVoid, format("the index {} is outside a vector of {} components", constant(index), type.count));
    }
    step_to_component(address, index, type.count, component_bytes);
  }
  address.type = types_.part(address.type, constant(index));
}

void Selector::advance(Address& address, ValueId index, uint32_t stride) {
  if (ir::is_constant(index)) {
    address.offset += constant(index) * stride;
    return;
  }
  const ValueId distance = builder_.binary(Op::Mul, index, u32(has_rows(address.space) ? stride / kRowBytes : stride));
  address.moved = address.moved ? builder_.binary(Op::Add, address.moved, distance) : distance;
}

void Selector::step_to_component(Address& address, ValueId index, uint32_t count, uint32_t bytes) {
  if (ir::is_constant(index) || !has_rows(address.space)) return advance(address, index, bytes);
  address.component = index;
  address.choices = count;
}

// Of the array or matrix at the address.
uint32_t Selector::stride_of(const Address& address) {
  if (address.space == Space::Uniform) return layouts_.rows.stride(address.type);
  if (address.space > Space::Uniform) return layouts_.natural.stride(address.type);
  const ir::Type type = types_[address.type];
  const uint32_t leaves = type.kind == TypeKind::Array ? count_leaves(types_, type.element) : 1;
  return address.space == Space::Resource ? leaves : leaves * kRowBytes;
}

ValueId Selector::plus(ValueId moved, uint32_t offset) {
  return moved ? builder_.binary(Op::Add, moved, u32(offset)) : u32(offset);
}

ValueId Selector::bound_handle(const Address& address) {
  return call(DxOp::BoundHandle, address.type,
              {module_.address(address.global), plus(address.moved, address.offset),
               module_.boolean(address.is_non_uniform && address.moved)});
}

ValueId Selector::select_load(ValueId old, const Instruction& instruction) {
  const Address address = address_of(instruction[0]);
  if (address.space == Space::Resource) return bound_handle(address);
  if (is_varying(address.space)) {
    return load_components(address, [&](const Address& at, Scalar scalar) { return load_varying(at, scalar); });
  }
  if (address.space == Space::Uniform) {
    return load_components(address, [&](const Address& at, Scalar scalar) { return load_constant(at, scalar); });
  }
  const ValueId value = load_from_buffer(address);
  details_[old] = newest_result_.index;
  return value;
}

}  // namespace sheen::dxil
