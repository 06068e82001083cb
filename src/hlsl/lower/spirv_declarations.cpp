// What inline SPIR-V declares: types, variables, decorations, capabilities and extensions.
#include <algorithm>

#include "hlsl/check/constants.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

class SpirvRequirements {
 public:
  explicit SpirvRequirements(Shader& shader) : module_(shader.module), is_struct_seen_(shader.program.struct_count) {}

  void add(Attributes attributes) {
    for (const Attribute& attribute : attributes) {
      const auto number = static_cast<uint32_t>(attribute.integers[0]);
      if (attribute.kind == AttributeKind::VkCapability && std::ranges::count(module_.capabilities, number) == 0)
        module_.capabilities.push_back(number);
      if (attribute.kind == AttributeKind::VkExtension && std::ranges::count(module_.extensions, attribute.text) == 0)
        module_.extensions.push_back(module_.arena.copy_text(attribute.text));
    }
  }

  void add(const VariableDeclaration* variable) {
    if (!variable) return;
    add(variable->annotations->attributes);
    add(variable->type);
  }

  void add(const Type* type) {
    while (type->element) type = type->element;
    if (!type->is(TypeKind::Struct) || is_struct_seen_[type->structure().index]) return;
    is_struct_seen_[type->structure().index] = true;
    for (const VariableDeclaration* field : type->structure().fields) add(field);
  }

 private:
  ir::Module& module_;
  std::vector<bool> is_struct_seen_;
};

ir::SpirvDecoration decoration_of(ir::Module& module, const Attribute& attribute) {
  ir::SpirvDecoration decoration{.kind = static_cast<uint32_t>(attribute.integers[0]),
                                 .are_ids = attribute.kind == AttributeKind::VkDecorateId};
  SmallVector<uint32_t, 4> numbers;
  std::string strings;
  for (const Expression* argument : attribute.arguments.subspan(1)) {
    if (const StringExpression* text = string_of(argument)) {
      strings.append(text->text).push_back('\0');
    } else {
      numbers.push_back(static_cast<uint32_t>(evaluate_integer(argument).value_or(0)));
    }
  }
  decoration.numbers = module.arena.copy(numbers);
  if (!strings.empty()) decoration.strings = module.arena.copy_text(strings).substr(0, strings.size() - 1);
  return decoration;
}

}  // namespace

ir::TypeId TypeMap::numbered_spirv_type(uint32_t number) {
  const auto known = std::ranges::find(spirv_types_, number, &KnownSpirvType::number);
  if (known != spirv_types_.end()) return known->id;
  spirv_types_.push_back({nullptr, number, module_.types.add_spirv()});
  return spirv_types_.back().id;
}

ir::TypeId TypeMap::spirv(const SpirvType& type) {
  if (type.form == SpirvForm::Numbered) return numbered_spirv_type(static_cast<uint32_t>(type.arguments[0].value));
  // Pointers that differ only in alignment are one type.
  const bool is_pointer = type.form == SpirvForm::BufferPointer;
  for (const KnownSpirvType& known : spirv_types_) {
    if (known.type == &type ||
        (is_pointer && known.type && is_buffer_pointer(known.type) && known.type->element == type.element))
      return known.id;
  }
  // It is known before its operands are, since a struct may point to itself.
  const ir::TypeId id = module_.types.add_spirv();
  spirv_types_.push_back({&type, std::nullopt, id});
  if (type.form >= SpirvForm::Constant) return id;

  SmallVector<ir::SpirvTypeOperand, 8> operands;
  if (is_pointer) {
    operands.push_back({ir::SpirvTypeOperand::Kind::Literal, ir::kU32, ir::spirv_number::kPhysicalBufferClass});
    operands.push_back({.type = pointee(type.element)});
  } else {
    for (const TemplateArgument& argument : type.arguments.subspan(type.form == SpirvForm::Sized ? 3 : 1))
      operands.push_back(spirv_operand(argument));
  }
  const SpirvExtent extent = extent_of(type);
  const auto opcode = is_pointer ? ir::spirv_number::kOpTypePointer : static_cast<uint32_t>(type.arguments[0].value);
  module_.types.define_spirv(id, {opcode, extent.size, extent.alignment, module_.arena.copy(operands)});
  return id;
}

// Only a struct's member can say how a matrix is laid out.
ir::TypeId TypeMap::pointee(const Type* type) {
  if (!type->innermost()->is(TypeKind::Matrix)) return declared(type);
  const ir::Field* field = module_.arena.make<ir::Field>(ir::Field{.name = "matrix", .type = declared(type)});
  return module_.types.add_struct({"pointee", {field, 1}});
}

