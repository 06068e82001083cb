// Blobs: the library's own, and the reading of anybody's.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/object.h"

namespace sheen::com {

using BlobRef = Ref<IDxcBlobEncoding>;

std::string_view bytes_of(IDxcBlob* blob);
std::string_view bytes_of(const DxcBuffer& buffer);
CodePage encoding_of(IDxcBlob* blob);

// `keeper` keeps the bytes alive, unless the caller does. Text loses its byte-order mark, and if it is UTF-8 or wide
// and has a terminator, the blob is an IDxcBlobUtf8 or an IDxcBlobWide too.
BlobRef viewing_blob(std::string_view bytes, std::optional<CodePage> encoding, std::shared_ptr<const void> keeper = {});
BlobRef owning_blob(std::string bytes, std::optional<CodePage> encoding = {});
// `bytes` lie within `whole`.
BlobRef part_of(IDxcBlob* whole, std::string_view bytes);

Ref<IDxcBlobUtf8> utf8_blob(std::string text);
Ref<IDxcBlobWide> wide_blob(std::string_view utf8);

// Reads the blob, and refuses to write it.
Ref<IStream> stream_of(IDxcBlob* blob);

}  // namespace sheen::com
