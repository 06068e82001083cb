// A builder's memory of the values that are visible: a hash table that forgets in the reverse of the order it learnt.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "ir/code.h"

namespace sheen::ir {

class Numbering {
 public:
  explicit Numbering(uint32_t expected_size)
      : newest_(std::bit_ceil(expected_size + 1)), entries_(newest_.size() / 2) {}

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
    if (count_ == entries_.size()) grow();
    entries_[count_] = {hash, value, 0};
    link(++count_);
  }

  // Forgets `first` and every later value.
  void forget_from(ValueId first) {
    for (; count_ != 0 && entries_[count_ - 1].value.index >= first.index; --count_)
      bucket(entries_[count_ - 1].hash) = entries_[count_ - 1].older;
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
    newest_.assign(newest_.size() * 4, 0);
    entries_.resize(newest_.size() / 2);
    for (uint32_t number = 1; number <= count_; ++number) link(number);
  }

  std::vector<uint32_t> newest_;
  std::vector<Entry> entries_;
  uint32_t count_ = 0;  // Of the entries that are in use.
};

}  // namespace sheen::ir
