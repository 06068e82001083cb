#include "dxil/write/select.h"

#include <algorithm>
#include <bit>

#include "base/format.h"
#include "dxil/resources.h"
#include "dxil/write/overload.h"
#include "dxil/write/selector.h"
#include "passes/passes.h"

namespace sheen::dxil {
namespace {

using ir::Op;
using ir::ValueId;

constexpr uint32_t kFirstModelTestingHalves = 9;

// Which values are computed from a `non_uniform` one.
std::vector<bool> find_non_uniform(const ir::Code& code) {
  std::vector<bool> marked(code.size());
  const auto is_marked = [&](ValueId value) { return ir::is_local(value) && marked[value.index]; };
  // The first of the values that follow each loop, and each region's end.
  Table<ValueId, uint32_t> first_result(code.size());
  const auto next_value = [&](uint32_t index) {
    while (code[ValueId{index}].op == Op::Nop) ++index;
    return index;
  };
  for (const ValueId id : code.ids()) {
    if (code[id].op == Op::End) first_result[code[id][0]] = id.index + 1;
  }
  for (bool reached_back = true; std::exchange(reached_back, false);) {
    for (const ValueId id : code.ids()) {
      const ir::Instruction& instruction = code[id];
      const ir::OpInfo& op = ir::info(instruction.op);
      if (instruction.op == Op::Loop || instruction.op == Op::Continue || instruction.op == Op::Break) {
        const ValueId label = instruction.op == Op::Loop ? id : instruction[0];
        uint32_t target = instruction.op == Op::Break ? first_result[label] : label.index + 1;
        for (const ValueId carried : instruction.operands().subspan(1)) {
          target = next_value(target);
          reached_back |= is_marked(carried) && !marked[target] && target < id.index;
          marked[target] = marked[target] || is_marked(carried);
          ++target;
        }
      } else if (op.is_componentwise() && !op.traits.has(ir::Trait::Wave)) {
        marked[id.index] = instruction.op == Op::NonUniform || std::ranges::any_of(instruction.operands(), is_marked);
      }
    }
  }
  return marked;
}

// Narrows each load of a raw or structured buffer to the components that are read.
void trim_buffer_loads(ir::Module& module, ir::Code& code) {
  enum : uint8_t { kOffset = 2, kMask = 3, kStatus = 4 };
  const auto is_raw_load = [&](ValueId value) {
    return ir::is_local(value) && is_call(code[value]) && Call(module, code[value]).op == DxOp::RawBufferLoad;
  };
  Table<ValueId, uint8_t> read(code.size());
  for (const ir::Instruction& instruction : code.instructions) {
    if (instruction.op != Op::Extract || !is_raw_load(instruction[0])) continue;
    read[instruction[0]] |= static_cast<uint8_t>(1U << module.bits(instruction[1]).value_or(0));
  }
  const auto skipped = [&](ValueId load) {
    const bool can_move = (read[load] >> kStatus) == 0 && module.bits(Call(module, code[load])[kOffset]);
    return can_move ? static_cast<uint32_t>(std::countr_zero(read[load])) : 0;
  };
  for (const ValueId id : code.ids()) {
    const ir::Instruction& instruction = code[id];
    if (instruction.op == Op::Extract && ir::is_local(instruction[0]) && read[instruction[0]] != 0) {
      const auto field = static_cast<uint32_t>(module.bits(instruction[1]).value_or(0));
      instruction.operands()[1] = module.u32(field - skipped(instruction[0]));
    } else if (read[id] != 0 && (read[id] >> kStatus) == 0) {
      const Call load(module, instruction);
      const uint32_t skip = skipped(id);
      const uint32_t bytes = bytes_of(module.types[module.types.part(instruction.type, 0)].scalar);
      if (skip != 0) load.arguments[kOffset] = module.u32(load.constant(kOffset) + skip * bytes);
      load.arguments[kMask] = module.u32((1U << (std::bit_width(read[id]) - skip)) - 1);
    }
  }
}

}  // namespace

void select_instructions(ir::Module& module, const ir::EntryPoint& entry, const Signatures& signatures,
                         Layouts& layouts, UsedFields& used_fields, std::vector<ir::TypeId>& result_structs,
                         Diagnostics& diagnostics) {
  for (const ir::FunctionId id : {entry.function, entry.patch_constant_function}) {
    if (!id) continue;
    ir::Function& function = module.functions[id];
    Selector selector(module, entry, function.code, signatures, layouts, used_fields, result_structs, diagnostics);
    function.code = selector.run();
    if (selector.has_helper_variable()) passes::promote_variables(module, function);
    passes::sweep(module, function);
    if (module.profile.minor >= info(DxOp::RawBufferLoad).least_model) trim_buffer_loads(module, function.code);
  }
}

Selector::Selector(ir::Module& module, const ir::EntryPoint& entry, const ir::Code& source,
                   const Signatures& signatures, Layouts& layouts, UsedFields& used_fields,
                   std::vector<TypeId>& result_structs, Diagnostics& diagnostics)
    : module_(module),
      types_(module.types),
      entry_(entry),
      source_(source),
      signatures_(signatures),
      layouts_(layouts),
      used_fields_(used_fields),
      result_structs_(result_structs),
      diagnostics_(diagnostics),
      model_(module.profile.minor),
      builder_(module, source.size() + source.size() / 4),
      copies_(builder_, source),
      details_(source.size()) {}

ir::Code Selector::run() {
  prepare();
  for (const ValueId old : source_.ids()) {
    const Instruction& instruction = source_[old];
    const ir::Effect effect = ir::info(instruction.op).effect;
    if (effect != ir::Effect::Pure && instruction.op != Op::Store) {
      flush_stores();
      check_indices_are_whole();
    }
    copies_.copy_notes(old);
    if (effect >= ir::Effect::Writes) recent_loads_.clear();
    if (effect == ir::Effect::Control) {
      copies_.copy(old);
    } else if (builder_.is_reachable() && instruction.op != Op::Nop) {
      copies_.adopt(instruction);
      copies_.set(old, select(old, instruction));
    }
  }
  return builder_.finish(ir::kVoid);
}

// Makes first what every part of the function may share.
void Selector::prepare() {
  bool has_non_uniform = false;
  bool asks_if_helper = false;
  for (const Instruction& instruction : source_.instructions) {
    has_non_uniform |= instruction.op == Op::NonUniform;
    asks_if_helper |= instruction.op == Op::IsHelperLane;
    if (instruction.op != Op::Load || ir::is_local(instruction[0])) continue;
    const Address address = address_of(instruction[0]);
    copies_.adopt(instruction);
    if (address.space == ir::Space::Resource) bound_handle(address);
  }
  if (ir::is_mesh_pipeline(entry_.stage) || module_.profile.stage == ir::Stage::Library) prepare_payload();
  if (has_non_uniform) non_uniform_ = find_non_uniform(source_);
  if (asks_if_helper && model_ < info(DxOp::IsHelperLane).least_model && entry_.stage == ir::Stage::Pixel) {
    helper_variable_ = builder_.variable(ir::kBool);
    builder_.store(helper_variable_, builder_.compare(Op::Eq, call(DxOp::Coverage, ir::kU32, {}), u32(0)));
  }
}

ValueId Selector::select(ValueId old, const Instruction& instruction) {
  if (is_passed_access(instruction)) return select_passed_access(instruction);
  const Op op = instruction.op;
  const bool takes_pointer = op >= Op::Access && op <= Op::AtomicCompareExchange;
  if (takes_pointer && is_in_payload(instruction[0])) return select_payload_access(instruction);
  switch (op) {
    case Op::Construct: return is_long(instruction.type) ? select_long_construct(instruction) : copies_.copy(old);
    case Op::Variable: return old == old_payload_ ? ValueId{} : copies_.copy(old);
    case Op::Extract:
      if (ir::is_constant(copies_[instruction[1]]) || is_long(builder_.type_of(copies_[instruction[0]])))
        return copies_.copy(old);
      return pick(builder_.parts(copies_[instruction[0]]), copies_[instruction[1]]);
    case Op::Access: return is_symbolic(instruction[0]) ? select_address(old, instruction) : copies_.copy(old);
    case Op::Contents:
    case Op::RawPointer:
    case Op::TexelPointer: return select_address(old, instruction);
    case Op::Load: return is_symbolic(instruction[0]) ? select_load(old, instruction) : copies_.copy(old);
    case Op::Store: {
      if (!is_symbolic(instruction[0])) return copies_.copy(old);
      const Address address = address_of(instruction[0]);
      if (ir::is_output(address.space)) {
        store_varying(address, copies_[instruction[1]]);
      } else {
        store_to_buffer(address, copies_[instruction[1]]);
      }
      return {};
    }
    case Op::TargetWrite: return copies_.copy(old);  // The lifter's `Keep`.
    case Op::Barrier: select_barrier(std::bit_cast<ir::BarrierFlags>(constant(instruction[0]))); return {};
    case Op::Precise:
    case Op::NonUniform: return copies_[instruction[0]];
    case Op::HeapHandle:
      return call(
          DxOp::HeapHandle, instruction.type,
          {copies_[instruction[0]], module_.boolean(is_non_uniform(instruction[0])),
           u32(static_cast<uint32_t>(coherence_of(instruction.flags.has(ir::InstructionFlag::Coherent),
                                                  instruction.flags.has(ir::InstructionFlag::ReorderCoherent)))),
           module_.boolean(false), u32(static_cast<uint32_t>(ir::normalization_of(instruction.flags)))});
    case Op::Stride: return u32(layouts_.natural.size(resource_of(copies_[instruction[0]]).element));
    case Op::IncrementCounter:
    case Op::DecrementCounter: return select_counter(instruction);
    default: break;
  }
  if (ir::info(op).rule == ir::Rule::Atomic) {
    return is_symbolic(instruction[0]) ? select_atomic(instruction) : copies_.copy(old);
  }
  if (ir::is_node_operation(op)) return select_node(old, instruction);
  if (op >= Op::TraceRay) return select_ray_stage(old, instruction);
  if (op >= Op::HitObjectNop) return select_hit_object(instruction);
  if (op >= Op::RayQueryAllocate) return select_ray_query(instruction);
  if (op >= Op::WaveLaneIndex) return select_wave(instruction);
  if (op >= Op::Discard) return select_stage(instruction);
  if (op >= Op::TexelLoad) return select_texture(old, instruction);
  return select_arithmetic(old, instruction);
}

bool Selector::reads_changing_state(DxOp op, ir::Values arguments) const {
  if (op == DxOp::BufferLoad || op == DxOp::RawBufferLoad || op == DxOp::TextureLoad ||
      op == DxOp::RawBufferVectorLoad) {
    return resource_of(arguments[0]).access != ir::ResourceAccess::ReadOnly;
  }
  return op == DxOp::IsHelperLane ||
         (op == DxOp::CurrentT && entry_.stage != ir::Stage::AnyHit && entry_.stage != ir::Stage::ClosestHit) ||
         (!arguments.empty() && types_[builder_.type_of(arguments[0])].kind == ir::TypeKind::RayQuery);
}

ValueId Selector::call(DxOp op, TypeId type, ir::Values arguments) {
  const DxOpInfo& facts = info(op);
  assert(facts.class_name.empty() || facts.signature.size() == arguments.size() + 1);
  Op carrier = Op::TargetPure;
  if (facts.traits.has_any({DxTrait::Wave, DxTrait::Derivative})) {
    if (op != DxOp::WaveLaneIndex && op != DxOp::WaveLaneCount) carrier = Op::TargetConvergent;
    if (op == DxOp::WaveLaneIndex && module_.profile.stage == ir::Stage::Library) carrier = Op::TargetRead;
  } else if (facts.memory >= Memory::Writes) {
    carrier = Op::TargetWrite;
  } else if (facts.memory == Memory::Reads && reads_changing_state(op, arguments)) {
    carrier = Op::TargetRead;
  }
  SmallVector<ValueId, 24> operands{u32(static_cast<uint32_t>(op))};
  operands.append(arguments);
  return builder_.emit(carrier, type, operands);
}

ValueId Selector::call_overloaded(DxOp op, ValueList arguments) {
  const DxOpInfo& facts = info(op);
  const TypeId shape = builder_.type_of(arguments[facts.signature.find('o', 1) - 1]);
  const Scalar given = types_[shape].scalar;
  const bool tests_halves =
      op >= DxOp::IsNan && op <= DxOp::IsFinite && given != Scalar::F64 && model_ >= kFirstModelTestingHalves;
  Scalar overload = given;
  if (!tests_halves && facts.overloads.find(overload_of(given).letter) == std::string_view::npos) {
    overload = ir::info(given).is_float ? Scalar::F32 : Scalar::U32;
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      if (facts.signature[i + 1] == 'o') arguments[i] = convert(arguments[i], overload);
    }
  }
  switch (facts.signature[0]) {
    case 'o': return convert(call(op, types_.with_scalar(shape, overload), arguments), given);
    case 'S': return first_fields(call(op, result_struct(Result::Four), arguments), 4);
    default:
      return call(op, types_.with_scalar(shape, facts.signature[0] == 'b' ? Scalar::Bool : Scalar::U32), arguments);
  }
}

