#include "hlsl/lower/statements.h"

#include <algorithm>
#include <utility>

#include "base/override.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/place.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

ir::InstructionFlags hints(Function& function, Attributes attributes) {
  ir::InstructionFlags flags;
  for (const Attribute& attribute : attributes) {
    switch (attribute.kind) {
      case AttributeKind::Unroll: flags.add(ir::InstructionFlag::Unroll); break;
      case AttributeKind::Loop:
      case AttributeKind::FastOpt: flags.add(ir::InstructionFlag::DontUnroll); break;
      case AttributeKind::Branch: flags.add(ir::InstructionFlag::Branch); break;
      case AttributeKind::Flatten: flags.add(ir::InstructionFlag::Flatten); break;
      default: break;
    }
  }
  if (flags.has(ir::InstructionFlag::Branch) && flags.has(ir::InstructionFlag::Flatten))
    function.diagnostics.error(function.loc(), "'branch' and 'flatten' ask for opposite things");
  return flags;
}

bool may_complete(const Statement* statement);
bool may_complete(Statements statements) {
  return std::ranges::all_of(statements, [](const Statement* statement) { return may_complete(statement); });
}
// False only if control certainly does not pass to the next statement.
bool may_complete(const Statement* statement) {
  if (const auto* block = as<BlockStatement>(statement)) return may_complete(block->statements);
  if (const auto* branch = as<IfStatement>(statement)) {
    return !branch->otherwise || may_complete(branch->then) || may_complete(branch->otherwise);
  }
  return statement->kind != StatementKind::Break && statement->kind != StatementKind::Continue &&
         statement->kind != StatementKind::Return;
}

using Sections = std::span<const SwitchSection>;

bool has_default(Sections sections) { return std::ranges::any_of(sections, &SwitchSection::is_default); }

class Body {
 public:
  explicit Body(Function& function) : function_(function) {}

  void lower() {
    for (const VariableDeclaration* parameter : frame_.declaration.parameters) {
      const Frame::Local received = frame_.locals[parameter->index];
      if (!received.is_pointer && frame_.usage[parameter->index].is_written) {
        builder_.store(allocate(*parameter, builder_.type_of(received.value)), received.value);
      }
    }
    for (const LocalUsage& local : frame_.usage) {
      if (local.escapes) allocate(*local.declaration, function_.types.value(local.declaration->type));
    }
    debug_.note_parameters(function_);
    lower(*frame_.declaration.body);
  }

 private:
  // Where `break` and `continue` go.
  struct Targets {
    ValueId exit;
    ValueId loop;
    ValueId body;  // Set if something stands between the body's end and the loop's start.
  };

  void lower(Statements statements) {
    for (const Statement* statement : statements) lower(*statement);
  }

  void lower(const Statement& statement) {
    if (!builder_.is_reachable()) return;
    const Located located(function_, statement.loc);
    switch (statement.kind) {
      case StatementKind::Block: return lower_block(cast<BlockStatement>(statement));
      case StatementKind::Expression: value(function_, *cast<ExpressionStatement>(statement).expression); return;
      case StatementKind::Variable: return declare(*cast<VariableStatement>(statement).variable);
      case StatementKind::If: return lower_if(cast<IfStatement>(statement));
      case StatementKind::Loop: return lower_loop(cast<LoopStatement>(statement));
      case StatementKind::Switch: return lower_switch(cast<SwitchStatement>(statement));
      case StatementKind::Break: return builder_.break_to(targets_.exit);
      case StatementKind::Continue:
        return targets_.body ? builder_.break_to(targets_.body) : builder_.continue_to(targets_.loop);
      case StatementKind::Return: return lower_return(cast<ReturnStatement>(statement));
      case StatementKind::Discard: return lower_discard();
    }
  }

  void lower_block(const BlockStatement& block) {
    const Override scope{function_.scope, debug_.scope_of(function_, block)};
    lower(block.statements);
  }

  ValueId allocate(const VariableDeclaration& variable, TypeId type) {
    const ValueId pointer = builder_.variable(type);
    frame_.locals[variable.index] = {pointer, true};
    return pointer;
  }

  void declare(const VariableDeclaration& variable) {
    if (variable.storage != Storage::Local) return pass_static(function_, variable);
    if (const ir::GlobalId global = add_spirv_variable(function_.shader, variable)) {
      const ValueId address = function_.module.address(global);
      frame_.locals[variable.index] = {address, true};
      if (variable.initializer) builder_.store(address, value(function_, *variable.initializer));
      return;
    }
    const ValueId first = variable.initializer
                              ? as_declared(function_, value(function_, *variable.initializer), variable.modifiers)
                              : default_value(function_, variable.type, Filling::Undefined);
    const LocalUsage& usage = frame_.usage[variable.index];
    // An array that is put together here needs memory if a varying index reads it, and this is the place to fill it.
    const bool is_new_array =
        variable.type->is(TypeKind::Array) && ir::is_local(first) && builder_[first].op == Op::Construct;
    if (!usage.is_written && !usage.escapes && !is_new_array) {
      frame_.locals[variable.index] = {first};
      return debug_.note(function_, variable, first);
    }
    const ValueId pointer =
        usage.escapes ? frame_.locals[variable.index].value : allocate(variable, builder_.type_of(first));
    debug_.note(function_, variable, pointer);
    if (builder_[first].op != Op::Undefined) builder_.store(pointer, first);
  }

