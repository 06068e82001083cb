#include "dxil/write/survey.h"

#include <algorithm>
#include <bitset>
#include <set>

#include "dxil/write/overload.h"
#include "dxil/write/select.h"

namespace sheen::dxil {
namespace {

using ir::Op;
using ir::Stage;
using ir::SystemValue;
using ir::ValueId;

constexpr uint32_t kMostGroupSharedBytes = 32768;
constexpr uint32_t kMostMeshGroupSharedBytes = 28672;
constexpr uint32_t kFirstModelWithComputeDerivatives = 6;
constexpr uint32_t kFirstModelWith64BitAtomics = 6;
constexpr uint32_t kFirstSampleOffset = 6;

class Surveyor {
 public:
  Surveyor(const ir::Module& module, const Options& options, Layouts& layouts, Shader& shader, Diagnostics& diagnostics)
      : module_(module),
        options_(options),
        layouts_(layouts),
        shader_(shader),
        flags_(shader.flags),
        diagnostics_(diagnostics) {}

  void visit(const SelectedFunction& selected) {
    code_ = &selected.function->code;
    compares_with_gradient_or_bias_ = false;
    for (const ir::GlobalId id : selected.parameters) {
      if (module_.globals[id].passing != ir::Passing::InOut) note_type(module_.globals[id].type);
    }
    for (const Phi& phi : selected.graph.phis) note_type(phi.type);
    for (const Block& block : selected.graph.blocks) {
      selected.graph.for_each_instruction(block, [&](ValueId id) { visit((*code_)[id]); });
    }
    set(ShaderFlag::CompareWithGradientOrBias, compares_with_gradient_or_bias_);
  }

  void finish() {
    shader_.resources = bind_resources(module_, std::move(uses_), options_, diagnostics_);
    note_resources();
    note_signatures();
    if (const ir::GlobalId id = shader_.signatures.mesh_payload) note_payload(module_.globals[id].type);
    set(ShaderFlag::Unoptimized, !options_.optimize);
    set(ShaderFlag::AllResourcesBound, options_.all_resources_bound);
    set(ShaderFlag::Native16Bit, module_.has_native_16bit);
    set(ShaderFlag::EarlyDepthStencil, shader_.is(Stage::Pixel) && shader_.settings.early_depth_stencil);
    if (!validates_since(6)) flags_.remove(ShaderFlag::Barycentrics);
    if (!validates_since(9)) flags_.remove(ShaderFlag::SamplerFeedback);
  }

 private:
  void set(ShaderFlag flag, bool is_set = true) {
    if (is_set) flags_.add(flag);
  }
  bool has_groups() const { return ir::has_thread_groups(shader_.profile.stage); }
  bool validates_since(uint32_t minor) const { return shader_.validator_minor >= minor; }
  ir::TypeId type_of(ValueId value) const { return module_.definition(*code_, value).type; }
  bool is_scalar(ir::TypeId type, ir::Scalar scalar) const { return type == ir::scalar_type(scalar); }

  template <class... Arguments>
  void error(const ir::Instruction& at, std::string_view pattern, const Arguments&... arguments) {
    diagnostics_.error(module_.source_loc(at.location), pattern, arguments...);
  }

  void note_type(ir::TypeId type) {
    if (type == ir::kF32 || type == ir::kU32 || module_.types[type].kind != ir::TypeKind::Scalar) return;
    const char letter = overload_of(module_.types[type].scalar).letter;
    set(ShaderFlag::Doubles, letter == 'd');
    set(ShaderFlag::Int64, letter == 'l');
    set(ShaderFlag::LowPrecision, letter == 'h' || letter == 'w');
  }

  // Validators see no type in a vector, nor in a scalar that only goes into one or comes out of one.
  bool moves_component(const ir::Instruction& instruction) const {
    if (is_call(instruction)) return Call(module_, instruction).op == DxOp::InsertElement;
    return instruction.op == Op::Extract && module_.types[type_of(instruction[0])].kind == ir::TypeKind::Vector;
  }

  void visit(const ir::Instruction& instruction) {
    const bool has_vectors = shader_.profile.minor >= info(DxOp::RawBufferVectorLoad).least_model;
    if (has_vectors && moves_component(instruction)) return;
    note_type(instruction.type);
    for (const ValueId operand : instruction.operands()) {
      if (has_vectors && ir::is_local(operand)) note_type(type_of(operand));
      if (!ir::is_constant(operand)) continue;
      const ir::Instruction& constant = module_.constant_definition(operand);
      note_type(constant.type);
      if (constant.op == Op::Global) note_global(module_.global_of(operand), instruction);
    }
    if (is_call(instruction)) return visit_call(instruction, Call(module_, instruction));
    const Op op = instruction.op;
    if (op == Op::FDiv || (op >= Op::FToS && op <= Op::UToF)) {
      set(ShaderFlag::DoubleExtensions,
          is_scalar(instruction.type, ir::Scalar::F64) || is_scalar(type_of(instruction[0]), ir::Scalar::F64));
    } else if (op == Op::FRem && module_.types[instruction.type].scalar == ir::Scalar::F64) {
      error(instruction, "DXIL has no remainder of doubles");
    } else if (ir::info(op).rule == ir::Rule::Atomic) {
      const ir::Space space = module_.types[type_of(instruction[0])].space;
      if (space != ir::Space::Workgroup && space != ir::Space::Record) {
        error(instruction, "an atomic operation needs groupshared memory or a writable resource");
      }
      set(ShaderFlag::GroupAtomics64, is_wide_atomic(instruction));
    }
  }

