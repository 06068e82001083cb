// Varyings, built-in variables and waves.
#include "spirv/lower/lowering.h"

namespace sheen::spirv {

using ir::GlobalId;
using ir::Op;
using ir::Scalar;
using ir::TypeKind;
using ir::ValueId;
using spv::BuiltIn;

// Gives the built-in's scalars for one vertex, and where among them the path leads.
ValueId Lowering::enter_builtin(const Path& path, ValueId& first_scalar) {
  const GlobalId varying = module_.global_of(path.root);
  ValueId pointer = module_.address(varyings_.variable_of(varying).global);
  TypeId type = module_.globals[varying].type;
  first_scalar = module_.u32(varyings_.first_scalar(varying));
  for (uint32_t i = 0; i < path.indices.size(); ++i) {
    type = types_[type].element;
    if (i == 0 && module_.globals[varying].varying.is_per_vertex &&
        varyings_.variable_of(varying).builtin != BuiltIn::PrimitiveIndicesNV) {
      pointer = builder_.access(pointer, path.indices[i]);
    } else {
      const ValueId skipped = builder_.binary(Op::Mul, path.indices[i], module_.u32(scalar_count(types_, type)));
      first_scalar = builder_.binary(Op::Add, first_scalar, skipped);
    }
  }
  return pointer;
}

// The options that make Vulkan's conventions Direct3D's.
ValueId Lowering::adjust_builtin(GlobalId varying, ValueId scalar, ValueId index) {
  const Options& options = context_.options;
  const auto at = [&](uint32_t component, ValueId adjusted) {
    return builder_.select(builder_.compare(Op::Eq, index, module_.u32(component)), adjusted, scalar);
  };
  const auto without = [&](BuiltIn base) {
    return builder_.binary(Op::Sub, scalar, load_builtin(base, spv::Capability::DrawParameters));
  };
  switch (varyings_.variable_of(varying).builtin.value_or(BuiltIn::Max)) {
    case BuiltIn::Position: {
      const bool flips = options.invert_y && ir::is_output(module_.globals[varying].space);
      return flips ? at(1, builder_.unary(Op::FNeg, scalar)) : scalar;
    }
    case BuiltIn::FragCoord:
      return options.dx_position_w ? at(3, builder_.binary(Op::FDiv, module_.real(ir::kF32, 1), scalar)) : scalar;
    case BuiltIn::VertexIndex: return options.nonzero_base_vertex ? without(BuiltIn::BaseVertex) : scalar;
    case BuiltIn::InstanceIndex: return options.nonzero_base_instance ? without(BuiltIn::BaseInstance) : scalar;
    default: return scalar;
  }
}

// A load, or an evaluation.
ValueId Lowering::read_varying(const Instruction& it) {
  const Path path = path_of(it[0]);
  const GlobalId varying = module_.global_of(path.root);
  const StageVariable variable = varyings_.variable_of(varying);
  const Scalar declared = types_[types_.innermost(module_.globals[varying].type)].scalar;
  const Scalar stored = types_[types_.innermost(module_.globals[variable.global].type)].scalar;
  if (it.op == Op::AttributeAtVertex && !variable.qualifiers.has(Qualifier::PerVertex)) {
    context_.error("GetAttributeAtVertex needs a nointerpolation input that is not a system value");
    return module_.undefined(it.type);
  }
  if (variable.builtin == BuiltIn::HelperInvocation && !variable.is_inline) return is_helper_lane();
  if (!variable.builtin || variable.is_inline) {
    ValueId pointer = module_.address(variable.global);
    if (variable.qualifiers.has(Qualifier::PerVertex)) {
      pointer = builder_.access(pointer, it.op == Op::AttributeAtVertex ? it[1] : module_.u32(0));
    }
    for (const ValueId index : path.indices) pointer = builder_.access(pointer, index);
    const bool is_constant = variable.qualifiers.has(Qualifier::Flat);
    return convert(is_constant ? builder_.load(pointer) : read_stage_variable(it, pointer), stored, declared);
  }

  ValueId first;
  const ValueId pointer = enter_builtin(path, first);
  const bool is_array = types_[shape_of(pointer).element].kind == TypeKind::Array;
  const ValueId whole = is_array ? ValueId{} : read_stage_variable(it, pointer);
  ValueList scalars;
  for (uint32_t i = 0; i < types_[it.type].count; ++i) {
    const ValueId index = add(first, i);
    const ValueId scalar =
        is_array ? read_stage_variable(it, builder_.access(pointer, index)) : builder_.extract(whole, index);
    scalars.push_back(adjust_builtin(varying, scalar, index));
  }
  return convert(builder_.vector(scalars), stored, declared);
}

ValueId Lowering::read_stage_variable(const Instruction& it, ValueId pointer) {
  const TypeId type = types_.value_type(shape_of(pointer).element);
  const ir::ScalarInfo& scalar = ir::info(types_[type].scalar);
  if (it.op == Op::Load || !scalar.is_float) return builder_.load(pointer);
  if (scalar.bits != 32) return unsupported(it, "evaluating an attribute that is not of 32 bits");
  if (it.op == Op::EvaluateCentroid) return pure(opcode(GLSLstd450InterpolateAtCentroid), type, {pointer});
  if (it.op == Op::EvaluateSample) return pure(opcode(GLSLstd450InterpolateAtSample), type, {pointer, it[1]});

  // Only the low four bits count, and they are signed.
  const ValueId unused_bits = module_.integer(builder_.type_of(it[1]), 28);
  const ValueId steps = builder_.binary(Op::SShr, builder_.binary(Op::Shl, it[1], unused_bits), unused_bits);
  const ValueId sixteenths = builder_.convert(Op::SToF, Scalar::F32, steps);
  const ValueId pixels = builder_.binary(Op::FMul, sixteenths, module_.real(builder_.type_of(sixteenths), 1.0 / 16));
  return pure(opcode(GLSLstd450InterpolateAtOffset), type, {pointer, pixels});
}

void Lowering::write_varying(const Instruction& it) {
  const Path path = path_of(it[0]);
  const GlobalId varying = module_.global_of(path.root);
  // Reflection lists the outputs that are stored to, and with DXC those include an array that holds nothing.
  const bool is_array = types_[vertex_type(types_, module_.globals[varying])].kind == TypeKind::Array;
  if (builder_[it[1]].op == Op::Undefined && !is_array) return;
  const StageVariable variable = varyings_.variable_of(varying);
  const Scalar declared = types_[types_.innermost(module_.globals[varying].type)].scalar;
  const ValueId value =
      convert(it[1], declared, types_[types_.innermost(module_.globals[variable.global].type)].scalar);
  if (!variable.builtin || variable.is_inline) {
    ValueId pointer = module_.address(variable.global);
    for (const ValueId index : path.indices) pointer = builder_.access(pointer, index);
    builder_.store(pointer, value);
    return;
  }

  ValueId first;
  const ValueId pointer = enter_builtin(path, first);
  ValueList scalars = builder_.parts(value);
  for (uint32_t i = 0; i < scalars.size(); ++i) scalars[i] = adjust_builtin(varying, scalars[i], add(first, i));
  if (shape_of(pointer).element == builder_.type_of(value)) {
    builder_.store(pointer, builder_.vector(scalars));
    return;
  }
  for (uint32_t i = 0; i < scalars.size(); ++i) builder_.store(builder_.access(pointer, add(first, i)), scalars[i]);
}

ValueId Lowering::load_builtin(BuiltIn builtin, spv::Capability capability, TypeId type) {
  const ValueId input = module_.address(varyings_.builtin_input(builtin, type, capability));
  if (!is_volatile(builtin, context_.entry.stage)) return builder_.load(input);
  return target(Op::TargetRead, opcode(spv::Op::OpLoad), type, {input});
}

ValueId Lowering::is_helper_lane() {
  if (context_.entry.stage != ir::Stage::Pixel) return module_.boolean(false);
  if (!context_.has(Environment::Vulkan13)) {
    return target(Op::TargetRead, opcode(spv::Op::OpIsHelperInvocationEXT), ir::kBool, {});
  }
  // A discard changes it, so this is no ordinary load of an input.
  const GlobalId helper = varyings_.builtin_input(BuiltIn::HelperInvocation, ir::kBool, spv::Capability::Shader);
  return target(Op::TargetRead, opcode(spv::Op::OpLoad), ir::kBool, {module_.address(helper)});
}

ValueId Lowering::wave(const Instruction& it) {
  if (it.op >= Op::QuadReadLane) {
    features_.check(spv::Capability::GroupNonUniformQuad);
    lowered_.uses_quads = true;
  }
  switch (it.op) {
    case Op::WaveLaneIndex: return load_builtin(BuiltIn::SubgroupLocalInvocationId, spv::Capability::GroupNonUniform);
    case Op::WaveLaneCount: return load_builtin(BuiltIn::SubgroupSize, spv::Capability::GroupNonUniform);
    case Op::WaveAny:
    case Op::WaveAll:
    case Op::WaveAllEqual:
    case Op::WaveCountBits:
    case Op::WavePrefixCountBits: return types_[it.type].count > 1 ? each_component(it) : keep(it);
    case Op::QuadAny:
    case Op::QuadAll: {
      if (types_[it.type].count > 1) return each_component(it);
      if (features_.is_permitted(Extension::QuadControl)) {
        return target(Op::TargetConvergent, opcode(it.op == Op::QuadAny ? kOpQuadAny : kOpQuadAll), it.type, {it[0]});
      }
      ValueId vote = it[0];
      for (const uint32_t axis : {0U, 1U}) {
        const ValueId across = builder_.emit(Op::QuadSwap, it.type, {vote, module_.u32(axis)});
        vote = builder_.binary(it.op == Op::QuadAny ? Op::Or : Op::And, vote, across);
      }
      return vote;
    }
    case Op::QuadReadLane: {
      if (ir::is_constant(it[1])) return keep(it);
      // A broadcast's lane must be the same in all the quad, and Direct3D's need not be.
      ValueId picked;
      for (uint32_t lane = 0; lane < 4; ++lane) {
        const ValueId read = builder_.emit(it.op, it.type, {it[0], module_.u32(lane)});
        picked = picked ? builder_.select(builder_.compare(Op::Eq, it[1], module_.u32(lane)), read, picked) : read;
      }
      return picked;
    }
    default: return keep(it);
  }
}

}  // namespace sheen::spirv
