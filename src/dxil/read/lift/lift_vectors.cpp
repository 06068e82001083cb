// Shader Model 6.9's vectors. Most instructions on them are lifted as scalar ones, once for each lane.
#include <algorithm>

#include "base/override.h"
#include "dxil/read/lift/lifter.h"

namespace sheen::dxil::lifting {
namespace {

constexpr uint32_t kMostLanes = 1024;
constexpr size_t kOpcodeOperand = 4;

}  // namespace

// Zero unless it is a vector, or the struct of an array of rows in which a library passes a matrix.
uint32_t Lifter::lanes_of(bitcode::TypeId type) const {
  if (type && program_[type].name.starts_with("class.matrix.") && program_.part_count(type) == 1) {
    const bitcode::TypeId rows = program_.part(type, 0);
    const uint32_t count = program_.part_count(rows);
    const bool is_matrix = program_[rows].code == bitcode::TypeCode::Array && count != 0 && count <= 4;
    return is_matrix ? count * lanes_of(program_.part(rows, 0)) : 0;
  }
  if (!type || program_[type].code != bitcode::TypeCode::Vector) return 0;
  const uint32_t count = program_.part_count(type);
  if (count == 0 || count > kMostLanes || program_.width(program_.part(type, 0)) == 0) refuse("a vector of this type");
  return count;
}

// A scalar's is itself.
bitcode::TypeId Lifter::lane_type(bitcode::TypeId type) const {
  if (lanes_of(type) == 0) return type;
  while (program_.width(type) == 0) type = program_.part(type, 0);
  return type;
}

// Those of the step's result, or else of its first operand that is a vector.
uint32_t Lifter::step_lanes() const {
  if (step_->result && lanes_of(result_type()) != 0) return lanes_of(result_type());
  for (const bitcode::Operand value : step_->operands) {
    if (value.kind() != bitcode::Value::Kind::Local && value.kind() != bitcode::Value::Kind::Constant) continue;
    const bitcode::TypeId type = program_.type_of(value, body_);
    if (lanes_of(type) != 0) return lanes_of(type);
  }
  const bool loads = step_->code == InstructionCode::Call && step_->result && program_.part_count(result_type()) != 0;
  return loads ? lanes_of(program_.part(result_type(), 0)) : 0;
}

Lifted Lifter::constant_vector(bitcode::Value vector) {
  const bitcode::TypeId type = program_.type_of(vector);
  const bitcode::ConstantCode code = program_.module.constants[vector.index()].code;
  if (program_[type].code != bitcode::TypeCode::Vector && code == bitcode::ConstantCode::Aggregate)
    refuse("a constant matrix");
  ValueList parts;
  for (uint32_t i = lane_.value_or(0); i < (lane_ ? *lane_ + 1 : lanes_of(type)); ++i) {
    const std::optional<uint64_t> bits = program_.bits(vector, i);
    const bitcode::TypeId scalar = lane_type(type);
    parts.push_back(bits ? constant(scalar, *bits) : module_.undefined(scalar_type(scalar)));
  }
  return lifted(lane_ ? Form::Plain : Form::Vector, parts);
}

ir::Values Lifter::components_of(bitcode::Value vector) {
  const Lifted found = lookup(vector);
  if (found.form != Form::Vector) fail("an operand should be a vector");
  return found.parts;
}

ValueList Lifter::lift_each_lane(uint32_t count) {
  ValueList parts;
  for (uint32_t i = 0; i < count; ++i) {
    const Override lane{lane_, std::optional{i}};
    const Lifted part = lift_instruction();
    parts.append(part.parts);
  }
  return parts;
}

Lifted Lifter::lift_on_vectors(uint32_t count) {
  ValueList parts;
  switch (step_->code) {
    case InstructionCode::ExtractElement:
      return plain(
          builder_.extract(builder_.vector(components_of(operand(0))), resize(value_of(operand(1)), Scalar::U32)));
    case InstructionCode::InsertElement: {
      parts.append(components_of(operand(0)));
      const ValueId value = value_of(operand(1), builder_.type_of(parts[0]));
      const ValueId index = resize(value_of(operand(2)), Scalar::U32);
      for (uint32_t i = 0; i < parts.size(); ++i) {
        parts[i] = builder_.select(builder_.compare(Op::Eq, index, u32(i)), value, parts[i]);
      }
      break;
    }
    case InstructionCode::Shuffle: {
      ValueList choices(components_of(operand(0)));
      choices.append(components_of(operand(1)));
      for (const ValueId index : components_of(operand(2))) {
        parts.push_back(choices[is_undefined(index) ? 0 : immediate(index, choices.size() - 1)]);
      }
      break;
    }
    case InstructionCode::ExtractValue: {
      const Lifted loaded = lookup(operand(0));
      if (loaded.form != Form::Fields || loaded.parts.size() != count + 2) fail("an operand has the wrong type");
      parts.append(loaded.parts.subspan(2));
      break;
    }
    case InstructionCode::Call: return lift_vector_call(count);
    default:
      if (step_->code == InstructionCode::Cast &&
          lanes_of(program_.type_of(operand(0), body_)) != lanes_of(result_type())) {
        refuse("a cast that changes the number of components");
      }
      parts = lift_each_lane(count);
  }
  return checked_vector(parts);
}

Lifted Lifter::checked_vector(ir::Values parts) {
  if (!step_->result) return {};
  const auto fits = [&](ValueId part) { return builder_.type_of(part) == scalar_type(lane_type(result_type())); };
  if (parts.empty() || parts.size() != lanes_of(result_type()) || !std::ranges::all_of(parts, fits)) {
    fail("a result has the wrong type");
  }
  return lifted(Form::Vector, parts);
}

Lifted Lifter::lift_vector_call(uint32_t count) {
  const bitcode::Operands arguments = step_->operands.subspan(std::min(kOpcodeOperand + 1, step_->operands.size()));
  const uint64_t opcode = arguments.empty() ? UINT64_MAX : program_.bits(operand(kOpcodeOperand)).value_or(UINT64_MAX);
  if (!is_known_opcode(opcode)) return lift_call();
  const auto op = static_cast<DxOp>(opcode);
  if (arguments.size() + 1 != info(op).signature.size() ||
      (info(op).signature[0] == 'v') == static_cast<bool>(step_->result)) {
    fail("a call does not match the operation {}", info(op).name);
  }
  const auto whole = [&](size_t i) { return builder_.vector(components_of(arguments[i])); };
  const auto fold = [&](Op combine, ir::Values values) {
    ValueId total = values[0];
    for (const ValueId value : values.subspan(1)) total = make(combine, builder_.type_of(value), {total, value});
    return total;
  };
  switch (op) {
    case DxOp::RawBufferVectorLoad:
    case DxOp::RawBufferVectorStore: return lift_vector_access(arguments, count);
    case DxOp::ReduceAnd: return plain(fold(Op::And, components_of(arguments[0])));
    case DxOp::ReduceOr: return plain(fold(Op::Or, components_of(arguments[0])));
    case DxOp::VectorDot:
      return plain(make(count == 1 ? Op::FMul : Op::FDot, scalar_type(result_type()), {whole(0), whole(1)}));
    case DxOp::WaveMatch: {
      ValueList matches;
      for (const ValueId part : components_of(arguments[0])) {
        matches.push_back(make(Op::WaveMatch, types_.vector(Scalar::U32, 4), {part}));
      }
      return fields_of(fold(Op::And, matches));
    }
    default: return checked_vector(lift_each_lane(count));
  }
}

// A load's fields are a placeholder, its status, and then the components.
Lifted Lifter::lift_vector_access(bitcode::Operands arguments, uint32_t count) {
  const ValueId handle = value_of(arguments[0]);
  if (types_[builder_.type_of(handle)].kind != ir::TypeKind::Resource) fail("an operand should be a handle");
  const auto address = [&](Scalar stored) {
    return buffer_address(handle, value_of(arguments[1], ir::kU32), value_of(arguments[2], ir::kU32), 0,
                          types_.numeric(stored, count));
  };
  if (!step_->result) {
    ValueList parts(components_of(arguments[3]));
    const Scalar stored = stored_scalar(builder_.type_of(parts[0]));
    for (ValueId& part : parts) part = resize(part, stored);
    const ValueId pointer = address(stored);
    make(Op::Store, ir::kVoid, {pointer, builder_.vector(parts)});
    return {};
  }
  if (program_.part_count(result_type()) != 2 || lanes_of(program_.part(result_type(), 0)) != count)
    fail("a result has the wrong type");
  const TypeId scalar = scalar_type(program_.part(program_.part(result_type(), 0), 0));
  const ValueId loaded = builder_.load(address(stored_scalar(scalar)));
  const bool reads_status = locals_[step_->result.index()].fields_read > 1;
  ValueList fields{u32(0), reads_status ? make(Op::Residency, ir::kU32, {loaded}) : u32(0)};
  for (const ValueId part : builder_.parts(loaded)) fields.push_back(resize(part, types_[scalar].scalar));
  return lifted(Form::Fields, fields);
}

}  // namespace sheen::dxil::lifting
