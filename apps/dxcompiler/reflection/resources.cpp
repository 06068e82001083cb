// Programs compare these fields with what DXC gave them, so its oddities are kept, each with a comment.
#include "dxcompiler/reflection/resources.h"

#include <algorithm>
#include <deque>
#include <string>

#include "dxcompiler/object.h"

namespace sheen::com {

using reflection::ResourceKind;
using TypeKind = reflection::Type::Kind;

// D3D_SHADER_VARIABLE_TYPE, by reflection::Scalar.
constexpr uint32_t kVariableTypes[] = {0, 1, 58, 59, 2, 19, 61, 62, 60, 3, 39, 56, 57, 54};

struct ObjectType {
  std::string_view name;
  uint32_t type;
  bool is_whole_name = false;
};

// By the start of their names.
constexpr ObjectType kObjectTypes[] = {{"SamplerState", 10, true},
                                       {"SamplerComparisonState", 10, true},
                                       {"ByteAddressBuffer", 46, true},
                                       {"RWByteAddressBuffer", 47, true},
                                       {"AppendStructuredBuffer", 50},
                                       {"ConsumeStructuredBuffer", 51},
                                       {"ConstantBuffer", 26},
                                       {"Buffer", 25},
                                       {"StructuredBuffer", 48},
                                       {"Texture1D", 6},
                                       {"Texture2D", 7},
                                       {"Texture3D", 8},
                                       {"TextureCube", 9}};

// DXC means to take off the prefix `struct.`, but takes off any of its letters.
std::string_view trimmed_name(const reflection::Type& type) {
  return std::string_view(type.name).substr(std::min(type.name.find_first_not_of("struct."), type.name.size()));
}

std::optional<uint32_t> object_type(const reflection::Type& type) {
  if (type.kind != TypeKind::Object) return std::nullopt;
  const std::string_view name = trimmed_name(type);
  for (const ObjectType& row : kObjectTypes) {
    if (row.is_whole_name ? name == row.name : name.starts_with(row.name)) return row.type;
  }
  return 0;
}

class NoType final : public ID3D12ShaderReflectionType {
 public:
  HResult COM_CALL GetDesc(ShaderTypeDesc* /*desc*/) override { return kFailed; }
  ID3D12ShaderReflectionType* COM_CALL GetMemberTypeByIndex(uint32_t /*index*/) override { return this; }
  ID3D12ShaderReflectionType* COM_CALL GetMemberTypeByName(const char* /*name*/) override { return this; }
  const char* COM_CALL GetMemberTypeName(uint32_t /*index*/) override { return "$Invalid"; }
  HResult COM_CALL IsEqual(ID3D12ShaderReflectionType* /*other*/) override { return kFailed; }
  ID3D12ShaderReflectionType* COM_CALL GetSubType() override { return this; }
  ID3D12ShaderReflectionType* COM_CALL GetBaseClass() override { return this; }
  uint32_t COM_CALL GetNumInterfaces() override { return 0; }
  ID3D12ShaderReflectionType* COM_CALL GetInterfaceByIndex(uint32_t /*index*/) override { return this; }
  HResult COM_CALL IsOfType(ID3D12ShaderReflectionType* /*other*/) override { return kFailed; }
  HResult COM_CALL ImplementsInterface(ID3D12ShaderReflectionType* /*base*/) override { return kFailed; }
};

class NoVariable final : public ID3D12ShaderReflectionVariable {
 public:
  explicit NoVariable(ID3D12ShaderReflectionConstantBuffer& buffer) : buffer_(buffer) {}

  HResult COM_CALL GetDesc(ShaderVariableDesc* /*desc*/) override { return kFailed; }
  ID3D12ShaderReflectionType* COM_CALL GetType() override { return &type_; }
  ID3D12ShaderReflectionConstantBuffer* COM_CALL GetBuffer() override { return &buffer_; }
  uint32_t COM_CALL GetInterfaceSlot(uint32_t /*index*/) override { return UINT32_MAX; }

 private:
  ID3D12ShaderReflectionConstantBuffer& buffer_;
  NoType type_;
};

class NoBuffer final : public ID3D12ShaderReflectionConstantBuffer {
 public:
  HResult COM_CALL GetDesc(ShaderBufferDesc* /*desc*/) override { return kFailed; }
  ID3D12ShaderReflectionVariable* COM_CALL GetVariableByIndex(uint32_t /*index*/) override { return &variable; }
  ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* /*name*/) override { return &variable; }

