#include "spirv/write.h"

#include <algorithm>

#include "passes/passes.h"
#include "spirv/binary/enumerants.h"
#include "spirv/emit/control_flow.h"
#include "spirv/emit/debug_code.h"
#include "spirv/emit/entry_point.h"
#include "spirv/interface/images.h"

namespace sheen::spirv {
namespace {

void check_stage(const Context& context, Features& features) {
  const ir::Stage stage = context.entry.stage;
  if (stage == ir::Stage::Library) {
    if (context.options.environment != Environment::Universal15)
      context.error(
          "Vulkan cannot link to an exported function; -fspv-target-env=universal1.5 makes a module that can");
    features.require(spv::Capability::Linkage);
  }
  if (stage == ir::Stage::Node) features.require(amdx::kShaderEnqueue);
  if (ir::is_ray_stage(stage)) features.require(features.ray_tracing());
  if (ir::is_mesh_pipeline(stage))
    features.require(features.has_nv_meshes() ? spv::Capability::MeshShadingNV : spv::Capability::MeshShadingEXT);
  const bool feeds_rasterizer = stage == ir::Stage::Vertex || stage == ir::Stage::Domain ||
                                stage == ir::Stage::Geometry || stage == ir::Stage::Mesh;
  if (context.options.invert_y && !feeds_rasterizer && context.module.profile.stage != ir::Stage::Library) {
    context.diagnostics.error({}, "-fvk-invert-y is only for vertex, domain, geometry and mesh shaders");
  }
}

void describe_globals(const ir::Module& module, const VariableWriter& variables, DebugEntities& debug) {
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    const bool is_from_source = global.space == ir::Space::Resource || global.space == ir::Space::Workgroup;
    if (is_from_source && variables.declared(id) != 0) debug.add_global(global, variables.declared(id));
  }
}

// Only the Vulkan memory model has semantics for a barrier on records.
bool fences_records(const ir::Module& module) {
  const auto is_fence = [&](const ir::Instruction& it) {
    const uint32_t records = ir::BarrierFlags(ir::BarrierFlag::RecordMemory).bits();
    return it.op == ir::Op::Barrier && (module.bits(it[0]).value_or(0) & records) != 0;
  };
  return std::ranges::any_of(module.entry_points, [&](const ir::EntryPoint& entry) {
    const auto& code = module.functions[entry.function].code.instructions;
    return entry.stage == ir::Stage::Node && std::any_of(code.begin(), code.end(), is_fence);
  });
}

}  // namespace

std::vector<uint32_t> write(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  if (!options.vulkan_memory_model && fences_records(module)) {
    Options with_model = options;
    with_model.vulkan_memory_model = true;
    return write(module, with_model, diagnostics);
  }
  if (!options.vulkan_memory_model &&
      std::ranges::count(module.capabilities, Operand(spv::Capability::VulkanMemoryModel).bits) != 0) {
    Options upgraded = options;
    upgraded.vulkan_memory_model = true;
    return write(module, upgraded, diagnostics);
  }
  Context context{module, options, diagnostics};
  Assembler out(context);
  const auto count = static_cast<uint32_t>(module.entry_points.size());
  if (count == 0) {
    if (options.environment != Environment::Universal15)
      diagnostics.error({}, "Vulkan needs a library to have a function with a 'shader' attribute");
    out.features.require(spv::Capability::Linkage);
  }
  check_image_formats(context);

  // Lowering adds globals, so all of it comes first.
  std::vector<Varyings> varyings;
  std::vector<Lowered> lowered;
  std::vector<DerivedResource> derived;
  std::vector<PayloadVariable> payloads;
  for (uint32_t i = 0; i < count; ++i) {
    context.enter(i);
    check_stage(context, out.features);
    varyings.emplace_back(context, out.features);
    if (diagnostics.has_errors()) return {};
    lowered.push_back(lower(context, out.features, varyings[i]));
    if (diagnostics.has_errors()) return {};
    derived.insert(derived.end(), lowered[i].derived_resources.begin(), lowered[i].derived_resources.end());
    payloads.insert(payloads.end(), lowered[i].payload.begin(), lowered[i].payload.end());
    passes::sweep(module, module.functions[context.entry.function]);  // Lowering leaves behind what it looked through.
  }

  TypeWriter types(context, out);
  VariableWriter variables(context, out, types, derived, payloads);
  std::optional<DebugEntities> debug;
  if (options.debug.is_wanted()) debug.emplace(context, out, types);
  for (uint32_t i = 0; i < count; ++i) {
    context.enter(i);
    variables.begin_entry(varyings[i]);
    const ir::Code& code = module.functions[context.entry.function].code;
    FunctionWriter writer(context, out, types, variables, code);
    const Word id = writer.begin_function();
    write_control_flow(context, out, writer, code);
    if (debug && options.debug.has_lines) annotate_function(context, out, types, *debug, writer, id);
    write_entry_point(context, out, varyings[i], lowered[i], id, variables.end_entry());
  }
  variables.bind_resources();
  if (debug && options.debug.is_rich) describe_globals(module, variables, *debug);
  std::vector<Word> words = out.finish();
  if (diagnostics.has_errors()) words.clear();
  return words;
}

}  // namespace sheen::spirv
