// What the compiles of one `sheen::Compiler` leave for each other.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "driver/options.h"
#include "hlsl/parse/prefix_cache.h"
#include "hlsl/preprocess/digested_files.h"
#include "sheen/compiler.h"

namespace sheen::driver {

class SharedWork {
 public:
  // Gives what `driver::compile_command` does.
  CompileResult compile_command(std::span<const std::string_view> arguments, hlsl::DigestedFiles& files);

  // Comes first. False if this compile must share nothing: that moves source locations, which IR text shows.
  bool begin_compile(const Options& options);

  hlsl::ScanCache& begin_source(SourceMap& sources);
  // After an error, the compile must be done again without sharing.
  const hlsl::Program& parse(hlsl::Preprocessor& preprocessor, const Options& options,
                             const hlsl::LanguageOptions& language, Diagnostics& diagnostics);
  // Whether the source just lowered has been compiled before. `object_of` then needs no pass to have run.
  bool knows_source(const ir::Module& lowered, const Options& options, const Diagnostics& diagnostics);
  // Calls `write` unless it has written the same module under the same options.
  std::string object_of(const ir::Module& module, const Options& options, const Diagnostics& diagnostics,
                        const std::function<std::string()>& write);

  const Compiler::Savings& savings() const { return savings_; }

 private:
  void keep_object(Digest key, const std::string& object);

  hlsl::PrefixCache prefixes_;
  hlsl::DigestedFiles* digested_files_ = nullptr;
  std::optional<Digest> parsed_;           // The tokens of this compile, if it had any.
  std::optional<Digest> source_key_;       // All that decides its object, if that may be kept.
  std::map<Digest, uint32_t> misses_;      // By shader: how many of its permutations in a row were new programs.
  std::map<Digest, std::string> objects_;  // By source, and by optimised module.
  std::deque<Digest> objects_by_age_;
  size_t object_bytes_ = 0;
  Compiler::Savings savings_;
};

}  // namespace sheen::driver
