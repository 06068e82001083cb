#include "ir/module.h"

#include <algorithm>
#include <bit>

#include "base/half.h"
#include "base/small_vector.h"

namespace sheen::ir {
namespace {

uint64_t real_bits(Scalar scalar, double value) {
  switch (info(scalar).bits) {
    case 16: return half_from_double(value);
    case 32: return std::bit_cast<uint32_t>(static_cast<float>(value));
    default: return std::bit_cast<uint64_t>(value);
  }
}

// A scalar, vector or matrix whose every component has these bits.
ValueId filled(Module& module, TypeId type, uint64_t bits) {
  const Type shape = module.types[type];
  if (shape.kind == TypeKind::Scalar) return module.constant(type, bits);
  return module.composite(type, SmallVector<ValueId>(shape.count, filled(module, shape.element, bits)));
}

bool is_zero(const Module& module, ValueId value) {
  const Instruction& definition = module.constant_definition(value);
  if (definition.op != Op::Construct) return definition.op == Op::Zero || module.bits(value) == 0;
  return std::ranges::all_of(definition.operands(), [&](ValueId part) { return is_zero(module, part); });
}

}  // namespace

Module::Module() {
  constants_.instructions.reserve(256);
  constant_bits_.reserve(256);
  for (uint32_t value = 0; value < kSmallConstants; ++value) {
    constants_.instructions.add({.op = Op::Constant, .type = kU32});
    constant_bits_.push_back(value);
  }
}

ValueId Module::constant(TypeId scalar, uint64_t bits) {
  const TypeId type = types.value_type(scalar);
  assert(types[type].kind == TypeKind::Scalar);
  bits &= type == kBool ? 1 : UINT64_MAX >> (64 - info(types[type].scalar).bits);
  if (type == kU32 && bits < kSmallConstants) return u32(static_cast<uint32_t>(bits));
  return intern(Op::Constant, type, bits, {});
}

ValueId Module::integer(TypeId type, int64_t value) {
  const Scalar scalar = types[type].scalar;
  if (scalar == Scalar::Bool) return filled(*this, type, value != 0 ? 1 : 0);
  if (!info(scalar).is_float) return filled(*this, type, static_cast<uint64_t>(value));
  // Going through a double would round a large value twice.
  return real(type, info(scalar).bits == 32 ? static_cast<float>(value) : static_cast<double>(value));
}

ValueId Module::real(TypeId type, double value) {
  const Scalar scalar = types[type].scalar;
  if (info(scalar).is_float) return filled(*this, type, real_bits(scalar, value));
  if (scalar == Scalar::Bool) return integer(type, value != 0 ? 1 : 0);
  if (value >= 0) return filled(*this, type, value < 0x1p64 ? static_cast<uint64_t>(value) : UINT64_MAX);
  return integer(type, value >= -0x1p63 ? static_cast<int64_t>(value) : INT64_MIN);
}

ValueId Module::composite(TypeId type, Values constants) {
  type = types.value_type(type);
  const TypeKind kind = types[type].kind;
  assert(constants.size() == types[type].count);
  if (kind == TypeKind::Scalar) return constants[0];
  const bool has_zero_form = kind == TypeKind::Array || kind == TypeKind::Struct;
  if (has_zero_form && std::ranges::all_of(constants, [&](ValueId part) { return is_zero(*this, part); })) {
    return zero(type);
  }
  if (std::ranges::all_of(constants, [&](ValueId part) { return constant_definition(part).op == Op::Undefined; })) {
    return undefined(type);
  }
  return intern(Op::Construct, type, 0, constants);
}

ValueId Module::zero(TypeId type) {
  switch (types[type].kind) {
    case TypeKind::Scalar:
    case TypeKind::Vector:
    case TypeKind::Matrix: return filled(*this, type, 0);
    case TypeKind::Array:
    case TypeKind::Struct: return intern(Op::Zero, types.value_type(type), 0, {});
    default: return types.spirv_of(type).is_buffer_pointer() ? intern(Op::Zero, type, 0, {}) : undefined(type);
  }
}

ValueId Module::undefined(TypeId type) { return intern(Op::Undefined, types.value_type(type), 0, {}); }

ValueId Module::address(GlobalId global) {
  return intern(Op::Global, types.pointer(globals[global].space, globals[global].type), global.index, {});
}

std::optional<uint64_t> Module::bits(ValueId value) const {
  if (!is_constant(value) || constant_definition(value).op != Op::Constant) return std::nullopt;
  return constant_bits_[value.index - kConstantBit];
}

std::optional<int64_t> Module::signed_value(ValueId value) const {
  const std::optional<uint64_t> held = bits(value);
  if (!held) return std::nullopt;
  const int spare = 64 - info(types[constant_definition(value).type].scalar).bits;
  return static_cast<int64_t>(*held << spare) >> spare;
}

std::optional<double> Module::real_value(ValueId value) const {
  const std::optional<uint64_t> held = bits(value);
  if (!held) return std::nullopt;
  const ScalarInfo& scalar = info(types[constant_definition(value).type].scalar);
  if (!scalar.is_float) return static_cast<double>(*held);
  switch (scalar.bits) {
    case 16: return half_to_double(static_cast<uint16_t>(*held));
    case 32: return std::bit_cast<float>(static_cast<uint32_t>(*held));
    default: return std::bit_cast<double>(*held);
  }
}

GlobalId Module::global_of(ValueId value) const {
  if (!is_constant(value) || constant_definition(value).op != Op::Global) return {};
  return GlobalId{static_cast<uint32_t>(constant_bits_[value.index - kConstantBit])};
}

Effect Module::effect(const Code& code, const Instruction& instruction) const {
  const Effect effect = info(instruction.op).effect;
  if (effect != Effect::Loads) return effect;
  const TypeId source = definition(code, instruction[0]).type;
  const bool is_fixed = types[source].kind == TypeKind::Pointer
                            ? is_immutable(types[source].space)
                            : types.resource_of(source).access == ResourceAccess::ReadOnly;
  return is_fixed ? Effect::Pure : Effect::Reads;
}

SourceLoc Module::source_loc(Location location) const {
  while (location.is_inlined()) location = inlined_location(location).original;
  return SourceLoc{location.bits};
}

std::optional<Location> Module::call_of(Location location) const {
  if (!location.is_inlined() || inlined_location(location).scope) return std::nullopt;
  return inlined_location(location).call;
}

Location Module::add_location(const InlinedLocation& row) {
  // Neighbouring instructions mostly share a location.
  const bool repeats = !inlined_locations.empty() && inlined_locations.back().original == row.original &&
                       inlined_locations.back().call == row.call && inlined_locations.back().scope == row.scope;
  if (!repeats) inlined_locations.push_back(row);
  return Location{Location::kInlinedBit | static_cast<uint32_t>(inlined_locations.size() - 1)};
}

ValueId Module::intern(Op op, TypeId type, uint64_t bits, Values parts) {
  uint64_t hash = hash_mix(hash_mix(static_cast<uint64_t>(op) << 32, type.index), bits);
  for (const ValueId part : parts) hash = hash_mix(hash, part.index);
  const auto matches = [&](ValueId id) {
    const Instruction& old = constant_definition(id);
    return old.op == op && old.type == type && constant_bits_[id.index - kConstantBit] == bits &&
           std::ranges::equal(old.operands(), parts);
  };
  return constant_index_.intern(hash, matches, [&] {
    constant_bits_.push_back(bits);
    const ValueId row = constants_.instructions.add({.op = op,
                                                     .type = type,
                                                     .count = static_cast<uint32_t>(parts.size()),
                                                     .first = constants_.operands.copy(parts).data()});
    return ValueId{kConstantBit | row.index};
  });
}

}  // namespace sheen::ir
