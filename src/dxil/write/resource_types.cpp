#include "dxil/write/resource_types.h"

#include <string>

#include "base/small_vector.h"
#include "dxil/signature.h"
#include "dxil/write/symbols.h"

namespace sheen::dxil {
namespace {

using bitcode::MetadataId;
using bitcode::TypeCode;
using bitcode::TypeId;
using ir::TypeKind;

ir::Scalar scalar_in_memory(ir::Scalar scalar) {
  if (scalar != ir::Scalar::Bool && !ir::info(scalar).is_minimum) return scalar;
  return ir::info(scalar).is_float ? ir::Scalar::F32 : ir::Scalar::U32;
}

}  // namespace

ResourceTypes::ResourceTypes(const ir::Module& module, Layouts& layouts, const UsedFields* used_fields,
                             bitcode::Module& output)
    : module_(module),
      types_(module.types),
      layouts_(layouts),
      used_fields_(used_fields),
      output_(output),
      converted_(module.types.size()) {}

TypeId ResourceTypes::type_of(const Resource& resource) {
  const ir::Global& global = module_.globals[resource.global];
  const ir::TypeId contents = resource.type.element;
  TypeId type;
  if (global.binding.is_block) {
    type = make_struct(global.name, types_.struct_of(contents).fields, layouts_.rows.offsets(contents),
                       layouts_.rows.size(contents),
                       used_fields_ != nullptr ? (*used_fields_)[resource.global] : std::vector<bool>{})
               .type;
  } else if (holds_rows(resource.type.kind)) {
    type = make_wrapper(global.name, global.name, contents).type;
  } else {
    // Its row is free, since `convert` keeps nothing for a resource.
    TypeId& known = converted_[types_.innermost(global.type)].type;
    if (!known) known = handle_type(resource.type);
    type = known;
  }
  SmallVector<uint32_t> extents;
  for (ir::TypeId id = global.type; types_[id].kind == TypeKind::Array; id = types_[id].element) {
    extents.push_back(types_[id].count);
  }
  if (holds_rows(resource.type.kind) && extents.size() > 1)
    extents = {resource.count == Resource::kUnbounded ? 0 : resource.count};
  for (; !extents.empty(); extents.pop_back()) type = output_.array_type(type, extents.back());
  return type;
}

TypeId ResourceTypes::handle_type(const ir::ResourceType& type) {
  std::string name = type.element ? "class." : "struct.";
  if (type.access == ir::ResourceAccess::RasterizerOrdered) name += "RasterizerOrdered";
  if (type.access == ir::ResourceAccess::ReadWrite && !is_feedback(type.kind)) name += "RW";
  name += kind_info(type.kind).name;
  if (is_structured(type.kind)) return make_wrapper(name, "h", type.element).type;
  const TypeId first_field = type.element ? convert(type.element).type : output_.integer_type(32);
  return output_.struct_type(name, {&first_field, 1});
}

ResourceTypes::Converted ResourceTypes::convert(ir::TypeId id) {
  const ir::Type type = types_[id];
  if (type.kind > TypeKind::Struct) return {.differs_in_memory = true};
  if (converted_[id].type) return converted_[id];
  Converted result{.differs_in_memory = type.kind == TypeKind::Matrix || ir::info(type.scalar).is_minimum};
  if (type.kind == TypeKind::Struct) {
    const ir::StructType& declared = types_.struct_of(id);
    result = make_struct(std::string("struct.").append(declared.name), declared.fields, layouts_.rows.offsets(id),
                         layouts_.rows.size(id));
  } else if (type.kind == TypeKind::Array) {
    result = convert(type.element);
    if (result.type) result.type = output_.array_type(result.type, type.count);
  } else {
    result.type = scalar_type(output_, scalar_in_memory(type.scalar));
    const MatrixVectors vectors = type.kind == TypeKind::Matrix ? vectors_of(types_, id) : MatrixVectors{1, type.count};
    if (type.kind != TypeKind::Scalar) result.type = output_.type(TypeCode::Vector, {vectors.length, result.type});
    if (vectors.count > 1) result.type = output_.array_type(result.type, vectors.count);
  }
  return converted_[id] = result;
}

ResourceTypes::Converted ResourceTypes::make_wrapper(std::string_view name, std::string_view field_name,
                                                     ir::TypeId contents) {
  const ir::Field field{.name = field_name, .type = contents};
  const uint32_t offset = 0;
  return make_struct(name, {&field, 1}, {&offset, 1}, layouts_.rows.size(contents));
}

ResourceTypes::Converted ResourceTypes::make_struct(std::string_view name, std::span<const ir::Field> fields,
                                                    std::span<const uint32_t> offsets, uint32_t size,
                                                    const std::vector<bool>& used) {
  const bool annotates = used_fields_ != nullptr;
  Converted result;
  SmallVector<TypeId, 64> field_types;
  SmallVector<MetadataId, 64> annotation;
  if (annotates) annotation.push_back(number(size));
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].is_base && layouts_.rows.size(fields[i].type) == 0) continue;
    const Converted field = convert(fields[i].type);
    result.differs_in_memory |= field.differs_in_memory;
    if (!field.type) continue;
    field_types.push_back(field.type);
    if (annotates) annotation.push_back(annotate(fields[i], offsets[i], i < used.size() && used[i]));
  }
  // Microsoft's reflection reads the names, so they are spelt as DXC spells them.
  const bool has_prefix = result.differs_in_memory && !module_.has_native_16bit;
  result.type = output_.struct_type(has_prefix ? std::string("hostlayout.").append(name) : name, field_types);
  if (annotates) {
    annotations_.push_back(output_.value(output_.undefined(result.type)));
    annotations_.push_back(output_.node(annotation));
  }
  return result;
}

