#include <windows.h>

#include <cwchar>
#include <filesystem>
#include <random>

#include "os/process.h"
#include "os/wide.h"

namespace sheen::os {
namespace {

constexpr DWORD kFirstException = 0xc000'0000;

// As the C runtime splits it: backslashes are special only before a quote.
std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    size_t backslashes = 0;
    for (const char letter : word) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\') += '"';
  }
  return widen(line);
}

std::wstring environment_with(const std::vector<std::string>& variables) {
  std::wstring block;
  for (const std::string& variable : variables) block += widen(variable) + L'\0';
  wchar_t* own = GetEnvironmentStringsW();
  for (const wchar_t* next = own; *next != L'\0'; next += std::wcslen(next) + 1) block.append(next) += L'\0';
  FreeEnvironmentStringsW(own);
  return block + L'\0';
}

std::error_code start_error() {
  const std::error_condition error = std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  return {error.value(), error.category()};
}

}  // namespace

DeferredStop::DeferredStop() = default;
DeferredStop::~DeferredStop() = default;
bool DeferredStop::is_pending() const { return false; }

Exit run(const Command& command, const DeferredStop* /*stop*/) {
  SECURITY_ATTRIBUTES inherited{sizeof(inherited), nullptr, TRUE};
  HANDLE log = CreateFileW(widen(command.log).c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, &inherited,
                           CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (log == INVALID_HANDLE_VALUE) return {start_error()};
  STARTUPINFOW startup{};
  startup.cb = sizeof(startup);
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdOutput = startup.hStdError = log;
  PROCESS_INFORMATION child{};
  Exit exit;
  if (CreateProcessW(nullptr, command_line(command.words).data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT | CREATE_NO_WINDOW, environment_with(command.variables).data(),
                     widen(command.directory).c_str(), &startup, &child)) {
    DWORD status = 0;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    exit = {{}, status >> 28 == kFirstException >> 28, static_cast<int>(status)};
  } else {
    exit.error = start_error();
  }
  CloseHandle(log);
  return exit;
}

ScratchDirectory::ScratchDirectory() {
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error_);
  std::random_device random;
  for (bool is_new = false; !is_new && !error_;) {
    const std::filesystem::path path = parent / ("sheen-" + std::to_string(random()));
    path_ = narrow(path.generic_wstring());
    is_new = std::filesystem::create_directory(path, error_);
  }
}

ScratchDirectory::~ScratchDirectory() {
  if (!error_) std::filesystem::remove_all(widen(path_), error_);
}

}  // namespace sheen::os
