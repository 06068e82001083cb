#include "dxil/read/input.h"

#include <algorithm>

namespace sheen::dxil {

Input Input::slice(size_t offset, size_t size, std::string_view what) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    fail(std::min(offset, bytes_.size()), "{} runs past the end, at offset {}", what, start_ + bytes_.size());
  }
  Input slice = *this;
  slice.bytes_ = bytes_.substr(offset, size);
  slice.start_ += offset;
  return slice;
}

Input Input::as_part(std::string_view code) const {
  Input part = *this;
  part.part_ = code;
  return part;
}

uint32_t Input::byte(size_t offset) const { return static_cast<uint8_t>(slice(offset, 1, "a field").bytes_[0]); }

uint32_t Input::word(size_t offset) const {
  uint32_t word = 0;
  slice(offset, sizeof word, "a field").bytes_.copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

std::string_view Input::text(size_t offset) const {
  return slice(offset, bytes_.find('\0', offset) - offset, "a name").bytes_;
}

void Input::refuse(size_t offset, std::string_view what) const {
  diagnostics_->fatal({}, "{} has {} at offset {}, which Sheen cannot read yet", name(), what, start_ + offset);
}

std::string Input::name() const {
  if (part_.empty()) return "the container";
  std::string code(part_);
  std::ranges::replace_if(
      code, [](char c) { return c < ' ' || c > '~'; }, '?');
  return format("the {} part", code);
}

}  // namespace sheen::dxil
