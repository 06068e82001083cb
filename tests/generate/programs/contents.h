// Makes up a buffer's bytes. It lays them out by Direct3D's rules, without asking the compiler that is on trial.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/generate/programs/types.h"

namespace sheen::generate {

enum class Packing : uint8_t { Natural, Rows };  // The second is a constant buffer's.

class Contents {
 public:
  struct Part {
    const Type* type;
    uint32_t offset;
  };

  Contents(Packing packing, Random& random) : packing_(packing), random_(random) {}

  void append(const Type* type, bool is_row_major);

  const std::vector<uint8_t>& bytes() const { return bytes_; }
  // Each scalar, vector and struct.
  const std::vector<Part>& parts() const { return parts_; }

 private:
  void align(uint32_t alignment);
  void begin_row();
  void append_line(Scalar scalar, uint32_t count);

  Packing packing_;
  Random& random_;
  std::vector<uint8_t> bytes_;
  std::vector<Part> parts_;
};

}  // namespace sheen::generate
