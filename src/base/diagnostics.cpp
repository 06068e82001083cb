#include "base/diagnostics.h"

#include <algorithm>
#include <iterator>

namespace sheen {
namespace {

struct WarningInfo {
  std::string_view name;
  Severity by_default;
};

constexpr WarningInfo kWarnings[] = {
#define WARNING(id, name, severity) {name, Severity::severity},
#include "base/warnings.def"
#undef WARNING
};

constexpr std::string_view kSeverityNames[] = {"", "note", "warning", "error"};
constexpr uint32_t kMostErrors = 50;

// The line and a caret under the column. Tabs are repeated so that the caret lines up at any tab width.
std::string excerpt(const SourcePosition& position) {
  constexpr size_t kContext = 120;
  const size_t column = std::min<size_t>(position.column - 1, position.line_text.size());
  const size_t first = column > kContext ? column - kContext : 0;
  std::string indent;
  for (const char c : position.line_text.substr(first, column - first)) {
    const bool continues_character = (c & 0xc0) == 0x80;
    if (!continues_character) indent += c == '\t' ? '\t' : ' ';
  }
  return format("{}\n{}^\n", position.line_text.substr(first, 2 * kContext), indent);
}

}  // namespace

Diagnostics::Diagnostics() {
  for (const WarningInfo& info : kWarnings) policy().severities.push_back(info.by_default);
}

bool Diagnostics::Policy::set(std::string_view name, Severity severity) {
  const auto* found = std::ranges::find(kWarnings, name, &WarningInfo::name);
  if (name.empty() || found == std::end(kWarnings)) return false;
  severities[found - kWarnings] = severity;
  return true;
}

uint32_t Diagnostics::copy_policy(uint32_t number) {
  policies_.push_back(policies_[number]);
  return static_cast<uint32_t>(policies_.size() - 1);
}

void Diagnostics::use_policy_from(SourceLoc start, uint32_t number) {
  stretches_.insert(std::ranges::upper_bound(stretches_, start.offset, {}, &Stretch::start), {start.offset, number});
}

Severity Diagnostics::severity_at(Warning kind, SourceLoc loc) const {
  const Policy& policy = policies_[std::ranges::upper_bound(stretches_, loc.offset, {}, &Stretch::start)[-1].policy];
  const Severity severity = policy.severities[static_cast<size_t>(kind)];
  if (severity != Severity::Warning) return severity;
  if (policy.silent) return Severity::Ignored;
  // `#pragma message` does not fail a build under -WX.
  return policy.as_errors && kind != Warning::PragmaMessage ? Severity::Error : severity;
}

void Diagnostics::report(Severity severity, SourceLoc loc, std::string message, std::string_view warning_name) {
  // Templates, inlining and unrolling meet one line many times.
  last_was_shown_ =
      std::ranges::none_of(list_, [&](const Diagnostic& old) { return old.loc == loc && old.message == message; });
  if (last_was_shown_) list_.push_back({severity, loc, std::move(message), warning_name});
  if (severity != Severity::Error) return;
  if (++error_count_ >= kMostErrors) {
    list_.push_back({Severity::Error, {}, "too many errors; stopping here"});
    throw CompileAborted{};
  }
}

void Diagnostics::report_warning(Warning kind, Severity severity, SourceLoc loc, std::string message) {
  report(severity, loc, std::move(message), kWarnings[static_cast<size_t>(kind)].name);
}

std::string Diagnostics::render(const SourceMap& sources) const {
  std::string text;
  for (const Diagnostic& diagnostic : list_) {
    if (diagnostic.severity != Severity::Note) {
      for (SourceLoc at = sources.included_from(diagnostic.loc); at; at = sources.included_from(at)) {
        const SourcePosition include = sources.position(at);
        text += format("In file included from {}:{}:\n", include.file, include.line);
      }
    }
    const SourcePosition position = sources.position(diagnostic.loc);
    if (position.column != 0) text += format("{}:{}:{}: ", position.file, position.line, position.column);
    text += format("{}: {}", kSeverityNames[static_cast<size_t>(diagnostic.severity)], diagnostic.message);
    if (!diagnostic.warning_name.empty()) text += format(" [-W{}]", diagnostic.warning_name);
    text += '\n';
    if (position.column != 0) text += excerpt(position);
  }
  return text;
}

}  // namespace sheen
