#include "spirv/binary/body.h"

#include <algorithm>

namespace sheen::spirv {

void Body::reserve(uint32_t words) {
  main_.reserve(words);
  inserted_.reserve(words / 2);
  insertions_.reserve(words / 8);
}

void Body::append_to(std::vector<Word>& out) {
  std::ranges::sort(insertions_);
  const Word* main = main_.words().data();
  uint32_t copied = 0;
  for (const uint64_t insertion : insertions_) {
    const auto position = static_cast<uint32_t>(insertion >> 32);
    out.insert(out.end(), main + copied, main + position);
    copied = position;
    const Word* instruction = &inserted_[static_cast<uint32_t>(insertion)];
    out.insert(out.end(), instruction, instruction + (*instruction >> spv::WordCountShift));
  }
  out.insert(out.end(), main + copied, main + main_.size());
}

}  // namespace sheen::spirv
