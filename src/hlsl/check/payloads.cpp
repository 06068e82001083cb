#include "hlsl/check/payloads.h"

#include <algorithm>
#include <bitset>

#include "hlsl/builtins/intrinsics.h"
#include "hlsl/syntax/walk.h"

namespace sheen::hlsl {
namespace {

enum PayloadStage : uint8_t { kCaller, kClosestHit, kMiss, kAnyHit };

constexpr size_t kMostFieldsFollowed = 128;
using FieldSet = std::bitset<kMostFieldsFollowed>;

constexpr bool allows(uint32_t qualifiers, uint32_t stage, PayloadAccess access) {
  return ((qualifiers >> (4 * stage)) & access) != 0;
}

bool is_qualified_payload(const Type* type) { return type->is(TypeKind::Struct) && type->structure().is_payload; }

const VariableDeclaration* variable_named(const Expression& expression) {
  const auto* name = as<VariableExpression>(&expression);
  return name ? name->variable : nullptr;
}

// The payload that the expression hands to the shaders of a ray, if any.
const Expression* traced_payload(const Expression& expression) {
  const auto* call = as<IntrinsicCallExpression>(&expression);
  if (!call) return nullptr;
  const ir::Op op = call->signature->intrinsic->action.float_op;
  const bool traces = op == ir::Op::TraceRay || op == ir::Op::HitObjectTrace || op == ir::Op::HitObjectInvoke;
  return traces ? call->arguments.back() : nullptr;
}

// Follows one variable through one function. A warning is given only for what holds on every path.
class PayloadFlow {
 public:
  PayloadFlow(Diagnostics& diagnostics, const VariableDeclaration& payload, std::optional<uint32_t> stage)
      : diagnostics_(diagnostics), payload_(payload), stage_(stage) {
    add_fields(payload.type->structure());
  }

  void run(const Statement& body) {
    if (stage_) state_.undefined = ~allowed(*stage_, kReadsPayload);
    if (payload_.initializer) state_.written = ever_written_.set();
    visit(&body);
    exit_.join(state_);
    if (stage_) check_stage(*stage_);
    for (const Trace& trace : traces_) check_trace(trace);
  }

 private:
  struct State {
    FieldSet written;
    FieldSet undefined;
    bool is_traced = false;

    // That of code which is not reached.
    static State none() { return {FieldSet().set(), FieldSet().set(), true}; }
    void join(const State& other) {
      *this = {written & other.written, undefined & other.undefined, is_traced && other.is_traced};
    }
  };
  struct Trace {
    SourceLoc loc;
    FieldSet surely_written;
    FieldSet maybe_written;
    FieldSet maybe_read;  // Afterwards.
  };

  void add_fields(const StructDeclaration& structure) {
    for (const VariableDeclaration* field : structure.fields) {
      if (field->is_base) continue;
      if (is_qualified_payload(field->type)) {
        add_fields(field->type->structure());
      } else if (fields_.size() < kMostFieldsFollowed && std::ranges::count(fields_, field) == 0) {
        fields_.push_back(field);
      }
    }
    last_writes_.resize(fields_.size());
  }

  FieldSet allowed(uint32_t stage, PayloadAccess access) const {
    FieldSet set;
    for (uint32_t i = 0; i < fields_.size(); ++i)
      set[i] = allows(fields_[i]->annotations->payload_access.value_or(0), stage, access);
    return set;
  }

  void visit(const Statement* statement) {
    if (!statement) return;
    switch (statement->kind) {
      case StatementKind::Block:
        for (const Statement* inner : cast<BlockStatement>(*statement).statements) visit(inner);
        return;
      case StatementKind::Expression: return visit(cast<ExpressionStatement>(*statement).expression);
      case StatementKind::Variable: return visit(cast<VariableStatement>(*statement).variable->initializer);
      case StatementKind::If: return visit_if(cast<IfStatement>(*statement));
      case StatementKind::Loop: return visit_loop(cast<LoopStatement>(*statement));
      case StatementKind::Switch: return visit_switch(cast<SwitchStatement>(*statement));
      case StatementKind::Return:
        visit(cast<ReturnStatement>(*statement).value);
        return exit_.join(std::exchange(state_, {FieldSet().set(), {}, false}));
      default: return;
    }
  }

  void visit_if(const IfStatement& choice) {
    visit(choice.condition);
    State other = state_;
    visit(choice.then);
    std::swap(other, state_);
    visit(choice.otherwise);
    state_.join(other);
  }

  void visit_loop(const LoopStatement& loop) {
    const uint32_t first_trace = traces_.size();
    const FieldSet outer_reads = std::exchange(reads_in_loop_, {});
    visit(loop.setup);
    if (loop.tests_first) visit(loop.condition);
    const State skipped = state_;
    visit(loop.body);
    visit(loop.tests_first ? loop.step : loop.condition);
    if (loop.tests_first && loop.condition) state_.join(skipped);
    for (uint32_t i = first_trace; i < traces_.size(); ++i) {
      traces_[i].maybe_written |= ever_written_;
      traces_[i].maybe_read |= reads_in_loop_;
    }
    reads_in_loop_ |= outer_reads;
  }

