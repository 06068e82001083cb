// An exact rewrite changes no value: an expression that is simplified while its variables are unknown, and then given
// them, folds to what it does when they are known from the start.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/format.h"
#include "ir/builder.h"
#include "tests/generate/programs/random.h"
#include "tests/properties/operations.h"

namespace sheen::testing {
namespace patterns {

// A number, a variable as rules.def names it, or an operation.
struct Term {
  Term(int value) : number(value) {}  // NOLINT(google-explicit-constructor): as in rules.def.
  explicit Term(char name) : variable(name) {}
  Term(ir::Op operation, std::vector<Term> terms) : op(operation), operands(std::move(terms)) {}

  int number = 0;
  char variable = 0;
  ir::Op op = ir::Op::Nop;
  std::vector<Term> operands;
};

struct Operator {
  template <class... Operands>
  Term operator()(const Operands&... operands) const {
    return {op, {Term(operands)...}};
  }

  ir::Op op;
};

#define OP(id, ...) [[maybe_unused]] constexpr Operator id{ir::Op::id};
#include "ir/ops.def"
#undef OP
constexpr char a = 'a', b = 'b', c = 'c', p = 'p', q = 'q', k = 'k', l = 'l', m = 'm';

std::vector<std::pair<std::string_view, Term>> all() {
  return {
#define EXACT(pattern, replacement) {#pattern, pattern},
#define INEXACT(pattern, replacement) {#pattern, pattern},  // Which must not apply.
#include "ir/rules.def"
      // What fold.cpp does by a constant's value.
      // clang-format off
      EXACT(Mul(a, k), ) EXACT(UDiv(a, k), ) EXACT(URem(a, k), ) EXACT(FDiv(a, k), ) EXACT(FAdd(a, k), )
      EXACT(Shl(a, k), ) EXACT(SShr(a, k), ) EXACT(UShr(a, k), ) EXACT(And(UShr(a, k), l), )
      EXACT(ULt(And(a, k), l), ) EXACT(ULe(l, URem(a, k)), ) EXACT(SLt(Add(UMin(a, k), l), m), )
      EXACT(SLe(m, Select(p, k, l)), ) EXACT(ULe(Add(UConvert(p), k), l), )
  // clang-format on
#undef EXACT
#undef INEXACT
  };
}

}  // namespace patterns

namespace {

constexpr uint32_t kInstances = 150;
constexpr uint32_t kMostTries = 20 * kInstances;

// A pattern with random types and values, built both with its variables known and without.
class Instance {
 public:
  struct Built {
    ir::ValueId known;
    ir::ValueId unknown;
  };

  Instance(ir::Module& module, generate::Random& random)
      : module_(module), random_(random), folder_(module), builder_(module) {
    folder_.is_precise = builder_.is_precise = true;
  }

  // Nothing if the types that were drawn do not fit.
  std::optional<Built> build(const patterns::Term& term, std::optional<ir::Scalar> scalar) {
    if (term.op != ir::Op::Nop) return build_operation(term, scalar);
    const ir::TypeId type = ir::scalar_type(scalar.value());
    if (term.variable == 0) {
      const ir::ValueId number =
          *scalar == ir::Scalar::Bool ? module_.boolean(term.number != 0) : module_.integer(type, term.number);
      return Built{number, number};
    }
    if ((term.variable == 'p' || term.variable == 'q') && *scalar != ir::Scalar::Bool) return std::nullopt;
    const auto [entry, is_new] = variables_.try_emplace(term.variable);
    Built& variable = entry->second;
    if (is_new) {
      variable.known = module_.constant(type, random_.among(edge_values(*scalar)));
      variable.unknown = term.variable >= 'k' && term.variable <= 'm' ? variable.known : builder_.parameter(type);
      values_[variable.unknown.index] = variable.known;
    }
    return folder_.type_of(variable.known) == type ? std::optional(variable) : std::nullopt;
  }

  // Of what was built without the variables.
  ir::ValueId evaluate(ir::ValueId value) {
    if (ir::is_constant(value)) return value;
    const ir::Instruction it = builder_[value];
    if (it.op == ir::Op::Parameter) return values_.at(value.index);
    ir::ValueList operands;
    for (const ir::ValueId operand : it.operands()) operands.push_back(evaluate(operand));
    return folder_.emit(it.op, it.type, operands);
  }

  std::string variables_text() const {
    std::string text;
    for (const auto& [name, variable] : variables_)
      text += format(", {} = {}", name, constant_text(module_, variable.known));
    return text;
  }

 private:
  std::optional<Built> build_operation(const patterns::Term& term, std::optional<ir::Scalar> scalar) {
    std::vector<Signature> fit;
    const std::vector<Signature>& all = all_signatures();
    for (auto it = std::ranges::lower_bound(all, term.op, {}, &Signature::op); it != all.end() && it->op == term.op;
         ++it) {
      if (!scalar || it->result == scalar) fit.push_back(*it);
    }
    if (fit.empty()) return std::nullopt;
    const Signature signature = random_.among(fit);
    ir::ValueList known;
    ir::ValueList unknown;
    for (uint32_t i = 0; i < term.operands.size(); ++i) {
      const std::optional<Built> operand = build(term.operands[i], signature.operand(i));
      if (!operand) return std::nullopt;
      known.push_back(operand->known);
      unknown.push_back(operand->unknown);
    }
    const ir::TypeId type = ir::scalar_type(signature.result);
    return Built{folder_.emit(term.op, type, known), builder_.emit(term.op, type, unknown)};
  }

  ir::Module& module_;
  generate::Random& random_;
  ir::Builder folder_;
  ir::Builder builder_;
  std::map<char, Built> variables_;
  std::map<uint32_t, ir::ValueId> values_;  // Of the parameters.
};

// The least and the greatest of two zeros may be either.
bool is_same_value(const ir::Module& module, ir::Op op, ir::ValueId a, ir::ValueId b) {
  if (a == b || !ir::info(module.types[module.constant_definition(a).type].scalar).is_float) return a == b;
  const double x = module.real_value(a).value();
  const double y = module.real_value(b).value();
  return (std::isnan(x) && std::isnan(y)) || (x == y && (op == ir::Op::FMin || op == ir::Op::FMax));
}

TEST(properties, exact_rules_keep_values) {
  generate::Random random(0);
  for (const auto& [name, pattern] : patterns::all()) {
    ir::Module module;
    uint32_t instances = 0;
    for (uint32_t i = 0; i < kMostTries && instances < kInstances; ++i) {
      Instance instance(module, random);
      const std::optional<Instance::Built> built = instance.build(pattern, std::nullopt);
      if (!built) continue;
      ++instances;
      const ir::ValueId simplified = instance.evaluate(built->unknown);
      if (is_same_value(module, pattern.op, built->known, simplified)) continue;
      ADD_FAILURE() << name << instance.variables_text() << ", is " << constant_text(module, built->known)
                    << ", but becomes " << constant_text(module, simplified);
      break;
    }
    EXPECT_NE(instances, 0U) << name << " fits no types";
  }
}

}  // namespace
}  // namespace sheen::testing
