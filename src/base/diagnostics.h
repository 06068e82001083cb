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
    if (is_enabled(kind)) report_warning(kind, loc, format(pattern, arguments...));
  }
  // Explains the diagnostic before it, and is dropped if that one was.
  template <class... Arguments>
  void note(SourceLoc loc, std::string_view pattern, const Arguments&... arguments) {
    if (last_was_shown_) list_.push_back({Severity::Note, loc, format(pattern, arguments...)});
  }

  // Which warnings are shown, and how. `#pragma dxc diagnostic push` saves a copy.
  struct Policy {
    std::vector<Severity> severities;  // By Warning.
    bool silent = false;               // -no-warnings
    bool as_errors = false;            // -WX

    // Returns false if no warning has that name.
    bool set(std::string_view name, Severity severity);
  };
  Policy& policy() { return policy_; }
  bool is_enabled(Warning kind) const {
    const Severity severity = policy_.severities[static_cast<size_t>(kind)];
    return severity == Severity::Error || (severity == Severity::Warning && !policy_.silent);
  }

  uint32_t error_count() const { return error_count_; }
  bool has_errors() const { return error_count_ != 0; }
  const std::vector<Diagnostic>& list() const { return list_; }

  // `file:line:column: error: message`, then the line and a caret.
  std::string render(const SourceMap& sources) const;

 private:
  void report(Severity severity, SourceLoc loc, std::string message, std::string_view warning_name = {});
  void report_warning(Warning kind, SourceLoc loc, std::string message);

  Policy policy_;
  std::vector<Diagnostic> list_;
  uint32_t error_count_ = 0;
  bool last_was_shown_ = false;
};

}  // namespace sheen