  void visit_switch(const SwitchStatement& choice) {
    visit(choice.selector);
    const State start = state_;
    State end = std::ranges::any_of(choice.sections, &SwitchSection::is_default) ? State::none() : start;
    for (const SwitchSection& section : choice.sections) {
      for (const Statement* inner : section.statements) visit(inner);
      end.join(std::exchange(state_, start));
    }
    state_ = end;
  }

  void visit(const Expression* expression, bool is_written = false) {
    if (!expression) return;
    if (variable_named(*expression) == &payload_) return use_whole();
    if (const auto* member = as<MemberExpression>(expression); member && is_in_payload(*member->base))
      return use_field(*member, is_written);
    if (const auto* assign = as<AssignExpression>(expression)) {
      visit(assign->target, true);  // First, as DXC lets a statement read what it writes.
      return visit(assign->value);
    }
    if (const auto* call = as<CallExpression>(expression)) return visit_call(*call);
    const Expression* traced = traced_payload(*expression);
    const bool is_ours = traced && variable_named(*traced) == &payload_;
    for_each_operand(*expression, [&](const Expression& operand) {
      if (!is_ours || &operand != traced) visit(&operand, writes(*expression, operand, is_written));
    });
    if (is_ours) trace(traced->loc);
  }

  static bool writes(const Expression& user, const Expression& operand, bool is_written) {
    if (const auto* call = as<IntrinsicCallExpression>(&user)) {
      const size_t i = std::ranges::find(call->arguments, &operand) - call->arguments.begin();
      return i < call->arguments.size() && call->signature->parameters[i].direction != Direction::In;
    }
    const auto* element = as<IndexExpression>(&user);
    return user.kind == ExpressionKind::Step || (is_written && (!element || element->base == &operand));
  }

  void visit_call(const CallExpression& call) {
    visit(call.receiver, true);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      visit(call.arguments[i], direction_of(*call.function->parameters[i]) != Direction::In);
      if (!stage_ || call.function->body || variable_named(*call.arguments[i]) != &payload_) continue;
      diagnostics_.warning(Warning::PayloadCall, call.loc,
                           "'{}' is in another library, whose payload qualifiers may differ", call.function->text());
    }
  }

  bool is_in_payload(const Expression& expression) const {
    const auto* member = as<MemberExpression>(&expression);
    return member ? is_qualified_payload(member->type) && is_in_payload(*member->base)
                  : variable_named(expression) == &payload_;
  }

  void note_reads(const FieldSet& fields) {
    reads_in_loop_ |= fields;
    for (Trace& earlier : traces_) earlier.maybe_read |= fields;
  }

  void use_whole() {
    note_reads(ever_written_.set());
    state_.undefined.reset();
    is_handed_on_ = true;
  }

  void use_field(const MemberExpression& member, bool is_written) {
    const size_t i = std::ranges::find(fields_, member.field) - fields_.begin();
    if (i == fields_.size()) return use_whole();
    const bool is_plain = !member.type->innermost()->is(TypeKind::Struct);  // DXC does not look into others.
    if (is_written) {
      ever_written_.set(i);
      state_.written.set(i);
      if (is_plain) last_writes_[i] = member.loc;
    } else {
      note_reads(FieldSet().set(i));
    }
    if (!is_written && is_plain && state_.undefined[i]) {
      diagnostics_.warning(state_.is_traced ? Warning::PayloadTrace : Warning::PayloadShader, member.loc,
                           "'{}' is undefined here, as it has no 'read({})'", member.field->text(),
                           kPayloadStages[state_.is_traced ? uint32_t{kCaller} : stage_.value_or(kCaller)]);
    }
    state_.undefined.reset(i);
  }

  void trace(SourceLoc loc) {
    traces_.push_back({loc, state_.written, ever_written_, {}});
    state_.undefined = ~allowed(kCaller, kReadsPayload);
    state_.is_traced = true;
  }

  void check_stage(uint32_t stage) const {
    const FieldSet writable = allowed(stage, kWritesPayload);
    const FieldSet replaced = writable & ~allowed(stage, kReadsPayload) &
                              (allowed(kCaller, kWritesPayload) | allowed(kAnyHit, kWritesPayload));
    for (uint32_t i = 0; i < fields_.size(); ++i) {
      if (last_writes_[i] && !writable[i]) {
        diagnostics_.warning(Warning::PayloadShader, last_writes_[i],
                             "this write is dropped, as '{}' has no 'write({})'", fields_[i]->text(),
                             kPayloadStages[stage]);
      } else if (replaced[i] && !exit_.written[i] && !is_handed_on_) {
        diagnostics_.warning(Warning::PayloadShader, payload_.loc,
                             "'{}' loses its value wherever this shader does not write it, as it has no 'read({})'",
                             fields_[i]->text(), kPayloadStages[stage]);
      }
    }
  }

