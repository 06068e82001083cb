// A module that nothing vouches for, indexed by id. Asking for what it does not hold is a fatal error.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/diagnostics.h"
#include "spirv/binary/words.h"

namespace sheen::spirv {

class Index {
 public:
  // One instruction, or what is left of one.
  class Record {
   public:
    Record(spv::Op op, std::span<const Word> operands, const Index& index)
        : op(op), operands_(operands), index_(&index) {}

    size_t size() const { return operands_.size(); }
    Word operator[](size_t position) const;
    std::string_view text(size_t position) const;
    Record from(size_t position) const;

    spv::Op op;

   private:
    std::span<const Word> operands_;
    const Index* index_;
  };

  // An id, or a member of one.
  struct Target {
    static constexpr Word kWhole = UINT32_MAX;
    Word id;
    Word member = kWhole;

    uint64_t key() const { return uint64_t{id} << 32 | member; }
  };

  Index(std::string_view bytes, Diagnostics& diagnostics);
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;

  Word version() const { return words_[1]; }
  const std::vector<Record>& records() const { return records_; }
  // Of a type, a constant or a variable.
  const Record& definition(Word id) const;
  std::optional<Word> constant(Word id) const;
  std::string_view name(Target target) const;
  // Its operands.
  std::optional<Record> decoration(Target target, spv::Decoration kind) const;
  std::optional<Word> number(Target target, spv::Decoration kind) const;
  bool has(Target target, spv::Decoration kind) const { return decoration(target, kind).has_value(); }

  [[noreturn]] void fail(std::string_view reason) const;

 private:
  void note(const Record& record);

  Diagnostics& diagnostics_;
  std::vector<Word> words_;
  std::vector<Record> records_;
  std::unordered_map<Word, Record> definitions_;
  std::unordered_map<uint64_t, std::string_view> names_;
  std::unordered_map<uint64_t, std::vector<Record>> decorations_;
};

}  // namespace sheen::spirv