ir::SpirvTypeOperand TypeMap::spirv_operand(const TemplateArgument& argument) {
  using Kind = ir::SpirvTypeOperand::Kind;
  if (argument.kind == TemplateArgument::Kind::Value)
    return {Kind::Constant, declared(argument.type), static_cast<uint64_t>(argument.value)};
  const bool is_literal = is_spirv(argument.type, SpirvForm::Literal);
  const Type* inner = is_literal ? as_spirv(argument.type)->arguments[0].type : argument.type;
  if (!is_spirv(inner, SpirvForm::Constant)) return {Kind::Type, declared(argument.type)};
  const TemplateArguments constant = as_spirv(inner)->arguments;
  return {is_literal ? Kind::Literal : Kind::Constant, declared(constant[0].type),
          static_cast<uint64_t>(constant[1].value)};
}

ir::SpirvDecorations decorations_of(ir::Module& module, Attributes attributes) {
  SmallVector<ir::SpirvDecoration, 2> found;
  for (const Attribute& attribute : attributes) {
    if (attribute.kind >= AttributeKind::VkDecorate && attribute.kind <= AttributeKind::VkDecorateString) {
      found.push_back(decoration_of(module, attribute));
    } else if (attribute.kind == AttributeKind::VkBuiltInInput || attribute.kind == AttributeKind::VkBuiltInOutput) {
      const uint32_t* builtin = module.arena.make<uint32_t>(static_cast<uint32_t>(attribute.integers[0]));
      found.push_back({ir::spirv_number::kBuiltInDecoration, {builtin, 1}});
    }
  }
  return found.empty() ? ir::SpirvDecorations{} : module.arena.copy(found);
}

bool names_spirv_storage(const VariableDeclaration& variable) {
  return std::ranges::any_of(variable.annotations->attributes, [&](const Attribute& attribute) {
    if (attribute.kind == AttributeKind::VkStorageClass)
      return attribute.integers[0] != ir::spirv_number::kFunctionClass && !has_objects(variable.type);
    return attribute.kind == AttributeKind::VkBuiltInInput || attribute.kind == AttributeKind::VkBuiltInOutput;
  });
}

ir::GlobalId add_spirv_variable(Shader& shader, const VariableDeclaration& variable) {
  if (!names_spirv_storage(variable)) return {};
  const Attributes attributes = variable.annotations->attributes;
  const bool is_input = find_attribute(attributes, AttributeKind::VkBuiltInInput) != nullptr;
  std::optional<uint32_t> storage;
  if (const Attribute* named = find_attribute(attributes, AttributeKind::VkStorageClass))
    storage = static_cast<uint32_t>(named->integers[0]);
  if (find_attribute(attributes, AttributeKind::VkBuiltInOutput)) storage = ir::spirv_number::kOutputClass;

  ir::Global global{.name = shader.module.arena.copy_text(variable.text()),
                    .space = ir::Space::Passed,
                    .type = shader.types.value(variable.type),
                    .loc = variable.loc};
  global.decorations = decorations_of(shader.module, attributes);
  if (is_input) {
    global.space = ir::Space::Input;
    global.type = shader.types.declared(variable.type);
    global.varying.is_implicit = true;
  } else if (storage == ir::spirv_number::kWorkgroupClass) {
    global.space = ir::Space::Workgroup;
  } else {
    global.storage_class = storage;
  }
  return shader.module.globals.add(global);
}

void finish_inline_spirv(Shader& shader) {
  if (!shader.program.has_inline_spirv) return;
  SpirvRequirements requirements(shader);
  for (const Declaration* global : shader.program.globals) {
    const auto* variable = as<VariableDeclaration>(global);
    if (!variable) continue;
    requirements.add(variable);
    if (const ir::GlobalId id = shader.homes[variable->index].global)
      shader.module.globals[id].decorations = decorations_of(shader.module, variable->annotations->attributes);
  }
  for (const FunctionDeclaration* function : shader.program.functions) {
    const FunctionUsage& usage = shader.usage[*function];
    if (!usage.is_reached && !usage.is_called) continue;
    requirements.add(function->annotations->attributes);
    requirements.add(function->type);
    for (const VariableDeclaration* parameter : function->parameters) requirements.add(parameter);
    for (const LocalUsage& local : usage.locals) requirements.add(local.declaration);
  }
}

}  // namespace sheen::hlsl::lowering
