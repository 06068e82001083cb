#include "hlsl/check/variable_flow.h"

#include <algorithm>
#include <vector>

#include "base/override.h"
#include "hlsl/check/constants.h"
#include "hlsl/syntax/walk.h"

namespace sheen::hlsl {
namespace {

using ParameterSet = uint64_t;  // By index.
constexpr uint32_t kMostTracked = 64;

// Like DXC, it warns only where a branch leads inevitably to the fault, and trusts loops and switches that could set
// a parameter to do so.
class OutputTracker {
 public:
  OutputTracker(Context& context, const FunctionDeclaration& function, ParameterSet tracked)
      : context_(context), function_(function), state_{tracked, tracked} {}

  void run(SourceLoc end) {
    visit(function_.body);
    leave(end);
  }

 private:
  struct State {
    ParameterSet never;      // Set on no path to here.
    ParameterSet sometimes;  // Those, and the ones that some branch has left unset.
    bool is_reached = true;
  };

  static ParameterSet named_by(const Expression& expression) {
    const auto* swizzle = as<SwizzleExpression>(&expression);
    const auto* name = as<VariableExpression>(swizzle ? swizzle->base : &expression);
    const bool is_tracked =
        name && name->variable->storage == Storage::Parameter && name->variable->index < kMostTracked;
    return is_tracked ? ParameterSet{1} << name->variable->index : 0;
  }

  void use(ParameterSet parameters, SourceLoc loc, std::string_view when) {
    parameters &= state_.is_reached && !is_silent_ ? state_.sometimes & ~reported_ : 0;
    reported_ |= parameters;
    for (uint32_t i = 0; parameters != 0; ++i, parameters >>= 1) {
      if ((parameters & 1) == 0) continue;
      context_.warning(Warning::ParameterUsage, loc, "the output '{}' {} when {}", function_.parameters[i]->text(),
                       (state_.never >> i & 1) != 0 ? "has not been set" : "is not always set", when);
    }
  }
  void leave(SourceLoc loc) {
    use(~ParameterSet{0}, loc, "the function returns here");
    state_.is_reached = false;
  }
  void set(ParameterSet parameters) {
    state_.never &= ~parameters;
    state_.sometimes &= ~parameters;
    assigned_ |= parameters;
  }
  void write(const Expression& target) { named_by(target) != 0 ? set(named_by(target)) : visit(&target); }

  template <class Part>
  void choose(const Expression* condition, const Part* then, const Part* otherwise) {
    visit(condition);
    if (const std::optional<int64_t> known = evaluate_integer(condition)) return visit(*known != 0 ? then : otherwise);
    const State before = state_;
    const ParameterSet assigned_before = std::exchange(assigned_, 0);
    const auto arm = [&](const Part* part) {
      state_ = {before.never, before.never, before.is_reached};
      visit(part);
      return state_;
    };
    const State a = arm(then);
    const State b = arm(otherwise);
    if (a.is_reached && b.is_reached) {
      state_ = {a.never & b.never, a.sometimes | b.sometimes | (before.sometimes & ~assigned_)};
    } else {
      state_ = a.is_reached ? a : b;
    }
    assigned_ |= assigned_before;
  }

  void repeat(const Statement& statement) {
    const State before = state_;
    const auto visit_parts = [&] {
      const auto from_start = [&](const auto* part) {
        state_ = {before.never & ~assigned_, before.never & ~assigned_, before.is_reached};
        visit(part);
      };
      for_each_part(statement, from_start, from_start);
    };
    {
      const Override silent{is_silent_, true};
      visit_parts();
    }
    if (!is_silent_) visit_parts();
    const auto* loop = as<LoopStatement>(&statement);
    const bool may_end = !loop || (loop->condition && evaluate_integer(loop->condition) != 1);
    state_ = {before.never & ~assigned_, before.never & ~assigned_, before.is_reached && may_end};
  }

  template <class DirectionOf>
  void call(const Expression* receiver, Expressions arguments, DirectionOf direction) {
    visit(receiver);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (direction(i) != Direction::Out) visit(arguments[i]);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (direction(i) != Direction::In) set(named_by(*arguments[i]));
    }
  }

