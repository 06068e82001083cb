// The command lines that compile examples/shaders.txt, for the benchmark and the tests.
#pragma once

#include <string>
#include <vector>

#include "driver/response_files.h"
#include "driver/words.h"
#include "sheen/file_source.h"

namespace sheen::bench {

struct Job {
  std::string title;
  std::vector<std::string> arguments;
};

inline std::vector<Job> example_jobs() {
  const std::string folder = SHEEN_SOURCE_DIR "/examples/";
  File list;
  DiskFiles().read(folder + "shaders.txt", list);
  std::vector<Job> jobs;
  for (const char* target : {"", " -spirv -fspv-target-env=vulkan1.2"}) {
    for (std::string_view rest = list.bytes; !rest.empty();) {
      const std::string line(driver::take_word(rest, '\n'));
      if (line.empty() || line.starts_with('#')) continue;
      Job& job = jobs.emplace_back(Job{line + target, driver::split_arguments(line + target)});
      job.arguments[0].insert(0, folder);
    }
  }
  return jobs;
}

}  // namespace sheen::bench
