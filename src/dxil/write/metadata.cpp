#include "dxil/write/metadata.h"

#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "dxil/bitcode/sizes.h"
#include "dxil/container/bytes.h"
#include "dxil/container/container.h"
#include "dxil/write/resource_types.h"

namespace sheen::dxil {
namespace {

using bitcode::MetadataId;
using ir::Stage;
using Nodes = SmallVector<MetadataId, 32>;

using FunctionAttributes = SmallVector<bitcode::FunctionAttribute, 2>;

FunctionAttributes attributes_of(const Options& options, const ir::StageSettings& settings) {
  FunctionAttributes attributes;
  if (options.denormals != Denormals::Any) {
    attributes.push_back(
        {.key = "fp32-denorm-mode", .value = options.denormals == Denormals::Preserve ? "preserve" : "ftz"});
  }
  if (settings.wave_ops_include_helper_lanes) attributes.push_back({.key = "waveops-include-helper-lanes"});
  return attributes;
}

class Describer {
 public:
  Describer(const ir::Module& module, const Shader& shader, Layouts& layouts, const Reflection* reflection,
            bitcode::Module& output, Linkage* linkage = nullptr)
      : module_(module),
        shader_(shader),
        settings_(shader.settings),
        layouts_(layouts),
        reflection_(reflection),
        output_(output),
        linkage_(linkage),
        resource_types_(module, layouts, reflection != nullptr ? &reflection->used_fields : nullptr, output_) {}

  // A library's first entry is the library itself, and its shaders follow.
  void run(const Options& options, const Nodes& shaders = {}) {
    output_.triple = bitcode::kTriple;
    output_.data_layout = module_.has_native_16bit ? bitcode::kNative16BitLayout : bitcode::kMinimumPrecisionLayout;
    const MetadataId entry = linkage_ != nullptr ? MetadataId{} : declare_functions(options);

    const uint32_t minor = shader_.profile.minor;
    output_.name_metadata("llvm.ident", {output_.node({output_.string("Sheen")})});
    output_.name_metadata("dx.version", {numbers({1, minor})});
    const bool is_only_reflection = reflection_ != nullptr && !reflection_->has_code;
    // Version 0.0 says that no validator will read it.
    output_.name_metadata(
        "dx.valver",
        {is_only_reflection || !options.is_for_validator ? numbers({0, 0}) : numbers({1, shader_.validator_minor})});
    const MetadataId stage = output_.string(ir::info(shader_.profile.stage).prefix);
    output_.name_metadata("dx.shaderModel", {output_.node({stage, number(6), number(written_minor(shader_.profile))})});
    const MetadataId resources = describe_resources();
    if (resources) output_.name_metadata("dx.resources", {resources});
    if (const MetadataId types = resource_types_.annotations()) output_.name_metadata("dx.typeAnnotations", {types});
    if (const MetadataId tables = describe_dependencies()) output_.name_metadata("dx.viewIdState", {tables});
    Nodes entries{
        output_.node({entry, output_.string(shader_.name), describe_signatures(), resources, describe_properties()})};
    entries.append(shaders);
    output_.named_metadata.push_back({"dx.entryPoints", output_.arena.copy(entries)});
    if (is_only_reflection) output_.name_metadata("dx.counters", {describe_statistics()});
  }

  MetadataId describe_shader(bitcode::Value function, bitcode::Value patch_function,
                             std::span<const uint8_t> root_signature) {
    if (patch_function) patch_function_ = output_.value(patch_function);
    root_signature_ = root_signature;
    return output_.node(
        {output_.value(function), output_.string(shader_.name), describe_signatures(), {}, describe_properties()});
  }

