#include <algorithm>
#include <tuple>

#include "dxil/container/container.h"

namespace sheen::dxil {
namespace {

using ir::Scalar;
using ir::SystemValue;

struct Record {
  uint32_t stream;
  uint32_t name_offset;
  uint32_t semantic_index;
  uint32_t system_value;
  uint32_t component_type;
  uint32_t row;
  uint8_t mask;
  uint8_t always_read_or_never_written;
  uint16_t padding;
  uint32_t minimum_precision;
};
static_assert(sizeof(Record) == 32);

uint32_t system_value_number(SystemValue value, ir::Domain domain, uint32_t row) {
  enum : uint8_t { kQuadEdge = 11, kQuadInside, kTriangleEdge, kTriangleInside, kLineDetail, kLineDensity };
  if (value == SystemValue::InsideTessFactor) return domain == ir::Domain::Quad ? kQuadInside : kTriangleInside;
  if (value != SystemValue::TessFactor) return info(value).part_number;
  if (domain == ir::Domain::Isoline) return row == 0 ? kLineDensity : kLineDetail;
  return domain == ir::Domain::Quad ? kQuadEdge : kTriangleEdge;
}

uint32_t minimum_precision_number(Scalar scalar) {
  switch (scalar) {
    case Scalar::MinF16: return 1;
    case Scalar::MinI16: return 4;
    case Scalar::MinU16: return 5;
    default: return 0;
  }
}

uint32_t usage_mask(const Element& element, bool is_input, uint32_t validator_minor) {
  if (validator_minor < 5) return is_input ? 0 : ~(element.all_columns() << element.start_column);
  return (element.used << element.start_column) ^ (is_input ? 0 : 0xf);
}

}  // namespace

uint32_t part_component_type(Scalar scalar, uint32_t validator_minor) {
  if (scalar == Scalar::Bool && validator_minor < 5) return 0;
  const ir::ScalarInfo& facts = ir::info(scalar);
  return (facts.is_float ? 3 : facts.is_signed ? 2 : 1) + (facts.is_minimum || facts.bits == 16 ? 3 : 0);
}

Bytes signature_part(const Shader& shader, const Signature& signature, bool is_input) {
  constexpr uint32_t kHeaderBytes = 8;
  const bool is_compact = shader.validator_minor >= 7;
  uint32_t names_start = kHeaderBytes;
  for (const Element& element : signature.elements) names_start += element.rows * uint32_t{sizeof(Record)};

  Bytes names;
  std::vector<uint32_t> name_offsets;
  std::vector<Record> records;
  for (const Element& element : signature.elements) {
    const auto twin = static_cast<size_t>(std::ranges::find(signature.elements, element.name, &Element::name) -
                                          signature.elements.begin());
    if (twin < name_offsets.size() && (is_compact || element.system_value != SystemValue::None)) {
      name_offsets.push_back(name_offsets[twin]);
    } else {
      name_offsets.push_back(names_start + count_of(names));
      append(names, element.name);
      names.push_back(0);
    }
    for (uint32_t row = 0; row < element.rows; ++row) {
      records.push_back(
          {.stream = element.stream,
           .name_offset = name_offsets.back(),
           .semantic_index = element.index(row),
           .system_value = system_value_number(element.system_value, shader.settings.domain, row),
           .component_type = part_component_type(element.scalar, shader.validator_minor),
           .row = element.is_packed() ? element.start_row + row : Element::kNoRow,
           .mask = static_cast<uint8_t>(element.all_columns() << element.start_column),
           .always_read_or_never_written = static_cast<uint8_t>(usage_mask(element, is_input, shader.validator_minor)),
           .minimum_precision = minimum_precision_number(element.scalar)});
    }
  }
  std::ranges::stable_sort(records, {}, [](const Record& it) { return std::tuple(it.stream, it.row, it.name_offset); });

  Bytes bytes;
  append_words(bytes, {count_of(records), kHeaderBytes});
  append(bytes, records);
  append(bytes, names);
  if (is_compact) pad_to_word(bytes);
  return bytes;
}

}  // namespace sheen::dxil
