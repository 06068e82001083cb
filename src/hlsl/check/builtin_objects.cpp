// What can be done with a built-in object, other than calling its methods.
#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/conversions.h"

namespace sheen::hlsl {
namespace {

Expression* unsigned_index(Context& context, Expression* index, uint32_t count = 1) {
  Types& types = context.types;
  return convert(context, index, count == 1 ? types.scalar(ScalarKind::Uint) : types.vector(ScalarKind::Uint, count));
}

Expression* index_resource(Context& context, Expression* resource, Expression* index, Expression* level,
                           SourceLoc loc) {
  const ObjectInfo& row = info(resource->type->object);
  index = unsigned_index(context, index, row.family == ObjectFamily::Texels ? row.shape().coordinates() : 1);
  if (index->type->is_error()) return index;
  const Category category = row.is_writable() ? Category::Writable : Category::ReadOnly;
  return context.expression<ResourceIndexExpression>(loc, resource->type->element, category, resource, index, level);
}

// `texture.mips` and `texture.mips[level]` are unfinished ResourceIndexExpressions, which the next index adds to.
Expression* index_levels(Context& context, const Expression* levels, Expression* index, SourceLoc loc) {
  const auto* partial = as<ResourceIndexExpression>(levels);
  if (!partial) return context.error(loc, "'.mips' and '.sample' must be indexed where they are written");
  if (partial->level) return index_resource(context, partial->resource, index, partial->level, loc);

  Expression* level = unsigned_index(context, index);
  if (level->type->is_error()) return level;
  return context.value<ResourceIndexExpression>(loc, context.types.object(ObjectKind::Level, partial->resource->type),
                                                partial->resource, nullptr, level);
}

Expression* index_outputs(Context& context, Expression* array, Expression* index, SourceLoc loc) {
  index = unsigned_index(context, index);
  if (index->type->is_error()) return index;
  const Type* record = array->type->element;
  const Type* output = context.types.object(record ? ObjectKind::NodeOutput : ObjectKind::EmptyNodeOutput, record);
  return context.value<ResourceIndexExpression>(loc, output, array, index, nullptr);
}

Expression* index_patch(Context& context, Expression* patch, Expression* index, SourceLoc loc) {
  index = unsigned_index(context, index);
  if (index->type->is_error()) return index;
  return context.expression<IndexExpression>(loc, patch->type->element, Category::ReadOnly, patch, index);
}

Expression* index_heap(Context& context, ObjectKind heap, Expression* index, SourceLoc loc) {
  index = unsigned_index(context, index);
  if (index->type->is_error()) return index;
  const ObjectKind element = heap == ObjectKind::SamplerHeap ? ObjectKind::HeapSampler : ObjectKind::HeapResource;
  return context.value<HeapIndexExpression>(loc, context.types.object(element), index);
}

}  // namespace

Expression* get_record(Context& context, Expression* records, Expression* index, SourceLoc loc) {
  if (!index) index = context.value<ConstantExpression>(loc, context.types.scalar(ScalarKind::Uint), Number{0});
  return index_resource(context, records, index, nullptr, loc);
}

Expression* index_object(Context& context, Expression* object, Expression* index, SourceLoc loc) {
  const ObjectInfo& row = info(object->type->object);
  switch (row.family) {
    case ObjectFamily::Texels:
      if (row.shape().is_cube) break;
      [[fallthrough]];
    case ObjectFamily::StructuredBuffer: return index_resource(context, object, index, nullptr, loc);
    case ObjectFamily::NodeInput:
      if (row.scope != ir::RecordScope::Group) break;
      [[fallthrough]];
    case ObjectFamily::OutputRecords: return get_record(context, object, index, loc);
    case ObjectFamily::NodeOutputArray: return index_outputs(context, object, index, loc);
    case ObjectFamily::Levels: return index_levels(context, object, index, loc);
    case ObjectFamily::Patch: return index_patch(context, object, index, loc);
    case ObjectFamily::Heap: return index_heap(context, object->type->object, index, loc);
    default: break;
  }
  return context.error(loc, "'{}' cannot be indexed", describe(object->type));
}

Expression* object_member(Context& context, Expression* object, const Identifier* name, SourceLoc loc) {
  const ObjectInfo& row = info(object->type->object);
  const bool has_mips = row.has_mips() && !row.shape().is_cube;
  const bool has_samples = row.is_texture() && row.shape().is_multisampled;
  if ((has_mips && name->text == "mips") || (has_samples && name->text == "sample")) {
    return context.value<ResourceIndexExpression>(loc, context.types.object(ObjectKind::Levels, object->type), object,
                                                  nullptr, nullptr);
  }
  if (row.family == ObjectFamily::Patch && name->text == "Length") {
    return context.value<ConstantExpression>(loc, context.types.scalar(ScalarKind::Uint), Number{object->type->count});
  }
  return context.error(loc, "no member named '{}' in '{}'", name->text, describe(object->type));
}

const Type* contents_of(const Type* type) { return is_object(type, ObjectFamily::Block) ? type->element : nullptr; }

bool object_converts(const Type* from, const Type* to) {
  if (from == to) return true;
  if (is_object(from, ObjectFamily::Texels)) {  // `unorm` and `snorm` make no difference.
    return from->object == to->object && from->count == to->count && from->element->plain == to->element->plain;
  }
  if (!is_object(from, ObjectFamily::HeapElement) || !is_resource(to) || info(to->object).has_own_sampler) return false;
  return (from->object == ObjectKind::HeapSampler) == is_object(to, ObjectFamily::Sampler);
}

bool is_resource(const Type* object) { return object->is(TypeKind::Object) && info(object->object).is_resource(); }

char register_letter(const Type* resource) {
  const ObjectInfo& row = info(resource->object);
  if (row.family == ObjectFamily::Sampler) return 's';
  if (row.resource == ir::ResourceKind::ConstantBuffer) return 'b';
  return row.is_writable() ? 'u' : 't';
}

}  // namespace sheen::hlsl
