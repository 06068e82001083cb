// Intel's intrinsics as their documentation defines them, a lane at a time, so that any OpenCL device can run what we
// write for the vector compiler.
#pragma once

#include <spirv/unified1/OpenCL.std.h>

#include <map>
#include <stdexcept>

#include "driver/compile.h"
#include "kernel/intel/vectors.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::testing {

class IntrinsicModel final : public kernel::intel::VectorDialect, public driver::KernelBackEnd {
 public:
  using Word = spirv::Word;
  using Function = kernel::opencl::FunctionWriter;
  using Intrinsic = kernel::intel::Intrinsic;
  using Typed = kernel::intel::Typed;
  using enum spv::Op;

  driver::Target target() const override { return driver::Target::Intel; }
  driver::KernelFiles finish(ir::Module& module, const driver::Options& options, Diagnostics& diagnostics) override {
    const kernel::Program program = kernel::intel::prepare_vectors(module, options.cpu, options.gpu.simd, diagnostics);
    words = kernel::opencl::write(module, program, *this, diagnostics);
    return {};
  }
  std::vector<Word> words;

  void add_function(kernel::opencl::ModuleWriter& /*out*/, Word /*function*/, bool /*is_kernel*/) override {}
  bool has_any_vector_length() const override { return false; }

  Word call(Function& function, const Intrinsic& it) override {
    static const std::map<std::string_view, OpenCLLIB::Entrypoints> kMaths{
        {"genx.absf", OpenCLLIB::Fabs}, {"genx.fmin", OpenCLLIB::Fmin},   {"genx.fmax", OpenCLLIB::Fmax},
        {"fma", OpenCLLIB::Fma},        {"genx.rndd", OpenCLLIB::Floor},  {"genx.rndu", OpenCLLIB::Ceil},
        {"genx.rnde", OpenCLLIB::Rint}, {"genx.rndz", OpenCLLIB::Trunc},  {"genx.sqrt", OpenCLLIB::Sqrt},
        {"genx.exp", OpenCLLIB::Exp2},  {"genx.rsqrt", OpenCLLIB::Rsqrt}, {"genx.log", OpenCLLIB::Log2},
        {"genx.sin", OpenCLLIB::Sin},   {"genx.cos", OpenCLLIB::Cos},     {"genx.cbit", OpenCLLIB::Popcount},
        {"genx.lzd", OpenCLLIB::Clz}};
    kernel::opencl::ModuleWriter& out = function.out;
    if (kMaths.contains(it.name)) {
      spirv::OperandList operands{out.library(), kMaths.at(it.name)};
      for (const Typed& operand : it.operands) operands.push_back(operand.id);
      return function.apply(OpExtInst, it.result, operands);
    }
    if (it.name == "genx.any" || it.name == "genx.all")
      return function.apply(it.name == "genx.any" ? OpAny : OpAll, ir::kBool, {it.operands[0].id});
    if (it.name == "genx.fence" || it.name == "genx.barrier") {
      using enum spv::MemorySemanticsMask;
      const Word group = out.u32(spv::Scope::Workgroup);
      const Word everything = out.u32(SequentiallyConsistent | WorkgroupMemory | CrossWorkgroupMemory);
      if (it.name == "genx.fence") out.code.add(OpMemoryBarrier, {group, everything});
      if (it.name == "genx.barrier") out.code.add(OpControlBarrier, {group, group, everything});
      return 0;
    }
    const ir::Types& types = function.module.types;
    const Word first = it.result == ir::kVoid ? 0 : out.zero(it.result);
    return function.repeat(types[it.operands[0].type].count, it.result, first, [&](Word lane, Word results) {
      const Word result = Lane{function, it, lane}.run();
      return it.result == ir::kVoid ? 0 : function.apply(OpVectorInsertDynamic, it.result, {results, result, lane});
    });
  }

 private:
  struct Lane {
    Function& function;
    const Intrinsic& it;
    Word lane;
    kernel::opencl::ModuleWriter& out = function.out;
    bool is_shared = !it.name.starts_with("genx.svm");