  void note_global(ir::GlobalId id, const ir::Instruction& user) {
    const ir::Global& global = module_.globals[id];
    if (global.space == ir::Space::Passed && user.op == Op::CallExternal && global.passing != ir::Passing::InOut)
      note_type(global.type);
    if (global.space != ir::Space::Workgroup || !counted_.insert(id.index).second) return;
    if (shader_.is(Stage::Library)) return;  // The limits are those of the shader that it is linked into.
    if (!has_groups()) {
      return error(user, "a {} shader has no groupshared memory", ir::info(shader_.profile.stage).name);
    }
    if (shader_.settings.node.launch == ir::Launch::Thread)
      return error(user, "a thread node has no groupshared memory");
    const uint32_t limit = shader_.is(Stage::Mesh) ? kMostMeshGroupSharedBytes : kMostGroupSharedBytes;
    uint32_t& bytes = shader_.group_shared_bytes;
    if (bytes > limit) return;
    bytes += layouts_.natural.size(global.type);
    if (bytes > limit)
      error(user, "'{}' brings groupshared memory to {} bytes, and the limit is {}", global.name, bytes, limit);
  }

  // Validators refuse a payload that is smaller than a pointer.
  void note_payload(ir::TypeId type) { shader_.payload_bytes = std::max(layouts_.natural.size(type), 4U); }

  bool is_wide_atomic(const ir::Instruction& atomic) {
    if (!is_scalar(atomic.type, ir::Scalar::U64)) return false;
    if (shader_.profile.minor < kFirstModelWith64BitAtomics) error(atomic, "64-bit atomics need shader model 6.6");
    return true;
  }

  void check_availability(const ir::Instruction& instruction, const DxOpInfo& op) {
    const ir::StageInfo& stage = ir::info(shader_.profile.stage);
    if (shader_.profile.minor < op.least_model) {
      error(instruction, "the {} operation needs shader model 6.{}", op.name, op.least_model);
    } else if (((stage_mask(op) >> static_cast<uint32_t>(shader_.profile.stage)) & 1) == 0) {
      error(instruction, "the {} operation is not allowed in a {} shader", op.name, stage.name);
    } else if (op.traits.has(DxTrait::Derivative) && has_groups()) {
      const auto& [x, y, z] = shader_.settings.threads;
      if (shader_.profile.minor < kFirstModelWithComputeDerivatives) {
        error(instruction, "the {} operation takes derivatives, which in a {} shader need shader model 6.6", op.name,
              stage.name);
      } else if (!validates_since(8)) {
        error(instruction, "the {} operation takes derivatives, which in a {} shader need validator 1.8", op.name,
              stage.name);
      } else if (y == 1 && z == 1 ? x % 4 != 0 : x % 2 != 0 || y % 2 != 0) {
        error(instruction,
              "the {} operation takes derivatives, so the threads must form quads: a multiple of 4 in one "
              "dimension, or of 2 in both x and y",
              op.name);
      }
    }
  }