  NoVariable variable{*this};
};

class ReflectedType final : public ID3D12ShaderReflectionType {
 public:
  explicit ReflectedType(ID3D12ShaderReflectionType* none) : none_(none) {}

  void describe(const reflection::Type& type) {
    for (const uint32_t extent : type.extents) desc.elements = std::max(desc.elements, 1U) * extent;
    name_ = type.kind == TypeKind::Struct ? trimmed_name(type) : type.name;
    if (const std::optional<uint32_t> object = object_type(type)) {
      desc.variable_class = VariableClass::Object;
      desc.type = *object;
      name_ = "";
    } else if (type.kind == TypeKind::Struct) {
      desc.variable_class = VariableClass::Struct;
      desc.rows = 1;
      for (const reflection::Member& member : type.members) add_member(member);
    } else {
      desc.variable_class = type.kind == TypeKind::Matrix && !type.is_row_major ? VariableClass::MatrixColumns
                                                                                : static_cast<VariableClass>(type.kind);
      desc.type = kVariableTypes[static_cast<size_t>(type.scalar)];
      desc.rows = type.rows;
      desc.columns = type.columns;
      if (*name_ == "uint") name_ = "dword";  // As FXC has it.
    }
  }

  HResult COM_CALL GetDesc(ShaderTypeDesc* result) override {
    ShaderTypeDesc whole = desc;
    whole.members = static_cast<uint32_t>(members_.size());
    whole.name = name_ ? name_->c_str() : nullptr;
    return give(result, whole);
  }
  ID3D12ShaderReflectionType* COM_CALL GetMemberTypeByIndex(uint32_t index) override {
    return index < members_.size() ? &members_[index] : none_;
  }
  ID3D12ShaderReflectionType* COM_CALL GetMemberTypeByName(const char* name) override {
    for (ReflectedType& member : members_) {
      if (name != nullptr && std::string_view(name) == member.member_name_) return &member;
    }
    return nullptr;
  }
  const char* COM_CALL GetMemberTypeName(uint32_t index) override {
    return index < members_.size() ? members_[index].member_name_ : nullptr;
  }
  // DXC answers none of these.
  HResult COM_CALL IsEqual(ID3D12ShaderReflectionType* /*other*/) override { return kFalse; }
  ID3D12ShaderReflectionType* COM_CALL GetSubType() override { return nullptr; }
  ID3D12ShaderReflectionType* COM_CALL GetBaseClass() override { return nullptr; }
  uint32_t COM_CALL GetNumInterfaces() override { return 0; }
  ID3D12ShaderReflectionType* COM_CALL GetInterfaceByIndex(uint32_t /*index*/) override { return nullptr; }
  HResult COM_CALL IsOfType(ID3D12ShaderReflectionType* /*other*/) override { return kFalse; }
  HResult COM_CALL ImplementsInterface(ID3D12ShaderReflectionType* /*base*/) override { return kFalse; }

  ShaderTypeDesc desc{};

 private:
  ReflectedType& add_part(const std::string& name, const reflection::Type& type, uint32_t offset) {
    ReflectedType& part = members_.emplace_back(none_);
    part.member_name_ = name.c_str();
    part.desc.offset = offset;
    part.describe(type);
    return part;
  }

  // A struct's columns count its scalars.
  void add_member(const reflection::Member& member) {
    if (object_type(member.type)) return;
    ReflectedType& field = add_part(member.name, member.type, member.offset);
    const ShaderTypeDesc& shape = field.desc;
    if (shape.columns != 0 || shape.elements != 0)
      desc.columns += std::max(shape.columns, 1U) * shape.rows * std::max(shape.elements, 1U);
    for (const reflection::BitField& bits : member.bit_fields) {
      ShaderTypeDesc& part = field.add_part(bits.name, member.type, bits.first_bit).desc;
      part.variable_class = VariableClass::BitField;
      part.columns = bits.width;
    }
  }

  ID3D12ShaderReflectionType* none_;
  std::optional<std::string> name_;
  const char* member_name_ = nullptr;
  std::vector<ReflectedType> members_;
};

