#pragma once

#include <vector>

#include "ir/code.h"

namespace sheen::passes {

// Finds the `end` of each region, so that a pass can step over it.
class RegionEnds {
 public:
  explicit RegionEnds(const ir::Code& code) : ends_(code.size()) {
    for (const ir::ValueId id : code.ids()) {
      if (code[id].op == ir::Op::End) ends_[code[id][0].index] = id;
    }
  }

  ir::ValueId operator[](ir::ValueId label) const { return ends_[label.index]; }

 private:
  std::vector<ir::ValueId> ends_;
};

}  // namespace sheen::passes
