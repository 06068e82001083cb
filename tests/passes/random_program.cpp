#include "random_program.h"

#include <random>
#include <vector>

#include "base/format.h"

namespace sheen::testing {
namespace {

using namespace ir;

// Braces fix the order in which operands are made, so that a seed means the same program under any compiler.
using List = std::vector<ValueId>;

class Generator {
 public:
  Generator(Module& module, uint32_t seed) : module_(module), types_(module.types), random_(seed) {
    const TypeId vector = types_.vector(Scalar::U32, 3);
    const TypeId array = types_.array(kU32, 5);
    const std::vector<Field> fields{{"a", kU32}, {"b", vector}, {"c", array}, {"d", kBool}};
    const TypeId record = types_.add_struct({"Record", module.arena.copy(fields)});
    value_types_ = {kU32,
                    kU32,
                    kU32,
                    kBool,
                    vector,
                    array,
                    record,
                    types_.matrix(Scalar::U32, 2, 3),
                    types_.array(vector, 2),
                    types_.array(record, 2),
                    types_.array(array, 2)};
  }

  void run(bool has_only_statics) {
    const auto space = [&](Space usual) { return has_only_statics ? Space::Private : usual; };
    input_ = global("input", space(Space::Input), types_.array(kU32, 4));
    globals_ = {global("one", Space::Private, pick(value_types_)),
                global("two", space(Space::Workgroup), pick(value_types_))};
    for (uint32_t count = below(4); count != 0; --count) function(false);
    module_.entry_points.push_back({.name = "main", .stage = Stage::Compute, .function = function(true)});
  }

 private:
  struct Callee {
    FunctionId id;
    std::vector<TypeId> parameters;
  };

  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  template <class T>
  T pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  ValueId global(std::string_view name, Space space, TypeId type) {
    return module_.address(module_.globals.add({.name = name, .space = space, .type = type}));
  }
  ValueId add(Op op, TypeId type, const List& operands = {}, InstructionFlags flags = {}) {
    return code_.instructions.add(
        {op, flags, type, {}, static_cast<uint32_t>(operands.size()), code_.operands.copy(operands).data()});
  }
  TypeId type_of(ValueId value) const { return module_.definition(code_, value).type; }
  TypeId pointee(ValueId pointer) const { return types_[type_of(pointer)].element; }

  // Expressions.

  ValueId constant(TypeId type) {
    if (type == kBool) return module_.boolean(below(2) == 0);
    if (types_[type].kind == TypeKind::Scalar)
      return module_.integer(type, pick<int>({0, 0, 1, 1, 2, 3, 4, 7, 31, -1}));
    List parts;
    for (uint32_t i = 0; i < types_[type].count; ++i) parts.push_back(constant(types_.part(type, i)));
    return module_.composite(type, parts);
  }

  // An index into `whole`, and the type that it reaches.
  std::pair<ValueId, TypeId> index(TypeId whole, int depth) {
    const uint32_t count = types_[whole].count;
    const uint32_t known = below(count);
    const bool varies = types_[whole].kind != TypeKind::Struct && below(3) == 0;
    return {varies ? add(Op::URem, kU32, {expression(kU32, depth - 1), module_.u32(count)}) : module_.u32(known),
            types_.part(whole, known)};
  }

  ValueId access(ValueId pointer, int depth) {
    const auto [at, part] = index(pointee(pointer), depth);
    return add(Op::Access, types_.pointer(types_[type_of(pointer)].space, part), {pointer, at});
  }

  ValueId place(TypeId type, int depth) {
    for (int attempt = 0; attempt < 6; ++attempt) {
      ValueId pointer = pick(pointers_);
      while (pointee(pointer) != type && types_[pointee(pointer)].kind != TypeKind::Scalar)
        pointer = access(pointer, depth);
      if (pointee(pointer) == type) return pointer;
    }
    return declare(type, constant(type));
  }

  ValueId declare(TypeId type, ValueId value) {
    const ValueId variable = add(Op::Variable, types_.pointer(Space::Local, type));
    add(Op::Store, kVoid, {variable, value});
    return variable;
  }

  ValueId real(int depth) {
    if (depth <= 0 || below(4) == 0) {
      if (below(2) == 0) return module_.integer(kF32, pick<int>({0, 1, -1, 2, 3}));
      if (below(3) == 0) return add(Op::UToF, kF32, {expression(kBool, 0)});
      return add(Op::UToF, kF32, {add(Op::And, kU32, {expression(kU32, 0), module_.u32(3)})});
    }
    using enum Op;
    const Op op = pick<Op>({FAdd, FAdd, FSub, FSub, FMul, FMul, FNeg, FAbs, FMin, FMax, Saturate, FMad, Select});
    List operands{op == Select ? expression(kBool, 1) : real(depth - 1)};
    if (info(op).rule != Rule::Unary) operands.push_back(real(depth - 1));
    if (op == FMad || op == Select) operands.push_back(real(depth - 1));
    return add(op, kF32, operands);
  }

