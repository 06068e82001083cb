#include "hlsl/parse/prefix_cache.h"

#include <algorithm>
#include <list>

#include "hlsl/parse/parser.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kBlockTokens = TokenSource::kBatch;  // Prefixes are whole blocks, of up to this many.
constexpr size_t kBatchTokens = 4096;
static_assert(kLongestRun <= kBlockTokens);
constexpr size_t kLeastBlocksGained = 16;    // A snapshot must spare more than it costs to take.
constexpr size_t kMostKeptTokens = 1 << 21;  // A longer source is better streamed.
constexpr size_t kMostLiterals = 1 << 16;
constexpr size_t kTreeRoom = 16 << 20;  // A larger tree has no snapshots.
constexpr size_t kMostSnapshotBytes = 16 << 20;
constexpr size_t kRememberedStops = 1 << 16;

}  // namespace

// All the tokens of one source, with its runs still packed, and a key for each of its prefixes.
class KeptTokens final : public TokenSource {
 public:
  explicit KeptTokens(const ScanCache& scans) : scans_(scans) {}

  // False if there are too many. The entry point must be watched, so that no run hides it.
  bool fill(Preprocessor& preprocessor, const Identifier* entry_point, Digest options_key) {
    prefixes_.assign(1, {options_key});
    blocks_given_ = 0;
    next_key_ = options_key;
    Digest pragmas;
    size_t count = 0;
    size_t unpacked = 0;
    do {
      if (unpacked >= kMostKeptTokens) return false;
      if (tokens_.size() < count + kBatchTokens) tokens_.resize(2 * (count + kBatchTokens));
      const size_t end = count + preprocessor.read({&tokens_[count], kBatchTokens});
      if (const Digest now = preprocessor.warning_pragmas(); now != std::exchange(pragmas, now))
        next_key_ = next_key_.then(format("{} {}", count, now.hex()));
      for (; count != end; ++count) {
        const size_t size = tokens_[count].kind == TokenKind::Run ? tokens_[count].length : 1;
        if (unpacked + size > prefixes_.back().unpacked + kBlockTokens) end_block(count, unpacked, entry_point);
        unpacked += size;
      }
    } while (tokens_[count - 1].kind != TokenKind::End);
    end_block(count, unpacked, entry_point);
    prefixes_.back().key = prefixes_.back().key.then(entry_point->text);
    return true;
  }

  // Gives one block.
  size_t read(std::span<Token> tokens) override {
    assert(tokens.size() >= kBlockTokens);
    const size_t first = prefixes_[blocks_given_].packed;
    const size_t end = prefixes_[++blocks_given_].packed;
    Token* out = tokens.data();
    for (const Token& token : std::span(tokens_).subspan(first, end - first)) {
      if (token.kind == TokenKind::Run) {
        out = unpack_run(token, out);
      } else {
        *out++ = token;
      }
    }
    return static_cast<size_t>(out - tokens.data());
  }

  size_t block_count() const { return prefixes_.size() - 1; }
  Digest key_of(size_t blocks) const { return prefixes_[blocks].key; }
  size_t tokens_in(size_t blocks) const { return prefixes_[blocks].unpacked; }
  size_t blocks_given() const { return blocks_given_; }
  void skip_blocks(size_t count) { blocks_given_ = count; }
  bool is_crowded() const { return literals_.all().size() > kMostLiterals; }

 private:
  struct Prefix {
    Digest key;
    size_t packed = 0;  // Its count of tokens.
    size_t unpacked = 0;
  };

  // Makes equal tokens equal in every byte, and frees them from the source's text.
  void end_block(size_t packed, size_t unpacked, const Identifier* entry_point) {
    const std::span<Token> block = std::span(tokens_).first(packed).subspan(prefixes_.back().packed);
    bool names_entry_point = false;
    for (Token& token : block) {
      if (token.kind > TokenKind::Unknown || token.kind == TokenKind::End) token.characters = nullptr;
      if (token.is_spelled() && !scans_.holds(token.characters))
        token.characters = literals_.intern(token.text())->text.data();
      names_entry_point |= token.identifier == entry_point;
    }
    next_key_ = next_key_.then({reinterpret_cast<const char*>(block.data()), block.size_bytes()});
    // The checker only compares the entry point with names that it has read.
    if (names_entry_point) next_key_ = next_key_.then(entry_point->text);
    prefixes_.push_back({next_key_, packed, unpacked});
  }

