#include "hlsl/lower/place.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/lower/convert.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/nodes.h"
#include "hlsl/lower/operators.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

using Kind = Place::Kind;

constexpr uint32_t kSwizzleRowStride = 4;

Place within(Function& function, const Place& whole, Kind kind, const Type* type) {
  return {.kind = kind, .modifiers = whole.modifiers, .type = type, .whole = function.arena.make<Place>(whole)};
}

Place part_of(Function& function, const Place& whole, const Type* type, ValueId index) {
  Place part = whole;
  part.type = type;
  if (whole.kind == Kind::Value) {
    part.value = function.builder.extract(whole.value, index);
  } else if (whole.kind == Kind::Pointer) {
    part.value = function.builder.access(whole.value, index);
  } else {
    part = within(function, whole, Kind::Part, type);
    part.index = index;
  }
  return part;
}

Place converted_place(Function& function, const Place& whole, const Type* type) {
  if (whole.type == type) return whole;
  return within(function, whole, Kind::Converted, type);
}

// Whether it is a cast of memory that only leaves out the last components, rows or elements. Its parts are then found
// in that memory, so that a store to one rewrites no other, which another thread may own.
bool is_cut_short(const Place& place) {
  if (place.kind != Kind::Converted || place.whole->kind != Kind::Pointer) return false;
  const Type* cut = place.type;
  const Type* whole = place.whole->type;
  if (cut->kind != whole->kind || cut->rows > whole->rows || cut->count > whole->count) return false;
  return cut->is_numeric() ? cut->scalar == whole->scalar : cut->is(TypeKind::Array) && cut->element == whole->element;
}

Place swizzle_of(Function& function, const Place& whole, const Type* type, const uint8_t* components) {
  if (is_cut_short(whole)) return swizzle_of(function, *whole.whole, type, components);
  const bool is_nested = whole.kind == Kind::Swizzle;
  Place swizzle = is_nested ? whole : within(function, whole, Kind::Swizzle, type);
  swizzle.type = type;
  for (uint32_t i = 0; i < type->count; ++i) {
    swizzle.components[i] = is_nested ? whole.components[components[i]] : components[i];
  }
  return swizzle;
}

// `step` takes a part of a value or of a pointer.
template <class Step>
ValueId component_of(const Place& swizzle, ValueId whole, uint32_t i, Step step) {
  const uint32_t component = swizzle.components[i];
  if (!swizzle.whole->type->is(TypeKind::Matrix)) return step(whole, component);
  return step(step(whole, component / kSwizzleRowStride), component % kSwizzleRowStride);
}

ValueId component_pointer(Function& function, const Place& swizzle, ValueId whole, uint32_t i) {
  return component_of(swizzle, whole, i, [&](ValueId of, uint32_t part) { return function.builder.access(of, part); });
}

Place local_place(const Frame::Local& local, const Type* type) {
  return local.is_pointer ? pointer_place(type, local.value) : value_place(type, local.value);
}

Place variable_place(Function& function, const VariableExpression& expression) {
  const VariableDeclaration& variable = *expression.variable;
  if (is_named_constant(variable)) return value_place(expression.type, value(function, *variable.initializer));
  Place found = variable.storage > Storage::Parameter
                    ? global_place(function, variable)
                    : local_place(function.frame->locals[variable.index], expression.type);
  found.modifiers = variable.modifiers;
  return found;
}

Place field_of(Function& function, const Place& whole, const VariableDeclaration& field, const Type* type) {
  Place unit = part_of(function, whole, type, function.module.u32(field.index));
  unit.modifiers.add(field.modifiers);
  if (field.bit_width == 0) return unit;
  Place bits = within(function, unit, Kind::BitField, type);
  bits.field = &field;
  return bits;
}

// Whether it is a cast of a struct in memory, whose fields are the same up to this one.
bool keeps_field(const Place& place, const VariableDeclaration& field) {
  if (place.kind != Kind::Converted || place.whole->kind != Kind::Pointer || !place.whole->type->is(TypeKind::Struct))
    return false;
  const auto& fields = place.type->structure().fields;
  const auto is_same = [](const VariableDeclaration* a, const VariableDeclaration* b) {
    return a->type == b->type && a->bit_width == b->bit_width;
  };
  return std::ranges::mismatch(fields, place.whole->type->structure().fields, is_same).in1 >
         std::ranges::find(fields, &field);
}

Place member_place(Function& function, const MemberExpression& member) {
  const Place whole = place(function, *member.base);
  return field_of(function, keeps_field(whole, *member.field) ? *whole.whole : whole, *member.field, member.type);
}

