// Comments that show each constant and structured buffer as HLSL, from the annotations of its types.
#include <algorithm>

#include "dxil/read/description.h"
#include "dxil/read/list/listing.h"
#include "dxil/reflect/annotations.h"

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
  explicit BufferLister(const Program& program) : program_(program), annotations_(program), sizes_(program.module) {}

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
    if (const std::optional<Node>& annotation = annotations_.of(resource.type)) {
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
    const std::optional<Node>& annotation = annotations_.of(is_struct(element) ? element : resource.type);
    const uint32_t size = sizes_[element].size;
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
    const std::optional<Node>& annotation = annotations_.of(type);
    if (!annotation) add_line(place.indent + 4, "/* empty struct */");
    uint32_t end = 0;
    for (uint32_t i = 0; annotation && i < program_.part_count(type) && i + 1 < annotation->size(); ++i) {
      const Node tags = (*annotation)[i + 1];
      const bitcode::Sizes::Extent extent = sizes_[program_.part(type, i)];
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
    std::string spelling(nth_word(sizes_.has_native_16bit() ? "" : kMinimumPrecisionNames, number,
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
  Annotations annotations_;
  bitcode::Sizes sizes_;
  std::string text_;
};

}  // namespace

std::string describe_buffers(const Program& reflection) { return BufferLister(reflection).run(); }

}  // namespace sheen::dxil::lister
