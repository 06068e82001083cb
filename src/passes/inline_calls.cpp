// Tidies each callee once, and then copies the call tree into each entry point from the top down, so that an
// instruction is copied once however deep it lies.
#include <algorithm>
#include <vector>

#include "base/limits.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

constexpr uint32_t kMostReserved = 1U << 16;

class Inliner {
 public:
  Inliner(Module& module, Diagnostics& diagnostics)
      : module_(module), diagnostics_(diagnostics), callees_(module.functions.size()) {}

  void run() {
    std::vector<FunctionId> roots;
    for (const EntryPoint& entry : module_.entry_points) {
      roots.push_back(entry.function);
      if (entry.patch_constant_function) roots.push_back(entry.patch_constant_function);
    }
    for (const FunctionId root : roots) {
      if (!prepare(root, 0)) return;
    }
    module_.forms.remove(Form::Calls);
    Table<FunctionId, uint8_t> is_root(module_.functions.size());
    for (const FunctionId root : roots) {
      Function& function = module_.functions[root];
      Builder builder(module_, std::min(callees_[root].inlined_size, kMostReserved));
      Rewriter rewriter(builder, function.code);
      copy_body(builder, rewriter, function.code, {});
      function.code = builder.finish(function.result);
      is_root[root] = 1;
    }
    for (const FunctionId id : module_.functions.ids()) {
      if (is_root[id] == 0) module_.functions[id].code = {};
    }
  }

 private:
  enum class State : uint8_t { Unseen, Open, Ready };
  struct Callee {
    State state = State::Unseen;
    uint32_t inlined_size = 0;  // Before folding, and as far as it is worth reserving.
  };

  FunctionId callee_of(const Instruction& call) const {
    return FunctionId{static_cast<uint32_t>(module_.bits(call[0]).value_or(0))};
  }

  bool prepare(FunctionId id, uint32_t depth) {
    Function& function = module_.functions[id];
    callees_[id].state = State::Open;
    if (depth != 0 && promote_variables(module_, function)) sweep(module_, function);
    uint32_t size = function.code.size();
    for (const Instruction& instruction : function.code.instructions) {
      if (instruction.op != Op::Call) continue;
      const FunctionId callee = callee_of(instruction);
      if (callees_[callee].state != State::Ready &&
          !(can_enter(callee, instruction, depth) && prepare(callee, depth + 1))) {
        return false;
      }
      size = std::min(size + callees_[callee].inlined_size, kMostReserved);
    }
    callees_[id] = {State::Ready, size};
    return true;
  }

  bool can_enter(FunctionId callee, const Instruction& call, uint32_t depth) {
    const Function& function = module_.functions[callee];
    std::string_view fault;
    if (callees_[callee].state == State::Open) fault = "'{}' calls itself, and shaders cannot recurse";
    if (function.code.size() == 0) fault = "'{}' is called but never defined";
    if (depth == limits::kCallDepth) fault = "the call of '{}' is nested too deeply";
    if (!fault.empty()) diagnostics_.error(module_.source_loc(call.location), fault, function.name);
    return fault.empty();
  }

  // A `return` leaves the block `exit`, if there is one.
  void copy_body(Builder& builder, Rewriter& rewriter, const Code& code, ValueId exit) {
    for (const ValueId id : code.ids()) {
      const Instruction& instruction = code[id];
      rewriter.copy_notes(id);
      if (instruction.op == Op::Call && builder.is_reachable()) {
        rewriter.adopt(instruction);
        rewriter.set(id, inline_call(builder, callee_of(instruction), rewriter.operands(instruction)));
      } else if (instruction.op == Op::Return && exit) {
        rewriter.adopt(instruction);
        builder.break_to(exit, rewriter.operands(instruction));
      } else {
        rewriter.copy(id);
      }
    }
  }

  ValueId inline_call(Builder& builder, FunctionId callee, Values operands) {
    const Function& function = module_.functions[callee];
    builder.spend(function.code.size());
    Rewriter rewriter(builder, function.code);
    rewriter.set_call_site(builder.location);
    for (uint32_t i = 1; i < operands.size(); ++i) rewriter.set(ValueId{i - 1}, operands[i]);
    copy_body(builder, rewriter, function.code, builder.begin_block());
    const ValueList results = builder.end();
    return results.empty() ? module_.undefined(function.result) : results[0];
  }

  Module& module_;
  Diagnostics& diagnostics_;
  Table<FunctionId, Callee> callees_;
};

}  // namespace

void inline_calls(Module& module, Diagnostics& diagnostics) { Inliner(module, diagnostics).run(); }

}  // namespace sheen::passes
