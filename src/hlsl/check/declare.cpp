#include "hlsl/check/declare.h"

#include <algorithm>

#include "base/limits.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/access.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/conversions.h"
#include "hlsl/check/interface_types.h"
#include "hlsl/check/placement.h"
#include "hlsl/check/suspicious.h"
#include "hlsl/check/templates.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/check/vulkan.h"
#include "hlsl/syntax/walk.h"

namespace sheen::hlsl {
namespace {

void check_type_depth(Context& context, uint32_t depth, SourceLoc loc) {
  if (depth > limits::kTypeDepth)
    context.diagnostics.fatal(loc, "arrays and structs are nested more than {} deep", limits::kTypeDepth);
}

// A struct that holds another twice doubles what every walk of its type must visit.
Bulk bulk_of_fields(Context& context, std::span<VariableDeclaration* const> fields) {
  Bulk whole{.depth = 1, .values = fields.empty() ? 1U : 0U};
  for (const VariableDeclaration* field : fields) {
    const Bulk part = bulk_of(field->type);
    whole = {std::max(whole.depth, part.depth + 1), whole.fields + part.fields + 1, whole.values + part.values};
    check_type_depth(context, whole.depth, field->loc);
    if (whole.fields > limits::kFields)
      context.diagnostics.fatal(field->loc, "a struct cannot hold more than {} fields, at any depth", limits::kFields);
    if (whole.values > limits::kValues)
      context.diagnostics.fatal(field->loc, "a struct cannot hold more than {} values", limits::kValues);
  }
  return whole;
}

bool is_tag(const Declaration& declaration) {
  return declaration.kind == DeclarationKind::Struct || declaration.kind == DeclarationKind::Enum;
}

bool is_loop_counter(const Declaration& declaration) {
  const auto* variable = as<VariableDeclaration>(&declaration);
  return variable && variable->is_loop_counter;
}

bool may_coexist(const Declaration& old, const Declaration& added) {
  if (!old.loc) return old.kind != DeclarationKind::Variable;  // A program's own name hides any built-in but a heap.
  if (is_function(added)) return is_function(old) || is_tag(old);
  if (added.kind == DeclarationKind::Alias)
    return (old.kind == added.kind || is_tag(old)) && old.type->plain == added.type->plain;
  return is_tag(old) && (added.kind == DeclarationKind::Variable || added.kind == DeclarationKind::Constant);
}

Storage storage_of(const VariableDeclaration& variable, Site site, bool is_in_buffer) {
  if (site == Site::Parameter) return Storage::Parameter;
  // DXC makes a member of a cbuffer an ordinary constant, even if it says `groupshared`.
  if (variable.modifiers.has(Modifier::GroupShared) && !is_in_buffer) return Storage::GroupShared;
  if (variable.modifiers.has(Modifier::Static) || variable.type->is(TypeKind::String) || is_subobject(variable.type))
    return Storage::Static;
  if (site == Site::Global) return is_shaders_own(variable) ? Storage::Static : Storage::Uniform;
  return site == Site::Field ? Storage::Field : Storage::Local;
}

const StructDeclaration* interface_around(const Declaration& member) {
  const auto* owner = as<StructDeclaration>(member.scope->owner);
  return owner && owner->is_interface ? owner : nullptr;
}

// A redeclaration adds to what is known of a function, but does not repeat or contradict it.
void check_redeclaration(Context& context, const FunctionDeclaration& earlier, const FunctionDeclaration& function) {
  const uint32_t errors = context.diagnostics.error_count();
  if (earlier.type->plain != function.type->plain && !earlier.type->is_error() && !function.type->is_error()) {
    context.error(function.loc, "'{}' was declared to return '{}'", function.text(), describe(earlier.type));
  } else if (function.modifiers.has(Modifier::Static) && !earlier.modifiers.has(Modifier::Static)) {
    context.error(function.loc, "'{}' was declared without 'static'", function.text());
  }
  for (size_t i = 0; i < function.parameters.size() && context.at.scope->kind != ScopeKind::Block; ++i) {
    const VariableDeclaration& parameter = *function.parameters[i];
    if (parameter.initializer && earlier.parameters[i]->initializer && parameter.loc != earlier.parameters[i]->loc)
      context.error(parameter.loc, "'{}' already has a default", parameter.text());
  }
  if (context.diagnostics.error_count() != errors) context.note(earlier.loc, "it was declared here");
}

void check_initialized_global(Context& context, const VariableDeclaration& variable) {
  if (variable.modifiers.has(Modifier::Static) || variable.buffer || !variable.annotations->attributes.empty()) return;
  if (variable.modifiers.has(Modifier::Extern))
    context.warning(Warning::ExternInitializer, variable.loc, "'{}' is 'extern', but has an initialiser",
                    variable.text());
  context.warning(Warning::Remark, variable.loc, "the initialiser of '{}' is ignored, since it is {}", variable.text(),
                  variable.storage == Storage::Uniform ? "not 'static'" : "'groupshared'");
}

void check_variable_type(Context& context, VariableDeclaration& variable) {
  // A prototype may name a struct that is not yet defined.
  if (variable.storage != Storage::Parameter || variable.type->is(TypeKind::Void)) require_complete(context, variable);
  const Type* type = variable.type;
  if (variable.storage == Storage::Field && type->is(TypeKind::Array) && type->count == 0) {
    variable.type = context.error(variable.loc, "the field '{}' needs a size", variable.text())->type;
  } else if (is_object(type->innermost(), ObjectFamily::Heap)) {
    context.error(variable.loc, "a variable or parameter cannot hold a whole heap");
  } else if (type->innermost()->is(TypeKind::String) && (!variable.scope->is_global() || type->is(TypeKind::Array))) {
    context.error(variable.loc, "a string can only be a single global variable");
  } else if (is_subobject(type->innermost()) && (!variable.scope->is_global() || type->is(TypeKind::Array))) {
    context.error(variable.loc, "a subobject can only be a single global variable");
  } else if (type->innermost()->is(TypeKind::Struct) && type->innermost()->structure().is_interface) {
    context.error(variable.loc, "'{}' is an interface, and can only be a base class", describe(type->innermost()));
  }
}

}  // namespace

void bind_name(Context& context, Declaration& declaration) {
  if (!declaration.name) return;
  if (declaration.scope->is_global()) look_up(context, declaration.scope, declaration.name);
  const Binding* old = context.names.find_own(declaration.scope, declaration.name);
  if (old && (is_loop_counter(*old->declaration) || is_loop_counter(declaration))) {
    context.warning(Warning::ForRedefinition, declaration.loc,
                    "'{}' replaces an earlier one: a loop's variable outlives it before HLSL 2021", declaration.text());
  } else if (old && !may_coexist(*old->declaration, declaration)) {
    context.error(declaration.loc, "'{}' is already declared", declaration.text());
    if (old->declaration->loc) context.note(old->declaration->loc, "it was declared here");
  }
  context.names.bind(declaration.scope, declaration.name, &declaration);
}

const Type* make_array(Context& context, const Type* element, const Expression* size, SourceLoc loc) {
  const TemplateArgument parts[] = {
      {TemplateArgument::Kind::Type, element},
      size ? value_argument(context, size, "an array's size") : TemplateArgument{TemplateArgument::Kind::Value}};
  if (is_dependent(parts)) return make_pattern(context, TypePattern::Form::Array, nullptr, parts);
  const int64_t count = parts[1].value;
  if (size && count <= 0) return context.error(size->loc, "an array's size must be positive, not {}", count)->type;
  if (element->is(TypeKind::Void) || (element->is(TypeKind::Array) && element->count == 0)) {
    return context.error(loc, "an array cannot hold the incomplete type '{}'", describe(element))->type;
  }
  const Bulk each = bulk_of(element);
  check_type_depth(context, each.depth + 1, loc);
  if (static_cast<uint64_t>(count) > limits::kValues / each.values) {
    return context.error(loc, "an array cannot hold more than {} values", limits::kValues)->type;
  }
  return context.types.array(element, static_cast<uint32_t>(count));
}

void require_complete(Context& context, Declaration& declaration) {
  const Type* type = declaration.type;
  if (type->kind <= TypeKind::Enum) return;
  complete_instance(context, type, declaration.loc);
  // An array may have been made of a struct that had no fields yet.
  if (type->is(TypeKind::Array) && bulk_of(type).values > limits::kValues)
    context.diagnostics.fatal(declaration.loc, "an array cannot hold more than {} values", limits::kValues);
  if (is_complete(type->is(TypeKind::Array) ? type->element : type)) return;
  declaration.type =
      context.error(declaration.loc, "'{}' has the incomplete type '{}'", declaration.text(), describe(type))->type;
}

void place_variable(Context& context, VariableDeclaration& variable, Site site) {
  check_modifiers(context, site, variable.modifiers, variable.type, variable.loc);
  variable.storage = storage_of(variable, site, context.at.buffer && site == Site::Global);
  if (variable.type->is(TypeKind::String)) variable.modifiers.add(Modifier::Const);
  check_variable_type(context, variable);
  if (variable.storage == Storage::Local) {
    variable.index = context.at.function->local_count++;
  } else if (variable.storage >= Storage::Static) {
    variable.index = static_cast<uint32_t>(context.program.globals.size());
    context.program.globals.push_back(&variable);
  }
  if (variable.storage == Storage::Uniform) variable.buffer = context.at.buffer;
  if (site == Site::Global) {
    const std::string fault = variable.storage == Storage::Uniform
                                  ? refuse_in_interface(context.options, variable.type, "a uniform")
                                  : refuse_hit_objects(context.options, variable.type, "a global variable");
    if (!fault.empty()) context.report(variable.loc, fault);
  }
  if (variable.annotations != &kNoAnnotations) check_annotations(context, variable, site == Site::Local);
  if (site == Site::Field && interface_around(variable))
    context.error(variable.loc, "an interface can only have methods");
}

void initialize_variable(Context& context, VariableDeclaration& variable, Expression* initializer) {
  if (context.options.is_vulkan) check_vulkan_variable(context, variable, initializer);
  const bool is_unbounded = variable.type->is(TypeKind::Array) && variable.type->count == 0;
  if (!initializer) {
    const bool may_be_unbounded =
        variable.storage == Storage::Parameter || (variable.storage == Storage::Uniform && has_objects(variable.type));
    if (is_unbounded && !may_be_unbounded) {
      variable.type =
          context.error(variable.loc, "the array '{}' needs a size or an initialiser", variable.text())->type;
    }
    return;
  }
  if (variable.storage == Storage::Field) {
    context.error(initializer->loc, "a field cannot have an initialiser");
    return;
  }
  if (variable.storage >= Storage::GroupShared) check_initialized_global(context, variable);
  warn_if_comma(context, initializer);
  if (is_unbounded && initializer->type->is(TypeKind::Array))
    variable.type = context.types.array(variable.type->element, initializer->type->count);
  initializer = convert(context, initializer, variable.type);
  check_coherence(context, variable, initializer);
  // A constant that others are built from is evaluated once.
  if (variable.modifiers.has(Modifier::Const) && initializer->kind != ExpressionKind::Constant &&
      !initializer->type->is(TypeKind::Vector)) {
    if (const std::optional<Number> known = evaluate(initializer))
      initializer = context.value<ConstantExpression>(initializer->loc, initializer->type, *known);
  }
  variable.initializer = initializer;
  variable.initializer_writes = variable.storage == Storage::Static && contains(*initializer, may_write);
}

void shadow_uniform(Context& context, const VariableDeclaration& uniform) {
  if (has_objects(uniform.type) || uniform.modifiers.has(Modifier::Const)) return;
  auto* copy = context.declaration<VariableDeclaration>(uniform.loc, uniform.name, uniform.type);
  copy->modifiers = Modifier::Static;
  place_variable(context, *copy, Site::Global);
  copy->initializer = check_name(context, uniform, uniform.loc);
  context.names.bind(copy->scope, copy->name, copy);
}

void set_bit_width(Context& context, VariableDeclaration& field, const Expression* width) {
  const std::optional<int64_t> bits = require_integer(context, width, "a bit-field's width");
  const Type* type = field.type;
  if (!bits || type->is_error()) return;
  if (context.options.version < 2021) {
    context.error(width->loc, "bit-fields need HLSL 2021");
  } else if (!field.annotations->semantic.empty() || field.annotations->binding || field.annotations->payload_access) {
    context.error(width->loc, "a bit-field cannot have a semantic, a register or a qualifier");
  } else if (field.storage != Storage::Field || (!type->is(TypeKind::Scalar) && !type->is(TypeKind::Enum)) ||
             info(type->scalar).is_float()) {
    context.error(field.loc, "only an integer field can be a bit-field");
  } else if (*bits < (field.name ? 1 : 0) || *bits > info(type->scalar).bits()) {
    context.error(width->loc, "a bit-field of '{}' has from 1 to {} bits, not {}", describe(type),
                  info(type->scalar).bits(), *bits);
  } else {
    field.bit_width = static_cast<uint8_t>(*bits);
  }
}

void add_function(Context& context, FunctionDeclaration& function) {
  function.index = static_cast<uint32_t>(context.program.functions.size());
  context.program.functions.push_back(&function);
}

bool have_same_parameters(const FunctionDeclaration& a, const FunctionDeclaration& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const VariableDeclaration* x, const VariableDeclaration* y) {
    return x->type->plain == y->type->plain &&
           (direction_of(*x) == Direction::In) == (direction_of(*y) == Direction::In);
  });
}

