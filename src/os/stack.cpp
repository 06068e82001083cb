#include "os/stack.h"

#include <exception>
#include <utility>

#include "os/fiber.h"

namespace sheen::os {
namespace {

thread_local bool thread_has_large_stack = false;

// The work and its caller take turns. An exception cannot leave a fiber, so each hands its own to the other.
class Coroutine {
 public:
  explicit Coroutine(const std::function<void(const CallBack&)>& work)
      : fiber_([this, &work] { attempt([&] { work([this](const Task& task) { call_back(task); }); }); }) {}

  void run() {
    for (fiber_.resume(); request_; fiber_.resume()) attempt(*std::exchange(request_, nullptr));
    rethrow();
  }

 private:
  void call_back(const Task& task) {
    request_ = &task;
    fiber_.pause();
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

  Fiber fiber_;
  const Task* request_ = nullptr;
  std::exception_ptr exception_;
};

}  // namespace

void note_large_stack() { thread_has_large_stack = true; }

void run_on_large_stack(const std::function<void(const CallBack&)>& work) {
  if (!thread_has_large_stack) return Coroutine(work).run();
  work([](const Task& task) { task(); });
}

}  // namespace sheen::os
