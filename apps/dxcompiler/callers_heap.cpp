#include "dxcompiler/callers_heap.h"

#include <cstdlib>
#include <cstring>
#include <new>

// Declared here, since <windows.h> would bring its macros to the whole folder.
#ifdef _WIN32
extern "C" __declspec(dllimport) void* COM_CALL CoTaskMemAlloc(size_t size);
extern "C" __declspec(dllimport) wchar_t* COM_CALL SysAllocStringLen(const wchar_t* text, unsigned length);
#endif

namespace sheen::com {
namespace {

template <class T>
T* allocated(T* block) {
  if (!block) throw std::bad_alloc();
  return block;
}

// Leaves `header` bytes before the characters.
template <class Character>
Character* task_copy(std::basic_string_view<Character> text, size_t header = 0) {
  const size_t size = header + (text.size() + 1) * sizeof(Character);
#ifdef _WIN32
  char* block = static_cast<char*>(allocated(CoTaskMemAlloc(size)));
#else
  char* block = static_cast<char*>(allocated(std::malloc(size)));
#endif
  auto* copy = reinterpret_cast<Character*>(block + header);
  copy[text.copy(copy, text.size())] = 0;
  return copy;
}

}  // namespace

char* task_string(std::string_view text) { return task_copy(text); }
wchar_t* task_string(std::wstring_view text) { return task_copy(text); }

BasicString basic_string(std::wstring_view text) {
#ifdef _WIN32
  return allocated(SysAllocStringLen(text.data(), static_cast<unsigned>(text.size())));
#else
  const auto size = static_cast<uint32_t>(text.size() * sizeof(wchar_t));
  wchar_t* copy = task_copy(text, sizeof size);
  std::memcpy(reinterpret_cast<char*>(copy) - sizeof size, &size, sizeof size);
  return copy;
#endif
}

}  // namespace sheen::com
