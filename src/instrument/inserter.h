// The shape of the observing passes: a copy of a function, with code between its instructions that writes to a buffer.
#pragma once

#include <cstdint>
#include <vector>

#include "instrument/tools.h"

namespace sheen::instrument {

inline constexpr uint32_t kWordBytes = 4;
inline constexpr uint32_t kCountBytes = 8;

// A raw buffer that several passes share. It starts as zeros.
struct ToolBuffer {
  ir::GlobalId global;
  uint32_t size = 0;

  // Gives the offset of new room.
  uint32_t allocate(uint32_t bytes) { return (size += bytes) - bytes; }
};

ir::GlobalId tools_uav(ir::Module& module);

// The types of a value's scalars, in order. None if it holds anything else, or is too large to record.
std::vector<ir::Scalar> scalars_of(const ir::Types& types, ir::TypeId type);

// What is inserted has no location, so that a later pass can tell it from the shader's own code.
class Inserter {
 public:
  Inserter(ir::Module& module, ir::Function& function, ir::GlobalId buffer);
  Inserter(const Inserter&) = delete;
  virtual ~Inserter() = default;

  // Replaces the function's code.
  void run();

 protected:
  // These are given the old code's instructions, and only reachable ones.
  virtual void at_start() {}
  // A block is a run of instructions that a thread enters only at the first, and leaves only at the last.
  virtual void at_block(IdRange<ir::ValueId> /*block*/) {}
  virtual void before(ir::ValueId /*id*/, const ir::Instruction& /*it*/) {}
  virtual void after(ir::ValueId /*id*/, const ir::Instruction& /*it*/) {}

  ir::Type old_type(ir::ValueId old) const { return types_[module_.definition(code_, old).type]; }
  ir::ValueId u32(uint32_t value) { return module_.u32(value); }
  ir::ValueId with(ir::Op op, ir::ValueId value, uint32_t constant) {
    return builder_.binary(op, value, u32(constant));
  }

  // The buffer's words, by their byte offsets.
  ir::ValueId word_at(ir::ValueId offset);
  ir::ValueId atomic(ir::Op op, ir::ValueId offset, ir::ValueId value);
  // Gives the offset after them.
  ir::ValueId store_words(ir::ValueId offset, ir::Values words);
  // Adds to a count of 64 bits.
  void add_to_count(ir::ValueId offset, ir::ValueId amount);
  // See log.h.
  void append_record(uint32_t log, uint32_t log_bytes, uint32_t site, ir::Values words);

  ir::ValueList leaves_of(ir::ValueId value);
  // A scalar takes one word, or two with the low one first. A narrow one is widened.
  void append_words(ir::ValueList& words, ir::ValueId scalar, bool is_signed = false);

  ir::Module& module_;
  ir::Types& types_;
  ir::Function& function_;
  const ir::Code& code_;
  ir::Builder builder_;
  ir::Rewriter copies_;

 private:
  ir::GlobalId buffer_;
};

}  // namespace sheen::instrument
