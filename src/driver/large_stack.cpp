#include "driver/large_stack.h"

#include "os/stack.h"

namespace sheen::driver {
namespace {

// It must pass on every method of FileSource.
class CallersFiles final : public FileSource {
 public:
  CallersFiles(FileSource& files, const os::CallBack& call_back) : files_(files), call_back_(call_back) {}

  std::error_code read(const std::string& path, File& file) override {
    return ask([&] { return files_.read(path, file); });
  }
  std::error_code read_named(const std::string& path, File& file) override {
    return ask([&] { return files_.read_named(path, file); });
  }
  std::string find_ignoring_case(const std::string& path) override {
    return ask([&] { return files_.find_ignoring_case(path); });
  }
  std::vector<std::string> list(const std::string& directory) override {
    return ask([&] { return files_.list(directory); });
  }

 private:
  template <class Question>
  std::invoke_result_t<Question> ask(Question question) const {
    std::invoke_result_t<Question> answer;
    call_back_([&] { answer = question(); });
    return answer;
  }

  FileSource& files_;
  const os::CallBack& call_back_;
};

}  // namespace

CompileResult with_large_stack(FileSource& files, const std::function<CompileResult(FileSource&)>& work) {
  CompileResult result;
  os::run_on_large_stack([&](const os::CallBack& call_back) {
    CallersFiles callers_files(files, call_back);
    result = work(callers_files);
  });
  return result;
}

}  // namespace sheen::driver
