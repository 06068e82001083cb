// Reference counts, interface queries, and the guard that keeps exceptions inside the library.
#pragma once

#include <atomic>
#include <new>
#include <type_traits>
#include <utility>

#include "dxcompiler/abi/com.h"

namespace sheen::com {

// Holds one reference, or none.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* shared) : object_(shared) {
    if (object_) object_->AddRef();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.detach()) {}
  template <class Derived>
  Ref(Ref<Derived> other) : object_(other.detach()) {}  // NOLINT(google-explicit-constructor): as pointers convert.
  ~Ref() {
    if (object_) object_->Release();
  }
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

  // Gives the reference away.
  T* detach() { return std::exchange(object_, nullptr); }
  // Where a call can put a new reference.
  T** put() {
    *this = {};
    return &object_;
  }
  void** put_void() { return reinterpret_cast<void**>(put()); }

 private:
  T* object_ = nullptr;
};

// Empty if the object lacks the interface.
template <class Interface>
Ref<Interface> query(IUnknown* object) {
  Ref<Interface> found;
  if (failed(object->QueryInterface(Interface::kId, found.put_void()))) found.detach();
  return found;
}

// The base of each class. It answers for the interfaces, and for those that they extend.
template <class... Interfaces>
class Object : public Interfaces... {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  HResult COM_CALL QueryInterface(const Guid& id, void** object) override {
    if (!object) return kNullPointer;
    if (!((*object = find_interface<Interfaces>(this, id)) || ...)) return kNoInterface;
    AddRef();
    return kOk;
  }
  ULong COM_CALL AddRef() final { return ++references_; }
  ULong COM_CALL Release() final {
    const ULong left = --references_;
    if (left == 0) delete this;
    return left;
  }

 protected:
  virtual ~Object() = default;

 private:
  template <class Interface>
  static void* find_interface(Interface* self, const Guid& id) {
    if (id == Interface::kId) return self;
    if constexpr (std::is_same_v<Interface, IUnknown>) {
      return nullptr;
    } else {
      return find_interface<typename Interface::Parent>(self, id);
    }
  }

  std::atomic<uint32_t> references_ = 0;
};

template <class Class, class... Arguments>
Ref<Class> make(Arguments&&... arguments) {
  return Ref<Class>(new Class(std::forward<Arguments>(arguments)...));
}

// Each method that can throw, if only for want of memory, runs its body through this.
template <class Body>
HResult guarded(Body body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return kOutOfMemory;
  } catch (...) {
    return kFailed;
  }
}

// A method with one result: checks the pointer, clears the result, and runs `body`, which sets it, under guard.
template <class T, class Body>
HResult guarded(T* result, Body body) noexcept {
  if (!result) return kNullPointer;
  *result = {};
  return guarded(body);
}

// Hands a value or a reference to the caller.
template <class T>
HResult give(T* result, std::type_identity_t<T> value) {
  if (!result) return kNullPointer;
  *result = value;
  return kOk;
}

template <class Interface, class Class>
HResult give(Interface** result, Ref<Class> object) {
  if (!result) return kNullPointer;
  *result = object.detach();
  return kOk;
}

}  // namespace sheen::com