// A row of a matrix that is cut short has the type of a whole one only if no column was cut.
Place part_of_cut(Function& function, const Place& cut, const Type* type, ValueId index) {
  if (!cut.type->is(TypeKind::Matrix) || cut.type->count == cut.whole->type->count)
    return part_of(function, *cut.whole, type, index);
  Type* row = function.arena.make<Type>(Type{.kind = TypeKind::Vector, .scalar = type->scalar});
  row->count = cut.whole->type->count;
  row->plain = row;
  return converted_place(function, part_of(function, *cut.whole, row, index), type);
}

// The component that a varying index picks from a swizzle of memory.
Place part_of_swizzle(Function& function, const Place& swizzle, const Type* type, ValueId index) {
  ir::Builder& builder = function.builder;
  const auto pick = [&](auto number_of) {
    ValueList numbers;
    for (uint32_t i = 0; i < swizzle.type->count; ++i)
      numbers.push_back(function.module.u32(number_of(swizzle.components[i])));
    return builder.extract(builder.vector(numbers), index);
  };
  Place line = *swizzle.whole;
  if (line.type->is(TypeKind::Matrix))
    line.value = builder.access(line.value, pick([](uint32_t it) { return it / kSwizzleRowStride; }));
  return part_of(function, line, type, pick([](uint32_t it) { return it % kSwizzleRowStride; }));
}

// Other invocations may be writing the rest of what is there.
bool is_shared(const Function& function, const Place& place) {
  const std::optional<ir::Space> space = space_of(function, place);
  return space == ir::Space::Buffer || space == ir::Space::Record || space == ir::Space::Workgroup ||
         space == ir::Space::MeshOutput;
}

Place index_place(Function& function, const IndexExpression& expression) {
  const Place whole = place(function, *expression.base);
  const ValueId index = value(function, *expression.index);
  const std::optional<uint64_t> known = function.module.bits(index);
  if (whole.kind == Kind::Swizzle && known && *known < whole.type->count) {
    const auto component = static_cast<uint8_t>(*known);
    return swizzle_of(function, whole, expression.type, &component);
  }
  if (whole.kind == Kind::Swizzle && is_shared(function, *whole.whole))
    return part_of_swizzle(function, whole, expression.type, index);
  return (is_cut_short(whole) ? part_of_cut : part_of)(function, whole, expression.type, index);
}

Place resource_place(Function& function, const ResourceIndexExpression& expression) {
  const ValueId handle = value(function, *expression.resource);
  const ValueId level = expression.level ? value(function, *expression.level) : ValueId{};
  const ValueId index = value(function, *expression.index);
  if (is_node_object(expression.resource->type)) return index_node_object(function, expression.type, handle, index);
  if (is_object(expression.resource->type, ObjectFamily::StructuredBuffer)) {
    return pointer_place(expression.type, function.builder.access(contents(function, handle), index));
  }
  const ObjectInfo& object = info(expression.resource->type->object);
  const bool has_levels =
      object.shape().is_multisampled || (!object.is_writable() && object.resource != ir::ResourceKind::TypedBuffer);
  return {.kind = Kind::Texel,
          .type = expression.type,
          .value = handle,
          .index = index,
          .level = level || !has_levels ? level : function.module.u32(0)};
}

Place contents_place(Function& function, const ContentsExpression& expression) {
  if (is_buffer_pointer(expression.buffer->type))
    return pointee_place(function, expression.buffer->type, value(function, *expression.buffer));
  const auto* name = as<VariableExpression>(expression.buffer);
  const ValueId pointer = contents(function, value(function, *expression.buffer));
  if (!name || name->variable->storage != Storage::Uniform || name->variable->buffer)
    return pointer_place(expression.type, pointer);
  return uniform_place(function, *name->variable, expression.type, pointer);
}

ValueId load_swizzle(Function& function, const Place& swizzle) {
  ir::Builder& builder = function.builder;
  const Place& whole = *swizzle.whole;
  if (swizzle.type->count == 1 && is_shared(function, whole)) {
    return builder.load(component_pointer(function, swizzle, whole.value, 0));
  }
  const ValueId loaded = load(function, whole);
  ValueList components;
  for (uint32_t i = 0; i < swizzle.type->count; ++i) {
    components.push_back(
        component_of(swizzle, loaded, i, [&](ValueId of, uint32_t part) { return builder.extract(of, part); }));
  }
  return builder.vector(components);
}

void write(Function& function, const Place& place, ValueId value);

