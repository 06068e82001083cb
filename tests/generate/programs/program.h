// A generated compute shader, and what it runs on. docs/reliability.md says what it may hold.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "tests/generate/programs/types.h"

namespace sheen::generate {

// Source text, as a tree. Whatever keeps the results defined, such as the bound of an index, is in Fixed text. So they
// stay defined under every change that a role allows, if the program still compiles.
struct Fragment {
  enum class Role : uint8_t {
    Fixed,
    Declaration,  // May go.
    Statement,    // May go, or give way to a statement within it.
    Value,        // May become zero or one, or a value within it that has its type and no wider a range.
  };

  Fragment() = default;
  // NOLINTBEGIN(google-explicit-constructor): a list in braces reads as the source does.
  Fragment(std::string own_text) : text(std::move(own_text)) {}
  Fragment(const char* own_text) : text(own_text) {}
  // NOLINTEND(google-explicit-constructor)
  Fragment(std::initializer_list<Fragment> own_parts) : parts(own_parts) {}

  void add(Fragment part) { parts.push_back(std::move(part)); }
  std::string flatten() const;

  std::string text;
  std::vector<Fragment> parts;
  Role role = Role::Fixed;
  const Type* type = nullptr;
  Range range;
  bool is_swizzle = false;
};

inline constexpr uint32_t kThreads = 16;  // In the one group.

enum class BufferKind : uint8_t { Constants, ReadOnly, Results, Records };  // Shaders write the last two.

struct Buffer {
  std::string name;
  BufferKind kind = BufferKind::ReadOnly;
  uint32_t stride = 0;  // Of a structured one.
  std::vector<uint8_t> bytes;
};

// A buffer's place in the list is its register and its binding. The constant buffers come first.
using Buffers = std::vector<Buffer>;
inline constexpr uint32_t kConstantBufferCount = 2;
inline constexpr uint32_t kBufferCount = 8;

struct Program {
  // Indented, with a first line that gives the options.
  std::string source() const;

  Fragment code;
  std::vector<std::string> options;  // For every compiler and target.
  Buffers buffers;
  std::shared_ptr<const Types> types;  // Those that `code` refers to.
};

Program make_program(uint32_t seed);

}  // namespace sheen::generate
