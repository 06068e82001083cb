// LLVM's bitstream: fields of any width, packed into words from the low bit up, in blocks that know their length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "dxil/bitcode/codes.h"

namespace sheen::dxil::bitcode {

// One field of an abbreviation. The field after an Array describes its elements.
struct FieldForm {
  enum Kind : uint8_t { Literal, Fixed, Variable, Array };
  Kind kind;
  uint32_t value = 0;  // A Literal's value, or a width.
};

class BitstreamWriter {
 public:
  static constexpr uint32_t kFirstAbbreviation = 4;

  explicit BitstreamWriter(size_t expected_words) { words_.reserve(expected_words); }

  // `width` is at most 32.
  void fixed(uint64_t value, uint32_t width) {
    pending_ |= value << pending_bits_;
    pending_bits_ += width;
    if (pending_bits_ >= 32) {
      words_.push_back(static_cast<uint32_t>(pending_));
      pending_ >>= 32;
      pending_bits_ -= 32;
    }
  }
  void variable(uint64_t value, uint32_t width) {
    const uint64_t more = uint64_t{1} << (width - 1);
    for (; value >= more; value >>= width - 1) fixed((value & (more - 1)) | more, width);
    fixed(value, width);
  }
  // The same as `variable(value, 6)`, without a branch to mispredict for the values that most operands have.
  void field(uint64_t value) {
    if (value >= 1U << 15) return variable(value, 6);
    const uint32_t second = value >= 1U << 5 ? 1 : 0;
    const uint32_t third = value >= 1U << 10 ? 1 : 0;
    const uint64_t chunks = (value & 0x1f) | (value & 0x3e0) << 1 | (value & 0x7c00) << 2;
    fixed(chunks | second << 5 | third << 11, 6 + 6 * (second + third));
  }
  // The contents of an array of eight-bit fields.
  void bytes(std::string_view text) {
    field(text.size());
    for (const char c : text) fixed(static_cast<uint8_t>(c), 8);
  }

  void begin_entry(uint32_t abbreviation) { fixed(abbreviation, depth_ == 0 ? 2 : kAbbreviationWidth); }
  // An unabbreviated record, whose `count` fields must follow.
  template <class Code>
  void begin_record(Code code, size_t count) {
    begin_entry(kUnabbreviated);
    field(static_cast<uint64_t>(code));
    field(count);
  }
  template <class Code>
  void record(Code code, std::initializer_list<uint64_t> fields) {
    begin_record(code, fields.size());
    for (const uint64_t value : fields) field(value);
  }
  // A block's abbreviations are numbered from kFirstAbbreviation.
  void abbreviate(std::initializer_list<FieldForm> forms) {
    begin_entry(kDefineAbbreviation);
    variable(forms.size(), 5);
    for (const FieldForm& form : forms) {
      fixed(form.kind == FieldForm::Literal ? 1 : 0, 1);
      if (form.kind != FieldForm::Literal) fixed(form.kind, 3);
      if (form.kind != FieldForm::Array) variable(form.value, form.kind == FieldForm::Literal ? 8 : 5);
    }
  }

  template <class WriteContents>
  void block(BlockCode code, WriteContents write_contents) {
    begin_entry(kEnterBlock);
    variable(static_cast<uint64_t>(code), 8);
    variable(kAbbreviationWidth, 4);
    align();
    words_.push_back(0);
    const size_t start = words_.size();
    ++depth_;
    write_contents();
    begin_entry(kEndBlock);
    --depth_;
    align();
    words_[start - 1] = static_cast<uint32_t>(words_.size() - start);
  }

  std::vector<uint32_t> finish() { return std::move(words_); }

 private:
  enum : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kUnabbreviated };
  static constexpr uint32_t kAbbreviationWidth = 3;

  void align() { fixed(0, (32 - pending_bits_) % 32); }

  std::vector<uint32_t> words_;
  uint64_t pending_ = 0;
  uint32_t pending_bits_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace sheen::dxil::bitcode
