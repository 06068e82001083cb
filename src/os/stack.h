// A stack that is large enough for the deepest source, whatever the calling thread has.
#pragma once

#include <functional>

namespace sheen::os {

using Task = std::function<void()>;
// Runs a task on the stack that the work left. Runtimes such as .NET's can run on no other.
using CallBack = std::function<void(const Task&)>;

// All on the calling thread, and exceptions pass through.
void run_on_large_stack(const std::function<void(const CallBack&)>& work);

}  // namespace sheen::os
