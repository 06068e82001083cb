#include "spirv/emit/types.h"

#include <algorithm>

#include "spirv/binary/enumerants.h"
#include "spirv/emit/decorations.h"
#include "spirv/interface/images.h"

namespace sheen::spirv {
namespace {

using ir::ResourceKind;
using ir::Scalar;
using ir::TypeId;
using ir::TypeKind;
using spv::Capability;
using spv::Decoration;
using enum spv::Op;

Word& slot(std::vector<Word>& table, uint32_t index, uint32_t size) {
  if (index >= table.size()) table.resize(size + 16);
  return table[index];
}

Scalar signed_scalar(Scalar scalar) {
  switch (scalar) {
    case Scalar::U16: return Scalar::I16;
    case Scalar::U32:
    case Scalar::MinU16: return Scalar::I32;
    case Scalar::U64: return Scalar::I64;
    default: return scalar;
  }
}

bool is_subpass(ResourceKind kind) {
  return kind == ResourceKind::SubpassInput || kind == ResourceKind::SubpassInputMS;
}

spv::Dim dimension_of(ResourceKind kind) {
  if (kind == ResourceKind::TypedBuffer) return spv::Dim::Buffer;
  if (is_subpass(kind)) return spv::Dim::SubpassData;
  if (ir::info(kind).is_cube) return spv::Dim::Cube;
  constexpr spv::Dim kByCount[] = {spv::Dim::Dim1D, spv::Dim::Dim2D, spv::Dim::Dim3D};
  return kByCount[ir::info(kind).dimensions - 1];
}

}  // namespace

TypeWriter::TypeWriter(const Context& context, Assembler& out)
    : context_(context), module_(context.module), types_(module_.types), out_(out) {}

Word TypeWriter::of(TypeId value_type, Sign sign) {
  if (sign == Sign::Unsigned) return of(value_type);
  return of(types_.with_scalar(value_type, signed_scalar(types_[value_type].scalar)), Packing::Varying);
}

Word TypeWriter::declare(TypeId id, Packing packing) {
  const Word made = make(id, packing);
  // A struct that points to itself has been declared meanwhile.
  Word& known = slot(known_[static_cast<size_t>(packing)], id.index, types_.size());
  return known != 0 ? known : known = made;
}

Word TypeWriter::make(TypeId id, Packing packing) {
  const ir::Type type = types_[id];
  switch (type.kind) {
    case TypeKind::Scalar: return scalar(type.scalar, packing);
    case TypeKind::Vector: return vector(of(type.element, packing), type.count);
    case TypeKind::Matrix: return matrix(id, packing);
    case TypeKind::Array: return array(of(type.element, packing), type.count, id, packing);
    case TypeKind::Struct: return structure(id, packing, types_.struct_of(id).name);
    case TypeKind::RayQuery: out_.features.require(Capability::RayQueryKHR); return out_.type(OpTypeRayQueryKHR);
    case TypeKind::Spirv: return inline_type(id);
    case TypeKind::Resource: return handle(id);
    case TypeKind::Void: return out_.type(OpTypeVoid);
    default: context_.error("a resource must be known at compile time to be used in SPIR-V"); return of(ir::kU32);
  }
}

Word TypeWriter::scalar(Scalar scalar, Packing packing) {
  if (scalar == Scalar::Bool && !has_offsets(packing)) return out_.type(OpTypeBool);
  const ir::ScalarInfo& info = ir::info(scalar);
  out_.features.require_for_width(info.is_float ? OpTypeFloat : OpTypeInt, info.bits);
  if (info.is_float) return out_.type(OpTypeFloat, {info.bits});
  return out_.type(OpTypeInt, {info.bits, info.is_signed && packing != Packing::Hidden ? 1U : 0U});
}

Word TypeWriter::vector(Word scalar, uint32_t count) {
  if (count > 4) context_.error("a vector of more than four components is not supported yet in SPIR-V");
  return count == 1 ? scalar : out_.type(OpTypeVector, {scalar, count});
}

Word TypeWriter::matrix(TypeId id, Packing packing) {
  const ir::Type type = types_[id];
  const uint32_t columns = types_.columns(id);
  const Word component = scalar(type.scalar, packing);
  switch (matrix_form(types_, id, packing)) {
    case MatrixForm::Matrix: return out_.type(OpTypeMatrix, {vector(component, columns), type.count});
    case MatrixForm::Vector: return vector(component, type.count * columns);
    case MatrixForm::Rows: return array(vector(component, columns), type.count, id, packing);
    default: return array(vector(component, type.count), columns, id, packing);
  }
}

Word TypeWriter::array(Word element, uint32_t count, TypeId id, Packing packing) {
  return out_.array_type(element, count == 0 ? 0 : out_.u32(count),
                         has_offsets(packing) ? extent(types_, id, packing).stride : 0);
}

Word TypeWriter::structure(TypeId id, Packing packing, std::string_view name) {
  const std::span<const ir::Field> fields = types_.struct_of(id).fields;
  OperandList members;
  for (const ir::Field& field : fields) {
    if (is_member(types_, field)) members.push_back(of(field.type, packing));
  }
  if (members.size() != fields.size()) structs_with_resources_.push_back(id);
  const Word made = out_.struct_type(members);
  out_.name(made, name);

  Placements placements;
  if (has_offsets(packing)) {
    place_fields(types_, id, packing, placements);
    check_overlaps(id, placements);
  }
  uint32_t member = 0;
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const ir::Field& field = fields[i];
    if (!is_member(types_, field)) continue;
    out_.name_member(made, member,
                     field.name.empty() && !field.bit_fields.empty() ? field.bit_fields[0].name : field.name);
    if (has_offsets(packing)) {
      out_.decorate_member(made, member, Decoration::Offset, placements[i].offset);
      decorate_member(made, member, field.type, packing);
    }
    if (field.is_dispatch_grid && packing == Packing::Scalar && context_.entry.stage == ir::Stage::Node)
      out_.decorate_member(made, member, amdx::kDispatchIndirect);
    for (const ir::SpirvDecoration& decoration : field.decorations) {
      if (has_offsets(packing)) write_decoration(out_, decoration, made, member);
    }
    ++member;
  }
  return made;
}

