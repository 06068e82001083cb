#include "ir/fold.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/expand.h"

namespace sheen::ir {
namespace {

bool are_constant(Values values) { return std::ranges::all_of(values, is_constant); }

bool is_undefined(const Builder& builder, ValueId value) {
  return is_constant(value) && builder.module().constant_definition(value).op == Op::Undefined;
}

ValueId fold_construct(Builder& builder, const Instruction& construct) {
  Module& module = builder.module();
  if (builder.types()[construct.type].kind == TypeKind::Scalar) return construct[0];
  if (are_constant(construct.operands())) return module.composite(construct.type, construct.operands());
  if (!module.forms.has(Form::VectorArithmetic)) return {};

  // Every part of one value, in order, is that value.
  ValueId whole;
  for (uint32_t i = 0; i < construct.count; ++i) {
    const Instruction part = builder[construct[i]];
    if (part.op != Op::Extract || part[1] != module.u32(i) || (whole && part[0] != whole)) return {};
    whole = part[0];
  }
  return builder.type_of(whole) == construct.type ? whole : ValueId{};
}

// The address that `value`, or a whole that it is part of, was loaded from, if it could be loaded again.
ValueId current_address(Builder& builder, ValueId value) {
  const Instruction definition = builder[value];
  if (definition.op == Op::Extract) {
    const ValueId whole = current_address(builder, definition[0]);
    return whole ? builder.access(whole, definition[1]) : ValueId{};
  }
  return definition.op == Op::Load && builder.is_still_current(value) ? definition[0] : ValueId{};
}

// Shaders copy constant buffers of many kilobytes and then read a few fields, so load just the part.
ValueId load_part(Builder& builder, ValueId whole, ValueId index) {
  const Instruction definition = builder[whole];
  if (is_constant(index)) {
    // A matrix is small, and SPIR-V loads it at once.
    if (definition.op != Op::Load || is_full_matrix(builder.types(), definition.type)) return {};
    // Other memory is slow to read, so its loads stay out of the loops and branches that follow.
    const Space space = builder.types()[builder.type_of(definition[0])].space;
    if (!is_cheap_to_read(space) && !builder.is_in_current_arm(whole)) return {};
  }
  const ValueId address = current_address(builder, whole);
  return address ? builder.load(builder.access(address, index)) : ValueId{};
}

ValueId fold_extract(Builder& builder, const Instruction& extract) {
  Module& module = builder.module();
  const Instruction whole = builder[extract[0]];
  const Type shape = builder.types()[whole.type];
  if (shape.kind == TypeKind::Scalar) return extract[0];
  if (is_undefined(builder, extract[1]) || (shape.count == 1 && extract[1] != module.u32(0))) {
    return builder.extract(extract[0], 0);
  }
  const std::optional<uint64_t> index = module.bits(extract[1]);
  if (index && *index >= shape.count && shape.count != 0) return module.zero(extract.type);
  switch (whole.op) {
    case Op::Undefined: return module.undefined(extract.type);
    case Op::Zero: return module.zero(extract.type);
    case Op::Construct:
      if (index) return whole[static_cast<uint32_t>(*index)];
      return std::ranges::count(whole.operands(), whole[0]) == whole.count ? whole[0] : ValueId{};
    case Op::Interleave: {
      ValueList fields;
      for (const ValueId array : whole.operands()) fields.push_back(builder.extract(array, extract[1]));
      return builder.construct(extract.type, fields);
    }
    default: return shape.is_aggregate() ? load_part(builder, extract[0], extract[1]) : ValueId{};
  }
}

// Validators refuse a constant index that is out of bounds, even where it is never reached.
ValueId fold_zip(Builder& builder, const Instruction& zip, const Instruction& access) {
  const Types& types = builder.types();
  if (types[types[zip.type].element].kind == TypeKind::Struct) {
    return zip[static_cast<uint32_t>(builder.module().bits(access[1]).value_or(0))];
  }
  ValueList fields;
  for (const ValueId field : zip.operands()) fields.push_back(builder.access(field, access[1]));
  return builder.emit(Op::Zip, access.type, fields);
}

ValueId fold_access(Builder& builder, const Instruction& access) {
  if (const Instruction whole = builder[access[0]]; whole.op == Op::Zip) return fold_zip(builder, whole, access);
  if (is_local(access[1])) return {};
  if (is_undefined(builder, access[1])) return builder.access(access[0], 0);
  const Type pointer = builder.types()[builder.type_of(access[0])];
  const Type pointee = builder.types()[pointer.element];
  const bool is_in_buffer =
      pointer.space >= Space::Uniform && pointer.space != Space::Passed && pointer.space != Space::Record;
  const bool may_overrun = pointee.kind == TypeKind::Array
                               ? pointee.count == 0 || is_in_buffer
                               : pointee.kind == TypeKind::Vector && pointer.space == Space::Uniform;
  if (may_overrun || builder.module().bits(access[1]) < pointee.count) return {};
  return builder.access(access[0], pointee.count - 1);
}

ValueId constant_at(Builder& builder, ValueId pointer) {
  const Module& module = builder.module();
  if (const GlobalId global = module.global_of(pointer)) return module.globals[global].initializer;
  const Instruction access = builder[pointer];
  if (access.op != Op::Access || is_local(access[1])) return {};
  const ValueId whole = constant_at(builder, access[0]);
  return whole ? builder.extract(whole, access[1]) : ValueId{};
}

ValueId fold_load(Builder& builder, const Instruction& load) {
  const bool is_known = builder.types()[builder.type_of(load[0])].space == Space::Constant;
  return is_known ? constant_at(builder, load[0]) : ValueId{};
}

ValueId fold_dot(Builder& builder, const Instruction& dot) {
  if (!are_constant(dot.operands())) return {};
  const ValueList products = builder.parts(builder.binary(Op::FMul, dot[0], dot[1]));
  ValueId sum = products[0];
  for (uint32_t i = 1; i < products.size(); ++i) sum = builder.binary(Op::FAdd, sum, products[i]);
  return sum;
}

ValueId fold_double_bits(Builder& builder, const Instruction& candidate) {
  Module& module = builder.module();
  if (!are_constant(candidate.operands())) return {};
  const uint64_t first = module.bits(candidate[0]).value_or(0);
  if (candidate.op == Op::MakeDouble) {
    return module.constant(candidate.type, first | module.bits(candidate[1]).value_or(0) << 32);
  }
  return module.composite(candidate.type, ValueList{module.constant(kU32, first), module.constant(kU32, first >> 32)});
}

ValueId fold_select(Builder& builder, const Instruction& select) {
  if (select[1] == select[2] || may_be_anything(builder, select[2])) return select[1];
  if (is_undefined(builder, select[0]) || may_be_anything(builder, select[1])) return select[2];
  const Instruction condition = builder[select[0]];
  if (condition.op == Op::Construct && is_constant(select[0])) {
    if (const ValueId truth = uniform_constant(builder.module(), select[0])) {
      return select[builder.module().bits(truth) == 1 ? 1 : 2];
    }
    if (condition.count > 4) return {};  // A long vector is better blended than taken apart.
    ValueList chosen;
    for (uint32_t i = 0; i < condition.count; ++i) {
      chosen.push_back(builder.extract(select[builder.module().bits(condition[i]) == 1 ? 1 : 2], i));
    }
    return builder.construct(select.type, chosen);
  }
  const std::optional<bool> truth = builder.known_truth(select[0]);
  return truth ? select[*truth ? 1 : 2] : ValueId{};
}

// Validators refuse arithmetic on an undefined value, so it reads as zero unless it is all that the result is made of.
ValueId fold_undefined(Builder& builder, const Instruction& candidate) {
  const auto lacks_value = [&](ValueId operand) { return is_undefined(builder, operand); };
  if (std::ranges::none_of(candidate.operands(), lacks_value)) return {};
  if (std::ranges::all_of(candidate.operands(), lacks_value)) return builder.module().undefined(candidate.type);
  ValueList operands(candidate.operands());
  for (ValueId& operand : operands) {
    if (lacks_value(operand)) operand = builder.module().zero(builder.type_of(operand));
  }
  return builder.emit(candidate.op, candidate.type, operands);
}

// Rewrites that depend on a constant's value, and so are not rules.
ValueId reduce_strength(Builder& builder, const Instruction& candidate) {
  Module& module = builder.module();
  const ValueId right = uniform_constant(module, candidate[1]);
  if (!right) return {};
  const auto with = [&](Op op, int64_t constant) {
    return builder.binary(op, candidate[0], module.integer(candidate.type, constant));
  };
  const uint64_t bits = module.bits(right).value_or(0);
  const ScalarInfo& scalar = info(builder.types()[candidate.type].scalar);
  const bool spreads_nan = candidate.op >= Op::FAdd && candidate.op <= Op::FRem;
  if (spreads_nan && std::isnan(module.real_value(right).value_or(0))) return candidate[1];
  switch (candidate.op) {
    case Op::Mul: return std::has_single_bit(bits) ? with(Op::Shl, std::countr_zero(bits)) : ValueId{};
    case Op::UDiv: return std::has_single_bit(bits) ? with(Op::UShr, std::countr_zero(bits)) : ValueId{};
    case Op::URem: return std::has_single_bit(bits) ? with(Op::And, static_cast<int64_t>(bits - 1)) : ValueId{};
    case Op::Shl:
    case Op::SShr:
    case Op::UShr:
      return bits >= scalar.bits ? with(candidate.op, static_cast<int64_t>(bits % scalar.bits)) : ValueId{};
    case Op::FDiv: {
      const double divisor = module.real_value(right).value_or(0);
      if (!is_moderate(scalar.value, divisor)) return {};
      int exponent = 0;
      const bool is_exact = std::fabs(std::frexp(divisor, &exponent)) == 0.5;
      if (!is_exact && !builder.allows_inexact()) return {};
      return builder.binary(Op::FMul, candidate[0], module.real(candidate.type, 1 / divisor));
    }
    default: return {};
  }
}

// The most that a u32 can be, judging by the operation that gives it.
uint64_t upper_bound(const Builder& builder, ValueId value) {
  const Module& module = builder.module();
  if (is_constant(value)) return module.bits(value).value_or(UINT32_MAX);
  const Instruction definition = builder[value];
  if (definition.op == Op::UConvert && builder.type_of(definition[0]) == kBool) return 1;
  if (definition.op == Op::Select && are_constant(definition.operands().subspan(1))) {
    return std::max(upper_bound(builder, definition[1]), upper_bound(builder, definition[2]));
  }
  const uint64_t constant = definition.count == 2 ? module.bits(definition[1]).value_or(0) : 0;
  if (constant == 0) return UINT32_MAX;
  switch (definition.op) {
    case Op::And:
    case Op::UMin: return constant;
    case Op::URem: return constant - 1;
    case Op::UShr: return UINT32_MAX >> constant % 32;
    case Op::Add: return std::min<uint64_t>(upper_bound(builder, definition[0]) + constant, UINT32_MAX);
    default: return UINT32_MAX;
  }
}

// For two u32s, of which one is a constant.
ValueId fold_by_bounds(Builder& builder, const Instruction& candidate) {
  Module& module = builder.module();
  const uint64_t left = upper_bound(builder, candidate[0]);
  const uint64_t right = upper_bound(builder, candidate[1]);
  if (candidate.op == Op::And) return std::has_single_bit(right + 1) && left <= right ? candidate[0] : ValueId{};
  const bool is_signed = candidate.op == Op::SLt || candidate.op == Op::SLe;
  if (is_signed && std::max(left, right) > INT32_MAX) return {};
  const bool is_less = candidate.op == Op::SLt || candidate.op == Op::ULt ? left < right : left <= right;
  // The comparison can only move one way as the varying side falls from its bound.
  return is_less == is_constant(candidate[1]) ? module.boolean(is_less) : ValueId{};
}

// For arithmetic with some constant operands, but not only those.
ValueId fold_partly_constant(Builder& builder, const Instruction& candidate) {
  if (candidate.op == Op::And || (candidate.op >= Op::SLt && candidate.op <= Op::ULe))
    return builder.type_of(candidate[0]) == kU32 ? fold_by_bounds(builder, candidate) : ValueId{};
  return info(candidate.op).rule == Rule::Binary ? reduce_strength(builder, candidate) : ValueId{};
}

ValueId fold_arithmetic(Builder& builder, const Instruction& candidate) {
  if (std::ranges::none_of(candidate.operands(), is_constant)) return apply_rules(builder, candidate);
  if (const ValueId folded = fold_undefined(builder, candidate)) return folded;
  if (!are_constant(candidate.operands())) {
    if (const ValueId folded = fold_partly_constant(builder, candidate)) return folded;
  } else if (const ValueId value = evaluate(builder.module(), candidate.op, candidate.type, candidate.operands())) {
    return value;
  } else if (has_trait(candidate.op, Trait::Expands)) {
    return expand(builder, candidate.op, candidate.type, candidate.operands());
  }
  return apply_rules(builder, candidate);
}

ValueId fold_choice(Builder& builder, const Instruction& select) {
  const ValueId chosen = fold_select(builder, select);
  return chosen ? chosen : apply_rules(builder, select);
}

ValueId fold_conversion(Builder& builder, const Instruction& conversion) {
  return builder.type_of(conversion[0]) == conversion.type ? conversion[0] : fold_arithmetic(builder, conversion);
}

ValueId fold_marker(Builder& builder, const Instruction& marker) {
  return is_constant(marker[0]) || builder[marker[0]].op == marker.op ? marker[0] : ValueId{};
}

ValueId fold_nothing(Builder& /*builder*/, const Instruction& /*candidate*/) { return {}; }

using Folder = ValueId (*)(Builder&, const Instruction&);

constexpr Folder folder_of(Op op) {
  switch (op) {
    case Op::Construct: return fold_construct;
    case Op::Extract: return fold_extract;
    case Op::Access: return fold_access;
    case Op::Load: return fold_load;
    case Op::FDot: return fold_dot;
    case Op::MakeDouble:
    case Op::SplitDouble: return fold_double_bits;
    case Op::Precise:
    case Op::NonUniform: return fold_marker;
    case Op::Select: return fold_choice;
    case Op::UConvert:
    case Op::SConvert:
    case Op::FConvert:
    case Op::Bitcast: return fold_conversion;
    default: break;
  }
  const OpInfo& row = info(op);
  const bool is_arithmetic = row.effect == Effect::Pure && !row.traits.has(Trait::Convergent) &&
                             (row.is_componentwise() || row.traits.has(Trait::Expands));
  return is_arithmetic ? fold_arithmetic : fold_nothing;
}

constexpr Folder kFolders[] = {
#define OP(id, ...) folder_of(Op::id),
#include "ir/ops.def"
#undef OP
};

}  // namespace

bool may_be_anything(const Builder& builder, ValueId value) {
  return is_undefined(builder, value) && builder.types()[builder.type_of(value)].kind != TypeKind::Resource;
}

ValueId fold(Builder& builder, const Instruction& candidate) {
  return kFolders[static_cast<size_t>(candidate.op)](builder, candidate);
}

}  // namespace sheen::ir
