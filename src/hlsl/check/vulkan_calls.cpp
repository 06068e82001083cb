// The functions of `vk`. Each stands for something that a shader could write for itself: a use of a buffer pointer, or
// a call of an inline instruction.
#include <algorithm>

#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/declare.h"
#include "hlsl/check/templates.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {
namespace {

class VulkanCall {
 public:
  VulkanCall(Context& context, const Callee& callee, Expressions arguments)
      : context_(context),
        name_(callee.name),
        loc_(callee.loc),
        arguments_(arguments),
        given_(callee.template_arguments.value_or(TemplateArguments{})) {}

  Expression* run() {
    const std::string_view name = name_->text;
    if (name == "RawBufferLoad") return takes(1, 2, 1) ? load() : context_.invalid(loc_);
    if (name == "RawBufferStore") return takes(2, 3, 1) ? store() : context_.invalid(loc_);
    if (name == "static_pointer_cast") return takes(1, 1, 2) ? recast(true) : context_.invalid(loc_);
    if (name == "reinterpret_pointer_cast") return takes(1, 1, 2) ? recast(false) : context_.invalid(loc_);
    if (name == "ReadClock") return takes(1, 1, 0) ? read_clock() : context_.invalid(loc_);
    if (name == "ext_execution_mode") return takes(1, SIZE_MAX, 0) ? execution_mode(false) : context_.invalid(loc_);
    if (name == "ext_execution_mode_id") return takes(1, SIZE_MAX, 0) ? execution_mode(true) : context_.invalid(loc_);
    return nullptr;
  }

  Expression* method(Expression* receiver) {
    if (!is_buffer_pointer(receiver->type) || name_->text != "Get")
      return context_.error(loc_, "'{}' has no method named '{}'", describe(receiver->type), name_->text);
    return takes(0, 0, 0) ? dereference(receiver) : context_.invalid(loc_);
  }

 private:
  static constexpr int64_t kRawAlignment = 4;

  bool takes(size_t least, size_t most, size_t template_arguments) {
    if (arguments_.size() < least || arguments_.size() > most) {
      context_.error(loc_, "too {} arguments for '{}'", arguments_.size() < least ? "few" : "many", name_->text);
    } else if (given_.size() > template_arguments) {
      context_.error(loc_, "too many template arguments for '{}'", name_->text);
    } else if (!given_.empty() && given_[0].kind != TemplateArgument::Kind::Type) {
      context_.error(loc_, "template argument 1 of '{}' must be a type", name_->text);
    } else {
      return true;
    }
    return false;
  }

  const Type* scalar(ScalarKind kind) const { return context_.types.scalar(kind); }

  const Type* pointer_type(TemplateArguments arguments) {
    return instantiate_spirv_type(context_, SpirvForm::BufferPointer, "BufferPointer", arguments, loc_);
  }

  Expression* dereference(Expression* pointer) {
    if (pointer->type->is_error()) return pointer;
    const Type* pointee = pointer->type->element;
    complete_instance(context_, pointee, loc_);
    if (!is_complete(pointee) || has_objects(pointee))
      return context_.error(loc_, "a buffer cannot hold '{}', which is incomplete or has an object", describe(pointee));
    return context_.expression<ContentsExpression>(loc_, pointee, Category::Writable, pointer);
  }

  // What lies at the address that is the first argument.
  Expression* at_address(const Type* type, size_t alignment_at) {
    const std::optional<int64_t> alignment = alignment_at < arguments_.size()
                                                 ? require_integer(context_, arguments_[alignment_at], "an alignment")
                                                 : kRawAlignment;
    if (!alignment) return context_.invalid(loc_);
    const TemplateArgument arguments[] = {{TemplateArgument::Kind::Type, type},
                                          {TemplateArgument::Kind::Value, nullptr, *alignment}};
    Expression* address = convert(context_, arguments_[0], scalar(ScalarKind::Uint64));
    return dereference(apply_conversion(context_, address, pointer_type(arguments)));
  }

  Expression* load() {
    Expression* place = at_address(given_.empty() ? scalar(ScalarKind::Uint) : given_[0].type, 1);
    return place->type->is_error() ? place : context_.value<ConvertExpression>(loc_, place->type, place);
  }

  Expression* store() {
    Expression* value =
        given_.empty() ? settle(context_, arguments_[1]) : convert(context_, arguments_[1], given_[0].type);
    if (value->type->is_error()) return value;
    Expression* place = at_address(given_.empty() ? value->type : given_[0].type, 2);
    if (place->type->is_error()) return place;
    Expression* assignment = context_.value<AssignExpression>(loc_, place->type, BinaryOperator::None, place, value);
    return context_.value<ConvertExpression>(loc_, context_.types.void_type(), assignment);
  }

