// Bump allocation for objects that die together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace sheen {

class Arena {
 public:
  Arena() = default;
  // Fills `room`, which stays the caller's, before it takes any memory of its own.
  explicit Arena(std::span<char> room) : next_(room.data()), end_(room.data() + room.size()) {}
  Arena(Arena&& other) noexcept { swap(other); }
  Arena& operator=(Arena&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Arena();

  // The memory that it has taken.
  std::vector<std::string_view> chunks() const;
  size_t owned_bytes() const;

  // Memory is aligned to eight bytes.
  void* allocate(size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > static_cast<size_t>(end_ - next_)) grow(size);
    return std::exchange(next_, next_ + size);
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return new (allocate(sizeof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <class T>
  std::span<T> make_array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    T* items = static_cast<T*>(allocate(sizeof(T) * count));
    for (size_t i = 0; i < count; ++i) new (items + i) T{};
    return {items, count};
  }

  // Copies any contiguous container.
  template <class Container>
  auto copy(const Container& items) {
    using T = std::remove_cvref_t<decltype(*items.data())>;
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    T* copies = static_cast<T*>(allocate(sizeof(T) * items.size()));
    for (size_t i = 0; i < items.size(); ++i) new (copies + i) T(items.data()[i]);
    return std::span<T>{copies, items.size()};
  }

  std::string_view copy_text(std::string_view text) {
    if (text.empty()) return {};
    return {static_cast<char*>(std::memcpy(allocate(text.size()), text.data(), text.size())), text.size()};
  }

 private:
  static constexpr size_t kAlignment = 8;
  struct Chunk;

  void grow(size_t needed);
  void swap(Arena& other) noexcept {
    std::swap(next_, other.next_);
    std::swap(end_, other.end_);
    std::swap(newest_, other.newest_);
  }

  char* next_ = nullptr;
  char* end_ = nullptr;
  Chunk* newest_ = nullptr;
};

}  // namespace sheen
