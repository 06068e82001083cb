// The methods of raw and structured buffers.
#include <algorithm>

#include "base/numbers.h"
#include "hlsl/lower/intrinsics.h"

namespace sheen::hlsl::lowering {
namespace {

constexpr uint32_t kMostComponents = 4;

ir::Space space_of(const Invocation& call) {
  return info(call.expression.receiver->type->object).is_writable() ? ir::Space::Buffer : ir::Space::ReadOnlyBuffer;
}

ValueId element_pointer(const Invocation& call, ValueId index) {
  ir::Types& types = call.module.types;
  const TypeId elements = types.array(call.function.types.declared(call.expression.receiver->type->element), 0);
  return call.builder.access(call.builder.emit(Op::Contents, types.pointer(space_of(call), elements), {call.receiver}),
                             index);
}

void write_status(const Invocation& call, ValueId load) {
  call.write(1, call.builder.emit(Op::Residency, ir::kU32, {load}));
}

// Moves a value of a declared type to or from a raw buffer, where each scalar is aligned to its size, and a struct to
// its largest scalar's.
class RawTransfer {
 public:
  explicit RawTransfer(const Invocation& call) : call_(call), builder_(call.builder), types_(call.module.types) {}

  ValueId last_load() const { return last_load_; }

  ValueId load(TypeId declared) {
    const ir::Type type = types_[declared];
    align(declared);
    ValueList parts;
    if (type.kind == ir::TypeKind::Array || type.kind == ir::TypeKind::Struct) {
      for (uint32_t i = 0; i < type.count; ++i) parts.push_back(load(types_.part(declared, i)));
      align(declared);
      return builder_.construct(type.value, parts);
    }
    if (type.is_numeric()) return load_run(type.scalar, type.count);

    const uint32_t columns = types_.columns(declared);
    ValueList scalars;
    for (uint32_t left = type.count * columns; left != 0; left = type.count * columns - scalars.size()) {
      const uint32_t count = std::min(left, kMostComponents);
      const ValueId run = load_run(type.scalar, count);
      for (uint32_t i = 0; i < count; ++i) scalars.push_back(builder_.extract(run, i));
    }
    for (uint32_t row = 0; row < type.count; ++row) {
      ValueList components;
      for (uint32_t column = 0; column < columns; ++column) components.push_back(scalars[position(type, row, column)]);
      parts.push_back(builder_.vector(components));
    }
    return builder_.construct(type.value, parts);
  }

  void store(TypeId declared, ValueId value) {
    const ir::Type type = types_[declared];
    align(declared);
    if (type.kind == ir::TypeKind::Array || type.kind == ir::TypeKind::Struct) {
      for (uint32_t i = 0; i < type.count; ++i) store(types_.part(declared, i), builder_.extract(value, i));
      return align(declared);
    }
    if (type.is_numeric()) return store_run(type.scalar, value);

    const uint32_t columns = types_.columns(declared);
    ValueList scalars(size_t{type.count} * columns, ValueId{});
    for (uint32_t row = 0; row < type.count; ++row) {
      for (uint32_t column = 0; column < columns; ++column) {
        scalars[position(type, row, column)] = builder_.extract(builder_.extract(value, row), column);
      }
    }
    for (uint32_t first = 0; first < scalars.size(); first += kMostComponents) {
      const uint32_t count = std::min(scalars.size() - first, kMostComponents);
      store_run(type.scalar, builder_.vector(Values{scalars}.subspan(first, count)));
    }
  }

 private:
  // Programs rely on DXC's rules, which differ by target. Vulkan ignores every declared orientation. Direct3D ignores
  // only that of a matrix that is loaded alone.
  bool is_by_rows(const ir::Type& matrix) const {
    const LanguageOptions& options = call_.function.options;
    if (options.is_vulkan) return options.has_raw_rows;
    return matrix.is_row_major || call_.result()->is(TypeKind::Matrix);
  }

  uint32_t position(const ir::Type& matrix, uint32_t row, uint32_t column) const {
    return is_by_rows(matrix) ? row * types_[matrix.element].count + column : column * matrix.count + row;
  }

