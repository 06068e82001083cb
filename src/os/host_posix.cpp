#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include "os/host.h"
#include "os/os.h"
#include "os/stack.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

namespace sheen::os {
namespace {

struct Thread {
  const std::function<void(unsigned)>* work;
  unsigned number;
  pthread_t handle;
};

int64_t nanoseconds_of(const timespec& time) { return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec; }

std::string absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return value && value[0] == '/' ? value : "";
}

}  // namespace

FileStamp stamp(const std::string& path) {
  struct stat facts {};
  if (::stat(path.c_str(), &facts) != 0) return {};
  return {nanoseconds_of(facts.st_mtim), nanoseconds_of(facts.st_ctim), static_cast<uint64_t>(facts.st_size)};
}

void touch(const std::string& path) { ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::error_code make_directories(const std::string& path, bool is_private) {
  const auto make = [&] {
    if (::mkdir(path.c_str(), is_private ? 0700 : 0777) == 0) return true;
    if (errno != EEXIST) return false;
    if (status(path).kind == FileKind::Directory) return true;
    errno = ENOTDIR;
    return false;
  };
  if (make()) return {};
  const size_t slash = path.rfind('/');
  if (errno == ENOENT && slash != std::string::npos && slash != 0) {
    if (const std::error_code error = make_directories(path.substr(0, slash), is_private)) return error;
    if (make()) return {};
  }
  return {errno, std::generic_category()};
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(::realpath(path.c_str(), nullptr), std::free);
  return real ? real.get() : "";
}

std::string own_program() {
#ifdef __APPLE__
  return _dyld_get_image_name(0);
#else
  return "/proc/self/exe";
#endif
}

std::string user_cache_directory() {
  if (std::string chosen = absolute_path_in("XDG_CACHE_HOME"); !chosen.empty()) return chosen;
  const std::string home = absolute_path_in("HOME");
  return home.empty() ? "" : home + "/.cache";
}

unsigned core_count() {
#ifdef __linux__
  if (cpu_set_t cores; ::sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

// std::thread cannot size a stack.
void run_on_threads(unsigned count, const std::function<void(unsigned)>& work, const std::function<void()>& wait) {
  const auto run = [](void* pointer) -> void* {
    const Thread& thread = *static_cast<Thread*>(pointer);
    note_large_stack();
    (*thread.work)(thread.number);
    return nullptr;
  };
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kLargeStack);
  std::vector<Thread> threads(count);
  unsigned started = 0;
  for (; started < count; ++started) {
    Thread& thread = threads[started] = {&work, started};
    if (::pthread_create(&thread.handle, &attributes, run, &thread) != 0) break;
  }
  ::pthread_attr_destroy(&attributes);
  if (started == 0) work(0);
  wait();
  for (unsigned i = 0; i < started; ++i) ::pthread_join(threads[i].handle, nullptr);
}

}  // namespace sheen::os
