#include "tests/fuzz/mutations.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <vector>

namespace sheen::fuzz {
namespace {

using Pieces = std::vector<std::string_view>;

enum class TokenClass : uint8_t { Blank, Word, Number, Value, Mark };

TokenClass class_of(unsigned char first) {
  if (std::isspace(first) != 0) return TokenClass::Blank;
  if (std::isdigit(first) != 0) return TokenClass::Number;
  if (std::isalpha(first) != 0 || first == '_') return TokenClass::Word;
  return std::string_view("%@$").find(static_cast<char>(first)) != std::string_view::npos ? TokenClass::Value
                                                                                          : TokenClass::Mark;
}

Pieces tokens_of(std::string_view text) {
  const auto continues = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  Pieces tokens;
  while (!text.empty()) {
    const TokenClass kind = class_of(text[0]);
    const bool is_single = kind == TokenClass::Blank || kind == TokenClass::Mark;
    const size_t size = is_single ? 1 : std::find_if_not(text.begin() + 1, text.end(), continues) - text.begin();
    if (kind != TokenClass::Blank) tokens.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return tokens;
}

Pieces lines_of(std::string_view text) {
  Pieces lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

// A few pieces in a row.
std::string_view pick_run(const Pieces& pieces, Random& random) {
  const size_t first = random.below(pieces.size());
  const size_t most = random.below(6) + 1;
  const std::string_view last = pieces[std::min(first + random.below(most), pieces.size() - 1)];
  return {pieces[first].data(), last.data() + last.size()};
}

std::string token_like(std::string_view old, const Pieces& tokens, Random& random) {
  const TokenClass kind = class_of(old[0]);
  if (kind == TokenClass::Number && random.below(2) == 0) return std::to_string(random.number(old[0] - '0'));
  Pieces alike;
  std::ranges::copy_if(tokens, std::back_inserter(alike), [&](std::string_view it) { return class_of(it[0]) == kind; });
  return std::string(random.pick(alike.empty() ? tokens : alike));
}

}  // namespace

uint32_t Random::number(uint32_t old) {
  constexpr uint32_t kEdges[] = {0, 32, 64, 255, 256, 65535, 65536, INT32_MAX, 1U << 31, UINT32_MAX - 1, UINT32_MAX};
  switch (below(4)) {
    case 0: return old + below(5) - 2;
    case 1: return below(8);
    case 2: return below(320);
    default: return pick(kEdges);
  }
}

void mutate_text(std::string& text, std::string_view other, Random& random) {
  const bool is_by_lines = random.below(4) == 0;
  const auto split = is_by_lines ? lines_of : tokens_of;
  const Pieces own = split(text);
  const Pieces donors = random.below(2) == 0 ? own : split(other);
  if (own.empty() || donors.empty()) return mutate_bytes(text, random);

  std::string_view old = random.pick(own);
  std::string replacement;
  if (!is_by_lines && random.below(4) != 0) {
    replacement = token_like(old, donors, random);
  } else {
    old = random.below(2) == 0 ? old.substr(0, 0) : pick_run(own, random);
    if (old.empty() || random.below(2) == 0) replacement = pick_run(donors, random);
    if (!is_by_lines) replacement += ' ';
  }
  text.replace(old.data() - text.data(), old.size(), replacement);
}

void mutate_bytes(std::string& bytes, Random& random) {
  uint32_t word = 0;
  if (bytes.size() < sizeof word) return bytes.push_back(static_cast<char>(random.below(256)));
  const uint32_t choice = random.below(16);
  if (choice == 0) return bytes.resize(random.below(bytes.size()));
  if (choice < 8) {
    char& byte = random.pick(bytes);
    byte = static_cast<char>(byte ^ 1 << random.below(8));
    return;
  }
  char* const place = &bytes[random.below(bytes.size() / sizeof word) * sizeof word];
  std::memcpy(&word, place, sizeof word);
  word = random.number(word);
  std::memcpy(place, &word, sizeof word);
}

}  // namespace sheen::fuzz
