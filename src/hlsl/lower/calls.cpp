// An `in` argument is a value. An `out` or `inout` one is a pointer to a local that nothing else in the call can reach:
// the argument itself where that is so, and otherwise a copy.
#include "hlsl/lower/calls.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/lower/convert.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/passing.h"
#include "hlsl/lower/shader.h"
#include "hlsl/lower/statements.h"

namespace sheen::hlsl::lowering {
namespace {

bool is_pointer(const VariableDeclaration& parameter) {
  return direction_of(parameter) != Direction::In || parameter.modifiers.has(Modifier::GroupShared);
}

ir::FunctionId instantiate(Shader& shader, const FunctionDeclaration& declaration, std::span<const TypeId> parameters) {
  const auto matches = [&](ir::FunctionId id) {
    const Instance& old = shader.instances[id];
    return old.declaration == &declaration && std::ranges::equal(old.parameters, parameters);
  };
  return shader.instance_index.intern(hash_mix(0, declaration.index), matches, [&] {
    shader.instances.add({&declaration, shader.arena.copy(parameters)});
    return shader.module.functions.add(
        {.name = shader.module.arena.copy_text(declaration.text()),
         .result = shader.types.value(declaration.type),
         .loc = declaration.loc,
         .is_noinline = find_attribute(declaration.annotations->attributes, AttributeKind::NoInline) != nullptr});
  });
}

// Each `pass` gives the operand for an argument.
class Call {
 public:
  Call(Function& function, const FunctionDeclaration& callee) : function_(function), callee_(callee) {}

  ValueId pass_receiver(const Place& receiver) {
    const bool is_written = usage_.writes_receiver;
    const std::optional<ir::Space> space = space_of(function_, receiver);
    const bool is_read_only = receiver.kind == Place::Kind::Value || (space && ir::is_immutable(*space));
    if (space && !(is_written && (is_read_only || receiver.modifiers.has(Modifier::Precise)))) {
      claim(receiver.value);
      return receiver.value;
    }
    if (!is_written) return load(function_, receiver);
    return pass_copy(is_read_only ? value_place(receiver.type, load(function_, receiver)) : receiver, receiver.type,
                     true);
  }

  ValueId pass(const VariableDeclaration& parameter, const Place& argument) {
    if (is_object(parameter.type, ObjectFamily::Stream) && direction_of(parameter) != Direction::InOut) {
      function_.diagnostics.fatal(parameter.loc, "a stream must be an inout parameter");
    }
    if (!is_pointer(parameter)) {
      return as_declared(function_, load(function_, argument), parameter.modifiers);
    }
    const Type* type = parameter.type->plain;
    const std::optional<ir::Space> space = space_of(function_, argument);
    if (parameter.modifiers.has(Modifier::GroupShared)) {
      if (space != ir::Space::Workgroup || argument.type != type) {
        function_.diagnostics.fatal(function_.loc(), "parameter '{}' needs a groupshared variable of its own type",
                                    parameter.text());
      }
      return argument.value;
    }
    // A copy of a mesh's array would overwrite what other threads have written.
    if (space == ir::Space::MeshOutput && type->is(TypeKind::Array) && argument.type == type) return argument.value;
    // A global resource stays what it is, whatever the callee assigns.
    if (space == ir::Space::Resource && type->is(TypeKind::Object))
      return pass_copy(value_place(argument.type, load(function_, argument)), type, true);
    // A copy would make an atomic operation meaningless, and an array without a size cannot be copied.
    const bool is_unbounded = type->is(TypeKind::Array) && type->count == 0;
    const bool is_atomic = callee_.body && usage_.locals[parameter.index].is_atomic && argument.type == type;
    if (const ValueId address = is_unbounded || is_atomic ? atomic_pointer(function_, argument) : ValueId{}) {
      // Nothing but an atomic operation may use a texel's address.
      if (builder_.types()[builder_.type_of(address)].space != ir::Space::Texel) return address;
    }

    // What is written to a payload must reach it even if the callee ends the shader.
    const bool is_local = (space == ir::Space::Local || space == ir::Space::Passed) && argument.type == type;
    const bool fits =
        is_local && builder_.types()[builder_.type_of(argument.value)].element == function_.types.value(type);
    const bool is_marked =
        argument.modifiers.has_any({Modifier::Precise, Modifier::GloballyCoherent, Modifier::ReorderCoherent});
    if (fits && !is_marked && claim(argument.value)) return argument.value;
    // Shaders rely on DXC leaving alone the parts of a local that an `out` parameter does not write.
    return pass_copy(argument, type, direction_of(parameter) == Direction::InOut || is_local);
  }

  ValueId finish(Values operands) {
    const TypeId result_type = function_.types.value(callee_.type);
    ValueId result;
    // Without a frame, this is the call that gives an outlined function its code.
    const bool is_outlined = function_.frame && std::ranges::count(function_.shader.outlined, &callee_) != 0;
    if ((callee_.body || function_.shader.keeps_declarations) && !is_outlined) {
      SmallVector<TypeId> types;
      for (const ValueId operand : operands) types.push_back(builder_.type_of(operand));
      result = builder_.call(instantiate(function_.shader, callee_, types), operands);
    } else if (links_later(function_.options)) {
      result = call_external(function_, callee_, operands);
    } else {
      function_.diagnostics.error(function_.loc(), "function '{}' is declared but never defined", callee_.text());
      result = function_.module.undefined(result_type);
    }
    for (const Copy& copy : copies_) store(function_, copy.original, builder_.load(copy.pointer), copy.type);
    return result_type == ir::kVoid ? ValueId{} : result;
  }

