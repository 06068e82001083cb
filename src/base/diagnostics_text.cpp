// Diagnostics as a person reads them.
#include <algorithm>
#include <cctype>

#include "base/diagnostics.h"

namespace sheen {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kCaretColor = "1;32";
constexpr std::string_view kSeverityColors[] = {"", "1;36", "1;35", "1;31"};
// By DiagnosticStyle::Format: a file, a line and a column.
constexpr std::string_view kPlacePatterns[] = {"{}:{}:{}:", "{}({},{}):", "{} +{}:{}:"};

std::string paint(const DiagnosticStyle& style, std::string_view color, std::string_view text) {
  return style.has_color ? format("\x1b[{}m{}\x1b[0m", color, text) : std::string(text);
}

// The line and a caret under the column. Tabs are repeated so that the caret lines up at any tab width.
std::string excerpt(const DiagnosticStyle& style, const SourcePosition& position) {
  constexpr size_t kContext = 120;
  const size_t column = std::min<size_t>(position.column - 1, position.line_text.size());
  const size_t first = column > kContext ? column - kContext : 0;
  std::string indent;
  for (const char c : position.line_text.substr(first, column - first)) {
    const bool continues_character = (c & 0xc0) == 0x80;
    if (!continues_character) indent += c == '\t' ? '\t' : ' ';
  }
  const std::string_view shown = position.line_text.substr(first, 2 * kContext);
  return format("{}\n{}{}\n", shown.substr(0, shown.find('\r')), indent, paint(style, kCaretColor, "^"));
}

// The options that would change it.
std::string option_tag(const Diagnostic& diagnostic) {
  if (!diagnostic.warning) return "";
  const WarningInfo& row = info(*diagnostic.warning);
  const bool was_promoted = diagnostic.severity == Severity::Error && row.by_default != Severity::Error;
  if (row.name.empty()) return was_promoted ? " [-Werror]" : "";
  return format(" [{}-W{}]", was_promoted ? "-Werror," : "", row.name);
}

std::string_view name_at(const SourceMap& sources, SourceLoc loc) {
  const SourcePosition position = sources.position(loc);
  const std::string_view rest =
      position.line_text.substr(std::min<size_t>(position.column - 1, position.line_text.size()));
  return {rest.begin(), std::ranges::find_if(rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; })};
}

// `shown` is where the diagnostic's own first note points.
void add_macro_notes(const SourceMap& sources, SourceLoc use, SourceLoc shown, std::vector<Diagnostic>& list) {
  const std::vector<SourceLoc> macros = sources.macros_used_at(use);
  for (size_t i = 0; i < macros.size(); ++i) {
    if (macros[i] == shown) continue;
    list.push_back({Severity::Note, macros[i],
                    format(i == 0 ? "in the macro '{}'" : "which uses the macro '{}'", name_at(sources, macros[i]))});
  }
}

}  // namespace

std::vector<Diagnostic> Diagnostics::explained(const SourceMap& sources) const {
  std::vector<Diagnostic> all;
  for (size_t i = 0; i < list_.size(); ++i) {
    all.push_back(list_[i]);
    const bool has_note = i + 1 < list_.size() && list_[i + 1].severity == Severity::Note;
    if (list_[i].severity != Severity::Note)
      add_macro_notes(sources, list_[i].loc, has_note ? list_[i + 1].loc : SourceLoc{}, all);
  }
  return all;
}

std::string Diagnostics::render(const SourceMap& sources, const DiagnosticStyle& style) const {
  std::string text;
  for (const Diagnostic& diagnostic : explained(sources)) {
    const bool is_note = diagnostic.severity == Severity::Note;
    for (SourceLoc at = sources.included_from(diagnostic.loc); at && !is_note; at = sources.included_from(at)) {
      const SourcePosition include = sources.position(at);
      text += format("In file included from {}:{}:\n", include.file, include.line);
    }
    const SourcePosition position = sources.position(diagnostic.loc);
    if (position.column != 0) {
      const std::string_view pattern = kPlacePatterns[static_cast<size_t>(style.format)];
      text += paint(style, kBold, format(pattern, position.file, position.line, position.column)) + ' ';
    }
    const std::string label = format("{}:", name_of(diagnostic.severity));
    const std::string message = diagnostic.message + (style.shows_options ? option_tag(diagnostic) : "");
    text += format("{} {}\n", paint(style, kSeverityColors[static_cast<size_t>(diagnostic.severity)], label),
                   is_note ? message : paint(style, kBold, message));
    if (position.column != 0) text += excerpt(style, position);
  }
  return text;
}

}  // namespace sheen
