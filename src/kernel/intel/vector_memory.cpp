// A message moves up to one 32-bit word for each lane in its mask. It reaches shared memory by 32-bit offsets, and any
// other by 64-bit addresses.
#include "base/format.h"
#include "dxil/layout.h"
#include "kernel/intel/vectors.h"
#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::intel {
namespace {

using enum spv::Op;
using ir::Scalar;
using ir::TypeId;
using ir::ValueId;

constexpr uint32_t kSharedSurface = 254;
constexpr uint32_t kWordBytes = sizeof(uint32_t);
constexpr uint32_t kWordBits = 32;

// From Op::AtomicAdd on.
constexpr std::string_view kAtomicNames[] = {"add",  "and", "or",  "xor",  "imin",
                                             "imax", "min", "max", "xchg", "cmpxchg"};

class Message {
 public:
  Message(VectorDialect& dialect, FunctionWriter& function, const ir::Instruction& it, TypeId moved)
      : dialect_(dialect),
        function_(function),
        out_(function.out),
        module_(function.module),
        it_(it),
        scalar_(module_.types[moved].scalar),
        bytes_(dxil::bytes_of(scalar_)),
        is_scalar_(module_.types[moved].count == 1),
        lanes_(is_scalar_ ? out_.program.lanes : module_.types[moved].count),
        is_shared_(function.storage_of(it[MemoryOperand::Address]) == spv::StorageClass::Workgroup),
        words_(of(Scalar::U32)),
        bits_(of(bytes_ == kWordBytes  ? Scalar::U32
                 : bytes_ < kWordBytes ? Scalar::U16
                                       : Scalar::U64)),
        mask_(find_mask()),
        places_(find_places()) {}

  Word load() {
    if (bytes_ == kWordBytes) return result_of(gather(places_));
    if (bytes_ > kWordBytes) {
      const Word low = resize(gather(places_), bits_);
      const Word high = resize(gather(with(OpIAdd, places_, kWordBytes)), bits_);
      return result_of(
          function_.apply(OpBitwiseOr, bits_, {low, with(OpShiftLeftLogical, {high, bits_}, kWordBits).id}));
    }
    // The word that it lies in is on the same page.
    const Typed byte{resize(with(OpBitwiseAnd, places_, 2), words_), words_};
    const Typed word = gather(with(OpBitwiseAnd, places_, -int64_t{kWordBytes}));
    return result_of(
        resize({function_.apply(OpShiftRightLogical, words_, {word.id, with(OpIMul, byte, 8).id}), words_}, bits_));
  }

  Word store() {
    const Typed value = bits_of(MemoryOperand::Value);
    scatter(places_, resize(value, words_));
    if (bytes_ > kWordBytes)
      scatter(with(OpIAdd, places_, kWordBytes), resize(with(OpShiftRightLogical, value, kWordBits), words_));
    return 0;
  }

  // The new value comes before the expected one.
  Word update() {
    const uint32_t row = immediate(module_, it_[MemoryOperand::Operation]) - static_cast<uint32_t>(ir::Op::AtomicAdd);
    const std::string name = format("genx.{}.atomic.{}", is_shared_ ? "dword" : "svm", kAtomicNames[row]);
    Intrinsic atomic{name, bits_, {mask_}, {bits_, mask_.type}};
    if (is_shared_) atomic.operands.push_back(number(kSharedSurface));
    atomic.operands.insert(atomic.operands.end(), {places_, bits_of(MemoryOperand::Value)});
    if (it_[MemoryOperand::Expected]) atomic.operands.push_back(bits_of(MemoryOperand::Expected));
    atomic.operands.push_back({out_.zero(bits_), bits_});
    if (!is_shared_ || !it_[MemoryOperand::Expected]) atomic.overloads.push_back(places_.type);
    return result_of(dialect_.call(function_, atomic));
  }

 private:
  TypeId of(Scalar scalar) const { return module_.types.vector(scalar, lanes_); }
  Typed number(uint32_t value, TypeId type = ir::kU32) { return {out_.integer(type, value), type}; }
  Typed with(spv::Op op, Typed value, int64_t constant) {
    return {function_.apply(op, value.type, {value.id, out_.integer(value.type, constant)}), value.type};
  }
  Word resize(Typed value, TypeId type) { return function_.compute(ir::Op::UConvert, type, value.type, {value.id}); }
  Word result_of(Typed bits) { return result_of(bits.id); }
  Word result_of(Word bits) {
    const Word all = function_.compute(ir::Op::Bitcast, of(scalar_), bits_, {bits});
    return is_scalar_ ? function_.apply(OpCompositeExtract, it_.type, {all, 0}) : all;
  }

