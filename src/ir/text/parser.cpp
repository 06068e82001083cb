#include <unordered_map>

#include "base/small_vector.h"
#include "ir/text.h"
#include "ir/text/scanner.h"

namespace sheen::ir {
namespace {

using namespace text;
using ValueList = SmallVector<ValueId>;

constexpr uint32_t kDeepestNesting = 512;

// As written, and the key that tells apart `@x` and `@x#2`.
struct Name {
  SourceLoc loc;
  std::string text;
  std::string key;
};

template <class IdType>
using Scope = std::unordered_map<std::string, IdType>;

class Parser : Scanner {
 public:
  Parser(std::string_view text, SourceLoc start, Module& module, Diagnostics& diagnostics)
      : Scanner(text, start, diagnostics), module_(module), types_(module.types) {}

  void whole_module() {
    // Calls may come before their functions, and pointers before their types.
    for (; next_line(); skip_line()) {
      if (accept("spirv_type")) define(structs_, name("$"), types_.add_spirv());
      if (!accept("function")) continue;
      const Name function = name("@");
      define(functions_, function, module_.functions.add({.name = keep(function.text), .loc = function.loc}));
    }
    for (rewind(); next_line(); end_line()) declaration();
  }

 private:
  void declaration() {
    if (accept("module")) return header();
    if (accept("struct")) return struct_definition();
    if (accept("function")) return function();
    if (accept("entry")) return entry_point();
    if (accept("subobject")) return subobject();
    if (accept("spirv_type")) return spirv_type();
    if (accept("capability")) return module_.capabilities.push_back(number<uint32_t>());
    if (accept("extension")) return module_.extensions.push_back(keep(string()));
    if (accept("origin")) return attributes(module_.origin);
    if (accept("string")) return module_.strings.push_back(keep(string()));
    if (accept("inlined")) return inlined_location();
    if (accept("scope")) return debug_scope();
    if (accept("debug")) return debug_variable();
    const std::optional<uint32_t> space = accept_one_of(kWords<Space>);
    if (!space) fail(loc(), "expected a declaration");
    global(static_cast<Space>(*space));
  }

  // Names.

  std::string_view keep(std::string_view text) { return module_.arena.copy_text(text); }

  Name name(std::string_view sigil) {
    const SourceLoc start = loc();
    expect(sigil);
    const std::string text = string();
    return {start, text, format("{}{}#{}", sigil, text, accept("#") ? number<uint32_t>() : 1)};
  }
  template <class IdType>
  void define(Scope<IdType>& scope, const Name& name, IdType id) {
    if (!scope.emplace(name.key, id).second) fail(name.loc, "'{}{}' is defined twice", name.key[0], name.text);
  }
  template <class IdType>
  IdType look_up(const Scope<IdType>& scope, std::string_view sigil) {
    const Name used = name(sigil);
    const auto found = scope.find(used.key);
    if (found == scope.end()) fail(used.loc, "'{}{}' is not defined", sigil, used.text);
    return found->second;
  }

  // The values of attributes.

  void read(uint32_t& value) { value = number<uint32_t>(); }
  void read(float& value) { value = number<float>(); }
  void read(char& letter) { letter = string().c_str()[0]; }
  void read(std::string_view& text) { text = keep(string()); }
  template <class T>
  void read(std::optional<T>& value) {
    read(value.emplace());
  }
  void read(SourceLoc& at) {
    const SourceLoc start = loc();
    read(at.offset);
    if (at.offset >= Location::kInlinedBit) fail(start, "no such location");
  }
  void read(FunctionId& id) { id = look_up(functions_, "@"); }
  void read(ScopeId& id) { id = look_up(scopes_, "~"); }
  template <class Enum>
  requires std::is_enum_v<Enum>
  void read(Enum& value) {
    const std::optional<uint32_t> found = accept_one_of(kWords<Enum>);
    if (!found) fail(loc(), "unknown word '{}'", peek_word());
    value = static_cast<Enum>(*found);
  }
  template <class Enum, class Bits>
  void read(Flags<Enum, Bits>& flags, std::string_view open = "(", std::string_view close = ")") {
    flags = {};
    list(open, close, [&] { flags.add(next<Enum>()); });
  }
  template <class Item>
  void read(std::array<Item, 3>& items) {
    for (size_t i = 0; i < items.size(); ++i) {
      expect(i == 0 ? "(" : ",");
      read(items[i]);
    }
    expect(")");
  }
  void read(std::span<const uint32_t>& numbers) {
    std::vector<uint32_t> items;
    list("(", ")", [&] { read(items.emplace_back()); });
    numbers = module_.arena.copy(items);
  }
  void read(uint64_t& value) { value = number<uint64_t>(); }
  void read(TypeId& id) { id = type(); }

