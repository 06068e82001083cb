// Holds an instruction to the forms that its module still has.
#include <algorithm>

#include "base/format.h"
#include "ir/text/spelling.h"
#include "ir/verify.h"
#include "ir/verify/checks.h"

namespace sheen::ir::verifier {
namespace {

bool is_handle(const Type& type) { return type.kind == TypeKind::Resource || type.kind == TypeKind::RayQuery; }

bool has_loose_handle(const Module& module, const Code& code, const Instruction& it) {
  const auto first_operand = [&] { return module.types[module.definition(code, it[0]).type]; };
  if (it.op >= Op::EvaluateCentroid && it.op <= Op::AttributeAtVertex) return first_operand().kind != TypeKind::Pointer;
  if (!is_handle(module.types[it.type])) return false;
  if (it.op == Op::Load) return first_operand().space != Space::Resource;
  return it.op == Op::Parameter || it.op == Op::Result || it.op == Op::Select || it.op == Op::Extract;
}

bool has_vector_arithmetic(const Module& module, const Code& code, const Instruction& it) {
  const TypeKind kind = module.types[it.op == Op::Store ? module.definition(code, it[1]).type : it.type].kind;
  if (kind != TypeKind::Vector && kind != TypeKind::Matrix) return false;
  if (it.op == Op::RayQueryGet || it.op == Op::RayGet || it.op == Op::HitObjectGet || it.op == Op::Extract)
    return false;  // A transform, and its rows.
  if (it.op == Op::Load || it.op == Op::Store) {
    const Space space = module.types[module.definition(code, it[0]).type].space;
    const Type moved = module.types[module.types[module.definition(code, it[0]).type].element];
    if (moved.is_long_vector()) return false;
    if (space != Space::ReadOnlyBuffer && space != Space::Buffer) return true;
  }
  if (module.types[it.type].is_long_vector()) return false;
  return kind == TypeKind::Matrix || info(it.op).is_componentwise() || info(it.op).effect == Effect::Control;
}

bool has_form(Form form, const Module& module, const Code& code, const Instruction& it) {
  const auto is_private = [&](ValueId operand) {
    const GlobalId global = module.global_of(operand);
    return global && module.globals[global].space == Space::Private;
  };
  const auto is_aggregate = [&](TypeId type) {
    return module.types[type].kind == TypeKind::Array || module.types[type].kind == TypeKind::Struct;
  };
  const auto is_aggregate_constant = [&](ValueId operand) {
    return is_constant(operand) && is_aggregate(module.constant_definition(operand).type);
  };
  switch (form) {
    case Form::Calls: return it.op == Op::Call;
    case Form::PreciseMarkers: return it.op == Op::Precise;
    case Form::PrivateGlobals: return std::ranges::any_of(it.operands(), is_private);
    case Form::AggregateValues:
      return is_aggregate(it.type) || std::ranges::any_of(it.operands(), is_aggregate_constant);
    case Form::LooseHandles: return has_loose_handle(module, code, it);
    case Form::VectorArithmetic: return has_vector_arithmetic(module, code, it);
  }
  return false;
}

}  // namespace

std::string check_forms(const Module& module, const Code& code, const Instruction& instruction) {
  for (size_t i = 0; i < text::kWords<Form>.size(); ++i) {
    const auto form = static_cast<Form>(i);
    if (!module.forms.has(form) && has_form(form, module, code, instruction)) {
      return format("the module no longer has the form '{}'", text::kWords<Form>[i]);
    }
  }
  return {};
}

}  // namespace sheen::ir::verifier

std::string_view sheen::ir::find_form(const Module& module, Flags<Form> forms) {
  for (size_t i = 0; i < text::kWords<Form>.size(); ++i) {
    const auto form = static_cast<Form>(i);
    if (!(forms & module.forms).has(form)) continue;
    for (const Function& function : module.functions) {
      for (const Instruction& instruction : function.code.instructions) {
        if (verifier::has_form(form, module, function.code, instruction)) return text::kWords<Form>[i];
      }
    }
  }
  return {};
}
