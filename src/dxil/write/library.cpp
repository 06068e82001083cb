// Each entry point goes through a shader's own steps up to the survey. They then share resources and bitcode.
#include "dxil/write/library.h"

#include <algorithm>

#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/root_signature/root_signature.h"
#include "dxil/write/check.h"
#include "dxil/write/check_mesh.h"
#include "dxil/write/check_nodes.h"
#include "dxil/write/debug_module.h"
#include "dxil/write/emit.h"
#include "dxil/write/metadata.h"

namespace sheen::dxil {
namespace {

constexpr uint32_t kLeastLibraryValidator = 6;

struct FlagModel {
  ShaderFlags flags;
  uint32_t minor;
};
constexpr FlagModel kFlagModels[] = {
    {{ShaderFlag::CompareWithGradientOrBias, ShaderFlag::ExtendedCommandInfo}, 8},
    {{ShaderFlag::AdvancedTextureOps, ShaderFlag::WritableMultisampling}, 7},
    {{ShaderFlag::TypedAtomics64, ShaderFlag::GroupAtomics64, ShaderFlag::HeapAtomics64, ShaderFlag::ResourceHeap,
      ShaderFlag::SamplerHeap},
     6},
    {{ShaderFlag::InlineRaytracing, ShaderFlag::SamplerFeedback}, 5},
    {ShaderFlag::ShadingRate, 4},
};

// The operands of Shader Model 6.8's barriers.
enum BarrierMemory : uint8_t { kOfUavs = 1, kOfGroupShared = 2, kOfNodes = 12, kOfEverything = 15 };
enum BarrierSemantics : uint8_t { kSyncsGroup = 1, kInGroup = 2, kInDevice = 4, kInReordering = 8 };

bool is_node_barrier(const Call& call) {
  if (call.op != DxOp::BarrierByType) return call.op == DxOp::BarrierByRecord;
  return call.constant(0) != kOfEverything && (call.constant(0) & kOfNodes) != 0;
}

// Whether a linker can write it as an older operation.
bool is_translatable(const Call& call) {
  if (call.op != DxOp::BarrierByType) {
    return call.op == DxOp::RawBufferLoad || call.op == DxOp::RawBufferStore || call.op == DxOp::QuadVote;
  }
  if (is_node_barrier(call)) return false;
  const bool fences_uavs = (call.constant(0) & kOfUavs) != 0 && (call.constant(1) & (kInGroup | kInDevice)) != 0;
  return fences_uavs || (call.constant(0) & kOfGroupShared) != 0 || (call.constant(1) & kSyncsGroup) != 0;
}

bool is_group_barrier(const Call& call) {
  constexpr uint32_t kDeviceBarrier = 2;
  if (call.op == DxOp::Barrier) return call.constant(0) != kDeviceBarrier;
  if (call.op != DxOp::BarrierByType && call.op != DxOp::BarrierByHandle && call.op != DxOp::BarrierByRecord)
    return false;
  const uint32_t memory = call.op == DxOp::BarrierByType ? call.constant(0) : 0;
  return (memory != kOfEverything && (memory & kOfGroupShared) != 0) ||
         (call.constant(1) & (kSyncsGroup | kInGroup)) != 0;
}

void note_needs(const ir::Module& module, const ir::Instruction& instruction, LibraryFunction& function) {
  for (const ir::ValueId operand : instruction.operands()) {
    const ir::GlobalId global = module.global_of(operand);
    function.needs_group |= global && module.globals[global].space == ir::Space::Workgroup;
  }
  if (instruction.op == ir::Op::CallExternal) {
    const std::string_view callee = module.strings[module.bits(instruction[0]).value_or(0)];
    if (std::ranges::count(function.external_calls, callee) == 0) function.external_calls.push_back(callee);
  }
  if (!is_call(instruction)) return;
  const Call call(module, instruction);
  const DxOpInfo& op = info(call.op);
  function.stages &= stage_mask(op);
  function.takes_derivatives |= op.traits.has(DxTrait::Derivative);
  if (!is_translatable(call)) function.least_minor = std::max<uint32_t>(function.least_minor, op.least_model);
  const bool is_atomic = call.op == DxOp::AtomicBinOp || call.op == DxOp::AtomicCompareExchange;
  if (is_atomic && instruction.type != ir::kU32) function.least_minor = std::max(function.least_minor, 6U);
  constexpr uint32_t kExported = 1U << static_cast<uint32_t>(ir::Stage::Library);
  if (is_node_barrier(call)) function.stages &= stage_mask(info(DxOp::OutputComplete)) | kExported;
  if ((call.op == DxOp::BarrierByType || call.op == DxOp::BarrierByHandle) && (call.constant(1) & kInReordering) != 0) {
    function.least_minor = std::max<uint32_t>(function.least_minor, info(DxOp::ReorderThread).least_model);
    function.stages &= stage_mask(info(DxOp::ReorderThread));
  } else if (is_group_barrier(call)) {
    function.needs_group = true;
    function.stages &= stage_mask(info(DxOp::ThreadId)) | kExported;
  }
}

bool annotates_handles(const ir::Module& module, const SelectedFunction& selected) {
  return std::ranges::any_of(selected.function->code.instructions, [&](const ir::Instruction& instruction) {
    return module.types[instruction.type].kind == ir::TypeKind::Resource;
  });
}

void find_needs(const ir::Module& module, const SelectedFunction& selected, uint32_t validator_minor,
                LibraryFunction& function) {
  function.stages = function.stage == ir::Stage::Library ? (1U << kStageLetters.size()) - 1
                                                         : 1U << static_cast<uint32_t>(function.stage);
  for (const Block& block : selected.graph.blocks) {
    selected.graph.for_each_instruction(
        block, [&](ir::ValueId id) { note_needs(module, selected.function->code[id], function); });
  }
  const auto need = [&](bool applies, uint32_t minor) {
    if (applies) function.least_minor = std::max(function.least_minor, minor);
  };
  need(function.flags.has(ShaderFlag::LowPrecision) && module.has_native_16bit, 2);
  need(function.flags.has_any({ShaderFlag::ViewId, ShaderFlag::Barycentrics}), 1);
  need(validator_minor == 6 && module.profile.minor >= 6 && annotates_handles(module, selected), 6);
  if (validator_minor < 8) return;
  need(ir::is_ray_stage(function.stage), 3);
  need(ir::is_mesh_pipeline(function.stage), 5);
  need(function.stage == ir::Stage::Node, 8);
  need(function.takes_derivatives && ir::has_thread_groups(function.stage), 6);
  need(function.settings.wave_size[0] != 0, function.settings.wave_size[1] != 0 ? 8 : 6);
  for (const FlagModel& row : kFlagModels) need(function.flags.has_any(row.flags), row.minor);
}

// Before 1.8, validators know no nodes, and work out less of what a function needs.
void suit_older_validator(const ir::Module& module, LibraryFunction& function) {
  using enum ir::Stage;
  constexpr uint32_t kAllowsAdditions = 4;
  function.stages &= ~Flags<ir::Stage>(Node).bits();
  if (function.takes_derivatives) function.stages &= ~Flags<ir::Stage>(Compute, Mesh, Amplification).bits();
  function.takes_derivatives = function.needs_group = false;
  for (const ir::Subobject& subobject : module.subobjects) {
    const bool grows =
        subobject.kind == ir::SubobjectKind::StateObjectConfig && (subobject.numbers[0] & kAllowsAdditions) != 0;
    if (grows || subobject.kind == ir::SubobjectKind::PipelineConfig1) function.flags.add(ShaderFlag::InlineRaytracing);
  }
}

class LibraryWriter {
 public:
  LibraryWriter(ir::Module& module, const Options& options, Diagnostics& diagnostics)
      : module_(module),
        options_(options),
        diagnostics_(diagnostics),
        layouts_(module),
        used_fields_(module.globals.size()),
        uses_(module.globals.size()) {}

