#include "dxil/write/needs.h"

#include <algorithm>

#include "dxil/write/select.h"

namespace sheen::dxil {
namespace {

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

}  // namespace

std::vector<std::string_view> symbols_called(const ir::Module& module, const ir::Code& code) {
  std::vector<std::string_view> symbols;
  for (const ir::Instruction& instruction : code.instructions) {
    if (instruction.op != ir::Op::CallExternal) continue;
    const std::string_view symbol = module.strings[module.bits(instruction[0]).value_or(0)];
    if (std::ranges::count(symbols, symbol) == 0) symbols.push_back(symbol);
  }
  return symbols;
}

void check_callee(const ir::Module& module, const SelectedFunction& callee, const Shader& shader,
                  Diagnostics& diagnostics) {
  const ir::Stage stage = shader.profile.stage;
  if (stage == ir::Stage::Library) return;
  const bool has_group = ir::has_thread_groups(stage) && shader.settings.node.launch != ir::Launch::Thread;
  LibraryFunction needs{.stages = Flags<ir::Stage>(stage).bits()};
  for (const ir::Instruction& instruction : callee.function->code.instructions) {
    note_needs(module, instruction, needs);
    if (needs.stages != 0 && (has_group || !needs.needs_group)) continue;
    return diagnostics.error(module.source_loc(instruction.location),
                             "the {} shader '{}' reaches this, but cannot do it", ir::info(stage).name,
                             unmangled(shader.name));
  }
}

void find_needs(const ir::Module& module, const SelectedFunction& selected, uint32_t validator_minor,
                std::span<const LibraryFunction> others, LibraryFunction& function) {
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
  if (validator_minor < 8) return suit_older_validator(module, function);
  for (const uint32_t callee : function.callees) {
    need(true, others[callee].least_minor);
    function.stages &= others[callee].stages;
    function.takes_derivatives |= others[callee].takes_derivatives;
    function.needs_group |= others[callee].needs_group;
  }
  need(ir::is_ray_stage(function.stage), 3);
  need(ir::is_mesh_pipeline(function.stage), 5);
  need(function.stage == ir::Stage::Node, 8);
  need(function.takes_derivatives && ir::has_thread_groups(function.stage), 6);
  need(function.settings.wave_size[0] != 0, function.settings.wave_size[1] != 0 ? 8 : 6);
  for (const FlagModel& row : kFlagModels) need(function.flags.has_any(row.flags), row.minor);
}

}  // namespace sheen::dxil
