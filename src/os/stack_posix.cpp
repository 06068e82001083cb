#include "os/stack.h"

namespace sheen::os {

// glibc gives each thread 8 MB.
void run_on_large_stack(const std::function<void(const CallBack&)>& work) {
  work([](const Task& task) { task(); });
}

}  // namespace sheen::os