  void visit_call(const ir::Instruction& instruction, const Call& call) {
    const DxOpInfo& op = info(call.op);
    if (!is_checked_[row_of(call.op)]) check_availability(instruction, op);
    is_checked_[row_of(call.op)] = true;
    set(ShaderFlag::WaveOps, op.traits.has(DxTrait::Wave));
    set(ShaderFlag::MeshDerivatives, op.traits.has(DxTrait::Derivative) && ir::is_mesh_pipeline(shader_.profile.stage));
    if (op.traits.has(DxTrait::Samples)) note_sample(call);
    Signatures& signatures = shader_.signatures;
    switch (call.op) {
      case DxOp::AttributeAtVertex: return set(ShaderFlag::Barycentrics);
      // As in DXC, evaluating an input does not mark it.
      case DxOp::LoadInput: return note_varying(signatures.input, call);
      case DxOp::StoreVertexOutput:
      case DxOp::StoreOutput: return note_varying(signatures.output, call);
      case DxOp::StorePrimitiveOutput:
      case DxOp::LoadPatchConstant:
      case DxOp::StorePatchConstant: return note_varying(signatures.patch_constant, call);
      case DxOp::BoundHandle:
      case DxOp::HeapHandle: return note_handle(instruction, call);
      case DxOp::TextureLoad: set(ShaderFlag::AdvancedTextureOps, varies(call.arguments.last(3))); [[fallthrough]];
      case DxOp::BufferLoad: return note_load(call[0]);
      case DxOp::AtomicBinOp:
      case DxOp::AtomicCompareExchange: return note_atomic(instruction, call[0]);
      case DxOp::BufferUpdateCounter: return note_counter(instruction, call);
      case DxOp::TextureStoreSample:
      case DxOp::SampleCmpLevel:
      case DxOp::TextureGatherRaw: return set(ShaderFlag::AdvancedTextureOps);
      case DxOp::CheckAccessFullyMapped: return set(ShaderFlag::TiledResources);
      case DxOp::Msad: return set(ShaderFlag::Msad);
      case DxOp::Fma: return set(ShaderFlag::DoubleExtensions, is_scalar(instruction.type, ir::Scalar::F64));
      case DxOp::InnerCoverage: set(ShaderFlag::InnerCoverage); [[fallthrough]];
      case DxOp::Coverage:
        if (is_checked_[row_of(DxOp::Coverage)] && is_checked_[row_of(DxOp::InnerCoverage)]) {
          error(instruction, "IsHelperLane cannot be used with SV_InnerCoverage before shader model 6.6");
        }
        return;
      case DxOp::DispatchMesh: return note_payload(module_.types[type_of(call[3])].element);
      case DxOp::ViewId: return set(ShaderFlag::ViewId);
      case DxOp::GeometryIndex:
      case DxOp::AllocateRayQuery2:
      case DxOp::AllocateRayQuery: return set(ShaderFlag::InlineRaytracing);
      case DxOp::StartVertexLocation:
      case DxOp::StartInstanceLocation: return set(ShaderFlag::ExtendedCommandInfo);
      default:
        return set(ShaderFlag::SamplerFeedback, call.op >= DxOp::WriteFeedback && call.op <= DxOp::WriteFeedbackGrad);
    }
  }

  static bool varies(ir::Values values) { return std::ranges::any_of(values, ir::is_local); }

  void note_sample(const Call& call) {
    set(ShaderFlag::AdvancedTextureOps, varies(call.arguments.subspan(kFirstSampleOffset, 3)));
    if (!info(call.op).traits.has(DxTrait::Clamps)) return;
    const ValueId clamp = call.arguments.back();
    const bool clamps = module_.definition(*code_, clamp).op != Op::Undefined && module_.real_value(clamp) != 0;
    set(ShaderFlag::TiledResources, clamps && validates_since(8));
    // Validators go by the function's last such operation.
    compares_with_gradient_or_bias_ = call.op == DxOp::SampleCmpGrad || call.op == DxOp::SampleCmpBias;
  }

  static void note_varying(Signature& signature, const Call& call) {
    Element& element = signature.elements[call.constant(0)];
    element.used |= 1U << call.constant(2);
    if (ir::is_local(call[1])) element.indexed |= 1U << call.constant(2);
  }

  // None for a handle from a heap.
  ir::GlobalId global_of(ValueId handle) const {
    const ir::Instruction made = module_.definition(*code_, handle);
    return is_call(made) ? module_.global_of(made[1]) : ir::GlobalId{};
  }
  // In a library, validators cannot trace an element to its array. They know only what an annotation says of it.
  bool is_untraced(ValueId handle) const {
    const ir::GlobalId global = global_of(handle);
    return module_.profile.stage == Stage::Library && global &&
           module_.types[module_.globals[global].type].kind == ir::TypeKind::Array;
  }
  ir::ResourceType resource_of(ValueId handle) const { return module_.types.resource_of(type_of(handle)); }

  void note_handle(const ir::Instruction& instruction, const Call& call) {
    const ir::ResourceType type = module_.types.resource_of(instruction.type);
    const ResourceClass resource_class = class_of(type);
    uses_uav_ |= resource_class == ResourceClass::Uav;
    set(ShaderFlag::WritableMultisampling, resource_class == ResourceClass::Uav && ir::info(type.kind).is_multisampled);
    if (resource_class == ResourceClass::Uav && ir::info(type.kind).is_multisampled &&
        shader_.profile.minor < info(DxOp::TextureStoreSample).least_model) {
      error(instruction, "a writable multisampled texture needs shader model 6.7");
    }
    if (call.op == DxOp::HeapHandle && static_cast<Coherence>(call.constant(2)) == Coherence::Reorder &&
        shader_.profile.minor < info(DxOp::ReorderThread).least_model) {
      error(instruction, "a reordercoherent resource needs shader model 6.9");
    }
    if (call.op == DxOp::BoundHandle) {
      uses_[module_.global_of(call[0])].add(Use::Any);
    } else {
      set(resource_class == ResourceClass::Sampler ? ShaderFlag::SamplerHeap : ShaderFlag::ResourceHeap);
    }
  }

