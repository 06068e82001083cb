#include "kernel/opencl/module_writer.h"

#include <algorithm>
#include <cstring>

#include "kernel/ops.h"

namespace sheen::kernel::opencl {

using enum spv::Op;
using spv::Capability;
using spv::StorageClass;

namespace {

constexpr uint32_t kLongestRow = 1024;  // Of a table's words. One instruction cannot list a long table.

uint32_t long_words(size_t bytes) { return static_cast<uint32_t>((bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t)); }

}  // namespace

ModuleWriter::ModuleWriter(ir::Module& source, const Program& lowered, Dialect& spoken)
    : module(source),
      program(lowered),
      dialect(spoken),
      capabilities_{Capability::Addresses, Capability::Kernel},
      functions_(source.functions.size()),
      members_(source.globals.size()) {
  lay_out_state();
}

void ModuleWriter::lay_out_state() {
  Table<ir::GlobalId, uint8_t> is_placed(module.globals.size());
  for (const ir::Function& function : module.functions) {
    for (const ir::Instruction& it : function.code.instructions) {
      for (const ir::ValueId operand : it.operands()) {
        const ir::GlobalId global = module.global_of(operand);
        if (!global || std::exchange(is_placed[global], 1) != 0) continue;
        members_[global] = static_cast<uint32_t>(member_types_.size());
        member_types_.push_back(module.globals[global].type);
      }
    }
  }
  if (program.frame_size != 0) member_types_.push_back(module.types.array(kAddress, long_words(program.frame_size)));
  spirv::OperandList members;
  for (const ir::TypeId member : member_types_) members.push_back(type_of(member));
  if (!members.empty()) state_type_ = struct_type(members);
}

void ModuleWriter::require(Capability capability) {
  if (std::ranges::count(capabilities_, capability) == 0) capabilities_.push_back(capability);
}

void ModuleWriter::require(std::string_view extension) {
  if (std::ranges::count(extensions_, extension) == 0) extensions_.push_back(extension);
}

// Types and constants.

// Minimum precision is 32 bits, as on the CPU.
Word ModuleWriter::scalar_type(ir::Scalar scalar) {
  if (scalar == ir::Scalar::Bool) return type(OpTypeBool);
  const ir::ScalarInfo& row = info(scalar);
  if (row.bits == 16) require(row.is_float ? Capability::Float16 : Capability::Int16);
  if (row.bits == 64) require(row.is_float ? Capability::Float64 : Capability::Int64);
  return row.is_float ? type(OpTypeFloat, {row.bits}) : type(OpTypeInt, {row.bits, 0});
}

Word ModuleWriter::type_of(ir::TypeId id) {
  if (id.index >= types_.size()) types_.resize(module.types.size());
  if (types_[id.index] != 0) return types_[id.index];
  const ir::Type it = module.types[id];
  if (it.kind == ir::TypeKind::Void) return types_[id.index] = type(OpTypeVoid);
  if (it.kind == ir::TypeKind::Array) {
    const Word element = type_of(it.element);
    return types_[id.index] = array_type(element, u32(std::max(it.count, 1U)), 0);
  }
  if (it.is_long_vector()) require(Capability::Vector16);
  const Word scalar = scalar_type(it.scalar);
  return types_[id.index] = it.count == 1 ? scalar : type(OpTypeVector, {scalar, it.count});
}

Word ModuleWriter::byte_type() {
  require(Capability::Int8);
  return type(OpTypeInt, {8, 0});
}

Word ModuleWriter::function_type(Word result, spirv::Operands parameters) {
  spirv::OperandList all{result};
  all.append(parameters);
  return type(OpTypeFunction, all);
}

Word ModuleWriter::constant_of(ir::ValueId value) {
  const uint32_t index = value.index - ir::kConstantBit;
  if (index >= constants_.size()) constants_.resize(module.constant_count());
  if (constants_[index] != 0) return constants_[index];
  const ir::Instruction it = module.constant_definition(value);
  spirv::OperandList operands{type_of(it.type)};
  spv::Op op = OpConstantNull;
  if (it.op == ir::Op::Construct &&
      std::ranges::count(it.operands(), module.zero(module.types[it.type].element)) != it.count) {
    op = OpConstantComposite;
    for (const ir::ValueId part : it.operands()) operands.push_back(constant_of(part));
  } else if (const uint64_t bits = module.bits(value).value_or(0); it.type == ir::kBool) {
    op = bits != 0 ? OpConstantTrue : OpConstantFalse;
  } else if (module.types[it.type].kind == ir::TypeKind::Scalar) {
    op = OpConstant;
    operands.push_back(static_cast<Word>(bits));
    if (info(module.types[it.type].scalar).bits == 64) operands.push_back(static_cast<Word>(bits >> 32));
  }
  return constants_[index] = constant(op, operands);
}

// Variables.

Word ModuleWriter::variable(StorageClass storage, Word pointee, Word initializer, uint32_t alignment) {
  spirv::OperandList operands{pointer_to(storage, pointee), storage};
  if (initializer != 0) operands.push_back(initializer);
  const Word id = declare(OpVariable, operands);
  if (storage != StorageClass::Workgroup) decorate(id, spv::Decoration::Constant);
  if (alignment != 0) decorate(id, spv::Decoration::Alignment, alignment);
  return id;
}

Word ModuleWriter::built_in(spv::BuiltIn which, ir::TypeId id) {
  for (const auto& [known, made] : built_ins_) {
    if (known == which) return made;
  }
  const Word made = variable(StorageClass::Input, type_of(id), 0, 0);
  decorate(made, spv::Decoration::BuiltIn, which);
  return built_ins_.emplace_back(which, made).second;
}

Word ModuleWriter::shared_memory() {
  if (shared_ != 0) return shared_;
  const Word words = type_of(module.types.array(kAddress, long_words(program.shared_size)));
  shared_ = variable(StorageClass::Workgroup, words, 0, sizeof(uint64_t));
  name(shared_, "sheen_shared");
  return shared_;
}

Word ModuleWriter::tables() {
  if (tables_ != 0) return tables_;
  const uint32_t count = long_words(program.tables.size());
  const uint32_t length = std::min(count, kLongestRow);
  std::vector<uint64_t> words(size_t{length} * ((count + length - 1) / length));
  std::memcpy(words.data(), program.tables.data(), program.tables.size());
  const ir::TypeId row_type = module.types.array(kAddress, length);
  const Word whole = type_of(module.types.array(row_type, static_cast<uint32_t>(words.size() / length)));
  spirv::OperandList rows{whole};
  for (size_t first = 0; first < words.size(); first += length) {
    spirv::OperandList row{type_of(row_type)};
    for (uint32_t i = 0; i < length; ++i) row.push_back(constant_of(module.constant(kAddress, words[first + i])));
    rows.push_back(constant(OpConstantComposite, row));
  }
  tables_ = variable(StorageClass::UniformConstant, whole, constant(OpConstantComposite, rows), sizeof(uint64_t));
  name(tables_, "sheen_tables");
  return tables_;
}

Word ModuleWriter::text(std::string_view characters) {
  const Word byte = byte_type();
  const Word array = array_type(byte, u32(static_cast<Word>(characters.size() + 1)), 0);
  spirv::OperandList items{array};
  for (const char letter : characters) items.push_back(constant(OpConstant, {byte, static_cast<uint8_t>(letter)}));
  items.push_back(constant(OpConstant, {byte, 0}));
  return variable(StorageClass::UniformConstant, array, constant(OpConstantComposite, items), 1);
}

// Functions.

Word ModuleWriter::function(ir::FunctionId id) {
  if (functions_[id] == 0) functions_[id] = new_id();
  return functions_[id];
}

void ModuleWriter::link(Word function, std::string_view symbol, spv::LinkageType linkage) {
  require(Capability::Linkage);
  name(function, symbol);
  decorations.add(OpDecorate, {function, spv::Decoration::LinkageAttributes}, symbol, {linkage});
}

Word ModuleWriter::import_function(std::string_view symbol, Word result, spirv::Operands parameters) {
  for (const auto& [known, made] : imported_) {
    if (known == symbol) return made;
  }
  const Word id = new_id();
  link(id, symbol, spv::LinkageType::Import);
  const Word signature = function_type(result, parameters);
  const spirv::Body::Detour before_definitions(code, 0);
  code.add_value(OpFunction, id, {result, spv::FunctionControlMask::MaskNone, signature});
  for (const spirv::Operand parameter : parameters) code.add_value(OpFunctionParameter, new_id(), {parameter});
  code.add(OpFunctionEnd);
  return imported_.emplace_back(symbol, id).second;
}

std::vector<Word> ModuleWriter::finish(Word kernel) {
  if (kernel != 0) {
    spirv::OperandList inputs;
    for (const auto& row : built_ins_) inputs.push_back(row.second);
    entry_points.add(OpEntryPoint, {spv::ExecutionModel::Kernel, kernel}, module.entry_points[0].name, inputs);
  }
  spirv::Words requirements;
  for (const Capability capability : capabilities_) requirements.add(OpCapability, {capability});
  for (const std::string_view extension : extensions_) requirements.add(OpExtension, {}, extension);
  // The oldest that will do, since runtimes are slow to take new ones.
  const uint32_t minor_version = uses_sub_groups(program) ? 3 : 2;
  return ModuleBuilder::finish(minor_version, requirements, spv::AddressingModel::Physical64, spv::MemoryModel::OpenCL);
}

}  // namespace sheen::kernel::opencl
