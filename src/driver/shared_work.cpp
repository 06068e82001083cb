#include "driver/shared_work.h"

#include <algorithm>

#include "base/override.h"
#include "driver/compile.h"
#include "driver/large_stack.h"
#include "hlsl/preprocess/scan_cache.h"
#include "ir/text.h"

namespace sheen {
namespace driver {
namespace {

constexpr size_t kMostObjectBytes = 8 << 20;
constexpr size_t kMostShadersSeen = 1 << 14;
constexpr uint32_t kMostMisses = 8;
constexpr uint32_t kRetryPeriod = 7;  // After that. A prime, so that it does not keep step with a config's sets.

// These reach the checker and the writers only through the tokens and the module, or not at all.
constexpr std::string_view kUnkeyedOptions[] = {"D", "I", "E", "Fo", "Fh", "Vn"};

// Libraries count apart, since their profiles imply other options.
Digest key_for_any_stage(const Options& options) {
  const ir::Profile profile = options.preprocess.target.profile;
  std::string text = format("{} {} {} {} ", kTargetNames[static_cast<size_t>(options.target)], profile.minor,
                            profile.stage == ir::Stage::Library, profile.is_offline);
  for (const GivenOption& given : options.given) {
    if (std::ranges::count(kUnkeyedOptions, given.name) == 0 && given.name != "T")
      text += given.name + '\0' + given.value + '\0';
  }
  return digest_of(text);
}

Digest with_profile(Digest key, const Options& options) {
  for (const GivenOption& given : options.given) key = given.name == "T" ? key.then(given.value) : key;
  return key;
}

}  // namespace

CompileResult SharedWork::compile_command(std::span<const std::string_view> arguments, hlsl::DigestedFiles& files) {
  const Override lent{digested_files_, &files};
  CompileResult result = driver::compile_command(arguments, files, {.shared = this});
  return result.succeeded ? std::move(result) : driver::compile_command(arguments, files);
}

bool SharedWork::begin_compile(const Options& options) {
  parsed_ = source_key_ = std::nullopt;
  return options.action == Action::Compile && !is_kernel(options.target) && !options.input_is_ir() && !options.links &&
         !options.stop_after && !options.passes && options.print_after.empty() && options.requests.empty();
}

hlsl::ScanCache& SharedWork::begin_source(SourceMap& sources) {
  sources.space_files();
  hlsl::ScanCache& scans = prefixes_.begin_source();
  scans.digested_files = digested_files_;
  return scans;
}

const hlsl::Program& SharedWork::parse(hlsl::Preprocessor& preprocessor, const Options& options,
                                       const hlsl::LanguageOptions& language, Diagnostics& diagnostics) {
  const hlsl::Program& program = prefixes_.parse(preprocessor, language, key_for_any_stage(options), diagnostics);
  parsed_ = with_profile(prefixes_.source_key(), options);
  savings_.tokens += prefixes_.tokens_shared();
  return program;
}

bool SharedWork::knows_source(const ir::Module& lowered, const Options& options, const Diagnostics& diagnostics) {
  source_key_ = parsed_;
  // The key of a module shows none of these, and that of its tokens only the first.
  if (diagnostics.has_pragmas() || options.dxil.debug.has_name() || options.spirv.debug.is_wanted() ||
      !options.binding_table_macro.empty() || !options.binding_table_path.empty()) {
    source_key_.reset();
  }
  if (!source_key_) return false;
  for (const ir::EntryPoint& entry_point : lowered.entry_points)
    source_key_ =
        source_key_->then(entry_point.root_signature ? "1" : "0").then(entry_point.root_signature.value_or(""));
  return objects_.contains(*source_key_);
}

std::string SharedWork::object_of(const ir::Module& module, const Options& options, const Diagnostics& diagnostics,
                                  const std::function<std::string()>& write) {
  if (!source_key_) return write();
  auto found = objects_.find(*source_key_);
  const bool is_new_source = found == objects_.end();
  std::optional<Digest> module_key;
  if (is_new_source) {
    // Printing costs most of what writing does, so it is only for a shader whose permutations tend to repeat.
    const Digest options_key = with_profile(key_for_any_stage(options), options);
    if (misses_.size() == kMostShadersSeen) misses_.clear();
    uint32_t& misses = misses_[options_key.then(options.input).then(options.entry_point)];
    if (misses != 0 && (misses <= kMostMisses || misses % kRetryPeriod == 0)) {
      // The text form is complete. A library's writer also tells functions apart by where they stand.
      module_key = options_key.then(ir::print(module, {.locations = module.profile.stage == ir::Stage::Library}));
      found = objects_.find(*module_key);
    }
    misses = found == objects_.end() ? misses + 1 : 1;
  }
  const bool is_known = found != objects_.end();
  savings_.objects += is_known ? 1 : 0;
  std::string object = is_known ? found->second : write();
  // A warning that repeats an earlier one is dropped, so only silence proves that what is skipped has none.
  if (!diagnostics.list().empty()) return object;
  if (is_new_source) keep_object(*source_key_, object);
  if (module_key && !is_known) keep_object(*module_key, object);
  return object;
}

void SharedWork::keep_object(Digest key, const std::string& object) {
  objects_.emplace(key, object);
  objects_by_age_.push_back(key);
  object_bytes_ += object.size();
  for (; object_bytes_ > kMostObjectBytes; objects_by_age_.pop_front())
    object_bytes_ -= objects_.extract(objects_by_age_.front()).mapped().size();
}

}  // namespace driver

Compiler::Compiler() : shared_(std::make_unique<driver::SharedWork>()) {}
Compiler::Compiler(Compiler&& other) noexcept = default;
Compiler& Compiler::operator=(Compiler&& other) noexcept = default;
Compiler::~Compiler() = default;

CompileResult Compiler::compile(std::span<const std::string_view> arguments, FileSource& files) {
  CompileResult result = driver::with_large_stack(
      files, [&](FileSource& relayed) { return driver::compile(arguments, relayed, *shared_); });
  return result.succeeded ? std::move(result) : sheen::compile(arguments, files);
}

const Compiler::Savings& Compiler::savings() const { return shared_->savings(); }

}  // namespace sheen
