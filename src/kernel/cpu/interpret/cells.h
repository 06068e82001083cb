// Gives each value a cell, and gives that to another once the value is dead, so that a packet stays in the cache.
#pragma once

#include <vector>

#include "kernel/cpu/interpret/step.h"

namespace sheen::kernel::cpu {

class Cells {
 public:
  Cells(const ir::Module& module, std::vector<std::byte>& bytes)
      : module_(module), bytes_(bytes), constants_(module.constant_count()) {}

  // A function shares no cell with another, which may be its caller.
  void begin_function(const ir::Code& code);
  // Frees the temporaries, and the cells of the values that nothing after this instruction reads.
  void leave(ir::ValueId id);

  // A local value's is taken when it is first asked for.
  Cell operator[](ir::ValueId value);
  Cell temporary(uint32_t size);
  // One that is never freed.
  Cell keep(const void* contents, uint32_t size);
  Cell reserve(uint32_t size);

  uint32_t size_of(ir::TypeId type) const;

 private:
  struct Lease {
    Cell cell = 0;  // No value has the first.
    uint32_t size = 0;
  };
  struct Life {
    Lease lease;
    ir::ValueId last_use;
    ir::ValueId first_to_die;  // Of those whose last use this is.
    ir::ValueId next_to_die;
  };

  Lease take(uint32_t size);
  void give_back(Lease lease);
  Cell constant(ir::ValueId value);

  const ir::Module& module_;
  std::vector<std::byte>& bytes_;
  std::vector<Cell> constants_;
  const ir::Code* code_ = nullptr;
  Table<ir::ValueId, Life> lives_;
  std::vector<Lease> temporaries_;
  std::array<std::vector<Cell>, 16> free_;  // By the logarithm of their size.
};

}  // namespace sheen::kernel::cpu
