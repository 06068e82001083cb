#include "dxil/reflect.h"

#include <algorithm>

#include "dxil/container/container.h"
#include "dxil/pdb.h"
#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/read/runtime_data.h"
#include "dxil/reflect/annotations.h"
#include "dxil/reflect/kinds.h"

namespace sheen::dxil {
namespace {

using reflection::EntryPoint;

template <class Enum>
Enum enumerator(const Node& node, Enum last) {
  return static_cast<Enum>(node.number_up_to(static_cast<uint32_t>(last)));
}

std::array<uint32_t, 3> three_numbers(const Node& node) {
  return {node[0].number(), node[1].number(), node[2].number()};
}

class Reflector {
 public:
  explicit Reflector(const Program& program) : program_(program), annotations_(program) {
    constexpr uint32_t kFirstValidatorWithUse = 5;
    const Node version(program, "dx.valver");
    records_use_ = version && (version[0].number() == 0 || version[1].number() >= kFirstValidatorWithUse);
  }

  reflection::Module run(const std::optional<Input>& runtime_data) {
    const ir::Profile profile = declared_profile(program_);
    module_.version = {6, written_minor(profile)};
    module_.is_library = profile.stage == ir::Stage::Library;
    if (const Node creator{program_, "llvm.ident"}; creator.size() != 0) module_.creator = creator[0].text();
    const Node counters(program_, "dx.counters");
    for (size_t i = 0; i < counters.size(); i += 2)
      module_.statistics.push_back({std::string(counters[i].text()), counters[i + 1].number()});
    add_resources();
    if (module_.is_library) {
      add_library(runtime_data);
    } else {
      EntryPoint& entry = add_entry_point(0, static_cast<reflection::Stage>(profile.stage));
      entry.features = features_of(declared_flags(program_));
      for (uint32_t i = 0; i < module_.resources.size(); ++i) entry.resources.push_back(i);
    }
    return std::move(module_);
  }

 private:
  void add_resources() {
    using enum ResourceClass;
    const std::vector<DeclaredResource> resources = declared_resources(program_);
    for (const ResourceClass wanted : {Cbv, Sampler, Srv, Uav}) {
      for (const DeclaredResource& resource : resources) {
        if (resource.shape.resource_class == wanted) module_.resources.push_back(describe(resource));
      }
    }
  }

  reflection::Resource describe(const DeclaredResource& declared) {
    const ResourceShape& shape = declared.shape;
    const ReflectedKind kind = reflected_kind(shape.kind);
    reflection::Resource resource{.name = std::string(declared.name),
                                  .kind = kind.kind,
                                  .dimension = kind.dimension,
                                  .is_writable = shape.resource_class == ResourceClass::Uav,
                                  .has_counter = shape.has_counter,
                                  .count = declared.count == Resource::kUnbounded ? 0 : declared.count,
                                  .rank = declared.rank,
                                  .id = declared.id,
                                  .size = shape.size};
    if (declared.space != Resource::kUnbound) resource.space = declared.space;
    if (declared.first != Resource::kUnbound) resource.slot = declared.first;
    if (holds_texels(shape.kind)) {
      const bitcode::TypeId texel = declared.type ? program_.part(declared.type, 0) : declared.type;
      resource.scalar = annotations_.scalar(shape.component_type);
      resource.normalization = Annotations::normalization(shape.component_type);
      resource.components = texel && program_[texel].code == bitcode::TypeCode::Vector ? program_.part_count(texel) : 1;
      resource.samples = shape.parameter;
    } else if (declared.type && is_structured(shape.kind)) {
      std::vector<reflection::Member> wrapped = annotations_.members(declared.type, Packing::Natural);
      if (!wrapped.empty()) resource.element = std::move(wrapped[0].type);
    } else if (declared.type && holds_rows(shape.kind)) {
      add_members(declared.type, resource);
    }
    return resource;
  }

  void add_members(bitcode::TypeId type, reflection::Resource& buffer) {
    const std::optional<Node>& annotation = annotations_.of(type);
    buffer.members = annotations_.members(type, Packing::Rows);
    for (size_t i = 0; annotation && i < buffer.members.size(); ++i) {
      reflection::Member& member = buffer.members[i];
      member.is_used = !records_use_ || buffer.members.size() == 1 ||
                       (*annotation)[i + 1].tagged(FieldTag::IsUsed).number_or_zero() != 0;
      if (buffer.kind == reflection::ResourceKind::TextureBuffer)
        buffer.size = std::max(buffer.size, member.offset + member.type.size);
    }
    buffer.size = round_up(buffer.size, kRowBytes);
  }

  void add_library(const std::optional<Input>& part) {
    for (size_t i = 1; const Node fields{program_, "dx.entryPoints", i}; ++i) {
      add_entry_point(i, enumerator(fields[kEntryProperties].tagged(EntryTag::Stage), reflection::Stage::Node));
    }
    if (!part) return;
    const RuntimeData data(*part);
    std::vector<EntryPoint>& entries = module_.entry_points;
    for (const Input& row : data.rows(RuntimeData::Section::Functions)) {
      const auto field = [&](size_t index) { return row.word(4 * index); };
      const std::string_view symbol = data.text(field(RuntimeData::kSymbol));
      const auto shader = std::ranges::find(entries, symbol, &EntryPoint::symbol);
      EntryPoint& entry = shader != entries.end() ? *shader : entries.emplace_back();
      entry.name = unmangled(symbol);
      entry.symbol = symbol;
      entry.features = uint64_t{field(RuntimeData::kHighFeatures)} << 32 | field(RuntimeData::kLowFeatures);
      entry.resources = data.list(field(RuntimeData::kResources));
      for (const uint32_t index : entry.resources) {
        if (index >= module_.resources.size()) row.fail(0, "'{}' uses a resource that is not declared", entry.name);
      }
    }
  }

