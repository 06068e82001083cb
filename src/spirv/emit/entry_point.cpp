#include "spirv/emit/entry_point.h"

#include <iterator>

namespace sheen::spirv {
namespace {

using ir::Stage;
using ir::SystemValue;
using spv::Capability;
using spv::ExecutionModel;
using Mode = spv::ExecutionMode;

// Each by the IR's enumeration of the same name.
constexpr Mode kNoMode = Mode::Max;
constexpr ExecutionModel kStages[] = {ExecutionModel::Fragment,
                                      ExecutionModel::Vertex,
                                      ExecutionModel::Geometry,
                                      ExecutionModel::TessellationControl,
                                      ExecutionModel::TessellationEvaluation,
                                      ExecutionModel::GLCompute,
                                      ExecutionModel::Max,
                                      ExecutionModel::RayGenerationKHR,
                                      ExecutionModel::IntersectionKHR,
                                      ExecutionModel::AnyHitKHR,
                                      ExecutionModel::ClosestHitKHR,
                                      ExecutionModel::MissKHR,
                                      ExecutionModel::CallableKHR};
constexpr Mode kInputPrimitives[] = {kNoMode,         Mode::InputPoints,         Mode::InputLines,
                                     Mode::Triangles, Mode::InputLinesAdjacency, Mode::InputTrianglesAdjacency};
constexpr Mode kOutputPrimitives[] = {
    kNoMode, Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip, kNoMode, kNoMode};
constexpr Mode kMeshPrimitives[] = {
    kNoMode, Mode::OutputPoints, Mode::OutputLinesEXT, Mode::OutputTrianglesEXT, kNoMode, kNoMode};
constexpr Mode kDomains[] = {kNoMode, Mode::Isolines, Mode::Triangles, Mode::Quads};
constexpr Mode kPartitionings[] = {kNoMode, Mode::SpacingEqual, kNoMode, Mode::SpacingFractionalOdd,
                                   Mode::SpacingFractionalEven};
constexpr Mode kTessellatorOutputs[] = {kNoMode, Mode::PointMode, kNoMode, Mode::VertexOrderCw, Mode::VertexOrderCcw};
constexpr Mode kFragmentTests[] = {
    Mode::PostDepthCoverage,           Mode::EarlyAndLateFragmentTestsAMD, Mode::DepthUnchanged,
    Mode::StencilRefUnchangedFrontAMD, Mode::StencilRefGreaterFrontAMD,    Mode::StencilRefLessFrontAMD,
    Mode::StencilRefUnchangedBackAMD,  Mode::StencilRefGreaterBackAMD,     Mode::StencilRefLessBackAMD};

ExecutionModel model_of(Stage stage, const Features& features) {
  const bool is_nv = features.has_nv_meshes();
  if (stage == Stage::Mesh) return is_nv ? ExecutionModel::MeshNV : ExecutionModel::MeshEXT;
  if (stage == Stage::Amplification) return is_nv ? ExecutionModel::TaskNV : ExecutionModel::TaskEXT;
  if (stage == Stage::Node) return ExecutionModel::GLCompute;
  return kStages[static_cast<size_t>(stage)];
}

class ModeWriter {
 public:
  ModeWriter(const Context& context, Assembler& out, const Varyings& varyings, const Lowered& lowered, Word function)
      : context_(context),
        settings_(context.entry.settings),
        out_(out),
        varyings_(varyings),
        lowered_(lowered),
        function_(function) {}

