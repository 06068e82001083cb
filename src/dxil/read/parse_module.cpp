// A module's own blocks: attributes, types, globals, constants, metadata and names.
#include <algorithm>

#include "dxil/read/parser.h"

namespace sheen::dxil {

Program read_program(const Input& bitcode) {
  Program program{bitcode};
  bitcode::Parser(program).run();
  return program;
}

namespace bitcode {

void Parser::run() {
  if (!stream_.next() || !stream_.is_block() || stream_.code<BlockCode>() != BlockCode::Module) {
    stream_.fail("expected a module of LLVM 3.7");
  }
  stream_.enter();
  while (stream_.next()) stream_.is_block() ? read_module_block() : read_module_record();
  for (const PendingInitializer& pending : initializers_) {
    Variable& variable = module_.variables[pending.variable];
    variable.initializer = value_numbered(pending.number);
    if (program_.type_of(variable.initializer) != variable.type) stream_.fail("an initializer has the wrong type");
  }
  if (next_definition_ != definitions_.size()) stream_.fail("a function's body is missing");
  check_metadata();
}

Operand Parser::literal(uint64_t number) const {
  if (number >> Operand::kIndexBits != 0) stream_.fail("the number {} is out of range", number);
  return static_cast<uint32_t>(number);
}

uint32_t Parser::alignment_at(size_t field) const {
  if (stream_.field(field) > Operand::kIndexBits) stream_.fail("an alignment is out of range");
  return 1U << stream_.field(field) >> 1;
}

TypeId Parser::type_numbered(uint64_t number) const {
  if (number >= types_.size()) stream_.fail("there is no type {}", number);
  return types_[number];
}

Value Parser::value_numbered(uint64_t number) const {
  if (number >= values_.size()) stream_.fail("there is no value {}", number);
  return values_[number];
}

uint32_t Parser::attributes_at(size_t field) const {
  const uint64_t list = stream_.field(field);
  if (list > module_.attribute_lists.size()) stream_.fail("there is no attribute list {}", list);
  return static_cast<uint32_t>(list);
}

std::string_view Parser::text(size_t first, size_t end) {
  std::string letters;
  for (size_t i = first; i < std::min(end, stream_.fields().size()); ++i)
    letters += static_cast<char>(stream_.field(i));
  return module_.arena.copy_text(letters);
}

void Parser::read_module_record() {
  constexpr uint64_t kIsConstant = 1;
  constexpr uint64_t kHasExplicitType = 2;
  // Sections, comdats, personalities and the like, all around the one field that says whether the address matters.
  const auto require_plain = [&](size_t first, size_t unnamed_address) {
    for (size_t i = first; i < stream_.fields().size(); ++i) {
      if (stream_.field(i) > (i == unnamed_address ? 1 : 0)) stream_.fail("a global has a property that DXIL lacks");
    }
  };
  switch (stream_.code<ModuleCode>()) {
    case ModuleCode::Version:
      if (stream_.field(0) != 1) stream_.fail("the module is not of LLVM 3.7");
      return;
    case ModuleCode::Triple: module_.triple = text(0); return;
    case ModuleCode::DataLayout: module_.data_layout = text(0); return;
    case ModuleCode::Variable: {
      if ((stream_.field(1) & kHasExplicitType) == 0) stream_.fail("a variable has no type of its own");
      require_plain(5, 8);
      const Variable variable{.type = type_at(0),
                              .address_space = literal(stream_.field(1) >> 2).index(),
                              .is_constant = (stream_.field(1) & kIsConstant) != 0,
                              .linkage = static_cast<Linkage>(stream_.field(3)),
                              .alignment = alignment_at(4),
                              .has_unnamed_address = stream_.fields().size() > 8 && stream_.field(8) != 0};
      if (stream_.field(2) != 0) initializers_.push_back({module_.variables.size(), stream_.field(2) - 1});
      program_.variable_pointers.push_back(module_.pointer_type(variable.type, variable.address_space));
      return values_.push_back(module_.add_variable(variable));
    }
    case ModuleCode::Function: {
      const TypeId type = program_.pointee(type_at(0)) ? program_.pointee(type_at(0)) : type_at(0);
      if (program_[type].code != TypeCode::Function) stream_.fail("a function has another kind of type");
      if (stream_.field(1) != 0 || stream_.fields().size() < 8) stream_.fail("a function has an unknown convention");
      require_plain(6, 9);
      const auto index = static_cast<uint32_t>(module_.functions.size());
      if (stream_.field(2) == 0) definitions_.push_back(index);
      module_.functions.push_back({.type = type,
                                   .attributes = attributes_at(4),
                                   .linkage = static_cast<Linkage>(stream_.field(3)),
                                   .alignment = alignment_at(5)});
      program_.function_pointers.push_back(module_.pointer_type(type));
      program_.instruction_offsets.emplace_back();
      return values_.push_back({Value::Kind::Function, index});
    }
    default: stream_.fail("a module of DXIL has no record {}", stream_.code<uint32_t>());
  }
}

void Parser::read_module_block() {
  const auto code = stream_.code<BlockCode>();
  if (code == BlockCode::UseLists) return;  // The order of each value's uses, which means nothing.
  stream_.enter();
  switch (code) {
    case BlockCode::AttributeGroups: return read_attribute_groups();
    case BlockCode::AttributeLists: return read_attribute_lists();
    case BlockCode::Types: return read_types();
    case BlockCode::Constants: return read_constants();
    case BlockCode::Metadata: return read_metadata();
    case BlockCode::Symbols: return read_symbols();
    case BlockCode::Function: return read_function();
    default: stream_.fail("a module has no block {}", static_cast<uint32_t>(code));
  }
}

// Attributes.

void Parser::read_attribute_groups() {
  while (stream_.next_record()) {
    AttributeGroup group{stream_.field(0)};
    size_t next = 2;
    const auto take_text = [&] {
      const size_t first = next;
      while (stream_.field(next) != 0) ++next;
      return text(first, next++);
    };
    while (next < stream_.fields().size()) {
      FunctionAttribute attribute{.target = static_cast<uint32_t>(stream_.field(1))};
      const auto form = static_cast<AttributeForm>(stream_.field(next++));
      if (form <= AttributeForm::Number) attribute.kind = static_cast<Attribute>(stream_.field(next++));
      if (form == AttributeForm::Number) attribute.number = stream_.field(next++);
      if (form >= AttributeForm::Key) attribute.key = take_text();
      if (form == AttributeForm::KeyAndValue) attribute.value = take_text();
      group.attributes.push_back(attribute);
    }
    groups_.push_back(std::move(group));
  }
}

void Parser::read_attribute_lists() {
  while (stream_.next_record()) {
    std::vector<FunctionAttribute> list;
    for (const uint64_t id : stream_.fields()) {
      const auto group = std::ranges::find(groups_, id, &AttributeGroup::id);
      if (group == groups_.end()) stream_.fail("there is no attribute group {}", id);
      stream_.spend(group->attributes.size());
      list.insert(list.end(), group->attributes.begin(), group->attributes.end());
    }
    module_.attribute_lists.emplace_back(module_.arena.copy(list));
  }
}

// Types. HLSL has no pointers, so none refers to a later one.

void Parser::read_types() {
  std::string_view name;
  uint64_t count = 0;
  if (!types_.empty()) stream_.fail("there are two tables of types");
  while (stream_.next_record()) {
    if (stream_.code<TypeCode>() == TypeCode::StructName) {
      name = text(0);
    } else if (stream_.code<TypeCode>() == TypeCode::Count) {
      count = stream_.field(0);
    } else {
      types_.push_back(read_type(std::exchange(name, {})));
    }
  }
  if (count != types_.size()) stream_.fail("there should be {} types", count);
}

TypeId Parser::read_type(std::string_view name) {
  using enum TypeCode;
  const auto code = stream_.code<TypeCode>();
  OperandList operands;
  uint32_t depth = 0;
  const auto add_type = [&](size_t field) {
    depth = std::max(depth, type_depths_[type_at(field)] + 1);
    operands.push_back(type_at(field));
  };
  if (code == Pointer) {
    add_type(0);
    operands.push_back(literal(stream_.field(1)));
  } else if (code == Integer || code == Opaque) {
    operands.push_back(literal(stream_.field(0)));
    if (code == Integer && stream_.field(0) - 1 >= 64) stream_.fail("DXIL has no i{}", stream_.field(0));
  } else if (code == Array || code == Vector || code == Function) {
    // DXC's reflection gives an unbounded array of constant buffers this length.
    operands.push_back(literal(code == Array && stream_.field(0) == UINT32_MAX ? 0 : stream_.field(0)));
    for (size_t i = 1; i == 1 || (code == Function && i < stream_.fields().size()); ++i) add_type(i);
  } else if (code == AnonymousStruct || code == NamedStruct) {
    operands.push_back(literal(stream_.field(0)));
    for (size_t i = 1; i < stream_.fields().size(); ++i) add_type(i);
  } else if (code != Void && code != Half && code != Float && code != Double && code != Label && code != Metadata) {
    stream_.fail("DXIL has no kind of type {}", stream_.code<uint32_t>());
  }
  if (depth > kDeepestNesting) stream_.fail("types nest too deeply");
  for (size_t i = code == Pointer ? 0 : code == Function ? 2 : 1; i < (code == Pointer ? 1 : operands.size()); ++i) {
    const TypeCode part = program_[as_type(operands[i])].code;
    const bool is_data = part != Void && part != Label && (part != Metadata || code == Function) &&
                         (part != Function || code == Pointer);
    if (!is_data || (code == Vector && (operands[0] == 0U || program_.width(as_type(operands[1])) == 0)))
      stream_.fail("a type holds one that it cannot");
  }

  const TypeId type = code == NamedStruct || code == Opaque
                          ? module_.types.add({code, name, module_.arena.copy(operands)})
                          : module_.type(code, operands);
  type_depths_.resize(module_.types.size());
  type_depths_[type] = depth;
  return type;
}

// Constants, which may refer to later ones of their block.

void Parser::read_constants() {
  const size_t first = module_.constants.size();
  TypeId type = module_.integer_type(32);
  while (stream_.next_record()) {
    if (stream_.code<ConstantCode>() == ConstantCode::SetType) {
      type = type_at(0);
      continue;
    }
    module_.constants.push_back(read_constant(type));
    values_.push_back({Value::Kind::Constant, static_cast<uint32_t>(module_.constants.size() - 1)});
  }
  constant_depths_.resize(module_.constants.size());
  for (size_t i = first; i < module_.constants.size(); ++i) {
    constant_depth({Value::Kind::Constant, static_cast<uint32_t>(i)}, 0);
    check_constant(module_.constants[i]);
  }
}

Constant Parser::read_constant(TypeId type) {
  Constant constant{type, stream_.code<ConstantCode>()};
  const auto value_at = [&](size_t field) {
    const uint64_t number = literal(stream_.field(field)).index();
    if (number < values_.size()) return values_[number];
    return Value{Value::Kind::Constant, literal(module_.constants.size() + number - values_.size()).index()};
  };
  OperandList operands;
  switch (constant.code) {
    case ConstantCode::Null:
    case ConstantCode::Undefined: break;
    case ConstantCode::Integer: constant.bits = unrotate_sign(stream_.field(0)); break;
    case ConstantCode::Float: constant.bits = stream_.field(0); break;
    case ConstantCode::String:
    case ConstantCode::TerminatedString:
    case ConstantCode::Data: constant.data = module_.arena.copy(stream_.fields()); break;
    case ConstantCode::Aggregate:
      for (size_t i = 0; i < stream_.fields().size(); ++i) operands.push_back(value_at(i));
      break;
    case ConstantCode::Cast: operands = {literal(stream_.field(0)), type_at(1), value_at(2)}; break;
    case ConstantCode::Element:
    case ConstantCode::InBoundsElement:
      operands.push_back(type_at(0));
      for (size_t i = 1; i == 1 || i < stream_.fields().size(); i += 2) {
        operands.append(OperandList{type_at(i), value_at(i + 1)});
      }
      break;
    default: stream_.fail("DXIL has no kind of constant {}", stream_.code<uint32_t>());
  }
  constant.operands = module_.arena.copy(operands);
  return constant;
}

// A cycle is too deep as well.
uint32_t Parser::constant_depth(Value value, uint32_t level) {
  if (value.kind() == Value::Kind::Local) stream_.fail("a constant refers to a function's value");
  if (value.kind() != Value::Kind::Constant) return 0;
  if (value.index() >= module_.constants.size()) stream_.fail("a constant refers to one that does not exist");
  uint32_t depth = constant_depths_[value.index()];
  if (level + depth > kDeepestNesting) stream_.fail("constants nest too deeply");
  if (depth != 0) return depth;
  for (const Operand operand : module_.constants[value.index()].operands) {
    depth = std::max(depth, constant_depth(operand, level + 1));
  }
  return constant_depths_[value.index()] = static_cast<uint8_t>(depth + 1);
}

void Parser::check_constant(const Constant& constant) const {
  const uint32_t parts = program_.part_count(constant.type);
  const TypeCode code = program_[constant.type].code;
  bool fits = true;
  switch (constant.code) {
    case ConstantCode::Integer: fits = code == TypeCode::Integer; break;
    case ConstantCode::Float: fits = code != TypeCode::Integer && program_.width(constant.type) != 0; break;
    case ConstantCode::Aggregate:
      fits = parts != 0 && constant.operands.size() == parts;
      for (uint32_t i = 0; fits && i < parts; ++i) {
        fits = program_.type_of(constant.operands[i]) == program_.part(constant.type, i);
      }
      break;
    case ConstantCode::String:
    case ConstantCode::TerminatedString:
    case ConstantCode::Data:
      fits = (code == TypeCode::Array || code == TypeCode::Vector) &&
             program_.width(program_.part(constant.type, 0)) != 0 &&
             constant.data.size() + (constant.code == ConstantCode::TerminatedString ? 1 : 0) == parts;
      break;
    default: break;
  }
  if (!fits) stream_.fail("a constant does not fit its type");
}

// Metadata.

void Parser::read_metadata() {
  constexpr uint64_t kMostKinds = 1 << 12;
  std::string_view name;
  bool follows_name = false;
  for (; stream_.next_record(); follows_name = stream_.code<MetadataCode>() == MetadataCode::Name) {
    if (follows_name != (stream_.code<MetadataCode>() == MetadataCode::NamedNode))
      stream_.fail("metadata and its name are apart");
    switch (stream_.code<MetadataCode>()) {
      case MetadataCode::Name: name = text(0); break;
      case MetadataCode::NamedNode: {
        SmallVector<MetadataId> nodes;
        for (const uint64_t number : stream_.fields()) nodes.push_back(metadata_numbered(number));
        module_.named_metadata.push_back({name, module_.arena.copy(nodes)});
        break;
      }
      case MetadataCode::Kind:
        if (stream_.field(0) >= kMostKinds) stream_.fail("there are too many kinds of metadata");
        module_.metadata_kinds.resize(std::max<size_t>(module_.metadata_kinds.size(), stream_.field(0) + 1));
        if (!std::exchange(module_.metadata_kinds[stream_.field(0)], text(1)).empty())
          stream_.fail("two kinds of metadata have one number");
        break;
      default:
        if (next_definition_ != 0) stream_.fail("the module's metadata follows a function");
        module_.metadata.add(read_metadata_node());
        program_.metadata_offsets.push_back(stream_.offset());
    }
  }
  if (follows_name) stream_.fail("metadata and its name are apart");
}

Metadata Parser::read_metadata_node() {
  Metadata node{stream_.code<MetadataCode>()};
  if (node.code == MetadataCode::String) {
    node.text = text(0);
  } else if (node.code == MetadataCode::Value) {
    node.value = value_numbered(stream_.field(1));
    node.type = type_at(0);
    if (node.type != program_.type_of(node.value) || stream_.fields().size() != 2)
      stream_.fail("metadata gives a value the wrong type");
  } else if (node.code == MetadataCode::Node || node.code == MetadataCode::DistinctNode) {
    SmallVector<MetadataId> children;
    for (const uint64_t field : stream_.fields()) children.push_back({literal(field).index() - 1});
    node.children = module_.arena.copy(children);
  } else if (node.code == MetadataCode::Location || node.code >= MetadataCode::GenericDebug) {
    stream_.field(0);
    node.fields = module_.arena.copy(stream_.fields());
  } else {
    stream_.fail("DXIL has no kind of metadata {}", stream_.code<uint32_t>());
  }
  return node;
}

MetadataId Parser::metadata_numbered(uint64_t number) const {
  if (number >= module_.metadata.size()) stream_.fail("there is no metadata {}", number);
  return {static_cast<uint32_t>(number)};
}

void Parser::check_metadata() const {
  for (const MetadataId id : module_.metadata.ids()) {
    for (const MetadataId child : module_.metadata[id].children) {
      if (child && child.index >= module_.metadata.size()) {
        program_.input.fail(program_.metadata_offsets[id.index], "there is no metadata {}", child.index);
      }
    }
  }
}

void Parser::read_symbols() {
  while (stream_.next_record()) {
    if (stream_.code<SymbolCode>() != SymbolCode::Value) stream_.fail("a module has no blocks to name");
    const Value global = value_numbered(stream_.field(0));
    if (global.kind() > Value::Kind::Function) stream_.fail("a constant cannot have a name");
    const size_t index = global.index();
    (global.kind() == Value::Kind::Variable ? module_.variables[index].name : module_.functions[index].name) = text(1);
  }
}

}  // namespace bitcode
}  // namespace sheen::dxil