  const ScanCache& scans_;
  Identifiers literals_;  // Those that lie in no kept text.
  std::vector<Token> tokens_;
  std::vector<Prefix> prefixes_{1};  // By the number of blocks.
  Digest next_key_;                  // All that the next block's key follows from, but its tokens.
  size_t blocks_given_ = 0;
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
  std::vector<Diagnostic> warnings;
  std::vector<std::pair<Identifier*, Identifier>> names;

  size_t bytes() const {
    size_t bytes = tree.size() + names.size() * sizeof(names[0]);
    for (const Diagnostic& warning : warnings) bytes += sizeof(warning) + warning.message.size();
    return bytes;
  }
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
    return tokens_.key_of(tokens_.block_count())
        .then({reinterpret_cast<const char*>(&generation_), sizeof(generation_)});
  }
  size_t tokens_shared() const { return tokens_.tokens_in(blocks_shared_); }

  ScanCache& clear_names() {
    blocks_shared_ = 0;
    for (Identifier* name : identifiers_.all()) *name = {.text = name->text, .role = name->role};
    return scans_;
  }

  const Program& parse(Preprocessor& preprocessor, const LanguageOptions& options, Digest options_key,
                       Diagnostics& diagnostics) {
    Identifier* const entry_point = identifiers_.intern(options.entry_point);
    scans_.watch(entry_point);
    const bool has_tokens = tokens_.fill(preprocessor, entry_point, options_key);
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
  void parse_tokens() {
    const size_t earlier_messages = diagnostics_.list().size();
    if (!resume()) parsing_.emplace(room(), options_, identifiers_, diagnostics_, tokens_);
    size_t wanted = last_common_stop();
    while (parsing_->parser.parse_next()) {
      const size_t blocks = tokens_.blocks_given();
      if (blocks == tokens_.block_count() || diagnostics_.has_errors()) continue;
      stop_slot(blocks) = tokens_.key_of(blocks).high;
      if (blocks == wanted) take_snapshot(std::exchange(wanted, 0), earlier_messages);
    }
    parsing_->parser.finish();
  }

  std::span<char> room() const { return {room_.get(), kTreeRoom}; }
  uint64_t& stop_slot(size_t blocks) { return stops_[tokens_.key_of(blocks).low % kRememberedStops]; }

  // The longest prefix that an earlier source had too, and with which its parser stood between two declarations.
  size_t last_common_stop() {
    for (size_t blocks = tokens_.block_count() - 1; blocks >= blocks_shared_ + kLeastBlocksGained; --blocks) {
      if (stop_slot(blocks) == tokens_.key_of(blocks).high) return blocks;
    }
    return 0;
  }

  bool resume() {
    auto best = snapshots_.end();
    for (auto snapshot = snapshots_.begin(); snapshot != snapshots_.end(); ++snapshot) {
      if (snapshot->blocks <= blocks_shared_ || snapshot->blocks >= tokens_.block_count() ||
          tokens_.key_of(snapshot->blocks) != snapshot->key)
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
      name->binding = saved.binding;
      name->builtins_checked = saved.builtins_checked;
    }
    for (const Diagnostic& warning : best->warnings) diagnostics_.repeat(warning);
    tokens_.skip_blocks(best->blocks);
    return true;
  }

  void take_snapshot(size_t blocks, size_t earlier_messages) {
    Arena& arena = parsing_->program.arena;
    if (arena.owns_memory()) return;
    snapshots_.push_front(
        {blocks, tokens_.key_of(blocks), *parsing_, {room_.get(), static_cast<char*>(arena.allocate(0))}});
    Snapshot& snapshot = snapshots_.front();
    snapshot.warnings.assign(diagnostics_.list().begin() + static_cast<ptrdiff_t>(earlier_messages),
                             diagnostics_.list().end());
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
