#include <sys/mman.h>
#include <ucontext.h>

#include <new>
#include <utility>

#include "os/fiber.h"

// AddressSanitizer must hear of each change of stack, even if only the calling program was built with it.
#ifdef __ELF__
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void**, const void*, size_t);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void*, const void**, size_t*);
}
#endif

namespace sheen::os {

constexpr size_t kStackGuard = 1 << 16;

struct UnmapStack {
  void operator()(char* guard) const { ::munmap(guard, kStackGuard + kLargeStack); }
};
using StackMemory = std::unique_ptr<char, UnmapStack>;

// The fiber or its caller.
struct FiberSide {
  ucontext_t context;
  const void* bottom = nullptr;
  size_t size = 0;
  void* sanitizer_frames = nullptr;
};

namespace {

// A new stack costs a fault for each page that is touched, so a thread keeps its last.
thread_local StackMemory spare_stack;

StackMemory take_stack() {
  if (spare_stack) return std::move(spare_stack);
  void* guard = ::mmap(nullptr, kStackGuard + kLargeStack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (guard == MAP_FAILED) throw std::bad_alloc();
  StackMemory memory(static_cast<char*>(guard));
  if (::mprotect(guard, kStackGuard, PROT_NONE) != 0) throw std::bad_alloc();
  return memory;
}

// `from` is null if it will never go on.
void announce_departure([[maybe_unused]] FiberSide* from, [[maybe_unused]] const FiberSide& to) {
#ifdef __ELF__
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(from ? &from->sanitizer_frames : nullptr, to.bottom, to.size);
#endif
}

void announce_arrival([[maybe_unused]] FiberSide& from, [[maybe_unused]] const FiberSide& to) {
#ifdef __ELF__
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(to.sanitizer_frames, &from.bottom, &from.size);
#endif
}

// swapcontext would do, but AddressSanitizer prints a warning in any program that calls it.
void switch_sides(FiberSide& from, FiberSide& to) {
  volatile bool has_left = false;
  ::getcontext(&from.context);
  if (has_left) return announce_arrival(to, from);
  has_left = true;
  announce_departure(&from, to);
  ::setcontext(&to.context);
}

}  // namespace

struct Fiber::State {
  explicit State(Task task) : body(std::move(task)) {}

  // makecontext passes only ints.
  static void start(uint32_t high, uint32_t low) {
    State& self = *reinterpret_cast<State*>(static_cast<uintptr_t>(uint64_t{high} << 32 | low));
    announce_arrival(self.caller, self.own);
    self.body();
    announce_departure(nullptr, self.caller);
  }

  Task body;
  StackMemory stack = take_stack();
  FiberSide caller;
  FiberSide own;
};

Fiber::Fiber(Task body) : state_(std::make_unique<State>(std::move(body))) {
  FiberSide& own = state_->own;
  ::getcontext(&own.context);
  own.bottom = own.context.uc_stack.ss_sp = state_->stack.get() + kStackGuard;
  own.size = own.context.uc_stack.ss_size = kLargeStack;
  own.context.uc_link = &state_->caller.context;
  const uint64_t address = reinterpret_cast<uintptr_t>(state_.get());
  ::makecontext(&own.context, reinterpret_cast<void (*)()>(State::start), 2, static_cast<uint32_t>(address >> 32),
                static_cast<uint32_t>(address));
}

Fiber::~Fiber() { spare_stack = std::move(state_->stack); }

void Fiber::resume() { switch_sides(state_->caller, state_->own); }

void Fiber::pause() { switch_sides(state_->own, state_->caller); }

}  // namespace sheen::os
