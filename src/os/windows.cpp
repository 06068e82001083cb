// Through the wide Win32 calls, since the narrow ones depend on the code page.
#include <windows.h>

#include <algorithm>
#include <utility>

#include "os/os.h"
#include "os/wide.h"

namespace sheen::os {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr size_t kLargestTransfer = size_t{1} << 30;
constexpr std::wstring_view kDevicePrefix = LR"(\\.\)";
constexpr std::wstring_view kLongPrefix = LR"(\\?\)";

HANDLE as_handle(intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

// In the generic category, whose messages are in no code page.
std::error_code last_error() {
  const DWORD code = GetLastError();
  switch (code) {
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DIRECTORY:
    case ERROR_NOT_READY:
    case ERROR_PATH_NOT_FOUND: return std::make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return std::make_error_code(std::errc::device_or_resource_busy);
    default: break;
  }
  const std::error_condition condition = std::system_category().default_error_condition(static_cast<int>(code));
  return {condition.value(), condition.category()};
}

// For the calls that give the size that they need when the buffer is too small.
template <class Fill>
std::wstring read_path(Fill fill) {
  std::wstring path(MAX_PATH, L'\0');
  for (size_t room = 0; room < path.size();) {
    room = path.size();
    path.resize(fill(path.data(), static_cast<DWORD>(room)));
  }
  return path;
}

// The absolute path, in the form that has no limit of 260 characters.
std::wstring native_path(std::string_view path) {
  const std::wstring wide = widen(path);
  std::wstring full =
      read_path([&](wchar_t* buffer, DWORD room) { return GetFullPathNameW(wide.c_str(), room, buffer, nullptr); });
  if (full.empty() || full.starts_with(kDevicePrefix) || full.starts_with(kLongPrefix)) return full;
  return std::wstring(kLongPrefix) + (full.starts_with(L'\\') ? L"UNC" + full.substr(1) : full);
}

// With no right to read or write. A directory opens only with these semantics.
HANDLE open_to_ask(const std::wstring& path) {
  return CreateFileW(path.c_str(), 0, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

std::error_code describe_handle(HANDLE handle, FileStatus& status) {
  if (GetFileType(handle) != FILE_TYPE_DISK) {
    status = {FileKind::Stream};
    return {};
  }
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!GetFileInformationByHandle(handle, &facts)) return last_error();
  const auto join = [](uint64_t high, uint64_t low) { return high << 32 | low; };
  status = {(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::Directory : FileKind::Plain,
            {facts.dwVolumeSerialNumber, join(facts.nFileIndexHigh, facts.nFileIndexLow)},
            join(facts.nFileSizeHigh, facts.nFileSizeLow)};
  return {};
}

DWORD transfer_size(size_t size) { return static_cast<DWORD>(std::min(size, kLargestTransfer)); }

bool write_all(HANDLE handle, std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    if (!WriteFile(handle, bytes.data(), transfer_size(bytes.size()), &count, nullptr)) return false;
  }
  return true;
}

}  // namespace

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

OpenFile::~OpenFile() {
  if (handle_ != kClosed) CloseHandle(as_handle(handle_));
}

std::error_code OpenFile::open(const std::string& path, Access access) {
  constexpr DWORD kDispositionByAccess[] = {OPEN_EXISTING, CREATE_NEW, OPEN_ALWAYS};
  const bool reads = access == Access::Read;
  const std::wstring native = native_path(path);
  handle_ =
      reinterpret_cast<intptr_t>(CreateFileW(native.c_str(), reads ? GENERIC_READ : GENERIC_WRITE, kShareAll, nullptr,
                                             kDispositionByAccess[static_cast<size_t>(access)],
                                             reads ? FILE_FLAG_BACKUP_SEMANTICS : FILE_ATTRIBUTE_NORMAL, nullptr));
  if (handle_ == kClosed) return last_error();
  if (access == Access::Append) SetFilePointer(as_handle(handle_), 0, nullptr, FILE_END);
  return {};
}

std::error_code OpenFile::describe(FileStatus& status) const { return describe_handle(as_handle(handle_), status); }

std::error_code OpenFile::read(std::span<char> room, size_t& count) const {
  DWORD result = 0;
  const bool succeeded = ReadFile(as_handle(handle_), room.data(), transfer_size(room.size()), &result, nullptr);
  count = result;
  return succeeded || GetLastError() == ERROR_BROKEN_PIPE ? std::error_code{} : last_error();
}

std::error_code OpenFile::write_and_close(std::string_view bytes) {
  const bool succeeded =
      write_all(as_handle(handle_), bytes) && CloseHandle(as_handle(std::exchange(handle_, kClosed)));
  return succeeded ? std::error_code{} : last_error();
}

std::string_view file_name(std::string_view path) { return path.substr(path.find_last_of("/\\:") + 1); }

bool are_same_name(std::string_view a, std::string_view b) {
  return CompareStringOrdinal(widen(a).c_str(), -1, widen(b).c_str(), -1, TRUE) == CSTR_EQUAL;
}

FileStatus status(const std::string& path) {
  const std::wstring native = native_path(path);
  if (native.starts_with(kDevicePrefix)) return {FileKind::Stream};  // Opening a pipe would use it up.
  FileStatus result;
  const HANDLE handle = open_to_ask(native);
  if (handle == INVALID_HANDLE_VALUE) return result;
  describe_handle(handle, result);
  CloseHandle(handle);
  return result;
}

std::string path_to_replace(const std::string& path) {
  const std::wstring native = native_path(path);
  const DWORD attributes = GetFileAttributesW(native.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return path;
  const HANDLE handle = open_to_ask(native);
  if (handle == INVALID_HANDLE_VALUE) return {};
  const std::wstring target =
      read_path([&](wchar_t* buffer, DWORD room) { return GetFinalPathNameByHandleW(handle, buffer, room, 0); });
  CloseHandle(handle);
  return narrow(target);
}

std::vector<std::string> entries_of(const std::string& directory) {
  std::vector<std::string> names;
  WIN32_FIND_DATAW entry{};
  const HANDLE search = FindFirstFileW(native_path(directory.empty() ? "*" : directory + "/*").c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return names;
  do {
    names.push_back(narrow(entry.cFileName));
  } while (FindNextFileW(search, &entry));
  FindClose(search);
  return names;
}

std::error_code replace_file(const std::string& from, const std::string& to) {
  constexpr DWORD kLongestWaitMs = 512;
  const std::wstring source = native_path(from);
  const std::wstring target = native_path(to);
  // An open file cannot be replaced, and virus scanners and hot reloaders open each new one for a moment.
  for (DWORD wait = 1; !MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING); wait *= 2) {
    const std::error_code error = last_error();
    const bool may_pass = error == std::errc::permission_denied || error == std::errc::device_or_resource_busy;
    if (!may_pass || wait > kLongestWaitMs) return error;
    Sleep(wait);
  }
  return {};
}

void remove_file(const std::string& path) { DeleteFileW(native_path(path).c_str()); }

uint32_t process_id() { return GetCurrentProcessId(); }

bool print(Stream stream, std::string_view text) {
  const HANDLE handle = GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD count = 0;
  if (text.empty() || !GetConsoleMode(handle, &count)) return write_all(handle, text);
  const std::wstring wide = widen(text);
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
    if (!WriteConsoleW(handle, rest.data(), transfer_size(rest.size()), &count, nullptr)) return false;
  }
  return true;
}

bool prepare_colors() {
  const HANDLE handle = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) && SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace sheen::os