 private:
  MetadataId number(uint32_t value) { return output_.value(output_.i32(value)); }
  MetadataId sized(uint32_t width, uint64_t value) {
    return output_.value(output_.scalar(output_.integer_type(width), value));
  }
  MetadataId flag(bool is_set) { return sized(1, is_set ? 1 : 0); }
  MetadataId numbers(std::initializer_list<uint32_t> values) {
    Nodes nodes;
    for (const uint32_t value : values) nodes.push_back(number(value));
    return output_.node(nodes);
  }
  MetadataId unless_empty(const Nodes& nodes) { return nodes.empty() ? MetadataId{} : output_.node(nodes); }
  void add_tagged(Nodes& list, uint32_t tag, MetadataId value) { list.append(Nodes{number(tag), value}); }
  void add_tagged(Nodes& list, EntryTag tag, MetadataId value) { add_tagged(list, static_cast<uint32_t>(tag), value); }

  MetadataId describe_statistics() {
    Nodes list;
    for (size_t i = 0; i < reflection_->statistics.size(); ++i) {
      if (const uint32_t count = reflection_->statistics[i])
        list.append(Nodes{output_.string(kStatisticNames[i]), number(count)});
    }
    return output_.node(list);
  }

  void add_library_properties(Nodes& list) {
    const Stage stage = shader_.profile.stage;
    add_tagged(list, EntryTag::Stage, number(static_cast<uint32_t>(stage)));
    if (stage >= Stage::AnyHit && stage <= Stage::Callable)
      add_tagged(list, EntryTag::PayloadSize, number(shader_.ray_data_bytes));
    if (stage == Stage::AnyHit || stage == Stage::ClosestHit)
      add_tagged(list, EntryTag::AttributeSize, number(shader_.attribute_bytes));
    if (stage == Stage::Node) add_node_properties(list);
    if (root_signature_.empty() || shader_.validator_minor < 7) return;
    const std::vector<uint64_t> bytes(root_signature_.begin(), root_signature_.end());
    const bitcode::TypeId type = output_.array_type(output_.integer_type(8), count_of(bytes));
    add_tagged(list, EntryTag::RootSignature,
               output_.node({output_.value(
                   output_.constant({.type = type, .code = bitcode::ConstantCode::Data, .data = bytes}))}));
  }

  MetadataId declare_functions(const Options& options) {
    const FunctionAttributes attributes = attributes_of(options, settings_);
    const bitcode::TypeId type = output_.function_type(output_.type(bitcode::TypeCode::Void), {});
    const MetadataId entry = output_.value(output_.add_function(shader_.name, type, attributes));
    if (const ir::FunctionId id = module_.entry_points[0].patch_constant_function) {
      patch_function_ = output_.value(output_.add_function(module_.functions[id].name, type, attributes));
    }
    return entry;
  }

  MetadataId describe_resources() {
    if (shader_.resources.empty()) return {};
    std::array<Nodes, kRegisterLetters.size()> classes;
    const MetadataId no_name = output_.string("");
    for (const Resource& resource : shader_.resources) {
      const bitcode::TypeId type = resource_types_.type_of(resource);
      const bitcode::Value symbol = linkage_ != nullptr ? linkage_->declare_resource(resource, type)
                                                        : output_.undefined(output_.pointer_type(type));
      Nodes fields{number(resource.id),
                   output_.value(symbol),
                   reflection_ != nullptr || linkage_ != nullptr ? output_.string(module_.globals[resource.global].name)
                                                                 : no_name,
                   number(resource.space),
                   number(resource.first),
                   number(resource.count)};
      add_class_fields(resource, fields);
      fields.push_back(describe_format(resource));
      classes[static_cast<size_t>(resource.resource_class)].push_back(output_.node(fields));
    }
    Nodes lists;
    for (const Nodes& list : classes) lists.push_back(unless_empty(list));
    return output_.node(lists);
  }

  void add_class_fields(const Resource& resource, Nodes& fields) {
    const ir::ResourceType& type = resource.type;
    switch (resource.resource_class) {
      case ResourceClass::Cbv:
        return fields.push_back(number(resource.buffer_size.value_or(layouts_.rows.size(type.element))));
      case ResourceClass::Sampler: return fields.push_back(number(type.kind == ir::ResourceKind::Sampler ? 0 : 1));
      case ResourceClass::Srv: return fields.append(Nodes{number(kind_info(type.kind).number), number(type.parameter)});
      case ResourceClass::Uav:
        return fields.append(Nodes{number(kind_info(type.kind).number), flag(resource.coherence == Coherence::Global),
                                   flag(resource.has_counter),
                                   flag(type.access == ir::ResourceAccess::RasterizerOrdered)});
    }
  }

