// Each call of a dx.op: its declaration against ops.def, and its operands against what they name.
#include <algorithm>
#include <bit>

#include "dxil/ops.h"
#include "dxil/validate/rules.h"
#include "dxil/write/overload.h"

namespace sheen::dxil::validation {
namespace {

using bitcode::InstructionCode;
using bitcode::TypeCode;
using bitcode::TypeId;
using bitcode::Value;
using ir::ResourceKind;

class OperationChecker {
 public:
  OperationChecker(const Site& site, const Declared& declared, DxOp op)
      : site_(site),
        program_(site.program),
        declared_(declared),
        op_(info(op)),
        arguments_(Site::arguments_of(*site.step)) {}

  void run() {
    check_declaration();
    const auto stage = static_cast<uint32_t>(site_.profile.stage);
    require(site_.profile.minor >= op_.least_model, "the shader model is too old");
    require(site_.is_library() || (stage_mask(op_) >> stage & 1) != 0, "the stage has no such operation");
    if (op_.traits.has(DxTrait::Samples)) return check_sample();
    using enum DxOp;
    switch (op_.op) {
      case CreateHandle:
      case CreateHandleFromBinding: return check_binding();
      case CreateHandleForLib: return require(site_.is_library(), "only a library has such handles");
      case AnnotateHandle: shape_of_annotation(arguments_[1]); return;
      case TextureGather:
      case TextureGatherCmp:
      case TextureGatherRaw:
      case CalculateLod: return check_gather();
      case TextureLoad:
      case TextureStore:
      case TextureStoreSample: return check_texel();
      case BufferLoad:
      case BufferStore:
      case RawBufferLoad:
      case RawBufferStore: return check_buffer();
      case CBufferLoadLegacy: return check_row();
      case BufferUpdateCounter: return require(shape(0).has_counter && constant(1) != 0, "the buffer has no counter");
      case CheckAccessFullyMapped: return check_status();
      case TraceRay: return require(shape(0).kind == ResourceKind::AccelerationStructure, "a ray needs a scene");
      case Barrier: return check_barrier();
      case AllocateRayQuery: constant(0); return;
      case EmitStream:
      case CutStream:
      case EmitThenCutStream: return require(constant(0) < kStreams, "there is no such stream");
      case Log2:
      case Asin:
      case Acos:
        return require(program_.bits(arguments_[0]).value_or(0) << 33 != uint64_t{0xff} << 56,
                       "the operand is infinite");
      default: return check_varying();
    }
  }

 private:
  void require(bool holds, std::string_view rule) const { site_.require(holds, rule); }
  bool is_defined(size_t argument) const { return !site_.is_undefined(arguments_[argument]); }
  uint32_t constant(size_t argument) const {
    const std::optional<uint64_t> bits = program_.bits(arguments_[argument]);
    require(bits.has_value(), "an operand must be a constant");
    return static_cast<uint32_t>(bits.value_or(0));
  }
  // Of `room` operands, just the first `count`.
  void require_defined(size_t first, size_t room, size_t count, std::string_view rule) const {
    for (size_t i = 0; i < room; ++i) require(is_defined(first + i) == (i < count), rule);
  }

  const Overload* scalar_overload(TypeId type) const {
    const auto matches = [&](const Overload& it) {
      return it.bits == program_.width(type) && (it.suffix[0] == 'i') == (site_.code_of(type) == TypeCode::Integer);
    };
    const Overload* found = std::ranges::find_if(kOverloads, matches);
    return found == std::end(kOverloads) ? nullptr : found;
  }

  bool is_result_struct(TypeId type, TypeId overload) const {
    const std::string_view name = program_[type].name;
    const uint32_t count = program_.part_count(type);
    const std::string suffix = suffix_of(overload);
    const bool has_status = name == "dx.types.ResRet" + suffix;
    for (uint32_t i = 0; i + (has_status ? 1 : 0) < count; ++i) {
      if (program_.part(type, i) != overload) return false;
    }
    if (has_status)
      return count == (program_.width(overload) == 0 ? 2 : 5) && has_letter(program_.part(type, count - 1), 'i', {});
    if (op_.op != DxOp::CBufferLoadLegacy) return name.starts_with("dx.types.four") && count == 4;
    return name == format("dx.types.CBufRet{}{}", suffix, count == 8 ? ".8" : "") &&
           (count == 4 || count * program_.width(overload) == 8 * kRowBytes);
  }

