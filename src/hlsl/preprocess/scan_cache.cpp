#include "hlsl/preprocess/scan_cache.h"

#include <algorithm>

#include "hlsl/preprocess/scanner.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kMostScannedTokens = 1 << 20;
constexpr size_t kMostScannedNames = 1 << 15;

bool ends_plain_text(const Token& token) {
  return token.kind == TokenKind::End || (token.kind == TokenKind::Hash && token.flags.has(TokenFlag::StartsLine));
}

bool is_watched(const Token& token) {
  return token.kind == TokenKind::Identifier && token.identifier->role == RunRole::Watched;
}

// Comparing a text is several times as fast as hashing all of it.
uint64_t hash_sample(std::string_view text) {
  constexpr size_t kSample = 1024;
  return hash_mix(std::hash<std::string_view>{}(text.substr(0, kSample)), text.size());
}

TokenRun* run_at(const ScannedText& text, uint32_t start) {
  const auto starts_there = [&](const TokenRun* run) { return run && run->start == start; };
  return text.latest && starts_there(text.latest->next) ? text.latest->next
                                                        : text.runs.find(hash_mix(0, start), starts_there);
}

const TokenRun* make_latest(ScannedText& text, TokenRun* run) {
  if (text.latest) text.latest->next = run;
  return text.latest = run;
}

}  // namespace

ScannedText* ScanCache::keep(std::string_view text, std::optional<Digest> file) {
  ScannedText* kept = intern(text);
  if (kept && file) texts_by_file_.emplace(*file, kept);
  return kept;
}

ScannedText* ScanCache::find_file(Digest file) const {
  const auto found = texts_by_file_.find(file);
  return found == texts_by_file_.end() ? nullptr : found->second;
}

ScannedText* ScanCache::intern(std::string_view text) {
  const uint64_t hash = hash_sample(text);
  if (ScannedText* known = texts_by_sample_.find(hash, [&](const ScannedText* it) { return it->text == text; }))
    return known;
  if (text.size() + kScanPadding > kTextRoom - room_used_) return nullptr;
  char* const copy = room_.get() + room_used_;
  std::fill_n(std::copy(text.begin(), text.end(), copy), kScanPadding, '\0');
  room_used_ += text.size() + kScanPadding;
  texts_.push_back({{copy, text.size()}});
  texts_by_sample_.insert(hash, &texts_.back());
  return &texts_.back();
}

void ScanCache::watch(Identifier* name) {
  if (std::exchange(name->role, RunRole::Watched) == RunRole::Inside) ++revision_;
}

void ScanCache::forget_macros() {
  for (Identifier* name : macros_) name->macro = nullptr;
  macros_.clear();
}

const TokenRun* ScanCache::find_run(ScannedText& text, uint32_t start) const {
  TokenRun* run = run_at(text, start);
  if (!run || (run->revision != revision_ && std::any_of(run->tokens, run->tokens + run->count, is_watched)))
    return nullptr;
  run->revision = revision_;
  return make_latest(text, run);
}

const TokenRun* ScanCache::add_run(ScannedText& text, uint32_t start, uint32_t end, Tokens tokens) {
  const Tokens inside = tokens_.copy(tokens.first(tokens.size() - 1));
  for (const Token& token : inside) {
    if (token.kind == TokenKind::Identifier) token.identifier->role = RunRole::Inside;
  }
  TokenRun* run = run_at(text, start);
  if (!run) text.runs.insert(hash_mix(0, start), run = runs_.make<TokenRun>());
  *run = {start, end, revision_, static_cast<uint16_t>(inside.size()), inside.data(), tokens.back()};
  token_count_ += tokens.size() + sizeof(TokenRun) / sizeof(Token);
  return make_latest(text, run);
}

bool ScanCache::is_crowded() const {
  return room_used_ > kTextRoom / 2 || token_count_ > kMostScannedTokens ||
         identifiers.all().size() > kMostScannedNames;
}

Token* unpack_run(const Token& run, Token* const out) {
  const TokenFlags packing = run.flags & TokenFlags{TokenFlag::PackRowMajor, TokenFlag::PackColumnMajor};
  const Token whole = run;  // It cannot alias what is written.
  for (size_t i = 0; i < whole.length; ++i) {
    out[i] = whole.run[i];
    out[i].flags.add(packing);
    out[i].loc.offset += whole.loc.offset;
  }
  out->flags.add(whole.flags);  // With the spacing that an empty macro left.
  return out + whole.length;
}

Scanner::Scanner(ScanContext& context, ScannedText& scanned, SourceLoc start) : Scanner(context, scanned.text, start) {
  scanned_ = &scanned;
}

// Tokens depend only on the text and on where scanning starts. Which watched names are macros is asked anew each time.
Token* Scanner::recall_plain(Token* out, Token* const end) {
  while (end - out >= 2) {
    const TokenRun* run = context_->cache->find_run(*scanned_, offset());
    if (!run) run = scan_run();
    if (!run) break;
    if (run->count != 0) {
      *out = {TokenKind::Run, {}, run->count, start_};
      out++->run = run->tokens;
    }
    *out = run->last;
    out->loc.offset += start_.offset;
    cursor_ = begin_ + run->end;
    if (out->kind == TokenKind::Identifier ? out->identifier->macro != nullptr : ends_plain_text(*out)) return out;
    ++out;
  }
  return scan_plain(out, end);
}

// None if the next token cannot be kept: it has an error, or it was spliced and so lies outside the text.
const TokenRun* Scanner::scan_run() const {
  SmallVector<Token, kLongestRun> tokens;
  uint32_t end = 0;
  for (Scanner ahead = *this; tokens.size() < kLongestRun;) {
    Token token = ahead.next();
    if (context_->diagnostics.has_errors() || (token.is_spelled() && !context_->cache->holds(token.characters))) break;
    token.loc.offset -= start_.offset;
    tokens.push_back(token);
    end = ahead.offset();
    if (ends_plain_text(token) || is_watched(token)) break;
  }
  return tokens.empty() ? nullptr : context_->cache->add_run(*scanned_, offset(), end, tokens);
}

}  // namespace sheen::hlsl