  void visit(const Expression* expression) {
    if (!expression) return;
    const auto* binary = as<BinaryExpression>(expression);
    if (expression->kind == ExpressionKind::Variable) {
      use(named_by(*expression), expression->loc, "it is read here");
    } else if (const auto* assignment = as<AssignExpression>(expression)) {
      visit(assignment->value);
      if (assignment->op != BinaryOperator::None) visit(assignment->target);
      write(*assignment->target);
    } else if (const auto* choice = as<ConditionalExpression>(expression)) {
      choose<Expression>(choice->condition, choice->then, choice->otherwise);
    } else if (binary && (binary->op == BinaryOperator::And || binary->op == BinaryOperator::Or)) {
      visit(binary->left);
      state_.sometimes = state_.never;
      visit(binary->right);
    } else if (const auto* own = as<CallExpression>(expression)) {
      call(own->receiver, own->arguments, [&](size_t i) { return direction_of(*own->function->parameters[i]); });
    } else if (const auto* built_in = as<IntrinsicCallExpression>(expression)) {
      call(built_in->receiver, built_in->arguments,
           [&](size_t i) { return built_in->signature->parameters[i].direction; });
    } else {
      for_each_operand(*expression, [&](const Expression& operand) { visit(&operand); });
    }
  }

  void visit(const Statement* statement) {
    if (!statement) return;
    if (const auto* choice = as<IfStatement>(statement))
      return choose(choice->condition, choice->then, choice->otherwise);
    if (statement->kind == StatementKind::Loop || statement->kind == StatementKind::Switch) return repeat(*statement);
    const auto visit_part = [&](const auto* part) { visit(part); };
    for_each_part(*statement, visit_part, visit_part);
    if (statement->kind == StatementKind::Return) leave(statement->loc);
    if (statement->kind == StatementKind::Break || statement->kind == StatementKind::Continue)
      state_.is_reached = false;
  }

  Context& context_;
  const FunctionDeclaration& function_;
  State state_;
  ParameterSet assigned_ = 0;  // Anywhere so far, or in the arms of the `if` that is being visited.
  ParameterSet reported_ = 0;
  bool is_silent_ = false;
};

struct LocalUses {
  void visit(const Expression* expression) {
    const auto* name = as<VariableExpression>(expression);
    if (name && name->variable->storage == Storage::Local) is_used[name->variable->index] = true;
    for_each_operand(*expression, [&](const Expression& operand) { visit(&operand); });
  }
  void visit(const Statement* statement) {
    if (const auto* declaration = as<VariableStatement>(statement)) declared.push_back(declaration->variable);
    const auto visit_part = [&](const auto* part) { visit(part); };
    for_each_part(*statement, visit_part, visit_part);
  }

  std::vector<bool> is_used;
  std::vector<const VariableDeclaration*> declared;
};

}  // namespace

void warn_of_unset_outputs(Context& context, const FunctionDeclaration& function, SourceLoc end) {
  ParameterSet tracked = 0;
  for (const VariableDeclaration* parameter : function.parameters) {
    const bool is_scalar = parameter->type->is(TypeKind::Scalar) || parameter->type->is(TypeKind::Enum);
    if (direction_of(*parameter) == Direction::Out && is_scalar && parameter->index < kMostTracked &&
        !find_attribute(parameter->annotations->attributes, AttributeKind::MaybeUnused)) {
      tracked |= ParameterSet{1} << parameter->index;
    }
  }
  if (tracked != 0 && context.diagnostics.is_enabled(Warning::ParameterUsage))
    OutputTracker(context, function, tracked).run(end);
}

void warn_of_unused_variables(Context& context, const FunctionDeclaration& function) {
  if (!context.diagnostics.is_enabled(Warning::UnusedVariable)) return;
  LocalUses uses{std::vector<bool>(function.local_count)};
  uses.visit(function.body);
  for (const VariableDeclaration* variable : uses.declared) {
    // A constant may have been used where the tree keeps only its value.
    if (variable->storage != Storage::Local || uses.is_used[variable->index] ||
        variable->modifiers.has(Modifier::Const))
      continue;
    context.warning(Warning::UnusedVariable, variable->loc, "'{}' is never used", variable->text());
  }
}

}  // namespace sheen::hlsl
