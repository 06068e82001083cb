// Globals, functions and instructions as LLVM 3.7's text.
#include <algorithm>

#include "dxil/read/list/listing.h"
#include "dxil/read/list/metadata_printer.h"

namespace sheen::dxil::lister {
namespace {

using bitcode::FunctionAttribute;
using bitcode::InstructionCode;
using bitcode::Operands;

// In the order that they are shown.
struct AttributeName {
  uint8_t number;
  std::string_view name;
};
constexpr AttributeName kAttributeNames[] = {
    {1, "align"},      {2, "alwaysinline"}, {45, "argmemonly"}, {43, "convergent"},  {41, "dereferenceable"},
    {4, "inlinehint"}, {9, "noalias"},      {11, "nocapture"},  {12, "noduplicate"}, {14, "noinline"},
    {39, "nonnull"},   {17, "noreturn"},    {18, "nounwind"},   {37, "optnone"},     {20, "readnone"},
    {21, "readonly"},  {22, "returned"},    {24, "signext"},    {29, "sret"},        {34, "zeroext"},
};

constexpr std::string_view kLinkageNames =
    "- weak appending internal linkonce - - extern_weak common private weak_odr linkonce_odr available_externally - - "
    "- "
    "weak weak_odr linkonce linkonce_odr";
constexpr std::string_view kOrderings = "- unordered monotonic acquire release acq_rel seq_cst";
constexpr size_t kCommentColumn = 50;

std::string with_space(std::string_view word) { return word.empty() ? "" : format("{} ", word); }
std::string alignment_text(uint64_t bytes) { return bytes == 0 ? "" : format(", align {}", bytes); }

// What functions share.
struct ModuleText {
  explicit ModuleText(const Program& source) : program(source), speller(source), metadata(source, speller) {}

  // Those of one target, with a space after each.
  std::string attributes(uint32_t list, uint32_t target, bool has_texts = true) const {
    std::string text;
    const auto all = list == 0 ? std::span<const FunctionAttribute>{} : program.module.attribute_lists[list - 1];
    for (const AttributeName& known : kAttributeNames) {
      for (const FunctionAttribute& it : all) {
        if (it.target != target || static_cast<uint8_t>(it.kind) != known.number) continue;
        text += format(it.number == 0 ? "{} " : known.name == "align" ? "{} {} " : "{}({}) ", known.name, it.number);
      }
    }
    for (const FunctionAttribute& it : all) {
      if (!has_texts || it.target != target || it.kind != bitcode::Attribute::Text) continue;
      text += format("\"{}\"{} ", it.key, it.value.empty() ? "" : format("=\"{}\"", it.value));
    }
    return text;
  }

  // As in " #0", or nothing.
  std::string attribute_group(uint32_t list) {
    const std::string text = attributes(list, FunctionAttribute::kWholeFunction);
    if (text.empty()) return {};
    const size_t number = std::ranges::find(groups, text) - groups.begin();
    if (number == groups.size()) groups.push_back(text);
    return format(" #{}", number);
  }

  const Program& program;
  Speller speller;
  MetadataPrinter metadata;
  std::vector<std::string> groups;
};

class FunctionPrinter {
 public:
  FunctionPrinter(ModuleText& module, uint32_t index)
      : module_(module),
        program_(module.program),
        index_(index),
        function_(program_.module.functions[index]),
        body_(function_.body),
        value_names_(body_.value_count),
        block_names_(body_.block_count),
        predecessors_(body_.block_count) {}

  std::string run() {
    name_locals();
    std::string text = heading();
    if (body_.block_count == 0) return text + '\n';
    text += " {";
    std::vector<bitcode::Attachment> attachments = body_.attachments;
    std::ranges::stable_sort(attachments, {}, [](const auto& it) { return std::pair(it.instruction, it.kind); });
    auto attachment = attachments.begin();
    auto location = body_.locations.begin();
    for_each_instruction([&](const Position& at) {
      if (at.starts_block) text += label(at.block);
      if (at.gives_value) type(body_.value_types[at.value]);  // Structs are listed in the order of their first use.
      text += at.gives_value ? format("  {} = ", value_names_[at.value]) : "  ";
      text += instruction(at);
      const bool is_located = location != body_.locations.end() && location->instruction == at.instruction;
      if (is_located) text += ", !dbg " + module_.metadata.mention(*location);
      for (; attachment != attachments.end() && attachment->instruction == at.instruction; ++attachment) {
        text += format(", !{} {}", program_.module.metadata_kinds[attachment->kind],
                       module_.metadata.mention(attachment->node));
      }
      text += comment(at, is_located ? &*location++ : nullptr) + '\n';
    });
    return text + "}\n";
  }

