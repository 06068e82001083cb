// Payloads and records, which are the only memory that keeps its struct, and the indices of a mesh's primitives.
#include <algorithm>

#include "base/format.h"
#include "dxil/write/selector.h"
#include "passes/data_flow.h"

namespace sheen::dxil {

using ir::ValueId;

namespace {

bool is_whole_shared(const ir::Module& module, ValueId address) {
  const ir::GlobalId id = module.global_of(address);
  return id && module.globals[id].space == ir::Space::Workgroup &&
         module.types[module.types.innermost(module.globals[id].type)].kind == ir::TypeKind::Struct;
}

}  // namespace

void Selector::prepare_payload() {
  if (signatures_.mesh_payload) old_payload_ = module_.address(signatures_.mesh_payload);
  for (const Instruction& instruction : source_.instructions) {
    if (instruction.op == Op::DispatchMesh) old_payload_ = passes::root_of(source_, instruction[3]);
  }
  for (const Instruction& instruction : source_.instructions) {
    for (const ValueId operand : instruction.operands()) {
      if (operand == old_payload_ || module_.profile.stage != ir::Stage::Library || !is_whole_shared(module_, operand))
        continue;
      if (old_payload_) {
        diagnostics_.fatal(module_.source_loc(instruction.location),
                           "using a second payload in one shader of a library is not supported yet");
      }
      old_payload_ = operand;  // Another shader's payload, which is left whole for all.
    }
  }
  if (!old_payload_) return;

  const ir::Type pointer = types_[module_.definition(source_, old_payload_).type];
  TypeId stored = stored_type(pointer.element);
  if (pointer.space == ir::Space::MeshPayload) {
    payload_ = call(DxOp::GetMeshPayload, types_.pointer(pointer.space, stored), {});
  } else if (pointer.space == ir::Space::Local) {
    payload_ = builder_.variable(stored);
  } else {
    ir::Global global = module_.globals[module_.global_of(old_payload_)];
    // DXIL allows arrays of arrays only in a struct.
    if (types_[stored].kind == ir::TypeKind::Array) {
      const ir::Field array{.type = stored};
      stored = types_.add_struct({"payloads", module_.arena.copy(std::span(&array, 1))});
    }
    global.type = stored;
    payload_ = module_.address(module_.globals.add(global));
  }
}

// Has the same natural layout, but only structs, arrays, and scalars other than bool.
ir::TypeId Selector::stored_type(TypeId declared) {
  const ir::Type type = types_[declared];
  const TypeId scalar = type.scalar == Scalar::Bool ? ir::kU32 : ir::scalar_type(ir::info(type.scalar).value);
  const auto row = [&](uint32_t length) { return length == 1 ? scalar : types_.array(scalar, length); };
  if (type.is_numeric()) return row(type.count);
  if (type.kind == ir::TypeKind::Array) return types_.array(stored_type(type.element), type.count);
  if (type.kind == ir::TypeKind::Matrix) return types_.array(scalar, type.count * types_.columns(declared));

  for (const auto& [known, stored] : stored_structs_) {
    if (known == declared) return stored;
  }
  const ir::StructType source = types_.struct_of(declared);
  const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(type.count);
  for (uint32_t i = 0; i < type.count; ++i) fields[i].type = stored_type(source.fields[i].type);
  const std::string name = format("payload.{}.{}", stored_structs_.size(), source.name);
  return stored_structs_.emplace_back(declared, types_.add_struct({module_.arena.copy_text(name), fields})).second;
}

bool Selector::is_in_payload(ValueId old_pointer) const {
  if (entry_.stage == ir::Stage::Node &&
      types_[module_.definition(source_, old_pointer).type].space == ir::Space::Record)
    return true;
  return old_payload_ && passes::root_of(source_, old_pointer) == old_payload_;
}

// Validators follow only one step from a groupshared pointer to its variable.
ValueId Selector::payload_pointer(ValueId old_pointer) {
  ValueList indices;
  for (; ir::is_local(old_pointer) && source_[old_pointer].op == Op::Access; old_pointer = source_[old_pointer][0]) {
    indices.push_back(copies_[source_[old_pointer][1]]);
  }
  TypeId type = types_[module_.definition(source_, old_pointer).type].element;
  // A second call of DispatchMesh may have another payload, and is reported later.
  const bool is_record = module_.definition(source_, old_pointer).op == Op::RecordPointer;
  if (!is_record && old_pointer != old_payload_) return payload_;
  const ValueId base = is_record ? copies_[old_pointer] : payload_;
  ValueList path{base};
  if (types_[type].kind == ir::TypeKind::Array) path.push_back(u32(0));
  const auto next = [&] {
    if (indices.empty()) return u32(0);
    const ValueId index = indices.back();
    indices.pop_back();
    return index;
  };
  while (!indices.empty() || types_[type].kind == ir::TypeKind::Matrix) {
    const ir::Type whole = types_[type];
    path.push_back(next());
    if (whole.kind == ir::TypeKind::Matrix) {
      const ValueId row = path.back();
      const ValueId column = next();
      const ValueId skipped =
          builder_.binary(Op::Mul, whole.is_row_major ? row : column, u32(vectors_of(types_, type).length));
      path.back() = builder_.binary(Op::Add, skipped, whole.is_row_major ? column : row);
      type = ir::scalar_type(whole.scalar);
    } else {
      type = types_.part(type, constant(path.back()));
    }
  }
  if (path.size() == 1) return base;
  const TypeId pointer = types_.pointer(types_[builder_.type_of(base)].space, stored_type(type));
  return call(DxOp::ElementPointer, pointer, path);
}

ValueId Selector::select_payload_access(const Instruction& instruction) {
  if (instruction.op == Op::Access) return {};
  ValueList operands = copies_.operands(instruction);
  operands[0] = payload_pointer(instruction[0]);
  if (instruction.op == Op::Load) return convert(builder_.load(operands[0]), types_[instruction.type].scalar);
  if (scalar_of(operands[1]) == Scalar::Bool) operands[1] = convert(operands[1], Scalar::U32);
  return builder_.emit(instruction.op, instruction.type, operands, instruction.flags);
}

// One operation writes all of a primitive's indices, which by now are stored one after another.
void Selector::store_index(const Address& address, ValueId value) {
  constexpr uint32_t kOperands = 4;
  const uint32_t corner = address.offset / 4;
  if (pending_indices_.empty()) {
    pending_indices_.push_back(address.element);
    indices_location_ = builder_.location;
  }
  if (address.component || pending_indices_[0] != address.element || pending_indices_.size() != corner + 1) {
    return check_indices_are_whole();
  }
  pending_indices_.push_back(value);
  if (corner + 1 < types_[types_.innermost(module_.globals[address.global].type)].count) return;
  pending_indices_.resize(kOperands, undefined());
  call(DxOp::EmitIndices, ir::kVoid, pending_indices_);
  pending_indices_.clear();
}

void Selector::check_indices_are_whole() {
  if (pending_indices_.empty()) return;
  diagnostics_.error(module_.source_loc(indices_location_),
                     "in Direct3D, a primitive's indices must be written all at once");
  pending_indices_.clear();
}

}  // namespace sheen::dxil