  ValueId condition(int depth) {
    using enum Op;
    const Op op = pick<Op>({Eq, Ne, SLt, SLe, ULt, ULe, And, Or, Xor, Not, FEq, FNe, FLt, FLe});
    if (op == Not) return add(op, kBool, {expression(kBool, depth)});
    if (op >= FEq) return add(op, kBool, {real(2), real(1)});
    const TypeId type = info(op).rule == Rule::Compare ? kU32 : kBool;
    return add(op, kBool, {expression(type, depth), expression(type, depth)});
  }

  ValueId arithmetic(TypeId type, int depth) {
    using enum Op;
    const Op op = pick<Op>({Add,  Add,  Sub,  Sub,  Mul,  And,  And,  Or,   Xor, Shl,  UShr,     SShr,
                            UDiv, URem, SDiv, SRem, UMin, UMax, SMin, SMax, Not, UMad, UConvert, FToS});
    if (op == UConvert) return type == kU32 ? add(op, type, {expression(kBool, depth)}) : constant(type);
    if (op == FToS) return type == kU32 ? add(op, type, {real(2)}) : constant(type);
    List operands{expression(type, depth)};
    // Many rules need one value to appear twice.
    if (op != Not) operands.push_back(below(3) == 0 ? relative_of(operands[0]) : expression(type, depth - 1));
    if (op == UMad) operands.push_back(expression(type, 0));
    return add(op, type, operands);
  }

  ValueId relative_of(ValueId value) {
    if (!is_local(value) || code_[value].count == 0) return value;
    const ValueId operand = code_[value][below(code_[value].count)];
    return type_of(operand) == type_of(value) ? operand : value;
  }

  ValueId call(const Callee& callee) {
    List operands{module_.u32(callee.id.index)};
    for (const TypeId type : callee.parameters) {
      operands.push_back(types_[type].kind == TypeKind::Pointer ? place(types_[type].element, 1) : expression(type, 1));
    }
    return add(Op::Call, module_.functions[callee.id].result, operands);
  }

  ValueId expression(TypeId type, int depth) {
    switch (below(depth > 0 ? 10 : 4)) {
      case 0: return constant(type);
      case 1:
        if (type != kU32) break;
        return add(Op::Load, kU32, {access(input_, 0)});
      case 2:
      case 3: break;
      case 4: {
        ValueId value = expression(pick(value_types_), depth - 1);
        while (type_of(value) != type && types_[type_of(value)].kind != TypeKind::Scalar) {
          const auto [at, part] = index(type_of(value), depth);
          value = add(Op::Extract, part, {value, at});
        }
        return type_of(value) == type ? value : constant(type);
      }
      case 5:
        if (types_[type].kind != TypeKind::Scalar) return construct(type, depth - 1);
        return add(Op::Select, type, {expression(kBool, depth - 1), expression(type, depth - 1), expression(type, 0)});
      default:
        if (type == kBool) return condition(depth - 1);
        if (types_[type].is_numeric()) return arithmetic(type, depth - 1);
    }
    return depth < -1 ? constant(type) : add(Op::Load, type, {place(type, depth)});
  }

  ValueId construct(TypeId type, int depth) {
    List parts;
    for (uint32_t i = 0; i < types_[type].count; ++i) parts.push_back(expression(types_.part(type, i), depth - 1));
    return add(Op::Construct, type, parts);
  }

  // Statements.

  void leave() {
    if (labels_.empty() || below(5) == 0) {
      add(Op::Return, kVoid, result_ == kVoid ? List{} : List{expression(result_, 1)});
    } else {
      const ValueId label = pick(labels_);
      add(code_[label].op == Op::Loop && below(2) == 0 ? Op::Continue : Op::Break, kVoid, {label});
    }
  }

  void arm(ValueId label, int depth) {
    const size_t outer_pointers = pointers_.size();
    labels_.push_back(label);
    for (uint32_t count = below(4); count != 0; --count) statement(depth - 1);
    if (code_[label].op != Op::Loop && below(4) == 0) {
      leave();
    } else {
      add(code_[label].op == Op::Loop ? Op::Continue : Op::Break, kVoid, {label});
    }
    labels_.pop_back();
    pointers_.resize(outer_pointers);
  }

  ValueId loop(int depth) {
    const bool is_counted = below(3) != 0;
    const ValueId counter = declare(kU32, module_.u32(0));
    const ValueId limit =
        is_counted ? module_.u32(below(4)) : add(Op::And, kU32, {expression(kU32, 1), module_.u32(3)});
    const ValueId label =
        add(Op::Loop, kVoid, {ValueId{}}, is_counted && below(2) == 0 ? InstructionFlag::Unroll : InstructionFlags{});
    const ValueId count = add(Op::Load, kU32, {counter});
    const ValueId test = add(Op::If, kVoid, {add(Op::ULt, kBool, {count, limit})});
    add(Op::Break, kVoid, {test});
    add(Op::Else, kVoid);
    add(Op::Break, kVoid, {label});
    add(Op::End, kVoid, {test});
    add(Op::Store, kVoid, {counter, add(Op::Add, kU32, {count, module_.u32(1)})});
    pointers_.push_back(declare(kU32, count));
    arm(label, depth);
    pointers_.pop_back();
    return label;
  }