  MetadataId describe_format(const Resource& resource) {
    enum : uint8_t { kComponentType, kStride, kFeedbackKind, kHas64BitAtomics, kIsReorderCoherent };
    const ir::ResourceType& type = resource.type;
    Nodes list;
    const auto add = [&](uint32_t tag, uint32_t value) { add_tagged(list, tag, number(value)); };
    if (is_structured(type.kind)) add(kStride, layouts_.natural.size(type.element));
    if (is_feedback(type.kind)) add(kFeedbackKind, type.parameter);
    if (holds_texels(type.kind)) add(kComponentType, texel_type(module_.types, type));
    if (type.kind == ir::ResourceKind::TextureBuffer) add(kComponentType, component_type(ir::Scalar::U32));
    if (type.kind == ir::ResourceKind::AccelerationStructure) add(kComponentType, component_type(ir::Scalar::I32));
    if (resource.has_64bit_atomics) add(kHas64BitAtomics, 1);
    if (resource.coherence == Coherence::Reorder) add_tagged(list, kIsReorderCoherent, flag(true));
    return unless_empty(list);
  }

  MetadataId describe_element(uint32_t id, const Element& element) {
    enum : uint8_t { kStream = 0, kIndexedMask = 2, kUsedMask = 3 };
    Nodes indices;
    for (uint32_t row = 0; row < element.rows; ++row) indices.push_back(number(element.index(row)));
    Nodes extras;
    if (element.stream != 0) add_tagged(extras, kStream, number(element.stream));
    if (element.indexed != 0) add_tagged(extras, kIndexedMask, number(element.indexed));
    if (element.used != 0 && (shader_.validator_minor >= 5 || (reflection_ != nullptr && !reflection_->has_code)))
      add_tagged(extras, kUsedMask, number(element.used));
    return output_.node({number(id), output_.string(element.name), sized(8, component_type(element.scalar)),
                         sized(8, info(element.system_value).metadata_number), output_.node(indices),
                         sized(8, static_cast<uint64_t>(element.interpolation)), number(element.rows),
                         sized(8, element.columns), number(element.start_row),
                         sized(8, element.is_packed() ? element.start_column : UINT8_MAX), unless_empty(extras)});
  }

  MetadataId describe_signatures() {
    const Signatures& signatures = shader_.signatures;
    Nodes lists;
    for (const Signature* signature : {&signatures.input, &signatures.output, &signatures.patch_constant}) {
      Nodes elements;
      for (const Element& element : signature->elements) elements.push_back(describe_element(elements.size(), element));
      lists.push_back(unless_empty(elements));
    }
    return lists[0] || lists[1] || lists[2] ? output_.node(lists) : MetadataId{};
  }

  MetadataId describe_dependencies() {
    const Dependencies& dependencies = shader_.dependencies;
    if (dependencies.streams.empty() || shader_.validator_minor < 1) return {};
    std::vector<uint64_t> words{dependencies.streams[0].inputs};
    const auto add_table = [&](uint32_t extent, const DependencyTable& table, bool has_view_mask) {
      words.push_back(extent);
      if (has_view_mask) words.insert(words.end(), table.on_view.begin(), table.on_view.end());
      words.insert(words.end(), table.on_inputs.begin(), table.on_inputs.end());
    };
    const bool uses_view = shader_.flags.has(ShaderFlag::ViewId);
    for (const DependencyTable& table : dependencies.streams) add_table(table.outputs, table, uses_view);
    if (shader_.tessellates() || shader_.is(Stage::Mesh)) {
      add_table(shader_.signatures.patch_constant.components(), dependencies.patch_constants,
                uses_view && shader_.writes_third_signature());
    }
    if (std::ranges::max(words) == 0) return {};  // Microsoft's reader fails on that.
    const bitcode::TypeId type = output_.array_type(output_.integer_type(32), static_cast<uint32_t>(words.size()));
    return output_.node(
        {output_.value(output_.constant({.type = type, .code = bitcode::ConstantCode::Data, .data = words}))});
  }

