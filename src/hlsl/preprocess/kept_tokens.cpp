#include "hlsl/preprocess/kept_tokens.h"

#include <cassert>

#include "base/limits.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kBlockTokens = TokenSource::kBatch;  // At most.
constexpr size_t kTokensAsked = 4096;
constexpr size_t kMostKeptTokens = 1 << 21;  // A longer source is better streamed.
constexpr size_t kMostLiterals = 1 << 16;
static_assert(kLongestRun <= kBlockTokens);

}  // namespace

bool KeptTokens::fill(Preprocessor& preprocessor, Diagnostics& diagnostics, std::string_view entry_point,
                      Digest options_key) {
  Identifier* const entry_name = scans_.identifiers.intern(entry_point);
  scans_.watch(entry_name);  // So that no run hides it.
  entry_point_ = entry_name;
  filled_ = {options_key};
  prefixes_.assign(1, filled_);
  blocks_given_ = 0;
  const std::vector<Diagnostic>& messages = diagnostics.list();
  const size_t first_warning = messages.size();
  Digest pragmas;
  do {
    if (tokens_.size() < filled_.packed + kTokensAsked) tokens_.resize(filled_.packed + 2 * kTokensAsked);
    const size_t end = filled_.packed + preprocessor.read({&tokens_[filled_.packed], kTokensAsked});
    if (diagnostics.has_errors() || messages.size() >= limits::kWarnings || preprocessor.needs_streaming() ||
        filled_.unpacked > kMostKeptTokens)
      return false;

    // The directives before this batch may have left more than tokens.
    if (pragmas != preprocessor.warning_pragmas()) {
      pragmas = preprocessor.warning_pragmas();
      begin_block_with(pragmas.hex());
    }
    for (; first_warning + filled_.warnings != messages.size(); ++filled_.warnings) {
      const Diagnostic& it = messages[first_warning + filled_.warnings];
      const int kind = it.warning ? static_cast<int>(*it.warning) : -1;
      begin_block_with(format("{} {} {} {}", name_of(it.severity), kind, it.loc.offset, it.message));
    }
    for (; filled_.packed != end; ++filled_.packed) {
      const Token& token = tokens_[filled_.packed];
      const size_t size = token.kind == TokenKind::Run ? token.length : 1;
      if (filled_.unpacked + size > prefixes_.back().unpacked + kBlockTokens) end_block();
      filled_.unpacked += size;
    }
  } while (tokens_[filled_.packed - 1].kind != TokenKind::End);
  filled_.key = filled_.key.then(entry_point);
  end_block();
  warnings_ = diagnostics.withdraw_from(first_warning);
  return true;
}

void KeptTokens::begin_block_with(std::string_view event) {
  if (filled_.packed != prefixes_.back().packed) end_block();
  filled_.key = filled_.key.then(event);
}

void KeptTokens::end_block() {
  const std::span<Token> block = std::span(tokens_).first(filled_.packed).subspan(prefixes_.back().packed);
  bool names_entry_point = false;
  // Makes equal tokens equal in every byte, and frees them from the source's text.
  for (Token& token : block) {
    if (token.kind > TokenKind::Unknown || token.kind == TokenKind::End) token.characters = nullptr;
    if (token.is_spelled() && !scans_.holds(token.characters))
      token.characters = literals_.intern(token.text())->text.data();
    names_entry_point |= token.identifier == entry_point_;
  }
  filled_.key = filled_.key.then({reinterpret_cast<const char*>(block.data()), block.size_bytes()});
  // The checker only compares the entry point with names that it has read.
  if (names_entry_point) filled_.key = filled_.key.then(entry_point_->text);
  prefixes_.push_back(filled_);
}

size_t KeptTokens::read(std::span<Token> tokens) {
  assert(tokens.size() >= kBlockTokens);
  const Prefix& before = prefixes_[blocks_given_];
  const Prefix& after = prefixes_[++blocks_given_];
  for (size_t i = before.warnings; i != after.warnings; ++i) reader_.repeat(warnings_[i]);
  Token* out = tokens.data();
  for (const Token& token : std::span(tokens_).first(after.packed).subspan(before.packed)) {
    if (token.kind == TokenKind::Run) {
      out = unpack_run(token, out);
    } else {
      *out++ = token;
    }
  }
  return after.unpacked - before.unpacked;
}

bool KeptTokens::is_crowded() const { return literals_.all().size() > kMostLiterals; }

}  // namespace sheen::hlsl
