#include "dxil/bitcode/writer.h"

#include <array>
#include <bit>

#include "base/small_vector.h"
#include "dxil/bitcode/bitstream.h"

namespace sheen::dxil::bitcode {
namespace {

constexpr uint32_t kAbbreviation = BitstreamWriter::kFirstAbbreviation;  // No block has more than one.
constexpr uint32_t kTextCodeWidth = 5;

// The sign goes in the low bit.
uint64_t rotate_sign(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return value < 0 ? (0 - bits) << 1 | 1 : bits << 1;
}

class Writer {
 public:
  explicit Writer(const Module& module) : module_(module), stream_(expected_words(module)) {
    first_[index(Operand::Kind::Function)] = static_cast<uint32_t>(module.variables.size());
    first_[index(Operand::Kind::Constant)] = static_cast<uint32_t>(module.variables.size() + module.functions.size());
    first_[index(Operand::Kind::Local)] =
        first_[index(Operand::Kind::Constant)] + static_cast<uint32_t>(module.constants.size());
  }

  std::vector<uint32_t> run() {
    stream_.fixed(kMagic, 32);
    stream_.block(BlockCode::Module, [&] {
      stream_.record(ModuleCode::Version, {1});
      if (!module_.attribute_lists.empty()) write_attributes();
      stream_.block(BlockCode::Types, [&] { write_types(); });
      write_globals();
      stream_.block(BlockCode::Constants, [&] { write_constants(); });
      stream_.block(BlockCode::Metadata, [&] { write_metadata(); });
      stream_.block(BlockCode::Symbols, [&] { write_symbols(); });
      for (const Function& function : module_.functions) {
        if (function.body.block_count != 0) stream_.block(BlockCode::Function, [&] { write_body(function.body); });
      }
    });
    return stream_.finish();
  }

 private:
  static size_t index(Operand::Kind kind) { return static_cast<size_t>(kind); }
  static size_t expected_words(const Module& module) {
    size_t words = 256 + 4 * (module.types.size() + module.metadata.size()) + module.constants.size();
    for (const Function& function : module.functions) words += 8 + function.body.operands.size() / 2;
    return words;
  }

  uint32_t absolute(Operand operand) const { return first_[index(operand.kind())] + operand.index(); }

  template <class Code>
  void write_absolute(Code code, Operands operands) {
    stream_.begin_record(code, operands.size());
    for (const Operand operand : operands) stream_.field(absolute(operand));
  }

  template <class Code>
  void write_numbers(Code code, std::span<const uint64_t> numbers) {
    stream_.begin_record(code, numbers.size());
    for (const uint64_t number : numbers) stream_.field(number);
  }

  void abbreviate_text() {
    stream_.abbreviate({{FieldForm::Fixed, kTextCodeWidth}, {FieldForm::Array}, {FieldForm::Fixed, 8}});
  }
  template <class Code>
  void write_text(Code code, std::string_view text) {
    stream_.begin_entry(kAbbreviation);
    stream_.fixed(static_cast<uint64_t>(code), kTextCodeWidth);
    stream_.bytes(text);
  }

  // A list has a group for each target.
  void write_attributes() {
    enum : uint8_t { kList = 2, kGroup = 3 };
    SmallVector<uint64_t> last_groups{0};
    stream_.block(BlockCode::AttributeGroups, [&] {
      for (const std::span<const FunctionAttribute> list : module_.attribute_lists) {
        uint64_t group = last_groups.back();
        for (size_t i = 0; i < list.size();) {
          SmallVector<uint64_t, 64> fields{++group, list[i].target};
          for (; i < list.size() && list[i].target == fields[1]; ++i) append_attribute(fields, list[i]);
          write_numbers(kGroup, fields);
        }
        last_groups.push_back(group);
      }
    });
    stream_.block(BlockCode::AttributeLists, [&] {
      for (size_t i = 1; i < last_groups.size(); ++i) {
        stream_.begin_record(kList, last_groups[i] - last_groups[i - 1]);
        for (uint64_t group = last_groups[i - 1]; group < last_groups[i];) stream_.field(++group);
      }
    });
  }