  // The letters are those of ops.def.
  bool has_letter(TypeId type, char letter, TypeId overload) const {
    const std::string_view name = program_[type].name;
    switch (letter) {
      case 'v': return site_.code_of(type) == TypeCode::Void;
      case 'c': return program_.width(type) == 8;
      case 'o': return type == overload;
      case 'e': return type == program_.part(overload, 0);
      case 'R': return is_result_struct(type, overload);
      case 'H': return name == "dx.types.Handle";
      case 'B': return name == "dx.types.ResBind";
      case 'P': return name == "dx.types.ResourceProperties";
      case 'S': return name.starts_with("dx.types.") || op_.op == DxOp::CreateHandleForLib;
      case 'U': return program_.pointee(type) && site_.code_of(program_.pointee(type)) == TypeCode::NamedStruct;
      default: break;
    }
    if (letter < 'a') return name.starts_with("dx.types.");
    const bool has_lanes =
        overload && site_.code_of(overload) == TypeCode::Vector && site_.code_of(type) == TypeCode::Vector;
    const Overload* scalar = scalar_overload(has_lanes ? program_.part(type, 0) : type);
    return scalar != nullptr && scalar->letter == letter;
  }

  // Empty if the operation has no such overload.
  std::string suffix_of(TypeId overload) const {
    constexpr uint32_t kFirstModelWithVectors = 9;
    const bool is_new = site_.profile.minor >= kFirstModelWithVectors;
    const bool is_vector = is_new && site_.code_of(overload) == TypeCode::Vector;
    const Overload* scalar = scalar_overload(is_vector ? program_.part(overload, 0) : overload);
    if (scalar == nullptr) return {};
    const bool tests_half = is_new && op_.class_name == "isSpecialFloat" && scalar->letter == 'h';
    if (op_.overloads.find(scalar->letter) == std::string_view::npos && !tests_half) return {};
    return is_vector ? format(".v{}{}", program_.part_count(overload), scalar->suffix) : format(".{}", scalar->suffix);
  }

  void check_declaration() const {
    const bitcode::Function& callee = program_.module.functions[site_.step->operands[3].index()];
    const bitcode::Operands types = program_[callee.type].operands.subspan(1);  // The result, the opcode, the rest.
    const std::string_view letters = op_.signature;
    require(types.size() == letters.size() + 1 && has_letter(as_type(types[1]), 'i', {}),
            "the function has the wrong type");
    const auto type_at = [&](size_t letter) { return as_type(types[letter == 0 ? 0 : letter + 1]); };
    const size_t place = letters.find_first_of("oR");
    TypeId overload = place == std::string_view::npos ? TypeId{} : type_at(place);
    if (overload && letters[place] == 'R') overload = program_.part(overload, 0);
    const std::string suffix = overload ? suffix_of(overload) : "";
    require(place == std::string_view::npos || !suffix.empty(), "there is no such overload");
    for (size_t i = 0; i < letters.size(); ++i) {
      require(has_letter(type_at(i), letters[i], overload), "the function has the wrong type");
      if (i != 0 && letters[i] == 'c') constant(i - 1);
    }
    const std::string name = format("dx.op.{}{}", op_.class_name, suffix);
    const bool names_struct = letters.find('U') != std::string_view::npos || op_.op == DxOp::CreateHandleForLib;
    require(names_struct ? callee.name.starts_with(name + '.') : callee.name == name,
            "the function has the wrong name");
    if (callee.attributes == 0 || op_.memory < Memory::Writes) return;
    for (const bitcode::FunctionAttribute& it : program_.module.attribute_lists[callee.attributes - 1]) {
      require(it.kind != bitcode::Attribute::ReadNone && it.kind != bitcode::Attribute::ReadOnly,
              "the function's attributes hide its effects");
    }
  }

  ResourceShape shape_of_annotation(Value properties) const {
    const auto word = [&](uint32_t index) {
      return static_cast<uint32_t>(program_.bits(properties, index).value_or(0));
    };
    const std::optional<ResourceShape> shape = shape_from_properties(word(0), word(1));
    require(shape.has_value(), "a handle's properties describe no resource");
    return shape.value_or(ResourceShape{});
  }

  const DeclaredResource& declared_resource(Value handle) const {
    const DeclaredResource* resource = site_.resource_of(handle, declared_.resources);
    if (resource == nullptr) site_.fail("a handle must lead to one declared resource");
    return *resource;
  }

