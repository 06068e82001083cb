// Turns a source file and its includes into the tokens that the parser reads.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/digest.h"
#include "hlsl/preprocess/token_source.h"
#include "ir/interface.h"

namespace sheen {
class FileSource;
}

namespace sheen::hlsl {

class ScanCache;

// What the predefined macros tell a shader.
struct PreprocessTarget {
  ir::Profile profile;
  uint32_t language_version = 2021;
  bool has_native_16bit = false;
  std::optional<uint32_t> spirv_minor;  // Of SPIR-V 1.
};

struct PreprocessOptions {
  PreprocessTarget target;
  std::vector<std::string> defines;  // NAME or NAME=VALUE.
  std::vector<std::string> include_directories;
  bool expands_pasted_arguments = false;  // -flegacy-macro-expansion
  bool ignores_line_directives = false;
  bool keeps_pragmas = false;  // Each is also read as one Unknown token that spells its whole line.
};

struct MacroText {
  std::string text;
  SourceLoc loc;  // Of the definition.
};

// It owns the text that its tokens and the source map point to.
class Preprocessor final : public TokenSource {
 public:
  Preprocessor(const PreprocessOptions& options, FileSource& files, SourceMap& sources, Diagnostics& diagnostics,
               ScanCache* cache = nullptr);
  ~Preprocessor();

  // Comes once, before `read`.
  void open(std::string_view main_path);

  // A batch stops before a directive or a pragma, which keeps diagnostics close to the order of the source.
  // With a cache, it has Run tokens.
  size_t read(std::span<Token> tokens) override;

  // The full expansion of a macro, with the quotes taken off its strings. Comes after `read` has given End.
  std::optional<MacroText> macro_text(std::string_view name);

  // Stands for the pragmas so far that change warnings, which leave no tokens.
  Digest warning_pragmas() const;
  // Whether a macro's use has given a warning or changed their policy. What the parser reports then depends on how far
  // the preprocessor has run ahead of it.
  bool needs_streaming() const;

  // In the order of first use, starting with the main file.
  std::vector<std::string> paths_read() const;

  Identifiers& identifiers();
  const SourceMap& sources() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sheen::hlsl
