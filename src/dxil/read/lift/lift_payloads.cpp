// Memory that other shaders or modules see, which therefore keeps its types: payloads, attributes and parameters.
#include <algorithm>

#include "base/override.h"
#include "dxil/counterparts.h"
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

uint32_t scalars_in(const ir::Types& types, TypeId id) {
  const ir::Type type = types[id];
  if (type.is_numeric()) return type.count;
  if (type.kind != ir::TypeKind::Struct) return type.count * scalars_in(types, type.element);
  uint32_t count = 0;
  for (const ir::Field& field : types.struct_of(id).fields) count += scalars_in(types, field.type);
  return count;
}

// None unless it is a ray-tracing operation that takes memory.
ir::Passing passing_to(std::string_view callee) {
  if (callee.starts_with("dx.op.traceRay")) return ir::Passing::Payload;
  if (callee.starts_with("dx.op.callShader")) return ir::Passing::CallableData;
  return callee.starts_with("dx.op.reportHit") ? ir::Passing::Attributes : ir::Passing::None;
}

}  // namespace

// The variable or `alloca` that a pointer is part of.
bitcode::Value Lifter::root_of(bitcode::Value pointer, const std::vector<bitcode::Value>& roots) const {
  while (pointer.kind() == bitcode::Value::Kind::Constant &&
         program_.module.constants[pointer.index()].operands.size() > 2) {
    pointer = program_.module.constants[pointer.index()].operands[2];
  }
  const bool is_derived = pointer.kind() == bitcode::Value::Kind::Local && roots[pointer.index()];
  return is_derived ? roots[pointer.index()] : pointer;
}

void Lifter::declare_shared_memory() {
  std::vector<bitcode::Value> roots(body_.value_count);
  for (const Step& step : structure_.steps()) {
    step_ = &step;
    if (step.code == InstructionCode::Element) roots[step.result.index()] = root_of(operand(2), roots);
    if (step.code == InstructionCode::Allocate) roots[step.result.index()] = step.result;
    if (step.code != InstructionCode::Call) continue;
    const bitcode::Function& callee = program_.module.functions[operand(kCalleeOperand).index()];
    const ir::Passing passing = passing_to(callee.name);
    if (callee.body.block_count != 0 ||
        (passing == ir::Passing::None && !callee.name.starts_with("dx.op.dispatchMesh")))
      continue;
    for (const bitcode::Value argument : step.operands.subspan(kCalleeOperand + 1)) {
      const bitcode::Value root = root_of(argument, roots);
      const bitcode::TypeId pointee = program_.pointee(program_.type_of(root, body_));
      if (!pointee) continue;
      const TypeId type = context_.interface.memory_type(pointee);
      if (root.kind() == bitcode::Value::Kind::Variable && passing == ir::Passing::None) {
        context_.is_typed[root.index()] = true;
      } else if (root.kind() == bitcode::Value::Kind::Local && roots[root.index()] &&
                 locals_[root.index()].lifted.form == Form::Missing) {
        locals_[root.index()].lifted =
            typed(passing == ir::Passing::None ? builder_.variable(type) : passed(type, passing));
      }
    }
  }
}

ValueId Lifter::passed(TypeId type, ir::Passing passing) {
  return module_.address(
      module_.globals.add({.name = "data", .space = ir::Space::Passed, .type = type, .passing = passing}));
}

Lifted Lifter::load_passed(ValueId address, bitcode::TypeId type) {
  const ValueList blanks = blanks_of(type);
  ValueList parts;
  for (uint32_t i = 0; i < blanks.size(); ++i) {
    parts.push_back(resize(builder_.load(scalar_address(address, u32(i))), scalar_of(blanks[i])));
  }
  return lifted(lanes_of(type) != 0 ? Form::Vector : Form::Plain, parts);
}

void Lifter::store_passed(ValueId address, ir::Values parts) {
  for (uint32_t i = 0; i < parts.size(); ++i) {
    const ValueId part = scalar_address(address, u32(i));
    make(Op::Store, ir::kVoid, {part, resize(parts[i], slot_of(part))});
  }
}