MetadataId ResourceTypes::annotate(const ir::Field& field, uint32_t offset, bool is_used) {
  SmallVector<MetadataId> pairs;
  const auto tag = [&](FieldTag kind) { return number(static_cast<uint32_t>(kind)); };
  const auto add = [&](FieldTag kind, MetadataId value) {
    pairs.push_back(tag(kind));
    pairs.push_back(value);
  };
  const ir::TypeId leaf = types_.innermost(field.type);
  const ir::Type type = types_[leaf];
  if (field.bit_fields.empty()) add(FieldTag::Name, output_.string(field.name));
  if (type.kind == TypeKind::Matrix) {
    add(FieldTag::Matrix,
        output_.node({number(type.count), number(types_.columns(leaf)), number(type.is_row_major ? 1 : 2)}));
  }
  add(FieldTag::Offset, number(offset));
  if (type.kind != TypeKind::Struct) add(FieldTag::ComponentType, number(component_type(type.scalar)));
  if (is_used) add(FieldTag::IsUsed, output_.value(output_.scalar(output_.integer_type(1), 1)));
  if (type.kind == TypeKind::Vector) add(FieldTag::VectorSize, number(type.count));
  if (!field.bit_fields.empty()) {
    SmallVector<MetadataId> parts;
    for (const ir::BitField& part : field.bit_fields) {
      parts.push_back(output_.node({tag(FieldTag::Name), output_.string(part.name), tag(FieldTag::Offset),
                                    number(part.first_bit), tag(FieldTag::ComponentType),
                                    number(component_type(part.scalar)), tag(FieldTag::BitWidth), number(part.width)}));
    }
    add(FieldTag::BitFields, output_.node(parts));
  }
  return output_.node(pairs);
}

MetadataId ResourceTypes::annotations() {
  constexpr uint32_t kStructsTag = 0;
  if (annotations_.empty()) return {};
  annotations_.insert(annotations_.begin(), number(kStructsTag));
  return output_.node(annotations_);
}

}  // namespace sheen::dxil
