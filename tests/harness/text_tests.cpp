// Runs each source file under tests/ that has RUN lines, and compares what came out with the .expected file beside it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/format.h"
#include "driver/response_files.h"
#include "driver/words.h"
#include "sheen/compile.h"
#include "tests/harness/describe.h"

namespace sheen::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRunMark = "// RUN:";

// The disk as seen from one folder, so that messages name no path of this machine.
class FolderFiles final : public FileSource {
 public:
  explicit FolderFiles(const fs::path& folder) : prefix_(folder.string() + '/') {}

  std::error_code read(const std::string& path, File& file) override { return disk_.read(prefix_ + path, file); }
  std::string find_ignoring_case(const std::string& path) override {
    return disk_.find_ignoring_case(prefix_ + path).erase(0, prefix_.size());
  }

 private:
  std::string prefix_;
  DiskFiles disk_;
};

std::string read_file(const fs::path& path) {
  File file;
  DiskFiles().read(path.string(), file);
  return file.bytes;
}

std::string run(const std::string& command, FileSource& files) {
  const std::vector<std::string> words = driver::split_arguments(command);
  std::vector<std::string_view> arguments(words.begin(), words.end());
  arguments.insert(arguments.begin() + (words[0] == "opt" ? 1 : 0), "--verify-ir");
  const CompileResult result = compile(arguments, files);
  EXPECT_EQ(result.diagnostics.find("the IR is invalid"), std::string::npos) << result.diagnostics;

  if (!result.object.empty()) {
    arguments.emplace_back("--reparse-ir");
    EXPECT_TRUE(compile(arguments, files).object == result.object) << "--reparse-ir changes the output of " << command;
  }

  const std::string description = result.object.empty() ? "" : describe(result.object, command);
  std::string text = format("$ sheen {}\n{}{}", command, result.diagnostics, result.text);
  for (const OutputFile& file : result.files) {
    const bool is_object = !result.object.empty() && file.bytes == result.object;
    text += format("--- {}\n{}", file.path, is_object ? description : file.bytes);
  }
  return result.succeeded ? text : text + "(failed)\n";
}

class TextTest final : public testing::Test {
 public:
  explicit TextTest(fs::path source) : source_(std::move(source)) {}

  void TestBody() override {
    FolderFiles files(source_.parent_path());
    const std::string source = read_file(source_);
    std::string actual;
    for (std::string_view rest = source; !rest.empty();) {
      const std::string_view line = driver::take_word(rest, '\n');
      if (!line.starts_with(kRunMark)) continue;
      std::string command(line.substr(kRunMark.size()));
      command.append(" ").append(source_.filename().string());
      actual += (actual.empty() ? "" : "\n") + run(command.substr(command.find_first_not_of(' ')), files);
    }
    ASSERT_FALSE(actual.empty()) << source_ << " has no RUN line";

    const fs::path expected = fs::path(source_).replace_extension(".expected");
    if (std::getenv("SHEEN_UPDATE_TESTS") && !HasFailure()) {
      CompileResult update;
      update.files.push_back({expected.string(), actual});
      EXPECT_EQ(write_files(update), "");
    } else if (const std::string wanted = read_file(expected); wanted != actual) {
      ADD_FAILURE() << expected << " differs; `./dev test --update` rewrites it\n" << difference(wanted, actual);
    }
  }

 private:
  // GoogleTest's own comparison would also print both texts whole, each as one line.
  static std::string difference(std::string_view wanted, std::string_view actual) {
    const auto lines = [](std::string_view text) {
      std::vector<std::string> list;
      while (!text.empty()) list.emplace_back(driver::take_word(text, '\n'));
      return list;
    };
    return testing::internal::edit_distance::CreateUnifiedDiff(lines(wanted), lines(actual));
  }

  fs::path source_;
};

void register_text_tests(const fs::path& root) {
  std::vector<fs::path> sources;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (entry.path().extension() == ".hlsl" || entry.path().extension() == ".ir") sources.push_back(entry.path());
  }
  std::ranges::sort(sources);
  for (const fs::path& source : sources) {
    const std::string folder = source.parent_path().lexically_relative(root).string();
    testing::RegisterTest(folder.c_str(), source.stem().c_str(), nullptr, nullptr, source.c_str(), 1,
                          [source]() -> testing::Test* { return new TextTest(source); });
  }
}

}  // namespace
}  // namespace sheen::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  sheen::test::register_text_tests(SHEEN_SOURCE_DIR "/tests");
  return RUN_ALL_TESTS();
}