  void check_binding() const {
    const bool is_old = op_.op == DxOp::CreateHandle;
    require(!site_.is_library() && is_old == (site_.profile.minor < info(DxOp::AnnotateHandle).least_model),
            "this profile makes handles in another way");
    const DeclaredResource& resource = declared_resource(site_.step->result);
    const size_t index = arguments_.size() - 2;
    constant(index + 1);
    const std::optional<uint64_t> known = program_.bits(arguments_[index]);
    require(known ? *known >= resource.first && *known - resource.first < resource.count : is_defined(index),
            "a register is outside its resource's range");
  }

  ResourceShape shape(size_t argument) const {
    const Step* maker = site_.definition(arguments_[argument]);
    if (site_.calls(maker, DxOp::AnnotateHandle)) return shape_of_annotation(Site::arguments_of(*maker)[1]);
    require(site_.profile.minor < info(DxOp::AnnotateHandle).least_model, "a handle must be annotated");
    return declared_resource(arguments_[argument]).shape;
  }

  void check_offsets(size_t first, size_t room, const ir::ResourceKindInfo& kind, bool may_vary) const {
    const size_t count = kind.is_cube || !is_defined(first) ? 0 : std::min<size_t>(kind.dimensions, room);
    for (size_t i = 0; i < room; ++i) {
      if (i >= count) {
        require(!is_defined(first + i) || (i == 0 && kind.is_cube), "the texture takes another number of offsets");
      } else if (may_vary || site_.profile.minor >= info(DxOp::SampleCmpLevel).least_model) {
        require(is_defined(first + i), "the texture takes another number of offsets");
      } else {
        require(constant(first + i) + 8 < 16, "an offset must be from -8 to 7");
      }
    }
  }

  ResourceShape sampled_texture(bool compares) const {
    const ResourceShape texture = shape(0);
    require(texture.resource_class == ResourceClass::Srv && holds_texels(texture.kind) &&
                texture.kind != ResourceKind::TypedBuffer && !ir::info(texture.kind).is_multisampled &&
                (!compares || texture.kind != ResourceKind::Texture3D),
            "this resource cannot be sampled");
    const ResourceKind sampler = shape(1).kind;
    const bool takes_either =
        op_.op == DxOp::CalculateLod && site_.profile.minor >= info(DxOp::SampleCmpGrad).least_model;
    require(takes_either ? sampler <= ResourceKind::ComparisonSampler
                         : sampler == (compares ? ResourceKind::ComparisonSampler : ResourceKind::Sampler),
            "the sampler is of the wrong kind");
    return texture;
  }

  void check_sample() const {
    constexpr std::string_view kCoordinates = "the texture takes another number of coordinates";
    const bool compares = op_.class_name.starts_with("sampleCmp");
    const ResourceShape texture = sampled_texture(compares);
    require(texture.component_type >= component_type(ir::Scalar::F16) ||
                (!compares && site_.profile.minor >= info(DxOp::SampleCmpLevel).least_model),
            "a texture of integers cannot be sampled");
    require_defined(2, 4, ir::info(texture.kind).coordinates(), kCoordinates);
    check_offsets(6, 3, ir::info(texture.kind), false);
    if (op_.op != DxOp::SampleBias && op_.op != DxOp::SampleCmpBias) return;
    const auto bias =
        std::bit_cast<float>(static_cast<uint32_t>(program_.bits(arguments_[compares ? 10 : 9]).value_or(0)));
    require(bias >= -16 && bias <= 15.99F, "a bias must be from -16 to 15.99");
  }

  void check_gather() const {
    constexpr std::string_view kCoordinates = "the texture takes another number of coordinates";
    const ir::ResourceKindInfo& kind = ir::info(sampled_texture(op_.op == DxOp::TextureGatherCmp).kind);
    if (op_.op == DxOp::CalculateLod) return require_defined(2, 3, kind.dimensions, kCoordinates);
    require(kind.dimensions == 2 || kind.is_cube, "only a 2D texture or a cube can be gathered from");
    require_defined(2, 4, kind.coordinates(), kCoordinates);
    check_offsets(6, 2, kind, true);
  }

  void check_stored_values(const ResourceShape& target, size_t first) const {
    constexpr uint32_t kAll = 15;
    const uint32_t mask = constant(first + 4);
    require(target.resource_class == ResourceClass::Uav, "the resource is not writable");
    require(holds_texels(target.kind) ? mask == kAll : mask != 0 && mask <= kAll && std::has_single_bit(mask + 1),
            "the resource cannot take this mask");
    require_defined(first, 4, std::popcount(mask), "the values must be defined where the mask is set, and only there");
  }

