// A function's instructions. One can be inserted late, at an earlier position.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "spirv/binary/words.h"

namespace sheen::spirv {

class Body {
 public:
  // While it lives, instructions go to `position`, after those that were inserted there before.
  class Detour {
   public:
    Detour(Body& body, uint32_t position) : body_(body), outer_(std::exchange(body.detour_, position)) {}
    Detour(const Detour&) = delete;
    Detour& operator=(const Detour&) = delete;
    ~Detour() { body_.detour_ = outer_; }

   private:
    Body& body_;
    uint32_t outer_;
  };

  void reserve(uint32_t words);
  void add(spv::Op op, Operands operands = {}) { destination().add(op, operands); }
  void add_value(spv::Op op, Word result, Operands operands) { destination().add_value(op, result, operands); }

  // Insertions move no position.
  uint32_t end() const { return main_.size(); }
  void patch(uint32_t position, Word word) { main_[position] = word; }

  uint32_t size() const { return main_.size() + inserted_.size(); }
  bool has_overflowed() const { return main_.has_overflowed() || inserted_.has_overflowed(); }
  void append_to(std::vector<Word>& out);

 private:
  static constexpr uint32_t kNoDetour = UINT32_MAX;

  Words& destination() {
    if (detour_ == kNoDetour) return main_;
    insertions_.push_back(uint64_t{detour_} << 32 | inserted_.size());
    return inserted_;
  }

  Words main_;
  Words inserted_;
  std::vector<uint64_t> insertions_;  // A position in `main_`, above that of one instruction in `inserted_`.
  uint32_t detour_ = kNoDetour;
};

}  // namespace sheen::spirv
