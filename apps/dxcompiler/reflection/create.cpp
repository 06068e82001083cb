#include "dxcompiler/reflection/create.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "dxcompiler/object.h"
#include "dxcompiler/reflection/resources.h"

namespace sheen::com {
namespace {

using reflection::EntryPoint;
using reflection::Stage;

uint32_t version_of(const reflection::Module& module, Stage stage) {
  return static_cast<uint32_t>(stage) << 16 | module.version[0] << 4 | module.version[1];
}

uint64_t required_features(const EntryPoint& entry) {
  constexpr uint64_t kEarlyDepthStencil = 2;
  constexpr uint64_t kTakesDerivatives = uint64_t{1} << 40;
  return (entry.features & ~kEarlyDepthStencil & ~kTakesDerivatives) |
         (entry.early_depth_stencil ? kEarlyDepthStencil : 0);
}

// D3D_NAME
uint32_t system_value_number(std::string_view name, reflection::Domain domain) {
  constexpr std::pair<std::string_view, uint32_t> kNumbers[] = {{"SV_Position", 1},
                                                                {"SV_ClipDistance", 2},
                                                                {"SV_CullDistance", 3},
                                                                {"SV_RenderTargetArrayIndex", 4},
                                                                {"SV_ViewportArrayIndex", 5},
                                                                {"SV_VertexID", 6},
                                                                {"SV_PrimitiveID", 7},
                                                                {"SV_InstanceID", 8},
                                                                {"SV_IsFrontFace", 9},
                                                                {"SV_SampleIndex", 10},
                                                                {"SV_Barycentrics", 23},
                                                                {"SV_ShadingRate", 24},
                                                                {"SV_CullPrimitive", 25},
                                                                {"SV_Target", 64},
                                                                {"SV_Depth", 65},
                                                                {"SV_Coverage", 66},
                                                                {"SV_DepthGreaterEqual", 67},
                                                                {"SV_DepthLessEqual", 68},
                                                                {"SV_StencilRef", 69},
                                                                {"SV_InnerCoverage", 70}};
  constexpr uint32_t kEdgeFactors[] = {0, 15, 13, 11};  // By domain.
  constexpr uint32_t kInsideFactors[] = {0, 0, 14, 12};
  if (name == "SV_TessFactor") return kEdgeFactors[static_cast<size_t>(domain)];
  if (name == "SV_InsideTessFactor") return kInsideFactors[static_cast<size_t>(domain)];
  for (const auto& [its_name, number] : kNumbers) {
    if (its_name == name) return number;
  }
  return 0;
}

// It puts the names of system values in capitals.
std::vector<SignatureParameterDesc> parameters_of(std::vector<reflection::Varying>& varyings, bool are_inputs,
                                                  reflection::Domain domain) {
  // By reflection::Scalar.
  constexpr uint32_t kComponentTypes[] = {0, 1, 2, 1, 2, 1, 0, 0, 3, 3, 0, 2, 1, 3};
  constexpr uint32_t kPrecisions[] = {0, 0, 4, 5, 0, 0, 0, 0, 1, 0, 0, 4, 5, 1};
  constexpr uint32_t kAllColumns = 15;
  std::vector<SignatureParameterDesc> parameters;
  for (reflection::Varying& varying : varyings) {
    for (char& letter : varying.semantic) {
      if (!varying.system_value.empty() && letter >= 'a' && letter <= 'z') letter += 'A' - 'a';
    }
    const uint32_t used = varying.used_columns << varying.first_column;
    const auto scalar = static_cast<size_t>(varying.scalar);
    uint32_t row = varying.location.value_or(UINT32_MAX);
    for (const uint32_t index : varying.indices) {
      parameters.push_back(
          {varying.semantic.c_str(), index, row++, system_value_number(varying.system_value, domain),
           kComponentTypes[scalar], static_cast<uint8_t>(((1U << varying.columns) - 1) << varying.first_column),
           static_cast<uint8_t>(are_inputs ? used : ~used & kAllColumns), varying.stream, kPrecisions[scalar]});
    }
  }
  return parameters;
}

// Older versions of the interface have only the first `size` bytes of a description.
template <class Desc>
HResult give_row(const std::vector<Desc>& rows, uint32_t index, Desc* desc, size_t size = sizeof(Desc)) {
  if (desc == nullptr || index >= rows.size()) return kInvalidArgument;
  std::memcpy(desc, &rows[index], size);
  return kOk;
}

HResult give_binding(const ReflectedResources& resources, const char* name, InputBindDesc* desc, size_t size) {
  if (name == nullptr) return kInvalidArgument;
  const uint32_t index = resources.find_binding(name);
  return index < resources.bindings().size() ? give_row(resources.bindings(), index, desc, size) : kNotFound;
}

class ShaderReflection final : public Object<ID3D12ShaderReflection> {
 public:
  ShaderReflection(reflection::Module module, const Guid& id)
      : module_(std::move(module)),
        entry_(module_.entry_points[0]),
        resources_(module_.resources),
        inputs_(parameters_of(entry_.inputs, true, entry_.domain)),
        outputs_(parameters_of(entry_.outputs, false, entry_.domain)),
        patch_constants_(
            parameters_of(entry_.patch_constants, false, entry_.domain)),  // Even a domain shader's, in DXC.
        id_(id == kD3D11Reflection43 || id == kD3D11Reflection47 ? id : kId),
        binding_size_(id_ == kId ? sizeof(InputBindDesc) : offsetof(InputBindDesc, space)),
        parameter_size_(id == kD3D11Reflection43 ? offsetof(SignatureParameterDesc, min_precision)
                                                 : sizeof(SignatureParameterDesc)) {}

