// Variables. Each becomes a flat array with a slot for each of its scalars, so a pointer is an index whatever casts it
// goes through. Where the scalars differ in type, the slots are integers as wide as the widest.
#include <algorithm>
#include <numeric>

#include "base/override.h"
#include "dxil/bitcode/sizes.h"
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

constexpr uint32_t kMostLeaves = 1U << 22;

// By AtomicCode.
constexpr Op kAtomicOps[] = {Op::AtomicExchange, Op::AtomicAdd, Op::AtomicAdd,  Op::AtomicAnd,  Op::Nop,
                             Op::AtomicOr,       Op::AtomicXor, Op::AtomicSMax, Op::AtomicSMin, Op::AtomicUMax,
                             Op::AtomicUMin};

}  // namespace

Lifter::Leaves Lifter::leaves_of(bitcode::TypeId type) {
  if (program_.width(type) != 0) return {1, type};
  if (leaves_[type].is_known) return leaves_[type];
  const bitcode::TypeCode code = program_[type].code;
  const bool repeats = code == bitcode::TypeCode::Array || code == bitcode::TypeCode::Vector;
  Leaves all{.is_known = true};
  for (uint32_t i = 0; i < (repeats ? 1 : program_.part_count(type)); ++i) {
    const Leaves part = leaves_of(program_.part(type, i));
    if (part.count == 0) continue;
    const uint64_t count = all.count + uint64_t{part.count} * (repeats ? program_.part_count(type) : 1);
    if (count > kMostLeaves) refuse(format("a variable of over {} scalars", kMostLeaves));
    all.count = static_cast<uint32_t>(count);
    if (!all.widest) all.widest = part.widest;
    all.are_alike &= part.are_alike && part.widest == all.widest;
    all.have_one_width &= part.have_one_width && program_.width(part.widest) == program_.width(all.widest);
    if (program_.width(part.widest) > program_.width(all.widest)) all.widest = part.widest;
  }
  return leaves_[type] = all;
}

TypeId Lifter::flat_type(bitcode::TypeId type) {
  const Leaves leaves = leaves_of(type);
  if (leaves.count == 0) return ir::kU32;
  const Scalar word = program_.width(leaves.widest) == 64 ? Scalar::U64 : Scalar::U32;
  const TypeId slot = leaves.are_alike ? scalar_type(leaves.widest) : ir::scalar_type(word);
  return program_.width(type) != 0 ? slot : types_.array(slot, leaves.count);
}

void Lifter::append_leaves(std::vector<ValueId>& leaves, bitcode::Value value, Scalar slot) {
  const bitcode::TypeId type = program_.type_of(value);
  const size_t end = leaves.size() + leaves_of(type).count;
  if (end == leaves.size()) return;
  if (value.kind() != bitcode::Value::Kind::Constant) fail("an initializer is not a constant");
  const bitcode::Constant& source = program_.module.constants[value.index()];
  if (const std::optional<uint64_t> bits = program_.bits(value))
    leaves.push_back(reinterpret(constant(type, *bits), slot));
  for (const uint64_t bits : source.data) leaves.push_back(reinterpret(constant(program_.part(type, 0), bits), slot));
  if (source.code == bitcode::ConstantCode::Aggregate) {
    for (const bitcode::Value part : source.operands) append_leaves(leaves, part, slot);
  }
  leaves.resize(end, module_.zero(ir::scalar_type(slot)));
}

ValueId Lifter::flat_constant(bitcode::Value value, TypeId type) {
  std::vector<ValueId> leaves;
  append_leaves(leaves, value, types_[types_.innermost(type)].scalar);
  if (leaves.empty()) return module_.zero(type);
  return types_[type].kind == ir::TypeKind::Array ? module_.composite(type, leaves) : leaves[0];
}

// By local. A ray query is an i32 in the bitcode, so a variable holds queries if a new one is stored in it.
std::vector<bool> Lifter::find_query_variables() const {
  std::vector<bool> has_queries(body_.value_count);
  std::vector<uint32_t> roots(body_.value_count);  // The local that an address is part of.
  std::iota(roots.begin(), roots.end(), 0);
  const auto is_local = [](bitcode::Operand it) { return it.kind() == bitcode::Value::Kind::Local; };
  for (const Step& step : structure_.steps()) {
    const bitcode::Operands fields = step.operands;
    if (step.code == InstructionCode::Call && step.result && fields.size() > kCalleeOperand + 1) {
      has_queries[step.result.index()] =
          program_.module.functions[fields[kCalleeOperand].index()].name.starts_with("dx.op.allocateRayQuery");
    } else if (step.code == InstructionCode::Element && is_local(fields[2])) {
      roots[step.result.index()] = roots[fields[2].index()];
    } else if (step.code == InstructionCode::Store && is_local(fields[0]) && is_local(fields[1])) {
      if (has_queries[fields[1].index()]) has_queries[roots[fields[0].index()]] = true;
    }
  }
  return has_queries;
}

