// Checks a module's types, constants, globals and entry points.
#include <algorithm>

#include "base/format.h"
#include "base/limits.h"
#include "ir/text.h"
#include "ir/verify/checks.h"

namespace sheen::ir::verifier {
namespace {

constexpr uint32_t kSignatureRows = 32;
constexpr uint32_t kSignatureColumns = 4;

bool is_data(const Types& types, TypeId id) {
  return id && types[id].kind != TypeKind::Void && types[id].kind != TypeKind::Pointer;
}

bool is_unbounded(const Type& type) { return type.kind == TypeKind::Array && type.count == 0; }

std::string_view check_resource_type(const Types& types, const ResourceType& resource) {
  const ResourceKind kind = resource.kind;
  const bool has_element = kTexelKinds.has(kind) || kStructuredKinds.has(kind) || kRowKinds.has(kind);
  if (has_element ? !is_data(types, resource.element) : static_cast<bool>(resource.element))
    return has_element ? "it needs an element" : "it has no element";
  if (kRowKinds.has(kind) && types[resource.element].kind != TypeKind::Struct) return "its contents must be a struct";
  if (kStructuredKinds.has(kind) && is_unbounded(types[resource.element])) return "its elements must have a size";
  const bool is_fixed = kind <= ResourceKind::TextureBuffer || kind >= ResourceKind::SubpassInput;
  return is_fixed && resource.access != ResourceAccess::ReadOnly ? "it cannot be writable" : "";
}

// Only by way of a struct may a buffer pointer lead back to itself.
bool has_end(const Types& types, TypeId id) {
  for (uint32_t depth = 0; depth <= limits::kTypeDepth; ++depth) {
    const SpirvType type = types.spirv_of(types.innermost(id));
    if (!type.is_buffer_pointer() || !type.operands[1].type) return true;
    id = type.operands[1].type;
  }
  return false;
}

std::string_view check_spirv_type(const Types& types, TypeId id) {
  const SpirvType type = types.spirv_of(id);
  for (const SpirvTypeOperand& operand : type.operands) {
    const bool is_type = operand.kind == SpirvTypeOperand::Kind::Type;
    if (!operand.type || (!is_type && types[operand.type].kind != TypeKind::Scalar))
      return "each operand needs a type, which is a scalar for a constant or a literal";
  }
  return has_end(types, id) ? "" : "it points to itself";
}

std::string_view check_type(const Types& types, TypeId id) {
  constexpr std::string_view kNoData = "it cannot hold void or a pointer";
  const Type type = types[id];
  switch (type.kind) {
    case TypeKind::Matrix:
      return std::max(type.count, types.columns(id)) <= kLongestShortVector ? "" : "a side is longer than four";
    case TypeKind::Array:
    case TypeKind::Pointer: return is_data(types, type.element) ? "" : kNoData;
    case TypeKind::Struct: {
      const auto holds_data = [&](const Field& field) { return is_data(types, field.type); };
      return std::ranges::all_of(types.struct_of(id).fields, holds_data) ? "" : kNoData;
    }
    case TypeKind::Resource: return check_resource_type(types, types.resource_of(id));
    case TypeKind::Spirv: return check_spirv_type(types, id);
    default: return "";
  }
}

// What keeps walks over a type short, and an array's length within what the back ends can write.
struct Extent {
  uint64_t depth = 0;
  uint64_t fields = 0;
  uint64_t values = 0;
};

// A type's parts come before it.
Extent extent_of(const Types& types, TypeId id, const Table<TypeId, Extent>& earlier) {
  const Type type = types[id];
  if (type.kind == TypeKind::Array) {
    const Extent& element = earlier[type.element];
    // Each element counts, even a handle, an empty struct or an unbounded array.
    return {element.depth + 1, element.fields, std::max<uint64_t>(element.values, 1) * type.count};
  }
  if (type.kind == TypeKind::Resource) {
    const TypeId element = types.resource_of(id).element;
    return {element ? earlier[element].depth + 1 : 0};
  }
  if (type.kind != TypeKind::Struct)
    return {.values = type.kind == TypeKind::Matrix ? type.count * types.columns(id) : type.count};
  Extent whole;
  for (const Field& field : types.struct_of(id).fields) {
    const Extent& part = earlier[field.type];
    whole = {std::max(whole.depth, part.depth + 1), whole.fields + part.fields + 1, whole.values + part.values};
  }
  return whole;
}

// Lowering wraps the source's types in a few of its own, so this allows twice the source's limits.
std::string check_every_type(const Module& module) {
  Table<TypeId, Extent> extents;
  extents.reserve(module.types.size());
  for (TypeId id{0}; id.index < module.types.size(); ++id.index) {
    const std::string_view fault = check_type(module.types, id);
    if (!fault.empty()) return format("type {}: {}", print_type(module, id), fault);
    const Extent extent = extents[extents.add(extent_of(module.types, id, extents))];
    if (extent.depth > 2 * uint64_t{limits::kTypeDepth}) return "a type is nested too deeply";
    if (extent.fields > 2 * uint64_t{limits::kFields} || extent.values > 2 * uint64_t{limits::kValues})
      return format("type {}: it has too many fields or values", print_type(module, id));
  }
  return {};
}

bool has_right_parts(const Module& module, const Instruction& constant) {
  for (uint32_t i = 0; i < constant.count; ++i) {
    const TypeId expected = module.types.value_type(module.types.part(constant.type, i));
    if (!is_constant(constant[i]) || module.constant_definition(constant[i]).type != expected) return false;
  }
  return true;
}

std::string_view check_varying(const Types& types, const Global& global) {
  const Varying& varying = global.varying;
  if (varying.is_per_vertex && types[global.type].kind != TypeKind::Array) return "a per-vertex varying is an array";
  const bool is_of_mesh = global.space == Space::MeshOutput;
  if (is_of_mesh != (varying.mesh_array != MeshArray::None) || (is_of_mesh && !varying.is_per_vertex))
    return "a mesh output, and nothing else, is per-vertex in one of the mesh's arrays";
  uint64_t rows = 1;
  Type leaf = types[varying.is_per_vertex ? types[global.type].element : global.type];
  for (; leaf.kind == TypeKind::Array; leaf = types[leaf.element])
    rows = std::min<uint64_t>(rows * leaf.count, UINT32_MAX);
  if (rows == 0 || (!leaf.is_numeric() && leaf.kind != TypeKind::Matrix))
    return "a varying is a scalar, a vector or a matrix, or bounded arrays of one";
  if (leaf.kind == TypeKind::Matrix) rows *= leaf.is_row_major ? leaf.count : types[leaf.element].count;
  if (!varying.semantic_indices.empty() && varying.semantic_indices.size() < rows)
    return "each row needs a semantic index";
  const bool has_place = varying.stream < kMostStreams && varying.row.value_or(0) < kSignatureRows &&
                         varying.column < kSignatureColumns && varying.used_columns >> kSignatureColumns == 0;
  return has_place ? "" : "no signature has its stream, row or columns";
}

std::string_view check_resource(const Types& types, const Global& global) {
  if (types[types.innermost(global.type)].kind != TypeKind::Resource) return "the type is not a resource";
  const ResourceType resource = types.resource_of(types.innermost(global.type));
  if (global.binding.is_block && !kRowKinds.has(resource.kind)) return "only a constant or texture buffer is a block";
  const char letter = global.binding.register_class;
  return letter == 0 || std::string_view("btus").find(letter) != std::string_view::npos ? ""
                                                                                        : "no register has its class";
}

std::string_view check_global(const Module& module, const Global& global) {
  const Types& types = module.types;
  if (global.type.index >= types.size()) return "the type does not exist";
  if (!is_data(types, global.type)) return "it cannot be void or a pointer";
  if ((global.space == Space::Passed) != (global.passing != Passing::None || global.storage_class))
    return "only a passed global has a passing";
  if (global.entry && *global.entry >= module.entry_points.size()) return "its entry point does not exist";
  if (global.space == Space::Passed || global.space == Space::Record) return {};
  if (global.space == Space::Local || global.space > Space::Resource) return "no global lives in this space";
  if (global.space == Space::Constant || global.space == Space::Specialization) {
    const bool fits = is_constant(global.initializer) &&
                      module.constant_definition(global.initializer).type == types.value_type(global.type);
    return fits ? "" : "it needs a constant initialiser of its type";
  }
  if (global.initializer) return "only a constant has an initialiser";
  if (global.space == Space::Resource) return check_resource(types, global);
  return is_varying(global.space) ? check_varying(types, global) : "";
}

bool is_entry_function(const Module& module, FunctionId id) {
  if (id.index >= module.functions.size()) return false;
  const Function& function = module.functions[id];
  return function.result == kVoid && function.code.size() != 0 && function.code[ValueId{0}].op != Op::Parameter;
}

std::string_view check_entry_point(const Module& module, const EntryPoint& entry) {
  if (!is_entry_function(module, entry.function) ||
      (entry.patch_constant_function && !is_entry_function(module, entry.patch_constant_function))) {
    return "its functions must have code, and take and return nothing";
  }
  if ((entry.stage == Stage::Hull) != static_cast<bool>(entry.patch_constant_function))
    return "a hull shader, and no other, has a patch-constant function";
  return entry.settings.stream_count <= kMostStreams ? "" : "it has too many streams";
}

}  // namespace

std::string check_declarations(const Module& module) {
  if (std::string fault = check_every_type(module); !fault.empty()) return fault;
  for (uint32_t i = 0; i < module.constant_count(); ++i) {
    const Instruction& constant = module.constant_definition(ValueId{kConstantBit | i});
    if (!has_right_parts(module, constant))
      return format("a constant {} has a part of the wrong type", print_type(module, constant.type));
  }
  for (const Global& global : module.globals) {
    const std::string_view fault = check_global(module, global);
    if (!fault.empty()) return format("global '{}': {}", global.name, fault);
  }
  for (const EntryPoint& entry : module.entry_points) {
    const std::string_view fault = check_entry_point(module, entry);
    if (!fault.empty()) return format("entry point '{}': {}", entry.name, fault);
  }
  return {};
}

}  // namespace sheen::ir::verifier
