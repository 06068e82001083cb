// Unlike a new thread, a fiber takes no lock of the loader's.
#include <windows.h>

#include <new>
#include <utility>

#include "os/fiber.h"

namespace sheen::os {

struct Fiber::State {
  explicit State(Task task)
      : body(std::move(task)),
        was_fiber(IsThreadAFiber()),
        caller(was_fiber ? GetCurrentFiber() : ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH)),
        own(CreateFiberEx(0, kLargeStack, FIBER_FLAG_FLOAT_SWITCH, start, this)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (own) DeleteFiber(own);
    if (caller && !was_fiber) ConvertFiberToThread();
  }

  static void WINAPI start(void* address) {
    const State& self = *static_cast<State*>(address);
    self.body();
    SwitchToFiber(self.caller);
  }

  Task body;
  bool was_fiber;
  void* caller;
  void* own;
};

Fiber::Fiber(Task body) : state_(std::make_unique<State>(std::move(body))) {
  if (!state_->caller || !state_->own) throw std::bad_alloc();
}

Fiber::~Fiber() = default;

void Fiber::resume() { SwitchToFiber(state_->own); }

void Fiber::pause() { SwitchToFiber(state_->caller); }

}  // namespace sheen::os