  template <Described Record>
  void read(std::span<const Record>& fields) {
    std::vector<Record> items;
    list("(", ")", [&] { attributes(items.emplace_back()); });
    fields = module_.arena.copy(items);
  }
  template <class Value>
  Value next() {
    Value value{};
    read(value);
    return value;
  }

  template <Described Record>
  bool accept_attribute(Record& record) {
    bool found = false;
    kAttributes<Record>([&]<class Value>(std::string_view attribute, Value Record::*member) {
      if (found) return;
      if constexpr (Described<Value>) {
        found = accept_attribute(record.*member);
      } else if (accept(attribute)) {
        found = true;
        if constexpr (std::is_same_v<Value, bool>) {
          record.*member = true;
        } else {
          expect("=");
          read(record.*member);
        }
      }
    });
    return found;
  }
  template <Described Record>
  void attributes(Record& record) {
    if (peek() != '[') return;
    list("[", "]", [&] {
      if (!accept_attribute(record)) fail(loc(), "unknown attribute '{}'", peek_word());
    });
  }

  // Types.

  TypeId type(uint32_t depth = 0) {
    if (depth > kDeepestNesting) fail(loc(), "the type is nested too deeply");
    if (peek() == '$') return look_up(structs_, "$");
    if (accept("void")) return kVoid;
    if (accept("ray_query")) return types_.ray_query();
    if (accept("hit_object")) return types_.hit_object();
    if (accept("array")) {
      expect("<");
      const TypeId element = type(depth + 1);
      const uint32_t count = accept(",") ? number<uint32_t>() : 0;
      expect(">");
      return types_.array(element, count);
    }
    if (accept("ptr")) {
      expect("<");
      const auto space = next<Space>();
      expect(",");
      const TypeId pointee = type(depth + 1);
      expect(">");
      return types_.pointer(space, pointee);
    }
    const bool is_row_major = accept("row_major");
    const SourceLoc start = loc();
    const std::string_view spelling = word();
    if (const TypeId found = numeric_type(spelling, is_row_major)) return found;
    if (const TypeId found = resource_type(spelling, depth)) return found;
    fail(start, "unknown type '{}'", spelling);
  }

  // `f32`, `f32x4` or `f32x3x4`.
  TypeId numeric_type(std::string_view spelling, bool is_row_major) {
    const std::string_view stem = spelling.substr(0, spelling.find('x'));
    const auto* const found = std::ranges::find(kScalars, stem, &ScalarInfo::name);
    if (found == std::end(kScalars)) return {};
    const auto scalar = static_cast<Scalar>(found - kScalars);
    if (stem == spelling) return scalar_type(scalar);
    const std::string_view shape = spelling.substr(stem.size() + 1);
    const size_t cross = shape.find('x');
    const uint32_t count = to_number<uint16_t>(shape.substr(0, cross)).value_or(0);
    if (cross == std::string_view::npos) return count != 0 ? types_.vector(scalar, count) : TypeId{};
    const uint32_t columns = to_number<uint8_t>(shape.substr(cross + 1)).value_or(0);
    return count != 0 && columns != 0 ? types_.matrix(scalar, count, columns, is_row_major) : TypeId{};
  }

