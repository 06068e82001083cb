// Each source value becomes the list of its scalars, a matrix's row by row. Vectors are put together again only for
// the operations that take them whole.
#include <algorithm>
#include <vector>

#include "ir/expand.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

// An operation on whole vectors expands to vector code, which needs scalarising in its turn. So each is expanded once,
// into a function of its operands, and that is scalarised at every use.
class Expansions {
 public:
  const Code& of(Module& module, const Code& source, const Instruction& use) {
    Key key{use.op, use.flags, {use.type}};
    for (uint32_t i = 0; i < use.count; ++i) key.types[i + 1] = module.definition(source, use[i]).type;
    const auto found = std::ranges::find(keys_, key);
    if (found != keys_.end()) return bodies_[found - keys_.begin()];

    Builder builder(module);
    builder.is_precise = use.flags.has(InstructionFlag::Precise);
    ValueList parameters;
    for (uint32_t i = 0; i < use.count; ++i) parameters.push_back(builder.parameter(key.types[i + 1]));
    builder.return_value(expand(builder, use.op, use.type, parameters));
    keys_.push_back(key);
    return bodies_.emplace_back(builder.finish(use.type));
  }

 private:
  struct Key {
    Op op;
    InstructionFlags flags;
    std::array<TypeId, 4> types;  // The result's, then the operands'.

    bool operator==(const Key&) const = default;
  };

  std::vector<Key> keys_;
  std::vector<Code> bodies_;
};

struct Context {
  Builder& builder;
  bool (*is_native)(Op);
  bool keeps_long_vectors;
  Expansions expansions;
  std::vector<ValueId> scalars;  // Those of every source value, end to end.
};

class Scalarizer {
 public:
  Scalarizer(Context& context, const Code& source)
      : context_(context),
        builder_(context.builder),
        module_(builder_.module()),
        types_(module_.types),
        scalars_(context.scalars),
        source_(source),
        starts_(source.size(), kUnset) {}

  void copy_function() {
    for (const ValueId id : source_.ids()) {
      const Instruction& it = source_[id];
      if (it.op == Op::Nop || starts_[id.index] != kUnset) continue;
      if (!source_.notes.empty()) copy_notes(id);
      builder_.location = it.location;
      builder_.is_precise = it.flags.has(InstructionFlag::Precise);
      starts_[id.index] = next_start();
      if (info(it.op).effect == Effect::Control) {
        copy_control(id, it);
      } else if (builder_.is_reachable()) {
        copy_operation(id, it);
      } else {
        scalars_.resize(scalars_.size() + width(it.type), module_.undefined(component_type(it.type)));
      }
    }
  }

 private:
  static constexpr uint32_t kUnset = UINT32_MAX;

  uint32_t next_start() const { return static_cast<uint32_t>(scalars_.size()); }
  TypeId type_of(ValueId old) const { return module_.definition(source_, old).type; }
  bool is_kept(const Type& type) const { return context_.keeps_long_vectors && type.is_long_vector(); }
  bool splits(const Type& type) const {
    return (type.kind == TypeKind::Vector && !is_kept(type)) || type.kind == TypeKind::Matrix;
  }
  uint32_t width(TypeId id) const {
    const Type type = types_[id];
    return splits(type) ? type.count * types_[type.element].count : 1;
  }
  TypeId component_type(TypeId id) const { return splits(types_[id]) ? scalar_type(types_[id].scalar) : id; }

  // Reading the copies.

  ValueId component(ValueId old, uint32_t index) const {
    if (is_local(old)) return scalars_[starts_[old.index] + index];
    if (!old) return old;
    const Instruction& constant = module_.constant_definition(old);
    if (!splits(types_[constant.type])) return old;
    if (constant.op == Op::Undefined) return module_.undefined(component_type(constant.type));
    if (types_[constant.type].kind == TypeKind::Vector) return constant[index];
    const uint32_t columns = types_.columns(constant.type);
    return component(constant[index / columns], index % columns);
  }

  ValueList components(Values olds) const {
    ValueList list;
    for (const ValueId old : olds) {
      for (uint32_t i = 0, count = width(type_of(old)); i < count; ++i) list.push_back(component(old, i));
    }
    return list;
  }

  // The part of `old` that has the type `part` and begins at the component `first`.
  ValueId assemble(ValueId old, TypeId part, uint32_t first) {
    const Type type = types_[part];
    if (!splits(type)) return component(old, first);
    ValueList parts;
    for (uint32_t i = 0; i < type.count; ++i) {
      parts.push_back(assemble(old, type.element, first + i * types_[type.element].count));
    }
    return builder_.construct(part, parts);
  }
  ValueId whole(ValueId old) { return is_local(old) ? assemble(old, source_[old].type, 0) : old; }