void TypeWriter::decorate_member(Word structure, uint32_t member, TypeId type, Packing packing) {
  const TypeId innermost = types_.innermost(type);
  const ir::Type shape = types_[innermost];
  if (ir::info(shape.scalar).is_minimum) out_.decorate_member(structure, member, Decoration::RelaxedPrecision);
  if (shape.kind != TypeKind::Matrix || matrix_form(types_, innermost, packing) != MatrixForm::Matrix) return;
  out_.decorate_member(structure, member, Decoration::MatrixStride, extent(types_, innermost, packing).stride);
  out_.decorate_member(structure, member, shape.is_row_major ? Decoration::ColMajor : Decoration::RowMajor);
}

void TypeWriter::check_overlaps(TypeId structure, const Placements& placements) const {
  const std::span<const ir::Field> fields = types_.struct_of(structure).fields;
  if (std::ranges::none_of(fields, [](const ir::Field& field) { return field.packed_offset || field.vulkan_offset; }))
    return;
  SmallVector<uint32_t> order;
  for (uint32_t i = 0; i < fields.size(); ++i) {
    if (placements[i].size != 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return placements[i].offset; });
  for (uint32_t i = 1; i < order.size(); ++i) {
    const Placement before = placements[order[i - 1]];
    if (before.offset + before.size <= placements[order[i]].offset) continue;
    // Of two loose globals in one register, DXC blames the first.
    const bool blames_first =
        before.offset == placements[order[i]].offset && types_.struct_of(structure).name == "$Globals";
    const ir::Field& blamed = fields[order[blames_first ? i - 1 : i]];
    context_.diagnostics.error(blamed.loc, "'{}' overlaps '{}' in this Vulkan layout", blamed.name,
                               fields[order[blames_first ? i : i - 1]].name);
  }
}

uint32_t TypeWriter::member_index(TypeId structure, uint32_t field) const {
  if (std::ranges::find(structs_with_resources_, structure) == structs_with_resources_.end()) return field;
  const std::span<const ir::Field> before = types_.struct_of(structure).fields.first(field);
  return static_cast<uint32_t>(
      std::ranges::count_if(before, [&](const ir::Field& each) { return is_member(types_, each); }));
}