    ir::TypeId scalar(size_t operand) const { return function.module.types[it.operands[operand].type].element; }
    Word operator[](size_t operand) const {
      return function.apply(OpVectorExtractDynamic, scalar(operand), {it.operands[operand].id, lane});
    }
    bool is(size_t operand, uint32_t value) const { return it.operands[operand].id == out.u32(value); }

    // The hardware ignores the bits that would misalign an access.
    Word pointer(size_t operand, ir::TypeId pointee) const {
      const int64_t bytes = info(function.module.types[pointee].scalar).bits / 8;
      const Word place =
          function.apply(OpBitwiseAnd, scalar(operand), {(*this)[operand], out.integer(scalar(operand), -bytes)});
      const spv::StorageClass storage = is_shared ? spv::StorageClass::Workgroup : spv::StorageClass::CrossWorkgroup;
      const Word type = out.pointer_to(storage, out.type_of(pointee));
      if (!is_shared) return function.emit(OpConvertUToPtr, {type, place});
      const Word byte_pointer = out.pointer_to(storage, out.byte_type());
      const Word start = function.emit(OpBitcast, {byte_pointer, out.shared_memory()});
      return function.emit(OpBitcast, {type, function.emit(OpPtrAccessChain, {byte_pointer, start, place})});
    }

    Word run() const {
      if (it.name.starts_with("genx.rdregion")) {
        const Word bytes = out.integer(scalar(4), info(function.module.types[it.result].scalar).bits / 8);
        return function.apply(OpVectorExtractDynamic, scalar(0),
                              {it.operands[0].id, function.apply(OpUDiv, scalar(4), {(*this)[4], bytes})});
      }
      const ir::TypeId result = it.result == ir::kVoid ? ir::kVoid : function.module.types[it.result].element;
      return function.when((*this)[0], result,
                           [&] { return it.name.find("atomic") != std::string_view::npos ? update() : move(); });
    }

    // The second operand is the logarithm of a count of blocks, which are bytes unless the data is an svm's words.
    Word move() const {
      const bool has_bytes = is_shared || it.takes_bytes;
      const bool is_short = has_bytes && is(1, 1);
      if (!is_short && !is(1, has_bytes ? 2 : 0)) throw std::logic_error("a message has an unknown size");
      const ir::TypeId type = is_short ? ir::scalar_type(ir::Scalar::U16) : ir::kU32;
      const size_t data = it.operands.size() - 1;
      const Word place = pointer(data - 1, type);
      if (it.result != ir::kVoid)
        return function.compute(ir::Op::UConvert, ir::kU32, type, {function.apply(OpLoad, type, {place})});
      out.code.add(OpStore, {place, function.compute(ir::Op::UConvert, type, ir::kU32, {(*this)[data]})});
      return 0;
    }

    Word update() const {
      static const std::map<std::string_view, spv::Op> kAtomics{
          {"add", OpAtomicIAdd},      {"and", OpAtomicAnd},
          {"or", OpAtomicOr},         {"xor", OpAtomicXor},
          {"imin", OpAtomicSMin},     {"imax", OpAtomicSMax},
          {"min", OpAtomicUMin},      {"max", OpAtomicUMax},
          {"xchg", OpAtomicExchange}, {"cmpxchg", OpAtomicCompareExchange}};
      const spv::Op op = kAtomics.at(it.name.substr(it.name.rfind('.') + 1));
      const size_t source = is_shared ? 3 : 2;
      if (scalar(source) != ir::kU32) out.require(spv::Capability::Int64Atomics);
      spirv::OperandList operands{pointer(source - 1, scalar(source)), out.u32(spv::Scope::Device), out.u32(0)};
      if (op == OpAtomicCompareExchange) operands.push_back(out.u32(0));
      operands.push_back((*this)[source]);
      if (op == OpAtomicCompareExchange) operands.push_back((*this)[source + 1]);
      return function.apply(op, scalar(source), operands);
    }
  };
};

}  // namespace sheen::testing
