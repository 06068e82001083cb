#include "kernel/cpu/interpret/interpreter.h"

#include <algorithm>
#include <cfenv>

#include "base/numbers.h"

namespace sheen::kernel::cpu {
namespace {

// Sets whether denormals are flushed, while it lives.
class FloatMode {
 public:
  explicit FloatMode(bool flushes) {
    std::fegetenv(&old_);
    std::fenv_t mode = old_;
#ifdef __x86_64__
    mode.__mxcsr = flushes ? mode.__mxcsr | kFlushOnX86 : mode.__mxcsr & ~kFlushOnX86;
#else
    mode.__fpcr = flushes ? mode.__fpcr | kFlushOnArm : mode.__fpcr & ~kFlushOnArm;
#endif
    std::fesetenv(&mode);
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() { std::fesetenv(&old_); }

 private:
  std::fenv_t old_{};
};

uint32_t frame_offset(const Script& script) {
  return round_up(static_cast<uint32_t>(script.cells.size()), kMemoryAlignment);
}

}  // namespace

Interpreter::Interpreter(const Script& script, const Program& program)
    : script_(script),
      program_(program),
      packets_(script.has_phases ? program.packet_count() : 1),
      packet_size_(frame_offset(script) + round_up(program.frame_size, kMemoryAlignment)),
      shared_(program.shared_size),
      memory_(packets_.size() * packet_size_) {
  for (uint32_t i = 0; i < packets_.size(); ++i) std::ranges::copy(script.cells, memory_of(i));
}

std::byte* Interpreter::memory_of(uint32_t packet) { return memory_.data() + packet % packets_.size() * packet_size_; }

void Interpreter::start(uint32_t packet, const Launch& launch, uint64_t group) {
  std::byte* cells = memory_of(packet);
  std::byte* frame = cells + frame_offset(script_);
  std::fill_n(frame, program_.frame_size, std::byte{});
  ImplicitCells implicit{launch.arguments, shared_.data(), program_.tables.data(), frame, {}, packet * program_.lanes};
  uint64_t rest = group;
  for (size_t axis = 0; axis < 3; rest /= launch.grid.groups[axis++])
    implicit.group_id[axis] = static_cast<uint32_t>(rest % launch.grid.groups[axis]);
  set_component(cells, 0, implicit);
  const Step* steps = script_.steps.data();
  packets_[packet % packets_.size()] = {cells, steps, &launch, &attempt_, group, steps + script_.entry};
}

bool Interpreter::run_group(const Launch& launch, uint64_t group, std::chrono::steady_clock::time_point deadline) {
  const FloatMode mode(program_.flushes_denormals);
  attempt_ = {deadline};
  std::fill_n(shared_.data(), program_.shared_size, std::byte{});
  const auto go_on = [&](Packet& packet) {
    const Step* next = std::exchange(packet.resume, nullptr);
    if (!attempt_.is_abandoned) run_from(next, packet);
  };
  for (uint32_t i = 0; i < program_.packet_count(); ++i) {
    start(i, launch, group);
    go_on(packets_[i % packets_.size()]);
  }
  while (std::ranges::any_of(packets_, [](const Packet& packet) { return packet.resume != nullptr; }))
    std::ranges::for_each(packets_, go_on);
  return !attempt_.is_abandoned;
}

}  // namespace sheen::kernel::cpu
