// Shader Model 6.9's vectors of more than four components, which stay whole. Their arithmetic needs nothing from here.
#include <algorithm>

#include "dxil/write/overload.h"
#include "dxil/write/selector.h"

namespace sheen::dxil {

using ir::ValueId;

// None unless the scalar is a known component of a long vector.
ValueId Selector::source_vector(ValueId scalar) const {
  const Instruction definition = builder_[scalar];
  const bool is_component =
      definition.op == Op::Extract && is_long(builder_.type_of(definition[0])) && ir::is_constant(definition[1]);
  return is_component ? definition[0] : ValueId{};
}

// Starts from a vector that has many of the components, and inserts the rest.
ValueId Selector::select_long_construct(const Instruction& instruction) {
  const ValueList parts = copies_.operands(instruction);
  const TypeId type = instruction.type;
  const TypeId mask_type = types_.vector(Scalar::U32, parts.size());
  const auto insert = [&](ValueId vector, uint32_t i) {
    return call(DxOp::InsertElement, type, {vector, parts[i], u32(i)});
  };
  if (std::ranges::all_of(parts, ir::is_constant)) return module_.composite(type, parts);
  if (std::ranges::count(parts, parts[0]) == parts.size()) {
    return call(DxOp::Shuffle, type, {insert(module_.undefined(type), 0), module_.zero(mask_type)});
  }

  // The majority, if there is one.
  ValueId source;
  uint32_t lead = 0;
  for (const ValueId part : parts) {
    if (lead == 0) source = source_vector(part);
    source_vector(part) == source ? ++lead : --lead;
  }
  const auto is_in_base = [&](ValueId part) { return source ? source_vector(part) == source : ir::is_constant(part); };
  ValueList base;
  bool moves = source && builder_.type_of(source) != type;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (!source) {
      base.push_back(is_in_base(parts[i]) ? parts[i] : module_.undefined(types_[type].element));
    } else {
      base.push_back(is_in_base(parts[i]) ? builder_[parts[i]][1] : u32(0));
      moves |= is_in_base(parts[i]) && base[i] != u32(i);
    }
  }
  ValueId vector = source ? source : module_.composite(type, base);
  if (moves) vector = call(DxOp::Shuffle, type, {source, module_.composite(mask_type, base)});
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (!is_in_base(parts[i]) && !is_undefined(parts[i])) vector = insert(vector, i);
  }
  return vector;
}

// For an operation of one operand that has no vector overload.
ValueId Selector::call_on_each(DxOp op, TypeId type, ValueId operand) {
  if (!is_long(type)) return call(op, type, {operand});
  ValueId vector = module_.undefined(type);
  for (uint32_t i = 0; i < types_[type].count; ++i) {
    const ValueId part = call(op, types_[type].element, {builder_.extract(operand, i)});
    vector = call(DxOp::InsertElement, type, {vector, part, u32(i)});
  }
  return vector;
}

ir::TypeId Selector::long_result_struct(TypeId vector) {
  result_struct(Result::Resource);  // The short ones have the first places.
  const auto known =
      std::ranges::find_if(result_structs_, [&](TypeId id) { return id && types_.part(id, 0) == vector; });
  if (known != result_structs_.end()) return *known;
  const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(2);
  fields[0].type = vector;
  fields[1].type = ir::kU32;
  const std::string name = format("dx.types.ResRet.{}", vector_suffix(types_[vector]));
  return result_structs_.emplace_back(types_.add_struct({module_.arena.copy_text(name), fields}));
}

ValueId Selector::load_long_vector(const Address& address) {
  const ir::Type type = types_[address.type];
  const Scalar stored = stored_scalar(type.scalar);
  const BufferLocation location = locate(address);
  newest_result_ = call(DxOp::RawBufferVectorLoad, long_result_struct(types_.vector(stored, type.count)),
                        {location.handle, location.first, location.second, u32(alignment_in(address, stored))});
  return convert(builder_.extract(newest_result_, 0), type.scalar);
}

void Selector::store_long_vector(const Address& address, ValueId value) {
  flush_stores();
  check_initialized(value);
  const Scalar declared = types_[address.type].scalar;
  const Scalar stored = stored_scalar(declared);
  const BufferLocation location = locate(address);
  if (is_undefined(value)) value = module_.zero(builder_.type_of(value));
  call(DxOp::RawBufferVectorStore, ir::kVoid,
       {location.handle, location.first, location.second, convert(value, declared, stored),
        u32(alignment_in(address, stored))});
}

}  // namespace sheen::dxil