  ValueList whole_operands(const Instruction& it, uint32_t first = 0) {
    ValueList operands(it.operands());
    for (uint32_t i = first; i < it.count; ++i) operands[i] = whole(it[i]);
    return operands;
  }

  void copy_notes(ValueId id) {
    for (const Note& note : notes_before(source_, id)) {
      if (!is_local(note.value) || !splits(types_[type_of(note.value)])) {
        builder_.note(narrow(note, 0, UINT32_MAX, is_local(note.value) ? component(note.value, 0) : note.value));
        continue;
      }
      for (uint32_t i = note.offset; i < note.offset + note.count; ++i) {
        builder_.note(narrow(note, i, 1, component(note.value, i)));
      }
    }
  }

  // Each of these adds the scalars of the current instruction.

  void add(Values scalars) { scalars_.insert(scalars_.end(), scalars.begin(), scalars.end()); }

  void add_parts(ValueId value, TypeId id) {
    const Type type = types_[id];
    if (!splits(type)) return scalars_.push_back(value);
    for (uint32_t i = 0; i < type.count; ++i) add_parts(builder_.extract(value, i), type.element);
  }

  void copy_operation(ValueId id, const Instruction& it) {
    const bool reduces_whole = (it.op == Op::Any || it.op == Op::All) && is_kept(types_[type_of(it[0])]);
    const bool expands = has_trait(it.op, Trait::Expands) && !context_.is_native(it.op) && !reduces_whole;
    if (info(it.op).is_componentwise() || it.op == Op::Precise) return copy_componentwise(it, expands);
    if (expands) {
      const Code& body = context_.expansions.of(module_, source_, it);
      const ValueList result = Scalarizer(context_, body).copy_expansion(components(it.operands()));
      scalars_.resize(starts_[id.index]);
      return add(result);
    }
    switch (it.op) {
      case Op::Construct:
        if (is_kept(types_[it.type])) return scalars_.push_back(builder_.construct(it.type, components(it.operands())));
        return add(components(it.operands()));
      case Op::Extract: return copy_extract(id, it);
      case Op::Load: return load(component(it[0], 0), it.type);
      case Op::Store: return store(component(it[0], 0), it[1], type_of(it[1]), 0);
      case Op::Residency: return scalars_.push_back(builder_.emit(it.op, it.type, {origin(component(it[0], 0))}));
      case Op::EvaluateCentroid:
      case Op::EvaluateSample:
      case Op::EvaluateSnapped:
      case Op::AttributeAtVertex: return copy_evaluation(it);
      default: return add_parts(builder_.emit(it.op, it.type, whole_operands(it), it.flags), it.type);
    }
  }

  // An expansion has no regions.
  ValueList copy_expansion(Values arguments) {
    uint32_t next_argument = next_start();
    add(arguments);
    for (ValueId id{0};; ++id.index) {
      const Instruction& it = source_[id];
      if (it.op == Op::Return) return components(it.operands());
      starts_[id.index] = it.op == Op::Parameter ? next_argument : next_start();
      if (it.op == Op::Parameter) {
        next_argument += width(it.type);
      } else {
        copy_operation(id, it);
      }
    }
  }

  void copy_componentwise(const Instruction& it, bool expands) {
    const uint32_t split_operands = info(it.op).rule == Rule::Lanewise ? 1 : it.count;
    const TypeId type = component_type(it.type);
    // A matrix is selected by one bool.
    const bool shares_condition = it.op == Op::Select && type_of(it[0]) == kBool;
    ValueList operands = whole_operands(it, split_operands);
    for (uint32_t lane = 0, count = width(it.type); lane < count; ++lane) {
      for (uint32_t i = 0; i < split_operands; ++i)
        operands[i] = component(it[i], i == 0 && shares_condition ? 0 : lane);
      scalars_.push_back(expands ? expand(builder_, it.op, type, operands)
                                 : builder_.emit(it.op, type, operands, it.flags));
    }
  }

  void copy_extract(ValueId id, const Instruction& it) {
    const ValueId index = component(it[1], 0);
    if (is_kept(types_[type_of(it[0])])) return scalars_.push_back(builder_.extract(whole(it[0]), index));
    const uint32_t part_count = types_[type_of(it[0])].count;
    const uint32_t part_width = width(it.type);
    const uint64_t known = module_.bits(index).value_or(UINT64_MAX);
    if (known < part_count && is_local(it[0])) {
      starts_[id.index] = starts_[it[0].index] + static_cast<uint32_t>(known) * part_width;
      return;
    }
    for (uint32_t lane = 0; lane < part_width; ++lane) {
      ValueId chosen = component(it[0], lane);
      for (uint32_t part = 1; part < part_count; ++part) {
        const ValueId is_chosen = builder_.compare(Op::Eq, index, module_.u32(part));
        chosen = builder_.select(is_chosen, component(it[0], part * part_width + lane), chosen);
      }
      scalars_.push_back(chosen);
    }
  }

