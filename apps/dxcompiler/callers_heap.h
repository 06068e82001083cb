// Strings that the caller frees, from the heap that it will free them to. Each throws if memory runs out.
#pragma once

#include <string_view>

#include "dxcompiler/abi/com.h"

namespace sheen::com {

// For CoTaskMemFree, which is `free` away from Windows.
char* task_string(std::string_view text);
wchar_t* task_string(std::wstring_view text);
// For SysFreeString.
BasicString basic_string(std::wstring_view text);

}  // namespace sheen::com
