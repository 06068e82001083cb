// Prints ill-formed code as far as it can, since that is when somebody needs to read it.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ir/text.h"
#include "ir/text/spelling.h"

namespace sheen::ir {
namespace {

using namespace text;

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < ' ' || c == '"' || c == '\\' ? format("\\{:02x}", byte) : std::string(1, c);
  }
  return result + '"';
}

std::string word_or_quoted(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_word_character) ? std::string(name) : quoted(name);
}

// Spells names so that each is unique: the second `@x` is `@x#2`.
class Names {
 public:
  explicit Names(char sigil) : sigil_(sigil) {}

  void add(uint32_t id, std::string_view name) {
    const uint32_t uses = ++uses_[name];
    spellings_[id] = sigil_ + word_or_quoted(name) + (uses > 1 ? format("#{}", uses) : "");
  }
  std::string operator[](uint32_t id) const {
    const auto found = spellings_.find(id);
    return found != spellings_.end() ? found->second : format("{}?{}", sigil_, id);
  }

 private:
  char sigil_;
  std::unordered_map<std::string_view, uint32_t> uses_;
  std::unordered_map<uint32_t, std::string> spellings_;
};

// A comma-separated list.
struct List {
  std::string text;

  void add(std::string_view item) { text.append(text.empty() ? "" : ", ").append(item); }
  std::string parenthesized() const { return "(" + text + ")"; }
  // Nothing, if the list is empty.
  std::string between(std::string_view before, std::string_view after = {}) const {
    return text.empty() ? "" : format("{}{}{}", before, text, after);
  }
};

template <class Enum, class Bits>
List flag_words(Flags<Enum, Bits> flags) {
  List words;
  for (size_t i = 0; i < kWords<Enum>.size(); ++i) {
    if (flags.has(static_cast<Enum>(i))) words.add(kWords<Enum>[i]);
  }
  return words;
}

class Printer {
 public:
  Printer(const Module& module, const PrintOptions& options)
      : module_(module), types_(module.types), options_(options) {
    for (TypeId id{0}; id.index < types_.size(); ++id.index) {
      if (types_[id].kind == TypeKind::Struct) structs_.add(id.index, types_.struct_of(id).name);
      if (types_[id].kind == TypeKind::Spirv) structs_.add(id.index, "spirv");
    }
    for (const GlobalId id : module.globals.ids()) globals_.add(id.index, module.globals[id].name);
    for (const FunctionId id : module.functions.ids()) functions_.add(id.index, module.functions[id].name);
    for (const ScopeId id : module.debug_scopes.ids()) scopes_.add(id.index, module.debug_scopes[id].name);
    for (const VariableId id : module.debug_variables.ids()) variables_.add(id.index, module.debug_variables[id].name);
  }

  std::string whole_module() {
    const Profile& profile = module_.profile;
    std::string text = format("module {}_6_{}{}\n", info(profile.stage).prefix, profile.minor, attributes(module_));
    const auto add_paragraph = [&](const std::string& lines) { text += lines.empty() ? "" : "\n" + lines; };
    for (TypeId id{0}; id.index < types_.size(); ++id.index) {
      if (types_[id].kind == TypeKind::Struct) add_paragraph(struct_definition(id));
    }
    add_paragraph(inline_spirv());
    add_paragraph(globals());
    add_paragraph(debug_tables());
    add_paragraph(side_tables());
    for (const FunctionId id : module_.functions.ids()) add_paragraph(function(id));
    for (const EntryPoint& entry : module_.entry_points) {
      add_paragraph(format("entry {} {} = {}{}\n", value(entry.stage), word_or_quoted(entry.name),
                           value(entry.function), attributes(entry)));
    }
    for (const Subobject& subobject : module_.subobjects) {
      text +=
          format("subobject {} {}{}\n", value(subobject.kind), word_or_quoted(subobject.name), attributes(subobject));
    }
    if (module_.origin.validator_minor) add_paragraph(format("origin{}\n", attributes(module_.origin)));
    return text;
  }