  TypeId resource_type(std::string_view spelling, uint32_t depth) {
    ResourceType resource;
    for (const ResourceAccess access : {ResourceAccess::ReadWrite, ResourceAccess::RasterizerOrdered}) {
      if (spelling.starts_with(kWords<ResourceAccess>[static_cast<size_t>(access)])) resource.access = access;
    }
    spelling.remove_prefix(kWords<ResourceAccess>[static_cast<size_t>(resource.access)].size());
    const auto* const found = std::ranges::find(kResourceKinds, spelling, &ResourceKindInfo::name);
    if (found == std::end(kResourceKinds)) return {};
    resource.kind = static_cast<ResourceKind>(found - kResourceKinds);
    if (peek() != '<') return types_.resource(resource);
    list("<", ">", [&] {
      if (to_number<uint32_t>(peek_word())) return read(resource.parameter);
      resource.normalization = static_cast<Normalization>(accept_one_of(kWords<Normalization>).value_or(0));
      resource.element = type(depth + 1);
    });
    return types_.resource(resource);
  }

  // Constants and operands.

  ValueId scalar_literal(TypeId type) {
    const ScalarInfo& scalar = info(types_[type].scalar);
    if (type == kBool) {
      if (accept("true")) return module_.boolean(true);
      expect("false");
      return module_.boolean(false);
    }
    if (peek_word().starts_with("0x")) {
      const std::optional<uint64_t> bits = to_number<uint64_t>(peek_word().substr(2), 16);
      if (!bits) fail(loc(), "expected hexadecimal digits");
      word();
      return module_.constant(type, *bits);
    }
    if (scalar.is_float) return module_.real(type, scalar.bits == 32 ? number<float>() : number<double>());
    return peek() == '-' ? module_.integer(type, number<int64_t>()) : module_.constant(type, number<uint64_t>());
  }

  // A constant whose type is known.
  ValueId literal(TypeId declared, uint32_t depth = 0) {
    const TypeId type = types_.value_type(declared);
    const Type shape = types_[type];
    const SourceLoc start = loc();
    if (depth > kDeepestNesting) fail(start, "the constant is nested too deeply");
    if (accept("undef")) return module_.undefined(type);
    if (accept("zero")) return module_.zero(type);
    if (shape.kind == TypeKind::Scalar) return scalar_literal(type);
    ValueList parts;
    list("(", ")", [&] {
      if (parts.size() == shape.count) fail(loc(), "too many parts for '{}'", print_type(module_, type));
      parts.push_back(literal(types_.part(type, parts.size()), depth + 1));
    });
    if (parts.size() != shape.count) fail(start, "too few parts for '{}'", print_type(module_, type));
    return module_.composite(type, parts);
  }

  ValueId operand() {
    const char first = peek();
    if (first == '%' || first == '^') return look_up(values_, {&first, 1});
    if (first == '@') return module_.address(look_up(globals_, "@"));
    if (accept("_")) return {};
    if (accept("undef")) return module_.undefined(type());
    if (accept("zero")) return module_.zero(type());
    const std::string_view ahead = peek_word();
    if (ahead == "true" || ahead == "false") return scalar_literal(kBool);
    if (first == '-' || (first >= '0' && first <= '9')) {
      return scalar_literal(ahead.starts_with("0x") || ahead.find_first_of(".e") == std::string::npos ? kU32 : kF32);
    }
    const TypeId named = types_.value_type(type());
    if (types_[named].kind != TypeKind::Scalar) return literal(named);
    expect("(");
    const ValueId scalar = literal(named);
    expect(")");
    return scalar;
  }

  ValueList operands(Op op) {
    ValueList values;
    if (std::string_view("\n[{").find(peek()) != std::string_view::npos || peek_word() == "at") return values;
    do {
      if (op == Op::Call && values.empty()) {
        values.push_back(module_.u32(next<FunctionId>().index));
      } else {
        const std::optional<uint32_t> enumerator = accept_one_of(operand_words(op, values.size()));
        values.push_back(enumerator ? module_.u32(*enumerator) : operand());
      }
    } while (accept(","));
    return values;
  }