  HResult COM_CALL QueryInterface(const Guid& id, void** object) override {
    constexpr Guid kNoId{};
    return Object::QueryInterface(id == id_ ? kId : id == kId ? kNoId : id, object);
  }

  HResult COM_CALL GetDesc(ShaderDesc* desc) override { return give(desc, describe()); }
  ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByIndex(uint32_t index) override {
    return resources_.buffer(index);
  }
  ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByName(const char* name) override {
    return resources_.find_buffer(name);
  }
  HResult COM_CALL GetResourceBindingDesc(uint32_t index, InputBindDesc* desc) override {
    return give_row(resources_.bindings(), index, desc, binding_size_);
  }
  HResult COM_CALL GetInputParameterDesc(uint32_t index, SignatureParameterDesc* desc) override {
    return give_row(inputs_, index, desc, parameter_size_);
  }
  HResult COM_CALL GetOutputParameterDesc(uint32_t index, SignatureParameterDesc* desc) override {
    return give_row(outputs_, index, desc, parameter_size_);
  }
  HResult COM_CALL GetPatchConstantParameterDesc(uint32_t index, SignatureParameterDesc* desc) override {
    return give_row(patch_constants_, index, desc, parameter_size_);
  }
  ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* name) override {
    return resources_.find_variable(name);
  }
  HResult COM_CALL GetResourceBindingDescByName(const char* name, InputBindDesc* desc) override {
    return give_binding(resources_, name, desc, binding_size_);
  }
  uint32_t COM_CALL GetGSInputPrimitive() override { return entry_.stage == Stage::Geometry ? input_primitive() : 0; }
  uint32_t COM_CALL GetThreadGroupSize(uint32_t* x, uint32_t* y, uint32_t* z) override {
    give(x, entry_.threads[0]);
    give(y, entry_.threads[1]);
    give(z, entry_.threads[2]);
    return entry_.threads[0] * entry_.threads[1] * entry_.threads[2];
  }
  uint64_t COM_CALL GetRequiresFlags() override { return required_features(entry_); }
  HResult COM_CALL GetMinFeatureLevel(uint32_t* level) override {
    constexpr uint32_t kLevel12 = 0xc000;
    return give(level, kLevel12);
  }
  // DXC answers none of these.
  uint32_t COM_CALL GetMovInstructionCount() override { return 0; }
  uint32_t COM_CALL GetMovcInstructionCount() override { return 0; }
  uint32_t COM_CALL GetConversionInstructionCount() override { return 0; }
  uint32_t COM_CALL GetBitwiseInstructionCount() override { return 0; }
  int COM_CALL IsSampleFrequencyShader() override { return 0; }
  uint32_t COM_CALL GetNumInterfaceSlots() override { return 0; }

