// Checks the regions and scopes of code.
#include "ir/verify.h"

#include <algorithm>
#include <optional>

#include "ir/text.h"
#include "ir/verify/checks.h"

namespace sheen::ir {
namespace {

using TypeList = std::vector<TypeId>;
using Fault = std::string;

class FunctionVerifier {
 public:
  FunctionVerifier(const Module& module, const Function& function)
      : module_(module), function_(function), code_(function.code), is_visible_(code_.size()), regions_(1) {}

  Fault run() {
    for (const ValueId id : code_.ids()) {
      if (code_[id].op == Op::Nop) continue;
      const Fault fault = check(id);
      if (!fault.empty()) return format("at `{}`: {}", print_instruction(module_, code_, id), fault);
      previous_ = code_[id].op;
    }
    if (regions_.size() > 1) return "a region has no end";
    if (code_.size() != 0 && !has_trait(previous_, Trait::Terminates)) return "the code ends without a terminator";
    return check_notes(module_, code_);
  }

 private:
  struct Region {
    ValueId label;  // None for the function itself.
    Op op = Op::Nop;
    size_t first_definition = 0;
    std::optional<TypeList> results;  // Known from the first `break`.
    uint32_t arms = 0;                // Begun by an `else` or a `case`.
    bool has_default = false;
    std::vector<ValueId> cases;
  };

  TypeId type_of(ValueId value) const { return value ? module_.definition(code_, value).type : TypeId{}; }
  TypeList types_of(Values values) const {
    TypeList types;
    for (const ValueId value : values) types.push_back(type_of(value));
    return types;
  }
  bool follows(ValueId id, Op op) const { return id.index != 0 && code_[ValueId{id.index - 1}].op == op; }
  // The types of the run of parameters or results that follows `id`.
  TypeList types_after(ValueId id, Op op) const {
    TypeList types;
    while (++id.index < code_.size() && code_[id].op == op) types.push_back(code_[id].type);
    return types;
  }

  // Every pointer must lead back to its memory, and a node's port has none.
  bool is_usable(ValueId constant) const {
    const Type type = module_.types[type_of(constant)];
    if (type.kind != TypeKind::Pointer) return type.kind != TypeKind::Void;
    return module_.global_of(constant) && type.space != Space::Record;
  }

  Fault check(ValueId id) {
    const Instruction& it = code_[id];
    if (it.type.index >= module_.types.size()) return "the type does not exist";
    if (module_.types.value_type(it.type) != it.type) return "the type is not a value type";
    const bool ends_arm = it.op == Op::Else || it.op == Op::Case || it.op == Op::End;
    if (previous_ == Op::Switch && it.op != Op::Case) return "a switch must begin with a case";
    if (previous_ != Op::Switch && ends_arm != has_trait(previous_, Trait::Terminates)) {
      return ends_arm ? "the arm before has no terminator" : "it follows a terminator";
    }
    Fault fault = check_operands(it);
    if (!fault.empty()) return fault;
    fault = info(it.op).effect == Effect::Control ? check_control(id) : verifier::check_types(module_, code_, it);
    if (!fault.empty()) return fault;
    if (it.type != kVoid) {
      is_visible_[id.index] = true;
      definitions_.push_back(id);
    }
    return verifier::check_forms(module_, code_, it);
  }

  Fault check_operands(const Instruction& it) const {
    const bool names_label = it.op == Op::Break || it.op == Op::Continue || it.op == Op::End;
    if (names_label && (it.count == 0 || !it[0] || std::ranges::count(regions_, it[0], &Region::label) == 0)) {
      return "the label is not that of an enclosing region";
    }
    for (uint32_t i = names_label ? 1 : 0; i < it.count; ++i) {
      const uint32_t index = it[i].index;
      if (is_local(it[i]) && (index >= code_.size() || !is_visible_[index])) {
        return format("operand {} is not a value in scope", i);
      }
      if (is_constant(it[i]) && index - kConstantBit >= module_.constant_count()) return "a constant does not exist";
      if (is_constant(it[i]) && !is_usable(it[i])) return format("operand {} is a constant that code cannot use", i);
    }
    return {};
  }

