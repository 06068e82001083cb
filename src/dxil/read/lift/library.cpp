// The part of an interface that libraries and payloads add: many entry points, and memory that keeps its types.
#include <algorithm>

#include "dxil/layout.h"
#include "dxil/library.h"
#include "dxil/read/lift/interface.h"

namespace sheen::dxil::lifting {

void Interface::add_library() {
  enum : uint8_t { kShaderKind = 8, kRootSignature = 12 };
  for (size_t i = 1; const Node fields{program_, "dx.entryPoints", i}; ++i) {
    const Node kind = fields[kEntryProperties].tagged(kShaderKind);
    const auto stage = static_cast<ir::Stage>(kind.number_up_to(static_cast<uint32_t>(ir::Stage::Node)));
    if (stage == ir::Stage::Node) program_.input.refuse(fields.offset(), "a node shader");
    add_entry_point(i, stage);
    if (const Node signature = fields[kEntryProperties].tagged(kRootSignature)) {
      const std::vector<uint32_t> bytes = signature[0].elements();
      module_.entry_points.back().root_signature = module_.arena.copy_text(std::string(bytes.begin(), bytes.end()));
    }
  }
  for (uint32_t i = 0; i < program_.module.functions.size(); ++i) {
    const bitcode::Function& function = program_.module.functions[i];
    if (function.body.block_count == 0 || function.linkage != bitcode::Linkage::External) continue;
    if (std::ranges::count(routines_, i, &Routine::function) != 0) continue;
    module_.entry_points.push_back({.stage = ir::Stage::Library});
    varyings_.emplace_back();
    module_.entry_points.back().function = add_function(i);
  }
  for (ir::EntryPoint& entry : module_.entry_points) {
    entry.symbol = module_.functions[entry.function].name;
    entry.name = unmangled(entry.symbol);
    if (entry.patch_constant_function)
      entry.patch_constant_symbol = module_.functions[entry.patch_constant_function].name;
  }
}

void Interface::add_parameters(Routine& routine) {
  using ir::Passing;
  enum : uint8_t { kResult = 1, kFirstParameter };
  const ir::Stage stage = module_.entry_points[routine.entry].stage;
  const bitcode::Operands types = program_[program_.module.functions[routine.function].type].operands;
  const auto add = [&](std::string_view name, bitcode::TypeId type, Passing passing) {
    return module_.globals.add({.name = name,
                                .space = ir::Space::Passed,
                                .type = memory_type(type),
                                .passing = passing,
                                .entry = routine.entry});
  };
  if (program_[as_type(types[kResult])].code != bitcode::TypeCode::Void) {
    routine.result = add("result", as_type(types[kResult]), Passing::Result);
  }
  for (const bitcode::Operand type : types.subspan(kFirstParameter)) {
    const bitcode::TypeId pointee = program_.pointee(as_type(type));
    Passing passing = pointee ? Passing::InOut : Passing::In;
    if (stage == ir::Stage::Callable) {
      passing = Passing::CallableData;
    } else if (stage != ir::Stage::Library) {
      passing = routine.parameters.empty() ? Passing::Payload : Passing::Attributes;
    }
    routine.parameters.push_back(add("parameter", pointee ? pointee : as_type(type), passing));
  }
}

ir::TypeId Interface::memory_type(bitcode::TypeId type) {
  if (!memory_types_[type]) memory_types_[type] = make_memory_type(type);
  return memory_types_[type];
}

ir::TypeId Interface::make_memory_type(bitcode::TypeId id) {
  using bitcode::TypeCode;
  using ir::Scalar;
  const bitcode::Type& type = program_[id];
  const bool is_integer = type.code == TypeCode::Integer;
  switch (program_.width(id)) {
    case 1: return ir::kBool;
    case 16:
      if (module_.has_native_16bit) return ir::scalar_type(is_integer ? Scalar::U16 : Scalar::F16);
      return ir::scalar_type(is_integer ? Scalar::MinU16 : Scalar::MinF16);
    case 32: return is_integer ? ir::kU32 : ir::kF32;
    case 64: return ir::scalar_type(is_integer ? Scalar::U64 : Scalar::F64);
    default: break;
  }
  const uint32_t count = program_.part_count(id);
  if (count != 0 && (type.code == TypeCode::Array || type.code == TypeCode::Vector)) {
    const ir::TypeId element = memory_type(program_.part(id, 0));
    return type.code == TypeCode::Array ? types_.array(element, count) : types_.vector(types_[element].scalar, count);
  }
  if (!type.name.starts_with("struct.") && !type.name.starts_with("class.") && !type.name.starts_with("payload") &&
      count == 0) {
    program_.input.refuse(0, "a parameter or payload that holds a pointer");
  }
  if (type.name.starts_with("dx.types.") || std::ranges::any_of(resources_, [&](const BoundResource& it) {
        return it.declared.type == id && !holds_rows(it.declared.shape.kind);
      })) {
    program_.input.refuse(0, "a parameter that is a resource or another object");
  }
  if (count == 1 && type.name.starts_with("class.matrix.")) {
    const ir::Type rows = types_[memory_type(program_.part(id, 0))];
    if (rows.kind == ir::TypeKind::Array && types_[rows.element].is_numeric() && rows.count <= 4 &&
        types_[rows.element].count <= 4) {
      return types_.matrix(types_[rows.element].scalar, rows.count, types_[rows.element].count, true);
    }
  }
  const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(count);
  for (uint32_t i = 0; i < count; ++i) {
    fields[i] = {module_.arena.copy_text(format("field{}", i)), memory_type(program_.part(id, i))};
  }
  const Node payloads(program_, "dx.dxrPayloadAnnotations");
  for (size_t i = 1; i + 1 < payloads.size(); i += 2) {
    if (program_.type_of(payloads[i].value()) != id) continue;
    for (uint32_t k = 0; k < count; ++k) fields[k].payload_access = payloads[i + 1][k].tagged(0).number_or_zero();
  }
  return types_.add_struct({module_.arena.copy_text(type.name.substr(type.name.find('.') + 1)), fields});
}

ir::GlobalId Interface::mesh_payload(uint32_t entry, ir::TypeId type) {
  for (const ir::GlobalId id : module_.globals.ids()) {
    if (module_.globals[id].space == ir::Space::MeshPayload && module_.globals[id].belongs_to(entry)) return id;
  }
  return module_.globals.add({.name = "payload", .space = ir::Space::MeshPayload, .type = type, .entry = owner(entry)});
}

void Interface::declare_unread_payloads() {
  for (uint32_t i = 0; i < varyings_.size(); ++i) {
    const uint32_t bytes = varyings_[i].payload_bytes;
    if (bytes == 0) continue;
    const ir::Scalar unit = bytes % 4 == 0 ? ir::Scalar::U32 : ir::Scalar::U16;
    const ir::Field words{"words", types_.array(ir::scalar_type(unit), std::max(bytes / bytes_of(unit), 1U))};
    mesh_payload(i, types_.add_struct({"Payload", module_.arena.copy(std::span(&words, 1))}));
  }
}

}  // namespace sheen::dxil::lifting
