// What Vulkan asks of a variable, and which variables its attributes are for.
#include "hlsl/builtins/objects.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {
namespace {

// What the variable would have to be; empty if the attribute suits it.
std::string_view wanted_subject(AttributeKind kind, const VariableDeclaration& variable) {
  const auto unless = [](bool suits, std::string_view subject) { return suits ? "" : subject; };
  const bool is_global = variable.storage >= Storage::Static;
  const Type* type = variable.type->innermost();
  const ObjectInfo* object = is_global && type->is(TypeKind::Object) ? &info(type->object) : nullptr;
  const auto is = [&](ObjectFamily family) { return object && object->family == family; };
  switch (kind) {
    case AttributeKind::VkBinding: return unless(is_global, "a global");
    case AttributeKind::VkPushConstant:
    case AttributeKind::VkShaderRecord:
    case AttributeKind::VkShaderRecordNv: return unless(is_global, "a global struct");
    case AttributeKind::VkConstantId:
      return unless(is_global && variable.type->kind <= TypeKind::Enum, "a global scalar");
    case AttributeKind::VkOffset: return unless(variable.storage == Storage::Field || variable.buffer, "a field");
    case AttributeKind::VkCounterBinding:
      return unless(is(ObjectFamily::QueueBuffer) || (is(ObjectFamily::StructuredBuffer) && object->is_writable()),
                    "a global buffer with a counter");
    case AttributeKind::VkInputAttachmentIndex: return unless(is(ObjectFamily::Subpass), "a global subpass input");
    case AttributeKind::VkImageFormat:
      return unless(is(ObjectFamily::Texels) && (object->is_writable() || !object->is_texture()),
                    "a global typed buffer or writable texture");
    case AttributeKind::VkCombinedImageSampler:
      return unless(is(ObjectFamily::Sampler) || is(ObjectFamily::Texels), "a global texture or sampler");
    case AttributeKind::VkLiteral:
    case AttributeKind::VkReference: return unless(variable.storage == Storage::Parameter, "a parameter");
    default: return {};
  }
}

bool names_specialization_constant(const Expression* value) {
  const auto* name = as<VariableExpression>(value);
  return name && find_attribute(name->variable->annotations->attributes, AttributeKind::VkConstantId);
}

const Attribute* builtin_attribute(const Declaration* declaration, AttributeKind kind) {
  const auto* variable = as<VariableDeclaration>(declaration);
  return variable ? find_attribute(variable->annotations->attributes, kind) : nullptr;
}

void check_builtin_variable(Context& context, const VariableDeclaration& variable) {
  const Attribute* input = builtin_attribute(&variable, AttributeKind::VkBuiltInInput);
  const Attribute* output = builtin_attribute(&variable, AttributeKind::VkBuiltInOutput);
  if (!input && !output) return;
  if (input && output) return context.report(output->loc, "a built-in cannot be both an input and an output");
  if (variable.storage != Storage::Static)
    return context.report(variable.loc, format("the built-in '{}' must be static", variable.text()));
  if (input && !variable.modifiers.has(Modifier::Const))
    return context.report(variable.loc, format("the built-in input '{}' must be const", variable.text()));
  if (variable.type->innermost()->kind > TypeKind::Enum && !variable.type->is_error())
    return context.report(variable.loc, format("the built-in '{}' must hold numbers", variable.text()));
  const Attribute& own = input ? *input : *output;
  for (const Declaration* global : context.program.globals) {
    const Attribute* other =
        builtin_attribute(global, input ? AttributeKind::VkBuiltInOutput : AttributeKind::VkBuiltInInput);
    if (!other || other->integers[0] != own.integers[0]) continue;
    context.error(own.loc, "built-in {} is already an {}", own.integers[0], input ? "output" : "input");
    return context.note(other->loc, "it was declared here");
  }
}

}  // namespace

bool is_shaders_own(const VariableDeclaration& variable) {
  const Attribute* storage = find_attribute(variable.annotations->attributes, AttributeKind::VkStorageClass);
  return storage && storage->integers[0] != ir::spirv_number::kUniformConstantClass && !has_objects(variable.type);
}

void check_vulkan_variable(Context& context, const VariableDeclaration& variable, const Expression* initializer) {
  for (const Attribute& attribute : variable.annotations->attributes) {
    const std::string_view wanted = variable.type->is_error() ? "" : wanted_subject(attribute.kind, variable);
    if (!wanted.empty())
      context.error(attribute.loc, "this attribute is for {}, which '{}' is not", wanted, variable.text());
    if (attribute.kind == AttributeKind::VkConstantId && initializer && names_specialization_constant(initializer))
      context.error(initializer->loc, "the default value of a specialization constant cannot be another");
  }
  if (is_object(variable.type, ObjectFamily::Feedback) && variable.storage == Storage::Uniform)
    context.error(variable.loc, "Vulkan has no equivalent of sampler feedback");
  if (is_object(variable.type, ObjectFamily::Texels) && variable.storage == Storage::Uniform &&
      variable.type->element->is_numeric()) {
    const auto& scalar = info(variable.type->element->scalar);
    if (scalar.is_float() && scalar.bits() == 16 && !context.options.is_universal_spirv)
      context.error(variable.loc, "for Vulkan, the texels of '{}' cannot be 16-bit floats", variable.text());
  }
  check_builtin_variable(context, variable);
  if (variable.type->is(TypeKind::String) && variable.storage == Storage::Static && !initializer)
    context.error(variable.loc, "for Vulkan, the string '{}' needs an initialiser", variable.text());
  const SpirvType* type = as_spirv(variable.type->innermost());
  if (!type) return;
  if (is_buffer_pointer(variable.type) && variable.storage == Storage::Local && !initializer)
    context.error(variable.loc, "the buffer pointer '{}' needs an initialiser", variable.text());
  for (const TemplateArgument& operand : type->arguments) {
    if (operand.kind != TemplateArgument::Kind::Type || !is_spirv(operand.type, SpirvForm::Literal)) continue;
    if (!is_spirv(as_spirv(operand.type)->arguments[0].type, SpirvForm::Constant))
      context.error(variable.loc, "'{}' must hold a 'vk::integral_constant'", describe(operand.type));
  }
}

}  // namespace sheen::hlsl