 private:
  uint32_t input_primitive() const {
    constexpr auto kPatchOfNone = static_cast<uint32_t>(reflection::Primitive::Patch) - 1;
    const bool takes_patch = entry_.stage == Stage::Hull || entry_.input_primitive == reflection::Primitive::Patch;
    return takes_patch ? kPatchOfNone + entry_.input_control_points : static_cast<uint32_t>(entry_.input_primitive);
  }

  uint32_t count(std::string_view name) const {
    const auto found = std::ranges::find(module_.statistics, name, &reflection::Statistic::name);
    return found == module_.statistics.end() ? 0 : found->count;
  }

  ShaderDesc describe() const {
    const bool is_geometry = entry_.stage == Stage::Geometry;
    const auto corners = static_cast<uint32_t>(entry_.output_primitive);
    return {
        .version = version_of(module_, entry_.stage),
        .creator = module_.creator.empty() ? nullptr : module_.creator.c_str(),
        .constant_buffers = resources_.buffer_count(),
        .bound_resources = static_cast<uint32_t>(module_.resources.size()),
        .input_parameters = static_cast<uint32_t>(inputs_.size()),
        .output_parameters = static_cast<uint32_t>(outputs_.size()),
        .counts = {.all = count("insts"),
                   .temp_array_bytes =
                       count("array_local_bytes") + count("array_static_bytes") + count("array_tgsm_bytes"),
                   .texture_samples = count("tex_norm"),
                   .texture_loads = count("tex_load"),
                   .texture_comparisons = count("tex_cmp"),
                   .texture_biases = count("tex_bias"),
                   .texture_gradients = count("tex_grad"),
                   .floats = count("floats"),
                   .ints = count("ints"),
                   .uints = count("uints"),
                   .dynamic_branches = count("branches"),
                   .array_accesses = count("array_local_ldst") + count("array_static_ldst") + count("array_tgsm_ldst")},
        .cuts = count("gs_cut"),
        .emits = count("gs_emit"),
        .output_topology = is_geometry && corners != 0 ? 2 * corners - 1 : 0,
        .max_output_vertices = is_geometry ? entry_.max_vertices : 0,
        .input_primitive = input_primitive(),
        .patch_constant_parameters = static_cast<uint32_t>(patch_constants_.size()),
        .instances = entry_.instances,
        .control_points = entry_.stage == Stage::Domain ? entry_.input_control_points : entry_.output_control_points,
        .tessellator_output = static_cast<uint32_t>(entry_.tessellator_output),
        .partitioning = static_cast<uint32_t>(entry_.partitioning),
        .domain = static_cast<uint32_t>(entry_.domain),
        .barriers = count("barrier"),
        .atomics = count("atomic"),
        .texture_stores = count("tex_store")};
  }

  reflection::Module module_;
  EntryPoint& entry_;
  ReflectedResources resources_;
  std::vector<SignatureParameterDesc> inputs_;
  std::vector<SignatureParameterDesc> outputs_;
  std::vector<SignatureParameterDesc> patch_constants_;
  Guid id_;
  size_t binding_size_;
  size_t parameter_size_;
};

class NoParameter final : public ID3D12FunctionParameterReflection {
 public:
  HResult COM_CALL GetDesc(ParameterDesc* /*desc*/) override { return kFailed; }
};

// Without an entry point, it is the function that does not exist.
class FunctionReflection final : public ID3D12FunctionReflection {
 public:
  FunctionReflection(const reflection::Module& module, const EntryPoint* entry, ReflectedResources& resources)
      : module_(module), entry_(entry), resources_(resources) {
    if (entry == nullptr) return;
    for (const uint32_t resource : entry->resources) {
      bindings_.push_back(resources.bindings()[resource]);
      // DXC looks a structured buffer up by name, and so misses an array of them.
      const reflection::Resource& it = module.resources[resource];
      const std::optional<uint32_t> buffer = resources.buffer_of(resource);
      if (buffer && (it.rank == 0 || it.kind != reflection::ResourceKind::StructuredBuffer))
        buffers_.push_back(*buffer);
    }
  }