  // Code.

  ValueId append(Op op, TypeId type = kVoid, Values operands = {}, InstructionFlags flags = {}) {
    const auto count = static_cast<uint32_t>(operands.size());
    return code_->instructions.add({op, flags, type, {}, count, code_->operands.copy(operands).data()});
  }

  InstructionFlags instruction_flags() {
    InstructionFlags flags;
    if (peek() == '[') read(flags, "[", "]");
    return flags;
  }

  // `%name: type`
  void parameter_or_result(Op op) {
    const Name value = name("%");
    expect(":");
    define(values_, value, append(op, type()));
  }

  // The opening instruction comes before its parameters, and gets its operands after them.
  void open_region() {
    const Name label = name("^");
    expect(":");
    const SourceLoc start = loc();
    const auto op = next<Op>();
    if (!has_trait(op, Trait::Opens)) fail(start, "'{}' does not begin a region", info(op).name);
    const ValueId opening = append(op);
    define(values_, label, opening);
    open_labels_.push_back(opening);

    ValueList given = op == Op::Loop ? ValueList{ValueId{}} : operands(op);
    if (op == Op::Loop && peek() == '(') {
      list("(", ")", [&] {
        parameter_or_result(Op::Parameter);
        expect("=");
        given.push_back(operand());
      });
    }
    if (op == Op::Loop && accept("limit")) given[0] = operand();
    (*code_)[opening] = {op, instruction_flags(), kVoid, {}, given.size(), code_->operands.copy(given).data()};
    expect("{");
  }

  // What follows a `}` that is not the function's.
  void close_arm() {
    if (accept("else")) {
      append(Op::Else);
      return expect("{");
    }
    append(Op::End, kVoid, {&open_labels_.back(), 1});
    open_labels_.pop_back();
    if (!accept("->")) return;
    do {
      parameter_or_result(Op::Result);
    } while (accept(","));
  }

  void instruction() {
    if (peek() == '^') return open_region();
    if (const bool is_default = accept("default"); is_default || accept("case")) {
      append(Op::Case, kVoid, is_default ? ValueList{} : operands(Op::Case));
      return expect(":");
    }
    std::optional<Name> result;
    TypeId result_type = kVoid;
    if (peek() == '%') {
      result = name("%");
      expect(":");
      result_type = type();
      expect("=");
    }
    const auto op = next<Op>();
    const ValueList given = operands(op);
    const ValueId id = append(op, result_type, given, instruction_flags());
    if (result) define(values_, *result, id);
  }

  Location location() {
    const SourceLoc start = loc();
    const bool is_inlined = accept("!");
    const auto bits = number<uint32_t>();
    if (bits >= (is_inlined ? module_.inlined_locations.size() : Location::kInlinedBit))
      fail(start, "no such location");
    return Location{bits | (is_inlined ? Location::kInlinedBit : 0)};
  }

  void note(SourceLoc start) {
    Note note{.before = ValueId{code_->size()}, .variable = look_up(variables_, "&")};
    if (accept("[")) {
      read(note.first);
      if (accept(",")) read(note.count);
      expect("]");
    } else {
      note.count = leaf_count(types_, module_.debug_variables[note.variable].type);
    }
    expect("=");
    note.value = operand();
    if (accept("from")) read(note.offset);
    SmallVector<Stride> strides;
    while (accept("by")) {
      const auto numbers = next<std::span<const uint32_t>>();
      if (numbers.size() != 2) fail(loc(), "expected a count and a stride");
      strides.push_back({numbers[0], numbers[1]});
    }
    note.strides = module_.arena.copy(strides);
    note.location = accept("at") ? location() : Location{start.offset};
    code_->notes.push_back(note);
  }

  void body() {
    for (end_line(); next_line(); end_line()) {
      const SourceLoc start = loc();
      const uint32_t first = code_->size();
      if (accept("note")) {
        note(start);
        continue;
      }
      if (!accept("}")) {
        instruction();
      } else if (open_labels_.empty()) {
        return;
      } else {
        close_arm();
      }
      const Location at = accept("at") ? location() : Location{start.offset};
      for (ValueId id{first}; id.index < code_->size(); ++id.index) (*code_)[id].location = at;
    }
    expect("}");
  }

