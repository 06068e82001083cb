// Bytes that nothing vouches for. Reading past their end is a fatal error that says where.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/diagnostics.h"

namespace sheen::dxil {

class Input {
 public:
  Input(std::string_view container, Diagnostics& diagnostics) : bytes_(container), diagnostics_(&diagnostics) {}

  std::string_view bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }
  Diagnostics& diagnostics() const { return *diagnostics_; }

  // Offsets count from the start of these bytes, and messages from that of the container.
  Input slice(size_t offset, size_t size, std::string_view what) const;
  Input as_part(std::string_view code) const;
  uint32_t byte(size_t offset) const;
  uint32_t word(size_t offset) const;
  std::string_view text(size_t offset) const;  // Up to a zero.

  template <class... Arguments>
  [[noreturn]] void fail(size_t offset, std::string_view pattern, const Arguments&... arguments) const {
    diagnostics_->fatal({}, "{} is damaged at offset {}: {}", name(), start_ + offset, format(pattern, arguments...));
  }
  // For what is legal, but beyond this reader.
  [[noreturn]] void refuse(size_t offset, std::string_view what) const;

 private:
  std::string name() const;

  std::string_view bytes_;
  std::string_view part_;
  size_t start_ = 0;
  Diagnostics* diagnostics_;
};

}  // namespace sheen::dxil