  static void append_attribute(SmallVector<uint64_t, 64>& fields, const FunctionAttribute& attribute) {
    const auto add = [&](auto field) { fields.push_back(static_cast<uint64_t>(field)); };
    const auto add_text = [&](std::string_view text) {
      for (const char c : text) add(static_cast<uint8_t>(c));
      add(0);
    };
    if (attribute.kind != Attribute::Text) {
      add(attribute.number == 0 ? AttributeForm::Flag : AttributeForm::Number);
      add(attribute.kind);
      if (attribute.number != 0) add(attribute.number);
      return;
    }
    add(attribute.value.empty() ? AttributeForm::Key : AttributeForm::KeyAndValue);
    add_text(attribute.key);
    if (!attribute.value.empty()) add_text(attribute.value);
  }

  void write_types() {
    abbreviate_text();
    stream_.record(TypeCode::Count, {module_.types.size()});
    for (const Type& type : module_.types) {
      if (!type.name.empty()) write_text(TypeCode::StructName, type.name);
      write_absolute(type.code, type.operands);
    }
  }

  void write_globals() {
    constexpr uint32_t kExplicitType = 2;
    abbreviate_text();
    write_text(ModuleCode::Triple, module_.triple);
    write_text(ModuleCode::DataLayout, module_.data_layout);
    for (const Variable& variable : module_.variables) {
      stream_.record(
          ModuleCode::Variable,
          {variable.type.index, (variable.is_constant ? 1 : 0) | kExplicitType | variable.address_space << 2,
           variable.initializer ? absolute(variable.initializer) + 1 : 0, static_cast<uint64_t>(variable.linkage),
           std::bit_width(variable.alignment), 0, 0, 0, variable.has_unnamed_address ? 1U : 0U});
    }
    for (const Function& function : module_.functions) {
      const uint64_t is_declaration = function.body.block_count == 0 ? 1 : 0;
      stream_.record(ModuleCode::Function,
                     {function.type.index, 0, is_declaration, static_cast<uint64_t>(function.linkage),
                      function.attributes, std::bit_width(function.alignment), 0, 0, 0, 0, 0, 0, 0, 0, 0});
    }
  }

  void write_constants() {
    TypeId type;
    for (const Constant& constant : module_.constants) {
      if (constant.type != type) stream_.record(ConstantCode::SetType, {constant.type.index});
      type = constant.type;
      switch (constant.code) {
        case ConstantCode::Integer:
          stream_.record(constant.code, {rotate_sign(static_cast<int64_t>(constant.bits))});
          break;
        case ConstantCode::Float: stream_.record(constant.code, {constant.bits}); break;
        case ConstantCode::String:
        case ConstantCode::TerminatedString:
        case ConstantCode::Data: write_numbers(constant.code, constant.data); break;
        default: write_absolute(constant.code, constant.operands);
      }
    }
  }

  void write_metadata() {
    abbreviate_text();
    for (const Metadata& metadata : module_.metadata) {
      if (metadata.code == MetadataCode::String) {
        write_text(metadata.code, metadata.text);
      } else if (metadata.code == MetadataCode::Value) {
        stream_.record(metadata.code, {metadata.type.index, absolute(metadata.value)});
      } else if (!metadata.fields.empty()) {
        write_numbers(metadata.code, metadata.fields);
      } else {
        stream_.begin_record(metadata.code, metadata.children.size());
        for (const MetadataId child : metadata.children) stream_.field(child ? child.index + 1 : 0);
      }
    }
    for (const NamedMetadata& named : module_.named_metadata) {
      write_text(MetadataCode::Name, named.name);
      stream_.begin_record(MetadataCode::NamedNode, named.nodes.size());
      for (const MetadataId node : named.nodes) stream_.field(node.index);
    }
    uint32_t kind = 0;
    for (const std::string_view name : module_.metadata_kinds) {
      stream_.begin_record(MetadataCode::Kind, name.size() + 1);
      stream_.field(kind++);
      for (const char c : name) stream_.field(static_cast<uint8_t>(c));
    }
  }

  // A reader renames the later of two equal names, so functions come first.
  void write_symbols() {
    stream_.abbreviate({{FieldForm::Literal, static_cast<uint32_t>(SymbolCode::Value)},
                        {FieldForm::Variable, 6},
                        {FieldForm::Array},
                        {FieldForm::Fixed, 8}});
    const auto write_names = [&](const auto& globals, Operand::Kind kind) {
      uint32_t number = first_[index(kind)];
      for (const auto& global : globals) {
        stream_.begin_entry(kAbbreviation);
        stream_.field(number++);
        stream_.bytes(global.name);
      }
    };
    write_names(module_.functions, Operand::Kind::Function);
    write_names(module_.variables, Operand::Kind::Variable);
  }