  void lower_if(const IfStatement& statement) {
    builder_.begin_if(value(function_, *statement.condition), hints(function_, statement.attributes));
    lower(*statement.then);
    builder_.begin_else();
    if (statement.otherwise) lower(*statement.otherwise);
    builder_.end();
  }

  void test(const LoopStatement& loop) {
    if (loop.setup) lower(*loop.setup);
    if (!loop.condition || !builder_.is_reachable()) return;
    builder_.begin_if(value(function_, *loop.condition));
    builder_.begin_else();
    builder_.break_to(targets_.exit);
    builder_.end();
  }

  void lower_loop(const LoopStatement& loop) {
    const Attribute* unroll = find_attribute(loop.attributes, AttributeKind::Unroll);
    const bool has_limit = unroll && unroll->count != 0;
    if (has_limit && unroll->integers[0] < 0)
      function_.diagnostics.error(loop.loc, "the count of 'unroll' cannot be negative");
    const ValueId limit = has_limit ? function_.module.u32(static_cast<uint32_t>(unroll->integers[0])) : ValueId{};
    const ValueId label = builder_.begin_loop({}, hints(function_, loop.attributes), limit);
    const Targets outer = std::exchange(targets_, {label, label});
    if (loop.tests_first) test(loop);
    if (loop.has_continue && (loop.step || !loop.tests_first)) targets_.body = builder_.begin_block();
    lower(*loop.body);
    if (targets_.body) builder_.end();
    if (loop.step && builder_.is_reachable()) value(function_, *loop.step);
    if (!loop.tests_first) test(loop);
    builder_.end();
    targets_ = outer;
  }

  // An arm of the IR's `switch` cannot fall into the next, so sections that fall into one another share an arm.
  void lower_switch(const SwitchStatement& statement) {
    const ValueId selector = value(function_, *statement.selector);
    SmallVector<Sections, 8> arms;
    ValueList all_labels;
    for (Sections rest = statement.sections; !rest.empty(); rest = rest.subspan(arms.back().size())) {
      size_t count = 1;
      while (count < rest.size() && may_complete(rest[count - 1].statements)) ++count;
      arms.push_back(rest.first(count));
      if (!has_default(arms.back())) all_labels.append(labels_of(arms.back(), selector));
    }

    // With only a default, it decides nothing, and must not keep the selector's code alive.
    const ValueId decider = all_labels.empty() ? function_.module.zero(builder_.type_of(selector)) : selector;
    const Override exit{targets_.exit,
                        builder_.begin_switch(decider, all_labels, hints(function_, statement.attributes))};
    for (const Sections arm : arms) {
      const ValueList labels = has_default(arm) ? ValueList{} : labels_of(arm, selector);
      if (labels.empty() && !has_default(arm)) continue;  // Statements before the first label.
      builder_.begin_case(labels);
      if (builder_.is_reachable()) lower_arm(arm, selector);
    }
    builder_.end();
  }

  // Each section is skipped by the lanes whose label comes later.
  void lower_arm(Sections sections, ValueId selector) {
    ValueId has_entered = function_.module.boolean(false);
    for (; sections.size() > 1 && builder_.is_reachable(); sections = sections.subspan(1)) {
      has_entered = sections[0].is_default
                        ? builder_.unary(Op::Not, is_among(sections.subspan(1), selector))
                        : builder_.binary(Op::Or, has_entered, is_among(sections.first(1), selector));
      builder_.begin_if(has_entered);
      lower(sections[0].statements);
      builder_.end();
    }
    lower(sections.back().statements);
  }

  ValueList labels_of(Sections sections, ValueId selector) {
    ValueList labels;
    for (const SwitchSection& section : sections) {
      for (const int64_t label : section.values) {
        labels.push_back(function_.module.integer(builder_.type_of(selector), label));
      }
    }
    return labels;
  }

  ValueId is_among(Sections sections, ValueId selector) {
    ValueId matches = function_.module.boolean(false);
    for (const ValueId label : labels_of(sections, selector)) {
      matches = builder_.binary(Op::Or, matches, builder_.compare(Op::Eq, selector, label));
    }
    return matches;
  }

  void lower_discard() {
    // DXIL allows one that is optimised away.
    if (function_.options.is_vulkan && function_.shader.stage != ir::Stage::Pixel) {
      function_.diagnostics.error(function_.loc(), "only a pixel shader can discard");
    }
    builder_.emit(Op::Discard, ir::kVoid, {function_.module.boolean(true)});
  }

  void lower_return(const ReturnStatement& statement) {
    const FunctionDeclaration& declaration = frame_.declaration;
    const ValueId result = statement.value ? value(function_, *statement.value) : ValueId{};
    if (declaration.type->is(TypeKind::Void)) return builder_.return_value();
    builder_.return_value(result ? as_declared(function_, result, declaration.modifiers)
                                 : function_.module.undefined(function_.types.value(declaration.type)));
  }

  Function& function_;
  ir::Builder& builder_ = function_.builder;
  Frame& frame_ = *function_.frame;
  DebugMap& debug_ = function_.shader.debug;
  Targets targets_;
};

}  // namespace

void lower_body(Function& function) { Body(function).lower(); }

}  // namespace sheen::hlsl::lowering
