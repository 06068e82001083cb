#include "hlsl/preprocess/scan_cache.h"

#include <algorithm>

#include "hlsl/preprocess/scanner.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kLongestRun = 4096;
constexpr size_t kMostScannedTokens = 1 << 20;
constexpr size_t kMostScannedNames = 1 << 15;

bool ends_plain_text(const Token& token) {
  return token.kind == TokenKind::End || (token.kind == TokenKind::Hash && token.flags.has(TokenFlag::StartsLine));
}

uint64_t hash_place(uint32_t offset) { return hash_mix(0, offset); }

}  // namespace

ScannedText* ScanCache::keep(std::string_view text) {
  const Digest key = digest_of(text);
  if (const auto found = texts_.find(key); found != texts_.end()) return &found->second;
  if (text.size() + kScanPadding > kTextRoom - room_used_) return nullptr;
  char* const copy = room_.get() + room_used_;
  std::fill_n(std::copy(text.begin(), text.end(), copy), kScanPadding, '\0');
  room_used_ += text.size() + kScanPadding;
  return &(texts_[key] = {{copy, text.size()}});
}

const TokenRun* ScanCache::add_run(ScannedText& text, const TokenRun& run) {
  const std::span<const uint32_t> ends{run.ends, run.tokens.size()};
  const TokenRun* kept = runs_.make<TokenRun>(run.start, runs_.copy(run.tokens), runs_.copy(ends).data());
  text.runs.insert(hash_place(run.start), kept);
  token_count_ += run.tokens.size() + sizeof(TokenRun) / sizeof(Token);
  return kept;
}

bool ScanCache::is_crowded() const {
  return room_used_ > kTextRoom / 2 || token_count_ > kMostScannedTokens ||
         identifiers.all().size() > kMostScannedNames;
}

Scanner::Scanner(ScanContext& context, ScannedText& scanned, SourceLoc start) : Scanner(context, scanned.text, start) {
  scanned_ = &scanned;
}

// Tokens depend only on the text and on where scanning starts. Which names are macros is asked anew each time.
Token* Scanner::recall_plain(Token* out, Token* const end) {
  static constexpr Identifier kNoName;
  while (out != end) {
    TokenRun run = scanned_->rest;
    if (run.start != cursor_ - begin_ || run.tokens.empty()) run = find_run();
    if (run.tokens.empty()) return scan_plain(out, end);

    const size_t most = std::min<size_t>(run.tokens.size(), end - out);
    const uint32_t base = start_.offset;
    size_t count = 0;
    bool is_macro = false;
    for (; count < most && !is_macro; ++count) {
      const Token token = run.tokens[count];
      out[count] = token;
      out[count].loc.offset = token.loc.offset + base;
      const Identifier* const names[] = {&kNoName, token.identifier};  // A branch here would seldom be foreseen.
      is_macro = names[token.kind == TokenKind::Identifier ? 1 : 0]->macro != nullptr;
    }
    cursor_ = begin_ + run.ends[count - 1];
    scanned_->rest = {run.ends[count - 1], run.tokens.subspan(count), run.ends + count};
    out += count;
    if (is_macro || ends_plain_text(out[-1])) return out - 1;
  }
  return out;
}

// Empty if the next token cannot be kept: it has an error, or it was spliced and so lies outside the text.
TokenRun Scanner::find_run() const {
  const auto start = static_cast<uint32_t>(cursor_ - begin_);
  const auto starts_here = [&](const TokenRun* run) { return run->start == start; };
  if (const TokenRun* known = scanned_->runs.find(hash_place(start), starts_here)) return *known;

  TokenList tokens;
  SmallVector<uint32_t> ends;
  for (Scanner ahead = *this; tokens.size() < kLongestRun;) {
    Token token = ahead.next();
    if (context_->diagnostics.has_errors() || (token.is_spelled() && !context_->cache->holds(token.characters))) break;
    token.loc.offset -= start_.offset;
    tokens.push_back(token);
    ends.push_back(static_cast<uint32_t>(ahead.cursor_ - begin_));
    if (ends_plain_text(token) || (token.kind == TokenKind::Identifier && token.identifier->macro)) break;
  }
  return tokens.empty() ? TokenRun{} : *context_->cache->add_run(*scanned_, {start, tokens, ends.data()});
}

}  // namespace sheen::hlsl