  void check_texel() const {
    const ResourceShape texture = shape(0);
    const ir::ResourceKindInfo& kind = ir::info(texture.kind);
    const bool loads = op_.op == DxOp::TextureLoad;
    require(holds_texels(texture.kind) && texture.kind != ResourceKind::TypedBuffer && !kind.is_cube,
            "the resource has no such texels");
    require_defined(loads ? 2 : 1, 3, kind.coordinates(), "the texture takes another number of coordinates");
    if (!loads) return check_stored_values(texture, 4);
    const bool is_writable = texture.resource_class == ResourceClass::Uav;
    require(kind.is_multisampled ? is_defined(1) : !is_writable || !is_defined(1),
            "the level or sample does not suit the texture");
    if (is_writable) require_defined(5, 3, 0, "a writable texture takes no offsets");
    check_offsets(5, 3, kind, false);
  }

  void check_buffer() const {
    const ResourceShape buffer = shape(0);
    const bool is_raw = op_.op == DxOp::RawBufferLoad || op_.op == DxOp::RawBufferStore;
    const bool is_typed = buffer.kind == ResourceKind::TypedBuffer || buffer.kind == ResourceKind::TextureBuffer;
    require(is_typed ? !is_raw : is_structured(buffer.kind) || buffer.kind == ResourceKind::RawBuffer,
            "the resource is no such buffer");
    require(is_defined(2) == is_structured(buffer.kind), "a structured buffer takes an offset, and no other does");
    if (is_raw) constant(arguments_.size() - 1);
    if (op_.signature[0] == 'v') check_stored_values(buffer, 3);
  }

  void check_row() const {
    const ResourceShape buffer = shape(0);
    require(buffer.resource_class == ResourceClass::Cbv, "the resource is no constant buffer");
    require(buffer.size == 0 || program_.bits(arguments_[1]).value_or(0) * kRowBytes < buffer.size,
            "the row is past the buffer's end");
  }

  void check_status() const {
    const Step* field = site_.definition(arguments_[0]);
    const bool is_field = field != nullptr && field->code == InstructionCode::ExtractValue;
    const TypeId whole = is_field ? site_.type_of(field->operands[0]) : TypeId{};
    require(is_field && program_[whole].name.starts_with("dx.types.ResRet.") &&
                field->operands[1].index() + 1 == program_.part_count(whole),
            "the operand must be the status of a load");
  }

  void check_barrier() const {
    enum : uint8_t { kSync = 1, kDevice = 2, kDeviceInGroup = 4, kGroupShared = 8 };
    const uint32_t mode = constant(0);
    require(mode > kSync && mode < 2 * kGroupShared && (~mode & (kDevice | kDeviceInGroup)) != 0,
            "there is no such barrier");
    require(mode == kDevice || site_.is_library() || ir::has_thread_groups(site_.profile.stage),
            "this barrier needs thread groups");
  }

  void check_varying() const {
    using enum DxOp;
    const DxOp op = op_.op;
    const bool evaluates = op == EvalSnapped || op == EvalSampleIndex || op == EvalCentroid;
    SignatureKind kind = kInputSignature;
    if (op == StoreOutput || op == LoadOutputControlPoint || op == StoreVertexOutput) {
      kind = kOutputSignature;
    } else if (op == LoadPatchConstant || op == StorePatchConstant || op == StorePrimitiveOutput) {
      kind = kPatchConstantSignature;
    } else if (op != LoadInput && op != AttributeAtVertex && !evaluates) {
      return;
    }
    require(constant(0) < declared_.signatures[kind].size(), "the function's signature has no such element");
    const DeclaredElement& element = declared_.signatures[kind][constant(0)];
    require(program_.bits(arguments_[1]).value_or(0) < element.rows && constant(2) < element.columns,
            "the element has no such row or column");
    require(!evaluates || (element.interpolation > InterpolationMode::Constant &&
                           element.system_value != ir::SystemValue::Position),
            "this input cannot be evaluated");
    require(op != AttributeAtVertex || element.interpolation == InterpolationMode::Constant,
            "the input must be nointerpolation");
  }

  const Site& site_;
  const Program& program_;
  const Declared& declared_;
  const DxOpInfo& op_;
  bitcode::Operands arguments_;
};

}  // namespace

void check_operation(const Site& site, const Declared& declared) {
  const uint64_t opcode = site.opcode_of(site.step).value_or(UINT64_MAX);
  if (!is_known_opcode(opcode)) site.program.input.refuse(site.step->offset, format("dx.op {}", opcode));
  OperationChecker(site, declared, static_cast<DxOp>(opcode)).run();
}

}  // namespace sheen::dxil::validation
