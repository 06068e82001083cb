#include <windows.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

#include "os/host.h"
#include "os/wide.h"

namespace sheen::os {

FileStamp stamp(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA facts{};
  if (!GetFileAttributesExW(widen(path).c_str(), GetFileExInfoStandard, &facts)) return {};
  const auto ticks = [](FILETIME time) { return int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime; };
  return {ticks(facts.ftLastWriteTime), ticks(facts.ftCreationTime),
          uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow};
}

void touch(const std::string& path) {
  std::error_code ignored;
  std::filesystem::last_write_time(widen(path), std::filesystem::file_time_type::clock::now(), ignored);
}

// What is made in a user's profile is private already.
std::error_code make_directories(const std::string& path, bool /*is_private*/) {
  std::error_code error;
  std::filesystem::create_directories(widen(path), error);
  return error;
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return narrow(std::filesystem::canonical(widen(path), ignored).generic_wstring());
}

std::string own_program() {
  constexpr DWORD kLongestPath = 32768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return narrow(path);
}

std::string user_cache_directory() {
  const wchar_t* value = _wgetenv(L"LOCALAPPDATA");
  return value ? narrow(value) : "";
}

unsigned core_count() { return std::max(std::thread::hardware_concurrency(), 1U); }

// A thread's stack is as large as the program's, which the linker sets.
void run_on_threads(unsigned count, const std::function<void(unsigned)>& work, const std::function<void()>& wait) {
  std::vector<std::jthread> threads;
  try {
    for (unsigned i = 0; i < count; ++i) threads.emplace_back(work, i);
  } catch (const std::system_error&) {
    if (threads.empty()) work(0);
  }
  wait();
}

}  // namespace sheen::os
