#include "hlsl/lower/call_buffer.h"

#include "hlsl/lower/calls.h"
#include "hlsl/lower/globals.h"

namespace sheen::hlsl::lowering {
namespace {

ir::Field call_slot(Shader& shader, std::string_view name, const Declaration& declaration, Direction direction) {
  ir::Module& module = shader.module;
  SmallVector<ir::Field, 2> halves;
  if (direction != Direction::Out) halves.push_back({"in", shader.types.declared(declaration.type)});
  if (direction != Direction::In) halves.push_back({"out", shader.types.declared(declaration.type)});
  return {module.arena.copy_text(name), module.types.add_struct({"", module.arena.copy(halves)}), declaration.loc};
}

ir::GlobalId declare_call_buffer(Shader& shader, const Root& root) {
  ir::Module& module = shader.module;
  const FunctionDeclaration& callee = *root.function;
  SmallVector<ir::Field, 4> slots;
  for (const VariableDeclaration* parameter : callee.parameters) {
    slots.push_back(call_slot(shader, parameter->text(), *parameter, direction_of(*parameter)));
  }
  if (!callee.type->is(TypeKind::Void)) slots.push_back(call_slot(shader, "return", callee, Direction::Out));
  const TypeId call = module.types.add_struct({"", module.arena.copy(slots)});
  const ir::ResourceType buffer{ir::ResourceKind::StructuredBuffer, ir::ResourceAccess::ReadWrite, {}, 0, call};
  return module.globals.add({.name = module.arena.copy_text(format("${}", root.name)),
                             .space = ir::Space::Resource,
                             .type = module.types.resource(buffer),
                             .loc = callee.loc});
}

}  // namespace

ValueList open_call_buffer(Function& function, const Root& root) {
  const FunctionDeclaration& callee = *root.function;
  ir::Builder& builder = function.builder;
  const ValueId handle = builder.load(function.module.address(declare_call_buffer(function.shader, root)));
  const ValueId slots = builder.access(contents(function, handle), 0);
  const auto half = [&](uint32_t slot, uint32_t index) { return builder.access(builder.access(slots, slot), index); };

  const auto count = static_cast<uint32_t>(callee.parameters.size());
  ValueList addresses;
  if (!callee.type->is(TypeKind::Void)) addresses.push_back(half(count, 0));
  for (uint32_t i = 0; i < count; ++i) {
    const bool has_both = direction_of(*callee.parameters[i]) == Direction::InOut;
    addresses.push_back(half(i, has_both ? 1 : 0));
    if (has_both) builder.store(addresses.back(), builder.load(half(i, 0)));
  }
  return addresses;
}

}  // namespace sheen::hlsl::lowering
