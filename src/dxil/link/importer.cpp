#include "dxil/link/importer.h"

namespace sheen::dxil::linking {

using bitcode::MetadataCode;
using bitcode::MetadataId;
using bitcode::Operand;
using bitcode::TypeCode;
using bitcode::TypeId;
using bitcode::Value;

Importer::Importer(const Program& from, Destination& to, Resolver resolver)
    : from_(from),
      destination_(to),
      to_(to.module),
      resolver_(std::move(resolver)),
      types_(from.module.types.size()),
      metadata_(from.module.metadata.size()) {}

TypeId Importer::type(TypeId id) {
  if (!types_[id]) types_[id] = make_type(from_[id]);
  return types_[id];
}

TypeId Importer::make_type(const bitcode::Type& source) {
  std::vector<Operand> operands(source.operands.begin(), source.operands.end());
  for (size_t i = 0; i < operands.size(); ++i) {
    if ((source.code == TypeCode::Pointer) == (i == 0)) operands[i] = type(as_type(operands[i]));
  }
  if (source.code != TypeCode::NamedStruct && source.code != TypeCode::Opaque) return to_.type(source.code, operands);
  std::vector<TypeId> fields;
  std::vector<uint32_t> numbers;
  for (const Operand field : std::span(operands).subspan(1))
    numbers.push_back(fields.emplace_back(as_type(field)).index);
  TypeId& known = destination_.structs[{source.name, numbers}];
  if (!known) known = to_.struct_type(source.name, fields);
  return known;
}

Value Importer::value(Value value) {
  if (value.kind() > Value::Kind::Constant) return value;
  if (const auto known = values_.find(value.bits()); known != values_.end()) return known->second;
  return values_[value.bits()] = value.kind() == Value::Kind::Constant
                                     ? make_constant(from_.module.constants[value.index()])
                                     : resolver_(value);
}

Value Importer::make_constant(bitcode::Constant constant) {
  std::vector<Operand> operands;
  for (const Operand operand : constant.operands) {
    const bool is_code = constant.code == bitcode::ConstantCode::Cast && operands.empty();
    operands.push_back(operand.kind() != Value::Kind::Literal || is_code ? value(operand) : type(as_type(operand)));
  }
  constant.type = type(constant.type);
  constant.operands = operands;
  return to_.constant(constant);
}

MetadataId Importer::metadata(MetadataId id, uint32_t depth) {
  if (!id || metadata_[id]) return id ? metadata_[id] : id;
  const bitcode::Metadata& source = from_.module.metadata[id];
  if (source.code == MetadataCode::String) return metadata_[id] = to_.string(source.text);
  if (source.code == MetadataCode::Value) return metadata_[id] = to_.value(value(source.value));
  if (depth > kDeepestNesting) from_.input.fail(from_.metadata_offsets[id.index], "metadata nests too deeply");
  if (!source.fields.empty()) return {};
  const MetadataId copy = metadata_[id] = to_.metadata.add({source.code});  // First, since it may hold itself.
  std::vector<MetadataId> children;
  for (const MetadataId child : source.children) children.push_back(metadata(child, depth + 1));
  to_.metadata[copy].children = to_.arena.copy(children);
  return copy;
}

Value Importer::add_variable(uint32_t index) {
  bitcode::Variable variable = from_.module.variables[index];
  variable.type = type(variable.type);
  variable.initializer = {};
  return to_.add_variable(variable);
}

Value Importer::add_function(uint32_t index, std::string_view name) {
  const bitcode::Function& source = from_.module.functions[index];
  std::span<const bitcode::FunctionAttribute> attributes;
  if (source.attributes != 0) attributes = from_.module.attribute_lists[source.attributes - 1];
  return to_.add_function(name, type(source.type), attributes);
}

bitcode::Body Importer::body(uint32_t function) {
  const bitcode::Body& source = from_.module.functions[function].body;
  bitcode::Body body{source.parameter_count, source.block_count, source.value_count, source.instructions,
                     source.operands};
  Operand* operands = body.operands.data();
  for (const bitcode::Instruction& instruction : body.instructions) {
    for (size_t i = 0; i < instruction.operand_count; ++i) {
      if (operands[i].kind() == Operand::Kind::Metadata)
        from_.input.refuse(0, "debug information outside its ILDB part");
      operands[i] = shape_of(instruction.code).letter(i) == 't' ? type(as_type(operands[i])) : value(operands[i]);
    }
    if (instruction.code == bitcode::InstructionCode::Call) operands[0] = 0U;  // The callee has the same attributes.
    operands += instruction.operand_count;
  }
  for (const TypeId local : source.value_types) body.value_types.push_back(type(local));
  for (const bitcode::Attachment& attachment : source.attachments) {
    const std::string_view kind = from_.module.metadata_kinds[attachment.kind];
    if (const MetadataId node = metadata(attachment.node))
      body.attachments.push_back({attachment.instruction, to_.metadata_kind(kind), node});
  }
  return body;
}

}  // namespace sheen::dxil::linking
