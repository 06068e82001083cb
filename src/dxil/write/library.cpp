// Each entry point goes through a shader's own steps up to the survey. They then share resources and bitcode.
#include "dxil/write/library.h"

#include <algorithm>
#include <unordered_map>

#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/root_signature/root_signature.h"
#include "dxil/write/check.h"
#include "dxil/write/check_mesh.h"
#include "dxil/write/check_nodes.h"
#include "dxil/write/debug_module.h"
#include "dxil/write/emit.h"
#include "dxil/write/metadata.h"
#include "dxil/write/needs.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kLeastLibraryValidator = 6;

class LibraryWriter {
 public:
  LibraryWriter(ir::Module& module, const Options& options, Diagnostics& diagnostics)
      : module_(module),
        options_(options),
        diagnostics_(diagnostics),
        layouts_(module),
        used_fields_(module.globals.size()) {
    for (uint32_t i = 0; i < module.entry_points.size(); ++i) entry_named_.emplace(module.entry_points[i].symbol, i);
  }

  Bytes run() {
    Shader& whole = library_.whole = {"", module_.profile, {}, options_.validator_minor};
    if (options_.validator_minor < kLeastLibraryValidator) {
      diagnostics_.error({}, "libraries for validators before 1.{} are not supported yet", kLeastLibraryValidator);
    }
    check_stage(whole, {}, diagnostics_);
    for (uint32_t i = 0; i < module_.entry_points.size(); ++i) {
      if (!module_.entry_points[i].is_internal) add_with_callees(i);
    }
    for (const ir::Subobject& subobject : module_.subobjects) add_subobject(subobject);
    if (diagnostics_.has_errors()) return {};
    bind();
    check_resources(module_, whole, layouts_, diagnostics_);
    return diagnostics_.has_errors() ? Bytes{} : assemble(parts(), options_.is_for_validator);
  }

 private:
  Bytes root_signature(std::string_view text, SourceLoc loc, bool is_local, bool binds_tools) {
    std::optional<RootSignature> signature =
        load_root_signature(text, loc, options_.root_signature_minor, diagnostics_, is_local);
    if (signature && binds_tools) add_tool_descriptors(*signature, module_);
    return signature ? serialize(*signature) : Bytes{};
  }

  void add_subobject(const ir::Subobject& subobject) {
    using enum ir::SubobjectKind;
    const bool is_signature = subobject.kind == GlobalRootSignature || subobject.kind == LocalRootSignature;
    const bool is_first_global =
        &subobject == std::to_address(std::ranges::find(module_.subobjects, GlobalRootSignature, &ir::Subobject::kind));
    library_.root_signatures.push_back(
        is_signature
            ? root_signature(subobject.strings[0], subobject.loc, subobject.kind == LocalRootSignature, is_first_global)
            : Bytes{});
    if ((is_signature || subobject.kind == Association) && subobject.strings[0].empty()) {
      diagnostics_.error(subobject.loc, "the first string of '{}' cannot be empty", subobject.name);
    }
  }

  // Callees come first, since a function needs whatever they need.
  void add_with_callees(uint32_t index) {
    if (is_added_[index]) return;
    is_added_[index] = true;
    const std::vector<ir::EntryPoint>& entries = module_.entry_points;
    for (const ir::FunctionId id : {entries[index].function, entries[index].patch_constant_function}) {
      if (!id) continue;
      for (const std::string_view symbol : symbols_called(module_, module_.functions[id].code)) {
        if (const auto callee = entry_named_.find(symbol); callee != entry_named_.end())
          add_with_callees(callee->second);
      }
    }
    if (!diagnostics_.has_errors()) add_entry_point(index);
  }

