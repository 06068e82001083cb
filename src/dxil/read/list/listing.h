// The pieces of a listing, in DXC's layout: comments on the parts, comments on the metadata, and LLVM 3.7's text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "dxil/read/container.h"

namespace sheen::dxil::lister {

// Nested types and constants can spell out to far more than any container holds.
inline constexpr size_t kLongestText = size_t{1} << 26;

std::string describe_parts(const Container& container);
std::string describe_metadata(const Program& program, const Program& reflection);
std::string describe_buffers(const Program& reflection);
std::string print_module(const Program& program);
// What follows a call of a dx.op: its name and those of its operands. `arguments` start with the opcode.
std::string describe_call(const Program& program, bitcode::Operands arguments);

// One of a list of words that a space separates, in which `-` is a gap.
std::string_view nth_word(std::string_view words, uint64_t index, std::string_view otherwise = "invalid");

// As in "xz", with `gap` for each of the others.
std::string mask_letters(uint32_t mask, std::string_view gap);

}  // namespace sheen::dxil::lister
