#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "os/host.h"
#include "os/os.h"
#include "os/process.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS has it in no header.

namespace sheen::os {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

}  // namespace

Exit run(const Command& command) {
  std::vector<char*> words = pointers_to(command.words);
  words.push_back(nullptr);
  std::vector<char*> variables = pointers_to(command.variables);  // The first of a name counts.
  for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, command.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  ::posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {{error, std::generic_category()}};

  int status = 0;
  while (::waitpid(child, &status, 0) != child) {
    if (errno != EINTR) return {{errno, std::generic_category()}};
  }
  return WIFSIGNALED(status) ? Exit{{}, true, WTERMSIG(status)} : Exit{{}, false, WEXITSTATUS(status)};
}

ScratchDirectory::ScratchDirectory() {
  const char* chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  path_ = std::string(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp") + "/sheen-XXXXXX";
  if (::mkdtemp(path_.data()) == nullptr) {
    error_ = {errno, std::generic_category()};
  } else {
    path_ = real_path(path_);
  }
}

ScratchDirectory::~ScratchDirectory() {
  constexpr int kMostOpen = 8;
  const auto remove = [](const char* path, const struct stat*, int, FTW*) {
    std::remove(path);
    return 0;
  };
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe without FTW_CHDIR.
  if (!error_) ::nftw(path_.c_str(), remove, kMostOpen, FTW_DEPTH | FTW_PHYS);
}

}  // namespace sheen::os
