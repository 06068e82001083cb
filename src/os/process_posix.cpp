#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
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

void mask_signals(int how, const std::vector<int>& signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  ::pthread_sigmask(how, &set, nullptr);
}

Exit wait_for(pid_t child, const DeferredStop* stop) {
  constexpr useconds_t kPollInterval = 2000;
  for (int status = 0;;) {
    const pid_t ended = ::waitpid(child, &status, stop != nullptr ? WNOHANG : 0);
    if (ended == child)
      return WIFSIGNALED(status) ? Exit{{}, true, WTERMSIG(status)} : Exit{{}, false, WEXITSTATUS(status)};
    if (ended < 0 && errno != EINTR) return {{errno, std::generic_category()}};
    if (stop == nullptr) continue;
    if (stop->is_pending()) ::kill(child, SIGKILL);
    ::usleep(kPollInterval);
  }
}

}  // namespace

// One that the program handles, ignores or blocks is left to it.
DeferredStop::DeferredStop() {
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    struct sigaction action {};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL && sigismember(&blocked, signal) == 0) signals_.push_back(signal);
  }
  mask_signals(SIG_BLOCK, signals_);
}

DeferredStop::~DeferredStop() { mask_signals(SIG_UNBLOCK, signals_); }

bool DeferredStop::is_pending() const {
  sigset_t pending;
  ::sigpending(&pending);
  return std::ranges::any_of(signals_, [&](int signal) { return sigismember(&pending, signal) != 0; });
}

Exit run(const Command& command, const DeferredStop* stop) {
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
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, words[0], &actions, &attributes, words.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error != 0 ? Exit{{error, std::generic_category()}} : wait_for(child, stop);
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
