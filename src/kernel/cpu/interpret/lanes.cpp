// The steps that move data between lanes, or between lanes and memory.
#include <algorithm>
#include <atomic>
#include <type_traits>

#include "base/small_vector.h"
#include "kernel/cpu/interpret/step.h"

namespace sheen::kernel::cpu {
namespace {

template <class T>
T operand_of(const Step& step, const Packet& packet, size_t place, size_t lane = 0) {
  return component<T>(packet.cells + step.operands[place], lane);
}

bool is_set(const Step& step, const Packet& packet, size_t place, size_t lane) {
  return operand_of<uint32_t>(step, packet, place, lane) != 0;
}

struct AccessOperand {
  enum : uint8_t { Address, Offset, Mask, Value, Expected, HasAddresses, Operation };
};

// Calls `visit(lane, memory)` for each active lane, in order.
template <class T, bool kIsScattered, class Visit>
const Step* for_places(const Step& step, Packet& packet, Visit visit) {
  const std::byte* addresses = packet.cells + step.operands[AccessOperand::Address];
  const std::byte* offsets = packet.cells + step.operands[AccessOperand::Offset];
  const std::byte* mask = packet.cells + step.operands[AccessOperand::Mask];
  const size_t address_step = step.operands[AccessOperand::HasAddresses];
  for (size_t i = 0, count = step.count; i < count; ++i) {
    if (component<uint32_t>(mask, i) == 0) continue;
    auto* base = component<std::byte*>(addresses, kIsScattered ? i * address_step : 0);
    visit(i, kIsScattered ? base + component<int32_t>(offsets, i) : base + component<int32_t>(offsets) + i * sizeof(T));
  }
  return &step + 1;
}

template <class T, bool kIsScattered>
const Step* load_lanes(const Step& step, Packet& packet) {
  std::byte* result = packet.cells + step.result;
  std::memset(result, 0, step.count * sizeof(T));
  return for_places<T, kIsScattered>(
      step, packet, [result](size_t i, const std::byte* memory) { set_component(result, i, component<T>(memory)); });
}

template <class T, bool kIsScattered>
const Step* store_lanes(const Step& step, Packet& packet) {
  const std::byte* values = packet.cells + step.operands[AccessOperand::Value];
  return for_places<T, kIsScattered>(
      step, packet, [values](size_t i, std::byte* memory) { set_component(memory, 0, component<T>(values, i)); });
}

template <class U>
U combined(ir::Op op, U old, U value, U expected) {
  using S = std::make_signed_t<U>;
  switch (op) {
    case ir::Op::AtomicAdd: return old + value;
    case ir::Op::AtomicAnd: return old & value;
    case ir::Op::AtomicOr: return old | value;
    case ir::Op::AtomicXor: return old ^ value;
    case ir::Op::AtomicSMin: return std::min(static_cast<S>(old), static_cast<S>(value));
    case ir::Op::AtomicSMax: return std::max(static_cast<S>(old), static_cast<S>(value));
    case ir::Op::AtomicUMin: return std::min(old, value);
    case ir::Op::AtomicUMax: return std::max(old, value);
    case ir::Op::AtomicExchange: return value;
    default: return old == expected ? value : old;
  }
}

template <class U>
const Step* update_lanes(const Step& step, Packet& packet) {
  std::memset(packet.cells + step.result, 0, step.count * sizeof(U));
  const auto op = static_cast<ir::Op>(step.operands[AccessOperand::Operation]);
  return for_places<U, true>(step, packet, [&](size_t i, std::byte* memory) {
    const std::atomic_ref<U> word(*reinterpret_cast<U*>(memory));
    const U value = operand_of<U>(step, packet, AccessOperand::Value, i);
    const U expected = operand_of<U>(step, packet, AccessOperand::Expected, i);
    U old = word.load();
    while (!word.compare_exchange_weak(old, combined(op, old, value, expected))) {
    }
    set_component(packet.cells + step.result, i, old);
  });
}

template <class T>
const Step* splat_lanes(const Step& step, Packet& packet) {
  const T value = operand_of<T>(step, packet, 0);
  std::byte* result = packet.cells + step.result;
  for (size_t i = 0, count = step.count; i < count; ++i) set_component(result, i, value);
  return &step + 1;
}

template <class T>
const Step* pick_lanes(const Step& step, Packet& packet) {
  const uint32_t length = step.operands[3];
  for (uint32_t i = 0; i < step.count; ++i) {
    const auto index = operand_of<uint32_t>(step, packet, 2, i);
    const uint32_t source = index < length ? 0 : 1;
    const T value = operand_of<T>(step, packet, source, std::min(index - source * length, length - 1));
    set_component(packet.cells + step.result, i, value);
  }
  return &step + 1;
}

const Step* give_word(const Step& step, Packet& packet, uint32_t word) {
  set_component(packet.cells + step.result, 0, word);
  return &step + 1;
}

}  // namespace

const Step* copy_bytes(const Step& step, Packet& packet) {
  std::memcpy(packet.cells + step.result, packet.cells + step.operands[0], step.count);
  return &step + 1;
}

Action* splat_action(ir::Scalar scalar) {
  return by_width(scalar, []<class T>(T) { return &splat_lanes<T>; });
}

Action* pick_action(ir::Scalar scalar) {
  return by_width(scalar, []<class T>(T) { return &pick_lanes<T>; });
}

const Step* any_lane(const Step& step, Packet& packet) {
  uint32_t truth = 0;
  for (uint32_t i = 0; i < step.count; ++i) truth |= operand_of<uint32_t>(step, packet, 0, i);
  return give_word(step, packet, truth);
}

const Step* all_lanes(const Step& step, Packet& packet) {
  uint32_t truth = UINT32_MAX;
  for (uint32_t i = 0; i < step.count; ++i) truth &= operand_of<uint32_t>(step, packet, 0, i);
  return give_word(step, packet, truth);
}

const Step* first_lane(const Step& step, Packet& packet) {
  uint32_t lane = 0;
  while (lane < step.count && !is_set(step, packet, 0, lane)) ++lane;
  return give_word(step, packet, lane);
}

const Step* mask_bits(const Step& step, Packet& packet) {
  const uint32_t first = step.operands[1];
  uint32_t bits = 0;
  for (uint32_t i = 0; i < std::min(step.count - first, 32U); ++i)
    bits |= operand_of<uint32_t>(step, packet, 0, first + i) & 1U << i;
  return give_word(step, packet, bits);
}

Action* load_action(ir::Scalar scalar, bool is_scattered) {
  return by_width(scalar, [&]<class T>(T) { return is_scattered ? &load_lanes<T, true> : &load_lanes<T, false>; });
}

Action* store_action(ir::Scalar scalar, bool is_scattered) {
  return by_width(scalar, [&]<class T>(T) { return is_scattered ? &store_lanes<T, true> : &store_lanes<T, false>; });
}

Action* atomic_action(ir::Scalar scalar) {
  return by_width(scalar, []<class T>(T) { return &update_lanes<T>; });
}

const Step* print_lanes(const Step& step, Packet& packet) {
  const Launch& launch = *packet.launch;
  for (uint32_t lane = 0; lane < step.count && launch.print != nullptr; ++lane) {
    if (!is_set(step, packet, 0, lane)) continue;
    SmallVector<uint64_t> components;
    for (uint32_t i = 0; i < step.operands[3]; ++i)
      components.push_back(component<uint64_t>(packet.cells + operand_of<Cell>(step, packet, 2, i), lane));
    launch.print(launch.sink, packet.group, operand_of<uint32_t>(step, packet, 1, lane), step.operands[4],
                 components.data());
  }
  return &step + 1;
}

}  // namespace sheen::kernel::cpu
