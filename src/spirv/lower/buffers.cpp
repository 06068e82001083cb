// Handles, and the contents of buffers. A raw buffer is an array of 32-bit words.
#include <algorithm>

#include "spirv/lower/lowering.h"

namespace sheen::spirv {

using ir::GlobalId;
using ir::Op;
using ir::Scalar;
using ir::Space;
using ir::TypeKind;
using ir::ValueId;

// Each type that is read from a heap has an unbounded array of its own, and all share the heap's binding.
ValueId Lowering::heap_handle(const Instruction& it) {
  ir::ResourceType declared = types_.resource_of(it.type);
  declared.normalization = ir::normalization_of(it.flags);
  if (context_.options.native_heaps && declared.kind >= ir::ResourceKind::ConstantBuffer &&
      declared.kind < ir::ResourceKind::TypedBuffer)
    context_.error("with -fspv-use-descriptor-heap, a constant, structured or raw buffer is not supported yet");
  const TypeId array = types_.array(types_.resource(declared), 0);
  const bool is_coherent = it.flags.has(ir::InstructionFlag::Coherent);
  auto& derived = lowered_.derived_resources;
  auto found = std::ranges::find_if(derived, [&](const DerivedResource& each) {
    const ir::Global& global = module_.globals[each.global];
    return !each.array && global.type == array && global.binding.is_coherent == is_coherent;
  });
  if (found == derived.end()) {
    const bool is_sampler = declared.kind <= ir::ResourceKind::ComparisonSampler;
    const GlobalId heap = module_.globals.add({.name = is_sampler ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap",
                                               .space = Space::Resource,
                                               .type = array,
                                               .loc = module_.source_loc(it.location),
                                               .binding = {.is_coherent = is_coherent}});
    found = derived.insert(found, {heap});
  }
  return builder_.load(builder_.access(module_.address(found->global), it[0]));
}

// -fspv-flatten-resource-arrays makes each element a variable.
ValueId Lowering::flattened_handle(const Instruction& it) {
  const Path path = path_of(it[0]);
  const GlobalId array = module_.global_of(path.root);
  ir::Global global = module_.globals[array];
  if (path.indices.empty() || resource_count(types_, global.type) == 0) return keep(it);
  std::string name(global.name);
  uint32_t element = 0;
  for (const ValueId index : path.indices) {
    if (ir::is_local(index)) return keep(it);  // Each use is made again, for each element.
    element = element * types_[global.type].count + immediate(index);
    global.type = types_[global.type].element;
    name += format("[{}]", immediate(index));
  }
  auto& derived = lowered_.derived_resources;
  auto found =
      std::ranges::find_if(derived, [&](const auto& each) { return each.array == array && each.element == element; });
  if (found == derived.end()) {
    global.name = module_.arena.copy_text(name);
    found = derived.insert(found, {module_.globals.add(global), array, element});
  }
  return builder_.load(module_.address(found->global));
}

// An `access` that picks from a flattened array by a varying index, if one leads to an operand.
ValueId Lowering::varying_element(const Instruction& it) const {
  for (const ValueId operand : it.operands()) {
    if (!ir::is_local(operand) || !leads_to_resource(shape_of(operand))) continue;
    const Instruction step = builder_[operand];
    const bool picks = step.op == Op::Access && shape_of(operand).space == Space::Resource && ir::is_local(step[1]);
    if (picks && resource_count(types_, shape_of(path_of(operand).root).element) != 0) return operand;
    if (const ValueId found = varying_element(step)) return found;
  }
  return {};
}

ValueId Lowering::with_element(ValueId value, ValueId access, uint32_t element) {
  if (!ir::is_local(value) || !leads_to_resource(shape_of(value))) return value;
  Instruction step = builder_[value];
  if (value == access) return builder_.access(step[0], element);
  ValueList operands;
  for (const ValueId operand : step.operands()) operands.push_back(with_element(operand, access, element));
  if (std::ranges::equal(operands, step.operands())) return value;
  step.first = operands.data();
  return step.op == Op::Load ? flattened_handle(step) : keep(step);
}

ValueId Lowering::switch_on_element(const Instruction& it, ValueId access) {
  const uint32_t count = types_[shape_of(builder_[access][0]).element].count;
  ValueList cases;
  for (uint32_t i = 1; i < count; ++i) cases.push_back(module_.u32(i));
  const ValueId label = builder_.begin_switch(builder_[access][1], cases);
  for (uint32_t i = 0; i < count; ++i) {
    builder_.begin_case(i == 0 ? ir::Values{} : ir::Values{&cases[i - 1], 1});
    ValueList operands;
    for (const ValueId operand : it.operands()) operands.push_back(with_element(operand, access, i));
    Instruction each = it;
    each.first = operands.data();
    last_raw_ = {};
    const ValueId result = rewrite(each);
    builder_.break_to(label, {&result, it.type == ir::kVoid ? 0U : 1U});
  }
  last_raw_ = {};
  last_texels_ = {};
  const ValueList results = builder_.end();
  return results.empty() ? ValueId{} : results[0];
}

ValueId Lowering::buffer_access(const Instruction& it) {
  const Instruction pointer = builder_[it[0]];
  if (pointer.op == Op::RawPointer) return raw_access(it, pointer[0], pointer[1]);
  if (pointer.op != Op::Access) return keep(it);

  const Instruction outer = builder_[pointer[0]];
  const ir::Type whole = types_[types_[outer.type].element];
  if (outer.op == Op::RawPointer) {
    const ValueId skipped = builder_.binary(Op::Mul, pointer[1], module_.u32(ir::info(whole.scalar).bits / 8U));
    return raw_access(it, outer[0], builder_.binary(Op::Add, outer[1], skipped));
  }
  // Such a matrix may be an array of its columns, where a row has no address.
  const bool is_scattered = whole.kind == TypeKind::Matrix && !whole.is_row_major && types_[whole.element].count > 1 &&
                            (whole.count == 1 || !ir::info(whole.scalar).is_float);
  return is_scattered ? access_row_by_component(it) : keep(it);
}

ValueId Lowering::access_row_by_component(const Instruction& it) {
  ValueList components;
  for (uint32_t i = 0; i < types_[shape_of(it[0]).element].count; ++i) {
    const ValueId pointer = builder_.access(it[0], i);
    if (it.op == Op::Load) {
      components.push_back(builder_.load(pointer));
    } else {
      builder_.store(pointer, builder_.extract(it[1], i));
    }
  }
  return it.op == Op::Load ? builder_.vector(components) : ValueId{};
}

ValueId Lowering::raw_access(const Instruction& it, ValueId handle, ValueId offset) {
  const ir::Type base = shape_of(handle);
  if (base.kind == TypeKind::Pointer && types_.innermost(base.element) != ir::kU32)
    return half_word_access(it, handle, offset);
  if (it.op == Op::Load) return load_words(handle, offset, it.type);
  if (it.op == Op::Store) {
    store_words(handle, offset, it[1]);
    return {};
  }
  const Scalar scalar = types_[it.type].scalar;
  if (ir::info(scalar).bits != 32) return unsupported(it, "a 64-bit atomic operation on a byte-address buffer");
  const Op cast = ir::info(scalar).is_float ? Op::Bitcast : Op::UConvert;
  ValueList operands{word_pointer(handle, word_index(offset))};
  for (const ValueId value : it.operands().subspan(1)) operands.push_back(builder_.convert(cast, Scalar::U32, value));
  return builder_.convert(cast, scalar, builder_.emit(it.op, ir::kU32, operands));
}

Lowering::Offset Lowering::split_offset(ValueId offset) const {
  Offset parts{.base = offset, .index = offset};
  if (const Instruction sum = builder_[offset]; sum.op == Op::Add && ir::is_constant(sum[1])) {
    parts = {.base = sum[0], .index = sum[0], .constant = immediate(sum[1])};
  }
  const Instruction product = builder_[parts.base];
  if ((product.op == Op::Mul || product.op == Op::Shl) && ir::is_constant(product[1])) {
    parts.index = product[0];
    parts.scale = product.op == Op::Mul ? immediate(product[1]) : 1U << immediate(product[1]) % 32;
  }
  return parts;
}

ValueId Lowering::word_index(ValueId offset) {
  const Offset parts = split_offset(offset);
  const auto words = [](uint32_t bytes) { return static_cast<uint32_t>(static_cast<int32_t>(bytes) / 4); };
  const uint32_t distance = parts.constant - last_raw_.offset;
  if (last_raw_.base == parts.base && last_raw_.location == builder_.location && distance % 4 == 0) {
    return add(last_raw_.word, words(distance));
  }
  const ValueId word =
      parts.scale % 4 == 0 && parts.constant % 4 == 0
          ? add(builder_.binary(Op::Mul, parts.index, module_.u32(words(parts.scale))), words(parts.constant))
          : builder_.binary(Op::UShr, offset, module_.u32(2));
  last_raw_ = {builder_.location, parts.base, parts.constant, word};
  return word;
}

// A lifted structured buffer's element is an array of words, or of halves if its size calls for that.
ValueId Lowering::half_word_access(const Instruction& it, ValueId element, ValueId offset) {
  const ir::Type shape = it.op == Op::Store ? shape_of(it[1]) : types_[it.type];
  if (ir::info(shape.scalar).bits != 16 ||
      types_.innermost(shape_of(element).element) != ir::scalar_type(Scalar::U16)) {
    return unsupported(it, "a byte offset into this structured buffer");
  }
  const ValueId first = builder_.binary(Op::UShr, offset, module_.u32(1));
  ValueList parts;
  for (uint32_t i = 0; i < shape.count; ++i) {
    const ValueId pointer = builder_.access(element, add(first, i));
    if (it.op == Op::Store) {
      builder_.store(pointer, builder_.convert(Op::Bitcast, Scalar::U16, builder_.extract(it[1], i)));
    } else {
      parts.push_back(builder_.convert(Op::Bitcast, shape.scalar, builder_.load(pointer)));
    }
  }
  return it.op == Op::Store ? ValueId{} : builder_.vector(parts);
}

// `handle` may also point to a lifted structured buffer's element.
ValueId Lowering::word_pointer(ValueId handle, ValueId index) {
  if (shape_of(handle).kind == TypeKind::Pointer) return builder_.access(handle, index);
  const bool is_read_only = types_.resource_of(builder_.type_of(handle)).access == ir::ResourceAccess::ReadOnly;
  const TypeId words = types_.pointer(is_read_only ? Space::ReadOnlyBuffer : Space::Buffer, types_.array(ir::kU32, 0));
  return builder_.access(builder_.emit(Op::Contents, words, {handle}), index);
}

ValueId Lowering::half_word_shift(ValueId offset) {
  if (const Offset parts = split_offset(offset); parts.scale % 4 == 0) offset = module_.u32(parts.constant);
  return builder_.binary(Op::Shl, builder_.binary(Op::And, offset, module_.u32(2)), module_.u32(3));
}

ValueId Lowering::load_words(ValueId handle, ValueId offset, TypeId type) {
  const ir::Type shape = types_[type];
  const ir::ScalarInfo& scalar = ir::info(shape.scalar);
  const ValueId first = scalar.bits == 16 ? ValueId{} : word_index(offset);
  const auto word = [&](ValueId index) { return builder_.load(word_pointer(handle, index)); };
  ValueList components;
  for (uint32_t i = 0; i < shape.count; ++i) {
    if (scalar.bits == 64) {
      const ValueList pair{word(add(first, 2 * i)), word(add(first, 2 * i + 1))};
      components.push_back(pure(opcode(spv::Op::OpBitcast), shape.element, {builder_.vector(pair)}));
    } else if (scalar.bits == 32) {
      components.push_back(word(add(first, i)));
    } else {
      const ValueId at = add(offset, 2 * i);
      const ValueId both = word(word_index(at));
      components.push_back(builder_.binary(Op::UShr, both, half_word_shift(at)));
    }
  }
  ValueId value = builder_.vector(components);
  if (scalar.bits == 64) return value;
  if (!scalar.is_float) return convert(value, Scalar::U32, shape.scalar);
  if (scalar.bits == 16) return builder_.convert(Op::Bitcast, Scalar::F16, convert(value, Scalar::U32, Scalar::U16));
  return convert(builder_.convert(Op::Bitcast, Scalar::F32, value), Scalar::F32, shape.scalar);
}

void Lowering::store_words(ValueId handle, ValueId offset, ValueId value) {
  const ir::Type shape = shape_of(value);
  const ir::ScalarInfo& scalar = ir::info(shape.scalar);
  if (scalar.is_float && scalar.bits == 16) value = builder_.convert(Op::Bitcast, Scalar::U16, value);
  if (scalar.is_float && scalar.bits == 32) {
    value = builder_.convert(Op::Bitcast, Scalar::U32, convert(value, shape.scalar, Scalar::F32));
  }
  if (scalar.bits != 64) value = convert(value, shape_of(value).scalar, Scalar::U32);

  const ValueList components = builder_.parts(value);
  if (scalar.bits == 16) return store_half_words(handle, offset, components);
  ValueList words;
  for (const ValueId component : components) {
    if (scalar.bits == 64) {
      words.append(builder_.parts(pure(opcode(spv::Op::OpBitcast), types_.vector(Scalar::U32, 2), {component})));
    } else {
      words.push_back(component);
    }
  }
  const ValueId first = word_index(offset);
  for (uint32_t i = 0; i < words.size(); ++i) builder_.store(word_pointer(handle, add(first, i)), words[i]);
}

// Each half is given in a u32.
void Lowering::store_half_words(ValueId handle, ValueId offset, const ValueList& halves) {
  for (uint32_t i = 0; i < halves.size(); ++i) {
    const ValueId at = add(offset, 2 * i);
    const ValueId pointer = word_pointer(handle, word_index(at));
    const ValueId shift = half_word_shift(at);
    if (shift == module_.u32(0) && i + 1 < halves.size()) {
      const ValueId high = builder_.binary(Op::Shl, halves[i + 1], module_.u32(16));
      builder_.store(pointer, builder_.binary(Op::Or, halves[i++], high));
      continue;
    }
    // Atomically, because another lane may be writing the word's other half.
    const ValueId other_half = builder_.binary(Op::UShr, module_.u32(0xffff0000), shift);
    builder_.emit(Op::AtomicAnd, ir::kU32, {pointer, other_half});
    builder_.emit(Op::AtomicOr, ir::kU32, {pointer, builder_.binary(Op::Shl, halves[i], shift)});
  }
}

}  // namespace sheen::spirv
