#include "dxil/read/description.h"
#include "dxil/write.h"

#include <algorithm>
#include <bit>

namespace sheen::dxil {
namespace {

using ir::ResourceKind;

std::optional<ResourceKind> kind_numbered(uint32_t number) {
  for (size_t i = 0; number != 0 && i < std::size(ir::kResourceKinds); ++i) {
    if (kind_info(static_cast<ResourceKind>(i)).number == number) return static_cast<ResourceKind>(i);
  }
  return std::nullopt;
}

ir::SystemValue system_value_numbered(const Node& number) {
  for (size_t i = 0; i < std::size(ir::kSystemValueNames); ++i) {
    const auto value = static_cast<ir::SystemValue>(i);
    if (info(value).metadata_number == number.number()) return value;
  }
  number.fail("a system value");
}

// Metadata leaves out how many components a texel has, but its struct starts with one.
void read_texel(const Program& program, DeclaredResource& resource) {
  constexpr uint32_t kMost = 4;
  resource.shape.components = kMost;
  const bitcode::TypeId texel = resource.type ? program.part(resource.type, 0) : resource.type;
  if (!texel) return;
  const bool is_vector = program[texel].code == bitcode::TypeCode::Vector;
  const uint32_t width = program.width(is_vector ? program.part(texel, 0) : texel);
  if (width != 0) resource.shape.components = std::clamp(is_vector ? program.part_count(texel) : 1, 1U, kMost);
  resource.has_wide_texels = width == 64;
}

ResourceShape read_shape(const Node& fields, ResourceClass resource_class) {
  enum : uint8_t { kFirstOwnField = 6 };
  enum : uint8_t { kComponentType, kStride, kFeedbackKind, kIsReorderCoherent = 4 };
  const uint32_t first = fields[kFirstOwnField].number();
  if (resource_class == ResourceClass::Cbv) {
    return {.resource_class = resource_class, .kind = ResourceKind::ConstantBuffer, .size = first};
  }
  if (resource_class == ResourceClass::Sampler) {
    return {resource_class, first == 1 ? ResourceKind::ComparisonSampler : ResourceKind::Sampler};
  }
  const std::optional<ResourceKind> kind = kind_numbered(first);
  if (!kind || *kind <= ResourceKind::ConstantBuffer) fields[kFirstOwnField].fail("a kind of buffer or texture");
  const bool is_uav = resource_class == ResourceClass::Uav;
  const auto flag = [&](size_t field) { return is_uav && fields[kFirstOwnField + field].number() != 0; };
  const Node tags = fields[kFirstOwnField + (is_uav ? 4 : 2)];
  return {.resource_class = resource_class,
          .kind = *kind,
          .is_ordered = flag(3),
          .is_coherent = flag(1),
          .is_reorder_coherent = tags.tagged(kIsReorderCoherent).number_or_zero() != 0,
          .has_counter = flag(2),
          .size = tags.tagged(kStride).number_or_zero(),
          .component_type = tags.tagged(kComponentType).number_or_zero(),
          .parameter = is_uav ? tags.tagged(kFeedbackKind).number_or_zero() : fields[kFirstOwnField + 1].number()};
}

}  // namespace

Node::Node(const Program& program, std::string_view name, size_t index) : program_(&program) {
  const auto named = std::ranges::find(program.module.named_metadata, name, &bitcode::NamedMetadata::name);
  if (named != program.module.named_metadata.end() && index < named->nodes.size()) move_to(named->nodes[index]);
}

void Node::move_to(bitcode::MetadataId id) {
  id_ = id;
  if (id) offset_ = program_->metadata_offsets[id.index];
}

Node Node::operator[](size_t index) const {
  if (index >= size()) fail(format("a list of at least {}", index + 1));
  Node child = *this;
  child.move_to(metadata().children[index]);
  return child;
}

Node Node::tagged(uint32_t tag) const {
  for (size_t i = 0; i < size(); i += 2) {
    if ((*this)[i].number() == tag) return (*this)[i + 1];
  }
  Node null = *this;
  null.id_ = {};
  return null;
}

bitcode::Value Node::value() const {
  if (!id_ || !metadata().value) fail("a value");
  return metadata().value;
}

uint64_t Node::wide_number() const {
  const std::optional<uint64_t> bits = program_->bits(value());
  if (!bits) fail("a number");
  return *bits;
}

uint32_t Node::number_up_to(uint32_t most, uint32_t least) const {
  if (number() < least || number() > most) fail(format("a number from {} to {}", least, most));
  return number();
}

std::string_view Node::text() const {
  if (!id_ || metadata().code != bitcode::MetadataCode::String) fail("a string");
  return metadata().text;
}

std::vector<uint32_t> Node::elements() const {
  constexpr uint32_t kMost = 1U << 20;
  const uint32_t count = program_->part_count(program_->type_of(value()));
  if (count > kMost) fail("a shorter array");
  std::vector<uint32_t> numbers(count);
  for (uint32_t i = 0; i < count; ++i) numbers[i] = static_cast<uint32_t>(program_->bits(value(), i).value_or(0));
  return numbers;
}

void Node::fail(std::string_view expected) const {
  program_->input.fail(offset_, "its metadata should have {}", expected);
}

std::optional<ResourceShape> shape_from_properties(uint32_t basic, uint32_t detail) {
  const std::optional<ResourceKind> kind = kind_numbered(basic & 0xff);
  if (!kind) return std::nullopt;
  const auto bit = [&](uint32_t position) { return (basic >> position & 1) != 0; };
  if (*kind == ResourceKind::Sampler) {
    return ResourceShape{ResourceClass::Sampler, bit(15) ? ResourceKind::ComparisonSampler : *kind};
  }
  ResourceShape shape{bit(12) ? ResourceClass::Uav : ResourceClass::Srv, *kind, bit(13), bit(14), bit(16), bit(15)};
  if (*kind == ResourceKind::ConstantBuffer) shape.resource_class = ResourceClass::Cbv;
  if (holds_texels(*kind)) {
    shape.component_type = detail & 0xff;
    shape.components = detail >> 8 & 0xff;
    shape.parameter = detail >> 16 & 0xff;
  } else {
    (is_feedback(*kind) ? shape.parameter : shape.size) = detail;
  }
  return shape;
}

std::vector<DeclaredResource> declared_resources(const Program& program) {
  const Node classes(program, "dx.resources");
  std::vector<DeclaredResource> resources;
  for (size_t i = 0; classes && i < kRegisterLetters.size(); ++i) {
    for (size_t k = 0; k < classes[i].size(); ++k) {
      const Node fields = classes[i][k];
      bitcode::TypeId type = program.pointee(program.type_of(fields[1].value()));
      uint32_t rank = 0;
      for (; type && program[type].code == bitcode::TypeCode::Array; ++rank) type = program.part(type, 0);
      resources.push_back({read_shape(fields, static_cast<ResourceClass>(i)), fields[2].text(), type,
                           fields[0].number(), fields[3].number(), fields[4].number(), fields[5].number()});
      bitcode::Value symbol = fields[1].value();
      if (symbol.kind() == bitcode::Value::Kind::Constant &&
          program.module.constants[symbol.index()].code == bitcode::ConstantCode::Cast) {
        symbol = program.module.constants[symbol.index()].operands[2];
      }
      resources.back().symbol = symbol;
      resources.back().rank = rank;
      read_texel(program, resources.back());
    }
  }
  return resources;
}

std::vector<DeclaredElement> declared_elements(const Program& program, SignatureKind kind, size_t entry) {
  enum : uint8_t { kId, kName, kType, kSystemValue, kIndices, kInterpolation, kRows, kColumns, kRow, kColumn, kTags };
  enum : uint8_t { kStream = 0, kIndexedMask = 2, kUsedMask };
  const Node signatures = Node(program, "dx.entryPoints", entry)[kEntrySignatures];
  std::vector<DeclaredElement> elements;
  for (uint32_t i = 0; signatures && i < signatures[kind].size(); ++i) {
    const Node fields = signatures[kind][i];
    fields[kId].number_up_to(i, i);
    DeclaredElement& element = elements.emplace_back(DeclaredElement{
        .name = fields[kName].text(),
        .component_type = fields[kType].number(),
        .system_value = system_value_numbered(fields[kSystemValue]),
        .interpolation = static_cast<InterpolationMode>(
            fields[kInterpolation].number_up_to(static_cast<uint32_t>(InterpolationMode::NoPerspectiveSample))),
        .rows = fields[kRows].number_up_to(kSignatureRows, 1),
        .columns = fields[kColumns].number_up_to(4, 1),
        .stream = fields[kTags].tagged(kStream).number_or_zero() % kStreams,
        .indexed = fields[kTags].tagged(kIndexedMask).number_or_zero(),
        .used = fields[kTags].tagged(kUsedMask).number_or_zero(),
        .start_row = fields[kRow].number()});
    if (element.start_row != Element::kNoRow) {
      fields[kRow].number_up_to(kSignatureRows - element.rows);
      element.start_column = fields[kColumn].number_up_to(4 - element.columns);
    }
    for (uint32_t row = 0; row < element.rows; ++row) element.indices.push_back(fields[kIndices][row].number());
  }
  return elements;
}

ir::Profile declared_profile(const Program& program) {
  const Node model(program, "dx.shaderModel");
  if (!model) model.fail("a shader model");
  const auto* stage = std::ranges::find(ir::kStages, model[0].text(), &ir::StageInfo::prefix);
  if (stage == std::end(ir::kStages) || stage->prefix.empty()) model[0].fail("a stage");
  model[1].number_up_to(6, 6);
  constexpr uint32_t kOfflineMinor = 15;
  const bool is_offline = model[2].number() == kOfflineMinor;
  return {static_cast<ir::Stage>(stage - ir::kStages), is_offline ? kNewestValidatorMinor : model[2].number(),
          is_offline};
}

ShaderFlags declared_flags(const Program& program, size_t entry) {
  const Node flags = Node(program, "dx.entryPoints", entry)[kEntryProperties].tagged(EntryTag::Flags);
  return flags ? std::bit_cast<ShaderFlags>(flags.wide_number()) : ShaderFlags{};
}

}  // namespace sheen::dxil
