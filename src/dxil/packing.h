// Packs signature elements into rows of four columns. Stages from different compilers must link, so these give
// exactly DXC's places. An element that does not fit is left without a row.
#pragma once

#include <span>

#include "dxil/signature.h"

namespace sheen::dxil {

constexpr bool needs_row(const Element& element) {
  return element.meaning != Meaning::Unpacked && element.meaning != Meaning::UnpackedOperation;
}

// For the input assembler.
void pack_one_to_a_row(std::span<Element* const> elements);

// No element's place depends on those after it.
void pack_prefix_stable(std::span<Element* const> elements);

void pack_optimized(std::span<Element* const> elements);

// The first element whose place, which lifting gave it, breaks a rule of packing. Null if there is none.
const Element* find_misplaced(const Signature& signature, uint32_t stream);

// Whether a pixel shader's inputs leave a component for the view's index.
bool has_room_for_view_id(const Signature& signature);

}  // namespace sheen::dxil