  EntryPoint& add_entry_point(size_t index, reflection::Stage stage) {
    const Node fields(program_, "dx.entryPoints", index);
    EntryPoint& entry = module_.entry_points.emplace_back();
    entry.symbol = fields[kEntryName].text();
    entry.name = unmangled(entry.symbol);
    entry.stage = stage;
    entry.inputs = varyings(kInputSignature, index);
    entry.outputs = varyings(kOutputSignature, index);
    entry.patch_constants = varyings(kPatchConstantSignature, index);
    entry.early_depth_stencil = declared_flags(program_, index).has(ShaderFlag::EarlyDepthStencil);
    read_settings(fields[kEntryProperties], entry);
    return entry;
  }

  std::vector<reflection::Varying> varyings(SignatureKind kind, size_t entry) const {
    std::vector<reflection::Varying> varyings;
    for (const DeclaredElement& element : declared_elements(program_, kind, entry)) {
      varyings.push_back({std::string(element.name), element.indices,
                          std::string(ir::kSystemValueNames[static_cast<size_t>(element.system_value)]),
                          annotations_.scalar(element.component_type), element.columns,
                          element.start_row == Element::kNoRow ? std::nullopt : std::optional(element.start_row),
                          element.start_column, records_use_ ? element.used : (1U << element.columns) - 1,
                          element.stream});
    }
    return varyings;
  }

  static void read_settings(const Node& properties, EntryPoint& entry) {
    using reflection::Primitive;
    if (const Node threads = properties.tagged(EntryTag::Threads)) entry.threads = three_numbers(threads);
    if (const Node fields = properties.tagged(EntryTag::Amplification)) entry.threads = three_numbers(fields[0]);
    if (const Node fields = properties.tagged(EntryTag::Mesh)) {
      entry.threads = three_numbers(fields[0]);
      entry.max_vertices = fields[1].number();
      entry.max_primitives = fields[2].number();
      entry.output_primitive = static_cast<Primitive>(fields[3].number_up_to(2) + 1);
    }
    if (const Node fields = properties.tagged(EntryTag::Geometry)) {
      constexpr auto kPatchOfNone = static_cast<uint32_t>(Primitive::Patch) - 1;
      entry.input_primitive = static_cast<Primitive>(std::min(fields[0].number(), kPatchOfNone + 1));
      entry.input_control_points = std::max(fields[0].number(), kPatchOfNone) - kPatchOfNone;
      entry.max_vertices = fields[1].number();
      entry.output_primitive = static_cast<Primitive>((fields[3].number_up_to(5) + 1) / 2);
      entry.instances = fields[4].number();
    }
    if (const Node fields = properties.tagged(EntryTag::Domain)) {
      entry.domain = enumerator(fields[0], reflection::Domain::Quad);
      entry.input_control_points = fields[1].number();
    }
    if (const Node fields = properties.tagged(EntryTag::Hull)) {
      entry.input_control_points = fields[1].number();
      entry.output_control_points = fields[2].number();
      entry.domain = enumerator(fields[3], reflection::Domain::Quad);
      entry.partitioning = enumerator(fields[4], reflection::Partitioning::FractionalEven);
      entry.tessellator_output = enumerator(fields[5], reflection::TessellatorOutput::TriangleCounterclockwise);
    }
  }

  const Program& program_;
  Annotations annotations_;
  bool records_use_;
  reflection::Module module_;
};

reflection::Module reflect_part(const Input& part, const std::optional<Input>& runtime_data) {
  const Program program = read_program(bitcode_of(part));
  return Reflector(program).run(runtime_data);
}

}  // namespace

reflection::Module reflect(std::string_view bytes, Diagnostics& diagnostics) {
  constexpr size_t kHeaderBytes = 8;
  if (is_pdb(bytes)) return reflect(container_of_pdb(bytes, diagnostics), diagnostics);
  if (is_container(bytes)) {
    const Container container(bytes, diagnostics);
    const std::optional<Input> part = container.find("STAT");
    const bool is_module = part && part->bytes().substr(std::min(kHeaderBytes, part->size())).starts_with("DXIL");
    return reflect_part(is_module ? *part : container.program(), container.find("RDAT"));
  }
  const Input whole(bytes, diagnostics);
  if (bytes.substr(std::min(kHeaderBytes, bytes.size())).starts_with("DXIL")) return reflect_part(whole, {});
  if (!bytes.starts_with("STAT") && !bytes.starts_with("DXIL") && !bytes.starts_with("ILDB"))
    diagnostics.fatal({}, "the input is neither DXIL nor SPIR-V; HLSL needs a profile, as in -T ps_6_0");
  const auto part_at = [&](size_t offset) {
    return whole.as_part(bytes.substr(offset, 4)).slice(offset + kHeaderBytes, whole.word(offset + 4), "it");
  };
  const Input part = part_at(0);
  const size_t next = kHeaderBytes + part.size();
  return reflect_part(part, bytes.substr(next).starts_with("RDAT") ? std::optional(part_at(next)) : std::nullopt);
}

}  // namespace sheen::dxil