  // Declarations.

  void header() {
    const SourceLoc start = loc();
    const std::string_view profile = word();
    const size_t middle = profile.find("_6_");
    const auto* const stage = std::ranges::find(kStages, profile.substr(0, middle), &StageInfo::prefix);
    const auto minor = middle == std::string::npos ? std::nullopt : to_number<uint32_t>(profile.substr(middle + 3));
    if (stage == std::end(kStages) || stage->prefix.empty() || !minor) fail(start, "unknown profile '{}'", profile);
    module_.profile = {static_cast<Stage>(stage - kStages), *minor};
    attributes(module_);
  }

  void struct_definition() {
    const Name defined = name("$");
    expect("{");
    std::vector<Field> fields;
    while (next_line() && peek() != '}') {
      Field field{.loc = loc()};
      read(field.name);
      expect(":");
      field.type = type();
      attributes(field);
      fields.push_back(field);
      end_line();
    }
    expect("}");
    define(structs_, defined, types_.add_struct({keep(defined.text), module_.arena.copy(fields)}));
  }

  void spirv_type() {
    const TypeId id = look_up(structs_, "$");
    SpirvType defined;
    attributes(defined);
    types_.define_spirv(id, defined);
  }

  void global(Space space) {
    const Name defined = name("@");
    expect(":");
    Global global{.name = keep(defined.text), .space = space, .type = type(), .loc = defined.loc};
    if (accept("=")) global.initializer = literal(global.type);
    attributes(global);
    define(globals_, defined, module_.globals.add(global));
  }

  void inlined_location() {
    expect("!");
    expect(std::to_string(module_.inlined_locations.size()));
    expect("=");
    const Location original = location();
    if (accept("in")) return module_.inlined_locations.push_back({original, {}, next<ScopeId>()});
    expect("at");
    module_.inlined_locations.push_back({original, location()});
  }

  void debug_scope() {
    const Name defined = name("~");
    DebugScope scope{.name = keep(defined.text), .loc = defined.loc};
    if (accept("->")) scope.result = type();
    attributes(scope);
    define(scopes_, defined, module_.debug_scopes.add(scope));
  }

  void debug_variable() {
    const Name defined = name("&");
    expect(":");
    DebugVariable variable{.name = keep(defined.text), .type = type(), .loc = defined.loc};
    attributes(variable);
    define(variables_, defined, module_.debug_variables.add(variable));
  }

  void function() {
    Function& function = module_.functions[next<FunctionId>()];
    code_ = &function.code;
    values_.clear();
    list("(", ")", [&] { parameter_or_result(Op::Parameter); });
    if (accept("->")) function.result = type();
    attributes(function);
    if (accept("{")) body();
  }

  void entry_point() {
    EntryPoint entry{.loc = loc(), .root_signature_loc = loc()};
    read(entry.stage);
    read(entry.name);
    expect("=");
    read(entry.function);
    attributes(entry);
    module_.entry_points.push_back(entry);
  }

  void subobject() {
    Subobject subobject{.loc = loc()};
    read(subobject.kind);
    read(subobject.name);
    attributes(subobject);
    module_.subobjects.push_back(subobject);
  }

  Module& module_;
  Types& types_;
  Scope<TypeId> structs_;
  Scope<GlobalId> globals_;
  Scope<FunctionId> functions_;
  Scope<ScopeId> scopes_;
  Scope<VariableId> variables_;
  Scope<ValueId> values_;
  Code* code_ = nullptr;
  std::vector<ValueId> open_labels_;
};

}  // namespace

bool parse(std::string_view text, SourceLoc start, Module& module, Diagnostics& diagnostics) {
  try {
    Parser(text, start, module, diagnostics).whole_module();
  } catch (const CompileAborted&) {
    return false;
  }
  return true;
}

}  // namespace sheen::ir