ir::TypeId Selector::result_struct(Result kind, Scalar scalar) {
  scalar = ir::info(scalar).value;
  if (result_structs_.empty()) result_structs_.resize(static_cast<size_t>(Result::Count) * std::size(ir::kScalars));
  TypeId& known = result_structs_[static_cast<size_t>(kind) * std::size(ir::kScalars) + static_cast<size_t>(scalar)];
  if (known) return known;

  const std::string_view suffix = overload_of(scalar).suffix;
  std::string name;
  uint32_t count = 4;
  switch (kind) {
    case Result::Resource:
      name = format("ResRet.{}", suffix);
      count = 5;
      break;
    case Result::Constants:
      count = kRowBytes / bytes_of(scalar);
      name = format("CBufRet.{}{}", suffix, count == 8 ? ".8" : "");
      break;
    case Result::Four: name = format("four{}", suffix); break;
    case Result::Dimensions: name = "Dimensions"; break;
    case Result::SamplePosition:
      name = "SamplePos";
      count = 2;
      break;
    default:
      name = "splitdouble";
      count = 2;
      break;
  }
  const std::span<ir::Field> fields = module_.arena.make_array<ir::Field>(count);
  for (ir::Field& field : fields) field.type = ir::scalar_type(scalar);
  if (kind == Result::Resource) fields.back().type = ir::kU32;
  return known = types_.add_struct({module_.arena.copy_text("dx.types." + name), fields});
}