 private:
  struct Position {
    uint32_t instruction = 0;
    uint32_t block = 0;
    uint32_t value = 0;
    bool starts_block = true;
    bool gives_value = false;
    InstructionCode code{};
    Operands operands;
  };

  template <class Visit>
  void for_each_instruction(Visit visit) const {
    Position at{.value = body_.parameter_count, .operands = Operands(body_.operands).first(0)};
    for (const bitcode::Instruction& it : body_.instructions) {
      at.code = it.code;
      at.gives_value = it.gives_value;
      at.operands = {at.operands.data() + at.operands.size(), it.operand_count};
      visit(at);
      ++at.instruction;
      at.starts_block = ends_block(it.code);
      at.block += at.starts_block ? 1 : 0;
      at.value += it.gives_value ? 1 : 0;
    }
  }

  // Blocks and values without names share one sequence of numbers.
  void name_locals() {
    for (const bitcode::LocalName& name : body_.names) {
      (name.is_block ? block_names_ : value_names_)[name.index] = '%' + identifier(name.text);
    }
    uint32_t next = 0;
    const auto number = [&](std::string& name) {
      if (name.empty()) name = format("%{}", next++);
    };
    for (uint32_t i = 0; i < body_.parameter_count; ++i) number(value_names_[i]);
    for_each_instruction([&](const Position& at) {
      if (at.starts_block) number(block_names_[at.block]);
      if (at.gives_value) number(value_names_[at.value]);
      for (size_t i = 0; ends_block(at.code) && i < at.operands.size(); ++i) {
        if (shape_of(at.code).letter(i) == 'b') predecessors_[at.operands[i].index()].push_back(at.block);
      }
    });
  }

  std::string heading() {
    type(function_.type);
    const Operands types = program_[function_.type].operands;
    std::string parameters;
    for (uint32_t i = 0; i + 2 < types.size(); ++i) {
      std::string parameter = with_space(type(as_type(types[i + 2]))) + module_.attributes(function_.attributes, i + 1);
      if (body_.block_count != 0) parameter += with_space(value_names_[i]);
      parameter.pop_back();
      add_item(parameters, parameter);
    }
    std::string summary = module_.attributes(function_.attributes, FunctionAttribute::kWholeFunction, false);
    if (!summary.empty()) summary = format("; Function Attrs: {}\n", summary.substr(0, summary.size() - 1));
    return format("\n{}{} {}{}{} {}({}){}{}", summary, body_.block_count == 0 ? "declare" : "define",
                  with_space(nth_word(kLinkageNames, static_cast<size_t>(function_.linkage), "")),
                  module_.attributes(function_.attributes, 0), type(as_type(types[1])),
                  module_.speller.value({bitcode::Value::Kind::Function, index_}), parameters,
                  module_.attribute_group(function_.attributes),
                  function_.alignment == 0 ? "" : format(" align {}", function_.alignment));
  }

  std::string label(uint32_t block) const {
    const std::string name = block_names_[block].substr(1);
    const bool is_numbered = name.find_first_of("0123456789") == 0;
    if (block == 0) return is_numbered ? "\n" : format("\n{}:\n", name);
    if (predecessors_[block].empty())
      return format("{}{:<{}}; No predecessors!\n", is_numbered ? "" : "\n", is_numbered ? "" : name + ':',
                    kCommentColumn);
    std::string list;
    for (size_t i = predecessors_[block].size(); i-- > 0;) add_item(list, block_names_[predecessors_[block][i]]);
    return format("\n{:<{}} ; preds = {}\n", is_numbered ? "; <label>:" + name : name + ':', kCommentColumn - 1, list);
  }

  const std::string& type(bitcode::TypeId id) { return module_.speller.type(id); }
  std::string value(bitcode::Value it) {
    return it.kind() == bitcode::Value::Kind::Local ? value_names_[it.index()] : module_.speller.value(it);
  }
  std::string typed(bitcode::Value it, std::string_view attributes = "") {
    if (it.kind() != bitcode::Value::Kind::Metadata) {
      const std::string& spelled = type(program_.type_of(it, body_));
      return format("{} {}{}", spelled, attributes, value(it));
    }
    const uint32_t count = program_.module.metadata.size();
    return "metadata " + (it.index() < count ? module_.metadata.mention(bitcode::MetadataId{it.index()})
                                             : typed(body_.local_metadata[it.index() - count]));
  }
  // Numbers among them are shown plain.
  std::string typed(Operands operands) {
    std::string list;
    for (const bitcode::Operand it : operands) {
      add_item(list, it.kind() == bitcode::Value::Kind::Literal ? std::to_string(it.index()) : typed(it));
    }
    return list;
  }
  std::string target(bitcode::Operand block) const { return "label " + block_names_[block.index()]; }
  static std::string aligned(bitcode::Operand power) { return alignment_text(uint64_t{1} << power.index() % 32 >> 1); }

