#include <algorithm>

#include "dxil/write/selector.h"

namespace sheen::dxil {
namespace {

using ir::Scalar;
using ir::ValueId;
using ir::ValueList;

constexpr uint32_t kMostComponents = 4;  // Of one load or store.
constexpr uint32_t kFirstModelWith64BitAccess = 3;

uint32_t atomic_number(ir::Op op) {
  static_assert(static_cast<int>(ir::Op::AtomicExchange) - static_cast<int>(ir::Op::AtomicAdd) == 8);
  return static_cast<uint32_t>(op) - static_cast<uint32_t>(ir::Op::AtomicAdd);
}

}  // namespace

ValueId Selector::load_constant(const Address& address, Scalar scalar) {
  const ir::ResourceType buffer = resource_of(address.handle);
  const uint32_t row_start = address.offset - address.offset % kRowBytes;
  // Validators refuse a constant row past the end, though the code may never reach it.
  if (!address.moved && row_start >= layouts_.rows.size(buffer.element)) return module_.zero(ir::scalar_type(scalar));

  const ValueId row = plus(address.moved, static_cast<uint32_t>(static_cast<int32_t>(row_start) / int32_t{kRowBytes}));
  const uint32_t byte = address.offset % kRowBytes;
  if (buffer.kind == ir::ResourceKind::ConstantBuffer) {
    const Scalar stored = scalar == Scalar::Bool ? Scalar::U32 : scalar;
    const ValueId result =
        call(DxOp::CBufferLoadLegacy, result_struct(Result::Constants, stored), {address.handle, row});
    return convert(builder_.extract(result, byte / bytes_of(scalar)), scalar);
  }
  const ValueId result = call(DxOp::BufferLoad, result_struct(Result::Resource), {address.handle, row, undefined()});
  ValueId word = builder_.extract(result, byte / 4);
  if (bytes_of(scalar) == 8) return decode(ValueList{word, builder_.extract(result, byte / 4 + 1)}, scalar)[0];
  if (bytes_of(scalar) == 2) word = convert(builder_.binary(Op::UShr, word, u32(byte % 4 * 8)), Scalar::U16);
  if (ir::info(scalar).is_float) {
    word = builder_.convert(Op::Bitcast, scalar == Scalar::F16 ? scalar : Scalar::F32, word);
  }
  return convert(word, scalar);
}

Selector::BufferLocation Selector::locate(const Address& address, uint32_t further) {
  const ValueId offset = plus(address.moved, address.offset + further);
  if (address.element) return {address.handle, address.element, offset};
  return {address.handle, offset, undefined()};
}

Scalar Selector::stored_scalar(Scalar declared) const {
  const ir::ScalarInfo& facts = ir::info(declared);
  if (facts.is_minimum) return facts.is_float ? Scalar::F32 : Scalar::U32;
  const bool is_split = facts.bits == 64 && model_ < kFirstModelWith64BitAccess;
  return declared == Scalar::Bool || is_split ? Scalar::U32 : facts.value;
}

// A 64-bit scalar is stored as two words, unless it is stored as itself.
ValueList Selector::decode(ir::Values stored, Scalar scalar) {
  ValueList values;
  if (bytes_of(scalar) <= bytes_of(scalar_of(stored[0]))) {
    for (const ValueId value : stored) values.push_back(convert(value, scalar));
    return values;
  }
  for (size_t i = 0; i < stored.size(); i += 2) {
    if (scalar == Scalar::F64) {
      values.push_back(call(DxOp::MakeDouble, ir::scalar_type(scalar), {stored[i], stored[i + 1]}));
      continue;
    }
    const ValueId high =
        builder_.binary(Op::Shl, convert(stored[i + 1], scalar), module_.constant(ir::scalar_type(scalar), 32));
    values.push_back(builder_.binary(Op::Or, convert(stored[i], scalar), high));
  }
  return values;
}

void Selector::check_initialized(ValueId stored) {
  if (scalar_of(stored) == Scalar::Bool) return;  // DXC stores false.
  const ir::Instruction definition = builder_[stored];
  const auto lacks_value = [&](ValueId value) { return is_undefined(value); };
  if (lacks_value(stored) ||
      (definition.op == Op::Construct && std::ranges::any_of(definition.operands(), lacks_value))) {
    reject(ir::kVoid, "an uninitialized value is written to a buffer or texture");
  }
}

ValueList Selector::encode(ir::Values values, Scalar scalar, Scalar stored) {
  ValueList words;

  for (const ValueId value : values) {
    if (is_undefined(value)) {
      words.resize(words.size() + bytes_of(scalar) / bytes_of(stored), module_.zero(ir::scalar_type(stored)));
    } else if (bytes_of(scalar) <= bytes_of(stored)) {
      words.push_back(convert(value, scalar, stored));
    } else if (scalar == Scalar::F64) {
      words.append(builder_.parts(call(DxOp::SplitDouble, result_struct(Result::SplitDouble), {value})));
    } else {
      words.push_back(convert(value, stored));
      words.push_back(convert(builder_.binary(Op::UShr, value, module_.constant(ir::scalar_type(scalar), 32)), stored));
    }
  }
  return words;
}

ValueId Selector::load_words(const Address& address, uint32_t further, Scalar scalar, uint32_t count) {
  const BufferLocation location = locate(address, further);
  const TypeId type = result_struct(Result::Resource, scalar);
  const bool is_column = address.column_length != 0;
  for (const RecentLoad& recent : recent_loads_) {
    if (is_column && recent.location == location && builder_.type_of(recent.result) == type) return recent.result;
  }
  ValueList arguments{location.handle, location.first, location.second};
  const bool has_raw_ops = model_ >= info(DxOp::RawBufferLoad).least_model;
  if (has_raw_ops) {
    arguments.push_back(u32((1U << count) - 1));
    arguments.push_back(u32(alignment_in(address, scalar)));
  }
  const ValueId result = call(has_raw_ops ? DxOp::RawBufferLoad : DxOp::BufferLoad, type, arguments);
  if (is_column && address.space == ir::Space::Buffer) recent_loads_.push_back({location, result});
  return result;
}

// Neighbouring scalars.
ValueList Selector::load_run(const Address& address, Scalar scalar, uint32_t count) {
  const Scalar stored = stored_scalar(scalar);
  const uint32_t total = count * bytes_of(scalar) / bytes_of(stored);
  ValueList words;
  while (words.size() < total) {
    const uint32_t piece = std::min(total - words.size(), kMostComponents);
    newest_result_ = load_words(address, words.size() * bytes_of(stored), stored, piece);
    for (uint32_t i = 0; i < piece; ++i) words.push_back(builder_.extract(newest_result_, i));
  }
  return decode(words, scalar);
}

ValueId Selector::load_from_buffer(const Address& address) {
  if (is_long(address.type)) return load_long_vector(address);
  const ir::Type type = types_[address.type];
  if (address.pitch == 0) return builder_.vector(load_run(address, type.scalar, type.count));
  ValueList components;
  Address column = address;
  column.offset -= address.column_start;
  for (uint32_t i = 0; i < type.count; ++i, column.offset += address.pitch) {
    const ValueList run = load_run(column, type.scalar, std::max(address.column_length, 1U));
    components.push_back(run[address.column_start / bytes_of(type.scalar)]);
  }
  return builder_.vector(components);
}

void Selector::store_run(const Address& address, Scalar scalar, ir::Values values) {
  const Scalar stored = stored_scalar(scalar);
  const ValueList words = encode(values, scalar, stored);
  for (uint32_t done = 0; done < words.size(); done += kMostComponents) {
    const uint32_t piece = std::min(words.size() - done, kMostComponents);
    const BufferLocation location = locate(address, done * bytes_of(stored));
    ValueList arguments{location.handle, location.first, location.second};
    arguments.append({&words[done], piece});
    arguments.resize(arguments.size() + kMostComponents - piece, undefined(stored));
    arguments.push_back(u32((1U << piece) - 1));
    const bool has_raw_ops = model_ >= info(DxOp::RawBufferStore).least_model;
    if (has_raw_ops) arguments.push_back(u32(alignment_in(address, stored)));
    call(has_raw_ops ? DxOp::RawBufferStore : DxOp::BufferStore, ir::kVoid, arguments);
  }
}

void Selector::store_to_buffer(const Address& address, ValueId value) {
  if (is_long(address.type)) return store_long_vector(address, value);
  const Scalar scalar = types_[address.type].scalar;
  if (!pending_stores_.empty()) {
    const Address& old = pending_stores_[0].address;
    const bool is_neighbour = old.handle == address.handle && old.element == address.element &&
                              old.moved == address.moved && types_[old.type].scalar == scalar;
    // A raw buffer's stores stay as written, since their offsets may be anything.
    if (!is_neighbour || !address.element) flush_stores();
  }
  check_initialized(value);
  Address component = address;
  for (const ValueId part : builder_.parts(value)) {
    pending_stores_.push_back({component, part});
    component.offset += address.pitch != 0 ? address.pitch : bytes_of(scalar);
  }
}

void Selector::flush_stores() {
  if (pending_stores_.empty()) return;
  std::ranges::stable_sort(pending_stores_, {}, [](const PendingStore& pending) { return pending.address.offset; });
  const Scalar scalar = types_[pending_stores_[0].address.type].scalar;
  for (size_t first = 0; first < pending_stores_.size();) {
    const Address& start = pending_stores_[first].address;
    ValueList run;
    for (; first < pending_stores_.size(); ++first) {
      if (pending_stores_[first].address.offset != start.offset + run.size() * bytes_of(scalar)) break;
      run.push_back(pending_stores_[first].value);
    }
    store_run(start, scalar, run);
  }
  pending_stores_.clear();
}

ValueId Selector::select_atomic(const Instruction& instruction) {
  const Address address = address_of(instruction[0]);
  const bool compares = instruction.op == Op::AtomicCompareExchange;
  ValueList arguments{address.handle};
  if (!compares) arguments.push_back(u32(atomic_number(instruction.op)));
  const uint32_t coordinates_end = arguments.size() + 3;
  if (address.space == ir::Space::Texel) {
    arguments.append(builder_.parts(address.element));
  } else if (address.space == ir::Space::Buffer) {
    const BufferLocation location = locate(address);
    arguments.append(ValueList{location.first, location.second});
  } else {
    return reject(instruction.type, "an atomic operation needs groupshared memory or a writable resource");
  }
  arguments.resize(coordinates_end, undefined());

  const Scalar scalar = types_[instruction.type].scalar;
  if (bytes_of(scalar) < 4 || ir::info(scalar).is_minimum || scalar == Scalar::Bool) {
    return reject(instruction.type, "an atomic operation needs 32 or 64 bits");
  }
  const Scalar bits = bytes_of(scalar) == 8 ? Scalar::U64 : Scalar::U32;
  for (const ValueId operand : instruction.operands().subspan(1)) {
    arguments.push_back(builder_.convert(Op::Bitcast, bits, copies_[operand]));
  }
  const ValueId old_bits =
      call(compares ? DxOp::AtomicCompareExchange : DxOp::AtomicBinOp, ir::scalar_type(bits), arguments);
  return builder_.convert(Op::Bitcast, scalar, old_bits);
}

ValueId Selector::select_counter(const Instruction& instruction) {
  ValueId handle = copies_[instruction[0]];
  if (const Instruction made = builder_[handle]; is_call(made) && Call(module_, made).op == DxOp::HeapHandle) {
    handle = call(DxOp::HeapHandle, made.type, {made[1], made[2], made[3], module_.boolean(true), made[5]});
  }
  return call(DxOp::BufferUpdateCounter, ir::kU32,
              {handle, u32(instruction.op == Op::IncrementCounter ? 1 : UINT32_MAX)});
}

}  // namespace sheen::dxil