// Calls `change` with a pointer to the place or, if it has no address, to a copy that is then written back.
template <class Change>
void modify(Function& function, const Place& place, Change change) {
  if (place.kind == Kind::Pointer) return change(place.value);
  ir::Builder& builder = function.builder;
  const ValueId old = load(function, place);
  const ValueId copy = builder.variable(builder.type_of(old));
  builder.store(copy, old);
  change(copy);
  write(function, place, builder.load(copy));
}

void write_swizzle(Function& function, const Place& swizzle, ValueId value) {
  ir::Builder& builder = function.builder;
  const Place& whole = *swizzle.whole;
  const uint32_t count = swizzle.type->count;
  if (!whole.type->is(TypeKind::Matrix) && count == whole.type->count) {
    ValueList components(count, builder.extract(value, 0));
    for (uint32_t i = 0; i < count; ++i) components[swizzle.components[i]] = builder.extract(value, i);
    return write(function, whole, builder.vector(components));
  }
  modify(function, whole, [&](ValueId pointer) {
    for (uint32_t i = 0; i < count; ++i) {
      builder.store(component_pointer(function, swizzle, pointer, i), builder.extract(value, i));
    }
  });
}

// Whether it is a cast or a part of one. To write all of a cast back would change what a store does not name:
// converting there and back can lose a value, and another thread may own it.
bool lies_in_cast(const Place& place) {
  if (place.kind <= Kind::Texel) return false;
  return place.kind == Kind::Converted || lies_in_cast(*place.whole);
}

// Some leaves of a place in a row, from number `first` on.
struct Slice {
  uint64_t first = 0;
  std::span<const Leaf> leaves;
};

void write_slice(Function& function, const Place& place, Slice slice);

// The slice is of the first components of each of the first rows, `columns` to a row.
void write_components(Function& function, const Place& whole, Slice slice, uint32_t columns) {
  ir::Builder& builder = function.builder;
  const auto each = [&](auto write_one) {
    for (auto i = static_cast<uint32_t>(slice.first); const Leaf& leaf : slice.leaves) {
      write_one(i / columns, i % columns, convert_components(function, leaf.value, leaf.scalar, whole.type->scalar));
      ++i;
    }
  };
  if (lies_in_cast(whole) || whole.kind == Kind::Swizzle) {
    return each([&](uint32_t row, uint32_t column, ValueId value) {
      const Leaf leaf{value, whole.type->scalar};
      write_slice(function, whole, {row * whole.type->count + column, {&leaf, 1}});
    });
  }
  modify(function, whole, [&](ValueId pointer) {
    each([&](uint32_t row, uint32_t column, ValueId value) {
      const ValueId line = whole.type->is(TypeKind::Matrix) ? builder.access(pointer, row) : pointer;
      builder.store(builder.access(line, column), value);
    });
  });
}

// Converts each leaf and writes it, if the place has that many, and writes no others.
void write_leaves(Function& function, const Place& whole, Slice slice) {
  const Type* type = whole.type;
  const uint64_t total = leaf_count(type);
  auto [first, leaves] = slice;
  if (first >= total) return;
  leaves = leaves.first(std::min<uint64_t>(leaves.size(), total - first));
  const bool has_parts = type->is(TypeKind::Struct) || type->is(TypeKind::Array);
  // From a single leaf, `rebuild` would fill a bit-field's whole unit.
  if (leaves.size() == total && (total > 1 || !has_parts))
    return write(function, whole, rebuild(function, type, leaves));
  if (!has_parts) return write_components(function, whole, {first, leaves}, type->count);
  const bool is_array = type->is(TypeKind::Array);
  auto i = static_cast<uint32_t>(is_array ? first / leaf_count(type->element) : 0);
  if (is_array) first %= leaf_count(type->element);
  for (; !leaves.empty(); ++i) {
    const VariableDeclaration* field = is_array ? nullptr : type->structure().fields[i];
    const Type* part = (is_array ? type->element : field->type)->plain;
    const uint64_t skipped = std::min(first, leaf_count(part));
    const size_t count = std::min<uint64_t>(leaf_count(part) - skipped, leaves.size());
    if (count != 0) {
      write_leaves(
          function,
          is_array ? part_of(function, whole, part, function.module.u32(i)) : field_of(function, whole, *field, part),
          {first, leaves.first(count)});
    }
    first -= skipped;
    leaves = leaves.subspan(count);
  }
}

template <class Matches>
uint64_t leaves_before_field(const Type* type, Matches matches) {
  uint64_t count = 0;
  for (const VariableDeclaration* field : type->structure().fields) {
    if (matches(*field)) break;
    count += leaf_count(field->type);
  }
  return count;
}

