#include "kernel/cpu/interpret/cells.h"

#include <algorithm>
#include <bit>

#include "base/numbers.h"
#include "base/small_vector.h"
#include "dxil/layout.h"
#include "kernel/program.h"

namespace sheen::kernel::cpu {

using ir::ValueId;

void Cells::begin_function(const ir::Code& code) {
  code_ = &code;
  free_ = {};
  lives_ = Table<ValueId, Life>(code.size());
  Table<ValueId, ValueId> ends(code.size());
  for (const ValueId id : code.ids()) {
    if (code[id].op == ir::Op::End) ends[code[id][0]] = id;
  }
  SmallVector<ValueId> loops;
  for (const ValueId id : code.ids()) {
    const ir::Instruction& it = code[id];
    // Each turn of a loop writes its parameters, and may read what was defined before it.
    lives_[id].last_use = it.op == ir::Op::Parameter && !loops.empty() ? ends[loops.back()] : id;
    for (const ValueId operand : it.operands()) {
      if (!is_local(operand)) continue;
      const ValueId* loop = std::ranges::upper_bound(loops, operand.index, {}, &ValueId::index);
      uint32_t& last = lives_[operand].last_use.index;
      last = std::max(last, loop == loops.end() ? id.index : ends[*loop].index);
    }
    if (it.op == ir::Op::Loop) loops.push_back(id);
    if (!loops.empty() && ends[loops.back()] == id) loops.pop_back();
  }
  for (const ValueId id : code.ids())
    lives_[id].next_to_die = std::exchange(lives_[lives_[id].last_use].first_to_die, id);
}

void Cells::leave(ValueId id) {
  for (ValueId dead = lives_[id].first_to_die; dead; dead = lives_[dead].next_to_die) give_back(lives_[dead].lease);
  for (const Lease lease : temporaries_) give_back(lease);
  temporaries_.clear();
}

Cell Cells::operator[](ValueId value) {
  if (!is_local(value)) return constant(value);
  Lease& lease = lives_[value].lease;
  if (lease.cell == 0) lease = take(size_of((*code_)[value].type));
  return lease.cell;
}

Cell Cells::temporary(uint32_t size) { return temporaries_.emplace_back(take(size)).cell; }

Cell Cells::reserve(uint32_t size) {
  const Cell cell = round_up(static_cast<uint32_t>(bytes_.size()), std::min(std::bit_ceil(size), kMemoryAlignment));
  bytes_.resize(cell + size);
  return cell;
}

Cell Cells::keep(const void* contents, uint32_t size) {
  const Cell cell = reserve(size);
  std::copy_n(static_cast<const std::byte*>(contents), size, bytes_.begin() + cell);
  return cell;
}

// A variable's cell holds its contents.
uint32_t Cells::size_of(ir::TypeId id) const {
  const ir::Type type = module_.types[id];
  return type.kind == ir::TypeKind::Pointer ? size_of(type.element) : type.count * dxil::bytes_of(type.scalar);
}

Cells::Lease Cells::take(uint32_t size) {
  size = std::bit_ceil(size);
  std::vector<Cell>& free = free_[std::countr_zero(size)];
  if (free.empty()) return {reserve(size), size};
  const Cell cell = free.back();
  free.pop_back();
  return {cell, size};
}

void Cells::give_back(Lease lease) {
  if (lease.cell != 0) free_[std::countr_zero(lease.size)].push_back(lease.cell);
}

// An undefined value is zero.
Cell Cells::constant(ValueId value) {
  Cell& cell = constants_[value.index - ir::kConstantBit];
  if (cell != 0) return cell;
  const ir::Instruction& it = module_.constant_definition(value);
  const ir::Scalar scalar = module_.types[it.type].scalar;
  cell = reserve(size_of(it.type));
  std::byte* next = bytes_.data() + cell;
  for (const ValueId item : it.op == ir::Op::Construct ? ir::Values(it.operands()) : ir::Values(&value, 1)) {
    const uint64_t known = module_.bits(item).value_or(0);
    const uint64_t bits = scalar == ir::Scalar::Bool ? 0 - known : known;
    next = std::copy_n(reinterpret_cast<const std::byte*>(&bits), dxil::bytes_of(scalar), next);
  }
  return cell;
}

}  // namespace sheen::kernel::cpu
