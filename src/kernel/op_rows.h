// A back end's table of what some operations mean to it.
#pragma once

#include <algorithm>

#include "ir/ops.h"

namespace sheen::kernel {

template <class Meaning>
struct Row {
  ir::Op op;
  Meaning meaning;
};

template <class Meaning, size_t kSize>
const Meaning* find(const Row<Meaning> (&rows)[kSize], ir::Op op) {
  const Row<Meaning>* row = std::ranges::find(rows, op, &Row<Meaning>::op);
  return row == std::end(rows) ? nullptr : &row->meaning;
}

}  // namespace sheen::kernel