  void run() {
    switch (context_.entry.stage) {
      case Stage::Pixel: pixel(); break;
      case Stage::Geometry: geometry(); break;
      case Stage::Hull:
      case Stage::Domain: tessellation(); break;

      case Stage::Mesh: mesh(); [[fallthrough]];
      case Stage::Amplification:
      case Stage::Compute: compute(); break;
      case Stage::Node: node(); break;
      default: break;
    }
    const Options& options = context_.options;
    if (options.maximal_reconvergence || includes_helper_lanes()) {
      out_.features.require(Extension::MaximalReconvergence, "maximal reconvergence");
      add(kMaximallyReconverges);
    }
    if (options.ieee_strict) add(Capability::SignedZeroInfNanPreserve, Mode::SignedZeroInfNanPreserve, {32});
    if (options.denormals == Denormals::Preserve) add(Capability::DenormPreserve, Mode::DenormPreserve, {32});
    if (options.denormals == Denormals::FlushToZero) add(Capability::DenormFlushToZero, Mode::DenormFlushToZero, {32});
  }

 private:
  void add(Mode mode, Operands literals = {}) {
    if (mode == kNoMode) return;
    OperandList operands{mode};
    operands.append(literals);
    out_.add_execution_mode(spv::Op::OpExecutionMode, function_, operands);
  }
  void add(Capability capability, Mode mode, Operands literals = {}) {
    out_.features.require(capability);
    add(mode, literals);
  }

  bool includes_helper_lanes() const {
    return context_.entry.stage == Stage::Pixel && settings_.wave_ops_include_helper_lanes;
  }

  void pixel() {
    add(Mode::OriginUpperLeft);
    if (settings_.early_depth_stencil) add(Mode::EarlyFragmentTests);
    const bool raises_depth = varyings_.declares(SystemValue::DepthGreaterEqual);
    const bool lowers_depth = varyings_.declares(SystemValue::DepthLessEqual);
    if (raises_depth || lowers_depth || varyings_.declares(SystemValue::Depth)) add(Mode::DepthReplacing);
    if (raises_depth) add(Mode::DepthGreater);
    if (lowers_depth) add(Mode::DepthLess);
    fragment_tests();
    if (includes_helper_lanes()) add(kQuadControl, kRequireFullQuads);
    if (!lowered_.uses_interlock) return;
    if (varyings_.declares(SystemValue::SampleIndex)) {
      add(Capability::FragmentShaderSampleInterlockEXT, Mode::SampleInterlockOrderedEXT);
    } else if (varyings_.declares(SystemValue::ShadingRate)) {
      add(Capability::FragmentShaderShadingRateInterlockEXT, Mode::ShadingRateInterlockOrderedEXT);
    } else {
      add(Capability::FragmentShaderPixelInterlockEXT, Mode::PixelInterlockOrderedEXT);
    }
  }

  void fragment_tests() {
    using enum ir::FragmentTest;
    for (size_t i = 0; i < std::size(kFragmentTests); ++i) {
      const auto test = static_cast<ir::FragmentTest>(i);
      if (!settings_.fragment_tests.has(test)) continue;
      const bool is_stencil = test >= StencilUnchangedFront;
      if (test == PostDepthCoverage) out_.features.require(Capability::SampleMaskPostDepthCoverage);
      if (is_stencil) out_.features.require(Capability::StencilExportEXT);
      if (is_stencil || test == EarlyAndLate)
        out_.features.require(Extension::EarlyAndLateTests, "early and late tests");
      add(kFragmentTests[i]);
    }
  }

  void geometry() {
    add(Capability::Geometry, Mode::OutputVertices, {settings_.max_vertices});
    add(Mode::Invocations, {settings_.instances});
    if (settings_.input_primitive == ir::Primitive::None)
      context_.error("Vulkan has no equivalent of a geometry shader that takes a patch");
    add(kInputPrimitives[static_cast<size_t>(settings_.input_primitive)]);
    if (settings_.output_primitive == ir::Primitive::None)
      context_.error("a Vulkan geometry shader needs an output stream");
    add(kOutputPrimitives[static_cast<size_t>(settings_.output_primitive)]);
  }