  void add_entry_point(uint32_t index) {
    const ir::EntryPoint& entry = module_.entry_points[index];
    const std::string_view symbol = entry.symbol.empty() ? entry.name : entry.symbol;
    LibraryShader result{{symbol, {entry.stage, module_.profile.minor}, entry.settings, options_.validator_minor}};
    Shader& shader = result.shader;
    shader.entry_index = index;
    shader.signatures = make_signatures(module_, index, own_globals_[index], options_.validator_minor,
                                        options_.pack_optimized, diagnostics_);
    if (diagnostics_.has_errors()) return;
    check_stage(shader, entry.loc, diagnostics_);
    select_instructions(module_, entry, shader.signatures, layouts_, used_fields_, result_structs_, diagnostics_);
    if (diagnostics_.has_errors()) return;

    LibraryFunction main{symbol, entry.stage, entry.settings};
    main.is_noinline = module_.functions[entry.function].is_noinline;
    main.is_internal = entry.is_internal;
    for (const ir::GlobalId id : own_globals_[index]) {
      const ir::Global& global = module_.globals[id];
      if (global.space == ir::Space::Record) shader.ports.push_back(describe_port(module_, global, layouts_.natural));
      if (global.space != ir::Space::Passed) continue;
      main.parameters.push_back(id);
      if (!ir::is_ray_stage(entry.stage)) continue;
      const uint32_t bytes = round_up(layouts_.natural.size(global.type), layouts_.natural.alignment(global.type));
      (global.passing == ir::Passing::Attributes ? main.attribute_bytes : main.ray_data_bytes) = bytes;
    }
    shader.ray_data_bytes = main.ray_data_bytes;
    shader.attribute_bytes = main.attribute_bytes;
    result.function = add_function(entry.function, std::move(main), shader);
    function_named_.emplace(symbol, result.function);
    if (const ir::FunctionId id = entry.patch_constant_function) {
      result.patch_constant_function = share_if_repeated(add_function(id, {entry.patch_constant_symbol}, shader));
    }
    if (diagnostics_.has_errors() || entry.stage == ir::Stage::Library) return;
    check_mesh_stage(module_, selected_[result.function], shader, diagnostics_);
    if (entry.stage == ir::Stage::Node) check_completed_records(module_, selected_[result.function], diagnostics_);
    check_outputs(shader, entry.loc, diagnostics_);
    if (entry.root_signature)
      result.root_signature = root_signature(*entry.root_signature, entry.root_signature_loc, false, true);
    shader.flags = entry.settings.early_depth_stencil ? ShaderFlag::EarlyDepthStencil : ShaderFlags{};
    library_.functions[result.function].shader = count_of(library_.shaders);
    library_.shaders.push_back(std::move(result));
  }

  void note_calls(const ir::Code& code, LibraryFunction& function) const {
    for (const std::string_view symbol : symbols_called(module_, code)) {
      const auto callee = function_named_.find(symbol);
      if (callee == function_named_.end()) {
        function.external_calls.push_back(symbol);
        continue;
      }
      const std::vector<uint32_t>& further = library_.functions[callee->second].callees;
      function.callees.push_back(callee->second);
      function.callees.insert(function.callees.end(), further.begin(), further.end());
    }
    std::ranges::sort(function.callees);
    function.callees.erase(std::unique(function.callees.begin(), function.callees.end()), function.callees.end());
  }

  // What it calls is held to the rules of its own stage, but keeps its resources to itself.
  void survey_with_callees(const SelectedFunction& selected, const LibraryFunction& function, Shader& shader) {
    if (function.callees.empty()) return survey(module_, {&selected, 1}, options_, layouts_, shader, diagnostics_);
    std::vector<SelectedFunction> all{selected};
    for (const uint32_t callee : function.callees) all.push_back(selected_[callee]);
    Shader joint = shader;
    survey(module_, all, options_, layouts_, joint, diagnostics_);
    for (const uint32_t callee : function.callees) {
      if (!diagnostics_.has_errors()) check_callee(module_, selected_[callee], shader, diagnostics_);
    }
    if (diagnostics_.has_errors()) return;
    survey(module_, {&selected, 1}, options_, layouts_, shader, diagnostics_);
    shader.group_shared_bytes = joint.group_shared_bytes;
    if (options_.validator_minor >= 8) shader.flags = joint.flags;
  }

  uint32_t add_function(ir::FunctionId id, LibraryFunction function, Shader& shader) {
    const ir::Function& source = module_.functions[id];
    SelectedFunction selected{&source, make_flow_graph(module_, source.code, diagnostics_), function.parameters};
    shader.flags = {};
    note_calls(source.code, function);
    survey_with_callees(selected, function, shader);
    function.flags = shader.flags;
    for (const Resource& resource : shader.resources) note_resource(resource, function);
    if (function.stage == ir::Stage::Library && shader.is(ir::Stage::Hull)) {
      function.flags.remove({ShaderFlag::ViewportAndLayer, ShaderFlag::ShadingRate});  // They come from signatures.
    }
    function.flags.remove({ShaderFlag::EarlyDepthStencil, ShaderFlag::UavsInEveryStage, ShaderFlag::ManyUavs});
    library_.whole.flags.add(function.flags);
    function.flags.remove(ShaderFlag::RasterizerOrdered);
    find_needs(module_, selected, options_.validator_minor, library_.functions, function);
    const bool is_checked = function.stage != ir::Stage::Library && options_.validator_minor >= 8;
    if (is_checked && function.least_minor > module_.profile.minor && !diagnostics_.has_errors())
      diagnostics_.error(source.loc, "the shader '{}' needs shader model 6.{}", source.name, function.least_minor);
    selected_.push_back(std::move(selected));
    library_.functions.push_back(std::move(function));
    return count_of(selected_) - 1;
  }

