#include "dxil/write/linkage.h"

#include <algorithm>

#include "base/format.h"
#include "base/small_vector.h"

namespace sheen::dxil {
namespace {

using bitcode::InstructionCode;
using bitcode::TypeCode;
using bitcode::Value;
using OperandList = SmallVector<bitcode::Operand, 32>;

constexpr uint32_t kWordAligned = 3;  // One more than the logarithm.
constexpr uint32_t kLongAligned = 4;

// By ir::Scalar.
constexpr std::string_view kMatrixScalars[] = {"bool", "uint16_t", "uint",    "uint64_t",   "min16uint",
                                               "half", "float",    "double",  "min16float", "int16_t",
                                               "int",  "int64_t",  "min16int"};
static_assert(std::size(kMatrixScalars) == std::size(ir::kScalars));

}  // namespace

Linkage::Linkage(const ir::Module& module, Symbols& symbols, bitcode::Module& output)
    : module_(module),
      symbols_(symbols),
      output_(output),
      memory_types_(module.types.size()),
      addresses_(module.globals.size()) {}

bool Linkage::is_by_value(ir::GlobalId id) const {
  const ir::Global& global = module_.globals[id];
  return (global.passing == ir::Passing::In || global.passing == ir::Passing::Result) &&
         module_.types[global.type].kind <= ir::TypeKind::Matrix;
}

ir::GlobalId Linkage::returned(Globals parameters) const {
  for (const ir::GlobalId id : parameters) {
    if (module_.globals[id].passing == ir::Passing::Result && is_by_value(id)) return id;
  }
  return {};
}

bitcode::TypeId Linkage::memory_type(ir::TypeId id) {
  if (!memory_types_[id]) memory_types_[id] = make_memory_type(id);
  return memory_types_[id];
}

bitcode::TypeId Linkage::make_memory_type(ir::TypeId id) {
  const ir::Type type = module_.types[id];
  if (type.kind == ir::TypeKind::Array) return output_.array_type(memory_type(type.element), type.count);
  if (type.kind == ir::TypeKind::Struct) {
    const ir::StructType& declared = module_.types.struct_of(id);
    SmallVector<bitcode::TypeId> fields;
    for (const ir::Field& field : declared.fields) fields.push_back(memory_type(field.type));
    if (std::ranges::any_of(declared.fields, [](const ir::Field& field) { return field.payload_access.has_value(); }))
      payloads_.push_back(id);
    return output_.struct_type(format("struct.{}", declared.name), fields);
  }
  const bitcode::TypeId scalar = scalar_type(output_, type.scalar == ir::Scalar::Bool ? ir::Scalar::U32 : type.scalar);
  if (type.kind == ir::TypeKind::Scalar) return scalar;
  if (type.kind == ir::TypeKind::Vector) return output_.type(TypeCode::Vector, {type.count, scalar});

  // Both orientations are one type.
  const uint32_t columns = module_.types.columns(id);
  const std::string name =
      format("class.matrix.{}.{}.{}", kMatrixScalars[static_cast<size_t>(type.scalar)], type.count, columns);
  for (const bitcode::TypeId known : output_.types.ids()) {
    if (output_.types[known].name == name) return known;
  }
  const bitcode::TypeId rows = output_.array_type(output_.type(TypeCode::Vector, {columns, scalar}), type.count);
  return output_.struct_type(name, {&rows, 1});
}

bitcode::TypeId Linkage::value_type(ir::TypeId id) {
  const ir::Type type = module_.types[id];
  if (!type.is_numeric() || type.scalar != ir::Scalar::Bool) return memory_type(id);
  const bitcode::TypeId flag = output_.integer_type(1);
  return type.kind == ir::TypeKind::Scalar ? flag : output_.type(TypeCode::Vector, {type.count, flag});
}

bitcode::TypeId Linkage::function_type(Globals parameters) {
  bitcode::TypeId result = output_.type(TypeCode::Void);
  SmallVector<bitcode::TypeId> types;
  for (const ir::GlobalId id : parameters) {
    const ir::Global& global = module_.globals[id];
    if (!is_by_value(id)) {
      types.push_back(output_.pointer_type(memory_type(global.type)));
    } else if (global.passing == ir::Passing::Result) {
      result = value_type(global.type);
    } else {
      types.push_back(value_type(global.type));
    }
  }
  return output_.function_type(result, types);
}

// From Shader Model 6.6 the variable holds plain handles, and only metadata has the resource's own type.
Value Linkage::declare_resource(const Resource& resource, bitcode::TypeId type) {
  bitcode::TypeId held = type;
  while (output_.types[held].code == TypeCode::Array) held = bitcode::TypeId{output_.types[held].operands[1].index()};
  const bool is_array = held != type;
  if (module_.profile.minor >= info(DxOp::AnnotateHandle).least_model) held = symbols_.fixed_type('H');
  if (is_array) held = output_.array_type(held, resource.count == Resource::kUnbounded ? 0 : resource.count);
  const ir::Global& global = module_.globals[resource.global];
  const Value variable = addresses_[resource.global] =
      output_.add_variable({.name = global.symbol.empty() ? global.name : global.symbol,
                            .type = held,
                            .is_constant = true,
                            .linkage = bitcode::Linkage::External,
                            .alignment = 4});
  if (held == type || module_.profile.minor < info(DxOp::AnnotateHandle).least_model) return variable;
  return output_.constant({.type = output_.pointer_type(type),
                           .code = bitcode::ConstantCode::Cast,
                           .operands = OperandList{bitcode::CastCode::Bitcast, output_.pointer_type(held), variable}});
}

void Linkage::annotate_payloads() {
  if (payloads_.empty()) return;
  const bitcode::MetadataId tag = output_.value(output_.i32(0));
  SmallVector<bitcode::MetadataId> list{tag};
  for (const ir::TypeId id : payloads_) {
    SmallVector<bitcode::MetadataId> fields;
    for (const ir::Field& field : module_.types.struct_of(id).fields) {
      fields.push_back(output_.node({tag, output_.value(output_.i32(field.payload_access.value_or(0)))}));
    }
    list.push_back(output_.value(output_.undefined(memory_type(id))));
    list.push_back(output_.node(fields));
  }
  output_.name_metadata("dx.dxrPayloadAnnotations", {output_.node(list)});
}

Value Linkage::add(InstructionCode code, std::initializer_list<bitcode::Operand> fields) {
  return body_->add(code, code != InstructionCode::Store, {fields.begin(), fields.size()});
}

void Linkage::allocate(ir::GlobalId id) {
  passed_.push_back(id);
  addresses_[id] = add(InstructionCode::Allocate, {memory_type(module_.globals[id].type), symbols_.fixed_type('i'),
                                                   output_.i32(1), kLongAligned | bitcode::kExplicitAllocatedType});
}

Value Linkage::load_whole(ir::GlobalId id) {
  const ir::TypeId type = module_.globals[id].type;
  const Value loaded = add(InstructionCode::Load, {addresses_[id], memory_type(type), kWordAligned, 0U});
  if (value_type(type) == memory_type(type)) return loaded;
  return add(InstructionCode::Compare, {loaded, output_.null(memory_type(type)), bitcode::Predicate::Ne});
}

void Linkage::store_whole(ir::GlobalId id, Value value) {
  const ir::TypeId type = module_.globals[id].type;
  if (value_type(type) != memory_type(type))
    value = add(InstructionCode::Cast, {value, memory_type(type), bitcode::CastCode::ZExt});
  add(InstructionCode::Store, {addresses_[id], value, kWordAligned, 0U});
}

void Linkage::begin_function(bitcode::Body& body, const ir::Code& code, Globals parameters) {
  for (const ir::GlobalId id : passed_) addresses_[id] = {};
  passed_.clear();
  body_ = &body;
  result_ = returned(parameters);
  body.parameter_count = body.value_count = static_cast<uint32_t>(parameters.size()) - (result_ ? 1 : 0);

  if (result_) allocate(result_);
  uint32_t position = 0;
  for (const ir::GlobalId id : parameters) {
    if (id == result_) continue;
    const Value argument{Value::Kind::Local, position++};
    if (is_by_value(id)) {
      allocate(id);
      store_whole(id, argument);
    } else {
      addresses_[id] = argument;
    }
  }
  for (const ir::Instruction& instruction : code.instructions) {
    for (const ir::ValueId operand : instruction.operands()) {
      const ir::GlobalId id = module_.global_of(operand);
      if (id && module_.globals[id].space == ir::Space::Passed && !addresses_[id]) allocate(id);
    }
  }
}

Value Linkage::result() { return result_ ? load_whole(result_) : Value{}; }

Value Linkage::element(ir::GlobalId global, bitcode::Operands indices) {
  if (indices.empty()) return addresses_[global];
  OperandList fields{0U, memory_type(module_.globals[global].type), addresses_[global], output_.i32(0)};
  fields.append(indices);
  return body_->add(InstructionCode::Element, true, fields);
}

Value Linkage::call(std::string_view name, bitcode::TypeId type, bitcode::Operands arguments, bool only_reads) {
  auto callee = callees_.find(name);
  if (callee == callees_.end()) {
    SmallVector<bitcode::FunctionAttribute, 2> attributes{{bitcode::Attribute::NoUnwind}};
    if (only_reads) attributes.push_back({bitcode::Attribute::ReadOnly});
    name = output_.arena.copy_text(name);
    callee = callees_.emplace(name, output_.add_function(name, type, attributes)).first;
  }
  OperandList fields{0U, bitcode::kExplicitCalleeType, type, callee->second};
  fields.append(arguments);
  const bitcode::TypeId result{output_.types[type].operands[1].index()};
  return body_->add(InstructionCode::Call, output_.types[result].code != TypeCode::Void, fields);
}

Value Linkage::call(DxOp op, bitcode::TypeId overload, bitcode::Operands arguments) {
  const DxOpInfo& facts = info(op);
  SmallVector<bitcode::TypeId, 24> types{symbols_.fixed_type('i')};
  for (const char letter : facts.signature.substr(1)) {
    types.push_back(letter == 'U'   ? output_.pointer_type(overload)
                    : letter == 'S' ? overload
                                    : symbols_.fixed_type(letter));
  }
  const bitcode::TypeId type = output_.function_type(symbols_.fixed_type(facts.signature[0]), types);
  OperandList all{symbols_.opcode(op)};
  all.append(arguments);
  return call(format("dx.op.{}.{}", facts.class_name, output_.types[overload].name), type, all,
              facts.memory == Memory::Reads);
}

Value Linkage::hand_over(DxOp op, bitcode::Operands arguments, ir::GlobalId data) {
  OperandList all(arguments);
  all.push_back(addresses_[data]);
  return call(op, memory_type(module_.globals[data].type), all);
}

void Linkage::call_external(const ir::Instruction& call) {
  SmallVector<ir::GlobalId> parameters;
  OperandList arguments;
  for (const ir::ValueId operand : call.operands().subspan(1)) {
    const ir::GlobalId id = module_.global_of(operand);
    parameters.push_back(id);
    if (!is_by_value(id)) {
      arguments.push_back(addresses_[id]);
    } else if (module_.globals[id].passing == ir::Passing::In) {
      arguments.push_back(load_whole(id));
    }
  }
  const std::string_view name = module_.strings[module_.bits(call[0]).value_or(0)];
  if (const Value given = this->call(name, function_type(parameters), arguments))
    store_whole(returned(parameters), given);
}

Value Linkage::handle(const Resource& resource, Value index, bool is_non_uniform) {
  Value address = addresses_[resource.global];
  bitcode::TypeId type = output_.variables[address.index()].type;
  if (output_.types[type].code == TypeCode::Array) {
    address = add(InstructionCode::Element, {1U, type, address, output_.i32(0), index});
    type = bitcode::TypeId{output_.types[type].operands[1].index()};
    if (is_non_uniform) {
      body_->attachments.push_back({static_cast<uint32_t>(body_->instructions.size() - 1),
                                    output_.metadata_kind("dx.nonuniform"),
                                    output_.node({output_.value(output_.i32(1))})});
    }
  }
  return call(DxOp::CreateHandleForLib, type,
              OperandList{add(InstructionCode::Load, {address, type, kWordAligned, 0U})});
}

}  // namespace sheen::dxil
