// Errors, warnings and notes: collected as data, and rendered as text at the end.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.h"
#include "base/source.h"

namespace sheen {

enum class Severity : uint8_t { Ignored, Note, Warning, Error };

enum class Warning : uint8_t {
#define WARNING(id, ...) id,
#include "base/warnings.def"
#undef WARNING
};

struct Diagnostic {
  Severity severity;
  SourceLoc loc;
  std::string message;
  std::string_view warning_name;
};

// Thrown by `Diagnostics::fatal`, and caught by the driver.
struct CompileAborted {};

class Diagnostics {
 public:
  Diagnostics();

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
    if (severity != Severity::Ignored) report_warning(kind, severity, loc, format(pattern, arguments...));
  }
  // Explains the diagnostic before it, and is dropped if that one was.
  template <class... Arguments>
  void note(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    if (last_was_shown_) list_.push_back({Severity::Note, loc, format(pattern, arguments...)});
  }

  // Which warnings are shown, and how.
  struct Policy {
    std::vector<Severity> severities;  // By Warning.
    bool silent = false;               // -no-warnings
    bool as_errors = false;            // -WX

    // Returns false if no warning has that name.
    bool set(std::string_view name, Severity severity);
  };
  // Policies go by number, and the first is the command line's. Pragmas add others, for stretches of the source,
  // so that a warning obeys the pragmas around its line however late it is given.
  Policy& policy(uint32_t number = 0) { return policies_[number]; }
  uint32_t copy_policy(uint32_t number);
  void use_policy_from(SourceLoc start, uint32_t number);
  // False if no line can get the warning, so that looking for it can be skipped.
  bool is_enabled(Warning kind) const { return policies_.size() > 1 || severity_at(kind, {}) != Severity::Ignored; }

  uint32_t error_count() const { return error_count_; }
  bool has_errors() const { return error_count_ != 0; }
  const std::vector<Diagnostic>& list() const { return list_; }

  // `file:line:column: error: message`, then the line and a caret.
  std::string render(const SourceMap& sources) const;

 private:
  struct Stretch {
    uint32_t start;
    uint32_t policy;
  };

  Severity severity_at(Warning kind, SourceLoc loc) const;
  void report(Severity severity, SourceLoc loc, std::string message, std::string_view warning_name = {});
  void report_warning(Warning kind, Severity severity, SourceLoc loc, std::string message);

  std::vector<Policy> policies_{1};
  std::vector<Stretch> stretches_{{0, 0}};  // In order.
  std::vector<Diagnostic> list_;
  uint32_t error_count_ = 0;
  bool last_was_shown_ = false;
};

}  // namespace sheen