void Lifter::receive_parameters() {
  const Interface::Routine& routine = context_.interface.routine(entry_);
  for (uint32_t i = 0; i < routine.parameters.size(); ++i) {
    const bitcode::TypeId type = program_.type_of({bitcode::Value::Kind::Local, i}, body_);
    const ValueId address = module_.address(routine.parameters[i]);
    locals_[i] = {.block = BlockId{0}, .lifted = program_.pointee(type) ? typed(address) : load_passed(address, type)};
  }
}

Lifted Lifter::call_external(std::string_view symbol, bitcode::Operands arguments) {
  if (module_.profile.stage != ir::Stage::Library) refuse(format("a call of '{}'", symbol));
  ValueList operands{u32(static_cast<uint32_t>(module_.strings.size()))};
  module_.strings.push_back(module_.arena.copy_text(symbol));
  if (step_->result) operands.push_back(passed(context_.interface.memory_type(result_type()), ir::Passing::Result));
  for (const bitcode::Value argument : arguments) {
    const bitcode::TypeId type = program_.type_of(argument, body_);
    if (const bitcode::TypeId pointee = program_.pointee(type)) {
      operands.push_back(passed(context_.interface.memory_type(pointee), ir::Passing::InOut));
      copy_scalars(argument, operands.back(), false);
      continue;
    }
    operands.push_back(passed(context_.interface.memory_type(type), ir::Passing::In));
    store_passed(operands.back(), checked_parts(argument, blanks_of(type)));
  }
  make(Op::CallExternal, ir::kVoid, operands);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!program_.pointee(program_.type_of(arguments[i], body_))) continue;
    copy_scalars(arguments[i], operands[operands.size() - arguments.size() + i], true);
  }
  return step_->result ? load_passed(operands[1], result_type()) : Lifted{};
}

// HLSL copies arguments in and out, so a copy serves as well as the memory itself.
void Lifter::copy_scalars(bitcode::Value pointer, ValueId address, bool is_back) {
  for (uint32_t i = 0; i < scalars_in(types_, types_[builder_.type_of(address)].element); ++i) {
    const Override lane{lane_, std::optional{i}};
    ValueId from = address_of(pointer);
    ValueId to = scalar_address(address, u32(i));
    if (is_back) std::swap(from, to);
    if (ir::is_immutable(types_[builder_.type_of(to)].space)) return;
    make(Op::Store, ir::kVoid, {to, reinterpret(builder_.load(from), slot_of(to))});
  }
}

ValueId Lifter::whole_address(bitcode::Value pointer) {
  const Lifted place = lookup(pointer);
  if (place.form != Form::Typed || place.parts[0] != u32(0)) refuse("handing on this kind of memory");
  return place.variable;
}

ValueId Lifter::passed_address(bitcode::Value pointer) {
  const ValueId address = whole_address(pointer);
  const ir::GlobalId global = module_.global_of(address);
  if (!global || module_.globals[global].space != ir::Space::Passed) refuse("handing on part of a variable");
  return address;
}

// Gives how many indices it took. The others count scalars, as they do in any variable.
size_t Lifter::descend(Lifted& place, bitcode::TypeId& type, bitcode::Operands indices) {
  const auto pointee = [&] { return types_[builder_.type_of(place.variable)].element; };
  if (indices.empty() || place.parts[0] != u32(0) || program_.bits(indices[0]) != 0) return 0;
  if (pointee() != context_.interface.memory_type(type)) return 0;
  size_t taken = 1;
  for (; taken < indices.size() && types_[pointee()].kind > ir::TypeKind::Matrix; ++taken) {
    const ValueId index = resize(value_of(indices[taken]), Scalar::U32, true);
    const bool is_struct = types_[pointee()].kind == ir::TypeKind::Struct;
    const uint32_t field = is_struct ? immediate(index) : 0;
    if (field >= program_.part_count(type)) fail("there is no field {}", field);
    type = program_.part(type, field);
    place.variable = builder_.access(place.variable, index);
  }
  return taken;
}