  Typed spread(Word value, TypeId type) {
    const TypeId wide = of(module_.types[type].scalar);
    return {wide == type ? value : function_.construct(wide, std::vector<Word>(lanes_, value)), wide};
  }
  Typed spread(uint32_t operand) { return spread(function_[it_[operand]], function_.type(it_[operand])); }
  Typed bits_of(uint32_t operand) {
    return {function_.compute(ir::Op::Bitcast, bits_, of(scalar_), {spread(operand).id}), bits_};
  }
  Word lane_numbers(uint32_t step) {
    ir::ValueList items;
    for (uint32_t i = 0; i < lanes_; ++i) items.push_back(module_.u32(i * step));
    return out_.constant_of(module_.composite(words_, items));
  }

  // The first lane stands in for a scalar.
  Typed find_mask() {
    const Word mask = function_[it_[MemoryOperand::Mask]];
    if (!is_scalar_) return {mask, of(Scalar::Bool)};
    const Typed count = spread(function_.compute(ir::Op::UConvert, ir::kU32, ir::kBool, {mask}), ir::kU32);
    return {function_.apply(OpULessThan, of(Scalar::Bool), {lane_numbers(1), count.id}), of(Scalar::Bool)};
  }

  Typed find_places() {
    Typed offsets = spread(MemoryOperand::Offset);
    if (!is_scalar_ && kernel_op(module_, it_) < KernelOp::Gather)
      offsets.id = function_.apply(OpIAdd, words_, {offsets.id, lane_numbers(bytes_)});
    if (is_shared_) return offsets;
    const ValueId address = it_[MemoryOperand::Address];
    const Typed bases =
        function_.storage_of(address) == spv::StorageClass::CrossWorkgroup
            ? spread(MemoryOperand::Address)
            : spread(function_.apply(OpConvertPtrToU, kAddress, {function_.pointer(address, out_.u32(0), ir::kU32)}),
                     kAddress);
    return {function_.apply(OpIAdd, bases.type, {bases.id, function_.apply(OpSConvert, bases.type, {offsets.id})}),
            bases.type};
  }

  // The operands that come before the data. A block is a byte, except in a message of whole words to an address.
  std::vector<Typed> heading(Typed places, uint32_t bytes) {
    if (!is_shared_) return {mask_, number(bytes == kWordBytes ? 0 : 1), places};
    return {mask_, number(bytes / 2), number(0, ir::scalar_type(Scalar::U16)), number(kSharedSurface), number(0),
            places};
  }

  Typed gather(Typed places) {
    Intrinsic gather{is_shared_ ? "genx.gather.scaled" : "genx.svm.gather",
                     words_,
                     heading(places, kWordBytes),
                     {words_, mask_.type, places.type}};
    gather.operands.push_back({out_.zero(words_), words_});
    return {dialect_.call(function_, gather), words_};
  }

  void scatter(Typed places, Word words) {
    Intrinsic scatter{is_shared_ ? "genx.scatter.scaled" : "genx.svm.scatter",
                      ir::kVoid,
                      heading(places, std::min(bytes_, kWordBytes)),
                      {mask_.type, places.type, words_},
                      !is_shared_ && bytes_ < kWordBytes};
    scatter.operands.push_back({words, words_});
    dialect_.call(function_, scatter);
  }

  VectorDialect& dialect_;
  FunctionWriter& function_;
  opencl::ModuleWriter& out_;
  ir::Module& module_;
  const ir::Instruction& it_;
  Scalar scalar_;
  uint32_t bytes_;
  bool is_scalar_;
  uint32_t lanes_;
  bool is_shared_;
  TypeId words_;
  TypeId bits_;  // Integers as wide as what is moved.
  Typed mask_;
  Typed places_;
};

}  // namespace

std::optional<Word> VectorDialect::access_memory(FunctionWriter& function, const ir::Instruction& it) {
  const std::optional<KernelOp> op = kernel_op(function.module, it);
  const TypeId moved = it.type == ir::kVoid ? function.type(it[MemoryOperand::Value]) : it.type;
  const ir::Type type = function.module.types[moved];
  const ValueId mask = it[MemoryOperand::Mask];
  // The compiler does as well with a plain load or store.
  const bool is_plain = op < KernelOp::Gather && dxil::bytes_of(type.scalar) == kWordBytes &&
                        (type.count == 1 || mask == function.module.integer(function.type(mask), 1)) &&
                        function.storage_of(it[MemoryOperand::Address]) != spv::StorageClass::Workgroup;
  if (is_plain) return std::nullopt;
  Message message(*this, function, it, moved);
  return op == KernelOp::Atomic ? message.update() : it.type == ir::kVoid ? message.store() : message.load();
}

}  // namespace sheen::kernel::intel
