#include "tests/harness/bitcode_listing.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "base/format.h"
#include "base/half.h"
#include "dxil/bitcode/codes.h"
#include "dxil/ops.h"

namespace sheen::test {
namespace {

using namespace dxil::bitcode;  // NOLINT(google-build-using-namespace): nearly every line names a code.
using Fields = std::vector<uint64_t>;
using Texts = std::vector<std::string>;

struct Record {
  uint64_t code = 0;
  Fields fields;

  std::string text(size_t first = 0) const { return {fields.begin() + static_cast<ptrdiff_t>(first), fields.end()}; }
};

struct Block {
  BlockCode code{};
  std::vector<Record> records;
  std::vector<Block> blocks;
};

class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  Block read_module() {
    EXPECT_EQ(fixed(32), 0xdec04342);
    EXPECT_EQ(fixed(2), kEnterBlock);
    Block module = read_block();
    EXPECT_EQ(position_, bytes_.size() * 8);
    return module;
  }

 private:
  enum : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kUnabbreviated };
  enum : uint8_t { kLiteral, kFixed, kVariable, kArray };
  using Form = std::pair<uint64_t, uint64_t>;

  uint64_t fixed(uint64_t width) {
    uint64_t value = 0;
    for (uint64_t i = 0; i < width; ++i, ++position_) {
      value |= static_cast<uint64_t>((bytes_.at(position_ / 8) >> (position_ % 8)) & 1) << i;
    }
    return value;
  }
  uint64_t variable(uint64_t width) {
    const uint64_t low = fixed(width - 1);
    return fixed(1) == 0 ? low : low | variable(width) << (width - 1);
  }
  uint64_t field(Form form) {
    return form.first == kLiteral ? form.second : form.first == kFixed ? fixed(form.second) : variable(form.second);
  }
  void align() { position_ = (position_ + 31) / 32 * 32; }

  std::vector<Form> read_abbreviation() {
    std::vector<Form> forms(variable(5));
    for (auto& [kind, value] : forms) {
      kind = fixed(1) == 1 ? uint64_t{kLiteral} : fixed(3);
      if (kind != kArray) value = variable(kind == kLiteral ? 8 : 5);
    }
    return forms;
  }

  Record read_record(const std::vector<Form>& forms) {
    Record record{field(forms[0])};
    for (size_t i = 1; i < forms.size(); ++i) {
      uint64_t count = 1;
      if (forms[i].first == kArray) {
        count = variable(6);
        ++i;
      }
      for (; count > 0; --count) record.fields.push_back(field(forms[i]));
    }
    return record;
  }

  Block read_block() {
    Block block{static_cast<BlockCode>(variable(8))};
    const uint64_t width = variable(4);
    align();
    const uint64_t words = fixed(32);
    const uint64_t end = position_ + words * 32;
    std::vector<std::vector<Form>> abbreviations{{{kVariable, 6}, {kArray, 0}, {kVariable, 6}}};
    for (uint64_t entry = fixed(width); entry != kEndBlock; entry = fixed(width)) {
      if (entry == kEnterBlock) {
        block.blocks.push_back(read_block());
      } else if (entry == kDefineAbbreviation) {
        abbreviations.push_back(read_abbreviation());
      } else {
        block.records.push_back(read_record(abbreviations.at(entry - kUnabbreviated)));
      }
    }
    align();
    EXPECT_EQ(position_, end);
    return block;
  }

  std::string_view bytes_;
  uint64_t position_ = 0;
};

std::string join(const Texts& texts) { return fmt::to_string(fmt::join(texts, ", ")); }
int64_t unrotate(uint64_t field) { return static_cast<int64_t>((field & 1) != 0 ? 0 - (field >> 1) : field >> 1); }

