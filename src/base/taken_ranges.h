// Which numbers of a space are taken, as registers or bindings are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace sheen {

class TakenRanges {
 public:
  // They may be taken already.
  void take(uint64_t first, uint64_t count) {
    uint64_t end = first + count;
    for (auto it = ranges_.lower_bound(first); it != ranges_.end() && it->second <= end; it = ranges_.erase(it)) {
      first = std::min(first, it->second);
      end = std::max(end, it->first);
    }
    ranges_.emplace(end, first);
  }

  bool is_free(uint64_t first, uint64_t count) const {
    const auto next = ranges_.upper_bound(first);
    return next == ranges_.end() || next->second >= first + count;
  }

  // The start of the lowest gap that fits, from `first` on.
  uint64_t first_free(uint64_t first, uint64_t count) const {
    for (auto it = ranges_.upper_bound(first); it != ranges_.end() && it->second < first + count; ++it)
      first = it->first;
    return first;
  }

  uint64_t highest() const { return ranges_.empty() ? 0 : ranges_.rbegin()->first - 1; }

 private:
  std::map<uint64_t, uint64_t> ranges_;  // From the end of each to its start. Those that touch are one.
};

}  // namespace sheen
