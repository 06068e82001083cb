// Addresses that mean the same in both builds.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_index.h"
#include "base/id.h"
#include "ir/types.h"
#include "sheen/reflect.h"

namespace sheen::compare {

// A handle or a pointer.
//
// | Of                       | `element`               | `at`                                           |
// | a buffer                 | within an array or heap | the byte, a structured buffer's element        |
// | a texture, typed buffer  | likewise                | x, y, z, and 4 * (mip or sample) + the channel |
// | a varying                | the vertex or pixel     | the row, the column                            |
// | a variable               | its size                | the index; `owner` is then its first cell      |
struct Place {
  uint32_t owner = 0;
  uint32_t element = 0;
  std::array<uint32_t, 4> at{};

  bool operator==(const Place&) const = default;
  uint64_t hash() const {
    const auto pair = [](uint64_t low, uint64_t high) { return high << 32 | low; };
    return hash_mix(hash_mix(hash_mix(1, pair(owner, element)), pair(at[0], at[1])), pair(at[2], at[3]));
  }
};

// Rows by place, in the order of their adding.
template <class Row>
class PlaceMap {
 public:
  struct Entry {
    Place place;
    Row row;
  };

  const Row* find(const Place& place) const {
    const EntryId id = index_.find(place.hash(), [&](EntryId it) { return entries_[it].place == place; });
    return id ? &entries_[id].row : nullptr;
  }
  template <class Make>
  Row& intern(const Place& place, Make make) {
    const auto matches = [&](EntryId it) { return entries_[it].place == place; };
    return entries_[index_.intern(place.hash(), matches, [&] { return entries_.add({place, make()}); })].row;
  }
  void set(const Place& place, const Row& row) {
    intern(place, [] { return Row{}; }) = row;
  }
  const Table<Id<Entry>, Entry>& entries() const { return entries_; }

 private:
  using EntryId = Id<Entry>;

  Table<EntryId, Entry> entries_;
  HashIndex<EntryId> index_;
};

enum class OwnerKind : uint8_t { Bytes, Elements, Texels, Counter, Varying, Discard };

// A resource, one type of view in a heap, or a varying.
struct Owner {
  std::string key;  // What the builds share: a register, or a semantic.
  std::string name;
  OwnerKind kind = OwnerKind::Bytes;
  bool is_array = false;
  uint32_t dimensions = 0;                       // Of texels. Of a varying, two if it has rows.
  const reflection::Resource* layout = nullptr;  // Which names a constant buffer's bytes.
};

class Owners {
 public:
  // The owner after a resource's is its counter.
  uint32_t intern(const Owner& owner);
  const Owner& operator[](uint32_t index) const { return owners_[index]; }
  uint32_t size() const { return static_cast<uint32_t>(owners_.size()); }

  // For messages. A varying's `element` is left to the caller.
  std::string describe(const Place& place) const;

 private:
  std::vector<Owner> owners_;
};

}  // namespace sheen::compare
