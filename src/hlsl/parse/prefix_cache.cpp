#include "hlsl/parse/prefix_cache.h"

#include <algorithm>
#include <list>

#include "hlsl/parse/parser.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kBlockTokens = 256;         // Prefixes are whole blocks.
constexpr size_t kLeastBlocksGained = 16;    // A snapshot must spare more than it costs to take.
constexpr size_t kMostKeptTokens = 1 << 21;  // A longer source is better streamed.
constexpr size_t kMostLiterals = 1 << 16;
constexpr size_t kTreeRoom = 16 << 20;  // A larger tree has no snapshots.
constexpr size_t kMostSnapshotBytes = 32 << 20;
constexpr size_t kRememberedStops = 1 << 16;

}  // namespace

// All the tokens of one source, and a key for each of its prefixes.
class KeptTokens final : public TokenSource {
 public:
  explicit KeptTokens(const ScanCache& scans) : scans_(scans) {}

  // False if there are too many.
  bool fill(Preprocessor& preprocessor, const Identifier* entry_point, Digest options_key) {
    count_ = given_ = 0;
    keys_.assign(1, options_key);
    do {
      if (count_ >= kMostKeptTokens) return false;
      if (tokens_.size() < count_ + kBlockTokens) tokens_.resize(2 * (count_ + kBlockTokens));
      const std::span<Token> room = std::span(tokens_).subspan(count_, kBlockTokens - count_ % kBlockTokens);
      count_ += preprocessor.read(room);
      if (count_ % kBlockTokens == 0)
        keys_.push_back(key_after(std::span(tokens_).subspan(count_ - kBlockTokens, kBlockTokens), entry_point));
    } while (tokens_[count_ - 1].kind != TokenKind::End);
    whole_key_ =
        key_after(std::span(tokens_).first(count_).last(count_ % kBlockTokens), entry_point).then(entry_point->text);
    return true;
  }

  size_t read(std::span<Token> tokens) override {
    const size_t count = std::min({tokens.size(), kBlockTokens - given_ % kBlockTokens, count_ - given_});
    std::copy_n(tokens_.data() + given_, count, tokens.data());
    given_ += count;
    return count;
  }

  // By the number of blocks.
  const std::vector<Digest>& keys() const { return keys_; }
  Digest whole_key() const { return whole_key_; }
  // Zero after the last whole one.
  size_t blocks_given() const { return given_ % kBlockTokens == 0 ? given_ / kBlockTokens : 0; }
  void skip_blocks(size_t count) { given_ = count * kBlockTokens; }
  bool is_crowded() const { return literals_.all().size() > kMostLiterals; }

 private:
  // Makes equal tokens equal in every byte, and frees them from the source's text.
  Digest key_after(std::span<Token> block, const Identifier* entry_point) {
    bool names_entry_point = false;
    for (Token& token : block) {
      // Without branches, which would seldom be foreseen.
      const int is_spelled = token.is_spelled() ? 1 : 0;
      const int is_name = token.kind == TokenKind::Identifier ? 1 : 0;
      const int is_loose = scans_.holds(token.characters) ? 0 : 1;
      const char* const pointers[] = {nullptr, token.characters};
      token.characters = pointers[is_name | is_spelled];
      if ((is_spelled & is_loose) != 0) [[unlikely]]
        token.characters = literals_.intern(token.text())->text.data();
      names_entry_point |= token.identifier == entry_point;
    }
    const Digest key = keys_.back().then({reinterpret_cast<const char*>(block.data()), block.size_bytes()});
    // The checker only compares the entry point with names that it has read.
    return names_entry_point ? key.then(entry_point->text) : key;
  }

  const ScanCache& scans_;
  Identifiers literals_;  // Those that lie in no kept text.
  std::vector<Token> tokens_;
  size_t count_ = 0;
  size_t given_ = 0;
  std::vector<Digest> keys_;
  Digest whole_key_;
};

// Its parts refer to each other and to the tree by address. So a copy is only for keeping, until it is copied back to
// where the original was.
struct Parsing {
  Parsing(std::span<char> room, const LanguageOptions& options, Identifiers& identifiers, Diagnostics& diagnostics,
          TokenSource& tokens)
      : program{TreeArena(room)}, context(options, identifiers, program, diagnostics), parser(context, tokens) {}

  Program program;
  Context context;
  Parser parser;
};

struct Snapshot {
  size_t blocks;
  Digest key;
  Parsing parsing;
  std::string tree;  // Later source changes earlier nodes, as when it defines a prototype.
  std::vector<std::pair<Identifier*, Identifier>> names;

  size_t bytes() const { return tree.size() + names.size() * sizeof(names[0]); }
};

// The parser's diagnostics must keep their address, so those of each compile are lent to it.
class DiagnosticsLoan {
 public:
  DiagnosticsLoan(Diagnostics& lender, Diagnostics& borrower) : lender_(lender), borrower_(borrower) {
    std::swap(lender_, borrower_);
  }
  DiagnosticsLoan(const DiagnosticsLoan&) = delete;
  DiagnosticsLoan& operator=(const DiagnosticsLoan&) = delete;
  ~DiagnosticsLoan() { std::swap(lender_, borrower_); }

 private:
  Diagnostics& lender_;
  Diagnostics& borrower_;
};

class PrefixCache::State {
 public:
  explicit State(uint64_t generation) : generation_(generation) {}

  bool is_crowded() const { return scans_.is_crowded() || tokens_.is_crowded(); }
  Digest source_key() const {
    return tokens_.whole_key().then({reinterpret_cast<const char*>(&generation_), sizeof(generation_)});
  }
  size_t tokens_shared() const { return blocks_shared_ * kBlockTokens; }

