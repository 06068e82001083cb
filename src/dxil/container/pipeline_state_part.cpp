// PSV0: what the runtime needs to check a pipeline without reading any bitcode.
#include <algorithm>
#include <array>

#include "base/small_vector.h"
#include "dxil/container/container.h"

namespace sheen::dxil {
namespace {

using ir::ResourceKind;
using ir::Stage;

uint32_t flag(bool is_set) { return is_set ? 1 : 0; }

uint32_t binding_type(const Resource& resource) {
  enum : uint8_t { kSampler = 1, kConstants, kTyped, kRaw, kStructured, kUavOffset = 3, kWithCounter = 9 };
  if (resource.resource_class == ResourceClass::Sampler) return kSampler;
  if (resource.resource_class == ResourceClass::Cbv) return kConstants;
  if (resource.has_counter) return kWithCounter;
  const ResourceKind kind = resource.type.kind;
  const bool is_raw = kind == ResourceKind::RawBuffer || kind == ResourceKind::AccelerationStructure;
  const uint32_t type = is_structured(kind) ? kStructured : is_raw ? kRaw : kTyped;
  return resource.resource_class == ResourceClass::Uav ? type + kUavOffset : type;
}

class PipelineStateWriter {
 public:
  explicit PipelineStateWriter(const Shader& shader)
      : shader_(shader),
        settings_(shader.settings),
        signatures_(shader.signatures),
        version_(flag(shader.validator_minor >= 1) + flag(shader.validator_minor >= 6) +
                 flag(shader.validator_minor >= 8)) {}

  Bytes run() {
    strings_.push_back(0);
    for (const Signature* signature : {&signatures_.input, &signatures_.output, &signatures_.patch_constant}) {
      for (const Element& element : signature->elements) add_element(element);
    }
    const Bytes info = runtime_info();
    append_words(bytes_, {count_of(info)});
    append(bytes_, info);
    write_bindings();
    if (version_ >= 1) {
      write_signatures();
      write_dependencies();
    }
    return std::move(bytes_);
  }

 private:
  uint32_t add_string(std::string_view text) {
    const uint32_t offset = count_of(strings_);
    append(strings_, text);
    strings_.push_back(0);
    return offset;
  }

  uint32_t add_indices(const Element& element) {
    SmallVector<uint32_t> run;
    for (uint32_t row = 0; row < element.rows; ++row) run.push_back(element.index(row));
    const auto offset =
        static_cast<uint32_t>(std::search(indices_.begin(), indices_.end(), run.begin(), run.end()) - indices_.begin());
    if (offset == indices_.size()) indices_.insert(indices_.end(), run.begin(), run.end());
    return offset;
  }

  void add_element(const Element& element) {
    constexpr uint32_t kIsPacked = 0x40;
    const bool is_arbitrary = element.system_value == ir::SystemValue::None;
    append_words(elements_, {is_arbitrary ? add_string(element.name) : 0, add_indices(element)});
    append_bytes(elements_, {element.rows, element.is_packed() ? element.start_row : 0,
                             element.columns | (element.is_packed() ? kIsPacked | element.start_column << 4 : 0),
                             info(element.system_value).metadata_number,
                             part_component_type(element.scalar, shader_.validator_minor),
                             static_cast<uint32_t>(element.interpolation), element.indexed | element.stream << 4, 0});
  }

  std::array<uint32_t, 4> stage_info() const {
    const uint32_t has_position = flag(signatures_.output.has(ir::SystemValue::Position));
    const auto domain = static_cast<uint32_t>(settings_.domain);
    switch (shader_.profile.stage) {
      case Stage::Vertex: return {has_position};
      case Stage::Hull:
        return {settings_.input_control_points, settings_.output_control_points, domain,
                static_cast<uint32_t>(settings_.tessellator_output)};
      case Stage::Domain: return {settings_.input_control_points, has_position, domain};
      case Stage::Geometry:
        return {shader_.input_primitive(), shader_.output_topology(), shader_.stream_mask(), has_position};
      case Stage::Pixel: return {flag(signatures_.writes_depth()) | flag(signatures_.runs_per_sample()) << 8};
      case Stage::Mesh:
        return {shader_.group_shared_bytes, 0, shader_.payload_bytes,
                settings_.max_vertices | settings_.max_primitives << 16};
      case Stage::Amplification: return {shader_.payload_bytes};
      default: return {};
    }
  }