  // Each hull shader brings its own copy of its patch-constant function, and most copies come out alike.
  uint32_t share_if_repeated(uint32_t newest) {
    const ir::Function& copy = *selected_[newest].function;
    const auto are_alike = [](const ir::Instruction& a, const ir::Instruction& b) {
      return a.op == b.op && a.type == b.type && a.flags == b.flags && std::ranges::equal(a.operands(), b.operands());
    };
    for (const LibraryShader& earlier : library_.shaders) {
      if (!earlier.patch_constant_function) continue;
      const ir::Function& other = *selected_[*earlier.patch_constant_function].function;
      if (other.loc.offset != copy.loc.offset ||
          !std::ranges::equal(other.code.instructions, copy.code.instructions, are_alike))
        continue;
      selected_.pop_back();
      library_.functions.pop_back();
      return *earlier.patch_constant_function;
    }
    return newest;
  }

  void note_resource(const Resource& resource, LibraryFunction& function) {
    function.resources.push_back(resource.global);
    uses_[resource.global].add(resource.has_counter ? Use::Increments : Use::Any);
    if (resource.has_64bit_atomics) uses_[resource.global].add(Use::Atomics64);
  }

  void bind() {
    constexpr uint32_t kFewUavs = 8;
    Shader& whole = library_.whole;
    whole.resources = bind_resources(module_, uses_, options_, diagnostics_);
    uint64_t uavs = 0;
    for (const Resource& resource : whole.resources)
      uavs += resource.resource_class == ResourceClass::Uav ? resource.count : 0;
    if (uavs > kFewUavs) whole.flags.add(ShaderFlag::ManyUavs);
    if (uavs != 0 && options_.validator_minor < 8) whole.flags.add(ShaderFlag::UavsInEveryStage);
  }

  std::vector<Part> parts() {
    bitcode::Module program;
    Symbols symbols(module_, program);
    Linkage linkage(module_, symbols, program);
    describe_library(module_, library_, options_, layouts_, nullptr, linkage, program);
    std::vector<Trail> trails;
    emit_code(module_, selected_, library_.whole, options_, layouts_, symbols, &linkage, program,
              options_.debug.has_module ? &trails : nullptr);
    linkage.annotate_payloads();
    const std::vector<uint32_t> bitcode = bitcode::write(program);

    std::vector<Part> parts;
    parts.push_back({"SFI0", features_part(library_.whole.flags)});
    if (options_.validator_minor >= 8) parts.push_back({"VERS", version_part()});
    parts.push_back({"RDAT", runtime_data_part(module_, library_)});
    // RDAT names resources by their places in STAT, so the lifted one serves only while they are the same.
    bool keeps_reflection = !module_.origin.reflection.empty();
    for (const ir::GlobalId id : module_.globals.ids())
      keeps_reflection &= module_.globals[id].binding.is_kept == uses_.contains(id);
    if (!options_.strip_reflection && keeps_reflection) {
      parts.push_back(kept_part("STAT", module_.origin.reflection));
    } else if (!options_.strip_reflection) {
      const Reflection reflection = reflection_of(program, used_fields_);
      bitcode::Module described;
      Symbols its_symbols(module_, described);
      Linkage its_linkage(module_, its_symbols, described);
      describe_library(module_, library_, options_, layouts_, &reflection, its_linkage, described);
      parts.push_back({"STAT", program_part(module_.profile, bitcode::write(described))});
    }
    if (options_.debug.has_module)
      parts.push_back({"ILDB", debug_part(module_, selected_, trails, library_.whole, options_, symbols, program)});
    parts.push_back({"HASH", hash_part(bitcode)});
    parts.push_back({"DXIL", program_part(module_.profile, bitcode)});
    if (!module_.origin.private_data.empty()) parts.push_back(kept_part("PRIV", module_.origin.private_data));
    return parts;
  }

  ir::Module& module_;
  const Options& options_;
  Diagnostics& diagnostics_;
  Layouts layouts_;
  UsedFields used_fields_;
  Uses uses_;
  std::vector<ir::TypeId> result_structs_;
  std::vector<SelectedFunction> selected_;  // As Library::functions.
  Library library_;
  std::vector<std::vector<ir::GlobalId>> own_globals_ = ir::globals_by_entry(module_);
  std::unordered_map<std::string_view, uint32_t> entry_named_;     // By symbol.
  std::unordered_map<std::string_view, uint32_t> function_named_;  // Likewise, in Library::functions.
  std::vector<bool> is_added_ = std::vector<bool>(module_.entry_points.size());
};

}  // namespace

std::vector<uint8_t> write_library(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  return LibraryWriter(module, options, diagnostics).run();
}

}  // namespace sheen::dxil
