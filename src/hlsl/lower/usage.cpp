#include "hlsl/lower/usage.h"

#include <utility>

#include "base/limits.h"
#include "base/override.h"
#include "hlsl/builtins/intrinsics.h"
#include "hlsl/syntax/scope.h"
#include "hlsl/syntax/walk.h"

namespace sheen::hlsl::lowering {
namespace {

bool is_timed(const Expression& expression) {
  return expression.kind == ExpressionKind::ResourceIndex || may_write(expression);
}

// The variable or `this` that an lvalue is part of; or else something that no variable holds.
const Expression& root_of(const Expression& lvalue) {
  switch (lvalue.kind) {
    case ExpressionKind::Member: return root_of(*cast<MemberExpression>(lvalue).base);
    case ExpressionKind::Swizzle: return root_of(*cast<SwizzleExpression>(lvalue).base);
    case ExpressionKind::Index: return root_of(*cast<IndexExpression>(lvalue).base);
    case ExpressionKind::Convert:
      return lvalue.category == Category::Value ? lvalue : root_of(*cast<ConvertExpression>(lvalue).operand);
    case ExpressionKind::Binary:
      return lvalue.category == Category::Value ? lvalue : root_of(*cast<BinaryExpression>(lvalue).right);
    default: return lvalue;
  }
}

bool is_local(const VariableDeclaration& variable) { return variable.storage <= Storage::Parameter; }

class Analysis {
 public:
  Analysis(const Program& program, Arena& arena, Diagnostics& diagnostics)
      : arena_(arena), diagnostics_(diagnostics), is_struct_seen_(program.struct_count) {
    usage_.functions.resize(program.functions.size());
    usage_.globals.resize(program.globals.size());
  }

  Usage take() { return std::move(usage_); }

  FunctionUsage& reach(const FunctionDeclaration& function) {
    FunctionUsage& usage = usage_.functions[function.index];
    if (usage.is_being_analysed) {
      diagnostics_.fatal(function.loc, "function '{}' is recursive, and a shader has no call stack", function.text());
    }
    if (!function.body) usage.writes_receiver = function.receiver != nullptr;  // For all that is known of it.
    if (usage.is_reached || !function.body) return usage;
    usage = {
        .is_reached = true, .is_being_analysed = true, .locals = arena_.make_array<LocalUsage>(function.local_count)};
    FunctionUsage* const caller = std::exchange(function_, &usage);
    note_precise(function.modifiers, function.type);
    in_branch([&] {
      for (const VariableDeclaration* parameter : function.parameters) declare(*parameter);
      visit(function.body);
      for (const Attribute& attribute : function.annotations->attributes) {
        if (attribute.kind != AttributeKind::ClipPlanes) continue;
        for (const Expression* plane : attribute.arguments) visit(plane);
      }
    });
    function_ = caller;
    usage.is_being_analysed = false;
    return usage;
  }

  // An initialiser at file scope runs whether or not anything reads its variable.
  void reach_if_initializer_writes(const VariableDeclaration& variable) {
    if (variable.initializer_writes && variable.scope->kind != ScopeKind::Block) use_global(variable);
  }

 private:
  // The parser bounds one nest and one chain. This bounds their sum along a path of calls, for every later walk.
  Override<uint32_t> descend(SourceLoc loc) {
    if (depth_ == limits::kExpressionDepth)
      diagnostics_.fatal(loc, "calls and expressions are nested more than {} deep", depth_);
    return {depth_, depth_ + 1};
  }

  template <class Visit>
  void in_branch(Visit visit_inside) {
    const uint32_t outer = std::exchange(branch_, static_cast<uint32_t>(is_branch_open_.size()));
    is_branch_open_.push_back(true);
    visit_inside();
    is_branch_open_[branch_] = false;
    branch_ = outer;
  }

  void note_precise(Modifiers modifiers, const Type* type) {
    usage_.has_precise |= modifiers.has(Modifier::Precise);
    while (type->element) type = type->element;
    if (!type->is(TypeKind::Struct) || is_struct_seen_[type->structure().index]) return;
    is_struct_seen_[type->structure().index] = true;
    for (const VariableDeclaration* field : type->structure().fields) note_precise(field->modifiers, field->type);
  }

  // A local struct's method, or a default argument, can name a local that it cannot reach.
  LocalUsage& usage_of(const VariableDeclaration& local) {
    LocalUsage* usage = function_ && local.index < function_->locals.size() ? &function_->locals[local.index] : nullptr;
    const VariableDeclaration* other = usage ? std::exchange(usage->declaration, &local) : nullptr;
    if (!usage || (other && other != &local))
      diagnostics_.fatal(local.loc, "a local variable is used by another function");
    return *usage;
  }

  void declare(const VariableDeclaration& local) {
    note_precise(local.modifiers, local.type);
    usage_of(local).branch = branch_;
  }

  void declare_static(const VariableDeclaration& variable) {
    const auto depends_on_time = [&](const Expression& expression) {
      const auto* use = as<VariableExpression>(&expression);
      if (!use) return expression.kind == ExpressionKind::This || is_timed(expression);
      const VariableDeclaration& read = *use->variable;
      if (read.storage == Storage::Uniform || is_named_constant(read)) return false;
      return read.storage != Storage::Static || !read.modifiers.has(Modifier::Const) ||
             usage_.globals[read.index].is_initialized_in_place;
    };
    if (!variable.initializer || !contains(*variable.initializer, depends_on_time)) return;
    usage_.globals[variable.index].is_initialized_in_place = true;
    use_global(variable);
  }