class ReflectedVariable final : public ID3D12ShaderReflectionVariable {
 public:
  ReflectedVariable(const ShaderVariableDesc& desc, ID3D12ShaderReflectionConstantBuffer& buffer, NoBuffer& none)
      : desc(desc), type(none.variable.GetType()), buffer_(&buffer) {}

  HResult COM_CALL GetDesc(ShaderVariableDesc* result) override { return give(result, desc); }
  ID3D12ShaderReflectionType* COM_CALL GetType() override { return &type; }
  ID3D12ShaderReflectionConstantBuffer* COM_CALL GetBuffer() override { return buffer_; }
  uint32_t COM_CALL GetInterfaceSlot(uint32_t /*index*/) override { return UINT32_MAX; }

  ShaderVariableDesc desc;
  ReflectedType type;

 private:
  ID3D12ShaderReflectionConstantBuffer* buffer_;
};

class ReflectedBuffer final : public ID3D12ShaderReflectionConstantBuffer {
 public:
  ReflectedBuffer(const reflection::Resource& resource, NoBuffer& none)
      : name(resource.name), resource_(resource), none_(none) {
    for (const reflection::Member& member : resource.members) {
      ReflectedVariable& variable = add_variable(member.name.c_str(), member.offset, member.type.size, member.is_used);
      variable.type.describe(member.type);
      if (object_type(member.type)) variable.desc.size = 0;
      if (resource.rank != 0) variable.type.desc.elements = 1;
    }
    if (resource.kind != ResourceKind::StructuredBuffer) return;
    for (uint32_t i = 0; i < resource.rank; ++i) name += "[0]";
    ReflectedVariable& variable = add_variable("$Element", 0, resource.size, true);
    if (resource.element) variable.type.describe(*resource.element);
  }

  HResult COM_CALL GetDesc(ShaderBufferDesc* desc) override {
    constexpr uint32_t kOfResource = 3;
    const bool is_structured = resource_.kind == ResourceKind::StructuredBuffer;
    return give(desc, {name.c_str(), is_structured ? kOfResource : static_cast<uint32_t>(resource_.kind),
                       static_cast<uint32_t>(variables_.size()), resource_.size, 0});
  }
  ID3D12ShaderReflectionVariable* COM_CALL GetVariableByIndex(uint32_t index) override {
    return index < variables_.size() ? &variables_[index] : none_.GetVariableByIndex(index);
  }
  ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* wanted) override {
    for (ReflectedVariable& variable : variables_) {
      if (wanted != nullptr && std::string_view(wanted) == variable.desc.name) return &variable;
    }
    return &none_.variable;
  }

  std::string name;

 private:
  ReflectedVariable& add_variable(const char* its_name, uint32_t offset, uint32_t size, bool is_used) {
    constexpr uint32_t kUsed = 2;
    const uint32_t no_slot = resource_.kind == ResourceKind::ConstantBuffer ? 0 : UINT32_MAX;
    return variables_.emplace_back(
        ShaderVariableDesc{its_name, offset, size, is_used ? kUsed : 0, nullptr, no_slot, 0, no_slot, 0}, *this, none_);
  }

  const reflection::Resource& resource_;
  NoBuffer& none_;
  std::vector<ReflectedVariable> variables_;
};

uint32_t return_type(const reflection::Resource& resource) {
  enum : uint8_t { kUnorm = 1, kSnorm, kSint, kUint, kFloat, kMixed, kDouble };
  // By reflection::Scalar.
  constexpr uint32_t kTypes[] = {kMixed, kMixed, kSint,  kUint,   kSint, kUint, kSint,
                                 kUint,  kFloat, kFloat, kDouble, kSint, kUint, kFloat};
  if (resource.normalization != reflection::Normalization::None)
    return resource.normalization == reflection::Normalization::Unorm ? kUnorm : kSnorm;
  return resource.kind == ResourceKind::AccelerationStructure ? uint32_t{kSint}
                                                              : kTypes[static_cast<size_t>(resource.scalar)];
}

