#include "hlsl/preprocess/preprocessor.h"

#include "base/limits.h"
#include "hlsl/preprocess/directives.h"
#include "hlsl/preprocess/predefined.h"
#include "hlsl/preprocess/scan_cache.h"

namespace sheen::hlsl {
namespace {

bool is_pragma_operator(const Token& token) {
  return names_macro(token) && token.identifier->macro->kind == MacroKind::Pragma;
}

}  // namespace

struct Preprocessor::State {
  State(const PreprocessOptions& given, FileSource& source, SourceMap& sources, Diagnostics& diagnostics,
        ScanCache* cache)
      : options(given),
        context{sources, diagnostics, cache ? cache->identifiers : own_identifiers.emplace(), cache},
        files(source, options.include_directories, diagnostics, cache),
        directives(options, context, files) {}

  Token* fill(Token* begin, Token* end);

  PreprocessOptions options;
  std::optional<Identifiers> own_identifiers;
  ScanContext context;
  SourceFiles files;
  Directives directives;
  SourceLoc waiting_directive;  // Its `#` ended the last batch.
  size_t token_count = 0;
};

Token* Preprocessor::State::fill(Token* const begin, Token* const end) {
  Expander& expander = directives.expander();
  Token* out = begin;
  while (out != end) {
    if (waiting_directive) {
      if (out != begin) break;
      directives.run(std::exchange(waiting_directive, {}));
    }
    if (expander.has_pending()) {
      *out = expander.next_unexpanded();
    } else {
      Token* first = out;
      out = directives.scanner().read_plain(out, end);
      first->flags.add(expander.take_spacing());
      if (out == end) break;
      if (out->kind == TokenKind::Hash) {
        waiting_directive = out->loc;
        continue;
      }
      if (out->kind == TokenKind::End) {
        if (out != begin) break;
        if (directives.leave()) continue;
        return out + 1;
      }
    }
    if (!is_pragma_operator(*out)) {
      if (!expander.try_expand(*out)) ++out;
    } else if (out == begin) {
      directives.run_pragma_operator(out->loc);
    } else {
      expander.put_back(*out);
      break;
    }
  }
  return out;
}

Preprocessor::Preprocessor(const PreprocessOptions& options, FileSource& files, SourceMap& sources,
                           Diagnostics& diagnostics, ScanCache* cache)
    : state_(std::make_unique<State>(options, files, sources, diagnostics, cache)) {}

Preprocessor::~Preprocessor() = default;

void Preprocessor::open(std::string_view main_path) {
  define_builtin_macros(state_->context);
  state_->directives.run_prologue("<built-in>", predefined_macros(state_->options.target));
  state_->directives.run_prologue("<command line>", command_line_macros(state_->options.defines));
  state_->directives.enter(state_->files.open_main(main_path), {});
}

size_t Preprocessor::read(std::span<Token> tokens) {
  const size_t count = state_->fill(tokens.data(), tokens.data() + tokens.size()) - tokens.data();
  if ((state_->token_count += count) > limits::kTokens)
    state_->context.diagnostics.fatal(tokens[0].loc, "the source has more than {} tokens", limits::kTokens);
  if (const TokenFlags packing = state_->directives.pragmas().matrix_packing(); !packing.empty()) {
    for (Token& token : tokens.first(count)) token.flags.add(packing);
  }
  return count;
}

std::optional<MacroText> Preprocessor::macro_text(std::string_view name) {
  Identifier* identifier = identifiers().intern(name);
  if (!identifier->macro) return std::nullopt;
  MacroText result{.loc = identifier->macro->loc};
  Token use{.kind = TokenKind::Identifier, .loc = result.loc};
  use.identifier = identifier;
  TokenList tokens;
  state_->directives.expander().expand_list({&use, 1}, tokens);
  bool follows_string = true;
  for (const Token& token : tokens) {
    const bool is_string = token.kind == TokenKind::String;
    if (!is_string && !follows_string && token.flags.has(TokenFlag::FollowsSpace)) result.text += ' ';
    result.text += is_string ? unquote(token.text()) : std::string(token.text());
    follows_string = is_string;
  }
  return result;
}

Digest Preprocessor::warning_pragmas() const { return state_->directives.pragmas().history(); }

bool Preprocessor::needs_streaming() const { return state_->directives.needs_streaming(); }

std::vector<std::string> Preprocessor::paths_read() const { return state_->files.paths_read(); }

Identifiers& Preprocessor::identifiers() { return state_->context.identifiers; }

const SourceMap& Preprocessor::sources() const { return state_->context.sources; }

}  // namespace sheen::hlsl