  Fault check_control(ValueId id) {
    const Instruction& it = code_[id];
    if ((it.type != kVoid) != (it.op == Op::Parameter || it.op == Op::Result)) return "the type is wrong";
    if (has_trait(it.op, Trait::Opens)) return open_region(id);
    if (has_trait(it.op, Trait::Terminates)) return check_terminator(it);
    if (module_.types[it.type].kind == TypeKind::Pointer && (it.op == Op::Result || regions_.size() > 1))
      return "a region cannot carry a pointer";
    if (it.op == Op::Parameter) {
      const bool is_first = id.index == 0 || follows(id, Op::Loop) || follows(id, Op::Parameter);
      return is_first ? "" : "parameters come first in a function or a loop";
    }
    if (it.op == Op::Result) return follows(id, Op::End) || follows(id, Op::Result) ? "" : "results follow an end";

    Region& region = regions_.back();
    for (; definitions_.size() > region.first_definition; definitions_.pop_back()) {
      is_visible_[definitions_.back().index] = false;
    }
    if (it.op == Op::End) return close_region(id);
    ++region.arms;
    if (it.op == Op::Case) return check_case(it, region);
    return region.op == Op::If && region.arms == 1 ? "" : "an else needs an if of its own";
  }

  Fault open_region(ValueId id) {
    const Instruction& it = code_[id];
    regions_.push_back({.label = id, .op = it.op, .first_definition = definitions_.size()});
    const TypeList given = types_of(it.operands());
    if (it.op == Op::Block) return given.empty() ? "" : "too many operands";
    if (it.op == Op::If) return given == TypeList{kBool} ? "" : "the condition must be a bool";
    if (it.op == Op::Switch) {
      const Type selector = module_.types[given.size() == 1 && given[0] ? given[0] : kVoid];
      const bool is_integer =
          selector.kind == TypeKind::Scalar && selector.scalar != Scalar::Bool && !info(selector.scalar).is_float;
      return is_integer ? "" : "the selector must be an integer";
    }
    if (given.empty() || (it[0] && !module_.bits(it[0]))) return "the unroll limit must be a constant or absent";
    const bool fits = TypeList(given.begin() + 1, given.end()) == types_after(id, Op::Parameter);
    return fits ? "" : "the first values do not match the parameters";
  }

  Fault check_case(const Instruction& it, Region& region) const {
    if (region.op != Op::Switch) return "a case needs a switch";
    if (it.count == 0 && std::exchange(region.has_default, true)) return "the switch has two defaults";
    for (const ValueId value : it.operands()) {
      if (!module_.bits(value) || type_of(value) != type_of(code_[region.label][0])) {
        return "cases must be constants of the selector's type";
      }
      if (std::ranges::count(region.cases, value) != 0) return "the switch has a case twice";
      region.cases.push_back(value);
    }
    return {};
  }

  Fault close_region(ValueId id) {
    const Region region = std::move(regions_.back());
    regions_.pop_back();
    if (code_[id][0] != region.label) return "it ends a region that is not the innermost";
    if (region.op == Op::If && region.arms == 0) return "the if has no else";
    if (region.op == Op::Switch && !region.has_default) return "the switch has no default";
    const bool fits = types_after(id, Op::Result) == region.results.value_or(TypeList{});
    return fits ? "" : "the results do not match what the breaks carry";
  }

  Fault check_terminator(const Instruction& it) {
    if (it.op == Op::Unreachable) return it.count == 0 ? "" : "too many operands";
    if (it.op == Op::Return) {
      const TypeId result = module_.types.value_type(function_.result);
      const bool fits = types_of(it.operands()) == (result == kVoid ? TypeList{} : TypeList{result});
      return fits ? "" : "it does not match the function's result";
    }
    Region& target = *std::ranges::find(regions_, it[0], &Region::label);
    const TypeList carried = types_of(it.operands().subspan(1));
    if (it.op == Op::Continue) {
      if (target.op != Op::Loop) return "the label is not a loop's";
      return carried == types_after(target.label, Op::Parameter) ? "" : "it does not match the loop's parameters";
    }
    if (!target.results) target.results = carried;
    return carried == target.results ? "" : "it does not match the region's other breaks";
  }

  const Module& module_;
  const Function& function_;
  const Code& code_;
  std::vector<bool> is_visible_;
  std::vector<ValueId> definitions_;  // The visible values, oldest first.
  std::vector<Region> regions_;
  Op previous_ = Op::Nop;
};

}  // namespace

std::string verify(const Module& module) {
  if (Fault fault = verifier::check_declarations(module); !fault.empty()) return fault;
  for (const Function& function : module.functions) {
    const Fault fault = FunctionVerifier(module, function).run();
    if (!fault.empty()) return format("function '{}': {}", function.name, fault);
  }
  return {};
}

}  // namespace sheen::ir