  Expression* recast(bool is_static) {
    const Type* from = arguments_[0]->type;
    if (!is_buffer_pointer(from))
      return context_.error(loc_, "'{}' needs a buffer pointer, not '{}'", name_->text, describe(from));
    const Type* to = pointer_type(given_);
    if (to->is_error()) return context_.invalid(loc_);
    if (is_static && from->element != to->element && !derives_from(from->element, to->element))
      return context_.error(loc_, "'{}' is not a base class of '{}'", describe(to->element), describe(from->element));
    if (to->count > from->count) return context_.error(loc_, "a cast cannot raise the alignment of a buffer pointer");
    return context_.value<ConvertExpression>(loc_, to, arguments_[0]);
  }

  const Annotations* annotated(AttributeKind kind, int64_t number = 0) {
    const Attribute* attribute = context_.arena.make<Attribute>(Attribute{kind, loc_, 1, {number}});
    return context_.arena.make<Annotations>(Attributes{attribute, 1});
  }

  // The first few arguments are literals.
  Expression* instruction(uint32_t opcode, const Type* result, size_t literals) {
    auto* function = context_.declaration<FunctionDeclaration>(loc_, name_, result);
    function->annotations = annotated(AttributeKind::VkInstruction, opcode);
    function->parameters = context_.arena.make_array<VariableDeclaration*>(arguments_.size());
    for (size_t i = 0; i < arguments_.size(); ++i) {
      arguments_[i] = settle(context_, arguments_[i]);
      if (arguments_[i]->type->is_error()) return arguments_[i];
      auto* parameter = context_.declaration<VariableDeclaration>(loc_, nullptr, arguments_[i]->type);
      parameter->storage = Storage::Parameter;
      if (i < literals) parameter->annotations = annotated(AttributeKind::VkLiteral);
      function->parameters[i] = parameter;
    }
    add_function(context_, *function);
    return context_.value<CallExpression>(loc_, result, function, nullptr, arguments_);
  }

  Expression* read_clock() {
    arguments_[0] = convert(context_, arguments_[0], scalar(ScalarKind::Uint));
    return instruction(ir::spirv_number::kOpReadClock, scalar(ScalarKind::Uint64), 0);
  }

  Expression* execution_mode(bool takes_ids) {
    for (Expression*& argument : arguments_) {
      if (argument->type->scalar == ScalarKind::LiteralInt)
        argument = convert(context_, argument, scalar(ScalarKind::Uint));
    }
    return instruction(takes_ids ? ir::spirv_number::kOpExecutionModeId : ir::spirv_number::kOpExecutionMode,
                       context_.types.void_type(), takes_ids ? 1 : arguments_.size());
  }

  Context& context_;
  Identifier* name_;
  SourceLoc loc_;
  Expressions arguments_;
  TemplateArguments given_;
};

bool is_uninterpolated(const Expression* value) {
  if (const auto* converted = as<ConvertExpression>(value)) return is_uninterpolated(converted->operand);
  if (const auto* swizzle = as<SwizzleExpression>(value)) return is_uninterpolated(swizzle->base);
  if (const auto* element = as<IndexExpression>(value)) return is_uninterpolated(element->base);
  if (const auto* member = as<MemberExpression>(value))
    return member->field->modifiers.has(Modifier::NoInterpolation) || is_uninterpolated(member->base);
  const auto* name = as<VariableExpression>(value);
  return name && name->variable->modifiers.has(Modifier::NoInterpolation);
}

}  // namespace

void check_vertex_argument(Context& context, const VariableDeclaration& parameter, const Expression* argument) {
  if (!parameter.modifiers.has(Modifier::NoInterpolation) || argument->type->is_error() || is_uninterpolated(argument))
    return;
  context.error(argument->loc, "the parameter '{}' is nointerpolation, so its argument must be too", parameter.text());
}

Expression* call_vulkan_intrinsic(Context& context, const Callee& callee, Expressions arguments) {
  if (callee.receiver)
    return as_spirv(callee.receiver->type) ? VulkanCall(context, callee, arguments).method(callee.receiver) : nullptr;
  // `using namespace vk` lets the qualifier go.
  if (callee.overloads || (callee.qualifier && callee.qualifier != context.vulkan)) return nullptr;
  return VulkanCall(context, callee, arguments).run();
}

}  // namespace sheen::hlsl