  void use(const VariableDeclaration& variable, SourceLoc loc) {
    if (!is_local(variable)) {
      usage_.globals[variable.index].last_use = loc;
      return use_global(variable);
    }
    if (is_named_constant(variable)) return;
    LocalUsage& local = usage_of(variable);
    local.escapes |= !is_branch_open_[local.branch];
  }

  void use_global(const VariableDeclaration& variable) {
    if (std::exchange(usage_.globals[variable.index].is_used, true)) return;
    if (variable.buffer) usage_.globals[variable.buffer->index].is_used = true;
    if (variable.storage != Storage::Uniform) note_precise(variable.modifiers, variable.type);
    usage_.globals[variable.index].has_timed_initializer =
        variable.initializer && contains(*variable.initializer, is_timed);
    visit(variable.initializer);
  }

  void write(const Expression& lvalue, bool is_atomic = false) {
    const Expression& root = root_of(lvalue);
    if (root.kind == ExpressionKind::This) function_->writes_receiver = true;
    const auto* use = as<VariableExpression>(&root);
    // A method may change even a `const` receiver.
    if (!use || use->variable->storage == Storage::Uniform) return;
    const VariableDeclaration& variable = *use->variable;
    if (is_local(variable)) {
      usage_of(variable).is_written = true;
      usage_of(variable).is_atomic |= is_atomic;
    } else {
      usage_.globals[variable.index].is_written = true;
    }
  }

  void visit(const Expression* expression) {
    if (!expression) return;
    const Override deeper = descend(expression->loc);
    for_each_operand(*expression, [&](const Expression& operand) { visit(&operand); });
    switch (expression->kind) {
      case ExpressionKind::Variable:
        if (is_object(expression->type, ObjectFamily::Heap))
          diagnostics_.fatal(expression->loc, "a heap can only be indexed");
        return use(*cast<VariableExpression>(*expression).variable, expression->loc);
      case ExpressionKind::Step: return write(*cast<StepExpression>(*expression).target);
      case ExpressionKind::Assign: return write(*cast<AssignExpression>(*expression).target);
      case ExpressionKind::Call: return visit_call(cast<CallExpression>(*expression));
      case ExpressionKind::IntrinsicCall: return visit_call(cast<IntrinsicCallExpression>(*expression));
      default: return;
    }
  }

  void visit_call(const CallExpression& call) {
    FunctionUsage& callee = reach(*call.function);
    callee.is_called = true;
    if (callee.writes_receiver) write(*call.receiver);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const VariableDeclaration& parameter = *call.function->parameters[i];
      if (direction_of(parameter) == Direction::In &&
          !find_attribute(parameter.annotations->attributes, AttributeKind::VkReference))
        continue;
      write(*call.arguments[i], callee.is_reached && callee.locals[parameter.index].is_atomic);
    }
  }

  void visit_call(const IntrinsicCallExpression& call) {
    if (call.signature->intrinsic->action.float_op == ir::Op::HitObjectWithRecord) write(*call.receiver);
    const std::span<const IntrinsicParameter> parameters = call.signature->parameters;
    for (size_t i = 0; i < call.arguments.size() && i < parameters.size(); ++i) {
      const bool is_destination = i == 0 && call.signature->intrinsic->action.lowering == Lowering::Atomic;
      if (parameters[i].direction != Direction::In) write(*call.arguments[i], is_destination);
    }
  }

  void visit(Statements statements) {
    for (const Statement* statement : statements) visit(statement);
  }

  void visit(const Statement* statement) {
    if (!statement) return;
    const Override deeper = descend(statement->loc);
    switch (statement->kind) {
      case StatementKind::Block: return visit(cast<BlockStatement>(*statement).statements);
      case StatementKind::Expression: return visit(cast<ExpressionStatement>(*statement).expression);
      case StatementKind::Return: return visit(cast<ReturnStatement>(*statement).value);
      case StatementKind::Variable: {
        const VariableDeclaration& variable = *cast<VariableStatement>(*statement).variable;
        if (!is_local(variable)) return declare_static(variable);
        visit(variable.initializer);
        return declare(variable);
      }
      case StatementKind::If: {
        const auto& node = cast<IfStatement>(*statement);
        visit(node.condition);
        in_branch([&] { visit(node.then); });
        return in_branch([&] { visit(node.otherwise); });
      }
      case StatementKind::Loop:
        return in_branch([&] {
          const auto& loop = cast<LoopStatement>(*statement);
          visit(loop.setup);
          in_branch([&] { visit(loop.body); });
          visit(loop.condition);
          visit(loop.step);
        });
      case StatementKind::Switch:
        visit(cast<SwitchStatement>(*statement).selector);
        for (const SwitchSection& section : cast<SwitchStatement>(*statement).sections) {
          in_branch([&] { visit(section.statements); });
        }
        return;
      default: return;
    }
  }

  Arena& arena_;
  Diagnostics& diagnostics_;
  Usage usage_;
  FunctionUsage* function_ = nullptr;
  std::vector<bool> is_struct_seen_;
  std::vector<bool> is_branch_open_{false};  // The first stands for "not declared yet".
  uint32_t branch_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace

Usage find_usage(const Program& program, std::span<const FunctionDeclaration* const> roots, Arena& arena,
                 Diagnostics& diagnostics) {
  Analysis analysis(program, arena, diagnostics);
  for (const FunctionDeclaration* root : roots) analysis.reach(*root);
  for (const Declaration* global : program.globals) {
    if (const auto* variable = as<VariableDeclaration>(global)) analysis.reach_if_initializer_writes(*variable);
  }
  return analysis.take();
}

}  // namespace sheen::hlsl::lowering
