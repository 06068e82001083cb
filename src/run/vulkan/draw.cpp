#include "run/vulkan/draw.h"

#include <cstdlib>

#include "base/text.h"

namespace sheen::run::vulkan {
namespace {

constexpr std::string_view kInputPrefix = "in.var.";  // Before the semantic, in the names that compilers give.

// By Topology.
constexpr VkPrimitiveTopology kTopologies[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                               VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_PATCH_LIST};

struct Semantic {
  explicit Semantic(std::string_view text)
      : name(text.substr(0, text.find_last_not_of("0123456789") + 1)),
        index(std::strtoul(std::string(text.substr(name.size())).c_str(), nullptr, 10)) {}

  bool operator==(const Semantic& other) const { return index == other.index && equal_ignoring_case(name, other.name); }

  std::string name;
  unsigned long index;
};

// By its semantic or, if the module has lost its names, by its place in the list.
const Attribute& find_attribute(const Draw& draw, const Input& input, uint32_t row, Diagnostics& diagnostics) {
  const SourceLoc loc = draw.attributes.empty() ? SourceLoc{} : draw.attributes[0].loc;
  if (!input.name.starts_with(kInputPrefix)) {
    if (input.location + row < draw.attributes.size()) return draw.attributes[input.location + row];
    diagnostics.fatal(loc, "the vertex shader reads location {}, but there are {} VertexAttributes",
                      input.location + row, draw.attributes.size());
  }
  Semantic semantic(input.name.substr(kInputPrefix.size()));
  semantic.index += row;
  for (const Attribute& attribute : draw.attributes) {
    if (Semantic(attribute.name) == semantic) return attribute;
  }
  diagnostics.fatal(loc, "the vertex shader reads {}{}, which is not among the VertexAttributes", semantic.name,
                    semantic.index);
}

VkRenderingAttachmentInfo attachment(const Image& image, VkAttachmentLoadOp load) {
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = image.view,
          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
          .loadOp = load,
          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
          .clearValue = {.depthStencil = {1, 0}}};
}

}  // namespace

DrawPass::DrawPass(Gpu& gpu, Storage& storage, const Draw& draw) : gpu_(gpu), draw_(draw) {
  const Extent& extent = *draw.render_target->extent;
  area_ = {{}, {extent.width, extent.height}};
  if (!draw.depth_target) {
    own_depth_ = {*draw.render_target, kDepth32, 1, 0, extent, {Bytes(extent.texel_count() * kDepth32.size)}};
  }
  color_ = storage.image(*draw.render_target, 0, ir::ResourceKind::Texture2D, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  depth_ = storage.image(draw.depth_target ? *draw.depth_target : own_depth_, 0, ir::ResourceKind::Texture2D,
                         VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  if (draw.vertices) vertices_ = storage.bytes(*draw.vertices, 0).buffer;
}

std::vector<VkVertexInputAttributeDescription> DrawPass::match_attributes(const Module& vertex_shader) const {
  std::vector<VkVertexInputAttributeDescription> descriptions;
  for (const Input& input : vertex_shader.inputs) {
    for (uint32_t row = 0; row < input.location_count; ++row) {
      const Attribute& attribute = find_attribute(draw_, input, row, gpu_.diagnostics());
      const VkFormat format = format_of(attribute.format, attribute.channels);
      VkFormatProperties properties;
      vkGetPhysicalDeviceFormatProperties(gpu_.physical(), format, &properties);
      gpu_.require((properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT) != 0, attribute.loc,
                   "this format in a vertex");
      gpu_.require(input.location + row < gpu_.limits().maxVertexInputAttributes, attribute.loc, "so many attributes");
      descriptions.push_back({input.location + row, 0, format, attribute.offset});
    }
  }
  return descriptions;
}

VkPipeline DrawPass::make_pipeline(const Module& vertex_shader, std::span<const VkPipelineShaderStageCreateInfo> stages,
                                   VkPipelineLayout layout) const {
  const std::vector<VkVertexInputAttributeDescription> attributes = match_attributes(vertex_shader);
  const VkVertexInputBindingDescription stream{0, draw_.vertex_stride};
  const VkPipelineVertexInputStateCreateInfo input{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   .vertexBindingDescriptionCount = vertices_ ? 1U : 0U,
                                                   .pVertexBindingDescriptions = &stream,
                                                   .vertexAttributeDescriptionCount = count_of(attributes),
                                                   .pVertexAttributeDescriptions = attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = kTopologies[static_cast<size_t>(draw_.topology)]};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = draw_.control_points};
  // Upside down, so that y points up in clip space as it does in Direct3D.
  const auto height = static_cast<float>(area_.extent.height);
  const VkViewport viewport{0, height, static_cast<float>(area_.extent.width), -height, 0, 1};
  const VkPipelineViewportStateCreateInfo view{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area_};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                    .depthTestEnable = VK_TRUE,
                                                    .depthWriteEnable = VK_TRUE,
                                                    .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
  const VkPipelineColorBlendAttachmentState no_blending{.colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blending{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                     .attachmentCount = 1,
                                                     .pAttachments = &no_blending};
  const VkPipelineRenderingCreateInfo targets{
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &color_.format, depth_.format};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &targets,
                                          .stageCount = count_of(stages),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pTessellationState = draw_.control_points != 0 ? &tessellation : nullptr,
                                          .pViewportState = &view,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blending,
                                          .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  gpu_.check(vkCreateGraphicsPipelines(gpu_.device(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
             "compile the shaders");
  return gpu_.own(pipeline, vkDestroyPipeline);
}

void DrawPass::record(VkCommandBuffer commands) const {
  const VkRenderingAttachmentInfo color = attachment(color_, VK_ATTACHMENT_LOAD_OP_LOAD);
  const VkRenderingAttachmentInfo depth =
      attachment(depth_, draw_.depth_target ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR);
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = area_,
                             .layerCount = 1,
                             .colorAttachmentCount = 1,
                             .pColorAttachments = &color,
                             .pDepthAttachment = &depth};
  vkCmdBeginRendering(commands, &info);
  const VkDeviceSize start = 0;
  if (vertices_) vkCmdBindVertexBuffers(commands, 0, 1, &vertices_, &start);
  vkCmdDraw(commands, draw_.vertex_count, 1, 0, 0);
  vkCmdEndRendering(commands);
}

}  // namespace sheen::run::vulkan