FunctionDeclaration& declare_function(Context& context, FunctionDeclaration& function, bool is_qualified) {
  uint32_t overloads = 0;
  for (const Binding* old = context.names.find_own(function.scope, function.name); old; old = old->overload) {
    if (++overloads > limits::kOverloads)
      context.diagnostics.fatal(function.loc, "'{}' has more than {} overloads", function.text(), limits::kOverloads);
    auto* earlier = as<FunctionDeclaration>(old->declaration);
    if (!earlier || !have_same_parameters(*earlier, function)) continue;
    if (function.scope->kind == ScopeKind::Struct && earlier->scope != function.scope) continue;  // A base's.
    check_redeclaration(context, *earlier, function);
    return *earlier;
  }
  if (function.modifiers.has(Modifier::Static) && interface_around(function))
    context.error(function.loc, "a method of an interface cannot be 'static'");
  if (is_qualified)
    context.error(function.loc, "no declaration of '{}' has these parameters", qualified_name(function));
  add_function(context, function);
  bind_name(context, function);
  return function;
}

void adopt_prototype(Context& context, FunctionDeclaration& function, const FunctionDeclaration& later) {
  if (&function == &later) return;
  for (size_t i = 0; i < later.parameters.size(); ++i) {
    Expression*& fallback = later.parameters[i]->initializer;
    if (!fallback) fallback = function.parameters[i]->initializer;
    function.parameters[i]->initializer = fallback;
  }
  function.modifiers.add(later.modifiers);
  SmallVector<Attribute, 4> attributes(later.annotations->attributes);
  for (const Attribute& attribute : function.annotations->attributes) {
    if (!find_attribute(later.annotations->attributes, attribute.kind)) attributes.push_back(attribute);
  }
  auto* merged = context.arena.make<Annotations>(*later.annotations);
  merged->attributes = context.arena.copy(attributes);
  if (merged->semantic.empty()) merged->semantic = function.annotations->semantic;
  function.annotations = merged;
}

