#include "dxil/read/list/listing.h"

#include <algorithm>

#include "dxil/read.h"
#include "dxil/read/description.h"

namespace sheen::dxil {

std::string listing(std::string_view bytes, Diagnostics& diagnostics) {
  const Container container(bytes, diagnostics);
  const Program program = read_program(bitcode_of(container.program()));
  const std::optional<Program> reflection = container.reflection();
  std::string text = lister::describe_parts(container);
  if (Node(program, "dx.version")) text += lister::describe_metadata(program, reflection ? *reflection : program);
  text += lister::print_module(program);
  container.check_digest(Severity::Warning);
  return text;
}

std::string_view lister::nth_word(std::string_view words, uint64_t index, std::string_view otherwise) {
  for (; index > 0 && !words.empty(); --index) words.remove_prefix(std::min(words.find(' '), words.size() - 1) + 1);
  const std::string_view word = words.substr(0, words.find(' '));
  return word.empty() || word == "-" ? otherwise : word;
}

std::string lister::mask_letters(uint32_t mask, std::string_view gap) {
  constexpr std::string_view kLetters = "xyzw";
  std::string letters;
  for (size_t i = 0; i < kLetters.size(); ++i) letters += (mask >> i & 1) != 0 ? kLetters.substr(i, 1) : gap;
  return letters;
}

}  // namespace sheen::dxil
