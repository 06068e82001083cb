#include "instrument/inserter.h"

#include "instrument/log.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::Scalar;
using ir::ValueId;

constexpr uint32_t kMostRecordedLeaves = 1024;

// After a discard the thread goes on, but can record nothing.
bool ends_block(Op op) {
  return op == Op::Discard || ir::has_trait(op, ir::Trait::Terminates) ||
         (ir::has_trait(op, ir::Trait::Opens) && op != Op::Block);
}

bool append_scalars(const ir::Types& types, ir::TypeId id, std::vector<Scalar>& scalars) {
  const ir::Type type = types[id];
  if (type.kind == ir::TypeKind::Scalar) {
    scalars.push_back(type.scalar);
    return scalars.size() <= kMostRecordedLeaves;
  }
  bool is_plain = type.is_numeric() || type.is_aggregate();
  for (uint32_t i = 0; is_plain && i < type.count; ++i) is_plain = append_scalars(types, types.part(id, i), scalars);
  return is_plain;
}

}  // namespace

ir::GlobalId tools_uav(ir::Module& module) {
  return tools_resource(module, "PIXUAV0", {ir::ResourceKind::RawBuffer, ir::ResourceAccess::ReadWrite});
}

std::vector<Scalar> scalars_of(const ir::Types& types, ir::TypeId type) {
  std::vector<Scalar> scalars;
  if (!append_scalars(types, type, scalars)) scalars.clear();
  return scalars;
}

Inserter::Inserter(ir::Module& module, ir::Function& function, ir::GlobalId buffer)
    : module_(module),
      types_(module.types),
      function_(function),
      code_(function.code),
      builder_(module, 2 * code_.size()),
      copies_(builder_, code_),
      buffer_(buffer) {}

void Inserter::run() {
  if (code_.size() == 0) return;
  const auto can_insert = [&] {
    builder_.location = {};
    builder_.is_precise = false;
    return builder_.is_reachable();
  };
  ValueId first{0};
  for (; code_[first].op == Op::Parameter || code_[first].op == Op::Nop; ++first.index) copies_.copy(first);
  if (can_insert()) at_start();
  uint32_t block_end = 0;
  for (const ValueId id : IdRange<ValueId>{first.index, code_.size()}) {
    const ir::Instruction& it = code_[id];
    if (it.op == Op::Nop) continue;
    copies_.copy_notes(id);
    const bool is_reached = can_insert();
    if (is_reached && id.index >= block_end) {
      block_end = id.index;
      while (!ends_block(code_[ValueId{block_end++}].op)) continue;
      at_block({id.index, block_end});
    }
    if (is_reached) before(id, it);
    copies_.copy(id);
    if (can_insert() && is_reached) after(id, it);
  }
  function_.code = builder_.finish(function_.result);
}

ValueId Inserter::word_at(ValueId offset) {
  const ValueId handle = builder_.load(module_.address(buffer_));
  return builder_.emit(Op::RawPointer, types_.pointer(ir::Space::Buffer, ir::kU32), {handle, offset});
}

ValueId Inserter::atomic(Op op, ValueId offset, ValueId value) {
  return builder_.emit(op, ir::kU32, {word_at(offset), value});
}

ValueId Inserter::store_words(ValueId offset, ir::Values words) {
  uint32_t bytes = 0;
  for (const ValueId word : words) {
    builder_.store(word_at(with(Op::Add, offset, bytes)), word);
    bytes += kWordBytes;
  }
  return with(Op::Add, offset, bytes);
}

// Not every device has atomics of 64 bits.
void Inserter::add_to_count(ValueId offset, ValueId amount) {
  const ValueId sum = builder_.binary(Op::Add, atomic(Op::AtomicAdd, offset, amount), amount);
  builder_.begin_if(builder_.compare(Op::ULt, sum, amount));
  atomic(Op::AtomicAdd, with(Op::Add, offset, kWordBytes), u32(1));
  builder_.end();
}

void Inserter::append_record(uint32_t log, uint32_t log_bytes, uint32_t site, ir::Values words) {
  ir::ValueList record{u32(site + 1)};
  record.append(words);
  const uint32_t room = log_bytes - kLogHeaderBytes;
  const uint32_t bytes = record.size() * kWordBytes;
  const ValueId start = atomic(Op::AtomicAdd, u32(log), u32(bytes));
  builder_.begin_if(builder_.compare(Op::ULe, with(Op::Add, start, bytes), u32(room)));
  store_words(with(Op::Add, start, log + kLogHeaderBytes), record);
  builder_.begin_else();
  atomic(Op::AtomicUMin, u32(log), u32(room + kWordBytes));  // Or it could wrap round, and seem to have room.
  builder_.store(word_at(u32(log + kWordBytes)), u32(1));
  builder_.end();
}

ir::ValueList Inserter::leaves_of(ValueId value) {
  if (types_[builder_.type_of(value)].kind == ir::TypeKind::Scalar) return {value};
  ir::ValueList leaves;
  for (const ValueId part : builder_.parts(value)) leaves.append(leaves_of(part));
  return leaves;
}

void Inserter::append_words(ir::ValueList& words, ValueId scalar, bool is_signed) {
  const ir::TypeId type = builder_.type_of(scalar);
  const ir::ScalarInfo& facts = ir::info(types_[type].scalar);
  if (builder_[scalar].op == Op::Undefined) scalar = module_.zero(type);  // DXIL cannot store one.
  if (facts.bits == 64 && facts.is_float) {
    words.append(builder_.parts(builder_.emit(Op::SplitDouble, types_.vector(Scalar::U32, 2), {scalar})));
  } else if (facts.is_float) {
    words.push_back(builder_.convert(Op::Bitcast, Scalar::U32, builder_.convert(Op::FConvert, Scalar::F32, scalar)));
  } else if (facts.bits == 64) {
    const ValueId high = builder_.binary(Op::UShr, scalar, module_.integer(type, 32));
    for (const ValueId half : {scalar, high}) words.push_back(builder_.convert(Op::UConvert, Scalar::U32, half));
  } else {
    words.push_back(type == ir::kU32 ? scalar
                                     : builder_.convert(is_signed ? Op::SConvert : Op::UConvert, Scalar::U32, scalar));
  }
}

}  // namespace sheen::instrument
