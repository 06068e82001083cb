// A thread has 1 MB by default. A fiber has its own stack and, unlike a new thread, takes no lock of the loader's.
#include <windows.h>

#include <exception>
#include <new>
#include <utility>

#include "os/stack.h"

namespace sheen::os {
namespace {

// The work and its caller take turns. An exception cannot leave a fiber, so each hands its own to the other.
class Coroutine {
 public:
  explicit Coroutine(const std::function<void(const CallBack&)>& work)
      : work_(work),
        was_fiber_(IsThreadAFiber()),
        caller_(was_fiber_ ? GetCurrentFiber() : ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH)),
        fiber_(CreateFiberEx(0, SHEEN_STACK_SIZE, FIBER_FLAG_FLOAT_SWITCH, start, this)) {}
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;
  ~Coroutine() {
    if (fiber_) DeleteFiber(fiber_);
    if (caller_ && !was_fiber_) ConvertFiberToThread();
  }

  void run() {
    if (!caller_ || !fiber_) throw std::bad_alloc();
    for (SwitchToFiber(fiber_); request_; SwitchToFiber(fiber_)) attempt(*std::exchange(request_, nullptr));
    rethrow();
  }

 private:
  static void WINAPI start(void* address) {
    Coroutine& self = *static_cast<Coroutine*>(address);
    self.attempt([&] { self.work_([&](const Task& task) { self.call_back(task); }); });
    SwitchToFiber(self.caller_);
  }

  void call_back(const Task& task) {
    request_ = &task;
    SwitchToFiber(caller_);
    rethrow();
  }

  void attempt(const Task& task) {
    try {
      task();
    } catch (...) {
      exception_ = std::current_exception();
    }
  }

  void rethrow() {
    if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
  }

  const std::function<void(const CallBack&)>& work_;
  bool was_fiber_;
  void* caller_;
  void* fiber_;
  const Task* request_ = nullptr;
  std::exception_ptr exception_;
};

}  // namespace

void run_on_large_stack(const std::function<void(const CallBack&)>& work) { Coroutine(work).run(); }

}  // namespace sheen::os