  HResult COM_CALL GetDesc(FunctionDesc* desc) override {
    if (entry_ == nullptr) return kFailed;
    if (desc == nullptr) return kNullPointer;
    std::memset(desc, 0, sizeof *desc);  // With its padding, where a caller with wider Bools has a field.
    desc->version = version_of(module_, entry_->stage);
    desc->constant_buffers = static_cast<uint32_t>(buffers_.size());
    desc->bound_resources = static_cast<uint32_t>(bindings_.size());
    desc->required_features = required_features(*entry_);
    desc->name = entry_->symbol.c_str();
    return kOk;
  }
  ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByIndex(uint32_t index) override {
    return resources_.buffer(index < buffers_.size() ? buffers_[index] : UINT32_MAX);
  }
  ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByName(const char* name) override {
    return resources_.find_buffer(entry_ != nullptr ? name : nullptr);
  }
  HResult COM_CALL GetResourceBindingDesc(uint32_t index, InputBindDesc* desc) override {
    return entry_ != nullptr ? give_row(bindings_, index, desc) : kFailed;
  }
  ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* name) override {
    return entry_ != nullptr ? resources_.find_variable(name) : nullptr;
  }
  HResult COM_CALL GetResourceBindingDescByName(const char* name, InputBindDesc* desc) override {
    return entry_ != nullptr ? give_binding(resources_, name, desc, sizeof *desc) : kFailed;
  }
  ID3D12FunctionParameterReflection* COM_CALL GetFunctionParameter(int32_t /*index*/) override { return &parameter_; }

 private:
  const reflection::Module& module_;
  const EntryPoint* entry_;
  ReflectedResources& resources_;
  std::vector<InputBindDesc> bindings_;
  std::vector<uint32_t> buffers_;
  NoParameter parameter_;
};

class LibraryReflection final : public Object<ID3D12LibraryReflection> {
 public:
  explicit LibraryReflection(reflection::Module module) : module_(std::move(module)), resources_(module_.resources) {
    std::ranges::sort(module_.entry_points, {}, &EntryPoint::symbol);
    for (const EntryPoint& entry : module_.entry_points) functions_.emplace_back(module_, &entry, resources_);
  }

  HResult COM_CALL GetDesc(LibraryDesc* desc) override {
    return give(desc, {.functions = static_cast<uint32_t>(functions_.size())});
  }
  ID3D12FunctionReflection* COM_CALL GetFunctionByIndex(int32_t index) override {
    return static_cast<uint32_t>(index) < functions_.size() ? &functions_[index] : &none_;
  }

 private:
  reflection::Module module_;
  ReflectedResources resources_;
  std::deque<FunctionReflection> functions_;
  FunctionReflection none_{module_, nullptr, resources_};
};

}  // namespace

HResult create_reflection(std::string_view bytes, const Guid& id, void** object) {
  if (object == nullptr) return kInvalidArgument;
  *object = nullptr;
  ReflectResult result = reflect(bytes);
  if (!result.succeeded || result.module.format != reflection::Format::Dxil) return kInvalidArgument;
  if (result.module.is_library) return make<LibraryReflection>(std::move(result.module))->QueryInterface(id, object);
  return make<ShaderReflection>(std::move(result.module), id)->QueryInterface(id, object);
}

}  // namespace sheen::com