  std::string arithmetic(const Position& at) {
    const Operands operands = at.operands;
    const uint32_t code = operands[2].index();
    const bitcode::TypeId left = program_.type_of(operands[0], body_);
    const bitcode::TypeId scalar = program_[left].code == bitcode::TypeCode::Vector ? program_.part(left, 0) : left;
    const bool is_float = program_[scalar].code != bitcode::TypeCode::Integer && program_.width(scalar) != 0;
    const std::string_view name = nth_word(
        is_float ? "fadd fsub fmul - fdiv - frem" : "add sub mul udiv sdiv urem srem shl lshr ashr and or xor", code);
    const bool wraps =
        code <= static_cast<uint32_t>(bitcode::BinaryCode::Mul) || operands[2] == bitcode::BinaryCode::Shl;

    uint32_t flags = operands.size() > 3 ? operands[3].index() : 0;
    if (is_float && (flags & 1) != 0) flags = 1;  // That implies the others.
    std::string text(at.code == InstructionCode::Binary ? name : is_float ? "fcmp" : "icmp");
    for (uint32_t bit = 0; bit < 5; ++bit) {
      if ((flags >> bit & 1) != 0)
        text += format(" {}", nth_word(is_float ? "fast nnan ninf nsz arcp" : wraps ? "nuw nsw" : "exact", bit));
    }
    if (at.code == InstructionCode::Compare) {
      text +=
          format(" {}", is_float ? nth_word("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true", code)
                                 : nth_word("eq ne ugt uge ult ule sgt sge slt sle",
                                            code - static_cast<uint32_t>(bitcode::Predicate::Eq)));
    }
    return format("{} {}, {}", text, typed(operands[0]), value(operands[1]));
  }

  std::string call(Operands operands) {
    const uint32_t list = operands[0].index();
    std::string arguments;
    for (uint32_t i = 4; i < operands.size(); ++i)
      add_item(arguments, typed(operands[i], module_.attributes(list, i - 3)));
    return format("{}call {}{} {}({}){}", (operands[1].index() & 1) != 0 ? "tail " : "", module_.attributes(list, 0),
                  type(as_type(program_[as_type(operands[2])].operands[1])), value(operands[3]), arguments,
                  module_.attribute_group(list));
  }

  std::string control(const Position& at) {
    const Operands operands = at.operands;
    std::string list;
    switch (at.code) {
      case InstructionCode::Return: return "ret " + (operands.empty() ? "void" : typed(operands[0]));
      case InstructionCode::Branch:
        if (operands.size() == 1) return "br " + target(operands[0]);
        return format("br {}, {}, {}", typed(operands[2]), target(operands[0]), target(operands[1]));
      case InstructionCode::Switch:
        for (size_t i = 3; i < operands.size(); i += 2)
          list += format("\n    {}, {}", typed(operands[i]), target(operands[i + 1]));
        return format("switch {}, {} [{}\n  ]", typed(operands[1]), target(operands[2]), list);
      case InstructionCode::Phi:
        for (size_t i = 1; i < operands.size(); i += 2) {
          add_item(list, format("[ {}, {} ]", value(operands[i]), block_names_[operands[i + 1].index()]));
        }
        return format("phi {} {}", type(as_type(operands[0])), list);
      default: return "unreachable";
    }
  }

