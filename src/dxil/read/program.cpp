#include "dxil/read/program.h"

namespace sheen::dxil {

using bitcode::ConstantCode;
using bitcode::MetadataId;
using bitcode::TypeCode;
using bitcode::TypeId;
using bitcode::Value;

TypeId Program::type_of(Value value, const bitcode::Body& body) const {
  switch (value.kind()) {
    case Value::Kind::Variable: return variable_pointers[value.index()];
    case Value::Kind::Function: return function_pointers[value.index()];
    case Value::Kind::Constant: return module.constants[value.index()].type;
    default: return body.value_types[value.index()];
  }
}

uint32_t Program::part_count(TypeId id) const {
  const bitcode::Type& type = module.types[id];
  if (type.code == TypeCode::Array || type.code == TypeCode::Vector) return type.operands[0].index();
  const bool is_struct = type.code == TypeCode::NamedStruct || type.code == TypeCode::AnonymousStruct;
  return is_struct ? static_cast<uint32_t>(type.operands.size() - 1) : 0;
}

TypeId Program::part(TypeId id, uint32_t index) const {
  const bitcode::Type& type = module.types[id];
  if (type.code == TypeCode::Array || type.code == TypeCode::Vector) return as_type(type.operands[1]);
  return index < part_count(id) ? as_type(type.operands[index + 1]) : TypeId{};
}

TypeId Program::pointee(TypeId id) const {
  return module.types[id].code == TypeCode::Pointer ? as_type(module.types[id].operands[0]) : TypeId{};
}

uint32_t Program::width(TypeId id) const {
  switch (module.types[id].code) {
    case TypeCode::Integer: return module.types[id].operands[0].index();
    case TypeCode::Half: return 16;
    case TypeCode::Float: return 32;
    case TypeCode::Double: return 64;
    default: return 0;
  }
}

std::optional<uint64_t> Program::bits(Value value) const {
  if (value.kind() != Value::Kind::Constant) return std::nullopt;
  const bitcode::Constant& constant = module.constants[value.index()];
  const bool is_number = constant.code == ConstantCode::Null || constant.code == ConstantCode::Integer ||
                         constant.code == ConstantCode::Float;
  if (!is_number || width(constant.type) == 0) return std::nullopt;
  return constant.bits & (UINT64_MAX >> (64 - width(constant.type)));
}

std::optional<uint64_t> Program::bits(Value aggregate, uint32_t index) const {
  if (aggregate.kind() != Value::Kind::Constant) return std::nullopt;
  const bitcode::Constant& constant = module.constants[aggregate.index()];
  if (index >= part_count(constant.type)) return std::nullopt;
  if (constant.code == ConstantCode::Aggregate) return bits(constant.operands[index]);
  if (index < constant.data.size()) return constant.data[index];
  const bool is_zero = constant.code == ConstantCode::Null || constant.code == ConstantCode::TerminatedString;
  return is_zero ? std::optional<uint64_t>(0) : std::nullopt;
}

MetadataId Program::debug_field(MetadataId node, size_t field) const {
  if (!node || field >= module.metadata[node].fields.size()) return {};
  // Only a location's scope is stored as it is.
  const bool is_plain = module.metadata[node].code == bitcode::MetadataCode::Location && field == 3;
  const uint64_t index = module.metadata[node].fields[field] - (is_plain ? 0 : 1);
  return index < module.metadata.size() ? MetadataId{static_cast<uint32_t>(index)} : MetadataId{};
}

std::string_view Program::debug_text(MetadataId node, size_t field) const {
  const MetadataId text = debug_field(node, field);
  return text ? module.metadata[text].text : std::string_view{};
}

}  // namespace sheen::dxil