  // A condition that may come from a call or a short circuit.
  ValueId test() {
    const Callee* callee = callees_.empty() ? nullptr : &callees_[below(callees_.size())];
    if (callee != nullptr && module_.functions[callee->id].result == kBool) return call(*callee);
    if (below(3) != 0) return expression(kBool, 2);
    const ValueId label = add(Op::If, kVoid, {test()});
    const size_t outer_pointers = pointers_.size();
    const bool is_and = below(2) == 0;
    for (const bool is_then : {true, false}) {
      if (is_then == is_and) statement(0);
      add(Op::Break, kVoid, {label, is_then == is_and ? expression(kBool, 2) : module_.boolean(is_then)});
      pointers_.resize(outer_pointers);
      add(is_then ? Op::Else : Op::End, kVoid, is_then ? List{} : List{label});
    }
    const ValueId result = add(Op::Result, kBool);
    return below(3) == 0 ? add(Op::Not, kBool, {result}) : result;
  }

  ValueId region(int depth) {
    const Op op = pick<Op>({Op::If, Op::If, Op::If, Op::Loop, Op::Loop, Op::Block, Op::Switch});
    if (op == Op::Loop) return loop(depth);
    const ValueId label = add(op, kVoid, op == Op::Block ? List{} : List{op == Op::If ? test() : expression(kU32, 2)});
    if (op == Op::Switch) {
      for (const List& constants : {List{module_.u32(0)}, List{}, List{module_.u32(1), module_.u32(3)}}) {
        add(Op::Case, kVoid, constants);
        arm(label, depth);
      }
      return label;
    }
    arm(label, depth);
    if (op == Op::If) {
      add(Op::Else, kVoid);
      arm(label, below(2) == 0 ? depth : 0);
    }
    return label;
  }

  void statement(int depth) {
    const TypeId type = pick(value_types_);
    switch (below(depth > 0 ? 10 : 6)) {
      case 0: pointers_.push_back(declare(type, expression(type, 2))); break;
      case 1:
      case 2:
      case 3: add(Op::Store, kVoid, {place(type, 2), expression(type, 3)}); break;
      case 4: add(Op::Print, kVoid, {module_.u32(0), expression(kU32, 4)}); break;
      case 5:
        if (callees_.empty()) break;
        if (const ValueId result = call(pick(callees_)); type_of(result) != kVoid) {
          pointers_.push_back(declare(type_of(result), result));
        }
        break;
      default: add(Op::End, kVoid, {region(depth)});
    }
  }

  void print_all(ValueId value) {
    const TypeId type = type_of(value);
    if (!types_[type].is_aggregate()) {
      add(Op::Print, kVoid, {module_.u32(0), value});
      return;
    }
    for (uint32_t i = 0; i < types_[type].count; ++i)
      print_all(add(Op::Extract, types_.part(type, i), {value, module_.u32(i)}));
  }

  FunctionId function(bool is_entry) {
    pointers_ = globals_;
    result_ = is_entry || below(4) == 0 ? kVoid : below(3) == 0 ? kBool : pick(value_types_);
    std::vector<TypeId> parameters;
    for (uint32_t count = is_entry ? 0 : below(4); count != 0; --count) {
      parameters.push_back(below(2) == 0 ? pick(value_types_) : types_.pointer(Space::Local, pick(value_types_)));
      add(Op::Parameter, parameters.back());
    }
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      pointers_.push_back(types_[parameters[i]].kind == TypeKind::Pointer ? ValueId{i}
                                                                          : declare(parameters[i], ValueId{i}));
    }
    if (is_entry) {
      for (const ValueId pointer : globals_) add(Op::Store, kVoid, {pointer, constant(pointee(pointer))});
    }
    pointers_.push_back(declare(kU32, add(Op::Load, kU32, {access(input_, -2)})));
    for (uint32_t count = 2 + below(5); count != 0; --count) statement(3);
    if (is_entry) {
      for (const ValueId pointer : pointers_) print_all(add(Op::Load, pointee(pointer), {pointer}));
    }
    leave();
    const std::string_view name = module_.arena.copy_text(format("f{}", callees_.size()));
    const FunctionId id = module_.functions.add({.name = name, .result = result_, .code = std::exchange(code_, {})});
    callees_.push_back({id, parameters});
    return id;
  }

  Module& module_;
  Types& types_;
  std::mt19937 random_;
  std::vector<TypeId> value_types_;
  std::vector<Callee> callees_;
  ValueId input_;
  List globals_;

  Code code_;
  TypeId result_;
  List pointers_;
  List labels_;
};

}  // namespace

void make_random_program(Module& module, uint32_t seed, bool has_only_statics) {
  module.strings.emplace_back("%u");
  Generator(module, seed).run(has_only_statics);
}

}  // namespace sheen::testing