class Lister {
 public:
  BitcodeListing run(const Block& module) {
    for_each_record(module, BlockCode::Types, [&](const Record& record) { read_type(record); });
    for_each_record(module, BlockCode::Symbols, [&](const Record& record) {
      values_.resize(std::max<size_t>(values_.size(), record.fields[0] + 1));
      values_[record.fields[0]] = "@" + record.text(record.fields[1] == 1 ? 2 : 1);  // A mangled name starts with a 1.
    });
    for_each_record(module, BlockCode::Constants, [&](const Record& record) { read_constant(record); });
    for_each_record(module, BlockCode::Metadata, [&](const Record& record) { read_metadata(record); });

    auto body = std::ranges::find(module.blocks, BlockCode::Function, &Block::code);
    size_t global = 0;
    for (const Record& record : module.records) {
      const Fields& fields = record.fields;
      if (static_cast<ModuleCode>(record.code) == ModuleCode::Variable) {
        listing_.code += format("{}{}: {} = {}\n", fields[1] >> 2 == 0 ? "" : "groupshared ", values_[global++],
                                types_[fields[0]], fields[2] == 0 ? "external" : values_[fields[2] - 1]);
      } else if (static_cast<ModuleCode>(record.code) == ModuleCode::Function) {
        if (fields[2] == 0) list_function(values_[global], parameters_[fields[0]], *body++);
        ++global;
      }
    }
    return listing_;
  }

 private:
  template <class Visit>
  static void for_each_record(const Block& parent, BlockCode code, Visit visit) {
    for (const Block& block : parent.blocks) {
      if (block.code == code) std::ranges::for_each(block.records, visit);
    }
  }

  // A function type is named by its result.
  void read_type(const Record& record) {
    const Fields& fields = record.fields;
    switch (static_cast<TypeCode>(record.code)) {
      case TypeCode::Count: return;
      case TypeCode::StructName: pending_name_ = record.text(); return;
      case TypeCode::NamedStruct: return types_.push_back(pending_name_);
      case TypeCode::Void: types_.emplace_back("void"); return;
      case TypeCode::Half: types_.emplace_back("f16"); return;
      case TypeCode::Float: types_.emplace_back("f32"); return;
      case TypeCode::Double: types_.emplace_back("f64"); return;
      case TypeCode::Integer: return types_.push_back(format("i{}", fields[0]));
      case TypeCode::Pointer: return types_.push_back(types_[fields[0]] + "*");
      case TypeCode::Array: return types_.push_back(format("{}[{}]", types_[fields[1]], fields[0]));
      case TypeCode::Vector: return types_.push_back(format("{}x{}", types_[fields[1]], fields[0]));
      default:
        for (size_t i = 2; i < fields.size(); ++i)
          parameters_[types_.size()].push_back(format("%{}: {}", i - 2, types_[fields[i]]));
        return types_.push_back(std::string(types_[fields[1]]));
    }
  }

