// Calls of `vk::ext_instruction` and `vk::ext_type_def` functions, and the operations of buffer pointers.
#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/check/constants.h"
#include "hlsl/lower/convert.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::SpirvUse;

// Constants, composites, conversions, arithmetic, comparisons and bit operations: an unused one can go.
constexpr std::pair<int64_t, int64_t> kPureOpcodes[] = {{41, 46}, {77, 84}, {109, 205}};

bool is_pure_instruction(const Attribute& instruction) {
  if (!instruction.text.empty()) return instruction.text == "GLSL.std.450";
  return std::ranges::any_of(kPureOpcodes, [&](const auto& range) {
    return instruction.integers[0] >= range.first && instruction.integers[0] <= range.second;
  });
}

bool is_marked(const VariableDeclaration& parameter, AttributeKind kind) {
  return find_attribute(parameter.annotations->attributes, kind) != nullptr;
}

bool is_signed_vector(const Type* type) {
  return type->kind <= TypeKind::Enum && !type->is(TypeKind::Matrix) && info(type->scalar).is_signed();
}

bool holds_signed_integers(const Type* type) {
  type = type->innermost();
  if (!type->is(TypeKind::Struct)) return type->kind <= TypeKind::Enum && info(type->scalar).is_signed();
  return std::ranges::any_of(type->structure().fields,
                             [](const VariableDeclaration* field) { return holds_signed_integers(field->type); });
}

ValueId emit_spirv(Function& function, Op op, uint32_t opcode, TypeId type, SpirvUse use, ValueId argument) {
  ir::Module& module = function.module;
  return function.builder.emit(
      op, type,
      {module.u32(opcode), ValueId{}, module.boolean(false), module.u32(static_cast<uint32_t>(use)), argument});
}

// None after an error.
ValueId literal_argument(Function& function, const Expression& argument, SourceLoc call) {
  const ValueId literal = evaluate(&argument) ? value(function, argument) : ValueId{};
  if (literal && function.module.bits(literal)) return literal;
  function.diagnostics.error(call, "a literal operand of a SPIR-V instruction must be a constant scalar");
  return {};
}

class InlineInstruction {
 public:
  InlineInstruction(Function& function, const CallExpression& call) : function_(function), call_(call) {}

  ValueId lower(const Attribute& instruction) {
    for (size_t i = 0; i < call_.arguments.size(); ++i) pass(*call_.function->parameters[i], *call_.arguments[i]);
    function_.locate(call_.loc);
    const TypeId type = function_.types.value(call_.type);
    note_signs(call_.type);
    const ValueId result = module_.types[type].is_aggregate() ? builder_.variable(type) : ValueId{};
    if (result) arguments_.push_back({SpirvUse::Result, result});

    ValueList operands{module_.u32(static_cast<uint32_t>(instruction.integers[0])), set_of(instruction),
                       module_.boolean(keeps_signs_ && is_signed_vector(call_.type))};
    bool is_pure = type != ir::kVoid && is_pure_instruction(instruction);
    for (const Argument& argument : arguments_) {
      const SpirvUse use = argument.use == SpirvUse::Signed && !keeps_signs_ ? SpirvUse::Plain : argument.use;
      operands.push_back(module_.u32(static_cast<uint32_t>(use)));
      operands.push_back(argument.value);
      is_pure = is_pure && module_.types[builder_.type_of(argument.value)].kind != ir::TypeKind::Pointer;
    }
    const ValueId given = builder_.emit(is_pure ? Op::InlinePure : Op::Inline, result ? ir::kVoid : type, operands);
    for (const Copy& copy : copies_) store(function_, copy.original, builder_.load(copy.pointer));
    if (result) return builder_.load(result);
    return type == ir::kVoid ? ValueId{} : given;
  }

 private:
  struct Argument {
    SpirvUse use;
    ValueId value;
  };

  struct Copy {
    Place original;
    ValueId pointer;
  };

  ValueId set_of(const Attribute& instruction) {
    if (instruction.text.empty()) return {};
    std::vector<std::string_view>& strings = module_.strings;
    const auto index = static_cast<uint32_t>(std::ranges::find(strings, instruction.text) - strings.begin());
    if (index == strings.size()) strings.push_back(module_.arena.copy_text(instruction.text));
    return module_.u32(index);
  }

  // Integers have no sign in aggregates and in the shader's own memory. Where one of those meets an instruction, all
  // its operands go without, since many instructions want their types to agree.
  void note_signs(const Type* type) {
    const TypeId lowered = function_.types.value(type);
    if (const SpirvType* spirv = as_spirv(type); spirv && module_.types.spirv_of(lowered).is_hidden_pointer())
      keeps_signs_ = keeps_signs_ && !holds_signed_integers(spirv->arguments.back().type);
    if (module_.types[lowered].is_aggregate() && holds_signed_integers(type)) keeps_signs_ = false;
  }

  ValueId in_memory(ValueId value) {
    const ValueId pointer = builder_.variable(builder_.type_of(value));
    builder_.store(pointer, value);
    return pointer;
  }

  void pass(const VariableDeclaration& parameter, const Expression& argument) {
    if (is_marked(parameter, AttributeKind::VkLiteral)) {
      const ValueId literal = literal_argument(function_, argument, call_.loc);
      return arguments_.push_back({SpirvUse::Literal, literal ? literal : module_.u32(0)});
    }
    if (is_marked(parameter, AttributeKind::VkReference)) return pass_reference(argument);
    note_signs(argument.type);
    const ValueId passed = value(function_, argument);
    if (module_.types[builder_.type_of(passed)].is_aggregate())
      return arguments_.push_back({SpirvUse::Loaded, in_memory(passed)});
    arguments_.push_back({is_signed_vector(argument.type) ? SpirvUse::Signed : SpirvUse::Plain, passed});
  }