// First, so that they are visible everywhere.
void Lifter::declare_variables() {
  const std::vector<bool> has_queries = find_query_variables();
  for (const Step& step : structure_.steps()) {
    if (step.code != InstructionCode::Allocate || locals_[step.result.index()].lifted.form == Form::Typed) continue;
    step_ = &step;
    if (program_.bits(operand(2)) != 1) refuse("a variable of no fixed size");
    const bitcode::TypeId declared = as_type(operand(0));
    const TypeId type = has_queries[step.result.index()]
                            ? types_.array(types_.ray_query(), std::max(leaves_of(declared).count, 1U))
                            : flat_type(declared);
    locals_[step.result.index()].lifted = lifted(Form::Pointer, ValueList{u32(0)}, builder_.variable(type));
  }
}

// All that an entry point calls is lifted into it, so its statics are its own.
void Lifter::declare_statics() {
  for (size_t i = 0; i < addresses_.size(); ++i) {
    const bitcode::Variable& variable = program_.module.variables[i];
    if (variable.is_constant || variable.address_space != 0 || !variable.initializer) continue;
    if (variable.name.starts_with("llvm.")) continue;
    const auto stage = module_.entry_points[context_.interface.routine(entry_).entry].stage;
    if (stage == ir::Stage::Library) continue;
    const TypeId type = flat_type(variable.type);
    addresses_[i] = builder_.variable(type);
    builder_.store(addresses_[i], flat_constant(variable.initializer, type));
  }
}

// A library lists the functions that give its statics their first values, which each shader must call.
void Lifter::run_constructors() {
  if (module_.entry_points[context_.interface.routine(entry_).entry].stage == ir::Stage::Library) return;
  const auto parts = [&](bitcode::Value value) {
    const bitcode::Constant* list =
        value.kind() == bitcode::Value::Kind::Constant ? &program_.module.constants[value.index()] : nullptr;
    return list != nullptr && list->code == bitcode::ConstantCode::Aggregate ? list->operands : bitcode::Operands{};
  };
  const Step giving_nothing{};
  const Override step{step_, &giving_nothing};
  for (const bitcode::Variable& variable : program_.module.variables) {
    if (variable.name != "llvm.global_ctors" || !variable.initializer) continue;
    for (const bitcode::Value row : parts(variable.initializer)) {
      const bitcode::Operands fields = parts(row);  // A priority, then the function.
      if (fields.size() < 2 || fields[1].kind() != bitcode::Value::Kind::Function) continue;
      const bitcode::Body& body = program_.module.functions[fields[1].index()].body;
      if (body.block_count == 0 || body.parameter_count != 0) refuse("a constructor of another module");
      inline_call(fields[1].index(), {});
    }
  }
}

Lifted Lifter::variable_address(uint32_t index) {
  const bitcode::Variable& variable = program_.module.variables[index];
  for (const Interface::BoundResource& resource : context_.interface.resources()) {
    if (resource.declared.symbol == bitcode::Value{bitcode::Value::Kind::Variable, index}) {
      return lifted(Form::Resource, ValueList{u32(0)}, module_.address(resource.global));
    }
  }
  ValueId& address = addresses_[index] ? addresses_[index] : context_.addresses[index];
  if (!address) {
    // DXC mangles names, as in "\01?tile@@3PAMA".
    std::string_view name = variable.name.substr(variable.name.starts_with("\1?") ? 2 : 0);
    ir::Global global{
        module_.arena.copy_text(name.substr(0, name.find('@'))), ir::Space::Workgroup,
        context_.is_typed[index] ? context_.interface.memory_type(variable.type) : flat_type(variable.type)};
    if (module_.profile.stage == ir::Stage::Library && variable.linkage == bitcode::Linkage::External)
      global.symbol = module_.arena.copy_text(variable.name);
    if (variable.address_space != bitcode::kGroupSharedSpace) {
      if (!variable.initializer) refuse("a variable of another module");
      if (!variable.is_constant) refuse("an exported function that uses a static variable");
      global.space = ir::Space::Constant;
      global.initializer = flat_constant(variable.initializer, global.type);
    }
    address = module_.address(module_.globals.add(global));
  }
  return lifted(context_.is_typed[index] ? Form::Typed : Form::Pointer, ValueList{u32(0)}, address);
}

Lifted Lifter::constant_address(const bitcode::Constant& constant) {
  if (constant.code == bitcode::ConstantCode::Cast) return cast_address(constant.operands[2], constant.type);
  if (constant.code != bitcode::ConstantCode::Element && constant.code != bitcode::ConstantCode::InBoundsElement) {
    return {Form::Marker};
  }
  SmallVector<bitcode::Operand> indices;
  for (size_t i = 4; i < constant.operands.size(); i += 2) indices.push_back(constant.operands[i]);
  return element_address(constant.operands[2], indices);
}

