#include "spirv/write.h"

#include "passes/passes.h"
#include "spirv/emit/control_flow.h"
#include "spirv/emit/entry_point.h"
#include "spirv/interface/images.h"

namespace sheen::spirv {
namespace {

void check_stage(const Context& context) {
  const ir::Stage stage = context.entry.stage;
  if (stage > ir::Stage::Compute) context.error("{} shaders are not supported yet in SPIR-V", ir::info(stage).name);
  const bool feeds_rasterizer =
      stage == ir::Stage::Vertex || stage == ir::Stage::Domain || stage == ir::Stage::Geometry;
  if (context.options.invert_y && !feeds_rasterizer) {
    context.diagnostics.error({}, "-fvk-invert-y is only for vertex, domain and geometry shaders");
  }
}

}  // namespace

std::vector<uint32_t> write(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  if (module.entry_points.size() != 1) {
    diagnostics.error({}, "libraries are not supported yet in SPIR-V");
    return {};
  }
  const ir::EntryPoint& entry = module.entry_points[0];
  Context context{module, entry, options, diagnostics, {entry.loc.offset}};
  Assembler out(context);
  check_stage(context);
  check_image_formats(context);
  Varyings varyings(context, out.features);
  if (diagnostics.has_errors()) return {};

  const Lowered lowered = lower(context, out.features, varyings);
  if (diagnostics.has_errors()) return {};
  ir::Function& function = module.functions[entry.function];
  passes::sweep(module, function);  // Lowering leaves behind what it looked through.

  TypeWriter types(context, out);
  VariableWriter variables(context, out, types, varyings);
  FunctionWriter writer(context, out, types, variables, function.code);
  const Word id = writer.begin_function();
  write_control_flow(context, out, writer, function.code);
  write_entry_point(context, out, varyings, lowered, id, variables.finish(lowered.derived_resources));
  std::vector<Word> words = out.finish();
  if (diagnostics.has_errors()) words.clear();
  return words;
}

}  // namespace sheen::spirv
