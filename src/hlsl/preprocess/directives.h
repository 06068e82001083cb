// The stack of open files, and the directives that steer the way through them.
#pragma once

#include <string_view>
#include <vector>

#include "hlsl/preprocess/expander.h"
#include "hlsl/preprocess/pragmas.h"
#include "hlsl/preprocess/preprocessor.h"
#include "hlsl/preprocess/source_files.h"

namespace sheen::hlsl {

class Directives final : public FileTokens {
 public:
  Directives(const PreprocessOptions& options, ScanContext& context, SourceFiles& files);

  // Obeys a text that holds directives alone.
  void run_prologue(std::string_view name, std::string_view text);
  void enter(const FoundFile& found, SourceLoc included_from);
  // At the end of a file, goes back to its includer. Returns false if it has none.
  bool leave();

  // Obeys the directive whose `#` was just scanned.
  void run(SourceLoc hash);
  // Obeys the `_Pragma` that was just read.
  void run_pragma_operator(SourceLoc loc);

  Scanner& scanner() { return scanner_; }
  Expander& expander() { return expander_; }
  const Pragmas& pragmas() const { return pragmas_; }
  bool needs_streaming() const { return needs_streaming_; }

  Token peek_in_file() override { return scanner_.peek(); }
  Token next_in_file() override;
  size_t include_level() const override { return outer_.size(); }

 private:
  enum class Kind : uint8_t;
  struct Conditional {
    SourceLoc loc;
    bool was_taken = false;
    bool has_else = false;
    Identifier* guard = nullptr;  // It opens its file with `#ifndef guard`, and has had no other branch.
  };
  struct OpenFile {
    Scanner scanner;  // Where to go on, while it is an includer.
    SourceLoc first_token;
    size_t outer_conditionals = 0;
    uint32_t first_policy = 0;
  };

  static Kind kind_of(const Token& name);
  std::optional<Token> macro_name(std::string_view directive);
  void finish_line(const Token& directive);
  TokenList expanded_line();

  void open_conditional(Kind kind, const Token& name, SourceLoc hash);
  bool enters_branch(Kind kind, const Token& name);
  void skip_branches();
  bool evaluate(Tokens line);

  void include(const Token& name);
  void renumber(Tokens operands, SourceLoc loc);
  void report(Kind kind, const Token& name);
  void pragma(Tokens tokens, SourceLoc loc);

  const PreprocessOptions& options_;
  ScanContext& context_;
  Diagnostics& diagnostics_;
  SourceFiles& files_;
  Expander expander_;
  Pragmas pragmas_;
  Scanner scanner_;
  OpenFile current_;
  std::vector<OpenFile> outer_;
  std::vector<const FoundFile*> include_stack_;
  std::vector<Conditional> conditionals_;
  size_t text_entered_ = 0;
  uint32_t include_count_ = 0;
  bool needs_streaming_ = false;
};

}  // namespace sheen::hlsl
