// Errors, warnings and notes: collected as data, and rendered as text at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.h"
#include "base/hash_index.h"
#include "base/source.h"

namespace sheen {

enum class Severity : uint8_t { Ignored, Note, Warning, Error };

constexpr std::string_view name_of(Severity severity) {
  constexpr std::string_view kNames[] = {"", "note", "warning", "error"};
  return kNames[static_cast<size_t>(severity)];
}

enum class Warning : uint8_t {
#define WARNING(id, ...) id,
#include "base/warnings.def"
#undef WARNING
};

struct WarningInfo {
  std::string_view name;
  Severity by_default;
};
const WarningInfo& info(Warning kind);

// Which warnings are shown, and how. DXC has warnings that Sheen lacks, so an unknown name is no mistake.
struct WarningPolicy {
  struct Setting {
    Severity severity;
    bool is_exempt = false;  // From -WX.
    bool was_chosen = false;
  };

  WarningPolicy();
  // `word` is what follows -W.
  void apply_option(std::string_view word);
  void apply_pragma(std::string_view name, Severity severity);
  Severity severity_of(Warning kind) const;

  std::vector<Setting> settings;  // By Warning.
  bool is_silent = false;         // -no-warnings
  bool as_errors = false;         // -WX
};

struct DiagnosticStyle {
  enum class Format : uint8_t { Clang, Msvc, Vi };

  Format format = Format::Clang;
  bool shows_options = true;
  bool has_color = false;
};

struct Diagnostic {
  Severity severity;
  SourceLoc loc;
  std::string message;
  std::optional<Warning> warning;  // Even if it was made an error.
};

// Thrown by `Diagnostics::fatal`, and caught by the driver.
struct CompileAborted {};

class Diagnostics {
 public:
  template <class... Arguments>
  void error(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    report(Severity::Error, loc, format(pattern, arguments...));
  }
  template <class... Arguments>
  [[noreturn]] void fatal(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    error(loc, pattern, arguments...);
    throw CompileAborted{};
  }
  template <class... Arguments>
  void warning(Warning kind, SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    last_was_shown_ = false;
    const Severity severity = severity_at(kind, loc);
    if (severity != Severity::Ignored) report(severity, loc, format(pattern, arguments...), kind);
  }
  // Explains the diagnostic before it, and is dropped if that one was.
  template <class... Arguments>
  void note(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    if (last_was_shown_) list_.push_back({Severity::Note, loc, format(pattern, arguments...)});
  }
  // Takes the end of a list that has no errors off it, to be repeated later.
  std::vector<Diagnostic> withdraw_from(size_t first);
  // An entry that was withdrawn, or is from an earlier compile under the same policy.
  void repeat(const Diagnostic& entry);

  // Policies go by number, and the first is the command line's. Pragmas add others, for stretches of the source,
  // so that a warning obeys the pragmas around its line however late it is given.
  WarningPolicy& policy(uint32_t number = 0) { return policies_[number]; }
  uint32_t copy_policy(uint32_t number);
  void use_policy_from(SourceLoc start, uint32_t number);
  bool has_pragmas() const { return policies_.size() > 1; }
  // False if no line can get the warning, so that looking for it can be skipped.
  bool is_enabled(Warning kind) const { return has_pragmas() || policies_[0].severity_of(kind) != Severity::Ignored; }

  uint32_t error_count() const { return error_count_; }
  bool has_errors() const { return error_count_ != 0; }
  const std::vector<Diagnostic>& list() const { return list_; }

  // The list, with notes on the macros that each entry came from.
  std::vector<Diagnostic> explained(const SourceMap& sources) const;
  // `file:line:column: error: message`, then the line and a caret.
  std::string render(const SourceMap& sources, const DiagnosticStyle& style = {}) const;

 private:
  struct Stretch {
    uint32_t start;
    uint32_t policy;
  };

  Severity severity_at(Warning kind, SourceLoc loc) const;
  void report(Severity severity, SourceLoc loc, std::string message, std::optional<Warning> warning = {});

  std::vector<WarningPolicy> policies_{1};
  std::vector<Stretch> stretches_{{0, 0}};  // In order.
  std::vector<Diagnostic> list_;
  HashIndex<uint32_t> shown_;  // Each is one more than its place in the list.
  uint32_t error_count_ = 0;
  uint32_t warning_count_ = 0;
  bool last_was_shown_ = false;
};

}  // namespace sheen
