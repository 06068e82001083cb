// Compiles rules.def into a constant table, and interprets it.
#include <algorithm>
#include <array>

#include "ir/evaluate.h"
#include "ir/fold.h"

namespace sheen::ir {
namespace rules {

enum class Kind : uint8_t { Operation, Number, Any, Bool, Constant };

struct Term {
  Kind kind = Kind::Number;
  int8_t value = 0;  // A number, a variable's slot, or how many terms an operation spans.
  Op op = Op::Nop;
};

// An expression, in prefix order.
struct Pattern {
  static constexpr size_t kMostTerms = 8;

  constexpr Pattern(Kind kind, int value) : terms{{{kind, static_cast<int8_t>(value)}}} {}
  constexpr Pattern(int number) : Pattern(Kind::Number, number) {}  // NOLINT(google-explicit-constructor)

  std::array<Term, kMostTerms> terms;
};

constexpr int span_of(const Term& term) { return term.kind == Kind::Operation ? term.value : 1; }

struct Operator {
  template <class... Operands>
  constexpr Pattern operator()(Operands... operands) const {
    Pattern result(Kind::Operation, 1);
    result.terms[0].op = op;
    for (const Pattern& operand : {Pattern(operands)...}) {
      for (int i = 0; i < span_of(operand.terms[0]); ++i) result.terms[result.terms[0].value++] = operand.terms[i];
    }
    return result;
  }

  Op op;
};

// NOLINTBEGIN(readability-identifier-naming): the rules' vocabulary.
#define OP(id, ...) [[maybe_unused]] constexpr Operator id{Op::id};
#include "ir/ops.def"
#undef OP
constexpr Pattern a(Kind::Any, 0), b(Kind::Any, 1), c(Kind::Any, 2), p(Kind::Bool, 3), q(Kind::Bool, 4);
constexpr Pattern k(Kind::Constant, 5), l(Kind::Constant, 6), m(Kind::Constant, 7);
// NOLINTEND(readability-identifier-naming)
constexpr size_t kVariables = 8;

// A coarse summary of some operands, by which most rules are ruled out at once: which operations give them, which
// small numbers they are, and whether two are the same. Constants count as one operation.
using Summary = uint64_t;
constexpr Summary kRepeats = Summary{1} << 63;
constexpr unsigned kOperationBits = 59;
constexpr Summary summary_of(Op op) { return Summary{1} << (static_cast<unsigned>(op) % kOperationBits); }
// A pattern may name no other number.
constexpr Summary summary_of_number(double number) {
  const bool is_small = number == -1 || number == 0 || number == 1 || number == 2;
  return is_small ? Summary{1} << (kOperationBits + static_cast<unsigned>(number + 1)) : 0;
}

struct Rewrite {
  constexpr Rewrite(Pattern from, Pattern to, bool exact) : pattern(from), replacement(to), is_exact(exact) {
    uint32_t variables = 0;
    for (int i = 1; i < from.terms[0].value; i += span_of(from.terms[i])) {
      const Term& term = from.terms[i];
      if (term.kind == Kind::Any || term.kind == Kind::Bool) {
        needs |= (variables >> term.value & 1) != 0 ? kRepeats : 0;
        variables |= 1U << term.value;
      } else if (term.kind == Kind::Number) {
        needs |= summary_of_number(term.value);
      } else {
        needs |= summary_of(term.kind == Kind::Operation ? term.op : Op::Constant);
      }
    }
  }

