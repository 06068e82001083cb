// The IR builds a vector from scalars. This finds the swizzles, insertions and concatenations among them.
#include <algorithm>

#include "spirv/emit/function_writer.h"

namespace sheen::spirv {

using ir::Op;
using ir::TypeKind;
using ir::ValueId;
using enum spv::Op;

void FunctionWriter::write_extract(ValueId id, const Instruction& it) {
  if (module_.bits(it[1])) return defer(id, sign_of(it[0]));
  const Sign sign = sign_of(it[0]);
  const Word part = compute(OpVectorExtractDynamic, {types_.of(it.type, sign), value(it[0], sign), any_sign(it[1])});
  finish_operation(id, it, part, sign);
}

void FunctionWriter::write_construct(ValueId id, const Instruction& it) {
  const auto first = std::ranges::find_if(it.operands(), ir::is_local);
  if (first == it.operands().end()) return alias(id, module_.composite(it.type, it.operands()));
  // Conversions that cost nothing can hide that this is another vector, whole.
  const ValueId source = component_of(*first).source;
  bool is_copy = source && shape_of(source).count == it.count;
  for (uint32_t i = 0; is_copy && i < it.count; ++i) {
    const Component component = component_of(it[i]);
    is_copy = is_in_place(component, source, i);
  }
  if (is_copy) return alias(id, source);

  const auto is_fixed = [&](ValueId part) {
    return ir::is_local(part) ? values_[part].is_specialized && sign_of(part) == sign_of(*first)
                              : module_.bits(part).has_value();
  };
  if (!std::ranges::all_of(it.operands(), is_fixed)) return defer(id, sign_of(*first));
  OperandList parts{types_.of(it.type, sign_of(*first))};
  for (const ValueId part : it.operands()) parts.push_back(value(part, sign_of(*first)));
  define(id, out_.declare(OpSpecConstantComposite, parts), sign_of(*first));
}

Word FunctionWriter::extract(const Instruction& it, Sign sign) {
  const ValueId whole = resolve(it[0]);
  const Instruction outer = definition(whole);
  const Word type = types_.of(it.type, sign);
  if (outer.op == Op::Extract && module_.bits(outer[1]) && values_[whole].ids[0] == 0) {
    return compute(OpCompositeExtract, {type, value(outer[0], sign), immediate(outer[1]), immediate(it[1])});
  }
  return compute(OpCompositeExtract, {type, value(whole, sign), immediate(it[1])});
}

FunctionWriter::Component FunctionWriter::component_of(ValueId scalar) const {
  scalar = resolve(scalar);
  const Instruction it = definition(scalar);
  if (it.op != Op::Extract || !module_.bits(it[1]) || shape_of(it[0]).kind != TypeKind::Vector) return {scalar};
  const ValueId source = resolve(it[0]);
  const Instruction whole = definition(source);
  return whole.op == Op::Construct ? component_of(whole[immediate(it[1])])
                                   : Component{scalar, source, immediate(it[1])};
}

bool FunctionWriter::is_in_place(const Component& component, ValueId source, uint32_t lane) const {
  return (component.source == source && component.lane == lane) || definition(component.scalar).op == Op::Undefined;
}

Word FunctionWriter::construct(const Instruction& it, Sign sign) {
  OperandList parts{types_.of(it.type, sign)};
  const ir::Type type = module_.types[it.type];
  if (type.kind != TypeKind::Vector) {
    for (const ValueId part : it.operands()) parts.push_back(value(part, sign));
    return compute(OpCompositeConstruct, parts);
  }
  SmallVector<Component, 4> components;
  for (const ValueId part : it.operands()) components.push_back(component_of(part));
  if (const Word shuffled = shuffle(components, type.scalar, sign)) return shuffled;
  if (const Word inserted = insert(components, it.type, sign)) return inserted;

  const auto is_unwritten = [&](const Component& each) {
    return values_[each.scalar].ids[static_cast<size_t>(sign)] == 0;
  };
  for (Components rest = components; !rest.empty();) {
    // A run of lanes that comes from one vector is one part.
    const ValueId source = rest[0].source;
    uint32_t length = 1;
    bool is_in_order = rest[0].lane == 0;
    for (; source && length < rest.size() && rest[length].source == source; ++length)
      is_in_order &= rest[length].lane == length;
    const Components run = rest.first(length);
    if (source && is_in_order && length == shape_of(source).count) {
      parts.push_back(value(source, sign));
    } else if (length > 1 && std::ranges::count_if(run, is_unwritten) > 1) {
      parts.push_back(shuffle(run, type.scalar, sign));
    } else {
      for (const Component& each : run) parts.push_back(value(each.scalar, sign));
    }
    rest = rest.subspan(length);
  }
  return compute(OpCompositeConstruct, parts);
}

// Gives zero unless the components come from at most two vectors, of which the constants make one.
Word FunctionWriter::shuffle(Components components, ir::Scalar scalar, Sign sign) {
  SmallVector<ValueId, 4> sources;
  SmallVector<ValueId, 4> constants;
  for (const Component& each : components) {
    if (!each.source && ir::is_local(each.scalar)) return 0;
    if (!each.source && definition(each.scalar).op != Op::Undefined)
      constants.push_back(module_.constant(ir::scalar_type(scalar), module_.bits(each.scalar).value_or(0)));
    if (each.source && std::ranges::count(sources, each.source) == 0) sources.push_back(each.source);
  }
  if (sources.empty() || sources.size() + (constants.empty() ? 0 : 1) > 2) return 0;
  if (!constants.empty()) {
    if (constants.size() == 1) constants.push_back(constants[0]);
    sources.push_back(module_.composite(module_.types.vector(scalar, constants.size()), constants));
  }

  const TypeId type = module_.types.vector(scalar, static_cast<uint32_t>(components.size()));
  OperandList operands{types_.of(type, sign), value(sources[0], sign), value(sources.back(), sign)};
  const uint32_t second = shape_of(sources[0]).count;
  uint32_t next_constant = second;
  for (const Component& each : components) {
    if (each.source) {
      operands.push_back(each.source == sources[0] ? each.lane : second + each.lane);
    } else {
      operands.push_back(definition(each.scalar).op == Op::Undefined ? 0 : next_constant++);
    }
  }
  return compute(OpVectorShuffle, operands);
}

// Gives zero unless the components are another vector's, but for one.
Word FunctionWriter::insert(Components components, TypeId type, Sign sign) {
  for (const Component& candidate : components) {
    const ValueId source = candidate.source;
    if (!source || shape_of(source).count != components.size()) continue;
    SmallVector<uint32_t, 4> changed;
    for (uint32_t i = 0; i < components.size(); ++i) {
      if (!is_in_place(components[i], source, i)) changed.push_back(i);
    }
    if (changed.size() != 1) continue;
    return compute(OpCompositeInsert, {types_.of(type, sign), value(components[changed[0]].scalar, sign),
                                       value(source, sign), changed[0]});
  }
  return 0;
}

// The scalar in every component of a vector that is not constant.
ValueId FunctionWriter::splatted(ValueId vector) const {
  vector = resolve(vector);
  if (!ir::is_local(vector) || code_[vector].op != Op::Construct) return {};
  ValueId shared;
  for (const ValueId part : code_[vector].operands()) {
    if (definition(part).op == Op::Undefined) continue;
    if (shared && part != shared) return {};
    shared = part;
  }
  return shared;
}

}  // namespace sheen::spirv
