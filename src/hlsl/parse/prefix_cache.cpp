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

  // Identifiers outlast a program, and hold what its checker knows of them.
  void set_names_known(bool are_known) {
    context.names.hang_globals(are_known);
    for (Identifier* name : context.builtin_names) name->builtins_checked = are_known;
  }

  Program program;
  Context context;
  Parser parser;
};

// The lasting nodes that were made between two snapshots. All that go on from the later one point into it.
class Segment {
 public:
  Segment(Arena nodes, std::shared_ptr<const Segment> earlier, size_t& total_bytes)
      : nodes_(std::move(nodes)), earlier_(std::move(earlier)), total_bytes_(total_bytes) {
    total_bytes_ += nodes_.owned_bytes();
  }
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() { total_bytes_ -= nodes_.owned_bytes(); }

#ifndef NDEBUG
  bool is_unchanged() const { return digest() == first_digest_ && (!earlier_ || earlier_->is_unchanged()); }
#endif

 private:
  Arena nodes_;
  std::shared_ptr<const Segment> earlier_;
  size_t& total_bytes_;

#ifndef NDEBUG
  Digest digest() const {
    Digest digest;
    for (const std::string_view chunk : nodes_.chunks()) digest = digest.then(chunk);
    return digest;
  }
  Digest first_digest_ = digest();
#endif
};

struct Snapshot {
  size_t blocks;
  Digest key;
  ir::Stage stage;
  Parsing parsing;
  std::string tree;  // Later source changes these nodes, as when it defines a prototype.
  std::shared_ptr<const Segment> segment;
  std::vector<Diagnostic> warnings;

  // Roughly, and apart from its segments. The tables of names, types and functions grow with the tree.
  size_t bytes() const {
    size_t bytes = sizeof(Snapshot) + 2 * tree.size();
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
  explicit State(uint64_t generation) : generation_(generation) { declare_keywords(identifiers_); }

  bool is_crowded() const { return scans_.is_crowded() || tokens_.is_crowded(); }
  Digest source_key() const {
    return tokens_.key_of(tokens_.block_count())
        .then({reinterpret_cast<const char*>(&generation_), sizeof(generation_)});
  }
  size_t tokens_shared() const { return tokens_.tokens_in(blocks_shared_); }

  ScanCache& clear_names() {
    blocks_shared_ = 0;
    if (parsing_) parsing_->set_names_known(false);
    parsing_.reset();
    assert(!segment_ || segment_->is_unchanged());
    segment_.reset();
    scans_.forget_macros();
    return scans_;
  }

  const Program& parse(Preprocessor& preprocessor, const LanguageOptions& options, Digest options_key,
                       Diagnostics& diagnostics) {
    if (!tokens_.fill(preprocessor, diagnostics, options.entry_point, options_key))
      diagnostics.fatal({}, "this source is not for sharing");
    const DiagnosticsLoan loan(diagnostics, diagnostics_);
    options_ = options;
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
      const uint64_t stop = stop_at(blocks, parsing_->context.depends_on_stage);
      stops_[stop % kRememberedStops] = stop;
      if (blocks == wanted) take_snapshot(std::exchange(wanted, 0), earlier_messages);
    }
    parsing_->parser.finish();
  }

  std::span<char> room() const { return {room_.get(), kTreeRoom}; }
  uint64_t stop_at(size_t blocks, bool depends_on_stage) const {
    return tokens_.key_of(blocks).high + (depends_on_stage ? static_cast<uint64_t>(options_.profile.stage) + 1 : 0);
  }

  // The longest prefix that an earlier source had too, and with which its parser stood between two declarations.
  size_t last_common_stop() {
    for (size_t blocks = tokens_.block_count() - 1; blocks >= blocks_shared_ + kLeastBlocksGained; --blocks) {
      for (const uint64_t stop : {stop_at(blocks, false), stop_at(blocks, true)}) {
        if (stops_[stop % kRememberedStops] == stop) return blocks;
      }
    }
    return 0;
  }

  bool resume() {
    auto best = snapshots_.end();
    for (auto snapshot = snapshots_.begin(); snapshot != snapshots_.end(); ++snapshot) {
      if (snapshot->blocks <= blocks_shared_ || snapshot->blocks >= tokens_.block_count() ||
          tokens_.key_of(snapshot->blocks) != snapshot->key ||
          (snapshot->parsing.context.depends_on_stage && snapshot->stage != options_.profile.stage))
        continue;
      best = snapshot;
      blocks_shared_ = snapshot->blocks;
    }
    if (best == snapshots_.end()) return false;
    snapshots_.splice(snapshots_.begin(), snapshots_, best);
    Arena& arena = parsing_.emplace(best->parsing).program.arena;
    arena = Arena(room());
    arena.copy_text(best->tree);
    segment_ = best->segment;
    parsing_->set_names_known(true);
    for (const Diagnostic& warning : best->warnings) diagnostics_.repeat(warning);
    tokens_.skip_blocks(best->blocks);
    return true;
  }

  void take_snapshot(size_t blocks, size_t earlier_messages) {
    Arena& arena = parsing_->program.arena;
    if (arena.owned_bytes() != 0 || parsing_->program.lasting.owned_bytes() > kMostSnapshotBytes / 2) return;
    segment_ = std::make_shared<Segment>(std::move(parsing_->program.lasting), segment_, snapshot_bytes_);
    snapshots_.push_front(
        {blocks,
         tokens_.key_of(blocks),
         options_.profile.stage,
         *parsing_,
         {room_.get(), static_cast<char*>(arena.allocate(0))},
         segment_,
         {diagnostics_.list().begin() + static_cast<ptrdiff_t>(earlier_messages), diagnostics_.list().end()}});
    snapshot_bytes_ += snapshots_.front().bytes();
    for (; snapshot_bytes_ > kMostSnapshotBytes && !snapshots_.empty(); snapshots_.pop_back())
      snapshot_bytes_ -= snapshots_.back().bytes();
  }

  uint64_t generation_;  // Keys hold addresses, which the next state may use for other things.
  ScanCache scans_;
  Identifiers& identifiers_ = scans_.identifiers;
  Diagnostics diagnostics_;
  KeptTokens tokens_{scans_, diagnostics_};
  LanguageOptions options_;
  std::unique_ptr<char[]> room_{new char[kTreeRoom]};
  std::optional<Parsing> parsing_;
  size_t snapshot_bytes_ = 0;
  std::shared_ptr<const Segment> segment_;                                 // The newest that `parsing_` points into.
  std::list<Snapshot> snapshots_;                                          // The last used is first.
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
