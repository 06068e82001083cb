#include "heap.h"

#include <cstdint>
#include <cstdlib>

#include "os/sanitizer.h"

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace sheen::app {

#if defined(__GLIBC__) && !defined(SHEEN_HAS_SANITIZER)

constexpr int kReserve = 32 << 20;

void prepare_heap() {
  mallopt(M_MMAP_THRESHOLD, kReserve);
  mallopt(M_TRIM_THRESHOLD, INT32_MAX);
  mallopt(M_TOP_PAD, kReserve);
}

// From the next boundary on, after growing the heap with a block that is never used. That ends short of the boundary,
// since one small page there would rule the first huge one out.
void ask_for_huge_pages() {
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20;
  constexpr uintptr_t kMargin = 256;
  const auto end = reinterpret_cast<uintptr_t>(sbrk(0));
  const uintptr_t boundary = (end + 2 * kMargin + kHugePage) & ~(kHugePage - 1);
  [[maybe_unused]] void* volatile filler = std::malloc(boundary - end + mallinfo2().keepcost - kMargin);
  madvise(reinterpret_cast<void*>(boundary), kReserve - kHugePage, MADV_HUGEPAGE);
}

#else

void prepare_heap() {}
void ask_for_huge_pages() {}

#endif

}  // namespace sheen::app