  // Whether a load or store of this type stays one instruction.
  bool moves_whole(ValueId pointer, const Type& type) const {
    if (type.kind != TypeKind::Vector) return type.kind != TypeKind::Matrix;
    const Space space = types_[builder_.type_of(pointer)].space;
    return space == Space::ReadOnlyBuffer || space == Space::Buffer || (space != Space::Constant && is_kept(type));
  }

  void load(ValueId pointer, TypeId id) {
    const Type type = types_[id];
    if (moves_whole(pointer, type)) return add_parts(builder_.emit(Op::Load, id, {pointer}), id);
    const uint32_t start = next_start();
    for (uint32_t i = 0; i < type.count; ++i) load(builder_.access(pointer, i), type.element);
    if (!is_kept(type)) return;
    const ValueId vector = builder_.construct(id, Values(scalars_).subspan(start));
    scalars_.resize(start);
    scalars_.push_back(vector);
  }

  void store(ValueId pointer, ValueId old, TypeId part, uint32_t first) {
    const Type type = types_[part];
    if (moves_whole(pointer, type)) return builder_.store(pointer, assemble(old, part, first));
    for (uint32_t i = 0; i < type.count; ++i) {
      store(builder_.access(pointer, i), old, type.element, first + i * types_[type.element].count);
    }
  }

  // The instruction that a scalar was extracted from.
  ValueId origin(ValueId scalar) const { return builder_[scalar].op == Op::Extract ? builder_[scalar][0] : scalar; }

  void copy_evaluation(const Instruction& it) {
    const bool has_pointer = types_[type_of(it[0])].kind == TypeKind::Pointer;
    ValueList operands = whole_operands(it, 1);
    for (uint32_t lane = 0; lane < width(it.type); ++lane) {
      operands[0] = has_pointer ? builder_.access(component(it[0], 0), lane) : component(it[0], lane);
      scalars_.push_back(builder_.emit(it.op, component_type(it.type), operands, it.flags));
    }
  }

  // Regions.

  // Shares out `values` among the parameters or results after `id`. With none, they are unreachable.
  void define_following(ValueId id, Op op, Values values) {
    uint32_t start = next_start();
    add(values);
    while (++id.index < source_.size() && source_[id].op == op) {
      const TypeId type = source_[id].type;
      starts_[id.index] = start;
      start += width(type);
      if (start > next_start()) scalars_.resize(start, module_.undefined(component_type(type)));
    }
  }

  void copy_control(ValueId id, const Instruction& it) {
    const auto carried = [&] { return components(it.operands().subspan(1)); };
    switch (it.op) {
      case Op::Block: return scalars_.push_back(builder_.begin_block());
      case Op::If: return scalars_.push_back(builder_.begin_if(component(it[0], 0), it.flags));
      case Op::Switch: {
        const ValueId selector = component(it[0], 0);
        const ValueList cases = is_constant(selector) ? all_cases(source_, id) : ValueList{};
        return scalars_.push_back(builder_.begin_switch(selector, cases, it.flags));
      }
      case Op::Loop: {
        ValueList parameters = carried();
        scalars_.push_back(builder_.begin_loop(parameters, it.flags, it[0]));
        return define_following(id, Op::Parameter, parameters);
      }
      case Op::Else: return builder_.begin_else();
      case Op::Case: return builder_.begin_case(it.operands());
      case Op::End: return define_following(id, Op::Result, builder_.end());
      case Op::Parameter: return add_parts(builder_.parameter(it.type), it.type);
      case Op::Break: return builder_.break_to(component(it[0], 0), carried());
      case Op::Continue: return builder_.continue_to(component(it[0], 0), carried());
      case Op::Return: return builder_.return_value(it.count == 0 ? ValueId{} : whole(it[0]));
      default: return builder_.unreachable();
    }
  }

  Context& context_;
  Builder& builder_;
  Module& module_;
  Types& types_;
  std::vector<ValueId>& scalars_;
  const Code& source_;
  SmallVector<uint32_t, 128> starts_;  // Where each source value's scalars begin.
};

}  // namespace

void scalarize(Module& module, bool (*is_native)(Op), bool keeps_long_vectors) {
  module.forms.remove(Form::VectorArithmetic);
  for (Function& function : module.functions) {
    if (function.code.size() == 0) continue;
    Builder builder(module, 3 * function.code.size());
    Context context{builder, is_native, keeps_long_vectors};
    context.scalars.reserve(size_t{3} * function.code.size());
    Scalarizer(context, function.code).copy_function();
    function.code = builder.finish(function.result);
  }
}

}  // namespace sheen::passes
