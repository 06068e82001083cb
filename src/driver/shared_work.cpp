#include "driver/shared_work.h"

#include <algorithm>

#include "driver/compile.h"
#include "ir/text.h"

namespace sheen {
namespace driver {
namespace {

constexpr size_t kMostObjectBytes = 8 << 20;
constexpr size_t kMostShadersSeen = 1 << 14;

// These reach the checker and the writers only through the tokens and the module, or not at all.
constexpr std::string_view kUnkeyedOptions[] = {"D", "I", "E", "Fo", "Fh", "Vn"};

Digest key_of(const Options& options) {
  std::string text(kTargetNames[static_cast<size_t>(options.target)]);
  for (const GivenOption& given : options.given) {
    if (std::ranges::count(kUnkeyedOptions, given.name) == 0) text += given.name + '\0' + given.value + '\0';
  }
  return digest_of(text);
}

}  // namespace

CompileResult SharedWork::compile_command(std::span<const std::string_view> arguments, FileSource& files) {
  CompileResult result = driver::compile_command(arguments, files, {.shared = this});
  return result.succeeded ? std::move(result) : driver::compile_command(arguments, files);
}

bool SharedWork::suits(const Options& options) {
  return options.action == Action::Compile && !options.input_is_ir() && !options.links && !options.stop_after &&
         !options.passes && options.print_after.empty() && options.requests.empty();
}

hlsl::ScanCache& SharedWork::begin_source(SourceMap& sources) {
  sources.space_files();
  return prefixes_.begin_source();
}

const hlsl::Program& SharedWork::parse(hlsl::Preprocessor& preprocessor, const Options& options,
                                       const hlsl::LanguageOptions& language, Diagnostics& diagnostics) {
  const hlsl::Program& program = prefixes_.parse(preprocessor, language, key_of(options), diagnostics);
  savings_.tokens += prefixes_.tokens_shared();
  return program;
}

std::string SharedWork::object_of(const ir::Module& module, const Options& options, const Diagnostics& diagnostics,
                                  const std::function<std::string()>& write) {
  // A key takes time, which is lost on a shader that has no other permutation. Pragmas may silence the writer.
  const Digest options_key = key_of(options);
  if (shaders_seen_.size() == kMostShadersSeen) shaders_seen_.clear();
  const bool is_new = shaders_seen_.insert(options_key.then(options.input).then(options.entry_point)).second;
  if (is_new || diagnostics.has_pragmas() || module.origin.validator_minor) return write();

  // The text form is complete. A library's writer also tells functions apart by where they stand.
  const Digest key = options_key.then(ir::print(module, {.locations = module.profile.stage == ir::Stage::Library}));
  if (const auto found = objects_.find(key); found != objects_.end()) {
    ++savings_.objects;
    return found->second;
  }
  // A warning that repeats an earlier one is dropped, so only silence proves that the writer has none.
  std::string object = write();
  if (diagnostics.list().empty()) keep_object(key, object);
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
  CompileResult result = driver::compile(arguments, files, *shared_);
  return result.succeeded ? std::move(result) : sheen::compile(arguments, files);
}

const Compiler::Savings& Compiler::savings() const { return shared_->savings(); }

}  // namespace sheen
