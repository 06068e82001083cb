// Logs the lines that one invocation runs, and what each assigns.
#include <algorithm>

#include "base/format.h"
#include "instrument/probes.h"
#include "instrument/source_view.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::Scalar;
using ir::TypeId;
using ir::TypeKind;
using ir::ValueId;

constexpr size_t kMostShownScalars = 32;

struct SourceTracing {
  const SourceMap& sources;
  const InvocationId& invocation;
  uint32_t log_bytes;
  uint32_t invocations;  // The offset of their count.
  ValueId number;        // A static, which is zero in the other invocations.
  SourceTrace trace;
};

// Text, and the numbers for its holes.
struct Phrase {
  std::string text;
  std::vector<Scalar> scalars;
  std::vector<ValueId> values;

  void add_number(ValueId value, Scalar scalar) {
    text += kHole;
    scalars.push_back(scalar);
    values.push_back(value);
  }
};

class SourceTracer final : public Inserter {
 public:
  SourceTracer(ir::Module& module, ir::FunctionId id, const Root* root, ir::GlobalId buffer, SourceTracing& tracing)
      : Inserter(module, module.functions[id], buffer),
        id_(id),
        root_(root),
        tracing_(tracing),
        locations_(written_locations(module, function_)),
        names_(named_places(module, code_)) {}

 private:
  // Several fragments may fall on one pixel.
  void at_start() override {
    if (root_ == nullptr) return;
    builder_.store(tracing_.number, u32(0));
    builder_.begin_if(is_invocation(builder_, *root_, tracing_.invocation));
    builder_.store(tracing_.number, with(Op::Add, atomic(Op::AtomicAdd, u32(tracing_.invocations), u32(1)), 1));
    builder_.end();
  }

  void before(ValueId id, const ir::Instruction& it) override {
    for (const ir::Note& note : ir::notes_before(code_, id)) show_note(note);
    if (locations_[id]) {
      move_to(locations_[id]);
      show_effect(it);
    }
    if (it.op == Op::Call) move_to(module_.source_loc(it.location), function_at(module_, it.location) != nullptr);
    if (ir::info(it.op).effect == ir::Effect::Control || it.op == Op::Call || it.op == Op::Discard) finish_step();
  }

  void move_to(SourceLoc loc, bool is_in_source = true) {
    if (has_step_ && is_same_line(tracing_.sources, loc_, loc)) return;
    finish_step();
    loc_ = is_in_source ? loc : SourceLoc{};
    has_step_ = true;
  }

  void finish_step() {
    if (!has_step_) return;
    SourceTrace& trace = tracing_.trace;
    const ValueId number = builder_.load(tracing_.number);
    builder_.begin_if(builder_.compare(Op::Ne, number, u32(0)));
    ir::ValueList words{number};
    std::vector<Scalar> record{Scalar::U32};
    for (const Phrase& phrase : phrases_) {
      for (size_t i = 0; i < phrase.values.size(); ++i) {
        append_words(words, phrase.values[i], ir::info(phrase.scalars[i]).is_signed);
        record.push_back(phrase.scalars[i]);
      }
    }
    append_record(trace.log, tracing_.log_bytes, static_cast<uint32_t>(trace.steps.size()), words);
    builder_.end();
    SourceStep step{loc_, id_};
    for (const Phrase& phrase : phrases_) step.text.append(step.text.empty() ? "" : "; ").append(phrase.text);
    trace.steps.push_back(std::move(step));
    trace.records.push_back(std::move(record));
    phrases_.clear();
    has_step_ = false;
  }

  // A variable that is never assigned again has no memory.
  void show_note(const ir::Note& note) {
    if (!note.value || function_at(module_, note.location) == nullptr || ir::is_home(module_, code_, note)) return;
    const ir::DebugVariable& variable = module_.debug_variables[note.variable];
    move_to(module_.source_loc(note.location));
    if (note.count == ir::leaf_count(types_, variable.type)) {
      show({std::string(variable.name)}, " = ", note.value, variable.type);
    }
  }

  void show_effect(const ir::Instruction& it) {
    Phrase phrase;
    if (it.op == Op::Store) {
      if (const TypeId type = name_place(phrase, it[0])) show(phrase, " = ", it[1], type);
    } else if (it.op == Op::TexelStore && name_place(phrase, it[0])) {
      add_index(phrase, it[1]);
      show(phrase, " = ", it[3], types_.resource_of(module_.definition(code_, it[0]).type).element);
    } else if (it.op == Op::Return && it.count != 0) {
      show(phrase, "returns ", it[0], function_at(module_, it.location)->result);
    } else if (it.op == Op::Discard) {
      show(phrase, "discards: ", it[0], ir::kBool);
    }
  }

  void show(Phrase phrase, std::string_view link, ValueId old, TypeId declared) {
    const ir::Instruction value = module_.definition(code_, old);
    const ir::Type type = types_[value.type];
    if (value.op == Op::Undefined || !(type.is_numeric() || type.is_aggregate())) return;
    phrase.text += link;
    add_value(phrase, copies_[old], declared);
    phrases_.push_back(std::move(phrase));
  }