InputBindDesc binding_of(const reflection::Resource& resource) {
  using enum reflection::Dimension;
  enum : uint8_t { kUserPacked = 1, kCompares, kComponentShift = 2, kBufferDimension = 1, kWithCounter = 11 };
  // D3D_SHADER_INPUT_TYPE, by ResourceKind: read-only, and writable.
  constexpr uint32_t kTypes[][2] = {{0}, {1}, {3}, {3}, {2, 4}, {13, 13}, {2, 4}, {7, 8}, {5, 6}, {12}};
  InputBindDesc desc{.name = resource.name.c_str(),
                     .type = kTypes[static_cast<size_t>(resource.kind)][resource.is_writable ? 1 : 0],
                     .bind_point = resource.slot.value_or(UINT32_MAX),
                     .bind_count = resource.count,
                     .space = resource.space.value_or(UINT32_MAX),
                     .id = resource.id};
  if (resource.kind <= ResourceKind::ComparisonSampler) {
    if (resource.kind == ResourceKind::ConstantBuffer && resource.count == 0) desc.bind_count = UINT32_MAX;
    if (resource.kind != ResourceKind::Sampler)
      desc.flags = resource.kind == ResourceKind::ComparisonSampler ? kCompares : kUserPacked;
    return desc;
  }
  desc.flags = (std::clamp(resource.components, 1U, 4U) - 1) << kComponentShift;
  desc.return_type = return_type(resource);
  if (resource.kind != ResourceKind::AccelerationStructure)
    desc.dimension = kBufferDimension + static_cast<uint32_t>(resource.dimension);
  const bool is_multisampled = resource.dimension == D2Multisampled || resource.dimension == D2MultisampledArray;
  desc.samples = is_multisampled || resource.kind == ResourceKind::RawBuffer ? resource.samples : UINT32_MAX;
  if (resource.kind == ResourceKind::StructuredBuffer) {
    desc.samples = resource.size;
    if (resource.has_counter) desc.type = kWithCounter;
  }
  return desc;
}

struct ReflectedResources::Buffers {
  NoBuffer none;
  std::deque<ReflectedBuffer> list;
  std::vector<std::optional<uint32_t>> by_resource;
};

ReflectedResources::ReflectedResources(const std::vector<reflection::Resource>& resources)
    : buffers_(std::make_unique<Buffers>()) {
  for (const reflection::Resource& resource : resources) bindings_.push_back(binding_of(resource));
  buffers_->by_resource.resize(resources.size());
  // Constant buffers come first, and then the writable ones.
  for (const bool is_last : {false, true}) {
    for (size_t i = 0; i < resources.size(); ++i) {
      const ResourceKind kind = resources[i].kind;
      if (kind > ResourceKind::TextureBuffer && kind != ResourceKind::StructuredBuffer) continue;
      if (is_last == (kind == ResourceKind::ConstantBuffer || resources[i].is_writable)) continue;
      buffers_->by_resource[i] = buffer_count();
      buffers_->list.emplace_back(resources[i], buffers_->none);
    }
  }
}

ReflectedResources::~ReflectedResources() = default;

uint32_t ReflectedResources::find_binding(const char* name) const {
  const auto is_named = [&](const InputBindDesc& binding) { return std::string_view(name) == binding.name; };
  return static_cast<uint32_t>(std::ranges::find_if(bindings_, is_named) - bindings_.begin());
}

uint32_t ReflectedResources::buffer_count() const { return static_cast<uint32_t>(buffers_->list.size()); }

std::optional<uint32_t> ReflectedResources::buffer_of(uint32_t resource) const {
  return buffers_->by_resource[resource];
}

ID3D12ShaderReflectionConstantBuffer* ReflectedResources::buffer(uint32_t index) {
  if (index < buffer_count()) return &buffers_->list[index];
  return &buffers_->none;
}

ID3D12ShaderReflectionConstantBuffer* ReflectedResources::find_buffer(const char* name) {
  for (ReflectedBuffer& buffer : buffers_->list) {
    if (name != nullptr && buffer.name == name) return &buffer;
  }
  return &buffers_->none;
}

ID3D12ShaderReflectionVariable* ReflectedResources::find_variable(const char* name) {
  for (ReflectedBuffer& buffer : buffers_->list) {
    ID3D12ShaderReflectionVariable* variable = buffer.GetVariableByName(name);
    if (variable != &buffers_->none.variable) return variable;
  }
  return &buffers_->none.variable;
}

}  // namespace sheen::com
