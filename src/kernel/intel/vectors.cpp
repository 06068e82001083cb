#include "kernel/intel/vectors.h"

#include "base/format.h"
#include "dxil/layout.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::intel {
namespace {

// The bits of a fence's operand.
constexpr uint8_t kCommit = 1;
constexpr uint8_t kSharedMemoryOnly = 1 << 5;
constexpr uint8_t kFlushReadCache = 1 << 6;

// As LLVM spells a type in an intrinsic's name.
std::string suffix_of(const ir::Type& type) {
  const ir::ScalarInfo& scalar = info(type.scalar);
  return format(".{}{}{}", type.count == 1 ? "" : format("v{}", type.count), scalar.is_float ? 'f' : 'i',
                type.scalar == ir::Scalar::Bool ? 1 : scalar.bits);
}

}  // namespace

Word VectorDialect::call(FunctionWriter& function, const Intrinsic& intrinsic) {
  opencl::ModuleWriter& out = function.out;
  const ir::Types& types = function.module.types;
  std::string name = format("llvm.{}", intrinsic.name);
  for (const ir::TypeId type : intrinsic.overloads) name += suffix_of(types[type]);
  spirv::OperandList parameters;
  spirv::OperandList arguments;
  for (const auto [id, type] : intrinsic.operands) {
    parameters.push_back(type ? out.type_of(type) : out.byte_type());
    arguments.push_back(id);
  }
  if (intrinsic.takes_bytes) {
    const uint32_t count = types[intrinsic.overloads.back()].count * sizeof(uint32_t);
    name = format("{}.v{}i8", name.substr(0, name.rfind('.')), count);
    parameters.back() = out.type(spv::Op::OpTypeVector, {out.byte_type(), count});
    arguments.back() = function.emit(spv::Op::OpBitcast, {parameters.back(), arguments.back()});
  }
  spirv::OperandList operands{out.import_function(name, out.type_of(intrinsic.result), parameters)};
  operands.append(arguments);
  return function.apply(spv::Op::OpFunctionCall, intrinsic.result, operands);
}

std::optional<Word> VectorDialect::write(FunctionWriter& function, const ir::Instruction& it) {
  if (it.op == ir::Op::Barrier) {
    barrier(function, it);
    return 0;
  }
  if (it.op == ir::Op::Any || it.op == ir::Op::All) {
    const Typed mask{function[it[0]], function.type(it[0])};
    return call(function, {it.op == ir::Op::Any ? "genx.any" : "genx.all", ir::kBool, {mask}, {mask.type}});
  }
  const std::optional<KernelOp> op = kernel_op(function.module, it);
  if (op == KernelOp::Permute) return permute(function, it);
  if (op >= KernelOp::LoadConstant && op <= KernelOp::Atomic) return access_memory(function, it);
  return std::nullopt;
}

// Each lane reads a region of one component, at its own byte offset.
Word VectorDialect::permute(FunctionWriter& function, const ir::Instruction& it) {
  ir::Types& types = function.module.types;
  opencl::ModuleWriter& out = function.out;
  const bool is_mask = types[it.type].scalar == ir::Scalar::Bool;
  const ir::TypeId type = is_mask ? types.with_scalar(it.type, ir::Scalar::U32) : it.type;
  const ir::TypeId shorts = types.with_scalar(type, ir::Scalar::U16);
  const Word source = is_mask ? function.compute(ir::Op::UConvert, type, it.type, {function[it[1]]}) : function[it[1]];
  const Word offsets = function.apply(spv::Op::OpIMul, shorts,
                                      {function.apply(spv::Op::OpUConvert, shorts, {function[it[2]]}),
                                       out.integer(shorts, dxil::bytes_of(types[type].scalar))});
  const Typed zero{out.u32(0), ir::kU32};
  const Word picked = call(function, {info(types[type].scalar).is_float ? "genx.rdregionf" : "genx.rdregioni",
                                      type,
                                      {{source, type}, zero, {out.u32(1), ir::kU32}, zero, {offsets, shorts}, zero},
                                      {type, type, shorts}});
  return is_mask ? function.apply(spv::Op::OpINotEqual, it.type, {picked, out.zero(type)}) : picked;
}

// For OpControlBarrier, this compiler orders its own code but not the memory.
void VectorDialect::barrier(FunctionWriter& function, const ir::Instruction& it) {
  using enum ir::BarrierFlag;
  opencl::ModuleWriter& out = function.out;
  const auto has = [&](ir::BarrierFlag flag) {
    return (immediate(function.module, it[0]) & ir::BarrierFlags(flag).bits()) != 0;
  };
  const auto fence = [&](uint8_t bits) {
    call(function, {"genx.fence", ir::kVoid, {{out.constant(spv::Op::OpConstant, {out.byte_type(), bits})}}});
  };
  if (has(WorkgroupMemory)) fence(kCommit | kSharedMemoryOnly);
  if (has(DeviceMemory) || has(DeviceMemoryInGroup)) fence(has(DeviceMemory) ? kCommit | kFlushReadCache : kCommit);
  if (has(SyncGroup) && opencl::work_items(out.program) > 1) call(function, {"genx.barrier", ir::kVoid});
}

void VectorDialect::add_function(opencl::ModuleWriter& out, Word function, bool is_kernel) {
  out.decorate(function, spv::Decoration::VectorComputeFunctionINTEL);
  if (!is_kernel) return;
  out.require("SPV_INTEL_vector_compute");
  out.require(spv::Capability::VectorComputeINTEL);
  out.require(spv::Capability::VectorAnyINTEL);
  // Otherwise it flushes even those of halves and doubles.
  out.require("SPV_KHR_float_controls");
  out.require(spv::Capability::DenormPreserve);
  for (const uint32_t bits : {16, 32, 64})
    out.add_execution_mode(spv::Op::OpExecutionMode, function, {spv::ExecutionMode::DenormPreserve, bits});
  if (out.program.shared_size == 0) return;
  out.add_execution_mode(spv::Op::OpExecutionMode, function,
                         {spv::ExecutionMode::SharedLocalMemorySizeINTEL, out.program.shared_size});
}

}  // namespace sheen::kernel::intel