  TypeId fitting(TypeId declared, TypeId actual) const {
    return types_.value_type(declared) == types_.value_type(actual) ? declared : actual;
  }

  void add_value(Phrase& phrase, ValueId value, TypeId declared) {
    declared = fitting(declared, builder_.type_of(value));
    const ir::Type type = types_[declared];
    if (builder_[value].op == Op::Undefined || !(type.is_numeric() || type.is_aggregate())) {
      phrase.text += '?';
      return;
    }
    if (type.is_numeric() && type.count == 1) return phrase.add_number(value, type.scalar);
    const bool has_braces = type.kind == TypeKind::Struct || type.kind == TypeKind::Array;
    phrase.text += has_braces ? '{' : '(';
    for (uint32_t i = 0; i < type.count; ++i) {
      if (i != 0) phrase.text += ", ";
      if (phrase.values.size() >= kMostShownScalars) {
        phrase.text += "...";
        break;
      }
      if (const std::string_view name = field_name(declared, i); !name.empty()) phrase.text.append(name).append(": ");
      add_value(phrase, builder_.extract(value, i), types_.part(declared, i));
    }
    phrase.text += has_braces ? '}' : ')';
  }

  // Empty if the part has none.
  std::string_view field_name(TypeId whole, uint32_t part) const {
    if (types_[whole].kind != TypeKind::Struct) return {};
    const ir::Field& field = types_.struct_of(whole).fields[part];
    return field.is_base ? "" : field.name;
  }

  void add_index(Phrase& phrase, ValueId old) {
    phrase.text += '[';
    add_value(phrase, copies_[old], types_.with_scalar(module_.definition(code_, old).type, Scalar::I32));
    phrase.text += ']';
  }

  // Spells a pointer's target or a handle as the source would. Gives its declared type, or none for a temporary.
  TypeId name_place(Phrase& phrase, ValueId old) {
    if (const ir::GlobalId global = module_.global_of(old)) {
      phrase.text += module_.globals[global].name;
      return module_.globals[global].type;
    }
    if (!ir::is_local(old)) return {};
    if (names_[old]) {
      phrase.text += module_.debug_variables[names_[old]].name;
      return module_.debug_variables[names_[old]].type;
    }
    const ir::Instruction& it = code_[old];
    switch (it.op) {
      case Op::Access: return name_part(phrase, it);
      case Op::Load: return name_place(phrase, it[0]);
      case Op::HeapHandle:
        phrase.text += heap_name(false);
        add_index(phrase, it[0]);
        return it.type;
      case Op::Contents:
      case Op::RawPointer:
        if (!name_place(phrase, it[0])) return {};
        if (it.op == Op::RawPointer) {
          phrase.text += " at byte ";
          add_value(phrase, copies_[it[1]], ir::kU32);
        }
        return old_type(old).element;
      default: return {};
    }
  }

  TypeId name_part(Phrase& phrase, const ir::Instruction& access) {
    TypeId whole = name_place(phrase, access[0]);
    if (!whole) return {};
    whole = fitting(whole, old_type(access[0]).element);
    const ir::Type type = types_[whole];
    const auto index = static_cast<uint32_t>(module_.bits(access[1]).value_or(UINT32_MAX));
    if (type.kind == TypeKind::Struct) {
      if (const std::string_view name = field_name(whole, index); !name.empty()) phrase.text.append(".").append(name);
    } else if (type.kind == TypeKind::Vector && !type.is_long_vector() && index < type.count) {
      phrase.text += {'.', "xyzw"[index]};
    } else {
      add_index(phrase, access[1]);
    }
    return types_.part(whole, index);
  }

  ir::FunctionId id_;
  const Root* root_;
  SourceTracing& tracing_;
  Table<ValueId, SourceLoc> locations_;
  Table<ValueId, ir::VariableId> names_;
  // The step that has not been logged yet.
  bool has_step_ = false;
  SourceLoc loc_;
  std::vector<Phrase> phrases_;
};

}  // namespace

SourceTrace trace_source(ir::Module& module, const SourceMap& sources, const InvocationId& invocation,
                         uint32_t log_bytes, ToolBuffer& buffer) {
  const ValueId number = module.address(module.globals.add({.name = "sheen.invocation", .type = ir::kU32}));
  module.forms.add(ir::Form::PrivateGlobals);
  SourceTracing tracing{sources, invocation, log_bytes, buffer.allocate(kWordBytes), number};
  tracing.trace.log = buffer.allocate(log_bytes);
  const std::vector<Root> roots = roots_of(module);
  for (const ir::FunctionId id : module.functions.ids()) {
    const auto root = std::ranges::find(roots, id, &Root::function);
    SourceTracer(module, id, root == roots.end() ? nullptr : &*root, buffer.global, tracing).run();
  }
  return std::move(tracing.trace);
}

}  // namespace sheen::instrument