  ScanCache& clear_names() {
    blocks_shared_ = 0;
    for (Identifier* name : identifiers_.all()) *name = {name->text};
    return scans_;
  }

  const Program& parse(Preprocessor& preprocessor, const LanguageOptions& options, Digest options_key,
                       Diagnostics& diagnostics) {
    const bool has_tokens = tokens_.fill(preprocessor, identifiers_.intern(options.entry_point), options_key);
    if (!has_tokens || diagnostics.has_errors()) diagnostics.fatal({}, "this source is not for sharing");
    const size_t earlier_messages = diagnostics.list().size();
    {
      const DiagnosticsLoan loan(diagnostics, diagnostics_);
      options_ = options;
      declare_keywords(identifiers_);
      parse_tokens();
    }
    // Alone, the preprocessor's warnings and the parser's would take turns.
    if (earlier_messages != 0 && diagnostics.list().size() != earlier_messages)
      diagnostics.fatal({}, "these warnings are out of order");
    return parsing_->program;
  }

 private:
  // A snapshot holds no warnings, so it is taken only while there are none.
  void parse_tokens() {
    const size_t earlier_messages = diagnostics_.list().size();
    const bool can_share = !diagnostics_.has_pragmas();  // They change warnings, and leave no tokens.
    if (!can_share || !resume()) parsing_.emplace(room(), options_, identifiers_, diagnostics_, tokens_);
    size_t wanted = last_common_stop();
    while (parsing_->parser.parse_next()) {
      const size_t blocks = tokens_.blocks_given();
      if (blocks == 0 || !can_share || diagnostics_.list().size() != earlier_messages) continue;
      stop_slot(blocks) = tokens_.keys()[blocks].high;
      if (blocks == wanted) take_snapshot(std::exchange(wanted, 0));
    }
    parsing_->parser.finish();
  }

  std::span<char> room() const { return {room_.get(), kTreeRoom}; }
  uint64_t& stop_slot(size_t blocks) { return stops_[tokens_.keys()[blocks].low % kRememberedStops]; }

  // The longest prefix that an earlier source had too, and with which its parser stood between two declarations.
  size_t last_common_stop() {
    for (size_t blocks = tokens_.keys().size() - 1; blocks >= blocks_shared_ + kLeastBlocksGained; --blocks) {
      if (stop_slot(blocks) == tokens_.keys()[blocks].high) return blocks;
    }
    return 0;
  }

  bool resume() {
    const std::vector<Digest>& keys = tokens_.keys();
    auto best = snapshots_.end();
    for (auto snapshot = snapshots_.begin(); snapshot != snapshots_.end(); ++snapshot) {
      if (snapshot->blocks <= blocks_shared_ || snapshot->blocks >= keys.size() ||
          keys[snapshot->blocks] != snapshot->key)
        continue;
      best = snapshot;
      blocks_shared_ = snapshot->blocks;
    }
    if (best == snapshots_.end()) return false;
    snapshots_.splice(snapshots_.begin(), snapshots_, best);
    Arena& arena = parsing_.emplace(best->parsing).program.arena;
    arena = Arena(room());
    arena.copy_text(best->tree);
    for (const auto& [name, saved] : best->names) {
      Macro* const macro = name->macro;
      *name = saved;
      name->macro = macro;
    }
    tokens_.skip_blocks(best->blocks);
    return true;
  }

  void take_snapshot(size_t blocks) {
    Arena& arena = parsing_->program.arena;
    if (arena.owns_memory()) return;
    snapshots_.push_front(
        {blocks, tokens_.keys()[blocks], *parsing_, {room_.get(), static_cast<char*>(arena.allocate(0))}});
    Snapshot& snapshot = snapshots_.front();
    for (Identifier* name : identifiers_.all()) {
      if (name->is_known_to_checker()) snapshot.names.emplace_back(name, *name);
    }
    snapshot_bytes_ += snapshot.bytes();
    for (; snapshot_bytes_ > kMostSnapshotBytes; snapshots_.pop_back()) snapshot_bytes_ -= snapshots_.back().bytes();
  }

  uint64_t generation_;  // Keys hold addresses, which the next state may use for other things.
  ScanCache scans_;
  Identifiers& identifiers_ = scans_.identifiers;
  KeptTokens tokens_{scans_};
  LanguageOptions options_;
  Diagnostics diagnostics_;
  std::unique_ptr<char[]> room_{new char[kTreeRoom]};
  std::optional<Parsing> parsing_;
  std::list<Snapshot> snapshots_;  // The last used is first.
  size_t snapshot_bytes_ = 0;
  std::vector<uint64_t> stops_ = std::vector<uint64_t>(kRememberedStops);  // A hint, so a new one may evict an old.
  size_t blocks_shared_ = 0;
};

PrefixCache::PrefixCache() = default;
PrefixCache::~PrefixCache() = default;

ScanCache& PrefixCache::begin_source() {
  if (!state_ || state_->is_crowded()) state_ = std::make_unique<State>(++generations_);
  return state_->clear_names();
}

const Program& PrefixCache::parse(Preprocessor& preprocessor, const LanguageOptions& options, Digest options_key,
                                  Diagnostics& diagnostics) {
  return state_->parse(preprocessor, options, options_key, diagnostics);
}

Digest PrefixCache::source_key() const { return state_->source_key(); }

size_t PrefixCache::tokens_shared() const { return state_ ? state_->tokens_shared() : 0; }

}  // namespace sheen::hlsl
