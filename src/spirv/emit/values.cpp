// The bookkeeping of values, and the choice of who writes an instruction.
#include "spirv/emit/function_writer.h"

namespace sheen::spirv {

using ir::Op;
using ir::ValueId;
using enum spv::Op;

FunctionWriter::FunctionWriter(Context& context, Assembler& out, TypeWriter& types, VariableWriter& variables,
                               const ir::Code& code)
    : context_(context),
      module_(context.module),
      out_(out),
      types_(types),
      variables_(variables),
      code_(code),
      values_(code.size()) {
  out_.code.reserve(code.size() * 4 + 64);
  look_ahead();
}

// Finds what a value's users need to be known before it is written.
void FunctionWriter::look_ahead() {
  bool has_marker = false;
  for (const ValueId id : code_.ids()) {
    const Instruction& it = code_[id];
    if (it.op == Op::Store && ir::is_local(it[1])) values_[it[1]].sign = memory_sign(it[0]);
    if (it.op == Op::Residency) values_[it[0]].is_sparse = true;
    has_marker |= it.op == Op::NonUniform;
    if (!has_marker) continue;

    // An index that is computed from a marked one is as divergent. What is read with it is no index yet.
    Value& value = values_[id];
    const bool is_handle = it.op == Op::Load && module_.types[it.type].kind == ir::TypeKind::Resource;
    if (ir::info(it.op).is_componentwise() || it.op <= Op::Extract || it.op == Op::Access || is_handle) {
      for (const ValueId operand : it.operands()) value.is_non_uniform |= is_non_uniform(operand);
    }
    if (it.op == Op::NonUniform) value.is_non_uniform = true;
    if (it.op == Op::Break) values_[it[0]].is_non_uniform |= value.is_non_uniform;
    if (it.op == Op::Result && module_.types[it.type].scalar == ir::Scalar::U32) {
      ValueId end = id;
      while (code_[end].op != Op::End) --end.index;
      value.is_non_uniform = values_[end].is_non_uniform;
    }
  }
}

Word FunctionWriter::begin_function() {
  if (context_.entry.stage == ir::Stage::Library) {
    function_ = begin_export();
  } else {
    const Word result = types_.of(ir::kVoid);
    function_ = compute(OpFunction, {result, spv::FunctionControlMask::MaskNone, out_.type(OpTypeFunction, {result})});
    begin_block(out_.new_id());
  }
  for (const ValueId id : code_.ids()) {
    const Instruction& it = code_[id];
    if (it.op != Op::Variable && it.op != Op::RayQueryAllocate) continue;
    context_.location = it.location;
    const Word pointee = types_.of(it.op == Op::Variable ? module_.types[it.type].element : it.type);
    define(id,
           compute(OpVariable, {types_.pointer(spv::StorageClass::Function, pointee), spv::StorageClass::Function}));
    if (it.op == Op::Variable &&
        module_.types.spirv_of(module_.types.innermost(module_.types[it.type].element)).is_buffer_pointer())
      out_.decorate(value(id), spv::Decoration::AliasedPointer);
  }
  first_position_ = out_.code.end();
  return function_;
}

// As with DXC, each parameter is a pointer.
Word FunctionWriter::begin_export() {
  constexpr auto kStorage = spv::StorageClass::Function;
  const auto declared = [&](ir::GlobalId id) { return types_.of(module_.globals[id].type, Packing::Varying); };
  SmallVector<ir::GlobalId> parameters;
  OperandList signature{types_.of(ir::kVoid)};
  for (const ir::GlobalId id : context_.own_globals()) {
    const ir::Global& global = module_.globals[id];
    if (global.space != ir::Space::Passed) continue;
    if (global.passing == ir::Passing::Result) {
      signature[0] = declared(result_ = id);
    } else {
      parameters.push_back(id);
      signature.push_back(types_.pointer(kStorage, declared(id)));
    }
  }
  const Word function =
      compute(OpFunction, {signature[0], spv::FunctionControlMask::MaskNone, out_.type(OpTypeFunction, signature)});
  for (uint32_t i = 0; i < parameters.size(); ++i)
    variables_.adopt(parameters[i], compute(OpFunctionParameter, {signature[i + 1]}));
  begin_block(out_.new_id());
  if (result_) variables_.adopt(result_, compute(OpVariable, {types_.pointer(kStorage, declared(result_)), kStorage}));
  return function;
}

Word FunctionWriter::result() {
  if (!result_) return 0;
  return compute(OpLoad, {types_.of(module_.globals[result_].type, Packing::Varying), variables_.of(result_).id});
}

void FunctionWriter::begin_block(Word label) {
  out_.code.add(OpLabel, {label});
  block_ = label;
  sampled_images_.clear();
}

void FunctionWriter::write(ValueId id) {
  const Instruction& it = code_[id];
  context_.location = it.location;
  if (it.op >= Op::AtomicAdd && it.op <= Op::AtomicCompareExchange) return write_atomic(id, it);
  if (it.op >= Op::WaveIsFirstLane && it.op <= Op::QuadSwap)
    return finish_operation(id, it, wave_operation(it), Sign::Unsigned);
  if (ir::is_node_operation(it.op)) return write_node_operation(id, it);
  if (it.op >= Op::TargetPure) return write_target(id, it);
  switch (it.op) {
    case Op::Nop:
    case Op::Variable:
    case Op::RayQueryAllocate: return;
    case Op::Extract: return write_extract(id, it);
    case Op::Construct: return write_construct(id, it);
    case Op::Precise:
    case Op::NonUniform: return alias(id, it[0]);
    case Op::Access:
    case Op::Contents:
    case Op::Dereference:
    case Op::RawPointer:
    case Op::TexelPointer: return defer(id);
    case Op::Load: return write_load(id, it);
    case Op::Store: return write_store(it);
    case Op::InlinePure:
    case Op::Inline: return write_inline(id, it);
    case Op::Barrier: return write_barrier(it);
    case Op::IncrementCounter:
    case Op::DecrementCounter: return write_counter(id, it);
    case Op::TexelLoad: return write_texel_load(id, it);
    case Op::TexelStore: return write_texel_store(it);
    case Op::Sample:
    case Op::SampleExplicit: return write_sample(id, it);
    case Op::Gather: return write_gather(id, it);
    case Op::Residency: return define(id, values_[it[0]].status);
    case Op::LevelOfDetail:
    case Op::Size:
    case Op::MipCount:
    case Op::SampleCount: return define(id, query_image(it));
    default: return write_operation(id, it);
  }
}

Word FunctionWriter::value(ValueId id, Sign sign) {
  id = resolve(id);
  if (!ir::is_local(id)) {
    const ir::GlobalId global = module_.global_of(id);
    if (module_.types.has_spirv() && definition(id).op == Op::Zero && shape_of(id).kind == ir::TypeKind::Spirv)
      return null_pointer(definition(id).type);
    return global ? variables_.of(global).id : types_.constant(id, sign);
  }
  Value& value = values_[id];
  Word& word = value.ids[static_cast<size_t>(sign)];
  if (word != 0) return word;
  const Body::Detour detour(out_.code, value.position);
  const Word other = value.ids[static_cast<size_t>(sign) ^ 1];
  return word = other != 0 ? compute(OpBitcast, {types_.of(code_[id].type, sign), other}) : write_deferred(id, sign);
}

Word FunctionWriter::write_deferred(ValueId id, Sign sign) {
  const Instruction& it = code_[id];
  assert(values_[id].is_deferred);
  if (it.op == Op::Load) return load_handle(id);
  if (it.op != Op::Extract && it.op != Op::Construct) return pointer(id);
  const Word word = it.op == Op::Extract ? extract(it, sign) : construct(it, sign);
  values_[id].sign = sign;
  relax(word, it.type);
  return word;
}

Sign FunctionWriter::sign_of(ValueId id) const {
  id = resolve(id);
  return ir::is_local(id) ? values_[id].sign : Sign::Unsigned;
}

void FunctionWriter::define(ValueId id, Word word, Sign sign) {
  Value& value = values_[id];
  value.ids[static_cast<size_t>(sign)] = word;
  value.sign = sign;
  value.position = out_.code.end();
}

void FunctionWriter::defer(ValueId id, Sign sign) {
  define(id, 0, sign);
  values_[id].is_deferred = true;
}

void FunctionWriter::alias(ValueId id, ValueId original) { values_[id].alias = resolve(original); }

// A narrowed integer is extended as its type's sign says, which the IR does not know. So only floats are relaxed.
void FunctionWriter::relax(Word id, TypeId type) {
  if (module_.types[type].scalar == ir::Scalar::MinF16) out_.decorate(id, spv::Decoration::RelaxedPrecision);
}

Word FunctionWriter::compute(spv::Op op, Operands type_and_operands) {
  out_.features.require_for(op);
  const Word id = out_.new_id();
  out_.code.add_value(op, id, type_and_operands);
  return id;
}

Word FunctionWriter::compute(Opcode code, Word type, Operands operands) {
  OperandList all{type};
  if (code.is_glsl()) {
    const auto instruction = static_cast<GLSLstd450>(code.bits - Opcode::kGlslBit);
    if (instruction >= GLSLstd450InterpolateAtCentroid && instruction <= GLSLstd450InterpolateAtOffset) {
      out_.features.require(spv::Capability::InterpolationFunction);
    }
    all.push_back(out_.glsl_instructions());
    all.push_back(instruction);
  }
  all.append(operands);
  return compute(code.is_glsl() ? OpExtInst : static_cast<spv::Op>(code.bits), all);
}

void FunctionWriter::add(spv::Op op, Operands operands) {
  out_.features.require_for(op);
  out_.code.add(op, operands);
}

}  // namespace sheen::spirv
