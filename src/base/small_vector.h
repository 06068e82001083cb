// A vector of plain values that stays on the stack while it is short.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>

namespace sheen {

template <class T, uint32_t kInline = 16>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  SmallVector() {}  // NOLINT(modernize-use-equals-default): `= default` would let `{}` zero the storage.
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(size_t count, T fill) { resize(count, fill); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  ~SmallVector() { release(); }

  void push_back(T item) {
    reserve(size_ + 1);
    data_[size_++] = item;
  }
  void append(std::span<const T> items) {
    T* added = extend(items.size());
    for (const T& item : items) *added++ = item;
  }
  // Adds items for the caller to write, and gives the first.
  T* extend(size_t count) {
    reserve(size_ + count);
    size_ += static_cast<uint32_t>(count);
    return end() - count;
  }
  void resize(size_t size, T fill = T{}) {
    reserve(size);
    for (size_t i = size_; i < size; ++i) data_[i] = fill;
    size_ = static_cast<uint32_t>(size);
  }
  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity * 2);
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& back() { return (*this)[size_ - 1]; }
  const T& back() const { return (*this)[size_ - 1]; }
  T& operator[](size_t i) {
    assert(i < size_);
    return data_[i];
  }
  const T& operator[](size_t i) const {
    assert(i < size_);
    return data_[i];
  }

 private:
  void grow(size_t capacity) {
    T* larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
    std::memcpy(static_cast<void*>(larger), data_, size_ * sizeof(T));
    release();
    data_ = larger;
    capacity_ = static_cast<uint32_t>(capacity);
  }
  void release() {
    if (capacity_ > kInline) ::operator delete(data_);
  }

  T* data_ = reinterpret_cast<T*>(storage_);
  uint32_t size_ = 0;
  uint32_t capacity_ = kInline;
  alignas(T) std::byte storage_[kInline * sizeof(T)];
};

}  // namespace sheen
