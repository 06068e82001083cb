#include <algorithm>

#include "ir/rewriter.h"
#include "passes/data_flow.h"
#include "passes/passes.h"
#include "passes/report.h"

namespace sheen::passes {
namespace {

using namespace ir;

bool is_evaluation(const Instruction& it) { return it.op >= Op::EvaluateCentroid && it.op <= Op::AttributeAtVertex; }

// Rebuilds one evaluation, whose operands have been copied.
class Evaluator {
 public:
  Evaluator(Builder& builder, Op op, Values operands, Diagnostics& diagnostics)
      : builder_(builder), module_(builder.module()), op_(op), operands_(operands), diagnostics_(diagnostics) {}

  // Evaluation passes through whatever only rearranges inputs.
  ValueId evaluate(ValueId value) {
    const Instruction definition = builder_[value];
    if (module_.types[definition.type].kind == TypeKind::Pointer) return evaluate_at(value);
    if (const ValueId pointer = input_address(value)) return evaluate_at(pointer);
    if (definition.op == Op::Construct) {
      ValueList parts(definition.operands());
      for (ValueId& part : parts) part = evaluate(part);
      return builder_.construct(definition.type, parts);
    }
    if (definition.op == Op::Extract) return builder_.extract(evaluate(definition[0]), definition[1]);
    report(module_, builder_.location, diagnostics_, "only a value that comes straight from an input can be evaluated");
    return value;
  }

 private:
  // None unless `value` is an input, or a part of one.
  ValueId input_address(ValueId value) {
    const Instruction definition = builder_[value];
    if (definition.op == Op::Extract) {
      const ValueId whole = input_address(definition[0]);
      return whole ? builder_.access(whole, definition[1]) : ValueId{};
    }
    const bool is_input =
        definition.op == Op::Load && module_.types[builder_.type_of(definition[0])].space == Space::Input;
    return is_input ? definition[0] : ValueId{};
  }

  ValueId evaluate_at(ValueId pointer) {
    const TypeId type = module_.types.value_type(module_.types[builder_.type_of(pointer)].element);
    if (module_.types[type].is_aggregate()) {
      ValueList parts;
      for (uint32_t i = 0; i < module_.types[type].count; ++i)
        parts.push_back(evaluate_at(builder_.access(pointer, i)));
      return builder_.construct(type, parts);
    }
    const Global& input = module_.globals[module_.global_of(root_of(builder_.code(), pointer))];
    const bool is_interpolated =
        info(module_.types[type].scalar).is_float && !input.varying.interpolation.has(Interpolation::NoInterpolation);
    if (op_ == Op::AttributeAtVertex && is_interpolated) {
      report(module_, builder_.location, diagnostics_, "GetAttributeAtVertex needs '{}' to be nointerpolation",
             input.name);
    }
    operands_[0] = pointer;
    return builder_.emit(op_, type, operands_);
  }

  Builder& builder_;
  Module& module_;
  Op op_;
  ValueList operands_;
  Diagnostics& diagnostics_;
};

}  // namespace

void legalize_evaluation(Module& module, Diagnostics& diagnostics) {
  for (Function& function : module.functions) {
    if (std::ranges::none_of(function.code.instructions, is_evaluation)) continue;
    Builder builder(module, function.code.size());
    Rewriter rewriter(builder, function.code);
    rewriter.copy_all([&](ValueId id, const Instruction& it) {
      if (!is_evaluation(it)) return rewriter.copy(id);
      return Evaluator(builder, it.op, rewriter.operands(it), diagnostics).evaluate(rewriter[it[0]]);
    });
    function.code = builder.finish(function.result);
    sweep(module, function);
  }
}

}  // namespace sheen::passes
