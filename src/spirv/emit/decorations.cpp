#include "spirv/emit/decorations.h"

namespace sheen::spirv {

void write_decoration(Assembler& out, const ir::SpirvDecoration& decoration, Word target,
                      std::optional<uint32_t> member) {
  using enum spv::Op;
  if (member && decoration.are_ids) return;  // SPIR-V has no such instruction.
  OperandList operands{target};
  if (member) operands.push_back(*member);
  operands.push_back(decoration.kind);
  for (const uint32_t number : decoration.numbers) operands.push_back(decoration.are_ids ? out.u32(number) : number);
  if (!decoration.strings)
    return out.decorations.add(member ? OpMemberDecorate : decoration.are_ids ? OpDecorateId : OpDecorate, operands);
  // Each string begins on a word.
  std::string padded;
  for (const char letter : *decoration.strings) padded.append(letter == '\0' ? 4 - padded.size() % 4 : 1, letter);
  out.decorations.add(member ? OpMemberDecorateString : OpDecorateString, operands, padded);
}

}  // namespace sheen::spirv
