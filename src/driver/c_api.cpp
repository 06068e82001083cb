#include "sheen/compile.h"
#include "sheen/reflect.h"
#include "sheen/sheen.h"

struct SheenResult : sheen::CompileResult {};

namespace sheen {
namespace {

class CallbackFiles final : public FileSource {
 public:
  CallbackFiles(SheenReadFile callback, void* context) : callback_(callback), context_(context) {}

  std::error_code read(const std::string& path, File& file) override {
    SheenBytes contents{};
    if (!callback_(context_, path.c_str(), &contents))
      return std::make_error_code(std::errc::no_such_file_or_directory);
    file.bytes.reserve(contents.size + File::kSpareCapacity);
    file.bytes = std::string_view(contents.data, contents.size);
    return {};
  }

 private:
  SheenReadFile callback_;
  void* context_;
};

template <class Work>
SheenResult* result_for_c(Work work) noexcept {
  try {
    return new SheenResult{work()};
  } catch (...) {
    return nullptr;
  }
}

std::string_view chosen_output(const CompileResult& result, SheenOutput which) {
  switch (which) {
    case SHEEN_OBJECT: return result.object;
    case SHEEN_DIAGNOSTICS: return result.diagnostics;
    case SHEEN_TEXT:
      return result.find(FileRole::Preprocessed) ? result.find(FileRole::Preprocessed)->bytes : result.text;
    case SHEEN_PDB: return result.pdb.bytes;
    case SHEEN_PDB_NAME: return result.pdb.path;
    case SHEEN_REFLECTION: return result.reflection;
    case SHEEN_HASH: return result.hash;
    case SHEEN_ROOT_SIGNATURE: return result.root_signature;
  }
  return "";
}

}  // namespace
}  // namespace sheen

SheenResult* sheen_compile(SheenBytes source, const char* const* arguments, size_t argument_count,
                           SheenReadFile read_file, void* context) {
  return sheen::result_for_c([&] {
    const std::vector<std::string_view> words(arguments, arguments + argument_count);
    sheen::CallbackFiles callback(read_file, context);
    sheen::DiskFiles disk;
    sheen::FileSource& files = read_file ? static_cast<sheen::FileSource&>(callback) : disk;
    return sheen::compile_source({source.data, source.size}, words, files);
  });
}

SheenResult* sheen_reflect(SheenBytes compiled) {
  return sheen::result_for_c([&] {
    sheen::ReflectResult reflected = sheen::reflect({compiled.data, compiled.size});
    sheen::CompileResult result{.succeeded = reflected.succeeded, .diagnostics = std::move(reflected.diagnostics)};
    if (result.succeeded) result.text = sheen::reflection::to_json(reflected.module);
    return result;
  });
}

bool sheen_succeeded(const SheenResult* result) { return result != nullptr && result->succeeded; }

SheenBytes sheen_output(const SheenResult* result, SheenOutput which) {
  const std::string_view without_result = which == SHEEN_DIAGNOSTICS ? "error: out of memory\n" : "";
  const std::string_view bytes = result ? sheen::chosen_output(*result, which) : without_result;
  return {bytes.data(), bytes.size()};
}

void sheen_free(SheenResult* result) { delete result; }

const char* sheen_version() { return SHEEN_VERSION; }
