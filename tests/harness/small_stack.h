// A thread such as an engine's job system has.
#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include <functional>

namespace sheen::test {

inline constexpr size_t kSmallStack = 1 << 20;

inline void on_small_stack(std::function<void()> work) {
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSmallStack);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_attr_destroy(&attributes);
  pthread_join(thread, nullptr);
}

}  // namespace sheen::test
