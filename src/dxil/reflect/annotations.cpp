#include "dxil/reflect/annotations.h"

#include <algorithm>

namespace sheen::dxil {
namespace {

using reflection::Scalar;
using Kind = reflection::Type::Kind;

constexpr uint32_t kFirstNormalized = 11;  // Snorm and unorm, for each size of float.
constexpr uint32_t kLastNormalized = 16;

std::string_view without_prefixes(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
  return name;
}

bool names_resource(std::string_view name) {
  name = without_prefixes(name.substr(0, name.find('<')), {"RW", "RasterizerOrdered"});
  return std::ranges::count(ir::kResourceKinds, name, &ir::ResourceKindInfo::source_name) != 0;
}

std::string text_or_nothing(const Node& node) { return std::string(node ? node.text() : ""); }

// In a constant buffer, up to its last component.
uint32_t size_in_rows(const reflection::Type& type) {
  const bool is_by_columns = type.kind == Kind::Matrix && !type.is_row_major;
  const uint32_t vector = (is_by_columns ? type.rows : type.columns) * reflection::size_of(type.scalar);
  return ((is_by_columns ? type.columns : type.rows) - 1) * round_up(vector, kRowBytes) + vector;
}

}  // namespace

Annotations::Annotations(const Program& program)
    : program_(program), sizes_(program.module), nodes_(program.module.types.size()) {
  constexpr uint32_t kOfStructs = 0;
  for (size_t i = 0; const Node list{program, "dx.typeAnnotations", i}; ++i) {
    for (size_t k = 1; k < list.size() && list[0].number() == kOfStructs; k += 2) {
      nodes_[program.type_of(list[k].value())] = list[k + 1];
    }
  }
}

Scalar Annotations::scalar(uint32_t number) const {
  using enum Scalar;
  constexpr Scalar kScalars[] = {None,    Bool,    Int16,   Uint16,  Int32,   Uint32,  Int64,   Uint64, Float16,
                                 Float32, Float64, Float16, Float16, Float32, Float32, Float64, Float64};
  const Scalar scalar = number < std::size(kScalars) ? kScalars[number] : None;
  if (sizes_.has_native_16bit()) return scalar;
  return scalar == Int16 ? MinInt16 : scalar == Uint16 ? MinUint16 : scalar == Float16 ? MinFloat16 : scalar;
}

reflection::Normalization Annotations::normalization(uint32_t number) {
  using enum reflection::Normalization;
  return number < kFirstNormalized || number > kLastNormalized ? None : number % 2 == 0 ? Unorm : Snorm;
}

std::vector<reflection::Member> Annotations::members(bitcode::TypeId type, Packing packing) {
  constexpr uint32_t kMostMembers = 1U << 20;
  const std::optional<Node>& annotation = nodes_[type];
  std::vector<reflection::Member> members;
  uint32_t end = 0;
  for (uint32_t i = 0; annotation && i < program_.part_count(type) && i + 1 < annotation->size(); ++i) {
    const Node tags = (*annotation)[i + 1];
    if (++member_count_ > kMostMembers) program_.input.refuse(tags.offset(), "structs too large to reflect");
    const bitcode::TypeId field = program_.part(type, i);
    const uint32_t natural_offset = round_up(end, sizes_[field].alignment);
    end = natural_offset + sizes_[field].size;
    reflection::Member member{
        text_or_nothing(tags.tagged(FieldTag::Name)),
        packing == Packing::Rows ? tags.tagged(FieldTag::Offset).number_or_zero() : natural_offset,
        field_type(field, tags, packing)};
    const Node parts = tags.tagged(FieldTag::BitFields);
    for (uint32_t k = 0, bit = 0; k < parts.size(); bit += member.bit_fields[k++].width) {
      member.bit_fields.push_back({text_or_nothing(parts[k].tagged(FieldTag::Name)), bit,
                                   parts[k].tagged(FieldTag::BitWidth).number_or_zero()});
    }
    members.push_back(std::move(member));
  }
  return members;
}

// Whether the arrays and vector that are left are those of one vector or matrix.
bool Annotations::spells_shape(bitcode::TypeId id, uint32_t scalars, uint32_t most_levels) const {
  const bitcode::TypeCode code = program_[id].code;
  if (code != bitcode::TypeCode::Array && code != bitcode::TypeCode::Vector) return scalars == 1;
  const uint32_t count = program_.part_count(id);
  return most_levels != 0 && count != 0 && scalars % count == 0 &&
         spells_shape(program_.part(id, 0), scalars / count, most_levels - 1);
}

reflection::Type Annotations::field_type(bitcode::TypeId id, const Node& tags, Packing packing) {
  enum : uint8_t { kRows, kColumns, kOrientation, kByRows = 1 };
  reflection::Type type{.scalar = scalar(tags.tagged(FieldTag::ComponentType).number_or_zero())};
  if (const Node matrix = tags.tagged(FieldTag::Matrix)) {
    type.kind = Kind::Matrix;
    type.rows = matrix[kRows].number_up_to(4, 1);
    type.columns = matrix[kColumns].number_up_to(4, 1);
    type.is_row_major = matrix[kOrientation].number() == kByRows;
  } else if (const uint32_t columns = tags.tagged(FieldTag::VectorSize).number_or_zero()) {
    type.kind = Kind::Vector;
    type.columns = columns;
  }
  const uint32_t levels = type.kind == Kind::Matrix && (type.is_row_major ? type.rows : type.columns) > 1 ? 2 : 1;
  uint32_t elements = 1;
  for (; program_[id].code == bitcode::TypeCode::Array; id = program_.part(id, 0)) {
    if (type.kind != Kind::Scalar && spells_shape(id, type.rows * type.columns, levels)) break;
    elements *= type.extents.emplace_back(program_.part_count(id));
  }
  if (type.kind == Kind::Scalar && program_[id].code == bitcode::TypeCode::Vector) {
    type.kind = Kind::Vector;
    type.columns = program_.part_count(id);
  }
  if (type.kind == Kind::Scalar && program_[id].code == bitcode::TypeCode::NamedStruct) {
    describe_struct(id, packing, type);
  } else {
    type.name = reflection::numeric_name(type);
    type.size = size_in_rows(type);
  }
  if (packing == Packing::Natural) type.size = sizes_[id].size;
  if (!type.extents.empty()) type.stride = packing == Packing::Rows ? round_up(type.size, kRowBytes) : type.size;
  type.size += (std::max(elements, 1U) - 1) * type.stride;
  return type;
}

void Annotations::describe_struct(bitcode::TypeId id, Packing packing, reflection::Type& type) {
  type.name = without_prefixes(program_[id].name, {"dx.alignment.legacy.", "hostlayout.", "struct.", "class."});
  type.kind = names_resource(type.name) ? Kind::Object : Kind::Struct;
  type.scalar = Scalar::None;
  if (type.kind == Kind::Struct) type.members = members(id, packing);
  std::erase_if(type.members, [](const reflection::Member& member) { return member.type.kind == Kind::Object; });
  if (!type.members.empty()) type.size = type.members.back().offset + type.members.back().type.size;
}

}  // namespace sheen::dxil
