// Comments that show each constant and structured buffer as HLSL, from the annotations of its types.
#include <algorithm>

#include "dxil/read/description.h"
#include "dxil/read/list/listing.h"

namespace sheen::dxil::lister {
namespace {

using bitcode::TypeCode;
using bitcode::TypeId;

constexpr std::string_view kNative16BitNames =
    "- bool int16_t uint16_t int uint int64_t uint64_t half float double snorm_half unorm_half snorm_float unorm_float "
    "snorm_double unorm_double int8_t_packed uint8_t_packed";
constexpr std::string_view kMinimumPrecisionNames =
    "- - min16i min16ui - - - - min16float - - snorm_min16f unorm_min16f";

class BufferLister {
 public:
  explicit BufferLister(const Program& program)
      : program_(program),
        annotations_(program.module.types.size()),
        extents_(program.module.types.size()),
        has_native_16bit_(program.module.data_layout.find("i16:16") != std::string_view::npos) {
    constexpr uint32_t kOfStructs = 0;
    for (size_t i = 0; const Node list{program, "dx.typeAnnotations", i}; ++i) {
      for (size_t k = 1; k < list.size() && list[0].number() == kOfStructs; k += 2) {
        annotations_[program.type_of(list[k].value())] = list[k + 1];
      }
    }
  }

  std::string run() {
    text_ = ";\n; Buffer Definitions:\n;\n";
    std::vector<DeclaredResource> resources = declared_resources(program_);
    std::stable_partition(resources.begin(), resources.end(),
                          [](const auto& it) { return it.shape.resource_class == ResourceClass::Cbv; });
    for (const DeclaredResource& resource : resources) {
      const ir::ResourceKind kind = resource.shape.kind;
      if (!resource.type) continue;
      if (kind == ir::ResourceKind::ConstantBuffer || kind == ir::ResourceKind::TextureBuffer) add_constants(resource);
      if (is_structured(kind)) add_structured(resource);
    }
    return std::move(text_);
  }

 private:
  // In a structured buffer.
  struct Extent {
    uint32_t size = 0;
    uint32_t alignment = 0;
  };
  struct Place {
    uint32_t indent;
    uint32_t offset;
    bool is_natural;  // Otherwise offsets are those of the annotations.
    uint32_t shown_size = 0;
  };
  static constexpr uint32_t kOffsetColumn = 53;

  bool is_struct(TypeId type) const {
    return program_[type].code == TypeCode::NamedStruct && !program_[type].name.starts_with("class.matrix.");
  }

  Extent extent_of(TypeId type) {
    if (extents_[type].alignment != 0) return extents_[type];
    const uint32_t bytes = std::max(program_.width(type) / 8, has_native_16bit_ && program_.width(type) > 1 ? 1U : 4U);
    Extent extent{bytes, bytes};
    if (program_[type].code == TypeCode::Array || program_[type].code == TypeCode::Vector) {
      extent = extent_of(program_.part(type, 0));
      extent.size *= program_.part_count(type);
    } else if (program_.width(type) == 0) {
      extent = {0, 1};
      for (uint32_t i = 0; i < program_.part_count(type); ++i) {
        const Extent field = extent_of(program_.part(type, i));
        extent = {round_up(extent.size, field.alignment) + field.size, std::max(extent.alignment, field.alignment)};
      }
      extent.size = round_up(extent.size, extent.alignment);
    }
    return extents_[type] = extent;
  }

  void add_line(uint32_t indent, std::string_view line) {
    text_.append(";").append(indent, ' ').append(line).append("\n");
    if (text_.size() > kLongestText) program_.input.refuse(0, "structs too large to list");
  }

  void add_declaration(std::string_view declaration, Place place) {
    const size_t width = kOffsetColumn - std::min(place.indent, kOffsetColumn);
    add_line(place.indent, format("{:<{}}; Offset:{:5}{}", declaration, width, place.offset,
                                  place.shown_size == 0 ? "" : format(" Size: {:5}", place.shown_size)));
  }