// Which leaves a varying index names, and so their types in memory, differ from case to case.
void write_slice_of_part(Function& function, const Place& part, Slice slice) {
  const Place& whole = *part.whole;
  const auto write_at = [&](uint64_t index) {
    const auto is_meant = [&](const VariableDeclaration& field) { return field.index == index; };
    const uint64_t before =
        whole.type->is(TypeKind::Struct) ? leaves_before_field(whole.type, is_meant) : index * leaf_count(part.type);
    if (before < leaf_count(whole.type)) write_slice(function, whole, {before + slice.first, slice.leaves});
  };
  if (const std::optional<uint64_t> known = function.module.bits(part.index)) return write_at(*known);
  ValueList cases;
  for (uint32_t i = 0; i * leaf_count(part.type) < leaf_count(whole.type); ++i) cases.push_back(function.module.u32(i));
  function.builder.begin_switch(part.index, cases);
  for (uint32_t i = 0; i < cases.size(); ++i) {
    function.builder.begin_case({&cases[i], 1});
    write_at(i);
  }
  function.builder.end();
}

// The leaves have the place's own types. They are followed out to what was cast, and written there.
void write_slice(Function& function, const Place& place, Slice slice) {
  if (slice.leaves.empty()) return;
  if (place.kind != Kind::Swizzle && !lies_in_cast(place)) return write_leaves(function, place, slice);
  const Place& whole = *place.whole;
  if (place.kind == Kind::Part) return write_slice_of_part(function, place, slice);
  if (place.kind == Kind::Swizzle) {
    for (size_t i = 0; i < slice.leaves.size(); ++i) {
      const uint32_t component = place.components[slice.first + i];
      const uint32_t position = component / kSwizzleRowStride * whole.type->count + component % kSwizzleRowStride;
      write_slice(function, whole, {position, slice.leaves.subspan(i, 1)});
    }
  } else if (place.kind == Kind::BitField) {
    const auto is_meant = [&](const VariableDeclaration& field) { return &field == place.field; };
    const TypeId unit_type = function.module.types.part(function.types.value(whole.whole->type), place.field->index);
    const ValueId unit =
        write_bit_field(function, function.module.zero(unit_type), *place.field, slice.leaves[0].value);
    const Leaf narrowed{read_bit_field(function, unit, *place.field), place.type->scalar};
    write_slice(function, *whole.whole, {leaves_before_field(whole.whole->type, is_meant), {&narrowed, 1}});
  } else if (place.type->is(TypeKind::Matrix) && whole.type->is(TypeKind::Matrix)) {
    write_components(function, whole, slice, place.type->count);
  } else {
    write_leaves(function, whole, slice);
  }
}

void write_converted(Function& function, const Place& whole, ValueId value, const Type* type) {
  const Type* target = whole.type;
  const bool are_numeric = type->is_numeric() && target->is_numeric();
  if (are_numeric && type->components() >= target->components())
    return write(function, whole, convert(function, value, type, target));
  Leaves leaves;
  flatten(function, value, type, leaves);
  // A smaller matrix is the top left of a larger.
  if (are_numeric && type->kind == target->kind) return write_components(function, whole, {0, leaves}, type->count);
  write_leaves(function, whole, {0, leaves});
}

void report_read_only(Function& function) {
  function.diagnostics.error(function.loc(), "cannot assign to a read-only value");
}

void write(Function& function, const Place& place, ValueId value) {
  ir::Builder& builder = function.builder;
  if (place.kind != Kind::Converted && lies_in_cast(place)) {
    Leaves leaves;
    flatten(function, value, place.type, leaves);
    return write_slice(function, place, {0, leaves});
  }
  switch (place.kind) {
    case Kind::Value: return;  // A temporary, which nothing can read again.
    case Kind::Pointer:
      if (ir::is_immutable(builder.types()[builder.type_of(place.value)].space)) return report_read_only(function);
      return builder.store(place.value, value);
    case Kind::Texel: builder.emit(Op::TexelStore, ir::kVoid, {place.value, place.index, place.level, value}); return;
    case Kind::Part:
      return modify(function, *place.whole,
                    [&](ValueId pointer) { builder.store(builder.access(pointer, place.index), value); });
    case Kind::Swizzle: return write_swizzle(function, place, value);
    case Kind::BitField:
      return write(function, *place.whole,
                   write_bit_field(function, load(function, *place.whole), *place.field, value));
    case Kind::Converted: return write_converted(function, *place.whole, value, place.type);
  }
}

}  // namespace