  Bytes run() {
    Shader& whole = library_.whole = {"", module_.profile, {}, options_.validator_minor};
    if (options_.validator_minor < kLeastLibraryValidator) {
      diagnostics_.error({}, "libraries for validators before 1.{} are not supported yet", kLeastLibraryValidator);
    }
    for (uint32_t i = 0; i < module_.entry_points.size() && !diagnostics_.has_errors(); ++i) add_entry_point(i);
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

  void add_entry_point(uint32_t index) {
    const ir::EntryPoint& entry = module_.entry_points[index];
    const std::string_view symbol = entry.symbol.empty() ? entry.name : entry.symbol;
    LibraryShader result{{symbol, {entry.stage, module_.profile.minor}, entry.settings, options_.validator_minor}};
    Shader& shader = result.shader;
    shader.entry_index = index;
    shader.signatures =
        make_signatures(module_, index, options_.validator_minor, options_.pack_optimized, diagnostics_);
    if (diagnostics_.has_errors()) return;
    check_stage(shader, entry.loc, diagnostics_);
    select_instructions(module_, entry, shader.signatures, layouts_, used_fields_, result_structs_, diagnostics_);
    if (diagnostics_.has_errors()) return;

    LibraryFunction main{symbol, entry.stage, entry.settings};
    for (const ir::GlobalId id : module_.globals.ids()) {
      const ir::Global& global = module_.globals[id];
      if (global.space == ir::Space::Record && global.entry == index)
        shader.ports.push_back(describe_port(module_, global, layouts_.natural));
      if (global.space != ir::Space::Passed || global.entry != index) continue;
      main.parameters.push_back(id);
      if (!ir::is_ray_stage(entry.stage)) continue;
      const uint32_t bytes = round_up(layouts_.natural.size(global.type), layouts_.natural.alignment(global.type));
      (global.passing == ir::Passing::Attributes ? main.attribute_bytes : main.ray_data_bytes) = bytes;
    }
    shader.ray_data_bytes = main.ray_data_bytes;
    shader.attribute_bytes = main.attribute_bytes;
    result.function = add_function(entry.function, std::move(main), shader);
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

  uint32_t add_function(ir::FunctionId id, LibraryFunction function, Shader& shader) {
    const ir::Function& source = module_.functions[id];
    SelectedFunction selected{&source, make_flow_graph(module_, source.code, diagnostics_), function.parameters};
    shader.flags = {};
    survey(module_, {&selected, 1}, options_, layouts_, shader, diagnostics_);
    function.flags = shader.flags;
    for (const Resource& resource : shader.resources) note_resource(resource, function);
    if (function.stage == ir::Stage::Library && shader.is(ir::Stage::Hull)) {
      function.flags.remove({ShaderFlag::ViewportAndLayer, ShaderFlag::ShadingRate});  // They come from signatures.
    }
    function.flags.remove({ShaderFlag::EarlyDepthStencil, ShaderFlag::UavsInEveryStage, ShaderFlag::ManyUavs});
    library_.whole.flags.add(function.flags);
    function.flags.remove(ShaderFlag::RasterizerOrdered);
    find_needs(module_, selected, options_.validator_minor, function);
    if (options_.validator_minor < 8) suit_older_validator(module_, function);

    const auto same = std::ranges::find(library_.functions, function.symbol, &LibraryFunction::symbol);
    if (same != library_.functions.end()) {
      diagnostics_.error(source.loc, "exporting the patch-constant function '{}' is not supported yet", source.name);
    }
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
    uses_.resize(module_.globals.size());  // Selection adds the copies of payloads.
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
    for (const ir::GlobalId id : uses_.ids())
      keeps_reflection &= module_.globals[id].binding.is_kept != uses_[id].empty();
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
};

}  // namespace

std::vector<uint8_t> write_library(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
  return LibraryWriter(module, options, diagnostics).run();
}

}  // namespace sheen::dxil