  void write_body(const Body& body) {
    stream_.abbreviate({{FieldForm::Literal, static_cast<uint32_t>(InstructionCode::Call)},
                        {FieldForm::Variable, 6},
                        {FieldForm::Literal, kExplicitCalleeType},
                        {FieldForm::Array},
                        {FieldForm::Variable, 6}});
    stream_.record(InstructionCode::BlockCount, {body.block_count});
    if (!body.local_metadata.empty()) stream_.block(BlockCode::Metadata, [&] { write_local_metadata(body); });
    uint32_t next_value = first_[index(Operand::Kind::Local)] + body.parameter_count;
    const Operand* operands = body.operands.data();
    auto location = body.locations.begin();
    for (const Instruction& instruction : body.instructions) {
      const Operands fields{operands, instruction.operand_count};
      if (body.value_types.empty() || !write_with_types(instruction.code, fields, next_value, body)) {
        write_instruction(instruction.code, fields, next_value);
      }
      operands += instruction.operand_count;
      next_value += instruction.gives_value ? 1 : 0;
      if (location == body.locations.end() || &body.instructions[location->instruction] != &instruction) continue;
      stream_.record(InstructionCode::Location,
                     {location->line, location->column, location->scope.index + 1, location->inlined_at.index + 1});
      ++location;
    }
    if (!body.names.empty()) stream_.block(BlockCode::Symbols, [&] { write_local_names(body); });
    if (body.attachments.empty()) return;
    stream_.block(BlockCode::Attachments, [&] {
      for (const Attachment& attachment : body.attachments) {
        stream_.record(MetadataCode::Attachment, {attachment.instruction, attachment.kind, attachment.node.index});
      }
    });
  }

  void write_local_metadata(const Body& body) {
    for (const Value local : body.local_metadata) {
      stream_.record(MetadataCode::Value, {body.value_types[local.index()].index, absolute(local)});
    }
  }

  void write_local_names(const Body& body) {
    for (const LocalName& name : body.names) {
      stream_.begin_record(name.is_block ? SymbolCode::Block : SymbolCode::Value, name.text.size() + 1);
      stream_.field(name.is_block ? name.index : absolute({Operand::Kind::Local, name.index}));
      for (const char c : name.text) stream_.field(static_cast<uint8_t>(c));
    }
  }

  // Writes nothing unless the instruction uses a later value whose type a reader needs.
  bool write_with_types(InstructionCode code, Operands operands, uint32_t here, const Body& body) {
    SmallVector<uint64_t> fields;
    for (size_t i = 0; i < operands.size(); ++i) {
      const Operand operand = operands[i];
      fields.push_back(operand.kind() == Operand::Kind::Literal ? operand.index() : here - absolute(operand));
      if (shape_of(code).letter(i) != 'V' || absolute(operand) < here) continue;
      fields.push_back(body.value_types[operand.index()].index);
    }
    if (fields.size() != operands.size()) write_numbers(code, fields);
    return fields.size() != operands.size();
  }

  // Most values are written as a distance back from the instruction.
  void write_instruction(InstructionCode code, Operands operands, uint32_t here) {
    const auto relative = [&](Operand operand) {
      return operand.kind() == Operand::Kind::Literal ? operand.index() : here - absolute(operand);
    };
    if (code == InstructionCode::Allocate) return write_absolute(code, operands);
    if (code == InstructionCode::Call && operands[1] == Operand{kExplicitCalleeType}) {
      stream_.begin_entry(kAbbreviation);
      stream_.field(operands[0].index());
      operands = operands.subspan(2);
      stream_.field(operands.size());
    } else {
      stream_.begin_record(code, operands.size());
    }
    if (code == InstructionCode::Phi) {
      for (const Operand operand : operands) {
        const bool is_literal = operand.kind() == Operand::Kind::Literal;
        stream_.field(is_literal ? operand.index() : rotate_sign(static_cast<int32_t>(relative(operand))));
      }
    } else if (code == InstructionCode::Switch) {
      for (size_t i = 0; i < operands.size(); ++i)
        stream_.field(i == 1 ? relative(operands[i]) : absolute(operands[i]));
    } else {
      for (const Operand operand : operands) stream_.field(relative(operand));
    }
  }

  const Module& module_;
  BitstreamWriter stream_;
  std::array<uint32_t, static_cast<size_t>(Operand::Kind::None)> first_{};  // The number of each kind's first value.
};

}  // namespace

std::vector<uint32_t> write(const Module& module) { return Writer(module).run(); }

}  // namespace sheen::dxil::bitcode
