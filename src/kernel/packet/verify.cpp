// The IR's verifier already holds branches to scalar conditions and arithmetic to equal widths. This adds what a
// packet's code may not contain, and the types of the back end's own operations.
#include "ir/verify.h"
#include "base/format.h"
#include "ir/text.h"
#include "kernel/ops.h"
#include "kernel/program.h"

namespace sheen::kernel {
namespace {

using namespace ir;

class Checker {
 public:
  Checker(const Module& module, const Code& code, const Instruction& it, uint32_t lanes)
      : module_(module), code_(code), it_(it), result_(module.types[it.type]), lanes_(lanes) {}

  std::string_view fault() const {
    if (result_.kind == TypeKind::Vector && result_.count > lanes_) return "a vector is longer than a packet";
    if (it_.op >= Op::TargetPure) return own_fault();
    if (it_.op == Op::Load || it_.op == Op::Store) {
      return is_local(it_[0]) && code_[it_[0]].op == Op::Variable ? "" : "only a whole variable is loaded or stored";
    }
    if (it_.op == Op::Variable)
      return module_.types[result_.element].is_numeric() ? "" : "an array belongs in the frame";
    const OpInfo& op = info(it_.op);
    const bool is_arithmetic = op.is_componentwise() && !op.traits.has_any({Trait::Convergent, Trait::Expands});
    const bool is_allowed = is_arithmetic || op.effect == Effect::Control || it_.op == Op::Construct ||
                            it_.op == Op::Extract || it_.op == Op::Any || it_.op == Op::All || it_.op == Op::Barrier;
    return is_allowed ? "" : "a packet has no such operation";
  }

 private:
  Type operand(uint32_t i) const {
    return i < it_.count && it_[i] ? module_.types[module_.definition(code_, it_[i]).type] : Type{};
  }
  bool is(uint32_t i, Scalar scalar, uint32_t count) const {
    return operand(i).is_numeric() && operand(i).scalar == scalar && operand(i).count == count;
  }

  std::string_view own_fault() const {
    if (immediate(module_, it_[0]) >= std::size(kKernelOps)) return "there is no such operation";
    const KernelOp op = *kernel_op(module_, it_);
    if (info(op).carrier != it_.op) return "the operation has another effect";
    if (info(op).level < Level::Packet) return "the operation is one thread's";
    return has_right_types(op) ? "" : "the operands' types do not agree";
  }

  bool is_access(Type value, bool is_scattered) const {
    const bool has_address = is(MemoryOperand::Address, Scalar::U64, 1) ||
                             (is_scattered && is(MemoryOperand::Address, Scalar::U64, value.count));
    return value.is_numeric() && value.scalar != Scalar::Bool && has_address &&
           is(MemoryOperand::Offset, Scalar::U32, is_scattered ? value.count : 1) &&
           is(MemoryOperand::Mask, Scalar::Bool, value.count);
  }

  bool is_shuffle() const {
    const uint32_t count = operand(1).count;
    if (!is(1, result_.scalar, count) || !is(3, Scalar::U32, result_.count) || !is_constant(it_[3])) return false;
    if (it_[2] && !is(2, result_.scalar, count)) return false;
    for (const ValueId index : module_.constant_definition(it_[3]).operands()) {
      if (immediate(module_, index) >= (it_[2] ? 2 : 1) * count) return false;
    }
    return true;
  }

  bool has_right_types(KernelOp op) const {
    switch (op) {
      case KernelOp::LoadConstant:
      case KernelOp::Load: return is_access(result_, false);
      case KernelOp::Store: return is_access(operand(MemoryOperand::Value), false);
      case KernelOp::Gather: return is_access(result_, true);
      case KernelOp::Scatter: return is_access(operand(MemoryOperand::Value), true);
      case KernelOp::Atomic: return is_access(result_, true) && is(MemoryOperand::Value, result_.scalar, result_.count);
      case KernelOp::Print:
        for (uint32_t i = 4; i < it_.count; ++i) {
          if (!is(i, Scalar::U64, lanes_)) return false;
        }
        return is(1, Scalar::Bool, lanes_) && is(2, Scalar::U32, lanes_);
      case KernelOp::Call: return is(2, Scalar::Bool, lanes_) && immediate(module_, it_[1]) < module_.functions.size();
      case KernelOp::Shuffle: return is_shuffle();
      case KernelOp::Permute:
        return is(1, result_.scalar, lanes_) && is(2, Scalar::U32, lanes_) && result_.count == lanes_;
      case KernelOp::MaskBits:
      case KernelOp::FirstLane: return is(1, Scalar::Bool, lanes_) && it_.type == kU32;
      case KernelOp::GroupId:
      case KernelOp::FirstSlot: return it_.type == kU32;
      default: return it_.type == kAddress;
    }
  }

  const Module& module_;
  const Code& code_;
  const Instruction& it_;
  Type result_;
  uint32_t lanes_;
};

}  // namespace

std::string verify_packets(const Module& module, const Program& program) {
  if (std::string fault = verify(module); !fault.empty()) return fault;
  for (const Function& function : module.functions) {
    for (const ValueId id : function.code.ids()) {
      const std::string_view fault = Checker(module, function.code, function.code[id], program.lanes).fault();
      if (!fault.empty()) return format("{}: {}", print_instruction(module, function.code, id), fault);
    }
  }
  return {};
}

}  // namespace sheen::kernel
