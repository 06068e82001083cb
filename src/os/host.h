// What a whole build asks of the operating system, beyond os.h. Text is UTF-8.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <system_error>

namespace sheen::os {

// All zero for a missing file. Any change to a file changes it, but for two within one tick of the clock.
struct FileStamp {
  int64_t modified = 0;  // Later is greater.
  int64_t changed = 0;   // Of its entry, where the system keeps that.
  uint64_t size = 0;

  bool operator==(const FileStamp&) const = default;
};

FileStamp stamp(const std::string& path);
void touch(const std::string& path);
// With its parents. One that exists is no error. A private one is for its owner alone.
std::error_code make_directories(const std::string& path, bool is_private = false);
// Absolute, with forward slashes and no links. Empty if nothing is there.
std::string real_path(const std::string& path);

// A path that reads as the running program.
std::string own_program();
// Where this user's programs keep what they can make again. Empty if there is no such place.
std::string user_cache_directory();

// Those that this process may run on.
unsigned core_count();
// Calls `work` with each number below `count`, at once, on threads whose stacks hold the deepest source. Meanwhile
// it calls `wait`. If the system grants fewer threads, fewer calls are made, but always one.
void run_on_threads(unsigned count, const std::function<void(unsigned)>& work, const std::function<void()>& wait);

}  // namespace sheen::os