  void note_load(ValueId handle) {
    const ir::ResourceType type = resource_of(handle);
    if (class_of(type) != ResourceClass::Uav) return;
    if (is_untraced(handle) && shader_.profile.minor < info(DxOp::AnnotateHandle).least_model) return;
    set(ShaderFlag::TypedUavLoads,
        !validates_since(1) || (holds_texels(type.kind) && module_.types[type.element].count > 1));
  }

  void note_atomic(const ir::Instruction& instruction, ValueId handle) {
    if (!is_wide_atomic(instruction)) return;
    set(ShaderFlag::TypedAtomics64, holds_texels(resource_of(handle).kind));
    const ir::GlobalId global = is_untraced(handle) ? ir::GlobalId{} : global_of(handle);
    set(ShaderFlag::HeapAtomics64, !global);
    if (global) uses_[global].add(Use::Atomics64);
  }

  void note_counter(const ir::Instruction& instruction, const Call& call) {
    const ir::GlobalId global = global_of(call[0]);
    if (!global) return;
    const bool increments = call.constant(1) == 1;
    if (module_.profile.stage != Stage::Library && uses_[global].has(increments ? Use::Decrements : Use::Increments)) {
      const auto counts = [&](const ir::Instruction& it) {
        return is_call(it) && Call(module_, it).op == call.op && global_of(Call(module_, it)[0]) == global;
      };
      const ir::Instruction& first = *std::ranges::find_if(code_->instructions, counts);
      error(first, "a shader may increment or decrement the counter of '{}', but not both",
            module_.globals[global].name);
      if (&first != &instruction)
        diagnostics_.note(module_.source_loc(instruction.location), "it goes the other way here");
    }
    uses_[global].add(increments ? Use::Increments : Use::Decrements);
  }

  void note_resources() {
    constexpr uint32_t kFewUavs = 8;
    uint64_t uavs = 0;
    for (const Resource& resource : shader_.resources) {
      set(ShaderFlag::RawBuffers,
          is_structured(resource.type.kind) || resource.type.kind == ir::ResourceKind::RawBuffer);
      set(ShaderFlag::RasterizerOrdered, resource.type.access == ir::ResourceAccess::RasterizerOrdered);
      if (resource.resource_class == ResourceClass::Uav) uavs += validates_since(6) ? resource.count : 1;
    }
    set(ShaderFlag::ManyUavs, uavs > kFewUavs);
    const bool always_has_uavs =
        shader_.is(Stage::Pixel) || (validates_since(8) ? has_groups() : shader_.is(Stage::Compute));
    set(ShaderFlag::UavsInEveryStage, uavs != 0 && !always_has_uavs);
    set(ShaderFlag::UavsDoNotAlias, uses_uav_ && shader_.profile.minor >= 7 && !options_.resources_may_alias);
  }

  void note_signatures() {
    const Signature& input = shader_.signatures.input;
    const Signature& output = shader_.signatures.output;
    const auto has_layer = [](const Signature& signature) {
      return signature.has(SystemValue::RenderTargetArrayIndex) || signature.has(SystemValue::ViewportArrayIndex);
    };
    set(ShaderFlag::ViewportAndLayer,
        has_layer(input) && (shader_.is(Stage::Geometry) || (shader_.tessellates() && validates_since(4))));
    set(ShaderFlag::ViewportAndLayer, has_layer(output) && !shader_.is(Stage::Geometry));
    set(ShaderFlag::ShadingRate, input.has(SystemValue::ShadingRate) || output.has(SystemValue::ShadingRate));
    set(ShaderFlag::Barycentrics, input.has(SystemValue::Barycentrics));
    set(ShaderFlag::StencilRef, output.has(SystemValue::StencilRef));
  }

  const ir::Module& module_;
  const Options& options_;
  Layouts& layouts_;
  Shader& shader_;
  ShaderFlags& flags_;
  Diagnostics& diagnostics_;
  const ir::Code* code_ = nullptr;
  Uses uses_;
  std::set<uint32_t> counted_;  // The groupshared globals.
  std::bitset<op_table::kRowCount> is_checked_;

  bool uses_uav_ = false;
  bool compares_with_gradient_or_bias_ = false;
};

}  // namespace

void survey(const ir::Module& module, std::span<const SelectedFunction> functions, const Options& options,
            Layouts& layouts, Shader& shader, Diagnostics& diagnostics) {
  Surveyor surveyor(module, options, layouts, shader, diagnostics);
  for (const SelectedFunction& function : functions) surveyor.visit(function);
  surveyor.finish();
}

}  // namespace sheen::dxil
