// Microsoft's multi-stream format, in which a PDB is written: numbered streams, each a list of blocks.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "dxil/container/bytes.h"

namespace sheen::dxil {

inline constexpr std::string_view kMultiStreamMagic{"Microsoft C/C++ MSF 7.00\r\n\032DS\0\0\0", 32};

Bytes join_streams(std::span<const Bytes> streams);
// Nothing if the file is damaged, or has no such stream.
std::optional<std::string> read_stream(std::string_view file, uint32_t index);

}  // namespace sheen::dxil
