#include "spirv/reflect/declarations.h"

#include <algorithm>
#include <charconv>

#include "spirv/interface/builtins.h"

namespace sheen::spirv {
namespace {

using reflection::ResourceKind;
using spv::Decoration;
using Kind = reflection::Type::Kind;

constexpr uint32_t kDeepestType = 200;
constexpr uint32_t kMostReflectedMembers = 1U << 20;

uint32_t product_of(const std::vector<uint32_t>& extents) {
  uint32_t product = 1;
  for (const uint32_t extent : extents) product *= extent;
  return product;
}

bool has_vertex_arrays(reflection::Stage stage, bool is_input) {
  using enum reflection::Stage;
  return stage == Hull || (is_input ? stage == Domain || stage == Geometry : stage == Mesh);
}

}  // namespace

reflection::Scalar Declarations::scalar(Word id) const {
  using enum reflection::Scalar;
  const Index::Record& record = index_.definition(id);
  if (record.op == spv::Op::OpTypeBool) return Bool;
  const auto sized = [&](reflection::Scalar half, reflection::Scalar single, reflection::Scalar wide) {
    return record[1] == 16 ? half : record[1] == 32 ? single : record[1] == 64 ? wide : None;
  };
  if (record.op == spv::Op::OpTypeFloat) return sized(Float16, Float32, Float64);
  if (record.op == spv::Op::OpTypePointer) return Uint64;
  if (record.op != spv::Op::OpTypeInt) return None;
  return record[2] != 0 ? sized(Int16, Int32, Int64) : sized(Uint16, Uint32, Uint64);
}

Word Declarations::without_arrays(Word id, std::vector<uint32_t>& extents, uint32_t* stride) const {
  for (;; id = index_.definition(id)[1]) {
    const Index::Record& record = index_.definition(id);
    if (record.op != spv::Op::OpTypeArray && record.op != spv::Op::OpTypeRuntimeArray) return id;
    if (extents.size() > kDeepestType) index_.fail("its types nest too deeply");
    extents.push_back(record.op == spv::Op::OpTypeArray ? index_.constant(record[2]).value_or(0) : 0);
    if (stride != nullptr) *stride = index_.number({id}, Decoration::ArrayStride).value_or(0);
  }
}

// HLSL's rows are SPIR-V's columns.
reflection::Type Declarations::numeric_type(const Index::Record& record, Index::Target member) {
  reflection::Type type;
  const Index::Record* part = &record;
  if (part->op == spv::Op::OpTypeMatrix) {
    type = {.kind = Kind::Matrix, .rows = record[2], .is_row_major = !index_.has(member, Decoration::RowMajor)};
    part = &index_.definition(record[1]);
  }
  if (part->op == spv::Op::OpTypeVector) {
    type.kind = std::max(type.kind, Kind::Vector);
    type.columns = (*part)[2];
    part = &index_.definition((*part)[1]);
  }
  type.scalar = scalar((*part)[0]);
  type.name = reflection::numeric_name(type);
  const bool is_by_columns = type.kind == Kind::Matrix && !type.is_row_major;
  const uint32_t vector = (is_by_columns ? type.rows : type.columns) * reflection::size_of(type.scalar);
  const uint32_t pitch = index_.number(member, Decoration::MatrixStride).value_or(vector);
  type.size = ((is_by_columns ? type.columns : type.rows) - 1) * pitch + vector;
  return type;
}

reflection::Type Declarations::type(Word id, Index::Target member) {
  if (++depth_ > kDeepestType || ++member_count_ > kMostReflectedMembers) index_.fail("its types are too large");
  std::vector<uint32_t> extents;
  uint32_t stride = 0;
  id = without_arrays(id, extents, &stride);
  const Index::Record& record = index_.definition(id);
  reflection::Type result{.kind = Kind::Struct, .name = std::string(index_.name({id}))};
  if (record.op != spv::Op::OpTypeStruct) result = numeric_type(record, member);
  for (Word i = 0; record.op == spv::Op::OpTypeStruct && i + 1 < record.size(); ++i) {
    const reflection::Member& field = result.members.emplace_back(
        reflection::Member{std::string(index_.name({id, i})), index_.number({id, i}, Decoration::Offset).value_or(0),
                           type(record[i + 1], {id, i})});
    result.size = std::max(result.size, field.offset + field.type.size);
  }
  result.size += (std::max(product_of(extents), 1U) - 1) * stride;
  result.extents = std::move(extents);
  result.stride = stride;
  --depth_;
  return result;
}

void Declarations::describe_image(const Index::Record& image, reflection::Resource& resource) const {
  enum : uint8_t { kTexel = 1, kDimension, kIsArrayed = 4, kIsMultisampled, kSampled, kStorage = 2 };
  using enum reflection::Dimension;
  const bool is_arrayed = image[kIsArrayed] != 0;
  resource.kind = ResourceKind::Texture;
  resource.scalar = scalar(image[kTexel]);
  resource.is_writable = image[kSampled] == kStorage;
  switch (static_cast<spv::Dim>(image[kDimension])) {
    case spv::Dim::Dim1D: resource.dimension = is_arrayed ? D1Array : D1; return;
    case spv::Dim::Dim3D: resource.dimension = D3; return;
    case spv::Dim::Cube: resource.dimension = is_arrayed ? CubeArray : Cube; return;
    case spv::Dim::Buffer: resource.kind = ResourceKind::TypedBuffer; return;
    case spv::Dim::SubpassData:
      resource.kind = ResourceKind::SubpassInput;
      resource.is_writable = false;
      break;
    default: break;
  }
  resource.dimension = is_arrayed ? D2Array : D2;
  if (image[kIsMultisampled] != 0) resource.dimension = is_arrayed ? D2MultisampledArray : D2Multisampled;
}

void Declarations::describe_buffer(Word variable, Word block, spv::StorageClass storage,
                                   reflection::Resource& resource) {
  reflection::Type contents = type(block);
  const bool is_storage = storage == spv::StorageClass::StorageBuffer || index_.has({block}, Decoration::BufferBlock);
  resource.is_writable = is_storage && !index_.has({variable}, Decoration::NonWritable) &&
                         !index_.has({block, 0}, Decoration::NonWritable);
  resource.has_counter = index_.has({variable}, Decoration::CounterBuffer);
  if (is_storage) resource.kind = resource.is_writable ? ResourceKind::StructuredBuffer : ResourceKind::TextureBuffer;
  if (storage == spv::StorageClass::PushConstant) resource.kind = ResourceKind::PushConstants;
  if (storage == spv::StorageClass::ShaderRecordBufferKHR) resource.kind = ResourceKind::ShaderRecord;

  const Word list = contents.members.size() == 1 ? index_.definition(block)[1] : block;
  if (index_.definition(list).op != spv::Op::OpTypeRuntimeArray) {
    resource.size = contents.size;
    resource.members = std::move(contents.members);
  } else if (contents.name.ends_with("ByteAddressBuffer")) {
    resource.kind = ResourceKind::RawBuffer;
  } else {
    resource.kind = ResourceKind::StructuredBuffer;
    resource.size = index_.number({list}, Decoration::ArrayStride).value_or(0);
    resource.element = type(index_.definition(list)[1], {block, 0});
  }
}

std::optional<reflection::Resource> Declarations::resource(const Index::Record& variable) {
  using enum spv::StorageClass;
  const auto storage = static_cast<spv::StorageClass>(variable[2]);
  if (storage != UniformConstant && storage != Uniform && storage != StorageBuffer && storage != PushConstant &&
      storage != ShaderRecordBufferKHR) {
    return std::nullopt;
  }
  const Word id = variable[1];
  std::vector<uint32_t> extents;
  const Index::Record& contents = index_.definition(without_arrays(index_.definition(variable[0])[2], extents));
  reflection::Resource resource{.name = std::string(index_.name({index_.name({id}).empty() ? contents[0] : id})),
                                .space = index_.number({id}, Decoration::DescriptorSet),
                                .slot = index_.number({id}, Decoration::Binding),
                                .count = product_of(extents),
                                .rank = static_cast<uint32_t>(extents.size())};
  switch (contents.op) {
    case spv::Op::OpTypeSampler: resource.kind = ResourceKind::Sampler; break;
    case spv::Op::OpTypeAccelerationStructureKHR: resource.kind = ResourceKind::AccelerationStructure; break;
    case spv::Op::OpTypeImage: describe_image(contents, resource); break;
    case spv::Op::OpTypeSampledImage:
      describe_image(index_.definition(contents[1]), resource);
      resource.kind = ResourceKind::CombinedSampler;
      break;
    case spv::Op::OpTypeStruct: describe_buffer(id, contents[0], storage, resource); break;
    default: return std::nullopt;
  }
  return resource;
}

void Declarations::add_leaf(Index::Target target, const reflection::Type& type, bool is_input,
                            std::optional<Word>& location, std::vector<reflection::Varying>& list,
                            reflection::Stage stage) const {
  constexpr uint32_t kMostRows = 4096;
  if (const std::optional<Word> own = index_.number(target, Decoration::Location)) location = own;
  reflection::Varying varying{.scalar = type.scalar,
                              .columns = type.columns,
                              .location = location,
                              .first_column = index_.number(target, Decoration::Component).value_or(0),
                              .used_columns = (1U << std::min(type.columns, 4U)) - 1,
                              .stream = index_.number(target, Decoration::Stream).value_or(0)};
  std::string_view semantic = index_.name(target);
  if (semantic.starts_with("in.var.") || semantic.starts_with("out.var."))
    semantic.remove_prefix(semantic.find("r.") + 2);
  if (const std::optional<Index::Record> written = index_.decoration(target, Decoration::UserSemantic))
    semantic = written->text(0);
  if (const std::optional<Word> builtin = index_.number(target, Decoration::BuiltIn)) {
    varying.system_value = builtin_name(static_cast<spv::BuiltIn>(*builtin), static_cast<ir::Stage>(stage));
  } else if (stage == reflection::Stage::Pixel && !is_input) {
    varying.system_value = ir::kSystemValueNames[static_cast<size_t>(ir::SystemValue::Target)];
  }
  const size_t digits = semantic.find_last_not_of("0123456789") + 1;
  varying.semantic = semantic.empty() ? varying.system_value : semantic.substr(0, digits);
  uint32_t first = 0;
  std::from_chars(semantic.data() + digits, semantic.data() + semantic.size(), first);
  const uint32_t rows = std::min(product_of(type.extents) * type.rows, kMostRows);
  for (uint32_t row = 0; row < rows; ++row) varying.indices.push_back(first + row);
  if (location) *location += rows;
  list.push_back(std::move(varying));
}

void Declarations::add_varying(const Index::Record& variable, reflection::EntryPoint& entry) {
  const auto storage = static_cast<spv::StorageClass>(variable[2]);
  const bool is_input = storage == spv::StorageClass::Input;
  if (!is_input && storage != spv::StorageClass::Output) return;
  const Word id = variable[1];
  const Word declared = index_.definition(variable[0])[2];
  const bool is_patch = index_.has({id}, Decoration::Patch);
  reflection::Type whole = type(declared);
  if (!whole.extents.empty() && !is_patch &&
      (has_vertex_arrays(entry.stage, is_input) || index_.has({id}, Decoration::PerVertexKHR))) {
    if (is_input && entry.stage != reflection::Stage::Geometry && entry.stage != reflection::Stage::Pixel)
      entry.input_control_points = whole.extents[0];
    whole.extents.erase(whole.extents.begin());
  }
  const bool is_third = is_patch || (!is_input && index_.has({id}, Decoration::PerPrimitiveEXT));
  std::vector<reflection::Varying>& list = is_third ? entry.patch_constants : is_input ? entry.inputs : entry.outputs;
  std::optional<Word> location = index_.number({id}, Decoration::Location);
  if (whole.kind != Kind::Struct) return add_leaf({id}, whole, is_input, location, list, entry.stage);
  std::vector<uint32_t> extents;
  const Word block = without_arrays(declared, extents);
  for (Word i = 0; i < whole.members.size(); ++i)
    add_leaf({block, i}, whole.members[i].type, is_input, location, list, entry.stage);
}

}  // namespace sheen::spirv
