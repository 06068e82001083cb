#include "hlsl/parse/prefix_cache.h"

#include <algorithm>
#include <list>

#include "base/limits.h"
#include "hlsl/parse/parser.h"
#include "hlsl/preprocess/kept_tokens.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

constexpr size_t kLeastBlocksGained = 16;  // A snapshot must spare more than it costs to take.
constexpr size_t kTreeRoom = 16 << 20;     // A larger tree has no snapshots.
constexpr size_t kMostSnapshotBytes = 16 << 20;
constexpr size_t kRememberedStops = 1 << 16;

}  // namespace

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
    if (!tokens_.fill(preprocessor, diagnostics, options.entry_point, options_key))
      diagnostics.fatal({}, "this source is not for sharing");
    const DiagnosticsLoan loan(diagnostics, diagnostics_);
    options_ = options;
    declare_keywords(identifiers_);
    parse_tokens();
    return parsing_->program;
  }

 private:
  void parse_tokens() {
    const size_t earlier_messages = diagnostics_.list().size();
    if (!resume()) parsing_.emplace(room(), options_, identifiers_, diagnostics_, tokens_);
    size_t wanted = last_common_stop();
    while (parsing_->parser.parse_next()) {
      const size_t blocks = tokens_.blocks_given();
      if (blocks == tokens_.block_count() || diagnostics_.has_errors() ||
          diagnostics_.list().size() >= limits::kWarnings)
        continue;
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
  Diagnostics diagnostics_;
  KeptTokens tokens_{scans_, diagnostics_};
  LanguageOptions options_;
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
