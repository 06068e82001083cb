#include "dxil/bitcode/module.h"

#include <algorithm>

#include "base/format.h"
#include "base/small_vector.h"

namespace sheen::dxil::bitcode {
namespace {

uint64_t hash_operands(uint64_t hash, Operands operands) {
  for (const Operand operand : operands) hash = hash_mix(hash, operand.bits());
  return hash;
}

}  // namespace

TypeId Module::type(TypeCode code, Operands operands) {
  return type_index_.intern(
      hash_operands(hash_mix(0, static_cast<uint64_t>(code)), operands),
      [&](TypeId old) { return types[old].code == code && std::ranges::equal(types[old].operands, operands); },
      [&] { return types.add({.code = code, .operands = arena.copy(operands)}); });
}

TypeId Module::struct_type(std::string_view name, std::span<const TypeId> fields) {
  const std::span<Operand> operands = arena.make_array<Operand>(fields.size() + 1);
  operands[0] = 0U;
  std::ranges::copy(fields, operands.begin() + 1);
  const auto hash = std::hash<std::string_view>{};
  const bool is_taken =
      static_cast<bool>(struct_names_.find(hash(name), [&](TypeId old) { return types[old].name == name; }));
  name = is_taken ? arena.copy_text(format("{}.{}", name, types.size())) : arena.copy_text(name);
  const TypeId type = types.add({TypeCode::NamedStruct, name, operands});
  struct_names_.insert(hash(name), type);
  return type;
}

TypeId Module::function_type(TypeId result, std::span<const TypeId> parameters) {
  SmallVector<Operand, 24> operands{0U, result};
  for (const TypeId parameter : parameters) operands.push_back(parameter);
  return type(TypeCode::Function, operands);
}

Value Module::scalar(TypeId type, uint64_t bits) {
  if (types[type].code != TypeCode::Integer) {
    return bits == 0 ? null(type) : constant({type, ConstantCode::Float, bits});
  }
  const uint32_t spare = 64 - types[type].operands[0].index();
  const auto extended = static_cast<uint64_t>(static_cast<int64_t>(bits << spare) >> spare);
  return extended == 0 ? null(type) : constant({type, ConstantCode::Integer, extended});
}

Value Module::i32(uint32_t value) {
  if (!i32_) i32_ = integer_type(32);
  if (value >= small_i32s_.size()) return scalar(i32_, value);
  if (!small_i32s_[value]) small_i32s_[value] = scalar(i32_, value);
  return small_i32s_[value];
}

Value Module::constant(const Constant& constant) {
  uint64_t hash = hash_mix(uint64_t{constant.type.index} << 8 | static_cast<uint64_t>(constant.code), 0);
  hash = hash_operands(hash_mix(hash, constant.bits), constant.operands);
  for (const uint64_t element : constant.data) hash = hash_mix(hash, element);
  const auto matches = [&](Value value) {
    const Constant& old = constants[value.index()];
    return old.type == constant.type && old.code == constant.code && old.bits == constant.bits &&
           std::ranges::equal(old.operands, constant.operands) && std::ranges::equal(old.data, constant.data);
  };
  return constant_index_.intern(hash, matches, [&] {
    constants.push_back(
        {constant.type, constant.code, constant.bits, arena.copy(constant.operands), arena.copy(constant.data)});
    return Value{Value::Kind::Constant, static_cast<uint32_t>(constants.size() - 1)};
  });
}

Value Module::add_variable(const Variable& variable) {
  variables.push_back(variable);
  return {Value::Kind::Variable, static_cast<uint32_t>(variables.size() - 1)};
}

Value Module::add_function(std::string_view name, TypeId type, std::span<const FunctionAttribute> attributes) {
  uint32_t list = 0;
  if (!attributes.empty()) {
    const auto same =
        std::ranges::find_if(attribute_lists, [&](auto old) { return std::ranges::equal(old, attributes); });
    list = static_cast<uint32_t>(same - attribute_lists.begin()) + 1;
    if (same == attribute_lists.end()) attribute_lists.emplace_back(arena.copy(attributes));
  }
  functions.push_back({arena.copy_text(name), type, list});
  return {Value::Kind::Function, static_cast<uint32_t>(functions.size() - 1)};
}

MetadataId Module::value(Value constant_or_function) {
  const uint32_t index = constant_or_function.index();
  if (constant_or_function.kind() == Value::Kind::Function) {
    return metadata.add({MetadataCode::Value, pointer_type(functions[index].type), constant_or_function});
  }
  if (constant_or_function.kind() == Value::Kind::Variable) {
    return metadata.add({MetadataCode::Value, pointer_type(variables[index].type, variables[index].address_space),
                         constant_or_function});
  }
  if (index >= constant_metadata_.size()) constant_metadata_.resize(constants.size() * 2);
  MetadataId& known = constant_metadata_[index];
  if (!known) known = metadata.add({MetadataCode::Value, constants[index].type, constant_or_function});
  return known;
}

MetadataId Module::node(std::span<const MetadataId> children) {
  return metadata.add({.code = MetadataCode::Node, .children = arena.copy(children)});
}

MetadataId Module::self_node(std::initializer_list<MetadataId> others) {
  SmallVector<MetadataId> children{MetadataId{metadata.size()}};
  children.append({others.begin(), others.size()});
  return metadata.add({.code = MetadataCode::DistinctNode, .children = arena.copy(children)});
}

void Module::name_metadata(std::string_view name, std::initializer_list<MetadataId> nodes) {
  named_metadata.push_back({name, arena.copy(std::span{nodes.begin(), nodes.size()})});
}

uint32_t Module::metadata_kind(std::string_view name) {
  const auto known = std::ranges::find(metadata_kinds, name);
  const auto kind = static_cast<uint32_t>(known - metadata_kinds.begin());
  if (known == metadata_kinds.end()) metadata_kinds.push_back(name);
  return kind;
}

}  // namespace sheen::dxil::bitcode
