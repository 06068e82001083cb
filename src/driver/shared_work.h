// What the compiles of one `sheen::Compiler` leave for each other.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "driver/options.h"
#include "hlsl/parse/prefix_cache.h"
#include "sheen/compiler.h"

namespace sheen::driver {

class SharedWork {
 public:
  // Gives what `driver::compile_command` does.
  CompileResult compile_command(std::span<const std::string_view> arguments, FileSource& files);

  // Sharing moves source locations, which IR text shows as numbers.
  static bool suits(const Options& options);

  hlsl::ScanCache& begin_source(SourceMap& sources);
  // After an error, the compile must be done again without sharing.
  const hlsl::Program& parse(hlsl::Preprocessor& preprocessor, const Options& options,
                             const hlsl::LanguageOptions& language, Diagnostics& diagnostics);
  // Calls `write` unless it has written the same module under the same options. Not for debug information.
  std::string object_of(const ir::Module& module, const Options& options, const Diagnostics& diagnostics,
                        const std::function<std::string()>& write);

  const Compiler::Savings& savings() const { return savings_; }

 private:
  void keep_object(Digest key, const std::string& object);

  hlsl::PrefixCache prefixes_;
  std::set<Digest> shaders_seen_;
  std::map<Digest, std::string> objects_;
  std::deque<Digest> objects_by_age_;
  size_t object_bytes_ = 0;
  Compiler::Savings savings_;
};

}  // namespace sheen::driver
