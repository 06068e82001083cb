#include "kernel/library/routines.h"

#include <algorithm>

#include "base/format.h"
#include "kernel/ops.h"

namespace sheen::kernel::library {

using namespace ir;

// Coordinates and offsets have too many values to make a routine for each.
bool Routines::specialises(ValueId argument) const {
  if (!is_constant(argument)) return false;
  const TypeId type = module_.constant_definition(argument).type;
  const bool is_switch = type == kBool || type == kU32;
  return is_switch || argument == module_.zero(type) || argument == module_.real(kF32, kNoLevelClamp);
}

ValueId Routines::add_mailbox(TypeId type) {
  const std::string_view name = module_.arena.copy_text(format("library.{}", module_.globals.size()));
  return module_.address(module_.globals.add({.name = name, .type = type}));
}

ValueId Routines::call(Builder& builder, FunctionId function, Values arguments) {
  ValueList constants;
  for (const ValueId argument : arguments) constants.push_back(specialises(argument) ? argument : ValueId{});
  const auto found = std::ranges::find_if(routines_, [&](const Routine& routine) {
    return routine.function == function && std::ranges::equal(routine.constants, constants);
  });
  const auto index = static_cast<uint32_t>(found - routines_.begin());
  if (found == routines_.end()) {
    Routine& added = routines_.emplace_back(Routine{function, constants});
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      const TypeId type = builder.type_of(arguments[i]);
      added.mailboxes.push_back(constants[i] ? ValueId{} : add_mailbox(is_handle(type) ? kAddress : type));
    }
    if (const TypeId result = module_.functions[function].result; result != kVoid) added.reply = add_mailbox(result);
  }

  const Routine& routine = routines_[index];
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (constants[i]) continue;
    const bool is_view = is_handle(builder.type_of(arguments[i]));
    builder.store(routine.mailboxes[i],
                  is_view ? emit(builder, KernelOp::RawView, kAddress, {arguments[i]}) : arguments[i]);
  }
  emit(builder, KernelOp::Call, kVoid, {module_.u32(first_ + index), module_.boolean(true)});
  return routine.reply ? builder.load(routine.reply) : ValueId{};
}

// The lanes that have the first one's resources go together, so that headers are uniform, as they are when inlined.
Code Routines::write(const Routine& routine) {
  const Code& callee = module_.functions[routine.function].code;
  Builder builder(module_);
  const ValueId loop = builder.begin_loop();
  ValueId is_served = module_.boolean(true);
  ValueList arguments = routine.constants;
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i]) continue;
    arguments[i] = builder.load(routine.mailboxes[i]);
    const TypeId type = callee[ValueId{i}].type;
    if (!is_handle(type)) continue;
    const ValueId first = emit(builder, KernelOp::FirstActive, kAddress, {arguments[i]});
    is_served = builder.binary(Op::And, is_served, builder.compare(Op::Eq, arguments[i], first));
    arguments[i] = emit(builder, KernelOp::RawView, type, {first});
  }
  builder.begin_if(is_served);
  const ValueId result = builder.call(routine.function, arguments);
  if (routine.reply) builder.store(routine.reply, result);
  builder.break_to(loop);
  builder.end();
  builder.end();
  return builder.finish(kVoid);
}

void Routines::finish() {
  assert(module_.functions.size() == first_);
  for (const Routine& routine : routines_) {
    const std::string_view name = module_.functions[routine.function].name;
    const FunctionId id = module_.functions.add({.name = name, .is_noinline = true, .code = write(routine)});
    module_.entry_points.push_back({.name = name, .stage = Stage::Library, .function = id});
    module_.forms.add(Form::PrivateGlobals);
  }
}

}  // namespace sheen::kernel::library