bool TypeWriter::holds_16_bits(TypeId id) const {
  const TypeId innermost = types_.innermost(id);
  if (types_[innermost].kind != TypeKind::Struct) return ir::info(types_[innermost].scalar).bits == 16;
  return std::ranges::any_of(types_.struct_of(innermost).fields,
                             [&](const ir::Field& field) { return holds_16_bits(field.type); });
}

Word TypeWriter::block(TypeId resource, Packing packing, spv::StorageClass storage, std::string_view name) {
  const bool is_pushed = storage == spv::StorageClass::PushConstant;
  const uint32_t key = resource.index * 3 + (is_pushed                                             ? 1
                                             : storage == spv::StorageClass::ShaderRecordBufferKHR ? 2
                                                                                                   : 0);
  if (const auto known = std::ranges::find(blocks_, key, &Known::key); known != blocks_.end()) return known->id;

  const ir::ResourceType buffer = types_.resource_of(resource);
  const bool is_uniform = buffer.kind == ResourceKind::ConstantBuffer;
  const TypeId element = buffer.element ? buffer.element : ir::kU32;
  Word made = 0;
  uint32_t members = 1;
  if (is_uniform || buffer.kind == ResourceKind::TextureBuffer) {
    made = structure(element, packing, name);
    members = member_index(element, types_[element].count);
  } else {
    made = out_.struct_type({of(types_.array(element, 0), packing)});
    out_.name(made, name);
    out_.decorate_member(made, 0, Decoration::Offset, 0);
    decorate_member(made, 0, element, packing);
  }
  decorate_block(made, members, storage, is_uniform, buffer.access != ir::ResourceAccess::ReadOnly);
  if (module_.has_native_16bit && holds_16_bits(element)) {
    out_.features.require(is_pushed    ? Capability::StoragePushConstant16
                          : is_uniform ? Capability::UniformAndStorageBuffer16BitAccess
                                       : Capability::StorageBuffer16BitAccess);
  }
  blocks_.push_back({key, made});
  return made;
}

void TypeWriter::decorate_block(Word block, uint32_t members, spv::StorageClass storage, bool is_uniform,
                                bool is_writable) {
  out_.decorate(block,
                !is_uniform && storage == spv::StorageClass::Uniform ? Decoration::BufferBlock : Decoration::Block);
  if (is_uniform || is_writable) return;
  for (uint32_t member = 0; member < members; ++member) out_.decorate_member(block, member, Decoration::NonWritable);
}

Word TypeWriter::counter_block(spv::StorageClass storage) {
  if (counter_block_ != 0) return counter_block_;
  counter_block_ = out_.struct_type({of(ir::kU32, Sign::Signed)});
  out_.name(counter_block_, "type.ACSBuffer.counter");
  out_.name_member(counter_block_, 0, "counter");
  out_.decorate_member(counter_block_, 0, Decoration::Offset, 0);
  decorate_block(counter_block_, 1, storage, false, true);
  return counter_block_;
}