  Summary needs = 0;
  Pattern pattern;
  Pattern replacement;
  bool is_exact;
};

constexpr Rewrite kRewrites[] = {
#define EXACT(pattern, replacement) {pattern, replacement, true},
#define INEXACT(pattern, replacement) {pattern, replacement, false},
#include "ir/rules.def"
#undef EXACT
#undef INEXACT
};

static_assert(std::ranges::all_of(kRewrites, [](const Rewrite& rewrite) {
  return std::ranges::all_of(rewrite.pattern.terms, [](const Term& term) {
    return term.kind != Kind::Number || summary_of_number(term.value) != 0;
  });
}));

constexpr Summary kConstant = summary_of(Op::Constant);
constexpr Summary kNumbers = ~kRepeats >> kOperationBits << kOperationBits;

// The needs that operands seldom meet.
constexpr Summary rarest_of(Summary needs) {
  for (const Summary rare : {kNumbers, ~kConstant, kConstant}) {
    if ((needs & rare) != 0) return needs & rare;
  }
  return ~Summary{0};
}

// The rules for one operation.
struct Range {
  uint16_t first = 0;
  uint16_t count = 0;
  // Operands that meet none of these match no rule. The second is for those with a constant among them.
  std::array<Summary, 2> triggers{};
};

constexpr auto kRanges = [] {
  std::array<Range, std::size(op_table::kRows)> ranges;
  for (size_t i = 0; i < std::size(kRewrites); ++i) {
    Range& range = ranges[static_cast<size_t>(kRewrites[i].pattern.terms[0].op)];
    if (range.count == 0) range.first = static_cast<uint16_t>(i);
    range.count = static_cast<uint16_t>(i + 1 - range.first);
    const Summary needs = kRewrites[i].needs;
    range.triggers[0] |= (needs & (kConstant | kNumbers)) == 0 ? rarest_of(needs) : 0;
    range.triggers[1] |= rarest_of(needs);
  }
  return ranges;
}();

}  // namespace rules

namespace {

using rules::Kind;
using rules::span_of;
using rules::Term;

// The small numbers that a value is in every component.
rules::Summary numbers_of(const Module& module, ValueId value) {
  const ValueId constant = uniform_constant(module, value);
  if (!constant) return 0;
  const Scalar scalar = module.types[module.constant_definition(constant).type].scalar;
  if (info(scalar).is_float) return rules::summary_of_number(module.real_value(constant).value_or(0));
  if (scalar == Scalar::Bool && module.bits(constant) == 1)
    return rules::summary_of_number(1) | rules::summary_of_number(-1);
  return rules::summary_of_number(static_cast<double>(module.signed_value(constant).value_or(0)));
}

class Matcher {
 public:
  explicit Matcher(Builder& builder) : builder_(builder), module_(builder.module()) {}

  bool matches(const Term* pattern, const Instruction& candidate) {
    bound_ = 0;
    return matches_operands(pattern, candidate, nullptr);
  }

  // Gives nothing rather than merge factors into one that overflows or vanishes.
  ValueId build(const Term* term, TypeId type) {
    if (term->kind == Kind::Number) return module_.integer(type, term->value);
    if (term->kind != Kind::Operation) return values_[term->value];
    const Rule rule = info(term->op).rule;
    const bool changes_type = rule == Rule::Compare || rule == Rule::Convert;
    const TypeId operand_type = changes_type ? type_of_first_variable(term) : type;
    SmallVector<ValueId, 3> operands;
    for (const Term* operand = term + 1; operand != term + term->value; operand += span_of(*operand)) {
      const bool is_condition = rule == Rule::Select && operands.empty();
      operands.push_back(build(operand, is_condition ? type_of_first_variable(operand) : operand_type));
      if (!operands.back()) return {};
    }
    const ValueId value = builder_.emit(term->op, type, operands);
    return term->op == Op::FMul && is_extreme(value) ? ValueId{} : value;
  }

 private:
  // What is left to match: the later operands of the operations around a term. An inner commutative operation has
  // found the right order only once these match too.
  struct Pending {
    const Term* term;
    ValueId value;
    const Pending* next;
  };

  TypeId type_of_first_variable(const Term* term) const {
    while (term->kind == Kind::Operation || term->kind == Kind::Number) ++term;
    return builder_.type_of(values_[term->value]);
  }

  bool is_number(ValueId value, int number) const {
    return (numbers_of(module_, value) & rules::summary_of_number(number)) != 0;
  }

  bool is_extreme(ValueId value) const {
    if (is_local(value)) return false;
    const Instruction& constant = module_.constant_definition(value);
    if (constant.op == Op::Construct) {
      return std::ranges::any_of(constant.operands(), [&](ValueId part) { return is_extreme(part); });
    }
    return !is_moderate(module_.types[constant.type].scalar, module_.real_value(value).value_or(1));
  }

