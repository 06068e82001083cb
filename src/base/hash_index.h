// An open-addressed index over rows that are stored elsewhere: the tool for interning and memoising.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sheen {

constexpr uint64_t hash_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

// `Row` is an id or a pointer: its default value tests false and marks an empty slot.
template <class Row>
class HashIndex {
 public:
  template <class Matches>
  Row find(uint64_t hash, Matches matches) const {
    if (slots_.empty()) return Row{};
    const size_t mask = slots_.size() - 1;
    for (size_t i = hash & mask; slots_[i].row; i = (i + 1) & mask) {
      if (slots_[i].hash == static_cast<uint32_t>(hash) && matches(slots_[i].row)) return slots_[i].row;
    }
    return Row{};
  }

  void insert(uint64_t hash, Row row) {
    if (++count_ * 2 > slots_.size()) grow();
    place({static_cast<uint32_t>(hash), row});
  }

  // `make` may itself add to the index.
  template <class Matches, class Make>
  Row intern(uint64_t hash, Matches matches, Make make) {
    if (const Row found = find(hash, matches)) return found;
    const Row made = make();
    insert(hash, made);
    return made;
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    Row row{};
  };

  void place(Slot slot) {
    const size_t mask = slots_.size() - 1;
    size_t i = slot.hash & mask;
    while (slots_[i].row) i = (i + 1) & mask;
    slots_[i] = slot;
  }
  void grow() {
    std::vector<Slot> old(slots_.empty() ? 64 : slots_.size() * 4);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.row) place(slot);
    }
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace sheen