Word TypeWriter::image(const ir::Global& global) {
  const ir::ResourceType resource = types_.resource_of(types_.innermost(global.type));
  const ir::ResourceKindInfo& kind = ir::info(resource.kind);
  const bool is_writable = resource.access != ir::ResourceAccess::ReadOnly;
  const spv::Dim dimension = dimension_of(resource.kind);
  const Scalar texel = resource.element ? texel_scalar(types_[resource.element].scalar) : Scalar::F64;
  if (texel == Scalar::F64) {
    context_.error("Vulkan has no equivalent of {}", resource.element ? "texels that are doubles" : "sampler feedback");
    return of(ir::kU32);
  }

  if (types_[global.type].kind == TypeKind::Array) check_image_format(context_, global);
  const ImageFormat format = image_format(context_, global);
  Features& features = out_.features;
  if (dimension == spv::Dim::Dim1D) features.require(is_writable ? Capability::Image1D : Capability::Sampled1D);
  if (dimension == spv::Dim::Buffer)
    features.require(is_writable ? Capability::ImageBuffer : Capability::SampledBuffer);
  if (kind.is_cube && kind.is_arrayed && context_.options.strict_capabilities)
    features.require(Capability::SampledCubeArray);
  if (dimension == spv::Dim::SubpassData) features.require(Capability::InputAttachment);
  if (is_writable && kind.is_multisampled) features.require(Capability::StorageImageMultisample);
  if (is_writable && kind.is_multisampled && kind.is_arrayed) features.require(Capability::ImageMSArray);
  if (format.is_extended) features.require(Capability::StorageImageExtendedFormats);
  if (ir::info(texel).bits == 64) features.require(Capability::Int64ImageEXT);

  constexpr Word kMaybeDepth = 2;
  return out_.type(OpTypeImage,
                   {scalar(texel, Packing::Varying), dimension, kMaybeDepth, kind.is_arrayed ? 1U : 0U,
                    kind.is_multisampled ? 1U : 0U, is_writable || is_subpass(resource.kind) ? 2U : 1U, format.format});
}

Word TypeWriter::sparse_result(Word texels) {
  const auto known = std::ranges::find(sparse_results_, texels, &Known::key);
  if (known != sparse_results_.end()) return known->id;
  sparse_results_.push_back({texels, out_.struct_type({of(ir::kU32), texels})});
  return sparse_results_.back().id;
}

Word TypeWriter::constant(ir::ValueId value, Sign sign) {
  std::vector<Word>& known = constants_[static_cast<size_t>(sign)];
  const uint32_t row = value.index - ir::kConstantBit;
  if (row < known.size() && known[row] != 0) return known[row];
  const Word made = make_constant(value, sign);
  return slot(known, row, module_.constant_count()) = made;
}

Word TypeWriter::make_constant(ir::ValueId value, Sign sign) {
  const ir::Instruction definition = module_.constant_definition(value);
  const ir::Type shape = types_[definition.type];
  const Word type = of(definition.type, sign);
  if (definition.op == ir::Op::Undefined) return out_.constant(OpUndef, {type});
  if (definition.op == ir::Op::Zero) return out_.constant(OpConstantNull, {type});
  if (definition.op == ir::Op::Constant) {
    if (definition.type != ir::kBool) return out_.constant(OpConstant, scalar_constant(value, type, sign));
    return out_.constant(module_.bits(value) == 1 ? OpConstantTrue : OpConstantFalse, {type});
  }
  if (shape.kind == TypeKind::Matrix && shape.count == 1) return constant(definition[0], sign);
  OperandList parts{type};
  for (uint32_t i = 0; i < definition.count; ++i) {
    if (shape.kind == TypeKind::Struct && !is_member(types_, types_.struct_of(definition.type).fields[i])) continue;
    // Not every consumer takes an undefined part of a constant.
    const ir::Instruction part = module_.constant_definition(definition[i]);
    parts.push_back(constant(part.op == ir::Op::Undefined ? module_.zero(part.type) : definition[i], sign));
  }
  return out_.constant(OpConstantComposite, parts);
}

OperandList TypeWriter::scalar_constant(ir::ValueId value, Word type, Sign sign) const {
  const uint64_t bits =
      sign == Sign::Signed ? module_.signed_value(value).value_or(0) : module_.bits(value).value_or(0);
  OperandList operands{type, static_cast<Word>(bits)};
  if (ir::info(types_[module_.constant_definition(value).type].scalar).bits == 64)
    operands.push_back(static_cast<Word>(bits >> 32));
  return operands;
}

Word TypeWriter::specialization_constant(const ir::Global& global) {
  const Word type = of(global.type, Packing::Varying);
  if (types_[global.type].scalar == Scalar::Bool) {
    return out_.declare(module_.bits(global.initializer) == 1 ? OpSpecConstantTrue : OpSpecConstantFalse, {type});
  }
  const Sign sign = ir::info(types_[global.type].scalar).is_signed ? Sign::Signed : Sign::Unsigned;
  return out_.declare(OpSpecConstant, scalar_constant(global.initializer, type, sign));
}

}  // namespace sheen::spirv
