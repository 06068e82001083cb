// Macro expansion: a stack of tokens that are read before the file's own.
#pragma once

#include <cstdint>
#include <vector>

#include "hlsl/preprocess/macro.h"

namespace sheen::hlsl {

// The text under the stack, where a macro's arguments may go on.
class FileTokens {
 public:
  virtual Token peek_in_file() = 0;
  // Obeys directives on the way. Gives End at the end of the current file.
  virtual Token next_in_file() = 0;
  virtual size_t include_level() const = 0;

 protected:
  ~FileTokens() = default;
};

class Expander {
 public:
  // `expands_pasted_arguments` is FXC's rule.
  Expander(ScanContext& context, FileTokens& file, bool expands_pasted_arguments)
      : context_(context), file_(file), expands_pasted_arguments_(expands_pasted_arguments) {}

  // Whether the next token comes from the stack.
  bool has_pending() {
    while (!active_.empty() && active_.back().stack_size >= stack_.size()) {
      active_.back().macro->is_active = false;
      active_.pop_back();
    }
    return !stack_.empty();
  }
  Token next_unexpanded();
  Token next();
  void put_back(const Token& token) { stack_.push_back(token); }

  // Replaces a macro's use with its body, if `token`, just read, starts one.
  bool try_expand(const Token& token) { return names_macro(token) && expand_use(token); }
  // The spacing that empty expansions left for the file's next token.
  TokenFlags take_spacing() { return std::exchange(spacing_, {}); }

  // Between these calls the tokens come from `tokens` alone, and then are End, at `end`.
  void begin_list(Tokens tokens, SourceLoc end);
  void end_list();
  void expand_list(Tokens tokens, TokenList& result);

 private:
  struct ActiveMacro {
    Macro* macro;
    size_t stack_size;  // Below its tokens.
  };
  class Arguments;

  bool expand_use(const Token& token);
  void activate(Macro& macro);
  void push_body(const Token& name, Macro& macro);
  bool next_is_left_paren();
  bool read_arguments(const Token& name, const Macro& macro, Arguments& arguments);
  void substitute(const Token& name, Macro& macro, Arguments& arguments, TokenList& result);
  Token stringify(Tokens tokens, SourceLoc loc);
  bool paste(Token& left, const Token& right, SourceLoc loc);
  Token builtin_value(MacroKind kind, SourceLoc loc);
  Token has_feature(const Token& use);
  Token make_literal(TokenKind kind, std::string_view text, SourceLoc loc);
  void push(Tokens tokens);
  void spend(size_t work);

  ScanContext& context_;
  FileTokens& file_;
  bool expands_pasted_arguments_;
  std::vector<Token> stack_;  // The next token is last.
  std::vector<ActiveMacro> active_;
  TokenFlags spacing_;
  uint32_t counter_ = 0;
  uint32_t substitution_depth_ = 0;
  Token outermost_use_;
  size_t work_ = 0;       // Tokens and characters that were taken or made.
  size_t most_work_ = 0;  // Until that use ends.
};

}  // namespace sheen::hlsl