  std::string type(TypeId id) const {
    if (id.index >= types_.size()) return "?";
    const Type row = types_[id];
    switch (row.kind) {
      case TypeKind::Void: return "void";
      case TypeKind::Scalar: return value(row.scalar);
      case TypeKind::Vector: return format("{}x{}", value(row.scalar), row.count);
      case TypeKind::Matrix:
        return format("{}{}x{}x{}", row.is_row_major ? "row_major " : "", value(row.scalar), row.count,
                      types_.columns(id));
      case TypeKind::Array: return format("array<{}{}>", type(row.element), row.count ? ", " + value(row.count) : "");
      case TypeKind::Spirv:
      case TypeKind::Struct: return structs_[id.index];
      case TypeKind::Pointer: return format("ptr<{}, {}>", value(row.space), type(row.element));
      case TypeKind::Resource: return resource(types_.resource_of(id));
      case TypeKind::RayQuery: return "ray_query";
      case TypeKind::HitObject: return "hit_object";
    }
    return "?";
  }

  // Values and labels are numbered apart, and in order, so the text does not show where `nop`s were.
  void number(const Code& code) {
    code_ = &code;
    numbers_.assign(code.size(), ValueId::kNone);
    uint32_t values = 0;
    uint32_t labels = 0;
    for (const ValueId id : code.ids()) {
      if (has_trait(code[id].op, Trait::Opens)) {
        numbers_[id.index] = labels++;
      } else if (code[id].op != Op::Nop && code[id].type != kVoid) {
        numbers_[id.index] = values++;
      }
    }
  }

  // A loop's line holds its parameters, and an `end`'s the results: `next` moves past them too.
  std::string line(ValueId& next) const {
    const ValueId id = next;
    const Instruction& instruction = (*code_)[id];
    ++next.index;
    const std::string flags = flag_words(instruction.flags).between(" [", "]");
    const std::string label = has_trait(instruction.op, Trait::Opens) ? operand(id) + ": " : "";
    switch (instruction.op) {
      case Op::Block:
      case Op::If:
      case Op::Switch: return format("{}{}{} {{", label, operation(instruction), flags);
      case Op::Loop: {
        const Values given = instruction.operands();
        const List parameters = definitions(next, Op::Parameter, given.empty() ? given : given.subspan(1));
        const std::string limit = !given.empty() && given[0] ? " limit " + operand(given[0]) : "";
        return format("{}loop{}{}{} {{", label, parameters.between(" (", ")"), limit, flags);
      }
      case Op::Else: return "} else {";
      case Op::Case: return instruction.count == 0 ? "default:" : operation(instruction) + ":";
      case Op::End: return "}" + definitions(next, Op::Result).between(" -> ");
      default: return (instruction.type == kVoid ? "" : definition(id) + " = ") + operation(instruction) + flags;
    }
  }

 private:
  // The values of attributes.
  static std::string value(uint32_t number) { return std::to_string(number); }
  static std::string value(float number) { return format("{}", number); }
  static std::string value(char letter) { return word_or_quoted({&letter, 1}); }
  static std::string value(std::string_view text) { return word_or_quoted(text); }
  template <class T>
  static std::string value(std::optional<T> given) {
    return given ? value(*given) : "";
  }
  std::string value(FunctionId id) const { return functions_[id.index]; }
  std::string value(ScopeId id) const { return scopes_[id.index]; }
  static std::string value(uint64_t number) { return std::to_string(number); }
  std::string value(TypeId id) const { return type(id); }
  template <Described Record>
  std::string value(const Record& record) const {
    return "[" + attribute_list(record).text + "]";
  }
  template <class Enum>
  requires std::is_enum_v<Enum>
  static std::string value(Enum enumerator) { return std::string(kWords<Enum>[static_cast<size_t>(enumerator)]); }
  template <class Enum, class Bits>
  static std::string value(Flags<Enum, Bits> flags) {
    return flag_words(flags).parenthesized();
  }
  template <class Item>
  std::string value(const std::array<Item, 3>& items) const {
    return value(std::span<const Item>(items));
  }
  template <class Item>
  std::string value(std::span<const Item> items) const {
    List list;
    for (const Item& item : items) list.add(value(item));
    return list.parenthesized();
  }

  template <Described Record>
  List attribute_list(const Record& record, List list = {}) const {
    const Record defaults{};
    kAttributes<Record>([&]<class Value>(std::string_view name, Value Record::*member) {
      if constexpr (Described<Value>) {
        list = attribute_list(record.*member, list);
      } else if constexpr (std::is_same_v<Value, bool>) {
        if (record.*member) list.add(name);
      } else if constexpr (std::is_same_v<Value, SourceLoc>) {
        if (options_.locations) list.add(format("{}={}", name, (record.*member).offset));
      } else if (const std::string text = value(record.*member); text != value(defaults.*member)) {
        list.add(format("{}={}", name, text));
      }
    });
    return list;
  }
  template <Described Record>
  std::string attributes(const Record& record) const {
    return attribute_list(record).between(" [", "]");
  }

