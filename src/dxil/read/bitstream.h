// Walks the blocks and records of LLVM's bitstream.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dxil/bitcode/codes.h"
#include "dxil/read/input.h"

namespace sheen::dxil {

class BitstreamReader {
 public:
  explicit BitstreamReader(const Input& input);

  // Moves to the next entry of the current block, and leaves the block if there is none. An entry that is a block is
  // skipped, unless it is entered.
  bool next();
  bool is_block() const { return is_block_; }
  void enter();
  // Likewise, past any blocks.
  bool next_record();

  template <class Code>
  Code code() const {
    return static_cast<Code>(code_);
  }
  std::span<const uint64_t> fields() const { return fields_; }
  // A record that lacks the field is damaged.
  uint64_t field(size_t index) const;
  uint32_t offset() const { return entry_offset_; }
  // Counts what is made or copied. A few bits can name something large again and again, so the total is held in
  // proportion to the input.
  void spend(uint64_t items);

  template <class... Arguments>
  [[noreturn]] void fail(std::string_view pattern, const Arguments&... arguments) const {
    input_.fail(entry_offset_, pattern, arguments...);
  }

 private:
  enum class Encoding : uint8_t { Literal, Fixed, Variable, Array, Char6, Blob };
  struct Form {
    Encoding encoding;
    uint64_t value = 0;
  };
  using Abbreviation = std::vector<Form>;
  using Forms = std::span<const Form>;
  struct Scope {
    uint32_t width = 2;
    uint64_t end = 0;  // In bits.
    std::vector<Abbreviation> abbreviations;
  };
  struct SharedAbbreviation {
    uint64_t block;
    Abbreviation forms;
  };

  uint64_t fixed(uint32_t width);
  uint64_t variable(uint32_t width);
  uint64_t count(uint64_t items) const;
  uint64_t scalar(const Form& form);
  void align();
  void read_block_header();
  void read_information();
  Abbreviation read_abbreviation();
  void read_record(Forms forms);

  Input input_;
  uint64_t position_ = 0;  // In bits.
  uint64_t items_spent_ = 0;
  std::vector<Scope> scopes_;
  std::vector<SharedAbbreviation> shared_;

  uint32_t entry_offset_ = 0;
  bool is_block_ = false;
  Scope block_;
  uint8_t code_ = 0;
  std::vector<uint64_t> fields_;
};

}  // namespace sheen::dxil