  void tessellation() {
    add(Capability::Tessellation, kDomains[static_cast<size_t>(settings_.domain)]);
    if (context_.entry.stage == Stage::Domain) return;
    if (settings_.partitioning == ir::Partitioning::Pow2)
      context_.error("Vulkan has no equivalent of pow2 partitioning");
    if (settings_.output_control_points == 0)
      context_.error("a Vulkan hull shader needs at least one output control point");
    add(kPartitionings[static_cast<size_t>(settings_.partitioning)]);
    add(kTessellatorOutputs[static_cast<size_t>(settings_.tessellator_output)]);
    add(Mode::OutputVertices, {settings_.output_control_points});
  }

  void mesh() {
    add(kMeshPrimitives[static_cast<size_t>(settings_.output_primitive)]);
    add(Mode::OutputVertices, {settings_.max_vertices});
    add(Mode::OutputPrimitivesEXT, {settings_.max_primitives});
  }

  void add_with_ids(Mode mode, Operands ids) {
    OperandList operands{function_, mode};
    operands.append(ids);
    out_.execution_modes.add(spv::Op::OpExecutionModeId, operands);
  }

  void node() {
    const ir::NodeSettings& node = settings_.node;
    compute();
    if (node.launch != ir::Launch::Broadcasting) add(amdx::kCoalescing);
    add_with_ids(amdx::kShaderIndex, {out_.u32(node.index)});
    if (node.max_recursion != 0) add_with_ids(amdx::kMaxRecursion, {out_.u32(node.max_recursion)});
    if (!node.shared_input.empty())
      add_with_ids(amdx::kSharesInputWith,
                   {out_.constant_string(node.shared_input), out_.u32(node.shared_input_index)});
    for (const auto& [mode, grid] :
         {std::pair{amdx::kStaticGroups, node.grid}, std::pair{amdx::kMaxGroups, node.max_grid}}) {
      if (grid[0] != 0) add_with_ids(mode, {out_.u32(grid[0]), out_.u32(grid[1]), out_.u32(grid[2])});
    }
  }

  void compute() {
    const auto [x, y, z] = settings_.threads;
    add(Mode::LocalSize, {x, y, z});
    if (settings_.wave_size[0] != 0) {
      context_.diagnostics.warning(Warning::IgnoredAttributes, context_.entry.loc,
                                   "SPIR-V cannot hold a wave size; ask for it with VK_EXT_subgroup_size_control");
    }
    if (!lowered_.uses_quads) return;
    if (x % 4 == 0 && y == 1 && z == 1) {
      add(Capability::ComputeDerivativeGroupLinearNV, Mode::DerivativeGroupLinearNV);
    } else if (x % 2 == 0 && y % 2 == 0) {
      add(Capability::ComputeDerivativeGroupQuadsNV, Mode::DerivativeGroupQuadsNV);
    } else if (lowered_.uses_derivatives) {
      context_.error("derivatives need a group that is made of quads, and {}x{}x{} is not", x, y, z);
    }
  }

  const Context& context_;
  const ir::StageSettings& settings_;
  Assembler& out_;
  const Varyings& varyings_;
  const Lowered& lowered_;
  Word function_;
};

}  // namespace

void write_entry_point(Context& context, Assembler& out, const Varyings& varyings, const Lowered& lowered,
                       Word function, Operands interface) {
  const std::string_view chosen = context.options.entry_point_name;
  const bool is_renamed = !chosen.empty() && (context.module.entry_points.size() == 1 || context.entry.name == "main");
  const std::string_view name = is_renamed ? chosen : context.entry.name;
  context.point_to(context.entry.loc);
  out.name(function, context.entry.name);
  if (context.entry.stage == Stage::Library) {
    return out.decorations.add(spv::Op::OpDecorate, {function, spv::Decoration::LinkageAttributes}, context.entry.name,
                               {spv::LinkageType::Export});
  }
  out.entry_points.add(spv::Op::OpEntryPoint, {model_of(context.entry.stage, out.features), function}, name, interface);
  ModeWriter(context, out, varyings, lowered, function).run();
}

}  // namespace sheen::spirv