  std::string resource(const ResourceType& resource) const {
    List arguments;
    const std::string normalization = value(resource.normalization);
    if (resource.element) arguments.add(normalization + (normalization.empty() ? "" : " ") + type(resource.element));
    if (resource.parameter != 0) arguments.add(value(resource.parameter));
    return value(resource.access) + value(resource.kind) + arguments.between("<", ">");
  }

  // A float without digits is written as its bits.
  std::string scalar_literal(ValueId constant) const {
    const Scalar scalar = types_[module_.constant_definition(constant).type].scalar;
    const uint64_t bits = module_.bits(constant).value_or(0);
    if (scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
    if (!info(scalar).is_float) {
      const int64_t number = module_.signed_value(constant).value_or(0);
      return number < 0 && number > -256 ? std::to_string(number) : std::to_string(bits);
    }
    const double number = module_.real_value(constant).value_or(0);
    if (!std::isfinite(number)) return format("{:#x}", bits);
    const std::string digits = scalar == Scalar::F64 ? format("{}", number) : value(static_cast<float>(number));
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
  }

  // A constant whose type the reader knows.
  std::string literal(ValueId constant) const {
    const Instruction& definition = module_.constant_definition(constant);
    if (definition.op == Op::Constant) return scalar_literal(constant);
    if (definition.op == Op::Global) return globals_[module_.global_of(constant).index];
    if (definition.op != Op::Construct) return value(definition.op);
    List parts;
    for (const ValueId part : definition.operands()) parts.add(is_constant(part) ? literal(part) : "?");
    return parts.parenthesized();
  }

  std::string operand(ValueId id) const {
    if (!id) return "_";
    if (is_local(id)) {
      if (id.index >= numbers_.size() || numbers_[id.index] == ValueId::kNone) return format("%?{}", id.index);
      return format("{}{}", has_trait((*code_)[id].op, Trait::Opens) ? '^' : '%', numbers_[id.index]);
    }
    if (id.index - kConstantBit >= module_.constant_count()) return "?";
    const Instruction& definition = module_.constant_definition(id);
    const std::string text = literal(id);
    if (definition.op == Op::Global) return text;
    if (definition.op == Op::Construct) return type(definition.type) + text;
    if (definition.op != Op::Constant) return text + " " + type(definition.type);
    const bool implies_type =
        definition.type == kU32 || definition.type == kBool || (definition.type == kF32 && !text.starts_with("0x"));
    return implies_type ? text : format("{}({})", type(definition.type), text);
  }

  std::string operation(const Instruction& instruction) const {
    List operands;
    const bool has_own_name = instruction.op >= Op::TargetPure && !options_.target_ops.empty();
    for (uint32_t i = has_own_name ? 1 : 0; i < instruction.count; ++i) {
      const ValueId id = instruction[i];
      const bool is_known = is_constant(id) && id.index - kConstantBit < module_.constant_count();
      const uint64_t number = is_known ? module_.bits(id).value_or(UINT64_MAX) : UINT64_MAX;
      const Words words = operand_words(instruction.op, i);
      if (instruction.op == Op::Call && i == 0) {
        operands.add(functions_[static_cast<uint32_t>(number)]);
      } else {
        operands.add(number < words.size() ? std::string(words[number]) : operand(id));
      }
    }
    return (has_own_name ? std::string(options_.target_ops[module_.bits(instruction[0]).value_or(0)])
                         : value(instruction.op)) +
           operands.between(" ");
  }

  std::string definition(ValueId id) const { return operand(id) + ": " + type((*code_)[id].type); }

  // The run of parameters or results at `next`.
  List definitions(ValueId& next, Op op, Values first_values = {}) const {
    List list;
    for (size_t count = 0; next.index < code_->size() && (*code_)[next].op == op; ++next.index, ++count) {
      list.add(definition(next) + (count < first_values.size() ? " = " + operand(first_values[count]) : ""));
    }
    return list;
  }

  static std::string location(Location at) {
    return at.is_inlined() ? format("!{}", at.bits - Location::kInlinedBit) : value(at.bits);
  }

  std::string struct_definition(TypeId id) const {
    std::string text = format("struct {} {{\n", type(id));
    for (const Field& field : types_.struct_of(id).fields) {
      text += format("  {}: {}{}\n", value(field.name), type(field.type), attributes(field));
    }
    return text + "}\n";
  }

  std::string inline_spirv() const {
    std::string text;
    for (TypeId id{0}; id.index < types_.size(); ++id.index) {
      if (types_[id].kind == TypeKind::Spirv)
        text += format("spirv_type {}{}\n", type(id), attributes(types_.spirv_of(id)));
    }
    for (const uint32_t capability : module_.capabilities) text += format("capability {}\n", capability);
    for (const std::string_view extension : module_.extensions) text += format("extension {}\n", quoted(extension));
    return text;
  }

  std::string globals() const {
    std::string text;
    for (const GlobalId id : module_.globals.ids()) {
      const Global& global = module_.globals[id];
      text += format("{} {}: {}{}{}\n", value(global.space), globals_[id.index], type(global.type),
                     is_constant(global.initializer) ? " = " + literal(global.initializer) : "", attributes(global));
    }
    return text;
  }

  std::string debug_tables() const {
    std::string text;
    for (const ScopeId id : module_.debug_scopes.ids()) {
      const DebugScope& scope = module_.debug_scopes[id];
      text += format("scope {}{}{}\n", value(id), scope.result == kVoid ? "" : " -> " + type(scope.result),
                     attributes(scope));
    }
    for (const VariableId id : module_.debug_variables.ids()) {
      const DebugVariable& variable = module_.debug_variables[id];
      text += format("debug {}: {}{}\n", variables_[id.index], type(variable.type), attributes(variable));
    }
    return text;
  }

  std::string note_line(const Note& note) const {
    const bool is_whole = note.count == leaf_count(types_, module_.debug_variables[note.variable].type);
    std::string text = "note " + variables_[note.variable.index];
    if (!is_whole) text += note.count == 1 ? format("[{}]", note.first) : format("[{}, {}]", note.first, note.count);
    text += " = " + operand(note.value) + (note.offset != 0 ? format(" from {}", note.offset) : "");
    for (const Stride stride : note.strides) text += format(" by ({}, {})", stride.count, stride.leaves);
    return text + (options_.locations ? format(" at {}\n", location(note.location)) : "\n");
  }

  std::string side_tables() const {
    std::string text;
    for (const std::string_view string : module_.strings) text += format("string {}\n", quoted(string));
    if (!options_.locations) return text;
    for (size_t i = 0; i < module_.inlined_locations.size(); ++i) {
      const InlinedLocation& row = module_.inlined_locations[i];
      text += format("inlined !{} = {} {}\n", i, location(row.original),
                     row.scope ? "in " + value(row.scope) : "at " + location(row.call));
    }
    return text;
  }

  std::string function(FunctionId id) {
    const Function& function = module_.functions[id];
    number(function.code);
    ValueId next{0};
    std::string text = format("function {}{}{}{}", value(id), definitions(next, Op::Parameter).parenthesized(),
                              function.result == kVoid ? "" : " -> " + type(function.result), attributes(function));
    if (function.code.size() == 0) return text + "\n";
    text += " {\n";
    for (size_t depth = 1; next.index < function.code.size();) {
      const Instruction& instruction = function.code[next];
      if (instruction.op == Op::Nop) {
        ++next.index;
        continue;
      }
      for (const Note& note : notes_before(function.code, next)) text.append(2 * depth, ' ').append(note_line(note));
      const bool is_outdented = instruction.op == Op::Else || instruction.op == Op::Case || instruction.op == Op::End;
      text.append(2 * (depth - (is_outdented ? 1 : 0)), ' ');
      text += line(next);
      text += options_.locations ? format(" at {}\n", location(instruction.location)) : "\n";
      if (has_trait(instruction.op, Trait::Opens)) ++depth;
      if (instruction.op == Op::End && depth > 1) --depth;
    }
    return text + "}\n";
  }

  const Module& module_;
  const Types& types_;
  PrintOptions options_;
  Names structs_{'$'};
  Names globals_{'@'};
  Names functions_{'@'};
  Names scopes_{'~'};
  Names variables_{'&'};
  const Code* code_ = nullptr;
  std::vector<uint32_t> numbers_;
};

}  // namespace

std::string print(const Module& module, const PrintOptions& options) { return Printer(module, options).whole_module(); }

std::string print_type(const Module& module, TypeId type) { return Printer(module, {}).type(type); }

std::string print_instruction(const Module& module, const Code& code, ValueId instruction) {
  Printer printer(module, {});
  printer.number(code);
  return printer.line(instruction);
}

}  // namespace sheen::ir
