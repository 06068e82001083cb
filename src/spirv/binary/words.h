// The encoding of instructions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/small_vector.h"
#include "spirv/binary/enumerants.h"

namespace sheen::spirv {

// Also the type of SPIR-V's ids, of which zero is none.
using Word = uint32_t;

// NOLINTBEGIN(google-explicit-constructor): these two exist to convert.
// An id, a literal or an enumerant.
struct Operand {
  constexpr Operand(Word word = 0) : bits(word) {}
  template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, bool> = true>
  constexpr Operand(Enum enumerant) : bits(static_cast<Word>(enumerant)) {}

  Word bits;
};

using OperandList = SmallVector<Operand>;

// A parameter. Braces evaluate from left to right, so ids come in one order whatever compiles this program.
struct Operands : std::span<const Operand> {
  Operands() = default;
  Operands(std::initializer_list<Operand> list) : span(list.begin(), list.size()) {}
  Operands(const OperandList& list) : span(list.data(), list.size()) {}
};
// NOLINTEND(google-explicit-constructor)

// An instruction of the core or of GLSL.std.450.
struct Opcode {
  static constexpr Word kGlslBit = 1U << 16;
  Word bits = 0;

  constexpr explicit operator bool() const { return bits != 0; }
  constexpr bool is_glsl() const { return bits >= kGlslBit; }
};
constexpr Opcode opcode(spv::Op op) { return {static_cast<Word>(op)}; }
constexpr Opcode opcode(GLSLstd450 op) { return {Opcode::kGlslBit | op}; }

// A run of instructions.
class Words {
 public:
  void add(spv::Op op, Operands operands = {});
  void add(spv::Op op, Operands before, std::string_view text, Operands after = {});
  // The result's type is the first operand.
  void add_value(spv::Op op, Word result, Operands operands);

  uint32_t size() const { return static_cast<uint32_t>(words_.size()); }
  Word& operator[](uint32_t position) { return words_[position]; }
  std::span<const Word> words() const { return words_; }
  void reserve(uint32_t size) { words_.reserve(size); }
  // Whether an instruction was too long to encode.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  Word* begin(spv::Op op, size_t operand_count);

  std::vector<Word> words_;
  bool has_overflowed_ = false;
};

}  // namespace sheen::spirv
