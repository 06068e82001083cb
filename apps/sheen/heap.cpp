#include "heap.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace sheen::app {

void prepare_heap() {
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20;
  constexpr int kReserve = 32 << 20;
  // One heap, which grows seldom and never shrinks.
  mallopt(M_MMAP_THRESHOLD, kReserve);
  mallopt(M_TRIM_THRESHOLD, INT32_MAX);
  mallopt(M_TOP_PAD, kReserve);

  // This block makes the heap grow, and is then cut to end where a huge page starts. It is never used or freed.
  void* filler = std::malloc(kHugePage + 1);
  if (!filler) return;
  const uintptr_t gap = kHugePage - reinterpret_cast<uintptr_t>(filler) % kHugePage;
  madvise(static_cast<char*>(filler) + gap, kReserve - kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] void* volatile kept = std::realloc(filler, gap);
#endif
}

}  // namespace sheen::app