  Bytes runtime_info() {
    Bytes info;
    append(info, stage_info());
    const uint32_t least_lanes = settings_.wave_size[0];
    append_words(info, {least_lanes, least_lanes == 0 ? UINT32_MAX : std::max(least_lanes, settings_.wave_size[1])});
    if (version_ < 1) return info;
    uint32_t extent = shader_.is(Stage::Geometry) ? settings_.max_vertices : signatures_.patch_constant.rows();
    if (shader_.is(Stage::Mesh)) extent |= shader_.mesh_topology() << 8;
    append_bytes(info,
                 {static_cast<uint32_t>(shader_.profile.stage), flag(shader_.flags.has(ShaderFlag::ViewId)), extent,
                  extent >> 8, count_of(signatures_.input.elements), count_of(signatures_.output.elements),
                  count_of(signatures_.patch_constant.elements), signatures_.input.rows()});
    for (uint32_t stream = 0; stream < kStreams; ++stream) append_bytes(info, {signatures_.output.rows(stream)});
    if (version_ >= 2)
      append(info, ir::has_thread_groups(shader_.profile.stage) ? settings_.threads : std::array<uint32_t, 3>{});
    if (version_ >= 3) append_words(info, {add_string(shader_.name)});
    return info;
  }

  void write_bindings() {
    append_words(bytes_, {count_of(shader_.resources)});
    if (shader_.resources.empty()) return;
    append_words(bytes_, {version_ >= 2 ? 24U : 16U});
    using enum ResourceClass;
    for (const ResourceClass resource_class : {Cbv, Sampler, Srv, Uav}) {
      for (const Resource& resource : shader_.resources) {
        if (resource.resource_class != resource_class) continue;
        append_words(bytes_, {binding_type(resource), resource.space, resource.first, resource.last()});
        if (version_ >= 2)
          append_words(bytes_, {kind_info(resource.type.kind).number, flag(resource.has_64bit_atomics)});
      }
    }
  }

  void write_signatures() {
    constexpr uint32_t kElementBytes = 16;
    pad_to_word(strings_);
    append_words(bytes_, {count_of(strings_)});
    append(bytes_, strings_);
    append_words(bytes_, {count_of(indices_)});
    append(bytes_, indices_);
    if (elements_.empty()) return;
    append_words(bytes_, {kElementBytes});
    append(bytes_, elements_);
  }

  void write_dependencies() {
    const Dependencies& dependencies = shader_.dependencies;
    if (shader_.flags.has(ShaderFlag::ViewId)) {
      for (const DependencyTable& table : dependencies.streams) append(bytes_, table.on_view);
      if (shader_.writes_third_signature()) append(bytes_, dependencies.patch_constants.on_view);
    }
    const auto write_table = [&](const DependencyTable& table) {
      append(bytes_, table.on_inputs);
      // Here the inputs are counted in whole rows.
      bytes_.resize(bytes_.size() + sizeof(uint32_t) * table.mask_words() * (round_up(table.inputs, 4) - table.inputs));
    };
    for (const DependencyTable& table : dependencies.streams) write_table(table);
    write_table(dependencies.patch_constants);
  }

  const Shader& shader_;
  const ir::StageSettings& settings_;
  const Signatures& signatures_;
  uint32_t version_;
  Bytes bytes_;
  Bytes strings_;
  Bytes elements_;
  std::vector<uint32_t> indices_;
};

}  // namespace

Bytes pipeline_state_part(const Shader& shader) { return PipelineStateWriter(shader).run(); }

}  // namespace sheen::dxil
