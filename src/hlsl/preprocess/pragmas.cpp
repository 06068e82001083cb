#include "hlsl/preprocess/pragmas.h"

#include <algorithm>

namespace sheen::hlsl {
namespace {

struct SeverityWord {
  std::string_view word;
  Severity severity;
};

constexpr SeverityWord kSeverityWords[] = {
    {"ignored", Severity::Ignored},
    {"warning", Severity::Warning},
    {"error", Severity::Error},
    {"fatal", Severity::Error},
};

bool is_parenthesized(Tokens tokens) {
  return tokens.size() >= 2 && tokens.front().kind == TokenKind::LeftParen &&
         tokens.back().kind == TokenKind::RightParen;
}

}  // namespace

void Pragmas::apply(Tokens tokens) {
  const std::string_view name = tokens[0].text();
  const SourceLoc loc = tokens[0].loc;
  if (name == "pack_matrix") return pack_matrix(tokens.subspan(1), loc);
  if (name == "message") return message(tokens.subspan(1), loc);
  if (name == "dxc" && tokens.size() > 1 && tokens[1].text() == "diagnostic") return diagnostic(tokens.subspan(2), loc);
  if (name != "region" && name != "endregion" && name != "mark") {
    diagnostics_.warning(Warning::IgnoredPragma, loc, "unknown pragma ignored");
  }
}

void Pragmas::pack_matrix(Tokens operands, SourceLoc loc) {
  const bool is_whole = operands.size() >= 3 && is_parenthesized(operands.first(3));
  const std::string_view order = is_whole ? operands[1].text() : "";
  if (order != "row_major" && order != "column_major") {
    return diagnostics_.error(loc, "expected '(row_major)' or '(column_major)' after 'pack_matrix'");
  }
  if (operands.size() > 3) {
    return diagnostics_.warning(Warning::IgnoredPragmaOperands, operands[3].loc,
                                "this pragma is ignored: it has extra tokens");
  }
  matrix_packing_ = order == "row_major" ? TokenFlag::PackRowMajor : TokenFlag::PackColumnMajor;
}

void Pragmas::message(Tokens operands, SourceLoc loc) {
  if (is_parenthesized(operands)) operands = operands.subspan(1, operands.size() - 2);
  if (operands.empty() || !std::ranges::all_of(operands, [](const Token& t) { return t.kind == TokenKind::String; })) {
    return diagnostics_.error(loc, "expected a string after 'message'");
  }
  std::string text;
  for (const Token& token : operands) text += unquote(token.text());
  diagnostics_.warning(Warning::PragmaMessage, loc, "{}", text);
}

void Pragmas::diagnostic(Tokens operands, SourceLoc loc) {
  history_ = history_.then(format("{} {}", loc.offset, spell(operands)));
  const std::string_view action = operands.empty() ? "" : operands[0].text();
  if (action == "push") return saved_policies_.push_back(policy_);
  if (action == "pop") {
    if (saved_policies_.empty()) return diagnostics_.warning(Warning::InvalidPragma, loc, "this 'pop' has no 'push'");
    policy_ = saved_policies_.back();
    saved_policies_.pop_back();
    return continue_at(loc);
  }
  const auto* found = std::ranges::find(kSeverityWords, action, &SeverityWord::word);
  if (found != std::end(kSeverityWords) && (operands.size() < 2 || operands[1].kind != TokenKind::String)) {
    return diagnostics_.error(loc, "expected a string such as \"-Wconversion\" after '{}'", action);
  }
  const std::string option = operands.size() == 2 ? unquote(operands[1].text()) : "";
  if (found == std::end(kSeverityWords) || !option.starts_with("-W")) {
    return diagnostics_.warning(Warning::InvalidPragma, loc,
                                "expected 'push', 'pop', or 'ignored', 'warning' or 'error' and then \"-WNAME\"");
  }
  policy_ = diagnostics_.copy_policy(policy_);
  continue_at(loc);
  diagnostics_.policy(policy_).apply_pragma(option.substr(2), found->severity);
}

}  // namespace sheen::hlsl