  std::string number(uint64_t bits) const {
    if (constant_type_ == "f16") return format("{}h", half_to_double(static_cast<uint16_t>(bits)));
    if (constant_type_ == "f32") return format("{}f", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    if (constant_type_ == "f64") return format("{}L", std::bit_cast<double>(bits));
    if (constant_type_ == "i1") return bits == 0 ? "false" : "true";
    return std::to_string(static_cast<int64_t>(bits));
  }

  void read_constant(const Record& record) {
    const Fields& fields = record.fields;
    Texts parts;
    switch (static_cast<ConstantCode>(record.code)) {
      case ConstantCode::SetType: constant_type_ = types_[fields[0]]; return;
      case ConstantCode::Null: return values_.push_back(number(0));
      case ConstantCode::Undefined: return values_.push_back(constant_type_.size() <= 3 ? "_" : constant_type_);
      case ConstantCode::Integer: return values_.push_back(number(static_cast<uint64_t>(unrotate(fields[0]))));
      case ConstantCode::Float: return values_.push_back(number(fields[0]));
      case ConstantCode::InBoundsElement:
        return values_.push_back(format("{}[{}]", values_[fields[2]], values_[fields[6]]));
      case ConstantCode::Cast: return values_.push_back(std::string(values_[fields[2]]));
      case ConstantCode::Aggregate:
        for (const uint64_t field : fields) parts.push_back(values_[field]);
        break;
      case ConstantCode::Data: {
        const std::string array_type = std::exchange(constant_type_, constant_type_.substr(0, 3));
        for (const uint64_t field : fields) parts.push_back(number(field));
        constant_type_ = array_type;
        break;
      }
      default: break;  // Only the reader meets the others.
    }
    values_.push_back("{" + join(parts) + "}");
  }

  void read_metadata(const Record& record) {
    const Fields& fields = record.fields;
    switch (static_cast<MetadataCode>(record.code)) {
      case MetadataCode::String: return metadata_.push_back({'"' + record.text() + '"'});
      case MetadataCode::Value: return metadata_.push_back({values_[fields[1]]});
      case MetadataCode::Name: pending_name_ = record.text(); return;
      case MetadataCode::NamedNode: listing_.named_metadata[pending_name_] = metadata_[fields[0]]; return;
      case MetadataCode::Kind: return kinds_.push_back(record.text(1));
      default: break;
    }
    MetadataTree node;
    Texts texts;
    for (const uint64_t field : fields) {
      node.children.push_back(field == 0                 ? MetadataTree{"null"}
                              : field > metadata_.size() ? MetadataTree{"self"}
                                                         : metadata_[field - 1]);
      texts.push_back(node.children.back().text);
    }
    node.text = "(" + join(texts) + ")";
    metadata_.push_back(node);
  }

  void list_function(const std::string& name, const Texts& parameters, const Block& body) {
    std::map<size_t, std::string> attachments;
    for_each_record(body, BlockCode::Attachments, [&](const Record& record) {
      attachments[record.fields[0]] += format(" !{} {}", kinds_[record.fields[1]], metadata_[record.fields[2]].text);
    });
    listing_.code += name + (parameters.empty() ? "" : "(" + join(parameters) + ")") + ":\n";
    next_value_ = values_.size() + parameters.size();
    uint64_t blocks = 0;
    for (size_t i = 1; i < body.records.size(); ++i) {
      const auto code = static_cast<InstructionCode>(body.records[i].code);
      const Fields& fields = body.records[i].fields;
      const bool ends_block = code >= InstructionCode::Return && code <= InstructionCode::Switch;
      const bool is_void = ends_block || code == InstructionCode::Store ||
                           (code == InstructionCode::Call && types_[fields[2]] == "void");
      listing_.code +=
          format("  {}{}{}\n", is_void ? "" : value(0) + " = ", instruction(code, fields), attachments[i - 1]);
      next_value_ += is_void ? 0 : 1;
      if (ends_block && ++blocks < body.records[0].fields[0]) listing_.code += format("b{}:\n", blocks);
    }
    EXPECT_EQ(blocks, body.records[0].fields[0]);
  }

  std::string value(uint64_t distance) const {
    const uint64_t number = next_value_ - distance;
    return number < values_.size() ? values_[number] : format("%{}", number - values_.size());
  }

  std::string call(const Fields& fields) const {
    const std::string callee = value(fields[3]);
    Texts arguments;
    for (const uint64_t field : std::span(fields).subspan(4)) arguments.push_back(value(field));
    if (!callee.starts_with("@dx.op.")) return format("{}({})", callee, join(arguments));
    const dxil::DxOpInfo& op = dxil::info(static_cast<dxil::DxOp>(std::stoi(arguments[0])));
    const std::string expected = format("@dx.op.{}", op.class_name);
    EXPECT_TRUE(callee.starts_with(expected)) << callee;
    arguments.erase(arguments.begin());
    return format("{}{}({})", op.name, callee.substr(expected.size()), join(arguments));
  }

  std::string instruction(InstructionCode code, const Fields& fields) const {
    static constexpr const char* kBinary[] = {"add", "sub",  "mul",  "udiv", "div", "urem", "rem",
                                              "shl", "lshr", "ashr", "and",  "or",  "xor"};
    static constexpr const char* kCasts[] = {"trunc",  "zext",    "sext",  "fptoui", "fptosi", "uitofp",
                                             "sitofp", "fptrunc", "fpext", "",       "",       "bitcast"};
    static constexpr const char* kAtomics[] = {"exchange", "add",  "sub",  "and",  "nand", "or",
                                               "xor",      "smax", "smin", "umax", "umin"};
    const std::map<uint64_t, const char*> predicates{{1, "oeq"}, {4, "olt"},  {5, "ole"},  {14, "une"}, {32, "eq"},
                                                     {33, "ne"}, {36, "ult"}, {37, "ule"}, {40, "slt"}, {41, "sle"}};
    const auto at = [&](size_t i) { return value(fields[i]); };
    const char* fast = fields.size() == 4 ? " fast" : "";
    Texts list;
    switch (code) {
      case InstructionCode::Binary: return format("{}{} {}, {}", kBinary[fields[2]], fast, at(0), at(1));
      case InstructionCode::Compare: return format("{}{} {}, {}", predicates.at(fields[2]), fast, at(0), at(1));
      case InstructionCode::Cast: return format("{} {} to {}", kCasts[fields[2]], at(0), types_[fields[1]]);
      case InstructionCode::Select: return format("select {}, {}, {}", at(2), at(0), at(1));
      case InstructionCode::ExtractValue: return format("{}.{}", at(0), fields[1]);
      case InstructionCode::ExtractElement: return format("{}[{}]", at(0), at(1));
      case InstructionCode::InsertElement:
      case InstructionCode::Shuffle: {
        const char* name = code == InstructionCode::Shuffle ? "shuffle" : "insert";
        return format("{} {}, {}, {}", name, at(0), at(1), at(2));
      }
      case InstructionCode::Allocate: return format("alloca {}", types_[fields[0]]);
      case InstructionCode::Element: {
        std::string text = format("&{}", at(2));
        for (size_t i = 4; i < fields.size(); ++i) text += format("[{}]", at(i));
        return text;
      }
      case InstructionCode::Load: return format("load {}", at(0));
      case InstructionCode::Store: return format("store {}, {}", at(0), at(1));
      case InstructionCode::Atomic: return format("atomic {} {}, {}", kAtomics[fields[2]], at(0), at(1));
      case InstructionCode::CompareExchange: return format("cmpxchg {}, {}, {}", at(0), at(1), at(2));
      case InstructionCode::Call: return call(fields);
      case InstructionCode::Branch:
        return fields.size() == 1 ? format("br b{}", fields[0])
                                  : format("br {}, b{}, b{}", at(2), fields[0], fields[1]);
      case InstructionCode::Switch:
        for (size_t i = 3; i < fields.size(); i += 2)
          list.push_back(format("{}: b{}", values_[fields[i]], fields[i + 1]));
        return format("switch {}, {}, default: b{}", at(1), join(list), fields[2]);
      case InstructionCode::Phi:
        for (size_t i = 1; i < fields.size(); i += 2) {
          list.push_back(format("b{}: {}", fields[i + 1], value(static_cast<uint64_t>(unrotate(fields[i])))));
        }
        return "phi " + join(list);
      default: return fields.empty() ? "ret" : "ret " + at(0);
    }
  }

  BitcodeListing listing_;
  Texts types_;
  Texts values_;
  std::map<size_t, Texts> parameters_;  // By function type.
  Texts kinds_;
  std::vector<MetadataTree> metadata_;
  std::string pending_name_;
  std::string constant_type_;
  uint64_t next_value_ = 0;
};

}  // namespace

BitcodeListing list_bitcode(std::string_view bitcode) { return Lister().run(BitReader(bitcode).read_module()); }

}  // namespace sheen::test
