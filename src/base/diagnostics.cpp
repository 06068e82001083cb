#include "base/diagnostics.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace sheen {

uint32_t Diagnostics::copy_policy(uint32_t number) {
  policies_.push_back(policies_[number]);
  return static_cast<uint32_t>(policies_.size() - 1);
}

void Diagnostics::use_policy_from(SourceLoc start, uint32_t number) {
  stretches_.insert(std::ranges::upper_bound(stretches_, start.offset, {}, &Stretch::start), {start.offset, number});
}

std::vector<Diagnostic> Diagnostics::withdraw_from(size_t first) {
  std::vector<Diagnostic> entries = std::exchange(list_, {});
  shown_ = {};
  warning_count_ = 0;
  for (size_t i = 0; i < first; ++i) repeat(entries[i]);
  entries.erase(entries.begin(), entries.begin() + static_cast<ptrdiff_t>(first));
  return entries;
}

void Diagnostics::repeat(const Diagnostic& entry) {
  if (entry.severity == Severity::Note) return note(entry.loc, "{}", entry.message);
  report(entry.severity, entry.loc, entry.message, entry.warning);
}

Severity Diagnostics::severity_at(Warning kind, SourceLoc loc) const {
  return policies_[std::ranges::upper_bound(stretches_, loc.offset, {}, &Stretch::start)[-1].policy].severity_of(kind);
}

void Diagnostics::report(Severity severity, SourceLoc loc, std::string message, std::optional<Warning> warning) {
  // Templates, inlining and unrolling meet one line many times.
  const uint64_t hash = hash_mix(std::hash<std::string>{}(message), loc.offset);
  const auto is_same = [&](uint32_t old) { return list_[old - 1].loc == loc && list_[old - 1].message == message; };
  last_was_shown_ = shown_.find(hash, is_same) == 0;
  if (last_was_shown_ && severity == Severity::Warning && ++warning_count_ > limits::kWarnings) {
    last_was_shown_ = false;
    if (warning_count_ == limits::kWarnings + 1)
      list_.push_back({Severity::Warning, {}, "too many warnings; the rest are not shown"});
  }
  if (last_was_shown_) {
    list_.push_back({severity, loc, std::move(message), warning});
    shown_.insert(hash, static_cast<uint32_t>(list_.size()));
  }
  if (severity != Severity::Error) return;
  if (++error_count_ >= limits::kErrors) {
    list_.push_back({Severity::Error, {}, "too many errors; stopping here"});
    throw CompileAborted{};
  }
}

}  // namespace sheen