  MetadataId describe_node_id(std::string_view name, uint32_t index) {
    return output_.node({output_.string(name), number(index)});
  }

  MetadataId describe_record(const Port& port) {
    enum : uint8_t { kSize, kGrid, kAlignment };
    Nodes list;
    add_tagged(list, kSize, number(port.record_bytes));
    if (port.grid.components != 0)
      add_tagged(list, kGrid, numbers({port.grid.offset, port.grid.component_type, port.grid.components}));
    add_tagged(list, kAlignment, number(port.record_alignment));
    return output_.node(list);
  }

  MetadataId describe_port(const Port& port) {
    enum : uint8_t { kNode, kFlags, kRecord, kMaxRecords, kSharedLimit, kArraySize, kSparse };
    const ir::NodePort& declared = port.declared;
    Nodes list;
    add_tagged(list, kFlags, number(port.flags));
    if (port.record_bytes != 0) add_tagged(list, kRecord, describe_record(port));
    if (declared.is_output || declared.max_records != 0) add_tagged(list, kMaxRecords, number(declared.max_records));
    if (declared.array_size != 0) add_tagged(list, kArraySize, number(declared.array_size));
    if (declared.shares_limit_with) add_tagged(list, kSharedLimit, number(*declared.shares_limit_with));
    if (declared.is_sparse) add_tagged(list, kSparse, flag(true));
    if (!declared.node.empty()) add_tagged(list, kNode, describe_node_id(declared.node, declared.node_index));
    return output_.node(list);
  }

  void add_node_properties(Nodes& list) {
    enum : uint8_t {
      kLaunch = 13,
      kProgramEntry,
      kNode,
      kRootTable,
      kSharedInput,
      kGrid,
      kRecursion,
      kInputs,
      kOutputs,
      kMaxGrid
    };
    const ir::NodeSettings& node = settings_.node;
    add_tagged(list, kLaunch, number(static_cast<uint32_t>(node.launch)));
    if (node.is_program_entry) add_tagged(list, kProgramEntry, flag(true));
    add_tagged(list, kNode, describe_node_id(node.name, node.index));
    add_tagged(list, kRootTable, number(node.root_table_index.value_or(UINT32_MAX)));
    if (!node.shared_input.empty())
      add_tagged(list, kSharedInput, describe_node_id(node.shared_input, node.shared_input_index));
    for (const auto& [tag, grid] : {std::pair{kGrid, node.grid}, std::pair{kMaxGrid, node.max_grid}}) {
      if (grid[0] != 0) add_tagged(list, tag, numbers({grid[0], grid[1], grid[2]}));
    }
    if (node.max_recursion != 0) add_tagged(list, kRecursion, number(node.max_recursion));
    Nodes inputs;
    Nodes outputs;
    for (const Port& port : shader_.ports) (port.declared.is_output ? outputs : inputs).push_back(describe_port(port));
    if (!inputs.empty()) add_tagged(list, kInputs, output_.node(inputs));
    if (!outputs.empty()) add_tagged(list, kOutputs, output_.node(outputs));
  }

  MetadataId describe_threads() { return numbers({settings_.threads[0], settings_.threads[1], settings_.threads[2]}); }