Place place(Function& function, const Expression& expression) {
  const Located located(function, expression.loc);
  const bool is_lvalue = expression.category != Category::Value;
  switch (expression.kind) {
    case ExpressionKind::Variable: return variable_place(function, cast<VariableExpression>(expression));
    case ExpressionKind::This: return local_place(function.frame->receiver, expression.type);
    case ExpressionKind::Member: return member_place(function, cast<MemberExpression>(expression));
    case ExpressionKind::Swizzle: {
      const auto& swizzle = cast<SwizzleExpression>(expression);
      return swizzle_of(function, place(function, *swizzle.base), expression.type, swizzle.components);
    }
    case ExpressionKind::Index: return index_place(function, cast<IndexExpression>(expression));
    case ExpressionKind::Contents: return contents_place(function, cast<ContentsExpression>(expression));
    case ExpressionKind::ResourceIndex: return resource_place(function, cast<ResourceIndexExpression>(expression));
    case ExpressionKind::Convert:
      if (!is_lvalue) break;
      return converted_place(function, place(function, *cast<ConvertExpression>(expression).operand), expression.type);
    case ExpressionKind::Assign:
      if (!is_lvalue) break;
      return assign(function, cast<AssignExpression>(expression)).target;
    case ExpressionKind::Step:
      if (!is_lvalue) break;
      return step(function, cast<StepExpression>(expression)).target;
    case ExpressionKind::Binary:
      if (!is_lvalue) break;
      value(function, *cast<BinaryExpression>(expression).left);
      return place(function, *cast<BinaryExpression>(expression).right);
    default: break;
  }
  return value_place(expression.type, value(function, expression));
}

ValueId load(Function& function, const Place& place) {
  ir::Builder& builder = function.builder;
  switch (place.kind) {
    case Kind::Value: break;
    case Kind::Pointer: return builder.load(place.value);
    case Kind::Texel:
      return builder.emit(Op::TexelLoad, function.types.value(place.type), {place.value, place.index, place.level, {}});
    case Kind::Part: return builder.extract(load(function, *place.whole), place.index);
    case Kind::Swizzle: return load_swizzle(function, place);
    case Kind::BitField: return read_bit_field(function, load(function, *place.whole), *place.field);
    case Kind::Converted: return convert(function, load(function, *place.whole), place.whole->type, place.type);
  }
  return place.value;
}

void store(Function& function, const Place& place, ValueId value) {
  write(function, place, as_declared(function, value, place.modifiers));
}

void store(Function& function, const Place& place, ValueId value, const Type* type) {
  type = type->plain;
  if (type == place.type || type->is(TypeKind::Scalar)) {
    return store(function, place, convert(function, value, type, place.type));
  }
  store(function, converted_place(function, place, type), value);
}

ValueId as_declared(Function& function, ValueId value, Modifiers modifiers) {
  ir::Builder& builder = function.builder;
  if (modifiers.has_any({Modifier::GloballyCoherent, Modifier::ReorderCoherent}) &&
      builder[value].op == Op::HeapHandle) {
    return builder.emit(
        Op::HeapHandle, builder.type_of(value), builder[value].operands(),
        builder[value].flags | (modifiers.has(Modifier::GloballyCoherent) ? ir::InstructionFlag::Coherent
                                                                          : ir::InstructionFlag::ReorderCoherent));
  }
  if (!modifiers.has(Modifier::Precise)) return value;
  const ir::Types& types = builder.types();
  const ir::TypeKind kind = types[types.innermost(builder.type_of(value))].kind;
  if (kind == ir::TypeKind::Resource || kind == ir::TypeKind::RayQuery) return value;
  function.module.forms.add(ir::Form::PreciseMarkers);
  return builder.unary(Op::Precise, value);
}

ValueId atomic_pointer(Function& function, const Place& place) {
  ir::Builder& builder = function.builder;
  switch (place.kind) {
    case Kind::Pointer: return place.value;
    case Kind::Texel: {
      if (place.type->components() != 1) return {};
      const TypeId type = builder.types().pointer(ir::Space::Texel, ir::scalar_type(info(place.type->scalar).declared));
      return builder.emit(Op::TexelPointer, type, {place.value, place.index, place.level});
    }
    case Kind::Part: return place.whole->type->components() == 1 ? atomic_pointer(function, *place.whole) : ValueId{};
    case Kind::Swizzle: {
      const ValueId whole = place.type->count == 1 ? atomic_pointer(function, *place.whole) : ValueId{};
      return whole ? component_pointer(function, place, whole, 0) : ValueId{};
    }
    default: return {};
  }
}

}  // namespace sheen::hlsl::lowering
