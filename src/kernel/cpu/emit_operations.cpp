#include <algorithm>
#include <cstddef>

#include "kernel/cpu/emitter.h"
#include "kernel/cpu/launch.h"

namespace sheen::kernel::cpu {

using ir::Op;

namespace {

struct AtomicRow {
  LLVMAtomicRMWBinOp shared;
  Op alone;  // What does the same where no other core can see it.
};
// From Op::AtomicAdd on.
constexpr AtomicRow kAtomics[] = {
    {LLVMAtomicRMWBinOpAdd, Op::Add},   {LLVMAtomicRMWBinOpAnd, Op::And},   {LLVMAtomicRMWBinOpOr, Op::Or},
    {LLVMAtomicRMWBinOpXor, Op::Xor},   {LLVMAtomicRMWBinOpMin, Op::SMin},  {LLVMAtomicRMWBinOpMax, Op::SMax},
    {LLVMAtomicRMWBinOpUMin, Op::UMin}, {LLVMAtomicRMWBinOpUMax, Op::UMax}, {LLVMAtomicRMWBinOpXchg, Op::Nop},
};

bool is_all_true(Value mask) { return mask == LLVMConstAllOnes(LLVMTypeOf(mask)); }

Value unaligned(Value access) {
  LLVMSetAlignment(access, 1);
  return access;
}

}  // namespace

// Values.

LLVMTypeRef Emitter::type_of(ir::TypeId type) const {
  return code_.type(module_.types[type].scalar, module_.types[type].count);
}

Value Emitter::operator[](ValueId value) {
  if (!ir::is_local(value)) return value ? constant(value) : nullptr;
  const Timing& timing = timings_[value];
  if (timing.slot && source_[value].op == Op::Variable) return slot_of(value);
  if (timing.rate != Rate::Packet || timing.phase == phase_) return values_[value];
  return timing.slot ? code_.load(LLVMTypeOf(values_[value]), slot_of(value)) : emit_operation(value, source_[value]);
}

void Emitter::define(ValueId id, Value value) {
  values_[id] = value;
  if (timings_[id].slot && source_[id].op != Op::Variable) code_.store(slot_of(id), value);
}

// An undefined value is zero, so that no guard can be talked out of its job.
Value Emitter::constant(ValueId value) {
  Value& made = unit_.constants[value.index - ir::kConstantBit];
  if (made != nullptr) return made;
  const Instruction& it = module_.constant_definition(value);
  if (it.op == Op::Construct) {
    SmallVector<Value, 64> items;
    for (const ValueId item : it.operands()) items.push_back(constant(item));
    return made = LLVMConstVector(items.data(), items.size());
  }
  if (it.op != Op::Constant) return made = LLVMConstNull(type_of(it.type));
  const uint32_t bits = it.type == ir::kBool ? 1 : ir::info(module_.types[it.type].scalar).bits;
  return made = LLVMConstBitCast(CodeWriter::integer(code_.integer_type(bits), *module_.bits(value)), type_of(it.type));
}

Value Emitter::launch_field(size_t offset, LLVMTypeRef type) {
  return code_.load(type, code_.offset(implicit_[Implicit::Launch], code_.u32(offset)));
}

// Operations.

Value Emitter::emit_operation(ValueId id, const Instruction& it) {
  if (const std::optional<KernelOp> own = kernel_op(module_, it)) return emit_own(id, it, *own);
  if (it.op == Op::Construct) return construct(it);
  SmallVector<Value, 4> operands;
  for (const ValueId operand : it.operands()) operands.push_back((*this)[operand]);
  switch (it.op) {
    case Op::Extract: return LLVMBuildExtractElement(code_, operands[0], operands[1], "");
    case Op::Any: return LLVMBuildIsNotNull(code_, code_.mask_bits(operands[0]), "");
    case Op::All: return code_.is_zero(LLVMBuildNot(code_, code_.mask_bits(operands[0]), ""));
    case Op::Variable: return timings_[id].slot ? nullptr : variable(type_of(module_.types[it.type].element));
    case Op::Load: return code_.load(type_of(it.type), operands[0]);
    case Op::Store: return code_.store(operands[0], operands[1]);
    case Op::Barrier:
      // One core runs the whole group, so only other groups need a fence.
      if ((immediate(module_, it[0]) & ir::BarrierFlags(ir::BarrierFlag::DeviceMemory).bits()) == 0) return nullptr;
      return LLVMBuildFence(code_, LLVMAtomicOrderingSequentiallyConsistent, 0, "");
    default: return emit_arithmetic(code_, unit_.maths, it, type_of(it.type), operands);
  }
}

Value Emitter::emit_own(ValueId id, const Instruction& it, KernelOp op) {
  const auto address = [&](Value pointer) { return code_.cast(LLVMPtrToInt, pointer, code_.integer_type(64)); };
  switch (op) {
    case KernelOp::Arguments: return launch_field(offsetof(Launch, arguments), code_.integer_type(64));
    case KernelOp::Shared: return address(implicit_[Implicit::Scratch]);
    case KernelOp::Tables: return address(unit_.tables);
    case KernelOp::GroupId: return implicit_[Implicit::GroupX + immediate(module_, it[1])];
    case KernelOp::FirstSlot: return implicit_[Implicit::FirstSlot];
    case KernelOp::Frame: return implicit_[Implicit::Frame];  // A pointer: it is only ever an access's address.
    case KernelOp::LoadConstant:
    case KernelOp::Load: return load(it, op == KernelOp::LoadConstant);
    case KernelOp::Store: return store(it);
    case KernelOp::Gather: {
      LLVMTypeRef type = type_of(it.type);
      Value places = pointers(it);
      return code_.intrinsic("llvm.masked.gather", {type, LLVMTypeOf(places)},
                             {places, code_.u32(1), (*this)[it[MemoryOperand::Mask]], LLVMConstNull(type)});
    }
    case KernelOp::Scatter: {
      Value values = (*this)[it[MemoryOperand::Value]];
      Value places = pointers(it);
      return code_.intrinsic("llvm.masked.scatter", {LLVMTypeOf(values), LLVMTypeOf(places)},
                             {values, places, code_.u32(1), (*this)[it[MemoryOperand::Mask]]});
    }
    case KernelOp::Atomic: return atomic(id, it);
    case KernelOp::Call: return call(it);
    case KernelOp::Print: print(it); return nullptr;
    default: break;
  }
  Value vector = (*this)[it[1]];
  switch (op) {
    case KernelOp::Shuffle:
      return LLVMBuildShuffleVector(code_, vector, it[2] ? (*this)[it[2]] : LLVMGetPoison(LLVMTypeOf(vector)),
                                    constant(it[3]), "");
    case KernelOp::Permute: return permute(vector, (*this)[it[2]]);
    case KernelOp::MaskBits:
      return code_.resize(code_.with(LLVMLShr, code_.mask_bits(vector), uint64_t{32} * immediate(module_, it[2])),
                          type_of(it.type));
    default: {
      Value bits = code_.mask_bits(vector);
      Value position = code_.intrinsic("llvm.cttz", {bits, LLVMConstNull(code_.integer_type(1))});
      return code_.resize(position, type_of(it.type));
    }
  }
}

// Giving it a first value keeps it from being carried round the loops outside it.
Value Emitter::variable(LLVMTypeRef type) {
  Value made = code_.variable(type);
  code_.store(made, LLVMConstNull(type));
  return made;
}

Value Emitter::construct(const Instruction& it) {
  if (std::ranges::count(it.operands(), it[0]) == it.count) return code_.splat((*this)[it[0]], it.count);
  Value vector = LLVMGetPoison(type_of(it.type));
  for (uint32_t i = 0; i < it.count; ++i)
    vector = LLVMBuildInsertElement(code_, vector, (*this)[it[i]], code_.u32(i), "");
  return vector;
}

// LLVM knows this pattern.
Value Emitter::permute(Value vector, Value indices) {
  Value result = LLVMGetPoison(LLVMTypeOf(vector));
  for (uint32_t i = 0; i < CodeWriter::count_of(vector); ++i) {
    Value item = LLVMBuildExtractElement(code_, vector, LLVMBuildExtractElement(code_, indices, code_.u32(i), ""), "");
    result = LLVMBuildInsertElement(code_, result, item, code_.u32(i), "");
  }
  return result;
}

Value Emitter::call(const Instruction& it) {
  SmallVector<Value> arguments{std::span<const Value>(implicit_)};
  arguments.push_back(code_.mask_bits((*this)[it[2]]));
  Value callee = unit_.functions[ir::FunctionId{immediate(module_, it[1])}];
  return LLVMBuildCall2(code_, LLVMGlobalGetValueType(callee), callee, arguments.data(), arguments.size(), "");
}

// Memory.

Value Emitter::pointers(const Instruction& it) {
  Value address = (*this)[it[MemoryOperand::Address]];
  if (LLVMTypeOf(address) != code_.pointer_type()) {
    address = code_.cast(LLVMIntToPtr, address, CodeWriter::shaped(code_.pointer_type(), address));
  }
  return code_.offset(address, (*this)[it[MemoryOperand::Offset]]);
}

Value Emitter::load(const Instruction& it, bool is_constant) {
  LLVMTypeRef type = type_of(it.type);
  Value pointer = pointers(it);
  Value mask = (*this)[it[MemoryOperand::Mask]];
  if (!is_all_true(mask)) {
    if (CodeWriter::count_of(mask) > 1) {
      return code_.intrinsic("llvm.masked.load", {type, code_.pointer_type()},
                             {pointer, code_.u32(1), mask, LLVMConstNull(type)});
    }
    pointer = code_.select(mask, pointer, unit_.tables);  // They begin with zeros.
  }
  Value value = unaligned(code_.load(type, pointer));
  if (is_constant) code_.annotate(value, "invariant.load", {});
  return value;
}

Value Emitter::store(const Instruction& it) {
  Value pointer = pointers(it);
  Value mask = (*this)[it[MemoryOperand::Mask]];
  Value value = (*this)[it[MemoryOperand::Value]];
  if (is_all_true(mask)) return unaligned(code_.store(pointer, value));
  if (CodeWriter::count_of(mask) == 1) return unaligned(code_.store(code_.select(mask, pointer, discard_), value));
  return code_.intrinsic("llvm.masked.store", {LLVMTypeOf(value), code_.pointer_type()},
                         {value, pointer, code_.u32(1), mask});
}

// One lane at a time.

// A scalar, or nothing, stands for itself.
Value Emitter::spill(Value vector) {
  if (vector == nullptr || CodeWriter::count_of(vector) == 1) return vector;
  Value variable = code_.variable(LLVMTypeOf(vector));
  code_.store(variable, vector);
  return variable;
}

Value Emitter::lane_of(Value spilled, Value lane) {
  if (spilled == nullptr || LLVMIsAAllocaInst(spilled) == nullptr) return spilled;
  LLVMTypeRef type = LLVMGetElementType(LLVMGetAllocatedType(spilled));
  return code_.load(type, LLVMBuildGEP2(code_, type, spilled, &lane, 1, ""));
}

template <class Body>
void Emitter::for_active_lanes(Value mask, Body body) {
  const uint32_t count = CodeWriter::count_of(mask);
  Value bits = code_.resize(code_.mask_bits(mask), code_.integer_type(std::max(count, 32U)));
  Value remaining = code_.variable(LLVMTypeOf(bits));
  Block turn = code_.new_block();
  Block after = code_.new_block();
  code_.store(remaining, bits);
  code_.branch(code_.is_zero(bits), after, turn);

  code_.begin(turn);
  bits = code_.read(remaining);
  body(code_.resize(code_.intrinsic("llvm.cttz", {bits, LLVMConstAllOnes(code_.integer_type(1))}),
                    code_.integer_type(64)));
  bits = count == 1 ? LLVMConstNull(LLVMTypeOf(bits)) : code_.binary(LLVMAnd, bits, code_.with(LLVMSub, bits, 1));
  code_.store(remaining, bits);
  code_.branch(code_.is_zero(bits), after, turn);
  code_.begin(after);
}

// No branches, and no addresses that come back from memory: idle lanes update a word that nothing reads.
Value Emitter::private_atomic(const Instruction& it) {
  Value values = (*this)[it[MemoryOperand::Value]];
  Value offsets = (*this)[it[MemoryOperand::Offset]];
  offsets = code_.select((*this)[it[MemoryOperand::Mask]], offsets,
                         CodeWriter::integer(LLVMTypeOf(offsets), spare_word(program_)));
  Value results = LLVMGetPoison(LLVMTypeOf(values));
  for (uint32_t i = 0; i < program_.lanes; ++i) {
    Value offset = code_.resize(LLVMBuildExtractElement(code_, offsets, code_.u32(i), ""), code_.integer_type(64));
    Value value = LLVMBuildExtractElement(code_, values, code_.u32(i), "");
    Value old = update(it, code_.offset(implicit_[Implicit::Scratch], offset), value, nullptr);
    results = LLVMBuildInsertElement(code_, results, old, code_.u32(i), "");
  }
  return results;
}

Value Emitter::atomic(ValueId id, const Instruction& it) {
  const bool is_combining =
      immediate(module_, it[MemoryOperand::Operation]) < static_cast<uint32_t>(Op::AtomicExchange);
  if (is_combining && immediate(module_, it[MemoryOperand::IsPrivate]) != 0 && module_.types[it.type].count > 1) {
    return private_atomic(it);
  }
  const ir::Type type = module_.types[it.type];
  LLVMTypeRef integer = code_.integer_type(ir::info(type.scalar).bits);
  const auto spill_bits = [&](uint32_t operand) {
    Value value = (*this)[it[operand]];
    return value == nullptr ? value : spill(code_.cast(LLVMBitCast, value, CodeWriter::shaped(integer, value)));
  };
  Value addresses = spill((*this)[it[MemoryOperand::Address]]);
  Value offsets = spill((*this)[it[MemoryOperand::Offset]]);
  Value values = spill_bits(MemoryOperand::Value);
  Value expected = spill_bits(MemoryOperand::Expected);
  Value results = timings_[id].is_used ? code_.variable(type_of(it.type)) : nullptr;
  if (results != nullptr) code_.store(results, LLVMConstNull(type_of(it.type)));
  for_active_lanes((*this)[it[MemoryOperand::Mask]], [&](Value lane) {
    Value address = code_.cast(LLVMIntToPtr, lane_of(addresses, lane), code_.pointer_type());
    Value pointer = code_.offset(address, lane_of(offsets, lane));
    Value value = lane_of(values, lane);
    Value old = update(it, pointer, value, lane_of(expected, lane));
    if (results != nullptr)
      code_.store(type.count == 1 ? results : LLVMBuildGEP2(code_, integer, results, &lane, 1, ""), old);
  });
  return results != nullptr ? code_.read(results) : nullptr;
}

Value Emitter::update(const Instruction& it, Value pointer, Value value, Value expected) {
  constexpr LLVMAtomicOrdering kOrder = LLVMAtomicOrderingSequentiallyConsistent;
  const uint32_t row = immediate(module_, it[MemoryOperand::Operation]) - static_cast<uint32_t>(Op::AtomicAdd);
  if (immediate(module_, it[MemoryOperand::IsPrivate]) == 0) {
    if (expected == nullptr) return LLVMBuildAtomicRMW(code_, kAtomics[row].shared, pointer, value, kOrder, 0);
    return LLVMBuildExtractValue(code_, LLVMBuildAtomicCmpXchg(code_, pointer, expected, value, kOrder, kOrder, 0), 0,
                                 "");
  }
  Value old = code_.load(LLVMTypeOf(value), pointer);
  if (expected != nullptr) {
    value = code_.select(code_.compare(LLVMIntEQ, old, expected), value, old);
  } else if (kAtomics[row].alone != Op::Nop) {
    value = emit_arithmetic(code_, unit_.maths, {.op = kAtomics[row].alone}, LLVMTypeOf(value), std::array{old, value});
  }
  code_.store(pointer, value);
  return old;
}

void Emitter::print(const Instruction& it) {
  LLVMTypeRef word = code_.integer_type(32);
  LLVMTypeRef wide = code_.integer_type(64);
  SmallVector<Value> arguments;
  for (const ValueId argument : it.operands().subspan(4)) arguments.push_back(spill((*this)[argument]));
  Value threads = spill((*this)[it[2]]);
  Value components = code_.variable(LLVMArrayType2(wide, arguments.size()));
  Value function = launch_field(offsetof(Launch, print), code_.pointer_type());
  Value mask = (*this)[it[1]];
  for_active_lanes(code_.select(code_.is_zero(function), LLVMConstNull(LLVMTypeOf(mask)), mask), [&](Value lane) {
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      Value component = lane_of(arguments[i], lane);
      code_.store(code_.offset(components, code_.u32(i * sizeof(uint64_t))), component);
    }
    LLVMTypeRef parameters[] = {code_.pointer_type(), wide, word, word, code_.pointer_type()};
    Value values[] = {launch_field(offsetof(Launch, sink), code_.pointer_type()), implicit_[Implicit::Group],
                      lane_of(threads, lane), constant(it[3]), components};
    LLVMBuildCall2(code_, LLVMFunctionType(code_.void_type(), parameters, std::size(parameters), 0), function, values,
                   std::size(values), "");
  });
}

}  // namespace sheen::kernel::cpu
