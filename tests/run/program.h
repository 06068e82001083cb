// Runs `sheen run` itself, in a folder of the test's own.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <cstring>

#include "base/format.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::test {

inline constexpr std::string_view kCompute = "Shaders: [{Stage: Compute, Entry: main}]\n";

struct Exit {
  int status = 0;
  std::string output;
  std::string messages;
};

class Program : public ::testing::Test, protected ScratchFolder {
 protected:
  Exit sheen(std::string_view arguments) const {
    const int status =
        std::system(format("cd '{}' && '{}' {} >out.txt 2>err.txt", path(""), SHEEN_PROGRAM, arguments).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("out.txt"), read("err.txt")};
  }

  Exit run(std::string_view pipeline, std::string_view shader, std::string_view options = "") const {
    write("p.yaml", pipeline);
    write("s.hlsl", shader);
    return sheen(format("run p.yaml s.hlsl {}", options));
  }

  // `sections` are all but the pipeline's Shaders, which then take the first line.
  Exit dispatch(std::string_view sections, std::string_view shader, std::string_view options = "") const {
    return run(format("{}{}", kCompute, sections), shader, options);
  }

  template <class Number>
  std::vector<Number> numbers(std::string_view name) const {
    const std::string bytes = read(name);
    std::vector<Number> list(bytes.size() / sizeof(Number));
    bytes.copy(reinterpret_cast<char*>(list.data()), list.size() * sizeof(Number));
    return list;
  }

  static bool lacks_opencl(const Exit& exit) {
    return ends(exit, 2, "there is no OpenCL device") && std::getenv("SHEEN_TEST_OPENCL") == nullptr;
  }

  static ::testing::AssertionResult ends(const Exit& exit, int status, std::string_view message = "") {
    if (exit.status == status && exit.messages.find(message) != std::string::npos) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "expected status " << status << " and \"" << message << "\", but got "
                                         << exit.status << " and:\n"
                                         << exit.messages;
  }
};

}  // namespace sheen::test
