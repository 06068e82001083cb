// The binary interface of COM, as Windows has it and as DXC imitates it elsewhere. No system header is needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef _WIN32
#define COM_CALL __stdcall
#else
#define COM_CALL
#endif

namespace sheen::com {

// DXC's imitation gives these other widths than DirectX-Headers does. A BOOL is returned as an `int`, which suits both.
#ifdef _WIN32
using Bool = int;
#else
using Bool = bool;
#endif
using ULong = unsigned long;
using WideText = const wchar_t*;  // UTF-16 on Windows, UTF-32 elsewhere.
using BasicString = wchar_t*;     // A BSTR: its size in bytes stands before it.

using HResult = int32_t;

constexpr HResult failure(uint32_t facility, uint32_t code) {
  return static_cast<HResult>(0x80000000 | facility << 16 | code);
}
constexpr bool failed(HResult result) { return result < 0; }

// DXC's imitation puts the nearest `errno` in place of Windows' number.
constexpr HResult system_failure([[maybe_unused]] uint32_t on_windows, [[maybe_unused]] uint32_t elsewhere) {
#ifdef _WIN32
  return failure(7, on_windows);
#else
  return failure(7, elsewhere);
#endif
}

inline constexpr HResult kOk = 0;
inline constexpr HResult kFalse = 1;
inline constexpr HResult kNotImplemented = failure(0, 0x4001);
inline constexpr HResult kNoInterface = failure(0, 0x4002);
inline constexpr HResult kNullPointer = failure(0, 0x4003);
inline constexpr HResult kFailed = failure(0, 0x4005);
inline constexpr HResult kOutOfBounds = failure(0, 0x000B);
inline constexpr HResult kClassNotRegistered = failure(4, 0x0154);
inline constexpr HResult kAccessDenied = failure(7, 0x0005);
inline constexpr HResult kOutOfMemory = failure(7, 0x000E);
inline constexpr HResult kInvalidArgument = failure(7, 0x0057);
inline constexpr HResult kInvalidState = failure(7, 0x139F);
inline constexpr HResult kFileNotFound = system_failure(2, 2);
inline constexpr HResult kNotFound = system_failure(1168, 95);

struct Guid {
  uint32_t first;
  uint16_t second;
  uint16_t third;
  uint8_t rest[8];

  friend constexpr bool operator==(const Guid&, const Guid&) = default;
};

// From the usual spelling, in lower case.
constexpr Guid guid(std::string_view text) {
  const auto hex = [text](size_t start, size_t digits) {
    uint32_t value = 0;
    for (const char digit : text.substr(start, digits)) value = value * 16 + digit - (digit <= '9' ? '0' : 'a' - 10);
    return value;
  };
  Guid id{hex(0, 8), static_cast<uint16_t>(hex(9, 4)), static_cast<uint16_t>(hex(14, 4)), {}};
  for (size_t i = 0; i < 8; ++i) id.rest[i] = static_cast<uint8_t>(hex(2 * i + (i < 2 ? 19 : 20), 2));
  return id;
}

// The order of an interface's methods is its layout. None has a virtual destructor, which would take a slot.
struct IUnknown {
  static constexpr Guid kId = guid("00000000-0000-0000-c000-000000000046");

  virtual HResult COM_CALL QueryInterface(const Guid& id, void** object) = 0;
  virtual ULong COM_CALL AddRef() = 0;
  virtual ULong COM_CALL Release() = 0;
};

template <class Base, Guid Id>
struct Extends : Base {
  using Parent = Base;
  static constexpr Guid kId = Id;
};

struct IMalloc : Extends<IUnknown, guid("00000002-0000-0000-c000-000000000046")> {
  virtual void* COM_CALL Alloc(size_t size) = 0;
  virtual void* COM_CALL Realloc(void* block, size_t size) = 0;
  virtual void COM_CALL Free(void* block) = 0;
  virtual size_t COM_CALL GetSize(void* block) = 0;
  virtual int COM_CALL DidAlloc(void* block) = 0;
  virtual void COM_CALL HeapMinimize() = 0;
};

enum class SeekOrigin : uint32_t { Start, Current, End };

// STATSTG
struct StreamStatus {
  static constexpr uint32_t kStream = 2;

  wchar_t* name;
  uint32_t type;
  uint64_t size;
  uint32_t times[6];
  uint32_t mode;
  uint32_t locks_supported;
  Guid class_id;
  uint32_t state_bits;
  uint32_t reserved;
};

struct ISequentialStream : Extends<IUnknown, guid("0c733a30-2a1c-11ce-ade5-00aa0044773d")> {
  virtual HResult COM_CALL Read(void* buffer, ULong size, ULong* read) = 0;
  virtual HResult COM_CALL Write(const void* buffer, ULong size, ULong* written) = 0;
};

struct IStream : Extends<ISequentialStream, guid("0000000c-0000-0000-c000-000000000046")> {
  virtual HResult COM_CALL Seek(int64_t distance, SeekOrigin origin, uint64_t* position) = 0;
  virtual HResult COM_CALL SetSize(uint64_t size) = 0;
  virtual HResult COM_CALL CopyTo(IStream* target, uint64_t size, uint64_t* read, uint64_t* written) = 0;
  virtual HResult COM_CALL Commit(uint32_t flags) = 0;
  virtual HResult COM_CALL Revert() = 0;
  virtual HResult COM_CALL LockRegion(uint64_t offset, uint64_t size, uint32_t type) = 0;
  virtual HResult COM_CALL UnlockRegion(uint64_t offset, uint64_t size, uint32_t type) = 0;
  virtual HResult COM_CALL Stat(StreamStatus* status, uint32_t flags) = 0;
  virtual HResult COM_CALL Clone(IStream** copy) = 0;
};

}  // namespace sheen::com
