// A second stack for the calling thread. fiber_posix.cpp and fiber_windows.cpp each supply it.
#pragma once

#include <memory>

#include "os/stack.h"

namespace sheen::os {

class Fiber {
 public:
  // No exception may leave `body`. Throws std::bad_alloc if there is no room for the stack.
  explicit Fiber(Task body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Runs the body until it ends or pauses. It must have ended before the fiber is destroyed.
  void resume();
  // For the body to call.
  void pause();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sheen::os
