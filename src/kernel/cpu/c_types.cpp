#include "kernel/cpu/c_types.h"

#include <algorithm>

#include "base/format.h"

namespace sheen::kernel::cpu {
namespace {

using dxil::Packing;
using ir::TypeKind;

struct CScalar {
  std::string_view hlsl;
  std::string_view c;
};
// By ir::Scalar. A half is its bits.
constexpr CScalar kCScalars[] = {
    {"uint", "uint32_t"}, {"uint16_t", "uint16_t"}, {"uint", "uint32_t"}, {"uint64_t", "uint64_t"},
    {"uint", "uint32_t"}, {"half", "uint16_t"},     {"float", "float"},   {"double", "double"},
    {"float", "float"},   {"int16_t", "int16_t"},   {"int", "int32_t"},   {"int64_t", "int64_t"},
    {"int", "int32_t"},
};

// The words of C and C++ that HLSL leaves free.
constexpr std::string_view kCKeywords =
    " alignas alignof and and_eq asm bitand bitor compl concept consteval constexpr constinit decltype noexcept not "
    "not_eq nullptr or or_eq requires restrict return static_assert thread_local typeid typeof wchar_t xor xor_eq ";

}  // namespace

std::string c_name(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    const bool is_digit = letter >= '0' && letter <= '9';
    const bool is_letter = (letter | ' ') >= 'a' && (letter | ' ') <= 'z';
    if (is_digit && result.empty()) result += '_';
    if (letter != '$') result += is_digit || is_letter ? letter : '_';
  }
  return result.empty() || kCKeywords.find(' ' + result + ' ') != std::string_view::npos ? result + '_' : result;
}

std::string CTypes::take_name(std::string_view name) {
  std::string unique = format("{}_{}", prefix_, c_name(name));
  while (std::ranges::count(taken_, unique) != 0) unique += '_';
  return taken_.emplace_back(unique);
}

std::string CTypes::declare(ir::TypeId id, const std::string& declarator, Packing packing) {
  const ir::Type type = types_[id];
  if (type.kind == TypeKind::Array) {
    return declare(type.element, format(declarator.starts_with('*') ? "({})[{}]" : "{}[{}]", declarator, type.count));
  }
  return name_of(id, packing) + ' ' + declarator;
}

std::string CTypes::name_of(ir::TypeId id, Packing packing) {
  const ir::Type type = types_[id];
  if (type.kind == TypeKind::Scalar) return std::string(kCScalars[static_cast<size_t>(type.scalar)].c);
  if (has_one_layout(id)) packing = Packing::Natural;
  for (const Named& known : named_) {
    if (known.type == id && known.packing == packing) return known.name;
  }
  if (type.kind != TypeKind::Struct) return named_.emplace_back(Named{id, packing, name_numbers(id)}).name;

  const std::string body = struct_body(id, packing);
  if (types_.struct_of(id).name.empty()) return format("struct {{\n{}}}", body);
  const std::string name = take_name(types_.struct_of(id).name);
  definitions_ += format("typedef struct {{\n{}}} {};\n\n", body, name);
  return named_.emplace_back(Named{id, packing, name}).name;
}

// These are the same in every header, so each is guarded.
std::string CTypes::name_numbers(ir::TypeId id) {
  const ir::Type type = types_[id];
  const CScalar& scalar = kCScalars[static_cast<size_t>(type.scalar)];
  std::string name = format("sheen_{}{}", scalar.hlsl, type.count);
  std::string fields =
      type.count <= 4 ? std::string("x, y, z, w", 3 * type.count - 2) : format("items[{}]", type.count);
  if (type.kind == TypeKind::Matrix) {
    const dxil::MatrixVectors vectors = dxil::vectors_of(types_, id);
    name += format("x{}{}", types_.columns(id), type.is_row_major ? "_by_row" : "");
    fields = format("{}[{}][{}]", type.is_row_major ? "rows" : "columns", vectors.count, vectors.length);
  }
  definitions_ += format("#ifndef {0}_defined\n#define {0}_defined\ntypedef struct {{ {1} {2}; }} {0};\n#endif\n\n",
                         name, scalar.c, fields);
  return name;
}

std::string CTypes::struct_body(ir::TypeId id, Packing packing) {
  dxil::Layout& layout = packing == Packing::Rows ? layouts_.rows : layouts_.natural;
  const std::span<const ir::Field> fields = types_.struct_of(id).fields;
  const std::span<const uint32_t> offsets = layout.offsets(id);
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < fields.size(); ++i) {
    if (!is_empty(fields[i].type)) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return offsets[i]; });

  std::string body;
  uint32_t end = 0;
  for (const uint32_t i : order) {
    const ir::Field& field = fields[i];
    if (offsets[i] < end) continue;  // Another `packoffset` names the same bytes.
    if (packing == Packing::Rows && offsets[i] > end)
      body += format("  uint8_t padding_{}[{}];\n", end, offsets[i] - end);
    const std::string name = field.name.empty() ? format("unnamed_{}", i) : c_name(field.name);
    const uint32_t size = layout.size(field.type);
    // C would round up the size of a struct, and cannot leave a gap between elements.
    const bool has_c_type = packing == Packing::Natural || has_one_layout(field.type) ||
                            (types_[field.type].kind == TypeKind::Struct && size % layout.alignment(field.type) == 0);
    body += has_c_type ? format("  {};\n", declare(field.type, name, packing))
                       : format("  uint8_t {}[{}]; /* In rows of 16 bytes. */\n", name, size);
    end = offsets[i] + size;
  }
  return body;
}

bool CTypes::has_one_layout(ir::TypeId id) {
  const ir::Type type = types_[id];
  if (layouts_.rows.size(id) != layouts_.natural.size(id)) return false;
  if (type.kind == TypeKind::Array) return has_one_layout(type.element);
  if (type.kind != TypeKind::Struct) return true;
  return std::ranges::equal(layouts_.rows.offsets(id), layouts_.natural.offsets(id)) &&
         std::ranges::all_of(types_.struct_of(id).fields,
                             [&](const ir::Field& field) { return has_one_layout(field.type); });
}

}  // namespace sheen::kernel::cpu
