#include "dxil/write.h"

#include <algorithm>
#include <optional>

#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/root_signature/root_signature.h"
#include "dxil/write/check.h"
#include "dxil/write/check_mesh.h"
#include "dxil/write/debug_module.h"
#include "dxil/write/dependencies.h"
#include "dxil/write/emit.h"
#include "dxil/write/library.h"
#include "dxil/write/metadata.h"
#include "dxil/write/select.h"
#include "dxil/write/survey.h"

namespace sheen::dxil {
namespace {

// Empty if the entry point has none.
Bytes root_signature_part(const ir::Module& module, const Shader& shader, const Options& options,
                          Diagnostics& diagnostics) {
  const ir::EntryPoint& entry = module.entry_points[0];
  if (!entry.root_signature) return {};
  std::optional<RootSignature> signature =
      load_root_signature(*entry.root_signature, entry.root_signature_loc, options.root_signature_minor, diagnostics);
  if (!signature) return {};
  add_tool_descriptors(*signature, module);
  std::vector<UsedRegisters> used;
  for (const Resource& resource : shader.resources) {
    const ir::Global& global = module.globals[resource.global];
    const ir::ResourceKind kind = resource.type.kind;
    used.push_back({global.name, global.loc, kRegisterLetters[static_cast<size_t>(resource.resource_class)],
                    resource.space, resource.first, resource.count,
                    resource.has_counter || ir::info(kind).dimensions != 0 || kind == ir::ResourceKind::TextureBuffer});
  }
  check_bindings(*signature, shader.profile.stage, used, diagnostics);
  return serialize(*signature);
}

std::vector<Part> interface_parts(const Shader& shader) {
  const Signatures& signatures = shader.signatures;
  std::vector<Part> parts;
  parts.push_back({"SFI0", features_part(shader.flags)});
  parts.push_back({"ISG1", signature_part(shader, signatures.input, true)});
  parts.push_back({"OSG1", signature_part(shader, signatures.output, false)});
  if (!signatures.patch_constant.elements.empty()) {
    parts.push_back({"PSG1", signature_part(shader, signatures.patch_constant, shader.is(ir::Stage::Domain))});
  }
  parts.push_back({"PSV0", pipeline_state_part(shader)});
  return parts;
}

}  // namespace

bool is_native(ir::Op op) { return op >= ir::Op::Msad && op <= ir::Op::PackClampU8; }

std::vector<uint8_t> write(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  if (module.profile.stage == ir::Stage::Library && options.keeps_names_in_program)
    diagnostics.fatal({}, "-Qkeep_reflect_in_dxil is not built yet for libraries");
  if (module.profile.stage == ir::Stage::Library) return write_library(module, options, diagnostics);
  const ir::EntryPoint& entry = module.entry_points[0];
  Shader shader{entry.name, module.profile, entry.settings, options.validator_minor};
  shader.signatures = make_signatures(module, 0, ir::globals_by_entry(module)[0], options.validator_minor,
                                      options.pack_optimized, diagnostics);
  if (diagnostics.has_errors()) return {};
  check_stage(shader, entry.loc, diagnostics);

  Layouts layouts(module);
  UsedFields used_fields(module.globals.size());
  std::vector<ir::TypeId> result_structs;
  select_instructions(module, entry, shader.signatures, layouts, used_fields, result_structs, diagnostics);
  if (diagnostics.has_errors()) return {};
  std::vector<SelectedFunction> functions;
  for (const ir::FunctionId id : {entry.function, entry.patch_constant_function}) {
    if (id)
      functions.push_back({&module.functions[id], make_flow_graph(module, module.functions[id].code, diagnostics)});
  }
  survey(module, functions, options, layouts, shader, diagnostics);
  check_resources(module, shader, layouts, diagnostics);
  if (diagnostics.has_errors()) return {};
  check_mesh_stage(module, functions[0], shader, diagnostics);
  check_outputs(shader, entry.loc, diagnostics);
  Bytes root_signature = root_signature_part(module, shader, options, diagnostics);
  if (diagnostics.has_errors()) return {};
  shader.dependencies = find_dependencies(module, shader);

  const Reflection beside_code{.used_fields = used_fields, .has_code = true};
  bitcode::Module program =
      describe(module, shader, options, layouts, options.keeps_names_in_program ? &beside_code : nullptr);
  Symbols symbols(module, program);
  emit_code(module, functions, shader, options, layouts, symbols, nullptr, program);
  const std::vector<uint32_t> bitcode = bitcode::write(program);

  std::vector<Part> parts = interface_parts(shader);
  if (!root_signature.empty()) parts.push_back({"RTS0", std::move(root_signature)});
  if (options.debug.has_module) {
    // A debugger may have no other part to find the resources' names in.
    bitcode::Module named = describe(module, shader, options, layouts, &beside_code);
    Symbols its_symbols(module, named);
    std::vector<Trail> trails;
    emit_code(module, functions, shader, options, layouts, its_symbols, nullptr, named, &trails);
    parts.push_back({"ILDB", debug_part(module, functions, trails, shader, options, its_symbols, named)});
  }
  if (!options.strip_reflection && !module.origin.reflection.empty()) {
    parts.push_back(kept_part("STAT", module.origin.reflection));
  } else if (!options.strip_reflection) {
    const Reflection reflection = reflection_of(program, used_fields);
    const bitcode::Module described = describe(module, shader, options, layouts, &reflection);
    parts.push_back({"STAT", program_part(shader.profile, bitcode::write(described))});
  }
  if (shader.validator_minor >= 5) parts.push_back({"HASH", hash_part(bitcode)});
  parts.push_back({"DXIL", program_part(shader.profile, bitcode)});
  if (!module.origin.private_data.empty()) parts.push_back(kept_part("PRIV", module.origin.private_data));
  return assemble(parts, options.is_for_validator);
}

}  // namespace sheen::dxil