  void add_constants(const DeclaredResource& resource) {
    const bool is_texture = resource.shape.kind == ir::ResourceKind::TextureBuffer;
    text_ += format("; {} {}\n; {{\n;\n", is_texture ? "tbuffer" : "cbuffer", resource.name);
    if (const std::optional<Node>& annotation = annotations_[resource.type]) {
      add_struct(resource.type, resource.name,
                 {3, 0, false, is_texture ? (*annotation)[0].number() : resource.shape.size});
    } else {
      text_ += format(";   {}(type annotation not present)\n;\n",
                      is_texture ? "" : format("[{} x i8] ", resource.shape.size));
    }
    text_ += "; }\n;\n";
  }

  void add_structured(const DeclaredResource& resource) {
    const TypeId element = program_.part(resource.type, 0);
    if (!element) return;
    text_ += format("; Resource bind info for {}\n; {{\n;\n", resource.name);
    const std::optional<Node>& annotation = annotations_[is_struct(element) ? element : resource.type];
    const uint32_t size = extent_of(element).size;
    if (!annotation) {
      text_ += format(";   [{} x i8] (type annotation not present)\n", size);
    } else if (is_struct(element)) {
      add_struct(element, "$Element", {3, 0, true, size});
    } else {
      add_field(element, (*annotation)[1], "$Element", {3, 0, false, size});
    }
    text_ += is_struct(element) ? "; }\n;\n" : ";\n; }\n;\n";
  }

  void add_struct(TypeId type, std::string_view name, Place place) {
    add_line(place.indent, format("struct {}", program_[type].name));
    add_line(place.indent, "{");
    add_line(0, "");
    const std::optional<Node>& annotation = annotations_[type];
    if (!annotation) add_line(place.indent + 4, "/* empty struct */");
    uint32_t end = 0;
    for (uint32_t i = 0; annotation && i < program_.part_count(type) && i + 1 < annotation->size(); ++i) {
      const Node tags = (*annotation)[i + 1];
      const Extent extent = extent_of(program_.part(type, i));
      const uint32_t offset =
          place.is_natural ? round_up(end, extent.alignment) : tags.tagged(FieldTag::Offset).number_or_zero();
      end = offset + extent.size;
      add_field(program_.part(type, i), tags, tags.tagged(FieldTag::Name) ? tags.tagged(FieldTag::Name).text() : "",
                {place.indent + 4, place.offset + offset, place.is_natural});
    }
    add_line(place.indent, "");
    add_declaration(format("}} {};", name), place);
    add_line(0, "");
  }

  void add_field(TypeId type, const Node& tags, std::string_view name, Place place) {
    enum : uint8_t { kRows, kColumns, kOrientation, kByRows = 1 };
    uint32_t count = 1;
    uint32_t levels = 0;
    for (; program_[type].code == TypeCode::Array; type = program_.part(type, 0), ++levels)
      count *= program_.part_count(type);

    const uint32_t number = tags.tagged(FieldTag::ComponentType).number_or_zero();
    std::string spelling(nth_word(has_native_16bit_ ? "" : kMinimumPrecisionNames, number,
                                  nth_word(kNative16BitNames, number, "unknown")));
    if (const Node matrix = tags.tagged(FieldTag::Matrix)) {
      // Its innermost array is over its own vectors.
      const bool is_by_rows = matrix[kOrientation].number() == kByRows;
      count /= matrix[is_by_rows ? kRows : kColumns].number_up_to(4, 1);
      levels = levels > 1 && count != 0 ? levels : 0;
      spelling = format("{}_major {}{}x{}", is_by_rows ? "row" : "column", spelling, matrix[kRows].number(),
                        matrix[kColumns].number());
    } else if (program_[type].code == TypeCode::Vector) {
      spelling += std::to_string(program_.part_count(type));
    }
    const std::string declarator = levels == 0 || count == 0 ? std::string(name) : format("{}[{}]", name, count);
    if (!is_struct(type) || tags.tagged(FieldTag::Matrix))
      return add_declaration(format("{} {};", spelling, declarator), place);
    place.shown_size = 0;
    add_struct(type, levels == 0 ? declarator : declarator + ';', place);  // DXC has two semicolons there.
  }

  const Program& program_;
  Table<TypeId, std::optional<Node>> annotations_;
  Table<TypeId, Extent> extents_;
  bool has_native_16bit_;
  std::string text_;
};

}  // namespace

std::string describe_buffers(const Program& reflection) { return BufferLister(reflection).run(); }

}  // namespace sheen::dxil::lister