 private:
  struct Copy {
    Place original;
    const Type* type;
    ValueId pointer;
  };

  // False if the call already has a pointer into the same variable.
  bool claim(ValueId pointer) {
    while (builder_[pointer].op == Op::Access) pointer = builder_[pointer][0];
    if (std::ranges::count(roots_, pointer) != 0) return false;
    roots_.push_back(pointer);
    return true;
  }

  ValueId pass_copy(const Place& original, const Type* type, bool copies_in) {
    const ValueId pointer = builder_.variable(function_.types.value(type));
    if (copies_in) builder_.store(pointer, convert(function_, load(function_, original), original.type, type));
    copies_.push_back({original, type, pointer});
    return pointer;
  }

  Function& function_;
  ir::Builder& builder_ = function_.builder;
  const FunctionDeclaration& callee_;
  const FunctionUsage& usage_ = function_.shader.usage[callee_];
  ValueList roots_;
  SmallVector<Copy, 4> copies_;
};

ir::Code lower_function(Shader& shader, const Instance& instance) {
  const FunctionDeclaration& declaration = *instance.declaration;
  Function function(shader);
  Frame frame{declaration, shader.usage[declaration].locals,
              shader.arena.make_array<Frame::Local>(declaration.local_count)};
  function.frame = &frame;
  function.scope = shader.debug.scope_of(function, declaration);
  function.locate(declaration.loc);

  const TypeId* next = instance.parameters.data();
  const auto receive = [&] {
    const TypeId type = *next++;
    return Frame::Local{function.builder.parameter(type), function.module.types[type].kind == ir::TypeKind::Pointer};
  };
  if (declaration.receiver) frame.receiver = receive();
  for (const VariableDeclaration* parameter : declaration.parameters) frame.locals[parameter->index] = receive();
  lower_body(function);
  const TypeId result = function.types.value(declaration.type);
  // DXC's SPIR-V returns zero from a function whose end is reached.
  if (function.options.is_vulkan && declaration.type->is_numeric() && function.builder.is_reachable()) {
    function.builder.return_value(function.module.zero(result));
  }
  return function.builder.finish(result);
}

}  // namespace

ValueId call(Function& function, const CallExpression& expression) {
  if (is_inline_spirv(*expression.function)) return call_inline_spirv(function, expression);
  Call call(function, *expression.function);
  const std::span<VariableDeclaration*> parameters = expression.function->parameters;
  const size_t first = expression.receiver ? 1 : 0;
  ValueList operands(first + parameters.size(), {});
  if (expression.receiver) operands[0] = call.pass_receiver(place(function, *expression.receiver));
  const auto has_address = [&](uint32_t i) {
    const Type* type = parameters[i]->type;
    return is_pointer(*parameters[i]) || type->is(TypeKind::Array) || type->is(TypeKind::Struct);
  };
  // For DXIL, DXC reads a local struct or array only once the other arguments have had their effects on it.
  struct Deferred {
    uint32_t index;
    Place place;
  };
  SmallVector<Deferred, 4> deferred;
  for (const uint32_t i : evaluation_order(function, parameters.size(), has_address)) {
    const Expression& argument = *expression.arguments[i];
    const Place passed =
        has_address(i) ? place(function, argument) : value_place(argument.type, value(function, argument));
    if (!function.options.is_vulkan && !is_pointer(*parameters[i]) && space_of(function, passed) == ir::Space::Local) {
      deferred.push_back({i, passed});
    } else {
      operands[first + i] = call.pass(*parameters[i], passed);
    }
  }
  for (const Deferred& late : deferred) operands[first + late.index] = call.pass(*parameters[late.index], late.place);
  return call.finish(operands);
}

ValueId call(Function& function, const FunctionDeclaration& callee, std::span<const Place> arguments) {
  Call call(function, callee);
  ValueList operands;
  if (callee.receiver) operands.push_back(call.pass_receiver(arguments[0]));
  arguments = arguments.subspan(operands.size());
  for (size_t i = 0; i < arguments.size(); ++i) operands.push_back(call.pass(*callee.parameters[i], arguments[i]));
  return call.finish(operands);
}

ir::FunctionId request(Shader& shader, const FunctionDeclaration& declaration) {
  SmallVector<TypeId> types;
  for (const VariableDeclaration* parameter : declaration.parameters) {
    const TypeId type = shader.types.value(parameter->type);
    types.push_back(is_pointer(*parameter) ? shader.module.types.pointer(ir::Space::Local, type) : type);
  }
  return instantiate(shader, declaration, types);
}

void lower_called_functions(Shader& shader) {
  // The table grows meanwhile.
  for (ir::FunctionId& id = shader.next_to_lower; id.index < shader.instances.size(); ++id.index) {
    const Instance instance = shader.instances[id];
    if (!instance.declaration || !instance.declaration->body) continue;
    ir::Code code = lower_function(shader, instance);
    shader.module.functions[id].code = std::move(code);
  }
  shader.instance_index = {};
}

}  // namespace sheen::hlsl::lowering
