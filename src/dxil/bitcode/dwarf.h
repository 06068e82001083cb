// DWARF's numbers as debug metadata uses them, with LLVM's and DXC's additions.
#pragma once

#include <cstdint>
#include <string_view>

namespace sheen::dxil::bitcode::dwarf {

enum Number : uint16_t {
  kArrayTag = 0x01,
  kClassTag = 0x02,
  kEnumerationTag = 0x04,
  kMemberTag = 0x0d,
  kStructureTag = 0x13,
  kTypedefTag = 0x16,
  kInheritanceTag = 0x1c,
  kBaseTypeTag = 0x24,
  kValueParameterTag = 0x30,
  kLocalTag = 0x100,
  kArgumentTag = 0x101,
  kBooleanEncoding = 2,
  kFloatEncoding = 4,
  kSignedEncoding = 5,
  kUnsignedEncoding = 7,
  kBitPiece = 0x9d,
  kCPlusPlus = 4,
  kPrototyped = 1 << 8,
};

inline constexpr std::string_view kStaticPrefix = "global.";  // Of the local that stands for a static.
inline constexpr std::string_view kLayoutKind = "dx.dbg.varlayout";

}  // namespace sheen::dxil::bitcode::dwarf
