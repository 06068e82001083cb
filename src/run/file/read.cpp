#include "run/file/read.h"

#include "base/numbers.h"
#include "kernel/abi.h"
#include "run/file/sections.h"

namespace sheen::run {
namespace file {
namespace {

constexpr uint32_t kLastPushOffset = 4096;

struct StageName {
  std::string_view name;
  ir::Stage stage;
};
constexpr StageName kStageNames[] = {
    {"Compute", ir::Stage::Compute}, {"Vertex", ir::Stage::Vertex},     {"Hull", ir::Stage::Hull},
    {"Domain", ir::Stage::Domain},   {"Geometry", ir::Stage::Geometry}, {"Pixel", ir::Stage::Pixel},
};

Stage read_stage(const Node& node) {
  node.allow_keys({"Stage", "Entry", "SpecializationConstants"});
  Stage stage{node["Entry"].as_name(), node["Stage"].row_of(kStageNames).stage};
  for (const Node& item : node.items_of("SpecializationConstants")) {
    item.allow_keys({"ConstantID", "Type", "Value"});
    const uint32_t id = item["ConstantID"].integer();
    if (std::ranges::count(stage.specializations, id, &Constant::id) != 0) item.fail("constant {} is given twice", id);
    const Format& format = item["Type"].row_of(kFormats);
    stage.specializations.push_back({id});
    append_channel(stage.specializations.back().value, format, item["Value"].channel(format));
  }
  return stage;
}

void read_stages(const Node& list, Pipeline& pipeline) {
  const auto count = [&](ir::Stage stage) { return std::ranges::count(pipeline.stages, stage, &Stage::stage); };
  for (const Node& node : list.items()) {
    pipeline.stages.push_back(read_stage(node));
    if (count(pipeline.stages.back().stage) > 1) node.fail("there is a {} stage already", node["Stage"].text());
  }
  if (count(ir::Stage::Compute) != 0 ? pipeline.stages.size() != 1 : count(ir::Stage::Vertex) == 0) {
    list.fail("a pipeline has a Compute stage alone, or a Vertex stage and those that follow it");
  }
}

Sampler read_sampler(const Node& node) {
  node.allow_keys({"Name", "Kind", "MinFilter", "MagFilter", "MipFilter", "Address", "MinLOD", "MaxLOD", "MipLODBias",
                   "ComparisonOp"});
  Sampler sampler{node["Name"].as_name()};
  kernel::library::Sampler& state = sampler.state;
  const Words filters{"Nearest", "Linear"};
  node.read("MinFilter", state.min_filter, filters);
  node.read("MagFilter", state.mag_filter, filters);
  node.read("MipFilter", state.mip_filter, filters);
  for (Address& axis : state.address) node.read("Address", axis, {"Clamp", "Border", "MirrorOnce", "Repeat", "Mirror"});
  node.read("MinLOD", state.min_lod);
  node.read("MaxLOD", state.max_lod);
  node.read("MipLODBias", state.lod_bias);
  if (!(state.min_lod <= state.max_lod)) node.fail("MinLOD cannot be above MaxLOD");

  bool compares = false;
  node.read("Kind", compares, {"Sampler", "SamplerComparison"});
  node.read("ComparisonOp", state.comparison,
            {"Never", "Less", "Equal", "LessEqual", "Greater", "NotEqual", "GreaterEqual", "Always"});
  if (compares != (state.comparison != Comparison::Never)) {
    node.fail("the Kind SamplerComparison and a ComparisonOp other than Never need each other");
  }
  return sampler;
}

// All stages share one block.
void read_push_constants(const Node& node, Bytes& block) {
  node.allow_keys({"Stage", "Values"});
  node["Stage"].row_of(kStageNames);
  for (const Node& value : node["Values"].items()) {
    value.allow_keys({"Format", "Offset", "Data"});
    const uint32_t offset = value["Offset"].integer(0, kLastPushOffset);
    const Bytes bytes = value["Data"].channels(value["Format"].row_of(kFormats));
    block.resize(std::max(block.size(), round_up(offset + bytes.size(), 4)));
    std::ranges::copy(bytes, block.begin() + offset);
  }
}

void read_dispatch(const Node& root, Pipeline& pipeline) {
  root.refuse({"Bindings"}, "is for draws");
  const std::optional<Node> parameters = root.find("DispatchParameters");
  if (!parameters) return;
  parameters->allow_keys({"DispatchGroupCount"});
  std::ranges::transform((*parameters)["DispatchGroupCount"].items(3), pipeline.groups.begin(),
                         [](const Node& count) { return count.integer(0, kernel::kMostGroups); });
}

Result read_result(const Node& node, const Pipeline& pipeline) {
  node.allow_keys({"Result", "Rule", "Actual", "Expected", "ULPT", "Epsilon", "DenormMode", "ZeroTolerance"});
  Result result{node["Result"].as_name(),
                static_cast<Rule>(node["Rule"].choice({"BufferExact", "BufferFloatULP", "BufferFloatEpsilon"})),
                &node["Actual"].lookup(pipeline.buffers, "buffer"),
                &node["Expected"].lookup(pipeline.buffers, "buffer")};
  if (result.actual == result.expected) node["Expected"].fail("a buffer always equals itself, so this cannot fail");
  if (result.rule != Rule::Ulps) node.refuse({"ULPT", "ZeroTolerance"}, "is for the Rule BufferFloatULP");
  if (result.rule != Rule::Epsilon) node.refuse({"Epsilon"}, "is for the Rule BufferFloatEpsilon");
  if (result.rule == Rule::Exact) {
    node.refuse({"DenormMode"}, "is not for the Rule BufferExact");
    return result;
  }

  const Format& actual = result.actual->format;
  const Format& expected = result.expected->format;
  if (actual.number != Number::Float || expected.number != Number::Float || actual.size != expected.size) {
    node["Rule"].fail("this rule compares floats of one size, not {} and {}", actual.name, expected.name);
  }
  if (result.rule == Rule::Ulps) result.ulps = node["ULPT"].integer();
  if (result.rule == Rule::Epsilon) result.epsilon = node["Epsilon"].real();
  node.read("ZeroTolerance", result.zero_tolerance);
  if (const std::optional<Node> mode = node.find("DenormMode")) {
    result.may_flush_denormals = mode->choice({"Any", "FTZ", "Preserve"}) == 0;
  }
  return result;
}

Pipeline read_root(const Node& root) {
  root.refuse({"RuntimeSettings"}, "is not supported: bind root constants and descriptors under DescriptorSets");
  root.refuse({"RayTracingPipelineConfig", "HitGroups", "ShaderBindingTable"},
              "is not supported: Sheen runs ray queries, but no ray-tracing pipelines");
  root.allow_keys({"Shaders", "Buffers", "Samplers", "AccelerationStructures", "DescriptorSets", "PushConstants",
                   "DispatchParameters", "Bindings", "Results"});
  Pipeline pipeline;
  read_stages(root["Shaders"], pipeline);
  const std::vector<Node> buffers = root.items_of("Buffers");
  check_filled_memory(buffers);
  for (const Node& node : buffers) add_named(pipeline.buffers, read_buffer(node), node);
  for (const Node& node : root.items_of("Samplers")) add_named(pipeline.samplers, read_sampler(node), node);
  if (const std::optional<Node> node = root.find("AccelerationStructures")) {
    read_acceleration_structures(*node, pipeline);
  }
  read_descriptor_sets(root, pipeline);
  for (const Node& node : root.items_of("PushConstants")) read_push_constants(node, pipeline.push_constants);
  pipeline.stages[0].stage == ir::Stage::Compute ? read_dispatch(root, pipeline) : read_draw(root, pipeline);
  for (const Node& node : root.items_of("Results")) pipeline.results.push_back(read_result(node, pipeline));
  return pipeline;
}

}  // namespace
}  // namespace file

Pipeline read_pipeline(const std::string& path, Session& session) {
  file::Document document{session};
  return file::read_root(file::Node::parse(path, document));
}

}  // namespace sheen::run
