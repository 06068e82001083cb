// A stack that is large enough for the deepest source, whatever the calling thread has.
#pragma once

#include <cstddef>
#include <functional>

#include "os/sanitizer.h"

namespace sheen::os {

// Unoptimised code has larger frames, and a sanitizer's are larger again.
#if (defined(__OPTIMIZE__) || defined(NDEBUG)) && !defined(SHEEN_HAS_SANITIZER)
inline constexpr size_t kLargeStack = 16 << 20;
#else
inline constexpr size_t kLargeStack = 64 << 20;
#endif

using Task = std::function<void()>;
// Runs a task on the stack that the work left. Runtimes such as .NET's can run on no other.
using CallBack = std::function<void(const Task&)>;

// Says that the calling thread was made with kLargeStack, so that it needs no other.
void note_large_stack();

// All on the calling thread, and exceptions pass through.
void run_on_large_stack(const std::function<void(const CallBack&)>& work);

}  // namespace sheen::os
