// A function's block. Which records give a value depends on types, so each instruction's is worked out.
#include <algorithm>

#include "dxil/read/parser.h"

namespace sheen::dxil::bitcode {

void Parser::read_function() {
  if (next_definition_ == definitions_.size()) stream_.fail("a body belongs to no function");
  const uint32_t function = definitions_[next_definition_++];
  const size_t global_count = values_.size();
  body_ = {};
  for (const Operand parameter : program_[module_.functions[function].type].operands.subspan(2)) {
    body_.value_types.push_back(as_type(parameter));
    values_.push_back({Value::Kind::Local, body_.value_count++});
  }
  body_.parameter_count = body_.value_count;
  stream_.spend(body_.parameter_count);

  while (stream_.next()) {
    const auto code = stream_.code<InstructionCode>();
    if (stream_.is_block()) {
      read_function_block();
    } else if (code == InstructionCode::BlockCount) {
      if (body_.block_count != 0) stream_.fail("a function counts its blocks twice");
      body_.block_count = literal(stream_.field(0)).index();
    } else if (code == InstructionCode::Location || code == InstructionCode::SameLocation) {
      read_location();
    } else {
      read_instruction();
    }
  }
  check_body();
  values_.resize(global_count);
  module_.functions[function].body = std::move(body_);
  program_.instruction_offsets[function] = std::exchange(offsets_, {});
}

void Parser::read_function_block() {
  const auto code = stream_.code<BlockCode>();
  if (code == BlockCode::UseLists) return;
  stream_.enter();
  switch (code) {
    case BlockCode::Constants: return read_constants();
    case BlockCode::Metadata: return read_local_metadata();
    case BlockCode::Symbols: return read_local_names();
    case BlockCode::Attachments: return read_attachments();
    default: stream_.fail("a function has no block {}", static_cast<uint32_t>(code));
  }
}

void Parser::read_location() {
  const bool repeats = stream_.code<InstructionCode>() == InstructionCode::SameLocation;
  const auto instruction = static_cast<uint32_t>(body_.instructions.size() - 1);
  const bool is_in_order = body_.locations.empty() ? !repeats : body_.locations.back().instruction != instruction;
  if (body_.instructions.empty() || !is_in_order) stream_.fail("a source location belongs to no instruction");
  const auto node = [&](size_t field) {
    return stream_.field(field) == 0 ? MetadataId{} : metadata_numbered(stream_.field(field) - 1);
  };
  DebugLocation location = repeats ? body_.locations.back()
                                   : DebugLocation{0, static_cast<uint32_t>(stream_.field(0)),
                                                   static_cast<uint16_t>(stream_.field(1)), node(2), node(3)};
  location.instruction = instruction;
  body_.locations.push_back(location);
}

void Parser::read_instruction() {
  const auto code = stream_.code<InstructionCode>();
  const OperandList operands = read_operands(code);
  const TypeId type = result_type(code, operands);
  offsets_.push_back(stream_.offset());
  if (const Value value = body_.add(code, type && program_[type].code != TypeCode::Void, operands)) {
    body_.value_types.push_back(type);
    values_.push_back(value);
  }
}

// It may be yet to come.
Value Parser::local_numbered(uint64_t number) const {
  if (number < values_.size()) return values_[number];
  return {Value::Kind::Local, literal(body_.value_count + number - values_.size()).index()};
}

Parser::OperandList Parser::read_operands(InstructionCode code) {
  const RecordShape shape = shape_of(code);
  if (shape.head.empty() && code != InstructionCode::Unreachable) {
    stream_.fail("DXIL has no kind of instruction {}", stream_.code<uint32_t>());
  }
  OperandList operands;
  operand_types_.clear();
  for (size_t next = 0; next < stream_.fields().size();) {
    const char letter = shape.letter(operands.size());
    const uint64_t field = stream_.field(next++);
    const auto number = static_cast<uint32_t>(values_.size() - (letter == 's' ? unrotate_sign(field) : field));
    TypeId type;
    switch (letter) {
      case 'V':
        type = number < values_.size() ? program_.type_of(values_[number], body_) : type_at(next++);
        [[fallthrough]];
      case 's': operands.push_back(local_numbered(number)); break;
      case 'v':
        operands.push_back(code == InstructionCode::Call ? read_argument(operands, number) : local_numbered(number));
        break;
      case 'a': operands.push_back(value_numbered(field)); break;
      case 't': operands.push_back(type_numbered(field)); break;
      case 'b':
        if (field >= body_.block_count) stream_.fail("there is no block {}", field);
        [[fallthrough]];
      case 'n': operands.push_back(literal(field)); break;
      default: stream_.fail("a record is too long");
    }
    operand_types_.push_back(type);
  }
  const bool lacks_partner = shape.tail.size() == 2 && shape.letter(operands.size()) != shape.tail[0];
  if (operands.size() < shape.least || lacks_partner || (code == InstructionCode::Branch && operands.size() == 2)) {
    stream_.fail("a record is too short");
  }
  return operands;
}

Operand Parser::read_argument(const OperandList& call, uint64_t number) const {
  const Type& function = program_[as_type(call[2])];
  const size_t parameter = call.size() - 2;
  if (function.code != TypeCode::Function || parameter >= function.operands.size()) {
    stream_.fail("a call does not match its function");
  }
  if (program_[as_type(function.operands[parameter])].code != TypeCode::Metadata) return local_numbered(number);
  if (number >= module_.metadata.size() + body_.local_metadata.size()) stream_.fail("there is no metadata {}", number);
  return {Operand::Kind::Metadata, static_cast<uint32_t>(number)};
}

// None if the instruction gives nothing.
TypeId Parser::result_type(InstructionCode code, Operands operands) {
  const auto checked = [&](TypeId type) {
    if (!type) stream_.fail("an instruction's operands have the wrong types");
    return type;
  };
  const auto shaped_like = [&](TypeId shape, TypeId scalar) {
    if (program_[shape].code != TypeCode::Vector) return scalar;
    return module_.type(TypeCode::Vector, {program_.part_count(shape), scalar});
  };
  switch (code) {
    case InstructionCode::Binary:
    case InstructionCode::Select:
    case InstructionCode::InsertElement:
    case InstructionCode::InsertValue: return operand_types_[0];
    case InstructionCode::Cast:
    case InstructionCode::Load: return as_type(operands[1]);
    case InstructionCode::Phi: return as_type(operands[0]);
    case InstructionCode::Compare: return shaped_like(operand_types_[0], module_.integer_type(1));
    case InstructionCode::ExtractElement: return checked(program_.part(operand_types_[0], 0));
    case InstructionCode::Shuffle: return shaped_like(operand_types_[2], checked(program_.part(operand_types_[0], 0)));
    case InstructionCode::Allocate:
      if ((operands[3].index() & kExplicitAllocatedType) == 0) stream_.fail("a variable has no type of its own");
      return module_.pointer_type(as_type(operands[0]));
    case InstructionCode::ExtractValue: {
      TypeId type = operand_types_[0];
      for (const Operand index : operands.subspan(1)) type = checked(program_.part(type, index.index()));
      return type;
    }
    case InstructionCode::Call: {
      const TypeId function = as_type(operands[2]);
      const bool matches =
          operands[3].kind() == Value::Kind::Function && program_.pointee(operand_types_[3]) == function;
      if (!matches || operands.size() != program_[function].operands.size() + 2) {
        stream_.fail("a call does not match its function");
      }
      if (operands[0].index() > module_.attribute_lists.size())
        stream_.fail("there is no attribute list {}", operands[0].index());
      return as_type(program_[function].operands[1]);
    }
    case InstructionCode::Atomic: return checked(program_.pointee(operand_types_[0]));
    case InstructionCode::CompareExchange:
      return module_.type(TypeCode::AnonymousStruct, {0U, operand_types_[1], module_.integer_type(1)});
    case InstructionCode::Element: return checked(element_pointer(operands));
    default: return {};
  }
}

TypeId Parser::element_pointer(Operands operands) {
  TypeId type = program_.pointee(operand_types_[2]);
  if (type != as_type(operands[1])) return {};
  for (size_t i = 4; type && i < operands.size(); ++i) {
    type = program_.part(type, static_cast<uint32_t>(program_.bits(operands[i]).value_or(UINT32_MAX)));
  }
  return type ? module_.pointer_type(type, program_[operand_types_[2]].operands[1].index()) : type;
}

void Parser::read_local_metadata() {
  while (stream_.next_record()) {
    const Value local = local_numbered(stream_.field(1));
    if (stream_.code<MetadataCode>() != MetadataCode::Value || local.kind() != Value::Kind::Local) {
      stream_.fail("a function's own metadata must be one of its values");
    }
    body_.local_metadata.push_back(local);
  }
}

void Parser::read_local_names() {
  while (stream_.next_record()) {
    const bool is_block = stream_.code<SymbolCode>() == SymbolCode::Block;
    const Operand named = is_block ? literal(stream_.field(0)) : value_numbered(stream_.field(0));
    if (is_block ? named.index() >= body_.block_count : named.kind() != Value::Kind::Local) {
      stream_.fail("a name belongs to nothing in its function");
    }
    body_.names.push_back({is_block, named.index(), text(1)});
  }
}

void Parser::read_attachments() {
  while (stream_.next_record()) {
    const std::span<const uint64_t> fields = stream_.fields();
    if (fields.size() % 2 == 0) program_.input.refuse(stream_.offset(), "metadata on a function");
    for (size_t i = 1; i < fields.size(); i += 2) {
      if (fields[0] >= body_.instructions.size() || fields[i] >= module_.metadata_kinds.size() ||
          module_.metadata_kinds[fields[i]].empty()) {
        stream_.fail("metadata is attached to nothing, or is of no kind");
      }
      body_.attachments.push_back(
          {static_cast<uint32_t>(fields[0]), static_cast<uint32_t>(fields[i]), metadata_numbered(fields[i + 1])});
    }
  }
}

void Parser::check_body() const {
  const auto exists = [&](Operand it) { return it.kind() != Value::Kind::Local || it.index() < body_.value_count; };
  const Operand* operands = body_.operands.data();
  uint32_t blocks = 0;
  for (size_t i = 0; i < body_.instructions.size(); operands += body_.instructions[i++].operand_count) {
    if (!std::all_of(operands, operands + body_.instructions[i].operand_count, exists)) {
      program_.input.fail(offsets_[i], "an instruction uses a value that does not exist");
    }
    blocks += ends_block(body_.instructions[i].code) ? 1 : 0;
  }
  if (!std::ranges::all_of(body_.local_metadata, exists)) stream_.fail("metadata names a value that does not exist");
  if (blocks == 0 || blocks != body_.block_count || !ends_block(body_.instructions.back().code)) {
    stream_.fail("a function should have {} blocks, but ends {}", body_.block_count, blocks);
  }
}

}  // namespace sheen::dxil::bitcode
