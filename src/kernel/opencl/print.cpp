// A shader's `printf` as one call to OpenCL's, so that no other thread's text comes into its line.
#include <spirv/unified1/OpenCL.std.h>

#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::opencl {
namespace {

using ir::Op;

// As its conversion takes it. A float stays one, since the device may have no doubles.
Word print_argument(FunctionWriter& function, const PrintPiece& piece, ir::Scalar scalar, Word bits) {
  const ir::ScalarInfo& given = info(scalar);
  const ir::TypeId wanted = piece.c_type == kCharacterPrint ? ir::kU32 : kAddress;
  if (given.is_float) {
    const bool is_double = scalar == ir::Scalar::F64;
    const ir::TypeId real = is_double ? ir::scalar_type(scalar) : ir::kF32;
    if (!is_double) bits = function.apply(spv::Op::OpUConvert, ir::kU32, {bits});
    const Word value = function.apply(spv::Op::OpBitcast, real, {bits});
    return piece.c_type == kRealPrint ? value : function.compute(Op::FToS, wanted, real, {value});
  }
  if (piece.c_type == kUnsignedPrint) return bits;
  const ir::TypeId own = ir::scalar_type(scalar == ir::Scalar::Bool ? ir::Scalar::U32 : scalar);
  const Word value = function.compute(Op::UConvert, own, kAddress, {bits});
  return piece.c_type == kRealPrint ? function.compute(Op::SToF, ir::kF32, own, {value})
                                    : function.compute(Op::SConvert, wanted, own, {value});
}

}  // namespace

void FunctionWriter::print(const Instruction& it) {
  enum : uint8_t { kMask = 1, kSite = 3, kFirstComponent };
  const PrintSite& site = out.program.prints[immediate(module, it[kSite])];
  const std::vector<PrintPiece> pieces = split_print(site);
  std::string pattern;
  for (const PrintPiece& piece : pieces) {
    pattern += piece.pattern;
    if (piece.c_type.ends_with("long")) pattern.erase(pattern.size() - 2, 1);  // OpenCL's `long` has 64 bits.
  }
  if (!pattern.ends_with('\n')) pattern += '\n';

  const auto one_lane = [&](Word lane, Word /*state*/) {
    return when(component_at(it[kMask], lane), ir::kVoid, [&] {
      const Word characters = out.pointer_to(spv::StorageClass::UniformConstant, out.byte_type());
      spirv::OperandList operands{
          out.library(), OpenCLLIB::Printf,
          emit(spv::Op::OpInBoundsPtrAccessChain, {characters, out.text(pattern), out.u32(0), out.u32(0)})};
      for (const PrintPiece& piece : pieces) {
        if (piece.c_type.empty()) continue;
        const Word bits = component_at(it[kFirstComponent + piece.component], lane);
        operands.push_back(print_argument(*this, piece, site.components[piece.component], bits));
      }
      return apply(spv::Op::OpExtInst, ir::kU32, operands);
    });
  };
  out.program.lanes == 1 ? one_lane(0, 0) : repeat(out.program.lanes, ir::kVoid, 0, one_lane);
}

}  // namespace sheen::kernel::opencl
