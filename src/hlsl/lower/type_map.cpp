#include "hlsl/lower/type_map.h"

#include "base/limits.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/syntax/nodes.h"

namespace sheen::hlsl::lowering {
namespace {

ir::ResourceType resource_type(const Type* type, ir::Normalization normalization, ir::TypeId element) {
  const ObjectInfo& object = info(type->object);
  const bool has_parameter =
      object.parameters == ObjectParameters::TexelAndSamples || object.parameters == ObjectParameters::FeedbackKind;
  return {.kind = object.resource,
          .access = object.access,
          .normalization = normalization,
          .parameter = has_parameter ? type->count : 0,
          .element = element};
}

}  // namespace

TypeMap::TypeMap(const Program& program, const LanguageOptions& options, ir::Module& module)
    : options_(options), module_(module), structs_(program.struct_count) {}

ir::TypeId TypeMap::declared(const Type* type) {
  ir::Types& types = module_.types;
  const ir::Scalar scalar = info(type->scalar).declared;
  switch (type->kind) {
    case TypeKind::Scalar: return ir::scalar_type(scalar);
    case TypeKind::Enum: return is_unsigned_enum(type) && !options_.is_vulkan ? ir::kU32 : ir::scalar_type(scalar);
    case TypeKind::Vector: return types.vector(scalar, type->count);
    case TypeKind::Matrix: {
      const bool is_default = type->orientation == Orientation::Default;
      return types.matrix(scalar, type->rows, type->count,
                          is_default ? options_.is_row_major : type->orientation == Orientation::RowMajor);
    }
    case TypeKind::Array: return types.array(declared(type->element), type->count);
    case TypeKind::Struct: return structure(type->structure());
    case TypeKind::Object: return object(type);
    case TypeKind::Spirv: return spirv(*as_spirv(type));
    case TypeKind::String: return ir::kU32;
    default: return ir::kVoid;
  }
}

ir::Field TypeMap::field(const VariableDeclaration& variable) {
  ir::Field field{.name = module_.arena.copy_text(field_name(variable)),
                  .type = declared(variable.type),
                  .loc = variable.loc,
                  .is_base = variable.is_base,
                  .packed_offset = variable.annotations->packed_offset};
  field.is_dispatch_grid = variable.annotations->semantic == kDispatchGridSemantic;
  if (options_.has_payload_qualifiers) field.payload_access = variable.annotations->payload_access;
  if (const Attribute* offset = find_attribute(variable.annotations->attributes, AttributeKind::VkOffset)) {
    field.vulkan_offset = static_cast<uint32_t>(offset->integers[0]);
  }
  if (options_.is_vulkan) field.decorations = decorations_of(module_, variable.annotations->attributes);
  return field;
}

ir::TypeId TypeMap::without_contents(const Type* type) {
  if (type->is(TypeKind::Array)) return module_.types.array(without_contents(type->element), type->count);
  if (!type->element || !type->element->is(TypeKind::Struct)) return declared(type);
  return module_.types.resource(resource_type(type, normalization(type), empty_struct()));
}

ir::TypeId TypeMap::empty_struct() {
  if (!empty_struct_) empty_struct_ = module_.types.add_struct({.name = "unused"});
  return empty_struct_;
}

ir::Normalization TypeMap::normalization(const Type* object) const {
  const Type* element = object->element;
  if (!element) return ir::Normalization::None;
  return options_.is_vulkan && element->scalar == ScalarKind::Half ? ir::Normalization::Half : element->normalization;
}

bool TypeMap::ignores_orientation(const Type* object) const {
  if (options_.is_vulkan || !object->element) return false;
  return object->element->innermost()->orientation ==
         (options_.is_row_major ? Orientation::ColumnMajor : Orientation::RowMajor);
}

ir::TypeId TypeMap::structure(const StructDeclaration& declaration) {
  if (const ir::TypeId known = structs_[declaration.index]) return known;
  const SmallVector<const VariableDeclaration*> units = storage_units(declaration);
  const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(units.size());
  for (uint32_t i = 0; i < units.size(); ++i) {
    fields[i] = field(*units[i]);
    if (units[i]->bit_width == 0) continue;
    fields[i].bit_fields = bit_fields(declaration, i);
    if (fields[i].type == ir::kBool) fields[i].type = ir::kU32;
  }
  if (const ir::TypeId known = structs_[declaration.index]) return known;  // By way of a pointer to itself.
  const std::string_view name = module_.arena.copy_text(qualified_name(declaration));
  return structs_[declaration.index] = module_.types.add_struct({name, fields});
}

std::span<const ir::BitField> TypeMap::bit_fields(const StructDeclaration& declaration, uint32_t unit) {
  SmallVector<ir::BitField> found;
  for (const VariableDeclaration* field : declaration.fields) {
    if (field->index != unit) continue;
    found.push_back({module_.arena.copy_text(field->text()), info(field->type->scalar).declared, field->first_bit,
                     field->bit_width});
  }
  return module_.arena.copy(found);
}

ir::TypeId TypeMap::object(const Type* type) {
  ir::Types& types = module_.types;
  const ObjectInfo& object = info(type->object);
  if (object.is_resource()) {
    const Type* element = ignores_orientation(type) ? type->element->plain : type->element;
    return types.resource(resource_type(type, normalization(type), element ? declared(element) : ir::TypeId{}));
  }
  switch (object.family) {
    case ObjectFamily::Patch: return types.array(declared(type->element), type->count);
    case ObjectFamily::NodeOutput:
    case ObjectFamily::NodeOutputArray: return types.numeric(ir::Scalar::U32, 2);
    case ObjectFamily::RayQuery: return types.ray_query();
    case ObjectFamily::HitObject: return types.hit_object();
    default: return ir::kU32;
  }
}

void require_expandable(Diagnostics& diagnostics, SourceLoc loc, const Type* type) {
  if (bulk_of(type).values > limits::kExpandedValues)
    diagnostics.fatal(loc, "this has more than {} scalars or objects", limits::kExpandedValues);
}

std::string_view field_name(const VariableDeclaration& field) {
  return field.is_base ? field.type->structure().text() : field.text();
}

SmallVector<const VariableDeclaration*> storage_units(const StructDeclaration& declaration) {
  SmallVector<const VariableDeclaration*> units;
  for (const VariableDeclaration* field : declaration.fields) {
    if (field->index == units.size()) units.push_back(field);
  }
  return units;
}

}  // namespace sheen::hlsl::lowering
