// The methods of textures and typed buffers.
#include "hlsl/lower/intrinsics.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

// A method's arguments by their roles, which begin as the operands of `sample` do.
class Operands {
 public:
  explicit Operands(const Invocation& call) : call_(call) {
    (*this)[Role::Texture] = (*this)[Role::Sampler] = call.receiver;  // Unless an argument says otherwise.
    const PatternList patterns = parameters_of(call.row, call.expression.receiver->type);
    for (uint32_t i = 0; i < call.size(); ++i) {
      const Role role = patterns[i].role;
      if (role < Role::Status) (*this)[role] = call[i];
      if (role == Role::Offset) offsets.push_back(call[i]);
      if (role == Role::Status) has_status_ = true;
    }
  }

  ValueId& operator[](Role role) { return values[static_cast<size_t>(role)]; }

  // Writes the status of the access, if the call asks for it.
  ValueId with_status(ValueId access) const {
    if (has_status_) call_.write(call_.size() - 1, call_.builder.emit(Op::Residency, ir::kU32, {access}));
    return access;
  }

  ValueList values = ValueList(ir::SampleOperand::Count, ValueId{});
  ValueList offsets;

 private:
  const Invocation& call_;
  bool has_status_ = false;
};

const ObjectInfo& receiver_of(const Invocation& call) { return info(call.expression.receiver->type->object); }

}  // namespace

ValueId lower_sample(const Invocation& call) {
  Operands operands(call);
  const bool is_level_zero = call.action().lowering == Lowering::SampleLevelZero;
  if (is_level_zero) operands[Role::Level] = call.module.zero(ir::kF32);
  const Op op = is_level_zero ? Op::SampleExplicit : call.action().float_op;
  const ir::Stage stage = call.function.shader.stage;
  const bool has_quads = stage == ir::Stage::Pixel || stage == ir::Stage::Library || ir::has_thread_groups(stage);
  if (op == Op::Sample && call.function.options.is_vulkan && !has_quads)
    return call.error("'{}' takes its level from derivatives, which {} shaders do not have", ir::info(stage).name);
  return operands.with_status(call.builder.emit(op, call.result_type(), operands.values));
}

ValueId lower_gather(const Invocation& call) {
  Operands operands(call);
  const Op op = call.action().float_op;
  const auto gather = [&](ValueId offset) {
    ValueList list{call.receiver, operands[Role::Sampler], operands[Role::Coordinate], offset};
    if (op == Op::Gather) list.append({{operands[Role::Reference], call.module.u32(call.action().constant)}});
    return call.builder.emit(op, call.result_type(), list);
  };
  if (operands.offsets.size() <= 1) return operands.with_status(gather(operands[Role::Offset]));

  // Each corner has an offset of its own. The status is the first's.
  ValueList corners;
  for (const ValueId offset : operands.offsets) {
    const ValueId texels = corners.empty() ? operands.with_status(gather(offset)) : gather(offset);
    corners.push_back(call.builder.extract(texels, corners.size()));
  }
  return call.builder.vector(corners);
}

ValueId lower_level_of_detail(const Invocation& call) {
  const ValueId is_clamped = call.module.boolean(call.action().constant != 0);
  Operands operands(call);
  return call.builder.emit(Op::LevelOfDetail, ir::kF32,
                           {call.receiver, operands[Role::Sampler], operands[Role::Coordinate], is_clamped});
}

void lower_feedback(const Invocation& call) {
  Operands operands(call);
  operands.values.push_back(call.receiver);
  call.builder.emit(Op::WriteFeedback, ir::kVoid, operands.values);
}

ValueId lower_texel_load(const Invocation& call) {
  Operands operands(call);
  if (receiver_of(call).has_mips()) {
    ValueList location = call.builder.parts(operands[Role::Coordinate]);
    operands[Role::Level] = location.back();
    location.pop_back();
    operands[Role::Coordinate] = call.builder.vector(location);
  }
  return operands.with_status(
      call.builder.emit(Op::TexelLoad, call.result_type(),
                        {call.receiver, operands[Role::Coordinate], operands[Role::Level], operands[Role::Offset]}));
}

// The arguments are maybe a mip level; the extents; and maybe the count of levels or samples.
void lower_texture_size(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const ObjectInfo& texture = receiver_of(call);
  const ValueId level = call[0] || !texture.has_mips() ? call[0] : call.module.u32(0);
  const ValueId size =
      builder.emit(Op::Size, call.module.types.numeric(ir::Scalar::U32, texture.extents()), {call.receiver, level});
  uint32_t next = call[0] ? 1 : 0;
  for (uint32_t i = 0; i < texture.extents(); ++i) call.write(next++, builder.extract(size, i));
  if (next == call.size()) return;
  call.write(next, builder.emit(texture.has_mips() ? Op::MipCount : Op::SampleCount, ir::kU32, {call.receiver}));
}

}  // namespace sheen::hlsl::lowering