Lifted Lifter::element_address(bitcode::Value base, bitcode::Operands indices) {
  Lifted start = lookup(base);
  bitcode::TypeId type = program_.pointee(program_.type_of(base, body_));
  if (start.form == Form::Resource && type) return resource_element(start, type, indices);
  if ((start.form != Form::Pointer && start.form != Form::Typed) || !type) return {Form::Marker};
  ValueId position = start.parts[0];
  for (size_t i = start.form == Form::Typed ? descend(start, type, indices) : 0; i < indices.size(); ++i) {
    const ValueId index = resize(value_of(indices[i]), Scalar::U32, true);
    const bitcode::TypeCode code = program_[type].code;
    if (i == 0 || code == bitcode::TypeCode::Array || code == bitcode::TypeCode::Vector) {
      if (i != 0) type = program_.part(type, 0);
      position = builder_.binary(Op::Add, position, builder_.binary(Op::Mul, index, u32(leaves_of(type).count)));
      continue;
    }
    const uint32_t field = immediate(index);
    if (field >= program_.part_count(type)) fail("there is no field {}", field);
    for (uint32_t k = 0; k < field; ++k) {
      position = builder_.binary(Op::Add, position, u32(leaves_of(program_.part(type, k)).count));
    }
    type = program_.part(type, field);
  }
  return lifted(start.form, ValueList{position}, start.variable);
}

Lifted Lifter::cast_address(bitcode::Value pointer, bitcode::TypeId to) {
  const bitcode::TypeId from = program_.pointee(program_.type_of(pointer, body_));
  if (!from) fail("an operand has the wrong type");
  if (lookup(pointer).form == Form::Resource) return lookup(pointer);
  const Leaves before = leaves_of(from);
  const Leaves after = leaves_of(program_.pointee(to));
  const bool keeps_slots = before.widest && after.widest && before.have_one_width && after.have_one_width &&
                           program_.width(before.widest) == program_.width(after.widest);
  return keeps_slots || from == program_.pointee(to) ? lookup(pointer) : Lifted{Form::Marker};
}

ValueId Lifter::address_of(bitcode::Value pointer) {
  const Lifted place = lookup(pointer);
  if (place.form != Form::Pointer && place.form != Form::Typed)
    refuse("a pointer that does not lead to one scalar of a variable");
  const ValueId position = builder_.binary(Op::Add, place.parts[0], u32(lane_.value_or(0)));
  return place.form == Form::Typed ? scalar_address(place.variable, position)
                                   : builder_.access(place.variable, position);
}

ValueId Lifter::lift_load() {
  if (const Lifted place = lookup(operand(0)); place.form == Form::Resource) {
    const bool is_array = types_[types_[builder_.type_of(place.variable)].element].kind == ir::TypeKind::Array;
    return builder_.load(is_array ? builder_.access(place.variable, place.parts[0]) : place.variable);
  }
  const ValueId address = address_of(operand(0));
  const ValueId value = builder_.load(address);
  return holds_query(address) ? value : reinterpret(value, types_[scalar_type(result_type())].scalar);
}

void Lifter::lift_store() {
  const ValueId address = address_of(operand(0));
  const ValueId value = value_of(operand(1));
  make(Op::Store, ir::kVoid, {address, holds_query(address) ? value : reinterpret(value, slot_of(address))});
}

Lifted Lifter::lift_atomic() {
  const ValueId address = address_of(operand(0));
  const Scalar slot = slot_of(address);
  const TypeId type = ir::scalar_type(slot);
  ValueId value = value_of(operand(1));
  const Scalar scalar = scalar_of(value);
  if (types_[builder_.type_of(address)].space != ir::Space::Workgroup || bytes_of(slot) != bytes_of(scalar)) {
    refuse("an atomic operation on part of a word, or outside groupshared memory");
  }
  if (step_->code == InstructionCode::CompareExchange) {
    const ValueId replacement = reinterpret(value_of(operand(2)), slot);
    const ValueId old =
        reinterpret(make(Op::AtomicCompareExchange, type, {address, reinterpret(value, slot), replacement}), scalar);
    return lifted(Form::Fields, ValueList{old, make(Op::Eq, ir::kBool, {old, value})});
  }
  const Op op = operand(2).index() < std::size(kAtomicOps) ? kAtomicOps[operand(2).index()] : Op::Nop;
  if (op == Op::Nop) fail("DXIL has no atomic operation {}", operand(2).index());
  if (operand(2) == bitcode::AtomicCode::Sub) value = make(Op::Sub, type, {module_.zero(type), value});
  return plain(reinterpret(make(op, type, {address, reinterpret(value, slot)}), scalar));
}

}  // namespace sheen::dxil::lifting