ValueId Selector::first_fields(ValueId result, uint32_t count) {
  ValueList fields;
  for (uint32_t i = 0; i < count; ++i) fields.push_back(builder_.extract(result, i));
  return builder_.vector(fields);
}

// Between declared scalars, as an assignment would.
ValueId Selector::convert(ValueId value, Scalar from, Scalar to) {
  const ir::ScalarInfo& source = ir::info(from);
  const ir::ScalarInfo& target = ir::info(to);
  if (source.value == target.value) return value;
  if (to == Scalar::Bool) {
    return builder_.compare(source.is_float ? Op::FNe : Op::Ne, value, module_.zero(builder_.type_of(value)));
  }
  if (source.is_float) {
    return builder_.convert(target.is_float ? Op::FConvert : target.is_signed ? Op::FToS : Op::FToU, to, value);
  }
  if (target.is_float) return builder_.convert(source.is_signed ? Op::SToF : Op::UToF, to, value);
  const bool widens = overload_of(from).bits < overload_of(to).bits;
  return builder_.convert(source.is_signed && widens ? Op::SConvert : Op::UConvert, to, value);
}

void Selector::append_padded(ValueList& list, ValueId old, Scalar scalar, uint32_t count) {
  const uint32_t end = list.size() + count;
  if (old) {
    for (const ValueId part : builder_.parts(copies_[old])) {
      const Scalar from = scalar_of(part);
      const bool is_signed = ir::info(scalar).is_signed && !ir::info(from).is_float && from != ir::info(scalar).value;
      list.push_back(is_signed ? builder_.convert(Op::SConvert, scalar, part) : convert(part, scalar));
    }
  }
  list.resize(end, undefined(scalar));
}

}  // namespace sheen::dxil
