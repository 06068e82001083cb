#include "kernel/calls.h"

#include <algorithm>

#include "base/format.h"
#include "kernel/ops.h"
#include "passes/handles.h"

namespace sheen::kernel {
namespace {

using namespace ir;

class CallKeeper {
 public:
  explicit CallKeeper(Module& module) : module_(module), types_(module.types), verdicts_(module.functions.size()) {}

  void run() {
    std::vector<FunctionId> kept;
    for (const FunctionId id : module_.functions.ids()) {
      if (module_.functions[id].is_noinline && has_plain_signature(id) && is_self_contained(id, 0)) kept.push_back(id);
    }
    for (const FunctionId id : kept) keep(id);
  }

 private:
  static constexpr uint32_t kDeepestCall = 256;

  std::vector<TypeId> parameters_of(FunctionId id) const {
    std::vector<TypeId> parameters;
    for (const Instruction& it : module_.functions[id].code.instructions) {
      if (it.op != Op::Parameter) break;
      parameters.push_back(it.type);
    }
    return parameters;
  }

  bool is_pointer(TypeId type) const { return types_[type].kind == TypeKind::Pointer; }
  TypeId carried_type(TypeId parameter) const { return is_pointer(parameter) ? types_[parameter].element : parameter; }

  bool has_plain_signature(FunctionId id) const {
    const auto is_plain = [&](TypeId type) {
      if (is_pointer(type) && types_[type].space != Space::Local) return false;
      return !passes::holds_handle(types_, carried_type(type));
    };
    const bool is_entry = std::ranges::count(module_.entry_points, id, &EntryPoint::function) != 0;
    return !is_entry && is_plain(module_.functions[id].result) && std::ranges::all_of(parameters_of(id), is_plain);
  }

  // Recursion counts against it, so that the inliner reports that.
  bool is_self_contained(FunctionId id, uint32_t depth) {
    if (verdicts_[id]) return *verdicts_[id];
    verdicts_[id] = false;
    const Code& code = module_.functions[id].code;
    const auto holds_handle = [&](ValueId operand) {
      const GlobalId global = module_.global_of(operand);
      return global && module_.globals[global].space == Space::Private &&
             passes::holds_handle(types_, module_.globals[global].type);
    };
    const auto can_cross = [&](const Instruction& it) {
      if (it.op == Op::Call && !is_self_contained(FunctionId{immediate(module_, it[0])}, depth + 1)) return false;
      return it.op != Op::Barrier && std::ranges::none_of(it.operands(), holds_handle);
    };
    return *(verdicts_[id] =
                 depth < kDeepestCall && code.size() != 0 && std::ranges::all_of(code.instructions, can_cross));
  }

  ValueId add_mailbox(const Function& function, size_t index, TypeId type) {
    const std::string_view name = module_.arena.copy_text(format("{}.{}", function.name, index));
    return module_.address(module_.globals.add({.name = name, .type = type, .loc = function.loc}));
  }

  void keep(FunctionId id) {
    const std::vector<TypeId> parameters = parameters_of(id);
    Function& original = module_.functions[id];
    const TypeId result = original.result;
    const SourceLoc loc = original.loc;
    const std::string_view name = original.name;
    ValueList mailboxes;
    for (const TypeId type : parameters)
      mailboxes.push_back(add_mailbox(original, mailboxes.size(), carried_type(type)));
    const ValueId reply = result == kVoid ? ValueId{} : add_mailbox(original, mailboxes.size(), result);
    original.is_noinline = false;
    const FunctionId body =
        module_.functions.add({.name = name, .result = result, .loc = loc, .code = std::move(original.code)});

    Builder routine(module_);
    routine.location = {loc.offset};
    ValueList arguments;
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      const ValueId value = routine.load(mailboxes[i]);
      arguments.push_back(is_pointer(parameters[i]) ? routine.variable(carried_type(parameters[i])) : value);
      if (is_pointer(parameters[i])) routine.store(arguments[i], value);
    }
    const ValueId returned = routine.call(body, arguments);
    if (reply) routine.store(reply, returned);
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      if (is_pointer(parameters[i])) routine.store(mailboxes[i], routine.load(arguments[i]));
    }
    const FunctionId called =
        module_.functions.add({.name = name, .loc = loc, .is_noinline = true, .code = routine.finish(kVoid)});
    module_.entry_points.push_back({.name = name, .stage = Stage::Library, .loc = loc, .function = called});

    Builder stub(module_);
    stub.location = {loc.offset};
    for (uint32_t i = 0; i < parameters.size(); ++i) arguments[i] = stub.parameter(parameters[i]);
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      stub.store(mailboxes[i], is_pointer(parameters[i]) ? stub.load(arguments[i]) : arguments[i]);
    }
    emit(stub, KernelOp::Call, kVoid, {module_.u32(called.index), module_.boolean(true)});
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      if (is_pointer(parameters[i])) stub.store(arguments[i], stub.load(mailboxes[i]));
    }
    stub.return_value(reply ? stub.load(reply) : ValueId{});
    module_.functions[id].code = stub.finish(result);
  }

  Module& module_;
  const Types& types_;
  Table<FunctionId, std::optional<bool>> verdicts_;
};

}  // namespace

void keep_calls(Module& module) {
  if (!module.forms.has(Form::PreciseMarkers)) CallKeeper(module).run();
}

}  // namespace sheen::kernel