  bool binds(const Term& variable, ValueId value) {
    const uint32_t bit = 1U << variable.value;
    if ((bound_ & bit) != 0) return values_[variable.value] == value;
    if (variable.kind == Kind::Constant && is_local(value)) return false;
    if (variable.kind == Kind::Bool && module_.types[builder_.type_of(value)].scalar != Scalar::Bool) return false;
    bound_ |= bit;
    values_[variable.value] = value;
    return true;
  }

  bool matches_all(const Pending* pending) {
    for (; pending != nullptr; pending = pending->next) {
      const Term& term = *pending->term;
      if (term.kind == Kind::Operation) {
        if (!is_local(pending->value)) return false;
        const Instruction& definition = builder_.code()[pending->value];
        return definition.op == term.op && matches_operands(&term, definition, pending->next);
      }
      if (!(term.kind == Kind::Number ? is_number(pending->value, term.value) : binds(term, pending->value))) {
        return false;
      }
    }
    return true;
  }

  bool matches_operands(const Term* pattern, const Instruction& instruction, const Pending* rest) {
    std::array<Pending, 3> operands;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const Term* term = pattern + 1;
    for (uint32_t i = 0; i < instruction.count; ++i, term += span_of(*term)) {
      operands[i] = {term, instruction[i], i + 1 < instruction.count ? &operands[i + 1] : rest};
    }
    const uint32_t bound_before = bound_;
    if (matches_all(operands.data())) return true;
    if (!has_trait(instruction.op, Trait::Commutes)) return false;
    // Patterns and instructions both have their constants on the right.
    if (operands[1].term->kind == Kind::Number || operands[1].term->kind == Kind::Constant) return false;
    bound_ = bound_before;
    std::swap(operands[0].value, operands[1].value);
    return matches_all(operands.data());
  }

  Builder& builder_;
  Module& module_;
  std::array<ValueId, rules::kVariables> values_;
  uint32_t bound_ = 0;
};

inline rules::Summary summary_of(const Builder& builder, ValueId operand) {
  return is_local(operand) ? rules::summary_of(builder.code()[operand].op)
                           : rules::kConstant | numbers_of(builder.module(), operand);
}

inline rules::Summary summary_of(const Builder& builder, const Instruction& candidate) {
  const ValueId first = candidate[0];
  if (candidate.count == 1) return summary_of(builder, first);
  const ValueId second = candidate[1];
  const rules::Summary two =
      summary_of(builder, first) | summary_of(builder, second) | (first == second ? rules::kRepeats : 0);
  if (candidate.count == 2) return two;
  const ValueId third = candidate[2];
  return two | summary_of(builder, third) | (third == first || third == second ? rules::kRepeats : 0);
}

[[gnu::noinline]] ValueId apply_first_match(Builder& builder, const Instruction& candidate, const rules::Range& range,
                                            rules::Summary summary) {
  for (const rules::Rewrite& rewrite : std::span(rules::kRewrites).subspan(range.first, range.count)) {
    if ((rewrite.needs & ~summary) != 0) continue;
    const Term* pattern = rewrite.pattern.terms.data();
    Matcher matcher(builder);
    assert(pattern->op == candidate.op);
    if ((rewrite.is_exact || builder.allows_inexact()) && matcher.matches(pattern, candidate)) {
      return matcher.build(rewrite.replacement.terms.data(), candidate.type);
    }
  }
  return {};
}

}  // namespace

ValueId apply_rules(Builder& builder, const Instruction& candidate) {
  const rules::Range& range = rules::kRanges[static_cast<size_t>(candidate.op)];
  if (range.count == 0) return {};
  const rules::Summary summary = summary_of(builder, candidate);
  if ((summary & range.triggers[(summary & rules::kConstant) != 0 ? 1 : 0]) == 0) return {};
  return apply_first_match(builder, candidate, range, summary);
}

}  // namespace sheen::ir
