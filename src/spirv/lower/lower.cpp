#include "spirv/lower/lower.h"

#include <algorithm>

#include "spirv/binary/enumerants.h"
#include "spirv/interface/layout.h"
#include "spirv/lower/lowering.h"

namespace sheen::spirv {
namespace {

using ir::Op;
using ir::Space;
using ir::ValueId;

bool is_ordered(const ir::Types& types, ir::TypeId type) {
  return types[type].kind == ir::TypeKind::Resource &&
         types.resource_of(type).access == ir::ResourceAccess::RasterizerOrdered;
}

bool uses_ordered_views(const Context& context) {
  if (context.entry.stage != ir::Stage::Pixel) return false;
  const auto& code = context.module.functions[context.entry.function].code.instructions;
  return std::any_of(code.begin(), code.end(), [&](const ir::Instruction& it) {
    return (it.op == Op::Load || it.op == Op::HeapHandle) && is_ordered(context.module.types, it.type);
  });
}

}  // namespace

Lowering::Lowering(Context& context, const Features& features, Varyings& varyings)
    : context_(context),
      features_(features),
      varyings_(varyings),
      module_(context.module),
      types_(module_.types),
      builder_(module_, module_.functions[context.entry.function].code.size() * 5 / 4 + 32) {}

Lowered Lowering::run() {
  const ir::EntryPoint& entry = context_.entry;
  if (ir::is_ray_stage(entry.stage)) keep_incoming_data();
  if (entry.stage == ir::Stage::Mesh) declare_payload();
  lowered_.uses_interlock = uses_ordered_views(context_);
  if (lowered_.uses_interlock) target(Op::TargetWrite, opcode(spv::Op::OpBeginInvocationInterlockEXT), ir::kVoid, {});
  append_function(entry.function, !lowered_.uses_interlock && !entry.patch_constant_function);
  if (lowered_.uses_interlock) target(Op::TargetWrite, opcode(spv::Op::OpEndInvocationInterlockEXT), ir::kVoid, {});
  if (entry.patch_constant_function) append_patch_constants();
  module_.functions[entry.function].code = builder_.finish(ir::kVoid);
  return std::move(lowered_);
}

void Lowering::append_function(ir::FunctionId id, bool is_last) {
  const ir::Code& code = module_.functions[id].code;
  ir::Rewriter rewriter(builder_, code);
  const ValueId exit = is_last ? ValueId{} : builder_.begin_block();
  std::vector<ValueId> texels;  // By old id: the read that a `residency` asks about.
  for (const ValueId old : code.ids()) {
    Instruction it = code[old];
    rewriter.copy_notes(old);
    if (it.op == Op::Return && exit) {
      builder_.break_to(exit);
    } else if (ir::info(it.op).effect == ir::Effect::Control) {
      last_raw_ = {};
      rewriter.copy(old);
    } else if (builder_.is_reachable() && it.op != Op::Nop) {
      ValueList operands = rewriter.operands(it);
      if (it.op == Op::Residency)
        operands[0] = ir::is_local(it[0]) && !texels.empty() ? texels[it[0].index] : ValueId{};
      it.first = operands.data();
      builder_.location = context_.location = it.location;
      builder_.is_precise = it.flags.has(ir::InstructionFlag::Precise);
      rewriter.set(old, rewrite(it));
      if (last_texels_) {
        texels.resize(code.size());
        texels[old.index] = std::exchange(last_texels_, {});
      }
    }
  }
  if (exit) builder_.end();
}

// Vulkan runs one function for each control point. The first invocation goes on, once all have finished.
void Lowering::append_patch_constants() {
  using Semantics = spv::MemorySemanticsMask;
  const auto constant = [&](Operand operand) { return module_.u32(operand.bits); };
  const bool is_explicit = context_.options.vulkan_memory_model;
  const Semantics outputs =
      Semantics::AcquireRelease | Semantics::OutputMemory | Semantics::MakeAvailable | Semantics::MakeVisible;
  target(Op::TargetWrite, opcode(spv::Op::OpControlBarrier), ir::kVoid,
         {constant(spv::Scope::Workgroup), constant(is_explicit ? spv::Scope::Workgroup : spv::Scope::Invocation),
          constant(is_explicit ? outputs : Semantics::MaskNone)});
  const ValueId invocation = load_builtin(spv::BuiltIn::InvocationId, spv::Capability::Shader);
  builder_.begin_if(builder_.compare(Op::Eq, invocation, module_.u32(0)));
  append_function(context_.entry.patch_constant_function, false);
  builder_.end();
}

ValueId Lowering::rewrite(const Instruction& it) {
  if (context_.options.flatten_resource_arrays && !leads_to_resource(types_[it.type])) {
    if (const ValueId access = varying_element(it)) return switch_on_element(it, access);
  }
  if (ir::has_trait(it.op, ir::Trait::Derivative)) {
    const ir::Stage stage = context_.entry.stage;
    if (stage != ir::Stage::Pixel && stage != ir::Stage::Library && !ir::has_thread_groups(stage)) {
      context_.error("derivatives, and sampling with an implicit level, need a pixel shader or thread groups");
    }
    if (ir::is_mesh_pipeline(stage) && features_.has_nv_meshes()) {
      context_.error("derivatives in a {} shader need SPV_EXT_mesh_shader", ir::info(stage).name);
    }
    lowered_.uses_derivatives = lowered_.uses_quads = true;
  }
  if (it.op >= Op::Load && it.op <= Op::AtomicCompareExchange) return memory_access(it);
  if (it.op >= Op::WaveLaneIndex && it.op <= Op::QuadAll) return wave(it);
  if (it.op >= Op::RayQueryTrace && it.op <= Op::RayQueryGet) return ray_query(it);
  if (it.op >= Op::TraceRay && it.op <= Op::CallExternal) return ray_stage(it);
  if (ir::is_node_operation(it.op) && it.op != Op::RecursionLevels) return keep(it);
  switch (it.op) {
    case Op::HeapHandle: return heap_handle(it);
    case Op::Stride: {
      const ir::ResourceType buffer = types_.resource_of(builder_.type_of(it[0]));
      const Packing packing = packing_of(context_.options.layout, buffer.kind);
      return module_.u32(extent(types_, types_.array(buffer.element, 0), packing).stride);
    }
    case Op::TexelLoad:
    case Op::Sample:
    case Op::SampleExplicit:
    case Op::Gather: return read_texels(it);
    case Op::TexelStore: return write_texel(it);
    case Op::Residency:
      return it[0] ? keep(it) : unsupported(it, "the status of a load from a raw or structured buffer");
    case Op::IsResident: return pure(opcode(spv::Op::OpImageSparseTexelsResident), it.type, {it[0]});
    case Op::SampleCount: return it[0] ? keep(it) : unsupported(it, "GetRenderTargetSampleCount");
    case Op::SamplePosition: return it[0] ? sample_position(it) : unsupported(it, "GetRenderTargetSamplePosition");
    case Op::ScopedBarrier: return unsupported(it, "Direct3D's scoped barrier");
    case Op::GatherRaw: return unsupported(it, "GatherRaw");
    case Op::WriteFeedback: return unsupported(it, "sampler feedback");
    case Op::Discard:
      if (context_.entry.stage != ir::Stage::Pixel && context_.entry.stage != ir::Stage::Library)
        context_.error("only a pixel shader can discard");
      return keep(it);
    case Op::SetMeshCounts: set_mesh_counts(it); return {};
    case Op::DispatchMesh: dispatch_mesh(it); return {};
    case Op::RecursionLevels:
      if (context_.entry.stage != ir::Stage::Node) context_.error("only a node shader has levels of recursion");
      return load_builtin(amdx::kRecursionLevels, amdx::kShaderEnqueue);
    case Op::IsHelperLane: return is_helper_lane();
    case Op::EvaluateCentroid:
    case Op::EvaluateSample:
    case Op::EvaluateSnapped:
    case Op::AttributeAtVertex: return read_varying(it);
    default: return arithmetic(it);
  }
}

ValueId Lowering::memory_access(const Instruction& it) {
  switch (shape_of(it[0]).space) {
    case Space::MeshPayload: return load_payload(it);
    case Space::Input:
    case Space::MeshOutput:
    case Space::Output:
      if (it.op == Op::Load) return read_varying(it);
      write_varying(it);
      return {};
    case Space::Resource: return context_.options.flatten_resource_arrays ? flattened_handle(it) : keep(it);
    case Space::Uniform:
    case Space::Record:
    case Space::ReadOnlyBuffer:
    case Space::Buffer: return buffer_access(it);
    default: return keep(it);
  }
}

ValueId Lowering::unsupported(const Instruction& it, std::string_view what) {
  context_.error("Vulkan has no equivalent of {}", what);
  return module_.undefined(it.type);
}

ValueId Lowering::target(Op kind, Opcode code, TypeId type, std::initializer_list<ValueId> operands) {
  ValueList all{module_.u32(code.bits)};
  all.append({operands.begin(), operands.size()});
  return builder_.emit(kind, type, all);
}

ValueId Lowering::pure(Opcode code, TypeId type, std::initializer_list<ValueId> operands) {
  return target(Op::TargetPure, code, type, operands);
}

// As HLSL converts between two declared scalars.
ValueId Lowering::convert(ValueId value, ir::Scalar from, ir::Scalar to) {
  const ir::ScalarInfo& source = ir::info(from);
  const ir::ScalarInfo& result = ir::info(to);
  if (source.value == result.value) return value;
  if (to == ir::Scalar::Bool) {
    return builder_.compare(source.is_float ? Op::FNe : Op::Ne, value, module_.zero(builder_.type_of(value)));
  }
  if (source.is_float)
    return builder_.convert(result.is_float ? Op::FConvert : result.is_signed ? Op::FToS : Op::FToU, to, value);
  if (result.is_float) return builder_.convert(source.is_signed ? Op::SToF : Op::UToF, to, value);
  return builder_.convert(source.is_signed && source.bits < result.bits ? Op::SConvert : Op::UConvert, to, value);
}

Lowering::Path Lowering::path_of(ValueId pointer) const {
  Path path{pointer};
  for (Instruction step = builder_[pointer]; step.op == Op::Access; step = builder_[path.root]) {
    path.indices.push_back(step[1]);
    path.root = step[0];
  }
  std::ranges::reverse(path.indices);
  return path;
}

Lowered lower(Context& context, const Features& features, Varyings& varyings) {
  return Lowering(context, features, varyings).run();
}

}  // namespace sheen::spirv
