#include "spirv/binary/words.h"

namespace sheen::spirv {
namespace {

Word* put(Word* to, std::span<const Operand> operands) {
  for (const Operand operand : operands) *to++ = operand.bits;
  return to;
}

}  // namespace

Word* Words::begin(spv::Op op, size_t operand_count) {
  const size_t count = operand_count + 1;
  const size_t first = words_.size();
  if (count > UINT16_MAX) has_overflowed_ = true;
  words_.resize(first + count);
  words_[first] = static_cast<Word>(count) << spv::WordCountShift | static_cast<Word>(op);
  return words_.data() + first + 1;
}

void Words::add(spv::Op op, Operands operands) { put(begin(op, operands.size()), operands); }

void Words::add(spv::Op op, Operands before, std::string_view text, Operands after) {
  const size_t text_words = text.size() / 4 + 1;
  Word* to = put(begin(op, before.size() + text_words + after.size()), before);
  for (size_t i = 0; i < text.size(); ++i) to[i / 4] |= Word{static_cast<uint8_t>(text[i])} << (i % 4 * 8);
  put(to + text_words, after);
}

void Words::add_value(spv::Op op, Word result, Operands operands) {
  Word* to = begin(op, operands.size() + 1);
  to[0] = operands[0].bits;
  to[1] = result;
  put(to + 2, operands.subspan(1));
}

}  // namespace sheen::spirv
