// Declares a built-in name when the source first mentions it.
#include "base/small_vector.h"
#include "hlsl/builtins/names.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/declare.h"
#include "hlsl/check/templates.h"

namespace sheen::hlsl {
namespace {

constexpr uint32_t kLeastMinorWithHeaps = 6;

// Why these options lack the name, as the end of a message; empty if they have it.
std::string_view obstacle(const LanguageOptions& options, const ScalarName& scalar) {
  if (options.version < scalar.least_version) return "needs HLSL 2018 or later";
  if (info(scalar.kind).bits() == 16 && !options.has_native_16bit) return "needs -enable-16bit-types";
  return {};
}

std::string_view obstacle(const LanguageOptions& options, const BuiltinName& builtin) {
  if (builtin.kind == BuiltinName::Kind::Obsolete)
    return "is not in Shader Model 6: use a texture object and its methods";
  if (builtin.kind == BuiltinName::Kind::Heap && options.profile.minor < kLeastMinorWithHeaps)
    return "needs Shader Model 6.6";
  const ObjectInfo& object = info(builtin.object);
  const bool is_for_vulkan = builtin.kind == BuiltinName::Kind::VulkanNamespace ||
                             builtin.kind == BuiltinName::Kind::VulkanConstant ||
                             builtin.kind == BuiltinName::Kind::VulkanTemplate ||
                             object.family == ObjectFamily::Subpass || object.has_own_sampler;
  return is_for_vulkan && !options.is_vulkan ? "needs -spirv" : "";
}

template <class Node>
Node* declare(Context& context, Scope* scope, Identifier* name, const Type* type) {
  auto* declaration = context.declaration<Node>({}, name, type);
  declaration->scope = scope;
  context.names.bind(scope, name, declaration);
  return declaration;
}

template <class Node>
Node* declare(Context& context, Identifier* name, const Type* type) {
  return declare<Node>(context, context.names.global(), name, type);
}

const Type* numeric_type(Context& context, const NumericName& name) {
  const ScalarKind kind = context.options.has_native_16bit ? name.scalar->with_native_16bit : name.scalar->kind;
  if (name.rows != 0) return context.types.matrix(kind, name.rows, name.columns);
  return name.columns != 0 ? context.types.vector(kind, name.columns) : context.types.scalar(kind);
}

Scope* vulkan_scope(Context& context) {
  Scope*& scope = context.vulkan;
  if (!scope) {
    auto* space = declare<NamespaceDeclaration>(context, context.identifiers.intern("vk"), nullptr);
    scope = space->members = context.names.add_scope(ScopeKind::Namespace, context.names.global(), space);
  }
  return scope;
}

Scope* direct3d_scope(Context& context) {
  Scope*& scope = context.direct3d;
  if (!scope) {
    auto* space = declare<NamespaceDeclaration>(context, context.identifiers.intern("dx"), nullptr);
    scope = space->members = context.names.add_scope(ScopeKind::Namespace, context.names.global(), space);
    context.hit_object = context.names.add_scope(ScopeKind::Namespace, scope, space);
  }
  return scope;
}

void declare_object(Context& context, Identifier* name, ObjectKind object) {
  if (object == ObjectKind::HitObject) {
    declare<AliasDeclaration>(context, direct3d_scope(context), name, context.types.object(object));
    return;
  }
  if (info(object).parameters == ObjectParameters::None) {
    declare<AliasDeclaration>(context, name, context.types.object(object));
  } else {
    Scope* scope = info(object).has_own_sampler ? vulkan_scope(context) : context.names.global();
    declare<BuiltinTemplateDeclaration>(context, scope, name, nullptr)->object = object;
  }
}

const Type* type_of_field(Context& context, const BuiltinField& row) {
  if (row.holds == BuiltinField::Holds::String) return context.types.string();
  if (row.holds == BuiltinField::Holds::Uint) return context.types.scalar(ScalarKind::Uint);
  return row.floats == 1 ? context.types.scalar(ScalarKind::Float)
                         : context.types.vector(ScalarKind::Float, row.floats);
}

StructDeclaration* declare_struct(Context& context, Identifier* name, std::span<const BuiltinField> rows) {
  const Context::Position position = std::exchange(context.at, {context.names.global()});
  StructDeclaration* structure = add_struct(context, name, {});
  context.names.bind(context.names.global(), name, structure);
  SmallVector<VariableDeclaration*, 4> fields;
  for (const BuiltinField& row : rows) {
    const Type* type = type_of_field(context, row);
    fields.push_back(
        declare<VariableDeclaration>(context, structure->members, context.identifiers.intern(row.name), type));
    fields.back()->storage = Storage::Field;
  }
  complete_struct(context, *structure, context.arena.copy(fields));
  context.at = position;
  return structure;
}

void declare_name(Context& context, Identifier* name, const BuiltinName& builtin) {
  const Type* uint = context.types.scalar(ScalarKind::Uint);
  switch (builtin.kind) {
    case BuiltinName::Kind::Object: declare_object(context, name, builtin.object); break;
    case BuiltinName::Kind::Heap:
      declare<VariableDeclaration>(context, name, context.types.object(builtin.object))->storage = Storage::Uniform;
      break;
    case BuiltinName::Kind::Vector:
      declare<BuiltinTemplateDeclaration>(context, name, nullptr)->makes = TypeKind::Vector;
      break;
    case BuiltinName::Kind::Matrix:
      declare<BuiltinTemplateDeclaration>(context, name, nullptr)->makes = TypeKind::Matrix;
      break;
    case BuiltinName::Kind::String: declare<AliasDeclaration>(context, name, context.types.string()); break;
    case BuiltinName::Kind::Struct: declare_struct(context, name, builtin.fields); break;
    case BuiltinName::Kind::Subobject:
      declare_struct(context, name, builtin.fields)->subobject = static_cast<ir::SubobjectKind>(builtin.value);
      break;
    case BuiltinName::Kind::FlagType: declare<AliasDeclaration>(context, name, uint); break;
    case BuiltinName::Kind::Constant: {
      auto* constant = declare<ConstantDeclaration>(context, name, uint);
      constant->value = builtin.value;
      constant->least_minor = builtin.least_minor;
      break;
    }
    case BuiltinName::Kind::Direct3DNamespace: direct3d_scope(context); break;
    case BuiltinName::Kind::VulkanNamespace: vulkan_scope(context); break;
    case BuiltinName::Kind::VulkanTemplate: {
      auto* generic = declare<BuiltinTemplateDeclaration>(context, vulkan_scope(context), name, nullptr);
      generic->makes = TypeKind::Spirv;
      generic->spirv = static_cast<SpirvForm>(builtin.value);
      break;
    }
    case BuiltinName::Kind::VulkanConstant:
      declare<ConstantDeclaration>(context, vulkan_scope(context), name, uint)->value = builtin.value;
      break;
    case BuiltinName::Kind::Obsolete: break;
  }
}

}  // namespace

void declare_builtins(Context& context, Identifier* name) {
  const std::optional<NumericName> numeric = find_numeric_name(name->text);
  const BuiltinName* builtin = numeric ? nullptr : find_builtin_name(name->text);
  const bool is_standard = name->text == "std";
  if (numeric || builtin || is_standard) context.builtin_names.push_back(name);
  name->builtins_checked = true;
  if (numeric && obstacle(context.options, *numeric->scalar).empty())
    declare<AliasDeclaration>(context, name, numeric_type(context, *numeric));
  if (builtin && obstacle(context.options, *builtin).empty()) declare_name(context, name, *builtin);
  if (is_standard) context.instantiator->declare_standard_names();
}

std::string explain_missing_builtin(const Context& context, const Identifier* name) {
  std::string_view reason;
  if (const std::optional<NumericName> numeric = find_numeric_name(name->text)) {
    reason = obstacle(context.options, *numeric->scalar);
  } else if (const BuiltinName* builtin = find_builtin_name(name->text)) {
    reason = obstacle(context.options, *builtin);
  }
  return reason.empty() ? std::string{} : format("'{}' {}", name->text, reason);
}

}  // namespace sheen::hlsl
