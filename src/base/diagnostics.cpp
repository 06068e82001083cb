#include "base/diagnostics.h"

#include <algorithm>

namespace sheen {
namespace {

constexpr uint32_t kMostErrors = 50;

}  // namespace

uint32_t Diagnostics::copy_policy(uint32_t number) {
  policies_.push_back(policies_[number]);
  return static_cast<uint32_t>(policies_.size() - 1);
}

void Diagnostics::use_policy_from(SourceLoc start, uint32_t number) {
  stretches_.insert(std::ranges::upper_bound(stretches_, start.offset, {}, &Stretch::start), {start.offset, number});
}

Severity Diagnostics::severity_at(Warning kind, SourceLoc loc) const {
  return policies_[std::ranges::upper_bound(stretches_, loc.offset, {}, &Stretch::start)[-1].policy].severity_of(kind);
}

void Diagnostics::report(Severity severity, SourceLoc loc, std::string message, std::optional<Warning> warning) {
  // Templates, inlining and unrolling meet one line many times.
  last_was_shown_ =
      std::ranges::none_of(list_, [&](const Diagnostic& old) { return old.loc == loc && old.message == message; });
  if (last_was_shown_) list_.push_back({severity, loc, std::move(message), warning});
  if (severity != Severity::Error) return;
  if (++error_count_ >= kMostErrors) {
    list_.push_back({Severity::Error, {}, "too many errors; stopping here"});
    throw CompileAborted{};
  }
}

}  // namespace sheen
