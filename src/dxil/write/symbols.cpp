#include "dxil/write/symbols.h"

#include <algorithm>
#include <bit>
#include <string>

#include "base/half.h"
#include "base/small_vector.h"
#include "dxil/layout.h"

namespace sheen::dxil {
namespace {

using bitcode::TypeCode;
using bitcode::TypeId;
using bitcode::Value;
using ir::TypeKind;

// Operations of one class and signature share their functions, which the first of them keeps.
constexpr auto kFirstRowOfClass = [] {
  std::array<uint16_t, op_table::kRowCount> first{};
  size_t lengths[op_table::kRowCount]{};  // They rule out most pairs in few of the steps that clang allows.
  for (size_t row = 0; row < first.size(); ++row) {
    const DxOpInfo& op = op_table::kRows[row];
    lengths[row] = op.class_name.size() << 8 | op.signature.size();
    uint16_t same = 0;
    while (lengths[same] != lengths[row] || op_table::kRows[same].class_name != op.class_name ||
           op_table::kRows[same].signature != op.signature) {
      ++same;
    }
    first[row] = same;
  }
  return first;
}();

}  // namespace

TypeId scalar_type(bitcode::Module& output, ir::Scalar scalar) {
  const Overload& overload = overload_of(scalar);
  if (!ir::info(scalar).is_float) return output.integer_type(overload.bits);
  return output.type(overload.bits == 16 ? TypeCode::Half : overload.bits == 32 ? TypeCode::Float : TypeCode::Double);
}

Symbols::Symbols(const ir::Module& module, bitcode::Module& output)
    : module_(module), output_(output), types_(module.types.size()), constants_(module.constant_count()) {}

uint32_t Symbols::alignment(ir::TypeId type) const {
  type = module_.types.innermost(type);
  if (module_.types[type].kind != TypeKind::Struct) return bytes_of(module_.types[type].scalar);
  uint32_t widest = 1;
  for (const ir::Field& field : module_.types.struct_of(type).fields) widest = std::max(widest, alignment(field.type));
  return widest;
}

TypeId Symbols::fixed_type(char letter) {
  TypeId& known = fixed_types_[static_cast<size_t>(letter)];
  if (known) return known;
  const auto named = [&](std::string_view name, std::initializer_list<TypeId> fields) {
    return known = output_.struct_type(name, {fields.begin(), fields.size()});
  };
  switch (letter) {
    case 'v': return known = output_.type(TypeCode::Void);
    case 'c': return known = output_.integer_type(8);
    case 'H': return named("dx.types.Handle", {output_.pointer_type(fixed_type('c'))});
    case 'O': return named("dx.types.HitObject", {output_.pointer_type(fixed_type('c'))});
    case 'N': return named("dx.types.NodeHandle", {output_.pointer_type(fixed_type('c'))});
    case 'D': return named("dx.types.NodeRecordHandle", {output_.pointer_type(fixed_type('c'))});
    case 'I': return named("dx.types.NodeInfo", {fixed_type('i'), fixed_type('i')});
    case 'J': return named("dx.types.NodeRecordInfo", {fixed_type('i'), fixed_type('i')});
    case 'B': return named("dx.types.ResBind", {fixed_type('i'), fixed_type('i'), fixed_type('i'), fixed_type('c')});
    case 'P': return named("dx.types.ResourceProperties", {fixed_type('i'), fixed_type('i')});
    case 'h': return known = output_.type(TypeCode::Half);
    case 'f': return known = output_.type(TypeCode::Float);
    default: return known = output_.integer_type(letter == 'b' ? 1 : 32);
  }
}

TypeId Symbols::make_type(ir::TypeId id) {
  const ir::Type it = module_.types[id];
  switch (it.kind) {
    case TypeKind::Void: return fixed_type('v');
    case TypeKind::Resource: return fixed_type('H');
    case TypeKind::RayQuery: return fixed_type('i');
    case TypeKind::HitObject: return fixed_type('O');
    case TypeKind::Vector: return output_.type(TypeCode::Vector, {it.count, type(it.element)});
    case TypeKind::Array: return output_.array_type(type(it.element), it.count);
    case TypeKind::Pointer: return output_.pointer_type(type(it.element), address_space(it.space));
    case TypeKind::Struct: {
      const ir::StructType& declared = module_.types.struct_of(id);
      SmallVector<TypeId> fields;
      for (const ir::Field& field : declared.fields) fields.push_back(type(field.type));
      return output_.struct_type(declared.name, fields);
    }
    default: assert(it.count == 1); return scalar_type(output_, it.scalar);
  }
}

uint64_t Symbols::bits_of(ir::ValueId scalar) const {
  const uint64_t bits = module_.bits(scalar).value_or(0);
  switch (module_.types[module_.constant_definition(scalar).type].scalar) {
    case ir::Scalar::MinF16: return half_from_double(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case ir::Scalar::MinU16: return bits & UINT16_MAX;
    default: return bits;
  }
}

Value Symbols::make_constant(ir::ValueId id) {
  const ir::Instruction& definition = module_.constant_definition(id);
  if (definition.op == ir::Op::Global) return make_global(module_.globals[module_.global_of(id)]);
  const TypeId its_type = type(definition.type);
  switch (definition.op) {
    case ir::Op::Constant: return output_.scalar(its_type, bits_of(id));
    case ir::Op::Undefined: return output_.undefined(its_type);
    case ir::Op::Zero: return output_.null(its_type);
    default: break;
  }
  // LLVM 3.7's packed constants have no halves or bools.
  const char letter = overload_of(module_.types[module_.types[definition.type].element].scalar).letter;
  if (letter == 'h' || letter == 'b') {
    SmallVector<Value, 64> elements;
    for (const ir::ValueId element : definition.operands()) elements.push_back(constant(element));
    return output_.constant({.type = its_type, .code = bitcode::ConstantCode::Aggregate, .operands = elements});
  }
  SmallVector<uint64_t, 64> data;
  for (const ir::ValueId element : definition.operands()) data.push_back(bits_of(element));
  return output_.constant({.type = its_type, .code = bitcode::ConstantCode::Data, .data = data});
}

Value Symbols::make_global(const ir::Global& global) {
  const TypeId contents = type(global.type);
  const bool is_shared = global.space == ir::Space::Workgroup;
  const bool is_static = global.space == ir::Space::Private;
  const bool is_library = module_.profile.stage == ir::Stage::Library;
  const bool links = is_library && !global.symbol.empty();
  return output_.add_variable(
      {.name = links                 ? global.symbol
               : global.name.empty() ? "table"
                                     : global.name,
       .type = contents,
       .address_space = address_space(global.space),
       .is_constant = !is_shared && !is_static,
       .linkage = links || (is_shared && !is_library) ? bitcode::Linkage::External : bitcode::Linkage::Internal,
       .alignment = alignment(global.type),
       .initializer = is_shared   ? output_.undefined(contents)
                      : is_static ? output_.null(contents)
                                  : constant(global.initializer)});
}

Value Symbols::opcode(DxOp op) {
  Value& known = opcodes_[row_of(op)];
  return known ? known : known = output_.i32(static_cast<uint32_t>(op));
}

Symbols::Callee& Symbols::callee_slot(DxOp op, ir::Scalar overload, ir::TypeId pointer) {
  const DxOpInfo& facts = info(op);
  if (facts.signature.find('U') == std::string_view::npos)
    return callees_[kFirstRowOfClass[row_of(op)]][facts.overloads.empty() ? 0 : overload_index(overload)];
  for (StructCallee& known : struct_callees_) {
    if (known.op == op && known.pointer == pointer) return known.callee;
  }
  struct_callees_.push_back({op, pointer, {}});
  return struct_callees_.back().callee;
}

Symbols::Callee Symbols::callee(DxOp op, ir::Scalar overload, ir::TypeId result) {
  const DxOpInfo& facts = info(op);
  Callee& known = callee_slot(op, overload, result);
  return known.function ? known : known = declare(facts, ir::scalar_type(overload), result);
}

Symbols::Callee Symbols::vector_callee(DxOp op, ir::TypeId overload, ir::TypeId result) {
  const size_t row = kFirstRowOfClass[row_of(op)];
  for (const VectorCallee& known : vector_callees_) {
    if (known.row == row && known.overload == type(overload)) return known.callee;
  }
  vector_callees_.push_back({row, type(overload), declare(info(op), overload, result)});
  return vector_callees_.back().callee;
}

Symbols::Callee Symbols::declare(const DxOpInfo& facts, ir::TypeId overload, ir::TypeId result) {
  const ir::Type shape = module_.types[overload];
  const bool is_vector = shape.kind == TypeKind::Vector;
  Callee known;

  const auto type_of = [&](char letter) {
    if (letter == 'R' || letter == 'S' || letter == 'U') return type(result);
    return letter == 'o' ? type(overload) : fixed_type(letter);
  };
  SmallVector<TypeId, 24> parameters{fixed_type('i')};
  for (const char letter : facts.signature.substr(1)) parameters.push_back(type_of(letter));
  known.type = output_.function_type(is_vector ? type(result) : type_of(facts.signature[0]), parameters);

  using bitcode::Attribute;
  SmallVector<bitcode::FunctionAttribute, 2> attributes{{Attribute::NoUnwind}};
  if (facts.memory == Memory::None) attributes.push_back({Attribute::ReadNone});
  if (facts.memory == Memory::Reads) attributes.push_back({Attribute::ReadOnly});
  if (facts.memory == Memory::Barrier) attributes.push_back({Attribute::NoDuplicate});
  std::string name = "dx.op.";
  name += facts.class_name;
  if (!facts.overloads.empty())
    name.append(".").append(is_vector ? vector_suffix(shape) : overload_of(shape.scalar).suffix);
  if (facts.signature.find('U') != std::string_view::npos) {
    name.append(".").append(output_.types[type(module_.types[result].element)].name);
  }
  known.function = output_.add_function(name, known.type, attributes);
  return known;
}

}  // namespace sheen::dxil