  void check_trace(const Trace& trace) const {
    const FieldSet writable = allowed(kCaller, kWritesPayload);
    const FieldSet readable = allowed(kCaller, kReadsPayload);
    for (uint32_t i = 0; i < fields_.size(); ++i) {
      const auto warn = [&](Warning kind, bool applies, std::string_view pattern) {
        if (applies) diagnostics_.warning(kind, trace.loc, pattern, fields_[i]->text());
      };
      warn(Warning::PayloadTrace, writable[i] && !trace.maybe_written[i],
           "'{}' has 'write(caller)', but is not written before this call");
      warn(Warning::PayloadTrace, !writable[i] && trace.surely_written[i] && is_own_plain_field(i),
           "the value of '{}' does not reach the ray, as it has no 'write(caller)'");
      warn(Warning::PayloadPerformance, readable[i] && !trace.maybe_read[i],
           "'{}' has 'read(caller)', but is not read after this call");
    }
  }

  bool is_own_plain_field(uint32_t i) const {
    return last_writes_[i] ||
           (payload_.initializer && std::ranges::count(payload_.type->structure().fields, fields_[i]) != 0);
  }

  Diagnostics& diagnostics_;
  const VariableDeclaration& payload_;
  std::optional<uint32_t> stage_;  // None unless the payload is the shader's parameter.
  SmallVector<const VariableDeclaration*> fields_;
  SmallVector<SourceLoc> last_writes_;
  SmallVector<Trace, 2> traces_;
  State state_;
  State exit_ = State::none();
  FieldSet ever_written_;
  FieldSet reads_in_loop_;
  bool is_handed_on_ = false;
};

void find_traced(const Expression& expression, SmallVector<const VariableDeclaration*>& found) {
  const Expression* traced = traced_payload(expression);
  const VariableDeclaration* variable = traced ? variable_named(*traced) : nullptr;
  if (variable && std::ranges::count(found, variable) == 0) found.push_back(variable);
  for_each_operand(expression, [&](const Expression& operand) { find_traced(operand, found); });
}

}  // namespace

void check_payload_qualifiers(Context& context, uint32_t qualifiers, SourceLoc loc) {
  const auto any_stage = [&](PayloadAccess access) { return (qualifiers & access * 0x1111U) != 0; };
  for (const uint32_t stage : {kCaller, kClosestHit, kMiss, kAnyHit}) {
    const bool is_last = stage == kClosestHit || stage == kMiss;
    const bool has_reader = is_last ? allows(qualifiers, kCaller, kReadsPayload) : any_stage(kReadsPayload);
    const bool has_writer =
        stage == kCaller ? any_stage(kWritesPayload)
                         : allows(qualifiers, kCaller, kWritesPayload) || allows(qualifiers, kAnyHit, kWritesPayload);
    if (allows(qualifiers, stage, kWritesPayload) && !has_reader)
      context.error(loc, "no later stage may read what 'write({})' writes", kPayloadStages[stage]);
    if (allows(qualifiers, stage, kReadsPayload) && !has_writer)
      context.error(loc, "no earlier stage may write what 'read({})' reads", kPayloadStages[stage]);
  }
}

void check_payload_fields(Context& context, const StructDeclaration& structure) {
  if (!structure.is_payload || !context.options.has_payload_qualifiers) return;
  for (const VariableDeclaration* field : structure.fields) {
    const bool has_own = is_qualified_payload(field->type);
    if (field->is_base || has_own != field->annotations->payload_access.has_value()) continue;
    context.error(field->loc,
                  has_own ? "'{}' takes its payload qualifiers from its type"
                          : "the payload field '{}' needs read and write qualifiers",
                  field->text());
  }
}

void check_payload_accesses(const FunctionDeclaration& function, Diagnostics& diagnostics) {
  const Attribute* shader = find_attribute(function.annotations->attributes, AttributeKind::Shader);
  if (!shader || !function.body) return;
  const auto stage = static_cast<uint32_t>(std::ranges::find(kPayloadStages, shader->text) - kPayloadStages);
  const bool receives = stage < std::size(kPayloadStages) && !function.parameters.empty();
  if (!receives && shader->text != "raygeneration") return;

  SmallVector<const VariableDeclaration*> payloads;
  if (receives) payloads.push_back(function.parameters[0]);
  for_each_expression(*function.body, [&](const Expression& expression) { find_traced(expression, payloads); });
  for (const VariableDeclaration* payload : payloads) {
    if (is_qualified_payload(payload->type)) {
      const bool is_received = receives && payload == payloads[0];
      PayloadFlow(diagnostics, *payload, is_received ? std::optional{stage} : std::nullopt).run(*function.body);
    } else if (payload->type->is(TypeKind::Struct)) {
      diagnostics.error(payload->loc,
                        "'{}' is used as a payload, so it needs [raypayload] and qualifiers on its fields, or else "
                        "-disable-payload-qualifiers",
                        describe(payload->type));
    }
  }
}

}  // namespace sheen::hlsl
