#include "dxil/read/lift/variables.h"

#include <algorithm>

#include "dxil/bitcode/dwarf.h"

namespace sheen::dxil::lifting {
namespace {

using bitcode::MetadataCode;
using bitcode::MetadataId;
namespace dwarf = bitcode::dwarf;

// Where the fields are in the records of derived and composite types, and of variables.
struct TypeField {
  enum : uint8_t { Tag = 1, Name, Base = 6, Size, Offset = 9, Elements = 11 };
};
struct VariableField {
  enum : uint8_t { Scope = 2, Name, Line = 5, Type, Argument };
};

uint32_t leaf_at(const std::vector<uint64_t>& leaves, uint64_t bit) {
  return static_cast<uint32_t>(std::ranges::lower_bound(leaves, bit) - leaves.begin());
}

}  // namespace

Variables::Variables(const Program& program, ir::Module& module, Locations& locations)
    : program_(program), module_(module), locations_(locations) {}

uint64_t Variables::number(MetadataId node, size_t field) const {
  return node && field < program_.module.metadata[node].fields.size() ? program_.module.metadata[node].fields[field]
                                                                      : 0;
}

std::span<const MetadataId> Variables::list(MetadataId node, size_t field) const {
  const MetadataId items = program_.debug_field(node, field);
  return items ? program_.module.metadata[items].children : std::span<const MetadataId>{};
}

const Variables::Shape& Variables::shape(MetadataId type, uint32_t depth) {
  if (!type || depth > kDeepestNesting) type = {shapes_.size() - 1};
  if (std::exchange(shapes_[type].is_seen, true) || type.index + 1 == shapes_.size()) return shapes_[type];
  Shape found;
  switch (program_.module.metadata[type].code) {
    case MetadataCode::BasicType: found = scalar_shape(type); break;
    case MetadataCode::DerivedType: found = shape(program_.debug_field(type, TypeField::Base), depth + 1); break;
    case MetadataCode::CompositeType:
      found = number(type, TypeField::Tag) == dwarf::kArrayTag ? array_shape(type, depth) : struct_shape(type, depth);
      break;
    default: break;
  }
  if (!std::ranges::is_sorted(found.leaves)) found = {};
  found.is_seen = true;
  return shapes_[type] = std::move(found);
}

Variables::Shape Variables::scalar_shape(MetadataId type) const {
  enum : uint8_t { kSize = 3, kEncoding = 5 };
  const uint64_t bits = number(type, kSize);
  const uint64_t encoding = number(type, kEncoding);
  if (encoding == dwarf::kBooleanEncoding) return {ir::kBool, bits, {0}};
  const bool is_minimum = bits == 16 && !module_.has_native_16bit;
  const auto* found = std::ranges::find_if(ir::kScalars, [&](const ir::ScalarInfo& scalar) {
    return scalar.value != ir::Scalar::Bool && scalar.is_minimum == is_minimum && (is_minimum || scalar.bits == bits) &&
           scalar.is_float == (encoding == dwarf::kFloatEncoding) &&
           scalar.is_signed == (encoding == dwarf::kSignedEncoding);
  });
  if (found == std::end(ir::kScalars)) return {};
  return {ir::scalar_type(static_cast<ir::Scalar>(found - ir::kScalars)), bits, {0}};
}

Variables::Shape Variables::array_shape(MetadataId type, uint32_t depth) {
  Shape whole = shape(program_.debug_field(type, TypeField::Base), depth + 1);
  const std::span<const MetadataId> ranges = list(type, TypeField::Elements);
  if (!whole.type || ranges.size() > kDeepestNesting) return {};
  for (size_t i = ranges.size(); i-- > 0;) {
    const uint64_t count = number(ranges[i], 1);
    const size_t each = whole.leaves.size();
    if (count == 0 || count > ir::kMostDebugLeaves || count * each > ir::kMostDebugLeaves) return {};
    for (size_t leaf = each; leaf < count * each; ++leaf)
      whole.leaves.push_back(whole.leaves[leaf - each] + whole.bits);
    whole.bits *= count;
    whole.type = module_.types.array(whole.type, static_cast<uint32_t>(count));
  }
  return whole;
}

// An object has no members, and so no leaves. An enum is its base.
Variables::Shape Variables::struct_shape(MetadataId type, uint32_t depth) {
  if (number(type, TypeField::Tag) == dwarf::kEnumerationTag) return {ir::kU32, number(type, TypeField::Size), {0}};
  Shape whole{.bits = number(type, TypeField::Size)};
  std::vector<ir::Field> fields;
  for (const MetadataId member : list(type, TypeField::Elements)) {
    const uint64_t tag = number(member, TypeField::Tag);
    const bool is_field = member && program_.module.metadata[member].code == MetadataCode::DerivedType &&
                          (tag == dwarf::kInheritanceTag || number(member, TypeField::Size) != 0);
    if (!is_field) continue;
    const Shape& part = shape(member, depth + 1);
    if (!part.type || whole.leaves.size() + part.leaves.size() > ir::kMostDebugLeaves) return {};
    for (const uint64_t leaf : part.leaves) whole.leaves.push_back(number(member, TypeField::Offset) + leaf);
    fields.push_back({.name = module_.arena.copy_text(program_.debug_text(member, TypeField::Name)),
                      .type = part.type,
                      .is_base = tag == dwarf::kInheritanceTag});
  }
  whole.type = numeric_type(type, fields);
  if (whole.type) return whole;
  whole.type = module_.types.add_struct(
      {module_.arena.copy_text(program_.debug_text(type, TypeField::Name)), module_.arena.copy(fields)});
  return whole;
}

// None unless the class is a vector or a matrix, whose last member is named for its shape: `_34`.
ir::TypeId Variables::numeric_type(MetadataId type, std::span<const ir::Field> fields) {
  constexpr size_t kMostComponents = 16;
  if (fields.empty() || fields.size() > kMostComponents) return {};
  const ir::Type element = module_.types[fields[0].type];
  const auto count = static_cast<uint32_t>(fields.size());
  const std::string_view name = program_.debug_text(type, TypeField::Name);
  if (element.kind != ir::TypeKind::Scalar || std::ranges::count(fields, fields[0].type, &ir::Field::type) != count)
    return {};
  if (name.starts_with("vector<")) return module_.types.vector(element.scalar, count);
  const uint32_t columns = fields.back().name.empty() ? 0 : static_cast<uint8_t>(fields.back().name.back() - '0');
  if (!name.starts_with("matrix<") || columns == 0 || count % columns != 0) return {};
  return module_.types.matrix(element.scalar, count / columns, columns);
}

ir::VariableId Variables::declare(MetadataId variable, ir::TypeId type) {
  if (variables_[variable]) return variables_[variable];
  const MetadataId scope = program_.debug_field(variable, VariableField::Scope);
  std::string_view name = program_.debug_text(variable, VariableField::Name);
  const bool is_static = name.starts_with(dwarf::kStaticPrefix);
  if (is_static) name.remove_prefix(dwarf::kStaticPrefix.size());
  return variables_[variable] = module_.debug_variables.add(
             {module_.arena.copy_text(name), type, is_static ? ir::ScopeId{} : locations_.scope(scope),
              static_cast<uint32_t>(number(variable, VariableField::Argument)),
              locations_.position(scope, static_cast<uint32_t>(number(variable, VariableField::Line)), 0)});
}

std::optional<ir::Note> Variables::piece(MetadataId variable, MetadataId expression) {
  if (!variable || !expression || program_.module.metadata[variable].code != MetadataCode::LocalVariable)
    return std::nullopt;
  shapes_.resize(program_.module.metadata.size() + 1);  // The last stands for no type.
  variables_.resize(program_.module.metadata.size());
  const Shape& whole = shape(program_.debug_field(variable, VariableField::Type));
  const bool is_piece = number(expression, 1) == dwarf::kBitPiece;
  if (!whole.type || (!is_piece && number(expression, 1) != 0)) return std::nullopt;
  const uint32_t first = leaf_at(whole.leaves, number(expression, 2));
  const uint32_t end = leaf_at(whole.leaves, is_piece ? number(expression, 2) + number(expression, 3) : UINT64_MAX);
  if (end <= first) return std::nullopt;
  return ir::Note{.variable = declare(variable, whole.type), .first = first, .count = end - first};
}

bool Variables::spread(ir::Note& note, MetadataId variable, MetadataId layout) {
  const std::vector<uint64_t>& leaves = shape(program_.debug_field(variable, VariableField::Type)).leaves;
  const std::span<const MetadataId> fields = program_.module.metadata[layout].children;
  const auto field = [&](size_t i) {
    return fields[i] ? program_.bits(program_.module.metadata[fields[i]].value).value_or(0) : 0;
  };
  SmallVector<ir::Stride> strides;
  note.count = 1;
  for (size_t i = 1; i + 1 < fields.size(); i += 2) {
    const uint64_t count = field(i + 1);
    const uint32_t next = leaf_at(leaves, leaves[note.first] + field(i));
    if (count == 0 || count > leaves.size() / note.count || next < note.first) return false;
    strides.push_back({static_cast<uint32_t>(count), next - note.first});
    note.count *= strides.back().count;
  }
  note.strides = module_.arena.copy(strides);
  const uint32_t last = ir::noted_leaf(note, note.count - 1);
  return last >= note.first && last < leaves.size();
}

}  // namespace sheen::dxil::lifting
