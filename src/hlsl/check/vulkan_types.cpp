// Buffer pointers and inline SPIR-V types.
#include <algorithm>
#include <bit>

#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"

namespace sheen::hlsl {
namespace {

// A letter for each parameter: a type or a value. The last may be left out (`?`), or be followed by operands (`*`).
std::string_view spirv_parameters(SpirvForm form) {
  switch (form) {
    case SpirvForm::BufferPointer: return "tv?";
    case SpirvForm::Sized: return "vvv*";
    case SpirvForm::Opaque: return "v*";
    case SpirvForm::Numbered: return "v";
    case SpirvForm::Constant: return "tv";
    default: return "t";
  }
}

// These two give a message, or nothing if all is well.
std::string check_spirv_parameters(SpirvForm form, std::string_view name, TemplateArguments arguments) {
  const std::string_view pattern = spirv_parameters(form);
  const std::string_view letters = pattern.substr(0, pattern.find_first_of("?*"));
  if (arguments.size() < letters.size() - (pattern.ends_with('?') ? 1 : 0))
    return format("too few template arguments for 'vk::{}'", name);
  if (arguments.size() > letters.size() && !pattern.ends_with('*'))
    return format("too many template arguments for 'vk::{}'", name);
  for (size_t i = 0; i < std::min(letters.size(), arguments.size()); ++i) {
    const bool wants_type = letters[i] == 't';
    if (wants_type != (arguments[i].kind == TemplateArgument::Kind::Type))
      return format("template argument {} of 'vk::{}' must be {}", i + 1, name, wants_type ? "a type" : "an integer");
  }
  return {};
}

std::string check_spirv_arguments(SpirvForm form, TemplateArguments arguments) {
  const Type* first = arguments[0].type;
  const auto is_alignment = [](int64_t value) {
    return value == 0 || (value <= UINT32_MAX && std::has_single_bit(static_cast<uint64_t>(value)));
  };
  if ((form == SpirvForm::BufferPointer && !is_alignment(arguments[1].value)) ||
      (form == SpirvForm::Sized && !is_alignment(arguments[2].value))) {
    return "an alignment must be a power of two";
  }
  if ((form == SpirvForm::Sized || form == SpirvForm::Opaque) &&
      (arguments[0].value <= 0 || arguments[0].value > UINT16_MAX)) {
    return format("{} is not an opcode", arguments[0].value);
  }
  if (form == SpirvForm::BufferPointer &&
      (has_objects(first) || first->is(TypeKind::Void) || first->innermost()->is(TypeKind::String))) {
    return format("a buffer cannot hold '{}'", describe(first));
  }
  if (form == SpirvForm::Constant &&
      ((!first->is(TypeKind::Scalar) && !first->is(TypeKind::Enum)) || info(first->scalar).is_float())) {
    return format("'vk::integral_constant' needs an integer type, not '{}'", describe(first));
  }
  return {};
}

}  // namespace

const Type* instantiate_spirv_type(Context& context, SpirvForm form, std::string_view name, TemplateArguments arguments,
                                   SourceLoc loc) {
  SmallVector<TemplateArgument, 8> all{arguments};
  std::string fault = check_spirv_parameters(form, name, arguments);
  if (fault.empty()) {
    if (form == SpirvForm::BufferPointer && all.size() == 1) all.push_back({TemplateArgument::Kind::Value});
    fault = check_spirv_arguments(form, all);
  }
  if (!fault.empty()) return context.error(loc, "{}", fault)->type;
  if (form == SpirvForm::ResultId) return all[0].type;

  // Only an operand's own type matters.
  const size_t parameters = std::min(spirv_parameters(form).find('*'), size_t{all.size()});
  auto hash = static_cast<uint64_t>(form);
  for (uint32_t i = 0; i < all.size(); ++i) {
    if (i < parameters && all[i].kind == TemplateArgument::Kind::Value)
      all[i].type = context.types.scalar(ScalarKind::Uint);
    hash = hash_mix(hash_mix(hash, reinterpret_cast<uintptr_t>(all[i].type)), static_cast<uint64_t>(all[i].value));
  }
  const auto matches = [&](const Type* old) {
    return as_spirv(old)->form == form && std::ranges::equal(as_spirv(old)->arguments, all);
  };
  return context.spirv_types.intern(hash, matches, [&]() -> const Type* {
    auto* type = context.arena.make<SpirvType>(Type{.kind = TypeKind::Spirv}, form, name, context.arena.copy(all));
    type->plain = type;
    if (form == SpirvForm::BufferPointer) {
      type->element = all[0].type;
      type->count = static_cast<uint32_t>(all[1].value);
    }
    return type;
  });
}

std::string describe_spirv_type(const SpirvType& type) {
  const bool is_aligned_by_default = type.form == SpirvForm::BufferPointer && type.count == 0;
  std::string list;
  for (const TemplateArgument& argument : is_aligned_by_default ? type.arguments.first(1) : type.arguments) {
    list += list.empty() ? "" : ", ";
    list += argument.kind == TemplateArgument::Kind::Type ? describe(argument.type) : format("{}", argument.value);
  }
  return format("vk::{}<{}>", type.name, list);
}

bool spirv_casts(const Type* from, const Type* to) {
  const auto is_address = [](const Type* type) { return type->is(TypeKind::Scalar) && !info(type->scalar).is_float(); };
  if (is_buffer_pointer(to) && is_address(from)) return true;
  if (is_buffer_pointer(from) && is_address(to)) return true;
  return is_complete(to) && leaf_count(to) == 1 && leaf_holder(to, 0) == from;
}

bool has_spirv_types(const Type* type) {
  type = type->innermost();
  if (!type->is(TypeKind::Struct)) return type->is(TypeKind::Spirv);
  return std::ranges::any_of(type->structure().fields,
                             [](const VariableDeclaration* field) { return has_spirv_types(field->type); });
}

}  // namespace sheen::hlsl