ValueId Lifter::scalar_address(ValueId address, ValueId position) {
  for (;;) {
    const TypeId id = types_[builder_.type_of(address)].element;
    const ir::Type type = types_[id];
    const std::optional<uint64_t> known = module_.bits(position);
    if (known >= scalars_in(types_, id) && type.kind != ir::TypeKind::Array) refuse("a pointer that leaves its field");
    if (type.is_numeric()) return builder_.access(address, position);
    if (type.kind != ir::TypeKind::Struct) {
      const ValueId each = u32(std::max(scalars_in(types_, type.element), 1U));
      address = builder_.access(address, builder_.binary(Op::UDiv, position, each));
      position = builder_.binary(Op::URem, position, each);
      continue;
    }
    if (!known && type.count != 1) refuse("a pointer that may lead to any field of a struct");
    uint32_t field = 0;
    uint32_t skipped = 0;
    for (; known >= skipped + scalars_in(types_, types_.part(id, field)); ++field) {
      skipped += scalars_in(types_, types_.part(id, field));
    }
    address = builder_.access(address, field);
    position = builder_.binary(Op::Sub, position, u32(skipped));
  }
}

Lifted Lifter::lift_mesh(const DxCall& call) {
  const uint32_t entry = context_.interface.routine(entry_).entry;
  switch (call.op) {
    case DxOp::SetMeshOutputCounts: return plain(make(Op::SetMeshCounts, ir::kVoid, call.arguments));
    case DxOp::DispatchMesh:
      return plain(make(Op::DispatchMesh, ir::kVoid, {call[0], call[1], call[2], whole_address(call.records[3])}));
    case DxOp::GetMeshPayload: {
      const bitcode::TypeId payload = program_.pointee(result_type());
      if (!payload) fail("a result has the wrong type");
      return typed(module_.address(context_.interface.mesh_payload(entry, context_.interface.memory_type(payload))));
    }
    case DxOp::EmitIndices: {
      const ir::GlobalId indices = context_.interface.mesh_indices(entry);
      if (!indices) fail("only a mesh shader has indices");
      const ValueId address = builder_.access(module_.address(indices), call[0]);
      store_passed(
          address,
          ir::Values(call.arguments).subspan(1, types_[types_.innermost(module_.globals[indices].type)].count));
      return {};
    }
    default: return plain(lift_varying(call));
  }
}

ValueId Lifter::lift_ray_stage(const DxCall& call) {
  const auto data = [&] { return passed_address(call.records.back()); };
  switch (call.op) {
    case DxOp::TraceRay:
      return make(Op::TraceRay, ir::kVoid,
                  {call[0], call[1], call[2], call[3], call[4], call[5], vector_of(call, 6, 3), call[9],
                   vector_of(call, 10, 3), call[13], data()});
    case DxOp::ReportHit: return make(Op::ReportHit, ir::kBool, {call[0], call[1], data()});
    case DxOp::CallShader: return make(Op::CallShader, ir::kVoid, {call[0], data()});
    case DxOp::IgnoreHit:
    case DxOp::AcceptHit:
      make(call.op == DxOp::IgnoreHit ? Op::IgnoreHit : Op::AcceptHit, ir::kVoid, {});
      builder_.unreachable();
      return {};
    case DxOp::CreateHandleForLib: return call[0];
    default: break;
  }
  const Scalar scalar = info(call.op).overloads[0] == 'f' ? Scalar::F32 : Scalar::U32;
  const TypeId type =
      call.arguments.size() == 2 ? types_.matrix(scalar, 3, 4) : types_.numeric(scalar, call.arguments.empty() ? 1 : 3);
  const auto which = static_cast<uint32_t>(std::ranges::find(kRayValueReaders, call.op) - kRayValueReaders);
  ValueId value = make(Op::RayGet, type, {u32(which)});
  for (const ValueId index : call.arguments) value = builder_.extract(value, index);
  return value;
}

}  // namespace sheen::dxil::lifting