void adopt_definition(Context& context, FunctionDeclaration& function, const FunctionDeclaration& definition) {
  if (&function == &definition) return;
  adopt_prototype(context, function, definition);
  function.loc = definition.loc;
  function.parameters = definition.parameters;
  function.pending = definition.pending;
  if (function.first_call) want_body(context, function, std::exchange(function.first_call, {}));
}

StructDeclaration* add_struct(Context& context, Identifier* name, SourceLoc loc) {
  auto* structure = context.declaration<StructDeclaration>(loc, name, nullptr);
  structure->type = context.types.add({.kind = TypeKind::Struct, .declaration = structure});
  structure->index = context.program.struct_count++;
  structure->members = context.names.add_scope(ScopeKind::Struct, context.at.scope, structure);
  return structure;
}

void apply_attributes(StructDeclaration& structure, Attributes attributes) {
  structure.is_payload = find_attribute(attributes, AttributeKind::RayPayload) != nullptr;
  structure.tracks_sharing = find_attribute(attributes, AttributeKind::NodeTrackRWInputSharing) != nullptr;
}

VariableDeclaration* add_base(Context& context, StructDeclaration& structure, const Type* base, SourceLoc loc) {
  if (base->is_error()) return nullptr;
  complete_instance(context, base, loc);
  if (!base->is(TypeKind::Struct) || !base->structure().is_complete || base->structure().is_final) {
    context.error(loc, "'{}' cannot be a base class", describe(base));
    return nullptr;
  }
  if (structure.is_interface) context.error(loc, "an interface cannot have a base");
  for (const UsedNamespace* used = structure.members->used; used; used = used->next) {
    const auto* other = as<StructDeclaration>(used->scope->owner);
    if (other == &base->structure()) {
      context.error(loc, "'{}' is already a base", describe(base));
    } else if (other && !other->is_interface && !base->structure().is_interface) {
      context.error(loc, "a struct can have only one base that is not an interface");
    }
  }
  context.names.use_namespace(structure.members, base->structure().members);
  if (base->structure().is_interface) return nullptr;
  auto* field = context.declaration<VariableDeclaration>(loc, nullptr, base);
  field->storage = Storage::Field;
  field->is_base = true;
  return field;
}

