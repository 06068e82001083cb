// A builder's memory of the values that are visible: a hash table that forgets in the reverse of the order it learnt.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/code.h"

namespace sheen::ir {

class Numbering {
 public:
  // Gives the newest value with this hash that `matches` accepts.
  template <class Matches>
  ValueId find(uint32_t hash, Matches matches) const {
    for (uint32_t i = newest_[hash & (newest_.size() - 1)]; i != 0; i = entries_[i - 1].older) {
      const Entry& entry = entries_[i - 1];
      if (entry.hash == hash && matches(entry.value)) return entry.value;
    }
    return {};
  }

  void add(uint32_t hash, ValueId value) {
    if (entries_.size() * 2 >= newest_.size()) grow();
    entries_.push_back({hash, value, 0});
    link(static_cast<uint32_t>(entries_.size()));
  }

  // Forgets `first` and every later value.
  void forget_from(ValueId first) {
    while (!entries_.empty() && entries_.back().value.index >= first.index) {
      bucket(entries_.back().hash) = entries_.back().older;
      entries_.pop_back();
    }
  }

 private:
  // Entries are counted from one, so that zero ends a chain.
  struct Entry {
    uint32_t hash;
    ValueId value;
    uint32_t older;
  };

  uint32_t& bucket(uint32_t hash) { return newest_[hash & (newest_.size() - 1)]; }
  void link(uint32_t number) { entries_[number - 1].older = std::exchange(bucket(entries_[number - 1].hash), number); }
  void grow() {
    newest_.assign(newest_.size() * 8, 0);
    entries_.reserve(newest_.size() / 2);
    for (uint32_t number = 1; number <= entries_.size(); ++number) link(number);
  }

  std::vector<uint32_t> newest_ = std::vector<uint32_t>(128);
  std::vector<Entry> entries_;
};

}  // namespace sheen::ir
