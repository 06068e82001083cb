// Typed 32-bit indices, and the dense tables that they index.
#pragma once

#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

namespace sheen {

// A default-constructed id names nothing and tests false.
template <class Tag>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  constexpr explicit operator bool() const { return index != kNone; }
  constexpr bool operator==(const Id&) const = default;
};

// The ids in [first, last), for range-based loops.
template <class IdType>
struct IdRange {
  struct Iterator {
    uint32_t index;
    IdType operator*() const { return IdType{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  uint32_t first = 0;
  uint32_t last = 0;

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
};

// Adding a row invalidates references to the others.
template <class IdType, class Row>
class Table {
 public:
  Table() = default;
  explicit Table(uint32_t size, const Row& fill = Row{}) : rows_(size, fill) {}

  IdType add(Row row) {
    rows_.push_back(std::move(row));
    return IdType{size() - 1};
  }
  // For the caller to fill in. Copying a row whose fields were only just written stalls the processor.
  Row& add_blank() { return rows_.emplace_back(); }
  Row& operator[](IdType id) {
    assert(id.index < rows_.size());
    return rows_[id.index];
  }
  const Row& operator[](IdType id) const {
    assert(id.index < rows_.size());
    return rows_[id.index];
  }

  uint32_t size() const { return static_cast<uint32_t>(rows_.size()); }
  bool empty() const { return rows_.empty(); }
  void reserve(uint32_t size) { rows_.reserve(size); }
  void resize(uint32_t size, const Row& fill = Row{}) { rows_.resize(size, fill); }
  IdRange<IdType> ids() const { return {0, size()}; }

  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  std::vector<Row> rows_;
};

}  // namespace sheen