  MetadataId describe_properties() {
    Nodes list;
    if (!shader_.flags.empty()) add_tagged(list, EntryTag::Flags, sized(64, shader_.flags.bits()));
    if (linkage_ != nullptr && !shader_.is(Stage::Library)) add_library_properties(list);
    const auto domain = static_cast<uint32_t>(settings_.domain);
    if (shader_.is(Stage::Geometry)) {
      add_tagged(list, EntryTag::Geometry,
                 numbers({shader_.input_primitive(), settings_.max_vertices, shader_.stream_mask(),
                          shader_.output_topology(), settings_.instances}));
    } else if (shader_.is(Stage::Domain)) {
      add_tagged(list, EntryTag::Domain, numbers({domain, settings_.input_control_points}));
    } else if (shader_.is(Stage::Hull)) {
      const bitcode::Value factor =
          output_.scalar(output_.type(bitcode::TypeCode::Float), std::bit_cast<uint32_t>(settings_.max_tess_factor));
      add_tagged(list, EntryTag::Hull,
                 output_.node({patch_function_, number(settings_.input_control_points),
                               number(settings_.output_control_points), number(domain),
                               number(static_cast<uint32_t>(settings_.partitioning)),
                               number(static_cast<uint32_t>(settings_.tessellator_output)), output_.value(factor)}));
    } else if (shader_.is(Stage::Mesh)) {
      add_tagged(list, EntryTag::Mesh,
                 output_.node({describe_threads(), number(settings_.max_vertices), number(settings_.max_primitives),
                               number(shader_.mesh_topology()), number(shader_.payload_bytes)}));
    } else if (shader_.is(Stage::Amplification)) {
      add_tagged(list, EntryTag::Amplification, output_.node({describe_threads(), number(shader_.payload_bytes)}));
    } else if (shader_.is(Stage::Compute) || shader_.is(Stage::Node)) {
      add_tagged(list, EntryTag::Threads, describe_threads());
      const auto& [least, most, preferred] = settings_.wave_size;
      if (least != 0 && shader_.profile.minor < 8) add_tagged(list, EntryTag::WaveSize, numbers({least}));
      if (least != 0 && shader_.profile.minor >= 8)
        add_tagged(list, EntryTag::WaveSizeRange, numbers({least, most, preferred}));
    }
    return unless_empty(list);
  }

  const ir::Module& module_;
  const Shader& shader_;
  const ir::StageSettings& settings_;
  Layouts& layouts_;
  const Reflection* reflection_;
  bitcode::Module& output_;
  Linkage* linkage_;
  ResourceTypes resource_types_;
  MetadataId patch_function_;
  std::span<const uint8_t> root_signature_;
};

}  // namespace

Reflection reflection_of(const bitcode::Module& program, const UsedFields& used_fields) {
  return {used_fields, count_instructions(program)};
}

bitcode::Module describe(const ir::Module& module, const Shader& shader, const Options& options, Layouts& layouts,
                         const Reflection* reflection) {
  bitcode::Module output;
  Describer(module, shader, layouts, reflection, output).run(options);
  return output;
}

void describe_library(const ir::Module& module, const Library& library, const Options& options, Layouts& layouts,
                      const Reflection* reflection, Linkage& linkage, bitcode::Module& output) {
  std::vector<bitcode::Value> functions;
  for (const LibraryFunction& function : library.functions) {
    // Reflection has no use for parameters, whose structs would take the names of those in buffers.
    const bitcode::TypeId type =
        linkage.function_type(reflection != nullptr ? Linkage::Globals{} : function.parameters);
    FunctionAttributes attributes = attributes_of(options, function.settings);
    if (function.is_noinline) attributes.push_back({bitcode::Attribute::NoInline});
    functions.push_back(output.add_function(function.symbol, type, attributes));
    if (reflection != nullptr) continue;
    linkage.note_defined(function.symbol, functions.back());
    if (function.is_internal) output.functions[functions.back().index()].linkage = bitcode::Linkage::Internal;
  }
  Nodes shaders;
  for (const LibraryShader& entry : library.shaders) {
    const bitcode::Value patch_function =
        entry.patch_constant_function ? functions[*entry.patch_constant_function] : bitcode::Value{};
    shaders.push_back(Describer(module, entry.shader, layouts, nullptr, output, &linkage)
                          .describe_shader(functions[entry.function], patch_function, entry.root_signature));
  }
  Describer(module, library.whole, layouts, reflection, output, &linkage).run(options, shaders);
}

}  // namespace sheen::dxil
