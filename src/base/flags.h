// A set of the enumerators of one enum, which number its bits.
#pragma once

#include <cstdint>

namespace sheen {

template <class Enum, class Bits = uint32_t>
class Flags {
 public:
  constexpr Flags() = default;
  template <class... More>
  constexpr Flags(Enum first, More... more)  // NOLINT(google-explicit-constructor): a flag is a set of one.
      : bits_(static_cast<Bits>((bit(first) | ... | bit(more)))) {}

  constexpr bool has(Enum flag) const { return (bits_ & bit(flag)) != 0; }
  constexpr bool has_any(Flags others) const { return (bits_ & others.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr Bits bits() const { return bits_; }

  constexpr void add(Flags others) { bits_ |= others.bits_; }
  constexpr void remove(Flags others) { bits_ &= static_cast<Bits>(~others.bits_); }
  constexpr Flags operator|(Flags others) const {
    others.add(*this);
    return others;
  }
  constexpr Flags operator&(Flags others) const {
    others.bits_ &= bits_;
    return others;
  }
  constexpr bool operator==(const Flags&) const = default;

 private:
  static constexpr Bits bit(Enum flag) { return static_cast<Bits>(Bits{1} << static_cast<unsigned>(flag)); }

  Bits bits_ = 0;
};

}  // namespace sheen