  std::string instruction(const Position& at) {
    const Operands operands = at.operands;
    const auto word_if = [&](size_t i, std::string_view word) {
      return operands[i].index() != 0 ? with_space(word) : "";
    };
    const auto ordering = [&](size_t i) { return nth_word(kOrderings, operands[i].index()); };
    switch (at.code) {
      case InstructionCode::Binary:
      case InstructionCode::Compare: return arithmetic(at);
      case InstructionCode::Cast:
        return format("{} {} to {}", nth_word(kCastNames, operands[2].index()), typed(operands[0]),
                      type(as_type(operands[1])));
      case InstructionCode::Select: return format("select {}, {}", typed(operands[2]), typed(operands.first(2)));
      case InstructionCode::ExtractElement: return "extractelement " + typed(operands);
      case InstructionCode::InsertElement: return "insertelement " + typed(operands);
      case InstructionCode::Shuffle: return "shufflevector " + typed(operands);
      case InstructionCode::ExtractValue: return "extractvalue " + typed(operands);
      case InstructionCode::InsertValue: return "insertvalue " + typed(operands);
      case InstructionCode::Allocate:
        return format("alloca {}{}{}", type(as_type(operands[0])),
                      program_.bits(operands[2]) == 1 ? "" : ", " + typed(operands[2]), aligned(operands[3]));
      case InstructionCode::Element:
        return format("getelementptr {}{}, {}", word_if(0, "inbounds"), type(as_type(operands[1])),
                      typed(operands.subspan(2)));
      case InstructionCode::Load:
        return format("load {}{}, {}{}", word_if(3, "volatile"), type(as_type(operands[1])), typed(operands[0]),
                      aligned(operands[2]));
      case InstructionCode::Store:
        return format("store {}{}, {}{}", word_if(3, "volatile"), typed(operands[1]), typed(operands[0]),
                      aligned(operands[2]));
      case InstructionCode::Atomic:
        return format("atomicrmw {}{} {} {}", word_if(3, "volatile"),
                      nth_word("xchg add sub and nand or xor max min umax umin", operands[2].index()),
                      typed(operands.first(2)), ordering(4));
      case InstructionCode::CompareExchange:
        return format("cmpxchg {}{}{} {} {}", word_if(7, "weak"), word_if(3, "volatile"), typed(operands.first(3)),
                      ordering(4), ordering(6));
      case InstructionCode::Call: return call(operands);
      default: return control(at);
    }
  }

  std::string comment(const Position& at, const bitcode::DebugLocation* location) {
    const std::string_view callee =
        at.code == InstructionCode::Call ? program_.module.functions[at.operands[3].index()].name : "";
    if (callee.starts_with("llvm.dbg.")) {
      const Operands last = at.operands.last(2);
      const auto is_node = [&](bitcode::Operand it) {
        return it.kind() == bitcode::Value::Kind::Metadata && it.index() < program_.module.metadata.size();
      };
      return std::ranges::all_of(last, is_node)
                 ? module_.metadata.describe_variable({last[0].index()}, {last[1].index()})
                 : "";
    }
    const std::string place =
        location != nullptr && location->line != 0 ? format(" ; line:{} col:{}", location->line, location->column) : "";
    return callee.starts_with("dx.op.") ? place + describe_call(program_, at.operands.subspan(4)) : place;
  }

  ModuleText& module_;
  const Program& program_;
  uint32_t index_;
  const bitcode::Function& function_;
  const bitcode::Body& body_;
  std::vector<std::string> value_names_;
  std::vector<std::string> block_names_;
  std::vector<std::vector<uint32_t>> predecessors_;
};

std::string print_variable(ModuleText& module, uint32_t index) {
  const bitcode::Variable& variable = module.program.module.variables[index];
  const std::string& type = module.speller.type(variable.type);
  return format("{} = {}{}{}{} {}{}{}\n", module.speller.value({bitcode::Value::Kind::Variable, index}),
                with_space(nth_word(kLinkageNames, static_cast<size_t>(variable.linkage),
                                    variable.initializer ? "" : "external")),
                variable.has_unnamed_address ? "unnamed_addr " : "",
                variable.address_space == 0 ? "" : format("addrspace({}) ", variable.address_space),
                variable.is_constant ? "constant" : "global", type,
                variable.initializer ? ' ' + module.speller.value(variable.initializer) : "",
                alignment_text(variable.alignment));
}

}  // namespace

std::string print_module(const Program& program) {
  const bitcode::Module& source = program.module;
  ModuleText module(program);
  // The groups of functions are numbered before those of calls.
  for (const bitcode::Function& function : source.functions) module.attribute_group(function.attributes);

  std::string text = source.variables.empty() ? "" : "\n";
  for (uint32_t i = 0; i < source.variables.size(); ++i) text += print_variable(module, i);
  for (uint32_t i = 0; i < source.functions.size(); ++i) text += FunctionPrinter(module, i).run();
  if (!module.groups.empty()) text += '\n';
  for (size_t i = 0; i < module.groups.size(); ++i) text += format("attributes #{} = {{ {}}}\n", i, module.groups[i]);
  text += module.metadata.definitions();

  const std::string structs = module.speller.struct_definitions();
  return format("target datalayout = {}\ntarget triple = {}\n{}{}{}", quoted(source.data_layout), quoted(source.triple),
                structs.empty() ? "" : "\n", structs, text);
}

}  // namespace sheen::dxil::lister