  uint32_t alignment(TypeId declared) const {
    const TypeId innermost = types_.innermost(declared);
    if (types_[innermost].kind != ir::TypeKind::Struct) return ir::info(types_[innermost].scalar).bits / 8;
    uint32_t largest = 1;
    for (const ir::Field& field : types_.struct_of(innermost).fields)
      largest = std::max(largest, alignment(field.type));
    return largest;
  }
  void align(TypeId declared) { offset_ = round_up(offset_, alignment(declared)); }

  // Bools and minimum-precision numbers are stored in 32 bits.
  static ir::Scalar stored(ir::Scalar scalar) {
    const ir::ScalarInfo& facts = ir::info(scalar);
    if (scalar != ir::Scalar::Bool && !facts.is_minimum) return facts.value;
    return facts.is_float ? ir::Scalar::F32 : ir::Scalar::U32;
  }

  ValueId next_pointer(ir::Scalar scalar, uint32_t count) {
    const ValueId address = builder_.binary(Op::Add, call_[0], call_.module.u32(offset_));
    offset_ += count * ir::info(scalar).bits / 8;
    return raw_pointer(call_, address, types_.numeric(stored(scalar), count));
  }

  ValueId load_run(ir::Scalar scalar, uint32_t count) {
    const ir::ScalarInfo& facts = ir::info(scalar);
    last_load_ = builder_.load(next_pointer(scalar, count));
    if (scalar == ir::Scalar::Bool) return builder_.compare(Op::Ne, last_load_, call_.integer(last_load_, 0));
    if (!facts.is_minimum) return last_load_;
    return builder_.convert(facts.is_float ? Op::FConvert : Op::UConvert, facts.value, last_load_);
  }

  void store_run(ir::Scalar scalar, ValueId value) {
    const ir::ScalarInfo& facts = ir::info(scalar);
    if (stored(scalar) != facts.value) {
      const Op widen = facts.is_float ? Op::FConvert : facts.is_signed ? Op::SConvert : Op::UConvert;
      value = builder_.convert(widen, stored(scalar), value);
    }
    builder_.store(next_pointer(scalar, types_[builder_.type_of(value)].count), value);
  }

  const Invocation& call_;
  ir::Builder& builder_;
  ir::Types& types_;
  uint32_t offset_ = 0;  // From the call's.
  ValueId last_load_;
};

}  // namespace

ValueId raw_pointer(const Invocation& call, ValueId offset, TypeId pointee) {
  return call.builder.emit(Op::RawPointer, call.module.types.pointer(space_of(call), pointee), {call.receiver, offset});
}

ValueId lower_raw_load(const Invocation& call) {
  RawTransfer transfer(call);
  const ValueId value = transfer.load(call.function.types.declared(call.result()));
  if (call.size() > 1 && transfer.last_load()) write_status(call, transfer.last_load());
  return value;
}

void lower_raw_store(const Invocation& call) {
  RawTransfer(call).store(call.function.types.declared(call.type(1)), call[1]);
}

ValueId lower_structured_load(const Invocation& call) {
  ir::Builder& builder = call.builder;
  ValueId pointer = element_pointer(call, call[0]);
  const ValueId element = builder.load(pointer);
  if (call.size() == 1) return element;

  // An aggregate takes many loads. The status is that of its first part.
  const auto pointee = [&] { return builder.types()[builder.types()[builder.type_of(pointer)].element]; };
  const bool is_one_load = !pointee().is_aggregate();
  while (pointee().is_aggregate() && pointee().count != 0) pointer = builder.access(pointer, 0);
  if (!pointee().is_aggregate()) write_status(call, is_one_load ? element : builder.load(pointer));
  return element;
}

void lower_append(const Invocation& call) {
  const ValueId index = call.builder.emit(Op::IncrementCounter, ir::kU32, {call.receiver});
  call.builder.store(element_pointer(call, index), call[0]);
}

ValueId lower_consume(const Invocation& call) {
  return call.builder.load(element_pointer(call, call.builder.emit(Op::DecrementCounter, ir::kU32, {call.receiver})));
}

void lower_buffer_size(const Invocation& call) {
  call.write(0, call.builder.emit(Op::Size, ir::kU32, {call.receiver, ValueId{}}));
  if (call.size() > 1) call.write(1, call.builder.emit(Op::Stride, ir::kU32, {call.receiver}));
}

}  // namespace sheen::hlsl::lowering