void complete_struct(Context& context, StructDeclaration& structure, std::span<VariableDeclaration* const> fields) {
  structure.fields = context.arena.make_array<VariableDeclaration*>(fields.size());
  size_t kept = 0;
  uint32_t units = 0;
  uint32_t unit_bits = 0;  // Of the unit that bit-fields are filling; zero if there is none.
  bool is_unit_signed = false;
  uint32_t used_bits = 0;
  for (VariableDeclaration* field : fields) {
    // An unnamed bit-field of no width only ends the unit, and for Vulkan does not even that.
    if (!field->name && !field->is_base && field->bit_width == 0) {
      if (!context.options.is_vulkan) unit_bits = 0;
      continue;
    }
    const uint32_t bits = field->bit_width == 0 ? 0 : info(field->type->scalar).bits();
    // For Vulkan, DXC puts no signed and unsigned bit-fields in one unit, and takes every enum for signed.
    const bool is_signed = bits != 0 && context.options.is_vulkan &&
                           (info(field->type->scalar).is_signed() || field->type->is(TypeKind::Enum));
    const bool changes_sign = std::exchange(is_unit_signed, is_signed) != is_signed;
    if (bits != unit_bits || changes_sign || used_bits + field->bit_width > bits) used_bits = 0;
    unit_bits = bits;
    field->index = used_bits == 0 ? units++ : units - 1;
    field->first_bit = static_cast<uint8_t>(used_bits);
    used_bits += field->bit_width;
    structure.fields[kept++] = field;
    structure.has_objects |= has_objects(field->type);
    structure.leaf_count += leaf_count(field->type);
  }
  structure.fields = structure.fields.first(kept);
  structure.bulk = bulk_of_fields(context, structure.fields);
  structure.is_complete = true;
}

}  // namespace sheen::hlsl
