// Compiles HLSL for the CPU, and runs it over vectors.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/cpu/kernel.h"

namespace sheen::testing {

using Words = std::vector<uint32_t>;
using Floats = std::vector<float>;

template <class T>
kernel::Descriptor view(std::vector<T>& items) {
  return {items.data(), static_cast<uint32_t>(items.size() * sizeof(T))};
}

// The values of `item(0)` to `item(count - 1)`.
template <class T = uint32_t, class Item>
std::vector<T> table(uint32_t count, Item item) {
  std::vector<T> items;
  for (uint32_t i = 0; i < count; ++i) items.push_back(static_cast<T>(item(i)));
  return items;
}

template <class T>
void expect_items(const std::vector<T>& found, const std::vector<T>& expected) {
  EXPECT_EQ(found, expected);
}

template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return {};
}
inline bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

class Shader {
 public:
  // As cs_6_7, with 16-bit types. Throws the diagnostics if it does not compile.
  explicit Shader(std::string_view source, const std::vector<std::string_view>& options = {});

  const kernel::cpu::Kernel& kernel() const { return *kernel_; }
  // Throws unless it finishes. Gives what was printed. Also checks that the interpreter writes the same bytes.
  std::vector<std::string> run(const std::vector<kernel::Descriptor>& arguments, kernel::Grid grid = {}) const;
  // For a shader whose one resource is a buffer of this many zeros.
  template <class T = uint32_t>
  std::vector<T> results(uint32_t count, kernel::Grid grid = {}) const {
    std::vector<T> items(count);
    run({view(items)}, grid);
    return items;
  }

 private:
  void compare_tiers(const kernel::cpu::Dispatch& dispatch) const;

  std::unique_ptr<ir::Module> module_;
  std::unique_ptr<kernel::cpu::Kernel> kernel_;
  std::unique_ptr<ir::Module> interpreted_module_;
  std::unique_ptr<kernel::cpu::Kernel> interpreted_;
};

}  // namespace sheen::testing