  void pass_reference(const Expression& argument) {
    if (argument.category == Category::Value)
      function_.diagnostics.error(argument.loc, "a 'vk::ext_reference' parameter needs a variable, or a part of one");
    if (argument.type->is(TypeKind::Object)) {
      const bool is_resource = info(argument.type->object).is_resource();
      return arguments_.push_back({is_resource ? SpirvUse::Descriptor : SpirvUse::Plain, value(function_, argument)});
    }
    const Place passed = place(function_, argument);
    ValueId pointer = atomic_pointer(function_, passed);
    if (!pointer) {
      pointer = in_memory(load(function_, passed));
      if (argument.category == Category::Writable) copies_.push_back({passed, pointer});
    }
    const ir::Space space = module_.types[builder_.type_of(pointer)].space;
    if ((space <= ir::Space::MeshPayload || space == ir::Space::Passed) && holds_signed_integers(argument.type))
      keeps_signs_ = false;
    arguments_.push_back({SpirvUse::Plain, pointer});
  }

  Function& function_;
  ir::Builder& builder_ = function_.builder;
  ir::Module& module_ = function_.module;
  const CallExpression& call_;
  SmallVector<Argument, 8> arguments_;
  SmallVector<Copy, 2> copies_;
  bool keeps_signs_ = true;
};

void define_numbered_type(Function& function, const CallExpression& call, const Attribute& definition) {
  using Kind = ir::SpirvTypeOperand::Kind;
  SmallVector<ir::SpirvTypeOperand, 4> operands;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Expression& argument = *call.arguments[i];
    const TypeId type = function.types.declared(argument.type);
    if (as_spirv(argument.type)) {
      operands.push_back({Kind::Type, type});
    } else if (const ValueId literal = literal_argument(function, argument, call.loc)) {
      const bool is_literal = is_marked(*call.function->parameters[i], AttributeKind::VkLiteral);
      operands.push_back(
          {is_literal ? Kind::Literal : Kind::Constant, type, function.module.bits(literal).value_or(0)});
    }
  }
  const TypeId type = function.types.numbered_spirv_type(static_cast<uint32_t>(definition.integers[0]));
  if (function.module.types.spirv_of(type).opcode != 0) return;
  function.module.types.define_spirv(type, {.opcode = static_cast<uint32_t>(definition.integers[1]),
                                            .operands = function.module.arena.copy(operands)});
}

}  // namespace

bool is_inline_spirv(const FunctionDeclaration& function) {
  const Attributes attributes = function.annotations->attributes;
  return find_attribute(attributes, AttributeKind::VkInstruction) ||
         find_attribute(attributes, AttributeKind::VkTypeDefinition);
}

ValueId call_inline_spirv(Function& function, const CallExpression& call) {
  const Attributes attributes = call.function->annotations->attributes;
  if (const Attribute* instruction = find_attribute(attributes, AttributeKind::VkInstruction))
    return InlineInstruction(function, call).lower(*instruction);
  define_numbered_type(function, call, *find_attribute(attributes, AttributeKind::VkTypeDefinition));
  return call.type->is(TypeKind::Void) ? ValueId{} : function.module.undefined(function.types.value(call.type));
}

void add_execution_modes(Function& function, const FunctionDeclaration& entry) {
  for (const Attribute& attribute : entry.annotations->attributes) {
    if (attribute.kind != AttributeKind::VkExecutionMode) continue;
    emit_spirv(function, Op::Inline, ir::spirv_number::kOpExecutionMode, ir::kVoid, SpirvUse::Literal,
               function.module.u32(static_cast<uint32_t>(attribute.integers[0])));
  }
}

Place pointee_place(Function& function, const Type* type, ValueId pointer) {
  ir::Types& types = function.module.types;
  const TypeId pointee = types.spirv_of(function.types.value(type)).operands[1].type;
  const ValueId address = function.builder.emit(Op::Dereference, types.pointer(ir::Space::Buffer, pointee),
                                                {pointer, function.module.u32(type->count)});
  const bool is_wrapped = pointee != function.types.declared(type->element);
  return pointer_place(type->element->plain, is_wrapped ? function.builder.access(address, 0) : address);
}

ValueId convert_buffer_pointer(Function& function, ValueId value, const Type* from, const Type* to) {
  const auto convert_by = [&](uint32_t opcode, TypeId type, ValueId operand) {
    return emit_spirv(function, Op::InlinePure, opcode, type, SpirvUse::Plain, operand);
  };
  if (!is_buffer_pointer(to)) {
    const ValueId address = convert_by(ir::spirv_number::kOpConvertPtrToU, ir::scalar_type(ir::Scalar::U64), value);
    return convert_components(function, address, ScalarKind::Uint64, to->scalar);
  }
  const TypeId type = function.types.value(to);
  if (is_buffer_pointer(from))
    return function.builder.type_of(value) == type ? value : convert_by(ir::spirv_number::kOpBitcast, type, value);
  return convert_by(ir::spirv_number::kOpConvertUToPtr, type,
                    convert_components(function, value, from->scalar, ScalarKind::Uint64));
}

}  // namespace sheen::hlsl::lowering
