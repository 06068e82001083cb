// The three kinds of function: a kernel, a library's export, and a routine that they call.
#include <algorithm>

#include "base/format.h"
#include "dxil/layout.h"
#include "kernel/opencl/function_writer.h"
#include "kernel/opencl/reflect.h"

namespace sheen::kernel::opencl {

using enum spv::Op;
using spv::StorageClass;

namespace {

constexpr uint32_t kLongestVector = 16;

// An export's parameter or result, as it lies in the call buffer.
struct Slot {
  ir::TypeId type;
  std::optional<uint32_t> in;  // Offsets.
  std::optional<uint32_t> out;
  uint32_t size = 0;
  bool is_plain = false;  // OpenCL C has its type.
  bool is_result = false;
};

std::vector<Slot> slots_of(ir::Module& module, const ir::EntryPoint& entry) {
  ir::Types& types = module.types;
  const ir::Global& buffer = *std::ranges::find(module.globals, format("${}", entry.name), &ir::Global::name);
  const ir::TypeId call = types.resource_of(buffer.type).element;
  dxil::Layout layout(module, dxil::Packing::Natural);
  std::vector<Slot> slots;
  for (uint32_t i = 0; i < types[call].count; ++i) {
    const ir::Field field = types.struct_of(call).fields[i];
    const std::span<const ir::Field> halves = types.struct_of(field.type).fields;
    const ir::Type type = types[halves[0].type];
    Slot slot{.type = halves[0].type,
              .size = layout.size(halves[0].type),
              .is_plain = type.is_numeric() && !type.is_long_vector(),
              .is_result = field.name == "return"};
    if (slot.is_plain) {
      slot.type =
          types.numeric(type.scalar == ir::Scalar::Bool ? ir::Scalar::U32 : info(type.scalar).value, type.count);
    }
    for (uint32_t k = 0; k < halves.size(); ++k) {
      (halves[k].name == "in" ? slot.in : slot.out) = layout.offsets(call)[i] + layout.offsets(field.type)[k];
    }
    if (slot.size != 0) slots.push_back(slot);
  }
  return slots;
}

}  // namespace

FunctionWriter::FunctionWriter(ModuleWriter& module_writer, ir::FunctionId id)
    : out(module_writer),
      module(out.module),
      source(module.functions[id].code),
      id_(id),
      values_(source.size()),
      first_parts_(source.size()) {}

Word FunctionWriter::arguments_type() { return out.pointer_to(StorageClass::CrossWorkgroup, out.byte_type()); }

spirv::OperandList FunctionWriter::begin_function(TypeId result, Operands parameters,
                                                  spv::FunctionControlMask control) {
  const Word returned = out.type_of(result);
  const Word function = out.function(id_);
  out.code.add_value(OpFunction, function, {returned, control, out.function_type(returned, parameters)});
  spirv::OperandList ids;
  for (const spirv::Operand parameter : parameters) ids.push_back(emit(OpFunctionParameter, {parameter}));
  begin_block(out.new_id());
  variables_position_ = out.code.end();
  return ids;
}

void FunctionWriter::create_state() {
  if (out.state_type() == 0) return;
  state_ = variable(out.state_type());
  for (uint32_t i = 0; i < out.state_members().size(); ++i) clear(state_member(i), out.state_members()[i]);
}

void FunctionWriter::end_function(bool is_kernel) {
  out.code.add(OpFunctionEnd);
  out.dialect.add_function(out, out.function(id_), is_kernel);
}

void FunctionWriter::write_kernel() {
  const Word kernel = out.function(id_);
  const Word block = begin_function(ir::kVoid, {arguments_type()}, spv::FunctionControlMask::MaskNone)[0].bits;
  out.name(kernel, module.entry_points[0].name);
  out.name(block, "arguments");
  arguments_ = apply(OpConvertPtrToU, kAddress, {block});
  create_state();
  write_body();
  out.code.add(OpReturn);

  out.add_execution_mode(OpExecutionMode, kernel, {spv::ExecutionMode::LocalSize, work_items(out.program), 1, 1});
  out.add_execution_mode(OpExecutionMode, kernel, {spv::ExecutionMode::ContractionOff});  // `lower` has fused.
  if (uses_sub_groups(out.program) && out.program.cooperating_lanes == out.program.wave_size) {
    out.require(spv::Capability::SubgroupDispatch);
    out.add_execution_mode(OpExecutionMode, kernel, {spv::ExecutionMode::SubgroupSize, out.program.wave_size});
  }
  end_function(true);
}

// Its code finds the arguments in the frame, and leaves the results there.
void FunctionWriter::write_export(const ir::EntryPoint& entry) {
  const std::vector<Slot> slots = slots_of(module, entry);
  const bool returns = !slots.empty() && slots.back().is_result && slots.back().is_plain;
  const std::span<const Slot> passed(slots.data(), slots.size() - (returns ? 1 : 0));
  const auto is_value = [](const Slot& slot) { return slot.is_plain && !slot.out; };
  spirv::OperandList types;
  if (!out.program.bindings.empty()) types.push_back(arguments_type());
  for (const Slot& slot : passed) {
    const Word type = slot.is_plain ? out.type_of(slot.type) : out.byte_type();
    types.push_back(is_value(slot) ? type : out.pointer_to(StorageClass::Function, type));
  }
  const spirv::OperandList all =
      begin_function(returns ? slots.back().type : ir::kVoid, types, spv::FunctionControlMask::MaskNone);
  const Operands::span parameters = Operands(all).last(passed.size());
  arguments_ = out.program.bindings.empty() ? out.zero(kAddress) : apply(OpConvertPtrToU, kAddress, {all[0]});
  create_state();

  const Word bytes = out.pointer_to(StorageClass::Function, out.byte_type());
  const auto in_frame = [&](uint32_t offset) {
    const Word frame = state_member(static_cast<uint32_t>(out.state_members().size() - 1));
    return emit(OpPtrAccessChain, {bytes, emit(OpBitcast, {bytes, frame}), out.u32(offset)});
  };
  const auto copy = [&](const Slot& slot, Word place, bool is_inward) {
    const Word outer = slot.is_plain ? emit(OpBitcast, {bytes, place}) : place;
    const Word inner = in_frame((is_inward ? slot.in : slot.out).value_or(0));
    out.code.add(OpCopyMemorySized, {is_inward ? inner : outer, is_inward ? outer : inner, out.u32(slot.size)});
  };
  for (uint32_t i = 0; i < passed.size(); ++i) {
    const Word place = is_value(passed[i]) ? variable(out.type_of(passed[i].type)) : parameters[i].bits;
    if (is_value(passed[i])) out.code.add(OpStore, {place, parameters[i]});
    if (passed[i].in) copy(passed[i], place, true);
  }
  write_body();
  for (uint32_t i = 0; i < passed.size(); ++i) {
    if (passed[i].out) copy(passed[i], parameters[i].bits, false);
  }
  if (returns) {
    const Word result = own_variable(slots.back().type);
    copy(slots.back(), result, false);
    out.code.add(OpReturnValue, {apply(OpLoad, slots.back().type, {result})});
  } else {
    out.code.add(OpReturn);
  }
  out.link(out.function(id_), entry.name, spv::LinkageType::Export);
  end_function(false);
}

// It takes the address of the arguments, then the state if there is any, and then a packet's mask.
void FunctionWriter::write_routine() {
  spirv::OperandList types{out.type_of(kAddress)};
  if (out.state_type() != 0) types.push_back(out.pointer_to(StorageClass::Function, out.state_type()));
  if (out.program.lanes > 1) types.push_back(out.type_of(module.types.vector(ir::Scalar::Bool, out.program.lanes)));
  const spirv::OperandList parameters = begin_function(ir::kVoid, types, spv::FunctionControlMask::DontInline);
  arguments_ = parameters[0].bits;
  if (out.state_type() != 0) state_ = parameters[1].bits;
  if (source[ValueId{0}].op == ir::Op::Parameter) values_[ValueId{0}] = parameters.back().bits;
  out.name(out.function(id_), format("sheen_routine_{}", id_.index));  // Its own might be a built-in's.
  write_body();
  out.code.add(OpReturn);
  end_function(false);
}

std::vector<Word> write(ir::Module& module, const Program& program, Dialect& dialect, Diagnostics& diagnostics) {
  if (program.lanes > kLongestVector && !dialect.has_any_vector_length()) {
    diagnostics.fatal({}, "OpenCL's vectors have at most {} lanes, so --simd {} needs --target intel", kLongestVector,
                      program.lanes);
  }
  ModuleWriter out(module, program, dialect);
  record(describe(module, program), out);
  for (const ir::FunctionId id : module.functions.ids()) {
    const bool is_called = std::ranges::count(module.entry_points, id, &ir::EntryPoint::function) == 0;
    if (is_called && module.functions[id].code.size() != 0) FunctionWriter(out, id).write_routine();
  }
  const bool is_library = module.profile.stage == ir::Stage::Library;
  for (const ir::EntryPoint& entry : module.entry_points) {
    FunctionWriter writer(out, entry.function);
    is_library ? writer.write_export(entry) : writer.write_kernel();
  }
  std::vector<Word> words = out.finish(is_library ? 0 : out.function(module.entry_points[0].function));
  if (words.empty()) diagnostics.fatal(module.entry_points[0].loc, "{}", spirv::kTooLong);
  return words;
}

}  // namespace sheen::kernel::opencl
